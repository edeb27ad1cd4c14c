"""Ancestry, edits and going back. Times are of the processor."""

import gc
import tracemalloc
from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from benchmarks.figures import Figure, cpu_seconds
from xcs_core import Run, Timeline
from xcs_core.studies.continuations import what_if_removed

TRACED = (
    ("corridor:20", "barry", 10_000),
    ("maze4", "butz-wilson", 5000),
    ("multiplexer:20", "butz-wilson", 100_000),
)


def _ancestry() -> Iterator[Figure]:
    for world, preset, trials in TRACED:
        run = Run(world, preset)
        learning = cpu_seconds(partial(run.run, trials))
        ask = partial(run.ancestors, int(run.rules().column("id").max()))
        first, again = cpu_seconds(ask), cpu_seconds(ask)
        note = f"{first:.2g} s, and {1000 * again:.0f} ms to ask again"
        yield Figure(
            f"The first family tree of {world}, beside the run's own time", first / learning, "×", "", note
        )


def _many_populations() -> Iterator[Figure]:
    timeline, waits = Timeline(Run("corridor:2000", agent="segmented")), []
    for steps in (1_300_000, 900_000, 1_700_000, 500_000, 1_100_000):
        timeline.advance(steps=steps)
        waits.append(cpu_seconds(timeline.back))
    yield Figure("The first step back, with 400 populations", max(waits), "s", "0.5", "slowest of 5")

    tracemalloc.start()
    run = Run("corridor:2000", agent="segmented")
    alone, timeline = tracemalloc.get_traced_memory()[0], Timeline(run)
    del run
    for edit in range(10):
        timeline.advance(steps=300_000)
        timeline.run.add_rule("1" * timeline.run.populations[edit].problem.bits, 0, population=edit)
        timeline.edit(parameters=replace(timeline.run.parameters, learning_rate=0.1 + edit / 100))
    timeline.advance(steps=1_000_000)
    gc.collect()
    held = tracemalloc.get_traced_memory()[0] - alone
    tracemalloc.stop()
    yield Figure("Held after 20 edits, beyond the run itself", held / 2**20, "MB", "275")


def measure() -> Iterator[Figure]:
    yield from _ancestry()
    run = Run.load("example:collapsed")
    rule = max(run.rules(), key=lambda each: each.numerosity)
    yield Figure(
        "Thirty continuations of 1,000 trials", cpu_seconds(partial(what_if_removed, run, rule.id)), "s"
    )
    yield from _many_populations()

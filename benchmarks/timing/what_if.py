"""Ancestry and continuations. Times are of the processor."""

from collections.abc import Iterator
from functools import partial

from benchmarks.figures import Figure, cpu_seconds
from xcs_core import Run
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


def measure() -> Iterator[Figure]:
    yield from _ancestry()
    run = Run.load("example:collapsed")
    rule = max(run.rules(), key=lambda each: each.numerosity)
    yield Figure(
        "Thirty continuations of 1,000 trials", cpu_seconds(partial(what_if_removed, run, rule.id)), "s"
    )

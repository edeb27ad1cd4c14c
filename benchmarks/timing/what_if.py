"""Ancestry. Times are of the processor."""

from collections.abc import Iterator
from functools import partial

from benchmarks.figures import Figure, cpu_seconds
from xcs_core import Run

TRACED = (
    ("corridor:20", "barry", 10_000),
    ("maze4", "butz-wilson", 5000),
    ("multiplexer:20", "butz-wilson", 100_000),
)


def measure() -> Iterator[Figure]:
    for world, preset, trials in TRACED:
        run = Run(world, preset)
        learning = cpu_seconds(partial(run.run, trials))
        ask = partial(run.ancestors, int(run.rules().column("id").max()))
        first, again = cpu_seconds(ask), cpu_seconds(ask)
        note = f"{first:.2g} s, and {1000 * again:.0f} ms to ask again"
        yield Figure(
            f"The first family tree of {world}, beside the run's own time", first / learning, "×", "", note
        )

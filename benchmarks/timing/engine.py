"""What a user waits for in the engine: tracing, going back, saving; and how its costs grow."""

import statistics
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.figures import Figure, median_seconds
from xcs_core import Run, Timeline

_GROWTH = """
from xcs_core import Run
run = Run("corridor:23", "long-chain")
for steps in (10**7, 9 * 10**7):
    run.run(steps=steps)
    print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


def _python(code: str) -> str:
    command, root = [sys.executable, "-c", code], Path(__file__).parents[2]
    return subprocess.check_output(command, cwd=root, text=True)


def _trained(world: str, preset: str, trials: int, **options: object) -> list[Run]:
    runs = [Run(world, preset, seed=seed, **options) for seed in range(3)]
    for run in runs:
        run.run(trials)
    return runs


def _speed(runs: list[Run]) -> float:
    return statistics.median(run.steps / run.seconds for run in runs)


def _long_chains() -> Iterator[Figure]:
    seconds = statistics.median(run.seconds for run in _trained("corridor:100", "long-chain", 5000))
    yield Figure("long-chain: 5,000 trials of corridor:100", seconds, "s", "< 4")
    early, late = (int(line) / 1024 for line in _python(_GROWTH).split())
    yield Figure(
        "Memory gained from 10 to 100 million steps", late - early, "MB", "none", f"peak {late:.0f} MB"
    )


def _hierarchies() -> Iterator[Figure]:
    """Beside flat XCS on one segment's worth of corridor, with a population of one segment's size."""
    for agent, lengths in (("segmented", (40, 200)), ("feudal", (20, 100))):
        for length in lengths:
            runs = _trained(f"corridor:{length}", "barry", 5000, agent=agent)
            flat = _speed(_trained("corridor:5", "barry", 5000, population_size=runs[0].populations[-1].size))
            decisions = statistics.median(run.time / run.seconds for run in runs) / flat
            note = f"in moves a second; {decisions:.0%} with the managers' decisions counted"
            name = f"{agent} on corridor:{length}, beside flat XCS on one segment"
            yield Figure(name, 100 * _speed(runs) / flat, "%", "≥ 50", note if agent == "feudal" else "")


def _with_rules(rules: int) -> Run:
    run = Run("multiplexer:70", "butz-wilson", population_size=rules * 11 // 10)
    while run.populations[0].macroclassifiers < rules:
        run.run(1000)
    return run


def _stepping() -> Iterator[Figure]:
    for name, run in (
        ("corridor:10", Run("corridor:10")),
        ("corridor:100", Run("corridor:100", "long-chain")),
        ("20,000 rules", _with_rules(20_000)),
    ):
        timeline = Timeline(run)
        timeline.advance(steps=10**6)
        yield Figure(f"A traced step, {name}", 1e6 * median_seconds(run.step, 1000), "µs", "100")
        slowest = 0.0
        for _ in range(10):
            timeline.advance(steps=7919)
            slowest = max(slowest, median_seconds(timeline.back, 1))
        yield Figure(f"A step back after a million, {name}", 1000 * slowest, "ms", "100", "slowest of 10")


def _saving(folder: Path) -> Iterator[Figure]:
    for rules, target in ((20_000, "0.3"), (200_000, "")):
        run, path = _with_rules(rules), folder / "run.json"
        yield Figure(f"Saving {rules:,} rules", median_seconds(partial(run.save, path), 3), "s", target)
        yield Figure(f"Loading {rules:,} rules", median_seconds(partial(Run.load, path), 3), "s", target)


def measure() -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        yield from _long_chains()
        yield from _hierarchies()
        yield from _stepping()
        yield from _saving(Path(folder))

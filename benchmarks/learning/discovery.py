"""How well `barry` learns with discovered segments, and what discovery costs."""

import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from msgspec.structs import replace

from benchmarks._learning import SEEDS
from benchmarks.figures import Figure
from worlds import World, load_world
from xcs_core import Run
from xcs_core.discovery.records import Revision

TRIALS = 10_000
BOTH = ("feudal", "segmented")
CHAINS = (
    "corridor:200,subgoals=0",
    "corridor:200,subgoals=0,encoding=shuffled,advance=shuffled",
    "corridor:100,wrong=back,subgoals=0",
    "woods14,start=far",
    "corridor:1000,subgoals=0",
)
BOTTLENECKS = ("four-rooms", "hanoi:6", "gym:Taxi-v4")
DOORS = {"6,3", "2,6", "9,7", "6,10"}


class _TimedRun(Run):
    reviewing = 0.0  # CPU seconds

    def _review_segments(self) -> Revision | None:
        began = time.thread_time()
        revision = super()._review_segments()
        self.reviewing += time.thread_time() - began
        return revision


class _Result(NamedTuple):
    excess: float  # of the frozen policy's steps over the optimal ones
    regret: float
    solved_at: float
    subgoals: set[str]
    levels: int
    forks: int
    restarts: int
    seconds: float
    reviewing: float


def _train(world: World, agent: str, **changes: object) -> list[_Result]:
    def one(seed: int) -> _Result:
        run = _TimedRun(world, agent=agent, seed=seed, **changes)
        run.run(TRIALS)
        frozen, territory = run.performance(), run.hierarchy.territory
        return _Result(
            frozen.steps / run.optimal_steps - 1,
            frozen.regret,
            run.solved_at or float("inf"),
            {name for segment in run.segments for name in segment.subgoals},
            1 + run.populations[0].level,
            len(territory.forks) if territory else 0,
            sum(len(revision.restarted) for revision in run.revisions),
            run.seconds,
            run.reviewing,
        )

    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(one, SEEDS))


def _median(results: list[_Result], name: str) -> float:
    return float(statistics.median(getattr(result, name) for result in results))


def _count(name: str, results: list[_Result], passed: list[bool]) -> Figure:
    failed = [
        f"seed {seed}: {result.excess:+.1%} steps"
        for seed, result, good in zip(SEEDS, results, passed, strict=True)
        if not good
    ]
    medians = (
        f"medians: solved by trial {_median(results, 'solved_at'):,.0f}, "
        f"{statistics.median(len(result.subgoals) for result in results):.0f} subgoals, "
        f"{_median(results, 'levels'):.0f} levels, {_median(results, 'forks'):.0f} forks, "
        f"{_median(results, 'restarts'):.0f} restarts, {_median(results, 'seconds'):.1f} s"
    )
    return Figure(name, sum(passed), f"of {len(results)}", "9", "; ".join([medians, *failed]))


def _steps(name: str, agent: str, within: float) -> Iterator[Figure]:
    results = _train(load_world(name), agent)
    yield _count(f"{agent}, {name}, within {within:.0%}", results, [abs(r.excess) <= within for r in results])
    if name == "four-rooms":
        yield Figure("…with the four doors as subgoals", sum(r.subgoals >= DOORS for r in results), "of 10")


def _tolls() -> Iterator[Figure]:
    for length, at in ((7, 0), (100, 50)):
        world = load_world(f"corridor:{length},subgoals=0")
        direct = (str(at), str(at + 1))
        edges = (replace(e, reward=-5000) if (e.source, e.target) == direct else e for e in world.edges)
        tolled = replace(world, edges=tuple(edges))
        for agent in BOTH:
            results = _train(tolled, agent)
            name = f"{agent}, corridor:{length} with a toll of 5,000 from state {at}, regret under 0.02"
            yield _count(name, results, [result.regret < 0.02 for result in results])


def _cost() -> Iterator[Figure]:
    world = load_world("corridor:40")
    for agent in BOTH:
        given, found = (_train(world, agent, segments=source) for source in ("given", "discovered"))
        trials = [_median(results, "solved_at") for results in (found, given)]
        note = f"medians of {trials[0]:.0f} and {trials[1]:.0f}"
        yield Figure(
            f"{agent}, corridor:40: trials over given segments'", trials[0] / trials[1], "×", "≤ 3", note
        )
        share = max(result.reviewing / result.seconds for result in found)
        note = f"{1000 * _median(found, 'reviewing'):.0f} ms of {_median(found, 'seconds'):.2f} s"
        note += f"; given segments take {_median(given, 'seconds'):.2f} s"
        yield Figure("…the reviews' share of the time, at most", 100 * share, "%", "≤ 25", note)


def measure() -> Iterator[Figure]:
    yield from _cost()
    yield from _tolls()
    for name in BOTTLENECKS:
        yield from _steps(name, "feudal", 0.05)
    for agent in BOTH:
        for name in CHAINS:
            yield from _steps(name, agent, 0.02)

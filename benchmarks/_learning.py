"""Training over ten seeds, for the benchmarks that measure how well XCS learns."""

import statistics
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from benchmarks.figures import Figure
from xcs_core import Run

SEEDS = range(10)  # the presets were tuned on seeds from 100
LAST = 500


class Outcome(NamedTuple):
    """Of the last 500 exploit trials, and of the population at the end."""

    run: Run
    steps: float
    wrong_moves: float  # as a share of all decisions

    @property
    def excess(self) -> float:
        return self.steps / self.run.hierarchy.optimal_steps - 1

    @property
    def right_predictions(self) -> float:
        coverage = self.run.inspect().coverage
        return float((coverage.error[coverage.live] < 0.05).mean())

    @property
    def solved_at(self) -> int:
        """The last trial at which the mean of the 50 before was over 1% out."""
        curve = self.run.curve().smoothed()
        return int(
            curve.trial[np.abs(curve.steps / self.run.hierarchy.optimal_steps - 1) > 0.01].max(initial=0)
        )


def _decisions(run: Run) -> np.ndarray:
    views = [population.view() for population in run.populations]
    return np.array([sum(view.wrong_moves.sum() for view in views), sum(view.visits.sum() for view in views)])


def train(
    world: str, preset: str, trials: int = 5000, seeds: range = SEEDS, **options: object
) -> list[Outcome]:
    def one(seed: int) -> Outcome:
        run = Run(world, preset, seed=seed, **options)
        run.run(trials - LAST)
        before = _decisions(run)
        run.run(LAST)
        wrong, made = _decisions(run) - before
        return Outcome(run, run.curve().mean("steps"), wrong / made)

    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(one, seeds))


def span(outcomes: list[Outcome], measure: Callable[[Outcome], float], spec: str) -> str:
    low, high = (format(pick(map(measure, outcomes)), spec) for pick in (min, max))
    return low if low == high else f"{low}–{high}"


def mean_steps(outcomes: list[Outcome]) -> float:
    return statistics.fmean(outcome.steps for outcome in outcomes)


def solved(
    name: str, outcomes: list[Outcome], target: str = "", within: float = 0.01, note: str = ""
) -> Figure:
    """How many runs took the optimal steps. With several starts or chance moves, the steps vary by luck."""
    count = sum(abs(outcome.excess) <= within for outcome in outcomes)
    best = outcomes[0].run.hierarchy.optimal_steps
    steps = f"{span(outcomes, lambda o: o.steps, '.2f')} steps, best {best:.2f}"
    wrong = f"{span(outcomes, lambda o: 100 * o.wrong_moves, '.1f')}% wrong moves"
    return Figure(name, count, f"of {len(outcomes)}", target, "; ".join(filter(None, (steps, wrong, note))))

"""The regret curve: when a run's frozen policy is measured, and what was found.

The moments follow from the run's own counts, never from the time of day or from how it was sliced.
"""

import math
import sys
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcs_core.support.notebook import plot_line

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SOLVED = 0.02  # the most regret that a solved run has
FIRST_GAP = 10  # trials
# Work is counted in the time that the engine takes for one decision.
LEAST_WORK = 1_000  # of any measurement
LEARNING_PER_WORK = 40  # between two measurements, so that they take a fortieth of the time
EARLY_LEARNING_PER_WORK = 5  # the same, once the run is MUCH_LATER times as old as at the last one
MUCH_LATER = 1.2


class Measurement(NamedTuple):
    trial: int
    time: int  # on the run's clock
    regret: float
    solved: bool
    estimated: bool


@lru_cache(maxsize=1024)
def next_round_trial(trial: int) -> int:
    """The first after this one of 10, 20 … 200, 220 … 500, 550 … 1,000, 1,100 … 2,000, 2,200 and so on."""
    decade = 10 ** max(len(str(trial)) - 2, 0)
    gap = max(FIRST_GAP, decade * next(size for size in (5, 2, 1, 0) if trial >= 10 * size * decade))
    return trial - trial % gap + gap


def is_round_trial(trial: int) -> bool:
    return trial > 0 and next_round_trial(trial - 1) == trial


def _least_learning(work: int) -> tuple[int, int]:
    """Between two measurements: if the run is then much older, and if it is not."""
    return max(EARLY_LEARNING_PER_WORK * (work - LEAST_WORK), 0), LEARNING_PER_WORK * max(work, LEAST_WORK)


def can_afford(last_trial: int, last_time: int, trial: int, time: int, work: int) -> bool:
    """Whether the learning since the last measurement makes another one cheap beside it."""
    early, late = _least_learning(work)
    # A young run changes quickly, and there are few moments at which it is much older.
    return time - last_time > (early if trial >= MUCH_LATER * last_trial else late)


def next_chance(last_trial: int, last_time: int, trial: int, time: int, work: int) -> tuple[int, int]:
    """A trial and a time. No measurement can be afforded before the first of these to come."""
    early, late = (last_time + each for each in _least_learning(work))
    if time < early:
        return sys.maxsize, early
    if time < late:
        return next_round_trial(max(trial, math.ceil(MUCH_LATER * last_trial) - 1)), late
    return next_round_trial(trial), sys.maxsize


@dataclass(frozen=True, eq=False)
class RegretCurve:
    """The frozen policy's regret, at trials that lie further apart as the run goes on."""

    trial: NDArray[np.int64]
    regret: NDArray[np.float64]
    solved: NDArray[np.bool_]
    estimated: NDArray[np.bool_]

    @classmethod
    def of(cls, measurements: tuple[Measurement, ...]) -> "RegretCurve":
        kinds = {"trial": np.int64, "regret": np.float64, "solved": np.bool_, "estimated": np.bool_}
        return cls(
            *(np.array([getattr(row, name) for row in measurements], kind) for name, kind in kinds.items())
        )

    def __len__(self) -> int:
        return len(self.trial)

    def columns(self) -> dict[str, NDArray[Any]]:
        """Every column by name, as `pandas.DataFrame` takes them."""
        return dict(vars(self))

    def __repr__(self) -> str:
        return f"<RegretCurve of {len(self):,} measurements>"

    def plot(self, ax: "Axes | None" = None, **style: Any) -> "Axes":
        return plot_line(self.trial, self.regret, "regret", ax, **style)

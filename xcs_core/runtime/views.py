"""What analyses and panes read of a population, while the run goes on without them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from worlds.model import World
from worlds.solving.payoffs import Solution
from xcs_core.parameters import Parameters
from xcs_core.rules import Rules
from xcs_core.runtime.curves import Curve, History

if TYPE_CHECKING:  # `xcsw solve` has no need of memory
    from xcs_core.memory.problems import MemoryPlan


@dataclass(frozen=True, eq=False)
class PopulationView:
    """One population at one moment, beside the exact answer to its own problem."""

    name: str
    problem: World
    solution: Solution
    parameters: Parameters
    rules: Rules
    averaging: NDArray[np.int64]  # the ids of those that keep the mean of a gamble
    trials: int
    explore_steps: int  # this population's own
    ga_runs: int
    payoff_range: float  # what absolute errors are a fraction of
    baseline: float  # the payoff that logarithmic scales are centred on
    memory: "MemoryPlan | None"  # how the problem's states stand for the world's, with what is remembered
    judged: bool  # the rules are held against tallies, and so only the accurate ones vote
    curve: Curve  # exploit trials; below the top of a hierarchy, a trial is one invocation
    histories: list[History]
    # Exploit decisions in each state of the problem: since the start, and in the last 1,000 to 2,000 trials.
    wrong_moves: NDArray[np.int64]
    visits: NDArray[np.int64]
    recent_wrong_moves: NDArray[np.int64]
    recent_visits: NDArray[np.int64]
    only_predicts: bool = False  # it is a built hierarchy's manager, whose calls change no move
    chooses_routes: bool = False  # it is a built hierarchy's top, which chooses at forks

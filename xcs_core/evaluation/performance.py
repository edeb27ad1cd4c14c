"""A frozen policy beside the best one."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xcs_core.evaluation.frozen.policies import FrozenPolicy
from xcs_core.evaluation.optimum import Headline, Optimum
from xcs_core.evaluation.regrets import SOLVED
from xcs_core.evaluation.returns import Returns, returns_of

SOLVED_STEPS = 1.25  # the most steps that a solved run takes, as a multiple of the best
NEGLIGIBLE = 1e-6  # a chance of never ending, such as a long run of bad luck leaves


@dataclass(frozen=True, eq=False)
class Performance:
    """Each figure is a mean over the starts, and is worked out when it is first asked for, in any thread."""

    policy: FrozenPolicy
    optimum: Optimum
    # For a policy with inner states: the most that are solved exactly, and the cap on a simulated trial.
    most_nodes: int = 0
    max_steps: int = 0

    @cached_property
    def returns(self) -> Returns:
        return returns_of(self.optimum, self.policy, self.most_nodes, self.max_steps)

    @property
    def estimated(self) -> bool:
        """Whether an exact regret would have cost too much."""
        return bool(self.mark)

    @property
    def mark(self) -> str:
        """What goes before the regret: ≈ for an estimate, and ≤ where the best is known only by a bound."""
        return "≈" if self.returns.estimated else "" if self.optimum.exact else "≤"

    @property
    def value(self) -> float:
        """The expected discounted return. It may be tiny: see `worlds.solving.tiny`."""
        return self.returns.value

    @property
    def optimal_value(self) -> float:
        return self.optimum.value

    @cached_property
    def regret(self) -> float:
        """The value that is lost, as a share of the best."""
        return self.optimum.regret(self.returns.value)

    @property
    def steps(self) -> float:
        """Expected moves; inf if it may never end."""
        return self.returns.steps

    @property
    def reward(self) -> float:
        """The expected total, undiscounted."""
        return self.returns.reward

    @property
    def loops(self) -> bool:
        """Whether trials may well never end, though the best policy always does."""
        return math.isfinite(self.optimum.steps) and self.returns.endless > NEGLIGIBLE

    @property
    def solved(self) -> bool:
        """Beside steady step costs, or far from a reward, even an endless walk has little regret.

        So the steps must be near the best too, unless time is free or the longer way pays more.
        """
        optimum = self.optimum
        if self.regret > SOLVED or not optimum.value or not optimum.discount:
            return self.regret <= SOLVED
        if self.steps <= SOLVED_STEPS * optimum.steps:
            return True
        return not self.loops and (optimum.discount == 1 or self.returns.endless > 0 or self._gathers_more)

    @property
    def _gathers_more(self) -> bool:
        """Whether its total reward passes that of the quickest optimal policy."""
        if self.optimum.headline != Headline.REWARD:
            return False
        quickest = self.optimum.quickest_reward
        return self.reward > quickest and not math.isclose(self.reward, quickest, rel_tol=NEGLIGIBLE)

    @cached_property
    def right_share(self) -> float:
        """The chance that the first move of a trial is an optimal one."""
        optimum = self.optimum
        starts, optimal = optimum.world.dynamics.starts, optimum.solution.optimal
        return float(
            np.mean([optimal[start] @ self.policy.first_move(start, optimal.shape[1]) for start in starts])
        )

    @property
    def score(self) -> float:
        """By the measure that means most in this world."""
        if self.optimum.headline == Headline.RIGHT:
            return self.right_share
        return self.steps if self.optimum.headline == Headline.STEPS else self.reward

    @property
    def best_score(self) -> float:
        if self.optimum.headline == Headline.RIGHT:
            return self.optimum.with_memory.right_share
        return self.optimum.steps if self.optimum.headline == Headline.STEPS else self.optimum.reward

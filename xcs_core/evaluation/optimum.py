"""The best that an agent can do in a world, and the measure that means most there."""

import math
from enum import StrEnum
from functools import cached_property

import numpy as np

from worlds.model import World
from worlds.solving import tiny
from worlds.solving.beliefs import BestWithMemory, best_with_memory, only_speed_matters, quickest
from worlds.solving.chains import Flags
from worlds.solving.payoffs import Solution, best_totals, share_lost, value_scale


class Headline(StrEnum):
    """What a world's runs are judged by, beside their regret."""

    STEPS = "steps"  # all that matters is to get to an end soon
    REWARD = "reward"  # ends, or the ways to them, pay differently
    RIGHT = "right"  # one move decides, so it is the share of right ones


def is_one_step(world: World) -> bool:
    dynamics = world.dynamics
    made = world.live[dynamics.pair // dynamics.actions]
    return bool(dynamics.terminal[dynamics.target[made]].all())


class Optimum:
    """For an agent that sees only messages, and remembers them. Each figure is a mean over the starts."""

    def __init__(self, world: World, solution: Solution, discount: float, work: float = 1.0) -> None:
        self.world, self.solution, self.discount = world, solution, discount
        self._work = work  # the share of the usual work that a search over beliefs may do

    @cached_property
    def with_memory(self) -> BestWithMemory:
        return best_with_memory(self.world, self.discount, self.solution, self._work)

    @cached_property
    def exact(self) -> bool:
        """If not, `value` is a limit that may be out of reach, and so a regret is an upper bound."""
        return self.with_memory.value.exact

    @property
    def value(self) -> float:
        """It may be tiny: see `worlds.solving.tiny`."""
        return self.with_memory.value.limit

    @cached_property
    def _scale(self) -> float:
        """The best value's size. Gains from some starts must not cancel losses from others."""
        known = self.solution.values[self.world.dynamics.starts]
        mixed = known.min() < 0 < known.max() or (self.value < 0 < known.max())
        return value_scale(self.world, tiny.mean(np.abs(known)) if mixed else abs(self.value))

    @property
    def steps(self) -> float:
        return self.with_memory.fewest_steps

    @cached_property
    def reward(self) -> float:
        """The most total reward, undiscounted, that an optimal policy gathers."""
        return self._most_reward(self.solution.optimal)

    @cached_property
    def quickest_reward(self) -> float:
        """The same, for the optimal policies that end soonest."""
        return self._most_reward(quickest(self.world, self.solution))

    def _most_reward(self, allowed: Flags) -> float:
        """Where the best with memory is not known exactly, it is that of an agent that is told its state."""
        if self.exact and (reward := self.with_memory.reward) is not None:
            return reward
        dynamics = self.world.dynamics
        return tiny.mean(best_totals(self.world, allowed, dynamics.reward)[0][dynamics.starts])

    @cached_property
    def standing_rewards(self) -> list[float]:
        """For each state, the pay of a hierarchy that stays there, blocked or undecided.

        It is the usual move's cost, or more if waiting at that price would beat the best policy.
        """
        dynamics, best = self.world.dynamics, self.solution.values
        rewards = dynamics.reward[~dynamics.terminal[dynamics.target]]
        usual = min(np.median(rewards), 0.0) if len(rewards) else 0.0
        losses = np.where(np.isfinite(best) & (best < -tiny.TINY), best, 0.0)
        standing: list[float] = np.minimum(usual, (1 - self.discount) * losses).tolist()
        return standing

    def regret(self, value: float) -> float:
        return share_lost(self.value, value, self._scale)

    @cached_property
    def headline(self) -> Headline:
        if is_one_step(self.world):
            return Headline.RIGHT
        plain = only_speed_matters(self.world, self.discount) and math.isfinite(self.solution.optimal_steps)
        return Headline.STEPS if plain else Headline.REWARD

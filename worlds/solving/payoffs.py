"""Exact payoffs, optimal actions and optimal steps: the answer that learners are measured against."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext

import numpy as np
from numpy.typing import NDArray

from worlds.model import World
from worlds.solving import tiny
from worlds.solving.bellman import Bellman, Plan, as_typed, plan_for
from worlds.solving.chains import Chain, Flags
from worlds.solving.policy_iteration import PolicyIteration, backups, with_slip
from worlds.solving.tiny import Floats
from worlds.support.errors import InputError
from worlds.support.graph import reverse

USUAL_DISCOUNT = 0.71
MOST_DIGITS = 1_000
SAME_PAYOFF = 1e-9  # Payoffs that are relatively this near differ only by rounding.


@dataclass(frozen=True, eq=False)
class Payoffs:
    """In a terminal state every payoff is 0, and no action is optimal.

    A payoff under 1e-300 is held through its logarithm: `worlds.solving.tiny.true_value` reads it.
    """

    payoffs: NDArray[np.float64]  # [state, action]: expected, when every later move is optimal
    optimal: NDArray[np.bool_]  # [state, action]
    values: NDArray[np.float64]  # [state]: the best payoff

    def one_move_suits(self, states: Sequence[int]) -> bool:
        return bool(self.optimal[list(states)].all(axis=0).any())


@dataclass(frozen=True, eq=False)
class Solution(Payoffs):
    steps: NDArray[np.float64]  # [state]: expected, by the quickest optimal policy; inf if it may not end
    optimal_steps: float  # their mean over the starts


def solve(world: World, discount: float) -> Solution:
    found, plan = _solved(world, discount)
    steps, starts = _steps(world, plan, found.optimal) if world.states else np.zeros(0), world.dynamics.starts
    mean_steps = float(steps[starts].mean()) if len(starts) else math.inf
    return Solution(found.payoffs, found.optimal, found.values, steps, mean_steps)


def best_payoffs(world: World, discount: float) -> Payoffs:
    """With chance, this takes half as long as `solve`."""
    return _solved(world, discount)[0]


def _solved(world: World, discount: float) -> tuple[Payoffs, Plan | None]:
    if not 0 <= discount <= 1:
        raise InputError(f"The discount is {discount}, and must be from 0 to 1.")
    dynamics = world.dynamics
    if not world.states:
        return Payoffs(nothing := np.zeros((0, world.actions)), nothing > 0, np.zeros(0)), None
    if plan := plan_for(dynamics, world.slip):
        values, optimal = _in_decimals(world, plan, discount)
    else:
        every_action = np.ones((len(world.states), world.actions), bool)
        solved = PolicyIteration(dynamics, world.slip, dynamics.reward, discount, every_action)
        values, optimal = solved.values(), solved.optimal()
    optimal = (optimal | (world.slip == 1)) & ~dynamics.terminal[:, None]
    payoffs = backups(dynamics, dynamics.reward, discount, values, np.arange(len(values)))
    return Payoffs(with_slip(payoffs, world.slip), optimal, values), plan


def _in_decimals(world: World, plan: Plan, discount: float) -> tuple[Floats, Flags]:
    """Each state's value, and its optimal actions."""
    dynamics = world.dynamics
    with localcontext(_arithmetic(world, discount)):
        choices = _choices(world, plan, discount)
        bellman = Bellman(dynamics, plan, dynamics.reward, discount, world.slip, choices)
        if as_typed(discount) < 1:
            return tiny.as_payoffs(bellman.values), _optimal(world, bellman, Decimal(0))
        slack = 10_000 * bellman.leak * as_typed(np.abs(dynamics.reward).max())
        return _undiscounted(world, bellman, dynamics.reward), _optimal(world, bellman, slack)


def _choices(world: World, plan: Plan, discount: float) -> Sequence[Sequence[int]]:
    """Every action, with the one to try first in front."""
    every_action = [range(world.actions)] * len(world.states)
    if as_typed(discount) < 1 or len(world.to_terminal) == len(world.states):
        return every_action
    # An endless sum hides one move's gain in rounding, so start from the best policy at a discount near 1.
    policy = Bellman(world.dynamics, plan, world.dynamics.reward, 1 - 1e-6, world.slip, every_action).policy
    return [[best, *range(best), *range(best + 1, world.actions)] for best in policy]


def _arithmetic(world: World, discount: float) -> Context:
    """With rewards on the way, actions differ by discount^distance of their payoff: keep those digits."""
    dynamics, digits = world.dynamics, 38
    if discount > 0.999:
        digits = 114
    elif discount and dynamics.reward[~dynamics.terminal[dynamics.target]].any():
        digits = min(MOST_DIGITS, digits - int(len(world.states) * math.log10(discount)))
    return Context(digits, Emin=MIN_EMIN, Emax=MAX_EMAX)


def _undiscounted(world: World, bellman: Bellman, rewards: Floats) -> Floats:
    """The values at a discount of 1: infinite wherever the policy can enter a loop that gains or loses."""
    values = tiny.as_payoffs(bellman.values)
    if np.abs(values).max() * float(bellman.leak) <= 1e-12 * np.abs(rewards).max():
        return values
    return Chain.through(world.dynamics, world.slip, _chosen(world, bellman), rewards).unbounded(
        values, float(bellman.leak)
    )


def _optimal(world: World, bellman: Bellman, slack: Decimal) -> NDArray[np.bool_]:
    """Slip adds the same to every action's payoff, so it is left out of the comparison."""
    payoffs = np.array([bellman.backup(pair) for pair in range(len(bellman.reward))], object)
    payoffs = payoffs.reshape(-1, world.actions)
    good_enough = [best - 100 * bellman.tolerance * abs(best) - slack for best in payoffs.max(axis=1)]
    return np.asarray(payoffs >= np.array(good_enough, object)[:, None])


def _steps(world: World, plan: Plan | None, optimal: NDArray[np.bool_]) -> NDArray[np.float64]:
    dynamics = world.dynamics
    if dynamics.deterministic and not world.slip:
        return dynamics.steps_to_end(optimal)
    costs = np.full(len(dynamics.target), -1.0)
    if plan is None:
        return PolicyIteration(world.dynamics, world.slip, costs, 1, optimal).chain.steps()
    return np.abs(_best_totals(world, plan, optimal, costs)[0]).round(9)


def best_totals(
    world: World, allowed: NDArray[np.bool_], amounts: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """From each state, the most that the allowed actions can gather, undiscounted; and a policy that does.

    `amounts` has one for each outcome in the world's dynamics. `allowed` and the policy are [state, action].
    """
    if plan := plan_for(world.dynamics, world.slip):
        return _best_totals(world, plan, allowed, amounts)
    solved = PolicyIteration(world.dynamics, world.slip, amounts, 1, allowed)
    return solved.values(), solved.chosen


def _best_totals(world: World, plan: Plan, allowed: Flags, amounts: Floats) -> tuple[Floats, Flags]:
    choices = [[action for action, good in enumerate(row) if good] or [0] for row in allowed.tolist()]
    with localcontext(Context(76)):
        bellman = Bellman(world.dynamics, plan, amounts, 1, world.slip, choices)
    return _undiscounted(world, bellman, amounts), _chosen(world, bellman)


def _chosen(world: World, bellman: Bellman) -> NDArray[np.bool_]:
    chosen: NDArray[np.bool_] = np.arange(world.actions) == np.array(bellman.policy)[:, None]
    return chosen


def value_scale(world: World, size: float) -> float:
    """What a loss is a share of. Where the best earns nothing at all, it is the largest reward."""
    return size or float(np.abs(world.dynamics.reward).max()) or 1.0


def share_lost(best: float, value: float, scale: float) -> float:
    """(best − value) / scale, for payoffs that may be tiny, or infinite without a discount."""
    if value == best:
        return 0.0
    if math.isinf(value) or math.isinf(best):
        return math.inf if value < best else -math.inf
    if min(abs(value) or 1, abs(best) or 1, scale) < tiny.TINY:
        value, best, scale = map(float, tiny.in_proportion(value, best, scale))
    lost = (best - value) / scale if scale else math.inf
    return 0.0 if abs(lost) <= SAME_PAYOFF else lost


def sources_under(world: World, policy: NDArray[np.bool_]) -> list[list[int]]:
    """For each state, those from which the policy can move to it."""
    return world.dynamics.predecessors if world.slip else reverse(world.dynamics.successors_by(policy))

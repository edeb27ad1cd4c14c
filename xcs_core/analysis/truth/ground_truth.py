"""What a world's exact payoffs mean for rules: which states pay alike, and which look alike."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from worlds.bits import Patterns
from worlds.dynamics import Dynamics
from worlds.lookalikes import aliased
from worlds.model import World
from worlds.solving.payoffs import SAME_PAYOFF, Solution, solve
from worlds.support.graph import distances
from xcs_core.analysis.truth.matching import Flags, Floats, Indices, MessageIndex

MOST_MATCHES = 2_000_000  # of a rule and a state, in one analysis; each takes about 100 bytes
MOST_PAIRS = 2_000_000_000  # of a rule and a state, that are tried
FEWEST_SAMPLED = 64  # states
T = TypeVar("T")


def payoff_levels(payoffs: Floats) -> Indices:
    """A number for each payoff, the same for those that are equal but for rounding."""
    order = np.argsort(payoffs)
    low, high = payoffs[order[:-1]], payoffs[order[1:]]
    levels = np.zeros(len(payoffs), np.intp)
    levels[order[1:]] = np.cumsum(~np.isclose(low, high, rtol=SAME_PAYOFF, atol=0))
    return levels


@lru_cache(maxsize=16)
def _found_for(dynamics: Dynamics, solution: Solution) -> dict[object, Any]:
    return {}


def of_moves(find: Callable[..., T]) -> Callable[..., T]:
    """Keeps what follows from a truth's moves and not its messages. A hierarchy's problems share those."""

    def kept(truth: "GroundTruth", *arguments: object) -> T:
        if (key := (find, *arguments)) not in truth.found:
            truth.found[key] = find(truth, *arguments)
        return cast(T, truth.found[key])

    return kept


class GroundTruth:
    """Only live states count: those that can be reached and are not terminal."""

    def __init__(self, world: World, solution: Solution, sample: Flags | None = None) -> None:
        """With a sample, only those of the live states count."""
        self.world, self.solution, self.sampled = world, solution, sample is not None
        self.live = world.live if sample is None else sample
        self.states = np.flatnonzero(self.live)
        self.found = _found_for(world.dynamics, solution) if sample is None else {}
        self.index = MessageIndex(world.messages, self.live)

    @cached_property
    @of_moves
    def payoffs(self) -> Floats:
        """By state and action; nan where the state is not live."""
        dynamics, payoffs = self.world.dynamics, self.solution.payoffs
        # Where a cost cancels what follows it, all that is left is rounding.
        paid = np.maximum.reduceat(np.abs(dynamics.reward) * dynamics.probability, dynamics.first[:-1])
        cancelled = np.abs(payoffs) < 1e-14 * paid.reshape(payoffs.shape)
        return np.where(self.live[:, None], np.where(cancelled, 0.0, payoffs), np.nan)

    @cached_property
    @of_moves
    def steps(self) -> Indices:
        """By state: the fewest optimal moves to a terminal; 0 off the optimal routes from the starts."""
        dynamics, optimal = self.world.dynamics, self.solution.optimal
        steps = np.nan_to_num(dynamics.steps_to_end(optimal), posinf=0).astype(np.intp)
        on_route = distances(dynamics.successors_by(optimal), dynamics.starts.tolist())
        return steps * (np.isin(np.arange(len(steps)), list(on_route)) & self.live)

    @cached_property
    @of_moves
    def levels(self) -> NDArray[np.int32]:
        """By state and action. A rule is accurate if all that it matches is on one level."""
        levels = np.full(self.solution.payoffs.shape, -1, np.int32)
        for action in range(self.world.actions):
            levels[self.live, action] = payoff_levels(self.payoffs[self.live, action])
        return levels

    @cached_property
    def lookalikes(self) -> Indices:
        """By state: the first of the live states that can send the same message."""
        lookalikes = np.arange(len(self.live))
        for group in aliased(self.world, self.states.tolist()):
            lookalikes[group] = group[0]
        return lookalikes

    @cached_property
    def confused(self) -> Flags:
        """By state and action: it looks like a state that pays otherwise, so no accurate rule covers it."""
        mixed = np.zeros(self.levels.shape, np.bool_)
        np.logical_or.at(mixed, self.lookalikes, self.levels != self.levels[self.lookalikes])
        return mixed[self.lookalikes]

    @cached_property
    def aliased(self) -> list[tuple[int, ...]]:
        """The groups of states that no rule can tell apart, though their payoffs differ."""
        groups: dict[int, list[int]] = {}
        for state in np.flatnonzero(self.confused.any(axis=1)).tolist():
            groups.setdefault(self.lookalikes[state], []).append(state)
        return [tuple(states) for states in groups.values()]


# This takes the solution that a run already has; `solved_ground_truth` solves the world itself.
ground_truth = lru_cache(maxsize=16)(GroundTruth)


def affordable_truth(whole: GroundTruth, conditions: Patterns) -> GroundTruth:
    """The whole truth or, if these conditions match too many states to list, that of a sample of them."""
    states = len(whole.states)
    if len(conditions) * states <= MOST_MATCHES or states <= FEWEST_SAMPLED:
        return whole
    few = conditions.take(np.arange(0, len(conditions), 1 + len(conditions) // 4096))
    matches = len(_sample(whole, FEWEST_SAMPLED).index.matches(few)[0]) / FEWEST_SAMPLED
    affordable = min(MOST_MATCHES / max(matches, 1) * len(few), MOST_PAIRS) / len(conditions)
    # A power of two, so that the sample seldom changes as the population does.
    size = 1 << max(int(affordable), FEWEST_SAMPLED).bit_length() - 1
    return whole if affordable >= states else _sample(whole, size)


@lru_cache(maxsize=4)
def _sample(whole: GroundTruth, size: int) -> GroundTruth:
    sample = np.zeros_like(whole.live)
    sample[np.random.default_rng(0).permutation(whole.states)[:size]] = True
    return GroundTruth(whole.world, whole.solution, sample)


@lru_cache(maxsize=4)
def solved_ground_truth(world: World, discount: float) -> GroundTruth:
    return GroundTruth(world, solve(world, discount))


def matched_states(world: World, condition: str) -> Floats:
    """For each state, the chance that the condition matches its message; 0 where no decision is made."""
    index = MessageIndex(world.messages, world.live)
    _, states, chances = index.matches(Patterns.parse([condition], world.bits, wildcard="#"))
    return np.bincount(states, chances, len(world.states)).astype(np.float64)

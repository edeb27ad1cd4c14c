"""A world's moves as one flat table, for engines and solvers."""

from array import array
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worlds.support.graph import distances, from_edges, reverse


@dataclass(frozen=True, eq=False)
class Dynamics:
    """The outcomes of action a in state s are the rows `first[s*A+a] : first[s*A+a+1]`, at least one.

    A terminal state leads to itself, unpaid. Slip is not folded in.
    """

    actions: int
    first: NDArray[np.int64]
    target: NDArray[np.int64]
    probability: NDArray[np.float64]
    reward: NDArray[np.float64]  # the edge's, plus the target's if that is terminal
    terminal: NDArray[np.bool_]
    starts: NDArray[np.int64]

    @property
    def deterministic(self) -> bool:
        return len(self.target) == len(self.first) - 1

    @cached_property
    def digest(self) -> bytes:
        """The same for tables that are equal, as those of a hierarchy's members often are."""
        columns = (self.first, self.target, self.probability, self.reward, self.terminal, self.starts)
        sizes = np.array([self.actions, *map(len, columns)])
        return blake2b(b"".join(column.tobytes() for column in (sizes, *columns))).digest()

    @cached_property
    def reward_bounds(self) -> tuple[float, float]:
        """The lowest and the highest, with 0 between them."""
        return float(self.reward.min(initial=0)), float(self.reward.max(initial=0))

    @cached_property
    def terminals(self) -> list[int]:
        return np.flatnonzero(self.terminal).tolist()

    @cached_property
    def pair(self) -> NDArray[np.int64]:
        """For each outcome, its s*A+a."""
        return np.repeat(np.arange(len(self.first) - 1), np.diff(self.first))

    @cached_property
    def successors(self) -> list[list[int]]:
        """For each state, the target of each of its outcomes."""
        # Each state's number is one object, however many outcomes lead there.
        targets = np.arange(len(self.terminal)).astype(object)[self.target].tolist()
        return [targets[begin:end] for begin, end in pairwise(self.first[:: self.actions].tolist())]

    @cached_property
    def predecessors(self) -> list[list[int]]:
        return reverse(self.successors)

    def outcomes(self, state: int, action: int, slip: float) -> list[tuple[int, float, float]]:
        """Each different target and reward, with slip folded in: the target, the chance, the reward."""
        first, targets, probabilities, rewards = self._plain
        pair = state * self.actions + action
        row = first[pair]
        if first[pair + 1] == row + 1 and not slip:  # Most moves are certain.
            return [(targets[row], probabilities[row], rewards[row])]
        chances: dict[tuple[int, float], float] = {}
        for taken in range(self.actions) if slip else (action,):
            share, pair = (taken == action) * (1 - slip) + slip / self.actions, state * self.actions + taken
            for row in range(first[pair], first[pair + 1]):
                outcome = targets[row], rewards[row]
                chances[outcome] = chances.get(outcome, 0.0) + share * probabilities[row]
        return [(target, chance, reward) for (target, reward), chance in chances.items() if chance]

    @cached_property
    def _plain(self) -> tuple[Any, ...]:
        """Python reads its own arrays many times as quickly as numpy's. Lists take five times the memory."""
        columns = (self.first, self.target, self.probability, self.reward)
        return tuple(array(column.dtype.char, column.tobytes()) for column in columns)

    def successors_by(self, chosen: NDArray[np.bool_]) -> list[list[int]]:
        """The same graph with only the chosen actions, which are a mask of states by actions."""
        rows = chosen.ravel()[self.pair]
        return from_edges(self.pair[rows] // self.actions, self.target[rows], len(self.terminal))

    def steps_to_end(self, chosen: NDArray[np.bool_]) -> NDArray[np.float64]:
        """By state: the fewest moves to a terminal by the chosen actions; inf if there is no way."""
        rows = chosen.ravel()[self.pair]
        sources = from_edges(self.target[rows], self.pair[rows] // self.actions, len(self.terminal))
        found = distances(sources, self.terminals)
        steps = np.full(len(self.terminal), np.inf)
        steps[list(found)] = list(found.values())
        return steps

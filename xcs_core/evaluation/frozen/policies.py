"""Frozen policies: what an agent would do with learning off. They are copies, which any thread may read."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

NO_MOVE = -1  # the action of an agent that will never move again


class NextMove(NamedTuple):
    chance: float
    action: int
    inner: Hashable  # the agent's inner state once it has chosen


@dataclass(frozen=True, eq=False)
class TablePolicy:
    """An agent with no inner state."""

    shares: NDArray[np.float64]  # by state of the world and action: the chance that it is chosen
    sampled: bool = False  # the shares come from a sample of each state's messages

    def first_move(self, start: int, actions: int) -> NDArray[np.float64]:
        """Each action's chance of opening a trial."""
        return np.asarray(self.shares[start])


class TooManyDecisionsError(Exception):
    """A policy has gone through all that `limited_to` allowed it."""


class StatefulPolicy(ABC):
    """An agent with an inner state, such as a stack of calls or a memory. None means that it has stopped."""

    sampled = False  # its choices come from a sample of messages, or are simplified in some other way

    @abstractmethod
    def begin(self, state: int) -> Hashable:
        """The inner state at the start of a trial."""

    @abstractmethod
    def choices(self, state: int, inner: Hashable) -> Iterable[NextMove]:
        """Its next move in the world. The chances add up to 1."""

    def blocks(self, inner: Hashable, target: int) -> bool:
        """Whether a move to the target leaves the agent where it was, unpaid."""
        return False

    def arrive(self, state: int, inner: Hashable) -> Hashable:
        """The inner state after a move has led to a state that is not terminal."""
        return inner

    def first_move(self, start: int, actions: int) -> NDArray[np.float64]:
        shares = np.zeros(actions)
        for chance, action, _ in self.choices(start, self.begin(start)):
            shares[action] += chance * (action != NO_MOVE)
        return shares

    def limited_to(self, decisions: int) -> "StatefulPolicy":
        """The same, but it gives up after so many in all, if many can come between two moves."""
        return self

    def simplified(self) -> "StatefulPolicy | None":
        """A policy with fewer inner states that acts nearly alike, for when these are too many."""
        return None


FrozenPolicy = TablePolicy | StatefulPolicy

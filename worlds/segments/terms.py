"""The call rules of a built hierarchy, as tables over the world's states.

A learnt map knows only messages, so each table gives the same answer for all the states that send one.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from worlds.model import Segment
from worlds.segments.design import Design

INSIDE, EXIT, SUBGOAL = range(3)
NOBODY = -1
TOP = 0  # the member that chooses at forks, if there are any


@dataclass(frozen=True, eq=False)
class Terms:
    """One member's. Each array has an entry for each of its states."""

    key: Hashable
    kinds: NDArray[np.int64]
    pay: NDArray[np.float64]  # on arrival
    moves: NDArray[np.int64]  # to the subgoal, on the map
    goals: NDArray[np.int64]  # that subgoal's state
    niches: int  # on the map
    payoff_range: float
    weight: float = 0.0  # these two are its piece's
    limit: float = 0.0
    span: int = 1  # the moves of a call that a manager discounts once


@dataclass(frozen=True, eq=False)
class Territory:
    """The whole hierarchy's."""

    design: Design
    places: NDArray[np.int64]  # for each state: the map's, or −1 on unknown ground
    holders: NDArray[np.int64]  # for each state: the member that moves there
    turners: NDArray[np.int64]  # for each fork: the member that makes its turn; NOBODY in other states
    head: int  # the highest manager, not counting a top that chooses at forks; or NOBODY
    segments: tuple[Segment, ...]  # the turns come last
    learnt: bool  # the map is from experience, and not the world itself

    @cached_property
    def forks(self) -> NDArray[np.int64]:
        """The states at which the top chooses a route."""
        return np.flatnonzero(self.turners != NOBODY)

    @cached_property
    def turns(self) -> int:
        return len(set(self.turners[self.forks].tolist()))

    @cached_property
    def holding_segments(self) -> tuple[Segment, ...]:
        """All but the turns, which lie over these."""
        return self.segments[: len(self.segments) - self.turns]

    def movers(self, live: NDArray[np.bool_]) -> set[int]:
        """The members whose choices can change an exploit move in these states."""
        turners = self.turners[self.forks].tolist()
        return {*self.holders[live].tolist(), *turners, *([TOP] if turners else [])}

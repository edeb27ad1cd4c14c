"""The world as the agent knows it: a state for each message in its tallies."""

import zlib
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from worlds.model import Edge, State, World
from worlds.segments.building.designer import commonest
from worlds.support.graph import distances
from xcs_core.runtime.tallied.experience import Experience

TRIES_UNDER_CHANCE = 5  # one slip must not close the way on


class KnownMap:
    def __init__(self, experience: Experience, began: NDArray[np.bool_], discount: float) -> None:
        self.messages = tuple(experience.messages.texts("?"))
        self._began, self._discount = began[: len(self.messages)], discount
        self._ends = np.array([message[-1] == "1" for message in self.messages], np.bool_)
        self._tries = experience.tries
        outcomes = experience.outcomes
        self._row, self._action, self._following = outcomes["row"], outcomes["action"], outcomes["following"]
        self._chance = outcomes["count"] / experience.tries[self._row, self._action]
        self._reward = outcomes["reward"]

    @cached_property
    def unsure(self) -> set[int]:
        """The messages on which some action has not been tried or, where there is chance, not often."""
        enough = 1 if (self._chance == 1).all() else TRIES_UNDER_CHANCE
        return set(np.flatnonzero((self._tries < enough).any(axis=1)).tolist())

    @property
    def digest(self) -> int:
        return zlib.crc32(b"".join(each.tobytes() for each in (self._began, self._chance, self._reward)))

    @property
    def payoff_range(self) -> float:
        return float(self._reward.max(initial=0) - self._reward.min(initial=0)) or 1.0

    @cached_property
    def _usual_reward(self) -> float:
        return commonest(self._reward[~self._ends[self._following]])

    @cached_property
    def frontier(self) -> int | None:
        """Until an end is found that is better than going on, the farthest place stands in for one."""
        prizes = self._reward[self._ends[self._following]]
        if not self.unsure or (prizes * (1 - self._discount) > self._usual_reward).any():
            return None
        successors: list[list[int]] = [[] for _ in self.messages]
        for row, following in zip(self._row.tolist(), self._following.tolist(), strict=True):
            successors[row].append(following)
        found = distances(successors, np.flatnonzero(self._began).tolist())
        return next((row for row in reversed(found) if found[row] and not self._ends[row]), None)

    @cached_property
    def world(self) -> World:
        """An action that has not been tried is taken to do nothing."""
        ids, ending = [str(row) for row in range(len(self.messages))], self._ends.tolist()
        prize = self.payoff_range + max(self._usual_reward, 0) / max(1 - self._discount, 1e-3)
        states = [
            State(name, "0", start, end)
            for name, start, end in zip(ids, self._began.tolist(), ending, strict=True)
        ]
        if self.frontier is not None:
            states[self.frontier] = State(ids[self.frontier], "0", terminal=True, reward=prize)
        columns = (self._row, self._following, self._action, self._reward, self._chance)
        edges = [
            Edge(ids[row], ids[following], (action,), reward, chance)
            for row, following, action, reward, chance in zip(
                *(each.tolist() for each in columns), strict=True
            )
        ]
        if self._usual_reward:
            untried = np.argwhere(self._tries == 0).tolist()
            edges += [Edge(ids[row], ids[row], (action,), self._usual_reward) for row, action in untried]
        return World("map", self._tries.shape[1], tuple(states), tuple(edges))

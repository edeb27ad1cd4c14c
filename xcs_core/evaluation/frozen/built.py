"""A built hierarchy's frozen policy. Its segments choose the moves, and its top the route at each fork."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worlds.segments.hierarchy import Hierarchy
from worlds.segments.terms import INSIDE, NOBODY, TOP
from xcs_core.engine.agent.state import Agent
from xcs_core.evaluation.frozen.choices import Asked, GreedyChoices, JointChoices
from xcs_core.evaluation.frozen.policies import NextMove, StatefulPolicy, TablePolicy

CHOOSING = -1  # the inner state in which the top is to choose
Shares = dict[int, list[float]]  # of the actions, by state


class HeldChoices(JointChoices):
    """Of the world's live states, each put to the population that holds it."""

    def __init__(self, agent: Agent, hierarchy: Hierarchy, budget: int) -> None:
        live = np.flatnonzero(hierarchy.world.live)
        holders = agent.calls.holders[live]
        order = np.argsort(holders, kind="stable")
        numbers, counts = np.unique(holders, return_counts=True)
        asked = [
            Asked(agent.members[number].population, count, budget * count // len(live))
            for number, count in zip(numbers.tolist(), counts.tolist(), strict=True)
        ]
        super().__init__(hierarchy.world.messages.take(live[order]), asked)
        self._places = np.argsort(order)

    def shares(self) -> NDArray[np.float64]:
        return super().shares()[self._places]


@dataclass(frozen=True, eq=False)
class ForkPolicy(StatefulPolicy):
    """Its inner state is the segment that has control, since a turn shares its states with other segments."""

    held: TablePolicy  # the moves of the segment that holds each state
    holders: list[int]
    turners: list[int]
    own: dict[int, Shares]  # of the top, and of each turn
    sampled: bool

    def begin(self, state: int) -> int:
        return self.holders[state] if self.turners[state] == NOBODY else CHOOSING

    def arrive(self, state: int, inner: Any) -> int:
        goes_on = state in self.own[inner] if inner in self.own else inner == self.holders[state]
        return int(inner) if goes_on else self.begin(state)

    def choices(self, state: int, inner: Any) -> Iterator[NextMove]:
        movers = [(inner, 1.0)]
        if inner == CHOOSING:
            movers = list(zip((self.holders[state], self.turners[state]), self.own[TOP][state], strict=True))
        for mover, chance in movers:
            shares = self.own[mover][state] if mover in self.own else self.held.shares[state].tolist()
            for action, share in enumerate(shares):
                if chance * share:
                    yield NextMove(chance * share, action, mover)


class ForkChoices:
    """Asks the top and the turns what they would do."""

    def __init__(self, agent: Agent, hierarchy: Hierarchy, budget: int) -> None:
        self._holders, self._turners = agent.calls.holders.tolist(), agent.calls.turners.tolist()
        self._parts = {}
        for number in sorted({TOP, *self._turners} - {NOBODY}):
            member = agent.members[number]
            states = member.states[member.terms.kinds == INSIDE]
            part = budget * len(states) // len(self._holders)
            choices = GreedyChoices(member.population, hierarchy.world.messages.take(states), part)
            self._parts[number] = states.tolist(), choices

    def policy(self, held: TablePolicy) -> TablePolicy | ForkPolicy:
        own = {
            number: dict(zip(states, choices.shares().tolist(), strict=True))
            for number, (states, choices) in self._parts.items()
        }
        if not any(turning for _, turning in own[TOP].values()):
            return held
        sampled = held.sampled or any(choices.sampled for _, choices in self._parts.values())
        return ForkPolicy(held, self._holders, self._turners, own, sampled)

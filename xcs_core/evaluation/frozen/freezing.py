"""From a live agent to its frozen policy. Each kind of agent has a reader here."""

from collections import defaultdict
from typing import Protocol

import numpy as np

from worlds.bits import Patterns
from worlds.segments.hierarchy import Hierarchy
from xcs_core.engine.agent.state import Agent
from xcs_core.evaluation.frozen.built import ForkChoices, HeldChoices
from xcs_core.evaluation.frozen.calls import CallPolicy, CallRules
from xcs_core.evaluation.frozen.choices import Asked, GreedyChoices, JointChoices
from xcs_core.evaluation.frozen.policies import FrozenPolicy, TablePolicy
from xcs_core.evaluation.frozen.remembering import MemoryPolicy, PersistentPolicy
from xcs_core.memory.problems import MemoryPlan

# The work of an evaluation, in the time that the engine takes for one decision.
WORK_PER_OUTCOME = 2
WORK_PER_NODE = 50


class PolicyReader(Protocol):
    work: int  # about what one evaluation costs, in decisions; it must follow from the run alone

    def read(self) -> FrozenPolicy:
        """The policy as it is now. While that stays the same, it may be the very same object."""


def policy_reader(agent: Agent, hierarchy: Hierarchy, budget: int) -> PolicyReader:
    """`budget` is how many messages may be tried, where states have random bits."""
    if not agent.built and (agent.hierarchical or hierarchy.members[0].subgoals):
        return CallReader(agent, hierarchy, budget)
    if isinstance(plan := hierarchy.members[0], MemoryPlan):
        return MemoryReader(agent, plan, budget)
    if agent.calls.forks:
        return ForkReader(agent, hierarchy, budget)
    if agent.settings.persistence:
        return PersistenceReader(agent, hierarchy, budget)
    return TableReader(agent, hierarchy, budget)


class TableReader:
    def __init__(self, agent: Agent, hierarchy: Hierarchy, budget: int) -> None:
        world = self._world = hierarchy.world
        self._choices = (
            HeldChoices(agent, hierarchy, budget)
            if agent.built
            else GreedyChoices(agent.members[0].population, world.messages.take(world.live), budget)
        )
        self._last: tuple[bytes, TablePolicy] | None = None
        outcomes = len(world.dynamics.target) // (1 if world.slip else world.actions)
        self.work = self._choices.work + WORK_PER_OUTCOME * outcomes

    def read(self) -> TablePolicy:
        live = self._choices.shares()
        if self._last is None or self._last[0] != live.tobytes():
            shares = np.full((len(self._world.states), self._world.actions), 1 / self._world.actions)
            shares[self._world.live] = live
            self._last = live.tobytes(), TablePolicy(shares, self._choices.sampled)
        return self._last[1]


class ForkReader:
    def __init__(self, agent: Agent, hierarchy: Hierarchy, budget: int) -> None:
        self._table, self._forks = (
            TableReader(agent, hierarchy, budget),
            ForkChoices(agent, hierarchy, budget),
        )
        self.work = self._table.work + WORK_PER_NODE * int(hierarchy.world.live.sum())

    def read(self) -> FrozenPolicy:
        return self._forks.policy(self._table.read())


class PersistenceReader:
    def __init__(self, agent: Agent, hierarchy: Hierarchy, budget: int) -> None:
        self._world, self._longest_hold = hierarchy.world, agent.memory.longest_hold
        self._table = TableReader(agent, hierarchy, budget)
        self.work = self._table.work + WORK_PER_NODE * len(self._world.states)

    def read(self) -> PersistentPolicy:
        return PersistentPolicy(self._world, self._table.read().shares, self._longest_hold)


class MemoryReader:
    def __init__(self, agent: Agent, plan: MemoryPlan, budget: int) -> None:
        seen = {situation: plan.memory.message(situation) for situation in plan.numbers}
        rows = {message: row for row, message in enumerate(dict.fromkeys(seen.values()))}
        self._memory, self._rows = plan.memory, {situation: rows[seen[situation]] for situation in seen}
        messages = Patterns.parse(list(rows), plan.problem.bits, "?")
        self._choices = GreedyChoices(agent.members[0].population, messages, budget)
        self._last: tuple[bytes, MemoryPolicy] | None = None
        self.work = self._choices.work + WORK_PER_NODE * len(rows)

    def read(self) -> MemoryPolicy:
        shares = self._choices.shares()
        if self._last is None or self._last[0] != shares.tobytes():
            self._last = (
                shares.tobytes(),
                MemoryPolicy(self._memory, self._rows, shares, self._choices.sampled),
            )
        return self._last[1]


class CallReader:
    def __init__(self, agent: Agent, hierarchy: Hierarchy, budget: int) -> None:
        world, situations = hierarchy.world, sum(len(plan.problem.states) for plan in hierarchy.members)
        self._roles = [CallRules.of(member) for member in agent.members]
        self._first = dict(zip(world.dynamics.starts.tolist(), agent.first_members.tolist(), strict=True))
        alike = defaultdict(list)
        for member, plan in zip(agent.members, hierarchy.members, strict=True):
            alike[plan.problem.bits, plan.problem.actions].append((member.population, plan.problem.states))
        self._choices = [
            JointChoices(
                Patterns.parse([state.message for _, states in group for state in states], bits, "?"),
                [Asked(each, len(states), budget * len(states) // situations) for each, states in group],
            )
            for (bits, _), group in alike.items()
        ]
        self._places = np.argsort([each.number for group in alike.values() for each, _ in group]).tolist()
        self._last: tuple[bytes, CallPolicy] | None = None
        self.work = sum(choices.work for choices in self._choices) + WORK_PER_NODE * len(world.states)

    def read(self) -> CallPolicy:
        tables = [table for choices in self._choices for table in choices.shares_by_population()]
        key = b"".join(table.tobytes() for table in tables)
        if self._last is None or self._last[0] != key:
            shares = [tables[place] for place in self._places]
            sampled = any(choices.sampled for choices in self._choices)
            self._last = key, CallPolicy(self._roles, self._first, shares, sampled)
        return self._last[1]

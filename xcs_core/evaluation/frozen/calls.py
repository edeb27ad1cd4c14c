"""A hierarchy's frozen policy. Its inner state is the stack of calls, as in `engine.agent.stepping`."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcs_core.engine.agent.state import NONE, Member
from xcs_core.evaluation.frozen.policies import NO_MOVE, NextMove, StatefulPolicy, TooManyDecisionsError
from xcs_core.runtime.sizing import NO_CAP

Stack = tuple[tuple[int, int, int], ...]  # from the top down: a member, its subgoal's index, its decisions
MOST_ROUNDS = 10_000  # of decisions with no move, after which the agent counts as standing still


class CallRules(NamedTuple):
    """A member's place in the hierarchy, as plain numbers."""

    places: dict[int, int]  # for each of the world's states that it holds, its place among them
    subgoals: list[int]
    options: list[list[int]]
    step_cap: int
    successor: int

    @classmethod
    def of(cls, member: Member) -> "CallRules":
        places = {state: place for place, state in enumerate(member.states.tolist())}
        return cls(
            places, member.subgoals.tolist(), member.options.tolist(), member.step_cap, member.successor
        )


@dataclass(frozen=True, eq=False)
class CallPolicy(StatefulPolicy):
    roles: list[CallRules]
    first_members: dict[int, int]  # by start
    shares: list[NDArray[np.float64]]  # for each member: by state of its problem, and action
    sampled: bool
    counting: bool = True  # subordinates count their decisions, and give up at their caps
    allowance: Iterator[bool] | None = None  # an item for each decision that it may still go through

    def limited_to(self, decisions: int) -> "CallPolicy":
        return replace(self, allowance=repeat(True, decisions))

    def simplified(self) -> "CallPolicy | None":
        capped = self.counting and any(role.step_cap != NO_CAP for role in self.roles)
        return replace(self, counting=False, sampled=True) if capped else None

    def begin(self, state: int) -> Stack:
        return self._first_call(self.first_members[state])

    def blocks(self, inner: Any, target: int) -> bool:
        return target not in self.roles[inner[-1][0]].places

    def arrive(self, state: int, inner: Any) -> Hashable:
        stack: Stack = inner
        while stack:
            member, goal, decisions = stack[-1]
            role = self.roles[member]
            if decisions < role.step_cap and not (role.subgoals and role.subgoals[goal] == state):
                return stack
            stack = stack[:-1]
        return None if role.successor == NONE else self._first_call(role.successor)

    def choices(self, state: int, inner: Any) -> Iterable[NextMove]:
        member, goal, _ = inner[-1]
        if self.roles[member].options or self.roles[member].step_cap != NO_CAP:
            return self._choices_by_rounds(state, inner)
        return [NextMove(share, action, inner) for action, share in self._actions(member, goal, state)]

    def _choices_by_rounds(self, state: int, inner: Any) -> Iterator[NextMove]:
        """Managers decide until control comes to a member that moves, or goes round in a circle."""
        deciding: dict[Stack, float] = {inner: 1.0}
        seen: set[Hashable] = set()
        while deciding and len(seen) < MOST_ROUNDS and (now := tuple(deciding.items())) not in seen:
            seen.add(now)
            later: dict[Stack, float] = defaultdict(float)
            for stack, chance in now:
                if self.allowance and not next(self.allowance, False):
                    raise TooManyDecisionsError
                member, goal, decisions = stack[-1]
                role = self.roles[member]
                counts = self.counting and role.step_cap != NO_CAP
                decided = (*stack[:-1], (member, goal, decisions + counts))
                actions = self._actions(member, goal, state)
                if not role.options:
                    yield from (NextMove(chance * share, action, decided) for action, share in actions)
                    continue
                for share, following in self._delegate(state, decided, actions, counts):
                    later[following] += chance * share
            deciding = later
        if deciding:
            yield NextMove(sum(deciding.values()), NO_MOVE, inner)

    def _delegate(
        self, state: int, stack: Stack, actions: list[tuple[int, float]], counts: bool
    ) -> list[tuple[float, Any]]:
        role, calls, null = self.roles[stack[-1][0]], [], 0.0
        for action, share in actions:
            member, goal = role.options[action]
            called = self.roles[member]
            if state in called.places and called.subgoals[goal] != state:
                calls.append((share, (*stack, (member, goal, 0))))
            else:
                null += share
        if counts:
            return calls + [(null, self.arrive(state, stack))] * (null > 0)
        if calls:  # a null action that is not counted changes nothing, so the manager just tries again
            total = sum(share for share, _ in calls)
            return [(share / total, following) for share, following in calls]
        return [(1.0, stack if role.step_cap == NO_CAP else self.arrive(state, stack[:-1]))]

    def _first_call(self, member: int) -> Stack:
        return ((member, max(len(self.roles[member].subgoals) - 1, 0), 0),)

    def _actions(self, member: int, goal: int, state: int) -> list[tuple[int, float]]:
        places = self.roles[member].places
        shares = self.shares[member][goal * len(places) + places[state]].tolist()
        return [(action, share) for action, share in enumerate(shares) if share]

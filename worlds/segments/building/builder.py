"""From a design to a hierarchy: managers over its segments, and each member's own problem in the true world.

The call rules differ from the paper's. Nothing is blocked: a segment's episode ends where it leaves its
states, and control passes to whoever holds the new one. Managers decide at starts and at subgoals.
Where the design has turns, a top chooses the route at each fork.
"""

import math
from collections.abc import Iterable

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from worlds.model import Edge, Segment, State, World
from worlds.segments.building.roles import MemberRole, managers_over
from worlds.segments.design import Design, Piece, Turn, excess
from worlds.segments.hierarchy import Hierarchy, MemberPlan
from worlds.segments.terms import EXIT, INSIDE, NOBODY, SUBGOAL, Terms, Territory
from worlds.solving.chains import Chain
from worlds.solving.payoffs import best_payoffs, solve
from worlds.support import limits
from worlds.support.errors import InputError

ELSEWHERE = "elsewhere"
CHOICES = ("keep on", "turn")  # the actions of a top at a fork
MOST_NICHES = 1000  # that a manager or flat XCS has room for; past these, it must generalise


class Builder:
    """`places` has the map's state for each of the world's, or −1. If the map is `learnt`, states that are
    not on it may turn up."""

    def __init__(
        self,
        world: World,
        design: Design,
        places: NDArray[np.int64],
        internal_reward: float,
        discount: float,
        learnt: bool,
    ) -> None:
        self._world, self._design, self._places, self._learnt = world, design, places, learnt
        self._reward, self._discount = internal_reward, discount
        self._states: dict[int, list[int]] = {}
        for state in np.flatnonzero(places >= 0).tolist():
            self._states.setdefault(int(places[state]), []).append(state)

    def build(self, feudal: bool, levels: int | None) -> Hierarchy:
        world, design, learnt = self._world, self._design, self._learnt
        roles = self._roles("segment", design.pieces)
        held = {place for role in roles for place in role.calls}
        turns = [turn for turn in design.turns if feudal and turn.fork in held and self._is_in_world(turn)]
        beginnings = [*design.starts, *(turn.piece.subgoal for turn in turns)]
        if feudal and roles:
            roles = managers_over(roles, beginnings, {turn.fork for turn in turns}, levels) + roles
        members = [self._top(turns, roles[0].level + 1)] if turns else []
        numbers = {role: number for number, role in enumerate(roles, len(members))}
        turning = self._roles("turn", (turn.piece for turn in turns))
        entries = set(self._in_world([*beginnings, *(piece.subgoal for piece in design.pieces)]))
        members += [
            self._segment(role, role.piece, entries) if role.piece else self._manager(role, numbers)
            for role in roles + turning
        ]
        segments = tuple(self._drawn(member) for member in members if not member.options)

        holders, turners = (np.full(len(world.states), first, np.int64) for first in (len(members), NOBODY))
        for role in roles:
            if role.piece:
                holders[self._in_world(role.calls)] = numbers[role]
        for number, turn in enumerate(turns, len(members) - len(turns)):
            turners[self._states[turn.fork]] = number
        unheld = holders == len(members)
        if learnt or unheld[world.live].any():
            members.append(self._elsewhere(unheld, alone=not roles))
        else:
            holders[unheld] = 0  # nothing is decided there
        head = numbers[roles[0]] if roles and roles[0].team else NOBODY
        territory = Territory(design, self._places, holders, turners, head, segments, learnt)
        return Hierarchy(world, tuple(members), lambda: self._optimal_steps(members, holders), territory)

    def _roles(self, kind: str, pieces: Iterable[Piece]) -> list[MemberRole]:
        roles: list[MemberRole] = []
        for piece in pieces:
            moves = zip(piece.inside, piece.moves, strict=True)
            calls = {at: (piece.subgoal, count) for at, count in moves if at in self._states}
            if calls and piece.subgoal in self._states:  # or the world has been edited since
                roles.append(MemberRole(f"{kind} {len(roles) + 1}", 0, calls, piece))
        return roles

    def _is_in_world(self, turn: Turn) -> bool:
        return all(place in self._states for place in (turn.fork, turn.piece.subgoal, *turn.ends))

    def _top(self, turns: list[Turn], level: int) -> MemberPlan:
        """Its problem has one step: each choice pays the share of the fork's worth that it keeps."""
        known = self._world.states
        edges = tuple(
            Edge(known[state].id, known[self._states[end][0]].id, (action,), self._reward * share)
            for turn in turns
            for state in self._states[turn.fork]
            for action, (end, share) in enumerate(zip(turn.ends, (1.0, turn.share), strict=True))
        )
        forks = set(self._in_world(turn.fork for turn in turns))
        states = sorted({*forks, *self._in_world({end for turn in turns for end in turn.ends})})
        problem = World("top", 2, self._situations(states, forks, forks, {}), edges, action_names=CHOICES)
        zeros = np.zeros(len(states), np.int64)
        key = tuple((self._label(turn.fork), self._label(turn.piece.subgoal)) for turn in turns)
        kinds = np.where(np.isin(states, list(forks)), INSIDE, SUBGOAL)
        terms = Terms(
            ("top", key), kinds, np.zeros(len(states)), zeros, zeros + NOBODY, 2 * len(turns), self._reward
        )
        # Whom a choice calls depends on the fork.
        return self._plan(MemberRole("top", level, {}), states, ((NOBODY, 0),) * 2, problem, terms)

    def _in_world(self, places: Iterable[int]) -> list[int]:
        return sorted(state for place in places for state in self._states.get(place, ()))

    def _segment(self, role: MemberRole, piece: Piece, entries: set[int]) -> MemberPlan:
        world, dynamics, inside = self._world, self._world.dynamics, self._in_world(piece.inside)
        design = self._design
        pays = {state: self._reward * pay for at, pay in piece.exits for state in self._states.get(at, ())}
        edges, near = [], set(inside)
        # Memory views give plain numbers, and far more quickly than arrays do.
        first, pairs, targets = dynamics.first.data, dynamics.pair.data, dynamics.target.data
        rewards, chances, actions = dynamics.reward.data, dynamics.probability.data, world.actions
        for state in inside:
            for row in range(first[state * actions], first[(state + 1) * actions]):
                there = world.states[targets[row]]
                gain = excess(rewards[row], design.usual_reward) + design.end_bonus * there.terminal
                pay = self._reward * piece.pay(gain)
                edges.append(
                    Edge(world.states[state].id, there.id, (pairs[row] % actions,), pay, chances[row])
                )
                near.add(targets[row])
        sought = self._in_world([piece.subgoal])
        states = sorted(near.union(sought[:1] if near.isdisjoint(sought) else ()))
        problem = World(
            "segment",
            world.actions,
            self._situations(states, set(inside), entries, pays),
            tuple(edges),
            slip=world.slip,
            action_names=world.action_names,
        )
        terms = self._terms(role, states, pays, len(role.calls) * world.actions)
        return self._plan(role, states, (), problem, terms)

    def _manager(self, role: MemberRole, numbers: dict[MemberRole, int]) -> MemberPlan:
        """Its longest call is one discount, and a shorter one is less, by its share of the moves."""
        world, discount = self._world, self._discount
        calls = {
            place: (action, *member.calls[place])
            for action, member in enumerate(role.team)
            for place in member.calls.keys() & role.calls.keys()
        }
        if len(role.team) > limits.ACTIONS or len(calls) * len(role.team) > limits.STATE_ACTION_PAIRS:
            raise InputError(
                f"One manager would choose among {len(role.team):,} subordinates in {len(calls):,} states, "
                "which is past the limits. Use more levels, or set levels to auto."
            )
        span = max((moves for _, _, moves in calls.values()), default=1)
        inside = self._in_world(calls)
        states = sorted({*inside, *self._in_world(goal for goal, _ in role.calls.values())})
        edges = []
        for place, (action, goal, _) in sorted(calls.items()):
            # A world has one discount, so the difference between that and the call's is paid as a reward.
            payoff = self._reward * discount ** (role.calls[place][1] / span)
            onward = self._reward * discount ** (1 + role.calls[goal][1] / span) if goal in calls else 0.0
            pay = round((payoff - onward) / self._reward, 12) * self._reward
            edges += [
                Edge(world.states[state].id, world.states[target].id, (action,), pay)
                for state in self._states.get(place, ())
                for target in self._states.get(goal, ())[:1]
            ]
        situations = self._situations(states, set(inside), set(inside), {})
        names = tuple(member.name for member in role.team)
        problem = World("manager", len(names), situations, tuple(edges), action_names=names)
        terms = self._terms(role, states, {}, min(len(calls) * len(names), MOST_NICHES), span)
        return self._plan(role, states, tuple((numbers[member], 0) for member in role.team), problem, terms)

    def _situations(
        self, states: list[int], inside: set[int], entries: set[int], pays: dict[int, float]
    ) -> tuple[State, ...]:
        starts = inside & entries or inside
        return tuple(
            structs.replace(
                self._world.states[at],
                start=at in starts,
                terminal=at not in inside,
                reward=pays.get(at, 0.0),
            )
            for at in states
        )

    def _terms(
        self, role: MemberRole, states: list[int], pays: dict[int, float], niches: int, span: int = 1
    ) -> Terms:
        column = {state: column for column, state in enumerate(states)}
        kinds, moves, goals = (np.full(len(states), first, np.int64) for first in (EXIT, 0, NOBODY))
        sought = {
            goal: [state for state in self._states.get(goal, ()) if state in column]
            for goal, _ in role.calls.values()
        }
        kinds[[column[state] for each in sought.values() for state in each]] = SUBGOAL
        for place, (goal, count) in role.calls.items():
            for state in self._states.get(place, ()):
                at = column[state]
                kinds[at], moves[at], goals[at] = INSIDE, count, next(iter(sought[goal]), NOBODY)
        weight, limit = (role.piece.weight, role.piece.limit) if role.piece else (0.0, 0.0)
        pay = np.array([pays.get(state, 0.0) for state in states])
        return Terms(self._key(role), kinds, pay, moves, goals, niches, self._reward, weight, limit, span)

    def _key(self, role: MemberRole) -> tuple[object, ...]:
        if not role.piece:
            return tuple(map(self._key, role.team))
        # A turn may share its subgoal with other segments.
        path = role.calls if role.piece.reason == "turn" else ()
        return self._label(role.piece.subgoal), frozenset(map(self._label, path))

    def _label(self, place: int) -> tuple[str, bool]:
        """It outlasts a new numbering of the map's states, or of the world's."""
        state = self._world.states[self._states[place][0]]
        return state.message if self._learnt else state.id, state.terminal

    def _plan(
        self,
        role: MemberRole,
        states: list[int],
        options: tuple[tuple[int, int], ...],
        problem: World,
        terms: Terms,
    ) -> MemberPlan:
        held = np.array(states, np.int64)
        subgoals = tuple(held[terms.kinds == SUBGOAL][:1].tolist())
        return MemberPlan(role.name, role.level, held, subgoals, 0, options, problem, terms=terms)

    def _elsewhere(self, unheld: NDArray[np.bool_], alone: bool) -> MemberPlan:
        """Flat XCS, which acts wherever no segment does."""
        count = len(unheld)
        niches = min(self._design.messages * self._world.actions, MOST_NICHES) * alone
        kinds, zeros = np.where(unheld, INSIDE, EXIT), np.zeros(count, np.int64)
        terms = Terms(
            (ELSEWHERE, alone),
            kinds,
            np.zeros(count),
            zeros,
            zeros + NOBODY,
            niches,
            self._design.payoff_range,
        )
        name = "population" if alone else ELSEWHERE
        return MemberPlan(name, 0, np.arange(count, dtype=np.int64), (), 0, (), self._world, terms=terms)

    def _drawn(self, member: MemberPlan) -> Segment:
        """The segment as a world holds it: with its subgoal, and the terminals beside it."""
        assert member.terms
        states = self._world.states
        kinds = dict(zip(member.states.tolist(), member.terms.kinds.tolist(), strict=True))
        return Segment(
            tuple(states[at].id for at, kind in kinds.items() if kind != EXIT or states[at].terminal),
            tuple(states[at].id for at, kind in kinds.items() if kind == SUBGOAL),
        )

    def _optimal_steps(self, members: list[MemberPlan], holders: NDArray[np.int64]) -> float:
        world = self._world
        if members[-1].problem is world and (holders[world.dynamics.starts] == len(members) - 1).all():
            return solve(world, self._discount).optimal_steps
        best = np.zeros(len(world.states), np.int64)
        for number, member in enumerate(members):
            if (held := holders[member.states] == number).any() and not member.options:
                optimal = best_payoffs(member.problem, self._discount).optimal
                best[member.states[held]] = optimal.argmax(axis=1)[held]
        steps = Chain.of(world, best[:, None] == np.arange(world.actions)).steps()[world.dynamics.starts]
        return float(steps.mean()) if np.isfinite(steps).all() else math.inf

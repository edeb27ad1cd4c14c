"""One member's task in a hierarchy: its problem as a world, and the outcome of sending it to a subgoal."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from worlds.model import Edge, State, World, binary
from worlds.solving.payoffs import best_totals, solve, sources_under
from worlds.support import limits
from worlds.support.errors import InputError
from worlds.support.graph import distances

_ALONE = [(action,) for action in range(limits.ACTIONS)]  # an edge's actions, shared to save memory


class Transition(Struct, frozen=True, gc=False):
    """One outcome of an action: a move in the world or, for a manager, a subordinate's whole run."""

    action: int
    target: int  # a place among the task's states
    probability: float
    reward: float  # from the world's edges on the way, without any terminal's
    steps: float = 1.0  # in the world


Moves = tuple[tuple[Transition, ...], ...]  # from each of a task's states


class OptionModel(NamedTuple):
    """What comes of playing a task optimally from one situation."""

    ends: dict[int, float]  # the chance of stopping in each state of the world
    reward: float  # expected, from the world's edges
    steps: float  # expected moves in the world


class _Outcomes(NamedTuple):
    """The parts of an `OptionModel`, by situation."""

    ends: dict[int, dict[int, float]]
    rewards: list[float]
    steps: list[float]


def moves_within(world: World, states: list[int]) -> Moves:
    """The world's moves from these states. One that would leave them is blocked, and unpaid."""
    dynamics, actions = world.dynamics, world.actions
    columns = {state: column for column, state in enumerate(states)}
    # Memory views give plain numbers, and far more quickly than arrays do.
    first, pair, target = dynamics.first.data, dynamics.pair.data, dynamics.target.data
    chance, reward = dynamics.probability.data, dynamics.reward.data

    moves = []
    for state, column in columns.items():
        leaving = []
        for row in range(first[state * actions], first[(state + 1) * actions]):
            held = (end := target[row]) in columns
            earned = reward[row] - world.states[end].reward if held else 0.0
            leaving.append(
                Transition(pair[row] % actions, columns[end] if held else column, chance[row], earned)
            )
        moves.append(tuple(leaving))
    return tuple(moves)


@dataclass(frozen=True, eq=False)
class _Shape:
    """What tasks share if they differ only in names and messages, as a long world's segments mostly do."""

    moves: Moves
    draft: World  # the first one's problem, with no starts: they are known only once the levels above it are
    discount: float
    _first_problems: dict[tuple[int, ...], World] = field(default_factory=dict)  # by their starts

    def share_with(self, problem: World, starts: tuple[int, ...]) -> None:
        """Spare the problem from working out what follows from its moves and starts alone."""
        first = self._first_problems.setdefault(starts, problem)
        if first is problem:
            vars(problem)["dynamics"] = replace(self.draft.dynamics, starts=np.array(starts, np.int64))
        else:
            vars(problem).update({name: getattr(first, name) for name in ("dynamics", "from_start", "live")})

    @cached_property
    def outcomes(self) -> _Outcomes:
        draft, moves, earned = self.draft, self._amounts("steps", idle=1.0), self._amounts("reward", idle=0.0)
        costs, policy = best_totals(draft, solve(draft, self.discount).optimal, -moves)
        rewards = best_totals(draft, policy, earned)[0] if earned.any() else np.zeros(len(costs))
        return _Outcomes(self._ends(policy), rewards.tolist(), (-costs).tolist())

    def _amounts(self, name: str, idle: float) -> NDArray[np.float64]:
        """For each outcome of the problem, its action's mean of this field of `Transition`."""
        means = np.zeros((len(self.moves), self.draft.actions))
        taken = np.zeros(means.shape, np.bool_)
        for column, moves in enumerate(self.moves):
            for move in moves:
                means[column, move.action] += move.probability * getattr(move, name)
                taken[column, move.action] = True
        rows = len(self.draft.states) // len(self.moves)
        return np.tile(np.where(taken, means, idle).ravel(), rows)[self.draft.dynamics.pair]

    def _ends(self, policy: NDArray[np.bool_]) -> dict[int, dict[int, float]]:
        draft, dynamics = self.draft, self.draft.dynamics
        sources = sources_under(draft, policy)
        basins = {end: distances(sources, [end]) for end in dynamics.terminals}
        rivals = Counter(at for basin in basins.values() for at in basin)
        ends: dict[int, dict[int, float]] = defaultdict(dict)
        for end, basin in basins.items():
            shared = any(rivals[at] > 1 for at in basin)
            chances = best_totals(draft, policy, (dynamics.target == end) * 1.0)[0] if shared else None
            for at in basin:
                ends[at][end] = 1.0 if chances is None else float(chances[at])
        return ends


@dataclass(frozen=True, eq=False)
class Task:
    """A situation is a subgoal's row and a state's column, numbered row by row."""

    world: World
    name: str
    states: list[int]  # those that it holds, in order
    find_moves: Callable[[], Moves]
    subgoals: list[int]
    goal_bits: int
    internal_reward: float
    paid: bool  # whether it gets the world's rewards
    discount: float
    options: tuple[tuple[int, int], ...] = ()  # a manager's actions
    option_names: tuple[str, ...] = ()
    shapes: dict[Hashable, _Shape] = field(default_factory=dict)  # shared by the tasks of one hierarchy

    def __post_init__(self) -> None:
        """Its size is checked here, so that a hierarchy past the limits is refused before any is solved."""
        options, states = len(self.options), len(self.states)
        if options > limits.ACTIONS or options * states > limits.STATE_ACTION_PAIRS:
            raise InputError(
                f"One manager would choose among {options:,} subgoals in {states:,} states, "
                "which is past the limits. Use more levels, or fewer subgoals."
            )
        try:
            limits.require_size(self.rows * len(self.states), self.actions, self.world.bits + self.goal_bits)
        except InputError as error:
            raise InputError(
                f"The problem of {self.name} is too large, with each of its states counted once for each of "
                f"its {self.rows:,} subgoals. {error} Use fewer subgoals, or SH-XCS."
            ) from None

    @property
    def actions(self) -> int:
        return len(self.options) or self.world.actions

    @property
    def rows(self) -> int:
        return max(1, len(self.subgoals))

    @cached_property
    def _shape(self) -> _Shape:
        moves, world = self.find_moves(), self.world
        ends = tuple([(world.states[at].terminal, world.states[at].reward) for at in self.states])
        goals = tuple([bisect_left(self.states, goal) for goal in self.subgoals])
        key = moves, ends, goals, len(self.options), self.paid
        if (shape := self.shapes.get(key)) is None:
            states = self._situations(starts=())
            draft = self._world(states, self._edges(states, moves))
            shape = self.shapes[key] = _Shape(moves, draft, self.discount)
        return shape

    def _world(self, states: tuple[State, ...], edges: tuple[Edge, ...]) -> World:
        world, manages = self.world, bool(self.options)
        return World(
            self.name,
            self.actions,
            states,
            edges,
            slip=0.0 if manages else world.slip,
            reward_noise=world.reward_noise * self.paid,
            action_names=self.option_names if manages else world.action_names,
        )

    def _edges(self, states: tuple[State, ...], moves: Moves) -> tuple[Edge, ...]:
        ids, paid = [state.id for state in states], self.paid
        edges = [
            Edge(
                ids[at],
                ids[first + move.target],
                _ALONE[move.action],
                move.reward if paid else 0.0,
                move.probability,
            )
            for first in range(0, len(states), len(moves))
            for at, leaving in enumerate(moves, first)
            if not states[at].terminal
            for move in leaving
        ]
        return tuple(edges)

    def _situations(self, starts: Container[int]) -> tuple[State, ...]:
        numbered = enumerate(product(range(self.rows), self.states))
        return tuple([self._situation(row, place, number in starts) for number, (row, place) in numbered])

    def _situation(self, row: int, place: int, start: bool) -> State:
        state, wanted = self.world.states[place], bool(self.subgoals) and self.subgoals[row] == place
        reward = state.reward if self.paid and state.terminal else self.internal_reward if wanted else 0.0
        message = state.message + binary(row, self.goal_bits) if self.goal_bits else state.message
        if len(self.subgoals) <= 1:
            return State(state.id, message, start, state.terminal or wanted, reward, state.position)
        name = f"{state.id}→{self.world.states[self.subgoals[row]].id}"
        repeats = self.subgoals[:row].count(self.subgoals[row])
        return State(name + "*" * repeats, message, start, state.terminal or wanted, reward)

    def problem(self, entries: Container[int]) -> World:
        """The task as a world that starts in these states or, given none, in any."""
        shape, width = self._shape, len(self.states)
        acting = [at for at, state in enumerate(shape.draft.states) if not state.terminal]
        starts = tuple([at for at in acting if self.states[at % width] in entries] or acting)
        states = self._situations(set(starts))
        edges = shape.draft.edges if shape.draft.name == self.name else self._edges(states, shape.moves)
        shape.share_with(problem := self._world(states, edges), starts)
        return problem

    def option_model(self, row: int, state: int) -> OptionModel | None:
        """The outcome of optimal play from one of its states; None if it has ended, or may never end."""
        shape, width = self._shape, len(self.states)
        outcomes, at = shape.outcomes, row * width + bisect_left(self.states, state)
        if (
            at not in outcomes.ends
            or not math.isfinite(outcomes.steps[at])
            or shape.draft.states[at].terminal
        ):
            return None
        ends = {self.states[end % width]: chance for end, chance in outcomes.ends[at].items()}
        return OptionModel(ends, outcomes.rewards[at], round(outcomes.steps[at], 9))

"""The given structure of a hierarchy, with each member's own problem as an ordinary world.

Rules that every hierarchy keeps: a move out of a level-0 member's states is blocked and unpaid; reaching
the wanted subgoal pays the internal reward and ends the member's episode; another terminal ends it with 0.
"""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from itertools import count, pairwise
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from worlds.checks import require_runnable
from worlds.model import World, bits_for
from worlds.segments.checks import require_segments
from worlds.segments.handover import Handover
from worlds.segments.tasks import Moves, Task, Transition, moves_within
from worlds.segments.terms import Terms, Territory
from worlds.solving.payoffs import USUAL_DISCOUNT, solve
from worlds.support import limits
from worlds.support.errors import InputError

SUBORDINATES = 5  # the most that a manager has, unless the number of levels is given


@dataclass(frozen=True, eq=False)
class MemberPlan:
    """What one population holds, sees and does. States and subgoals are indices of the world's states."""

    name: str
    level: int  # 0 acts in the world
    states: NDArray[np.int64]  # sorted, with its subgoals
    subgoals: tuple[int, ...]  # in SH-XCS, only the wanted one
    goal_bits: int  # the subgoal's index follows the state's message, most significant bit first
    options: tuple[tuple[int, int], ...]  # a manager's actions: a member's index, and its subgoal's
    problem: World  # its starts, and what they reach, are where it decides if all below play optimally
    terms: Terms | None = field(default=None, kw_only=True)  # in a built hierarchy

    @property
    def key(self) -> Hashable:
        """A population goes on to the member of a revised hierarchy that has the same key."""
        return self.terms.key if self.terms else self.name

    @cached_property
    def situations(self) -> NDArray[np.int64]:
        """The problem's state for each subgoal (or one row, if it has none) and each of `states`."""
        return _numbered(len(self.problem.states), len(self.states))

    @cached_property
    def world_states(self) -> NDArray[np.int64]:
        """The world's state for each of the problem's."""
        return self.states if len(self.situations) == 1 else np.tile(self.states, len(self.situations))


@lru_cache(maxsize=16)
def _numbered(cells: int, columns: int) -> NDArray[np.int64]:
    """Members of one size share it."""
    table = np.arange(cells, dtype=np.int64).reshape(-1, columns)
    table.setflags(write=False)
    return table


@dataclass(frozen=True, eq=False)
class Hierarchy:
    world: World
    members: tuple[MemberPlan, ...]  # segments in order or, if feudal, the top and then level by level
    _optimal_steps: Callable[[], float] = field(repr=False)
    territory: Territory | None = None  # if it is built, and does not follow the paper's rules

    @cached_property
    def optimal_steps(self) -> float:
        """Mean moves in the world when every member plays optimally; inf if it may not end."""
        return self._optimal_steps()


def flat(world: World, discount: float = USUAL_DISCOUNT) -> Hierarchy:
    require_runnable(world)
    member = MemberPlan("population", 0, np.arange(len(world.states), dtype=np.int64), (), 0, (), world)
    return Hierarchy(world, (member,), lambda: solve(world, discount).optimal_steps)


def segmented(
    world: World, internal_reward: float, keep_world_reward: bool = False, discount: float = USUAL_DISCOUNT
) -> Hierarchy:
    """SH-XCS: each segment seeks its last subgoal, and `Handover.taker` says which has control next.

    With `keep_world_reward` members get the world's rewards, and the internal one only short of a terminal.
    """
    handover = _handover(world, in_order=True)
    task = partial(
        Task, world, internal_reward=internal_reward, paid=keep_world_reward, discount=discount, shapes={}
    )
    tasks = [
        task(f"segment {number}", *_holding(world, held), subgoals[-1:], 0)
        for number, held, subgoals in zip(count(1), handover.held, handover.subgoals)
    ]
    members = (_member(one, 0, entries) for one, entries in zip(tasks, handover.entries, strict=True))
    successors = [handover.taker(one.subgoals[0], number) for number, one in enumerate(tasks)]
    starts = [(handover.taker(start), start) for start in world.dynamics.starts.tolist()]
    steps = partial(_segmented_steps, tasks, handover.entries, successors, starts)
    return Hierarchy(world, tuple(members), steps)


def feudal(
    world: World, internal_reward: float, levels: int | None = None, discount: float = USUAL_DISCOUNT
) -> Hierarchy:
    """Feudal XCS: a manager's action sends a subordinate to one of its subgoals, for one discount.

    The action is null if the subordinate does not hold the state, or is there already. Only the top gets
    the world's rewards. Two levels are the paper's; each further one manages groups of consecutive members.
    """
    handover = _handover(world, in_order=False)
    sizes = level_sizes(len(handover.held), levels)
    task = partial(Task, world, internal_reward=internal_reward, paid=False, discount=discount, shapes={})
    segments = [
        task(f"segment {number}", *_holding(world, held), subgoals, bits_for(len(subgoals)))
        for number, held, subgoals in zip(count(1), handover.held, handover.subgoals)
    ]
    tiers = [segments]
    for level, size in enumerate(sizes[1:], 1):
        below, first = tiers[-1], sum(sizes[level:])  # the members' index of the first below
        bounds = [len(below) * group // size for group in range(size + 1)]
        holders = Counter(state for child in below for state in child.states)
        tiers.append([])
        for begin, end in pairwise(bounds):
            team, top = dict(enumerate(below[begin:end], first + begin)), level == len(sizes) - 1
            exits = [] if top else _exits(world, list(team.values()), holders)
            name = "top" if top else f"manager {level}.{len(tiers[-1]) + 1}"
            options = tuple((index, row) for index, child in team.items() for row in range(child.rows))
            names = tuple(f"{team[at].name}→{world.states[team[at].subgoals[row]].id}" for at, row in options)
            states = sorted({at for child in team.values() for at in child.states})
            moves = partial(_manager_moves, states, list(team.values()))
            bits = 0 if top else bits_for(len(exits))
            tiers[-1].append(
                task(name, states, moves, exits, bits, paid=top, options=options, option_names=names)
            )

    members: list[MemberPlan] = []
    entries = {0: set(world.dynamics.starts.tolist())}
    for level in reversed(range(len(tiers))):
        for one in tiers[level]:
            members.append(member := _member(one, level, entries.pop(len(members))))
            deciding = set(member.world_states[member.problem.live].tolist())
            entries |= {child: deciding for child, _ in member.options}
    return Hierarchy(world, tuple(members), partial(_feudal_steps, tiers[-1][0]))


def _handover(world: World, in_order: bool) -> Handover:
    require_runnable(world)
    if not world.segments:
        raise InputError("The world has no segments of its own. Draw some, or set segments to discovered.")
    return require_segments(world, in_order)


def _member(task: Task, level: int, entries: Iterable[int]) -> MemberPlan:
    states = np.array(task.states, np.int64)
    return MemberPlan(
        task.name,
        level,
        states,
        tuple(task.subgoals),
        task.goal_bits,
        task.options,
        task.problem(set(entries)),
    )


def level_sizes(segments: int, levels: int | None) -> list[int]:
    """How many members each level has, from the segments up to the top, with teams of about one size."""
    if levels is None:
        levels = next(levels for levels in count(2) if SUBORDINATES ** (levels - 1) >= segments)
    if levels < 2:
        raise InputError(f"A feudal hierarchy has 2 or more levels, not {levels}.")
    limits.require_within(levels, limits.LEVELS, "levels")
    sizes = [segments]
    for above in reversed(range(1, levels)):
        team = next(team for team in count(1) if team**above >= sizes[-1])
        sizes.append(math.ceil(sizes[-1] / team))
    return sizes


def _exits(world: World, team: list[Task], holders: Counter[int]) -> list[int]:
    """A team's subgoals: those of its members that are terminal, or that a member outside it holds too."""
    inside = Counter(state for child in team for state in child.states)
    subgoals = list(dict.fromkeys(subgoal for child in team for subgoal in child.subgoals))
    return [
        goal for goal in subgoals if world.states[goal].terminal or holders[goal] > inside[goal]
    ] or subgoals[-1:]


def _holding(world: World, held: set[int]) -> tuple[list[int], Callable[[], Moves]]:
    states = sorted(held)
    return states, partial(moves_within, world, states)


def _manager_moves(states: list[int], team: list[Task]) -> Moves:
    """Each action calls a member for one of its subgoals. One that cannot be carried out counts as null."""
    columns = {state: column for column, state in enumerate(states)}
    moves: list[list[Transition]] = [[] for _ in states]
    calls = ((child, row) for child in team for row in range(child.rows))
    for action, (child, row) in enumerate(calls):
        for state in child.states:
            if (model := child.option_model(row, state)) and child.subgoals[row] in model.ends:
                moves[columns[state]] += [
                    Transition(action, columns[end], chance, model.reward, model.steps)
                    for end, chance in model.ends.items()
                ]
    return tuple(map(tuple, moves))


def _feudal_steps(top: Task) -> float:
    models = (top.option_model(0, start) for start in top.world.dynamics.starts.tolist())
    return fmean(model.steps if model else math.inf for model in models)


def _segmented_steps(
    tasks: list[Task],
    entries: list[list[int]],
    successors: list[int | None],
    starts: list[tuple[int | None, int]],
) -> float:
    """Moves remain from a segment and a state, and each of the starts is such a pair."""
    remaining: dict[tuple[int | None, int], float] = {}
    for number, task in reversed(list(enumerate(tasks))):
        wanted = task.subgoals[0]
        ends = task.world.states[wanted].terminal
        onward = 0 if ends else remaining.get((successors[number], wanted), math.inf)
        for entry in entries[number]:
            if model := task.option_model(0, entry):
                remaining[number, entry] = model.steps + (
                    model.ends[wanted] * onward if wanted in model.ends else 0
                )
    return fmean(remaining.get(start, math.inf) for start in starts)

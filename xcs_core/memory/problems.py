"""The problem of a population with a memory, as an ordinary world, so that all the analysis holds for it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from worlds.model import Edge, World
from worlds.segments.hierarchy import MemberPlan
from worlds.solving.equations import Weights, solve_equations
from worlds.support import limits
from xcs_core.memory.register import internal_actions
from xcs_core.memory.situations import UNNAMED, LearntSituations, RegisterSituations, Situation, Situations

# From a situation, by an action, to a situation. There may be millions.
_MOVE = np.dtype(
    [("source", np.int64), ("action", np.int64), ("target", np.int64), ("chance", float), ("reward", float)]
)
Moves = NDArray[np.void]

_GOING_ON = 0.99  # at each step of the random walk that weighs the states of a context
_NAMED_STATES = 3  # in the name of a context


@dataclass(frozen=True, eq=False)
class MemoryPlan(MemberPlan):
    """Each state of its problem holds one or more situations."""

    memory: Situations
    numbers: dict[Situation, int]  # every situation that can come about, and the problem's state for it
    held: list[dict[int, float]]  # for each state of the problem: the world's states, the likeliest first
    contexts: frozenset[int]  # the states of the problem in which something is remembered

    def alternatives(self, row: int) -> list[int]:
        """A state of the problem for each other content that can come with this one's message."""
        message = self.problem.states[row].message
        return [
            other
            for seen, other in self._by_message.get(message[: -self.memory.bits], {}).items()
            if seen != message
        ]

    @cached_property
    def _by_message(self) -> dict[str, dict[str, int]]:
        rows: dict[str, dict[str, int]] = defaultdict(dict)
        for row in sorted(self.contexts, key=lambda row: self.problem.states[row].message):
            message = self.problem.states[row].message
            rows[message[: -self.memory.bits]].setdefault(message, row)
        return rows

    @cached_property
    def situations(self) -> NDArray[np.int64]:
        """The problem's state for each content and each state of the world."""
        table = np.zeros((self.memory.contents, len(self.states)), np.int64)
        for (state, _, content), number in self.numbers.items():
            table[content, state] = number
        return table

    @cached_property
    def placed(self) -> NDArray[np.int64]:
        """Two rows: states of the problem, and the world's that each may well be. The surest first."""
        pairs = [
            (-held[state], row, state) for row, held in enumerate(self.held) for state in likely_states(held)
        ]
        return np.array([pair[1:] for pair in sorted(pairs)], np.int64).T

    @cached_property
    def world_states(self) -> NDArray[np.int64]:
        return np.array([next(iter(states)) for states in self.held], np.int64)


def own_outcomes(world: World, state: int, action: int) -> list[tuple[int, float, float]]:
    """Each target with its chance and the edge's own reward, which leaves out a terminal state's."""
    return [
        (target, chance, reward - world.states[target].reward * world.states[target].terminal)
        for target, chance, reward in world.dynamics.outcomes(state, action, world.slip)
    ]


def _explore(memory: Situations, actions: Iterable[int]) -> tuple[list[Situation], list[float], Moves]:
    """The situations that can come about, their chances at the start, and the moves between them."""
    world, actions, starts = memory.world, list(actions), memory.world.dynamics.starts.tolist()
    begun = {where: chance / len(starts) for at in starts for chance, where in memory.arrivals(None, 0, at)}
    found, outcomes = list(begun), cache(partial(own_outcomes, world))
    numbers = {situation: number for number, situation in enumerate(found)}
    ends = {state: [(1.0, Situation(state, UNNAMED, 0))] for state in world.dynamics.terminals}

    def follow() -> Iterator[tuple[int, int, int, float, float]]:
        for number, situation in enumerate(found):
            for action in () if situation.state in ends else actions:
                for target, chance, reward in outcomes(situation.state, action // memory.internal_actions):
                    for share, later in ends.get(target) or memory.arrivals(situation, action, target):
                        if (place := numbers.setdefault(later, len(found))) == len(found):
                            found.append(later)
                        yield number, action, place, chance * share, reward

    moves = np.fromiter(follow(), _MOVE)
    return found, [begun.get(situation, 0.0) for situation in found], moves


def _plan(
    memory: Situations,
    problem: World,
    numbers: dict[Situation, int],
    held: list[dict[int, float]],
    contexts: Iterable[int],
) -> MemoryPlan:
    states = np.arange(len(memory.world.states), dtype=np.int64)
    return MemoryPlan("population", 0, states, (), 0, (), problem, memory, numbers, held, frozenset(contexts))


def register_plan(world: World, bits: int) -> MemoryPlan:
    """A state for each of the world's and each content of the register."""
    actions = world.actions * 3**bits
    limits.require_within(actions, limits.ACTIONS, f"pairs of a move and an action on {bits} memory bits")
    limits.require_size(len(world.states) * 2**bits, actions, world.bits + bits)
    memory, texts = RegisterSituations(world, bits), internal_actions(bits)
    # The internal actions that set every bit lead wherever any can, so the rest are listed beside those.
    setting = [number for number, text in enumerate(texts) if "#" not in text]
    tried = [move * len(texts) + number for move in range(world.actions) for number in setting]
    found, begun, moves = _explore(memory, tried)
    alike: list[dict[int, list[int]]] = [defaultdict(list) for _ in memory.written]
    for groups, row in zip(alike, memory.written, strict=True):
        for number, content in enumerate(row):
            groups[content].append(number)
    states = [
        replace(state, id=f"{state.id} [{message[-bits:]}]", message=message, start=chance > 0)
        for situation, chance in zip(found, begun, strict=True)
        for state, message in [(world.states[situation.state], memory.message(situation))]
    ]

    @cache
    def same_as(action: int, content: int) -> tuple[int, ...]:
        internal = action % len(texts)
        return tuple(action - internal + number for number in alike[content][memory.written[0][internal]])

    edges = [
        Edge(states[source].id, states[target].id, same_as(action, found[source].content), reward, chance)
        for source, action, target, chance, reward in _rows(moves)
    ]
    names = tuple(f"{world.action_name(move)}·{text}" for move in range(world.actions) for text in texts)
    problem = replace(
        _shell(world), actions=actions, states=tuple(states), edges=tuple(edges), action_names=names
    )
    numbers = {situation: number for number, situation in enumerate(found)}
    return _plan(
        memory,
        problem,
        numbers,
        [{situation.state: 1.0} for situation in found],
        np.flatnonzero(problem.live).tolist(),
    )


def _shell(world: World) -> World:
    return replace(world, segments=(), slip=0.0, grid=None)


def learnt_plan(memory: LearntSituations) -> MemoryPlan:
    """The states that share a context are one state here, whose moves are the mean of theirs.

    Where the agent cannot yet know which it is in, the right prediction is that mean. States that share a
    message which the agent has not found to mislead stay apart, so they still count as aliased.
    """
    world, misleading = memory.world, memory.automaton.misleading
    found, begun, moves = _explore(memory, range(world.actions))
    parted = {state for state, symbol, _ in found if symbol in misleading}
    keys = [
        Situation(-1 if symbol in misleading else state, symbol if state in parted else UNNAMED, content)
        for state, symbol, content in found
    ]
    members: dict[Situation, list[int]] = defaultdict(list)
    for place in sorted(range(len(found)), key=lambda place: (found[place].state, found[place].content)):
        members[keys[place]].append(place)
    weights = _visits(world.actions, begun, moves) if len(members) < len(found) else np.ones(len(found))

    states, held, numbers, uses = [], [], {}, Counter[str]()
    for number, (key, places) in enumerate(members.items()):
        weights[places] /= weights[places].sum()
        shares: dict[int, float] = defaultdict(float)
        for place in places:
            numbers[found[place]] = number
            shares[found[place].state] += float(weights[place])
        held.append(dict(sorted(shares.items(), key=lambda item: -round(item[1], 9))))
        first = world.states[state := next(iter(held[-1]))]
        name = _name(world, held[-1]) + (f" [{key.content}]" if key.state < 0 else "")
        uses[name] += 1
        message, start = memory.message(key._replace(state=state)), any(begun[place] for place in places)
        states.append(replace(first, id=name + "'" * (uses[name] - 1), message=message, start=start))
    flows = _merged(moves, np.array([numbers[situation] for situation in found]), weights)
    edges = (
        Edge(states[a].id, states[b].id, (action,), reward, p) for a, action, b, p, reward in _rows(flows)
    )
    problem = replace(_shell(world), states=tuple(states), edges=tuple(edges))
    return _plan(memory, problem, numbers, held, (row for row, key in enumerate(members) if key.state < 0))


def _rows(moves: Moves) -> Iterator[tuple[int, int, int, float, float]]:
    for begin in range(0, len(moves), 2**16):
        yield from moves[begin : begin + 2**16].tolist()


def _merged(moves: Moves, groups: NDArray[np.int64], weights: NDArray[np.float64]) -> Moves:
    """The moves between groups of situations, in which each situation has this weight."""
    rewards = np.searchsorted(np.unique(moves["reward"]), moves["reward"])
    columns = groups[moves["source"]], moves["action"], groups[moves["target"]], rewards
    keys = np.ravel_multi_index(columns, [column.max() + 1 for column in columns])
    _, first, kinds = np.unique(keys, return_index=True, return_inverse=True)
    merged = moves[first]
    merged["source"], merged["target"] = groups[merged["source"]], groups[merged["target"]]
    merged["chance"] = np.bincount(kinds, weights[moves["source"]] * moves["chance"])
    return merged[np.argsort(first)]


def likely_states(shares: dict[int, float]) -> list[int]:
    """Those that are at least a tenth as likely as the first."""
    most = next(iter(shares.values()))
    return [state for state, share in shares.items() if share >= most / 10]


def _name(world: World, shares: dict[int, float]) -> str:
    names = [world.states[state].id for state in likely_states(shares)]
    return "|".join(names) if len(names) <= _NAMED_STATES else f"{names[0]}|+{len(names) - 1}"


def _visits(actions: int, begun: list[float], moves: Moves) -> NDArray[np.float64]:
    """How often a random walk comes to each situation."""
    links, link = np.unique(moves["target"] * len(begun) + moves["source"], return_inverse=True)
    onward = Weights(*np.divmod(links, len(begun)), np.bincount(link, moves["chance"]) * _GOING_ON / actions)
    return np.maximum(solve_equations(onward, np.array(begun)), 1e-100)

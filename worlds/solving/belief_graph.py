"""What an agent that sees only messages may come to believe, grown as far as a search needs it.

A belief is the chance of being in each state. Nodes 0…n−1 are certainty of each of the world's n states.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import chain, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from worlds.dynamics import Dynamics
from worlds.model import World
from worlds.solving.chains import Chain
from worlds.solving.equations import Indices

Belief = tuple[tuple[int, float], ...]  # states, in order, with their chances
Sights = dict[int, list[tuple[int, float]]]  # what each state may show, with its chance
Move = tuple[int, float, float]  # a target, its chance and its reward

MOST_VARYING_BITS = 10


def sights_of(world: World, groups: list[list[int]]) -> Sights | None:
    """Messages that the same states can send are one sight, numbered after the states. None if too many.

    A state that is not listed shows its own number.
    """
    sights: Sights = defaultdict(list)
    numbers: dict[tuple[int, ...], int] = {}
    for group in groups:
        messages = {world.states[state].message for state in group}
        varying = [bit for bit, symbols in enumerate(zip(*messages, strict=True)) if len({*symbols}) > 1]
        if len(varying) > MOST_VARYING_BITS:
            return None
        senders: dict[tuple[str, ...], dict[int, float]] = defaultdict(dict)
        for state in group:
            symbols = [world.states[state].message[bit].replace("?", "01") for bit in varying]
            sent = list(product(*symbols))
            for message in sent:
                senders[message][state] = 1 / len(sent)
        for chances in senders.values():
            number = numbers.setdefault(tuple(chances), len(world.states) + len(numbers))
            for state, chance in chances.items():
                sights[state].append((number, chance))
    return dict(sights)


class Branch(NamedTuple):
    """What follows a belief and an action, given one sight."""

    sight: int
    chance: float
    belief: Belief
    reward: float  # expected


class BeliefGraph:
    """Beliefs that are nodes, with the branches of each action. A branch may lead to one that is not yet."""

    def __init__(self, world: World, sights: Sights) -> None:
        self.world, self.sights, self.work = world, sights, 0
        self.terminal: list[bool] = world.dynamics.terminal.tolist()
        self.beliefs: list[Belief] = []
        self.nodes: dict[Belief, int] = {}
        self.branches: list[list[list[Branch]]] = []
        for state in range(len(world.states)):
            self.add(((state, 1.0),))
        starts = world.dynamics.starts.tolist()
        self.first = self._by_sight({start: [1 / len(starts), 0.0] for start in starts})

    @cached_property
    def moves(self) -> list[list[list[Move]]]:
        """By state and action, with slip."""
        world = self.world
        return [
            [world.dynamics.outcomes(state, action, world.slip) for action in range(world.actions)]
            for state in range(len(world.states))
        ]

    def add(self, belief: Belief) -> int:
        self.nodes[belief] = len(self.beliefs)
        self.beliefs.append(belief)
        by_action = []
        for action in range(self.world.actions):
            arrivals: dict[int, list[float]] = defaultdict(lambda: [0.0, 0.0])
            for state, weight in belief:
                self.work += len(moves := self.moves[state][action])
                for target, chance, reward in moves:
                    arrival = arrivals[target]
                    arrival[0] += weight * chance
                    arrival[1] += weight * chance * reward
            by_action.append(self._by_sight(arrivals))
        self.branches.append(by_action)
        return self.nodes[belief]

    def _by_sight(self, arrivals: dict[int, list[float]]) -> list[Branch]:
        """`arrivals` has each state's chance, and that chance times the reward on the way."""
        branches = []
        weights: dict[int, dict[int, float]] = {}
        paid: dict[int, float] = {}
        for state, (chance, reward) in arrivals.items():
            if chance and state not in self.sights:
                branches.append(Branch(state, chance, ((state, 1.0),), reward / chance))
            for sight, share in self.sights.get(state, ()) if chance else ():
                chances = weights.setdefault(sight, {})
                chances[state] = chances.get(state, 0.0) + chance * share
                paid[sight] = paid.get(sight, 0.0) + reward * share
        for sight, chances in weights.items():
            total = sum(chances.values())
            # Rounding lets two ways to one belief meet.
            belief = tuple((state, float(f"{chances[state] / total:.12e}")) for state in sorted(chances))
            branches.append(Branch(sight, total, belief, paid[sight] / total))
        return branches

    def hopeful_moves(self, branches: list[Branch]) -> Iterator[Move]:
        """Where a belief is not a node, the agent is told its state, once. That can only help it."""
        for branch in branches:
            if (node := self.nodes.get(branch.belief)) is not None:
                yield node, branch.chance, branch.reward
            else:
                for state, weight in branch.belief:
                    yield state, branch.chance * weight, branch.reward

    def hopeful_dynamics(self) -> Dynamics:
        """The graph as a world, in which the best policy does at least as well as any real agent."""
        rows: list[Move] = []
        first = [0]
        for by_action in self.branches:
            for branches in by_action:
                rows += self.hopeful_moves(branches)
                first.append(len(rows))
        target, chance, reward = _columns(rows, np.int64, np.float64, np.float64)
        terminal = np.zeros(len(self.beliefs), np.bool_)
        terminal[: len(self.terminal)] = self.terminal
        return Dynamics(
            self.world.actions, np.array(first), target, chance, reward, terminal, np.zeros(0, np.int64)
        )

    def real_chain(self, policy: list[int], most: int) -> tuple[Chain, Indices, list[float]] | None:
        """What a real agent makes of the policy: it takes the nearest node for a belief that is not one.

        The chain's nodes pair a state with a belief. With it come its first nodes, and their chances.
        None if that is over `most` work.
        """
        nearest = _Nearest(self)
        places: dict[tuple[int, int], int] = {}
        queue: list[tuple[int, int]] = []

        @cache
        def following(node: int | None, sight: int) -> int:
            branches = self.first if node is None else self.branches[node][policy[node]]
            return nearest.node(sight, next((each.belief for each in branches if each.sight == sight), None))

        def arrive(node: int | None, state: int) -> Iterator[tuple[int, float]]:
            for sight, share in self.sights.get(state, ((state, 1.0),)):
                pair = state, following(node, sight) if state in self.sights else state
                if pair not in places:
                    places[pair] = len(queue)
                    queue.append(pair)
                yield places[pair], share

        starts = self.world.dynamics.starts.tolist()
        first, shares = zip(*(each for start in starts for each in arrive(None, start)), strict=True)
        rows: list[tuple[int, int, float, float]] = []
        for source, (state, node) in enumerate(queue):
            if len(rows) + nearest.work > most:
                return None
            for target, chance, reward in () if self.terminal[state] else self.moves[state][policy[node]]:
                rows += [(source, place, chance * share, reward) for place, share in arrive(node, target)]
        columns = _columns(rows, np.int64, np.int64, np.float64, np.float64)
        return Chain(len(queue), *columns), np.array(first), [share / len(starts) for share in shares]


def _columns(rows: Sequence[tuple[float, ...]], *kinds: type) -> list[NDArray[Any]]:
    """`zip(*rows)` makes an object for each row, and collecting those takes far longer than the rest."""
    table = np.fromiter(chain.from_iterable(rows), np.float64).reshape(-1, len(kinds))
    return [column.astype(kind) for column, kind in zip(table.T, kinds, strict=True)]


class _Nearest:
    """Finds the node that differs least from a belief."""

    def __init__(self, graph: BeliefGraph) -> None:
        self.found, self.work = dict(graph.nodes), 0
        self.senders: dict[int, list[int]] = defaultdict(list)
        for state, sights in graph.sights.items():
            for sight, _ in sights:
                self.senders[sight].append(state)
        holders: dict[int, list[tuple[int, float]]] = defaultdict(list)
        for node, belief in enumerate(graph.beliefs):
            for state, weight in belief:
                holders[state].append((node, weight))
        self.holders = {
            state: tuple(map(np.array, zip(*held, strict=True))) for state, held in holders.items()
        }
        self.size = len(graph.beliefs)

    def node(self, sight: int, belief: Belief | None) -> int:
        """A sight that the agent thought impossible leaves it knowing nothing else."""
        belief = belief or tuple((state, 1 / len(self.senders[sight])) for state in self.senders[sight])
        self.work += len(belief)
        if belief not in self.found:
            likeness = np.zeros(self.size)
            for state, weight in belief:
                nodes, weights = self.holders[state]
                likeness[nodes] += np.sqrt(weights * weight)
            self.found[belief] = int(likeness.argmax())
        return self.found[belief]

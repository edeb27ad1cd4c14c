"""The Finite State World: states that send messages, and edges that actions follow."""

from functools import cached_property

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from worlds.bits import Patterns
from worlds.dynamics import Dynamics
from worlds.support.graph import distances


# A large world has very many states and edges. None can be in a cycle, so the collector need not read them.
class State(Struct, frozen=True, gc=False):
    id: str
    message: str  # over 0, 1 and ?, a bit that is random at every step
    start: bool = False
    terminal: bool = False
    reward: float = 0.0  # paid on arrival, if it is terminal
    position: tuple[int, int] | None = None  # a grid cell: x to the right, y downward


class Edge(Struct, frozen=True, gc=False):
    """Where some actions lead. An action with no edge stays in place."""

    source: str
    target: str
    actions: tuple[int, ...]
    reward: float = 0.0
    probability: float = 1.0  # those of one state and action add up to 1


class Segment(Struct, frozen=True):
    """The states that one population of a hierarchy holds, and those of them that it can be sent to."""

    states: tuple[str, ...]
    subgoals: tuple[str, ...]


class Grid(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The picture behind a maze, whose edges wrap. It is for drawing only; moves follow the edges."""

    width: int
    height: int
    walls: tuple[tuple[int, int], ...] = ()


class World(Struct, frozen=True, dict=True, cache_hash=True):
    """An immutable world, which may be an unfinished draft: see `worlds.checks`."""

    name: str
    actions: int
    states: tuple[State, ...]
    edges: tuple[Edge, ...]
    segments: tuple[Segment, ...] = ()
    slip: float = 0.0  # the chance that an action is replaced by a uniformly random one
    reward_noise: float = 0.0  # each reward is multiplied by 1 + reward_noise × N(0, 1)
    action_names: tuple[str, ...] = ()
    grid: Grid | None = None
    suggested: bool = False  # its segments were cut from the exact answer

    def __repr__(self) -> str:
        return f"<World {self.name!r}: {len(self.states)} states, {self.actions} actions, {self.bits} bits>"

    @property
    def bits(self) -> int:
        return len(self.states[0].message) if self.states else 1

    def action_name(self, action: int) -> str:
        return self.action_names[action] if action < len(self.action_names) else str(action)

    @cached_property
    def index(self) -> dict[str, int]:
        """Each state's place in `states`, by its id."""
        return {state.id: place for place, state in enumerate(self.states)}

    @cached_property
    def messages(self) -> Patterns:
        return Patterns.parse([state.message for state in self.states], self.bits, wildcard="?")

    @cached_property
    def dynamics(self) -> Dynamics:
        index, actions, edges = self.index, self.actions, self.edges
        terminal = np.array([state.terminal for state in self.states], np.bool_)
        final_reward = np.array([state.reward if state.terminal else 0 for state in self.states], np.float64)
        edge = np.repeat(np.arange(len(edges)), [len(edge.actions) for edge in edges])
        source = np.array([index[edge.source] for edge in edges], np.int64)[edge]
        target = np.array([index[edge.target] for edge in edges], np.int64)[edge]
        chance = np.array([edge.probability for edge in edges], np.float64)[edge]
        reward = np.array([edge.reward for edge in edges], np.float64)[edge] + final_reward[target]
        pair = source * actions + np.array([action for edge in edges for action in edge.actions], np.int64)

        taken = ~terminal[source] & (chance > 0)
        outcomes = np.bincount(pair[taken], minlength=len(terminal) * actions)
        idle = np.flatnonzero(outcomes == 0)
        pair = np.concatenate([pair[taken], idle])
        chance = np.concatenate([chance[taken], np.ones(len(idle))])
        order = np.argsort(pair, kind="stable")
        return Dynamics(
            actions,
            first=np.concatenate([[0], np.cumsum(np.maximum(outcomes, 1))]).astype(np.int64),
            target=np.concatenate([target[taken], idle // actions])[order],
            probability=(chance / np.bincount(pair, chance)[pair])[order],
            reward=np.concatenate([reward[taken], np.zeros(len(idle))])[order],
            terminal=terminal,
            starts=np.flatnonzero([state.start for state in self.states]),
        )

    @cached_property
    def from_start(self) -> dict[int, int]:
        """The fewest moves from a start to each state that can be reached."""
        return distances(self.dynamics.successors, self.dynamics.starts.tolist())

    @cached_property
    def to_terminal(self) -> dict[int, int]:
        """The fewest moves to a terminal, from each state that can reach one."""
        return distances(self.dynamics.predecessors, self.dynamics.terminals)

    @cached_property
    def reachable(self) -> NDArray[np.bool_]:
        mask = np.zeros(len(self.states), np.bool_)
        mask[list(self.from_start)] = True
        return mask

    @cached_property
    def live(self) -> NDArray[np.bool_]:
        """Where a move is made: the states that can be reached and are not terminal."""
        return self.reachable & ~self.dynamics.terminal

    @cached_property
    def depth(self) -> int:
        """The longest action chain, at least 1: L for `corridor:L`.

        It is the most moves needed from a start to any state, or from any state to a terminal or to a
        best-paying one. A trap beside the route does not make a long world look short.
        """
        rewards = {
            place: self.states[place].reward for place in self.from_start if self.states[place].terminal
        }
        most = max(rewards.values(), default=0)
        to_best = distances(
            self.dynamics.predecessors, (place for place in rewards if rewards[place] == most)
        )
        spans = (self.from_start, self.to_terminal, to_best)
        return max([1, *(span.get(place, 0) for span in spans for place in self.from_start)])


def binary(number: int, bits: int) -> str:
    return format(number, f"0{bits}b")


def bits_for(count: int) -> int:
    """How many bits tell this many things apart, at least 1."""
    return max(1, (count - 1).bit_length())

"""Worlds with costs, risks and choices of route."""

from itertools import pairwise

from msgspec.structs import replace

from worlds import Edge, State, World, load_world
from worlds.model import binary


def tolled(length, at, toll=-5000.0):
    """A corridor whose direct move from one state costs a toll, which the detour avoids."""
    world = load_world(f"corridor:{length},subgoals=0")
    direct = (str(at), str(at + 1))
    edges = (replace(e, reward=toll) if (e.source, e.target) == direct else e for e in world.edges)
    return replace(world, edges=tuple(edges))


def line(left, right, start, length):
    """States in a row, with a prize at each end."""
    prizes = {0: left, length: right}
    states = (
        State(str(at), binary(at, 8), at == start, at in prizes, prizes.get(at, 0.0))
        for at in range(length + 1)
    )
    edges = (
        Edge(str(at), str(at + move), (action,))
        for at in range(1, length)
        for action, move in enumerate((-1, 1))
    )
    return World("line", 2, tuple(states), tuple(edges))


def two_ways(first, second, toll=0.0, cost=0.0):
    """Two one-way chains of so many moves, from the start to one prize. The second begins with the toll.

    On a chain, action 0 goes on and action 1 stays.
    """
    ways = [
        ["start", *(f"{way}{at}" for at in range(1, moves)), "end"]
        for way, moves in (("a", first), ("b", second))
    ]
    names = dict.fromkeys([*ways[0], *ways[1]])
    states = (
        State(name, binary(at, 6), name == "start", name == "end", 1000.0 * (name == "end"))
        for at, name in enumerate(names)
    )
    edges = [Edge("start", "a1", (0,), cost), Edge("start", "b1", (1,), cost + toll)]
    for way in ways:
        for here, there in pairwise(way[1:]):
            edges += [Edge(here, there, (0,), cost), Edge(here, here, (1,), cost)]
    return World("two ways", 2, tuple(states), tuple(edges))


def with_lobby(world):
    """`two_ways`, entered from a lobby. A third action leads back there from the fork, and else stays.

    The lobby's own wrong actions skip the fork, at a great cost.
    """
    lobby = State("lobby", "1" * world.bits, start=True)
    states = (lobby, *(replace(state, start=False) for state in world.states))
    edges = Edge("lobby", "start", (0,)), Edge("lobby", "a2", (1, 2), -5000.0), Edge("start", "lobby", (2,))
    return replace(world, actions=3, states=states, edges=world.edges + edges)

"""Worlds that no preset was made for."""

from collections.abc import Sequence
from itertools import pairwise
from random import Random

from msgspec.structs import replace

from worlds import Edge, State, World

PRIZES = (0, 1, -1, 0.5, 1000, -500, 1e-6, 1e9, 600, -3)
TOLLS = (-1, -2, -0.1, -50, 0.3)


def tangle(seed: int) -> World:
    """A line of states whose other moves jump up to three places, with shuffled messages and odd rewards."""
    chance = Random(seed)
    size, actions, ends = chance.choice((4, 8, 16, 30)), chance.choice((2, 3, 4)), chance.choice((1, 2, 3))
    bits = (size + ends).bit_length() + chance.choice((0, 2))
    messages = [f"{number:0{bits}b}" for number in chance.sample(range(2**bits), size + ends)]
    states = [State(str(at), messages[at], start=at == 0 or chance.random() < 0.2) for at in range(size)]
    states += [
        State(str(at), messages[at], False, True, chance.choice(PRIZES)) for at in range(size, size + ends)
    ]
    tolled, usual = chance.choice((0, 0, 0.1, 0.5, 1)), chance.choice((0, 0, -1))
    edges = []
    for at in range(size):
        for action in range(actions):
            target = (
                at + 1
                if action == at % actions
                else chance.randrange(max(0, at - 3), min(len(states), at + 4))
            )
            reward = chance.choice(TOLLS) if chance.random() < tolled else usual
            edges.append(Edge(str(at), str(target), (action,), reward))
    return World(f"tangle {seed}", actions, tuple(states), tuple(edges))


def gamble(
    odds: Sequence[tuple[float, float]],
    sure: float,
    before: int = 0,
    after: int = 1,
    noise: int = 0,
    seed: int = 0,
) -> World:
    """A choice between a sure reward and a gamble of (chance, reward) pairs, with shuffled messages.

    A corridor of length `before` leads to it, and each reward is `after` more moves away.
    """
    main = [f"main {at}" for at in range(before)] + ["choice"]
    names, edges, rewards = [*main, *(f"detour {at}" for at in range(before))], [], {}
    for at, (state, following) in enumerate(pairwise(main)):
        edges += [Edge(state, following, (at % 2,)), Edge(state, f"detour {at}", (1 - at % 2,))]
        edges.append(Edge(f"detour {at}", following, (0, 1)))
    for number, (chance, reward) in enumerate([*odds, (1, sure)]):
        branch = [f"outcome {number}, move {at}" for at in range(after + 1)]
        names, rewards[branch[-1]] = names + branch, reward
        edges.append(Edge("choice", branch[0], (int(number == len(odds)),), probability=chance))
        edges += [Edge(state, following, (0, 1)) for state, following in pairwise(branch)]
    bits = len(names).bit_length()
    states = tuple(
        State(name, f"{code:0{bits}b}" + "?" * noise, name == main[0], name in rewards, rewards.get(name, 0))
        for name, code in zip(names, Random(seed).sample(range(2**bits), len(names)), strict=True)
    )
    return World("gamble", 2, states, tuple(edges))


def chancy_tangle(seed: int) -> World:
    """A tangle in which a fifth, half or all of the moves may go astray, to one or two states anywhere."""
    world, chance = tangle(seed), Random(f"chance {seed}")
    share, edges = chance.choice((0.2, 0.5, 1)), []
    for edge in world.edges:
        if chance.random() >= share:
            edges.append(edge)
            continue
        others = [state.id for state in world.states if state.id != edge.target]
        others, astray = chance.sample(others, chance.choice((1, 2))), chance.choice((0.05, 0.2, 0.5))
        edges.append(replace(edge, probability=1 - astray))
        edges += [replace(edge, target=other, probability=astray / len(others)) for other in others]
    return replace(world, name=f"chancy tangle {seed}", edges=tuple(edges))


def random_maze(side: int, seed: int) -> str:
    """A walled maze as text. A quarter of its cells are walls, as is any that cannot reach the food."""
    chance, cells = Random(seed), range(1, side + 1)
    free = {(x, y) for x in cells for y in cells if chance.random() > 0.25}
    food, reached = max(free), set[tuple[int, int]]()
    edge = {food}
    while edge:
        reached |= edge
        edge = {(x + dx, y + dy) for x, y in edge for dx in (-1, 0, 1) for dy in (-1, 0, 1)} & free - reached
    marks = dict.fromkeys(reached, ".") | {food: "F"}
    return "\n".join("".join(marks.get((x, y), "O") for x in range(side + 2)) for y in range(side + 2))

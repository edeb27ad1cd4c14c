"""Worlds that no preset was made for."""

from random import Random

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

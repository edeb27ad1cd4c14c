"""Small seeded worlds of every kind, and a solver that shares nothing with the product's."""

from fractions import Fraction
from random import Random

from worlds.model import Edge, State, World, binary

REWARDS = (0, 0, 0, 0, -1, -1, 1, 5, -20)


def random_world(seed, states=6, chance=False, slip=0.0, edge_rewards=True):
    generator = Random(seed)
    count, actions = generator.randint(2, states), generator.randint(1, 3)
    terminal = [place > 0 and generator.random() < 0.25 for place in range(count)]
    prizes = (1000, 710, 0, -500) if edge_rewards else (1000, 600)
    nodes = tuple(
        State(
            str(at),
            binary(at, 8),
            not ends and (at == 0 or generator.random() < 0.3),
            ends,
            ends * generator.choice(prizes),
        )
        for at, ends in enumerate(terminal)
    )
    edges = []
    for source in range(count):
        for action in range(actions):
            if not terminal[source] and generator.random() < 0.9:
                for share in generator.choice([(1,), (0.5, 0.5), (0.1, 0.9)]) if chance else (1,):
                    reward = generator.choice(REWARDS) * edge_rewards
                    edges.append(Edge(str(source), str(generator.randrange(count)), (action,), reward, share))
    return World(f"random {seed}", actions, nodes, tuple(edges), slip=slip)


def outcomes(world, state, action):
    """(probability, target, reward) as fractions, with slip, straight from the edges."""
    slip, here = Fraction(str(world.slip)), world.states[state]
    for taken in range(world.actions):
        share = slip / world.actions + (1 - slip) * (taken == action)
        edges = [edge for edge in world.edges if edge.source == here.id and taken in edge.actions]
        for edge in edges or [Edge(here.id, here.id, (taken,))]:
            target = world.index[edge.target]
            reward = Fraction(str(edge.reward)) + Fraction(str(world.states[target].reward))
            yield share * Fraction(str(edge.probability)), target, reward


def exact_payoffs(world, discount):
    """Policy iteration in fractions, with Gauss-Jordan elimination. The discount is a Fraction under 1."""
    count = len(world.states)
    table = [
        [[] if state.terminal else list(outcomes(world, at, action)) for action in range(world.actions)]
        for at, state in enumerate(world.states)
    ]
    policy = [0] * count
    while True:
        rows = [[Fraction(row == column) for column in range(count + 1)] for row in range(count)]
        for at, row in enumerate(rows):
            for chance, target, reward in table[at][policy[at]]:
                row[target] -= discount * chance
                row[count] += chance * reward
        for at in range(count):
            pivot = rows[at] = [cell / rows[at][at] for cell in rows[at]]
            rows = [
                row if row is pivot else [a - row[at] * b for a, b in zip(row, pivot, strict=True)]
                for row in rows
            ]
        payoffs = [
            [sum(p * (r + discount * rows[t][count]) for p, t, r in moves) for moves in state]
            for state in table
        ]
        better = [
            old if row[old] == max(row) else row.index(max(row))
            for old, row in zip(policy, payoffs, strict=True)
        ]
        if better == policy:
            return payoffs
        policy = better

"""What a turn really keeps of its fork's worth, when its segment plays as its own pay would have it."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from worlds.model import Edge, State, World
from worlds.segments.design import Piece
from worlds.solving.chains import Chain
from worlds.solving.payoffs import solve


def kept_share(
    world: World, piece: Piece, path: tuple[int, ...], losses: NDArray[np.float64], discount: float
) -> float:
    """0 if the segment is best paid for leaving the path, as it may be beside a prize.

    The `losses` are of each action along the path, as shares of the fork's worth.
    """
    problem, inside = _problem(world, piece, path[:-1]), len(path) - 1
    optimal = solve(problem, discount).optimal
    for place, (state, onward) in enumerate(pairwise(path)):
        for action in np.flatnonzero(optimal[place]).tolist():
            if all(target != onward for target, _, _ in world.dynamics.outcomes(state, action, 0.0)):
                return 0.0
    policy = optimal / np.maximum(optimal.sum(axis=1, keepdims=True), 1)
    lost = np.zeros(len(policy))
    lost[:inside] = (policy[:inside] * losses).sum(axis=1)
    dynamics = problem.dynamics
    chain = Chain.through(dynamics, world.slip, policy, lost[dynamics.pair // world.actions])
    return 1 - float(chain.values(discount)[0])


def _problem(world: World, piece: Piece, inside: tuple[int, ...]) -> World:
    """Its first states are those inside, in order."""
    edges = tuple(
        Edge(str(state), str(target), (action,), piece.pay(reward), chance)
        for state in inside
        for action in range(world.actions)
        for target, chance, reward in world.dynamics.outcomes(state, action, 0.0)
    )
    pays, outside = dict(piece.exits), sorted({int(edge.target) for edge in edges}.difference(inside))
    states = [State(str(at), "0", start=at == inside[0]) for at in inside]
    states += [State(str(at), "0", terminal=True, reward=pays.get(at, 0.0)) for at in outside]
    return World("turn", world.actions, tuple(states), edges, slip=world.slip)

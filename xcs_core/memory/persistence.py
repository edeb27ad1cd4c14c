"""The problem of a population whose actions persist until the message changes, as an ordinary world.

Its matrices lead from each pair of a state and an action to the pairs with the same action. An entry's real
part is a chance, and its imaginary part is that chance times the rewards on the way, so one product has both.
"""

from typing import Any, TypeAlias

import numpy as np
from msgspec.structs import replace
from scipy.sparse import csr_array, diags_array

from worlds.model import Edge, World
from worlds.segments.hierarchy import MemberPlan
from worlds.support import limits
from xcs_core.memory.problems import own_outcomes

Matrix: TypeAlias = Any

_NEGLIGIBLE = 1e-12
_MOST_ENTRIES = 2 * limits.EDGES


def persistent_plan(world: World, longest_hold: int) -> MemberPlan:
    """An action leads to wherever the message changes, as one step. Nothing is decided on the way."""
    ended, names = _ends(world, longest_hold).tocoo(), list(world.index)
    sources, actions = np.divmod(ended.row, world.actions)
    chances, each_action = ended.data.real, [(action,) for action in range(world.actions)]
    columns = sources, ended.col // world.actions, actions, ended.data.imag / chances, chances
    edges = (
        Edge(names[source], names[target], each_action[action], reward, chance)
        for source, target, action, reward, chance in zip(*(each.tolist() for each in columns), strict=True)
    )
    problem = replace(world, slip=0.0, segments=(), edges=tuple(edges))
    return MemberPlan("population", 0, np.arange(len(world.states), dtype=np.int64), (), 0, (), problem)


def _ends(world: World, longest_hold: int) -> Matrix:
    """Where each action has led once it is no longer held."""
    going_on, leaving, stuck = _moves(world)
    holding = diags_array(np.repeat(world.live, world.actions).astype(complex), format="csr")
    ended = csr_array(holding.shape, dtype=complex)
    for moves_left in range(longest_hold, 0, -1):
        ended += _after(holding, leaving + stuck.real + 1j * moves_left * stuck.imag)
        holding = _after(holding, going_on)
        limits.require_within(ended.nnz + holding.nnz, _MOST_ENTRIES, "outcomes of actions that persist")
        if not holding.nnz:
            break
    return ended + holding


def _after(before: Matrix, moves: Matrix) -> Matrix:
    after = before @ moves.real + 1j * (before.real @ moves.imag)
    after.data[after.data.real <= _NEGLIGIBLE] = 0
    after.eliminate_zeros()
    return after


def _moves(world: World) -> list[Matrix]:
    """Those that leave the message as it was, those that do not, and those that can go nowhere."""
    actions, states, rows = world.actions, world.states, []
    for state in np.flatnonzero(world.live).tolist():
        for action in range(actions):
            for target, chance, reward in (outcomes := own_outcomes(world, state, action)):
                leaves = states[target].terminal or states[target].message != states[state].message
                kind = 2 if len(outcomes) == 1 and target == state else int(leaves)
                rows.append((kind, state * actions + action, target * actions + action, chance, reward))
    kinds, sources, targets, chances, rewards = np.array(rows).reshape(-1, 5).T
    entries, places = chances * (1 + 1j * rewards), np.array([sources, targets], np.int64)
    shape = (len(states) * actions,) * 2
    return [csr_array((entries[kinds == kind], places[:, kinds == kind]), shape) for kind in range(3)]

"""A roulette wheel whose weights change all the time: whole numbers, summed by 8, 64 and 512 slots."""

from typing import TypeAlias

import numpy as np

from xcs_core.engine.jit.functions import compiled, inlined
from xcs_core.engine.jit.lanes import add_lanes, load, where
from xcs_core.engine.jit.structs import Ints, Struct
from xcs_core.engine.rng import Rng, below

_Passed: TypeAlias = tuple[int, int, int]


class DeletionRoulette(Struct):
    weights: Ints
    by_8: Ints
    by_64: Ints
    by_512: Ints
    by_4096: Ints  # summed afresh for each draw

    @classmethod
    def of(cls, blocks: int) -> "DeletionRoulette":
        weights, by_8 = (np.zeros(blocks * each, np.int64) for each in (64, 8))
        by_64, by_512 = (np.zeros(8 * -(-blocks // each), np.int64) for each in (8, 64))
        by_4096 = np.zeros(len(by_512) // 8, np.int64)
        return cls(weights=weights, by_8=by_8, by_64=by_64, by_512=by_512, by_4096=by_4096)


@inlined
def set_weight(roulette: DeletionRoulette, slot: int, weight: int) -> None:
    change = weight - roulette.weights[slot]
    roulette.weights[slot] = weight
    roulette.by_8[slot >> 3] += change
    roulette.by_64[slot >> 6] += change
    roulette.by_512[slot >> 9] += change


@inlined
def _pass_by(weights: Ints, place: int, point: int, so_far: _Passed) -> _Passed:
    """Add a weight to the sum. Count it if the point lies beyond, and keep the last sum that it does."""
    total, count, passed = so_far
    total += weights[place]
    return total, count + (total <= point), where(total <= point, total, passed)


@inlined
def _pass_three(weights: Ints, place: int, point: int, so_far: _Passed) -> _Passed:
    """Spelt out, since the compiler is told to unroll no loop."""
    so_far = _pass_by(weights, place + 1, point, _pass_by(weights, place, point, so_far))
    return _pass_by(weights, place + 2, point, so_far)


@inlined
def _descend(weights: Ints, parent: int, point: int) -> tuple[int, int]:
    """Which of the parent's eight weights the point falls in, and how far into it."""
    first = 8 * parent
    so_far = _pass_three(weights, first, point, (0, first, 0))
    so_far = _pass_three(weights, first + 3, point, so_far)
    so_far = _pass_by(weights, first + 6, point, so_far)
    return so_far[1], point - so_far[2]


@inlined
def _draw_group(roulette: DeletionRoulette, blocks: int, rng: Rng) -> tuple[int, int]:
    total, parts, so_far = 0, (blocks + 63) >> 6, (0, 0, 0)
    for part in range(parts):
        roulette.by_4096[part] = weight = add_lanes(load(roulette.by_512, 8 * part))
        total += weight
    point = below(rng, total)
    for part in range(parts - 1):
        so_far = _pass_by(roulette.by_4096, part, point, so_far)
    return _descend(roulette.by_512, so_far[1], point - so_far[2])


@compiled
def draw(roulette: DeletionRoulette, blocks: int, rng: Rng) -> int:
    """Some slot must have a weight. There is no branch to mispredict."""
    group, point = _draw_group(roulette, blocks, rng) if blocks > 8 else (0, below(rng, roulette.by_512[0]))
    block, point = _descend(roulette.by_64, group, point)
    eighth, point = _descend(roulette.by_8, block, point)
    return _descend(roulette.weights, eighth, point)[0]

"""A roulette wheel whose weights change all the time: whole numbers, summed by 8, 64 and 512 slots."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from xcs_core.engine.classifiers.prediction import CACHED_SLOTS, RuleTable
from xcs_core.engine.jit.functions import inlined
from xcs_core.engine.jit.lanes import prefetch, where
from xcs_core.engine.jit.structs import Ints, Struct
from xcs_core.engine.rng import Rng, below
from xcs_core.rules import COLUMNS

_LINES_PER_RULE = COLUMNS.itemsize // 64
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
def _sum_of_eight(weights: Ints, at: int) -> int:
    """Not by lanes, which would wait for the last deletion's change to reach the cache."""
    half = weights[at] + weights[at + 1] + weights[at + 2] + weights[at + 3]
    return int(half + weights[at + 4] + weights[at + 5] + weights[at + 6] + weights[at + 7])


@inlined
def _draw_group(roulette: DeletionRoulette, blocks: int, rng: Rng) -> tuple[int, int]:
    total, parts, so_far = 0, (blocks + 63) >> 6, (0, 0, 0)
    for part in range(parts):
        roulette.by_4096[part] = weight = _sum_of_eight(roulette.by_512, 8 * part)
        total += weight
    point = below(rng, total)
    for part in range(parts - 1):
        so_far = _pass_by(roulette.by_4096, part, point, so_far)
    return _descend(roulette.by_512, so_far[1], point - so_far[2])


@inlined
def _prefetch_eight(array: NDArray[Any], first: int, lines_apart: int) -> None:
    for each in range(8):
        prefetch(array, first, lines_apart * each)


@inlined
def draw(roulette: DeletionRoulette, blocks: int, rng: Rng, rules: RuleTable) -> int:
    """Some slot must have a weight. There is no branch to mispredict.

    In a large population each stage waits for memory, so all that the next stage might read is fetched too.
    """
    is_large = 64 * blocks > CACHED_SLOTS
    group, point = _draw_group(roulette, blocks, rng) if blocks > 8 else (0, below(rng, roulette.by_512[0]))
    block, point = _descend(roulette.by_64, group, point)
    if is_large:
        _prefetch_eight(roulette.weights, 64 * block, 1)
    eighth, point = _descend(roulette.by_8, block, point)
    if is_large:
        _prefetch_eight(rules, 8 * eighth, _LINES_PER_RULE)
    return _descend(roulette.weights, eighth, point)[0]

"""The run's random generator as an operator sees it: some of the methods of `numpy.random.Generator`."""

import math

from xcs_core.engine import rng as draws
from xcs_core.engine.jit.compiler.own import method_of
from xcs_core.engine.jit.structs import Floats
from xcs_core.engine.rng import Rng


@method_of(Rng)
def random(rng: Rng) -> float:
    return draws.uniform(rng)


@method_of(Rng)
def uniform(rng: Rng, low: float = 0.0, high: float = 1.0) -> float:
    return low + (high - low) * draws.uniform(rng)


@method_of(Rng)
def normal(rng: Rng, loc: float = 0.0, scale: float = 1.0) -> float:
    return loc + scale * draws.normal(rng)


@method_of(Rng)
def integers(rng: Rng, low: int, high: int | None = None) -> int:
    first, end = (0, low) if high is None else (low, high + 0)
    if end <= first:
        raise ValueError("rng.integers was given an empty range")
    return first + draws.below(rng, end - first)


@method_of(Rng)
def choice(rng: Rng, count: int, p: Floats | None = None) -> int:
    """Unlike numpy's, the weights need not sum to 1."""
    if count < 1:
        raise ValueError("rng.choice was given nothing to choose from")
    if p is None:
        return draws.below(rng, count)
    total, lowest = 0.0, 0.0
    for place in range(len(p)):
        total, lowest = total + p[place], min(lowest, p[place])
    if len(p) != count or lowest < 0 or not 0 < total < math.inf:
        raise ValueError("rng.choice needs a finite weight of 0 or more for each choice, and not all 0")
    point, passed, winner = draws.uniform(rng) * total, 0.0, 0
    for place in range(count - 1):
        passed += p[place]
        winner += passed <= point
    return winner

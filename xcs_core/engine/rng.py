"""The random generator (SplitMix64). Its whole state is one word, so it is saved with the rest."""

import math

import numpy as np

from xcs_core.engine.jit.bitwise import high_product
from xcs_core.engine.jit.functions import compiled, inlined
from xcs_core.engine.jit.structs import Struct

_STRIDE = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIX = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MIX = np.uint64(0x94D049BB133111EB)


class Rng(Struct):
    state: int


def seeded_state(seed: int | list[int]) -> int:
    """Hashed, so that neighbouring seeds start far apart in the generator's cycle."""
    return int(np.random.SeedSequence(seed).generate_state(1, np.uint64).view(np.int64)[0])


@inlined
def scramble(word: int) -> int:
    mixed = np.uint64(word)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * _FIRST_MIX
    mixed = (mixed ^ (mixed >> np.uint64(27))) * _SECOND_MIX
    return int(np.int64(mixed ^ (mixed >> np.uint64(31))))


@inlined
def random_bits(rng: Rng) -> int:
    rng.state = int(np.int64(np.uint64(rng.state) + _STRIDE))
    return scramble(rng.state)


@inlined
def skip(rng: Rng, draws: int) -> None:
    """As if so many draws were made, whose results do not matter."""
    rng.state = int(np.int64(np.uint64(rng.state) + np.uint64(draws) * _STRIDE))


@inlined
def uniform(rng: Rng) -> float:
    """A number in [0, 1)."""
    return (random_bits(rng) & (2**53 - 1)) * 2.0**-53


@inlined
def below(rng: Rng, limit: int) -> int:
    """As `int(uniform(rng) * limit)`, with no rounding."""
    return high_product(random_bits(rng) << 11, limit)


@inlined
def happens(rng: Rng, probability: float) -> bool:
    return uniform(rng) < probability


@compiled
def normal(rng: Rng) -> float:
    return math.sqrt(-2 * math.log(1 - uniform(rng))) * math.cos(2 * math.pi * uniform(rng))

"""Reading and writing single conditions."""

from xcs_core.engine.bitwise import count_bits
from xcs_core.engine.jit import inlined
from xcs_core.engine.state import Population
from xcs_core.engine.structs import Ints


@inlined
def words(population: Population) -> range:
    return range(len(population.message))


@inlined
def copy_condition(population: Population, source: int, target: int) -> None:
    for word in words(population):
        population.fixed[target, word] = population.fixed[source, word]
        population.ones[target, word] = population.ones[source, word]


@inlined
def clear_condition(population: Population, slot: int) -> None:
    for word in words(population):
        population.fixed[slot, word] = population.ones[slot, word] = 0


@inlined
def same_condition(population: Population, one: int, other: int) -> bool:
    differences = 0
    for word in words(population):
        differences |= population.fixed[one, word] ^ population.fixed[other, word]
        differences |= population.ones[one, word] ^ population.ones[other, word]
    return differences == 0


@inlined
def is_more_general(population: Population, general: int, specific: int) -> bool:
    """Whether the first matches all that the second does, and more."""
    conflicts = extra = 0
    for word in words(population):
        fixed = population.fixed[general, word]
        conflicts |= fixed & ~population.fixed[specific, word]
        conflicts |= fixed & (population.ones[general, word] ^ population.ones[specific, word])
        extra |= fixed ^ population.fixed[specific, word]
    return (conflicts == 0) & (extra != 0)


@inlined
def specificity(population: Population, slot: int) -> int:
    count = 0
    for word in words(population):
        count += count_bits(population.fixed[slot, word])
    return count


@inlined
def bit_at(bits: Ints, place: int) -> int:
    return int(bits[place >> 6] >> (place & 63) & 1)


@inlined
def set_symbol(population: Population, slot: int, place: int, fixed: int, one: int) -> None:
    word, shift = place >> 6, place & 63
    population.fixed[slot, word] = population.fixed[slot, word] & ~(1 << shift) | fixed << shift
    population.ones[slot, word] = population.ones[slot, word] & ~(1 << shift) | (one & fixed) << shift

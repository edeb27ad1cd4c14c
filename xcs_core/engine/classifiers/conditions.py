"""Reading and writing single conditions."""

from xcs_core.engine.classifiers.state import ClassifierSet
from xcs_core.engine.jit.bitwise import count_bits
from xcs_core.engine.jit.functions import inlined
from xcs_core.engine.jit.lanes import prefetch
from xcs_core.engine.jit.structs import Ints


@inlined
def words(population: ClassifierSet) -> range:
    return range(len(population.message))


@inlined
def prefetch_condition(population: ClassifierSet, slot: int) -> None:
    prefetch(population.conditions, slot * len(population.message), 0)


@inlined
def copy_condition(population: ClassifierSet, source: int, target: int) -> None:
    for word in words(population):
        population.conditions[target, word] = population.conditions[source, word]


@inlined
def set_draft_word(population: ClassifierSet, word: int, fixed: int, ones: int) -> None:
    symbols = population.conditions[population.draft, word]
    symbols.fixed, symbols.ones = fixed, ones


@inlined
def same_condition(population: ClassifierSet, one: int, other: int) -> bool:
    differences = 0
    for word in words(population):
        first, second = population.conditions[one, word], population.conditions[other, word]
        differences |= (first.fixed ^ second.fixed) | (first.ones ^ second.ones)
    return differences == 0


@inlined
def is_more_general(population: ClassifierSet, general: int, specific: int) -> bool:
    """Whether the first matches all that the second does, and more."""
    conflicts = extra = 0
    for word in words(population):
        wide, narrow = population.conditions[general, word], population.conditions[specific, word]
        conflicts |= wide.fixed & (~narrow.fixed | (wide.ones ^ narrow.ones))
        extra |= wide.fixed ^ narrow.fixed
    return (conflicts == 0) & (extra != 0)


@inlined
def specificity(population: ClassifierSet, slot: int) -> int:
    count = 0
    for word in words(population):
        count += count_bits(population.conditions[slot, word].fixed)
    return count


@inlined
def bit_at(bits: Ints, place: int) -> int:
    return int(bits[place >> 6] >> (place & 63) & 1)


@inlined
def places_before(place: int, word: int) -> int:
    """A bit for each of this word's places that come before the given one."""
    count = min(max(place - 64 * word, 0), 64)
    return -1 if count == 64 else ~(-1 << count)


@inlined
def symbol_at(population: ClassifierSet, slot: int, place: int) -> tuple[int, int]:
    """Whether it is fixed, and whether it is 1."""
    symbols, shift = population.conditions[slot, place >> 6], place & 63
    return symbols.fixed >> shift & 1, symbols.ones >> shift & 1


@inlined
def set_symbol(population: ClassifierSet, slot: int, place: int, fixed: int, one: int) -> None:
    symbols, shift = population.conditions[slot, place >> 6], place & 63
    symbols.fixed = symbols.fixed & ~(1 << shift) | fixed << shift
    symbols.ones = symbols.ones & ~(1 << shift) | (one & fixed) << shift

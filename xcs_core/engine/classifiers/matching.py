"""Forming [M]. One AND tests four message bits against 2,048 rules."""

import numpy as np

from xcs_core.engine.classifiers.state import ClassifierSet
from xcs_core.engine.jit.bitwise import list_bits
from xcs_core.engine.jit.functions import compiled, inlined
from xcs_core.engine.jit.lanes import LANES, SPAN, as_bits, load_span, store

# For four symbols, by their `fixed` and their `ones`: a bit for each value that they accept.
_FIXED, _ONES, _VALUE = np.indices((16, 16, 16))
_ACCEPTED = ((_VALUE & _FIXED == _ONES) << _VALUE).sum(axis=2).astype(np.uint16)


@inlined
def _nibble(word: int, number: int) -> int:
    return word >> (4 * number & 63) & 15


@inlined
def _accepted(population: ClassifierSet, slot: int, nibble: int) -> int:
    fixed, ones = population.fixed[slot, nibble >> 4], population.ones[slot, nibble >> 4]
    return int(_ACCEPTED[_nibble(fixed, nibble), _nibble(ones, nibble)])


@inlined
def swap_in_index(population: ClassifierSet, slot: int) -> None:
    """The slot is indexed under its own condition or the draft's. Index it under the other."""
    nibbles, size = len(population.row_starts), 0
    for first in range(0, nibbles, 4):
        changed = 0
        for nibble in range(first, min(first + 4, nibbles)):
            values = _accepted(population, slot, nibble) ^ _accepted(population, population.draft, nibble)
            changed |= values << 16 * (nibble - first)
        size = list_bits(population.listed, size, 16 * first, changed, 64)
    for row in population.listed[:size]:
        population.accepts[row, slot >> 6] ^= 1 << (slot & 63)


@inlined
def _list_block(population: ClassifierSet, size: int, block: int) -> int:
    """Add a block's matching rules to [M]. Returns its new size."""
    return int(list_bits(population.match_set.slots, size, 64 * block, population.matched[block], 16))


@compiled
def match(population: ClassifierSet) -> None:
    starts, accepts = population.row_starts, population.accepts
    for nibble in range(len(starts)):
        row = 16 * nibble + _nibble(population.message[nibble >> 4], nibble)
        starts[nibble] = row * accepts.shape[1]
    blocks = size = 0
    are_few = population.blocks <= LANES  # too few to gain by finding those that hold a match
    for first in range(0, population.blocks, SPAN):
        # Lanes that run on into the next row are of no occupied slot.
        matching = load_span(population.occupied, first)
        for nibble in range(len(starts)):
            matching = matching & load_span(accepts, starts[nibble] + first)
            if nibble & 7 == 7 and as_bits(matching != 0) == 0:  # In a wide message, most need not be read.
                break
        store(population.matched, first, matching)
        if not are_few:
            blocks = list_bits(population.listed, blocks, first, as_bits(matching != 0), SPAN)
    for block in range(population.blocks if are_few else 0):
        size = _list_block(population, size, block)
    for block in population.listed[:blocks]:
        size = _list_block(population, size, block)
    population.match_set.size = size

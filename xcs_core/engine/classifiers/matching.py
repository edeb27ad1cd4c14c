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
    symbols = population.conditions[slot, nibble >> 4]
    return int(_ACCEPTED[_nibble(symbols.fixed, nibble), _nibble(symbols.ones, nibble)])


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


@inlined
def _match_span(population: ClassifierSet, first: int) -> int:
    """Match the blocks from this one on. Returns a bit for each that holds a match."""
    starts = population.row_starts
    # Lanes that run on into the next row are of no occupied slot.
    matching = load_span(population.occupied, first)
    for nibble in range(len(starts)):
        matching = matching & load_span(population.accepts, starts[nibble] + first)
        if nibble & 7 == 7 and as_bits(matching != 0) == 0:  # In a wide message, most need not be read.
            break
    store(population.matched, first, matching)
    return int(as_bits(matching != 0))


@compiled
def match(population: ClassifierSet) -> None:
    starts, accepts = population.row_starts, population.accepts
    for nibble in range(len(starts)):
        row = 16 * nibble + _nibble(population.message[nibble >> 4], nibble)
        starts[nibble] = row * accepts.shape[1]
    blocks = size = 0
    if population.blocks <= LANES:  # too few to gain by finding those that hold a match
        _match_span(population, 0)
        for block in range(population.blocks):
            size = _list_block(population, size, block)
    else:
        for first in range(0, population.blocks, 2 * SPAN):
            found = _match_span(population, first)
            if first + SPAN < population.blocks:
                found |= _match_span(population, first + SPAN) << SPAN
            blocks = list_bits(population.listed, blocks, first, found, 16)
        for block in population.listed[:blocks]:
            size = _list_block(population, size, block)
    population.match_set.size = size

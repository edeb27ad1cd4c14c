"""Which conditions match which messages, 64 messages at a time."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from worlds.bits import WORD, Patterns, pack, unpack

Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Words = NDArray[np.uint64]

ANY = 2  # the symbol # or ?, beside 0 and 1
BLOCK = 1 << 22  # pattern-message pairs looked at in one go


def symbols(patterns: Patterns) -> NDArray[np.uint8]:
    """A row of 0, 1 and ANY for each pattern."""
    fixed, ones = unpack(patterns.fixed, patterns.bits), unpack(patterns.ones, patterns.bits)
    return np.where(fixed, ones.view(np.uint8), np.uint8(ANY))


def members(sets: Words) -> tuple[Indices, Indices]:
    """The row and the position of every set bit, in order."""
    words = np.flatnonzero(sets != 0)
    at = np.flatnonzero(unpack(sets.reshape(-1, 1)[words], WORD))
    rows, columns = np.divmod(words, sets.shape[1])
    word = at // WORD
    return rows[word], columns[word] * WORD + at % WORD


def distinct(*columns: NDArray[np.generic]) -> tuple[Indices, Indices]:
    """The first of each kind of row, and the kind of every row, with the columns taken side by side."""
    keys = [key.astype(np.uint64, copy=False) for column in columns for key in np.atleast_2d(column.T)]
    order = np.lexsort(keys)
    new = np.arange(len(order)) == 0
    for key in keys:  # one at a time, since there may be a million rows
        new[1:] |= np.diff(key[order]) != 0
    kinds = np.empty_like(order)
    kinds[order] = np.cumsum(new) - 1
    return order[new], kinds


def ratio(parts: Floats, wholes: Floats) -> Floats:
    """0 where there is no whole."""
    return np.asarray(np.divide(parts, wholes, out=np.zeros(parts.shape), where=wholes > 0))


class MessageIndex:
    """Messages as bit sets: for each position and symbol of a condition, those that it may match."""

    def __init__(self, messages: Patterns, possible: Flags) -> None:
        self.messages, self.written = messages, symbols(messages)
        self.possible = pack(possible[None])[0]
        columns = self.written.T
        accepted = (columns != 1, columns != 0, np.ones(columns.shape, np.bool_))
        self.accepts = np.stack([pack(flags) for flags in accepted], axis=1)
        self.noisy = bool((columns[:, possible] == ANY).any())

    @cached_property
    def _only_possible(self) -> "tuple[MessageIndex, Indices] | None":
        """Where few messages are possible, an index of those alone, and their places here."""
        places = members(self.possible[None])[1]
        if not 0 < len(places) < len(self.messages) / 2:
            return None
        return MessageIndex(self.messages.take(places), np.ones(len(places), np.bool_)), places

    def blocks(self, count: int) -> Iterator[slice]:
        """Runs of conditions short enough that their sets take little memory."""
        size = max(1, BLOCK // max(1, len(self.messages)))
        return (slice(start, start + size) for start in range(0, max(count, 1), size))

    def accepted(self, conditions: NDArray[np.uint8]) -> Iterator[Words]:
        """For each position in turn, the messages that agree there with each condition."""
        return (table.take(column, axis=0) for table, column in zip(self.accepts, conditions.T, strict=True))

    def sets(self, conditions: NDArray[np.uint8]) -> Words:
        """For each row of symbols, the messages that it can match."""
        sets = np.tile(self.possible, (len(conditions), 1))
        for accepted in self.accepted(conditions):
            sets &= accepted
        return sets

    def matches(self, conditions: Patterns) -> tuple[Indices, Indices, Floats]:
        """Every condition and message that can match, in order of condition, and the chance that they do."""
        if self._only_possible:
            index, places = self._only_possible
            rows, states, chances = index.matches(conditions)
            return rows, places[states], chances
        found = [
            (block.start, *members(self.sets(symbols(conditions.take(block)))))
            for block in self.blocks(len(conditions))
        ]
        rows = np.concatenate([start + rows for start, rows, _ in found])
        states = np.concatenate([states for _, _, states in found])
        if not self.noisy:
            return rows, states, np.ones(len(rows))
        guesses = np.bitwise_count(conditions.fixed[rows] & ~self.messages.fixed[states])
        return rows, states, np.ldexp(1.0, -guesses.sum(axis=1, dtype=np.int32))

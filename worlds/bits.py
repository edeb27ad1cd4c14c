"""Strings over 0, 1 and a wildcard, packed into words: messages (`?`) and conditions (`#`) alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worlds.support.errors import InputError

WORD = 64
_SIGNED_WORD = np.dtype("<i8")


def words_for(bits: int) -> int:
    return -(-bits // WORD) or 1


def pack(flags: NDArray[np.bool_]) -> NDArray[np.uint64]:
    """Rows of flags as rows of words. Position i is bit i % 64 of word i // 64."""
    padded = np.zeros((len(flags), words_for(flags.shape[1]) * WORD), np.bool_)
    padded[:, : flags.shape[1]] = flags
    return np.packbits(padded, axis=1, bitorder="little").view("<u8")


def unpack(words: NDArray[np.uint64], bits: int) -> NDArray[np.bool_]:
    octets = np.ascontiguousarray(words).view(np.uint8)
    return np.unpackbits(octets, axis=1, count=bits, bitorder="little").view(np.bool_)


@dataclass(frozen=True, eq=False)
class Patterns:
    """Patterns of one length, a row of words each."""

    bits: int
    fixed: NDArray[np.uint64]  # set where the symbol is 0 or 1
    ones: NDArray[np.uint64]  # set where the symbol is 1

    @classmethod
    def parse(cls, texts: Sequence[str], bits: int, wildcard: str) -> "Patterns":
        for text in texts:
            if len(text) != bits or text.strip("01" + wildcard):
                raise InputError(f"{text[:80]!r} should be {bits} symbols, each 0, 1 or {wildcard}.")
        symbols = np.frombuffer("".join(texts).encode(), np.uint8).reshape(len(texts), bits)
        return cls(bits, pack(symbols != ord(wildcard)), pack(symbols == ord("1")))

    def __len__(self) -> int:
        return len(self.fixed)

    def texts(self, wildcard: str) -> list[str]:
        digits = unpack(self.ones, self.bits).view(np.uint8) + np.uint8(ord("0"))
        text = np.where(unpack(self.fixed, self.bits), digits, np.uint8(ord(wildcard))).tobytes().decode()
        return [text[at : at + self.bits] for at in range(0, len(text), self.bits)]

    def take(self, rows: NDArray[Any] | slice) -> "Patterns":
        return Patterns(self.bits, self.fixed[rows], self.ones[rows])


def text_words(message: str, bits: int) -> NDArray[np.int64]:
    """One message of plain bits as words, many times quicker than through `Patterns`."""
    if len(message) != bits or message.strip("01"):
        raise InputError(f"The message {message[:80]!r} should be {bits} bits, each 0 or 1.")
    return np.frombuffer(int(message[::-1], 2).to_bytes(8 * words_for(bits), "little"), _SIGNED_WORD)


def word_text(words: NDArray[np.int64], bits: int) -> str:
    return bin(int.from_bytes(words.tobytes(), "little"))[:1:-1].ljust(bits, "0")

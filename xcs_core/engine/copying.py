"""Copying thousands of arrays at once, without their blocks of zeros.

Those are most of a run that is young or has many populations. A copy's head has a flag for each block of
each array, and the bytes that are left over at its end. The blocks that are not zeros follow.
"""

from types import SimpleNamespace
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from xcs_core.engine.jit.functions import entry_point
from xcs_core.engine.jit.lanes import SPAN, as_bits, load_span, store
from xcs_core.engine.jit.structs import Fixed, Ints, IntTable, Layout, Struct

Bytes: TypeAlias = Annotated[NDArray[np.uint8], Layout(np.uint8)]
_BLOCK = 8 * SPAN  # bytes


class Copier(Struct):
    """It holds only addresses, so its maker must keep the arrays alive."""

    memory: Bytes  # from the first array to the last; nothing between them is touched
    memory_words: Ints
    arrays: IntTable  # each one's start in that, its blocks, and the bytes that are left over
    head: Fixed[int]  # bytes
    size: Fixed[int]  # of all the arrays
    restoring: Fixed[bool]
    copy: Bytes
    copy_words: Ints
    filled: int  # words

    @classmethod
    def of(cls, addresses: Ints, lengths: Ints) -> "Copier":
        low, high = int(addresses.min()) // 8 * 8, -(-int((addresses + lengths).max()) // 8) * 8
        window = {"data": (low, False), "shape": (high - low,), "typestr": "|u1", "version": 3}
        memory = np.asarray(SimpleNamespace(__array_interface__=window))
        blocks = np.where(addresses % 8, 0, lengths // _BLOCK)
        arrays = np.column_stack([addresses - low, blocks, lengths - _BLOCK * blocks])
        head = -(-arrays[:, 1:].sum() // _BLOCK) * _BLOCK
        return cls.partial(
            memory=memory, memory_words=memory.view(np.int64), arrays=arrays, head=head, size=lengths.sum()
        )

    def read(self) -> Bytes:
        copy = np.empty(self.head + self.size // 8 * 8, np.uint8)  # Only what is written takes memory.
        copy[: self.head][-_BLOCK:] = 0  # so that copies of one state are equal
        copy.resize(8 * self._run(copy, restoring=False), refcheck=False)
        return copy

    def write(self, copy: Bytes) -> None:
        self._run(copy, restoring=True)

    def _run(self, copy: Bytes, restoring: bool) -> int:
        _transfer(job := self.replaced(copy=copy, copy_words=copy.view(np.int64), restoring=restoring))
        return job.filled


@entry_point
def _transfer(job: Copier) -> None:
    words, place, filled = job.memory_words, 0, job.head // 8
    for row in range(len(job.arrays)):
        at = job.arrays[row, 0]
        for _ in range(job.arrays[row, 1]):
            block = load_span(words, at // 8)
            if not job.restoring:
                job.copy[place] = as_bits(block != 0) != 0
                if job.copy[place]:
                    store(job.copy_words, filled, block)
            elif job.copy[place]:
                store(words, at // 8, load_span(job.copy_words, filled))
            elif as_bits(block != 0):  # A page that is never written takes no memory.
                store(words, at // 8, block & 0)
            at, place, filled = at + _BLOCK, place + 1, filled + SPAN * job.copy[place]
        for byte in range(at, at + job.arrays[row, 2]):
            if job.restoring:
                job.memory[byte] = job.copy[place]
            else:
                job.copy[place] = job.memory[byte]
            place += 1
    job.filled = filled

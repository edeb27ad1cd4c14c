"""A run's whole state, copied in memory."""

import mmap
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcs_core.engine.agent.state import Agent
from xcs_core.engine.jit.structs import StructMemory
from xcs_core.engine.recording.logs import Log
from xcs_core.engine.storing import make_room

_BLOCK = 256  # bytes
_BATCH = 128  # arrays that are packed together, so that the whole is never held unpacked


class PackedCopy:
    """Without its blocks of zeros, which are most of a run that is young or has many populations."""

    def __init__(self, memory: StructMemory) -> None:
        # The system takes this memory back when it is freed, and gives only as much as is written.
        room = mmap.mmap(-1, memory.size + _BLOCK * len(batches := _batches(memory)), access=mmap.ACCESS_COPY)
        self._batches: list[tuple[NDArray[np.bool_], NDArray[np.uint8]]] = []
        filled = 0
        for pieces in batches:
            padding = np.zeros(-sum(map(len, pieces)) % _BLOCK, np.uint8)
            blocks = np.concatenate([*pieces, padding]).reshape(-1, _BLOCK)
            used = np.asarray(blocks.view(np.uint64).any(axis=1))
            kept: NDArray[np.uint8] = np.ndarray((np.count_nonzero(used), _BLOCK), np.uint8, room, filled)
            filled += blocks.take(np.flatnonzero(used), 0, kept, "clip").nbytes  # "raise" would buffer
            self._batches.append((used, kept))

    def __len__(self) -> int:
        return sum(used.nbytes + blocks.nbytes for used, blocks in self._batches)

    def write_to(self, memory: StructMemory) -> None:
        memory.relink()
        for pieces, (used, kept) in zip(_batches(memory), self._batches, strict=True):
            blocks, start = np.zeros((len(used), _BLOCK), np.uint8), 0
            blocks[used] = kept
            for piece in pieces:
                source = blocks.ravel()[start : (start := start + len(piece))]
                if len(piece) < mmap.PAGESIZE:
                    piece[:] = source
                else:  # A page that is never written takes no memory.
                    np.copyto(piece, source, where=piece != source)


def _batches(memory: StructMemory) -> list[list[NDArray[np.uint8]]]:
    return [memory.pieces[first : first + _BATCH] for first in range(0, len(memory.pieces), _BATCH)]


class Checkpoint(NamedTuple):
    """It also records which parts the agent had, so it can be restored after its hierarchy is revised."""

    time: int
    single_trials: int
    agent: Agent
    memory: StructMemory
    contents: NDArray[np.uint8] | PackedCopy
    attributes: dict[str, Any]  # of the run

    @property
    def size(self) -> int:
        return len(self.contents)

    @property
    def is_recyclable(self) -> bool:
        return not isinstance(self.contents, PackedCopy)

    def write_back(self) -> None:
        if isinstance(self.contents, PackedCopy):
            self.contents.write_to(self.memory)
        else:
            self.memory.write(self.contents)


def memory_of(agent: Agent) -> StructMemory:
    return StructMemory(part for part in agent.parts() if part is not agent.observer)


def copy_agent(agent: Agent, twin: Agent) -> None:
    """The twin must be new, and have the same world, parameters and members."""
    for ours, theirs in zip(agent.members, twin.members, strict=True):
        theirs.set(log=Log.of(len(ours.log.recent), len(ours.log.older)))
        theirs.population.grows = ours.population.grows
        make_room(theirs.population, ours.population.size_limit, ours.population.draft - 1)
    for part, copy in zip(agent.parts(), twin.parts(), strict=True):
        if part is not agent.observer:
            copy.fill(part.mutable_arrays())

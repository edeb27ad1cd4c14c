"""Learning curves in bounded memory: the latest trials as they were, and sums of the older ones."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from xcs_core.engine.classifiers.state import EpisodeTotals
from xcs_core.engine.cloning import clones, stacked
from xcs_core.engine.codes import MEASURES
from xcs_core.engine.jit.functions import compiled, inlined
from xcs_core.engine.jit.lanes import prefetch
from xcs_core.engine.jit.structs import FloatTable, Layout, Struct, constant, sparse_zeros

_ROW = np.dtype([(name, np.float64) for name in MEASURES])
RAW_EPISODES, OLDER_EPISODE_ROWS = 500, 256  # of each population in a hierarchy
_FIRST_EPISODES = 4
_NO_ROWS = np.zeros((0, len(MEASURES)))


class Log(Struct):
    trials: int
    recent: FloatTable  # a ring, with a column for each of MEASURES
    recent_rows: Annotated[NDArray[np.void], Layout(_ROW)]  # the same memory, by name
    older: FloatTable  # each row sums `width` trials that have left the ring
    width: int

    @classmethod
    def of(cls, recent: int, older: int) -> "Log":
        return cls(width=1, **_arrays(recent, older))

    @classmethod
    def of_episodes(cls) -> "Log":
        """For one of a hierarchy's many populations. It must `make_room` when its ring is full."""
        return cls.of(_FIRST_EPISODES, 0)

    def alike(self, count: int) -> list["Log"]:
        rings = stacked(self.recent, count)
        return clones(self, count, recent=rings, recent_rows=constant(rings.view(_ROW)[:, :, 0]))

    def make_room(self) -> None:
        if len(self.recent) and not len(self.older):
            first = self.recent
            self.set(**_arrays(RAW_EPISODES, OLDER_EPISODE_ROWS))
            self.recent[: len(first)] = first

    @property
    def evicted(self) -> int:
        return max(self.trials - len(self.recent), 0)

    def ring_order(self) -> NDArray[np.int64]:
        return np.arange(self.evicted, self.trials) % len(self.recent)

    def columns(self) -> tuple[NDArray[np.float64], ...]:
        """Each row's last trial, its number of trials, and the mean of each measure."""
        ends = np.minimum(np.arange(self.width, self.evicted + self.width, self.width), self.evicted)
        trial = np.concatenate((ends, np.arange(self.evicted + 1, self.trials + 1))).astype(float)
        trials = np.diff(trial, prepend=0.0)
        sums = np.concatenate((self.older[: len(ends)], self.recent.take(self.ring_order(), axis=0)))
        return trial, trials, *(sums.T / trials)


def _arrays(recent: int, older: int) -> dict[str, NDArray[Any]]:
    ring = sparse_zeros((recent, len(MEASURES)), np.float64)
    return {
        "recent": ring,
        "recent_rows": constant(ring.view(_ROW).reshape(recent)),
        "older": sparse_zeros((older, len(MEASURES)), np.float64) if older else _NO_ROWS,
    }


@inlined
def is_full(log: Log) -> bool:
    return log.trials == len(log.recent) and len(log.older) == 0


@inlined
def record(log: Log, totals: EpisodeTotals, macroclassifiers: int) -> None:
    place = log.trials % len(log.recent)
    if log.trials >= len(log.recent):
        _evict(log, place)
    row = log.recent_rows[place]
    row.steps, row.reward, row.macroclassifiers = totals.steps, totals.reward, macroclassifiers
    row.error = totals.error_sum / max(totals.updates, 1)
    row.min_error, row.max_error = totals.min_error, totals.max_error
    log.trials += 1
    prefetch(log.recent_rows, place, 2)  # The ring is too long to stay in the cache.


@compiled
def _evict(log: Log, place: int) -> None:
    evicted, (rows, measures) = log.trials - len(log.recent), log.older.shape
    if evicted == log.width * rows:
        log.width *= 2
        for measure in range(measures):
            for row in range(rows // 2):
                log.older[row, measure] = log.older[2 * row, measure] + log.older[2 * row + 1, measure]
            for row in range(rows // 2, rows):
                log.older[row, measure] = 0.0
    sums, oldest = log.older[evicted // log.width], log.recent[place]
    for measure in range(measures):
        sums[measure] += oldest[measure]

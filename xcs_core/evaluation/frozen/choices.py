"""A population's greedy choices, by the engine's own matching and vote."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from worlds.bits import Patterns, pack
from xcs_core.engine.classifiers.probing import Probes, probe
from xcs_core.engine.classifiers.state import ClassifierSet
from xcs_core.engine.rng import Rng

TRIES_PER_DECISION = 3  # in the same time
FEWEST_TRIES = 8  # for each pattern that has random bits, however many patterns there are
AT_ONCE = 2048  # patterns in one compiled call, during which Ctrl+C goes unheard


class Asked(NamedTuple):
    """A population's part in `JointChoices`."""

    population: ClassifierSet
    patterns: int
    budget: int  # about so many messages are tried; a pattern with more than its part of those is sampled


class JointChoices:
    """Asks populations of the same bits and actions about their patterns of messages, as often as wanted.

    Each one's patterns follow those of the one before, so thousands cost little more than their patterns.
    """

    def __init__(self, messages: Patterns, asked: Sequence[Asked]) -> None:
        random = pack(np.ones((1, messages.bits), np.bool_)) & ~messages.fixed
        random_bits = np.bitwise_count(random).sum(axis=1, dtype=np.int64)
        self._populations, counts, budgets = zip(*asked, strict=True)
        self._bounds, owners = [0, *accumulate(counts)], np.arange(len(asked)).repeat(counts)
        noisy = np.bincount(owners[random_bits > 0], minlength=len(asked))
        # A power of two, so that a pattern's shares add up to exactly 1.
        most_bits = np.frexp(np.maximum(budgets // np.maximum(noisy, 1), FEWEST_TRIES))[1][owners] - 1
        tries, sampled = 1 << np.minimum(random_bits, most_bits), random_bits > most_bits
        self._probes = Probes(
            population=asked[0].population,
            rng=Rng(),
            ones=np.ascontiguousarray(messages.ones).view(np.int64),
            random=random.view(np.int64),
            tries=tries,
            sampled=sampled,
            shares=np.zeros((len(messages), asked[0].population.actions)),
        )
        self.sampled = bool(sampled.any())
        self.work = int((np.bincount(owners, tries) // TRIES_PER_DECISION).sum())

    def shares(self) -> NDArray[np.float64]:
        """By pattern and action: the chance that an exploit step would take it now."""
        probes = self._probes
        for population, (begin, end) in zip(self._populations, pairwise(self._bounds), strict=True):
            if probes.population is not population:
                probes.set(population=population)
            probes.rng.state = 0  # the same sample each time, so that a change is the population's
            for first in range(begin, end, AT_ONCE):
                probes.first, probes.stop = first, min(first + AT_ONCE, end)
                probe(probes)
        return probes.shares.copy()

    def shares_by_population(self) -> list[NDArray[np.float64]]:
        shares = self.shares()
        return [shares[begin:end] for begin, end in pairwise(self._bounds)]


class GreedyChoices(JointChoices):
    """Of one population."""

    def __init__(self, population: ClassifierSet, messages: Patterns, budget: int) -> None:
        super().__init__(messages, [Asked(population, len(messages), budget)])

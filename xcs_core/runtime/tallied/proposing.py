"""Finding accurate, general rules in a sample of one-step trials.

A search begins at one trial. It fixes some of that message's bits at random, then whichever bits best shut
out the trials that were paid otherwise, and last frees every bit that it can. The random bits lean toward
those that interact with others, or that earlier rules needed.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from worlds.bits import Patterns, pack, unpack
from xcs_core.engine.classifiers.state import ClassifierSet
from xcs_core.engine.experience.sampling import StepSample
from xcs_core.rules import Rules

Flags = NDArray[np.bool_]
Trials = NDArray[np.uint64]  # a set, with a bit for each trial

_DOUBT = 8.0  # chance gives a rule as good as an accepted one less than once in e to this power
_FEWEST_LEFT = 16  # trials that the random bits should leave matched
_PATIENCE = 200  # searches in a row that may fail
_MOST_WORK = 6e8  # words read by the searches of one sample, which takes under a second
_OVERHEAD = 10_000  # of one pass over the words, in words
_MOST_PRODUCTS = 2**33  # in the measure of interaction
_MOST_CHECKED = 5000  # of the population's own rules
_EXPLAINED = 0.999


class Proposal(NamedTuple):
    """A rule whose every match in the sample was paid the same."""

    condition: str
    action: int
    payoff: float
    matches: int


def set_proposals(population: ClassifierSet, proposals: list[Proposal]) -> None:
    conditions = Patterns.parse([each.condition for each in proposals], population.bits, wildcard="#")
    population.model.sample.proposals.set(
        waiting=len(proposals),
        fixed=conditions.fixed.view(np.int64),
        ones=conditions.ones.view(np.int64),
        actions=np.array([each.action for each in proposals], np.int64),
        payoffs=np.array([each.payoff for each in proposals], np.float64),
        matches=np.array([each.matches for each in proposals], np.int64),
    )


def waiting_proposals(population: ClassifierSet) -> list[Proposal]:
    held = population.model.sample.proposals
    if not held.waiting:
        return []
    conditions = Patterns(population.bits, held.fixed.view(np.uint64), held.ones.view(np.uint64)).texts("#")
    columns = (column.tolist() for column in (held.actions, held.payoffs, held.matches))
    return list(map(Proposal, conditions[: held.waiting], *columns))


class Proposer:
    """It searches only from trials that no rule of the population explains."""

    def __init__(self, sample: StepSample, rules: Rules, seed: int) -> None:
        bits = rules.conditions.bits
        messages = unpack(sample.messages.view(np.uint64), bits)
        self._random, self._work = np.random.default_rng(seed), 0.0
        self._groups = [
            _ActionTrials(
                action, messages[sample.actions == action], sample.rewards[sample.actions == action]
            )
            for action in np.unique(sample.actions).tolist()
        ]
        most = _MOST_PRODUCTS // (bits**2 * len(self._groups))
        interaction = sum(group.interaction(most) for group in self._groups) / math.sqrt(len(self._groups))
        self._weights = 1 + np.maximum(interaction, 0) ** 2
        for group in self._groups:
            self._check(group, rules.take(rules.column("action") == group.action))
        # Rules that are found in a sample always seem to explain it, so only earlier ones are a test.
        self.foreseen = np.mean(np.concatenate([group.explained for group in self._groups])) >= _EXPLAINED

    def proposals(self) -> Iterator[Proposal]:
        failures = 0
        while failures < _PATIENCE and self._work < _MOST_WORK:
            left = [group for group in self._groups if not group.explained.all()]
            if not left:
                return
            group = left[self._random.integers(len(left))]
            found = self._search(group, self._random.choice(np.flatnonzero(~group.explained)))
            failures = 0 if found else failures + 1
            if found:
                yield found

    def _check(self, group: "_ActionTrials", rules: Rules) -> None:
        """Count those of the population's most numerous rules that a search would accept."""
        fixed, ones = (
            unpack(words, len(self._weights)) for words in (rules.conditions.fixed, rules.conditions.ones)
        )
        rows = np.flatnonzero((rules.column("error") == 0) & (rules.column("experience") > _FEWEST_LEFT))
        rows = rows[np.argsort(-rules.column("numerosity")[rows], kind="stable")]
        for row in rows[: _MOST_CHECKED // len(self._groups)]:
            places = np.flatnonzero(fixed[row])
            agreeing = np.where(ones[row, places, None], group.with_one[places], group.with_zero[places])
            matched = np.bitwise_and.reduce(agreeing) & group.everything
            others = group.paid_other_than(rules.column("prediction")[row])
            if not (matched & others).any():
                self._accept(group, places.tolist(), matched, others)

    def _accept(self, group: "_ActionTrials", places: list[int], matched: Trials, others: Trials) -> bool:
        """Whether chance is unlikely to give so short a rule so many matches. If so, they are explained."""
        chance, tried = 1 - _count(others) / len(group.rewards), math.comb(len(self._weights), len(places))
        # The trial that a search began from is no evidence.
        if places and not chance ** max(_count(matched) - 1, 0) < math.exp(-math.log(tried) - _DOUBT):
            return False
        group.explained |= unpack(matched[None], len(group.rewards))[0]
        self._weights[places] += _FEWEST_LEFT
        return True

    def _search(self, group: "_ActionTrials", trial: int) -> Proposal | None:
        message, payoff = group.messages[trial], group.rewards[trial]
        agreeing = np.where(message[:, None], group.with_one, group.with_zero)
        others = group.paid_other_than(payoff)
        most_drawn = min(int(math.log2(len(group.rewards) / _FEWEST_LEFT + 1)), len(message))
        likeliest = np.argsort(self._random.exponential(size=len(message)) / self._weights)
        places = likeliest[: self._random.integers(most_drawn + 1)].tolist()
        matched = np.bitwise_and.reduce(agreeing[places]) & group.everything
        while (matched & others).any():
            self._work += 3 * agreeing.size + _OVERHEAD
            if (place := _best_place(agreeing, matched, others)) is None:
                return None
            places.append(place)
            matched &= agreeing[place]
        for place in sorted(places, key=self._weights.__getitem__):
            rest = [other for other in places if other != place]
            wider = np.bitwise_and.reduce(agreeing[rest]) & group.everything
            if not (wider & others).any():
                places, matched = rest, wider
        self._work += 2 * agreeing.size + len(places) * _OVERHEAD
        if not self._accept(group, places, matched, others):
            return None
        condition = np.full(len(message), "#")
        condition[places] = np.where(message[places], "1", "0")
        return Proposal("".join(condition), group.action, float(payoff), int(_count(matched)))


class _ActionTrials:
    """The trials in which one action was taken."""

    def __init__(self, action: int, messages: Flags, rewards: NDArray[np.float64]) -> None:
        self.action, self.messages, self.rewards = action, messages, rewards
        self.with_one, self.with_zero = pack(messages.T), pack(~messages.T)  # a set of trials for each bit
        self.everything = self.with_one[0] | self.with_zero[0]
        self.explained = np.zeros(len(rewards), np.bool_)

    def paid_other_than(self, payoff: float) -> Trials:
        return np.asarray(pack(self.rewards[None] != payoff)[0])

    def interaction(self, most: int) -> NDArray[np.float64]:
        """A z-score for each bit: how strongly its parities with other bits go with a high reward."""
        signs = 1 - 2 * self.messages[:most].astype(np.float32)
        high = self.rewards[:most] > self.rewards.mean()
        share, bits = high.mean(), signs.shape[1]
        if share in (0, 1):
            return np.zeros(bits)
        # These sums are whole numbers, so every machine gets the same ones.
        above, below = ((part.T @ part).astype(np.float64) for part in (signs[high], signs[~high]))
        squares = ((1 - share) * above - share * below) ** 2 / (len(high) * share * (1 - share))
        return np.asarray((squares.sum(axis=1) - (bits - 1)) / math.sqrt(2 * bits))


def _count(trials: Trials) -> Any:
    return np.bitwise_count(trials).sum(axis=-1, dtype=np.int64)


def _best_place(agreeing: Trials, matched: Trials, others: Trials) -> int | None:
    """The bit that most surely lowers the share of other payoffs among the matches, if any does."""
    words = np.flatnonzero(matched)
    narrowed = agreeing[:, words] & matched[words]
    kept, wrong = _count(narrowed), _count(narrowed & others[words])
    gain = (kept * _count(matched & others) / _count(matched) - wrong) / np.sqrt(kept)
    return int(gain.argmax()) if gain.max() > 0 else None

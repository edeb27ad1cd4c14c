"""Life histories of watched rules. When the samples run out, every other one is dropped."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from worlds.bits import Patterns
from xcs_core.engine.classifiers.conditions import set_draft_word, words
from xcs_core.engine.classifiers.membership import NO_SLOT, find_duplicate
from xcs_core.engine.classifiers.state import ClassifierSet
from xcs_core.engine.cloning import clones
from xcs_core.engine.jit.functions import compiled
from xcs_core.engine.jit.structs import Ints, IntTable, Layout, Struct, sparse_zeros
from xcs_core.rules import COLUMNS

SAMPLES = 512
SAMPLE = np.dtype(
    [(name, COLUMNS[name]) for name in ("id", "prediction", "accuracy", "fitness", "numerosity")]
)


class Watches(Struct):
    """The fully general rules, then the user's."""

    fully_general: int
    fixed: IntTable
    ones: IntTable
    actions: Ints
    since: Ints  # the trial after which each was watched
    samples: Annotated[NDArray[np.void], Layout(SAMPLE, 2)]  # sample k is of trial (k + 1) × the interval

    @classmethod
    def of(cls, conditions: Patterns, actions: int) -> "Watches":
        """Watch each of these fully general conditions with each action."""
        rows, each = np.divmod(np.arange(actions * len(conditions)), actions)
        arrays = _arrays(conditions.take(rows), each, since=0)
        return cls(fully_general=len(conditions) * actions, **arrays)

    def alike(self, conditions: Patterns, actions: int) -> list["Watches"]:
        """More of the same size, which take these fully general conditions in turn."""
        fixed, ones = (
            each.astype(np.int64).repeat(actions, axis=0).reshape(-1, *self.fixed.shape)
            for each in (conditions.fixed, conditions.ones)
        )
        return clones(self, len(fixed), shared={"actions"}, fixed=fixed, ones=ones)

    def add(self, conditions: Patterns, actions: list[int], since: int) -> None:
        if not actions:  # or the samples would be copied, and take memory where they were never written
            return
        more = _arrays(conditions, np.array(actions, np.int64), since)
        self.set(**{name: np.concatenate((getattr(self, name), array)) for name, array in more.items()})

    def take_over(self, earlier: "Watches", bits: int) -> None:
        """Go on with the user's watches, and with the histories of the rules that both watch."""
        rules, own = earlier.watched(bits), set(self.watched(bits))
        added = [rule for rule in rules[earlier.fully_general :] if rule not in own]
        self.add(Patterns.parse([text for text, _ in added], bits, "#"), [action for _, action in added], 0)
        for watch, rule in enumerate(self.watched(bits)):
            if rule in rules:
                old = rules.index(rule)
                self.since[watch], self.samples[watch] = earlier.since[old], earlier.samples[old]

    def watched(self, bits: int) -> list[tuple[str, int]]:
        conditions = Patterns(bits, self.fixed.view(np.uint64), self.ones.view(np.uint64)).texts("#")
        return list(zip(conditions, self.actions.tolist(), strict=True))


def _arrays(conditions: Patterns, actions: Ints, since: int) -> dict[str, NDArray[Any]]:
    return {
        "fixed": conditions.fixed.astype(np.int64),
        "ones": conditions.ones.astype(np.int64),
        "actions": actions,
        "since": np.full(len(actions), since),
        "samples": sparse_zeros((len(actions), SAMPLES), SAMPLE),
    }


@compiled
def draft_watched(population: ClassifierSet, watches: Watches, watch: int) -> None:
    population.rules[population.draft].action = watches.actions[watch]
    for word in words(population):
        set_draft_word(population, word, watches.fixed[watch, word], watches.ones[watch, word])


@compiled
def take_samples(population: ClassifierSet, watches: Watches, number: int) -> None:
    for watch in range(len(watches.actions)):
        draft_watched(population, watches, watch)
        slot, sample = find_duplicate(population), watches.samples[watch, number]
        if sample.id:  # Memory that is never written costs nothing.
            sample.id = sample.numerosity = sample.prediction = sample.accuracy = sample.fitness = 0
        if slot != NO_SLOT:
            rule = population.rules[slot]
            sample.id, sample.numerosity = rule.id, rule.numerosity
            sample.prediction, sample.accuracy, sample.fitness = rule.prediction, rule.accuracy, rule.fitness
        if number == SAMPLES - 1:
            for kept in range(SAMPLES // 2):
                watches.samples[watch, kept] = watches.samples[watch, 2 * kept + 1]

"""Recent trials as one sequence of numbered messages."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from xcs_core.engine.codes import BETWEEN_TRIALS

Numbers = NDArray[np.int64]

_REWARD_CLASSES = 16


@dataclass(frozen=True, eq=False)
class StepSequence:
    """Step t takes `actions[t]` from `symbols[t]` to `symbols[t + 1]`. Both ends are between trials.

    The action `choices` is no choice: it stands for the beginning of a trial, or for its being cut off.
    """

    symbols: Numbers
    actions: Numbers
    rewards: NDArray[np.float64]
    choices: int

    def __len__(self) -> int:
        return len(self.actions)

    @cached_property
    def symbol_count(self) -> int:
        return int(self.symbols.max()) + 1

    @cached_property
    def reward_classes(self) -> Numbers:
        """Each reward is a class of its own unless there are many, as with noise. Then they go by rank."""
        values, classes = np.unique(self.rewards, return_inverse=True)
        if len(values) <= _REWARD_CLASSES:
            return np.asarray(classes)
        return np.where(self.rewards == 0, 0, classes * (_REWARD_CLASSES // 4) // len(values) + 1)

    @cached_property
    def _kinds(self) -> tuple[Numbers, Numbers]:
        pairs = self.symbols[:-1] * (self.choices + 1) + self.actions
        keys = (pairs * _REWARD_CLASSES + self.reward_classes) * self.symbol_count + self.symbols[1:]
        _, examples, kinds = np.unique(keys, return_index=True, return_inverse=True)
        return examples, kinds

    @property
    def kinds(self) -> Numbers:
        """For each step. Steps are of one kind if their messages, action and class of reward are the same."""
        return self._kinds[1]

    @property
    def examples(self) -> Numbers:
        """A step of each kind."""
        return self._kinds[0]

    @cached_property
    def times_of(self) -> list[Numbers]:
        """For each symbol, the places where it comes."""
        return np.split(np.argsort(self.symbols, kind="stable"), np.bincount(self.symbols).cumsum()[:-1])

    @cached_property
    def trial_begins(self) -> Numbers:
        """For each step, the one that began its trial."""
        steps = np.arange(len(self))
        return np.maximum.accumulate(np.where(self.symbols[:-1] == BETWEEN_TRIALS, steps, 0))

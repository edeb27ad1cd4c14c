"""Tests against history. A state hides two if what follows it, under an action, depends on what came before.

Chance alone seldom splits one: however much the outcomes scatter, they scatter alike after every past.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

from xcs_core.engine.codes import BETWEEN_TRIALS
from xcs_core.memory.model import HiddenModel
from xcs_core.memory.sequence import Numbers

Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]

FALSE_ALARMS = 1e-3  # the most that one round of tests may split a state by chance
_LANDMARKS = 32
_ROUNDING = 1e-5  # more than any statistic is out by


def _log_chance(sides: Flags, actions: Numbers, outcomes: Numbers) -> float:
    """Of outcomes that differ so much between the sides, by chance: a G-test within each action."""
    statistic, freedom = 0.0, 0
    for sign, classes in ((1, outcomes), (-1, actions)):
        table = np.bincount(2 * classes + sides, minlength=2 * int(classes.max()) + 2).reshape(-1, 2)
        totals = table.sum(axis=1, keepdims=True)
        statistic += 2 * sign * float((table * np.log(np.maximum(table, 1) / np.maximum(totals, 1))).sum())
        freedom += sign * int(np.count_nonzero(totals))
    chance = chdtrc(freedom, max(statistic, 0))
    return math.log(chance) if chance > 0 else -statistic / 2


def _two_sides(pasts: Numbers, actions: Numbers, outcomes: Numbers) -> Flags:
    """Part the pasts along the direction in which their outcomes differ most (correspondence analysis)."""
    width = int(outcomes.max()) + 1
    table = np.bincount(pasts * width + outcomes, minlength=(int(pasts.max()) + 1) * width).reshape(-1, width)
    action_of = np.zeros(width, np.int64)
    action_of[outcomes] = actions
    of_action = action_of[:, None] == np.unique(actions)
    tries, usual = (table @ of_action)[:, of_action.argmax(axis=1)], table.sum(axis=0)
    surprise = (table - tries * usual / tries.sum(axis=0)) / np.sqrt(
        np.outer(table.sum(axis=1) + 1, usual + 1)
    )
    direction = np.linalg.svd(surprise, full_matrices=False)[0][:, 0]
    return np.asarray(direction[pasts] * direction[np.abs(direction).argmax()] > 0)


class _UncertainSteps:
    """Those that took an action whose outcome varies in their state."""

    def __init__(self, model: HiddenModel) -> None:
        sequence, states, self._size = model.sequence, model.states[:-1], len(model.symbol)
        pairs = states * (sequence.choices + 1) + sequence.actions
        events = (states * len(sequence.examples) + sequence.kinds) * self._size + model.states[1:]
        _, examples, outcomes = np.unique(events, return_index=True, return_inverse=True)
        varies = (np.bincount(pairs[examples])[pairs] > 1) & (sequence.symbols[:-1] != BETWEEN_TRIALS)
        self.steps = np.flatnonzero(varies)
        self._states, self._actions = states[varies], sequence.actions[varies]
        self._outcomes, self._pairs = outcomes[varies], pairs[varies]
        # What each outcome, and each state and action, belongs to.
        self._owners = states[examples], np.arange(self._size).repeat(sequence.choices + 1)
        self._freedom, self._without_history = self._by_state(np.zeros(len(self.steps), np.int64))

    def of(self, state: np.intp) -> tuple[Numbers, Numbers, Numbers]:
        """A state's steps, their actions, and their outcomes."""
        own = self._states == state
        return self.steps[own], self._actions[own], np.unique(self._outcomes[own], return_inverse=True)[1]

    def _by_state(self, pasts: Numbers) -> tuple[Floats, Floats]:
        """The free parameters and the log likelihood of the outcomes, if each past has its own chances."""
        totals, span = np.zeros((2, self._size)), int(pasts.max(initial=0)) + 1
        for sign, classes, owners in zip((1, -1), (self._outcomes, self._pairs), self._owners, strict=True):
            cells, counts = np.unique(classes * span + pasts, return_counts=True)
            for total, amounts in zip(totals, (None, counts * np.log(counts)), strict=True):
                total += sign * np.bincount(owners[cells // span], amounts, self._size)
        return totals[0], totals[1]

    def least_log_chances(self, history: Numbers | Flags) -> Floats:
        """By state: a bound on `_log_chance`, since two sides tell no more than all the pasts do.

        Most states fall short of it, and so need no test.
        """
        gains = self._by_state(history[self.steps].astype(np.int64))[1] - self._without_history
        with np.errstate(divide="ignore"):
            return np.where(self._freedom, np.log(chdtrc(self._freedom, 2 * gains + _ROUNDING)), 0.0)

    def count_pasts(self, history: Numbers) -> Numbers:
        span = int(history.max()) + 1
        return np.bincount(np.unique(self._states * span + history[self.steps]) // span, minlength=self._size)


def is_certain(model: HiddenModel) -> bool:
    """Whether each action has one outcome in each state, so that nothing is left to explain."""
    return not len(_UncertainSteps(model).steps)


def split_by_last_step(model: HiddenModel) -> Flags:
    """The steps that should have a new state, by where they came from. None, if the past tells nothing."""
    sequence, states = model.sequence, model.states
    last_step = np.roll(states[:-1] * (sequence.choices + 1) + sequence.actions, 1)
    # A move that is blocked tells little, so the way into the state is tried too.
    entered = np.maximum.accumulate(np.where(np.diff(states[:-1], prepend=-1), np.arange(len(sequence)), 0))
    way_in = last_step[entered]
    histories = (last_step, way_in, way_in // (sequence.choices + 1))
    moved, uncertain = np.zeros(len(states), np.bool_), _UncertainSteps(model)
    least = np.full(len(model.symbol), math.log(FALSE_ALARMS / len(model.symbol) / len(histories)))
    for history in histories:
        # The sides are chosen to differ, so every other way to choose them counts as a test.
        charges = (uncertain.count_pasts(history) - 1) * math.log(2)
        for state in np.flatnonzero((charges > 0) & (uncertain.least_log_chances(history) + charges < least)):
            steps, actions, outcomes = uncertain.of(state)
            names, pasts = np.unique(history[steps], return_inverse=True)
            sides = _two_sides(pasts, actions, outcomes)
            if (chance := _log_chance(sides, actions, outcomes) + charges[state]) < least[state]:
                own = np.flatnonzero(states[:-1] == state)
                least[state], moved[own] = chance, np.isin(history[own], names[pasts[sides]])
    return moved


def split_by_landmark(model: HiddenModel) -> Flags:
    """The steps that follow the most telling landmark in their trial, however long ago it was passed.

    Every state is split by it, since those on the way must carry it. Merging undoes the needless ones.
    """
    sequence, states = model.sequence, model.states
    begins, times = sequence.trial_begins, np.arange(len(sequence))
    pairs = np.unique(begins * len(model.symbol) + states[:-1])
    shares = np.bincount(pairs % len(model.symbol)) / np.count_nonzero(begins == times)
    uncertain = _UncertainSteps(model)
    least, moved = math.log(FALSE_ALARMS / len(model.symbol) / _LANDMARKS), np.zeros(len(states), np.bool_)
    for landmark in np.argsort(np.abs(shares - 0.5), kind="stable")[:_LANDMARKS]:
        passed = np.maximum.accumulate(np.where(states[:-1] == landmark, times, 0)) > begins
        for state in np.flatnonzero(uncertain.least_log_chances(passed) < least):
            steps, actions, outcomes = uncertain.of(state)
            if (chance := _log_chance(passed[steps], actions, outcomes)) < least:
                least, moved[:-1] = chance, passed
    return moved

"""What differs between two populations: their rules, and their policies."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from worlds.solving import tiny
from worlds.support.errors import InputError
from xcs_core.analysis.population import Analysis
from xcs_core.analysis.truth.matching import Indices, distinct
from xcs_core.rules import Rules
from xcs_core.runtime.views import PopulationView
from xcs_core.support.numbers import counted

NOTICEABLE = 0.01  # a relative change of prediction, or an absolute one of fitness


class PolicyChange(NamedTuple):
    state: str  # its id
    before: int | None  # None where no rule matches
    after: int | None
    was_right: bool
    is_right: bool


@dataclass(frozen=True, eq=False)
class Diff:
    """A rule is its condition and action, so that different runs can be compared. The largest come first."""

    born: Rules  # only in B, the second population
    lost: Rules  # only in A, the first
    before: Rules  # the changed rules as they were,
    after: Rules  # and row for row as they are
    unchanged: int
    policy: list[PolicyChange]  # for the states that both worlds have
    related: bool  # B grew out of A, so that rules really were born and lost

    @property
    def summary(self) -> str:
        return self._story if self.related else self._contrast

    @property
    def _mended_and_broken(self) -> tuple[int, int]:
        return (
            sum(change.is_right and not change.was_right for change in self.policy),
            sum(change.was_right and not change.is_right for change in self.policy),
        )

    @property
    def _contrast(self) -> str:
        rules = (
            f"{counted(len(self.lost), 'rule')} only in A and {len(self.born):,} only in B; "
            f"of those in both, {len(self.after):,} differing and {self.unchanged:,} alike."
        )
        if not self.policy:
            return f"{rules} The policy is the same."
        (in_b, in_a), states = self._mended_and_broken, counted(len(self.policy), "state")
        return (
            f"{rules} The greedy move differs in {states}: only A is right in {in_a:,}, only B in {in_b:,}."
        )

    @property
    def _story(self) -> str:
        rules = (
            f"{counted(len(self.born), 'rule')} born, {len(self.lost):,} lost, {len(self.after):,} changed "
            f"and {self.unchanged:,} unchanged."
        )
        if not self.policy:
            return f"{rules} The policy is the same."
        (mended, broken), states = self._mended_and_broken, counted(len(self.policy), "state")
        return f"{rules} The greedy move changed in {states}: {mended:,} put right, {broken:,} gone wrong."


def diff(first: Analysis, second: Analysis) -> Diff:
    before, after = first.view, second.view
    shapes = [(view.problem.bits, view.problem.actions) for view in (before, after)]
    if shapes[0] != shapes[1]:
        one, other = (f"{bits}-bit messages and {counted(actions, 'action')}" for bits, actions in shapes)
        fix = "Choose two from the same world."
        if before.memory or after.memory:
            fix = "A memory adds bits to the message, so choose two with the same world and memory."
        raise InputError(f"The rules cannot be compared: one population has {one}, the other {other}. {fix}")
    old, new = before.rules, after.rules
    keys = [(rules.conditions.fixed, rules.conditions.ones, rules.column("action")) for rules in (old, new)]
    _, kinds = distinct(*map(np.concatenate, zip(*keys, strict=True)))
    _, was, now = np.intersect1d(kinds[: len(old)], kinds[len(old) :], return_indices=True)

    gained = new.column("numerosity")[now] - old.column("numerosity")[was]
    predicted, predicts = tiny.in_proportion(old.column("prediction")[was], new.column("prediction")[now])
    changed = (
        (gained != 0)
        | ~np.isclose(predicted, predicts, rtol=NOTICEABLE, atol=0)
        | ~np.isclose(old.column("fitness")[was], new.column("fitness")[now], rtol=0, atol=NOTICEABLE)
    )
    order = np.flatnonzero(changed)[np.argsort(-np.abs(gained[changed]), kind="stable")]
    return Diff(
        born=_apart_from(new, now),
        lost=_apart_from(old, was),
        before=old.take(was[order]),
        after=new.take(now[order]),
        unchanged=len(now) - len(order),
        policy=_policy_changes(first, second),
        related=_grew_into(before, after, kinds[: len(old)], kinds[len(old) :]),
    )


def _grew_into(before: PopulationView, after: PopulationView, old: Indices, new: Indices) -> bool:
    """They have the same past, and each rule that is old enough was there under the same id.

    `old` and `new` number the pairs of a condition and an action.
    """
    old_ids, new_ids = before.rules.column("id"), after.rules.column("id")
    _, was, now = np.intersect1d(old_ids, new_ids, return_indices=True)
    return (
        before.explore_steps <= after.explore_steps
        and before.curve.agrees_with(after.curve)
        and len(now) == (new_ids <= old_ids.max(initial=0)).sum()
        and bool((old[was] == new[now]).all())
    )


def _apart_from(rules: Rules, rows: Indices) -> Rules:
    rest = np.setdiff1d(np.arange(len(rules)), rows)
    return rules.take(rest[np.argsort(-rules.column("numerosity")[rest], kind="stable")])


def _moves(analysis: Analysis) -> dict[str, tuple[int | None, bool]]:
    states, coverage = analysis.view.problem.states, analysis.coverage
    greedy, wrong = coverage.greedy.tolist(), coverage.wrong.tolist()
    return {
        states[at].id: (None if greedy[at] < 0 else greedy[at], not wrong[at])
        for at in analysis.truth.states.tolist()
    }


def _policy_changes(before: Analysis, after: Analysis) -> list[PolicyChange]:
    old, new = _moves(before), _moves(after)
    return [
        PolicyChange(state, old[state][0], action, old[state][1], right)
        for state, (action, right) in new.items()
        if state in old and old[state] != (action, right)
    ]

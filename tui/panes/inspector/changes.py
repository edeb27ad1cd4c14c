"""The tab that compares the population with an earlier one, or with that of another run."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from rich.text import Text

from tui.columns.changes import Changes
from tui.columns.column import Rows
from tui.panes.inspector import detail
from tui.panes.inspector.tab import InspectorTab
from tui.session.compared import ComparedRun
from tui.session.session import Session
from tui.widgets.diagnosis import key_hints
from tui.widgets.page import Block
from worlds.support.errors import InputError
from worlds.support.text import plain
from xcs_core.analysis import Analysis, PolicyChange, diff
from xcs_core.rules import Classifier
from xcs_core.support.numbers import counted

LISTED_MOVES = 40


class ChangesTab(InspectorTab):
    TITLE = "Changes"
    SORT = "gain", True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._results: WeakKeyDictionary[Analysis, tuple[ComparedRun, Changes | str]] = WeakKeyDictionary()

    def prepare(self, analysis: Analysis) -> None:
        if (other := self.session.compared) is None or self._changes(analysis):
            return
        found: Changes | str = f"A has no {analysis.view.name}."
        try:
            if before := other.analysis(analysis.view.name):
                found = Changes(diff(before, analysis))
        except InputError as error:
            found = str(error)
        self._results[analysis] = other, found

    def _changes(self, analysis: Analysis) -> Changes | str:
        """The changes, or why there are none to show."""
        other, found = self._results.get(analysis, (None, ""))
        return found if other is self.session.compared else ""

    def show(self) -> str:
        changes = self._changes(self.analysis)
        waiting = bool(self.session.compared) and not changes
        if waiting:
            self.session.analyst.request()
        if isinstance(changes, str):
            self.table.empty = "Comparing…" if waiting else "Nothing to compare with."
            self.table.show_rows([], np.zeros(0, int))
            return ""
        columns = changes.columns(self.analysis.view.problem.action_names, self.colours)
        self.table.empty, self.table.lost = "No rule has changed.", "That rule no longer differs"
        self.table.show_rows(columns, changes.ids)
        return counted(len(changes.ids), "change")

    def summary(self) -> Iterator[Block]:
        changes = self._changes(self.analysis)
        if isinstance(changes, str):
            meaning = "picks another run, a snapshot or this moment to compare with."
            hint = key_hints(self.table.app, ("inspector.compare", meaning))
            yield Text.assemble((f"{plain(changes)} " * bool(changes), self.colours.warning), hint)
        elif other := self.session.compared:
            title = f"{other.label}, trial {other.run.trials:,}"
            title = f"Since {title}: " if changes.diff.related else f"A is {title}, and B this run: "
            yield Text.assemble((title, self.colours.heading), changes.diff.summary)

    def detail(self) -> Iterator[Block]:
        yield from self.summary()
        if isinstance(changes := self._changes(self.analysis), str):
            return
        policy = changes.diff.policy
        yield from (self._policy_change(each, changes.diff.related) for each in policy[:LISTED_MOVES])
        if len(policy) > LISTED_MOVES:
            yield Text(f"  and {len(policy) - LISTED_MOVES:,} more")
        if rule := self.rule:
            yield Text()
            yield from detail.describe(
                self.table.app, self.analysis, rule, not changes.is_lost[self.table.row]
            )

    def _policy_change(self, change: PolicyChange, related: bool) -> Text:
        world, colours = self.analysis.view.problem, self.colours
        before, after = (
            "none" if each is None else world.action_name(each) for each in (change.before, change.after)
        )
        if not related:
            marks = ("✓" if right else "✗" for right in (change.was_right, change.is_right))
            return Text(plain(f"  state {change.state}: A {next(marks)} {before}, B {next(marks)} {after}"))
        sign = ("  ✓ ", colours.good) if change.is_right else ("  ✗ ", colours.bad)
        return Text.assemble(sign, plain(f"state {change.state}: action {before} → {after}"))

    def export(self, analysis: Analysis, rows: Rows) -> dict[str, list[Any]]:
        if isinstance(changes := self._changes(analysis), str):
            return {}
        columns = {"condition": changes.rules.column("condition")} | changes.values
        return {name: values[rows].tolist() for name, values in columns.items()}

    @property
    def rule(self) -> Classifier | None:
        changes = self._changes(self.analysis)
        return None if isinstance(changes, str) or self.table.row is None else changes.rules[self.table.row]

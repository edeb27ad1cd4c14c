"""Rules and coverage as plain columns, for tables, JSON and spreadsheets."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

import numpy as np

from worlds.solving import tiny
from worlds.support.text import csv_text, spreadsheet_row
from xcs_core.analysis.population import Analysis
from xcs_core.analysis.query import COLUMNS, PAYOFFS
from xcs_core.analysis.truth.matching import Indices
from xcs_core.analysis.verdicts import Verdict
from xcs_core.rules import Rules
from xcs_core.runtime.curves import History
from xcs_core.spec import SEGMENTS_FROM, SOURCE_FIELD, SegmentSource

Table = dict[str, list[Any]]


def classifier_table(rules: Rules) -> Table:
    return {name: values.tolist() for name, values in rules.columns().items()}


def rule_table(analysis: Analysis, rows: Indices) -> Table:
    """These rules, with every column that a query can name."""
    table = classifier_table(analysis.view.rules.take(rows))
    table |= {name: analysis.column(name)[rows].tolist() for name in COLUMNS if name not in table}
    table["verdict"] = [str(Verdict(verdict)) for verdict in table["verdict"]]
    return table


def live_cells(analysis: Analysis) -> Indices:
    """For each row of the coverage table: its state times the number of actions, plus its action."""
    return np.flatnonzero(analysis.truth.live.repeat(analysis.view.problem.actions))


def coverage_table(analysis: Analysis) -> Table:
    """A row for each action of each state where a move is made."""
    view, coverage = analysis.view, analysis.coverage
    cells = states, actions = np.divmod(live_cells(analysis), view.problem.actions)
    measures = ("prediction", "payoff", "error", "covered", "micro", "macro")
    conditions = view.rules.condition_texts
    return {
        "state": [view.problem.states[state].id for state in states],
        "message": [view.problem.states[state].message for state in states],
        "action": actions.tolist(),
        **{name: getattr(coverage, name)[cells].tolist() for name in measures},
        "dominance": analysis.dominance[cells].tolist(),
        "greedy": (coverage.greedy[states] == actions).tolist(),
        "optimal": view.solution.optimal[cells].tolist(),
        "right": coverage.right[cells].tolist(),
        "wrong_move": coverage.wrong[states].tolist(),
        "most_numerous": [conditions[row] if row >= 0 else "" for row in coverage.most_numerous[cells]],
    }


def wrong_move_table(analysis: Analysis) -> Table:
    """Exploit decisions and how many were wrong, by state: since the start, and lately."""
    view, states = analysis.view, analysis.truth.states
    counts = ("visits", "wrong_moves", "recent_visits", "recent_wrong_moves")
    return {
        "state": [view.problem.states[state].id for state in states],
        **{name: getattr(view, name)[states].tolist() for name in counts},
    }


def history_table(histories: Iterable[History]) -> Table:
    """Every sample of these life histories."""
    table: Table = {field.name: [] for field in fields(History)}
    for history in histories:
        for name, values in table.items():
            values += np.broadcast_to(getattr(history, name), len(history.trial)).tolist()
    return table


def take(table: Table, rows: Indices) -> Table:
    chosen = rows.tolist()
    return {name: [values[row] for row in chosen] for name, values in table.items()}


def records(table: Table) -> list[dict[str, Any]]:
    return [dict(zip(table, row, strict=True)) for row in _rows(table)]


def to_csv(table: Table, segments: SegmentSource | None = None) -> str:
    """Where the run's segments came from the exact answer, a last column says so."""
    if segments == "suggested":
        table = table | {SOURCE_FIELD: [SEGMENTS_FROM[segments]] * len(next(iter(table.values())))}
    return csv_text([list(table), *map(spreadsheet_row, _rows(table))])


def _rows(table: Table) -> Iterable[tuple[Any, ...]]:
    """As they leave the program, with a tiny payoff as its true number."""
    columns = (map(tiny.exported, values) if name in PAYOFFS else values for name, values in table.items())
    return zip(*columns, strict=True)

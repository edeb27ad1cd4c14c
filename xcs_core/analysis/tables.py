"""Rules and coverage as plain columns, for tables, JSON and spreadsheets."""

import csv
import io
import math
from typing import Any

import numpy as np

from worlds.text import spreadsheet_cell
from xcs_core.analysis.matching import Indices
from xcs_core.analysis.population import Analysis
from xcs_core.analysis.query import COLUMNS
from xcs_core.analysis.verdicts import Verdict
from xcs_core.rules import Origin

Table = dict[str, list[Any]]


def rule_table(analysis: Analysis, rows: Indices) -> Table:
    """These rules, with every column that a query can name."""
    table: Table = {name: analysis.column(name)[rows].tolist() for name in COLUMNS}
    table["verdict"] = [str(Verdict(verdict)) for verdict in table["verdict"]]
    table["origin"] = [Origin(origin).name.lower() for origin in table["origin"]]
    return table


def coverage_table(analysis: Analysis) -> Table:
    """A row for each action of each state where a move is made."""
    view, coverage = analysis.view, analysis.coverage
    cells = states, actions = np.nonzero(np.broadcast_to(coverage.live[:, None], coverage.payoff.shape))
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
        "most_numerous": [conditions[row] if row >= 0 else None for row in coverage.most_numerous[cells]],
    }


def records(table: Table) -> list[dict[str, Any]]:
    return [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]


def to_csv(table: Table) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(table)
    writer.writerows([_cell(value) for value in row] for row in zip(*table.values(), strict=True))
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, float) and math.isnan(value):
        return None
    return spreadsheet_cell(value) if isinstance(value, str) else value

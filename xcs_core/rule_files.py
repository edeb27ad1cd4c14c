"""Populations as text: CSV in and out, and the files of xcslib, xcspp and Lanzi in."""

import csv
import io
import math
import re
import warnings
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worlds.bits import Patterns, words_for
from worlds.io.files import beginning_of
from worlds.io.kinds import RULES, reading
from worlds.solving import tiny
from worlds.support import limits
from worlds.support.errors import InputError, InputWarning, suggestion
from worlds.support.text import first_few, plain
from xcs_core.analysis.tables import Table, classifier_table, to_csv
from xcs_core.rule_layouts import FIELDS, POPULATION, rule_rows
from xcs_core.rules import ORIGINS, Classifier, Rules
from xcs_core.spec import SOURCE_FIELD, SegmentSource
from xcs_core.support.plain_csv import blocks
from xcs_core.support.spreadsheet_numbers import decimal_mark, read_number

USUAL_RANGE = 1000.0  # what xcslib and xcspp pay
_NEEDED = (POPULATION, "condition", "action")  # any other cell may be empty
_WORDS = {
    "origin": {name.encode(): origin for name, origin in ORIGINS.items()},
    "action": {
        b"%d" % action: action for action in range(limits.ACTIONS)
    },  # a leading zero would mean binary
}


def rules_csv(*populations: Rules, segments: SegmentSource | None = None) -> str:
    """Every field of every rule. A condition that a spreadsheet would take for a number begins with `'`."""
    table: Table = {name: [] for name in (FIELDS if len(populations) > 1 else Classifier._fields)}
    for number, rules in enumerate(populations):
        columns = classifier_table(rules)
        columns[POPULATION] = [number] * len(rules)
        for name, column in table.items():
            column += columns[name]
    return to_csv(table, segments)


def read_rules(path: str | Path, payoff_range: float = USUAL_RANGE) -> Rules:
    """The one population in a file. Errors that it gives in reward units are divided by `payoff_range`."""
    first, *others = read_populations(path, payoff_range)
    if others:
        raise InputError(f"{plain(str(path))} holds {len(others) + 1} populations. Use read_populations.")
    return first


def read_populations(path: str | Path, payoff_range: float = USUAL_RANGE) -> list[Rules]:
    # Whatever can be exported must come back, and only a hierarchy has rules enough to pass the limits.
    with reading(path, RULES, any_size=beginning_of(path).startswith(",".join(FIELDS))) as text:
        return parse_populations(text, payoff_range)


def parse_populations(text: str, payoff_range: float = USUAL_RANGE) -> list[Rules]:
    """Columns may be in any order. Only `condition` and `action` are needed. A warning names unknown ones."""
    if not 0 < payoff_range < math.inf:
        raise InputError(f"payoff_range must be the span of the rewards, above 0, not {payoff_range!r}.")
    with suppress(ValueError, KeyError):
        return _as_exported(text)
    limits.require_within(max(text.count("\n"), text.count("\r")), limits.RULE_FILE_LINES, "lines")
    lines = io.StringIO(text, newline="").readlines()
    try:
        rows, errors_in_rewards, ignored = rule_rows(lines)
    except csv.Error as error:
        raise InputError(f"This is not CSV ({error}). Look for a quote that is never closed.") from None
    if not rows:
        raise InputError("There are no rules in it.")
    cells = {cell for _, row in rows for cell in row.values()}
    mark = decimal_mark(cells)
    if mark is None and ";" not in text and not any("," in cell for cell in cells):
        mark = "."  # nothing hints at a country that writes a decimal comma
    populations: defaultdict[int, dict[int, Classifier]] = defaultdict(dict)
    for line, row in rows:
        values = {
            name: _value(name, cell, mark, line) for name, cell in row.items() if cell or name in _NEEDED
        }
        if errors_in_rewards and "error" in values:
            values["error"] /= payoff_range
        number = values.pop(POPULATION, 0)
        populations[number][line] = Classifier(**values)
    read = [_rules(populations[number]) for number in sorted(populations)]
    if ignored:
        names = first_few([repr(heading[:40]) for heading in ignored], 12)
        warnings.warn(f"These columns of the rules were ignored: {names}.", InputWarning, stacklevel=2)
    return read


def _as_exported(text: str) -> list[Rules]:
    """A clean file in our own layout, read by columns. Any other raises ValueError or KeyError."""
    top = re.match(r"([a-z_,]+)\r?\n(.*)", text)
    header, lines = top[1].split(",") if top else [], text.count("\n") + (not text.endswith("\n"))
    if (
        not top
        or not {"condition", "action"} <= {*header} <= {*FIELDS, SOURCE_FIELD}
        or lines > limits.POPULATION + 1
    ):
        raise ValueError
    bits = len(dict(zip(header, top[2].strip().split(","), strict=True))["condition"].removeprefix("'"))
    if rule_rows([top[1]]).errors_in_rewards or not 0 < bits <= limits.MESSAGE_BITS:
        raise ValueError
    table = np.repeat(Rules.of([Classifier("#", 0)], 1).table, lines)
    fixed, ones = np.zeros((2, lines, words_for(bits)), np.uint64)
    numbers, rows = np.zeros(lines, np.int64), slice(0, 0)
    words = {"condition": bits + 2, "action": 8, "origin": 20, SOURCE_FIELD: 1}
    for block in blocks(text, top.start(2), header, words):
        rows = slice(rows.stop, rows.stop + len(block))
        texts = [cell.decode().removeprefix("'") for cell in block["condition"].tolist()]
        conditions = Patterns.parse(texts, bits, wildcard="#")
        fixed[rows], ones[rows] = conditions.fixed, conditions.ones
        for name in {*header} - {"condition", SOURCE_FIELD}:
            (numbers if name == POPULATION else table[name])[rows] = _clean_column(name, block[name])
    rules, numbers = Rules(Patterns(bits, fixed, ones), table).take(slice(rows.stop)), numbers[: rows.stop]
    present = np.unique(numbers)
    return [rules] if len(present) == 1 else [rules.take(numbers == number) for number in present]


def _clean_column(name: str, cells: NDArray[Any]) -> NDArray[Any]:
    if name in _WORDS:
        return np.array(list(map(_WORDS[name].__getitem__, cells.tolist())))
    whole = Classifier.__annotations__.get(name) is not float
    if not np.isfinite(cells).all() or (whole and not (np.clip(cells, 0, 2**53).round() == cells).all()):
        raise ValueError
    return cells


def _value(name: str, cell: str, mark: str | None, line: int) -> Any:
    if name == "condition":
        return cell.removeprefix("'").removeprefix('="').removesuffix('"').replace(" ", "")
    if name == "origin" and not cell.isdecimal():
        if cell.lower() not in ORIGINS:
            raise InputError(f"Line {line}: there is no origin {cell[:40]!r}. {suggestion(cell, ORIGINS)}")
        return ORIGINS[cell.lower()]
    number = read_number(cell, mark, tiny.parse if name == "prediction" else float)
    whole = Classifier.__annotations__.get(name) is not float
    most = len(ORIGINS) - 1 if name == "origin" else 2**53
    if not math.isfinite(number) or (whole and not (number.is_integer() and 0 <= number <= most)):
        kind = "a whole number, 0 or more" if whole else "a finite number"
        if math.isnan(number) and math.isfinite(read_number(cell, ".")):
            kind = "unambiguous: write it without a thousands separator, or with a fourth decimal place"
        raise InputError(f"Line {line}: {name} is {cell[:40]!r}, and should be {kind}.")
    return int(number) if whole else number


def _rules(by_line: dict[int, Classifier]) -> Rules:
    bits = max(len(rule.condition) for rule in by_line.values())
    limits.require_within(bits, limits.MESSAGE_BITS, "symbols in a condition")
    for line, rule in by_line.items():
        if rule.condition.strip("01#") or not rule.condition:
            raise _bad_condition(line, rule.condition, "should be written with 0, 1 and #")
    for line, rule in by_line.items():
        if len(rule.condition) < bits:
            raise _bad_condition(
                line, rule.condition, f"has {len(rule.condition)} symbols, and others have {bits}"
            )
    return Rules.of(list(by_line.values()), bits)


def _bad_condition(line: int, condition: str, fault: str) -> InputError:
    text = f"Line {line}: the condition {condition[:80]!r} {fault}."
    if math.isfinite(read_number(condition, ".")):
        text += (
            " A spreadsheet may have taken it for a number, and dropped its leading zeros or rounded it."
            " Go back to the first file, and keep a ' before such conditions or import the column as text."
        )
    return InputError(text)

"""The rows of a rule file, in our own layout or in that of xcslib, xcspp or Lanzi's lists."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import dropwhile
from typing import NamedTuple

from worlds.support.errors import InputError
from xcs_core.rules import Classifier
from xcs_core.spec import SOURCE_FIELD

POPULATION = "population"  # the column that numbers a hierarchy's populations, from 0
FIELDS = (POPULATION, *Classifier._fields)
Row = tuple[int, dict[str, str]]  # a line's number, and its cells by field

_XCSLIB = (
    *("id", "condition", "action", "prediction", "error", "fitness"),
    *("action_set_size", "experience", "numerosity"),
)
_XCSLIB_STAMP = "creation_time_stamp"  # the first of the columns that later releases add
_XCSLIB_WIDTHS = (len(_XCSLIB), len(_XCSLIB) + 4)
_XCSPP = {
    "epsilon": "error",
    "f": "fitness",
    "exp": "experience",
    "ts": "ga_time",
    "as": "action_set_size",
    "n": "numerosity",
    "acc": "accuracy",
}


class RuleRows(NamedTuple):
    rows: list[Row]  # with actions in decimal
    errors_in_rewards: bool = False  # and not as fractions of the payoff range
    ignored: tuple[str, ...] = ()  # headings


def rule_rows(lines: list[str]) -> RuleRows:
    """The rows under the header, whatever stands above it. With none, the first rule tells the layout."""
    for top, line in enumerate(lines):
        for delimiter in ",;\t" if "condition" in line.lower() else "":
            headings = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            names = {*map(_field, headings)}
            if "condition" in names and names - {"condition", ""}:
                return _with_header(lines, top, headings, delimiter)
    body = list(dropwhile(lambda numbered: _is_title(*numbered, len(lines)), enumerate(lines, 1)))
    if body and _is_xcslib_row(body[0][1]):
        return RuleRows(_in_decimal(list(_xcslib_dump(body)), unpadded=True), errors_in_rewards=True)
    return RuleRows(list(_lanzi(body)))


def _field(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().lower())


def _with_header(lines: list[str], top: int, headings: list[str], delimiter: str) -> RuleRows:
    header = list(map(_field, headings))
    is_xcspp = "epsilon" in header and "error" not in header
    is_xcslib = tuple(filter(None, header)) == _XCSLIB or _XCSLIB_STAMP in header
    fields = [_XCSPP.get(name, name) for name in header] if is_xcspp else header
    _check_header(fields, top + 1)
    width, rows = max(place for place, name in enumerate(header, 1) if name), []
    reader = csv.reader(lines[top + 1 :], delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        cells, line = [cell.strip() for cell in row], top + 1 + reader.line_num
        if not any(cells) or ("condition" in map(str.lower, cells) and list(map(_field, cells)) == header):
            continue
        if len(cells) < width or any(cells[width:]):
            raise InputError(
                f"Line {line} has {len(cells)} cells, but the header has {width}. Mend or delete it."
            )
        rows.append((line, {name: cell for name, cell in zip(fields, cells, strict=False) if name in FIELDS}))
    ignored = (
        text.strip()
        for text, name in zip(headings, fields, strict=True)
        if name not in ("", SOURCE_FIELD, *FIELDS)
    )
    return RuleRows(_in_decimal(rows, unpadded=is_xcslib), is_xcspp or is_xcslib, tuple(ignored))


def _check_header(fields: list[str], line: int) -> None:
    missing = [name for name in FIELDS if name not in fields]
    for name, times in Counter(fields).items():
        if name in FIELDS and times > 1:
            raise InputError(f"Line {line}: there are {times} columns named {name!r}. Keep one.")
        if name not in FIELDS and (near := get_close_matches(name[:40], missing, 1, cutoff=0.85)):
            raise InputError(f"Line {line}: there is no column {name[:40]!r}. Did you mean {near[0]!r}?")
    if "action" in missing:
        raise InputError(f"Line {line}: the header has no column 'action'. Add one.")


def _in_decimal(rows: list[Row], unpadded: bool) -> list[Row]:
    """Actions are binary if all are of 0 and 1, and a leading zero or the layout says so.

    xcslib writes them in binary or in decimal, as it was built, and a spreadsheet drops their zeros.
    """
    digits = {text: text.removeprefix("'") for text in {row["action"] for _, row in rows}}
    binary = all(re.fullmatch("[01]{1,31}", each) for each in digits.values())
    if binary and (unpadded or any(re.match("0.", each) for each in digits.values())):
        for _, row in rows:
            row["action"] = str(int(digits[row["action"]], 2))
    return rows


def _is_title(number: int, line: str, last: int) -> bool:
    text = line.strip()
    is_rule = text.count("\t") >= 2 or re.match(r"[\"']?[01#]+\W+\d", text) or _is_xcslib_row(text)
    return not is_rule and number < last


def _cells(line: str) -> list[str]:
    """Between tabs or, if it has none, between spaces."""
    return [cell.strip() for cell in line.replace('"', "").strip().split("\t" if "\t" in line else None)]


def _is_xcslib_row(line: str) -> bool:
    cells = _cells(line)
    return len(cells) in _XCSLIB_WIDTHS and bool(re.fullmatch(r"'?[01#]+ '?\d+", " ".join(cells[1:3])))


def _xcslib_dump(lines: list[tuple[int, str]]) -> Iterator[Row]:
    """Later releases add time stamps after these nine columns."""
    for line, text in lines:
        if any(cells := _cells(text)):
            if len(cells) not in _XCSLIB_WIDTHS:
                raise InputError(
                    f"Line {line} has {len(cells)} cells, not {len(_XCSLIB)}. Mend or delete it."
                )
            yield line, dict(zip(_XCSLIB, cells, strict=False))


def _lanzi(lines: list[tuple[int, str]]) -> Iterator[Row]:
    for line, text in lines:
        match text.replace('"', "").split(maxsplit=2):
            case []:
                continue
            case [condition, action, payoff] if len(action) < 32 and not action.strip("01"):
                yield (
                    line,
                    {"condition": condition, "action": str(int(action, 2)), "prediction": payoff.strip()},
                )
            case _:
                raise InputError(
                    f"Line {line} is not a condition, an action in binary and a payoff, with tabs between. "
                    "For CSV, begin with a header that has the columns condition and action."
                )

"""The one language for filtering and sorting rules."""

import math
import operator
import re
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worlds.errors import InputError, suggestion
from xcs_core.analysis.matching import Flags, Indices, symbols
from xcs_core.analysis.population import Analysis
from xcs_core.analysis.verdicts import Verdict
from xcs_core.rules import Classifier, Origin

COLUMNS = (*Classifier._fields, "verdict", "states", "vote", "payoff_min", "payoff_max", "wildcards")
HELP = """\
action=1  state=3,4  state=0-7   an action; rules that match any of these states
00*#**                           a condition, with * for any symbol
over-general  optimal  dominant  a verdict; the dominant classifiers
[M]  [A]                         the current match set or action set
numerosity>10  vote>=50%         any column, with < <= = != >= >
!optimal                         the opposite; all terms must hold"""

Sets = Mapping[str, Collection[int] | NDArray[np.integer[Any]]]

_VERDICTS = {str(verdict): verdict for verdict in Verdict}
_ORIGINS = {origin.name.lower(): origin for origin in Origin}
_SYMBOLS = {"p": "prediction", "f": "fitness", "n": "numerosity", "as": "action_set_size", "a": "action"}
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_VALUE = r"""(?:"[^"]*"|[^\s,"]+)"""
_TERM = re.compile(
    rf"(?P<no>!?)(?:(?P<name>[\w-]{{1,40}})\s*(?P<sign>[<>!=]=|[<>=:])\s*(?P<values>{_VALUE}(?:,\s*{_VALUE})*)"
    r"|(?P<word>\S+))"
)


def select(
    analysis: Analysis, filter: str = "", sort: str = "-numerosity", sets: Sets | None = None
) -> Indices:
    """The rows of the rules that pass the filter, in order. `sets` gives the ids in [M] and [A] by letter.

    `sort` lists columns with commas; a leading - puts the largest first. Ties keep their order by id.
    """
    kept = np.ones(len(analysis.view.rules), np.bool_)
    for term in _TERM.finditer(filter):
        if term["word"]:
            passes = _word(analysis, term["word"], sets or {})
        else:
            values = [value.strip('"') for value in re.findall(_VALUE, term["values"])]
            passes = _comparison(analysis, term["name"], term["sign"], values)
        kept &= ~passes if term["no"] else passes
    rows = np.flatnonzero(kept)
    keys = [_sort_key(analysis, name, rows) for name in sort.replace(",", " ").split()]
    return rows[np.lexsort([analysis.column("id")[rows], *reversed(keys)])]


def _choose(word: str, known: Collection[str], what: str) -> str:
    """The known word, or the only one that starts so. Case, - and _ make no difference."""
    spelt = {re.sub("[-_]", "", name): name for name in known}
    bare = re.sub("[-_]", "", word.lower())
    fitting = (
        [spelt[bare]] if bare in spelt else [name for key, name in spelt.items() if key.startswith(bare)]
    )
    if len(fitting) == 1:
        return fitting[0]
    if bare and fitting:
        raise InputError(f"{word[:40]!r} could be {' or '.join(fitting)}.")
    raise InputError(f"There is no {what} {word[:40]!r}. {suggestion(word.lower(), known)}")


def _column(name: str, *others: str) -> str:
    return _SYMBOLS.get(name.lower()) or _choose(name, (*COLUMNS, *others), "column")


def _sort_key(analysis: Analysis, word: str, rows: Indices) -> NDArray[Any]:
    name = _column(word.lstrip("+-"))
    values = analysis.column(name)[rows]
    if name == "condition":
        values = np.unique(values, return_inverse=True)[1]
    return -values if word.startswith("-") else values


def _word(analysis: Analysis, word: str, sets: Sets) -> Flags:
    if not word.strip("01#*"):
        return _pattern(analysis, word)
    if word.upper() in ("[M]", "[A]"):
        if (ids := sets.get(word[1].upper())) is None:
            raise InputError(
                f"There is no {word.upper()} here: it exists only after a step in the workbench."
            )
        return np.isin(analysis.column("id"), list(ids))
    if re.search("[<>=:]", word):
        raise InputError(f"{word[:40]!r} is not a whole comparison. Write one like numerosity>10.")
    if word.lower() in COLUMNS:
        raise InputError(f"{word} needs something to be compared with, as in numerosity>10 or action=1.")
    name = _choose(word, (*_VERDICTS, "dominant"), "filter")
    return analysis.dominant_mask if name == "dominant" else np.asarray(analysis.verdicts == _VERDICTS[name])


def _pattern(analysis: Analysis, pattern: str) -> Flags:
    conditions = analysis.view.rules.conditions
    if len(pattern) != conditions.bits or pattern.strip("01#*"):
        raise InputError(
            f"The pattern {pattern[:40]!r} should be {conditions.bits} symbols, each 0, 1, # or * for any."
        )
    wanted = np.array(["01#*".index(symbol) for symbol in pattern], np.uint8)
    return np.asarray(((symbols(conditions) == wanted) | (wanted == 3)).all(axis=1))


def _comparison(analysis: Analysis, word: str, sign: str, values: list[str]) -> Flags:
    name = _column(word, "state")
    if sign not in _ORDERS:
        passes = np.logical_or.reduce([_equal(analysis, name, value) for value in values])
        return np.asarray(~passes if sign == "!=" else passes)
    if name in ("state", "condition", "verdict", "origin"):
        raise InputError(f"{name} has no order. Use = or !=.")
    return np.asarray(_ORDERS[sign](analysis.column(name), _number(name, ",".join(values))))


def _equal(analysis: Analysis, name: str, value: str) -> Flags:
    world = analysis.view.problem
    match name:
        case "condition":
            return _pattern(analysis, value)
        case "state":
            return analysis.reach.by_rule(np.logical_or, _states(analysis, value)[analysis.reach.states])
        case "verdict":
            wanted: float = _VERDICTS[_choose(value, _VERDICTS, name)]
        case "origin":
            wanted = _ORIGINS[_choose(value, _ORIGINS, name)]
        case "action":
            actions = {str(action): action for action in range(world.actions)}
            actions = {text.lower(): action for action, text in enumerate(world.action_names)} | actions
            if value.lower() not in actions:
                raise InputError(f"There is no action {value[:40]!r}. {suggestion(value.lower(), actions)}")
            wanted = actions[value.lower()]
        case _:
            wanted = _number(name, value)
    column = analysis.column(name)
    # Tables show four digits, and what they show should be found.
    return np.isclose(column, wanted, rtol=5e-4 if column.dtype.kind == "f" else 0, atol=0)


def _states(analysis: Analysis, value: str) -> Flags:
    """A state by its id, or all those from one to another in the world's order."""
    index = analysis.view.problem.index
    ends = [value] if value in index else re.split("[-–]", value, maxsplit=1)
    for end in ends:
        if end not in index:
            raise InputError(f"There is no state {end[:40]!r}. {suggestion(end, index)}")
    chosen = np.zeros(len(index), np.bool_)
    chosen[min(map(index.__getitem__, ends)) : max(map(index.__getitem__, ends)) + 1] = True
    return chosen


def _number(name: str, text: str) -> float:
    try:
        value = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        value = math.nan
    if math.isnan(value):
        raise InputError(f"{name} is compared with a number such as 1000 or 0.5, not with {text[:40]!r}.")
    return value

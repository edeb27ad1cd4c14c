"""The one language for filtering and sorting rules, and the other tables."""

import math
import operator
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worlds.bits import Patterns
from worlds.model import World
from worlds.solving import tiny
from worlds.support.errors import InputError, suggestion
from xcs_core.analysis.population import Analysis
from xcs_core.analysis.truth.matching import Flags, Indices, symbols
from xcs_core.analysis.verdicts import Verdict
from xcs_core.rules import ORIGINS, Classifier

COLUMNS = (*Classifier._fields, "verdict", "states", "vote", "payoff_min", "payoff_max", "wildcards")
HELP = """\
action=1  state=3,4  state=0-7   an action; rules that match any of these states
00*#**                           a condition, with * for any symbol
over-general  optimal  dominant  a verdict; the dominant classifiers
[M]  [A]                         the current match set or action set
numerosity>10  vote>=50%         any column, with < <= = != >= >
!optimal                         the opposite; all terms must hold"""

Sets = Mapping[str, Collection[int] | NDArray[np.integer[Any]]]

_VERDICTS: dict[str, int] = {str(verdict): verdict for verdict in Verdict}
_TRUTHS: dict[str, int] = {"false": 0, "true": 1}
PAYOFFS = ("prediction", "payoff", "payoff_min", "payoff_max")  # the columns that may be tiny
_SYMBOLS = {"p": "prediction", "f": "fitness", "n": "numerosity", "as": "action_set_size", "a": "action"}
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_VALUE = r"""(?:"[^"]*"|[^\s,"]+)"""
_TERM = re.compile(
    rf"(?P<no>!?)(?:(?P<name>[\w-]{{1,40}})\s*(?P<sign>[<>!=]=|[<>=:])\s*(?P<values>{_VALUE}(?:,\s*{_VALUE})*)"
    r"|(?P<word>\S+))"
)


@dataclass(frozen=True)
class _Subject:
    """What a query asks about."""

    world: World
    columns: Collection[str]
    column: Callable[[str], NDArray[Any]]
    in_states: Callable[[Flags], Flags]
    words: Collection[str]  # that stand alone as terms
    word: Callable[[str], Flags]
    order: NDArray[Any]  # of ties
    conditions: Patterns | None = None
    sets: Sets | None = None


def select(
    analysis: Analysis, filter: str = "", sort: str = "-numerosity", sets: Sets | None = None
) -> Indices:
    """The rows of the rules that pass the filter, in order. `sets` gives the ids in [M] and [A] by letter.

    `sort` lists columns with commas; a leading - puts the largest first. Ties keep their order by id.
    """
    rules = _Subject(
        world=analysis.view.problem,
        columns=COLUMNS,
        column=analysis.column,
        in_states=lambda chosen: analysis.by_rule(
            lambda matches: matches.by_rule(np.logical_or, chosen[matches.states])
        ),
        words=(*_VERDICTS, "dominant"),
        word=lambda word: (
            analysis.verdicts == _VERDICTS[word] if word in _VERDICTS else analysis.dominant_mask
        ),
        order=analysis.column("id"),
        conditions=analysis.view.rules.conditions,
        sets=sets,
    )
    return _select(rules, filter, sort)


def select_from(world: World, table: dict[str, list[Any]], filter: str = "", sort: str = "") -> Indices:
    """The same for any other table. Its columns of true and false are terms by themselves."""
    columns = {name: np.array(values) for name, values in table.items()}
    if "state" in table:
        columns["state"] = np.array([world.index[state] for state in table["state"]], np.intp)
    conditions = (
        Patterns.parse(table["condition"], world.bits, wildcard="#") if "condition" in table else None
    )
    subject = _Subject(
        world=world,
        columns=columns,
        column=columns.__getitem__,
        in_states=lambda chosen: chosen[columns["state"]],
        words=[name for name, values in columns.items() if values.dtype == np.bool_],
        word=columns.__getitem__,
        order=np.arange(len(next(iter(table.values())))),
        conditions=conditions,
    )
    return _select(subject, filter, sort)


def _select(subject: _Subject, filter: str, sort: str) -> Indices:
    kept = np.ones(len(subject.order), np.bool_)
    for term in _TERM.finditer(filter):
        if term["word"]:
            passes = _word(subject, term["word"])
        else:
            values = [value.strip('"') for value in re.findall(_VALUE, term["values"])]
            passes = _comparison(subject, term["name"], term["sign"], values)
        kept &= ~passes if term["no"] else passes
    rows = np.flatnonzero(kept)
    keys = [_sort_key(subject, name, rows) for name in sort.replace(",", " ").split()]
    return rows[np.lexsort([subject.order[rows], *reversed(keys)])]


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
    raise InputError(f"There is no {what} {word[:40]!r}. {suggestion(word, known)}")


def _column(subject: _Subject, word: str, *others: str) -> str:
    known = dict.fromkeys((*subject.columns, *others))
    symbol = _SYMBOLS.get(word.lower(), "")
    return symbol if symbol in known else _choose(word, known, "column")


def _sort_key(subject: _Subject, word: str, rows: Indices) -> NDArray[Any]:
    values = subject.column(_column(subject, word.lstrip("+-")))[rows]
    if values.dtype.kind in "Ub":
        values = np.unique(values, return_inverse=True)[1]
    return -values if word.startswith("-") else values


def _word(subject: _Subject, word: str) -> Flags:
    if subject.conditions is not None and word[0] in "01#*":
        return _pattern(subject.conditions, word)
    if word.upper() in ("[M]", "[A]"):
        if (ids := (subject.sets or {}).get(word[1].upper())) is None:
            raise InputError(
                f"There is no {word.upper()} here: it exists only after a step in the workbench."
            )
        return np.isin(subject.column("id"), list(ids))
    if re.search("[<>=:]", word) or (word.lower() in subject.columns and word.lower() not in subject.words):
        raise InputError(f"{word[:40]!r} is not a whole comparison. Write one like numerosity>10.")
    if not subject.words:
        raise InputError(f"There is no filter {word[:40]!r}. Compare a column: {', '.join(subject.columns)}.")
    return subject.word(_choose(word, subject.words, "filter"))


def _pattern(conditions: Patterns, pattern: str) -> Flags:
    if len(pattern) != conditions.bits or pattern.strip("01#*"):
        raise InputError(
            f"The pattern {pattern[:40]!r} should be {conditions.bits} symbols, each 0, 1, # or * for any."
        )
    wanted = np.array(["01#*".index(symbol) for symbol in pattern], np.uint8)
    return np.asarray(((symbols(conditions) == wanted) | (wanted == 3)).all(axis=1))


def _comparison(subject: _Subject, word: str, sign: str, values: list[str]) -> Flags:
    name = _column(subject, word, *["state"] * ("states" in subject.columns))
    if name == "state":
        values = _state_ids(subject.world, values)
    if sign not in _ORDERS:
        passes = np.logical_or.reduce([_equal(subject, name, value) for value in values])
        return np.asarray(~passes if sign == "!=" else passes)
    if name in ("state", "verdict") or subject.column(name).dtype.kind == "U":
        raise InputError(
            f"{name} has no order. Use = or !={', or a range as in state=0-7' * (name == 'state')}."
        )
    return np.asarray(_ORDERS[sign](subject.column(name), _number(name, ",".join(values))))


def _equal(subject: _Subject, name: str, value: str) -> Flags:
    if name == "state":
        return subject.in_states(_states(subject.world, value))
    if name == "condition" and subject.conditions is not None:
        return _pattern(subject.conditions, value)
    column = subject.column(name)
    if name == "origin":
        value = _choose(value, ORIGINS, "origin called")
    if column.dtype.kind == "U":
        return np.asarray(column == value)
    if name == "action":
        return np.asarray(column == _action(subject.world, value.lower()))
    if names := _VERDICTS if name == "verdict" else _TRUTHS if column.dtype == np.bool_ else {}:
        return np.asarray(column == names[_choose(value, names, f"{name} called")])
    # Tables show four digits, and what they show should be found.
    wanted = _number(name, value)
    if name in PAYOFFS:
        found, sought = tiny.in_proportion(column, wanted)
        return np.isclose(found, sought, rtol=5e-4, atol=0)
    return np.isclose(column, wanted, rtol=5e-4 if column.dtype.kind == "f" else 0, atol=0)


def _action(world: World, word: str) -> int:
    actions = {name.lower(): action for action, name in enumerate(world.action_names)}
    actions |= {str(action): action for action in range(world.actions)}
    if word not in actions:
        raise InputError(f"There is no action {word[:40]!r}. {suggestion(word, actions)}")
    return actions[word]


def _state_ids(world: World, values: list[str]) -> list[str]:
    """A maze's ids hold commas themselves: 4,3,5,3 is two cells."""
    ids: list[str] = []
    for value in values:
        if ids and ids[-1] not in world.index and (cell := f"{ids[-1]},{value}".strip("()")) in world.index:
            ids[-1] = cell
        else:
            ids.append(value)
    return ids


def _states(world: World, value: str) -> Flags:
    """A state by its id, or all those from one to another in the world's order."""
    index = world.index
    ends = [value] if value in index else re.split("[-–]", value, maxsplit=1)
    for end in ends:
        if end not in index:
            raise InputError(f"There is no state {end[:40]!r}. {suggestion(end, index)}")
    chosen = np.zeros(len(index), np.bool_)
    chosen[min(map(index.__getitem__, ends)) : max(map(index.__getitem__, ends)) + 1] = True
    return chosen


def _number(name: str, text: str) -> float:
    try:
        parse = tiny.parse if name in PAYOFFS else float
        value = parse(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        value = math.nan
    if math.isnan(value):
        raise InputError(f"{name} is compared with a number such as 1000 or 0.5, not with {text[:40]!r}.")
    return value

"""One parameter's value: finding it, checking it, and reading and writing it as text."""

from collections.abc import Iterable
from dataclasses import replace
from numbers import Real
from typing import Any

from worlds.support.errors import InputError, suggestion
from worlds.support.typed import SWITCH, typed_whole
from xcs_core.operators.kinds import KINDS, STOCK
from xcs_core.operators.records import Operator
from xcs_core.parameters.table import AUTOMATIC, INFO, LARGEST_COUNTER, MAX_COUNT, Info, Parameters

OWN_GROUP = "Your operators"

_BY_SYMBOL = {info.symbol.lower(): name for name, info in INFO.items() if info.symbol}
_GREEK = {
    "alpha": "α",
    "beta": "β",
    "gamma": "γ",
    "delta": "δ",
    "mu": "μ",
    "nu": "ν",
    "chi": "χ",
    "theta_ga": "θga",
}
_BY_SYMBOL |= {spelt: _BY_SYMBOL[symbol] for spelt, symbol in _GREEK.items()}


def declared_info(operators: Iterable[Operator]) -> dict[str, Info]:
    """The parameters that these operators declare."""
    found = {}
    for operator in operators:
        for name, default in operator.defaults.items():
            info = Info(OWN_GROUP, "", f"A parameter of the operator {operator}", -1e100, 1e100)
            if isinstance(default, bool):
                info = replace(info, kind=bool, choices=("true", "false"))
            elif isinstance(default, int):
                info = replace(info, kind=int, low=-LARGEST_COUNTER, high=LARGEST_COUNTER)
            found[name] = info
    return found


def value_of(parameters: Parameters, name: str) -> Any:
    """A stock or declared parameter's value, or an operator's name. It is "" if nothing declares it."""
    own = {each.kind: each.name for each in parameters.operators}
    declared = {name: value for each in parameters.operators for name, value in each.values}
    stock = getattr(parameters, name) if name in INFO else STOCK if name in KINDS else ""
    return (own | declared).get(name, stock)


def _info(name: str, operators: Iterable[Operator]) -> Info:
    known = INFO if name in INFO else declared_info(operators) | INFO
    if name not in known:
        meant = _BY_SYMBOL.get(name.lower())
        fix = f"Did you mean {meant!r}?" if meant else suggestion(name, [*known, *KINDS])
        raise InputError(f"There is no parameter {name[:80]!r}. {fix}")
    return known[name]


def check(name: str, value: object, operators: Iterable[Operator] = ()) -> Any:
    """The value in the parameter's own type, if it is allowed."""
    info = _info(name, operators)
    if value is None and info.automatic:
        return None
    if isinstance(value, bool):
        if info.kind is bool:
            return value
    elif isinstance(value, str):
        if info.kind is str and value in info.choices:
            return value
    elif isinstance(value, Real) and not info.choices:
        number: Any = value
        if info.low <= number <= info.high and (info.kind is float or number % 1 == 0):
            return info.kind(number)
    raise InputError(f"{name} must be {info.allowed}, not {repr(value)[:80]}.")


def parse(name: str, text: str, operators: Iterable[Operator] = ()) -> Any:
    """A parameter's value from what a person typed."""
    return check(name, _read(name, _info(name, operators), text), operators)


def _read(name: str, info: Info, text: str) -> object:
    word = text.strip().lower()
    if info.kind is bool:
        return SWITCH.get(word, text)
    if info.kind is str:
        return word.replace("_", "-")
    if info.automatic and word == AUTOMATIC:
        return None
    if info.kind is int and word[:1].isdecimal():
        return typed_whole(name, word)
    try:
        number = float(word)
    except ValueError:
        return text
    return int(number) if number.is_integer() and abs(number) <= MAX_COUNT else number


def spell(value: object) -> str:
    """A parameter's value as `parse` reads it."""
    return AUTOMATIC if value is None else str(value).lower().removesuffix(".0")

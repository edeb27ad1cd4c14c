"""From a preset and changes, which may choose operators, to checked parameters."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from types import FunctionType
from typing import Any

import msgspec

from worlds.support.errors import InputError, suggestion
from xcs_core.operators.functions import own_function, read_functions
from xcs_core.operators.kinds import KINDS, STOCK
from xcs_core.operators.records import Operator, operator_of
from xcs_core.parameters.presets import PRESETS
from xcs_core.parameters.table import INFO, NUMBERS, Parameters
from xcs_core.parameters.values import check, parse


def configure(preset: str | Parameters = "barry", /, **changes: object) -> Parameters:
    """A preset, or other parameters, with some values changed and all of them checked."""
    if isinstance(preset, str):
        if preset not in PRESETS:
            raise InputError(f"There is no preset {preset[:80]!r}. {suggestion(preset, PRESETS)}")
        preset = PRESETS[preset]
    operators, changes = chosen_operators(preset.operators, changes)
    values: dict[str, Any] = {name: value for each in operators for name, value in each.values}
    values |= {name: getattr(preset, name) for name in INFO} | changes
    values = {name: check(name, value, operators) for name, value in values.items()}
    if values["replay"] and any(each.kind == "update_rate" for each in operators):
        raise InputError(
            "An update_rate would have no effect: with replay, as in the adaptive preset, estimates are "
            "read from the tallies. Choose another preset, or set replay to 0."
        )
    settled = (
        msgspec.structs.replace(each, values=tuple((name, values[name]) for name, _ in each.values))
        for each in operators
    )
    return Parameters(**{name: values[name] for name in INFO}, operators=tuple(settled))


def chosen_operators(
    operators: Iterable[Operator], changes: Mapping[str, Any]
) -> tuple[list[Operator], dict[str, Any]]:
    """The operators after these changes, and the changes that are left."""
    left, functions = dict(changes), {}
    source = left.pop("operators", None)
    if isinstance(source, str | Path):
        functions = read_functions(source)
        if not KINDS.keys() & {*functions, *left}:
            raise InputError(f"{source} has no function with an operator's name: {', '.join(KINDS)}.")
    elif source is not None:
        if not isinstance(source, tuple) or not all(isinstance(each, Operator) for each in source):
            raise InputError("operators must be the path of a file. Give a function as, say, accuracy=f.")
        operators = source
    chosen = {each.kind: each for each in operators}
    if unknown := chosen.keys() - KINDS.keys():
        raise InputError(f"There is no operator {min(unknown)!r}. {suggestion(min(unknown), KINDS)}")
    for kind in KINDS.keys() & {*functions, *left}:
        value = left.pop(kind, functions.get(kind))
        value = named_operator(kind, value, functions) if isinstance(value, str) else value
        if function := own_function(value):
            new = operator_of(kind, function, NUMBERS, INFO)
            chosen[kind] = chosen[kind] if kind in chosen and chosen[kind].digest == new.digest else new
        elif value is None or (isinstance(value, str) and value == STOCK):
            chosen.pop(kind, None)
        elif kind in INFO and not callable(value):  # `mutation` also chooses among the stock operators
            left[kind] = value
            if not isinstance(source, tuple):
                chosen.pop(kind, None)
        else:
            raise InputError(f"{kind} must be a plain Python function or {STOCK!r}, not {repr(value)[:80]}.")
    return [chosen[kind] for kind in KINDS if kind in chosen], left


def named_operator(kind: str, word: str, functions: Mapping[str, FunctionType]) -> Any:
    """One of the functions, `STOCK`, or one of the stock choices that this kind has."""
    stock = INFO[kind].choices if kind in INFO else ()
    if word in functions:
        return functions[word]
    if word.lower() == STOCK:
        return STOCK
    if word.lower() in stock or (stock and not functions):
        return parse(kind, word)
    fix = "Name its file with --operators, or in Python with operators=."
    if functions:
        fix = suggestion(word, [*functions, STOCK, *stock])
    raise InputError(f"There is no function {word[:80]!r} to be the {kind}. {fix}")

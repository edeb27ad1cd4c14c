"""From what was typed after --set, --vary and --operators to the arguments of a `Run`."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from types import FunctionType
from typing import Any

from worlds.support.errors import InputError
from xcs_core.operators.functions import read_functions
from xcs_core.operators.kinds import KINDS
from xcs_core.operators.records import Operator, operator_of
from xcs_core.parameters import INFO, NUMBERS, declared_info, named_operator, parse, spell


def split_setting(setting: str) -> tuple[str, str]:
    """The name and the value's text in NAME=VALUE."""
    name, equals, text = setting.partition("=")
    if not equals:
        raise InputError(f"{setting[:80]!r} should be NAME=VALUE with no spaces, as in discount=0.9.")
    return name.strip().lower().replace("-", "_"), text


def parse_settings(settings: Iterable[str], file: Path | None = None) -> dict[str, Any]:
    """Checked values by name, for a new run. Where a name is repeated, the last value holds."""
    return parse_sweep(settings, (), (), file)[0]


def parse_sweep(
    settings: Iterable[str], varied: Iterable[str], baseline: Iterable[str], file: Path | None
) -> tuple[dict[str, Any], dict[str, list[Any]], dict[str, Any]]:
    """The values that are set, those that vary, and the baseline's. A function named for a kind is used."""
    fixed, marks = list(map(split_setting, settings)), list(map(split_setting, baseline))
    words = [(name, word) for name, text in map(split_setting, varied) for word in text.split(",")]
    if "world" in dict(words):
        raise InputError("Give the worlds one after another, as in: xcsw sweep corridor:10 corridor:20")
    functions, named = read_functions(file) if file else {}, dict(fixed + words)
    fixed += [(kind, kind) for kind in KINDS if kind in functions and kind not in named]
    if file and not KINDS.keys() & dict(fixed + words):
        raise InputError(
            f"No function of {file} has an operator's name: {', '.join(KINDS)}. Rename one, or say what it "
            f"is, as in --set accuracy={next(iter(functions))}."
        )
    verbatim = {"world", "preset", "agent"} - dict(fixed).keys()
    values = iter(parse_typed(fixed + words + marks, functions, verbatim=verbatim))
    changes, lists = dict(islice(values, len(fixed))), dict[str, list[Any]]()
    for name, value in islice(values, len(words)):
        lists.setdefault(name, []).append(value)
    return (
        changes,
        lists,
        {name: spell(getattr(it, "__name__", it)) if name in KINDS else it for name, it in values},
    )


def parse_typed(
    typed: Sequence[tuple[str, str]],
    functions: Mapping[str, FunctionType],
    present: Iterable[Operator] = (),
    verbatim: Collection[str] = (),
) -> list[tuple[str, Any]]:
    """Names with their values. A parameter may be declared by a present operator, or by one chosen here."""
    chosen = {
        (name, text): named_operator(name, text.strip(), functions) for name, text in typed if name in KINDS
    }
    new = (operator_of(kind, each, NUMBERS, INFO) for (kind, _), each in chosen.items() if callable(each))
    operators = [*present, *new]
    spellings = {name.lower(): name for name in declared_info(operators)}

    def value(name: str, text: str) -> Any:
        if name in verbatim:
            return text.strip()
        return chosen[name, text] if name in KINDS else parse(name, text, operators)

    return [(spellings.get(name, name), value(spellings.get(name, name), text)) for name, text in typed]

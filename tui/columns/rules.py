"""The columns of a classifier's own fields."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui.columns.column import Cell, Column, Rows
from worlds.bits import Patterns
from worlds.solving import tiny
from worlds.support.text import plain
from xcs_core.rules import Rules
from xcs_core.support.numbers import compact, number, payoff_text

SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
CONDITION_WIDTH = 16  # before spare room is given out
ACTION_WIDTH = 19  # at most; a manager's action names a population and a subgoal


def shortened(condition: str, width: int) -> str:
    """A condition that is too long has its runs of # counted: 01#¹²0.

    If that is not enough its middle goes, since its end is about the memory or the subgoal.
    """
    if len(condition) <= width:
        return condition
    text = re.sub("#{3,}", lambda run: "#" + str(len(run[0])).translate(SUPERSCRIPTS), condition)
    return text if len(text) <= width else f"{text[: width // 2]}…{text[len(text) - (width - 1) // 2 :]}"


def fraction(value: float) -> str:
    return f"{value:.4f}" if abs(value) < 9.999 else number(value, 2)


def whole(value: float) -> str:
    return str(value) if value < 10_000 else compact(value)


def payoff_width(payoffs: NDArray[np.float64]) -> int:
    """Room for any of these, and for others like them, so that the column keeps its width."""
    sizes = np.abs(payoffs[np.isfinite(payoffs) & (payoffs != 0)])
    power = np.abs(tiny.log_size(sizes)).max(initial=0) / np.log(10)
    return 8 + int((payoffs < 0).any()) + max(0, len(str(int(power + 1))) - 2)


def condition_column(conditions: Patterns) -> Column:
    def cells(rows: Rows, width: int) -> list[str]:
        return [shortened(text, width) for text in conditions.take(rows).texts(wildcard="#")]

    def keys() -> NDArray[Any]:
        return np.array(conditions.texts(wildcard="#"), bytes)

    width = min(conditions.bits, CONDITION_WIDTH)
    return Column("condition", "condition", width, keys, text=True, draw=cells, widest=conditions.bits)


def action_label(names: Sequence[str], action: int) -> str:
    """Rules and filters give an action by its number, so its name always comes with that."""
    return plain(" ".join(dict.fromkeys((str(action), *names[action : action + 1]))))


def action_column(actions: NDArray[Any], names: Sequence[str] = ()) -> Column:
    spell = partial(action_label, names)
    width = min(ACTION_WIDTH, max((len(spell(action)) for action in range(len(names))), default=3))
    return Column("action", "act", width, lambda: actions, spell, text=bool(names))


def rule_columns(
    rules: Rules, spell_error: Callable[[float], str] = fraction, action_names: Sequence[str] = ()
) -> list[Column]:
    def field(
        name: str, heading: str, width: int, spell: Callable[[Any], Cell], priority: int, text: bool = False
    ) -> Column:
        return Column(name, heading, width, lambda: rules.column(name), spell, priority, text)

    return [
        condition_column(rules.conditions),
        action_column(rules.column("action"), action_names),
        field("prediction", "predicts", payoff_width(rules.column("prediction")), payoff_text, 1),
        field("error", "error", 6, spell_error, 4),
        field("fitness", "fitness", 6, fraction, 5),
        field("numerosity", "num", 4, whole, 2),
        field("experience", "exp", 5, whole, 6),
        field("accuracy", "accuracy", 6, fraction, 11),
        field("action_set_size", "set", 5, compact, 10),
        field("birth_trial", "born", 5, whole, 9),
        field("origin", "origin", 9, str, 13, text=True),
        field("matings", "matings", 5, whole, 15),
        field("id", "id", 8, str, 14),
    ]

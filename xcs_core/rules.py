"""Classifiers as people and analyses hold them: immutable copies, apart from the engine."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from worlds.bits import Patterns
from worlds.support.errors import InputError
from xcs_core.support.notebook import MOST_ROWS, html_table


class Origin(StrEnum):
    """What made a classifier."""

    PRELOADED = "preloaded"
    COVERING = "covering"
    GA = "ga"
    SPECIFY = "specify"
    ADDED = "added"  # by an edit of the run


ORIGINS: dict[str, int] = {origin.value: code for code, origin in enumerate(Origin)}  # as tables hold them


class Classifier(NamedTuple):
    """One macroclassifier. Error is a fraction of the payoff range, or a ratio if errors are relative."""

    condition: str
    action: int
    prediction: float = 10.0  # p, in reward units
    error: float = 0.0  # ε
    fitness: float = 0.01  # F
    numerosity: int = 1
    experience: int = 0
    action_set_size: float = 1.0
    accuracy: float = 1.0  # κ, at the last update
    id: int = 0  # lasting and unique in its population; 0 until it joins one
    origin: Origin = Origin.PRELOADED
    birth_step: int = 0
    birth_trial: int = 0
    mother: int = 0  # the parents' ids, or 0
    father: int = 0
    matings: int = 0  # times that the GA chose it as a parent
    ga_time: int = 0  # the population's explore step at which the GA last ran in a set that held it

    def __str__(self) -> str:
        return f"{self.condition}→{self.action}"


ORIGIN_PLACE = Classifier._fields.index("origin")
COLUMNS = np.dtype(
    [
        (name, np.float64 if kind is float else np.int64)
        for name, kind in Classifier.__annotations__.items()
        if name != "condition"
    ]
)


@dataclass(frozen=True, eq=False)
class Rules:
    """Classifiers as numpy columns: `rules.column("fitness")`, `rules[0]`, `rules.take(mask)`."""

    conditions: Patterns
    table: NDArray[np.void]  # of COLUMNS

    @classmethod
    def of(cls, classifiers: list[Classifier], bits: int) -> "Rules":
        try:
            texts = [rule.condition for rule in classifiers]
            rows = [
                (*rule[1:ORIGIN_PLACE], ORIGINS.get(rule.origin, rule.origin), *rule[ORIGIN_PLACE + 1 :])
                for rule in classifiers
            ]
            conditions, table = Patterns.parse(texts, bits, wildcard="#"), np.array(rows, COLUMNS)
            for name, column in zip(COLUMNS.names or (), zip(*rows, strict=True), strict=False):
                if COLUMNS[name].kind == "i" and table[name].tolist() != list(column):
                    raise InputError(f"Each rule's {name} must be a whole number.")
        except InputError:
            raise
        except (AttributeError, TypeError, ValueError, OverflowError) as error:
            raise InputError(
                f"Rules are made of Classifiers, each a condition and numbers: {error}."
            ) from None
        return cls(conditions, table)

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        copies = self.table["numerosity"].sum()
        return f"<Rules: {len(self):,} macroclassifiers of {self.conditions.bits} bits, {copies:,} copies>"

    def _repr_html_(self) -> str:
        return self.html(repr(self)[1:-1])

    def html(self, caption: str) -> str:
        """A table of the most numerous."""
        first = self.take(np.argsort(-self.table["numerosity"], kind="stable")[:MOST_ROWS]).columns()
        return html_table(caption, {name: first[name] for name in Classifier._fields[:7]}, len(self))

    def __getitem__(self, row: int) -> Classifier:
        return next(iter(self.take(np.array([row]))))

    def __iter__(self) -> Iterator[Classifier]:
        origins, at = list(Origin), ORIGIN_PLACE - 1
        for condition, row in zip(self.condition_texts, self.table.tolist(), strict=True):
            yield Classifier._make((condition, *row[:at], origins[row[at]], *row[at + 1 :]))

    @cached_property
    def condition_texts(self) -> list[str]:
        return self.conditions.texts(wildcard="#")

    def column(self, name: str) -> NDArray[Any]:
        """Any field of `Classifier`, for every rule."""
        if name == "origin":
            return np.take([origin.value for origin in Origin], self.table[name])
        return np.array(self.condition_texts, dtype=str) if name == "condition" else self.table[name]

    def columns(self) -> dict[str, NDArray[Any]]:
        """Every column by name, as `pandas.DataFrame` takes them."""
        return {name: self.column(name) for name in Classifier._fields}

    def take(self, rows: NDArray[Any] | slice) -> "Rules":
        """The rules at these row numbers, or under this mask."""
        return Rules(self.conditions.take(rows), self.table[rows])

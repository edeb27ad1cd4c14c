"""A snapshot's rules, written and read a batch at a time. As objects all at once, they take 2 kB each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter

import msgspec
import numpy as np
from numpy.typing import NDArray

from worlds.bits import Patterns, words_for
from xcs_core.engine.classifiers.state import ClassifierSet
from xcs_core.engine.storing import occupied_slots, rules_in
from xcs_core.rules import COLUMNS, ORIGINS, Rules
from xcs_core.snapshots import format as saved

BATCH = 4096
SlottedRules = tuple[Rules, NDArray[np.int64]]


@dataclass
class LiveRules(saved.RuleLines):
    """A population's rules, left in the engine until they are written. The run must not move meanwhile."""

    population: ClassifierSet

    @classmethod
    def copied_from(cls, live: ClassifierSet) -> "LiveRules":
        """In arrays of their own, so that the run may move."""
        rows = {name: getattr(live, name)[: 64 * live.blocks].copy() for name in ("rules", "conditions")}
        return cls(live.replaced(occupied=live.occupied.copy(), **rows))

    def batches(self) -> Iterator[list[saved.SavedRule]]:
        occupied = occupied_slots(self.population)
        for first in range(0, len(occupied), BATCH):
            slots = occupied[first : first + BATCH]
            rules = rules_in(self.population, slots)
            columns = {name: rules.column(name).tolist() for name in COLUMNS.names or ()}
            columns |= {"condition": rules.condition_texts, "slot": slots.tolist()}
            yield list(map(saved.SavedRule, *(columns[name] for name in saved.SavedRule.__struct_fields__)))


def slotted_rules(part: saved.SavedPopulation, bits: int) -> SlottedRules:
    """The rules and their slots, from a file or from a run. They are not yet checked against a world."""
    if isinstance(part.classifiers, LiveRules):
        slots = occupied_slots(part.classifiers.population)
        return rules_in(part.classifiers.population, slots), slots
    assert isinstance(part.classifiers, msgspec.Raw)
    try:
        lines = msgspec.json.decode(part.classifiers, type=list[msgspec.Raw])
    except msgspec.ValidationError as error:
        raise saved.damaged(f"{error} - at classifiers") from None
    table, slots = np.zeros(len(lines), COLUMNS), np.zeros(len(lines), np.int64)
    fixed, ones = np.zeros((2, len(lines), words_for(bits)), np.uint64)
    for first in range(0, len(lines), BATCH):
        rows = slice(first, first + BATCH)
        batch = _decoded(lines[rows], first, part.name)
        columns = {name: list(map(attrgetter(name), batch)) for name in saved.SavedRule.__struct_fields__}
        columns["origin"] = [ORIGINS[origin] for origin in columns["origin"]]
        for name in COLUMNS.names or ():
            table[name][rows] = columns[name]
        conditions = Patterns.parse(columns["condition"], bits, wildcard="#")
        fixed[rows], ones[rows], slots[rows] = conditions.fixed, conditions.ones, columns["slot"]
    return Rules(Patterns(bits, fixed, ones), table), slots


def _decoded(lines: list[msgspec.Raw], first: int, population: str) -> list[saved.SavedRule]:
    try:
        return msgspec.json.decode(b"[%b]" % b",".join(lines), type=list[saved.SavedRule])
    except msgspec.ValidationError as error:
        cause = re.sub(r"\$\[(\d+)", lambda row: f"classifiers[{first + int(row[1])}", str(error))
        raise saved.damaged(f"{cause.replace('`', '')[:200]} of {population[:80]}") from None
    except UnicodeDecodeError:
        raise saved.damaged("a rule is not in UTF-8") from None

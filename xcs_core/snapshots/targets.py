"""Saving and restoring what rules remember of their targets, under `average_chance`."""

import numpy as np
from numpy.typing import NDArray

from xcs_core.engine.classifiers.state import TARGET_RECORD, ClassifierSet
from xcs_core.engine.storing import occupied_slots
from xcs_core.snapshots import format as saved

_NAMES = TARGET_RECORD.names or ()


def save_targets(population: ClassifierSet) -> saved.SavedTargets | None:
    if not population.settings.average_chance:
        return None
    records = population.targets[occupied_slots(population)]
    return saved.SavedTargets(population.chance_trial, **{name: records[name] for name in _NAMES})


def restored_targets(part: saved.SavedTargets, rules: int) -> NDArray[np.void]:
    """A record for each rule, in the order of the file."""
    if any(len(getattr(part, name)) != rules for name in _NAMES):
        raise saved.damaged("its targets are not as many as its rules")
    records = np.zeros(rules, TARGET_RECORD)
    for name in _NAMES:
        records[name] = getattr(part, name)
    return records

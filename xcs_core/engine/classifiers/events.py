"""Telling the observer what happens to rules."""

from xcs_core.engine.classifiers.conditions import words
from xcs_core.engine.classifiers.observer import ANY
from xcs_core.engine.classifiers.state import ClassifierSet
from xcs_core.engine.codes import EventKind, HitKind, Role
from xcs_core.engine.jit.functions import compiled, inlined
from xcs_core.engine.jit.structs import Slots


@compiled
def _note(population: ClassifierSet, kind: int, slot: int) -> None:
    observer = population.observer
    row = observer.notes_taken
    observer.notes_taken += 1
    if row < len(observer.notes):
        observer.notes[row].kind = kind
        observer.notes[row].population = population.number
        observer.rules[row] = population.rules[slot]
        for word in words(population):
            observer.fixed[row, word] = population.conditions[slot, word].fixed
            observer.ones[row, word] = population.conditions[slot, word].ones
        if observer.recording:
            moment = observer.moments[row]
            moment[0], moment[1] = population.clock.time, population.clock.trials // 2
            moment[2], moment[3] = observer.first_crossed, observer.last_crossed
            observer.suspected |= row >= observer.recording


@compiled
def _note_all(population: ClassifierSet, role: int, slots: Slots, size: int) -> None:
    for place in range(size):
        _note(population, role, int(slots[place]))


@inlined
def note_set(population: ClassifierSet, role: Role, slots: Slots, size: int) -> None:
    if population.observer.tracing:
        _note_all(population, role.value, slots, size)


@compiled
def stop(population: ClassifierSet, kind: HitKind) -> bool:
    """End the run after this step. Returns False if it is for another population, or is outranked."""
    observer = population.observer
    if kind.value <= observer.hit or observer.population not in (ANY, population.number):
        return False
    observer.hit, observer.hit_population = kind.value, population.number
    return True


@compiled
def _stop_if_wanted(population: ClassifierSet, kind: HitKind, slot: int) -> None:
    observer, action = population.observer, population.rules[slot].action
    differences = 0
    for word in words(population):
        places = observer.pattern_places[word]
        symbols = population.conditions[slot, word]
        differences |= places & (symbols.fixed ^ observer.pattern_fixed[word])
        differences |= places & (symbols.ones ^ observer.pattern_ones[word])
    if differences == 0 and observer.action in (ANY, action) and stop(population, kind):
        observer.hit_action = action
        for word in words(population):
            observer.hit_fixed[word] = population.conditions[slot, word].fixed
            observer.hit_ones[word] = population.conditions[slot, word].ones


@compiled
def _report(population: ClassifierSet, kind: EventKind, slot: int, gainer: int, gain: int) -> None:
    observer = population.observer
    routine = kind == EventKind.PARENT or (
        kind == EventKind.DELETED and population.rules[slot].numerosity > 0
    )
    if observer.tracing or (observer.recording > 0 and not routine):
        _note(population, kind.value, slot)
        if kind == EventKind.SUBSUMED:
            _note(population, Role.SUBSUMER.value, gainer)
    if not observer.armed:
        return
    if observer.ga and kind == EventKind.PARENT:
        stop(population, HitKind.GA)
    if observer.born and kind in (EventKind.COVERED, EventKind.BORN, EventKind.SPECIFIED):
        _stop_if_wanted(population, HitKind.BORN, slot)
    absorbed = kind == EventKind.SUBSUMED and slot != population.draft
    if observer.deleted and (absorbed or population.rules[slot].numerosity == 0):
        _stop_if_wanted(population, HitKind.DELETED, slot)
    if 0 <= population.rules[gainer].numerosity - observer.numerosity < gain and observer.numerosity != ANY:
        _stop_if_wanted(population, HitKind.NUMEROSITY, gainer)


@inlined
def report(population: ClassifierSet, kind: EventKind, slot: int, gainer: int, gain: int) -> None:
    """Something happened to the rule in `slot`, by which the one in `gainer` gained so many copies."""
    if population.observer.tracing | population.observer.armed | (population.observer.recording != 0):
        _report(population, kind, int(slot), int(gainer), int(gain))

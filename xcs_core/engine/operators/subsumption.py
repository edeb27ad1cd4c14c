"""An accurate, experienced rule takes in the more specific rules of its action."""

from xcs_core.engine.classifiers.conditions import is_more_general, specificity
from xcs_core.engine.classifiers.events import report
from xcs_core.engine.classifiers.membership import NO_SLOT, add_copies, is_occupied
from xcs_core.engine.classifiers.restraints import is_pinned
from xcs_core.engine.classifiers.state import ClassifierSet, slots_in_use
from xcs_core.engine.codes import EventKind
from xcs_core.engine.jit.bitwise import lowest_bit, without_lowest_bit
from xcs_core.engine.jit.functions import compiled, inlined
from xcs_core.engine.jit.lanes import LANES, as_bits, gather, lane_numbers, pad, where
from xcs_core.engine.operators.judging import count_matched, matches_only_within
from xcs_core.engine.operators.update import may_subsume


@inlined
def _subsumes_draft(population: ClassifierSet, slot: int) -> bool:
    rule = population.rules[slot]
    able: bool = (rule.action == population.rules[population.draft].action) & may_subsume(population, rule)
    return able & is_more_general(population, slot, population.draft)


@inlined
def _more_general(population: ClassifierSet, best: int, slot: int) -> int:
    if best == NO_SLOT or population.match_set.specificity[slot] < population.match_set.specificity[best]:
        return int(slot)
    return best


@inlined
def list_subsumers(population: ClassifierSet) -> None:
    """Once for both children."""
    action_set, count = population.action_set, 0
    for slot in action_set.slots[: action_set.size]:
        action_set.subsumers[count] = slot
        count += may_subsume(population, population.rules[slot])
    action_set.subsumer_count = count


@inlined
def subsumer_of_draft(population: ClassifierSet, mother: int, father: int) -> int:
    """A parent that subsumes the new child, or else the most general rule that does, or NO_SLOT."""
    settings, action_set = population.settings, population.action_set
    if settings.parents_subsume:
        if _subsumes_draft(population, mother):
            return mother
        if _subsumes_draft(population, father):
            return father
    best = NO_SLOT
    if settings.action_set_subsumes:
        fewest = specificity(population, population.draft)
        for slot in action_set.subsumers[: action_set.subsumer_count]:
            symbols = int(population.match_set.specificity[slot])
            is_best = (symbols < fewest) & _subsumes_draft(population, slot)
            best, fewest = where(is_best, int(slot), best), where(is_best, symbols, fewest)
    if settings.population_subsumes and best == NO_SLOT:
        for slot in range(slots_in_use(population)):
            if is_occupied(population, slot) and _subsumes_draft(population, slot):
                best = _more_general(population, best, slot)
    return best


@compiled
def subsume_action_set(population: ClassifierSet, by_tallies: bool) -> None:
    """By the tallies, the more general rule is the one that matches more of the messages met so far."""
    action_set, best, most = population.action_set, NO_SLOT, 0
    slots = action_set.slots[: action_set.size]
    pad(action_set.slots, max(len(slots), 1))
    for first in range(0, len(slots), LANES):
        rules = gather(population.rules, action_set.slots, first)
        able = as_bits(may_subsume(population, rules) & (lane_numbers() < len(slots) - first))
        while able != 0:
            slot, able = slots[first + lowest_bit(able)], without_lowest_bit(able)
            matched = count_matched(population, slot) if by_tallies else 0
            if matched > most:
                best, most = int(slot), matched
            elif matched == most:
                best = _more_general(population, best, slot)
    if best == NO_SLOT:
        return
    action_set.size = 0
    for slot in slots:
        if by_tallies:
            subsumed = slot != best and matches_only_within(population, slot, best)
        else:
            subsumed = is_more_general(population, best, slot)
        if subsumed and not is_pinned(population, slot):
            copies = population.rules[slot].numerosity
            add_copies(population, best, copies)
            report(population, EventKind.SUBSUMED, slot, best, copies)
            add_copies(population, slot, -copies)
        else:
            action_set.slots[action_set.size] = slot
            action_set.size += 1

"""Making rules straight from a message: covering, and Lanzi's specify."""

import math

from xcs_core.engine.classifiers.conditions import (
    copy_condition,
    places_before,
    same_condition,
    set_draft_word,
    words,
)
from xcs_core.engine.classifiers.events import stop
from xcs_core.engine.classifiers.matching import match
from xcs_core.engine.classifiers.membership import (
    NO_SLOT,
    drop_lost,
    insert_draft,
    insert_or_merge,
    is_occupied,
    keep_draft_specific,
    start_draft,
)
from xcs_core.engine.classifiers.prediction import vote
from xcs_core.engine.classifiers.state import ClassifierSet, slots_in_use
from xcs_core.engine.codes import BY_COVERING, BY_SPECIFY, EventKind, HitKind
from xcs_core.engine.jit.bitwise import count_bits
from xcs_core.engine.jit.functions import compiled, inlined
from xcs_core.engine.jit.lanes import where
from xcs_core.engine.jit.structs import Ints, Slots
from xcs_core.engine.operators.deletion import trim
from xcs_core.engine.operators.register import best_with_same_move, lacks_a_move
from xcs_core.engine.rng import below, happens, skip, uniform

# A ban, or a user's own deletion vote, may leave covering nothing to keep. An action then has no rule.
_MOST_TRIES = 20


@inlined
def match_and_cover(population: ClassifierSet) -> None:
    """Form [M] and its prediction array, with a rule for every action."""
    may_cover_weakness, tries = population.settings.covering_multiplier > 0, 0
    while True:
        match(population)
        vote(population.match_set)
        total = 0.0
        for prediction in population.match_set.predictions:
            total += prediction
        if not population.settings.induction or population.clock.frozen:
            return
        missing = math.isnan(total) and (
            population.settings.internal_actions == 1 or lacks_a_move(population)
        )
        if not missing and not (may_cover_weakness and _is_weak(population)):
            return
        may_fail = len(population.bans) > 0 or population.settings.own_deletion_vote
        if (tries == _MOST_TRIES and may_fail) or population.clock.overflowed:
            return
        may_cover_weakness, tries = False, tries + 1
        _cover(population, missing)


@compiled
def _is_weak(population: ClassifierSet) -> bool:
    """Wilson's test: does [M] predict little, beside the population?"""
    matched = everyone = 0.0
    for slot in population.match_set.slots[: population.match_set.size]:
        matched += population.rules[slot].prediction * population.rules[slot].numerosity
    for slot in range(slots_in_use(population)):
        if is_occupied(population, slot):
            everyone += population.rules[slot].prediction * population.rules[slot].numerosity
    return matched < population.settings.covering_multiplier * everyone / population.microclassifiers


@compiled
def _fill_in(population: ClassifierSet, message: Ints, probability: float) -> None:
    """Turn each # of the draft into the message's bit, with this probability."""
    for word in words(population):
        filled, places = 0, min(population.bits - 64 * word, 64)
        if probability == 1:  # The draws are counted all the same, so that a seed keeps its run.
            filled = places_before(population.bits, word)
            skip(population.rng, places)
        else:
            for place in range(places):
                filled |= happens(population.rng, probability) << place
        symbols = population.conditions[population.draft, word]
        symbols.fixed |= filled
        symbols.ones |= filled & message[word]
    keep_draft_specific(population, message)


@compiled
def _share_action(population: ClassifierSet, action: int) -> bool:
    """Draft the experienced rule of this action that most nearly matches, moved over to the message."""
    donor, fewest, fittest = NO_SLOT, population.bits + 1, 0.0
    for slot in range(slots_in_use(population)):
        rule = population.rules[slot]
        if is_occupied(population, slot) and rule.action == action and rule.experience > 0:
            misses = 0
            for word in words(population):
                symbols = population.conditions[slot, word]
                misses += count_bits(symbols.fixed & (symbols.ones ^ population.message[word]))
            if misses > 0 and (misses < fewest or (misses == fewest and rule.fitness > fittest)):
                donor, fewest, fittest = slot, misses, rule.fitness
    if donor == NO_SLOT:
        return False
    draft = population.rules[population.draft]
    draft.prediction, draft.mother = population.rules[donor].prediction, population.rules[donor].id
    for word in words(population):
        fixed = population.conditions[donor, word].fixed
        set_draft_word(population, word, fixed, fixed & population.message[word])
    return True


@compiled
def _cover(population: ClassifierSet, missing: bool) -> None:
    """Cover each missing action, or else one at random."""
    settings = population.settings
    drawn = -1 if missing else below(population.rng, population.actions)
    for first in range(0, population.actions, settings.internal_actions):
        if 0 <= drawn - first < settings.internal_actions or best_with_same_move(population, first) < 0:
            # With a register, a move is covered by one rule, whose internal action is drawn.
            action = first + (
                below(population.rng, settings.internal_actions) if settings.internal_actions > 1 else 0
            )
            draft = start_draft(population, BY_COVERING, action)
            draft.prediction, draft.error = settings.initial_prediction, settings.initial_error
            draft.fitness, draft.action_set_size = settings.initial_fitness, 1.0
            if not (settings.share_actions and _share_action(population, action)):
                for word in words(population):
                    set_draft_word(population, word, 0, 0)
                _fill_in(population, population.message, 1 - settings.wildcard_probability)
            insert_draft(population, EventKind.COVERED)
    make_way(population)
    if population.observer.covering:
        stop(population, HitKind.COVERING)


@compiled
def make_way(population: ClassifierSet) -> None:
    """Delete down to N, and drop those rules from the waiting [A] before their slots can be used again."""
    trim(population)
    if not population.action_set.waiting:
        population.action_set.size = 0
    drop_lost(population, population.last_id)


@compiled
def _tolerated_error(population: ClassifierSet) -> float:
    if not population.settings.specify_against_population:
        return max(2 * population.settings.error_threshold, population.settings.trusted_error)
    total = 0.0
    for slot in range(slots_in_use(population)):
        if is_occupied(population, slot):
            total += population.rules[slot].error * population.rules[slot].numerosity
    return 2 * total / population.microclassifiers


@compiled
def specify(population: ClassifierSet) -> None:
    """If [A] stays wrong, add a more specific copy of a rule drawn by error."""
    settings, action_set = population.settings, population.action_set
    if population.totals.steps == 1 and not settings.specify_against_population:
        return  # a trial of one step has no chain to protect
    slots = action_set.slots[: action_set.size]
    error, experience, copies = 0.0, 0, 0
    for slot in slots:
        rule = population.rules[slot]
        error += rule.error * rule.numerosity
        experience += rule.experience * rule.numerosity
        copies += rule.numerosity
    if experience <= settings.specify_experience * copies or error <= _tolerated_error(population) * copies:
        return
    point, passed = uniform(population.rng) * error, 0
    for slot in slots:
        point -= population.rules[slot].error * population.rules[slot].numerosity
        passed += point >= 0
    slot = slots[min(passed, len(slots) - 1)]
    source = population.rules[slot]
    draft = start_draft(population, BY_SPECIFY, source.action)
    draft.prediction, draft.error = source.prediction, settings.initial_error
    draft.fitness, draft.action_set_size = settings.initial_fitness, source.action_set_size
    draft.mother = source.id
    copy_condition(population, slot, population.draft)
    _fill_in(population, action_set.message, settings.specify_rate)
    if not same_condition(population, slot, population.draft):
        insert_or_merge(population, EventKind.SPECIFIED, _most_specific(population, slots))


@inlined
def _most_specific(population: ClassifierSet, slots: Slots) -> int:
    found, most = NO_SLOT, -1
    for slot in slots:
        symbols = int(population.match_set.specificity[slot])
        found, most = where(symbols > most, int(slot), found), max(symbols, most)
    return found


@compiled
def adopt_proposal(population: ClassifierSet) -> None:
    """Add the next rule that was found in a sample. Its matches there count as experience."""
    proposals = population.model.sample.proposals
    proposals.waiting -= 1
    place = proposals.waiting
    draft = start_draft(population, BY_SPECIFY, proposals.actions[place])
    draft.prediction, draft.error, draft.experience = proposals.payoffs[place], 0.0, proposals.matches[place]
    draft.fitness = draft.action_set_size = 1.0
    for word in words(population):
        set_draft_word(population, word, proposals.fixed[place, word], proposals.ones[place, word])
    insert_draft(population, EventKind.SPECIFIED)

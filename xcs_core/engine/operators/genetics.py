"""The niche genetic algorithm, which breeds two children from an action set."""

import math

from xcs_core.engine.classifiers.conditions import (
    bit_at,
    places_before,
    set_draft_word,
    set_symbol,
    symbol_at,
    words,
)
from xcs_core.engine.classifiers.events import report
from xcs_core.engine.classifiers.membership import (
    NO_SLOT,
    add_copies,
    insert_or_merge,
    keep_draft_specific,
    prefetch_duplicate,
    start_draft,
)
from xcs_core.engine.classifiers.observer import ANY
from xcs_core.engine.classifiers.state import ClassifierSet
from xcs_core.engine.codes import BY_GA, EventKind
from xcs_core.engine.jit.bitwise import count_bits
from xcs_core.engine.jit.functions import compiled, inlined
from xcs_core.engine.jit.lanes import LANES, as_bits, greatest, in_each_lane, lane_numbers, least, load, where
from xcs_core.engine.operators.own import FAILED, call_own
from xcs_core.engine.operators.register import mutate_internal_action
from xcs_core.engine.operators.subsumption import list_subsumers, subsumer_of_draft
from xcs_core.engine.operators.update import LEAST_ACCURACY
from xcs_core.engine.rng import below, happens, random_bits, scramble, uniform
from xcs_core.operators.kinds import CROSSOVER, MUTATION, PARENT_SELECTION


@inlined
def ga_is_due(population: ClassifierSet) -> bool:
    action_set, waited = population.action_set, 0
    for slot in action_set.slots[: action_set.size]:
        rule = population.rules[slot]
        waited += (population.ga_time - rule.ga_time) * rule.numerosity
    return waited > population.settings.ga_threshold * action_set.numerosity


@inlined
def is_condensing(population: ClassifierSet) -> bool:
    return 0 < population.settings.condense_after <= population.clock.trials // 2


@compiled
def run_ga(population: ClassifierSet, relative_error: float) -> None:
    settings, action_set, rng = population.settings, population.action_set, population.rng
    population.ga_runs += 1
    set_fitness = 0.0
    for place in range(action_set.size):
        rule = population.rules[action_set.slots[place]]
        rule.ga_time = population.ga_time
        set_fitness += rule.fitness
        action_set.fitness[place] = rule.fitness / rule.numerosity if settings.tournament else set_fitness
    if settings.action_set_subsumes:
        list_subsumers(population)
    mother, father = _choose_parent(population, set_fitness), _choose_parent(population, set_fitness)

    if settings.peak_mutation_rate > 0:
        _control_mutation(population, relative_error)
    varying = not is_condensing(population)
    first, last = below(rng, population.bits + 1), below(rng, population.bits + 1)
    crossing = varying and happens(rng, settings.crossover_rate)
    if not crossing:
        last = first
    first, last = min(first, last), max(first, last)
    population.observer.first_crossed, population.observer.last_crossed = first, last
    pattern = 0
    if settings.uniform_crossover and crossing:
        pattern = random_bits(rng) | 1
        population.observer.first_crossed = population.observer.last_crossed = ANY  # it has no two points
    for child in range(2):
        if not (settings.own_crossover and crossing and _ask_to_cross(population, mother, father, child)):
            _cross_over(population, mother, father, first, last, pattern)
        _inherit(population, mother, father, crossing or settings.always_average)
        if varying and (not settings.own_mutation or call_own(population, MUTATION, 0, 0) == FAILED):
            _mutate(population)
            if settings.internal_actions > 1:
                mutate_internal_action(population)
        _insert_child(population, mother, father)
        mother, father = father, mother


@inlined
def _choose_parent(population: ClassifierSet, set_fitness: float) -> int:
    settings = population.settings
    slot = call_own(population, PARENT_SELECTION, 0, 0) if settings.own_parent_selection else FAILED
    if slot == FAILED:
        slot = _tournament(population) if settings.tournament else _roulette(population, set_fitness)
    population.rules[slot].matings += 1
    report(population, EventKind.PARENT, slot, slot, 0)
    return slot


@inlined
def _roulette(population: ClassifierSet, set_fitness: float) -> int:
    action_set = population.action_set
    point, winner = uniform(population.rng) * set_fitness, 0
    for place in range(action_set.size - 1):
        winner += action_set.fitness[place] <= point
    return int(action_set.slots[winner])


@compiled
def _tournament(population: ClassifierSet) -> int:
    """Each microclassifier takes part by chance, and the fittest wins, so the fittest are asked first."""
    action_set = population.action_set
    ceiling, asked = math.inf, 0
    while True:
        highest, best = in_each_lane(0.0), lane_numbers()
        for first in range(0, action_set.size, LANES):
            fitness, places = load(action_set.fitness, first), lane_numbers() + first
            waiting = (fitness < ceiling) | (fitness == ceiling) & (places > asked)
            fitness = where(waiting & (places < action_set.size), fitness, 0.0)
            highest, best = max(highest, fitness), where(fitness > highest, places, best)
        ceiling = greatest(highest)
        asked = least(where(highest == ceiling, best, action_set.size))
        if ceiling == 0:  # None took part, so it is held again.
            ceiling = math.inf
            continue
        slot = action_set.slots[asked]
        for _ in range(population.rules[slot].numerosity):
            if happens(population.rng, population.settings.tournament_size):
                return int(slot)


@inlined
def _cross_over(
    population: ClassifierSet, mother: int, father: int, first: int, last: int, pattern: int
) -> None:
    """Draft the mother's condition, with the father's symbols from `first` up to `last`.

    If there is a random `pattern`, it chooses the father's places instead.
    """
    for word in words(population):
        crossed = places_before(first, word) ^ places_before(last, word)
        if pattern != 0:
            crossed = scramble(pattern + word)
        one, other = population.conditions[mother, word], population.conditions[father, word]
        fixed, ones = one.fixed & ~crossed | other.fixed & crossed, one.ones & ~crossed | other.ones & crossed
        set_draft_word(population, word, fixed, ones)


@compiled
def _ask_to_cross(population: ClassifierSet, mother: int, father: int, child: int) -> bool:
    population.workspace.child = child
    population.observer.first_crossed = population.observer.last_crossed = ANY  # it has no two points
    return call_own(population, CROSSOVER, mother, father) != FAILED


@inlined
def _inherit(population: ClassifierSet, mother: int, father: int, averaging: bool) -> None:
    """Give the draft the mother's estimates, or the mean of both parents'."""
    settings = population.settings
    one, other = population.rules[mother], population.rules[father if averaging else mother]
    child = start_draft(population, BY_GA, one.action)
    child.mother, child.father = one.id, population.rules[father].id
    child.prediction = (one.prediction + other.prediction) / 2
    child.error = settings.child_error * (one.error + other.error) / 2
    inherited = settings.child_fitness * (one.fitness / one.numerosity + other.fitness / other.numerosity) / 2
    child.fitness = max(inherited, LEAST_ACCURACY) if settings.child_fitness > 0 else settings.initial_fitness
    child.action_set_size = one.action_set_size


@inlined
def _control_mutation(population: ClassifierSet, relative_error: float) -> None:
    """The rate is at its peak when [A] is out by a whole discount, as under a dominant classifier."""
    settings, unmutated = population.settings, population.unmutated
    share = min(relative_error / max(1 - settings.discount, settings.error_threshold), 1.0)
    rate = settings.mutation_rate + share * (settings.peak_mutation_rate - settings.mutation_rate)
    for symbols in range(1, population.bits + 2):
        unmutated[symbols] = unmutated[symbols - 1] * (1 - rate)


@inlined
def _mutate(population: ClassifierSet) -> None:
    """One draw finds the next symbol to mutate, or that there is none. The action is the last symbol."""
    place = 0
    while True:
        spin = uniform(population.rng)
        if spin < population.unmutated[population.bits + 1 - place]:
            return
        spared = -1  # the first chance is that of no symbols
        for first in range(0, population.bits + 2, LANES):
            spared += count_bits(as_bits(load(population.unmutated, first) > spin))
        place += spared
        if place == population.bits:
            child = population.rules[population.draft]
            other = below(population.rng, population.actions - 1)
            child.action = 0 if population.actions == 1 else other + (other >= child.action)
            return
        _mutate_symbol(population, place)
        place += 1


@inlined
def _mutate_symbol(population: ClassifierSet, place: int) -> None:
    settings, draft = population.settings, population.draft
    fixed, one = symbol_at(population, draft, place)
    may_generalise = int(settings.wildcard_probability > 0)
    if settings.niche_mutation:
        fixed, one = 1 - (fixed & may_generalise), bit_at(population.action_set.message, place)
    else:
        coin = random_bits(population.rng) & 1
        fixed, one = 1 - (fixed & may_generalise & coin), 1 - one if fixed else coin
    set_symbol(population, draft, place, fixed, one)


@inlined
def _insert_child(population: ClassifierSet, mother: int, father: int) -> None:
    keep_draft_specific(population, population.action_set.message)
    prefetch_duplicate(population)
    subsumer = subsumer_of_draft(population, mother, father)
    if subsumer != NO_SLOT:
        add_copies(population, subsumer, 1)
        report(population, EventKind.SUBSUMED, population.draft, subsumer, 1)
    else:
        insert_or_merge(population, EventKind.BORN, mother)

"""Keeping the population at N.

A weak rule's vote depends on the mean fitness, which every update moves. So the roulette's weights assume a
mean that is a little too high, and a draw is rejected as often as the weight overstates the true vote.
"""

from xcs_core.engine.classifiers.conditions import prefetch_condition
from xcs_core.engine.classifiers.events import report
from xcs_core.engine.classifiers.membership import (
    add_copies,
    deletion_weight,
    is_occupied,
    keep_weight,
    renew_weight,
)
from xcs_core.engine.classifiers.roulette import draw
from xcs_core.engine.classifiers.state import ClassifierSet, slots_in_use
from xcs_core.engine.codes import EventKind
from xcs_core.engine.jit.functions import compiled, inlined
from xcs_core.engine.operators.judging import is_accurate, queue_matched
from xcs_core.engine.operators.own import FAILED, call_own
from xcs_core.engine.rng import below
from xcs_core.operators.kinds import DELETION_VOTE

MARGIN = 1.1


@compiled
def _renew_all_weights(population: ClassifierSet) -> None:
    population.fitness_sum = 0.0  # summed afresh, so that rounding never builds up
    for slot in range(slots_in_use(population)):
        if is_occupied(population, slot):
            population.fitness_sum += population.rules[slot].fitness
    population.fitness_bound = MARGIN * population.fitness_sum / population.microclassifiers
    for slot in range(slots_in_use(population)):
        if is_occupied(population, slot):
            renew_weight(population, slot)


@compiled
def _ask_for_votes(population: ClassifierSet) -> None:
    if call_own(population, DELETION_VOTE, 0, 0) == FAILED:
        for slot in range(population.draft):
            keep_weight(population, slot, population.rules[slot].numerosity)
            renew_weight(population, slot)


@inlined
def _choose_for_deletion(population: ClassifierSet) -> int:
    roulette, rng = population.roulette, population.rng
    if not (population.settings.fitness_deletion | population.settings.own_deletion_vote):
        return draw(roulette, population.blocks, rng, population.rules)
    mean_fitness = population.fitness_sum / population.microclassifiers
    if not 0 < mean_fitness <= population.fitness_bound <= mean_fitness * (MARGIN * MARGIN):
        _renew_all_weights(population)
        mean_fitness = population.fitness_sum / population.microclassifiers
    if population.settings.own_deletion_vote:
        _ask_for_votes(population)
    while True:
        slot = draw(roulette, population.blocks, rng, population.rules)
        if population.settings.own_deletion_vote:
            return slot
        prefetch_condition(population, slot)
        rule = population.rules[slot]
        true_weight = deletion_weight(population, rule, rule.fitness, mean_fitness)
        if below(rng, roulette.weights[slot]) < true_weight:
            return slot


@compiled
def trim(population: ClassifierSet) -> None:
    while population.microclassifiers > population.size_limit:
        slot = _choose_for_deletion(population)
        add_copies(population, slot, -1)
        report(population, EventKind.DELETED, slot, slot, 0)
        rule = population.rules[slot]
        if population.match_set.judged and rule.numerosity == 0 and is_accurate(population, rule):
            queue_matched(population, slot)

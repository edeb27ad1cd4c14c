"""Keeping the population at N.

A weak rule's vote depends on the mean fitness, which every update moves. So tickets are issued for a mean
a little too high, and a winner is spared with the chance by which its tickets overstate its vote.
"""

from xcs_core.engine.chance import below, uniform
from xcs_core.engine.events import report
from xcs_core.engine.jit import compiled, inlined
from xcs_core.engine.lottery import draw
from xcs_core.engine.population import add_copies, deletion_tickets, is_occupied, renew_tickets
from xcs_core.engine.state import Population
from xcs_core.step import EventKind

_MARGIN = 1.1


@compiled
def _reissue_tickets(population: Population) -> None:
    population.fitness_sum = 0.0  # summed afresh, so that rounding never builds up
    for slot in range(64 * population.blocks):
        if is_occupied(population, slot):
            population.fitness_sum += population.rules[slot].fitness
    population.fitness_bound = _MARGIN * population.fitness_sum / population.microclassifiers
    for slot in range(64 * population.blocks):
        if is_occupied(population, slot):
            renew_tickets(population, slot)


@inlined
def _victim(population: Population) -> int:
    lottery, chance = population.lottery, population.chance
    if not population.settings.fitness_deletion:
        return draw(lottery, population.blocks, uniform(chance))
    mean_fitness = population.fitness_sum / population.microclassifiers
    if not 0 < mean_fitness <= population.fitness_bound <= mean_fitness * _MARGIN**2:
        _reissue_tickets(population)
        mean_fitness = population.fitness_sum / population.microclassifiers
    while True:
        slot = draw(lottery, population.blocks, uniform(chance))
        deserved = deletion_tickets(population, population.rules[slot], mean_fitness)
        if below(chance, lottery.tickets[slot]) < deserved:
            return slot


@compiled
def trim(population: Population) -> None:
    while population.microclassifiers > population.size_limit:
        slot = _victim(population)
        add_copies(population, slot, -1)
        report(population, EventKind.DELETED, slot, slot, 0)

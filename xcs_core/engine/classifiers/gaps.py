"""Closing the gaps in a large population that has shrunk, so that its steps cost what its size should."""

from xcs_core.engine.classifiers.conditions import copy_condition
from xcs_core.engine.classifiers.matching import swap_in_index
from xcs_core.engine.classifiers.membership import add_copies, index_rule, is_occupied
from xcs_core.engine.classifiers.state import ClassifierSet, is_large, slots_in_use
from xcs_core.engine.jit.bitwise import count_bits
from xcs_core.engine.jit.functions import compiled, inlined

_PERIOD = 128  # trials, explore and exploit alike


@inlined
def close_gaps_if_due(population: ClassifierSet) -> None:
    """A waiting [A] holds slots, so rules move only between episodes."""
    if is_large(population) and not population.action_set.waiting and population.clock.trials % _PERIOD == 0:
        _close_gaps(population)


@compiled
def _close_gaps(population: ClassifierSet) -> None:
    """The rules keep their order, and the first slots keep their gaps, since new rules take those."""
    first_block, later_rules = (population.macroclassifiers * 9 // 8) // 64 + 1, 0
    for block in range(first_block, population.blocks):
        later_rules += count_bits(population.occupied[block])
    free, end = 64 * first_block, slots_in_use(population)
    if 8 * (free + later_rules) > 7 * end:
        return  # Less than an eighth would be saved.
    for slot in range(free, end):
        if is_occupied(population, slot):
            if slot != free:
                _move(population, slot, free)
            free += 1


@inlined
def _move(population: ClassifierSet, slot: int, free: int) -> None:
    copy_condition(population, slot, population.draft)
    swap_in_index(population, free)
    copy_condition(population, slot, free)
    population.rules[free] = population.rules[slot]
    if population.settings.average_chance:
        population.targets[free] = population.targets[slot]
        population.match_set.averaging[free] = population.match_set.averaging[slot]
    fitness_sum = population.fitness_sum  # Taking the rule's away and adding it again would round the sum.
    add_copies(population, slot, -population.rules[slot].numerosity)
    index_rule(population, free)
    population.fitness_sum = fitness_sum

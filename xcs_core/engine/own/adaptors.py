"""For each kind of operator, the code that hands it its inputs and checks its result.

An operator gets only numbers and copies, so it cannot reach a rule. `ask` takes the inputs in the order of
`KINDS`. Each adaptor returns FAILED, or a number that the engine may use as it is.
"""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

from xcs_core.engine.classifiers.conditions import bit_at, set_draft_word, symbol_at, words
from xcs_core.engine.classifiers.membership import MOST_WEIGHT, keep_weight
from xcs_core.engine.classifiers.state import ClassifierSet
from xcs_core.engine.jit.bitwise import lowest_bit, without_lowest_bit
from xcs_core.engine.jit.compiler.own import result_of
from xcs_core.engine.jit.functions import inlined
from xcs_core.engine.jit.structs import Ints
from xcs_core.engine.operators.deletion import MARGIN
from xcs_core.engine.operators.own import FAILED
from xcs_core.engine.operators.update import LEAST_ACCURACY
from xcs_core.engine.rng import scramble
from xcs_core.operators.kinds import WILDCARD

Ask: TypeAlias = Callable[[ClassifierSet, tuple[Any, ...]], object]
Adaptor: TypeAlias = Callable[[ClassifierSet, int, int], int]

_WEIGHT_PER_VOTE = 2.0**16


@inlined
def _refuse(population: ClassifierSet, result: float) -> int:
    population.settings.own.fault[0].result = result
    return FAILED


@inlined
def _index(population: ClassifierSet, result: float, count: int) -> int:
    return int(result) if 0 <= result < count and int(result) == result else _refuse(population, result)


@inlined
def _spell_out(population: ClassifierSet, slot: int, symbols: Ints) -> None:
    for place in range(population.bits):
        fixed, one = symbol_at(population, slot, place)
        symbols[place] = one + WILDCARD * (1 - fixed)


@inlined
def _draft_from(population: ClassifierSet, symbols: Ints) -> int:
    for word in words(population):
        fixed = ones = 0
        for shift in range(min(64, population.bits - 64 * word)):
            symbol = symbols[64 * word + shift]
            if (symbol < 0) | (symbol > WILDCARD):
                return _refuse(population, float(symbol))
            fixed, ones = fixed | int(symbol != WILDCARD) << shift, ones | (symbol & 1) << shift
        set_draft_word(population, word, fixed, ones)
    return 0


def accuracy(ask: Ask) -> Adaptor:
    def of_action_set(population: ClassifierSet, _: int, __: int) -> int:
        action_set, threshold = population.action_set, population.settings.error_threshold
        for place in range(action_set.size):
            rule = population.rules[action_set.slots[place]]
            result = result_of(ask(population, (rule.error, threshold, population.rng)), math.nan)
            if not 0 <= result <= 1:
                return _refuse(population, result)
            rule.accuracy = max(result, LEAST_ACCURACY)
        return 0

    return of_action_set


def action_selection(ask: Ask) -> Adaptor:
    def action(population: ClassifierSet, _: int, __: int) -> int:
        predictions = population.workspace.floats[0][: population.actions]
        for action in range(population.actions):
            predictions[action] = population.match_set.predictions[action]
        chosen = ask(population, (predictions, population.clock.trials // 2, population.rng))
        return _index(population, result_of(chosen, math.nan), population.actions)

    return action


def update_rate(ask: Ask) -> Adaptor:
    def rates_of_action_set(population: ClassifierSet, _: int, __: int) -> int:
        action_set, workspace = population.action_set, population.workspace
        for place in range(action_set.size):
            slot = action_set.slots[place]
            rule = population.rules[slot]
            estimates = rule.prediction, rule.error, rule.fitness, rule.numerosity, rule.experience + 1
            result = result_of(ask(population, (*estimates, workspace.target, population.rng)), math.nan)
            if not 0 <= result <= 1:
                return _refuse(population, result)
            workspace.rates[slot] = result
        return 0

    return rates_of_action_set


def deletion_vote(ask: Ask) -> Adaptor:
    def renew_stale_weights(population: ClassifierSet, _: int, __: int) -> int:
        stale, rng = population.workspace.stale, population.workspace.rng
        for block in range(len(stale)):
            while stale[block] != 0:
                slot, weight = 64 * block + lowest_bit(stale[block]), 0
                rule = population.rules[slot]
                if rule.numerosity > 0:
                    # A loaded run asks for every vote again, and must be given the same ones.
                    rng.state = scramble(scramble(population.settings.own.salt ^ rule.id) ^ rule.experience)
                    estimates = rule.prediction, rule.error, rule.fitness, rule.numerosity, rule.experience
                    sizes = rule.action_set_size, population.match_set.specificity[slot] / population.bits
                    vote = ask(population, (*estimates, *sizes, population.fitness_bound / MARGIN, rng))
                    result = result_of(vote, math.nan)
                    if not 0 <= result < math.inf:
                        return _refuse(population, result)
                    weight = int(min(max(_WEIGHT_PER_VOTE * result, 1.0), MOST_WEIGHT))
                keep_weight(population, slot, weight)
                stale[block] = without_lowest_bit(stale[block])
        return 0

    return renew_stale_weights


def parent_selection(ask: Ask) -> Adaptor:
    def slot_of_parent(population: ClassifierSet, _: int, __: int) -> int:
        slots, size = population.action_set.slots, population.action_set.size
        floats, counts = population.workspace.floats, population.workspace.counts
        for place in range(size):
            rule = population.rules[slots[place]]
            floats[0, place], floats[1, place], floats[2, place] = rule.prediction, rule.error, rule.fitness
            counts[0, place], counts[1, place] = rule.numerosity, rule.experience
            floats[3, place] = population.match_set.specificity[slots[place]] / population.bits
        estimates = floats[0][:size], floats[1][:size], floats[2][:size], counts[0][:size], counts[1][:size]
        chosen = ask(population, (*estimates, floats[3][:size], population.rng))
        place = _index(population, result_of(chosen, math.nan), size)
        return FAILED if place == FAILED else int(slots[place])

    return slot_of_parent


def crossover(ask: Ask) -> Adaptor:
    def draft_child(population: ClassifierSet, mother: int, father: int) -> int:
        """The operator makes both children at once, so the second waits in the workspace."""
        workspace = population.workspace
        first, second = workspace.symbols[0], workspace.symbols[1]
        if workspace.child > 0:
            return _draft_from(population, second)
        _spell_out(population, mother, first)
        _spell_out(population, father, second)
        result = result_of(ask(population, (first, second, population.rng)), -math.inf)
        return _draft_from(population, first) if result == -math.inf else _refuse(population, result)

    return draft_child


def mutation(ask: Ask) -> Adaptor:
    def mutate_draft(population: ClassifierSet, _: int, __: int) -> int:
        condition, message = population.workspace.symbols[2], population.workspace.symbols[3]
        child = population.rules[population.draft]
        _spell_out(population, population.draft, condition)
        for place in range(population.bits):
            message[place] = bit_at(population.action_set.message, place)
        chosen = ask(population, (condition, message, child.action, population.actions, population.rng))
        action = _index(population, result_of(chosen, child.action), population.actions)
        if action == FAILED:
            return FAILED
        child.action = action
        return _draft_from(population, condition)

    return mutate_draft

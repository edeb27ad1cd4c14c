"""Holding a rule against all the tallied experience that it matches.

A tallied target does not scatter, so a single miss proves that a rule is too general. A rule's prediction
lies midway between its lowest and its highest target, and its error is its worst miss.
"""

import math

from worlds.solving.tiny import TINY
from xcs_core.engine.classifiers.conditions import places_before, words
from xcs_core.engine.classifiers.membership import note_change
from xcs_core.engine.classifiers.prediction import RuleRow
from xcs_core.engine.classifiers.scale import WRONG_SIDE, log_ratio
from xcs_core.engine.classifiers.state import ClassifierSet
from xcs_core.engine.experience.model import queue_row
from xcs_core.engine.experience.tiny import log_size
from xcs_core.engine.jit.bitwise import count_bits, lowest_bit, without_lowest_bit
from xcs_core.engine.jit.functions import compiled, inlined
from xcs_core.engine.jit.lanes import pad
from xcs_core.engine.operators.update import accuracy_of, prediction_error, share_fitness

_SLACK = 0.25  # of ε₀: a payoff that moves by less has not moved
_MOST_LOG_ERROR = 700.0


@compiled
def miss(population: ClassifierSet, prediction: float, target: float) -> float:
    if prediction == target:
        return 0.0
    is_tiny = min(abs(prediction), abs(target)) < TINY and population.scale.baseline == 0
    if not (is_tiny and population.settings.log_error):
        apart = log_ratio(population.scale, prediction, target) if population.settings.log_error else 0.0
        return float(prediction_error(population, prediction, target, apart))
    if prediction == 0 or target == 0 or (prediction < 0) != (target < 0):
        return WRONG_SIDE
    return min(abs(log_size(prediction) - log_size(target)), _MOST_LOG_ERROR)


@inlined
def has_moved(population: ClassifierSet, before: float, after: float) -> bool:
    return (
        math.isnan(before) or miss(population, before, after) > _SLACK * population.settings.error_threshold
    )


@inlined
def is_accurate(population: ClassifierSet, rule: RuleRow) -> bool:
    return bool((rule.experience > 0) & (rule.error < population.settings.error_threshold))


@compiled
def _matching_rows(population: ClassifierSet, slot: int, block: int) -> int:
    """A bit for each of these 64 rows of the tallies that the rule matches."""
    tallies = population.model.tallies
    rows = places_before(tallies.size, block)
    for word in words(population):
        fixed, ones = population.conditions[slot, word].fixed, population.conditions[slot, word].ones
        while fixed != 0 and rows != 0:
            place = lowest_bit(fixed)
            rows &= tallies.with_bit[block, 64 * word + place] ^ ((ones >> place & 1) - 1)
            fixed = without_lowest_bit(fixed)
    return rows


@inlined
def _blocks(population: ClassifierSet) -> range:
    return range((population.model.tallies.size + 63) >> 6)


@compiled
def count_matched(population: ClassifierSet, slot: int) -> int:
    count = 0
    for block in _blocks(population):
        count += count_bits(_matching_rows(population, slot, block))
    return count


@compiled
def matches_only_within(population: ClassifierSet, slot: int, other: int) -> bool:
    """Whether the other rule matches every tallied message that this one does."""
    for block in _blocks(population):
        rows = _matching_rows(population, slot, block)
        if rows != 0 and rows & ~_matching_rows(population, other, block) != 0:
            return False
    return True


@compiled
def queue_matched(population: ClassifierSet, slot: int) -> None:
    """The rule is no longer accurate, or is gone, so its messages may need another."""
    for block in _blocks(population):
        rows = _matching_rows(population, slot, block)
        while rows != 0:
            queue_row(population.model, 64 * block + lowest_bit(rows))
            rows = without_lowest_bit(rows)


@inlined
def _set_error(population: ClassifierSet, slot: int, error: float) -> None:
    """A user's own accuracy is asked for only in an action set."""
    population.rules[slot].error = error
    if not population.settings.own_accuracy:
        population.rules[slot].accuracy = accuracy_of(population.settings, error)
    note_change(population, slot)


@compiled
def _judge(population: ClassifierSet, slot: int, target: float) -> None:
    model, rule = population.model, population.rules[slot]
    was_accurate, lowest, highest = is_accurate(population, rule), target, target
    for block in _blocks(population):
        rows = _matching_rows(population, slot, block)
        while rows != 0:
            other = model.targets[64 * block + lowest_bit(rows), rule.action]
            lowest = other if other < lowest else lowest  # an untried action's nan passes both tests
            highest = other if other > highest else highest
            rows = without_lowest_bit(rows)
    rule.prediction, rule.experience = (lowest + highest) / 2, max(rule.experience, 1)
    worst = max(miss(population, rule.prediction, lowest), miss(population, rule.prediction, highest))
    _set_error(population, slot, worst)
    if was_accurate and not is_accurate(population, rule):
        queue_matched(population, slot)


@compiled
def check_rule(population: ClassifierSet, slot: int, target: float) -> None:
    """Judge the rule if it is new, or if it was accurate and this target lies outside its error."""
    rule, threshold = population.rules[slot], population.settings.error_threshold
    error = miss(population, rule.prediction, target)
    if is_accurate(population, rule):
        if error >= min(rule.error + _SLACK * threshold, threshold):
            _judge(population, slot, target)
    elif rule.experience == 0:
        _judge(population, slot, target)
    elif error > rule.error:
        _set_error(population, slot, error)


@compiled
def update_by_judging(population: ClassifierSet, target: float, is_new: bool) -> bool:
    """The update of [A], for a tallied target that `is_new` or has been checked before."""
    action_set, set_accuracy = population.action_set, 0.0
    for slot in action_set.slots[: action_set.size]:
        rule = population.rules[slot]
        experience = rule.experience + 1
        # Targets that once lay apart may have come together, so each doubling of experience looks again.
        if experience & rule.experience == 0:
            _judge(population, slot, target)
        elif is_new:
            check_rule(population, slot, target)
        rule.experience = experience
        rate = max(population.settings.learning_rate, 1 / experience)
        rule.action_set_size += rate * (action_set.numerosity - rule.action_set_size)
        set_accuracy += rule.accuracy * rule.numerosity
    pad(action_set.slots, max(action_set.size, 1))
    return share_fitness(population, set_accuracy)

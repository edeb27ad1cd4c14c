"""Moving an action set's estimates toward its target."""

import math
from typing import NamedTuple

import numpy as np

from xcs_core.engine.classifiers.membership import deletion_weight, offer_weight
from xcs_core.engine.classifiers.scale import (
    SMALLEST_PAYOFF,
    log_error,
    log_ratio,
    relative_error,
    same_side,
)
from xcs_core.engine.classifiers.state import ClassifierSet
from xcs_core.engine.jit.functions import compiled, inlined
from xcs_core.engine.jit.lanes import (
    LANES,
    Lanes,
    Numbers,
    add_lanes,
    gather,
    in_each_lane,
    in_lane,
    scatter,
    where,
    with_lane,
)
from xcs_core.engine.jit.structs import Slots
from xcs_core.engine.operators.own import FAILED, call_own
from xcs_core.engine.settings import EngineSettings
from xcs_core.operators.kinds import ACCURACY, UPDATE_RATE

LEAST_ACCURACY = 1e-150  # keeps the sum of accuracies, and every fitness, above zero
_MOST_ERROR = 1e200  # a prediction may be out by any multiple of a tiny payoff range
LEAST_FITNESS = 1e-200  # at 0 a rule has no vote, and covering would never end
_FULL_RATE_UPDATES = 40.0  # after these, an error in trials of one step falls ever more slowly
_NO_ERROR = 1e-200  # estimates that decay for ever are cut off, since subnormal numbers are slow


class _Estimates(NamedTuple):
    """The first fields of a rule, which share a cache line."""

    action: Lanes
    prediction: Lanes
    error: Lanes
    fitness: Lanes
    numerosity: Lanes
    experience: Lanes
    action_set_size: Lanes
    accuracy: Lanes


@inlined
def _accuracies(settings: EngineSettings, errors: Lanes, count: int) -> Lanes:
    threshold = settings.error_threshold
    ratio = threshold / max(errors, threshold)
    square = ratio * ratio
    accuracy = settings.accuracy_falloff * (square * square * ratio)
    if not settings.power_accuracy or settings.accuracy_power != 5:
        for lane in range(count):
            if in_lane(errors, lane) >= threshold:
                accuracy = with_lane(accuracy, _fallen_accuracy(settings, in_lane(errors, lane)), lane)
    return where(errors < threshold, 1.0, max(accuracy, LEAST_ACCURACY))


@inlined
def _fallen_accuracy(settings: EngineSettings, error: float) -> float:
    threshold = settings.error_threshold
    if settings.power_accuracy:
        return settings.accuracy_falloff * math.pow(threshold / error, settings.accuracy_power)
    return settings.accuracy_multiplier * math.exp(settings.log_falloff * (error / threshold - 1))


@compiled
def accuracy_of(settings: EngineSettings, error: float) -> float:
    return float(in_lane(_accuracies(settings, in_each_lane(error), 1), 0))


@inlined
def _absolute_error(population: ClassifierSet, prediction: Numbers, target: float) -> Numbers:
    return min(abs(target - prediction) * (1 / population.scale.payoff_range), _MOST_ERROR)


@inlined
def prediction_error(population: ClassifierSet, prediction: float, target: float) -> float:
    scale = population.scale
    if population.settings.log_error:
        return log_error(scale, prediction, target)
    if population.settings.relative_error:
        return relative_error(target - scale.baseline, prediction - scale.baseline)
    return float(_absolute_error(population, prediction, target))


@inlined
def _moved(
    population: ClassifierSet, before: Lanes, target: float, rates: Lanes, by_ratio: bool, count: int
) -> tuple[Lanes, Lanes]:
    """The new predictions, and how far the target was missed."""
    settings = population.settings
    after = target + (1 - rates) * (before - target)
    after = where(abs(after) >= SMALLEST_PAYOFF, after, 0.0)
    misses = _absolute_error(population, after if settings.prediction_first else before, target)
    if by_ratio | settings.log_error | settings.relative_error:
        for lane in range(count):
            old, plain, rate = in_lane(before, lane), in_lane(after, lane), in_lane(rates, lane)
            new, miss = _in_proportion(population, old, plain, target, rate if by_ratio else 1.0)
            after, misses = with_lane(after, new, lane), with_lane(misses, miss, lane)
    return after, misses


@inlined
def _in_proportion(
    population: ClassifierSet, old: float, new: float, target: float, rate: float
) -> tuple[float, float]:
    """The same, for one rule, where payoffs are compared by ratio. At a rate of 1 the plain move stands."""
    settings, scale = population.settings, population.scale
    if rate < 1 and same_side(scale, old, target):
        apart = log_ratio(scale, old, target)
        new = scale.baseline + (target - scale.baseline) * math.exp((1 - rate) * apart)
        if settings.log_error and not settings.prediction_first:
            return new, abs(apart)  # which spares a second logarithm
    return new, prediction_error(population, new if settings.prediction_first else old, target)


@inlined
def _rates(population: ClassifierSet, slots: Slots, experience: Lanes, own_rates: bool) -> Lanes:
    settings = population.settings
    rates = max(settings.learning_rate, 1 / experience)
    if own_rates or settings.rate_decay != 1:
        for lane in range(min(len(slots), LANES)):
            if own_rates:
                rate = population.workspace.rates[slots[lane]]
            else:
                rate = max(settings.learning_rate, 1 / in_lane(experience, lane) ** settings.rate_decay)
            rates = with_lane(rates, rate, lane)
    return rates


@compiled
def _ask_for_rates(population: ClassifierSet, target: float) -> bool:
    population.workspace.target = target
    return call_own(population, UPDATE_RATE, 0, 0) != FAILED


@compiled
def _ask_for_accuracies(population: ClassifierSet) -> float:
    """Returns [A]'s accuracy."""
    failed, set_accuracy = call_own(population, ACCURACY, 0, 0) == FAILED, 0.0
    for place in range(population.action_set.size):
        rule = population.rules[population.action_set.slots[place]]
        if failed:
            rule.accuracy = accuracy_of(population.settings, rule.error)
        set_accuracy += rule.accuracy * rule.numerosity
    return set_accuracy


@inlined
def update(population: ClassifierSet, target: float, final: bool) -> None:
    """A final reward is always averaged plainly, so that a gamble is worth its expected value."""
    settings, action_set = population.settings, population.action_set
    slots = action_set.slots[: action_set.size]
    set_fitness = LEAST_ACCURACY
    if settings.gradient_descent:
        for slot in slots:
            set_fitness += population.rules[slot].fitness

    own_rates = settings.own_update_rate and _ask_for_rates(population, target)
    set_accuracy = 0.0
    for first in range(0, len(slots), LANES):
        accuracies = _update_lanes(population, first, target, final, set_fitness, own_rates)
        set_accuracy = add_lanes(set_accuracy, accuracies, len(slots) - first)
    share_fitness(population, set_accuracy)


@compiled
def _update_lanes(
    population: ClassifierSet, first: int, target: float, final: bool, set_fitness: float, own_rates: bool
) -> Lanes:
    """Update eight of [A]'s rules, from this place on. Returns their accuracies, times their numerosities."""
    settings, action_set = population.settings, population.action_set
    slots, set_size = (
        action_set.slots[np.uint32(first) : np.uint32(action_set.size)],
        float(action_set.numerosity),
    )
    by_ratio, least_rate = (False, 0.0) if final else (settings.log_scale, settings.chain_rate)
    rules, count = gather(population.rules, slots, 0), min(len(slots), LANES)
    experience = rules.experience + 1
    rates = _rates(population, slots, experience, own_rates)
    steps = max(rates, least_rate)
    if settings.gradient_descent:
        steps = steps * (rules.fitness / set_fitness)
    prediction, misses = _moved(population, rules.prediction, target, steps, by_ratio, count)
    change = misses - rules.error
    if settings.forgiveness > 0:
        # A run of good guesses in one place must not wipe out what is known of the others.
        trials = population.clock.trials // 2 - gather(population.rules, slots, 0).birth_trial + 1
        forgiven = min(1.0, settings.forgiveness * max(trials, 1) / experience)
        change = where(change < 0, change * forgiven, change)
    if settings.propose_rules & final & (population.totals.steps == 1):
        # A rule that is nearly always right must not win back its vote between its misses.
        change = where(change < 0, change * min(1.0, _FULL_RATE_UPDATES / experience), change)
    error = rules.error + rates * change
    accuracy = in_each_lane(1.0) if settings.own_accuracy else _accuracies(settings, error, count)
    updated = _Estimates(
        action=rules.action,
        prediction=prediction,
        error=where(error > _NO_ERROR, error, 0.0),
        fitness=rules.fitness,
        numerosity=rules.numerosity,
        experience=experience,
        action_set_size=rules.action_set_size + rates * (set_size - rules.action_set_size),
        accuracy=accuracy,
    )
    scatter(population.rules, slots, 0, updated)
    return accuracy * rules.numerosity


@inlined
def share_fitness(population: ClassifierSet, set_accuracy: float) -> None:
    """Move each rule's fitness toward its share of [A]'s accuracy."""
    settings, action_set = population.settings, population.action_set
    if settings.own_accuracy:
        set_accuracy = _ask_for_accuracies(population)
    gained, per_accuracy = 0.0, 1 / set_accuracy
    slots = action_set.slots[: action_set.size]
    for first in range(0, len(slots), LANES):
        rules, count = gather(population.rules, slots, first), min(len(slots) - first, LANES)
        relative_accuracy = rules.accuracy * rules.numerosity * per_accuracy
        fitness = relative_accuracy + (1 - settings.learning_rate) * (rules.fitness - relative_accuracy)
        fitness = max(fitness, LEAST_FITNESS)  # at β = 0 a tiny fitness is rounded away
        gained = add_lanes(gained, fitness - rules.fitness, count)
        weights = deletion_weight(population, rules, fitness, population.fitness_bound)
        for lane in range(count):
            slot = slots[np.uint32(first + lane)]
            population.rules[slot].fitness = in_lane(fitness, lane)
            offer_weight(population, slot, in_lane(weights, lane))
    population.fitness_sum += gained

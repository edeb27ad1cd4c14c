"""Moving an action set's estimates toward its target."""

from typing import NamedTuple

from xcs_core.engine.classifiers.membership import deletion_weight, offer_weight
from xcs_core.engine.classifiers.prediction import RuleRow
from xcs_core.engine.classifiers.roulette import set_weight
from xcs_core.engine.classifiers.scale import (
    SMALLEST_PAYOFF,
    log_error_from,
    log_ratio,
    relative_error,
    same_side,
)
from xcs_core.engine.classifiers.state import ActionSet, ClassifierSet
from xcs_core.engine.jit.functions import compiled, inlined
from xcs_core.engine.jit.lanes import (
    LANES,
    Lanes,
    Numbers,
    add_lanes,
    as_bits,
    exp,
    gather,
    in_each_lane,
    lane_numbers,
    log,
    pad,
    scatter,
    store,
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
def accuracy_of(settings: EngineSettings, error: Numbers) -> Numbers:
    threshold = settings.error_threshold
    ratio = threshold / error
    if not settings.power_accuracy:
        accuracy = settings.accuracy_multiplier * exp(settings.log_falloff * (error / threshold - 1))
    elif settings.accuracy_power != 5:
        accuracy = settings.accuracy_falloff * exp(settings.accuracy_power * log(ratio))
    else:
        square = ratio * ratio
        accuracy = settings.accuracy_falloff * (square * square * ratio)
    return where(error < threshold, 1.0, max(accuracy, LEAST_ACCURACY))


@inlined
def may_subsume(population: ClassifierSet, rule: RuleRow) -> Lanes:
    """For a rule, or for one in each lane."""
    settings = population.settings
    return (rule.experience > settings.subsumption_experience) & (rule.error < settings.error_threshold)


@inlined
def prediction_error(
    population: ClassifierSet, prediction: Numbers, target: float, apart: Numbers
) -> Numbers:
    """`apart` is their `log_ratio`, which only a log error needs."""
    scale = population.scale
    if population.settings.log_error:
        return log_error_from(scale, prediction, target, apart)
    if population.settings.relative_error:
        return relative_error(target - scale.baseline, prediction - scale.baseline)
    return min(abs(target - prediction) * (1 / scale.payoff_range), _MOST_ERROR)


@inlined
def _moved(
    population: ClassifierSet, before: Lanes, target: float, rates: Lanes, by_ratio: bool
) -> tuple[Lanes, Lanes]:
    """The new predictions, and how far the target was missed."""
    settings, scale = population.settings, population.scale
    after = target + (1 - rates) * (before - target)
    apart = log_ratio(scale, before, target) if by_ratio | settings.log_error else before
    if by_ratio:
        in_proportion = scale.baseline + (target - scale.baseline) * exp((1 - rates) * apart)
        after = where((rates < 1) & same_side(scale, before, target), in_proportion, after)
    if settings.prediction_first & settings.log_error:
        apart = log_ratio(scale, after, target)
    return after, prediction_error(population, after if settings.prediction_first else before, target, apart)


@inlined
def _rates(population: ClassifierSet, slots: Slots, first: int, experience: Lanes, own_rates: bool) -> Lanes:
    settings = population.settings
    rates = 1 / experience
    if settings.rate_decay != 1:
        rates = exp(settings.rate_decay * log(rates))
    rates = max(settings.learning_rate, rates)
    if own_rates:
        for lane in range(min(population.action_set.size - first, LANES)):
            rates = with_lane(rates, population.workspace.rates[slots[first + lane]], lane)
    return rates


@compiled
def _ask_for_rates(population: ClassifierSet, target: float) -> bool:
    population.workspace.target = target
    return call_own(population, UPDATE_RATE, 0, 0) != FAILED


@compiled
def _ask_for_accuracies(population: ClassifierSet) -> float:
    """Returns [A]'s accuracy, summed as `update` sums it."""
    action_set, accuracies = population.action_set, in_each_lane(0.0)
    if call_own(population, ACCURACY, 0, 0) == FAILED:
        for slot in action_set.slots[: action_set.size]:
            population.rules[slot].accuracy = accuracy_of(population.settings, population.rules[slot].error)
    for first in range(0, action_set.size, LANES):
        rules = gather(population.rules, action_set.slots, first)
        accuracies = accuracies + _within(action_set, first, rules.accuracy * rules.numerosity)
    return float(add_lanes(accuracies))


@inlined
def _within(action_set: ActionSet, first: int, numbers: Lanes) -> Lanes:
    """With 0 in the lanes that lie past [A]'s end."""
    return where(lane_numbers() < action_set.size - first, numbers, 0.0)


@inlined
def update(population: ClassifierSet, target: float, final: bool) -> bool:
    """Says whether any rule may now subsume.

    A final reward is always averaged plainly, so that a gamble is worth its expected value.
    """
    settings, action_set = population.settings, population.action_set
    slots = action_set.slots[: action_set.size]
    set_fitness = LEAST_ACCURACY
    if settings.gradient_descent:
        for slot in slots:
            set_fitness += population.rules[slot].fitness

    own_rates = settings.own_update_rate and _ask_for_rates(population, target)
    accuracies = in_each_lane(0.0)
    pad(action_set.slots, max(len(slots), 1))
    for first in range(0, len(slots), LANES):
        more = _update_lanes(population, first, target, final, set_fitness, own_rates)
        accuracies = accuracies + _within(action_set, first, more)
    return share_fitness(population, add_lanes(accuracies))


@inlined
def _update_lanes(
    population: ClassifierSet, first: int, target: float, final: bool, set_fitness: float, own_rates: bool
) -> Lanes:
    """Update eight of [A]'s rules, from this place on. Returns their accuracies, times their numerosities."""
    settings, action_set = population.settings, population.action_set
    slots, set_size = action_set.slots, float(action_set.numerosity)
    by_ratio, least_rate = (False, 0.0) if final else (settings.log_scale, settings.chain_rate)
    rules = gather(population.rules, slots, first)
    experience = rules.experience + 1
    rates = _rates(population, slots, first, experience, own_rates)
    steps = max(rates, least_rate)
    if settings.gradient_descent:
        steps = steps * (rules.fitness / set_fitness)
    prediction, misses = _moved(population, rules.prediction, target, steps, by_ratio)
    change = misses - rules.error
    if settings.forgiveness > 0:
        # A run of good guesses in one place must not wipe out what is known of the others.
        trials = population.clock.trials // 2 - gather(population.rules, slots, first).birth_trial + 1
        forgiven = min(1.0, settings.forgiveness * max(trials, 1) / experience)
        change = where(change < 0, change * forgiven, change)
    if settings.propose_rules & final & (population.totals.steps == 1):
        # A rule that is nearly always right must not win back its vote between its misses.
        change = where(change < 0, change * min(1.0, _FULL_RATE_UPDATES / experience), change)
    error = rules.error + rates * change
    accuracy = in_each_lane(1.0) if settings.own_accuracy else accuracy_of(settings, error)
    updated = _Estimates(
        action=rules.action,
        prediction=where(abs(prediction) >= SMALLEST_PAYOFF, prediction, 0.0),
        error=where(error > _NO_ERROR, error, 0.0),
        fitness=rules.fitness,
        numerosity=rules.numerosity,
        experience=experience,
        action_set_size=rules.action_set_size + rates * (set_size - rules.action_set_size),
        accuracy=accuracy,
    )
    scatter(population.rules, slots, first, updated)
    return accuracy * rules.numerosity


@compiled
def share_fitness(population: ClassifierSet, set_accuracy: float) -> bool:
    """Move each rule's fitness toward its share of [A]'s accuracy. Says whether any rule may subsume."""
    settings, action_set = population.settings, population.action_set
    if settings.own_accuracy:
        set_accuracy = _ask_for_accuracies(population)
    gained, per_accuracy, able = in_each_lane(0.0), 1 / set_accuracy, 0
    slots = action_set.slots[: action_set.size]
    for first in range(0, len(slots), LANES):
        rules = gather(population.rules, action_set.slots, first)
        able |= as_bits(may_subsume(population, rules))
        relative_accuracy = rules.accuracy * rules.numerosity * per_accuracy
        fitness = relative_accuracy + (1 - settings.learning_rate) * (rules.fitness - relative_accuracy)
        fitness = max(fitness, LEAST_FITNESS)  # at β = 0 a tiny fitness is rounded away
        gained = gained + _within(action_set, first, fitness - rules.fitness)
        store(action_set.fitness, first, fitness)
        store(
            action_set.weights, first, deletion_weight(population, rules, fitness, population.fitness_bound)
        )
    population.fitness_sum += add_lanes(gained)
    if settings.own_deletion_vote | population.match_set.has_averaged | (len(population.pinned) > 0):
        _keep_with_exceptions(population)
    else:
        for place in range(len(slots)):
            slot = slots[place]
            population.rules[slot].fitness = action_set.fitness[place]
            set_weight(population.roulette, slot, action_set.weights[place])
    return able != 0


@compiled
def _keep_with_exceptions(population: ClassifierSet) -> None:
    action_set = population.action_set
    for place in range(action_set.size):
        slot = action_set.slots[place]
        population.rules[slot].fitness = action_set.fitness[place]
        offer_weight(population, slot, action_set.weights[place])

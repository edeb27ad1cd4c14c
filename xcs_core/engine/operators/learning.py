"""One population's part in a step: choose an action, and learn from its reward. It sees no world."""

import math

from worlds.solving.tiny import TINY
from xcs_core.engine.classifiers.conditions import prefetch_condition, words
from xcs_core.engine.classifiers.events import note_set
from xcs_core.engine.classifiers.gaps import close_gaps_if_due
from xcs_core.engine.classifiers.membership import NO_SLOT, drop_lost
from xcs_core.engine.classifiers.prediction import best_action
from xcs_core.engine.classifiers.scale import relative_error, track_baseline
from xcs_core.engine.classifiers.state import ClassifierSet, explores, is_large
from xcs_core.engine.codes import Role
from xcs_core.engine.experience.exploration import explore_action
from xcs_core.engine.experience.tallies import NO_ROW
from xcs_core.engine.experience.tiny import log_size
from xcs_core.engine.jit.bitwise import list_bits
from xcs_core.engine.jit.functions import compiled, inlined
from xcs_core.engine.jit.lanes import SPAN, as_bits, load_span, prefetch
from xcs_core.engine.operators.averaging import averaging_rule, take_mean
from xcs_core.engine.operators.covering import adopt_proposal, match_and_cover, specify
from xcs_core.engine.operators.deletion import trim
from xcs_core.engine.operators.genetics import ga_is_due, is_condensing, run_ga
from xcs_core.engine.operators.judging import update_by_judging
from xcs_core.engine.operators.own import FAILED, call_own
from xcs_core.engine.operators.register import best_with_same_move
from xcs_core.engine.operators.replay import keep_target, may_breed, note_message, replay, tally_step
from xcs_core.engine.operators.subsumption import subsume_action_set
from xcs_core.engine.operators.update import update
from xcs_core.engine.rng import below, happens
from xcs_core.operators.kinds import ACTION_SELECTION

NO_NEXT_STEP = math.nan
BEST_ACTION = -2  # as a given action: the population's own greedy choice, even in an explore trial


@compiled
def decide(population: ClassifierSet) -> int:
    """Choose an action for `population.message`, and update the previous action set."""
    settings, match_set, exploring = population.settings, population.match_set, explores(population.clock)
    population.clock.time += 1
    population.totals.steps += 1
    population.explore_steps += exploring
    learning = not population.clock.frozen
    population.ga_time += exploring | (settings.ga_counts_exploits & learning)

    close_gaps_if_due(population)
    model = population.model
    if settings.keeps_tallies:
        model.replayed_count = 0
        model.present_row = model.present_row if learning else NO_ROW
        if match_set.judged and model.waiting > 0 and learning:
            replay(population)
    match_and_cover(population)
    if settings.keeps_tallies and learning:
        note_message(population)
    note_set(population, Role.MATCHED, match_set.slots, match_set.size)
    action = best_action(match_set)
    newest_matched = population.last_id
    if population.action_set.waiting:
        update_action_set(population, match_set.predictions[action] if action >= 0 else 0.0)

    at_random = exploring or action < 0
    if exploring and action >= 0 and settings.exploration_bias > 0:
        at_random = not happens(population.rng, settings.exploration_bias)
    if population.given_action >= 0:
        action, at_random = population.given_action, False
    elif population.given_action == BEST_ACTION:
        at_random = action < 0
    if population.clock.forced > 0:
        # A revised hierarchy may have put a manager with fewer actions in charge.
        action, at_random = min(population.clock.forced, population.actions) - 1, False
        population.clock.forced = 0
    if settings.keeps_tallies:
        model.acting_row = model.present_row
        directed = settings.directed and not model.wandering
        model.steered = directed and at_random and exploring and model.present_row != NO_ROW
        if model.steered:
            first_step, at_random = population.totals.steps == 1, False
            action = explore_action(model.route, model.tallies, population.rng, model.present_row, first_step)
    chosen = FAILED
    if settings.own_action_selection and at_random and exploring:
        chosen = call_own(population, ACTION_SELECTION, 0, 0)
    if chosen != FAILED:
        action = chosen
    elif at_random:
        action = below(population.rng, population.actions)
        if settings.internal_actions > 1:  # XCSMH explores only its moves
            action = max(best_with_same_move(population, action), action - action % settings.internal_actions)
    population.action_set.at_random = at_random
    _form_action_set(population, action, newest_matched)
    return action


@inlined
def _form_action_set(population: ClassifierSet, action: int, newest_matched: int) -> None:
    """Updating the previous set may have deleted members of [M], and given their slots to newer rules."""
    match_set, action_set = population.match_set, population.action_set
    slots, rules = action_set.slots, population.rules
    size = numerosity = 0
    for first in range(0, match_set.size, SPAN):
        proposing = as_bits(load_span(match_set.actions, first) == action)
        size = list_bits(slots, size, first, proposing & ~(-1 << min(match_set.size - first, SPAN)), SPAN)
    # Those are places in [M]. Only subsumption frees a slot before the GA has filled any.
    subsumes = population.settings.action_set_subsumption | population.settings.tallied_subsumption
    has_lost = subsumes & (population.last_id > newest_matched)
    for place in range(size):
        slots[place] = slot = match_set.slots[slots[place]]
        numerosity += rules[slot].numerosity
        has_lost |= rules[slot].numerosity == 0
    action_set.waiting, action_set.size, action_set.numerosity = True, size, numerosity
    if has_lost:
        drop_lost(population, newest_matched)
    if is_large(population):
        _prefetch_for_update(population)
    action_set.action, action_set.reward = action, 0.0
    prediction = match_set.predictions[action]
    action_set.system_prediction = 0.0 if math.isnan(prediction) else prediction
    for word in words(population):
        action_set.message[word] = population.message[word]
    note_set(population, Role.ACTING, slots, action_set.size)


@compiled
def _prefetch_for_update(population: ClassifierSet) -> None:
    settings, exploring = population.settings, population.clock.exploring
    for slot in population.action_set.slots[: population.action_set.size]:
        prefetch(population.roulette.weights, slot, 0)
        if exploring | (settings.forgiveness > 0):
            prefetch(population.rules, slot, 1)
        if (exploring & settings.action_set_subsumes) | settings.specifies:
            prefetch_condition(population, slot)
        if settings.average_chance:
            prefetch(population.targets, slot, 0)
            prefetch(population.targets, slot, 1)


@compiled
def update_action_set(population: ClassifierSet, next_best: float) -> None:
    """Update the waiting action set, and run the GA on it. Its episode has ended if there is NO_NEXT_STEP."""
    settings, action_set = population.settings, population.action_set
    target = action_set.reward
    if not math.isnan(next_best):
        target += population.discount * next_best
    if population.clock.frozen:
        _add_to_totals(population, target)
        action_set.waiting = False
        return
    if not math.isnan(next_best) and settings.log_scale | settings.log_error | settings.relative_error:
        track_baseline(population.scale, action_set.reward, settings.discount)
    judged = False
    if settings.keeps_tallies:
        expected = tally_step(population, target, math.isnan(next_best))
        judged = not math.isnan(expected)
        target = expected if judged else target
    error = _add_to_totals(population, target)
    action_set.waiting = False
    averaging = NO_SLOT
    if settings.average_chance and not judged:
        averaging = averaging_rule(population, next_best, target)

    if population.observer.tracing:
        _note_update(population, next_best, target, judged)
    note_set(population, Role.BEFORE, action_set.slots, action_set.size)
    if judged:
        may_subsume = update_by_judging(population, target, keep_target(population, target))
    else:
        if averaging != NO_SLOT:
            target = take_mean(population, averaging, target)
        may_subsume = update(population, target, math.isnan(next_best))
    note_set(population, Role.AFTER, action_set.slots, action_set.size)

    if settings.induction:
        if settings.action_set_subsumption and may_subsume:
            subsume_action_set(population, False)
        if settings.propose_rules and population.model.sample.proposals.waiting > 0:
            adopt_proposal(population)
        elif settings.specifies and not judged and not is_condensing(population):
            specify(population)
        if population.clock.exploring and ga_is_due(population) and (not judged or may_breed(population)):
            if judged and settings.tallied_subsumption:
                subsume_action_set(population, True)
            run_ga(population, error)
        # Last, so that no slot in [A] is freed and used again while the set is being read.
        if population.microclassifiers > population.size_limit:
            trim(population)


@inlined
def cut_off(population: ClassifierSet) -> None:
    """End an episode short of its goal. That says nothing of the last action's payoff, so no rule learns."""
    population.totals.reward += population.action_set.reward
    population.action_set.waiting = False


@inlined
def _add_to_totals(population: ClassifierSet, target: float) -> float:
    """Returns the action set's relative error."""
    totals, action_set = population.totals, population.action_set
    error: float = relative_error(target, action_set.system_prediction)
    if population.match_set.judged and 0 < abs(target) < TINY:
        error = -math.expm1(-abs(log_size(target) - log_size(action_set.system_prediction)))
    totals.min_error = error if totals.updates == 0 else min(totals.min_error, error)
    totals.max_error = max(totals.max_error, error)
    totals.error_sum += error
    totals.updates += 1
    totals.reward += action_set.reward
    return error


@compiled
def _note_update(population: ClassifierSet, next_best: float, target: float, judged: bool) -> None:
    observer, action_set = population.observer, population.action_set
    noted = observer.updates[observer.updates_noted]
    observer.updates_noted += 1
    noted.population, noted.first_note, noted.size = population.number, observer.notes_taken, action_set.size
    noted.reward, noted.discount, noted.next_best = action_set.reward, population.discount, next_best
    noted.row, noted.action = population.model.acting_row if judged else NO_ROW, action_set.action
    noted.target, noted.system_prediction, noted.mean = target, action_set.system_prediction, math.nan

"""Learning from tallies: counting each step, and replaying the messages whose targets have moved.

While nothing waits for replay, an accurate rule matches every tallied message and action.
"""

import math

from xcs_core.engine.classifiers.conditions import places_before, set_draft_word, words
from xcs_core.engine.classifiers.matching import match
from xcs_core.engine.classifiers.membership import (
    NO_SLOT,
    find_duplicate,
    insert_draft,
    note_change,
    start_draft,
)
from xcs_core.engine.classifiers.prediction import is_trusted, vote
from xcs_core.engine.classifiers.state import ClassifierSet
from xcs_core.engine.codes import BY_SPECIFY, EventKind
from xcs_core.engine.experience.model import expected_payoff, next_in_queue, queue_predecessors, queue_row
from xcs_core.engine.experience.sampling import take_step
from xcs_core.engine.experience.streaks import shows_change
from xcs_core.engine.experience.tallies import END, NO_ROW, is_tallied, row_of, tally
from xcs_core.engine.jit.functions import compiled, inlined
from xcs_core.engine.operators.covering import make_way
from xcs_core.engine.operators.judging import check_rule, has_moved, miss
from xcs_core.engine.rng import happens

_ROWS_FOR_EVERY_GA = 512


@compiled
def note_message(population: ClassifierSet) -> None:
    """Find the present message in the tallies, and keep the value that [M] has just voted for it."""
    model, tallies = population.model, population.model.tallies
    known = tallies.size
    row = model.present_row = NO_ROW if tallies.overflowed else row_of(tallies, population.message)
    if row == NO_ROW:
        population.match_set.judged = False
        return
    if row == known:
        model.values[row] = population.scale.baseline
    if population.match_set.judged:
        for action in range(population.actions):
            if is_tallied(tallies, row, action) and not is_trusted(population.match_set, action):
                queue_row(model, row)
                return
        _keep_value(population, row)


@compiled
def _keep_value(population: ClassifierSet, row: int) -> None:
    """An action that was never tried here counts only if an accurate rule speaks for it."""
    model, best = population.model, -math.inf
    for action in range(population.actions):
        prediction = population.match_set.predictions[action]
        known = is_tallied(model.tallies, row, action) or is_trusted(population.match_set, action)
        if known and prediction > best:
            best = prediction
    if best > -math.inf and has_moved(population, model.values[row], best):
        model.values[row] = best
        queue_predecessors(model, row)


@compiled
def tally_step(population: ClassifierSet, payoff: float, final: bool) -> float:
    """Count the step of the waiting [A], which came to this payoff. Returns its tallied target, or nan."""
    model, action_set, settings = population.model, population.action_set, population.settings
    tallies, row, action = model.tallies, model.acting_row, action_set.action
    target, worth_sampling = math.nan, tallies.overflowed
    following = END if final else model.present_row
    if not tallies.overflowed and tally(tallies, row, action, following, action_set.reward):
        target = expected_payoff(model, row, action, settings.discount)
        place = row * population.actions + action
        if model.may_change and shows_change(model.streaks, place, following, action_set.reward):
            model.outdated = population.clock.review_due = True
        # A bit that is wrongly left out shows only in steps that surprise.
        if model.sample.reviews > 0:
            worth_sampling = happens(population.rng, miss(population, target, payoff))
    population.match_set.judged &= not tallies.overflowed
    if worth_sampling:
        message, reward = action_set.message, action_set.reward
        if not take_step(
            model.sample, message, action, reward, final, message if final else population.message
        ):
            population.clock.review_due = True
    return target if population.match_set.judged else math.nan


@inlined
def keep_target(population: ClassifierSet, target: float) -> bool:
    """Store the waiting [A]'s target, and say whether it differs from the last."""
    model, row, action = population.model, population.model.acting_row, population.action_set.action
    before: float = model.targets[row, action]
    model.targets[row, action] = target
    if has_moved(population, before, target):
        queue_row(model, row)
    return before != target


@inlined
def may_breed(population: ClassifierSet) -> bool:
    """Judging a child reads all the tallies. So the more they are, the more often a GA that is due waits."""
    size = population.model.tallies.size
    return size <= _ROWS_FOR_EVERY_GA or happens(population.rng, _ROWS_FOR_EVERY_GA / size)


@compiled
def replay(population: ClassifierSet) -> None:
    """Replay some of the messages whose targets may have moved, or which may have lost their rule."""
    model = population.model
    for word in words(population):
        model.message[word] = population.message[word]
    while model.waiting > 0 and model.replayed_count < len(model.replayed):
        row, noted = next_in_queue(model), model.replayed[model.replayed_count]
        model.replayed_count += 1
        noted.row, noted.before = row, model.values[row]
        _replay_row(population, row)
        noted.after = model.values[row]
    for word in words(population):
        population.message[word] = model.message[word]


@inlined
def _replay_row(population: ClassifierSet, row: int) -> None:
    model, match_set = population.model, population.match_set
    for action in range(population.actions):
        if is_tallied(model.tallies, row, action):
            model.targets[row, action] = expected_payoff(model, row, action, population.settings.discount)
    for word in words(population):
        population.message[word] = model.tallies.messages[row, word]
    match(population)
    for slot in match_set.slots[: match_set.size]:
        target = model.targets[row, population.rules[slot].action]
        if not math.isnan(target):
            check_rule(population, slot, target)
    vote(match_set)
    for action in range(population.actions):
        target = model.targets[row, action]
        if population.settings.induction and not (math.isnan(target) or is_trusted(match_set, action)):
            _specify(population, action, target)
            match_set.predictions[action] = target
    _keep_value(population, row)
    if population.microclassifiers > population.size_limit:
        make_way(population)


@inlined
def _specify(population: ClassifierSet, action: int, target: float) -> None:
    """Add a rule for this message alone. As the only accurate one in its set, it has all the fitness."""
    draft = start_draft(population, BY_SPECIFY, action)
    draft.prediction, draft.error, draft.experience = target, 0.0, 1
    draft.fitness = draft.action_set_size = 1.0
    for word in words(population):
        fixed = places_before(population.bits, word) & ~population.model.tallies.noise[word]
        set_draft_word(population, word, fixed, population.message[word])
    slot = find_duplicate(population)
    if slot == NO_SLOT:
        insert_draft(population, EventKind.SPECIFIED)
    else:  # its error dates from before the tallies
        rule = population.rules[slot]
        rule.prediction, rule.error, rule.accuracy = target, 0.0, 1.0
        note_change(population, slot)

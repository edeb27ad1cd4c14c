"""Valuing a gamble at its mean.

Rules follow their targets fast, and by ratios, which suits a chain but not chance. Where chance is found, the
rule for that very message becomes an averaging rule. It keeps a plain mean over a growing window, and only it
votes. The rest of [A] learns that mean, so their errors show over-generality and not chance.

Outcomes are only ever compared with each other. Nothing is predicted or planned from them.
"""

import math

from xcs_core.engine.classifiers.conditions import bit_at, set_symbol, words
from xcs_core.engine.classifiers.membership import NO_SLOT, find_duplicate, insert_draft, start_draft
from xcs_core.engine.classifiers.scale import log_error
from xcs_core.engine.classifiers.state import ClassifierSet, TargetRecord
from xcs_core.engine.codes import BY_SPECIFY, EventKind
from xcs_core.engine.jit.functions import compiled, inlined
from xcs_core.engine.jit.lanes import where
from xcs_core.engine.jit.structs import Ints
from xcs_core.engine.rng import scramble

_END = 0  # the outcome of an episode's last move; no message's hash is 0

# Random message bits also vary the outcome, and the targets too until they are learnt. So chance needs proof.
_LONG_RUN = 24  # of one outcome, which random bits do not give
_MANY_CHANGES = 200  # of outcome in a row, each to another target
_MANY_RETURNS = 24  # a target that comes back to an earlier value scores 3, and one that does not -1
_RETURN_TOLERANCE = 0.03

_PATIENCE = 1000  # updates without chance, after which an averaging rule is an ordinary one again
_WINDOW_GROWTH = 0.4  # under 1, so that old targets fade
_SIGNIFICANT_DRIFT = 3.0  # in standard errors of the mean
_KEPT_AFTER_DRIFT = 0.25


@inlined
def _hash(population: ClassifierSet, message: Ints) -> int:
    """From 1 to 2^52, which any reader of JSON holds exactly."""
    key = 0
    for word in words(population):
        key = scramble(key ^ message[word])
    return (key & (2**52 - 1)) + 1


@compiled
def averaging_rule(population: ClassifierSet, next_best: float, target: float) -> int:
    """Look for chance in this update. Returns the slot of [A]'s averaging rule, or NO_SLOT."""
    settings, action_set, latest = (
        population.settings,
        population.action_set,
        population.targets[population.draft],
    )
    final = math.isnan(next_best)
    latest.message = _hash(population, action_set.message)
    latest.outcome = _END if final else _hash(population, population.message)
    latest.reward, latest.ahead = action_set.reward, 0.0 if final else settings.discount * next_best

    # The loop would read these again after each rule that it writes.
    message, outcome, reward, ahead = latest.message, latest.outcome, latest.reward, latest.ahead
    specific, scattered, proven = NO_SLOT, False, False
    for slot in action_set.slots[: action_set.size]:
        record = population.targets[slot]
        specific = where(population.match_set.specificity[slot] == population.bits, int(slot), specific)
        is_here = record.message == message
        if not (is_here & ((record.outcome != outcome) | (record.reward != reward))):
            record.repeats = (record.repeats + 1) * is_here
            record.changes, record.returns = record.changes * is_here, record.returns * is_here
        else:
            if log_error(population.scale, record.reward + record.ahead, target) > settings.error_threshold:
                scattered = True
                proven |= _proves_chance(population, record, target)
            else:
                record.changes = 0
            record.repeats = 0
        record.message, record.outcome, record.reward, record.ahead = message, outcome, reward, ahead

    # A state that only a rare outcome leads to is seen too seldom to make an over-general rule inaccurate.
    if population.chance_trial == population.clock.trials + 1:
        missed_by = log_error(population.scale, action_set.system_prediction, target)
        proven |= missed_by > max(settings.trusted_error, settings.error_threshold)
    if proven and specific == NO_SLOT and settings.induction:
        specific = _add_specific_rule(population)
    if (specific == NO_SLOT) | (not (proven | population.match_set.has_averaged)):
        return NO_SLOT
    return _appoint(population, specific, scattered, proven)


@compiled
def _proves_chance(population: ClassifierSet, record: TargetRecord, target: float) -> bool:
    """Weigh an update whose message is the same as the last one's, but whose outcome and target are not."""
    latest, last_target = population.targets[population.draft], record.reward + record.ahead
    size = min(abs(target - last_target), abs(target - population.scale.baseline))
    returned = abs(target - record.earlier_target) <= _RETURN_TOLERANCE * size
    record.returns = min(record.returns + 3, _MANY_RETURNS) if returned else max(record.returns - 1, 0)
    record.changes += 1
    record.earlier_target = last_target
    certain = (record.reward != latest.reward) | (record.outcome == _END) | (latest.outcome == _END)
    likely = (
        (record.repeats >= _LONG_RUN) | (record.changes >= _MANY_CHANGES) | (record.returns == _MANY_RETURNS)
    )
    return bool(certain | likely)


@compiled
def _add_specific_rule(population: ClassifierSet) -> int:
    """Add the rule for [A]'s very message to [A]. If it was born after [A] was formed, it can wait."""
    settings, action_set = population.settings, population.action_set
    draft = start_draft(population, BY_SPECIFY, action_set.action)
    draft.prediction, draft.error = action_set.system_prediction, settings.initial_error
    draft.fitness, draft.action_set_size = settings.initial_fitness, action_set.numerosity + 1.0
    for place in range(population.bits):
        set_symbol(population, population.draft, place, 1, bit_at(action_set.message, place))
    if find_duplicate(population) != NO_SLOT:
        return NO_SLOT
    insert_draft(population, EventKind.SPECIFIED)
    slot = find_duplicate(population)
    if slot == NO_SLOT:  # it is banned
        return NO_SLOT
    action_set.slots[action_set.size] = slot
    action_set.size += 1
    action_set.numerosity += 1
    population.targets[slot] = population.targets[population.draft]
    return slot


@inlined
def _appoint(population: ClassifierSet, slot: int, scattered: bool, proven: bool) -> int:
    """The specific rule averages from the proof of chance until its patience runs out."""
    record = population.targets[slot]
    renewed = proven or (scattered and record.patience > 0)
    record.patience = _PATIENCE if renewed else max(record.patience - 1, 0)
    population.match_set.averaging[slot] = record.patience > 0
    if record.patience == 0:
        record.window = 0.0
        return NO_SLOT
    population.match_set.has_averaged = True
    if scattered:
        population.chance_trial = population.clock.trials + 1
    return slot


@compiled
def take_mean(population: ClassifierSet, slot: int, target: float) -> float:
    """Add the target to the averaging rule's mean, which is then the target of all of [A]."""
    record, rule = population.targets[slot], population.rules[slot]
    _follow_drift(population, record, target)
    record.window = max(record.window + _WINDOW_GROWTH, 1.0)
    rate, miss = 1 / record.window, target - rule.prediction
    record.spread = math.sqrt(1 - rate) * math.hypot(record.spread, math.sqrt(rate) * miss)
    mean: float = target - (1 - rate) * miss
    rule.prediction, rule.error = mean, 0.0
    if population.observer.tracing:
        population.observer.updates[population.observer.updates_noted - 1].mean = mean
    return mean


@inlined
def _follow_drift(population: ClassifierSet, record: TargetRecord, target: float) -> None:
    """One outcome's worth changes only by drift, never by chance. The largest matters most to a mean."""
    nothing = population.settings.discount * population.scale.baseline
    if record.window > 0 and record.outcome == record.peak_outcome:
        standard_error = record.spread / math.sqrt(record.window)
        if abs(record.ahead - record.peak_ahead) > _SIGNIFICANT_DRIFT * standard_error:
            drift = log_error(population.scale, record.reward + record.peak_ahead, target)
            # Targets that were r times too large keep 1/r² of their weight, so they cannot swamp the mean.
            record.window *= min(_KEPT_AFTER_DRIFT, math.exp(-2 * drift))
            record.peak_ahead = record.ahead
    elif (
        record.window == 0
        or record.peak_outcome == _END
        or (record.outcome != _END and abs(record.ahead - nothing) > abs(record.peak_ahead - nothing))
    ):
        record.peak_outcome, record.peak_ahead = record.outcome, record.ahead

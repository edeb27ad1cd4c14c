"""The prediction array: the rules that propose an action vote on its payoff, each with its fitness."""

import math
from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from xcs_core.engine.classifiers.scale import Scale, from_log, to_log
from xcs_core.engine.jit.functions import compiled, entry_point, inlined
from xcs_core.engine.jit.lanes import LANES, in_each_lane, in_lane, lane_numbers, prefetch, where
from xcs_core.engine.jit.structs import Flags, Floats, Ints, Layout, Slots, Struct, line_aligned
from xcs_core.engine.settings import EngineSettings
from xcs_core.rules import COLUMNS

RuleTable: TypeAlias = Annotated[NDArray[np.void], Layout(COLUMNS)]
RuleRow: TypeAlias = Any  # a row of a RuleTable, with the fields of `Classifier`
CACHED_SLOTS = 4096  # a population no larger than this stays in the processor's cache
_END_OF_CHAIN = -1
_CLEAR_MAJORITY = 0.501  # so far above a half that no rounding could matter
_UNTRIED = -1  # the lowest standing
_TRUSTED = 2**32  # a standing above any specificity


class MatchSet(Struct):
    settings: EngineSettings
    scale: Scale
    judged: bool  # the rules' errors are their worst misses over the tallies, so accurate rules vote at once
    rules: RuleTable
    specificity: Annotated[NDArray[np.uint16], Layout(np.uint16)]  # of each rule
    averaging: Flags  # whether each rule keeps the mean of a gamble
    has_averaged: bool  # until some rule has, `averaging` need not be read
    slots: Slots  # [M]
    size: int
    actions: Ints  # of those rules, as of the last vote
    predictions: Floats  # for each action; nan if it has no voter
    sums: Floats  # these two are all zeros between votes
    weights: Floats
    # Each action's voters as a chain of places in `slots`.
    first: Ints
    following: Ints
    standing: Ints

    @classmethod
    def of(
        cls, settings: EngineSettings, scale: Scale, rules: RuleTable, voters: int, actions: int
    ) -> "MatchSet":
        return cls(
            settings=settings,
            scale=scale,
            rules=rules,
            specificity=np.zeros(len(rules), np.uint16),
            averaging=np.zeros(len(rules), np.bool_),
            standing=np.zeros(actions, np.int64),
            slots=np.zeros(voters, np.uint32),
            actions=line_aligned(voters, np.dtype(np.int64)),
            following=np.zeros(voters, np.int64),
            predictions=np.zeros(actions),
            sums=np.zeros(actions),
            weights=np.zeros(actions),
            first=np.zeros(actions, np.int64),
        )


@compiled
def vote(match_set: MatchSet) -> None:
    if not match_set.settings.plain_vote:
        _vote_by_action(match_set)
    elif len(match_set.predictions) <= LANES:
        _vote_in_lanes(match_set)
    else:
        _vote_in_memory(match_set)


@inlined
def _vote_in_lanes(match_set: MatchSet) -> None:
    """Each action has a lane, so no sum waits for the last one to be stored."""
    sums = weights = in_each_lane(0.0)
    for place in range(match_set.size):
        rule = match_set.rules[match_set.slots[place]]
        proposed = lane_numbers() == rule.action
        match_set.actions[place] = rule.action
        sums = where(proposed, sums + rule.fitness * rule.prediction, sums)
        weights = where(proposed, weights + rule.fitness, weights)
    for action in range(len(match_set.predictions)):
        match_set.predictions[action] = in_lane(sums / weights, action)


@inlined
def _vote_in_memory(match_set: MatchSet) -> None:
    sums, weights = match_set.sums, match_set.weights
    for place in range(match_set.size):
        rule = match_set.rules[match_set.slots[place]]
        match_set.actions[place] = rule.action
        sums[rule.action] += rule.fitness * rule.prediction
        weights[rule.action] += rule.fitness
    for action in range(len(sums)):
        match_set.predictions[action] = sums[action] / weights[action]
        sums[action] = weights[action] = 0.0


@entry_point
def count_votes(match_set: MatchSet) -> None:
    vote(match_set)


@compiled
def _vote_by_action(match_set: MatchSet) -> None:
    if len(match_set.rules) > CACHED_SLOTS:
        for slot in match_set.slots[: match_set.size]:
            prefetch(match_set.rules, slot, 0)
    for action in range(len(match_set.first)):
        match_set.first[action], match_set.standing[action] = _END_OF_CHAIN, _UNTRIED
    _chain_voters(match_set)
    for action in range(len(match_set.first)):
        first = match_set.first[action]
        if first == _END_OF_CHAIN:
            match_set.predictions[action] = math.nan
        elif match_set.settings.median_vote:
            match_set.predictions[action] = _median(match_set, first)
        else:
            match_set.predictions[action] = _mean(match_set, first)


@inlined
def _voter(match_set: MatchSet, place: int) -> RuleRow:
    return match_set.rules[match_set.slots[place]]


@inlined
def _standing(match_set: MatchSet, place: int) -> int:
    settings, slot = match_set.settings, match_set.slots[place]
    rule = match_set.rules[slot]
    tried, experienced = rule.experience > 0, rule.experience >= settings.voting_experience
    standing = where(tried, int(match_set.specificity[slot]), _UNTRIED)
    if match_set.judged:
        return int(where(tried & (rule.error < settings.error_threshold), _TRUSTED, standing))
    if match_set.has_averaged and match_set.averaging[slot]:
        return _TRUSTED + 1
    if settings.trusted_error == 0:
        return int(experienced)
    return int(where(experienced & (rule.error < settings.trusted_error), _TRUSTED, standing))


@inlined
def _chain_voters(match_set: MatchSet) -> None:
    """Chain each action's rules of the highest standing."""
    for place in range(match_set.size):
        action, standing = _voter(match_set, place).action, _standing(match_set, place)
        first, highest = match_set.first[action], match_set.standing[action]
        match_set.actions[place] = action
        match_set.following[place] = where(standing > highest, _END_OF_CHAIN, first)
        match_set.first[action] = where(standing >= highest, place, first)
        match_set.standing[action] = where(standing > highest, standing, highest)


@inlined
def is_trusted(match_set: MatchSet, action: int) -> bool:
    """Whether trusted rules cast the last vote on this action."""
    return bool((match_set.first[action] != _END_OF_CHAIN) & (match_set.standing[action] == _TRUSTED))


@compiled
def _mean(match_set: MatchSet, place: int) -> float:
    logarithmic = match_set.settings.log_scale
    total = weight = 0.0
    while place != _END_OF_CHAIN:
        rule = _voter(match_set, place)
        total += rule.fitness * (to_log(match_set.scale, rule.prediction) if logarithmic else rule.prediction)
        weight += rule.fitness
        place = match_set.following[place]
    return from_log(match_set.scale, total / weight) if logarithmic else total / weight


@inlined
def _median(match_set: MatchSet, first: int) -> float:
    """Try the fittest rule's prediction, then the fittest on the heavier side. The first try mostly holds."""
    low, high, candidate = -math.inf, math.inf, math.nan
    while True:
        fittest, weight, place = 0.0, 0.0, first
        while place != _END_OF_CHAIN:
            rule = _voter(match_set, place)
            fitness = where((low < rule.prediction) & (rule.prediction < high), rule.fitness, 0.0)
            candidate = where(fitness > fittest, rule.prediction, candidate)
            fittest = where(fitness > fittest, fitness, fittest)
            weight += rule.fitness
            place = match_set.following[place]
        if fittest > _CLEAR_MAJORITY * weight:
            return candidate
        under = over = 0.0
        place = first
        while place != _END_OF_CHAIN:
            rule = _voter(match_set, place)
            under += rule.fitness * (rule.prediction < candidate)
            over += rule.fitness * (rule.prediction > candidate)
            place = match_set.following[place]
        if fittest == 0 or max(under, over) <= weight / 2:
            return candidate
        low, high = (low, candidate) if under > over else (candidate, high)


@inlined
def best_action(match_set: MatchSet) -> int:
    """The first action with the highest prediction, or -1 if no rule proposes any."""
    best, highest = -1, -math.inf
    for action in range(len(match_set.predictions)):
        prediction = match_set.predictions[action]
        best = where(prediction > highest, action, best)
        highest = where(prediction > highest, prediction, highest)
    return best

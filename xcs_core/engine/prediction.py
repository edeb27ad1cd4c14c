"""The prediction array: the rules that propose an action vote on its payoff, each with its fitness."""

import math
from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from xcs_core.engine.jit import compiled, entry_point, inlined
from xcs_core.engine.scale import Scale, from_log, to_log
from xcs_core.engine.settings import Settings
from xcs_core.engine.structs import Floats, Ints, Layout, Slots, Struct
from xcs_core.rules import COLUMNS

RuleTable: TypeAlias = Annotated[NDArray[np.void], Layout(COLUMNS)]
Rule: TypeAlias = Any  # a row of a RuleTable, with the fields of `Classifier`
_NOBODY = -1
_TRUSTED = 2**32  # a standing above any specificity


class Ballot(Struct):
    settings: Settings
    scale: Scale
    rules: RuleTable
    specificity: Ints  # of each rule
    voters: Slots  # [M]
    size: int
    predictions: Floats  # for each action; nan if it has no voter
    sums: Floats  # these two are all zeros between votes
    weights: Floats
    # Each action's voters as a chain of places in `voters`.
    first: Ints
    following: Ints
    standing: Ints

    @classmethod
    def of(cls, settings: Settings, scale: Scale, rules: RuleTable, voters: int, actions: int) -> "Ballot":
        return cls(
            settings=settings,
            scale=scale,
            rules=rules,
            specificity=np.zeros(len(rules), np.int64),
            standing=np.zeros(actions, np.int64),
            voters=np.zeros(voters, np.uint32),
            following=np.zeros(voters, np.int64),
            predictions=np.zeros(actions),
            sums=np.zeros(actions),
            weights=np.zeros(actions),
            first=np.zeros(actions, np.int64),
        )


@inlined
def vote(ballot: Ballot) -> None:
    if not ballot.settings.plain_vote:
        _vote_by_action(ballot)
        return
    sums, weights = ballot.sums, ballot.weights
    for place in range(ballot.size):
        rule = ballot.rules[ballot.voters[place]]
        sums[np.uint32(rule.action)] += rule.fitness * rule.prediction
        weights[np.uint32(rule.action)] += rule.fitness
    for action in range(len(sums)):
        ballot.predictions[action] = sums[action] / weights[action]
        sums[action] = weights[action] = 0.0


@entry_point
def count_votes(ballot: Ballot) -> None:
    vote(ballot)


@compiled
def _vote_by_action(ballot: Ballot) -> None:
    for action in range(len(ballot.first)):
        ballot.first[action] = _NOBODY
    _enrol(ballot)
    for action in range(len(ballot.first)):
        first = ballot.first[action]
        if first == _NOBODY:
            ballot.predictions[action] = math.nan
        elif ballot.settings.median_vote:
            ballot.predictions[action] = _median(ballot, first)
        else:
            ballot.predictions[action] = _mean(ballot, first)


@inlined
def _voter(ballot: Ballot, place: int) -> Rule:
    return ballot.rules[ballot.voters[place]]


@inlined
def _standing(ballot: Ballot, place: int) -> int:
    settings, rule = ballot.settings, _voter(ballot, place)
    experienced = rule.experience >= settings.voting_experience
    if settings.trusted_error == 0:
        return int(experienced)
    if experienced and rule.error < settings.trusted_error:
        return _TRUSTED
    return int(ballot.specificity[ballot.voters[place]]) if rule.experience > 0 else -1


@compiled
def _enrol(ballot: Ballot) -> None:
    """Chain each action's rules of the highest standing."""
    for place in range(ballot.size):
        action, standing = _voter(ballot, place).action, _standing(ballot, place)
        if ballot.first[action] == _NOBODY or standing > ballot.standing[action]:
            ballot.first[action], ballot.standing[action] = _NOBODY, standing
        if standing == ballot.standing[action]:
            ballot.following[place] = ballot.first[action]
            ballot.first[action] = place


@compiled
def _mean(ballot: Ballot, place: int) -> float:
    logarithmic = ballot.settings.log_scale
    total = weight = 0.0
    while place != _NOBODY:
        rule = _voter(ballot, place)
        total += rule.fitness * (to_log(ballot.scale, rule.prediction) if logarithmic else rule.prediction)
        weight += rule.fitness
        place = ballot.following[place]
    return from_log(ballot.scale, total / weight) if logarithmic else total / weight


@compiled
def _median(ballot: Ballot, first: int) -> float:
    """Try the fittest rule's prediction, then the fittest on the heavier side. The first try mostly holds."""
    low, high, candidate = -math.inf, math.inf, math.nan
    while True:
        fittest, place = 0.0, first
        while place != _NOBODY:
            rule = _voter(ballot, place)
            if low < rule.prediction < high and rule.fitness > fittest:
                fittest, candidate = rule.fitness, rule.prediction
            place = ballot.following[place]
        under = over = weight = 0.0
        place = first
        while place != _NOBODY:
            rule = _voter(ballot, place)
            under += rule.fitness * (rule.prediction < candidate)
            over += rule.fitness * (rule.prediction > candidate)
            weight += rule.fitness
            place = ballot.following[place]
        if fittest == 0 or max(under, over) <= weight / 2:
            return candidate
        low, high = (low, candidate) if under > over else (candidate, high)


@inlined
def best_action(ballot: Ballot) -> int:
    """The first action with the highest prediction, or -1 if no rule proposes any."""
    best, highest = -1, -math.inf
    for action in range(len(ballot.predictions)):
        if ballot.predictions[action] > highest:
            best, highest = action, ballot.predictions[action]
    return best

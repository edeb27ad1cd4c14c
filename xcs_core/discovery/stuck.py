"""Finding the segments that have settled on a wrong move, by the agent's own map.

A wrong move feeds the over-general rules that cause it, so such a population is better started again.
"""

import math

import numpy as np
from msgspec.structs import replace

from worlds.bits import Patterns
from worlds.segments.design import SURE_LIMIT, Piece
from worlds.segments.terms import Territory
from xcs_core.discovery.records import Discovery
from xcs_core.discovery.reviewing import PATIENCE
from xcs_core.engine.agent.state import Agent
from xcs_core.engine.classifiers.state import ClassifierSet
from xcs_core.evaluation.frozen.choices import GreedyChoices

LEARNING_STEPS = 100  # explore steps for each state and action, before a population is judged
_MESSAGES = 64  # that are tried in a segment, where bits are noise


def find_stuck(
    discovery: Discovery, agent: Agent, territory: Territory, trial: int
) -> tuple[Discovery, list[int]]:
    """The members that err at this review as they did at the last, with the record of those that err now.

    One in which the user has pinned or banned a rule is left alone, since its fault may be what they want to
    see. So is one that meets chance, or whose map is new.
    """
    holders = dict(zip(territory.places.tolist(), territory.holders.tolist(), strict=True))
    erring, stuck = [], []
    for piece in discovery.design.pieces if trial - discovery.since >= PATIENCE else ():
        if piece.limit != SURE_LIMIT or not piece.route or piece.route[0] not in holders:
            continue
        population = agent.members[number := holders[piece.route[0]]].population
        has_learnt = population.explore_steps >= LEARNING_STEPS * len(piece.inside) * population.actions
        restrained = len(population.pinned) or len(population.bans)
        if has_learnt and not restrained and _errs(population, piece, discovery):
            if (subgoal := discovery.messages[piece.subgoal]) in discovery.erring:
                stuck.append(number)
            else:
                erring.append(subgoal)
    return replace(discovery, erring=tuple(erring)), stuck


def _errs(population: ClassifierSet, piece: Piece, discovery: Discovery) -> bool:
    """Whether its choice in some state of the route loses over half of what a wasted move does."""
    design, discount = discovery.design, population.settings.discount
    messages = Patterns.parse([discovery.messages[at][:-1] for at in piece.route], population.bits, "?")
    shares = GreedyChoices(population, messages, _MESSAGES).shares()
    losses = np.array([np.subtract(design.losses[at], design.worths[at]) for at in piece.route])
    return bool(discount < 1 and (shares * (losses > math.log((1 - discount) / 2))).sum(axis=1).max() > 0)

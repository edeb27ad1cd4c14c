"""Reviews of the tallies, which come ever more rarely. Nothing here sees the world."""

import numpy as np
from msgspec.structs import replace

from worlds.segments.building.designer import Designer
from worlds.segments.design import Design
from xcs_core.discovery.mapping import KnownMap
from xcs_core.discovery.records import Discovery
from xcs_core.engine.agent.state import Survey
from xcs_core.runtime.tallied.experience import Experience
from xcs_core.runtime.tallied.surveying import forget, keep_room

# One explore trial in so many surveys what has been tried least: while something is untried, and afterwards.
EAGER_SURVEYS, RARE_SURVEYS = 2, 16
PATIENCE = 200  # trials for which a design outlasts the tallies that it was made from


def review_segments(
    discovery: Discovery, survey: Survey, trial: int, discount: float, with_rivals: bool
) -> Discovery:
    """The design is the same object as before unless it has changed."""
    if not np.array_equal(survey.flicker, survey.tallies.noise):
        survey.tallies.noise[:] = survey.flicker
        return begin_again(discovery, survey, trial)
    known = KnownMap(Experience.of(survey.tallies), survey.began, discount)
    keep_room(survey)
    age = trial - discovery.since
    survey.interval = EAGER_SURVEYS if known.unsure else RARE_SURVEYS
    discovery = replace(discovery, next_review=trial + _gap(age))
    catching_up = len(known.messages) < len(discovery.messages) and age < PATIENCE and known.unsure
    if known.digest == discovery.digest or (catching_up and discovery.design.pieces):
        return discovery
    design = _design(known, discovery, Designer(known.world, discount, with_rivals))
    changed = design != discovery.design or known.messages != discovery.messages
    return replace(
        discovery,
        design=design if changed else discovery.design,
        messages=known.messages,
        digest=known.digest,
    )


def _gap(age: int) -> int:
    """Reviews come after 1, 3, 9, 15, 21 and 27 trials, and then each a quarter later than the last."""
    return max(min(2 * age, 6), age // 4, 1)


def begin_again(discovery: Discovery, survey: Survey, trial: int) -> Discovery:
    """Empty the tallies. The design serves until they have caught up with it."""
    forget(survey)
    return replace(discovery, since=trial, next_review=trial + 1, digest=0)


def _design(known: KnownMap, discovery: Discovery, designer: Designer) -> Design:
    places = [piece.subgoal for piece in discovery.design.pieces if piece.reason != "frontier"]
    places += [place for turn in discovery.design.turns for place in (turn.fork, turn.piece.subgoal)]
    subgoals = {discovery.messages[place] for place in places}
    earlier = {row for row, message in enumerate(known.messages) if message in subgoals}
    design = designer.discover(earlier, known.frontier, known.unsure)
    return replace(
        design,
        messages=len(known.messages),
        noise_bits=known.messages[0].count("?"),
        depth=max(design.depth, known.world.depth),
        payoff_range=known.payoff_range,
    )

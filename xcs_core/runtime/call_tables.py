"""A built hierarchy's call rules, as the engine's arrays."""

import numpy as np
from numpy.typing import NDArray

from worlds.segments.design import LOG_ZERO, Design
from worlds.segments.terms import Terms, Territory
from xcs_core.engine.agent.state import NONE, CallTables, MemberTerms
from xcs_core.engine.jit.structs import constant

SCHEDULE_SHARE = 0.9  # of the trial's cap, within which an explore trial is kept moving along the route


def member_terms(terms: Terms | None) -> MemberTerms:
    if terms is None:
        return MemberTerms.partial()
    arrays = {name: constant(getattr(terms, name)) for name in ("kinds", "pay", "moves", "goals")}
    return MemberTerms(**arrays, weight=terms.weight, limit=terms.limit, span=terms.span)


def call_tables(territory: Territory, max_steps: int) -> CallTables:
    design = territory.design
    # Unknown ground has the place −1, which picks the entry that is added to each column.
    places = territory.places if design.route else np.full(len(territory.places), -1)
    judged, actions = places[: len(places) * bool(design.turns)], len(design.losses[0]) if design.turns else 0
    losses = [*design.losses, (LOG_ZERO,) * actions] if design.turns else [()]
    forks = len(design.turns) * bool(len(territory.forks))
    return CallTables(
        holders=constant(territory.holders),
        turners=constant(territory.turners),
        head=territory.head,
        forks=forks,
        worths=constant(np.array([*design.worths, LOG_ZERO])[judged]),
        losses=constant(np.array(losses, np.float64)[judged]),
        fork_ahead=constant(_fork_ahead(design)[judged]),
        shortfalls=np.zeros(forks),
        route=constant(np.array([*design.route, NONE], np.int64)[places]),
        moves_left=constant(np.array([*design.moves_left, 0], np.int64)[places]),
        risky=constant(np.array([*design.risky, False])[places]),
        pace=SCHEDULE_SHARE * max_steps / max(design.depth, 1),
        usual_reward=design.usual_reward,
        end_bonus=design.end_bonus,
    )


def _fork_ahead(design: Design) -> NDArray[np.bool_]:
    """For each of the map's states, and lastly for unknown ground."""
    ahead, forks = np.zeros(len(design.route) + 1, np.bool_), {turn.fork for turn in design.turns}
    for piece in reversed(design.pieces) if forks else ():
        ahead[list(piece.inside)] = piece.subgoal in forks or ahead[piece.subgoal]
    return ahead

"""A built hierarchy's call rules, as the engine's arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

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

    def by_state(column: Sequence[object], unknown: object, dtype: DTypeLike) -> NDArray[Any]:
        return constant(np.array([*column, unknown], dtype)[places])

    tables = CallTables.partial(
        holders=constant(territory.holders),
        turners=constant(territory.turners),
        head=territory.head,
        route=by_state(design.route, NONE, np.int64),
        moves_left=by_state(design.moves_left, 0, np.int64),
        risky=by_state(design.risky, False, np.bool_),
        pace=SCHEDULE_SHARE * max_steps / max(design.depth, 1),
        usual_reward=design.usual_reward,
        end_bonus=design.end_bonus,
    )
    if len(territory.forks):
        tables.set(
            forks=len(design.turns),
            shortfalls=np.zeros(len(design.turns)),
            worths=by_state(design.worths, LOG_ZERO, np.float64),
            losses=by_state(design.losses, [LOG_ZERO] * len(design.losses[0]), np.float64),
            fork_ahead=by_state(_fork_ahead(design), False, np.bool_),
        )
    return tables


def _fork_ahead(design: Design) -> list[bool]:
    """For each of the map's states."""
    ahead, forks = [False] * len(design.route), {turn.fork for turn in design.turns}
    for piece in reversed(design.pieces):
        for place in piece.inside:
            ahead[place] = piece.subgoal in forks or ahead[piece.subgoal]
    return ahead

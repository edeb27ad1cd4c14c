"""The engine's own vote, taken outside a run: who votes, and what the system then predicts."""

import numpy as np

from xcs_core.analysis.truth.matching import Indices
from xcs_core.engine.classifiers.prediction import MatchSet, count_votes
from xcs_core.engine.classifiers.scale import Scale
from xcs_core.engine.settings import EngineSettings
from xcs_core.runtime.views import PopulationView


def standings(view: PopulationView) -> Indices:
    """Each rule's rank by trust, experience and averaging. Only the highest in an action set vote."""
    if not (
        view.judged or view.parameters.trust or view.parameters.voting_experience or len(view.averaging)
    ):  # saves copying every rule
        return np.zeros(len(view.rules), np.intp)
    rows = np.arange(len(view.rules))
    return vote_in_sets(view, rows, rows, len(rows)).standing


def vote_in_sets(view: PopulationView, rows: Indices, cells: Indices, size: int) -> MatchSet:
    """Rule `rows[i]` is in action set `cells[i]`, one of `size`. An empty set predicts nan."""
    voters = view.rules.table.take(rows)
    voters["action"] = cells
    scale = Scale(payoff_range=view.payoff_range, baseline=view.baseline)
    match_set = MatchSet.of(EngineSettings.of(view.parameters), scale, voters, len(voters), size)
    match_set.set(
        slots=np.arange(len(voters), dtype=np.uint32), size=len(voters), judged=view.judged, has_averaged=True
    )
    match_set.specificity[:] = np.bitwise_count(view.rules.conditions.fixed).sum(axis=1)[rows]
    match_set.averaging[:] = np.isin(voters["id"], view.averaging)
    count_votes(match_set)
    return match_set

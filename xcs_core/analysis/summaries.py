"""The health of each of a run's populations, of which a hierarchy may have thousands."""

from collections.abc import Sequence

import numpy as np

from xcs_core.analysis.control import dominated, fewest_dominating_copies
from xcs_core.analysis.diagnosis.health import Health, HealthSummary
from xcs_core.analysis.population import analyse
from xcs_core.evaluation.assessment import Assessment
from xcs_core.runtime.population import Population

MOST_ANALYSED = 200


def health_summaries(populations: Sequence[Population], run: Assessment) -> list[HealthSummary]:
    """Those with the most wrong moves lately are analysed. Any others are judged by their moves alone."""
    moves = np.array([each.recent_moves() for each in populations])
    analysed = set(np.lexsort(-moves.T)[:MOST_ANALYSED].tolist())
    return [
        _analysed(each, run) if number in analysed else _by_moves(each, *moves[number].tolist())
        for number, each in enumerate(populations)
    ]


def _analysed(population: Population, run: Assessment) -> HealthSummary:
    with population.brief_view() as view:
        return analyse(view, run).summary


def _by_moves(population: Population, moves: int, wrong: int) -> HealthSummary:
    # A dominant rule has copies, which the young populations of a large hierarchy seldom have.
    copies = population.microclassifiers >= fewest_dominating_copies(population.parameters)
    collapsed = (
        copies and population.microclassifiers > population.macroclassifiers and dominated(population.view())
    )
    health = Health.LEARNING if wrong or not moves else Health.HEALTHY
    headline = f"{health.capitalize()}: {wrong:,} of {moves:,} recent moves were wrong"
    return HealthSummary(
        population.name, health, headline, False, solved=not wrong, used=moves > 0, dominated=collapsed
    )

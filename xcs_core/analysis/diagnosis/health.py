"""A population's health, the symptoms that it is judged by, and which of a run's populations is the worst."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xcs_core.analysis.control import Control
from xcs_core.analysis.coverage import Coverage
from xcs_core.analysis.diagnosis.advice import Advice
from xcs_core.analysis.diagnosis.evidence import MOSTLY, LossEvidence
from xcs_core.analysis.dominant import Dominant
from xcs_core.analysis.truth.ground_truth import GroundTruth
from xcs_core.analysis.truth.matching import Flags
from xcs_core.evaluation.assessment import Assessment
from xcs_core.evaluation.performance import Performance
from xcs_core.runtime.views import PopulationView

LAPSES = 0.01  # a share of exploit moves
SETTLED = 300  # trials; before that, a run that is still learning has merged states too
NEARLY_ALL = 0.95  # of predictions: a live population always has a few astray


class Health(StrEnum):
    """From best to worst. Those from UNSOLVED on, but for the last, are said only of a losing policy."""

    HEALTHY = "healthy"  # solved, with no collapse, and not young unless nearly every prediction is right
    EMPTY = "empty"
    RANDOM = "random"  # the baseline that learns nothing
    LEARNING = "learning"  # it is too early to blame anything
    UNSOLVED = "unsolved"  # no cause in the population has evidence enough
    BLOCKED = "blocked"  # of a whole hierarchy: its segments make an easier world than the one drawn
    LOSSY = "lossy hierarchy"  # of a whole hierarchy: it loses value even if every population is right
    ALIASED = "aliased"
    CHANCE = "chance"
    UNEXPLORED = "unexplored"
    CROWDED = "crowded"  # the population is too small
    COVER_DELETE = "cover-delete"
    OVER_GENERAL = "over-general"  # such rules outvote the others, though none controls an action set
    MERGED = "merged"  # over-general rules control some action sets
    COLLAPSED = "collapsed"  # a fully general rule controls most


@dataclass(frozen=True, eq=False)
class Symptoms:
    """What a population's diagnosis is drawn from."""

    view: PopulationView
    truth: GroundTruth
    coverage: Coverage
    control: Control
    dominant: list[Dominant]
    performance: Performance  # in its own problem
    run: Assessment | None  # if the population is the whole agent
    hierarchy: Assessment | None  # if it is a part of one

    @cached_property
    def evidence(self) -> LossEvidence:
        return LossEvidence(self.view, self.truth, self.coverage, self.control)

    @cached_property
    def health(self) -> Health:
        if not len(self.view.rules):
            return Health.EMPTY
        if not self.performance.solved:
            return self._cause_of_loss()
        if self.control.dominated:
            return Health.COLLAPSED
        return Health.LEARNING if self.young and not self.well_mapped else Health.HEALTHY

    @property
    def well_mapped(self) -> bool:
        return self.coverage.right_share >= NEARLY_ALL

    def _cause_of_loss(self) -> Health:
        """A cause comes before those that it brings about: a crowded population also merges states."""
        evidence = self.evidence
        if evidence.crowded:
            return Health.CROWDED
        if evidence.cover_delete:
            return Health.COVER_DELETE
        if evidence.aliased:
            return Health.ALIASED
        if self.loops_for_free:
            return Health.UNSOLVED
        if evidence.unreached and self.view.trials >= SETTLED:
            return Health.UNEXPLORED
        if self.young and not self.control.dominated:
            return Health.LEARNING
        if evidence.chance:
            return Health.ALIASED if evidence.unparted else Health.CHANCE
        if self.control.dominated:
            return Health.COLLAPSED
        if evidence.underexplored:
            return Health.UNEXPLORED
        if self.dominant:
            return Health.MERGED
        return Health.OVER_GENERAL if evidence.over_general_vote >= MOSTLY else Health.UNSOLVED

    @property
    def loops_for_free(self) -> bool:
        """Without a discount, the moves of a loop that costs nothing tie with those that lead to an end."""
        frozen = self.performance
        settled = self.view.trials >= SETTLED
        return settled and frozen.optimum.discount == 1 and frozen.loops and math.isfinite(frozen.value)

    @property
    def young(self) -> bool:
        return self.evidence.young

    @property
    def neglected(self) -> Flags:
        return self.evidence.neglected

    @property
    def has_lapses(self) -> bool:
        """Whether recent exploit moves were often wrong."""
        view, visits = self.view, self.view.recent_visits
        # Early on, the recent moves include the very first, and those say nothing of the present.
        early = np.array_equal(visits, view.visits)
        return not early and bool(view.recent_wrong_moves.sum() > LAPSES * visits.sum())

    @property
    def costly(self) -> bool:
        """Whether it loses value, and not just for being young. Many runs merge states and lose nothing."""
        if self.performance.solved or self.health in (Health.EMPTY, Health.LEARNING):
            return False
        return self.control.dominated or self.view.trials >= SETTLED


class HealthSummary(NamedTuple):
    """The gist of an analysis, which is too large to keep for every population of a hierarchy."""

    name: str
    health: Health
    headline: str
    costly: bool
    regret: float = 0.0  # in its own problem
    solved: bool = True
    used: bool = True  # exploit trials have come to it lately
    advice: Advice | None = None
    dominated: bool = False


def worst_population(summaries: Iterable[HealthSummary]) -> int:
    """Which population speaks for its run: one in use, then one that loses value, then the least healthy."""
    order = list(Health)
    ranks = [(one.used, one.costly, not one.solved, order.index(one.health), one.regret) for one in summaries]
    return ranks.index(max(ranks))

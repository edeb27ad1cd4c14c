"""The part of `Run` that revises its memory and its discovered segments between trials."""

import time
import warnings
from collections.abc import Callable, Collection

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from worlds.model import Segment
from worlds.support.errors import InputWarning
from xcs_core.debugging.stopping import Stopper
from xcs_core.discovery.records import Discovery, Revision
from xcs_core.discovery.reporting import lost_restraints, revision_between
from xcs_core.discovery.reviewing import review_segments
from xcs_core.discovery.stuck import find_stuck
from xcs_core.evaluation.regrets import (
    is_round_trial,
)
from xcs_core.run_parts.measured import MeasuredRun
from xcs_core.runtime.arranging import arrange_discovered, places_of
from xcs_core.runtime.assembly import follow_memory, install
from xcs_core.runtime.memory import Reviewer, is_review_due, revise
from xcs_core.runtime.tallied.experience import Experience
from xcs_core.support.interrupts import uninterrupted


class ReviewedRun(MeasuredRun):
    discovery: Discovery | None
    _reviewer: Reviewer
    _stopper: Stopper
    _known: tuple[object, NDArray[np.bool_] | None] = None, None

    @property
    def segments(self) -> tuple[Segment, ...]:
        """Those that the agent has now."""
        territory = self.hierarchy.territory
        return territory.segments if territory else self.world.segments if self.segment_source else ()

    @property
    def revisions(self) -> tuple[Revision, ...]:
        """Each change to discovered segments so far."""
        return self.discovery.revisions if self.discovery else ()

    @property
    def known_states(self) -> NDArray[np.bool_] | None:
        """For each state, whether discovery has met its message. None if segments are not discovered."""
        if not self.discovery:
            return None
        tallies = self.engine.survey.tallies
        if self._known[0] != (met := (self.discovery.since, tallies.size)):
            self._known = met, places_of(self.world, Experience.of(tallies).messages.texts("?")) >= 0
        return self._known[1]

    def _review_memory(self, must_pause: Callable[[], bool]) -> bool:
        """Only just before a step, so that a run never ends on rules that are yet to learn new contexts.

        Returns False if a review has paused. No step may be made until it is finished.
        """
        clock = self.engine.clock
        if (
            not (is_review_due(self.engine) and clock.exploring and is_round_trial(self.trials))
            or clock.frozen
        ):
            return True
        if (revision := self._reviewer.review(self.engine, self.seed, must_pause)) is None:
            return False
        began = time.thread_time()
        with uninterrupted():
            revise(self.engine, revision, self.parameters)
            if revision.automaton is not None:
                self.hierarchy = follow_memory(self.hierarchy, self.engine, self.populations[0])
            self.seconds += self._reviewer.seconds + time.thread_time() - began
        return True

    def _review_segments(self) -> Revision | None:
        """Revise discovered segments, just before an explore trial's first step."""
        clock, before = self.engine.clock, self.hierarchy
        if not self.discovery or self.engine.depth or not clock.exploring or clock.frozen:
            return None
        if self.trials >= self.discovery.next_review:
            began, members = time.thread_time(), self.engine.members
            with uninterrupted():
                assert before.territory
                judged, stuck = find_stuck(self.discovery, self.engine, before.territory, self.trials)
                discount, has_top = self.parameters.discount, self.agent == "feudal"
                self._adopt(
                    review_segments(judged, self.engine.survey, self.trials, discount, has_top), stuck
                )
                lost = lost_restraints(members, self.engine.members)
                revision = revision_between(before, self.hierarchy, stuck, lost, self.trials, clock.time + 1)
                if revision:
                    self.discovery = structs.replace(self.discovery, revisions=(*self.revisions, revision))
                self.seconds += time.thread_time() - began
            if lost:
                message = f"At trial {self.trials:,}, discovery dropped populations that held {lost}."
                warnings.warn(message, InputWarning, stacklevel=2)
        return next((last for last in self.revisions[-1:] if last.time == clock.time + 1), None)

    def _adopt(self, discovery: Discovery, stuck: Collection[int] = ()) -> None:
        if self.discovery and (stuck or discovery.design is not self.discovery.design):
            hierarchy = arrange_discovered(
                self.world, self.agent, self.parameters, discovery.design, discovery.messages
            )
            kept = [population for population in self.populations if population.id not in stuck]
            self.populations = install(self.engine, hierarchy, self.parameters, kept)
            self.hierarchy = hierarchy
            self._stopper.forget()
        self.discovery = discovery

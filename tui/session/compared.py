"""Another run, held still, for the panes to show beside the present one. It is A, and the present one B."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

import xcs_core
from tui.session.analyst import WholeRun, whole_run
from tui.session.replaced import ReplacedRun
from tui.session.views import KeptCurve, RunView
from worlds.support.text import plain
from xcs_core.analysis import Analysis, analyse
from xcs_core.runtime.views import PopulationView


class ComparedRun:
    """Make it where the run can be read. It keeps only copies."""

    def __init__(self, label: str, run: xcs_core.Run, source: ReplacedRun | None = None) -> None:
        self.label, self.source = plain(label), source
        self.run = RunView(run, 0, 0, None)
        self.curve = KeptCurve.of(self.run, self.label, tag="A")
        self._members = {each.name: (each.view(), each.world_states) for each in run.populations}
        self._analyses: dict[str, Analysis] = {}

    def _counterpart(self, name: str) -> str | None:
        """The population to set beside the one of this name: its namesake, or else the only one."""
        return (
            name if name in self._members else None if len(self._members) > 1 else next(iter(self._members))
        )

    def analysis(self, name: str) -> Analysis | None:
        """Of its counterpart. It is slow at first, so the analysis's thread asks before any pane does."""
        if (own := self._counterpart(name)) is None:
            return None
        if own not in self._analyses:
            analysis = analyse(
                self._members[own][0], self.run.assessment if len(self._members) == 1 else None
            )
            _ = analysis.coverage
            self._analyses[own] = analysis
        return self._analyses[own]

    def rows_beside(self, view: PopulationView) -> NDArray[np.intp]:
        """For each state of a population's problem, its counterpart's state of that name, or else −1.

        Beside a run with no memory, a state that holds one goes by its likeliest state of the world.
        """
        if (
            analysis := self.analysis(view.name)
        ) is None or analysis.view.problem.actions != view.problem.actions:
            return np.full(len(view.problem.states), -1)
        theirs, live = analysis.view.problem.index, analysis.coverage.live
        names = list(view.problem.index)
        if (plan := view.memory) and not analysis.view.memory:
            names = [plan.memory.world.states[next(iter(held))].id for held in plan.held]
        rows = np.array([theirs.get(name, -1) for name in names])
        return np.where(live[rows], rows, -1)

    def world_states(self, analysis: Analysis) -> NDArray[np.int64]:
        """For each state of one of its populations' problems, the index in its world."""
        return self._members[analysis.view.name][1]

    @cached_property
    def whole(self) -> WholeRun | None:
        if len(self._members) == 1 and (only := self.analysis("")):
            return whole_run(self.run, [only.summary])
        return whole_run(self.run, [analyse(view).summary for view, _ in self._members.values()])

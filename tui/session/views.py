"""What panes read: immutable copies of the run, taken between the engine's slices."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import Flag, auto
from fnmatch import fnmatchcase
from typing import Final

import numpy as np

import xcs_core
from xcs_core.debugging.step import Step
from xcs_core.discovery.reporting import forks_of, subgoals_of
from xcs_core.evaluation.effort import QUICK
from xcs_core.evaluation.optimum import Headline
from xcs_core.evaluation.regrets import Measurement
from xcs_core.runtime.curves import Curve


class Change(Flag):
    """Which of a session's attributes are new."""

    NOTHING = 0
    WORLD = auto()  # document
    OPENED = auto()  # with WORLD: it is another world altogether, not an edit
    RUN = auto()  # run
    ANALYSIS = auto()  # analysis
    FINDINGS = auto()  # analyst.findings
    SELECTION = auto()  # rule
    CURVES = auto()  # kept, compared
    STATUS = auto()  # playback, setup, bus.notice
    STOPPED = auto()  # playback.hit: a breakpoint has just stopped the run
    THEME = auto()
    ALL = WORLD | RUN | ANALYSIS | FINDINGS | SELECTION | CURVES | STATUS | THEME


class StepView:
    """A step beside the exact answer to the decision that it made."""

    def __init__(self, run: xcs_core.Run, step: Step) -> None:
        decider, depth = run.populations[step.population], len(step.stack)
        problem, solution = decider.problem, decider.solution
        # Below a manager, one state of the world is a state of the problem for each subgoal.
        rows = (
            state
            for state in np.flatnonzero(decider.world_states == step.state)
            if fnmatchcase(step.message, problem.states[state].message) and not problem.states[state].terminal
        )
        self.recalled: Final = run.recollection(step)
        state = self.recalled.row if self.recalled else next(rows)
        # The action made more than one move, or was blocked until it was given up.
        moved_once = run.path[-2:-1] == [step.state] != [step.next_state]
        self.persisted: Final = run.parameters.persistence and not moved_once
        self.step: Final = step
        self.problem: Final = problem  # the deciding population's
        self.payoffs: Final = solution.payoffs[state]  # of each action
        self.optimal: Final = solution.optimal[state]
        self.manages: Final = bool(decider.plan.options)
        # The population that a manager's action invoked.
        self.called: Final = run.stack[depth].population if len(run.stack) > depth else None


class RunView:
    """The run at one moment. State indices are those of `world`, which lags behind edits."""

    def __init__(
        self, run: xcs_core.Run, serial: int, population: int, step: Step | None, assess: bool = True
    ) -> None:
        self.serial: Final = serial  # changes when another run begins or is opened
        self.world: Final = run.world
        self.setup: Final = run.spec
        self.solution: Final = run.solution
        self.scored_by: Final = run.optimum.headline
        self.optimal_steps: Final = run.optimum.steps  # for an agent that sees only messages
        self.optimal_reward: Final = math.nan if self.scored_by == Headline.STEPS else run.optimum.reward
        # The best that a hierarchy can do, which may be more.
        self.planned_steps: Final = self.optimal_steps if run.agent == "flat" else run.hierarchy.optimal_steps
        # A discovered or suggested hierarchy's segments, and why each subgoal was chosen.
        self.territory: Final = run.hierarchy.territory
        self.segment_source: Final = run.segment_source
        self.subgoal_reasons: Final = subgoals_of(run.hierarchy)
        self.forks: Final = forks_of(run.hierarchy)
        self.known: Final = run.known_states  # None unless its segments are discovered
        self.trials: Final = run.trials
        self.steps: Final = run.steps
        self.time: Final = run.time
        self.state: Final = run.state
        self.exploring: Final = run.exploring
        self.path: Final = list(run.path)
        self.stack: Final = list(run.stack)
        self.curve: Final = run.curve()  # of the whole run's exploit trials
        self.measurements: Final = run.measurements
        # Reading the policy takes time, so only some views of a moving run have this, and are analysed.
        self.assessment: Final = run.assessment(QUICK) if assess else None
        self.population_names: Final = tuple(each.name for each in run.populations)
        self.rule_count: Final = sum(each.macroclassifiers for each in run.populations)
        self.population: Final = min(population, len(run.populations) - 1)  # the selected one
        selected = run.populations[self.population]
        self.view: Final = selected.view()
        self.world_states: Final = selected.world_states  # for each of its own states, the index in `world`
        self.edits: Final = run.edits
        self.all_edits = run.edits  # with those that have been gone back over
        self.frozen: Final = run.frozen
        self.pinned: Final = run.pinned(self.population)
        self.bans: Final = run.bans(self.population)
        self.next_problem: Final = run.populations[run.next_decider].problem
        # The step just made: while paused or in slow motion, and else now and then.
        self.step: Final = StepView(run, step) if step else None

    @property
    def holds_work(self) -> bool:
        return bool(self.time or self.all_edits)


@dataclass(frozen=True, eq=False)
class KeptCurve:
    """An earlier run's exploit curve, to lay under the present one."""

    label: str
    curve: Curve
    optimal_steps: float
    measurements: tuple[Measurement, ...] = ()
    asked: bool = False  # the user kept it, so it may go with them to another world of its family
    tag: str = ""  # written on it in place of its number

    @classmethod
    def of(cls, run: RunView, label: str = "", asked: bool = False, tag: str = "") -> KeptCurve:
        label = label or f"{run.world.name} {run.setup}"
        return cls(label, run.curve, run.optimal_steps, run.measurements, asked, tag)

    def is_of(self, run: RunView) -> bool:
        may_be = self.label == KeptCurve.of(run).label or self.curve.trial[-1] == run.trials
        return bool(may_be) and self.curve.agrees_with(run.curve)

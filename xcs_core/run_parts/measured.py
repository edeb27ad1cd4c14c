"""The part of `Run` that holds it against the exact answer: its regret, diagnosis and summary."""

import math
from functools import cached_property
from typing import Any

from worlds.model import World
from worlds.segments.hierarchy import Hierarchy
from worlds.solving import tiny
from worlds.solving.payoffs import Solution, solve
from xcs_core.analysis import Analysis, Diagnosis, analyse, diagnose_run
from xcs_core.analysis.summaries import health_summaries
from xcs_core.evaluation.assessment import Assessment
from xcs_core.evaluation.effort import QUICK, THOROUGH, Effort
from xcs_core.evaluation.evaluator import Evaluator, RegretLog
from xcs_core.evaluation.optimum import Optimum
from xcs_core.evaluation.performance import Performance
from xcs_core.evaluation.regrets import (
    Measurement,
    RegretCurve,
    is_round_trial,
    next_chance,
    next_round_trial,
)
from xcs_core.run_parts.base import RunBase
from xcs_core.runtime.budget import NEVER
from xcs_core.runtime.curves import Curve
from xcs_core.runtime.population import Population
from xcs_core.spec import HIERARCHIES, SEGMENTS_FROM, SegmentSource


class MeasuredRun(RunBase):
    agent: str
    world: World
    hierarchy: Hierarchy
    populations: list[Population]
    segment_source: SegmentSource | None
    seconds: float  # of CPU time, spent learning
    _regrets: RegretLog
    _evaluators: dict[Effort, Evaluator]

    @property
    def steps(self) -> int:
        """Moves made in the world."""
        return self.engine.moves

    @cached_property
    def solution(self) -> Solution:
        last = self.populations[-1]
        return last.solution if last.problem is self.world else solve(self.world, self.parameters.discount)

    @property
    def optimal_steps(self) -> float:
        return self.solution.optimal_steps

    @cached_property
    def optimum(self) -> Optimum:
        return Optimum(self.world, self.solution, self.parameters.discount)

    def performance(self, effort: Effort = THOROUGH) -> Performance:
        """What the frozen policy earns: the greedy one, as it is now, with learning off."""
        return self._evaluator(effort).performance()

    def _evaluator(self, effort: Effort) -> Evaluator:
        evaluator = self._evaluators.get(effort)
        if evaluator is None or evaluator.hierarchy is not self.hierarchy:
            evaluator = self._evaluators[effort] = Evaluator(
                self.engine, self.hierarchy, self.optimum, effort
            )
        return evaluator

    def curve(self, exploit: bool = True) -> Curve:
        curve = super().curve(exploit)
        return curve if any(each.predicts for each in self.populations) else curve.without_errors()

    @property
    def measurements(self) -> tuple[Measurement, ...]:
        """Of its regret."""
        return self._regrets.measurements()

    @measurements.setter
    def measurements(self, measurements: tuple[Measurement, ...]) -> None:
        self._regrets = RegretLog(measurements)

    def regret_curve(self) -> RegretCurve:
        return self.assessment().regrets

    @property
    def solved_at(self) -> int | None:
        """The trial since which every measurement has found it solved; None if it is not solved now."""
        return self.assessment().solved_at

    def assessment(self, effort: Effort = THOROUGH) -> Assessment:
        evaluator = self._evaluator(effort)
        performances = evaluator.performance(), evaluator.planned
        return Assessment(
            self.agent,
            self.parameters,
            self.trials,
            self.measurements,
            *performances,
            self.hierarchy.territory,
        )

    def diagnose(self) -> Diagnosis:
        """The whole run's health, why it is so, and what to try next."""
        run = self.assessment()
        return diagnose_run(run, health_summaries(self.populations, run))

    def inspect(self, population: int = 0) -> Analysis:
        """The population held against the exact answer."""
        return analyse(self.populations[self._population_id(population)].view(), self.assessment())

    def summary(self, diagnosis: Diagnosis | None = None) -> dict[str, Any]:
        """What `xcsw run --json` prints. A mean of nothing, or of an endless walk, is None.

        Pass the present diagnosis if it is at hand. A value under 1e-300 is a `Decimal`.
        """
        curve, diagnosis = self.curve(), diagnosis or self.diagnose()
        frozen = diagnosis.run.performance
        means = {
            "exploit_steps": curve.mean("steps"),
            "optimal_steps": self.optimal_steps,
            **({"steps_with_memory": self.optimum.steps} if self.optimum.with_memory.groups else {}),
            **({"planned_steps": self.hierarchy.optimal_steps} if self.agent in HIERARCHIES else {}),
            "system_relative_error": curve.mean("error"),
            "exploit_reward": curve.mean("reward"),
            "value": tiny.exported(frozen.value),
            "optimal_value": tiny.exported(frozen.optimal_value),
            "regret": frozen.regret,
            "policy_steps": frozen.steps,
            "score": frozen.score,
            "best_score": frozen.best_score,
        }
        return {
            "seed": self.seed,
            "trials": self.trials,
            "steps": self.steps,
            "seconds": self.seconds,
            **{name: mean if math.isfinite(mean) else None for name, mean in means.items()},
            "scored_by": str(self.optimum.headline),
            "estimated": frozen.estimated,
            **self.provenance(),
            **({"operators": ", ".join(map(str, own))} if (own := self.parameters.operators) else {}),
            "solved_at": diagnosis.run.solved_at,
            "macroclassifiers": sum(population.macroclassifiers for population in self.populations),
            "dominated": diagnosis.dominated,
            "health": str(diagnosis.health),
        }

    def provenance(self) -> dict[str, str]:
        """The field that says where a hierarchy's segments came from."""
        return {"segments_from": SEGMENTS_FROM[self.segment_source]} if self.segment_source else {}

    def _next_pause(self) -> tuple[int, int]:
        """A trial and a time, at the first of which the run must stop to see if a measurement is due."""
        clock, evaluator = self.engine.clock, self._evaluators.get(QUICK)
        # A learnt memory is reviewed at round trials too.
        if evaluator is None or evaluator.hierarchy is not self.hierarchy or len(self.engine.memory.record):
            return next_round_trial(clock.trials // 2), NEVER
        return next_chance(*self._regrets.last_moment, clock.trials // 2, clock.time, evaluator.work)

    def _measure_if_due(self) -> None:
        clock = self.engine.clock
        under_way = self.engine.depth or self.engine.placed
        if under_way or not clock.exploring or not is_round_trial(trial := clock.trials // 2):
            return
        self._regrets.measure_if_affordable(self._evaluator(QUICK), trial, clock.time)

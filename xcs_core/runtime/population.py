"""One of a run's populations, as users hold it."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from worlds.bits import Patterns
from worlds.segments.hierarchy import MemberPlan
from worlds.segments.terms import TOP
from worlds.solving.payoffs import Solution
from worlds.support.errors import InputError
from xcs_core.engine.agent.measuring import LAST_PERIOD
from xcs_core.engine.agent.state import Agent, Member
from xcs_core.engine.recording.histories import SAMPLE
from xcs_core.engine.storing import read_rules, rules_in_place
from xcs_core.memory.problems import MemoryPlan
from xcs_core.parameters import Parameters
from xcs_core.rules import Rules
from xcs_core.runtime.curves import Curve, History
from xcs_core.runtime.views import PopulationView
from xcs_core.support.arguments import of_type, whole_number
from xcs_core.support.interrupts import uninterrupted
from xcs_core.support.turns import TakesTurns, lock_of

MAX_WATCHES = 100
MOST_COPIED = 200_000  # rules, for a brief view


class Population(TakesTurns):
    """It changes as the run goes on, but its methods return copies. Its `id` is its index in the run."""

    def __init__(
        self, plan: MemberPlan, solution: Solution, parameters: Parameters, agent: Agent, member: Member
    ) -> None:
        self.name, self.level, self.id = plan.name, plan.level, member.population.number
        self.parameters, self._agent, self._member = parameters, agent, member
        self._lock = lock_of(agent)
        self.pose(plan, solution)

    def pose(self, plan: MemberPlan, solution: Solution) -> None:
        """Measure it against this problem from now on. A learnt memory changes its population's."""
        self.plan, self.problem, self.world_states, self.solution = (
            plan,
            plan.problem,
            plan.world_states,
            solution,
        )

    @property
    def size(self) -> int:
        """N, the most microclassifiers that it may hold."""
        return self._member.population.size_limit

    @property
    def macroclassifiers(self) -> int:
        return self._member.population.macroclassifiers

    @property
    def microclassifiers(self) -> int:
        return self._member.population.microclassifiers

    @property
    def predicts(self) -> bool:
        """False if it has no rules and will make none, as for the random agent."""
        return self.parameters.induction or self.macroclassifiers > 0

    def recent_moves(self) -> tuple[int, int]:
        """Its exploit decisions lately, and how many were wrong."""
        errors = self._member.policy_errors
        return int(errors.visits[LAST_PERIOD:].sum()), int(errors.wrong_moves[LAST_PERIOD:].sum())

    def rules(self) -> Rules:
        return read_rules(self._member.population)

    def curve(self) -> Curve:
        """Its exploit trials. In a hierarchy each of its episodes is a trial, and each decision a step."""
        curve = Curve(*(self._member.log if self._agent.hierarchical else self._agent.exploit_log).columns())
        return curve if self.predicts else curve.without_errors()

    def watch(self, condition: str, action: int) -> None:
        """Record this rule's life history from now on, whether or not it is alive."""
        watches, problem = self._member.watches, self.problem
        pattern = Patterns.parse([of_type("A condition", condition, str)], problem.bits, wildcard="#")
        action = whole_number("The action", action, high=problem.actions - 1)
        if (condition, action) in watches.watched(problem.bits):
            return
        if len(watches.actions) - watches.fully_general >= MAX_WATCHES:
            raise InputError(f"No more than {MAX_WATCHES} rules can be watched in one population.")
        with uninterrupted():
            watches.add(pattern, [action], since=self._agent.exploit_log.trials)

    def histories(self) -> list[History]:
        """Of each action's all-# rule, of other fully general rules that have lived, and of watched rules."""
        watches, interval = self._member.watches, self._agent.sample_interval
        trial = np.arange(interval, self._agent.exploit_log.trials + 1, interval)
        histories = []
        for watch, (condition, action) in enumerate(watches.watched(self.problem.bits)):
            first = int(watches.since[watch]) // interval
            samples = watches.samples[watch, first : len(trial)]
            if not self.problem.actions <= watch < watches.fully_general or samples["id"].any():
                columns = {name: samples[name].copy() for name in SAMPLE.names or ()}
                histories.append(History(condition, action, trial[first:], **columns))
        return histories

    @contextmanager
    def brief_view(self) -> Iterator[PopulationView]:
        """A view that holds only in the block, where the run must not move. Many rules are not copied."""
        with self._lock:
            if self.macroclassifiers <= MOST_COPIED:
                yield self.view()
            else:
                with rules_in_place(self._member.population) as rules:
                    yield self._view(rules)

    def view(self) -> PopulationView:
        return self._view(self.rules())

    def _view(self, rules: Rules) -> PopulationView:
        population, policy_errors = self._member.population, self._member.policy_errors
        chooses = self.id == TOP and self._agent.calls.forks > 0
        return PopulationView(
            name=self.name,
            problem=self.problem,
            solution=self.solution,
            parameters=self.parameters,
            rules=rules,
            averaging=population.rules["id"][population.match_set.averaging],
            trials=self._agent.exploit_log.trials,
            explore_steps=population.explore_steps,
            ga_runs=population.ga_runs,
            payoff_range=population.scale.payoff_range,
            baseline=population.scale.baseline,
            memory=self.plan if isinstance(self.plan, MemoryPlan) else None,
            judged=population.match_set.judged,
            curve=self.curve(),
            histories=self.histories(),
            wrong_moves=policy_errors.wrong_moves.sum(axis=0),
            visits=policy_errors.visits.sum(axis=0),
            recent_wrong_moves=policy_errors.wrong_moves[LAST_PERIOD:].sum(axis=0),
            recent_visits=policy_errors.visits[LAST_PERIOD:].sum(axis=0),
            only_predicts=bool(self.plan.terms and self.plan.options) and not chooses,
            chooses_routes=chooses,
        )

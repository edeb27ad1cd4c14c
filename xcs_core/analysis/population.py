"""One population against the exact answer. Each part is worked out when it is first asked for."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcs_core.analysis.control import Control
from xcs_core.analysis.coverage import Coverage, coverage_of
from xcs_core.analysis.diagnosis.baselines import BaselineDiagnosis, diagnose_baseline
from xcs_core.analysis.diagnosis.findings import diagnose
from xcs_core.analysis.diagnosis.headline import headline
from xcs_core.analysis.diagnosis.health import SETTLED, Health, HealthSummary, Symptoms
from xcs_core.analysis.diagnosis.remedies import remedy
from xcs_core.analysis.dominant import Dominant
from xcs_core.analysis.explanation import explain
from xcs_core.analysis.truth.ground_truth import GroundTruth, affordable_truth, ground_truth
from xcs_core.analysis.truth.matching import ANY, Flags, Floats, Indices, MessageIndex, ratio, symbols
from xcs_core.analysis.truth.optimal import OptimalPopulation, optimal_population
from xcs_core.analysis.verdicts import MatchTable, Verdict, current_verdicts
from xcs_core.evaluation.assessment import Assessment
from xcs_core.evaluation.frozen.policies import TablePolicy
from xcs_core.evaluation.optimum import Optimum
from xcs_core.evaluation.performance import Performance
from xcs_core.parameters import BASELINES
from xcs_core.runtime.views import PopulationView
from xcs_core.spec import HIERARCHIES

FULL_SEARCHES, LEAST_WORK = 4, 0.01
CHOOSES_ROUTES = (
    "This top is paid for the moves that really follow its choice, but its exact payoffs assume that every "
    "segment plays well. So it may be right to shun a route on which they play badly.\n\n"
)
ONLY_PREDICTS = (
    "This manager changes no move: it has one call in each state, which follows any null call. "
    "What follows is of its own problem, in which a wrong call is not put right.\n\n"
)


class Analysis:
    """States are those of `view.problem`, and rows those of `view.rules`.

    Where the rules match too many states to list, `truth.sampled` is true, and all that is said of states
    comes from a sample of them. What is said of one rule is still exact.
    """

    def __init__(self, view: PopulationView, run: Assessment | None = None) -> None:
        self.view = view
        self._hierarchy = run if run and run.agent in HIERARCHIES else None
        self._run = None if self._hierarchy else run
        self._whole = ground_truth(view.problem, view.solution)
        self._columns: dict[str, NDArray[Any]] = {}

    @cached_property
    def truth(self) -> GroundTruth:
        return affordable_truth(self._whole, self.view.rules.conditions)

    def by_rule(
        self, find: Callable[[MatchTable], NDArray[Any]], rows: Indices | None = None
    ) -> NDArray[Any]:
        """Something found for each rule, or for these, from its matches in every state."""
        if not self.truth.sampled:
            return find(self.matches) if rows is None else find(self.matches)[rows]
        rules = self.view.rules if rows is None else self.view.rules.take(rows)
        blocks = (np.arange(len(rules))[block] for block in self._whole.index.blocks(len(rules)))
        return np.concatenate([find(MatchTable(self._whole, rules.take(block))) for block in blocks])

    def _with_all_matches(self, row: int) -> tuple[MatchTable, int]:
        """A table that has every match of this rule, and its row there."""
        if not self.truth.sampled:
            return self.matches, row
        return MatchTable(self._whole, self.view.rules.take(np.array([row]))), 0

    @cached_property
    def _eventual_verdicts(self) -> NDArray[np.int64]:
        if not self.truth.sampled:
            return self.matches.eventual_verdicts
        # A rule that is over-general in the sample is so in the whole world.
        verdicts, unsure = (
            np.full(len(self.view.rules), Verdict.OVER_GENERAL),
            np.flatnonzero(~self.matches.over_general),
        )
        verdicts[unsure] = self.by_rule(lambda matches: matches.eventual_verdicts, unsure)
        return verdicts

    @cached_property
    def matches(self) -> MatchTable:
        return MatchTable(self.truth, self.view.rules)

    @cached_property
    def control(self) -> Control:
        return Control(self.view, self.matches)

    @cached_property
    def coverage(self) -> Coverage:
        return coverage_of(self.view, self.matches)

    @cached_property
    def verdicts(self) -> NDArray[np.int64]:
        """A `Verdict` for each rule."""
        return current_verdicts(self._eventual_verdicts, self.view.rules)

    def explain(self, row: int) -> str:
        """A rule's verdict in a sentence or two, and what it asks of memory."""
        text = explain(*self._with_all_matches(row), self.view.parameters.error_threshold)
        if self.view.memory is None:
            return text
        from xcs_core.memory.wording import condition_words  # `xcsw solve` has no need of memory

        asked = condition_words(
            self.view.memory, self.view.rules[row].condition, self.states_of(row).tolist()
        )
        return f"{asked} {text}".lstrip()

    def states_of(self, row: int) -> Indices:
        """The states that a rule can match."""
        matches, place = self._with_all_matches(row)
        return matches.states_of(place)

    def rules_in(self, state: int, action: int | None = None) -> Indices:
        """The rows of the rules that can be in a state's match set, or in one of its action sets."""
        message = MessageIndex(self.view.problem.messages.take(np.array([state])), self._whole.live[[state]])
        rows = message.matches(self.view.rules.conditions)[0]
        return rows if action is None else rows[self.column("action")[rows] == action]

    def column(self, name: str) -> NDArray[Any]:
        """For every rule: a field of `Classifier`, or one of the other `query.COLUMNS`."""
        if name not in self._columns:  # some take a pass over every match of every rule
            self._columns[name] = self._column(name)
        return self._columns[name]

    def _column(self, name: str) -> NDArray[Any]:
        rules = self.view.rules
        match name:
            case "verdict":
                return self.verdicts
            case "states":
                return self.by_rule(lambda matches: matches.counts)
            case "wildcards":
                return np.asarray((symbols(rules.conditions) == ANY).sum(axis=1))
            case "vote":
                total = self.matches.by_rule(np.add, self.control.vote_shares)
                return ratio(total, self.matches.by_rule(np.add, self.matches.chances))
            case "payoff_min" | "payoff_max":
                extreme = np.minimum if name == "payoff_min" else np.maximum
                payoffs = self._whole.payoffs.ravel()
                return self.by_rule(lambda matches: matches.by_rule(extreme, payoffs[matches.cells], np.nan))
        return rules.column(name)

    @cached_property
    def dominance(self) -> Floats:
        """By state and action: the optimal rules' share of the set's numerosity; nan where none can exist."""
        numerosity = self.column("numerosity")
        optimal, every = (
            self.matches.by_cell(numerosity * (self._eventual_verdicts == Verdict.OPTIMAL)),
            self.matches.by_cell(numerosity),
        )
        return np.where(self.truth.live[:, None] & ~self.truth.confused, ratio(optimal, every), np.nan)

    @property
    def mean_dominance(self) -> float:
        return float("nan") if np.isnan(self.dominance).all() else float(np.nanmean(self.dominance))

    @property
    def optimal(self) -> OptimalPopulation:
        """[O]. The first call for a large world may take seconds."""
        return optimal_population(self.view.problem, self.view.parameters.discount)

    @cached_property
    def optimal_share(self) -> float:
        """The share of [O] present. A rule of [O] is present if optimal rules do all its work."""
        matches, wanted = self.matches, MatchTable(self.truth, self.optimal.rules)
        done = np.zeros(self.truth.payoffs.size, np.bool_)
        optimal = self._eventual_verdicts == Verdict.OPTIMAL
        done[matches.cells[optimal[matches.rows] & (matches.chances == 1)]] = True
        present = wanted.by_rule(np.logical_and, done[wanted.cells] | (wanted.chances < 1))[wanted.counts > 0]
        return float(present.mean()) if len(present) else float("nan")

    @cached_property
    def dominant(self) -> list[Dominant]:
        """The over-general rules that control their action sets, the strongest first."""
        curve = self.view.curve.smoothed() if self.control.groups else self.view.curve
        return [
            Dominant(**vars(group), _control=self.control, _coverage=self.coverage, _smoothed_curve=curve)
            for group in self.control.groups
        ]

    @property
    def dominated(self) -> bool:
        return self.control.dominated

    @property
    def dominant_mask(self) -> Flags:
        return self.control.dominant_mask

    @cached_property
    def performance(self) -> Performance:
        """What its frozen policy earns in its own problem."""
        if self._run:
            return self._run.performance
        policy = TablePolicy(self._choices, self.coverage.sampled)
        view, territory = self.view, self._hierarchy and self._hierarchy.territory
        # A built hierarchy may have hundreds of aliased segments, so they share the work of a few searches.
        work = (
            max(FULL_SEARCHES / max(len(territory.segments), FULL_SEARCHES), LEAST_WORK) if territory else 1.0
        )
        return Performance(policy, _optimum(view.problem, view.solution, view.parameters.discount, work))

    @property
    def _choices(self) -> Floats:
        """Outside a sample, a move is taken to be optimal as often as within it."""
        choices, optimal, live = self.coverage.choices, self.view.solution.optimal, self.truth.live
        if not self.truth.sampled:
            return choices
        right = (choices * optimal)[live & ~optimal.all(axis=1)].sum(axis=1)
        share = right.mean() if len(right) else 1.0
        count = optimal.sum(axis=1, keepdims=True)
        guess = np.where(
            optimal, share / np.maximum(count, 1), (1 - share) / np.maximum(optimal.shape[1] - count, 1)
        )
        guess = np.where(count % optimal.shape[1], guess, 1 / optimal.shape[1])
        return np.where(live[:, None], choices, guess)

    @cached_property
    def symptoms(self) -> Symptoms:
        parts = self.view, self.truth, self.coverage, self.control, self.dominant
        return Symptoms(*parts, self.performance, self._run, self._hierarchy)

    @cached_property
    def _baseline(self) -> BaselineDiagnosis | None:
        return diagnose_baseline(self.symptoms, self.view.name) if self.view.name in BASELINES else None

    @property
    def health(self) -> Health:
        return (self._baseline or self.symptoms).health

    @cached_property
    def diagnosis(self) -> str:
        """What is right, what is wrong and why, in plain text."""
        text = self._baseline.text if self._baseline else diagnose(self.symptoms)
        text = ONLY_PREDICTS * self.view.only_predicts + CHOOSES_ROUTES * self.view.chooses_routes + text
        if not self.truth.sampled:
            return text
        sample = f"a random {len(self.truth.states):,} of the {len(self._whole.states):,} states"
        return f"{text}\n\nThe rules match too many states to list, so this is of {sample}."

    @cached_property
    def headline(self) -> str:
        """The diagnosis in one line."""
        line = self._baseline.headline if self._baseline else headline(self.symptoms)
        return line + " (changes no move)" * self.view.only_predicts + " (sample)" * self.truth.sampled

    @cached_property
    def summary(self) -> HealthSummary:
        symptoms, frozen = self.symptoms, self.performance
        losing = not frozen.solved and self.view.trials >= SETTLED and self.health != Health.RANDOM
        return HealthSummary(
            name=self.view.name,
            health=self.health,
            headline=self.headline,
            costly=losing if self._baseline else symptoms.costly,
            regret=frozen.regret,
            solved=frozen.solved,
            used=bool(self.view.recent_visits.any()),
            advice=None if self._baseline else remedy(symptoms),
            dominated=self.dominated,
        )


_optimum = lru_cache(maxsize=16)(Optimum)


def analyse(view: PopulationView, run: Assessment | None = None) -> Analysis:
    """With the run's assessment, a flat agent's diagnosis has the very regret that the run reports."""
    return Analysis(view, run)

"""One population against the exact answer. Each part is worked out when it is first asked for."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcs_core.analysis.answer import answer_to
from xcs_core.analysis.control import Bloc, blocs, vote_shares
from xcs_core.analysis.coverage import RARELY, Coverage, coverage_of, greedy_moves, probed_predictions
from xcs_core.analysis.diagnosis import diagnose
from xcs_core.analysis.dominant import Dominant
from xcs_core.analysis.explanation import explain
from xcs_core.analysis.exploration import neglected
from xcs_core.analysis.health import Health, headline, health
from xcs_core.analysis.matching import ANY, Flags, Floats, Indices, ratio, symbols
from xcs_core.analysis.optimal import OptimalPopulation, optimal_population
from xcs_core.analysis.verdicts import Reach
from xcs_core.curves import Curve
from xcs_core.views import PopulationView


class Analysis:
    """States are those of `view.problem`, and rows those of `view.rules`."""

    def __init__(self, view: PopulationView) -> None:
        self.view = view
        self.answer = answer_to(view.problem, view.solution)

    @cached_property
    def reach(self) -> Reach:
        return Reach(self.answer, self.view.rules)

    @cached_property
    def coverage(self) -> Coverage:
        return coverage_of(self.view, self.reach)

    @property
    def verdicts(self) -> NDArray[np.int64]:
        """A `Verdict` for each rule."""
        return self.reach.verdicts

    def explain(self, row: int) -> str:
        """A rule's verdict in a sentence or two."""
        return explain(self, row)

    def states_of(self, row: int) -> Indices:
        """The states that a rule can match."""
        return self.reach.states[self.reach.entries(row)]

    def rules_in(self, state: int, action: int | None = None) -> Indices:
        """The rows of the rules that can be in a state's match set, or in one of its action sets."""
        rows: Indices = self.reach.rows[self.reach.states == state]
        return rows if action is None else rows[self.column("action")[rows] == action]

    def column(self, name: str) -> NDArray[Any]:
        """For every rule: a field of `Classifier`, or one of the other `query.COLUMNS`."""
        rules = self.view.rules
        match name:
            case "verdict":
                return self.verdicts
            case "states":
                return self.reach.counts
            case "wildcards":
                return np.asarray((symbols(rules.conditions) == ANY).sum(axis=1))
            case "vote":
                return ratio(
                    *(self.reach.by_rule(np.add, each) for each in (self._shares, self.reach.chances))
                )
            case "payoff_min" | "payoff_max":
                extreme = np.minimum if name == "payoff_min" else np.maximum
                return self.reach.by_rule(extreme, self.answer.payoffs.ravel()[self.reach.cells], np.nan)
        return rules.column(name)

    @cached_property
    def dominance(self) -> Floats:
        """By state and action: the optimal rules' share of the set's numerosity; nan where none can exist."""
        numerosity = self.column("numerosity")
        optimal, every = self.reach.by_cell(numerosity * self.reach.optimal), self.reach.by_cell(numerosity)
        return np.where(self.answer.live[:, None] & ~self.answer.confused, ratio(optimal, every), np.nan)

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
        reach, wanted = self.reach, Reach(self.answer, self.optimal.rules)
        done = np.zeros(self.answer.payoffs.size, np.bool_)
        done[reach.cells[reach.optimal[reach.rows] & (reach.chances == 1)]] = True
        present = wanted.by_rule(np.logical_and, done[wanted.cells] | (wanted.chances < 1))
        return float(present.mean()) if len(present) else float("nan")

    @cached_property
    def _shares(self) -> Floats:
        return vote_shares(self.view, self.reach)

    @cached_property
    def _blocs(self) -> list[Bloc]:
        found = blocs(self.view, self.reach, self._shares)
        return sorted(found, key=lambda bloc: (not bloc.collapses, -bloc.set_share * len(bloc.states)))

    @cached_property
    def dominant(self) -> list[Dominant]:
        """The over-general rules that control their action sets, the strongest first."""
        return [Dominant(self, bloc) for bloc in self._blocs]

    @property
    def dominated(self) -> bool:
        return any(bloc.collapses for bloc in self._blocs)

    @cached_property
    def merged_states(self) -> Indices:
        """The states where a dominant rule controls an action set."""
        return np.unique(np.concatenate([np.zeros(0, np.intp), *(bloc.states for bloc in self._blocs)]))

    @cached_property
    def dominant_mask(self) -> Flags:
        """By rule: it is dominant, or equivalent to one that is."""
        mask = np.zeros(len(self.view.rules), np.bool_)
        for bloc in self._blocs:
            mask[bloc.rows] = True
        return mask

    @cached_property
    def wrong_without_dominant(self) -> Flags:
        """By state: the greedy move would be wrong even if the dominant rules had no vote."""
        predictions = probed_predictions(self.view, self.reach, ~self.dominant_mask)
        return greedy_moves(self.answer, predictions)[1] > RARELY

    @cached_property
    def neglected(self) -> Flags:
        """By state: explore trials hardly ever reach it."""
        return neglected(self.view)

    @cached_property
    def smoothed_curve(self) -> Curve:
        return self.view.curve.smoothed()

    @cached_property
    def health(self) -> Health:
        return health(self)

    @cached_property
    def diagnosis(self) -> str:
        """What is right, what is wrong and why, in plain text."""
        return diagnose(self)

    @cached_property
    def headline(self) -> str:
        """The diagnosis in one line."""
        return headline(self)


def analyse(view: PopulationView) -> Analysis:
    return Analysis(view)

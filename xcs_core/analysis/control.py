"""Which over-general rules control their action sets, and so set their own targets.

Control is judged by numerosity. Fitness follows the last few updates: in a collapsed run, one reward takes a
fully general rule from 90% of the vote to 20%, and other over-general rules hold the rest until it recovers.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from xcs_core.analysis.answer import answer_to
from xcs_core.analysis.matching import Flags, Floats, Indices, ratio
from xcs_core.analysis.verdicts import EXPERIENCED, Reach
from xcs_core.parameters import Parameters
from xcs_core.views import PopulationView

BULK = 0.4  # of an action set's numerosity, held by the rule that controls it
MAJORITY = 0.5  # of that set's vote, held by over-general rules together
WIDELY = 0.5  # of all states, controlled by a fully general rule in a dominated population
COPIES = 20  # of that rule, or a quarter of a smaller N: with fewer, it only fills sets that are nearly empty


@dataclass(frozen=True, eq=False)
class Bloc:
    """Equivalent over-general rules, which act as one."""

    rows: Indices  # the most numerous first
    states: Indices  # where they control the action set
    vote_share: float  # means over those sets
    set_share: float  # of their numerosity
    fully_general: bool
    collapses: bool  # fully general, numerous, and in control of most states


def fully_general(view: PopulationView) -> Flags:
    """Which rules match every message that can occur. Where a bit is always 0, they may ask for that."""
    messages = view.problem.messages.take(answer_to(view.problem, view.solution).states)
    ones, zeros = np.bitwise_and.reduce(messages.ones), np.bitwise_and.reduce(messages.fixed & ~messages.ones)
    conditions = view.rules.conditions
    return np.asarray(~(conditions.ones & ~ones | conditions.fixed & ~conditions.ones & ~zeros).any(axis=1))


def _shares(reach: Reach, amounts: Floats) -> Floats:
    """For each entry: the chance that the rule matches, times its share of the set's amounts when it does."""
    expected = amounts * reach.chances
    return ratio(expected, np.bincount(reach.cells, expected)[reach.cells] - expected + amounts)


def vote_shares(view: PopulationView, reach: Reach) -> Floats:
    fitness = view.rules.column("fitness")[reach.rows]
    if view.parameters.voting_experience:
        voters = view.rules.column("experience") >= view.parameters.voting_experience
        fitness *= voters[reach.rows] | (reach.by_cell(voters).ravel()[reach.cells] < 1)
    return _shares(reach, fitness)


def blocs(view: PopulationView, reach: Reach, votes: Floats) -> Iterator[Bloc]:
    """The blocs that control action sets whose true payoffs differ."""
    answer, numerosity = reach.answer, view.rules.column("numerosity")
    suspect = reach.over_general & (view.rules.column("experience") >= EXPERIENCED)
    suspects = np.flatnonzero(suspect)
    suspects = suspects[np.lexsort((-numerosity[suspects], reach.kinds[suspects]))]
    _, first, kind = np.unique(reach.kinds[suspects], return_index=True, return_inverse=True)
    # Equivalent rules have the same entries in the same order, so their shares add up on their leader's.
    shift, entries = np.zeros(len(suspect), np.intp), np.flatnonzero(suspect[reach.rows])
    shift[suspects] = reach.first[suspects[first[kind]]] - reach.first[suspects]
    leading = entries + shift[reach.rows[entries]]
    bulk, vote = (
        np.minimum(np.bincount(leading, shares[entries], len(shares)), reach.chances)
        for shares in (_shares(reach, numerosity[reach.rows].astype(np.float64)), votes)
    )
    outvoted = np.bincount(reach.cells, votes * reach.over_general[reach.rows]) > MAJORITY
    controls = (bulk > BULK) & outvoted[reach.cells]

    general, kinds = fully_general(view), reach.kinds[suspects]
    copies = fewest_dominating_copies(view.parameters)
    for leader in np.flatnonzero(reach.by_rule(np.add, controls.astype(np.intp)) > 1).tolist():
        held = reach.first[leader] + np.flatnonzero(controls[reach.entries(leader)])
        states = reach.states[held]
        if np.ptp(answer.levels.ravel()[reach.cells[held]]) and np.ptp(answer.lookalikes[states]):
            rows = suspects[slice(*np.searchsorted(kinds, reach.kinds[leader] + np.arange(2)))]
            widespread = len(states) >= WIDELY * len(answer.states) and numerosity[rows].sum() >= copies
            yield Bloc(
                rows=rows,
                states=states,
                vote_share=float(vote[held].mean()),
                set_share=float(bulk[held].mean()),
                fully_general=bool(general[leader]),
                collapses=bool(general[leader] and widespread),
            )


def fewest_dominating_copies(parameters: Parameters) -> float:
    return min(COPIES, (parameters.population_size or np.inf) / 4)


def dominated(view: PopulationView) -> bool:
    """Whether a fully general rule that is not accurate controls the action sets of most states."""
    if not fully_general(view).any():
        return False
    reach = Reach(answer_to(view.problem, view.solution), view.rules)
    return any(bloc.collapses for bloc in blocs(view, reach, vote_shares(view, reach)))

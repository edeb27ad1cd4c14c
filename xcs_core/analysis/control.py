"""Which over-general rules control their action sets, and so set their own targets."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from xcs_core.analysis.answer import answer_to
from xcs_core.analysis.matching import Flags, Floats, Indices, ratio
from xcs_core.analysis.verdicts import EXPERIENCED, Reach
from xcs_core.views import PopulationView

CONTROL = 0.5  # the share of an action set's vote that controls it
WIDELY = 0.5  # the share of all states that a fully general rule controls in a dominated population


@dataclass(frozen=True, eq=False)
class Bloc:
    """Equivalent over-general rules, which vote as one."""

    rows: Indices  # the most numerous first
    states: Indices  # where they control the action set
    vote_share: float  # the mean there
    fully_general: bool
    collapses: bool  # fully general, and in control of most states


def fully_general(view: PopulationView) -> Flags:
    """Which rules match every message that can occur. Where a bit is always 0, they may ask for that."""
    messages = view.problem.messages.take(answer_to(view.problem, view.solution).states)
    ones, zeros = np.bitwise_and.reduce(messages.ones), np.bitwise_and.reduce(messages.fixed & ~messages.ones)
    conditions = view.rules.conditions
    return np.asarray(~(conditions.ones & ~ones | conditions.fixed & ~conditions.ones & ~zeros).any(axis=1))


def vote_shares(view: PopulationView, reach: Reach) -> Floats:
    """For each entry: the chance that the rule matches, times its share of the set's fitness when it does."""
    fitness = view.rules.column("fitness")[reach.rows]
    votes = fitness * reach.chances
    if view.parameters.voting_experience:
        voters = view.rules.column("experience") >= view.parameters.voting_experience
        votes *= voters[reach.rows] | (reach.by_cell(voters).ravel()[reach.cells] < 1)
    totals = np.bincount(reach.cells, votes)[reach.cells] - votes + fitness
    return ratio(votes, totals)


def blocs(view: PopulationView, reach: Reach, shares: Floats) -> Iterator[Bloc]:
    """The blocs that control action sets whose true payoffs differ."""
    answer, rules = reach.answer, view.rules
    suspects = np.flatnonzero(reach.over_general & (rules.column("experience") >= EXPERIENCED))
    suspects = suspects[np.lexsort((-rules.column("numerosity")[suspects], reach.kinds[suspects]))]
    _, first, kind = np.unique(reach.kinds[suspects], return_index=True, return_inverse=True)
    # Equivalent rules have the same entries in the same order, so their shares add up on their leader's.
    shift, suspect = np.zeros(len(rules), np.intp), np.zeros(len(rules), np.bool_)
    shift[suspects], suspect[suspects] = reach.first[suspects[first[kind]]] - reach.first[suspects], True
    entries = np.flatnonzero(suspect[reach.rows])
    pooled = np.bincount(entries + shift[reach.rows[entries]], shares[entries], len(shares))
    pooled = np.minimum(pooled, reach.chances)

    general = fully_general(view)
    for leader in np.flatnonzero(reach.by_rule(np.add, (pooled > CONTROL).astype(np.intp)) > 1).tolist():
        own = reach.entries(leader)
        held = pooled[own] > CONTROL
        states = reach.states[own][held]
        if np.ptp(answer.levels.ravel()[reach.cells[own][held]]) and np.ptp(answer.lookalikes[states]):
            yield Bloc(
                rows=suspects[reach.kinds[suspects] == reach.kinds[leader]],
                states=states,
                vote_share=float(pooled[own][held].mean()),
                fully_general=bool(general[leader]),
                collapses=bool(general[leader]) and len(states) >= WIDELY * len(answer.states),
            )


def dominated(view: PopulationView) -> bool:
    """Whether a fully general rule that is not accurate controls the action sets of most states."""
    if not fully_general(view).any():
        return False
    reach = Reach(answer_to(view.problem, view.solution), view.rules)
    return any(bloc.collapses for bloc in blocs(view, reach, vote_shares(view, reach)))

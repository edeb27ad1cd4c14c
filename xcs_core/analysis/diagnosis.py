"""The plain diagnosis: what is right, what is wrong, and why."""

from enum import StrEnum
from typing import TYPE_CHECKING

import numpy as np

from xcs_core.analysis.dominant import Dominant
from xcs_core.analysis.matching import Indices
from xcs_core.analysis.verdicts import EXPERIENCED
from xcs_core.analysis.wording import joined, shortened, span, state_list
from xcs_core.numbers import counted, number, percent

if TYPE_CHECKING:
    from xcs_core.analysis.population import Analysis

LINE = 78
RECENT = 100  # exploit trials


class Health(StrEnum):
    """From best to worst."""

    HEALTHY = "healthy"  # every greedy move and every prediction is right
    EMPTY = "empty"
    LEARNING = "learning"  # something is wrong, and no rule is to blame
    ALIASED = "aliased"  # no population could be healthy in this world
    MERGED = "merged"  # over-general rules control some action sets
    COLLAPSED = "collapsed"  # a fully general rule controls most

    @property
    def severity(self) -> int:
        return list(Health).index(self)


def health(analysis: "Analysis") -> Health:
    if not len(analysis.view.rules):
        return Health.EMPTY
    if analysis.dominated:
        return Health.COLLAPSED
    if analysis.answer.aliased:
        return Health.ALIASED
    if analysis.dominant:
        return Health.MERGED
    return Health.HEALTHY if analysis.coverage.mapped[analysis.answer.live].all() else Health.LEARNING


def headline(analysis: "Analysis") -> str:
    """The most telling wording that fits a line."""
    world, state = analysis.view.problem, analysis.health
    if state == Health.EMPTY:
        return "No rules yet"
    if state == Health.HEALTHY:
        return f"Healthy: every move is optimal, and every prediction within {_tolerance(analysis)}"
    if state == Health.LEARNING:
        wrong = int(analysis.coverage.wrong.sum())
        findings = [
            f"wrong move in {wrong:,} of {_all_states(analysis)}" if wrong else "every move is optimal"
        ]
    elif state == Health.ALIASED:
        alike = [member for group in analysis.answer.aliased for member in group]
        findings = [
            f"{which} look alike" for which in (state_list(world, alike), counted(len(alike), "state"))
        ]
    else:
        first, merged = analysis.dominant[0], _merged_states(analysis)
        rule = shortened(str(first.rule), 24)
        if state == Health.COLLAPSED:
            findings = [f"{rule} holds {percent(first.vote_share)} of the vote"]
        else:
            findings = [
                f"{state_list(world, first.states)} by {rule} ({percent(first.vote_share)} of the vote)",
                f"{state_list(world, first.states)} by {rule}",
                f"{counted(len(first.states), 'state')} by {rule}",
            ]
            if len(merged) > 2 * len(first.states):
                findings = [f"{len(merged):,} states, by {counted(len(analysis.dominant), 'wide rule')}"]
    lines = [f"{state.capitalize()}: {finding}; {_reach(analysis, brief=True)}" for finding in findings]
    return next((line for line in lines if len(line) <= LINE), shortened(lines[-1], LINE))


def diagnose(analysis: "Analysis") -> str:
    state = analysis.health
    if state == Health.EMPTY:
        return "There are no rules yet. Covering makes the first ones at the first step."
    if state == Health.HEALTHY:
        opening = [
            f"Healthy. The greedy move is optimal in {_all_states(analysis, 'all ')}, and every prediction "
            f"is within {_tolerance(analysis)} of the true payoff."
        ]
        return _paragraphs([*opening, _performance(analysis), _dominance(analysis)])
    opening = ["Still learning."] if state == Health.LEARNING else []
    if state == Health.COLLAPSED:
        opening = _collapse(analysis)
    if analysis.answer.aliased:
        opening += _aliasing(analysis)
    if analysis.dominant and state != Health.COLLAPSED:
        opening += _mergers(analysis)
    findings = [*opening, _sentence(_reach(analysis)), _policy(analysis), _performance(analysis)]
    return _paragraphs(findings, _causes(analysis) if analysis.dominant else _gaps(analysis))


def _paragraphs(*paragraphs: list[str]) -> str:
    return "\n\n".join(filter(None, (" ".join(filter(None, sentences)) for sentences in paragraphs)))


def _sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}." if clause else ""


def _tolerance(analysis: "Analysis") -> str:
    return f"{analysis.coverage.tolerance * 100:.3g}%"


def _all_states(analysis: "Analysis", prefix: str = "") -> str:
    count = len(analysis.answer.states)
    return "the one state" if count == 1 else f"{prefix}{count:,} states"


def _merged_states(analysis: "Analysis") -> Indices:
    return np.unique(np.concatenate([dominant.states for dominant in analysis.dominant]))


def _named(dominants: list[Dominant]) -> str:
    names = [str(dominant.rule) for dominant in dominants[:2]]
    return joined(names + [f"{len(dominants) - 2:,} more"] * (len(dominants) > 2))


def _collapse(analysis: "Analysis") -> list[str]:
    general = [dominant for dominant in analysis.dominant if dominant.fully_general]
    first, others = general[0], general[1:]
    text = (
        f"Collapsed. The fully general rule {first.rule} holds {percent(first.vote_share)} of the vote "
        f"in {len(first.states):,} of {_all_states(analysis)}. It predicts "
        f"{number(first.rule.prediction, 3)} for true payoffs from {span(first.payoffs)}."
    )
    share = percent(sum(dominant.population_share for dominant in general))
    if not others:
        return [text, f"It is {share} of the population."]
    return [
        text,
        f"With {_named(others)}, alike in this, it is {share} of the population.",
    ]


def _verb(subjects: list[Dominant], several: str, one: str) -> str:
    return one if len(subjects) == 1 else several


def _mergers(analysis: "Analysis") -> list[str]:
    world, (first, *others) = analysis.view.problem, analysis.dominant
    sentences = [
        _sentence(
            f"{state_list(world, first.states)} are merged by {first.rule}, which holds "
            f"{percent(first.vote_share)} of their vote and predicts {number(first.rule.prediction, 3)} for true "
            f"payoffs from {span(first.payoffs)}"
        )
    ]
    if others:
        states = np.unique(np.concatenate([other.states for other in others]))
        where = "there" if np.array_equal(states, first.states) else f"in {state_list(world, states)}"
        sentences.append(f"{_named(others)} {_verb(others, 'do', 'does')} the same {where}.")
    return sentences


def _aliasing(analysis: "Analysis") -> list[str]:
    answer, (first, *others) = analysis.answer, analysis.answer.aliased
    text = f"This world is aliased: {state_list(answer.world, first)} look the same but pay differently"
    text += (
        f", and so {'do' if others[1:] else 'does'} {counted(len(others), 'other group')}." if others else "."
    )
    shared = all(answer.solution.optimal[list(group)].all(axis=0).any() for group in answer.aliased)
    limit = (
        "though one move suits all that look alike" if shared else "and no one move suits all that look alike"
    )
    return [text, f"No rule can be accurate there, {limit}."]


def _reach(analysis: "Analysis", brief: bool = False) -> str:
    """How much of the map is right: in steps back from the end, where the world is a chain."""
    coverage = analysis.coverage
    right, total = coverage.right_steps, coverage.total_steps
    if total > 1 and 0 < right < total:
        if brief:
            return "last step right" if right == 1 else f"last {right:,} steps right"
        return (
            f"the last step of {total:,} is right"
            if right == 1
            else f"the last {right:,} steps of {total:,} are right"
        )
    share = percent(coverage.right[coverage.live].mean())
    if brief:
        return f"{share} of predictions right"
    text = f"{share} of predictions are within {_tolerance(analysis)} of the true payoff"
    return f"not even the last step is right, and {text}" if total > 1 and not right else text


def _policy(analysis: "Analysis") -> str:
    wrong = np.flatnonzero(analysis.coverage.wrong)
    if not len(wrong):
        return "The greedy move is optimal everywhere."
    share = analysis.coverage.wrong_share[wrong].mean()
    how_often = f", for {percent(share)} of the messages there" if share < 1 else ""
    return f"The greedy move is wrong in {state_list(analysis.view.problem, wrong)}{how_often}."


def _performance(analysis: "Analysis") -> str:
    view = analysis.view
    if (
        not len(view.curve)
        or not np.isfinite(view.solution.optimal_steps)
        or analysis.coverage.total_steps < 2
    ):
        return ""
    steps, best = view.curve.mean("steps", RECENT), view.solution.optimal_steps
    return f"Recent exploit trials take {number(steps)} steps; the optimal policy takes {number(best)}."


def _dominance(analysis: "Analysis") -> str:
    return f"Optimal rules make up {percent(analysis.mean_dominance)} of the average action set."


def _causes(analysis: "Analysis") -> list[str]:
    view, first = analysis.view, analysis.dominant[0]
    parameters = view.parameters
    threshold = parameters.error_threshold * view.payoff_range
    absolute = parameters.error_measure == "absolute"
    sentences = []
    if analysis.health == Health.COLLAPSED:
        sentences.append(
            f"It was born in trial {first.birth_trial:,}. Its own prediction is now the target of nearly every "
            "update, so rules that predict the true payoffs look inaccurate and cannot displace it."
        )
    elif absolute and np.abs(first.payoffs - np.median(first.payoffs)).mean() < threshold:
        sentences.append(
            f"XCS cannot see the fault: on average those payoffs are within the error threshold "
            f"({number(threshold, 3)}) of each other, so the rule counts as accurate."
        )
    else:
        sentences.append("Those payoffs differ enough for XCS to see, so more trials may displace the rule.")
        return sentences
    if absolute:
        sentences.append(
            "The long-chain preset, which measures error as a ratio, can tell small payoffs apart."
        )
    return sentences


def _gaps(analysis: "Analysis") -> list[str]:
    """Why the map is incomplete, where no rule is to blame."""
    coverage, view = analysis.coverage, analysis.view
    sentences = []
    if (bare := 1 - coverage.covered[coverage.live].mean()) > 0:
        sentences.append(f"No rule matches {percent(bare)} of the pairs of a message and an action.")
    young = np.average(analysis.column("experience") < EXPERIENCED, weights=analysis.column("numerosity"))
    if young > 0.5:
        sentences.append(
            f"After {counted(view.trials, 'trial')}, {percent(young)} of the rules are inexperienced."
        )
    if analysis.health == Health.LEARNING:
        sentences.append("No over-general rule controls an action set.")
    return sentences

"""The plain diagnosis: a paragraph on what is right and wrong, then one on why."""

from typing import TYPE_CHECKING

import numpy as np

from worlds.text import joined
from xcs_core.analysis.dominant import Dominant
from xcs_core.analysis.exploration import explore_visits
from xcs_core.analysis.health import Health, is_underexplored, is_young
from xcs_core.analysis.matching import ratio
from xcs_core.analysis.wording import some_states, state_list
from xcs_core.numbers import counted, number, percent

if TYPE_CHECKING:
    from xcs_core.analysis.population import Analysis

RECENT = 100  # exploit trials
LAPSES = 0.01  # a share of exploit moves
DRAG = 0.02  # a share of the vote that is enough to pull a small prediction astray


def diagnose(analysis: "Analysis") -> str:
    state = analysis.health
    if state == Health.EMPTY:
        return "There are no rules yet. Covering makes the first ones at the first step."
    fault, cause = [], []
    if state == Health.COLLAPSED:
        fault, cause = _collapse(analysis), _why_collapsed(analysis)
    elif analysis.dominant and not is_young(analysis):
        fault, cause = _mergers(analysis), _why_merged(analysis)
    elif state != Health.HEALTHY:
        cause = _why_unfinished(analysis)
    if is_underexplored(analysis):
        cause = ["Exploration is the cause.", *_neglect(analysis)]
    elif _suffers_neglect(analysis):
        cause += ["Exploration is a cause too." if cause else "Exploration is a cause.", *_neglect(analysis)]
    if analysis.answer.aliased:
        fault = fault + _aliasing(analysis) if state == Health.COLLAPSED else _aliasing(analysis) + fault
    if state != Health.HEALTHY:
        cause = _unsteady_targets(analysis) + cause
    word = "Still learning." if state == Health.LEARNING else f"{state.capitalize()}."
    findings = [word, *fault, _policy(analysis), _map(analysis), _performance(analysis)]
    return "\n\n".join(" ".join(filter(None, sentences)) for sentences in (findings, cause) if sentences)


def _capitalised(clause: str) -> str:
    return clause[:1].upper() + clause[1:]


def _of_all_states(analysis: "Analysis", count: int) -> str:
    return some_states(count, len(analysis.answer.states))


def _likewise(others: list[Dominant]) -> str:
    names = [str(dominant.rule) for dominant in others]
    names = names if len(names) < 3 else [names[0], f"{len(names) - 1:,} other rules"]
    return f"{joined(names)} {'does' if len(others) == 1 else 'do'} the same"


def _collapse(analysis: "Analysis") -> list[str]:
    first, *others = (dominant for dominant in analysis.dominant if dominant.fully_general)
    return [
        f"The fully general rule {first.rule} controls {_of_all_states(analysis, len(first.states))}, with "
        f"{percent(first.set_share)} of the numerosity and {percent(first.vote_share)} of the vote there.",
        f"It {first.guess}.",
        f"{_likewise(others)}." if others else "",
    ]


def _mergers(analysis: "Analysis") -> list[str]:
    world, (first, *others) = analysis.view.problem, analysis.dominant
    sentences = [
        f"{_capitalised(state_list(world, first.states))} are merged by {first.rule}, which holds "
        f"{percent(first.vote_share)} of their vote and {first.guess}."
    ]
    if others:
        states = np.unique(np.concatenate([other.states for other in others]))
        where = "there" if np.array_equal(states, first.states) else f"in {state_list(world, states, 4)}"
        sentences.append(f"{_likewise(others)} {where}.")
    return sentences


def _aliasing(analysis: "Analysis") -> list[str]:
    answer, (first, *others) = analysis.answer, analysis.answer.aliased
    text = f"{_capitalised(state_list(answer.world, first))} look alike but pay differently"
    if len(others) == 1:
        text += f", as do {state_list(answer.world, others[0])}"
    elif others:
        text += f", as do {len(others):,} more groups"
    suited = all(answer.solution.optimal[list(group)].all(axis=0).any() for group in answer.aliased)
    limit = (
        "though one move is optimal in all that look alike" if suited else "and no one move suits them all"
    )
    return [f"{text}.", f"No rule can be accurate there, {limit}."]


def _policy(analysis: "Analysis") -> str:
    wrong = np.flatnonzero(analysis.coverage.wrong)
    if not len(wrong):
        return f"The greedy move is optimal in every state{_lapses(analysis)}."
    share = analysis.coverage.wrong_share[wrong].mean()
    how_often = f", for {percent(share)} of the messages there" if share < 1 else ""
    or_missing = " or missing" if (analysis.coverage.covered[wrong] < 1).any() else ""
    where = state_list(analysis.view.problem, wrong)
    where = _of_all_states(analysis, len(wrong)) if where.endswith(" more") else where
    return f"The greedy move is wrong{or_missing} in {where}{how_often}."


def _lapses(analysis: "Analysis") -> str:
    """A policy that is right at this moment may not be so at every one."""
    view = analysis.view
    wrong, visits = view.recent_wrong_moves, view.recent_visits
    # Early on, the recent moves include the very first, and those say nothing of the present.
    if wrong.sum() <= LAPSES * visits.sum() or np.array_equal(visits, view.visits):
        return ""
    where = state_list(view.problem, np.flatnonzero(wrong > LAPSES * visits), 4)
    return f" now, but {percent(wrong.sum() / visits.sum())} of recent moves were wrong, mostly in {where}"


def _map(analysis: "Analysis") -> str:
    coverage = analysis.coverage
    right, total = coverage.right_steps, coverage.total_steps
    within = f"within {coverage.tolerance * 100:.3g}% of the true payoff"
    if coverage.right_share == 1:
        return f"Every prediction is {within}."
    close = f"{percent(coverage.right_share)} of all predictions are {within}."
    if total < 2 or right == total or analysis.health == Health.HEALTHY:
        return _capitalised(close)
    if not right:
        return f"Not even the last step is right; {close}"
    return f"The last {'step is' if right == 1 else f'{right:,} steps are'} right, of {total:,}; {close}"


def _performance(analysis: "Analysis") -> str:
    view, best = analysis.view, analysis.view.solution.optimal_steps
    if not len(view.curve) or not np.isfinite(best) or analysis.coverage.total_steps < 2:
        return ""
    steps = view.curve.mean("steps", RECENT)
    return f"Recent exploit trials take {number(steps, 3)} steps, against an optimum of {number(best, 3)}."


def _unsteady_targets(analysis: "Analysis") -> list[str]:
    world = analysis.view.problem
    if analysis.answer.aliased:
        return ["The states that lead there get unsteady targets too. Only other messages can mend it."]
    if world.slip or world.reward_noise or not world.dynamics.deterministic:
        return ["Chance gives even optimal rules an error here, which error_threshold must allow for."]
    return []


def _suffers_neglect(analysis: "Analysis") -> bool:
    if analysis.health == Health.HEALTHY:
        return bool(_lapses(analysis) and analysis.neglected.any())
    return bool((analysis.coverage.faulty & analysis.neglected).any())


def _neglect(analysis: "Analysis") -> list[str]:
    states, visits = np.flatnonzero(analysis.neglected), explore_visits(analysis.view)
    assert visits is not None
    where = state_list(analysis.view.problem, states, 4)
    if not (rarest := visits[states].min()):
        how_rare = "some cannot be reached within max_steps"
    else:
        how_rare = (
            f"the rarest gets 1 visit for every {number(visits.max() / rarest, 2)} to the busiest state"
        )
    return [
        f"Explore trials hardly ever reach {where}: {how_rare}.",
        "Rules there are deleted faster than they are bred, and their errors are passed back.",
        "Set teleport_steps (try 20), or raise exploration_bias (try 0.5).",
    ]


def _cure(analysis: "Analysis") -> str:
    view = analysis.view
    if (
        view.parameters.error_measure != "absolute"
        or analysis.answer.aliased
        or analysis.coverage.total_steps < 2
    ):
        return ""
    return "The long-chain preset measures error as a ratio, and so tells small payoffs apart."


def _why_collapsed(analysis: "Analysis") -> list[str]:
    first = analysis.dominant[0]
    return [
        f"The rule was born in trial {first.birth_trial:,}, and is now "
        f"{percent(first.population_share)} of the population.",
        "It sets its own targets, so rules that predict the true payoffs look inaccurate.",
        "It is early, and such a rule is sometimes still overthrown." if is_young(analysis) else "",
        _cure(analysis),
    ]


def _why_merged(analysis: "Analysis") -> list[str]:
    view, first = analysis.view, analysis.dominant[0]
    threshold, error = view.parameters.error_threshold, first.rule.error
    absolute = view.parameters.error_measure == "absolute"
    unit = view.payoff_range if absolute else 1.0
    measured = (
        f"its error, {number(error * unit, 2)}, is {'over' if error >= threshold else 'under'} the threshold "
        f"of {number(threshold * unit, 3)}{', in reward units' if absolute else ''}"
    )
    if error >= threshold:
        return [
            f"XCS can see that {first.rule} is inaccurate: {measured}.",
            "It may yet be displaced.",
        ]
    hidden = absolute and np.abs(first.payoffs - np.median(first.payoffs)).mean() < threshold * unit
    return [
        f"XCS takes {first.rule} for accurate: {measured}.",
        "These payoffs are too close for that threshold to part them." if hidden else "",
        "Its targets are over-general predictions, not the true payoffs." if absolute and not hidden else "",
        _cure(analysis),
    ]


def _why_unfinished(analysis: "Analysis") -> list[str]:
    """Why the map is incomplete, where no one rule is to blame."""
    coverage, view, reach = analysis.coverage, analysis.view, analysis.reach
    sentences = []
    if is_young(analysis):
        sentences.append(
            f"It is early: after {counted(view.trials, 'trial')} the GA has run "
            f"{counted(view.ga_runs, 'time')}, in a population of {analysis.column('numerosity').sum():,}."
        )
    if (bare := 1 - coverage.covered[coverage.live].mean()) > 0:
        sentences.append(f"{_capitalised(percent(bare))} of action sets are empty.")
    if analysis.dominant:
        merged = _of_all_states(analysis, len(analysis.merged_states))
        return [*sentences, f"Over-general rules control {merged}, as is usual at first."]
    fitness, astray = analysis.column("fitness"), ~coverage.right & (coverage.covered > 0)
    drag = ratio(reach.by_cell(fitness * reach.over_general), reach.by_cell(fitness))[astray]
    if len(drag) and drag.mean() > DRAG:
        sentences.append(
            f"No over-general rule is in control, but such rules hold {percent(drag.mean())} of the vote "
            "where predictions are astray."
        )
    return sentences

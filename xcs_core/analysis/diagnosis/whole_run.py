"""A whole run's diagnosis, from those of its populations and from what it earns in the world."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from worlds.segments.building.designer import SEGMENT_LENGTH
from worlds.segments.checks import blocked_chances
from xcs_core.analysis.diagnosis.advice import Advice
from xcs_core.analysis.diagnosis.health import Health, HealthSummary, worst_population
from xcs_core.analysis.diagnosis.remedies import flat_remedy
from xcs_core.evaluation.assessment import Assessment
from xcs_core.evaluation.regrets import SOLVED
from xcs_core.evaluation.wording import earnings, regret_number, regret_text
from xcs_core.spec import HIERARCHIES
from xcs_core.support.numbers import counted

NO_SEGMENTS = (
    f"No segments have been discovered: no best route on its map is over {SEGMENT_LENGTH} moves long. "
    "So one population acts, as flat XCS.\n\n"
)


@dataclass(frozen=True)
class Diagnosis:
    run: Assessment
    summary: HealthSummary
    population: int | None  # the one that is blamed, or that is the whole agent
    preface: str = ""  # of a hierarchy, before that population's own diagnosis

    @property
    def health(self) -> Health:
        return self.summary.health

    @property
    def headline(self) -> str:
        return self.summary.headline

    @property
    def advice(self) -> Advice | None:
        return self.summary.advice

    @property
    def dominated(self) -> bool:
        """Whether any population is."""
        return self.summary.dominated

    def text(self, diagnosis_of: Callable[[int], str]) -> str:
        if self.population is None:
            return self.preface
        return self.preface + diagnosis_of(self.population)


def diagnose_run(run: Assessment, summaries: Sequence[HealthSummary]) -> Diagnosis:
    if run.agent not in HIERARCHIES or all(each.health == Health.EMPTY for each in summaries):
        return Diagnosis(run, summaries[0], 0)
    used = sum(each.used for each in summaries)
    if run.territory:
        if not run.territory.segments:
            return Diagnosis(
                run, summaries[0]._replace(advice=_if_possible(summaries[0].advice)), 0, NO_SEGMENTS
            )
        summaries = _of_movers(summaries, run.territory.movers(run.performance.optimum.world.live))
    frozen, number = run.performance, worst_population(summaries)
    worst = summaries[number]
    dominated = any(each.dominated for each in summaries)
    standing = f"In the world, the frozen hierarchy {earnings(frozen)} ({regret_text(frozen)})."
    if run.territory and run.agent == "feudal":
        standing += _of_managers(len(run.territory.forks))

    if frozen.regret < -SOLVED and frozen.optimum.with_memory.groups:
        standing += " Its segments can tell apart states that look alike, which the optimum cannot."

    def whole(health: Health, finding: str, advice: Advice | None, costly: bool) -> HealthSummary:
        headline = f"{health.capitalize()}, {regret_text(frozen)}: {finding}"
        return HealthSummary(
            "whole run",
            health,
            headline,
            costly,
            frozen.regret,
            frozen.solved,
            True,
            _if_possible(advice),
            dominated,
        )

    if frozen.regret < -SOLVED and not run.territory and any(blocked_chances(frozen.optimum.world)):
        advice = flat_remedy(frozen.optimum.world, run.parameters)
        text = (
            f"Blocked. {standing} Its value is more than the drawn world allows, because the segments "
            f"block moves that chance would make.\n\nAdd the states where they lead. {advice}"
        )
        return Diagnosis(
            run, whole(Health.BLOCKED, "its segments block chance moves", advice, True), None, text
        )
    if not frozen.solved and (why := _why_lossy(run, summaries)):
        if run.territory and run.territory.learnt:
            text = f"Still learning. {standing} Its segments were cut from a map that is not yet right."
            return Diagnosis(run, whole(Health.LEARNING, "its map is not yet right", None, True), None, text)
        advice = flat_remedy(frozen.optimum.world, run.parameters)
        text = f"Lossy hierarchy. {standing}\n\n{why} {advice}"
        return Diagnosis(run, whole(Health.LOSSY, "its subgoals throw value away", advice, True), None, text)
    if frozen.solved and worst.health not in (Health.LEARNING, Health.COLLAPSED):
        which = (
            "every population" if used == len(summaries) else f"{used:,} of {len(summaries):,} populations"
        )
        text = f"Healthy. {standing} Recent exploit trials used {which}."
        return Diagnosis(run, whole(Health.HEALTHY, f"{which} in use", None, False), None, text)
    if worst.health in (Health.HEALTHY, Health.EMPTY):
        text = f"Still learning. {standing} Some populations have yet to be reached."
        return Diagnosis(
            run, whole(Health.LEARNING, "some populations are yet to be reached", None, False), None, text
        )
    finding = f"in {worst.name}, {worst.headline.partition(': ')[2]}"
    summary = whole(
        worst.health, finding, None if frozen.solved else worst.advice, worst.costly and not frozen.solved
    )
    return Diagnosis(run, summary, number, f"{standing} Its worst population is {worst.name}.\n\n")


def _of_managers(forks: int) -> str:
    if not forks:
        return " It has no fork to choose at, so its managers change no move and are not judged."
    return f" Its top chooses the route at {counted(forks, 'fork')}; any other managers change no move."


def _of_movers(summaries: Sequence[HealthSummary], movers: set[int]) -> list[HealthSummary]:
    """In a built hierarchy, only the populations that can change an exploit move can lose value."""
    return [
        each
        if number in movers and each.used
        else HealthSummary(each.name, Health.HEALTHY, "", False, used=False)
        for number, each in enumerate(summaries)
    ]


def _if_possible(advice: Advice | None) -> Advice | None:
    """Memory is for flat XCS alone."""
    return replace(advice, agent="flat") if advice and "memory" in dict(advice.settings) else advice


def _why_lossy(run: Assessment, summaries: Sequence[HealthSummary]) -> str:
    """Empty unless the hierarchy itself is to blame for most of the loss."""
    planned, why = run.planned, "Its populations seek subgoals, and not the world's own rewards and costs."
    if run.territory:
        why = "Except at a fork, each state has one segment, which fixes the next subgoal from there."
    if planned and planned.regret > max(SOLVED, run.performance.regret / 2):
        return f"If every population were perfect, its regret would be {regret_number(planned.regret)}. {why}"
    used = [each for each in summaries if each.used]
    if used and all(each.solved and each.health != Health.EMPTY for each in used):
        return f"Each population in use has solved its own problem, so the loss is the hierarchy's. {why}"
    return ""

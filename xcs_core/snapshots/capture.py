"""From a run to its snapshot."""

from collections.abc import Iterator
from typing import Protocol, TypeVar

import msgspec

from worlds.bits import word_text
from worlds.io.files import to_document
from worlds.model import World
from worlds.segments.hierarchy import Hierarchy
from xcs_core.discovery.records import Discovery
from xcs_core.engine.agent.state import Agent, Member
from xcs_core.engine.classifiers.state import ActionSet
from xcs_core.engine.jit.structs import Struct
from xcs_core.engine.recording.histories import SAMPLE
from xcs_core.engine.recording.logs import Log
from xcs_core.evaluation.regrets import Measurement
from xcs_core.runtime.curves import MEASURES
from xcs_core.runtime.population import Population
from xcs_core.runtime.sizing import NO_CAP
from xcs_core.snapshots import format as saved
from xcs_core.snapshots.built import save_calls, save_survey
from xcs_core.snapshots.classifiers import LiveRules
from xcs_core.snapshots.edits import save_restraints
from xcs_core.snapshots.memory import save_memory
from xcs_core.snapshots.regrets import capture_regrets
from xcs_core.snapshots.tallies import save_model
from xcs_core.snapshots.targets import save_targets
from xcs_core.spec import RunSpec, json_seed

T = TypeVar("T", bound=msgspec.Struct)


class RunState(Protocol):
    """The parts of a `Run` that a snapshot reads and fills."""

    spec: RunSpec
    world: World
    hierarchy: Hierarchy
    engine: Agent
    populations: list[Population]
    seconds: float
    measurements: tuple[Measurement, ...]
    discovery: Discovery | None

    @property
    def path(self) -> list[int]: ...

    def provenance(self) -> dict[str, str]: ...


def capture(run: RunState, copy_rules: bool) -> saved.Snapshot:
    """Unless its rules are copied, the run must not move until this has been written."""
    populations = list(save_populations(run))
    if copy_rules:
        for part, member in zip(populations, run.engine.members, strict=True):
            part.classifiers = LiveRules.copied_from(member.population)
    return msgspec.structs.replace(capture_shared(run), populations=populations)


def save_populations(run: RunState) -> Iterator[saved.SavedPopulation]:
    """One at a time, since the curves of hundreds are large."""
    for population, member in zip(run.populations, run.engine.members, strict=True):
        yield save_population(population.name, member, run.engine)


def capture_shared(run: RunState) -> saved.Snapshot:
    """All but the populations."""
    spec, agent = run.spec, run.engine
    return saved.Snapshot(
        format=saved.FORMAT,
        version=saved.VERSION,
        preset=spec.preset,
        agent=spec.agent,
        seed=json_seed(spec.seed),
        parameters=spec.parameters,
        progress=saved.SavedProgress(
            time=agent.clock.time,
            single_trials=agent.clock.trials,
            steps=agent.moves,
            seconds=run.seconds,
            random_state=f"{agent.rng.state % 2**64:016x}",
            max_steps=agent.max_steps,
            state=agent.state,
            stack=agent.stack[: agent.depth].tolist(),
            trial=_numbers(saved.SavedTotals, agent.trial),
            trial_start=agent.trial_start,
            path=run.path,
            frozen=agent.clock.frozen,
            forced_action=agent.clock.forced - 1 if agent.clock.forced else None,
            placed_with=agent.placed - 1 if agent.placed else None,
        ),
        populations=[],
        world=to_document(run.world),
        explore_curve=save_log(agent.explore_log),
        exploit_curve=save_log(agent.exploit_log),
        regrets=capture_regrets(run.measurements),
        segments_from=run.provenance().get("segments_from"),
        calls=save_calls(agent),
        survey=save_survey(agent.survey),
        discovery=run.discovery,
        memory=save_memory(agent),
    )


def _numbers(part: type[T], struct: Struct) -> T:
    return part(*(getattr(struct, name) for name in part.__struct_fields__))


def save_log(log: Log) -> saved.SavedLog:
    recent, older = log.recent[log.ring_order()], log.older[: -(-log.evicted // log.width)].copy()
    columns = (dict(zip(MEASURES, rows.T, strict=True)) for rows in (recent, older))
    return saved.SavedLog(log.trials, next(columns), next(columns), log.width)


def save_population(name: str, member: Member, agent: Agent) -> saved.SavedPopulation:
    population, watches = member.population, member.watches
    samples = watches.samples[:, : agent.exploit_log.trials // agent.sample_interval].copy()
    return saved.SavedPopulation(
        name=name,
        classifiers=LiveRules(population),
        population_size=population.size_limit,
        step_cap=None if member.step_cap == NO_CAP else member.step_cap,
        counters=_numbers(saved.SavedCounters, population),
        scale=_numbers(saved.SavedScale, population.scale),
        subgoal=member.goal,
        episode=_numbers(saved.SavedTotals, population.totals),
        action_set=_waiting_set(population.action_set, population.bits),
        curve=save_log(member.log),
        histories=[
            saved.SavedHistory(condition, action, since, **{name: row[name] for name in SAMPLE.names or ()})
            for (condition, action), since, row in zip(
                watches.watched(population.bits), watches.since.tolist(), samples, strict=True
            )
        ],
        visits=member.policy_errors.visits.tolist(),
        wrong_moves=member.policy_errors.wrong_moves.tolist(),
        targets=save_targets(population),
        model=save_model(population),
        restraints=save_restraints(population),
    )


def _waiting_set(members: ActionSet, bits: int) -> saved.SavedActionSet | None:
    if not members.waiting:
        return None
    slots, message = members.slots[: members.size].tolist(), word_text(members.message, bits)
    return saved.SavedActionSet(slots, message, members.action, members.system_prediction, members.reward)

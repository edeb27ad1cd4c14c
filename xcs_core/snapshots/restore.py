"""From a snapshot into a new run. The engine checks no bounds, so everything is checked here."""

import warnings
from itertools import pairwise

import numpy as np
from msgspec.structs import asdict, replace
from numpy.typing import NDArray

from worlds.bits import Patterns, text_words
from worlds.segments.terms import TOP
from worlds.support.errors import InputError, InputWarning
from xcs_core.discovery.reporting import lost_restraints
from xcs_core.engine.agent.state import NONE, Agent, Member
from xcs_core.engine.classifiers.state import ClassifierSet
from xcs_core.engine.recording.histories import SAMPLE, SAMPLES
from xcs_core.engine.recording.logs import Log
from xcs_core.engine.storing import spare_slots, write_rules
from xcs_core.rules import Rules
from xcs_core.runtime.assembly import follow_memory
from xcs_core.runtime.curves import MEASURES
from xcs_core.runtime.population import MAX_WATCHES
from xcs_core.runtime.preloading import require_fit
from xcs_core.runtime.sizing import NO_CAP, require_total
from xcs_core.snapshots import format as saved
from xcs_core.snapshots.built import restore_calls, restore_survey
from xcs_core.snapshots.capture import RunState, capture_shared, save_populations
from xcs_core.snapshots.classifiers import SlottedRules, slotted_rules
from xcs_core.snapshots.edits import restore_next_step, restore_restraints
from xcs_core.snapshots.memory import carry_memory, restore_memory
from xcs_core.snapshots.regrets import restore_regrets
from xcs_core.snapshots.tallies import carry_model, restore_model
from xcs_core.snapshots.targets import restored_targets


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise saved.damaged(otherwise)


def restore(run: RunState, snapshot: saved.Snapshot) -> None:
    """Fill a new run, made from the snapshot's own world and parameters."""
    _require(len(snapshot.populations) == len(run.populations), "its populations do not fit its agent")
    pairs = list(zip(run.engine.members, snapshot.populations, strict=True))
    contents = checked_rules(pairs)
    _restore_clock(run, snapshot)
    restore_memory(run.engine, snapshot.memory)
    run.hierarchy = follow_memory(run.hierarchy, run.engine, run.populations[0])
    for (member, part), content in zip(pairs, contents, strict=True):
        restore_population(run.engine, member, part, content)
    _restore_trial(run.engine, snapshot.progress)
    restore_next_step(run.engine, snapshot.progress)
    if run.engine.built:
        restore_calls(run.engine, snapshot.calls)
    if run.discovery:
        restore_survey(run.engine.survey, snapshot.survey)


def checked_rules(pairs: list[tuple[Member, saved.SavedPopulation]]) -> list[SlottedRules]:
    contents = [_rules(part, member.population) for member, part in pairs]
    require_total(
        max(part.population_size, int(slots.max(initial=0)) - spare_slots(member.population.actions))
        for (member, part), (_, slots) in zip(pairs, contents, strict=True)
    )
    return contents


def restore_population(
    agent: Agent, member: Member, part: saved.SavedPopulation, content: SlottedRules
) -> None:
    rules, slots = content
    _require(np.bincount(slots).max(initial=0) <= 1, "two rules have one slot")
    copies = max(rules.column("numerosity").sum(), member.population.actions)
    _require(copies <= part.population_size, "population_size is too small for the rules")
    _restore_learning(agent, member, part, rules, slots)
    _restore_episode(member, part, rules, slots)
    _restore_policy_errors(member, part)
    restore_model(member.population, part.model)


def carry_over(earlier: RunState, later: RunState) -> None:
    """Give a new run an earlier one's rules, clock and records. The trial under way is dropped."""
    kinds = [(run.spec.parameters.memory, run.engine.memory.bits) for run in (earlier, later)]
    if kinds[0] != kinds[1]:
        raise InputError("The rules are for another memory. A change of memory or its bits needs a new run.")
    successors, snapshot = _successors(earlier, later), capture_shared(earlier)
    if earlier.discovery and later.discovery:
        restore_survey(later.engine.survey, snapshot.survey)
    _restore_clock(later, snapshot)
    carry_memory(earlier.engine, later.engine, earlier.world == later.world)
    later.hierarchy = follow_memory(later.hierarchy, later.engine, later.populations[0])
    for old, part in enumerate(save_populations(earlier)):
        if (number := successors.get(old)) is None:
            continue
        member = later.engine.members[number]
        rules, slots = _rules(part, member.population)
        kept = int(rules.column("numerosity").sum())
        given = later.populations[number].parameters.population_size
        size = member.population.size_limit if given else max(member.population.size_limit, kept)
        # Fully general rules are watched automatically, and the new world may have other such rules.
        automatic = earlier.engine.members[old].watches.fully_general
        general = set(member.watches.watched(member.population.bits))
        histories = [each for each in part.histories[:automatic] if (each.condition, each.action) in general]
        carried = replace(part, population_size=size, histories=histories + part.histories[automatic:])
        unchanged = earlier.populations[old].problem == later.populations[number].problem
        # In a changed world, a long mean of the old targets would only hold the rules back.
        carried = carried if unchanged else replace(carried, targets=None)
        _restore_learning(later.engine, member, carried, rules, slots)
        if unchanged:
            _restore_policy_errors(member, part)
            carry_model(earlier.engine.members[old].population, member.population)
    dropped = (member for old, member in enumerate(earlier.engine.members) if old not in successors)
    if lost := lost_restraints(dropped, ()):
        warnings.warn(f"The change dropped populations that held {lost}.", InputWarning, stacklevel=3)


def _successors(earlier: RunState, later: RunState) -> dict[int, int]:
    """The number that each population takes. In a built hierarchy, one whose subgoal is gone takes none."""
    if earlier.engine.built and later.engine.built:
        if (earlier.discovery is None) != (later.discovery is None):
            raise InputError("The rules are for other segments. A change of their source needs a new run.")
        numbers = {each.plan.key: each.id for each in later.populations}
        successors = {
            each.id: numbers[each.plan.key] for each in earlier.populations if each.plan.key in numbers
        }
    elif len(earlier.populations) == len(later.populations):
        successors = {each.id: each.id for each in earlier.populations}
    else:
        counts = len(earlier.populations), len(later.populations)
        raise InputError(f"The run has {counts[0]} populations, but would need {counts[1]}.")
    for old, new in successors.items() or [(-1, -1)]:  # the last always acts in the world
        had, needed = earlier.populations[old].problem, later.populations[new].problem
        if (had.bits, had.actions) != (needed.bits, needed.actions):
            raise InputError(
                f"The rules are for {had.bits} bits and {had.actions} actions, "
                f"not {needed.bits} and {needed.actions}."
            )
    return successors


def _restore_clock(run: RunState, snapshot: saved.Snapshot) -> None:
    agent, progress = run.engine, snapshot.progress
    run.seconds, agent.moves = progress.seconds, progress.steps
    agent.clock.set(
        time=progress.time, trials=progress.single_trials, exploring=progress.single_trials % 2 == 0
    )
    agent.clock.frozen = progress.frozen
    agent.rng.state = int.from_bytes(bytes.fromhex(progress.random_state), signed=True)
    restore_log(agent.explore_log, snapshot.explore_curve)
    restore_log(agent.exploit_log, snapshot.exploit_curve)
    pairs = progress.single_trials // 2
    counts = agent.explore_log.trials, agent.exploit_log.trials
    _require(counts == (progress.single_trials - pairs, pairs), "its curves miss some trials")
    run.measurements = restore_regrets(snapshot)
    agent.sample_interval = 1 << (pairs // SAMPLES).bit_length()


def restore_log(log: Log, part: saved.SavedLog) -> None:
    if part.trials >= len(log.recent):
        log.make_room()
    log.set(trials=part.trials, width=part.width)
    fits = part.width > 0 and log.evicted <= part.width * len(log.older)
    _require(fits, "a curve's width does not fit its trials")
    rows = {"recent": log.ring_order(), "older": np.arange(-(-log.evicted // log.width))}
    for name, places in rows.items():
        for column, measure in enumerate(MEASURES):
            values = getattr(part, name).get(measure, [])
            _require(len(values) == len(places), f"a curve's {name} {measure} is not as long as its trials")
            getattr(log, name)[places, column] = values


def _rules(part: saved.SavedPopulation, population: ClassifierSet) -> SlottedRules:
    rules, slots = slotted_rules(part, population.bits)
    require_fit(rules, population.bits, population.actions)
    return rules, slots


def _restore_learning(
    agent: Agent, member: Member, part: saved.SavedPopulation, rules: Rules, slots: NDArray[np.int64]
) -> None:
    population, watches = member.population, member.watches
    ids = rules.column("id")
    _require(
        len(np.unique(ids[ids <= part.counters.last_id])) == len(ids),
        "a rule's id is repeated, or is above last_id",
    )
    population.set(**asdict(part.counters))
    population.scale.set(**asdict(part.scale))
    targets = None if part.targets is None else restored_targets(part.targets, len(rules))
    restore_restraints(population, part.restraints)
    write_rules(population, rules, slots, part.population_size, targets)
    population.chance_trial = 0 if part.targets is None else part.targets.chance_trial
    restore_log(member.log, part.curve)

    watched = {rule: watch for watch, rule in enumerate(watches.watched(population.bits))}
    added = [history for history in part.histories if (history.condition, history.action) not in watched]
    _require(len(added) <= MAX_WATCHES + 4 * population.actions, "it watches too many rules")
    _require(all(history.action < population.actions for history in added), "a history has an unknown action")
    conditions = Patterns.parse([history.condition for history in added], population.bits, wildcard="#")
    watches.since[:] = agent.exploit_log.trials
    watches.add(conditions, [history.action for history in added], since=0)
    watched = {rule: watch for watch, rule in enumerate(watches.watched(population.bits))}
    count = agent.exploit_log.trials // agent.sample_interval
    for history in part.histories:
        watch = watched[history.condition, history.action]
        watches.since[watch] = history.since
        for name in SAMPLE.names or ():
            values = getattr(history, name)
            _require(len(values) == count, f"a history's {name} is not as long as the run")
            if np.any(values):  # The samples are new zeros, and take no memory until they are written.
                watches.samples[name][watch, :count] = values


def _restore_policy_errors(member: Member, part: saved.SavedPopulation) -> None:
    for name in ("visits", "wrong_moves"):
        counts, rows = getattr(member.policy_errors, name), getattr(part, name)
        _require(
            [len(row) for row in rows] == [counts.shape[1]] * len(counts), f"{name} does not fit the world"
        )
        counts[...] = np.reshape(rows, counts.shape)


def _restore_episode(
    member: Member, part: saved.SavedPopulation, rules: Rules, slots: NDArray[np.int64]
) -> None:
    population, waiting = member.population, part.action_set
    _require(part.subgoal < max(len(member.subgoal_bits), 1), "a population has no such subgoal")
    member.set(goal=part.subgoal, goal_state=member.subgoals[part.subgoal] if len(member.subgoals) else NONE)
    member.step_cap = min(part.step_cap or NO_CAP, NO_CAP)
    population.totals.set(**asdict(part.episode))
    if waiting is None:
        return
    members = np.isin(slots, waiting.slots) & (rules.column("action") == waiting.action)
    whole = waiting.action < population.actions and members.sum() == len(waiting.slots)
    _require(whole, "an action set names a rule that is not there")
    population.action_set.slots[: len(waiting.slots)] = waiting.slots
    population.action_set.message[:] = text_words(waiting.message, population.bits)
    population.action_set.set(
        waiting=True,
        size=len(waiting.slots),
        numerosity=rules.column("numerosity")[members].sum(),
        action=waiting.action,
        system_prediction=waiting.system_prediction,
        reward=waiting.reward,
    )


def _restore_trial(agent: Agent, progress: saved.SavedProgress) -> None:
    stack, state, moves = progress.stack, progress.state, progress.trial.steps
    _require(
        max([state, *progress.path]) < len(agent.world_arrays.terminal),
        "the agent is in no state of the world",
    )
    _require(len(progress.path) == min(moves + 1, len(agent.path)), "the path is not as long as the trial")
    _require(progress.max_steps > 0, "max_steps is 0")
    _require(all(number < len(agent.members) for number in stack), "the stack names an unknown population")
    # A top that chooses at forks may be over any other stack.
    below = stack[1:] if agent.calls.forks and stack[:1] == [TOP] else stack
    called = all(lower in agent.members[upper].options[:, :1] for upper, lower in pairwise(below))
    if not below or not agent.built:
        starts_at_top = not below or below[0] == 0 or len(agent.stack) == 1
    else:
        starts_at_top = below[0] == agent.calls.head or not len(agent.members[below[0]].options)
    inside = all(
        state in agent.members[number].states and not agent.world_arrays.terminal[state]
        for number in (stack[-1:] if agent.built else stack)
    )
    _require(
        called and starts_at_top and inside, "the call stack does not fit the hierarchy or the agent's state"
    )
    agent.set(state=state, depth=len(stack), trial_start=progress.trial_start, max_steps=progress.max_steps)
    agent.trial.set(**asdict(progress.trial))
    agent.stack[: len(stack)] = stack
    agent.path[np.arange(moves + 1 - len(progress.path), moves + 1) % len(agent.path)] = progress.path

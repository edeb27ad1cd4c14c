"""Measures of decisions, episodes and trials. None of it changes the run."""

from xcs_core.engine.agent.state import Agent, Member, state_index
from xcs_core.engine.classifiers.conditions import is_more_general, same_condition
from xcs_core.engine.classifiers.events import stop
from xcs_core.engine.classifiers.state import slots_in_use
from xcs_core.engine.codes import HitKind
from xcs_core.engine.jit.functions import compiled, inlined
from xcs_core.engine.jit.structs import IntTable
from xcs_core.engine.recording.histories import SAMPLES, draft_watched, take_samples
from xcs_core.engine.recording.logs import is_full, record

EARLIER, LAST_PERIOD, THIS_PERIOD = range(3)
_PERIOD = 1000  # trials


@inlined
def measure_decision(agent: Agent, member: Member, action: int) -> None:
    policy_errors = member.policy_errors
    situation = policy_errors.situations[member.goal + agent.memory.content, state_index(member, agent.state)]
    wrong = not policy_errors.optimal[situation, action]
    policy_errors.visits[THIS_PERIOD, situation] += 1
    policy_errors.wrong_moves[THIS_PERIOD, situation] += wrong
    if agent.observer.wrong_move and wrong:
        stop(member.population, HitKind.WRONG_MOVE)


@compiled
def note_stack(agent: Agent) -> None:
    agent.decided_in, agent.decision_depth, agent.blocked = agent.state, agent.depth, False
    for level in range(agent.depth):
        member = agent.members[agent.stack[level]]
        agent.deciders[level, 0] = agent.stack[level]
        agent.deciders[level, 1] = member.goal_state
        agent.deciders[level, 2] = member.population.totals.steps


@inlined
def measure_episode(agent: Agent, member: Member) -> None:
    episode, trial = member.population.totals, agent.trial
    if episode.updates > 0:
        trial.min_error = episode.min_error if trial.updates == 0 else min(trial.min_error, episode.min_error)
        trial.max_error = max(trial.max_error, episode.max_error)
        trial.error_sum += episode.error_sum
        trial.updates += episode.updates
    if agent.hierarchical and not agent.clock.exploring:
        record(member.log, episode, member.population.macroclassifiers)
        agent.clock.crowded |= is_full(member.log)


@compiled
def measure_trial(agent: Agent) -> None:
    macroclassifiers = 0
    for number in range(agent.member_count):
        macroclassifiers += agent.members[number].population.macroclassifiers
    record(agent.explore_log if agent.clock.exploring else agent.exploit_log, agent.trial, macroclassifiers)
    if agent.clock.exploring:
        return
    trials, interval = agent.exploit_log.trials, agent.sample_interval
    for number in range(agent.member_count):
        member = agent.members[number]
        if trials & (interval - 1) == 0:
            take_samples(member.population, member.watches, trials // interval - 1)
        if trials % _PERIOD == 0:
            _next_period(member.policy_errors.visits)
            _next_period(member.policy_errors.wrong_moves)
        if agent.observer.domination and _fully_general_copies(member) >= agent.observer.suspect_copies:
            agent.observer.suspected = True
    if trials == SAMPLES * interval:
        agent.sample_interval *= 2


@compiled
def _next_period(counts: IntTable) -> None:
    for situation in range(counts.shape[1]):
        counts[EARLIER, situation] += counts[LAST_PERIOD, situation]
        counts[LAST_PERIOD, situation] = counts[THIS_PERIOD, situation]
        counts[THIS_PERIOD, situation] = 0


@compiled
def _fully_general_copies(member: Member) -> int:
    population, copies = member.population, 0
    # The last of these watches spells out every bit that never varies, so the others all generalise it.
    draft_watched(population, member.watches, member.watches.fully_general - 1)
    for slot in range(slots_in_use(population)):
        draft = population.draft
        general = is_more_general(population, slot, draft) or same_condition(population, slot, draft)
        copies += general * population.rules[slot].numerosity
    return copies

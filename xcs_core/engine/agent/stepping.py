"""The one loop that serves a single step and a full-speed run, for a hierarchy of any depth."""

from xcs_core.engine.agent.acting import hold, move, sense, teleport_if_due
from xcs_core.engine.agent.built import (
    end_calls,
    follow_decision,
    guided_action,
    hand_over,
    look,
    top_is_waiting,
)
from xcs_core.engine.agent.external import NO_REQUEST, external_step
from xcs_core.engine.agent.measuring import measure_decision, measure_episode, measure_trial, note_stack
from xcs_core.engine.agent.state import NONE, Agent, Member, state_index
from xcs_core.engine.classifiers.state import clear, explores, next_trial
from xcs_core.engine.codes import HitKind
from xcs_core.engine.jit.functions import compiled, entry_point, inlined
from xcs_core.engine.memory.recall import recall, record_choice
from xcs_core.engine.operators.learning import NO_NEXT_STEP, cut_off, decide, update_action_set
from xcs_core.engine.rng import below

DECISIONS_PER_MOVE = 20  # null actions make no move, so a trial's decisions are capped too


@entry_point
def advance(agent: Agent) -> None:
    """Make decisions until the budget is spent or a breakpoint is hit, or serve a caller's own loop."""
    if agent.request != NO_REQUEST:  # an entry point of its own would compile the whole engine again
        external_step(agent)
    else:
        _decide_until_stopped(agent)
    if agent.clock.overflowed:
        raise RuntimeError("A step added more rules than `storing` leaves room for.")


@inlined
def _decide_until_stopped(agent: Agent) -> None:
    clock, observer = agent.clock, agent.observer
    observer.hit, observer.suspected = HitKind.NONE.value, False
    while clock.time < agent.last_time and clock.trials < agent.last_trial:
        if agent.depth == 0:
            _begin_trial(agent)
        _step(agent)
        if agent.depth <= observer.depth and observer.hit == 0:
            observer.hit = HitKind.DEPTH.value
        if observer.hit or observer.suspected or clock.crowded or (clock.review_due and agent.depth == 0):
            return


@inlined
def _step(agent: Agent) -> None:
    member, state = agent.members[agent.stack[agent.depth - 1]], agent.state
    sense(agent, member)
    if agent.built:
        member.population.given_action = guided_action(agent, member)
    if agent.settings.remembers:
        recall(agent.memory, member.population)
    action = decide(member.population)
    if not agent.clock.exploring:
        measure_decision(agent, member, action)
    if agent.observer.tracing:
        note_stack(agent)
    agent.reward = 0.0
    if agent.settings.persistence | agent.settings.remembers:
        hold(agent, member, action // agent.settings.internal_actions)
    elif len(member.options) == 0:
        move(agent, member, action)
    elif not agent.built and _delegate(agent, member.options[action, 0], member.options[action, 1]):
        return
    if agent.built:
        _go_on_built(agent, member, state, action)
    elif _is_over(agent):
        _end_episodes(agent)
    elif agent.settings.teleport_steps > 0 and explores(agent.clock):
        teleport_if_due(agent, member)


@compiled
def _go_on_built(agent: Agent, member: Member, state: int, action: int) -> None:
    has_left = follow_decision(agent, member, state, action)
    if len(member.options) > 0:
        return
    trial_ends = agent.world_arrays.terminal[agent.state] or agent.trial.steps >= agent.max_steps
    if has_left or trial_ends:
        end_calls(agent, trial_ends)
        if trial_ends:
            measure_trial(agent)
            next_trial(agent.clock)
    elif agent.settings.teleport_steps > 0 and explores(agent.clock) and not top_is_waiting(agent):
        teleport_if_due(agent, member)
        look(agent)


@inlined
def _begin_trial(agent: Agent) -> None:
    starts, first = agent.world_arrays.starts, agent.placed - 1
    if agent.placed == 0:
        start = below(agent.rng, len(starts)) if len(starts) > 1 else 0
        agent.state, first = starts[start], agent.first_members[start]
    agent.path[0], agent.placed = agent.state, 0
    agent.trial_start = agent.clock.time
    clear(agent.trial)
    if agent.built:
        look(agent)
        hand_over(agent)
    else:
        _give_control(agent, first)


@inlined
def _give_control(agent: Agent, number: int) -> None:
    """Begin an episode at the top of the stack. In SH-XCS it aims for the member's last subgoal."""
    _invoke(agent, number, max(len(agent.members[number].subgoals) - 1, 0))


@inlined
def _invoke(agent: Agent, number: int, goal: int) -> None:
    member = agent.members[number]
    member.goal = goal
    member.goal_state = member.subgoals[goal] if len(member.subgoals) > 0 else NONE
    clear(member.population.totals)
    agent.stack[agent.depth] = number
    agent.depth += 1


@compiled
def _delegate(agent: Agent, number: int, goal: int) -> bool:
    """Hand a subgoal to a subordinate, unless that is a null action."""
    subordinate = agent.members[number]
    if state_index(subordinate, agent.state) == NONE or subordinate.subgoals[goal] == agent.state:
        return False
    _invoke(agent, number, goal)
    return True


@inlined
def _is_out_of_time(agent: Agent) -> bool:
    decisions = agent.clock.time - agent.trial_start
    return (agent.trial.steps >= agent.max_steps) | (decisions >= DECISIONS_PER_MOVE * agent.max_steps)


@inlined
def _is_over(agent: Agent) -> bool:
    """Whether the episode of the member that acts has ended, one way or another."""
    member: Member = agent.members[agent.stack[agent.depth - 1]]
    arrived: bool = agent.world_arrays.terminal[agent.state] | (agent.state == member.goal_state)
    return arrived | _is_out_of_time(agent) | (member.population.totals.steps >= member.step_cap)


@compiled
def _end_episodes(agent: Agent) -> None:
    terminal = agent.world_arrays.terminal[agent.state]
    while True:
        member = agent.members[agent.stack[agent.depth - 1]]
        population, at_subgoal = member.population, agent.state == member.goal_state
        if at_subgoal and not (terminal and member.gets_world_reward):
            population.action_set.reward += agent.settings.internal_reward
        if at_subgoal or terminal:
            if agent.settings.remembers:
                record_choice(agent.memory, population)
            update_action_set(population, NO_NEXT_STEP)
        else:
            cut_off(population)
        measure_episode(agent, member)
        agent.depth -= 1
        if agent.depth == 0:
            break
        if not _is_over(agent):
            return
    if at_subgoal and not terminal and member.successor != NONE and not _is_out_of_time(agent):
        _give_control(agent, member.successor)
        return
    measure_trial(agent)
    next_trial(agent.clock)

"""The call rules of a discovered or suggested hierarchy, and its explore moves."""

import math

from worlds.segments.design import LOG_ZERO, ROUNDING
from worlds.segments.terms import INSIDE, SUBGOAL, TOP
from xcs_core.engine.agent.measuring import measure_episode
from xcs_core.engine.agent.state import NONE, Agent, Member, state_index
from xcs_core.engine.classifiers.prediction import best_action
from xcs_core.engine.classifiers.state import ClassifierSet, clear, explores
from xcs_core.engine.experience.exploration import explore_action
from xcs_core.engine.experience.tallies import NO_OUTCOME, NO_ROW, row_of, tally
from xcs_core.engine.jit.functions import compiled, inlined
from xcs_core.engine.operators.learning import BEST_ACTION, NO_NEXT_STEP, cut_off, update_action_set
from xcs_core.engine.rng import below, random_bits

NEVER_NOVEL = 10**9  # the tries that an end's row is given, so that no survey aims for it
TOP_INTERVAL = 4  # one explore trial in so many is the top's
_RECENT_TRIES = 4  # the weight of all the top's earlier pay for a choice, in any mean of it


@compiled
def _kind(member: Member, state: int) -> int:
    place = state_index(member, state)
    return NONE if place == NONE else int(member.terms.kinds[place])


@compiled
def _push(agent: Agent, number: int) -> None:
    member = agent.members[number]
    place = state_index(member, agent.state)
    member.goal_state = NONE if place == NONE else member.terms.goals[place]
    clear(member.population.totals)
    agent.stack[agent.depth] = number
    agent.depth += 1


@inlined
def top_is_waiting(agent: Agent) -> bool:
    """Whether the top has chosen a route, and is yet to be paid. The segments then play their best."""
    return agent.calls.forks > 0 and agent.depth > 0 and agent.stack[0] == TOP


@inlined
def _is_tops_trial(agent: Agent) -> bool:
    return bool((agent.clock.trials >> 1) % TOP_INTERVAL == TOP_INTERVAL - 1)


@inlined
def _fork_number(agent: Agent, state: int) -> int:
    """The turns are consecutive members, so no two have the same remainder."""
    return int(agent.calls.turners[state] % agent.calls.forks)


@compiled
def hand_over(agent: Agent) -> None:
    """Give control to whoever decides next, when no segment or lower manager is under way."""
    calls = agent.calls
    if agent.trial.steps == 0:
        for fork in range(calls.forks):
            calls.shortfalls[fork] = 0.0
    if calls.turners[agent.state] == NONE:
        _call_route(agent, False)
    elif not explores(agent.clock) or _is_tops_trial(agent):
        _push(agent, TOP)
    else:  # random moves would tell the top nothing, but the rival's segments need them
        _call_route(agent, below(agent.rng, calls.forks + 2) == 0)


@compiled
def _call_route(agent: Agent, turning: bool) -> None:
    calls, state = agent.calls, agent.state
    if turning:
        _push(agent, calls.turners[state])
    elif calls.head != NONE and _kind(agent.members[calls.head], state) == INSIDE:
        _push(agent, calls.head)
    else:
        _push(agent, calls.holders[state])


@compiled
def look(agent: Agent) -> None:
    """Read the state's message twice, to see which bits flicker, and find its row.

    One more bit tells an end from a place that looks the same.
    """
    survey, world, state = agent.survey, agent.world_arrays, agent.state
    if survey.interval == 0:
        return
    survey.message[len(survey.message) - 1] = 0
    for word in range(world.ones.shape[1]):
        survey.message[word] = world.ones[state, word]
        if world.random[state, word]:
            one, other = random_bits(agent.rng), random_bits(agent.rng)
            survey.message[word] |= world.random[state, word] & one
            survey.flicker[word] |= world.random[state, word] & (one ^ other)
    last = survey.tallies.bits - 1
    survey.message[last >> 6] |= world.terminal[state] << (last & 63)
    survey.row = row_of(survey.tallies, survey.message)
    if survey.row != NO_ROW:
        survey.began[survey.row] |= agent.trial.steps == 0
        if world.terminal[state]:
            for action in range(world.actions):
                survey.tallies.tries[survey.row, action] = NEVER_NOVEL


@compiled
def guided_action(agent: Agent, member: Member) -> int:
    """The action that the member must take, or NONE. It always chooses its own exploit moves."""
    calls, survey, state, steps = agent.calls, agent.survey, agent.state, agent.trial.steps
    if calls.was_null:
        for action in range(len(member.options)):
            if _kind(agent.members[member.options[action, 0]], state) == INSIDE:
                return action
    if len(member.options) > 0 or not explores(agent.clock):
        return NONE
    if top_is_waiting(agent):
        return BEST_ACTION
    if calls.forks > 0 and _is_tops_trial(agent) and calls.fork_ahead[state]:  # random moves could miss it
        return int(calls.route[state])
    if survey.interval > 0 and (agent.clock.trials >> 1) % survey.interval == 0 and survey.row != NO_ROW:
        return explore_action(survey.route, survey.tallies, agent.rng, survey.row, steps == 0)
    left = calls.moves_left[state]
    behind = steps + calls.pace * left > agent.max_steps
    # Taking each risk once in as many trials as there are moves left spreads the losses along the route.
    if behind or (calls.risky[state] and left > 1 and below(agent.rng, left) > 0):
        return int(calls.route[state])
    return NONE


@compiled
def follow_decision(agent: Agent, member: Member, state: int, action: int) -> bool:
    """Make the manager's call, or take note of a move. Returns whether the member's episode is over."""
    calls, population, judged = agent.calls, member.population, top_is_waiting(agent)
    if judged and agent.depth == 1:
        calls.lost, calls.weight = 0.0, -calls.worths[state]
        best = best_action(population.match_set)
        if best >= 0:
            expected = population.match_set.predictions[best] / agent.settings.internal_reward
            calls.shortfalls[_fork_number(agent, state)] = min(max(1 - expected, 0.0), 1.0)
        _call_route(agent, action == 1)
        return False
    if len(member.options) > 0:
        called = agent.members[member.options[action, 0]]
        calls.was_null = _kind(called, agent.state) != INSIDE
        population.discount = agent.settings.discount
        if not calls.was_null:
            population.discount **= called.terms.moves[state_index(called, agent.state)] / member.terms.span
            _push(agent, member.options[action, 0])
        return False
    if agent.survey.interval > 0:
        row = agent.survey.row
        look(agent)
        tally(agent.survey.tallies, row, action, agent.survey.row, agent.reward)
    if judged:
        # A move's mean loss on the map adds up to the same as its rewards do, but has no luck in it.
        if calls.losses[state, action] > LOG_ZERO:
            calls.lost += math.exp(min(calls.weight + calls.losses[state, action], 0.0))
        calls.weight += math.log(agent.settings.discount)
    if member.gets_world_reward:
        population.action_set.reward += agent.reward * judged  # `move` pays only the first on the stack
    else:
        gain = agent.reward - calls.usual_reward
        gain *= abs(gain) > ROUNDING * abs(calls.usual_reward)
        gain += calls.end_bonus * agent.world_arrays.terminal[agent.state]
        share = min(max(member.terms.weight * gain, -member.terms.limit), member.terms.limit)
        population.action_set.reward += agent.settings.internal_reward * share
    return _kind(member, agent.state) != INSIDE


@inlined
def _kept_share(agent: Agent, at_fork: bool) -> float:
    """A fork that is met again is worth only what the top expected there. Otherwise a loop would pay well."""
    calls, state = agent.calls, agent.state
    lost: float = calls.lost
    if at_fork:
        worth = math.exp(min(calls.weight + calls.worths[state], 0.0))
        lost += worth * calls.shortfalls[_fork_number(agent, state)]
    return max(1 - lost, 0.0)


@inlined
def _fade_earlier_pay(top: ClassifierSet) -> None:
    """Its pay changes as segments learn, so a mean of it all would hold their first faults against them."""
    if top.clock.frozen:
        return
    if top.settings.average_chance:
        for slot in top.action_set.slots[: top.action_set.size]:
            top.targets[slot].window = min(top.targets[slot].window, _RECENT_TRIES)
    tallies, row, action = top.model.tallies, top.model.acting_row, top.action_set.action
    if top.settings.keeps_tallies and row != NO_ROW:
        place = tallies.first_outcome[row, action]
        if place != NO_OUTCOME and tallies.outcomes[place].count > _RECENT_TRIES:
            tallies.tries[row, action] -= tallies.outcomes[place].count - _RECENT_TRIES
            tallies.outcomes[place].count = _RECENT_TRIES


@compiled
def end_calls(agent: Agent, trial_ends: bool) -> None:
    """End the episodes that are over. A lower manager learns nothing from a call that missed its subgoal."""
    terminal, succeeded = agent.world_arrays.terminal[agent.state], True
    at_fork, judged = agent.calls.turners[agent.state] != NONE, top_is_waiting(agent)
    agent.calls.was_null = False
    while agent.depth > 0:
        member = agent.members[agent.stack[agent.depth - 1]]
        population, kind = member.population, _kind(member, agent.state)
        manages, pay = len(member.options) > 0, 0.0
        if judged and agent.depth == 1:
            if not (at_fork or trial_ends):
                _call_route(agent, False)
                return
            paid, pay = True, agent.settings.internal_reward * _kept_share(agent, at_fork)
            _fade_earlier_pay(population)
        elif manages:
            if succeeded and kind == INSIDE and not (at_fork or trial_ends):
                return
            succeeded = paid = succeeded and (kind == SUBGOAL or (kind == INSIDE and at_fork))
            pay = agent.settings.internal_reward * population.discount
        else:
            paid = terminal if member.gets_world_reward else kind != INSIDE
            pay = member.terms.pay[state_index(member, agent.state)]
            succeeded = paid and kind == SUBGOAL
        if paid:
            population.action_set.reward += pay
            update_action_set(population, NO_NEXT_STEP)
        else:
            cut_off(population)
        measure_episode(agent, member)
        agent.depth -= 1
    if not trial_ends:
        hand_over(agent)

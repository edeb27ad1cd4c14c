"""Sensing and moving in the world."""

from xcs_core.engine.agent.state import NONE, Agent, Member, WorldArrays, state_index
from xcs_core.engine.classifiers.conditions import words
from xcs_core.engine.classifiers.events import stop
from xcs_core.engine.codes import HitKind
from xcs_core.engine.jit.functions import compiled, inlined
from xcs_core.engine.jit.lanes import prefetch
from xcs_core.engine.rng import Rng, below, happens, normal, random_bits, uniform


@inlined
def sense(agent: Agent, member: Member) -> None:
    world, population = agent.world_arrays, member.population
    for word in words(population):
        message = world.ones[agent.state, word] | member.subgoal_bits[member.goal, word]
        if world.random[agent.state, word]:
            message |= world.random[agent.state, word] & random_bits(agent.rng)
        population.message[word] = message
    # In a large world, the move would wait for these.
    outcome = world.first[agent.state * world.actions]
    prefetch(world.target, outcome, 0)
    prefetch(world.reward, outcome, 0)


@inlined
def _outcome(world: WorldArrays, rng: Rng, state: int, action: int) -> int:
    if world.slip > 0 and happens(rng, world.slip):
        action = below(rng, world.actions)
    outcome: int = world.first[state * world.actions + action]
    last = world.first[state * world.actions + action + 1] - 1
    if outcome < last:
        spin = uniform(rng) - world.probability[outcome]
        while outcome < last and spin >= 0:
            outcome += 1
            spin -= world.probability[outcome]
    return outcome


@inlined
def move(agent: Agent, member: Member, action: int) -> None:
    world = agent.world_arrays
    outcome = _outcome(world, agent.rng, agent.state, action)
    if state_index(member, world.target[outcome]) != NONE:
        agent.state, agent.reward = world.target[outcome], world.reward[outcome]
        if world.reward_noise > 0 and agent.reward != 0:
            agent.reward *= 1 + world.reward_noise * normal(agent.rng)
    elif agent.observer.tracing:
        agent.blocked = True
    agent.moves += 1
    agent.trial.steps += 1
    agent.trial.reward += agent.reward
    agent.path[agent.trial.steps & (len(agent.path) - 1)] = agent.state
    top = agent.members[agent.stack[0]]
    if top.gets_world_reward:
        top.population.action_set.reward += agent.reward
    if agent.state == agent.observer.state:
        stop(member.population, HitKind.STATE)


@compiled
def hold(agent: Agent, member: Member, action: int) -> None:
    """Move and, if actions persist, move again for as long as the message stays the same."""
    world, began, gathered = agent.world_arrays, agent.state, 0.0
    for _ in range(max(agent.memory.longest_hold, 1)):
        move(agent, member, action)
        gathered += agent.reward
        over = world.terminal[agent.state] | (agent.trial.steps >= agent.max_steps)
        for word in range(world.ones.shape[1]):
            over |= world.ones[agent.state, word] != world.ones[began, word]
        if over:
            break
    agent.reward = gathered


@compiled
def teleport_if_due(agent: Agent, member: Member) -> None:
    """Lanzi's teletransportation. The action before the jump is not updated."""
    due = member.population.totals.steps % agent.settings.teleport_steps == 0
    if due and len(member.options) == 0 and len(member.teleport_states) > 0:
        landing = member.teleport_states[below(agent.rng, len(member.teleport_states))]
        if landing != member.goal_state:
            agent.state = agent.path[agent.trial.steps & (len(agent.path) - 1)] = landing
            member.population.action_set.waiting = False

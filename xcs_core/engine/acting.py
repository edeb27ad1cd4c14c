"""Sensing and moving in the world."""

from xcs_core.breakpoints import HitKind
from xcs_core.engine.agent import NONE, Agent, Member, Terrain, place_of
from xcs_core.engine.chance import Chance, below, happens, normal, random_bits, uniform
from xcs_core.engine.conditions import words
from xcs_core.engine.events import stop
from xcs_core.engine.jit import compiled, inlined


@inlined
def sense(agent: Agent, member: Member) -> None:
    terrain, population = agent.terrain, member.population
    for word in words(population):
        message = terrain.ones[agent.state, word] | member.subgoal_bits[member.goal, word]
        if terrain.random[agent.state, word]:
            message |= terrain.random[agent.state, word] & random_bits(agent.chance)
        population.message[word] = message


@inlined
def _outcome(terrain: Terrain, chance: Chance, state: int, action: int) -> int:
    if terrain.slip > 0 and happens(chance, terrain.slip):
        action = below(chance, terrain.actions)
    outcome: int = terrain.first[state * terrain.actions + action]
    last = terrain.first[state * terrain.actions + action + 1] - 1
    if outcome < last:
        spin = uniform(chance) - terrain.probability[outcome]
        while outcome < last and spin >= 0:
            outcome += 1
            spin -= terrain.probability[outcome]
    return outcome


@inlined
def move(agent: Agent, member: Member, action: int) -> None:
    terrain = agent.terrain
    outcome = _outcome(terrain, agent.chance, agent.state, action)
    if place_of(member, terrain.target[outcome]) != NONE:
        agent.state, agent.paid = terrain.target[outcome], terrain.reward[outcome]
        if terrain.reward_noise > 0 and agent.paid != 0:
            agent.paid *= 1 + terrain.reward_noise * normal(agent.chance)
    agent.moves += 1
    agent.trial.steps += 1
    agent.trial.reward += agent.paid
    agent.path[agent.trial.steps & (len(agent.path) - 1)] = agent.state
    top = agent.members[agent.stack[0]]
    if top.paid_by_world:
        top.population.action_set.reward += agent.paid
    if agent.state == agent.observer.state:
        stop(member.population, HitKind.STATE)


@compiled
def teleport_if_due(agent: Agent, member: Member) -> None:
    """Lanzi's teletransportation. The action before the jump is not paid."""
    due = member.population.tally.steps % agent.settings.teleport_steps == 0
    if due and len(member.options) == 0 and len(member.landings) > 0:
        landing = member.landings[below(agent.chance, len(member.landings))]
        if landing != member.goal_state:
            agent.state = agent.path[agent.trial.steps & (len(agent.path) - 1)] = landing
            member.population.action_set.waiting = False

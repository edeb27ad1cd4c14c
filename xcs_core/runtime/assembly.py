"""From a world and parameters to the engine's arrays."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product

import numpy as np

from worlds.bits import Patterns, words_for
from worlds.model import World, binary
from worlds.segments.handover import Handover
from worlds.segments.hierarchy import Hierarchy, MemberPlan
from worlds.segments.terms import INSIDE
from worlds.solving.payoffs import Solution, solve
from worlds.support.errors import InputError
from xcs_core.engine.agent.state import NONE, Agent, Member, PolicyErrors, WorldArrays
from xcs_core.engine.classifiers.observer import Observer
from xcs_core.engine.classifiers.state import ClassifierSet, Clock
from xcs_core.engine.cloning import clones
from xcs_core.engine.jit.structs import Ints, IntTable, constant, empty
from xcs_core.engine.recording.histories import Watches
from xcs_core.engine.recording.logs import Log
from xcs_core.engine.rng import Rng, seeded_state
from xcs_core.engine.settings import EngineSettings
from xcs_core.engine.storing import new_population, populations_like, read_rules, write_rules
from xcs_core.memory.problems import learnt_plan
from xcs_core.memory.situations import LearntSituations
from xcs_core.parameters import Parameters
from xcs_core.runtime import sizing
from xcs_core.runtime.call_tables import call_tables, member_terms
from xcs_core.runtime.memory import automaton_of, new_memory, symbol_messages
from xcs_core.runtime.population import Population
from xcs_core.runtime.tallied.surveying import new_survey

RAW_TRIALS, OLDER_ROWS = 20_000, 2048
PATH_LENGTH = 64
_NO_TERMS = member_terms(None)  # never changed, so all members of the paper's hierarchies share it


def follow_memory(hierarchy: Hierarchy, agent: Agent, population: Population) -> Hierarchy:
    """Measure the population against the problem that its learnt memory now gives it."""
    memory = agent.memory
    if not len(memory.record):
        return hierarchy
    situations = LearntSituations(hierarchy.world, memory.bits, automaton_of(memory), symbol_messages(memory))
    plan = learnt_plan(situations)
    population.pose(plan, solve(plan.problem, population.parameters.discount))
    agent.members[0].set(policy_errors=_policy_errors(plan, population.solution))
    return replace(hierarchy, members=(plan,))


def _new_agent(parameters: Parameters, seed: int, bits: int) -> Agent:
    """With no world and no members yet."""
    return Agent.partial(
        settings=EngineSettings.of(parameters),
        rng=Rng(state=seeded_state(seed)),
        clock=Clock(exploring=True),
        observer=Observer.of(bits),
        explore_log=Log.of(RAW_TRIALS, OLDER_ROWS),
        exploit_log=Log.of(RAW_TRIALS, OLDER_ROWS),
        sample_interval=1,
    )


def _set_members(agent: Agent, members: tuple[Member, ...], levels: int) -> None:
    agent.set(members=members, member_count=len(members), hierarchical=len(members) > 1)
    agent.set(stack=np.zeros(levels, np.int64), deciders=np.zeros((levels, 3), np.int64))
    for member in members:
        if agent.hierarchical and not len(member.log.recent):
            member.set(log=Log.of_episodes())


def _require_room(size: int, actions: int) -> None:
    if size < actions:
        raise InputError(f"population_size is {size}, and must be at least the number of actions, {actions}.")


def assemble_external(
    bits: int, actions: int, size: int, payoff_range: float, parameters: Parameters, seed: int
) -> Agent:
    """An agent of one population, whose messages and rewards come from its caller."""
    _require_room(size, actions)
    agent = _new_agent(parameters, seed, bits)
    population = new_population(agent, 0, bits, actions, size, payoff_range)
    watches = Watches.of(Patterns.parse(["#" * bits], bits, "#"), actions)
    member = Member.partial(population=population, goal_state=NONE, log=Log.of(0, 0), watches=watches)
    _set_members(agent, (member,), levels=1)
    agent.set(memory=new_memory(population, parameters, longest_hold=0))
    return agent


def assemble(hierarchy: Hierarchy, parameters: Parameters, seed: int) -> tuple[Agent, list[Population]]:
    bits, starts = max(plan.problem.bits for plan in hierarchy.members), hierarchy.world.dynamics.starts
    agent = _new_agent(parameters, seed, bits)
    in_order = hierarchy.members[0].subgoals and not hierarchy.territory
    handover = Handover(hierarchy.world) if in_order else None  # only in the paper's SH-XCS
    agent.set(
        world_arrays=_world_arrays(hierarchy.world, bits),
        first_members=np.array([handover.taker(at) if handover else 0 for at in starts.tolist()], np.int64),
        state=starts[0],
        path=np.full(PATH_LENGTH, starts[0], np.int64),
    )
    populations = install(agent, hierarchy, parameters, handover=handover)
    longest_hold = sizing.longest_hold(hierarchy.world, parameters)
    agent.set(memory=new_memory(agent.members[0].population, parameters, longest_hold))
    if hierarchy.territory and hierarchy.territory.learnt:
        agent.set(survey=new_survey(bits, hierarchy.world.actions))
    return agent, populations


def install(
    agent: Agent,
    hierarchy: Hierarchy,
    parameters: Parameters,
    earlier: Sequence[Population] = (),
    handover: Handover | None = None,
) -> list[Population]:
    """Give the agent the hierarchy's members, between trials. Earlier populations go on where they fit."""
    territory, plans, members, populations = hierarchy.territory, hierarchy.members, list[Member](), []
    sizes = sizing.population_sizes(hierarchy, parameters)
    known = {(each.problem.dynamics.digest, each.problem.slip): each.solution for each in earlier}
    by_key = {each.plan.key: each for each in earlier}
    solutions, kept, shapes, posed = [], {}, {}, {}
    for number, (plan, size) in enumerate(zip(plans, sizes, strict=True)):
        problem, old = plan.problem, by_key.get(plan.key)
        _require_room(size, problem.actions)
        if unchanged := old and old.problem == problem:
            vars(problem).update(vars(old.problem))  # what has been worked out from it
        moves = problem.dynamics.digest, problem.slip
        solutions.append(known.get(moves) or known.setdefault(moves, solve(problem, parameters.discount)))
        # A population's own tallies have room for the size that it was made with.
        if old and not (agent.settings.keeps_tallies and size > old.size):
            kept[number] = agent.members[old.id]
        else:
            shapes[number] = problem.bits, problem.actions, size
        if not (unchanged and number in kept):
            posed[number] = plan, solutions[-1]
    new = dict(_new_populations(agent, shapes, one_of_many=len(plans) > 1))
    records = dict(_new_records(posed, one_of_many=len(plans) > 1))
    for number, (plan, size) in enumerate(zip(plans, sizes, strict=True)):
        payoff_range = plan.terms.payoff_range if plan.terms else sizing.payoff_range(plan.problem)
        before = kept.get(number)
        population = _resized(before.population if before else new[number], number, size, payoff_range)
        if before and number not in records:
            member = before
            member.set(options=_options(plan), terms=member_terms(plan.terms))
        else:
            member = _member(hierarchy, population, parameters, handover, *records[number])
            member.watches.since.fill(agent.exploit_log.trials)
            if before:
                member.set(log=before.log)
                member.watches.take_over(before.watches, plan.problem.bits)
        members.append(member)
        populations.append(Population(plan, solutions[number], parameters, agent, member))
    _set_members(agent, tuple(members), 1 + max(plan.level for plan in plans))
    agent.set(max_steps=sizing.max_steps(hierarchy, parameters), built=territory is not None)
    if territory:
        agent.set(calls=call_tables(territory, agent.max_steps))
    return populations


def _alike(kinds: Iterable[tuple[int, Hashable]]) -> Iterable[list[int]]:
    """The numbers of the members of each kind. A hierarchy of thousands may have only a few kinds."""
    groups = defaultdict(list)
    for number, kind in kinds:
        groups[kind].append(number)
    return groups.values()


def _new_populations(
    agent: Agent, shapes: dict[int, tuple[int, int, int]], one_of_many: bool
) -> Iterator[tuple[int, ClassifierSet]]:
    """A shape is the bits, the actions and the size. `_resized` gives each its number and payoff range."""
    for waiting in _alike(shapes.items()):
        while waiting:
            model = new_population(agent, 0, *shapes[waiting[0]], 1.0, one_of_many=one_of_many)
            yield waiting.pop(), model
            if model.grows and waiting:
                yield from zip(waiting, populations_like(model, len(waiting)), strict=True)
                break


def _new_records(
    posed: dict[int, tuple[MemberPlan, Solution]], one_of_many: bool
) -> Iterator[tuple[int, tuple[Log, Watches, PolicyErrors]]]:
    general = {number: _fully_general_conditions(plan.problem) for number, (plan, _) in posed.items()}
    for first, *others in _alike(
        (number, (solution, id(plan.situations), plan.problem.bits, len(general[number])))
        for number, (plan, solution) in posed.items()
    ):
        plan, solution = posed[first]
        bits, actions = plan.problem.bits, plan.problem.actions
        log, errors = Log.of_episodes() if one_of_many else Log.of(0, 0), _policy_errors(plan, solution)
        watches = Watches.of(Patterns.parse(general[first], bits, "#"), actions)
        yield first, (log, watches, errors)
        if count := len(others):
            conditions = Patterns.parse([text for number in others for text in general[number]], bits, "#")
            parts = log.alike(count), watches.alike(conditions, actions), clones(errors, count)
            yield from zip(others, zip(*parts, strict=True), strict=True)


def _resized(population: ClassifierSet, number: int, size: int, payoff_range: float) -> ClassifierSet:
    population.number, population.scale.payoff_range = number, payoff_range
    if size != population.size_limit:
        rules = read_rules(population)
        write_rules(population, rules, np.arange(len(rules)), size)
    return population


def _options(plan: MemberPlan) -> IntTable:
    return constant(plan.options, np.int64) if plan.options else empty(np.int64, 2)


def _world_arrays(world: World, bits: int) -> WorldArrays:
    dynamics, messages = world.dynamics, world.messages
    everything = Patterns.parse(["1" * world.bits], world.bits, "?").ones
    padding = ((0, 0), (0, words_for(bits) - words_for(world.bits)))
    names = ("first", "target", "probability", "reward", "terminal", "starts")
    return WorldArrays(
        actions=world.actions,
        slip=world.slip,
        reward_noise=world.reward_noise,
        ones=constant(np.pad(messages.ones, padding).view(np.int64)),
        random=constant(np.pad(everything & ~messages.fixed, padding).view(np.int64)),
        **{name: constant(getattr(dynamics, name)) for name in names},
    )


def _member(
    hierarchy: Hierarchy,
    population: ClassifierSet,
    parameters: Parameters,
    handover: Handover | None,
    log: Log,
    watches: Watches,
    policy_errors: PolicyErrors,
) -> Member:
    world, plan = hierarchy.world, hierarchy.members[population.number]
    managed = bool(hierarchy.members[0].options)
    subordinate = managed and population.number > 0 and not plan.terms
    successor = handover.taker(plan.subgoals[-1], population.number) if handover else None
    return Member(
        population=population,
        gets_world_reward=not len(plan.subgoals) or (parameters.keep_world_reward and bool(handover)),
        step_cap=sizing.step_cap(plan, parameters) if subordinate else sizing.NO_CAP,
        everywhere=len(plan.states) == len(world.states),
        states=constant(plan.states, np.int64),
        teleport_states=_teleport_states(world, plan)
        if population.settings.teleport_steps
        else empty(np.int64),
        subgoals=constant(plan.subgoals, np.int64),
        subgoal_bits=_subgoal_bits(max(len(plan.subgoals), 1), plan.goal_bits, population.bits),
        options=_options(plan),
        successor=NONE if successor is None else successor,
        terms=member_terms(plan.terms) if plan.terms else _NO_TERMS,
        goal_state=NONE,
        log=log,
        watches=watches,
        policy_errors=policy_errors,
    )


def _teleport_states(world: World, plan: MemberPlan) -> Ints:
    if plan.terms:  # a jump must not take the agent to ground that it does not know
        return constant(plan.states[(plan.terms.kinds == INSIDE) & bool(plan.subgoals)])
    return constant(plan.states[world.live[plan.states]])


@lru_cache
def _subgoal_bits(subgoals: int, goal_bits: int, bits: int) -> IntTable:
    tails = [binary(goal, goal_bits) if goal_bits else "" for goal in range(subgoals)]
    return constant(Patterns.parse([tail.zfill(bits) for tail in tails], bits, "?").ones.view(np.int64))


def _policy_errors(plan: MemberPlan, solution: Solution) -> PolicyErrors:
    return PolicyErrors(
        situations=constant(plan.situations, np.int64),
        optimal=constant(solution.optimal),
        visits=np.zeros((3, len(solution.optimal)), np.int64),
        wrong_moves=np.zeros((3, len(solution.optimal)), np.int64),
    )


def _fully_general_conditions(problem: World) -> list[str]:
    """All #, and its equivalents that spell out a bit which never varies, such as a corridor's spare one."""
    first, *others = sizing.live_messages(problem) or ["1" * problem.bits]
    common = first.replace("?", "#")
    if others:
        columns = zip(common, *others, strict=True)
        common = "".join([column[0] if column.count(column[0]) == len(column) else "#" for column in columns])
    if problem.bits - common.count("#") > 2:
        return ["#" * problem.bits, common]
    choices = (dict.fromkeys(("#", symbol)) for symbol in common)
    return ["".join(symbols) for symbols in product(*choices)]

"""The sizes and caps that follow from a world, where the parameters leave them open."""

from collections.abc import Iterable

from worlds.model import World
from worlds.segments.hierarchy import Hierarchy, MemberPlan
from worlds.support import limits
from xcs_core.parameters import Parameters, memory_bits

STEPS_PER_LINK = 10
SUPPOSED_DEPTH = 10  # of a world, until the agent has found it to be more
SMALLEST_POPULATION = 400
LARGEST_POPULATION = 200_000
MOST_BUILT = 3_000_000  # microclassifiers in all of a discovered or suggested hierarchy
NO_CAP = 2**62


def live_messages(problem: World) -> list[str]:
    """The different messages on which an agent has to act."""
    states = problem.states
    return list(dict.fromkeys([states[place].message for place in problem.live.nonzero()[0].tolist()]))


def population_size(member: MemberPlan, parameters: Parameters, noise_bits: int = 0) -> int:
    """A built hierarchy's member is sized by its map, which knows of so many bits of noise."""
    if parameters.population_size:
        # A built manager may appear half way through a run, which must not then fail for want of room.
        return max(parameters.population_size, len(member.options) if member.terms else 0)
    if member.terms:
        return _room_for(member.terms.niches, noise_bits, parameters)
    messages = live_messages(member.problem)
    if parameters.memory == "register":  # a niche holds every internal action of its move
        niches = len(messages) * member.problem.actions // 3 ** memory_bits(parameters)
        return min(
            max(parameters.niche_size * niches, SMALLEST_POPULATION, member.problem.actions),
            LARGEST_POPULATION,
        )
    # The paper's feudal subordinates have two subgoals, and room for both, even if they are one state.
    niches = (
        len(messages) * member.problem.actions * (2 if member.goal_bits and len(member.subgoals) == 1 else 1)
    )
    return _room_for(niches, max([message.count("?") for message in messages], default=0), parameters)


def _room_for(niches: int, random_bits: int, parameters: Parameters) -> int:
    # Random bits add no niche, but each niche must hold more rules while it learns to ignore them.
    size = round(parameters.niche_size * niches * (1 + min(random_bits, 8) / 4))
    return min(max(size, SMALLEST_POPULATION), LARGEST_POPULATION)


def population_sizes(hierarchy: Hierarchy, parameters: Parameters) -> list[int]:
    """A built hierarchy's automatic sizes shrink to fit the limit, since a run must not fail half way."""
    territory = hierarchy.territory
    noise_bits = territory.design.noise_bits if territory else 0
    sizes = [population_size(member, parameters, noise_bits) for member in hierarchy.members]
    if territory and not parameters.population_size and (total := sum(sizes)) > MOST_BUILT:
        actions = (member.problem.actions for member in hierarchy.members)
        sizes = [max(size * MOST_BUILT // total, least) for size, least in zip(sizes, actions, strict=True)]
    require_total(sizes)
    return sizes


def require_total(sizes: Iterable[int]) -> None:
    limits.require_within(sum(sizes), limits.POPULATION, "microclassifiers in all the populations")


def step_cap(member: MemberPlan, parameters: Parameters) -> int:
    """Decisions in one episode of a feudal subordinate."""
    if parameters.segment_steps is None:
        # Most of a manager's actions are null, so it needs a try at each.
        return STEPS_PER_LINK * member.problem.depth * max(len(member.options), 1)
    return parameters.segment_steps or NO_CAP


def max_steps(hierarchy: Hierarchy, parameters: Parameters) -> int:
    if hierarchy.territory and hierarchy.territory.learnt:
        return parameters.max_steps or STEPS_PER_LINK * max(hierarchy.territory.design.depth, SUPPOSED_DEPTH)
    hold = longest_hold(hierarchy.world, parameters)
    return parameters.max_steps or STEPS_PER_LINK * hierarchy.world.depth * max(hold, 1)


def longest_hold(world: World, parameters: Parameters) -> int:
    """Moves. A blocked action would persist for ever, and no run of like states is longer than the world."""
    return world.depth * parameters.persistence


def payoff_range(problem: World) -> float:
    """From the lowest reward to the highest, with 0 between them."""
    lowest, highest = problem.dynamics.reward_bounds
    return max(highest - lowest, 1e-300) if lowest or highest else 1.0

"""Which hierarchy an agent has: the paper's over given segments, or one that is built from a map."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from worlds.bits import Patterns
from worlds.checks import require_runnable
from worlds.model import World
from worlds.segments.building.builder import Builder
from worlds.segments.building.designer import Designer
from worlds.segments.checks import require_segments
from worlds.segments.design import Design
from worlds.segments.hierarchy import Hierarchy, feudal, flat, segmented
from worlds.segments.suggestion import suggest
from worlds.support.errors import InputError, suggestion
from xcs_core.memory.automaton import Automaton
from xcs_core.memory.problems import learnt_plan, register_plan
from xcs_core.memory.situations import LearntSituations
from xcs_core.parameters import AGENTS, BASELINES, Parameters, memory_bits
from xcs_core.runtime.memory import require_memory_fits
from xcs_core.runtime.sizing import longest_hold
from xcs_core.spec import segment_source


def arrange(world: World, agent: str, parameters: Parameters) -> Hierarchy:
    if agent not in AGENTS:
        raise InputError(f"There is no agent {agent[:80]!r}. {suggestion(agent, AGENTS)}")
    require_memory_fits(world, agent, parameters)
    reward, discount = parameters.internal_reward, parameters.discount
    source = segment_source(world, agent, parameters)
    if agent in BASELINES:  # the name tells the analysis that this population is not XCS's
        hierarchy = flat(world, discount)
        return replace(hierarchy, members=(replace(hierarchy.members[0], name=agent),))
    if source is None:
        return _flat(world, parameters)
    require_runnable(world)
    if source == "discovered":
        return arrange_discovered(world, agent, parameters, Design(), ())
    if parameters.segments == "suggested" or (source == "suggested" and _keeps_suggestion(world, parameters)):
        drawn = suggest(world, discount=discount) if parameters.segments == "suggested" else world
        require_segments(drawn)
        design = Designer(drawn, discount, with_rivals=agent == "feudal").adopt()
        builder = Builder(world, design, np.arange(len(world.states)), reward, discount, learnt=False)
        return builder.build(agent == "feudal", parameters.levels)
    if agent == "segmented":
        return segmented(world, reward, parameters.keep_world_reward, discount)
    return feudal(world, reward, parameters.levels, discount)


def _flat(world: World, parameters: Parameters) -> Hierarchy:
    hierarchy, bits = flat(world, parameters.discount), memory_bits(parameters)
    if parameters.persistence:
        from xcs_core.memory.persistence import persistent_plan  # it brings scipy

        return replace(hierarchy, members=(persistent_plan(world, longest_hold(world, parameters)),))
    if parameters.memory == "register":
        return replace(hierarchy, members=(register_plan(world, bits),))
    if parameters.memory == "learnt":
        return replace(hierarchy, members=(learnt_plan(LearntSituations(world, bits, Automaton.of({}), [])),))
    return hierarchy


def _keeps_suggestion(world: World, parameters: Parameters) -> bool:
    """Suggested segments that have been given further subgoals can be run only by the paper's rules."""
    return parameters.segments == "auto" and all(len(segment.subgoals) == 1 for segment in world.segments)


def arrange_discovered(
    world: World, agent: str, parameters: Parameters, design: Design, messages: Sequence[str]
) -> Hierarchy:
    places = places_of(world, messages)
    builder = Builder(world, design, places, parameters.internal_reward, parameters.discount, learnt=True)
    return builder.build(agent == "feudal", parameters.levels)


def places_of(world: World, messages: Sequence[str]) -> NDArray[np.int64]:
    """Each state's place among the known messages, or −1. It is what the agent would sense there."""
    if not messages:
        return np.full(len(world.states), -1, np.int64)
    steady = Patterns.parse([messages[0][:-1]], world.bits, "?").fixed
    sensed = Patterns(world.bits, world.messages.fixed & steady, world.messages.ones).texts("?")
    known = {message: place for place, message in enumerate(messages)}
    ends = world.dynamics.terminal.tolist()
    return np.array(
        [known.get(text + "01"[end], -1) for text, end in zip(sensed, ends, strict=True)], np.int64
    )

"""Hierarchies that are built from a map keep the map's value."""

import numpy as np
import pytest

from tests.worlds.random_worlds import random_world
from worlds import load_world, solve
from worlds.edits.subgoals import add_subgoal, remove_subgoal
from worlds.io.files import parse_world, world_json
from worlds.segments import suggest
from worlds.segments.building.builder import Builder
from worlds.segments.building.designer import Designer


def built(world, length, discount):
    design = Designer(suggest(world, length, discount), discount).adopt()
    return Builder(world, design, np.arange(len(world.states)), 600, discount, learnt=False).build(True, None)


def wrong_states(world, length, discount):
    """Where a move that is best in a segment's own problem is not best in the world."""
    hierarchy, best = built(world, length, discount), solve(world, discount).optimal
    for number, member in enumerate(hierarchy.members):
        if not member.options:
            held = (hierarchy.territory.holders[member.states] == number) & world.live[member.states]
            wrong = solve(member.problem, discount).optimal & ~best[member.states]
            yield from member.states[held & wrong.any(axis=1)].tolist()


@pytest.mark.parametrize("seed", range(60))
def test_the_best_play_in_each_segment_is_the_best_in_the_world(seed):
    world = random_world(seed, 25, chance=seed % 2 == 1, slip=0.2 * (seed % 5 == 0))
    if not world.from_start.keys().isdisjoint(world.to_terminal):
        assert list(wrong_states(world, 1 + seed % 3, 0.71)) == []


@pytest.mark.parametrize(
    "name", ["corridor:60,slip=0.1,trap=-500", "corridor:300,cost=1", "four-rooms,slip=0.3", "corridor:2500"]
)
def test_risks_costs_and_tiny_payoffs_are_borne(name):
    assert list(wrong_states(load_world(name), 5, 0.71)) == []


def test_a_suggestion_is_marked_until_its_segments_are_gone():
    world = suggest(load_world("corridor:10,subgoals=0"))
    assert parse_world(world_json(world)).suggested
    assert add_subgoal(world, "2").suggested
    bare = remove_subgoal(remove_subgoal(world, "5"), "20")
    assert not add_subgoal(bare, "5").suggested

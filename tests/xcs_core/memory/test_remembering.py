"""Agents with memory, against the known optima of aliased worlds, and through all that a run can do."""

import json
import pickle
import random
from itertools import product

import numpy as np
import pytest

from worlds import load_world
from worlds.model import Edge, State, World
from worlds.support.errors import InputError
from xcs_core import Learner, Run, Timeline
from xcs_core.memory.persistence import persistent_plan
from xcs_core.memory.register import internal_actions, written_contents
from xcs_core.parameters import configure
from xcs_core.runtime.memory import is_review_due

LEARNT = {"preset": "adaptive", "memory": "learnt"}
KINDS = {
    "learnt": ("woods101,slip=0.1", LEARNT),
    "learnt without tallies": ("woods100", {"preset": "butz-wilson", "memory": "learnt"}),
    "register": (
        "woods100",
        {"preset": "butz-wilson", "memory": "register", "memory_bits": 1},
    ),
    "persistence": ("corridor:6,alias=3,slip=0.2", {"preset": "barry", "persistence": True}),
}


def trained(world, trials, **options):
    run = Run(world, **options)
    run.run(trials)
    return run


def saved(run):
    document = json.loads(run.to_json())
    document["progress"]["seconds"] = 0
    return document


def cue_world(length):
    """A cue at the start says which way to turn at the end. Every state between has its own message."""
    states = [State("right", "1111", terminal=True, reward=1000), State("wrong", "1110", terminal=True)]
    edges = []
    for cue in (0, 1):
        states += [
            State(f"{cue}.{at}", f"{at + 1 if at else cue:04b}", start=at == 0) for at in range(length + 1)
        ]
        edges += [Edge(f"{cue}.{at}", f"{cue}.{at + 1}", (0, 1)) for at in range(length)]
        edges += [Edge(f"{cue}.{length}", "right", (cue,)), Edge(f"{cue}.{length}", "wrong", (1 - cue,))]
    return World("cue", 2, tuple(states), tuple(edges))


@pytest.mark.parametrize(("maze", "best"), [("woods102", 84 / 26), ("maze10", 91 / 18)])
def test_a_learnt_memory_reaches_the_exact_best(maze, best):
    summary = trained(maze, 400, **LEARNT).summary()
    assert summary["policy_steps"] == pytest.approx(best)
    assert (summary["regret"], summary["health"]) == (0, "healthy")


def test_only_what_is_needed_is_remembered():
    """Woods101 has two pairs of like cells. Each gives a context for either cell, and one for not knowing."""
    plan = trained("woods101", 600, **LEARNT).populations[0].plan
    assert len(plan.memory.automaton.misleading) == 2
    assert sorted(map(len, plan.held)) == [1] * 11 + [2, 2]


def test_a_cue_is_carried_past_states_that_show_nothing_of_it():
    assert trained(cue_world(8), 1000, **LEARNT).summary()["value"] == pytest.approx(1000 * 0.71**8)


def test_a_door_that_seems_shut_is_tried_again_with_the_key():
    """The key lies at one end of a passage, and the door at the other. No message shows the key."""
    states, edges = [State("out", "111", terminal=True, reward=1000)], [Edge("1.6", "out", (1,))]
    for key, at in list(product((0, 1), range(7)))[1:]:
        states.append(State(f"{key}.{at}", f"{at:03b}", start=(key, at) == (0, 3)))
        edges += [Edge(f"{key}.{at}", f"{key or int(at == 1)}.{at - 1}", (0,))] * (at > 0)
        edges += [Edge(f"{key}.{at}", f"{key}.{at + 1}", (1,))] * (at < 6)
    run = trained(World("key", 2, tuple(states), tuple(edges)), 1500, **LEARNT)
    assert run.performance().steps == 3 + 7


@pytest.mark.parametrize("world", ["maze4,slip=0.4", "corridor:8,slip=0.3,reward_noise=0.3", "multiplexer:6"])
def test_chance_is_not_taken_for_aliasing(world):
    run = trained(world, 1100, **LEARNT)
    assert run.engine.memory.review_at > 4000 and len(run.engine.memory.keys) == 0


@pytest.mark.parametrize("kind", ["learnt", "register", "persistence"])
def test_the_frozen_policy_has_the_value_that_the_frozen_engine_earns(kind):
    world, options = KINDS[kind]
    run = trained(world, 300, **options)
    run.freeze()
    value = run.performance().value
    run.run(2000)
    curve = run.curve()
    earned = (curve.reward * 0.71 ** (curve.steps - 1))[-2000:]
    assert value == pytest.approx(earned.mean(), abs=4 * earned.std() / 2000**0.5 + 1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_slices_copies_snapshots_and_going_back_all_give_the_same_run(kind):
    world, options = KINDS[kind]
    timeline, whole = Timeline(Run(world, **options)), Run(world, **options)
    whole.run(steps=6000)
    timeline.advance(steps=3003)
    others = [timeline.run.copy(), Run.from_json(timeline.run.to_json())]
    timeline.advance(steps=2900)
    timeline.go_to(777)
    assert len(timeline.run.inspect().coverage.live) == len(timeline.run.populations[0].view().visits)
    for run in [timeline.run, *others]:
        run.run(steps=6000 - run.time)
        assert saved(run) == saved(whole)


def test_a_review_pauses_when_time_is_up_and_the_run_stays_the_same():
    whole, run, others = trained("woods101", 100, **LEARNT), Run("woods101", **LEARNT), []
    while run.trials < 100:
        before = run.time
        run.run(100 - run.trials, seconds=1e-9 if is_review_due(run.engine) else 1e-3)
        if run.time == before and not others:
            others = [run.copy(), pickle.loads(pickle.dumps(run))]
            run.restore(run.checkpoint())
    assert others, "no review paused"
    for each in [run, *others]:
        each.run(100 - each.trials)
        assert saved(each) == saved(whole)


def test_a_learner_that_has_no_world_reaches_the_exact_best():
    """It is given messages and rewards alone, so nothing can leak. Maze10's 18 cells need 91 moves in all."""
    world, draw = load_world("maze10"), random.Random(0)
    learner, dynamics = Learner(world.bits, world.actions, "adaptive", memory="learnt"), world.dynamics

    def moves_from(state):
        for moves in range(1, 101):
            state = dynamics.target[state * world.actions + learner.act(world.states[state].message)]
            ends = bool(dynamics.terminal[state])
            learner.reward(1000 * ends, terminal=ends, truncated=moves == 100)
            if ends:
                break
        return moves

    for _ in range(1000):
        moves_from(draw.choice(dynamics.starts))
    total = 0
    for start in dynamics.starts:
        learner.exploring = False
        total += moves_from(start)
    assert total == 91


def test_a_memory_that_is_too_small_is_not_diagnosed_as_chance():
    run = trained("maze10", 380, **LEARNT, memory_bits=1)
    assert run.summary()["health"] == "aliased"
    assert "does not always tell" in run.inspect().diagnosis


def test_a_changed_run_keeps_its_memory_but_not_another_kind():
    run = trained("woods101", 300, **LEARNT)
    later = run.continued(load_world("woods101,slip=0.1"))
    assert later.performance().regret < 0.01
    with pytest.raises(InputError, match="another memory"):
        run.continued(parameters=configure("adaptive", memory="learnt", memory_bits=3))


@pytest.mark.parametrize(
    "damage",
    [
        lambda memory: memory.update(content=100),
        lambda memory: memory["learnt"]["table"][0].__setitem__(4, 128),
        lambda memory: memory["learnt"]["table"][0].__setitem__(3, 999),
        lambda memory: memory["learnt"]["transitions"][0].__setitem__(1, 10**9),
        lambda memory: memory["learnt"]["symbols"].__setitem__(5, 999),
        lambda memory: memory["learnt"]["actions"].pop(),
        lambda memory: memory.update(learnt=None),
    ],
)
def test_a_damaged_memory_is_refused(damage):
    document = saved(trained("woods100", 150, **LEARNT))
    damage(document["memory"])
    with pytest.raises(InputError, match="damaged"):
        Run.from_json(json.dumps(document))


def test_a_learner_finds_the_cue_in_its_callers_loop():
    learner, draw, right = Learner(2, 2, "adaptive", memory="learnt"), random.Random(0), []
    for trial in range(2400):
        if trial == 1800:
            learner = pickle.loads(pickle.dumps(learner))
        cue = draw.randrange(2)
        for message in (f"0{cue}", "10"):
            learner.act(message)
            learner.reward(0)
        right.append(learner.act("11") == cue)
        learner.reward(1000 * right[-1], terminal=True)
    assert all(right[-399::2])


def test_an_internal_action_sets_some_bits_and_keeps_the_rest():
    written, names = written_contents(3), internal_actions(3)
    assert (written[0b101, names.index("#10")], written[0b011, names.index("1##")]) == (0b110, 0b111)


def test_a_register_explores_its_moves_but_not_what_it_writes():
    run = trained("woods100", 200, **KINDS["register"][1])
    steps = [step for step in (run.step() for _ in range(300)) if step.at_random]
    assert len({step.action // 3 for step in steps}) == 8
    for step in steps:
        assert step.predictions[step.action] == np.nanmax(step.predictions.reshape(8, 3)[step.action // 3])


def test_a_persistent_action_crosses_like_states_as_one_step():
    run = trained("corridor:8,alias=4", 500, preset="long-chain", persistence=True)
    assert run.inspect().coverage.payoff[0].max() == pytest.approx(1000 * 0.71**4)
    assert (run.performance().steps, run.performance().regret) == (8, 0)


def test_a_held_action_gathers_its_costs_until_it_gets_through_or_is_given_up():
    """Action 0 gets through half the time, and action 1 never does."""
    states = State("here", "0", start=True), State("out", "1", terminal=True)
    edges = [Edge("here", to, (0,), -1, 0.5) for to in ("here", "out")] + [Edge("here", "here", (1,), -2)]
    held = persistent_plan(World("door", 2, states, tuple(edges)), longest_hold=3).problem.edges
    assert {(edge.actions, edge.target): (edge.probability, edge.reward) for edge in held} == {
        ((0,), "out"): pytest.approx((7 / 8, -(1 / 2 + 2 / 4 + 3 / 8) / (7 / 8))),
        ((0,), "here"): (1 / 8, -3),
        ((1,), "here"): (1, -6),
    }


@pytest.mark.parametrize(
    ("world", "options", "cause"),
    [
        ("corridor:10", {"agent": "feudal", "memory": "learnt"}, "flat agent"),
        ("woods101", {"persistence": True, "memory": "register"}, "not both"),
        ("woods101,noise=4", {"persistence": True}, "random bits"),
        ("woods101,noise=4", {"memory": "learnt"}, "adaptive preset"),
        ("woods102", {"memory": "register", "memory_bits": 8}, "8 memory bits"),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause(world, options, cause):
    with pytest.raises(InputError, match=cause):
        Run(world, **options)

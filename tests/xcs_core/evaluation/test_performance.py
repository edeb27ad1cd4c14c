import math
from dataclasses import replace

import numpy as np
import pytest

from benchmarks._faults import gamble, toll
from worlds import Edge, Segment, State, World, load_world
from xcs_core import Classifier, Rules, Run, Timeline
from xcs_core.evaluation.effort import QUICK
from xcs_core.evaluation.frozen.policies import NO_MOVE, NextMove, StatefulPolicy
from xcs_core.evaluation.regrets import next_round_trial
from xcs_core.evaluation.returns import SimulatedReturns
from xcs_core.evaluation.wording import earnings
from xcs_core.support.numbers import payoff_text

SETTLED = 10**12  # so experienced that a rule learns nothing at a learning rate of 0


def acting(world, choose, **changes):
    """A run whose policy takes the action `choose(state's index)`."""
    world = load_world(world) if isinstance(world, str) else world
    rules = {
        state.message: Classifier(state.message.replace("?", "#"), choose(at), 1.0)
        for at, state in enumerate(world.states)
        if not state.terminal
    }
    return Run(world, population=Rules.of(list(rules.values()), world.bits), induction=False, **changes)


def frozen_twin(run):
    """The engine itself, playing the run's policy."""
    rules = [population.rules() for population in run.populations]
    for each in rules:
        each.table["experience"] = SETTLED
    changes = run.spec.changes | {"induction": False, "learning_rate": 0, "max_steps": 500}
    return Run(run.spec.world, run.preset, agent=run.agent, population=rules, **changes)


def test_a_gamble_has_its_closed_form():
    sure, risky = (acting(gamble(0.5, 200, rounds=2), lambda at, a=action: a).summary() for action in (1, 0))
    assert (sure["value"], sure["optimal_value"]) == pytest.approx((200 * 1.71, 500 * 1.71))
    assert (sure["regret"], sure["policy_steps"], sure["solved_at"]) == (pytest.approx(0.6), 2, None)
    assert (sure["scored_by"], sure["score"], sure["best_score"]) == pytest.approx(("reward", 400, 1000))
    assert (risky["regret"], risky["solved_at"], risky["estimated"]) == (0, 0, False)


def test_regret_is_right_below_the_smallest_float():
    best = Run("corridor:3000").solution.optimal.argmax(axis=1)
    detour = acting("corridor:3000", lambda at: int(best[at]) ^ (at == 7)).performance()
    assert (detour.regret, detour.steps) == (pytest.approx(1 - 0.71), 3001)


def test_an_endless_walk_is_not_solved_though_step_costs_hide_it():
    run = acting("gym:CliffWalking-v1", lambda at: 0)
    summary = run.summary()
    assert summary["value"] == pytest.approx(-1 / 0.29) and summary["regret"] < 0.02
    assert (summary["policy_steps"], summary["solved_at"]) == (None, None)
    assert summary["health"] != "healthy"


def test_the_share_of_trials_that_never_end_is_told():
    states = (State("a", "00", True), State("b", "01", True), State("end", "11", False, True, 1))
    world = World("w", 2, states, (Edge("a", "end", (0,)), Edge("b", "a", (1,))))
    assert "never ends in 50% of trials" in acting(world, lambda at: 0).inspect().diagnosis


@pytest.mark.parametrize(("size", "estimated"), [(11, False), (20, True)])
def test_a_one_step_problem_is_scored_by_its_inputs(size, estimated):
    # It answers with the last data bit, which is right where that is addressed, and else half of the time.
    rules = Rules.of([Classifier("#" * (size - 1) + str(bit), bit, 1.0) for bit in (0, 1)], size)
    summary = Run(f"multiplexer:{size}", population=rules).summary()
    right = 0.5 + 0.5 / (8 if size == 11 else 16)
    assert (summary["scored_by"], summary["estimated"]) == ("right", estimated)
    assert summary["score"] == pytest.approx(right, abs=0.01 * estimated + 1e-12)
    assert summary["regret"] == pytest.approx(1 - summary["score"])


@pytest.mark.parametrize(
    ("world", "trials", "options"),
    [
        ("corridor:4,slip=0.4,trap=-500,noise=3", 20, {}),
        ("corridor:6,slip=0.5,subgoals=3,cost=3", 10, {"agent": "segmented"}),
        ("corridor:6,slip=0.3,subgoals=3,noise=1", 1000, {"agent": "feudal", "segment_steps": 6}),
        ("corridor:8,slip=0.2,subgoals=2", 1000, {"agent": "feudal", "segment_steps": 3, "levels": 3}),
    ],
)
def test_exact_figures_are_those_that_the_engine_plays(world, trials, options):
    run = Run(world, seed=1, **options)
    run.run(trials)
    frozen, twin = run.performance(), frozen_twin(run)
    assert not frozen.estimated and frozen.steps < 100
    twin.run(3000)
    for played, exact in ((twin.curve().steps, frozen.steps), (twin.curve().reward, frozen.reward)):
        assert played.mean() == pytest.approx(exact, abs=4 * played.std() / math.sqrt(3000) + 1e-6)


def test_a_simulation_estimates_the_exact_figures():
    run = Run("corridor:6,slip=0.3,subgoals=3", agent="segmented")
    run.run(300)
    exact = run.performance()
    estimate = SimulatedReturns(exact.optimum, exact.policy, 20_000, 1000)
    assert (estimate.value, estimate.steps) == pytest.approx((exact.value, exact.steps), rel=0.03)
    assert replace(exact, most_nodes=2).mark == "≈"


def test_a_hierarchy_pays_the_tolls_that_its_populations_ignore():
    run = Run(toll(8, 5000), agent="segmented")
    run.run(500)
    summary = run.summary()
    assert (summary["value"], summary["score"]) == pytest.approx((-5000 + 1000 * 0.71**6, -4000))
    assert summary["health"] == "lossy hierarchy"
    assert "But the whole hierarchy is not solved (regret 54.6)" in run.inspect(0).diagnosis


@pytest.mark.parametrize(
    ("world", "agent"), [("corridor:12,slip=0.1,noise=2", "flat"), ("corridor:10", "feudal")]
)
def test_the_regret_curve_follows_from_the_run_alone(world, agent):
    whole = Run(world, agent=agent)
    whole.run(300)
    assert len(whole.measurements) > 8

    sliced = Run(world, agent=agent)
    while sliced.trials < 12:
        sliced.step()
    while sliced.trials < 300:
        sliced.run(300 - sliced.trials, steps=3001)
        sliced.performance()
        sliced = Run.from_json(sliced.to_json()) if sliced.trials % 2 else sliced.copy()
    assert (sliced.measurements, sliced.solved_at) == (whole.measurements, whole.solved_at)

    timeline = Timeline(Run(world, agent=agent))
    timeline.advance(300)
    timeline.go_to_trial(100)
    assert timeline.run.measurements == tuple(each for each in whole.measurements if each.trial <= 100)
    timeline.go_to_trial(300)
    assert timeline.run.measurements == whole.measurements


def test_solved_at_is_the_start_of_the_last_solved_stretch():
    run = Run("corridor:10", "long-chain")
    run.run(1000)
    curve = run.regret_curve()
    assert curve.trial[-1] == 1000 and not curve.solved.all()
    assert run.solved_at == curve.trial[np.flatnonzero(~curve.solved)[-1] + 1]


def test_an_infinite_regret_survives_a_snapshot():
    world = World(
        "w",
        2,
        (State("a", "0", True), State("end", "1", False, True, 1)),
        (Edge("a", "end", (1,)), Edge("a", "a", (0,), -1)),
    )
    run = acting(world, lambda at: 0, discount=1, max_steps=3)
    run.run(10)
    assert Run.from_json(run.to_json()).measurements[0].regret == math.inf
    assert run.summary()["regret"] is None


def test_measurements_fall_on_round_trials():
    after = {0: 10, 95: 100, 190: 200, 200: 220, 500: 550, 999: 1000, 1000: 1100, 50_000: 55_000}
    assert {trial: next_round_trial(trial) for trial in after} == after


def test_the_best_share_right_is_what_the_messages_allow():
    # Three starts look alike. One move suits two of them, but the third pays more than both.
    pays = {"a": (1, 0), "b": (1, 0), "c": (0, 5), "d": (1, 0)}
    states = [State(name, "01" if name == "d" else "00", start=True) for name in pays]
    edges = [Edge(name, "end", (at,), reward=pays[name][at]) for name in pays for at in (0, 1)]
    world = World("guess", 2, (*states, State("end", "11", terminal=True)), tuple(edges))
    run = acting(world, lambda at: int(at < 3))
    summary = run.summary()
    assert (summary["regret"], summary["score"], summary["best_score"]) == pytest.approx((0, 0.5, 0.5))
    text = run.inspect().diagnosis
    assert "where the best policy is right 50%" in text and "look alike" in text
    losing = acting(world, lambda at: 0).diagnose()
    assert losing.health == "aliased" and "memory" not in losing.advice.options


def test_a_longer_way_that_pays_for_itself_is_solved():
    ends = State("near", "10", terminal=True, reward=715), State("far", "11", terminal=True, reward=1000)
    edges = Edge("s", "near", (0,)), Edge("s", "on", (1,)), Edge("on", "far", (0, 1))
    world = World("two ways", 2, (State("s", "00", start=True), State("on", "01"), *ends), edges)
    frozen = acting(world, lambda at: 1).performance()
    assert (frozen.regret, frozen.steps, frozen.solved) == (pytest.approx(5 / 715), 2, True)


def test_at_a_discount_of_0_only_the_first_reward_is_judged():
    edges = Edge("s", "s", (0,), reward=-1), Edge("s", "end", (1,), reward=-1)
    world = World("myopic", 2, (State("s", "0", start=True), State("end", "1", terminal=True)), edges)
    run = acting(world, lambda at: 0, discount=0)
    assert run.performance().solved and run.diagnose().advice is None
    assert "only the first move's reward counts" in run.inspect().diagnosis


def test_steps_that_are_only_bounded_are_not_called_the_optimum():
    assert earnings(Run("maze10,slip=0.25").performance()).endswith("an optimum of at least 7.1")


def test_a_mean_of_plain_predictions_under_1e_300_is_shown_at_its_size():
    rules = [Classifier("#" * 3, 0, 1e-300, fitness=0.001), Classifier("0##", 0, 0.0, fitness=0.999)]
    world = World(
        "faint",
        1,
        (State("s", "000", start=True), State("end", "111", terminal=True)),
        (Edge("s", "end", (0,)),),
    )
    run = Run(world, population=Rules.of(rules, 3), induction=False)
    assert payoff_text(run.inspect().coverage.prediction[0, 0]) == "1e-303"
    assert payoff_text(run.step().predictions[0]) == "1e-303"


@pytest.mark.parametrize("world", ["corridor:10", "multiplexer:20"])
def test_a_long_call_passes_by_no_measurement(world):
    whole, pieces = Run(world, "butz-wilson"), Run(world, "butz-wilson")
    whole.run(4000)
    for _ in range(400):
        pieces.run(10)
    assert whole.measurements == pieces.measurements and len(whole.measurements) >= 3


def test_an_untrained_hierarchy_of_four_levels_is_estimated_without_listing_every_count_of_decisions():
    frozen = Run("corridor:200", agent="feudal").performance(QUICK)
    assert frozen.estimated and frozen.regret == pytest.approx(1)


def test_managers_that_go_round_in_a_circle_by_many_ways_are_estimated():
    run = Run("corridor:200", agent="feudal", seed=17)
    run.run(20)
    frozen = run.performance(QUICK)
    assert frozen.estimated and frozen.loops and frozen.regret == pytest.approx(1)


class NeverMoving(StatefulPolicy):
    def begin(self, state):
        return 0

    def choices(self, state, inner):
        return [NextMove(1.0, NO_MOVE, inner)]


@pytest.mark.parametrize("cost", [0, 3])
def test_standing_still_for_ever_costs_what_an_endless_walk_does(cost):
    run = Run(f"corridor:45,cost={cost}", discount=0.75)
    frozen = replace(run.performance(), policy=NeverMoving())
    assert frozen.value == pytest.approx(-cost / 0.25) and frozen.regret > 0 and not frozen.solved


@pytest.mark.parametrize(("first_cost", "value"), [(3, -3 / 0.5), (40, -40 - 0.5 * 3)])
def test_bumping_into_a_segments_edge_for_ever_cannot_beat_the_best_policy(first_cost, value):
    """Any move from a costs `first_cost` and others cost 3. The rule always tries for c, which is blocked."""
    states = (
        State("a", "00", start=True),
        State("b", "01"),
        State("c", "10"),
        State("end", "11", terminal=True),
    )
    edges = [Edge("a", "b", (0,), -first_cost), Edge("a", "c", (1,), -first_cost)]
    edges += [Edge("b", "end", (0,), -3), Edge("b", "b", (1,), -3)]
    edges += [Edge("c", "b", (0,), -3), Edge("c", "c", (1,), -3)]
    world = World("bump", 2, states, tuple(edges), (Segment(("a", "b", "end"), ("end",)),))
    rules = [Rules.of([Classifier("##", 1, 1.0), Classifier("##", 0, 0.0)], 2)]
    frozen = Run(world, agent="segmented", population=rules, induction=False, discount=0.5).performance()
    assert frozen.value == pytest.approx(value) and frozen.regret > -1e-9
    assert frozen.loops and not frozen.solved

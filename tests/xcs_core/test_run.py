"""Whole runs, against the papers' figures and closed forms."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest
from pytest import approx

from worlds import Edge, InputError, State, World, load_world
from xcs_core import Classifier, Rules, Run
from xcs_core.parameters import configure


def trained(world, trials, *preset, **options):
    run = Run(world, *preset, **options)
    run.run(trials)
    return run


def test_without_generalisation_a_corridor_of_40_gets_the_payoffs_of_table_2():
    run = trained("corridor:40", 2000, wildcard_probability=0)
    predictions = {str(rule): rule.prediction for rule in run.rules()}
    assert run.summary()["exploit_steps"] == 40
    assert (predictions["00000000→0"], predictions["00000000→1"]) == approx((0.001582, 0.001123), abs=5e-7)
    assert predictions["00001001→1"] == approx(0.034495, abs=5e-7)


def test_random_play_takes_one_and_a_half_times_the_length():
    assert trained("corridor:10", 2000).curve(exploit=False).mean("steps", 2000) == approx(15, abs=0.15)


def test_barry_solves_a_corridor_of_10_and_meets_its_limit_at_15():
    means = {
        length: np.mean([trained(f"corridor:{length}", 4000, seed=s).curve().mean("steps") for s in range(5)])
        for length in (10, 15)
    }
    assert means[10] < 10.2
    assert means[15] > 16


@pytest.mark.parametrize(("world", "trials"), [("woods2", 3000), ("maze4", 4000), ("multiplexer:11", 15_000)])
def test_butz_wilson_learns_the_standard_problems(world, trials):
    view = trained(world, trials, "butz-wilson").populations[0].view()
    assert view.recent_wrong_moves.sum() < 0.02 * view.recent_visits.sum()


def test_messages_may_be_longer_than_a_word():
    run = Run("multiplexer:135", "butz-wilson", wildcard_probability=0.9, population_size=500)
    for step in (run.step() for _ in range(100)):
        assert step.reward == 1000 * (step.action == int(step.message[7 + int(step.message[:7], 2)]))


def test_sizes_and_caps_follow_table_1():
    run = Run("corridor:30")
    assert (run.populations[0].size, run.max_steps) == (2400, 300)


def test_slips_chance_edges_and_noisy_rewards_come_as_often_as_the_world_says():
    states = (
        State("a", "00", start=True),
        State("win", "01", False, True, 100),
        State("lose", "10", False, True),
    )
    edges = (
        Edge("a", "win", (0,), probability=0.8),
        Edge("a", "lose", (0,), probability=0.2),
        Edge("a", "lose", (1,)),
    )
    world = World("dice", 2, states, edges, slip=0.5, reward_noise=0.1)
    only_action_0 = Rules.of([Classifier("##", 0)], 2)
    rewards = trained(world, 10_000, population=only_action_0, induction=False).curve().reward
    assert (rewards > 0).mean() == approx(0.75 * 0.8, abs=0.015)
    assert (rewards[rewards > 0].mean(), rewards[rewards > 0].std()) == approx((100, 10), abs=0.4)


def test_runs_in_parallel_share_nothing():
    def rules(seed):
        return list(trained("corridor:8", 300, seed=seed).rules())

    with ThreadPoolExecutor(2) as pool:
        together = list(pool.map(rules, range(4)))
    assert together == [rules(seed) for seed in range(4)]
    assert len({tuple(each) for each in together}) == 4


def test_a_run_can_be_pickled():
    run = trained("corridor:5", 20)
    assert list(pickle.loads(pickle.dumps(run)).rules()) == list(run.rules())


def test_a_preloaded_population_is_its_source():
    source = trained("corridor:6", 300).rules()
    loaded = Run("corridor:6", population=source).rules()
    assert [rule[:9] for rule in loaded] == [rule[:9] for rule in source]


def test_old_trials_are_averaged_and_recent_ones_are_raw(monkeypatch):
    whole = trained("corridor:5", 1003).curve(exploit=False)
    monkeypatch.setattr("xcs_core.runtime.assembly.RAW_TRIALS", 100)
    monkeypatch.setattr("xcs_core.runtime.assembly.OLDER_ROWS", 16)
    run = trained("corridor:5", 600)
    run = Run.from_json(run.to_json())
    run.run(403)
    folded = run.curve(exploit=False)
    assert folded.trials.tolist() == [64] * 14 + [7] + [1] * 100
    ends = folded.trial.astype(int)
    assert folded.steps == approx([part.mean() for part in np.split(whole.steps, ends[:-1])])


def test_the_moving_average_is_of_the_last_50_trials():
    curve = trained("corridor:5", 120).curve(exploit=False)
    assert curve.smoothed().steps == approx(
        [curve.steps[max(end - 50, 0) : end].mean() for end in range(1, 121)]
    )


@pytest.mark.parametrize("seed", range(2))
def test_a_history_follows_its_rule_through_death_and_rebirth(seed):
    run = Run("corridor:5", population_size=60, seed=seed)
    watched = [("".join(symbols) + "#", 1) for symbols in product("01#", repeat=4) if symbols.count("#") < 3]
    for rule in watched:
        run.watch(*rule)
    truth = {}
    for trial in range(4, 1101, 4):
        run.run(4)
        truth[trial] = {(rule.condition, rule.action): (rule.id, rule.numerosity) for rule in run.rules()}
    histories = [each for each in run.populations[0].histories() if (each.condition, each.action) in watched]
    assert len(histories) == len(watched)
    for each in histories:
        assert each.trial.tolist() == list(truth)
        expected = [alive.get((each.condition, each.action), (0, 0)) for alive in truth.values()]
        assert list(zip(each.id, each.numerosity, strict=True)) == expected
    assert any(len(set(each.id) - {0}) > 1 for each in histories)


def test_wrong_moves_are_the_detours_of_exploit_trials():
    run = trained("corridor:12", 2300)
    view, detours = run.populations[0].view(), run.curve().steps - 12
    assert view.wrong_moves.sum() == detours.sum()
    assert view.recent_wrong_moves.sum() == detours[1000:].sum()
    assert view.visits[:12].tolist() == [2300] * 12


def test_a_run_goes_on_in_an_edited_world_with_its_rules():
    run = trained("corridor:10", 500)
    run.run(steps=3)
    later = run.continued(load_world("corridor:10,reward=5"), configure(discount=0.5))
    assert (list(later.rules()), later.trials, later.stack) == (list(run.rules()), 500, [])
    later.run(1)
    assert later.curve().reward[-2:].tolist() == [1000, 5]
    smaller = run.continued(parameters=configure(population_size=50))
    assert Run.from_json(smaller.to_json()).rules().column("numerosity").sum() == 50
    with pytest.raises(InputError, match="6 bits and 2 actions, not 7"):
        run.continued(load_world("corridor:20"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"preset": "bary"}, "Did you mean 'barry'"),
        ({"agent": "fuedal"}, "Did you mean 'feudal'"),
        ({"discont": 0.5}, "Did you mean 'discount'"),
        ({"gamma": 0.5}, "Did you mean 'discount'"),
        ({"discount": 1.5}, "from 0 to 1"),
        ({"discount": float("nan")}, "from 0 to 1"),
        ({"population_size": 10**9}, "1,000,000"),
        ({"population_size": 1}, "number of actions"),
        ({"max_steps": 2.5}, "whole number"),
        ({"induction": 1}, "true or false"),
        ({"seed": -1}, "seed"),
        ({"population": "all"}, "specific"),
        ({"population": Rules.of([Classifier("0#", 0)], 2)}, "2 symbols, but messages have 5"),
        ({"population": Rules.of([Classifier("#####", 2)], 5)}, "action 2"),
        ({"population": Rules.of([Classifier("#####", 0, float("inf"))], 5)}, "prediction inf"),
        ({"population": Rules.of([Classifier("#####", 0)] * 2, 5)}, "listed twice"),
        ({"population": "specific", "population_size": 19}, "add up to 20"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        Run("corridor:5", **options)


@pytest.mark.parametrize("budget", [{}, {"trials": -1}, {"steps": 1.5}, {"trials": 10**30}])
def test_a_run_needs_a_sound_budget(budget):
    with pytest.raises(InputError):
        Run("corridor:5").run(**budget)


def test_a_diagnosis_that_reads_the_rules_in_place_sees_them_all_and_leaves_no_mark(monkeypatch):
    monkeypatch.setattr("xcs_core.runtime.population.MOST_COPIED", 0)
    run = Run("maze4", "butz-wilson", population_size=1500)
    run.run(1500)
    (population,), before = run.populations, run.checkpoint()
    assert not run.engine.members[0].population.rules["numerosity"][: len(run.rules())].all()  # it has gaps
    copied = run.rules()
    with pytest.raises(KeyboardInterrupt), population.brief_view() as view:
        assert sorted(view.rules) == sorted(copied)
        raise KeyboardInterrupt
    assert (run.checkpoint().contents == before.contents).all()
    assert run.diagnose().health == run.inspect().health

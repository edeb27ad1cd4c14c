"""Worked examples of the update, from the formulas of Wilson (1995) and of Butz and Wilson (2002)."""

import math

import pytest
from pytest import approx

from xcs_core import Classifier, Learner, Rules, Run

# condition, action, prediction, error, fitness, numerosity, experience, set size
VETERAN = ("01##", 0, 900.0, 0.02, 0.5, 3, 99, 10.0)
NOVICE = ("0110", 0, 1000.0, 0.0, 0.1, 1, 1, 2.0)


def test_barry_judges_the_old_prediction_and_falls_off_exponentially(one_step):
    (update,) = one_step([VETERAN, NOVICE], induction=False).step().updates
    veteran, novice = update.after
    assert update.system_prediction == approx((900 * 0.5 + 1000 * 0.1) / 0.6)
    assert (veteran.prediction, veteran.error, veteran.experience) == approx((920, 0.036, 100))
    accuracy = 0.1 * 0.1 ** ((0.036 - 0.01) / 0.01)
    assert (veteran.accuracy, novice.accuracy) == approx((accuracy, 1))
    assert veteran.fitness == approx(0.5 + 0.2 * (3 * accuracy / (3 * accuracy + 1) - 0.5))


@pytest.mark.parametrize("power", [5, 2.5])
def test_butz_wilson_judges_the_new_prediction_and_falls_off_as_a_power(one_step, power):
    run = one_step([VETERAN, NOVICE], "butz-wilson", induction=False, accuracy_power=power)
    veteran, _ = run.step().updates[0].after
    assert (veteran.error, veteran.accuracy) == approx((0.032, 0.1 * 3.2**-power))


def test_set_size_counts_microclassifiers_and_young_rules_average(one_step):
    veteran, novice = one_step([VETERAN, NOVICE], induction=False).step().updates[0].after
    assert veteran.action_set_size == approx(10 + 0.2 * (4 - 10))
    assert novice.action_set_size == approx((2 + 4) / 2)


def test_fitness_is_shared_by_numerosity(one_step):
    run = one_step([("01##", 0, 1000, 0, 0.5, 3), ("0110", 0, 1000, 0, 0.5, 1)], induction=False)
    run.run(200)
    assert run.rules().column("fitness") == approx([0.75, 0.25])


def test_a_set_whose_accuracies_all_underflow_still_shares_its_fitness(one_step):
    run = one_step(
        [("01##", 0, -1e9, 50, 0.5), ("0110", 0, -1e9, 50, 0.5)], induction=False, error_threshold=1e-9
    )
    assert run.step().updates[0].after.column("fitness") == approx([0.5, 0.5])


def test_the_target_takes_the_best_next_prediction_not_the_one_chosen():
    run = Run("corridor:6", population="specific", induction=False)
    run.run(50)
    worse_choices = 0
    for step in (run.step() for _ in range(200)):
        for update in step.updates:
            if update.next_best is not None:
                assert update.target == approx(0.71 * step.predictions.max())
                worse_choices += step.predictions[step.action] < 0.9 * step.predictions.max()
    assert worse_choices > 10


def test_the_step_cap_is_not_a_terminal_state():
    run = Run("corridor:10", population="specific", induction=False, max_steps=1)
    run.run(20)
    assert set(run.rules().column("prediction")) == {10}
    assert run.curve().steps.tolist() == [1] * 20


def test_system_relative_error_is_relative_to_the_larger_value(one_step):
    run = one_step([("####", 0, 250.0, 0, 1, 1, 99)], induction=False)
    run.run(1)
    assert run.curve(exploit=False).error == approx([0.75])
    assert run.curve().max_error == approx([0.6])


@pytest.mark.parametrize(
    ("changes", "prediction", "error"),
    [
        ({"error_measure": "relative"}, 208, 0.2 * 0.99),
        ({"error_measure": "log"}, 208, 0.2 * math.log(100)),
        ({"log_scale": True}, 208, 0.2 * 0.99),  # a final reward is averaged plainly
        ({"gradient_descent": True}, 10 + 0.2 * 0.25 * 990, 0.2 * 0.99),
    ],
)
def test_other_scales_of_learning(one_step, changes, prediction, error):
    run = one_step(
        [("01##", 0, 10, 0, 0.1, 1, 99), ("0110", 0, 10, 0, 0.3, 1, 99)], induction=False, **changes
    )
    rule = run.step().updates[0].after[0]
    assert (rule.prediction, rule.error) == approx((prediction, error))


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, 0.1 * 1 + 0.2 * 10 + 0.3 * 100 + 0.4 * 1000),
        ({"log_scale": True}, 10 ** (0.2 + 0.6 + 1.2)),
        ({"vote": "median"}, 100),
        ({"trust": 0.5, "voting_experience": 20}, 1),  # the one that is accurate and experienced
        ({"trust": 0.5, "voting_experience": 99}, 100),  # the most specific
        ({"voting_experience": 20}, (0.1 * 1 + 0.2 * 10) / 0.3),
        ({"voting_experience": 99}, 0.1 * 1 + 0.2 * 10 + 0.3 * 100 + 0.4 * 1000),
    ],
)
def test_ways_of_voting(changes, expected):
    voters = [
        ("0#", 1, 0.1, 50),
        ("01", 100, 0.3, 5),
        ("#1", 10, 0.2, 20),
        ("##", 1000, 0.4, 0),
        ("1#", 7, 1, 50),
    ]
    rules = [
        Classifier(c, 0, prediction, prediction // 10, f, experience=e) for c, prediction, f, e in voters
    ]
    learner = Learner(2, 1, population=Rules.of(rules, 2), **changes)
    learner.act("01")
    assert learner.predictions == approx([expected])


@pytest.mark.parametrize(
    ("following", "prediction", "error"),
    [
        (1e-198, 1e-200 * 50**0.2, math.log(50)),
        (-1e-200, 0.8e-200 - 0.2 * 0.5e-200, 3 + math.log(2)),
        (0, 0.8e-200, 3),
    ],
)
def test_the_log_scale_holds_tiny_negative_and_zero_targets(following, prediction, error):
    rules = Rules.of([Classifier("0", 0, 1e-200, experience=99), Classifier("1", 0, following)], 1)
    learner = Learner(1, 1, population=rules, discount=0.5, log_scale=True, error_measure="log")
    learner.act("0")
    learner.act("1")
    rule = learner.rules()[0]
    assert (rule.prediction, rule.error) == approx((prediction, 0.2 * error), rel=1e-9, abs=0)


def test_the_chain_rate_is_for_payoffs_that_are_passed_back_and_not_for_final_rewards():
    rules = Rules.of([Classifier("0", 0, 0.0, experience=99), Classifier("1", 0, 100.0, experience=99)], 1)
    learner = Learner(1, 1, population=rules, discount=1, chain_rate=0.5)
    learner.act("0")
    learner.act("1")
    learner.reward(200, terminal=True)
    assert learner.rules().column("prediction") == approx([50, 120])

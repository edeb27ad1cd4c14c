"""Asking a learner, steering it, tracing it, saving it, and showing it in a notebook."""

import json
import random

import numpy as np
import pytest
from matplotlib.figure import Figure

from worlds import InputError
from xcs_core import Classifier, Learner, Rules, Run

SETUPS = [{}, {"preset": "long-chain", "payoff_range": 50}, {"preset": "adaptive"}, {"memory": "learnt"}]


def teach(learner, steps, seed, each=lambda message: None):
    """Trials of uneven length, which do not alternate. It stops with an action set waiting."""
    chance, actions = random.Random(seed), []
    for _ in range(steps):
        if learner.time:
            each("1010")
            learner.reward(chance.choice([0, -3, 40]), terminal=(ended := chance.random() < 0.4))
            if ended:
                learner.exploring = chance.random() < 0.7
        message = f"{chance.getrandbits(4):04b}"
        each(message)
        actions.append(learner.act(message))
    return actions, list(learner.rules()), learner.curve().reward.tolist(), learner.payoff_range


@pytest.mark.parametrize("setup", SETUPS, ids=str)
def test_asking_changes_nothing(setup):
    asked, left = Learner(4, 3, **setup), Learner(4, 3, **setup)
    assert teach(asked, 150, 1, asked.predict) == teach(left, 150, 1)
    asked.reward(0)
    foretold = asked.predict("0110")
    asked.act("0110")
    spoken = ~np.isnan(foretold)
    assert spoken.any()
    assert "adaptive" in setup.values() or (asked.predictions[spoken] == foretold[spoken]).all()


def test_a_prediction_is_the_fitness_weighted_mean():
    rules = [Classifier("0#", 0, 100, fitness=0.75), Classifier("#1", 0, 500, fitness=0.25)]
    learner = Learner(2, 2, population=Rules.of(rules, 2))
    np.testing.assert_equal(
        [learner.predict(bits) for bits in ("01", [1, 1])], [[200, np.nan], [500, np.nan]]
    )
    assert len(learner.rules()) == 2


@pytest.mark.parametrize("setup", SETUPS, ids=str)
def test_a_loaded_learner_goes_on_as_the_saved_one(setup, tmp_path):
    learner = Learner(4, 3, seed=2**60, population_size=200, **setup)
    teach(learner, 700, 1)
    learner.save(path := tmp_path / "learner.json")
    loaded = Learner.load(path)
    assert loaded.predictions.tolist() == learner.predictions.tolist()
    assert teach(loaded, 700, 2) == teach(learner, 700, 2)


def test_a_wrong_or_damaged_file_is_refused(tmp_path):
    learner, path = Learner(4, 3), tmp_path / "file.json"
    learner.save(path)
    assert Learner.load(path).time == 0
    learner.act("0000")
    learner.save(path)
    with pytest.raises(InputError, match=r"Learner\.load"):
        Run.load(path)
    whole = json.loads(path.read_text())
    for change in (
        {"actions": 2, "predictions": [0, 0]},
        {"bits": 5},
        {"predictions": []},
        {"payoff_range": 0},
    ):
        path.write_text(json.dumps(whole | change))
        with pytest.raises(InputError):
            Learner.load(path)
    Run("corridor:3").save(path)
    with pytest.raises(InputError, match="looks like a snapshot"):
        Learner.load(path)


def test_a_traced_step_shows_the_update_of_the_given_action():
    learner = Learner(2, 3, "butz-wilson")
    with pytest.raises(InputError, match="from 0 to 2"):
        learner.act("01", action=3)
    step = learner.step("01", action=2)
    assert (step.action, step.updates, [event.kind.name for event in step.events]) == (2, [], ["COVERED"] * 3)
    whole = learner.reward(80, terminal=True)
    (update,) = whole.updates
    assert (whole.reward, whole.trial_ended, whole.exploring, len(whole.match_set)) == (80, True, True, 3)
    assert (update.before[0].prediction, update.after[0].prediction, update.after[0].action) == (10, 80, 2)
    assert learner.act("01", action=0) == 0  # though the trial exploits
    assert learner.reward(0, terminal=True) is None


def test_results_are_short_in_print_and_tidy_in_a_notebook():
    run = Run("maze4")
    run.run(60)
    step, rules = run.step(), run.rules()
    for each in (
        step,
        rules,
        run.curve(),
        run.regret_curve(),
        Learner(3, 2),
        *run.populations[0].histories(),
    ):
        assert len(repr(each)) < 100
    for each in (step, rules, run.curve(), run, Learner(3, 2)):
        assert 0 < each._repr_html_().count("<tr>") < 100
    assert max(rules, key=lambda rule: rule.numerosity).condition in rules._repr_html_()
    assert list(zip(*(column.tolist() for column in rules.columns().values()), strict=True)) == list(rules)
    assert {f"{rule.origin}" for rule in rules} <= {"covering", "ga"}
    axes = run.plot(window=1, ax=Figure().add_subplot(), label="maze")
    assert (axes.get_ylabel(), axes.lines[0].get_ydata().tolist()) == ("steps", run.curve().steps.tolist())

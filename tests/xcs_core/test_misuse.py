"""A script's mistake gets an InputError, and changes nothing."""

import json

import numpy as np
import pytest

from worlds import InputError
from xcs_core import Breakpoints, Classifier, Learner, Parameters, Rules, Run, Timeline

MISUSES = {
    "world": lambda line: Run(5),
    "preset": lambda line: Run("corridor:5", Parameters()),
    "no preset": lambda line: Learner(2, 2, None),
    "preloaded array": lambda line: Run("corridor:5", population=np.zeros(3)),
    "population": lambda line: line.run.rules(1),
    "population's name": lambda line: line.run.inspect("top"),
    "watched condition": lambda line: line.watch(101, 0),
    "watched action": lambda line: line.watch("#####", 2),
    "breakpoints": lambda line: line.advance(1, breakpoints="ga"),
    "switch": lambda line: Breakpoints(ga=None),
    "state": lambda line: Breakpoints(state="s3"),
    "pattern": lambda line: Breakpoints(pattern=101),
    "parameters": lambda line: line.edit(parameters={"discount": 0.5}),
    "another run's checkpoint": lambda line: line.run.restore(Run("corridor:20").checkpoint()),
    "half a trial": lambda line: line.go_to_trial(1.5),
    "endless trial": lambda line: line.go_to_trial(10**13),
    "half a step": lambda line: line.back(0.5),
    "timeline": lambda line: Timeline("corridor:5"),
    "window": lambda line: line.run.curve().smoothed(0),
    "measure": lambda line: line.run.curve().mean("step"),
    "last": lambda line: line.run.curve().mean("steps", 0),
    "tuples": lambda line: Rules.of([("01", 0)], 2),
    "half an action": lambda line: Rules.of([Classifier("01", 0.5)], 2),
    "huge numerosity": lambda line: Rules.of([Classifier("01", 0, numerosity=10**30)], 2),
    "message": lambda line: Learner(2, 2).act(1),
    "table of messages": lambda line: Learner(2, 2).act(np.zeros((2, 2))),
    "payoff range": lambda line: Learner(2, 2, payoff_range="1000"),
    "reward": lambda line: ((learner := Learner(2, 2)).act("01"), learner.reward(10**400)),
    "float32": lambda line: ((learner := Learner(2, 2)).act("01"), learner.reward(np.float32("inf"))),
}


@pytest.mark.parametrize("misuse", MISUSES.values(), ids=MISUSES)
def test_misuse_is_refused(misuse):
    timeline = Timeline(Run("corridor:5"))
    timeline.advance(20)
    before = timeline.run.to_json()
    with pytest.raises(InputError):
        misuse(timeline)
    assert timeline.run.to_json() == before


def test_numpys_integers_are_whole_numbers():
    run = Run("corridor:5", seed=np.int64(3))
    for _ in range(2):
        run.run(np.uint8(200))
    assert json.loads(json.dumps(run.summary())).items() >= {"seed": 3, "trials": 400}.items()

"""Whatever is allowed must run, stay finite, and be saved and loaded again."""

import json

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from worlds import Edge, InputError, State, World
from xcs_core import Classifier, Rules, Run
from xcs_core.debugging.step import EventKind
from xcs_core.parameters import INFO, PRESETS


def ring(actions=2, bits=2, reward=1000.0, toll=0.0, terminal=True, **more):
    """Action 0 goes round three states. The others stay in place."""
    messages = [f"{number:02b}".ljust(bits, "?") for number in range(3)]
    last = State("c", messages[2], terminal=True, reward=reward) if terminal else State("c", messages[2])
    edges = [Edge("a", "b", (0,), toll), Edge("b", "c", (0,), toll), Edge("c", "a", (0,), reward)]
    states = (State("a", messages[0], start=True), State("b", messages[1]), last)
    return World("ring", actions, states, tuple(edges[: 2 if terminal else 3]), **more)


def assert_survives(run, steps):
    run.run(steps=steps)
    step = run.step()
    assert all(len(update.before) == len(update.after) for update in step.updates)
    for population in run.populations:
        rules = population.rules()
        assert all(np.isfinite(rules.table[name]).all() for name in rules.table.dtype.names)
    json.dumps(run.summary(), allow_nan=False, default=float)  # a tiny value is a Decimal
    loaded = Run.from_json(run.to_json())
    for each in (run, loaded):
        each.run(steps=50)
    loaded.seconds = run.seconds
    assert loaded.to_json() == run.to_json()


WORLDS = [
    ring(actions=1),
    ring(bits=1024),
    ring(reward=1e100, toll=-1e100, reward_noise=100.0, slip=1.0),
    ring(reward=-1e100, toll=1e-300),
    ring(reward=1e-300),
    ring(reward=0.0),
    ring(reward=1e100, terminal=False),
]
ENDS = {
    name: st.sampled_from(
        info.choices if info.kind is str else (True, False) if info.kind is bool else (info.low, info.high)
    )
    for name, info in INFO.items()
    if name not in ("population_size", "levels")
}


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    st.sampled_from(WORLDS),
    st.sampled_from(list(PRESETS)),
    st.sampled_from([2, 5, 70]),
    st.fixed_dictionaries({}, optional=ENDS),
)
def test_the_ends_of_every_range(world, preset, size, changes):
    try:
        run = Run(world, preset, population_size=size, **changes)
    except InputError:
        # Memory and persistence do not suit every world. Nothing else may be refused.
        run = Run(world, preset, population_size=size, **changes | {"memory": "off", "persistence": False})
    assert_survives(run, 500)


@pytest.mark.parametrize("initial_prediction", [10, 1e100])
def test_an_error_of_countless_payoff_ranges_is_large_and_finite(initial_prediction):
    run = Run(ring(reward=1e-300), initial_prediction=initial_prediction)
    run.run(steps=3)
    assert run.rules().column("error").max() > 1e100
    assert_survives(run, 0)


def test_a_rule_of_no_fitness_still_covers_its_action():
    """Covering would otherwise add copies of it for ever."""
    rules = Rules.of([Classifier("00", 0, prediction=7, fitness=0)], 2)
    assert Run(ring(1), induction=False, population=rules).step().predictions == pytest.approx([7])
    assert Run(ring(1), wildcard_probability=0, population=rules).step().events == []


def test_a_run_of_weeks_loads():
    run = Run(ring())
    run.engine.clock.time = run.engine.members[0].population.last_id = 10**13
    assert_survives(run, 100)


def test_the_trace_is_whole_when_covering_must_replace_every_rule():
    run = Run(ring(actions=1024), population_size=1024, wildcard_probability=0, initial_prediction=0)
    run.run(steps=2)
    run.engine.state = 1 - run.state
    step = run.step()
    notes = step._trace.notes["kind"]
    made = np.isin(notes, (EventKind.COVERED, EventKind.MERGED)).sum()
    assert made == (notes == EventKind.DELETED).sum() >= 1024
    assert (len(step.match_set), len(step.action_set), len(step.updates)) == (1024, 1, 1)


def test_edits_of_the_messages_do_not_use_up_the_watches():
    def world(number):
        states = (State("a", f"{number:07b}", start=True), State("end", "1" * 7, terminal=True, reward=1))
        return World("one step", 8, states, (Edge("a", "end", (0,)),))

    run = Run(world(0))
    run.watch("1#1#1#1", 3)
    for number in range(1, 20):
        run = run.continued(world(number))
    assert [(each.condition, each.action) for each in run.populations[0].histories()][8:] == [("1#1#1#1", 3)]


def test_a_fitness_that_would_be_rounded_away_does_not_hang_covering():
    run = Run("corridor:2", learning_rate=0, initial_fitness=1e-100, wildcard_probability=0)
    assert_survives(run, 100)
    assert run.rules().column("fitness").min() > 0

"""A hierarchy's populations get slots as they need them, and no run can tell."""

import pickle
import signal

import pytest

from xcs_core import Run, Timeline
from xcs_core.engine import storing
from xcs_core.runtime import assembly

BUSY = {"ga_threshold": 0, "mutation_rate": 0.3, "population_size": 700}
CASES = [
    ("corridor:15,noise=6", "barry", "segmented"),
    ("corridor:20,actions=40", "barry", "feudal"),
    ("corridor:15,noise=6,slip=0.2", "long-chain", "feudal"),
]


def slots(run):
    return [member.population.draft for member in run.engine.members]


def room(run):
    return slots(run), [len(member.log.recent) for member in run.engine.members]


def state(run):
    return (
        run.time,
        run.engine.rng.state,
        [(list(each.rules()), each.curve().steps.tolist()) for each in run.populations],
    )


@pytest.mark.parametrize(("world", "preset", "agent"), CASES)
def test_a_run_is_the_same_as_with_all_its_slots_from_the_start(world, preset, agent, monkeypatch):
    growing = Run(world, preset, agent=agent, **BUSY)
    first = slots(growing)
    growing.run(60)
    assert max(first) < 700 < max(slots(growing))

    monkeypatch.setattr(
        assembly, "new_population", lambda *given, one_of_many: storing.new_population(*given)
    )
    whole = Run(world, preset, agent=agent, **BUSY)
    assert min(slots(whole)) > 700
    for member in whole.engine.members:
        member.log.make_room()
    whole.run(60)
    assert state(whole) == state(growing)


@pytest.mark.parametrize("agent", ["segmented", "feudal"])
@pytest.mark.parametrize("world", ["corridor:60", "corridor:40,noise=70,subgoals=0"])
def test_members_that_are_made_together_are_as_if_made_one_by_one(world, agent, monkeypatch):
    def records():
        (run := Run(world, agent=agent, wildcard_probability=0.9)).run(40)
        assert len(run.populations) > 4
        return state(run), [
            (each.recent_moves(), [(one.condition, one.action, one.id.tolist()) for one in each.histories()])
            for each in run.populations
        ]

    together = records()
    monkeypatch.setattr(assembly, "_alike", lambda kinds: [[number] for number, _ in kinds])
    assert records() == together


@pytest.mark.parametrize("changes", [BUSY, {"ga_threshold": 1000}], ids=["slots", "log"])
def test_each_way_of_keeping_a_run_works_at_the_step_before_it_grows(changes):
    run = Run("corridor:15", agent="segmented", **changes)
    while not run.engine.clock.crowded:
        run.step()
    before, checkpoint = room(run), run.checkpoint()
    twins = [run.copy(), Run.from_json(run.to_json()), pickle.loads(pickle.dumps(Timeline(run))).run]
    run.run(40)
    later = state(run)
    assert room(run) != before
    run.restore(checkpoint)
    assert room(run) == before
    for twin in (run, *twins):
        twin.run(40)
        assert state(twin) == later


def test_a_step_has_room_for_its_trace_after_growth():
    run = Run("corridor:15,noise=6", agent="segmented", **BUSY)
    run.step()
    notes = len(run.engine.observer.notes)
    run.run(60)
    fresh = run.copy()
    fresh.step()
    assert len(fresh.engine.observer.notes) == notes


def test_ctrl_c_while_a_population_grows_loses_nothing(monkeypatch):
    run, undisturbed = (Run("corridor:15", agent="segmented", **BUSY) for _ in range(2))
    make_room = storing.make_room

    def interrupted(*given):
        make_room(*given)
        signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(storing, "make_room", interrupted)
        run.run(60)
    for each in (run, undisturbed):
        each.run(steps=3000 - each.time)
    assert state(run) == state(undisturbed)


def test_a_step_that_adds_too_many_rules_is_an_error_and_overwrites_nothing(monkeypatch):
    monkeypatch.setattr(storing, "_most_in_a_step", lambda actions: 0)
    run = Run("corridor:15", agent="segmented", **BUSY)
    with pytest.raises(RuntimeError, match="more rules"):
        run.run(60)
    assert max(each.macroclassifiers for each in run.populations) == max(slots(run))


@pytest.mark.parametrize("changes", [BUSY, {"wildcard_probability": 0}], ids=["ga", "cover"])
def test_a_rule_that_finds_no_slot_stops_the_run(changes, monkeypatch):
    monkeypatch.setattr("xcs_core.run.grow_crowded", lambda agent: None)
    run = Run("corridor:15,noise=8", agent="segmented", **changes)
    with pytest.raises(RuntimeError, match="more rules than"):
        run.run(20)

import tracemalloc
from types import SimpleNamespace

import pytest

from worlds import InputError, load_world
from xcs_core import Breakpoints, Run, Timeline
from xcs_core.parameters import configure
from xcs_core.timeline import Reconfigure


def state_of(run):
    return run.time, run.state, run.parameters, list(run.rules()), run.curve().steps.tolist()


def story(step):
    return step.time, step.message, step.action, step.events, [list(update.after) for update in step.updates]


def fresh(steps, **options):
    run = Run("corridor:10", **options)
    run.run(steps=steps)
    return run


@pytest.fixture(autouse=True)
def frequent_checkpoints(monkeypatch):
    monkeypatch.setattr("xcs_core.timeline._LEAST_GAP", 0.0002)
    monkeypatch.setattr("xcs_core.timeline._GAP_PER_COPY", 0)
    monkeypatch.setattr("xcs_core.timeline.MEMORY", 20 * 2**20)


@pytest.mark.parametrize("agent", ["flat", "segmented", "feudal"])
def test_going_back_is_being_there(agent):
    timeline = Timeline(Run("corridor:10", agent=agent))
    timeline.advance(steps=30_000)
    for back in (1, 1, 700, 25_000, 10**6):
        timeline.back(back)
        assert state_of(timeline.run) == state_of(fresh(timeline.run.time, agent=agent))
    assert (timeline.run.time, timeline.explain()) == (0, None)


def test_the_step_that_hit_a_breakpoint_is_explained_and_can_be_made_again():
    timeline = Timeline(Run("corridor:10"))
    timeline.advance(100)
    timeline.advance(100, breakpoints=Breakpoints(ga=True))
    expected = story(fresh(timeline.run.time - 1).step())
    assert story(timeline.explain()) == expected
    timeline.back()
    assert story(timeline.step()) == expected


def test_going_to_a_trial_stops_at_its_end():
    timeline, run = Timeline(Run("corridor:10")), Run("corridor:10")
    timeline.advance(900)
    for trials in (0, 400, 1200):
        timeline.go_to_trial(trials)
        run.run(trials - run.trials)
        assert state_of(timeline.run) == state_of(run)


def test_edits_are_undone_going_back_and_made_again_going_forward():
    timeline = Timeline(Run("corridor:10"))
    timeline.advance(steps=1005)
    timeline.edit(parameters=configure(discount=0.5))
    timeline.advance(steps=1000)
    timeline.edit(world=load_world("corridor:12"))
    assert story(timeline.explain())[0] == 2005
    assert timeline.run.world.name == "corridor:12"
    timeline.advance(steps=995)
    end = state_of(timeline.run)
    timeline.back(2000)
    assert state_of(timeline.run) == state_of(fresh(1000))
    timeline.advance(steps=2000)
    assert state_of(timeline.run) == end


def test_an_edit_in_the_past_forgets_what_came_after():
    timeline = Timeline(Run("corridor:10"))
    timeline.advance(steps=5000)
    timeline.edit(world=load_world("corridor:12"))
    timeline.back(4000)
    timeline.edit(parameters=configure(discount=0.5))
    timeline.advance(steps=6000)
    timeline.back()
    expected = fresh(1000).continued(parameters=configure(discount=0.5))
    expected.run(steps=5999)
    assert state_of(timeline.run) == state_of(expected)


def test_checkpoints_stay_within_their_memory():
    timeline = Timeline(Run("corridor:10"))
    tracemalloc.start()
    timeline.advance(steps=200_000)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert 10 * 2**20 < held <= 21 * 2**20


def test_a_watch_is_kept_on_going_back():
    timeline = Timeline(Run("corridor:10"))
    timeline.advance(300)
    timeline.watch("#0000#", 1)
    timeline.go_to_trial(0)
    timeline.advance(50)
    history = timeline.run.populations[0].histories()[-1]
    assert (history.condition, len(history.trial)) == ("#0000#", 50)


def test_a_loaded_run_goes_back_past_its_save():
    timeline = Timeline(Run.from_json(fresh(1000).to_json()))
    timeline.advance(steps=10)
    timeline.back(500)
    assert state_of(timeline.run) == state_of(fresh(510))


@pytest.mark.parametrize(
    ("change", "is_same"),
    [(lambda old: old * (1 + 1e-14), True), (lambda old: -old, False), (lambda old: old[::-1].copy(), False)],
    ids=["rounded otherwise", "negated", "given to other rules"],
)
def test_a_replay_may_differ_from_a_loaded_run_only_by_rounding(change, is_same):
    run = fresh(1000)
    rules = run.engine.members[0].population.rules
    held = rules["numerosity"].nonzero()[0][:-1]  # the last is the draft
    rules["prediction"][held] = change(rules["prediction"][held])
    timeline = Timeline(Run.from_json(run.to_json()))
    timeline.back(500)
    assert timeline.run.time == (500 if is_same else 1000)


def test_a_step_of_a_forgotten_future_is_not_given_as_the_explanation():
    timeline = Timeline(Run("corridor:10"))
    timeline.advance(steps=999)
    timeline.step()
    timeline.go_to_trial(2)
    timeline.edit(parameters=configure(discount=0.5))
    timeline.advance(steps=1000 - timeline.run.time)
    assert {update.discount for update in timeline.explain().updates} == {0.5}


def test_after_one_long_replay_steps_back_are_short(monkeypatch):
    monkeypatch.setattr("xcs_core.timeline._GAP_PER_COPY", 10**9)
    timeline = Timeline(Run("corridor:10"))
    timeline.advance(steps=50_000)
    timeline.back()
    restored, restore = [], timeline.run.restore
    monkeypatch.setattr(
        timeline.run, "restore", lambda each: (restore(each), restored.append(timeline.run.time))
    )
    timeline.back(100)
    assert timeline.run.time - 1000 < min(restored) <= timeline.run.time == 49_899


class Reseed:
    def applied_to(self, run):
        later = run.copy()
        later.engine.rng.state = 1
        return later


def test_an_edit_may_be_any_object_that_makes_a_new_run():
    timeline, edit = Timeline(fresh(1005)), Reseed()
    timeline.advance(steps=100)
    timeline.edit(edit)
    timeline.edit(load_world("corridor:10"), configure(discount=0.5))
    timeline.advance(steps=500)
    timeline.back(550)
    assert state_of(timeline.run) == state_of(fresh(1055))
    assert [(made.time, made.edit) for made in timeline.edits] == [
        (1105, edit),
        (1105, Reconfigure(None, configure(discount=0.5))),
    ]
    timeline.advance(steps=550)
    expected = edit.applied_to(fresh(1105)).continued(parameters=configure(discount=0.5))
    expected.run(steps=500)
    assert state_of(timeline.run) == state_of(expected)


def test_an_edit_that_hands_back_the_same_run_is_refused():
    with pytest.raises(InputError, match="a new run"):
        Timeline(fresh(5)).edit(SimpleNamespace(applied_to=lambda run: run))


@pytest.mark.parametrize("seconds", [1e-9, 0.003])
def test_a_budget_of_seconds_ends_makes_progress_and_changes_nothing(seconds):
    timeline = Timeline(Run("corridor:10"))
    for go_on in (timeline.advance, timeline.run.run):
        before = timeline.run.time
        go_on(seconds=seconds)
        assert timeline.run.time > before
    assert state_of(timeline.run) == state_of(fresh(timeline.run.time))


def test_a_run_too_large_to_hold_twice_is_brought_back_by_replay(monkeypatch):
    monkeypatch.setattr("xcs_core.timeline.MEMORY", 2**20)
    timeline = Timeline(Run("corridor:10"))
    timeline.advance(steps=1005)
    timeline.edit(parameters=configure(discount=0.5))
    timeline.advance(steps=5000)
    end = state_of(timeline.run)
    assert timeline.earliest == 1005
    timeline.go_to(1000)
    assert state_of(timeline.run) == state_of(fresh(1000))
    timeline.go_to(6005)
    assert state_of(timeline.run) == end


@pytest.mark.parametrize("agent", ["flat", "segmented", "feudal"])
def test_a_packed_checkpoint_is_smaller_and_restores_every_byte(agent):
    run = Run("corridor:40", agent=agent)
    run.run(steps=3000)

    def every_byte():
        parts = (part for part in run.engine.parts() if part is not run.engine.observer)
        return b"".join(array.tobytes() for part in parts for array in part.mutable_arrays().values())

    whole, packed = every_byte(), run.checkpoint()
    assert packed.size < len(whole) / 4
    run.run(steps=20_000)
    run.watch("1" * run.populations[0].problem.bits, 0)
    run.checkpoint()
    run.restore(packed)
    assert every_byte() == whole


def test_going_back_in_a_hierarchy_with_room_for_the_fewest_checkpoints(monkeypatch):
    monkeypatch.setattr("xcs_core.timeline.MEMORY", 2**20)
    timeline = Timeline(Run("corridor:10", agent="segmented"))
    timeline.advance(steps=30_000)
    for back in (1, 700, 25_000):
        timeline.back(back)
        assert state_of(timeline.run) == state_of(fresh(timeline.run.time, agent="segmented"))

"""Hierarchies that find their own subgoals."""

from random import Random

import pytest
from msgspec.structs import replace

from tests.xcs_core.discovery.drawn import line, tolled, two_ways
from worlds import Edge, InputError, State, load_world
from worlds.segments.checks import require_segments
from worlds.support.errors import InputWarning
from xcs_core import Breakpoints, Run, Timeline
from xcs_core.discovery.reporting import subgoals_of

AGENTS = ["segmented", "feudal"]


def trained(world, trials, agent="feudal", **options):
    run = Run(world, agent=agent, **options)
    run.run(trials)
    return run


def subgoals(run):
    return [name for segment in run.segments for name in segment.subgoals]


def behaviour(run):
    """All that the agent has done and made, by messages alone."""
    rules = [(each.name, each.size, list(each.rules())) for each in run.populations]
    curves = [run.curve(exploit).steps.tolist() for exploit in (False, True)]
    return run.time, run.max_steps, run.engine.rng.state, run.discovery.design, rules, curves


def unsaved_time(run):
    run.seconds = 0.0
    return run.to_json()


def changed_beyond(world, visited, generator):
    """Other moves, rewards and messages wherever the agent has not been, and a long tail of new states."""
    tail = [f"new {number}" for number in range(40)]
    unseen = [state.id for state in world.states if state.id not in visited]

    def message():
        return "".join(generator.choice("01") for _ in range(world.bits))

    def changed(name):
        ends = generator.random() < 0.2
        return State(name, message(), terminal=ends, reward=1e6 * ends)

    states = [state if state.id in visited else changed(state.id) for state in world.states]
    states += map(changed, tail)
    edges = [edge for edge in world.edges if edge.source in visited]
    edges += [
        Edge(source, generator.choice(unseen + tail), (action,), generator.choice([0, -9000]))
        for source in (state.id for state in states if state.id not in visited and not state.terminal)
        for action in range(world.actions)
    ]
    return replace(world, states=tuple(states), edges=tuple(edges))


def visits(run, trials):
    """Run so many trials. Returns the states that were met."""
    visited = {state.id for state in run.world.states if state.start}
    while run.trials < trials:
        run.run(steps=1)
        visited.add(run.world.states[run.state].id)
    return visited


@pytest.mark.parametrize("seed", range(8))
def test_worlds_that_differ_only_where_the_agent_has_not_been_give_the_same_run(seed):
    name, trials = [
        ("corridor:150,wrong=end,subgoals=0", 25),
        ("corridor:600,wrong=back,subgoals=0,slip=0.1,cost=1", 4),
        ("hanoi:5", 3),
        ("corridor:80,wrong=end,subgoals=0,noise=3", 30),
    ][seed % 4]
    run = Run(name, agent=AGENTS[seed // 4], seed=seed)
    visited = visits(run, trials)
    assert len(visited) < len(run.world.states) - 5
    assert len(run.segments) > 1
    other = trained(changed_beyond(run.world, visited, Random(seed)), trials, run.agent, seed=seed)
    assert behaviour(other) == behaviour(run)


@pytest.mark.parametrize("seed", range(3))
def test_nothing_leaks_through_forks_or_through_segments_that_are_started_again(seed):
    """A rare accident leads to unseen states, of which some look like the fork or lie on its routes."""
    world = two_ways(9, 10)
    unseen = tuple(replace(state, id=f"like {state.id}", start=False) for state in world.states)
    edges = [replace(e, probability=1 - 1e-9) if e.source == e.target == "a3" else e for e in world.edges]
    edges.append(Edge("a3", "like start", (1,), probability=1e-9))
    world = replace(world, states=unseen + world.states, edges=tuple(edges))
    options = {"seed": seed, "learning_rate": 0, "induction": False}  # so that segments err
    run = Run(world, agent="feudal", **options)
    visited = visits(run, 700)
    assert len(run.hierarchy.territory.forks)
    assert any(revision.restarted for revision in run.revisions)
    other = trained(changed_beyond(world, visited, Random(seed)), 700, **options)
    assert behaviour(other) == behaviour(run)


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize(
    ("world", "steps"),
    [
        ("corridor:40,subgoals=0,cost=0.1", 40),
        ("corridor:30,wrong=back,subgoals=0", 30),
        ("woods14,start=far", 18),
    ],
)
def test_it_solves_chains_that_flat_xcs_cannot(world, steps, agent):
    run = trained(world, 1000, agent)
    assert run.performance().steps == pytest.approx(steps)
    assert run.summary()["segments_from"] == "experience"
    require_segments(replace(run.world, segments=run.segments), in_order=True)


def test_it_pushes_along_a_chain_that_random_play_cannot_walk():
    run = trained("corridor:60,wrong=end,subgoals=0", 300)
    assert run.revisions[0].found[-1].reason == "frontier"
    assert [revision.cause for revision in run.revisions][-1] == "end"
    assert subgoals(run)[-1] == "120"


@pytest.mark.parametrize("wrong", ["stay", "detour"])
def test_a_population_that_has_settled_on_a_wrong_move_is_started_again(wrong):
    run = trained(f"corridor:10,wrong={wrong},subgoals=0", 30, "segmented", induction=False)
    run.add_rule("#" * run.world.bits, action=1, prediction=600.0)
    for state in run.segments[1].states[:-1]:
        message, best = run.world.states[at := run.world.index[state]].message, run.solution.optimal[at]
        run.add_rule(message, action=int(best.argmax()), prediction=600.0, population=1)
    first = subgoals(run)[0]
    message = run.world.states[run.world.index[first]].message + "0"
    while message not in run.discovery.erring and run.trials < 1000:
        run.run(1)
    assert all(first not in each.restarted for each in run.revisions)  # one review is not enough
    hit = run.run(1000, breakpoints=Breakpoints(discovery=True))
    assert hit.text.startswith("Settled on a wrong move")
    assert first in run.revisions[-1].restarted
    assert len(run.rules(0)) == 0


def test_a_run_goes_on_in_a_world_that_has_lost_one_of_its_subgoals():
    run = trained("corridor:20,subgoals=0", 300)
    first, gone, *rest = subgoals(run)
    run.ban("0" * run.world.bits, population=[each.name for each in run.populations].index("segment 2"))
    states = (replace(s, message="1" * run.world.bits) if s.id == gone else s for s in run.world.states)
    with pytest.warns(InputWarning, match="1 ban"):
        later = run.continued(replace(run.world, states=tuple(states)))
    assert subgoals(later) == [first, *rest]
    assert list(later.rules(len(later.populations) - 2)) == list(run.rules(len(run.populations) - 2))
    later.run(1000)
    assert later.performance().steps == pytest.approx(20)


def test_a_run_cannot_go_on_with_segments_from_another_source():
    run = trained("corridor:20,subgoals=0", 10)
    with pytest.raises(InputError, match="needs a new run"):
        run.continued(parameters=replace(run.parameters, segments="suggested"))


def test_the_four_doors_are_subgoals():
    run = trained("four-rooms", 100)
    doors = {each.state for revision in run.revisions for each in revision.found if each.reason == "door"}
    assert doors <= {"6,3", "2,6", "9,7", "6,10"} <= set(subgoals(run))


def test_both_ends_are_tried_and_the_better_replaces_the_first_found():
    causes = set()
    for seed in range(4):
        run = trained(line(999, 1000, start=100, length=200), 30, seed=seed)
        assert subgoals_of(run.hierarchy)["200"] == "end"
        assert subgoals_of(run.hierarchy).get("0") != "end"
        causes |= {revision.cause for revision in run.revisions}
    assert "reward" in causes


def test_a_short_cut_revises_the_hierarchy_and_keeps_what_is_still_right():
    run = trained("corridor:40,subgoals=0", 300)
    learnt = {each.plan.key: len(each.rules()) for each in run.populations if each.name.startswith("segment")}
    edges = (replace(e, target="35") if e.source == "60" else e for e in run.world.edges)
    later = run.continued(replace(run.world, edges=tuple(edges)))
    while not later.revisions[len(run.revisions) :]:
        later.run(steps=1)
    assert later.revisions[-1].cause in ("short cut", "estimates")
    kept = [each for each in later.populations if each.plan.key in learnt]
    assert len(kept) >= 4
    assert all(each.rules().column("experience").max() > 100 for each in kept)
    later.run(700)
    assert later.performance().steps == pytest.approx(27)


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("segments", ["discovered", "suggested"])
@pytest.mark.parametrize(("length", "at", "toll"), [(8, 0, -5000), (40, 22, -5000), (40, 3, -0.01)])
def test_a_toll_is_avoided(agent, segments, length, at, toll):
    run = trained(tolled(length, at, toll), 1200, agent, segments=segments)
    assert run.performance().regret == pytest.approx(0, abs=1e-9)
    assert run.performance().steps == pytest.approx(length + 1)


def test_a_toll_that_is_worth_paying_is_paid():
    run = trained(tolled(8, 6, -100), 1000)
    assert run.performance().steps == pytest.approx(8)


def test_a_manager_discounts_a_call_by_its_moves():
    run = trained("corridor:12", 300, segments="suggested")
    run.run(single_trials=1)
    updates = [update for _ in range(15) for update in run.step().updates if update.population == 0]
    assert [update.discount for update in updates] == pytest.approx([0.71, 0.71, 0.71 ** (2 / 5)])
    assert updates[-1].target == pytest.approx(600 * 0.71 ** (2 / 5))


@pytest.mark.parametrize("world", ["corridor:12,subgoals=0,cost=2", "corridor:30,subgoals=0,wrong=back"])
def test_each_population_learns_the_exact_payoffs_of_its_own_problem(world):
    run = trained(world, 600, segments="suggested", population="specific", induction=False)
    for number in range(len(run.populations)):
        coverage = run.inspect(number).coverage
        assert coverage.prediction[coverage.live] == pytest.approx(coverage.payoff[coverage.live], rel=1e-3)


def test_exploit_moves_are_the_populations_own():
    run = trained("corridor:20,subgoals=0", 20, learning_rate=0, induction=False)
    assert len(run.segments) >= 4
    assert run.curve().mean("steps") > 27  # it knows the route, and yet with no rules it moves at random


def test_noise_is_left_off_the_map_and_a_short_world_is_left_whole():
    assert len(trained("corridor:20,subgoals=0,noise=20", 20).discovery.messages) == 41
    run = trained("multiplexer:6", 3000)
    assert (len(run.populations), run.segments) == (1, ())
    assert run.performance().regret < 0.1


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("world", ["hanoi:4", "corridor:70,wrong=back,subgoals=0,noise=2,slip=0.1"])
def test_a_run_is_the_same_however_it_is_sliced_copied_or_saved(world, agent):
    run, other = trained(world, 12, agent), Run(world, agent=agent)
    for _ in range(6):
        other.run(steps=run.time // 7)
        other = Run.from_json(other.to_json())
        other.step()
        other = other.copy()
    other.run(steps=run.time - other.time)
    assert len(run.revisions) > 1
    assert unsaved_time(other) == unsaved_time(run)


def test_a_breakpoint_stops_at_a_discovery_and_stepping_back_undoes_it():
    timeline = Timeline(Run("corridor:150,subgoals=0", agent="feudal"))
    run, stop = timeline.run, Breakpoints(discovery=True)
    timeline.advance(10, breakpoints=stop)
    earlier = run.segments
    timeline.watch("#" * 9 + "1", 0, population=5)
    hit = timeline.advance(10, breakpoints=stop)
    after, segments = behaviour(run), run.segments
    assert hit.text == str(timeline.explain().revision) == str(run.revisions[1])
    timeline.back()
    assert run.segments == earlier != segments
    assert len(run.revisions) == 1
    timeline.go_to(0)
    assert len(run.populations) == 1
    timeline.go_to(after[0])
    assert behaviour(run) == after


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b'"moves_left":[', b'"moves_left":[7,'),
        (b'"subgoal":5', b'"subgoal":5000'),
        (b'"flicker": "', b'"flicker": "0'),
    ],
)
def test_a_damaged_snapshot_is_refused(old, new):
    data = trained("corridor:20,wrong=stay,subgoals=0", 10).to_json()
    assert old in data
    with pytest.raises(InputError):
        Run.from_json(data.replace(old, new))


def test_a_manager_with_too_many_subordinates_is_refused_with_the_way_out():
    with pytest.raises(InputError, match="more levels"):
        Run("corridor:5200,wrong=stay,subgoals=0", agent="feudal", segments="suggested", levels=2)


def test_what_cannot_be_done_is_refused_with_the_way_out():
    with pytest.raises(InputError, match="no segments of its own"):
        Run("woods14", agent="feudal", segments="given")
    with pytest.raises(InputError, match="set segments to suggested"):
        Run("woods14", agent="feudal", population="specific")


def test_a_worlds_own_segments_are_the_default_and_can_be_ignored():
    world = load_world("corridor:20,subgoals=10")
    assert Run(world, agent="feudal").segments == world.segments
    run = trained(world, 10, segments="discovered")
    assert len(run.segments) >= 4
    assert run.world == world


def test_a_population_with_a_pinned_rule_is_not_started_again():
    run = trained("corridor:10,wrong=stay,subgoals=0", 10, "segmented", induction=False)
    rule = run.add_rule("#" * run.world.bits, action=1, prediction=600.0)
    run.pin_rule(rule.id)
    run.run(1000)
    assert run.pinned() == [rule.id]


@pytest.mark.parametrize(("world", "preset"), [("corridor:20,subgoals=0", "barry"), ("woods1", "adaptive")])
def test_pins_and_bans_that_go_with_a_population_are_reported(world, preset):
    run = Run(world, preset, agent="feudal")
    run.pin_rule(run.add_rule("1" * run.world.bits, action=0).id)
    run.ban("0" * run.world.bits)
    with pytest.warns(InputWarning, match="1 pinned rule and 1 ban"):
        run.run(30)
    assert sum("losing 1 pinned rule and 1 ban" in str(each) for each in run.revisions) == 1
    assert Run.from_json(run.to_json()).revisions == run.revisions


def test_managers_that_always_call_wrongly_change_no_move_and_the_diagnosis_says_so():
    run = trained(line(1, 1000, start=3, length=12), 600)
    top, holders = run.populations[0], run.hierarchy.territory.holders
    run.freeze()
    run.run(1)
    nulls, began = 0, run.steps
    while not (step := run.step()).trial_ended:
        if len(run.stack) == 1 and run.stack[0].population == 0 and not run.engine.calls.was_null:
            options = [number for number, _ in top.plan.options]
            run.force_action(next(at for at, number in enumerate(options) if number != holders[run.state]))
            nulls += 1
    assert nulls
    assert (run.steps - began, step.reward) == (9, 1000)
    assert "managers change no move" in run.diagnose().preface
    assert run.inspect(0).diagnosis.startswith("This manager changes no move")
    assert "changes no move" not in run.inspect(1).diagnosis


def test_placing_the_agent_after_a_null_call_leaves_the_next_call_free():
    run = trained("corridor:20,subgoals=0", 10)
    while not run.engine.calls.was_null:
        run.step()
    run.place_agent("0")
    assert not run.step().guided


def test_a_manager_has_room_for_its_calls_however_small_the_populations_are():
    run = trained("corridor:20,subgoals=0", 30, population_size=2)
    assert run.populations[0].size == len(run.populations[0].plan.options) > 2
    run.continued().run(5)
    Run.from_json(run.to_json()).run(5)

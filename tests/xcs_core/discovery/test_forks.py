"""The top of a built hierarchy chooses between rival routes, by what really follows its choice."""

import json
import warnings

import numpy as np
import pytest
from msgspec.structs import replace

from tests.worlds.random_worlds import outcomes, random_world
from tests.xcs_core.discovery.drawn import line, two_ways, with_lobby
from worlds import Edge, InputError
from xcs_core import Run
from xcs_core.rule_files import parse_populations, rules_csv

DISCOUNT, PAY = 0.71, 600


def trained(world, trials, **options):
    run = Run(world, agent="feudal", **options)
    run.run(trials)
    return run


def predictions(run):
    """The top's at its one fork: for keeping on, and for turning."""
    coverage = run.inspect(0).coverage
    (row,) = coverage.prediction[coverage.live]
    return row.tolist()


def forbid(run, state, actions):
    """Leave the segment that holds the state with no rule for these actions. Returns its number."""
    population = int(run.hierarchy.territory.holders[run.world.index[state]])
    run.delete_rule([rule.id for rule in run.rules(population) if rule.action in actions], population)
    for action in actions:
        run.ban("*" * run.world.bits, action, population)
    return population


def ending_worlds(count):
    worlds = (random_world(seed, 60, chance=seed % 4 == 0) for seed in range(count))
    return (each for each in worlds if not each.from_start.keys().isdisjoint(each.to_terminal))


@pytest.mark.parametrize("segments", ["discovered", "suggested"])
@pytest.mark.parametrize(
    ("world", "share"),
    [
        (line(600, 1000, start=7, length=16), 1000 * DISCOUNT**2 / 600),  # the larger prize is further off
        (two_ways(9, 11), DISCOUNT**2),
        (two_ways(9, 9, toll=-20), 1 - 20 / (1000 * DISCOUNT**8)),
    ],
)
def test_the_top_weighs_prizes_moves_and_costs(world, share, segments):
    run = trained(world, 1500, segments=segments)
    assert predictions(run) == pytest.approx([PAY, PAY * share], rel=0.01)
    coverage = run.inspect(0).coverage
    assert coverage.payoff[coverage.live][0] == pytest.approx([PAY, PAY * share])
    assert run.performance().regret == pytest.approx(0, abs=1e-9)
    assert "chooses the route at 1 fork" in run.diagnose().preface


@pytest.mark.parametrize("levels", [None, 2, 4])
def test_the_top_is_paid_the_worlds_own_discounted_return(levels):
    run = trained(two_ways(9, 10, toll=-5, cost=-1), 20, levels=levels)
    assert levels in (None, run.populations[0].level + 1)
    # Worth is measured from that of paying the usual cost for ever.
    floor, pays = -1 / (1 - DISCOUNT), set()
    for _ in range(60):
        steps = [run.step()]
        while not steps[-1].trial_ended:
            steps.append(run.step())
        updates = [update for step in steps for update in step.updates if update.population == 0]
        if len(updates) == 1 and run.world.states[run.state].terminal:
            moves = [step for step in steps if not run.populations[step.population].plan.options]
            earned = sum(step.reward * DISCOUNT**made for made, step in enumerate(moves))
            share = (earned - floor) / (run.optimum.value - floor)
            assert updates[0].target == pytest.approx(PAY * max(share, 0))
            pays.add(round(updates[0].target))
    assert len(pays) > 1


def test_a_turns_exact_payoff_is_the_return_of_its_segments_best_play():
    discount, turns = 0.9, 0
    for world in ending_worlds(24):
        run = trained(world, 0, segments="suggested", discount=discount)
        territory, values = run.hierarchy.territory, run.solution.values
        floor = territory.design.usual_reward / (1 - discount)
        for fork in territory.forks.tolist():
            top, turn = run.populations[0], run.populations[territory.turners[fork]]
            shares = dict(zip(turn.plan.states.tolist(), turn.solution.optimal, strict=True))
            inside = {state: np.flatnonzero(best) for state, best in shares.items() if best.any()}
            moves = [
                (state, target, float(chance) / len(best), float(reward))
                for state, best in inside.items()
                for action in best
                for chance, target, reward in outcomes(world, state, action)
            ]
            worths = values.copy()
            for _ in range(200):
                before, worths[list(inside)] = worths.copy(), 0
                for state, target, chance, reward in moves:
                    worths[state] += chance * (reward + discount * before[target])
            payoff = top.solution.payoffs[top.plan.states.tolist().index(fork), 1]
            assert payoff == pytest.approx(PAY * (worths[fork] - floor) / (values[fork] - floor))
            assert turn.plan.subgoals[0] in {target for _, target, _, _ in moves}
            turns += 1
    assert turns > 30


@pytest.mark.parametrize("preset", ["barry", "long-chain", "adaptive"])
def test_the_top_turns_from_a_route_that_is_played_badly_until_it_is_played_well(preset):
    run = trained(two_ways(14, 15), 600, preset=preset)
    assert run.performance().steps == pytest.approx(14)
    # Without rules of its own for the way on, this segment can only stand still.
    population = forbid(run, "a7", [0])
    run.run(300)
    keeping_on, turning = predictions(run)
    assert keeping_on < PAY / 10 < turning
    assert run.performance().steps == run.curve().steps[-1] == pytest.approx(15)
    run.ban("*" * run.world.bits, 0, population, banned=False)
    run.run(600)
    assert predictions(run)[0] == pytest.approx(PAY, rel=0.01)


@pytest.mark.parametrize("preset", ["barry", "adaptive"])
def test_the_top_is_not_taken_in_by_a_route_that_comes_back_to_the_fork(preset):
    """The way round takes two moves, and the rival four more than the best route."""
    run = trained(with_lobby(two_ways(9, 13)), 600, preset=preset, discount=0.9)
    forbid(run, "start", [0, 1])
    run.run(300)
    assert run.performance().steps == pytest.approx(14)


def test_the_tops_explore_trial_is_steered_to_the_fork():
    run, asked = trained(with_lobby(two_ways(9, 10)), 100), 0
    while run.trials < 140:
        step = run.step()
        asked += step.exploring and step.population == 0
    assert asked >= 10


def test_a_top_that_chooses_wrongly_loses_value_and_is_blamed():
    run = trained(two_ways(9, 11), 600)
    run.freeze()
    run.edit_rule([rule.id for rule in run.rules(0) if rule.action == 1], prediction=1e9)
    run.run(50)
    assert run.performance().regret == pytest.approx(1 - DISCOUNT**2)
    assert run.curve().steps[-1] == 11
    assert run.diagnose().population == 0


def test_chance_does_not_unsettle_the_tops_pay():
    run = trained(replace(two_ways(9, 11), slip=0.2), 400, preset="adaptive", segments="suggested")
    assert predictions(run)[0] == pytest.approx(PAY, rel=0.03)
    assert run.performance().regret == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_the_frozen_policy_is_what_a_frozen_run_does(seed):
    """Rules that are drawn at random send the top and the segments every way."""
    generator = np.random.default_rng(seed)
    run = trained(
        replace(line(900, 1000, start=7, length=14), slip=0.3), 0, segments="suggested", discount=0.9
    )
    for number, population in enumerate(run.populations):
        for state in population.problem.states:
            action = int(generator.integers(population.problem.actions))
            run.add_rule(state.message, action=1 if number == 0 else action, population=number)
    run.freeze()
    run = run.continued(parameters=replace(run.parameters, max_steps=10**6))
    run.run(1000)
    steps = run.curve().steps
    assert abs(steps.mean() - run.performance().steps) < 4 * steps.std() / len(steps) ** 0.5


def test_no_choice_of_turns_can_go_round_for_ever():
    turns = 0
    for world in ending_worlds(40):
        run = trained(world, 10, segments="suggested", discount=0.9)
        design = run.hierarchy.territory.design
        onward = {at: [piece.subgoal] for piece in design.pieces for at in piece.inside}
        for turn in design.turns:
            onward[turn.fork] = [*onward[turn.fork], turn.piece.subgoal]
        reached = set(onward)
        for _ in range(len(onward) + 1):
            reached = {goal for at in reached for goal in onward.get(at, ())}
        assert not reached
        turns += len(design.turns)
    assert turns > 50


def test_the_forks_of_four_rooms_are_in_the_far_room():
    run = trained("four-rooms", 300)
    states = run.world.states
    forks = [tuple(map(int, states[at].id.split(","))) for at in run.hierarchy.territory.forks]
    assert forks
    assert all(x <= 6 and y <= 6 for x, y in forks)  # it alone has two good ways out


@pytest.mark.parametrize("agent", ["segmented", "feudal"])
@pytest.mark.parametrize("world", [two_ways(9, 11), line(600, 1000, start=7, length=16)])
def test_segments_with_turns_can_be_given_to_either_agent(world, agent):
    run = trained(world, 100)
    assert run.hierarchy.territory.turns
    given = Run(replace(world, segments=run.segments), agent=agent)
    given.run(5)
    assert given.summary()["segments_from"] == "the world"


def test_the_next_lane_of_one_road_is_no_rival():
    apart = two_ways(12, 12)
    crossings = tuple(Edge(f"b{at}", f"a{at}", (2,)) for at in range(1, 12))
    lanes = replace(apart, actions=3, edges=apart.edges + crossings)
    runs = [trained(world, 0, segments="suggested") for world in (apart, lanes)]
    assert [len(run.hierarchy.territory.forks) for run in runs] == [1, 0]


def test_a_run_with_forks_is_the_same_however_it_is_sliced_or_saved():
    run, other = trained(two_ways(9, 10), 40), Run(two_ways(9, 10), agent="feudal")
    under_top = 0
    while other.time < run.time:
        other.run(steps=min(97, run.time - other.time))
        under_top += len(other.stack) > 1 and other.stack[0].population == 0
        other = Run.from_json(other.to_json())
    run.seconds = other.seconds = 0.0
    assert under_top > 3
    assert other.to_json() == run.to_json()


def test_a_choice_that_is_under_way_is_saved_even_with_no_discount():
    run = trained(two_ways(9, 10), 40)
    run.freeze()
    run = run.continued(parameters=replace(run.parameters, discount=0.0))
    run.run(steps=8)
    assert Run.from_json(run.to_json()).stack == run.stack


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (["calls", "was_null"], True),
        (["calls", "shortfalls"], []),
        (["progress", "stack"], [0, 0]),
        (["progress", "stack"], [3, 0]),
        (["discovery", "design", "turns", 0, "piece", "moves"], [10**19]),
        (["discovery", "design", "turns", 0, "piece", "limit"], 1e308),
        (["discovery", "design", "losses", 0], []),
    ],
)
def test_a_damaged_snapshot_at_a_fork_is_refused(path, value):
    run = trained(with_lobby(two_ways(9, 10)), 40)
    while [each.population for each in run.stack] != [0]:
        run.step()
    part = snapshot = json.loads(run.to_json())
    Run.from_json(json.dumps(snapshot))
    for name in path[:-1]:
        part = part[name]
    part[path[-1]] = value
    with pytest.raises(InputError):
        Run.from_json(json.dumps(snapshot))


def test_sh_xcs_has_no_top_and_so_no_turns():
    run = Run(two_ways(9, 10), agent="segmented")
    run.run(30)
    assert {each.name.split()[0] for each in run.populations} == {"segment", "elsewhere"}


def test_the_rules_of_a_suggested_run_say_so_and_come_back():
    run = trained(two_ways(9, 10), 30, segments="suggested")
    rules = [population.rules() for population in run.populations]
    text = rules_csv(*rules, segments=run.segment_source)
    assert text.splitlines()[1].endswith(",the exact answer")
    for variant in (text, text.replace(",", ";")):
        with warnings.catch_warnings(action="error"):
            assert list(map(len, parse_populations(variant))) == [len(each) for each in rules if len(each)]

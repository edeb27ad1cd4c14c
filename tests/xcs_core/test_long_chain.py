"""The `long-chain` preset, on rewards of every kind. `benchmarks/long_chain.py` has the full sizes."""

import pytest
from pytest import approx

from worlds import Edge, State, World
from xcs_core import Run
from xcs_core.analysis import optimal_population


def trained(world, trials, **options):
    run = Run(world, "long-chain", **options)
    run.run(trials)
    return run


@pytest.mark.parametrize(
    "world",
    [
        "corridor:60",
        "corridor:30,noise=8",
        "corridor:40,encoding=shuffled,advance=shuffled",
        "corridor:40,reward=0.5",
        "corridor:40,reward=1e-90",
        "corridor:40,reward=1e90",
        "corridor:40,reward=-1000",  # best put off, by every detour
        "corridor:40,trap=-500",
        "corridor:40,cost=1",
        "corridor:30,cost=1,reward=0",
        "corridor:20,wrong=end",
        "two-goal",
        "woods14",
    ],
)
def test_the_policy_and_the_predictions_are_right(world):
    run = trained(world, 2000)
    before = run.populations[0].view()
    run.run(500)
    after, coverage = run.populations[0].view(), run.inspect().coverage
    assert (after.wrong_moves - before.wrong_moves).sum() < 0.01 * (after.visits - before.visits).sum()
    assert (coverage.error[coverage.live] < 0.05).mean() > 0.9


def test_a_world_that_pays_nothing_is_predicted_to():
    coverage = trained("corridor:5,reward=0", 1500).inspect().coverage
    assert coverage.prediction[coverage.live] == approx(0, abs=1e-30)


@pytest.mark.parametrize(("loss", "sure", "gambles"), [(0, 150, True), (1, 150, True), (0, 900, False)])
def test_a_gamble_is_worth_its_expected_value(loss, sure, gambles):
    ends = [
        State(name, f"{n:03b}", False, True, pay)
        for n, (name, pay) in enumerate([("win", 1000), ("lose", loss), ("sure", sure)], 2)
    ]
    edges = [
        Edge("a", "b", (0, 1)),
        Edge("b", "sure", (1,)),
        *(Edge("b", end, (0,), probability=0.5) for end in ("win", "lose")),
    ]
    world = World("gamble", 2, (State("a", "000", start=True), State("b", "001"), *ends), tuple(edges))
    took_the_sure_thing = (trained(world, 1000).curve().reward[-500:] == sure).mean()
    assert (took_the_sure_thing < 0.5) == gambles


def test_condensation_leaves_about_the_optimal_population():
    run = trained("corridor:40", 3000, condense_after=1500)
    assert run.curve().mean("steps") == 40
    assert len(run.rules()) <= 1.25 * len(optimal_population(run.world, 0.71))


def test_circling_in_a_paying_loop_does_not_make_general_rules_look_accurate():
    """The best policy never ends, so an exploit trial is mostly spent in two states."""
    states = [State(str(at), f"{at * 7 % 16:04b}", start=at == 0, terminal=at == 12) for at in range(13)]
    edges = [Edge(str(at), str(at + 1), (at % 2,), reward=0.3 * (at == 5)) for at in range(12)]
    edges += [Edge(str(at), str(max(at - 1, 0)), (1 - at % 2,)) for at in range(12)]
    world = World("loop", 2, tuple(states), tuple(edges))
    forgiving, strict = (
        trained(world, 1000, **changes).inspect().coverage for changes in ({"forgiveness": 0}, {})
    )
    assert not strict.wrong.any()
    assert strict.error[strict.live].max() < 0.01 < forgiving.error[forgiving.live].max()

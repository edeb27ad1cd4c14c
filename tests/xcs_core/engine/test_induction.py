"""Covering, the GA, subsumption and deletion, held against the chances that define them."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from pytest import approx

from xcs_core import Classifier, Rules, Run
from xcs_core.debugging.step import EventKind

CLONING = {"ga_threshold": 0, "crossover_rate": 0, "mutation_rate": 0, "learning_rate": 0}
OLD = 10**9  # so experienced that one update moves nothing


def events(run, kind, repeats=2000):
    """The events of one kind in the run's next step, over many draws of the random numbers."""
    start, found = run.checkpoint(), []
    for repeat in range(repeats):
        run.engine.rng.state = repeat * 1000
        found += [event for event in run.step().events if event.kind == kind]
        run.restore(start)
    return found


def shares(found):
    return {condition: n / len(found) for condition, n in Counter(e.rule.condition for e in found).items()}


@pytest.fixture(autouse=True)
def small_checkpoints(monkeypatch):
    monkeypatch.setattr("xcs_core.runtime.assembly.RAW_TRIALS", 8)
    monkeypatch.setattr("xcs_core.runtime.assembly.OLDER_ROWS", 8)


@pytest.mark.parametrize("probability", [0, 0.2, 0.9])
def test_covering_makes_a_matching_rule_for_each_action_with_that_share_of_wildcards(probability):
    step = Run("corridor:5,noise=995", wildcard_probability=probability).step()
    assert sorted(step.match_set.column("action")) == [0, 1]
    for rule in step.match_set:
        assert all(symbol in (bit, "#") for symbol, bit in zip(rule.condition, step.message, strict=True))
        assert rule.condition.count("#") / 1000 == approx(probability, abs=0.04)


def test_wilsons_covering_of_a_match_set_that_predicts_little(one_step):
    rules = [("0110", 0, 4.0), ("1111", 0, 16.0)]
    for multiplier, covered in ((0.39, 0), (0.41, 1)):
        step = one_step(rules, covering_multiplier=multiplier, wildcard_probability=1).step()
        assert len(step.match_set) == 1 + covered


def test_without_induction_no_rule_is_made_even_where_none_matches(one_step):
    run = one_step([("1111", 0)], actions=2, induction=False)
    run.run(20)
    assert [str(rule) for rule in run.rules()] == ["1111→0"]


def test_only_explore_trials_run_the_ga():
    run = Run("corridor:5")
    bred = Counter(
        s.exploring for s in (run.step() for _ in range(600)) if any(e.rule.mother for e in s.events)
    )
    assert bred[True] > 0
    assert bred[False] == 0


def test_the_ga_waits_for_its_threshold(one_step):
    run = one_step([("0110", 0, 1000)], ga_threshold=25, mutation_rate=0)
    run.run(260)
    assert run.populations[0].view().ga_runs == 10


def test_roulette_draws_parents_by_fitness(one_step):
    run = one_step([("01##", 0, 1000, 0, 0.6, 1, OLD), ("0110", 0, 1000, 0, 0.2, 5, OLD)], **CLONING)
    assert shares(events(run, EventKind.PARENT, 500))["01##"] == approx(0.75, abs=0.04)


def test_a_tournament_is_among_microclassifiers(one_step):
    # The second has the higher fitness, but the first the higher for each of its two copies.
    rules = [("01##", 0, 1000, 0, 0.2, 2, OLD), ("0110", 0, 1000, 0, 0.5, 50, OLD)]
    run = one_step(rules, selection="tournament", **CLONING)
    assert shares(events(run, EventKind.PARENT, 500))["01##"] == approx(1 - 0.6**2, abs=0.04)


def test_a_tournament_of_many_goes_to_the_fittest_that_takes_part_and_to_the_first_of_equals(one_step):
    conditions = ["".join(symbols) for symbols in product("0#", "1#", "1#", "0#")][:13]
    fitnesses = [0.1, 0.5, 0.2, 0.2, 0.3, 0.1, 0.1, 0.4, 0.2, 0.5, 0.9, 0.1, 0.5]
    rules = [(text, 0, 1000, 0, fitness, 1, OLD) for text, fitness in zip(conditions, fitnesses, strict=True)]
    run = one_step(rules, selection="tournament", tournament_size=0.15, **CLONING)
    won = shares(events(run, EventKind.PARENT))
    ranked = sorted(conditions, key=lambda text: -fitnesses[conditions.index(text)])
    assert won == approx(
        {text: 0.15 * 0.85**rank / (1 - 0.85**13) for rank, text in enumerate(ranked)}, abs=0.02
    )


def test_a_child_that_is_already_there_is_merged_and_no_rule_subsumes_itself(one_step):
    run = one_step([("01##", 0, 1000, 0, 1, 1, OLD)], action_set_subsumption=True, **CLONING)
    kinds = [event.kind for event in run.step().events]
    assert kinds == [EventKind.PARENT] * 2 + [EventKind.MERGED] * 2
    assert [(str(rule), rule.numerosity) for rule in run.rules()] == [("01##→0", 3)]


def children(run, repeats):
    return [event.rule for kind in (EventKind.BORN, EventKind.MERGED) for event in events(run, kind, repeats)]


def test_free_mutation_goes_to_either_other_symbol_and_changes_the_action(one_step):
    rules = [("01##", action, 1000, 0, 1, 1, OLD) for action in range(3)]
    changes = CLONING | {"mutation_rate": 0.3, "subsumption": "none", "exploration_bias": 1}
    born = children(one_step(rules, actions=3, **changes), 500)
    expected = {0: {"0": 0.7, "1": 0.15, "#": 0.15}, 3: {"0": 0.15, "1": 0.15, "#": 0.7}}
    for place, symbols in expected.items():
        found = Counter(child.condition[place] for child in born)
        assert {symbol: n / len(born) for symbol, n in found.items()} == approx(symbols, abs=0.04)
    assert np.bincount([child.action for child in born]) / len(born) == approx([0.7, 0.15, 0.15], abs=0.04)


def test_niche_mutation_keeps_the_child_matching(one_step):
    changes = CLONING | {"mutation_rate": 1, "subsumption": "none"}
    born = children(one_step([("01##", 0, 1000, 0, 1, 1, OLD)], "butz-wilson", **changes), 5)
    assert {child.condition for child in born} == {"##10"}


@pytest.mark.parametrize("preset", ["barry", "butz-wilson"])
def test_with_no_wildcard_probability_mutation_adds_no_wildcard(preset):
    run = Run("corridor:5", preset, wildcard_probability=0, mutation_rate=0.5)
    run.run(100)
    assert "#" not in "".join(run.rules().condition_texts)


def test_crossover_swaps_one_stretch_and_children_take_their_parents_means(one_step):
    rules = [("####", 0, 1000, 0.4, 0.5, 1, OLD), ("0110", 0, 600, 0.8, 0.5, 5, OLD)]
    born = events(
        one_step(rules, **CLONING | {"crossover_rate": 1, "child_fitness": 0.5}), EventKind.BORN, 300
    )
    assert {"".join("#" if s == "#" else "x" for s in e.rule.condition) for e in born} == {
        *("x###", "#x##", "##x#", "###x", "xx##", "#xx#", "##xx", "xxx#", "#xxx", "x#xx", "xx#x", "x##x")
    }
    child = born[0].rule
    assert (child.prediction, child.error, child.fitness) == approx((800, 0.25 * 0.6, 0.5 * (0.5 + 0.1) / 2))
    assert ({child.mother, child.father}, child.experience, child.birth_step) == ({1, 2}, 0, 1)


def test_uniform_crossover_makes_every_mixture_about_as_often(one_step):
    rules = [("####", 0, 1000, 0.4, 0.5, 1, OLD), ("0110", 0, 600, 0.8, 0.5, 5, OLD)]
    run = one_step(rules, **CLONING | {"crossover_rate": 1, "uniform_crossover": True})
    found = shares(events(run, EventKind.BORN, 1500))
    assert list(found.values()) == approx([1 / 14] * 14, abs=0.03)  # the other two are the parents


@pytest.mark.parametrize(
    ("changes", "averaged"),
    [({}, False), ({"crossover_rate": 1}, True), ({"child_averaging": "always"}, True)],
)
def test_butz_wilson_averages_the_parents_only_after_crossover(one_step, changes, averaged):
    rules = [("01##", 0, 1000, 0.4, 0.5, 1, OLD), ("0#10", 0, 600, 0.8, 0.5, 5, OLD)]
    run = one_step(rules, "butz-wilson", **CLONING | {"mutation_rate": 1} | changes)
    born = [event.rule for event in events(run, EventKind.BORN, 40) if event.rule.mother != event.rule.father]
    copies = {1: (1000, 0.4, 0.05), 2: (600, 0.8, 0.01)}
    assert {child.mother for child in born} == {1, 2}
    for child in born:
        expected = (800, 0.6, 0.03) if averaged else copies[child.mother]
        assert (child.prediction, child.error, child.fitness) == approx(expected)


@pytest.mark.parametrize(
    ("subsumption", "subsumers"),
    [
        ("none", set()),
        ("parents", {"01##"}),
        ("action-set", {"01##", "#11#"}),
        ("population", {"01##", "#11#", "1###"}),
    ],
)
def test_how_far_subsumption_looks(one_step, subsumption, subsumers):
    accurate = [("01##", 1), ("#11#", 1e-20), ("1###", 1)]
    rules = [(condition, 0, 1000, 0, fitness, 1, OLD) for condition, fitness in accurate]
    rules += [("####", 0, 1000, 0.5, 1e-20, 1, OLD), ("###0", 0, 1000, 0, 1e-20, 1, 5)]
    run = one_step(rules, subsumption=subsumption, **CLONING | {"mutation_rate": 0.5})
    assert {event.other.condition for event in events(run, EventKind.SUBSUMED, 300)} == subsumers


def test_action_set_subsumption_absorbs_whole_rules(one_step):
    rules = [("0###", 0, 1000, 0, 1, 2, OLD), ("011#", 0, 1000, 0, 1, 3), ("#110", 0, 1000, 0, 1, 1, OLD)]
    run = one_step(rules, action_set_subsumption=True)
    run.step()
    assert {rule.condition: rule.numerosity for rule in run.rules()} == {"0###": 5, "#110": 1}


@pytest.mark.parametrize("deletion", ["set-size", "fitness"])
def test_deletion_is_a_roulette_on_the_published_votes(one_step, deletion):
    rules = [
        ("1000", 0, 0, 0, 0.9, 3, 50, 10.0),
        ("1001", 0, 0, 0, 0.9, 1, 50, 20.0),
        ("1010", 0, 0, 0, 0.01, 2, 50, 1.0),  # weak and experienced
        ("1011", 0, 0, 0, 0.01, 2, 5, 5.0),  # weak, but too young to blame
        ("1100", 0, 0, 0, 0.0195, 1, 50, 10.0),  # just short of weak
    ]
    run = one_step(rules, deletion=deletion, population_size=9, wildcard_probability=0)
    mean_fitness = (0.9 + 0.9 + 0.01 + 0.01 + 0.0195 + 0.01) / 10
    weak = 2 * mean_fitness / 0.005 if deletion == "fitness" else 2
    votes = {"1000": 30, "1001": 20, "1010": weak, "1011": 10, "1100": 10}
    found = shares([event for event in events(run, EventKind.DELETED) if event.rule.condition in votes])
    assert found == approx({name: vote / sum(votes.values()) for name, vote in votes.items()}, abs=0.03)


@pytest.mark.parametrize(
    ("trigger", "accurate_copies", "made"),
    [("off", 9, []), ("threshold", 1, ["0000→0"]), ("population", 1, []), ("population", 9, ["0000→0"])],
)
def test_specify_fills_a_wrong_rule_from_the_message(trigger, accurate_copies, made):
    wrong = [Classifier("####", action, 10, 0.5, 1, 1, OLD) for action in (0, 1)]
    rules = Rules.of([*wrong, Classifier("1111", 0, numerosity=accurate_copies)], 4)
    run = Run("corridor:2", population=rules, specify=trigger, specify_rate=1, exploration_bias=1)
    run.step()
    specified = [str(event.rule) for event in run.step().events if event.kind == EventKind.SPECIFIED]
    assert specified[:1] == made


def test_fully_general_rules_can_be_forbidden():
    for forbid in (False, True):
        run = Run("corridor:2", wildcard_probability=0.9, forbid_fully_general=forbid)
        run.run(200)
        assert (min(len(c.replace("#", "")) for c in run.rules().condition_texts) > 0) == forbid


def test_condensation_makes_no_new_rule():
    run = Run("corridor:5", "butz-wilson", condense_after=500)
    run.run(500)
    before = set(run.rules().column("id"))
    run.run(1000)
    assert set(run.rules().column("id")) < before


def test_biased_exploration_takes_the_best_action_that_often():
    run = Run("corridor:10", population="specific", induction=False, exploration_bias=0.6)
    run.run(600)
    assert run.curve(exploit=False).mean("steps") == approx(10 + 10 * 0.4 / 2, abs=0.2)


def test_teleporting_jumps_in_explore_trials_and_pays_nothing_across_the_jump():
    run = Run("corridor:10", population="specific", induction=False, teleport_steps=3)
    run.run(400)
    assert run.curve().mean("steps", 100) == 10
    assert run.curve(exploit=False).steps.min() < 10
    assert run.rules().column("prediction") == approx(run.solution.payoffs[:-1].ravel(), rel=1e-6)

"""A large population that has shrunk moves its last rules forward, and learns just as it would have."""

import numpy as np
import pytest

from xcs_core import Run
from xcs_core.engine.storing import occupied_slots, read_rules, write_rules
from xcs_core.parameters import configure

SETUPS = [
    ("multiplexer:11", "butz-wilson", {}),
    ("multiplexer:70", "butz-wilson", {"population_size": 500, "action_set_subsumption": True}),
    ("maze4,slip=0.2", "long-chain", {"forgiveness": 0}),
    ("woods1,slip=0.2", "adaptive", {"forgiveness": 0}),
]


def spread_out(world, preset, changes):
    """At a trial where gaps are closed, with its rules in the same order over 20,000 slots."""
    run = Run(world, preset, **changes)
    run.run(640)
    population = run.engine.members[0].population
    rules, slots = read_rules(population), occupied_slots(population)
    targets = population.targets[slots] if len(population.targets) else None
    write_rules(population, rules, slots * (20_000 // slots[-1]), population.size_limit, targets)
    return run, population


def learnt(run):
    return [rule._replace(birth_trial=0) for rule in run.rules()]


@pytest.mark.parametrize(("world", "preset", "changes"), SETUPS)
def test_closing_the_gaps_changes_nothing_that_is_learnt(world, preset, changes):
    (closed, short), (left, long) = (spread_out(world, preset, changes) for _ in range(2))
    left.engine.clock.trials += 2  # It is now 63 trials from its next chance.
    assert short.match_set.averaging.any() or preset != "long-chain"
    for run in (closed, left):
        run.run(60)
    assert 4 * short.blocks < long.blocks
    assert learnt(closed) == learnt(left) and closed.steps == left.steps
    assert short.fitness_sum == long.fitness_sum
    for name in ("averaging", "specificity"):
        moved, kept = (getattr(each.match_set, name)[occupied_slots(each)] for each in (short, long))
        assert np.array_equal(moved, kept)


def test_no_rule_moves_while_an_action_set_waits():
    run, population = spread_out("corridor:10", "barry", {})
    run.engine.clock.trials += 2  # so that its first decision is not due to close them
    run.run(steps=1)
    run.engine.clock.trials -= 2
    before = population.blocks
    run.run(steps=3)
    assert population.action_set.waiting and population.blocks == before > 64


def test_a_run_whose_rules_have_moved_resumes_exactly_even_if_it_grows_again():
    run = Run("multiplexer:37", "butz-wilson", population_size=9000)
    run.run(4000)
    run = run.continued(parameters=configure(run.parameters, population_size=500))
    before = run.engine.members[0].population.blocks
    resumed = Run.from_json(run.to_json())
    for each in (run, resumed):
        each.run(100)
    assert 4 * run.engine.members[0].population.blocks < before
    larger = configure(run.parameters, population_size=3000)
    run, resumed = run.continued(parameters=larger), Run.from_json(resumed.to_json()).continued(None, larger)
    for each in (run, resumed):
        each.run(2000)
    rules = list(run.rules())
    assert rules == list(resumed.rules()) and sum(rule.numerosity for rule in rules) == 3000
    assert len({(rule.condition, rule.action) for rule in rules}) == len(rules) > 2000

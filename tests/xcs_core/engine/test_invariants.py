"""What must hold after every step, whatever the world and the parameters."""

import numpy as np
from hypothesis import given, settings, strategies as st

from xcs_core import Run
from xcs_core.debugging.step import EventKind
from xcs_core.parameters import INFO

WORLDS = [
    "corridor:4",
    "corridor:12,noise=70",
    "corridor:6,cost=1,trap=-500,slip=0.2",
    "woods1",
    "multiplexer:6",
]
FREE = {name: info for name, info in INFO.items() if name not in ("memory", "persistence", "segments")}
CHOICES = {name: st.sampled_from(info.choices) for name, info in FREE.items() if info.kind is str}
SWITCHES = {name: st.booleans() for name, info in FREE.items() if info.kind is bool and name != "induction"}
RATES = dict.fromkeys(
    ("mutation_rate", "crossover_rate", "wildcard_probability", "learning_rate", "exploration_bias"),
    st.sampled_from([0, 0.1, 0.5, 1]),
)
COUNTS = dict.fromkeys(
    ("ga_threshold", "teleport_steps", "voting_experience", "covering_multiplier", "replay"),
    st.integers(0, 5),
)
# An agent goes with the parameters that only it can have.
AGENTS = [
    *({"agent": agent} for agent in ("flat", "segmented", "feudal")),
    {"agent": "segmented", "segments": "discovered"},
    {"agent": "feudal", "segments": "suggested"},
    {"memory": "learnt"},
    {"memory": "register", "memory_bits": 1},
    {"persistence": True},
]


def make_run(world, agent, preset, seed, size, changes):
    fits = "corridor" in world if "agent" in agent else "noise" not in world and world != "multiplexer:6"
    size = max(size, 24) if agent.get("memory") == "register" else size  # it triples the actions
    return Run(world, preset, seed=seed, population_size=size, **changes, **(agent if fits else {}))


runs = st.builds(
    make_run,
    st.sampled_from(WORLDS),
    st.sampled_from(AGENTS),
    st.sampled_from(["barry", "adaptive"]),
    st.integers(0, 99),
    st.sampled_from([8, 20, 64, 300]),
    st.fixed_dictionaries({}, optional=CHOICES | SWITCHES | RATES | COUNTS),
)
quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)


def matches(condition, message):
    return all(symbol in ("#", bit) for symbol, bit in zip(condition, message, strict=True))


@quick
@given(runs)
def test_a_population_stays_whole(run):
    run.run(steps=3000)
    for population in run.populations:
        rules = population.rules()
        assert (
            len({str(rule) for rule in rules}) == len(set(rules.column("id"))) == population.macroclassifiers
        )
        assert rules.column("numerosity").sum() <= population.size
        assert (rules.column("numerosity") > 0).all()
        assert all(np.isfinite(rules.table[name]).all() for name in rules.table.dtype.names)
        assert ((rules.column("fitness") >= 0) & (rules.column("fitness") <= 1)).all()


@quick
@given(runs)
def test_sets_hold_just_the_living_rules_that_belong_in_them(run):
    """Also that a deleted rule leaves the waiting [A], and that the next user of its slot does not join."""
    run.run(steps=500)
    waiting = {}
    for _ in range(30):
        before = [{rule.id: rule for rule in population.rules()} for population in run.populations]
        step = run.step()
        living = {rule.id for rule in run.rules(step.population)}
        matched = set(step.match_set.column("id"))
        old = before[step.population]
        assert {id for id in old if matches(old[id].condition, step.message)} & living <= matched
        assert all(matches(condition, step.message) for condition in step.match_set.condition_texts)
        per_move = 3 if run.parameters.memory == "register" else 1  # covering is for moves
        assert set(step.match_set.column("action") // per_move) == set(
            range(len(step.predictions) // per_move)
        )
        proposers = {rule.id for rule in step.match_set if rule.action == step.action}
        assert proposers & living <= set(step.action_set.column("id")) <= proposers
        for update in step.updates:
            updated = set(update.before.column("id"))
            assert (update.before.column("numerosity") > 0).all()
            if update.next_best is not None and update.population in waiting:
                assert waiting[update.population] & living <= updated <= waiting[update.population]
        waiting[step.population] = set(step.action_set.column("id"))


@quick
@given(runs)
def test_the_events_account_for_every_microclassifier(run):
    def copies():
        return sum(population.rules().column("numerosity").sum() for population in run.populations)

    run.run(steps=200)
    count = copies()
    for event in (event for _ in range(50) for event in run.step().events):
        absorbed = event.kind == EventKind.SUBSUMED and event.rule.id > 0
        count += {EventKind.DELETED: -1, EventKind.PARENT: 0}.get(event.kind, not absorbed)
    assert count == copies()


@quick
@given(runs, st.integers(1, 900))
def test_a_run_is_the_same_however_it_is_sliced_traced_copied_or_saved(run, cut):
    other = run.copy()
    run.run(steps=1000)
    other.run(steps=cut)
    other = Run.from_json(other.to_json())
    for _ in range(40):
        other.step()
    other = other.copy()
    other.run(steps=960 - cut)
    other.seconds = run.seconds
    assert other.to_json() == run.to_json()

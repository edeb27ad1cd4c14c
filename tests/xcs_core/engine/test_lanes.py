"""Lanes give exactly what plain numbers give, and matching by lanes finds exactly the rules that match."""

import os
import subprocess
import sys

import numpy as np
import pytest

from xcs_core import Run
from xcs_core.engine.classifiers.prediction import RuleTable
from xcs_core.engine.classifiers.roulette import DeletionRoulette, draw, set_weight
from xcs_core.engine.jit.bitwise import list_bits
from xcs_core.engine.jit.functions import entry_point
from xcs_core.engine.jit.lanes import LANES, add_lanes, exp, load, log, store, where
from xcs_core.engine.jit.structs import Floats, Ints, Slots, Struct
from xcs_core.engine.rng import Rng
from xcs_core.parameters import PRESETS
from xcs_core.rules import COLUMNS


class Operands(Struct):
    floats: Floats
    ints: Ints
    results: Floats
    total: float


@entry_point
def calculate(operands: Operands) -> None:
    floats, ints = load(operands.floats, 0), load(operands.ints, 0)
    results = where((floats > 0.5) & (ints >= 0), max(1 / floats, 1.5), min(abs(floats * ints - 1), 2))
    store(operands.results, 0, results)
    operands.total = add_lanes(results)


def test_each_lane_rounds_as_a_plain_number_does():
    rng = np.random.default_rng(0)
    for _ in range(100):
        floats, ints = rng.random(LANES), rng.integers(-5, 5, LANES)
        operands = Operands(floats=floats, ints=ints, results=np.zeros(LANES))
        calculate(operands)
        pairs = zip(floats.tolist(), ints.tolist(), strict=True)
        expected = [max(1 / x, 1.5) if x > 0.5 and n >= 0 else min(abs(x * n - 1), 2) for x, n in pairs]
        assert operands.results.tolist() == expected
        assert operands.total == np.reshape(expected, (2, 2, 2)).sum(0).sum(0).sum()


class Tables(Struct):
    numbers: Floats
    logs: Floats
    exps: Floats
    words: Ints
    places: Slots
    listed: int


@entry_point
def tabulate(tables: Tables) -> None:
    for first in range(0, len(tables.numbers), LANES):
        store(tables.logs, first, log(load(tables.numbers, first)))
        store(tables.exps, first, exp(load(tables.exps, first)))
    for word in range(len(tables.words)):
        tables.listed = list_bits(tables.places, tables.listed, 64 * word, tables.words[word], 16)


def tabulated():
    rng = np.random.default_rng(0)
    exponents = np.concatenate(
        [rng.uniform(-690, 690, 4000), rng.normal(0, 0.5, 3000), rng.normal(0, 1e-9, 999), [0]]
    )
    bits = rng.random((200, 64)) < np.linspace(0, 1, 200)[:, None]
    words = np.packbits(bits, bitorder="little").view(np.int64)
    places, numbers = np.zeros(bits.size + 64, np.uint32), 1 + np.arange(8000.0)
    numbers[4000:] = np.ldexp(rng.uniform(0.5, 1, 4000), rng.integers(-1000, 1000, 4000))
    numbers[1000:2000] = 1 + rng.normal(0, 1e-6, 1000)
    tables = Tables(numbers=numbers, logs=np.zeros(8000), exps=exponents.copy(), words=words, places=places)
    tabulate(tables)
    assert places[: tables.listed].tolist() == np.flatnonzero(bits).tolist()
    np.testing.assert_allclose(tables.logs, np.log(numbers), rtol=1e-15)
    np.testing.assert_allclose(tables.exps, np.exp(exponents), rtol=1e-15)
    return (tables.logs.tobytes() + tables.exps.tobytes()).hex()


def test_logarithms_and_lists_of_bits_are_right_and_the_same_with_no_vector_extensions():
    code = f"import runpy; print(runpy.run_path({__file__!r})['tabulated']())"
    plain = {**os.environ, "NUMBA_CPU_NAME": "generic"}
    same = subprocess.check_output([sys.executable, "-c", code], env=plain, text=True).strip() == tabulated()
    assert same


class Spins(Struct):
    roulette: DeletionRoulette
    rng: Rng
    rules: RuleTable
    weights: Ints
    wins: Ints


@entry_point
def spin(spins: Spins) -> None:
    for slot in range(len(spins.weights)):
        set_weight(spins.roulette, slot, spins.weights[slot])
    for _ in range(200_000):
        spins.wins[draw(spins.roulette, len(spins.weights) // 64, spins.rng, spins.rules)] += 1


@pytest.mark.parametrize("blocks", [1, 8, 9, 64, 65, 300])
def test_a_roulette_of_any_size_draws_each_slot_by_its_weight(blocks):
    rng, weights = np.random.default_rng(blocks), np.zeros(64 * blocks, np.int64)
    weights[[0, -1, *rng.integers(len(weights), size=100)]] = rng.integers(1, 4, 102)
    roulette, rules = DeletionRoulette.of(blocks), np.zeros(len(weights), COLUMNS)
    spins = Spins(roulette=roulette, rng=Rng(), rules=rules, weights=weights, wins=0 * weights)
    spin(spins)
    expected = 200_000 * weights / weights.sum()
    assert (np.abs(spins.wins - expected) <= 4.5 * np.sqrt(expected)).all()


@pytest.mark.parametrize("world", ["multiplexer:37", "multiplexer:70", "multiplexer:135"])
def test_thousands_of_rules_that_come_and_go_are_matched_exactly(world):
    run = Run(world, "butz-wilson", population_size=6000, wildcard_probability=0.8)
    run.run(8000)
    assert len(run.rules()) > 64 * 64
    for _ in range(3):
        before, step = list(run.rules()), run.step()
        matching = {
            rule.id
            for rule in before
            if all(symbol in ("#", bit) for symbol, bit in zip(rule.condition, step.message, strict=True))
        }
        newest = max(rule.id for rule in before)
        assert {number for number in step.match_set.column("id") if number <= newest} == matching


class Cut(Struct):
    numbers: Ints
    start: int
    stop: int
    total: int


@entry_point
def add_up(cut: Cut) -> None:
    for number in cut.numbers[cut.start : cut.stop]:
        cut.total += number


@pytest.mark.parametrize(("start", "stop"), [(0, 0), (0, 4), (1, 3), (4, 4), (2, 99)])
def test_a_slice_holds_what_pythons_does(start, stop):
    add_up(cut := Cut(numbers=np.array([1, 2, 4, 8]), start=start, stop=stop))
    assert cut.total == sum([1, 2, 4, 8][start:stop])


@pytest.mark.skipif(os.environ.get("NUMBA_BOUNDSCHECK") != "1", reason="only then are bounds checked")
@pytest.mark.parametrize(("start", "stop"), [(-1, 4), (0, -1), (3, 2), (5, 99)])
def test_bounds_checks_report_a_slice_that_only_python_allows(start, stop):
    with pytest.raises(IndexError):
        add_up(Cut(numbers=np.arange(4), start=start, stop=stop))


def spoil_unused_lanes(population, number):
    match_set, action_set = population.match_set, population.action_set
    action_set.fitness[:], action_set.weights[:], population.matched[:] = number, -1, -1
    match_set.actions[:] = action_set.action
    match_set.slots[:] = action_set.slots[action_set.size :] = 2**31
    for name in ("prediction", "error", "fitness", "action_set_size", "accuracy"):
        population.rules[name][population.rules["numerosity"] == 0] = number


@pytest.mark.parametrize("agent", ["flat", "feudal"])
@pytest.mark.parametrize("selection", ["roulette", "tournament"])
@pytest.mark.parametrize("preset", PRESETS)
def test_what_is_left_in_unused_lanes_and_slots_changes_nothing(preset, selection, agent):
    settings = {"agent": agent, "selection": selection, "ga_threshold": 2, "population_size": 150}
    run, undisturbed = (Run("corridor:10,noise=2,slip=0.1", preset, **settings) for _ in range(2))
    for turn in range(300):
        for member in run.engine.members:
            spoil_unused_lanes(member.population, (np.nan, np.inf, 1e9)[turn % 3])
        run.run(steps=7)
    undisturbed.run(steps=run.time)
    for ours, theirs in zip(run.populations, undisturbed.populations, strict=True):
        assert list(ours.rules()) == list(theirs.rules())

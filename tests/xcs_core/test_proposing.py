"""Rules that are found in a sample of one-step trials."""

import numpy as np
import pytest

from worlds.bits import pack
from xcs_core import Breakpoints, Learner, Run
from xcs_core.engine.experience.sampling import StepSample
from xcs_core.rules import Rules
from xcs_core.runtime.tallied.proposing import Proposer

HIDDEN_PARITY = "parity:4,noise=20"


def proposed(payoff, bits=24, trials=4096):
    random = np.random.default_rng(0)
    messages, sample = random.integers(2, size=(trials, bits)).astype(bool), StepSample.of(bits)
    sample.make_room(trials)
    sample.messages[:], sample.rewards[:] = pack(messages).view(np.int64), payoff(messages, random)
    return list(Proposer(sample, Rules.of([], bits), seed=0).proposals())


def test_a_hidden_parity_gives_its_truth_table():
    found = proposed(lambda messages, random: messages[:, [2, 9, 17]].sum(axis=1) % 2)
    table = {(f"##{a}{'#' * 6}{b}{'#' * 7}{c}{'#' * 6}", (a + b + c) % 2) for a, b, c in np.ndindex(2, 2, 2)}
    assert {(each.condition, each.payoff) for each in found} == table


def test_rewards_by_chance_give_no_rule():
    assert proposed(lambda messages, random: random.integers(2, size=len(messages))) == []


@pytest.mark.parametrize("world", ["multiplexer:37", HIDDEN_PARITY])
def test_adaptive_solves_wide_problems(world):
    run = Run(world, "adaptive")
    run.run(20_000)
    assert run.performance().regret <= 0.02


def test_rules_that_are_nearly_right_give_way():
    """Here a random bit can shut out a small sample's few exceptions to an over-general rule."""
    run = Run("count-ones:9,noise=31", "adaptive", seed=100, population_size=20_000)
    run.run(30_000)
    assert run.performance().regret <= 0.02


def test_a_run_saved_while_rules_wait_goes_on_the_same():
    run = Run(HIDDEN_PARITY, "adaptive")
    proposals = run.engine.members[0].population.model.sample.proposals
    while not proposals.waiting:
        assert run.trials < 10_000
        run.run(2)
    resumed, copied = Run.from_json(run.to_json()), run.copy()
    for each in (run, resumed, copied):
        each.run(3000)
    assert list(run.rules()) == list(resumed.rules()) == list(copied.rules())


def test_a_proposed_rule_is_born_like_any_other():
    run = Run("parity:4,noise=40", "adaptive", wildcard_probability=0.01)
    hit = run.run(20_000, breakpoints=Breakpoints(born=True, pattern="*" * 4 + "#" * 40))
    assert hit and "born" in hit.text


def test_a_learner_finds_the_bits_that_matter():
    learner, random, right = Learner(40, 2, "adaptive"), np.random.default_rng(0), []
    for message in random.integers(2, size=(6000, 40)):
        exploring = learner.exploring
        correct = learner.act("".join(map(str, message))) == message[3] ^ message[20] ^ message[31]
        learner.reward(float(correct), terminal=True)
        right += [correct] * (not exploring)
    assert np.mean(right[-300:]) > 0.98

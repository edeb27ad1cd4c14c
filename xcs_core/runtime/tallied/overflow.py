"""What a population does when its tallies fail: it leaves out noise, grows, seeks rules, or starts again."""

import numpy as np
from numpy.typing import NDArray

from worlds.bits import pack, unpack
from xcs_core.engine.classifiers.state import ClassifierSet
from xcs_core.engine.experience.sampling import StepSample
from xcs_core.engine.operators.genetics import is_condensing
from xcs_core.engine.storing import occupied_slots, read_rules, write_rules
from xcs_core.parameters import MAX_POPULATION, Parameters
from xcs_core.rules import Rules
from xcs_core.runtime.sizing import LARGEST_POPULATION
from xcs_core.runtime.tallied.noise import signal_bits
from xcs_core.runtime.tallied.proposing import Proposer, set_proposals

FIRST_SAMPLE, LARGEST_SAMPLE = 1024, 16_384  # steps
LARGEST_SEARCHED = 65_536  # trials
_NEVER = 10**15  # steps to pass over
_GROWTH = 4
_UNPROVEN_ROWS = 4096  # beyond these, the tallies grow only if their messages come again


def review_sample(population: ClassifierSet, parameters: Parameters) -> None:
    """Forget tallies that are out of date. If the sample of steps is full, act on it and begin the next."""
    tallies, sample = population.model.tallies, population.model.sample
    if population.model.outdated:
        _forget(population)
    if sample.taken < len(sample.actions) or not (tallies.overflowed or sample.reviews):
        return
    (signal,) = unpack(sample.signal.view(np.uint64)[None], population.bits)
    if not signal.all():
        if not len(sample.actions):
            sample.make_room(FIRST_SAMPLE)
            return
        if sample.ended.all() and not tallies.noise.any():
            # In trials of one step every bit may be a fair coin, and any of them may decide the reward.
            _propose(population, parameters)
            return
        signal = signal_bits(sample, signal) if parameters.ignore_noise else np.ones_like(signal)
        sample.signal[:], noise = pack(np.array([signal, ~signal])).view(np.int64)
        if (noise != tallies.noise).any():
            _leave_out(population, noise)
    if tallies.overflowed:
        _grow(population, parameters)
    if signal.all():
        sample.reviews = 0
        _sample_after(sample, _NEVER if tallies.overflowed else 0, 0)
        return
    # A bit may yet prove to matter. Each review waits for twice as many steps, and reads the latest.
    sample.reviews += 1
    steps = min(FIRST_SAMPLE << sample.reviews, _NEVER)
    _sample_after(sample, max(steps - LARGEST_SAMPLE, 0), min(steps, LARGEST_SAMPLE))


def _propose(population: ClassifierSet, parameters: Parameters) -> None:
    """Samples double until the rules explain a fresh one, or the largest shows no more."""
    sample, steps = population.model.sample, len(population.model.sample.actions)
    if is_condensing(population) or not (parameters.propose_rules and parameters.induction):
        _sample_after(sample, _NEVER, 0)
        return
    proposer = Proposer(sample, read_rules(population), seed=population.rng.state % 2**64)
    set_proposals(population, found := list(proposer.proposals()))
    if proposer.foreseen or (steps == LARGEST_SEARCHED and not found):
        _sample_after(sample, _NEVER, 0)
    else:
        _sample_after(sample, 0, min(2 * steps, LARGEST_SEARCHED))


def _sample_after(sample: StepSample, passed_over: int, steps: int) -> None:
    sample.make_room(steps)
    sample.taken = -passed_over


def _leave_out(population: ClassifierSet, noise: NDArray[np.int64]) -> None:
    """Begin the tallies again without these bits, and delete the rules that test them."""
    model, rules = population.model, read_rules(population)
    kept = np.count_nonzero(rules.conditions.fixed.view(np.int64) & noise, axis=1) == 0
    kept |= np.isin(rules.column("id"), population.pinned)
    _rewrite(population, rules.take(kept), occupied_slots(population)[kept], population.size_limit)
    population.fitness_sum = rules.column("fitness")[kept].sum()
    model.tallies.noise[:] = noise
    _forget(population)


def _rewrite(population: ClassifierSet, rules: Rules, slots: NDArray[np.intp], size: int) -> None:
    """A `Learner` may be in mid-trial. Its waiting [A] is lost, but that reward was earned."""
    if population.action_set.waiting:
        population.totals.reward += population.action_set.reward
    write_rules(population, rules, slots, size)


def _forget(population: ClassifierSet) -> None:
    population.model.forget()
    population.match_set.judged = population.settings.replay > 0


def _grow(population: ClassifierSet, parameters: Parameters) -> None:
    """Make room for more outcomes or, if N is automatic, for more messages and their rules."""
    model, tallies, size = population.model, population.model.tallies, population.size_limit
    rows, room = len(tallies.messages), len(tallies.outcomes)
    if tallies.size == rows:
        recurring = rows < _UNPROVEN_ROWS or tallies.tries.sum() >= 2 * rows
        if parameters.population_size or size >= LARGEST_POPULATION or not recurring:
            return
        size = min(_GROWTH * size, LARGEST_POPULATION)
        rows, room = max(size // (2 * population.actions), rows + 1), max(size, room)
    if tallies.outcome_count == room:
        if room >= MAX_POPULATION:
            return
        room = min(_GROWTH * room, MAX_POPULATION)
    _rewrite(population, read_rules(population), occupied_slots(population), size)
    values = model.values[: tallies.size]
    model.refill(tallies.messages[: tallies.size], tallies.outcomes[: tallies.outcome_count], rows, room)
    model.values[: len(values)] = values
    population.match_set.judged = population.settings.replay > 0

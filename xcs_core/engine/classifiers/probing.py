"""What a population would do with some messages, with learning off. It leaves the run as it was."""

from xcs_core.engine.classifiers.conditions import words
from xcs_core.engine.classifiers.matching import match
from xcs_core.engine.classifiers.prediction import best_action, vote
from xcs_core.engine.classifiers.state import ClassifierSet
from xcs_core.engine.jit.functions import entry_point, inlined
from xcs_core.engine.jit.structs import Fixed, Flags, FloatTable, Ints, IntTable, Struct
from xcs_core.engine.rng import Rng, random_bits


class Probes(Struct):
    """A row for each pattern of messages."""

    population: ClassifierSet
    rng: Rng  # its own, since the run's must not move
    first: Fixed[int]  # of the rows that are tried
    stop: Fixed[int]
    ones: IntTable
    random: IntTable
    tries: Ints  # how many of the pattern's messages are tried
    sampled: Flags  # those are drawn at random, and not counted through
    shares: FloatTable  # the result: each action's share of the tries


@entry_point
def probe(probes: Probes) -> None:
    """With no matching rule an exploit trial acts at random, so each action gets a part of that try."""
    population = probes.population
    for row in range(probes.first, probes.stop):
        for action in range(population.actions):
            probes.shares[row, action] = 0.0
        share = 1 / probes.tries[row]
        for number in range(probes.tries[row]):
            _write_message(probes, row, number)
            match(population)
            vote(population.match_set)
            best = best_action(population.match_set)
            if best >= 0:
                probes.shares[row, best] += share
            else:
                for action in range(population.actions):
                    probes.shares[row, action] += share / population.actions


@inlined
def _write_message(probes: Probes, row: int, number: int) -> None:
    for word in words(probes.population):
        message, free = probes.ones[row, word], probes.random[row, word]
        if probes.sampled[row]:
            message |= free & random_bits(probes.rng)
        else:
            while free:  # the digits of the number go into the random bits, lowest first
                lowest = free & -free
                message |= lowest * (number & 1)
                free, number = free ^ lowest, number >> 1
        probes.population.message[word] = message

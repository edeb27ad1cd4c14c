import itertools
import random
from dataclasses import replace

import pytest

from worlds import Edge, State, World
from xcs_core import Classifier, Rules, Run


@pytest.fixture
def view_of():
    """A view of classifiers, or of tuples (condition, action, prediction, fitness, numerosity)."""

    def make(world, rules, preset="barry", **changes):
        run = Run(world, preset, **changes)
        listed = [
            rule if isinstance(rule, Classifier) else Classifier(*rule[:3], 0.0, *rule[3:], experience=100)
            for rule in rules
        ]
        listed = [rule._replace(id=number) for number, rule in enumerate(listed, 1)]
        view = run.populations[0].view()
        return replace(view, rules=Rules.of(listed, run.world.bits), trials=5000, ga_runs=10**6)

    return make


@pytest.fixture
def one_step_world():
    """A world that pays at once: {message: payoff of each action}, or a list of such pairs."""

    def make(table):
        rows = list(table.items() if isinstance(table, dict) else table)
        states = [State(f"s{at}", message, start=True) for at, (message, _) in enumerate(rows)]
        edges = [
            Edge(f"s{at}", "end", (action,), reward=payoff)
            for at, (_, payoffs) in enumerate(rows)
            for action, payoff in enumerate(payoffs)
        ]
        end = State("end", "0" * len(rows[0][0]), terminal=True)
        return World("table", len(rows[0][1]), (*states, end), tuple(edges))

    return make


class Oracle:
    """A small random world, and what is true of every condition in it, by trying every message."""

    def __init__(self, seed, noisy, bits=4):
        chance = random.Random(seed)
        self.rows, self.payoff = [], {}
        for _ in range(chance.randint(4, 16)):
            message = "".join(chance.choice("01010?" if noisy else "01") for _ in range(bits))
            if not self.payoff.keys() & self.spelt(message, "?"):
                self.rows.append((message, (float(chance.choice([0, 5, 5, -2])),)))
                self.payoff |= dict.fromkeys(self.spelt(message, "?"), self.rows[-1][1][0])
        self.conditions = ["".join(each) for each in itertools.product("01#", repeat=bits)]
        self.matched = {
            each: frozenset(self.spelt(each, "#") & self.payoff.keys()) for each in self.conditions
        }
        self.accurate = [c for c in self.conditions if len({self.payoff[m] for m in self.matched[c]}) == 1]

    @staticmethod
    def spelt(pattern, wildcard):
        return {"".join(bits) for bits in itertools.product(*("01" if s == wildcard else s for s in pattern))}

    def fewest(self):
        """The size of the smallest accurate cover, by breadth-first search."""
        sets = {self.matched[condition] for condition in self.accurate}
        left = {frozenset(self.payoff)}
        count = 0
        while frozenset() not in left:
            left, count = {rest - each for rest in left for each in sets if min(rest) in each}, count + 1
        return count


@pytest.fixture(params=[(seed, noisy) for seed in range(20) for noisy in (False, True)], ids=str)
def oracle(request):
    return Oracle(*request.param)


@pytest.fixture(scope="session")
def trained():
    runs = {}

    def train(world, trials, preset="barry", **changes):
        key = (world, trials, preset, *changes.items())
        if key not in runs:
            runs[key] = Run(world, preset, **changes)
            runs[key].run(trials)
        return runs[key]

    return train

import pytest

from worlds import Edge, State, World
from xcs_core import Classifier, Rules, Run


@pytest.fixture
def one_step():
    """Makes a run on a world whose one decision, on the message 0110, pays 1000 whatever the action."""

    def make(rules, preset="barry", actions=1, **changes):
        states = (State("a", "0110", start=True), State("end", "1111", terminal=True, reward=1000))
        world = World("one step", actions, states, (Edge("a", "end", tuple(range(actions))),))
        return Run(world, preset, population=Rules.of([Classifier(*rule) for rule in rules], 4), **changes)

    return make

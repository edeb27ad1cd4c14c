"""Compiled code checks nothing, so a mistake in filling a struct must fail in Python."""

import numpy as np
import pytest

from xcs_core.engine.jit import structs
from xcs_core.engine.jit.structs import Fixed, Ints, Struct
from xcs_core.engine.settings import EngineSettings
from xcs_core.parameters import configure


class Tally(Struct):
    total: int
    counts: Ints


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda tally: setattr(tally, "totl", 1), "Tally.totl is no field"),
        (lambda tally: tally.set(totl=1), "Tally.totl is no field"),
        (lambda tally: setattr(tally, "counts", np.zeros(9, np.int64)), "through `set`"),
        (lambda tally: tally.set(counts=np.zeros(9)), "Tally.counts must be an array"),
        (lambda tally: tally.set(counts=np.zeros(9, np.int64)[::2]), "Tally.counts must be an array"),
        (lambda tally: Tally(total=1), "needs.*counts"),
    ],
)
def test_a_mistake_is_refused_and_changes_nothing(mistake, message):
    tally = Tally(total=3, counts=np.arange(3))
    with pytest.raises((AttributeError, TypeError), match=message):
        mistake(tally)
    assert (tally.total, tally.counts.tolist()) == (3, [0, 1, 2])


def test_a_setting_that_is_no_parameter_is_refused():
    class Misspelt(EngineSettings):
        mutaton_rate: Fixed[float]

    with pytest.raises(AttributeError, match="mutaton_rate"):
        Misspelt.of(configure())


def test_an_arrays_address_is_numpys_own():
    table = np.zeros((4, 3), [("a", np.int64), ("b", np.float32)])
    for each in (table, table[2:], table["b"], np.zeros(0), structs.line_aligned(5, table.dtype)):
        assert structs.address(each) == each.ctypes.data

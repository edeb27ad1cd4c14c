"""Runs and populations share arrays to save memory, and compiled code does not heed a read-only flag."""

import numpy as np
import pytest

from xcs_core import Run


def constants(run):
    """The arrays that no checkpoint copies, apart from views of those that it does."""
    parts = run.engine.parts()
    changing = [array for part in parts for array in part.mutable_arrays().values()]
    return [
        (f"{type(part).__name__}.{name}", array)
        for part in parts
        for name, array in vars(part).items()
        if isinstance(array, np.ndarray) and not any(np.may_share_memory(array, each) for each in changing)
    ]


@pytest.mark.parametrize("agent", ["flat", "segmented", "feudal"])
@pytest.mark.parametrize("preset", ["barry", "long-chain", "adaptive"])
def test_a_run_writes_to_no_constant_array(preset, agent):
    run = Run("corridor:10,slip=0.1", preset, agent=agent, peak_mutation_rate=0.3)
    before = [(name, array, array.tobytes()) for name, array in constants(run)]
    run.run(30)
    assert before and not [name for name, array, contents in before if array.tobytes() != contents]


def test_a_mutation_rate_that_follows_the_error_changes_no_other_run():
    def rules(**changes):
        (run := Run("corridor:10", mutation_rate=0.0123, **changes)).run(50)
        return list(run.populations[0].rules())

    alone = rules()
    assert rules(peak_mutation_rate=0.3) != alone
    assert rules() == alone

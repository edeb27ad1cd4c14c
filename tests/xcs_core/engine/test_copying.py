import numpy as np
import pytest

from xcs_core.engine.copying import Copier


@pytest.mark.parametrize("seed", range(5))
def test_a_copy_restores_arrays_of_any_length_and_place_and_touches_nothing_between(seed):
    generator = np.random.default_rng(seed)
    lengths = generator.choice([1, 7, 8, 255, 256, 257, 512, 1000, 4096], 60)
    starts = 4200 * generator.permutation(60) + generator.choice([0, 0, 8, 3], 60)

    def mostly_zeros():
        return generator.integers(1, 256, 4200 * 60, np.uint8) * (generator.random(4200 * 60) < 0.003)

    memory, later = mostly_zeros(), mostly_zeros()
    expected = later.copy()
    for start, length in zip(starts, lengths, strict=True):
        expected[start : start + length] = memory[start : start + length]
    copier = Copier.of(memory.ctypes.data + starts, lengths)
    copy = copier.read()
    assert len(copy) < lengths.sum()
    memory[:] = later
    copier.write(copy)
    assert np.array_equal(memory, expected)
    assert np.array_equal(copier.read(), copy)

"""Many structs like one, made together. A hierarchy may need thousands of each kind."""

import array
import mmap
from collections.abc import Container, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from xcs_core.engine.jit.structs import Struct, address, line_aligned

S = TypeVar("S", bound=Struct)


def stacked(values: NDArray[Any], count: int) -> NDArray[Any]:
    """So many copies, as the rows of one array that begins on a cache line."""
    shape = count, *values.shape
    if values.nbytes > 2 * mmap.PAGESIZE:  # NumPy would ask for huge pages, and one write fills a whole one.
        stack = np.ndarray(shape, values.dtype, mmap.mmap(-1, count * values.nbytes, access=mmap.ACCESS_COPY))
    else:
        stack = line_aligned(count * values.size, values.dtype).reshape(shape)
    if values.view(np.uint8).any():  # Memory that is never written costs nothing.
        stack[:] = values
    return stack


def clones(
    model: S, count: int, shared: Container[str] = (), **given: NDArray[Any] | Sequence[Struct]
) -> list[S]:
    """Each has its own copy of the arrays that can change, unless they are shared. It must hold no tuple.

    A field that is given has an item for each clone: a struct, or a row of a contiguous array.
    """
    links = vars(model)
    for name, values in model.mutable_arrays().items():
        if name in links and name not in given and name not in shared and values.size:
            given[name] = stacked(values, count)
    words = np.tile(np.frombuffer(model._ints, np.int64), (count, 1))
    for name, items in given.items():
        words[:, model._fields[name].offset] = (
            address(items) + links[name].nbytes * np.arange(count)
            if isinstance(items, np.ndarray)
            else [item._address for item in items]
        )
    made, size, table = [], model._size, array.array("q", words.tobytes())
    for start, *own in zip(range(0, len(table), size), *given.values(), strict=True):
        made.append(clone := object.__new__(type(model)))
        clone._hold(table[start : start + size])
        object.__setattr__(clone, "__dict__", fields := links.copy())
        fields.update(zip(given, own, strict=True))
    return made

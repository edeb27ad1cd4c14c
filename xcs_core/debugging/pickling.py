"""Pickling a learner or a timeline whole, as it lies in memory."""

import io
import pickle
from threading import RLock
from typing import Any

import cloudpickle
import numpy as np
from numpy.typing import NDArray

from worlds.support.errors import InputError
from xcs_core.engine.jit.structs import Struct
from xcs_core.support.turns import TakesTurns, lock_of

_LOCK = type(RLock())


def reduce_whole(value: TakesTurns) -> tuple[Any, ...]:
    """For `__reduce__`, which `copy.copy` uses too, so that a copy shares nothing."""
    _WholePickler(data := io.BytesIO(), protocol=4).dump(value)
    return pickle.loads, (data.getvalue(),)


class _WholePickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Structs hold addresses, and some of their arrays share memory. Plain pickling would keep neither."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, TakesTurns):
            return object.__new__, (type(value),), vars(value)
        if isinstance(value, _LOCK):
            return _new_lock, ()
        if isinstance(value, Struct):
            fields = {name: getattr(value, name) for name in value._fields}
            return _struct, (type(value), _layout(type(value)), fields, lock_of(value))
        if _is_block(value) and _is_block(owner := value.base):
            offset = value.ctypes.data - owner.ctypes.data
            return _view, (owner, offset, value.shape, value.dtype, value.flags.writeable)
        return super().reducer_override(value)


def _is_block(value: object) -> bool:
    return isinstance(value, np.ndarray) and value.flags.c_contiguous and value.size > 0


def _new_lock() -> RLock:
    return RLock()


def _layout(kind: type[Struct]) -> list[tuple[str, str]]:
    return [(name, str(field)) for name, field in kind._fields.items()]


def _struct(kind: type[Struct], layout: list[tuple[str, str]], fields: dict[str, Any], lock: RLock) -> Struct:
    if layout != _layout(kind):
        raise InputError("This was pickled by another version of the workbench. Open it with that version.")
    struct = kind(**fields)
    vars(struct)["_lock"] = lock
    return struct


def _view(owner: NDArray[Any], offset: int, shape: tuple[int, ...], dtype: Any, writeable: bool) -> Any:
    view: NDArray[Any] = np.ndarray(shape, dtype, owner, offset)
    view.flags.writeable = writeable
    return view

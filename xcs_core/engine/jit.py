"""How the engine's functions are compiled and cached."""

from collections.abc import Callable
from typing import Any, TypeVar, cast, get_type_hints

import numba

from xcs_core.engine import cache_folder

F = TypeVar("F", bound=Callable[..., Any])

# The engine allocates nothing, so it needs no reference counting (`_nrt`).
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_entry_points: list[Any] = []


def compiled(function: F) -> F:
    """A function that only compiled code calls."""
    return cast(F, numba.njit(no_cpython_wrapper=True, forceinline=False, **_OPTIONS)(function))


def inlined(function: F) -> F:
    """A small compiled function on a hot path."""
    return cast(F, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


def entry_point(function: F) -> F:
    """A function that Python calls. It is cached on disk, and runs without the GIL."""
    # Numba reads the folder now. The program's other compiled code keeps its own.
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_folder())
    try:
        dispatcher = numba.njit(cache=True, nogil=True, forceinline=False, **_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = usual
    _entry_points.append(dispatcher)
    return cast(F, dispatcher)


def load_entry_points() -> None:
    """Compile or load the entry points imported so far. Each takes one struct."""
    for dispatcher in _entry_points:
        struct, *_ = get_type_hints(dispatcher.py_func).values()
        dispatcher.compile((struct._numba_type_,))

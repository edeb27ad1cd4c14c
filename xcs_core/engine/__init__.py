"""The compiled part of XCS. It checks no bounds: `Run` and `Learner` check all that reaches it."""

import hashlib
import os
import sys
from functools import cache
from importlib import import_module
from pathlib import Path

from platformdirs import user_cache_path

_HERE = Path(__file__).parent
# Compiled code also takes layouts and constants from these.
_SHARED = ("breakpoints", "curves", "parameters", "rules", "step")


@cache
def cache_folder() -> Path:
    """Where compiled code is kept. Numba misses a change to a callee in another file, so hash them all."""
    digest = hashlib.sha256(f"{_HERE} {sys.version} {os.environ.get('NUMBA_BOUNDSCHECK')}".encode())
    for source in [*sorted(_HERE.glob("*.py")), *(_HERE.parent / f"{name}.py" for name in _SHARED)]:
        digest.update(source.read_bytes())
    parent = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("xcs-workbench")
    return Path(parent) / f"engine-{digest.hexdigest()[:16]}"


def is_compiled() -> bool:
    """Whether a run can start without waiting for the compiler."""
    return any(cache_folder().glob("*/stepping.advance-*.nbc"))


@cache
def warm_up() -> None:
    """Compile what a run and its analysis need, or load it from the cache."""
    for module in ("stepping", "storing"):
        import_module(f"{__name__}.{module}")
    import_module(f"{__name__}.jit").load_entry_points()

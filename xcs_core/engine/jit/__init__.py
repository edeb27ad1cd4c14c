"""How the engine is compiled and cached. All use of numba and LLVM lies in this folder."""

import hashlib
import os
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

_ENGINE = Path(__file__).parents[1]
# Compiled code takes layouts and constants from these.
_SHARED = ("parameters/table", "rules", "operators/kinds")
_FILES = [*sorted(_ENGINE.rglob("*.py")), *(_ENGINE.parent / f"{name}.py" for name in _SHARED)]
# They are read as they are imported. By the time of the first step, an edit or an upgrade may have come.
_SOURCES = hashlib.sha256(b"".join(map(Path.read_bytes, _FILES))).hexdigest()


@cache
def cache_folder() -> Path:
    """Where compiled code is kept. Its name is a hash of the sources, the compiler and the processor."""
    from llvmlite import binding

    # Machines with different processors may share a home folder.
    processor = (
        binding.get_process_triple(),
        binding.get_host_cpu_name(),
        binding.get_host_cpu_features().flatten(),
    )
    options = [os.environ.get(f"NUMBA_{name}") for name in ("BOUNDSCHECK", "CPU_NAME", "CPU_FEATURES")]
    # Asking for numba's version in the usual ways would take a tenth of a short run.
    numba = find_spec("numba")
    assert numba and numba.origin
    version = Path(numba.origin).with_name("_version.py").read_text()
    digest = hashlib.sha256(f"{_SOURCES} {sys.version} {version} {processor} {options}".encode())
    caches = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path()
    return Path(caches, "xcs-workbench", f"engine-{digest.hexdigest()[:16]}")

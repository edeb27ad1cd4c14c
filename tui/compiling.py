"""Compile the engine in a process of its own.

In the workbench's, the compiler would hold the GIL against every key, and keep 90 MB for the whole session.
"""

import atexit
import os
import subprocess
import sys
from contextlib import suppress

from xcs_core.engine import cache_folder, is_compiled

COMMAND = "from xcs_core.engine import warm_up; warm_up()"


def fill_cache() -> None:
    """If this fails, `warm_up` finds nothing in the cache and compiles as usual."""
    with suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
        if is_compiled() or not os.access(cache_folder(), os.W_OK):
            return
        # -P: a file in the user's folder must not stand in for a module.
        compiler = subprocess.Popen(
            [sys.executable, "-P", "-c", COMMAND],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        atexit.register(compiler.kill)
        compiler.wait()

"""Load the engine, and compile it first if need be."""

import atexit
import os
import subprocess
import sys
from contextlib import suppress
from importlib import import_module

from xcs_core.engine import cache_folder, is_compiled, warm_up

COMMAND = "from xcs_core.engine import warm_up; warm_up()"


def load_engine() -> None:
    fill_cache()
    import_module("xcs_core.timeline")
    warm_up()


def fill_cache() -> None:
    """Compile in a child process. In this one, the compiler would delay every key and keep 250 MB.

    If that fails, `warm_up` finds nothing in the cache and compiles as usual.
    """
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

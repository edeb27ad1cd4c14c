"""Compiled code on disk. Trouble with the cache costs a compilation, and never the run.

Numba's own cache misses a change to a callee in another file, fails for good on a damaged file, and stops
the program on a full disk.
"""

import os
import shutil
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from worlds.support.errors import InputError
from worlds.support.storage import write_atomically
from xcs_core.support.digests import code_digest

KEPT_SECONDS = 30 * 24 * 3600  # since another version of the engine last ran


class CacheFile:
    """A function's object code. It is compressed for the sake of zlib's checksum."""

    def __init__(self, function: Callable[..., Any], folder: Path) -> None:
        # A function that was patched in this process must never be taken for the one in the source files.
        name = f"{function.__module__.rpartition('.')[2]}.{function.__name__}-{code_digest(function)}"
        self._path, self._folder = folder / name, folder

    def read(self) -> bytes | None:
        try:
            code = zlib.decompress(self._path.read_bytes())
        except (OSError, zlib.error):
            return None
        with suppress(OSError):
            os.utime(self._folder)
        return code

    def write(self, code: bytes) -> None:
        with suppress(InputError):
            write_atomically(self._path, zlib.compress(code))
        with suppress(OSError):
            for other in self._folder.parent.glob("engine-*"):
                if time.time() - other.stat().st_mtime > KEPT_SECONDS:
                    shutil.rmtree(other, ignore_errors=True)

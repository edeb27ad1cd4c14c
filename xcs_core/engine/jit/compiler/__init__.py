"""All use of numba. It is imported only when something has to be compiled."""

from numba import config

from worlds.support.errors import InputError

if config.DISABLE_JIT:
    raise InputError("NUMBA_DISABLE_JIT is set, but the engine runs only as compiled code. Unset it.")

"""Calling a user's function, which `compiler/own` has compiled, by its address."""

from collections.abc import Callable

from xcs_core.engine.jit.functions import instruction
from xcs_core.engine.jit.structs import Struct

# Calls what `address_of` gave. Returns its result, and 0 or an exception for `exception_text`.
call_at: Callable[[int, Struct, int, int], tuple[int, int]] = instruction("own", "call_at")

"""Single instructions on 64-bit words that Python has no operator for."""

from collections.abc import Callable

from xcs_core.engine.jit.functions import instruction

LISTED_BEYOND = 64  # the entries that `list_bits` may write, however few bits there are

count_bits: Callable[[int], int] = instruction("bitwise", "count_bits")
lowest_bit: Callable[[int], int] = instruction("bitwise", "lowest_bit")
zeros_above: Callable[[int], int] = instruction("bitwise", "zeros_above")
without_lowest_bit: Callable[[int], int] = instruction("bitwise", "without_lowest_bit")
list_bits = instruction("listing", "list_bits")
high_product: Callable[[int, int], int] = instruction("bitwise", "high_product")

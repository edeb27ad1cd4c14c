"""The instructions for `jit.bitwise`."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def _instruction(emit: Callable[[Any, Any], Any]) -> Any:
    def on_word(context: Any, word: Any) -> Any:
        return types.int64(types.int64), lambda _, builder, signature, words: emit(builder, words[0])

    return intrinsic(on_word)


count_bits = _instruction(lambda builder, word: builder.ctpop(word))
lowest_bit = _instruction(lambda builder, word: builder.cttz(word, ir.IntType(1)(0)))
zeros_above = _instruction(lambda builder, word: builder.ctlz(word, ir.IntType(1)(0)))
# Written in Python, `word - 1` would be undefined for the top bit alone: numba's signed sums may not wrap.
without_lowest_bit = _instruction(lambda builder, word: builder.and_(word, builder.sub(word, word.type(1))))


@intrinsic  # type: ignore[untyped-decorator]
def high_product(_: Any, one: Any, other: Any) -> Any:
    """The upper half of the 128-bit product of two unsigned words."""

    def emit(context: Any, builder: Any, signature: Any, words: Any) -> Any:
        product = builder.mul(*(builder.zext(word, ir.IntType(128)) for word in words))
        return builder.trunc(builder.lshr(product, product.type(64)), ir.IntType(64))

    return types.int64(types.int64, types.int64), emit

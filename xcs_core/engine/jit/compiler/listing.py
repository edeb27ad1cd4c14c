"""Listing the places of a word's bits, with as few branches as the processor allows."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from xcs_core.engine.jit.bitwise import LISTED_BEYOND
from xcs_core.engine.jit.compiler.lanes import address_of, broadcast, store_at

_PLACE, _WORD = ir.IntType(32), ir.IntType(64)
_BURST = 4  # places are written this many at a time, needed or not, which spares a mispredicted branch


def _compress(builder: Any, address: Any, first: Any, word: Any, usual: int) -> None:
    places = ir.VectorType(ir.IntType(8), 64)
    arguments = [
        places(list(range(64))),
        builder.bitcast(word, ir.VectorType(ir.IntType(1), 64)),
        places(list(range(64))),  # With zeros here, each use waits for the last on a Zen 5.
    ]
    kind = ir.FunctionType(places, [each.type for each in arguments])
    compress = cgutils.get_or_insert_function(builder.module, kind, "llvm.experimental.vector.compress.v64i8")
    listed = builder.call(compress, arguments)

    def write(count: int) -> None:
        numbers = ir.VectorType(_PLACE, count)
        front = builder.zext(builder.shuffle_vector(listed, listed, numbers(list(range(count)))), numbers)
        store_at(builder, address, builder.add(front, broadcast(builder, first, count)))

    write(usual)
    with builder.if_then(builder.icmp_signed(">", builder.ctpop(word), _WORD(usual)), likely=False):
        write(64)


def _count_off(builder: Any, address: Any, first: Any, word: Any, usual: int) -> None:
    cursor, rest = cgutils.alloca_once_value(builder, address), cgutils.alloca_once_value(builder, word)
    burst, done = builder.append_basic_block(), builder.append_basic_block()
    builder.branch(burst)
    builder.position_at_end(burst)
    address, word = builder.load(cursor), builder.load(rest)
    for _ in range(_BURST):
        builder.store(
            builder.add(first, builder.trunc(builder.cttz(word, cgutils.false_bit), _PLACE)), address
        )
        address, word = builder.gep(address, [_WORD(1)]), builder.and_(word, builder.sub(word, _WORD(1)))
    builder.store(address, cursor)
    builder.store(word, rest)
    builder.cbranch(cgutils.is_not_null(builder, word), burst, done)
    builder.position_at_end(done)


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def list_bits(_: Any, slots: Any, size: Any, first: Any, word: Any, usual: Any) -> Any:
    """Append `first` plus each set bit's place to `slots[:size]`, and give the new size.

    `usual` is a constant that the number of bits seldom exceeds.
    """
    assert slots.dtype == types.uint32

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array, size, first, word, _ = values
        address = address_of(context, builder, slots, array, size, LISTED_BEYOND)
        # Where there is no such instruction, LLVM's stand-in takes 64 steps.
        way = _compress if "+avx512vbmi2" in context.codegen().magic_tuple()[2] else _count_off
        way(builder, address, builder.trunc(first, _PLACE), word, usual.literal_value)
        return builder.add(size, builder.ctpop(word))

    return types.int64(slots, types.int64, types.int64, types.int64, usual), emit

"""`log` and `exp` for lanes, which the C library lacks. A plain number still goes to that library.

They are within a few units of the last place. Only sums, products and quotients are used, which every
processor rounds alike.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from xcs_core.engine.jit.lanes import LANES

_FLOATS, _INTS, _SHORT = (
    ir.VectorType(kind, LANES) for kind in (ir.DoubleType(), ir.IntType(64), ir.IntType(32))
)
_FRACTION_BITS = _INTS(52)
_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest whole number in the lowest bits
_LOG_2 = float(np.float32(math.log(2)))  # short enough to multiply by any exponent exactly
_REST_OF_LOG_2 = -1.904654299957768e-09
_MOST_EXPONENT = 700.0  # a larger one counts as this, so the result is never 0 or infinite


def _polynomial(builder: Any, x: Any, coefficients: list[float]) -> Any:
    """Estrin's scheme, in which few products wait for each other. The constant comes first."""
    terms = [_FLOATS(each) for each in coefficients]
    while len(terms) > 1:
        pairs = zip(terms[::2], terms[1::2], strict=False)
        terms = [builder.fadd(low, builder.fmul(x, high)) for low, high in pairs] + terms[len(terms) & ~1 :]
        x = builder.fmul(x, x)
    return terms[0]


def _log(builder: Any, x: Any) -> Any:
    """Of a positive x = 2^k·m, with m within √2 of 1. Then log m is 2·atanh((m − 1) / (m + 1))."""
    bits, lowest = builder.bitcast(x, _INTS), int(np.float64(math.sqrt(0.5)).view(np.int64))
    k = builder.ashr(builder.sub(bits, _INTS(lowest)), _FRACTION_BITS)
    m = builder.bitcast(builder.sub(bits, builder.shl(k, _FRACTION_BITS)), _FLOATS)
    s = builder.fdiv(builder.fsub(m, _FLOATS(1.0)), builder.fadd(m, _FLOATS(1.0)))
    series = _polynomial(builder, builder.fmul(s, s), [2 / odd for odd in range(1, 20, 2)])
    doublings = builder.fmul(builder.sitofp(builder.trunc(k, _SHORT), _FLOATS), _FLOATS(math.log(2)))
    return builder.fadd(doublings, builder.fmul(s, series))


def _exp(builder: Any, x: Any) -> Any:
    """Of x = k·log 2 + r, with r small enough for Taylor's series."""
    for sign, limit in (("<", _FLOATS(-_MOST_EXPONENT)), (">", _FLOATS(_MOST_EXPONENT))):
        x = builder.select(builder.fcmp_ordered(sign, x, limit), limit, x)
    rounded = builder.fadd(builder.fmul(x, _FLOATS(1 / math.log(2))), _FLOATS(_ROUNDER))
    k, r = builder.fsub(rounded, _FLOATS(_ROUNDER)), x
    for part in (_LOG_2, _REST_OF_LOG_2):
        r = builder.fsub(r, builder.fmul(k, _FLOATS(part)))
    series = _polynomial(builder, r, [1 / math.factorial(power) for power in range(1, 14)])
    power = builder.bitcast(builder.fadd(_FLOATS(1.0), builder.fmul(r, series)), _INTS)
    doublings = builder.shl(builder.bitcast(rounded, _INTS), _FRACTION_BITS)
    return builder.bitcast(builder.add(power, doublings), _FLOATS)


def _either(on_number: Callable[[float], float], on_lanes: Callable[[Any, Any], Any]) -> Any:
    def define(_: Any, kind: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            if kind == types.float64:
                return context.get_function(on_number, signature)(builder, values)
            return on_lanes(builder, values[0])

        return kind(kind), emit

    return intrinsic(define)


log, exp = _either(math.log, _log), _either(math.exp, _exp)

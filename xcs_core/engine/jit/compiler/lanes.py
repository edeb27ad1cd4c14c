"""The instructions for `jit.lanes`."""

import operator
from collections import namedtuple
from collections.abc import Callable
from functools import cache
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from xcs_core.engine.jit.lanes import LANES, SPAN

_INDEX, _WORD = ir.IntType(32), ir.IntType(64)
_ELEMENTS = {types.boolean: ir.IntType(1), types.int64: _WORD, types.float64: ir.DoubleType()}


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any, count: int = LANES) -> None:
        self.element, self.count, self.vector = element, count, ir.VectorType(_ELEMENTS[element], count)
        super().__init__(f"Lanes({element}, {count})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, kind.vector)


_FLAGS, _INTS, _FLOATS = map(_LanesType, _ELEMENTS)


def _intrinsic(define: Callable[..., Any]) -> Callable[..., Any]:
    """`define` takes the arguments' types, and gives the signature and what emits the instructions."""
    return cast(Callable[..., Any], intrinsic(define))


def _count(*kinds: Any) -> int:
    return max(kind.count if isinstance(kind, _LanesType) else LANES for kind in kinds)


def _common(*kinds: Any) -> Any:
    """The type that holds them all."""
    elements = [getattr(kind, "element", kind) for kind in kinds]
    for family, element in ((types.Float, types.float64), (types.Integer, types.int64)):
        if any(isinstance(each, family) for each in elements):
            return _LanesType(element, _count(*kinds))
    return _LanesType(types.boolean, _count(*kinds))


def broadcast(builder: Any, number: Any, count: int) -> Any:
    first = builder.insert_element(ir.VectorType(number.type, count)(ir.Undefined), number, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, count)(None))


def _shuffle(builder: Any, one: Any, other: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(one, other, ir.Constant(ir.VectorType(_INDEX, LANES), lanes))


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any, wanted: Any) -> Any:
    if isinstance(kind, _LanesType):
        return value if kind == wanted else builder.sitofp(value, wanted.vector)
    return broadcast(builder, context.cast(builder, value, kind, wanted.element), wanted.count)


def _define(function: Any, on_floats: Any, on_ints: Any = None, compares: bool = False) -> None:
    """Let a function of two numbers take lanes. Without `on_ints`, whole numbers become floats."""

    def operands(*kinds: Any) -> Any:
        return _common(*kinds) if on_ints else _FLOATS

    def result(one: Any, other: Any) -> Any:
        if not isinstance(one, _LanesType) and not isinstance(other, _LanesType):
            return None
        return _LanesType(types.boolean, _count(one, other)) if compares else operands(one, other)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = operands(*signature.args)
        both = (_as_lanes(context, builder, *each, kind) for each in zip(values, signature.args, strict=True))
        return (on_floats if kind.element == types.float64 else on_ints)(builder, *both)

    type_callable(function)(lambda context: result)
    for kinds in ((_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)):
        lower_builtin(function, *kinds)(emit)


def _define_comparison(function: Any, sign: str) -> None:
    on_floats = _Emit.fcmp_unordered if sign == "!=" else _Emit.fcmp_ordered  # nan differs from everything
    _define(
        function,
        lambda builder, *both: on_floats(builder, sign, *both),
        lambda builder, *both: builder.icmp_signed(sign, *both),
        compares=True,
    )


def _choosing(sign: str) -> tuple[Any, Any]:
    return (
        lambda builder, one, other: builder.select(builder.fcmp_ordered(sign, other, one), other, one),
        lambda builder, one, other: builder.select(builder.icmp_signed(sign, other, one), other, one),
    )


_Emit = ir.IRBuilder
_define(operator.add, _Emit.fadd, _Emit.add)
_define(operator.sub, _Emit.fsub, _Emit.sub)
_define(operator.mul, _Emit.fmul, _Emit.mul)
_define(operator.truediv, _Emit.fdiv)
_define(operator.and_, None, _Emit.and_)
_define(operator.or_, None, _Emit.or_)
_define(min, *_choosing("<"))
_define(max, *_choosing(">"))
_define_comparison(operator.lt, "<")
_define_comparison(operator.le, "<=")
_define_comparison(operator.gt, ">")
_define_comparison(operator.ge, ">=")
_define_comparison(operator.eq, "==")
_define_comparison(operator.ne, "!=")
type_callable(abs)(lambda context: lambda lanes: _FLOATS if lanes == _FLOATS else None)


@lower_builtin(abs, _LanesType)  # type: ignore[untyped-decorator]
def _abs(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    unsigned = builder.and_(builder.bitcast(values[0], _INTS.vector), _INTS.vector(2**63 - 1))
    return builder.bitcast(unsigned, _FLOATS.vector)


@_intrinsic
def where(_: Any, flags: Any, one: Any, other: Any) -> Any:
    """`one if flags else other`, for lanes or for plain numbers, with no branch to mispredict."""
    kind = _common(one, other)

    def choose(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        chosen = builder.select(*values)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values[1:], signature.args[1:], strict=True)
        return builder.select(values[0], *(_as_lanes(context, builder, *each, kind) for each in pairs))

    if flags != _FLAGS:
        return kind.element(flags, kind.element, kind.element), choose
    return kind(flags, one, other), emit


@_intrinsic
def in_each_lane(_: Any, number: Any) -> Any:
    kind = _common(number)
    return kind(number), lambda context, builder, _, v: _as_lanes(context, builder, v[0], number, kind)


@_intrinsic
def lane_numbers(_: Any) -> Any:
    """0 to 7."""
    return _INTS(), lambda *_: _INTS.vector(list(range(LANES)))


@_intrinsic
def whole(_: Any, numbers: Any) -> Any:
    """`int`, for lanes or for a plain float."""
    kind = _INTS if numbers == _FLOATS else types.int64
    return kind(numbers), lambda context, builder, _, v: builder.fptosi(v[0], context.get_value_type(kind))


@_intrinsic
def as_bits(_: Any, flags: Any) -> Any:
    """A word with a bit for each lane's flag. The first lane's is the lowest."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(flags.count)), _WORD)

    return types.int64(flags), emit


@_intrinsic
def in_lane(_: Any, lanes: Any, lane: Any) -> Any:
    return lanes.element(lanes, types.int64), lambda _, builder, __, v: builder.extract_element(*v)


@_intrinsic
def with_lane(_: Any, lanes: Any, number: Any, lane: Any) -> Any:
    """A copy with another number in one lane."""
    return lanes(lanes, lanes.element, types.int64), lambda _, builder, __, v: builder.insert_element(*v)


def _folding(function: Any) -> Callable[..., Any]:
    """Combines the lanes by halves, in the same order on every processor."""

    def fold(_: Any, kind: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            lanes, combine = values[0], context.get_function(function, kind(kind, kind))
            for half in (4, 2, 1):
                others = _shuffle(builder, lanes, lanes, [lane ^ half for lane in range(LANES)])
                lanes = combine(builder, (lanes, others))
            return builder.extract_element(lanes, _INDEX(0))

        return kind.element(kind), emit

    return _intrinsic(fold)


add_lanes, least, greatest = _folding(operator.add), _folding(min), _folding(max)


def address_of(context: Any, builder: Any, kind: Any, array: Any, index: Any, items: int = 1) -> Any:
    """The address of so many items in a row. Their bounds are checked whenever numba's own are."""
    assert kind.layout == "C", "a view with gaps would be read as if it had none"
    array = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for end in (index, builder.add(index, _WORD(items - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    return builder.gep(array.data, [index])


def _load(builder: Any, address: Any, kind: Any, line: int = 0) -> Any:
    return builder.load(
        builder.gep(builder.bitcast(address, kind.vector.as_pointer()), [_WORD(line)]), align=8
    )


def store_at(builder: Any, address: Any, lanes: Any) -> None:
    builder.store(lanes, builder.bitcast(address, lanes.type.as_pointer()), align=4)


def _loading(count: int) -> Callable[..., Any]:
    def load(_: Any, array: Any, start: Any) -> Any:
        """`array[start : start + count]`, of 64-bit numbers. A table counts as its rows laid end to end."""
        kind = _LanesType(array.dtype, count)

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return _load(builder, address_of(context, builder, array, values[0], values[1], count), kind)

        return kind(array, types.int64), emit

    return _intrinsic(load)


load, load_span = _loading(LANES), _loading(SPAN)


@_intrinsic
def store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    assert lanes.element == array.dtype

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        store_at(builder, address_of(context, builder, array, values[0], values[1], lanes.count), values[2])

    return types.void(array, types.int64, lanes), emit


@_intrinsic
def pad(_: Any, indexes: Any, size: Any) -> Any:
    """Follow the first so many with copies of the last of them, for `gather` to read. There must be one."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        last = address_of(context, builder, indexes, values[0], builder.sub(values[1], _WORD(1)), LANES)
        store_at(builder, last, broadcast(builder, builder.load(last), LANES))

    return types.void(indexes, types.int64), emit


@_intrinsic
def prefetch(_: Any, array: Any, index: Any, line: Any) -> Any:
    """Start fetching an item's first or a later cache line, so that many waits for memory overlap."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        item = builder.bitcast(address_of(context, builder, array, *values[:2]), cgutils.voidptr_t)
        arguments = [builder.gep(item, [builder.mul(values[2], _WORD(64))]), _INDEX(0), _INDEX(3), _INDEX(1)]
        kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), arguments)

    return types.void(array, types.int64, types.int64), emit


def _transpose(builder: Any, rows: list[Any]) -> list[Any]:
    """Swap ever larger squares across the diagonal."""
    for size in (1, 2, 4):
        lower = [lane + (LANES - size) * bool(lane & size) for lane in range(LANES)]
        upper = [lane + size for lane in lower]
        rows = [
            _shuffle(builder, rows[row & ~size], rows[row | size], upper if row & size else lower)
            for row in range(LANES)
        ]
    return rows


def _records(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """The addresses of the records at `indexes[start : start + LANES]`."""
    (table_type, indexes_type), (table, indexes, start) = signature.args[:2], values[:3]
    addresses = []
    for lane in range(LANES):
        place = builder.add(start, _WORD(lane))
        index = builder.load(address_of(context, builder, indexes_type, indexes, place))
        addresses.append(address_of(context, builder, table_type, table, builder.zext(index, _WORD)))
    return addresses


@cache
def _columns_type(record: Any) -> Any:
    names = [name for name, _ in record.members]
    return types.NamedTuple([_common(kind) for _, kind in record.members], namedtuple("Columns", names))


@_intrinsic
def gather(_: Any, table: Any, indexes: Any, start: Any) -> Any:
    """The records at `indexes[start : start + LANES]`, with lanes for each field that is used."""
    kind = _columns_type(table.dtype)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        records, columns = _records(context, builder, signature, values), []
        for line in range(len(kind) // LANES):
            columns += _transpose(builder, [_load(builder, record, _INTS, line) for record in records])
        fields = [builder.bitcast(column, field.vector) for column, field in zip(columns, kind, strict=True)]
        return context.make_tuple(builder, kind, fields)

    return kind(table, indexes, types.int64), emit


@_intrinsic
def scatter(_: Any, table: Any, indexes: Any, start: Any, fields: Any) -> Any:
    """Write the first eight fields of the records that `gather` read."""
    assert fields.fields == _columns_type(table.dtype).fields[:LANES]

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        columns = [builder.bitcast(each, _INTS.vector) for each in cgutils.unpack_tuple(builder, values[3])]
        records = _records(context, builder, signature, values)
        # Backwards, so that the last record's own lane overwrites those that `pad` gave it.
        for record, row in reversed([*zip(records, _transpose(builder, columns), strict=True)]):
            store_at(builder, record, row)

    return types.void(table, indexes, types.int64, fields), emit

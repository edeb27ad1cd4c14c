"""How compiled code reads and writes a `Struct`."""

from functools import cache
from typing import Any, get_args, get_origin

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import lower_getattr_generic, lower_setattr_generic, models, register_model
from numba.np.arrayobj import populate_array

from xcs_core.engine.jit.structs import Struct, StructField

_NUMBERS = {int: types.int64, float: types.float64, bool: types.boolean}
_WORD = ir.IntType(64)


class _StructType(types.Type):  # type: ignore[misc]
    def __init__(self, owner: type[Struct]) -> None:
        self.owner = owner
        super().__init__(owner.__name__)


register_model(_StructType)(models.OpaqueModel)


def struct_type(owner: type[Struct]) -> Any:
    return _StructType(owner)  # Numba keeps one type of each name.


@cache
def _field_type(field: StructField) -> Any:
    if field.layout:
        return types.Array(numba.from_dtype(field.dtype), field.layout.ndim, "C")
    if get_origin(field.kind) is tuple:
        return types.CPointer(struct_type(get_args(field.kind)[0]))
    return _NUMBERS.get(field.kind) or struct_type(field.kind)


@infer_getattr
class _Attributes(AttributeTemplate):  # type: ignore[misc]
    key = _StructType

    def generic_resolve(self, kind: Any, name: str) -> Any:
        return _field_type(kind.owner._fields[name]) if name in kind.owner._fields else None


def _place(builder: Any, struct: Any, offset: int, of: Any) -> Any:
    words = builder.bitcast(struct, _WORD.as_pointer())
    return builder.bitcast(builder.gep(words, [_WORD(offset)], inbounds=True), of.as_pointer())


@lower_getattr_generic(_StructType)  # type: ignore[untyped-decorator]
def _get(context: Any, builder: Any, kind: Any, struct: Any, name: str) -> Any:
    field = kind.owner._fields[name]
    field_type = _field_type(field)

    def load(of: Any, shift: int = 0) -> Any:
        value = builder.load(_place(builder, struct, field.offset + shift, of))
        if field.fixed:
            value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value

    if field_type == types.boolean:
        return cgutils.is_not_null(builder, load(_WORD))
    if not isinstance(field_type, types.Array):
        return load(context.get_value_type(field_type))
    view = context.make_array(field_type)(context, builder)
    shape = [load(_WORD, 1 + axis) for axis in range(field_type.ndim)]
    strides = [_WORD(field.dtype.itemsize)]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], length))
    populate_array(view, load(view.data.type), shape, strides, itemsize=strides[-1], meminfo=None)
    return view._getvalue()


@lower_setattr_generic(_StructType)  # type: ignore[untyped-decorator]
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    (kind, given), (struct, value) = signature.args, arguments
    field = kind.owner._fields[name]
    field_type = _field_type(field)
    assert not field.fixed, f"{kind}.{name} is fixed"
    value = context.cast(builder, value, given, types.int64 if field_type == types.boolean else field_type)
    builder.store(value, _place(builder, struct, field.offset, value.type))

"""Plain instructions for the engine's indexes, slices, ranges and branches.

A negative index does not count from the end, in a slice either: it is out of bounds. Allowing for one,
numba's own code spends a sixth of the engine's instructions.
"""

import operator
from typing import Any

from numba import types
from numba.core import cgutils, ir
from numba.core.compiler_machinery import register_pass
from numba.core.ir_utils import get_definition, guard
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering

_environments: list[Any] = []  # kept alive, since compiled code may hold their addresses


def _unsigned(kind: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        return types.BaseTuple.from_types([_unsigned(each) for each in kind])
    return types.uint64 if isinstance(kind, types.Integer) else kind


def _with_unsigned_index(signature: Any) -> Any:
    array, index, *value = signature.args
    return signature.replace(args=(array, _unsigned(index), *value)) if _is_array(array) else signature


def _is_array(kind: Any) -> bool:
    return isinstance(kind, types.Array) and kind.layout == "C"


class _Lower(Lower):  # type: ignore[misc]
    def emit_environment_object(self) -> None:
        """Numba's own loader would fill this in. Without it, a `print` in the engine hangs."""
        _environments.append(self.env)
        pointer = self.context.declare_env_global(self.module, self.context.get_env_name(self.fndesc))
        pointer.linkage = "internal"
        pointer.initializer = cgutils.intp_t(id(self.env)).inttoptr(pointer.value_type)

    def lower_inst(self, instruction: Any) -> None:
        """LLVM would make two branches of `if a & b`, which is written so to have only one to mispredict."""
        super().lower_inst(instruction)
        if isinstance(instruction, ir.Branch) and self._may_join_tests(instruction):
            self.builder.block.terminator.set_metadata("unpredictable", self.module.add_metadata([]))

    def _may_join_tests(self, branch: Any) -> bool:
        """Whether it tests `a & b`, `a | b`, or a function's result, which may be either."""
        # Numba branches on `bool(test)`, except at the head of a `for`.
        call = guard(get_definition, self.func_ir, branch.cond)
        test: Any = getattr(call, "op", None) == "call" and guard(get_definition, self.func_ir, call.args[0])
        kind = getattr(test, "op", None)
        return kind == "call" or (kind == "binop" and test.fn in (operator.and_, operator.or_))

    def lower_getitem(self, result: Any, expression: Any, array: Any, index: Any, signature: Any) -> Any:
        if _is_array(result) and result.ndim == 1 and signature.args == (result, types.slice2_type):
            return self._slice(array, index)
        return super().lower_getitem(result, expression, array, index, _with_unsigned_index(signature))

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        return super().lower_setitem(array, index, value, _with_unsigned_index(signature))

    def lower_expr(self, result: Any, expression: Any) -> Any:
        if expression.op in ("getiter", "iternext"):
            kind = self.typeof(expression.value.name)
            if kind == types.range_state64_type:
                return self._begin_range(self._parts(expression.value))
            if kind == types.range_iter64_type:
                return self._next_in_range(self._parts(expression.value), result)
        return super().lower_expr(result, expression)

    def _parts(self, variable: Any) -> Any:
        return self.context.make_helper(self.builder, self.typeof(variable.name), self.loadvar(variable.name))

    def _slice(self, array: Any, index: Any) -> Any:
        """Its start must not lie beyond its stop, or beyond the array's end."""
        builder, view, bounds = self.builder, self._parts(array), self._parts(index)
        stop = builder.select(builder.icmp_signed("<", bounds.stop, view.nitems), bounds.stop, view.nitems)
        if self.context.enable_boundscheck:
            cgutils.do_boundscheck(self.context, builder, bounds.start, builder.add(stop, stop.type(1)))
        view.data, view.nitems = builder.gep(view.data, [bounds.start]), builder.sub(stop, bounds.start)
        view.shape = cgutils.pack_array(builder, [view.nitems])
        return view._getvalue()

    def _begin_range(self, numbers: Any) -> Any:
        iterator = self.context.make_helper(self.builder, types.range_iter64_type)
        iterator.iter = cgutils.alloca_once_value(self.builder, numbers.start)
        iterator.stop, iterator.step = numbers.stop, numbers.step
        return iterator._getvalue()

    def _next_in_range(self, iterator: Any, result: Any) -> Any:
        builder, pair = self.builder, self.context.make_helper(self.builder, result)
        pair.first = number = builder.load(iterator.iter)
        below, above = (builder.icmp_signed(sign, number, iterator.stop) for sign in "<>")
        pair.second = builder.select(builder.icmp_signed(">", iterator.step, number.type(0)), below, above)
        builder.store(builder.add(number, iterator.step, flags=["nsw"]), iterator.iter)
        return pair._getvalue()


@register_pass(mutates_CFG=True, analysis_only=False)
class PlainLowering(NativeLowering):  # type: ignore[misc]
    _name = "xcs_plain_lowering"
    lowering_class = _Lower

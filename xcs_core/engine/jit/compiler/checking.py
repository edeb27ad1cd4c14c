"""A compiler for users' code, with the checks that numba's option `boundscheck` leaves out."""

from collections.abc import Iterator
from types import FunctionType
from typing import Any

import numpy as np
from numba import types
from numba.core import config, ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.errors import ConstantInferenceError
from numba.core.ir_utils import build_definitions
from numba.core.untyped_passes import InlineClosureLikes
from numba.extending import overload


class CheckingCompiler(CompilerBase):  # type: ignore[misc]
    def compile_extra(self, function: FunctionType) -> Any:
        """Only the global switch reaches numba's own versions of numpy's functions."""
        before, config.BOUNDSCHECK = config.BOUNDSCHECK, 1
        try:
            return super().compile_extra(function)
        finally:
            config.BOUNDSCHECK = before

    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_CheckShapes, InlineClosureLikes)
        passes.finalize()
        return [passes]


@register_pass(mutates_CFG=False, analysis_only=False)
class _CheckShapes(FunctionPass):  # type: ignore[misc]
    """In `a += b` and `np.add(a, b, out)`, numba would read past the end of an array that is too short."""

    _name = "check_shapes"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        code = state.func_ir
        for block in code.blocks.values():
            block.body = [new for old in block.body for new in (*_checks(code, block.scope, old), old)]
        code._definitions = build_definitions(code.blocks)
        return True


def _checks(code: Any, scope: Any, statement: Any) -> Iterator[Any]:
    """The statements that must go before this one."""
    if isinstance(statement, ir.Assign) and isinstance(statement.value, ir.Expr):
        place = statement.loc
        for pair in _inputs_with_outputs(code, statement.value):
            check, result = scope.make_temp(place), scope.make_temp(place)
            yield ir.Assign(ir.Global("require_fit", _require_fit, place), check, place)
            yield ir.Assign(ir.Expr.call(check, pair, (), place), result, place)


def _inputs_with_outputs(code: Any, expression: Any) -> list[list[Any]]:
    if expression.op == "inplace_binop":
        return [[expression.rhs, expression.lhs]]
    if expression.op == "call" and isinstance(called := _constant(code, expression.func), np.ufunc):
        inputs, outputs = expression.args[: called.nin], expression.args[called.nin :]
        return [[each, output] for each in inputs for output in outputs]
    return []


def _constant(code: Any, variable: Any) -> object:
    try:
        return code.infer_constant(variable)
    except ConstantInferenceError:
        return None


def _require_fit(source: object, target: object) -> None:
    """In compiled code: if both are arrays, the source must broadcast to the target's shape."""
    raise NotImplementedError


@overload(_require_fit, strict=False)  # type: ignore[untyped-decorator]
def _typed_require_fit(source: Any, target: Any) -> Any:
    def check(source: Any, target: Any) -> None:
        for axis in range(1, source.ndim + 1):
            length = source.shape[-axis]
            if length != 1 and (axis > target.ndim or length != target.shape[-axis]):
                raise ValueError("the arrays have different shapes")

    both = all(isinstance(each, types.Array) and each.ndim for each in (source, target))
    return check if both else lambda source, target: None

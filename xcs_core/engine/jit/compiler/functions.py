"""Compiling the engine's functions.

Left to itself, numba links, optimises and assembles each function's whole call tree again for each caller
above it. Here that is done once, for an entry point.
"""

import ctypes
import gc
from dis import get_instructions
from importlib import import_module
from typing import Any, get_type_hints

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.typed_passes import NativeLowering

from xcs_core.engine.jit.compiler.lowering import PlainLowering
from xcs_core.engine.jit.compiler.structs import struct_type
from xcs_core.engine.jit.machine_code import ENTRY, UNKNOWN_EXCEPTION
from xcs_core.support.digests import code_digest

import_module("xcs_core.engine.jit.compiler.lanes")  # for their arithmetic

# The engine allocates nothing, so it needs no reference counting (`_nrt`).
_OPTIONS = {
    "nopython": True,
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "no_cpython_wrapper": True,
}
_WORD = ir.IntType(64)
_signatures: dict[Any, Any] = {}  # by function and types of arguments


class _Library(JITCodeLibrary):  # type: ignore[misc]
    """One function, as it was lowered, and a list of the libraries that it calls."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """The function with all that it calls, each once."""
        found, whole = [self], self._final_module.clone()
        for library in found:
            for callee in dict.fromkeys(library._linking_libraries) if isinstance(library, _Library) else ():
                if callee not in found:
                    found.append(callee)
                    part = (
                        callee._final_module
                        if isinstance(callee, _Library)
                        else callee._get_module_for_linking()
                    )
                    whole.link_in(part, preserve=True)
        for function in whole.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = llvm.Linkage.linkonce_odr
        return whole


class _Typing:
    """Numba's typing context, but it remembers. Numba tries every template again for each sum and index."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, args: Any, kws: Any) -> Any:
        if kws or isinstance(function, types.Dispatcher):
            return self._context.resolve_function_type(function, args, kws)
        key = function, tuple(args)
        if _signatures.get(key) is None:
            _signatures[key] = self._context.resolve_function_type(function, args, kws)
        return _signatures[key]


class _Compiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            (PlainLowering if each is NativeLowering else each, why) for each, why in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        self.state.flags.no_compile, self.state.typingctx = True, _Typing(self.state.typingctx)
        self.state.library = _Library(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class _Dispatcher(CPUDispatcher):  # type: ignore[misc]
    def __init__(self, function: Any, inline: bool, owner: Any = None) -> None:
        # Numba's rewrites take long, and only `raise`, `assert` and `print` need them.
        needs = (
            each.opname == "RAISE_VARARGS" or each.argval == "print" for each in get_instructions(function)
        )
        options = {**_OPTIONS, "forceinline": inline, "no_rewrites": not any(needs)}
        super().__init__(function, {}, options, pipeline_class=_Compiler)
        self._owner = owner

    def get_call_template(self, args: Any, kws: Any) -> Any:
        # One version of each function, not one for each width of integer and each constant passed.
        plain = [types.int64 if isinstance(kind, types.Integer) else types.unliteral(kind) for kind in args]
        return super().get_call_template(plain, kws)

    def add_overload(self, result: Any) -> None:
        if self._owner:
            self._owner.compiled_digest = code_digest(self.py_func)
        if not self.targetoptions["forceinline"]:
            # Merged into its caller, a rare path would take registers from the usual one.
            result.library.get_function(result.fndesc.llvm_func_name).add_function_attribute("noinline")
        name = object()  # numba finds a function by its Python entry point, and these have none
        self.targetctx.insert_user_function(name, result.fndesc, [result.library])
        self.overloads[tuple(result.signature.args)] = result._replace(entry_point=name)


def function_type(owner: Any, inline: bool) -> Any:
    owner.dispatcher = _Dispatcher(owner.py_func, inline, owner)  # its type would not keep it alive
    return types.Dispatcher(owner.dispatcher)


def intrinsic_type(intrinsic: Any) -> Any:
    cpu_target.typing_context.refresh()
    return cpu_target.typing_context.resolve_value_type(intrinsic)


def call_and_catch(context: Any, builder: Any, callee: Any, signature: Any, values: Any) -> tuple[Any, Any]:
    """Emit a call. It gives the result, and 0 or the address of an exception."""
    status, result = context.call_conv.call_function(
        builder, callee, signature.return_type, signature.args, values
    )
    unknown = builder.select(status.is_error, _WORD(UNKNOWN_EXCEPTION), _WORD(0))
    return result, builder.select(status.is_user_exc, builder.ptrtoint(status.excinfoptr, _WORD), unknown)


def object_code(function: Any) -> tuple[bytes, bool]:
    """An object file for a function of one struct, and whether a process without numba can load it."""
    kinds = (struct_type(next(iter(get_type_hints(function).values()))),)
    collecting = gc.isenabled()
    gc.disable()  # the compiler makes millions of objects that last, and collecting would read them all
    try:
        with global_compiler_lock:
            (dispatcher := _Dispatcher(function, inline=True)).compile(kinds)
            module = _with_entry(dispatcher.overloads[kinds])
            return _assembled(module), _stands_alone(module)
    finally:
        if collecting:
            gc.enable()


def _with_entry(result: Any) -> Any:
    context, (struct,) = result.target_context, result.signature.args
    module = context.create_module(ENTRY)
    entry = ir.Function(module, ir.FunctionType(_WORD, [context.get_value_type(struct)]), ENTRY)
    builder, callee = (
        ir.IRBuilder(entry.append_basic_block()),
        context.declare_function(module, result.fndesc),
    )
    builder.ret(call_and_catch(context, builder, callee, result.signature, entry.args)[1])
    whole = llvm.parse_assembly(str(module))
    whole.link_in(result.library._get_module_for_linking())
    return whole


def _assembled(module: Any) -> bytes:
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != ENTRY:
            value.linkage = llvm.Linkage.internal
    machine = cpu_target.target_context.codegen()._tm
    # Loops here take a few turns, and never the same number. Unrolled or vectorised, they are slower.
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_unrolling = tuning.loop_vectorization = False
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    return bytes(machine.emit_object(module))


def _stands_alone(module: Any) -> bool:
    """The engine needs only the C library. A patch of it may call numba's helpers, or hold an address."""
    values, library = [*module.functions, *module.global_variables], ctypes.CDLL(None)
    needed = (each.name for each in values if each.is_declaration and not each.name.startswith("llvm."))
    holds_address = any(each.name.startswith("numba.dynamic.globals") for each in values)
    return not holds_address and all(hasattr(library, name) for name in needed)

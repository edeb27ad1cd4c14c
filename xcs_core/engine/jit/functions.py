"""How the engine's functions are compiled."""

import gc
from collections.abc import Callable
from typing import Any, TypeVar, cast, get_type_hints

import llvmlite.binding as llvm
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numba.core.typed_passes import NativeLowering

from xcs_core.engine.jit import cache_folder
from xcs_core.engine.jit.caching import DiskCache
from xcs_core.engine.jit.lowering import PlainLowering
from xcs_core.support.digests import code_digest

F = TypeVar("F", bound=Callable[..., Any])

# The engine allocates nothing, so it needs no reference counting (`_nrt`).
_OPTIONS = {
    "nopython": True,
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "no_rewrites": True,
}
_entry_points: list[Any] = []


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout  # the entry point's passes do all the rest


class _EntryLibrary(_Library):
    """An entry point with all that it calls."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                # LLVM may change how an internal function is called, so a user's operator must not find it.
                function.linkage, function.name = llvm.Linkage.internal, f"internal.{function.name}"
        # Loops here take a few turns, and never the same number. Unrolled or vectorised, they are slower.
        tuning = llvm.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_unrolling = tuning.loop_vectorization = False
        passes = llvm.create_pass_builder(self._codegen._tm, tuning)
        passes.getModulePassManager().run(self._final_module, passes)


class _InnerLibrary(_Library):
    """Code that is only ever linked into its callers, so only the entry point is optimised and assembled."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Compiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            (PlainLowering if each is NativeLowering else each, why) for each, why in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        state = self.state
        inner = state.flags.no_compile = state.flags.no_cpython_wrapper
        state.library = (_InnerLibrary if inner else _EntryLibrary)(
            state.targetctx.codegen(), function.__qualname__
        )
        state.library.enable_object_caching()
        collecting = gc.isenabled()
        gc.disable()  # the compiler makes millions of objects that last, and collecting would read them all
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()


class _InnerDispatcher(CPUDispatcher):  # type: ignore[misc]
    """Left to itself, numba builds each function's whole call tree again for each caller above it."""

    def __init__(self, function: Any, inline: bool) -> None:
        options = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": inline}
        super().__init__(function, {}, options, pipeline_class=_Compiler)

    def __call__(self, *arguments: Any) -> Any:
        """Python has no way into the compiled code, so it runs the source."""
        return self.py_func(*arguments)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        # One version of each function, not one for each width of integer and each constant passed.
        plain = [types.int64 if isinstance(kind, types.Integer) else types.unliteral(kind) for kind in args]
        return super().get_call_template(plain, kws)

    def add_overload(self, result: Any) -> None:
        self.compiled_digest = code_digest(self.py_func)
        if not self.targetoptions["forceinline"]:
            # Merged into its caller, a rare path would take registers from the usual one.
            result.library.get_function(result.fndesc.llvm_func_name).add_function_attribute("noinline")
        name = object()  # numba finds a function by its Python entry point, and these have none
        self.targetctx.insert_user_function(name, result.fndesc, [result.library])
        self.overloads[tuple(result.signature.args)] = result._replace(entry_point=name)


def compiled(function: F) -> F:
    """A function for compiled code to call. It is never inlined."""
    return cast(F, _InnerDispatcher(function, inline=False))


def inlined(function: F) -> F:
    """A small compiled function on a hot path."""
    return cast(F, _InnerDispatcher(function, inline=True))


def entry_point(function: F) -> F:
    """A function of one struct that Python calls. It is cached on disk, and runs without the GIL."""
    dispatcher = CPUDispatcher(function, {}, {**_OPTIONS, "nogil": True}, pipeline_class=_Compiler)
    dispatcher._cache = DiskCache(function, cache_folder())
    _entry_points.append(dispatcher)
    return cast(F, dispatcher)


def load_entry_points() -> None:
    """Compile or load the entry points imported so far."""
    for dispatcher in _entry_points:
        struct, *_ = get_type_hints(dispatcher.py_func).values()
        dispatcher.compile((struct._numba_type_,))

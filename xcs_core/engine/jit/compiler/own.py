"""Compiling a user's function apart from the engine, to be called by its address."""

import re
import warnings
from collections.abc import Callable, Iterator
from functools import wraps
from types import CellType, FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaWarning
from numba.extending import intrinsic, overload, overload_method

from worlds.support.errors import InputError
from xcs_core.engine.jit.compiler.checking import CheckingCompiler
from xcs_core.engine.jit.compiler.functions import call_and_catch
from xcs_core.engine.jit.compiler.structs import struct_type
from xcs_core.engine.jit.machine_code import UNKNOWN_EXCEPTION, exception_at
from xcs_core.engine.jit.structs import Struct
from xcs_core.operators.functions import own_function
from xcs_core.support.digests import names_in

F = TypeVar("F", bound=Callable[..., Any])

_WHAT_COMPILES = "An operator can use numbers, arrays, loops, math and most of numpy."
_WORDS = {types.Array: "an array", types.StringLiteral: "text", types.UnicodeType: "text"}
_UNCHECKED = frozenset(("flat", "ctypes", "as_strided", "carray", "farray", "from_buffer"))
_OPTIONS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


@intrinsic  # type: ignore[untyped-decorator]
def call_at(context: Any, address: Any, struct: Any, one: Any, other: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kinds, convention = signature.args[1:], context.call_conv
        callee = builder.inttoptr(values[0], convention.get_function_type(types.int64, kinds).as_pointer())
        result, raised = call_and_catch(context, builder, callee, types.int64(*kinds), values[1:])
        return context.make_tuple(builder, signature.return_type, [result, raised])

    return types.UniTuple(types.int64, 2)(types.int64, struct, types.int64, types.int64), emit


def exception_text(raised: int) -> str:
    if raised == UNKNOWN_EXCEPTION:
        return "an exception"
    kind, arguments = exception_at(raised)
    words = " ".join(argument for argument in arguments if isinstance(argument, str))
    return ": ".join(filter(None, [getattr(kind, "__name__", "an exception"), words]))


def apart(function: F) -> F:
    """A function that is compiled with an operator, and so may allocate and raise."""
    return cast(F, numba.njit(function, forceinline=True, **_OPTIONS))


def _held_functions(value: object, attributes: set[str]) -> Iterator[FunctionType]:
    """The user's functions that code with these attributes could take out of a module or a tuple."""
    if isinstance(value, ModuleType):
        used = attributes & vars(value).keys()
        value, attributes = tuple(vars(value)[name] for name in used), attributes - used
    if isinstance(value, tuple):
        for item in value:
            yield from filter(None, [own_function(item)])
            yield from _held_functions(item, attributes)


def guarded(function: FunctionType, callers: tuple[FunctionType, ...] = ()) -> Any:
    """A user's function and those that it calls, with every index and division checked."""
    if function in callers:
        raise InputError(f"{function.__name__} calls itself, and could overflow the stack. Use a loop.")
    names = set(names_in(function.__code__))
    if unchecked := _UNCHECKED & names:
        raise InputError(f"It uses {min(unchecked)}, which checks no bounds. Index the array itself.")

    def inner(value: Any) -> Any:
        for held in _held_functions(value, names):  # it may have been compiled already, with no checks
            raise InputError(
                f"It reaches {held.__name__} through a module or a tuple. Import it, and call it by its name."
            )
        helper = own_function(value)
        return guarded(helper, (*callers, function)) if helper else value

    scope = {name: inner(value) for name, value in function.__globals__.items()}
    cells = tuple(CellType(inner(cell.cell_contents)) for cell in function.__closure__ or ())
    twin = FunctionType(function.__code__, scope, function.__name__, function.__defaults__, cells)
    twin.__kwdefaults__ = function.__kwdefaults__
    return numba.njit(twin, boundscheck=True, pipeline_class=CheckingCompiler, forceinline=True, **_OPTIONS)


def method_of(struct: type[Struct]) -> Callable[[F], F]:
    """Lets an operator call the function as a method of the struct."""

    def register(function: F) -> F:
        @wraps(function)
        def choose(owner: Any, *arguments: Any, **options: Any) -> Any:
            return function if owner == struct_type(struct) else None

        overload_method(type(struct_type(struct)), function.__name__, strict=False)(choose)
        return function

    return register


def result_of(value: object, otherwise: float) -> float:
    """In compiled code: the number that an operator returned, or `otherwise` if it returned None."""
    raise NotImplementedError


class _NoNumberError(Exception):
    pass


@overload(result_of, strict=False)  # type: ignore[untyped-decorator]
def _result_of(value: Any, otherwise: Any) -> Any:
    if isinstance(value, types.NoneType):
        return lambda value, otherwise: float(otherwise)
    plain = value.type if isinstance(value, types.Optional) else value
    if not isinstance(plain, types.Integer | types.Float | types.Boolean):
        raise _NoNumberError(_WORDS.get(type(plain), f"a {plain}"))
    if plain is value:
        return lambda value, otherwise: 1.0 * value
    return lambda value, otherwise: float(otherwise) if value is None else 1.0 * value


def address_of(adaptor: Any, struct: type[Struct], duty: str) -> int:
    """Compile a function of a struct and two whole numbers. The caller must keep it alive."""
    kinds = struct_type(struct), types.int64, types.int64
    try:
        with global_compiler_lock, warnings.catch_warnings():
            warnings.simplefilter("ignore", NumbaWarning)
            adaptor.compile(types.int64(*kinds))
    except _NoNumberError as error:
        raise InputError(f"It returns {error}, but must {duty}.") from None
    except Exception as error:
        raise InputError(_cause(error)) from error
    compiled = adaptor.overloads[kinds]
    if re.search(r"numba_get_\w+_random_state", compiled.library.get_llvm_str()):
        raise InputError(
            "It uses random numbers that no seed fixes. Take the argument rng, and draw from it."
        )
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def _cause(error: Exception) -> str:
    """Numba's first complaint and the user's line, out of a message that runs to pages."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    lines = [line.strip() for line in text.splitlines() if line.strip() and "Failed in nopython" not in line]
    called = re.search(r">>> (.*)", text)
    cause = f"The compiler has no {called[1]}" if called else lines[0] if lines else type(error).__name__
    places = re.findall(r'File "([^"]+)", line (\d+)', text)
    ours = [(file, line) for file, line in places if not re.search(r"numba|xcs_core.engine|<operator>", file)]
    place = " (line {1} of {0})".format(*ours[0]) if ours else ""
    return f"{cause[:300].rstrip('.:')}{place}. {_WHAT_COMPILES}"

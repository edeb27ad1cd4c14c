"""The engine's functions. Numba is imported only if one of them is not in the cache."""

from collections.abc import Callable
from functools import cached_property, update_wrapper
from importlib import import_module
from threading import Lock
from typing import Any, TypeVar, cast

from xcs_core.engine.jit import cache_folder
from xcs_core.engine.jit.caching import CacheFile
from xcs_core.engine.jit.machine_code import MachineCode, exception_at

F = TypeVar("F", bound=Callable[..., Any])

_loading = Lock()


def _compiler(module: str = "functions") -> Any:
    return import_module(f"xcs_core.engine.jit.compiler.{module}")


class _Function:
    def __init__(self, function: Any, inline: bool) -> None:
        self.py_func, self._inline = function, inline
        update_wrapper(self, function)

    def __call__(self, *arguments: Any) -> Any:
        """Python has no way into the compiled code, so it runs the source."""
        return self.py_func(*arguments)

    @cached_property
    def _numba_type_(self) -> Any:
        """Numba asks for this when it meets a call to the function."""
        return _compiler().function_type(self, self._inline)


class _Instruction:
    def __init__(self, module: str, name: str) -> None:
        self._module, self.__name__ = module, name

    def __call__(self, *arguments: Any) -> Any:
        raise TypeError(f"Only compiled code can call {self.__name__}.")

    @cached_property
    def _numba_type_(self) -> Any:
        return _compiler().intrinsic_type(getattr(_compiler(self._module), self.__name__))


class _EntryPoint:
    def __init__(self, function: Any) -> None:
        self.py_func, self.was_compiled = function, False
        self._code: MachineCode | None = None
        update_wrapper(self, function)

    def load(self) -> MachineCode:
        with _loading:
            if self._code is None:
                file = CacheFile(self.py_func, cache_folder())
                if (code := file.read()) is None:
                    (code, stands_alone), self.was_compiled = _compiler().object_code(self.py_func), True
                    if stands_alone:
                        file.write(code)
                self._code = MachineCode(code)
            return self._code

    def __call__(self, struct: Any) -> None:
        if raised := (self._code or self.load()).call(struct._address):
            kind, arguments = exception_at(raised)
            raise kind(*arguments)


_entry_points: list[_EntryPoint] = []


def compiled(function: F) -> F:
    """A function for compiled code to call. It is never inlined."""
    return cast(F, _Function(function, inline=False))


def inlined(function: F) -> F:
    """A small compiled function on a hot path."""
    return cast(F, _Function(function, inline=True))


def instruction(module: str, name: str) -> Callable[..., Any]:
    """A function that has no Python source. That module of `compiler` emits its instructions."""
    return _Instruction(module, name)


def entry_point(function: F) -> F:
    """A function of one struct that Python calls. It is cached on disk, and runs without the GIL."""
    _entry_points.append(entry := _EntryPoint(function))
    return cast(F, entry)


def load_entry_points() -> None:
    """Compile or load the entry points imported so far."""
    for entry in _entry_points:
        entry.load()

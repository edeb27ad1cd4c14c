"""Loading and calling compiled code. That takes LLVM's linker, but not numba."""

import ctypes
import pickle
from typing import Any

# The one function in each object file. It takes a struct, and gives 0 or the address of an exception.
ENTRY = "entry"
UNKNOWN_EXCEPTION = -1
_PROTOTYPE = ctypes.CFUNCTYPE(ctypes.c_ssize_t, ctypes.c_void_p)  # such a call releases the GIL


class MachineCode:
    def __init__(self, object_code: bytes) -> None:
        import llvmlite.binding as llvm  # The workbench's first frame need not wait for it.

        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
        # The engine owns the code's memory. It has to begin with a module, which it need not assemble.
        self._engine = llvm.create_mcjit_compiler(nothing := llvm.parse_assembly(""), machine)
        self._engine.remove_module(nothing)
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(object_code))
        self._engine.finalize_object()
        self.call = _PROTOTYPE(self._engine.get_function_address(ENTRY))


class _Exception(ctypes.Structure):
    _fields_ = (("pickled", ctypes.c_void_p), ("size", ctypes.c_int32))


def exception_at(address: int) -> tuple[Any, tuple[Any, ...]]:
    """The class and the arguments of what compiled code raised."""
    if address == UNKNOWN_EXCEPTION:
        return RuntimeError, ()
    record = _Exception.from_address(address)
    kind, arguments, _ = pickle.loads(ctypes.string_at(record.pickled, record.size))
    return kind, arguments or ()

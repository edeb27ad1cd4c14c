"""Named fields that Python and compiled code share, passed between compiled functions as one pointer.

Numba's own containers cost too much here: a tuple of arrays is copied at each call, and a jitclass or
structref counts references atomically at each field that is read. A `Struct` is a row of 64-bit words:
its numbers, then the address and shape of each array. Python owns the memory, so nothing is counted.
"""

import array
import math
import mmap
from ctypes import c_ssize_t
from dataclasses import dataclass
from functools import cache
from struct import Struct as Packer
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Literal,
    Self,
    TypeAlias,
    TypeVar,
    get_args,
    get_origin,
    get_type_hints,
)

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray


@dataclass(frozen=True)
class Layout:
    """The element type and rank of an array field."""

    dtype: DTypeLike
    ndim: Literal[1, 2] = 1


T = TypeVar("T")
Fixed: TypeAlias = Annotated[T, "fixed"]  # compiled code never sets it, so may keep it in a register
Ints: TypeAlias = Annotated[NDArray[np.int64], Layout(np.int64)]
IntTable: TypeAlias = Annotated[NDArray[np.int64], Layout(np.int64, 2)]
Floats: TypeAlias = Annotated[NDArray[np.float64], Layout(np.float64)]
FloatTable: TypeAlias = Annotated[NDArray[np.float64], Layout(np.float64, 2)]
Flags: TypeAlias = Annotated[NDArray[np.bool_], Layout(np.bool_)]
FlagTable: TypeAlias = Annotated[NDArray[np.bool_], Layout(np.bool_, 2)]
# Unsigned, so that indexing by one needs no test for a negative index.
Slots: TypeAlias = Annotated[NDArray[np.uint32], Layout(np.uint32)]

_NUMBERS = (int, float, bool)
_FLOAT = Packer("d")
_assign = object.__setattr__  # past a struct's own guard


def address(values: NDArray[Any]) -> int:
    """Of its first item, as C's `PyArray_DATA` reads it. `ctypes.data` takes many times as long."""
    return c_ssize_t.from_address(id(values) + object.__basicsize__).value


def constant(values: ArrayLike, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """An array that checkpoints do not copy: it never changes, or another field owns its memory."""
    view = np.ascontiguousarray(values, dtype).view()
    view.setflags(write=False)
    return view


@cache
def empty(dtype: DTypeLike, ndim: int = 1) -> NDArray[Any]:
    """An array with no items, which all may share."""
    return np.zeros((0,) * ndim, dtype)


def sparse_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Zeros that take memory only where they are written. Thousands of populations leave most unwritten."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    # NumPy clears a small array by writing to it, and has the system's own zeros for a large one.
    if not 3 * mmap.PAGESIZE <= size < 2**20:
        return np.zeros(shape, dtype)
    return np.ndarray(shape, dtype, mmap.mmap(-1, size, access=mmap.ACCESS_COPY))


def line_aligned(length: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Zeros that begin on a cache line."""
    memory = sparse_zeros((length * dtype.itemsize + 64,), np.uint8)
    return np.ndarray(length, dtype, memory, -address(memory) % 64)


class StructField:
    """Where a field lies among its struct's words."""

    def __init__(self, offset: int, kind: Any, note: Any = None) -> None:
        self.offset, self.kind, self.is_number = offset, kind, kind in _NUMBERS
        self.fixed = note == "fixed" or not self.is_number
        self.layout = note if isinstance(note, Layout) else None
        self.dtype = np.dtype(self.layout.dtype) if self.layout else None

    def __str__(self) -> str:
        return f"array of {self.dtype} in {self.layout.ndim} dimensions" if self.layout else str(self.kind)

    def reader(self) -> property:
        """Reads a number. A traced step reads dozens, so each kind has its own shortest way."""
        offset = self.offset
        if self.kind is bool:
            return property(lambda struct: struct._ints[offset] != 0)
        if self.kind is float:
            return property(lambda struct: (struct._floats or struct._float_view())[offset])
        return property(lambda struct: struct._ints[offset])


class Struct:
    """Subclasses annotate their fields: numbers (0 unless given), arrays, structs, and tuples of structs."""

    # Its `__dict__` holds the fields that are not numbers. `set` replaces that, and never changes it.
    __slots__ = ("__dict__", "_address", "_floats", "_ints", "_members")
    _fields: ClassVar[dict[str, StructField]]
    _number_fields: ClassVar[dict[str, tuple[int, type]]]  # each one's offset and kind; they come first
    _part_fields: ClassVar[list[str]]  # those that hold structs
    _size: ClassVar[int]
    _ints: Any  # the words
    _floats: Any  # the same memory
    _address: int
    _members: Any  # the addresses of the structs in its tuple, of which it may have one

    def __init_subclass__(cls) -> None:
        hints = {
            name: get_args(hint) if get_origin(hint) is Annotated else (hint,)
            for name, hint in get_type_hints(cls, include_extras=True).items()
            if not name.startswith("_")
        }
        cls._fields, cls._number_fields, cls._size = {}, {}, 0
        for name, hint in sorted(hints.items(), key=lambda item: item[1][0] not in _NUMBERS):
            field = cls._fields[name] = StructField(cls._size, *hint)
            cls._size += 1 + (field.layout.ndim if field.layout else 0)
            if field.is_number:
                setattr(cls, name, field.reader())
                cls._number_fields[name] = field.offset, field.kind
        cls._part_fields = [name for name, each in cls._fields.items() if not (each.is_number or each.layout)]
        assert sum(get_origin(field.kind) is tuple for field in cls._fields.values()) <= 1

    def __init__(self, **values: Any) -> None:
        self._hold(array.array("q", [0]) * self._size)
        self.set(**values)
        if len(vars(self)) + len(self._number_fields) < len(self._fields):
            missing = [name for name in self._fields if not hasattr(self, name)]
            raise TypeError(f"{type(self).__name__} needs {missing}.")

    def _hold(self, words: Any) -> None:
        _assign(self, "_ints", words)
        _assign(self, "_address", words.buffer_info()[0])
        _assign(self, "_floats", None)

    def _float_view(self) -> Any:
        """It is made when first needed, since it takes more memory than most structs."""
        _assign(self, "_floats", memoryview(self._ints).cast("B").cast("d"))
        return self._floats

    def replaced(self, **values: Any) -> Self:
        """Another struct, which shares the arrays and structs that are not given. It must hold no tuple."""
        (twin := object.__new__(type(self)))._hold(self._ints[:])
        _assign(twin, "__dict__", vars(self).copy())
        twin.set(**values)
        return twin

    @classmethod
    def partial(cls, **values: Any) -> Self:
        """Arrays and structs that are not given are empty. Compiled code must not index those."""
        for name, field in cls._fields.items():
            if name not in values and field.layout:
                values[name] = empty(field.dtype, field.layout.ndim)
            elif name not in values and not field.is_number:
                values[name] = () if get_origin(field.kind) is tuple else field.kind.partial()
        return cls(**values)

    def _set_number(self, name: str, value: Any) -> None:
        try:
            offset, kind = self._number_fields[name]
        except KeyError:
            known = name in self._fields
            why = "must be replaced through `set`, for compiled code to see it" if known else "is no field"
            raise AttributeError(f"{type(self).__name__}.{name} {why}.") from None
        if kind is float:
            _FLOAT.pack_into(self._ints, 8 * offset, value)
        else:
            self._ints[offset] = value if type(value) is kind else kind(value)

    if not TYPE_CHECKING:  # or mypy would accept a misspelt name
        __setattr__ = _set_number

    def set(self, **values: Any) -> None:
        """Set any fields. Only numbers can also be set by assignment."""
        links: dict[str, Any] = {}
        words = self._ints
        for name, value in values.items():
            field = self._fields.get(name)
            if field is None or field.is_number:
                self._set_number(name, value)
                continue
            if layout := field.layout:
                if value.dtype != field.dtype or value.ndim != layout.ndim or not value.flags.c_contiguous:
                    raise TypeError(f"{type(self).__name__}.{name} must be an {field}.")
                words[field.offset] = address(value)
                words[field.offset + 1] = len(value)
                if layout.ndim == 2:
                    words[field.offset + 2] = value.shape[1]
            elif isinstance(value, tuple):
                _assign(self, "_members", array.array("q", [member._address for member in value]))
                words[field.offset] = self._members.buffer_info()[0]
            else:
                words[field.offset] = value._address
            if not links:
                _assign(self, "__dict__", links := vars(self).copy())
            links[name] = value

    def relink(self, links: dict[str, Any]) -> None:
        """Go back to the arrays and structs that it had when `vars` gave these."""
        self.set(**{name: link for name, link in links.items() if name in self._fields})
        _assign(self, "__dict__", links)

    def parts(self) -> list["Struct"]:
        """This struct and all that it holds, each once."""
        found: list[Struct] = [self]
        seen = set(found)
        for part in found:
            for name in part._part_fields:
                for item in link if isinstance(link := getattr(part, name), tuple) else (link,):
                    if item not in seen:
                        seen.add(item)
                        found.append(item)
        return found

    def mutable_arrays(self) -> dict[str, NDArray[Any]]:
        """The arrays that can change, and the numbers as one more."""
        links = vars(self) | {"_numbers": np.frombuffer(self._ints, np.int64, len(self._number_fields))}
        return {name: a for name, a in links.items() if isinstance(a, np.ndarray) and a.flags.writeable}

    def fill(self, arrays: dict[str, NDArray[Any]]) -> None:
        """Copy in what `mutable_arrays` gave, for this struct or for one like it."""
        own = self.mutable_arrays()
        for name, source in arrays.items():
            if name in own and own[name].shape == source.shape:
                own[name].view(np.uint8)[...] = source.view(np.uint8)
            else:
                self.set(**{name: source.copy()})

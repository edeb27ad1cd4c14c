"""A snapshot as JSON text: laid out for a person to read, and checked as it is read back."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any, TypeVar

import msgspec
import numpy as np
from msgspec import Struct

from worlds.support.errors import InputError
from worlds.support.text import plain
from xcs_core.snapshots.format import FORMAT, VERSION, RuleLines, SavedBeginning, SavedEdit, Snapshot, damaged

S = TypeVar("S", bound=Struct)


class _FormatAndVersion(Struct):
    format: Any = None
    version: Any = None


def encode(snapshot: Struct) -> Iterator[bytes]:
    """The file in pieces, so that it need never be whole in memory."""
    yield from _lay_out(snapshot, b"\n")
    yield b"\n"


def decode(data: bytes | str) -> Snapshot:
    return decode_as(data, Snapshot, FORMAT, "a snapshot")


def decode_as(data: bytes | str, kind: type[S], format: str, name: str) -> S:
    text = data.removeprefix(b"\xef\xbb\xbf") if isinstance(data, bytes) else data  # an editor's mark
    try:
        header = msgspec.json.decode(text, type=_FormatAndVersion)
        if header.format != format:
            raise InputError(f'This is not {name}: its "format" is not "{format}".')
        if header.version not in range(1, VERSION + 1):
            newer = isinstance(header.version, int) and header.version > VERSION
            fix = "a newer format. Upgrade xcs-workbench to open it" if newer else "an unknown format"
            raise InputError(f"This snapshot has version {plain(repr(header.version))[:20]}, {fix}.")
        return msgspec.json.decode(text, type=kind)
    except msgspec.ValidationError as error:
        raise damaged(re.sub(r"`\$\.?|`", "", str(error))[:300]) from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"This is not a whole snapshot in JSON: {str(error)[:200]}.") from None


def _entries(value: Any) -> dict[str, Any]:
    return msgspec.structs.asdict(value) if isinstance(value, Struct) else value


def _fits_a_line(value: Any) -> bool:
    if isinstance(value, SavedEdit | SavedBeginning):
        return True
    if isinstance(value, list | tuple):
        return not value or not isinstance(value[0], Struct | dict)
    if isinstance(value, Struct | dict):
        parts = _entries(value).values()
        nested = any(isinstance(part, Struct | dict) for part in parts)
        return not nested and not any(isinstance(part, list | np.ndarray) and len(part) > 8 for part in parts)
    return True


def _lay_out(value: Any, newline: bytes) -> Iterator[bytes]:
    """JSON with a line for each rule, state and series of numbers."""
    compact, inner = partial(msgspec.json.encode, enc_hook=np.ndarray.tolist), newline + b" "
    if isinstance(value, RuleLines):
        yield b"["
        for place, batch in enumerate(value.batches()):
            lines = msgspec.json.Encoder().encode_lines(batch)[:-1]
            yield b"," * (place > 0) + inner + lines.replace(b"\n", b"," + inner)
        yield newline + b"]"
    elif _fits_a_line(value):
        yield compact(value)
    elif isinstance(value, list | tuple) and isinstance(value[0], dict):
        yield b"[" + inner + (b"," + inner).join(map(compact, value)) + newline + b"]"
    elif isinstance(value, list | tuple):
        for place, item in enumerate(value):
            yield (b"," if place else b"[") + inner
            yield from _lay_out(item, inner)
        yield newline + b"]"
    else:
        for place, (key, item) in enumerate(_entries(value).items()):
            yield (b"," if place else b"{") + inner + compact(key) + b": "
            yield from _lay_out(item, inner)
        yield newline + b"}"

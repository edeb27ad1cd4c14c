import numba

from xcs_core.engine.jit import functions
from xcs_core.engine.jit.structs import Struct


class Box(Struct):
    number: int


def test_code_compiled_after_an_entry_point_can_call_its_inner_functions(tmp_path, monkeypatch):
    """As a user's operator does on the very first run, when the engine has just been compiled."""
    monkeypatch.setattr(functions, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(functions, "_entry_points", [])

    @functions.compiled
    def scaled(number, factor):
        return number * factor

    @functions.entry_point
    def tripled(box: Box):
        box.number = scaled(box.number, 3)

    tripled(box := Box(number=5))
    assert box.number == 15
    assert numba.njit(lambda number: scaled(number, 7))(5) == 35
    assert scaled(5, 2) == 10  # from Python

import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from xcs_core import Run
from xcs_core.engine import cache_folder, is_compiled, warm_up
from xcs_core.engine.jit import caching, functions as jit
from xcs_core.engine.jit.structs import Struct


class Counter(Struct):
    count: int


def tick(counter: Counter) -> None:
    counter.count += 1


@pytest.fixture
def compiles(monkeypatch):
    """Use a small entry point as a new process would, and say whether it had to be compiled."""

    def use(folder):
        monkeypatch.setattr(jit, "cache_folder", lambda: folder)
        monkeypatch.setattr(jit, "_entry_points", [])
        function, counter = jit.entry_point(tick), Counter()
        function(counter)
        assert counter.count == 1
        return function.was_compiled

    return use


@pytest.mark.parametrize("damage", [lambda data: data[:-40], lambda data: data[:99] + bytes(9) + data[108:]])
def test_a_damaged_cache_is_compiled_again_once(compiles, tmp_path, damage):
    folder = tmp_path / "missing" / "engine-1"
    assert (compiles(folder), compiles(folder)) == (True, False)
    (file,) = folder.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert (compiles(folder), compiles(folder)) == (True, False)


def test_a_cache_that_cannot_be_written_is_done_without(compiles, tmp_path):
    (tmp_path / "file").touch()
    assert all(compiles(tmp_path / "file" / "engine-1") for _ in range(2))


def test_only_engines_that_have_long_been_unused_are_removed(compiles, tmp_path):
    compiles(tmp_path / "engine-used")
    for name in ("engine-old", "other"):
        (tmp_path / name).mkdir()
    for folder in tmp_path.iterdir():
        os.utime(folder, (0, folder.stat().st_mtime - 2 * caching.KEPT_SECONDS))
    compiles(tmp_path / "engine-used")
    compiles(tmp_path / "engine-new")
    assert {folder.name for folder in tmp_path.iterdir()} == {"engine-used", "engine-new", "other"}


def test_warming_up_leaves_nothing_to_compile():
    warm_up()
    assert is_compiled()
    code = "import sys, xcs_core; r = xcs_core.Run('maze4'); r.step(); r.summary(); print(*sys.modules)"
    assert "numba" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


@pytest.mark.skipif(not numba.config.BOUNDSCHECK, reason="needs NUMBA_BOUNDSCHECK=1")
@pytest.mark.parametrize("name", ["chains", "next_in_chain", "accepts", "unmutated"])
def test_bounds_checks_reach_the_innermost_functions(name):
    run = Run("corridor:10")
    population = run.engine.members[0].population
    whole = getattr(population, name)
    population.set(**{name: whole[: 0 if name == "chains" else 1]})
    with pytest.raises(IndexError):
        run.run(500)


STRIDE = 1


def stride():
    return STRIDE


def long_stride():
    return 7


next_stride = None


def walk(counter: Counter) -> None:
    counter.count += next_stride()


def test_patched_code_is_neither_kept_as_the_stock_engine_nor_ignored(tmp_path, monkeypatch):
    def walked(inner):
        monkeypatch.setitem(globals(), "next_stride", inner)
        function, counter = jit.entry_point(walk), Counter()
        function(counter)
        return counter.count, function.was_compiled

    monkeypatch.setattr(jit, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(jit, "_entry_points", [])
    assert walked(jit.compiled(long_stride)) == (7, True)
    with monkeypatch.context() as patch:
        patch.setitem(globals(), "STRIDE", 3)
        assert walked(stale := jit.compiled(stride)) == (3, True)
    assert walked(stale) == (3, False)
    assert [walked(jit.compiled(stride)) for _ in range(2)] == [(1, True), (1, False)]


def test_a_patch_that_needs_numba_runs_and_is_not_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(jit, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(jit, "_entry_points", [])
    monkeypatch.setitem(globals(), "next_stride", numba.njit(lambda: 5 + int(np.random.random())))
    jit.entry_point(walk)(counter := Counter())
    assert (counter.count, list(tmp_path.iterdir())) == (5, [])


def test_an_engine_for_another_processor_does_not_count_as_compiled(monkeypatch):
    warm_up()
    monkeypatch.setattr("xcs_core.engine.cache_folder", jit.cache_folder.__wrapped__)
    assert is_compiled()
    monkeypatch.setattr("llvmlite.binding.get_host_cpu_name", lambda: "another")
    assert not is_compiled()


def test_the_cache_is_named_by_the_sources_as_they_were_imported(monkeypatch):
    """Or a notebook that outlives an upgrade would leave its old layouts in the new version's folder."""
    folder = cache_folder()
    monkeypatch.setattr("pathlib.Path.read_bytes", lambda path: b"edited since")
    assert jit.cache_folder.__wrapped__() == folder


def fussy(counter: Counter) -> None:
    if counter.count == 1:
        raise AssertionError  # which is what `assert` does, until pytest rewrites it
    if counter.count == 2:
        raise ValueError("two")


def chatty(counter: Counter) -> None:
    print("count", counter.count)


def test_engine_code_can_raise_assert_and_print(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(jit, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(jit, "_entry_points", [])
    for function in (jit.entry_point(fussy), jit.entry_point(fussy)):  # the second comes from the cache
        function(Counter())
        with pytest.raises(ValueError, match=r"^two$"):
            function(Counter(count=2))
        with pytest.raises(AssertionError):
            function(Counter(count=1))
    assert not function.was_compiled
    jit.entry_point(chatty)(Counter(count=4))
    assert capsys.readouterr().out == "count 4\n"
    assert len(list(tmp_path.iterdir())) == 1  # code that prints needs numba, and is not kept


def test_with_numbas_compiler_turned_off_the_error_says_so(tmp_path):
    settings = {"NUMBA_DISABLE_JIT": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "tui", "run", "corridor:3"]
    ended = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    assert ended.returncode and "xcsw: NUMBA_DISABLE_JIT is set" in ended.stderr

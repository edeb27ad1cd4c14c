"""The shape of the source: no import cycles, one meaning for each class name, and a light start."""

import ast
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = ("tui", "xcs_core", "worlds")


def test_no_modules_import_each_other():
    """Imports inside functions and under TYPE_CHECKING count too."""
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "xcs_core.run" in TopologicalSorter(imports).static_order()  # a CycleError lists the cycle


def test_no_public_class_name_is_used_twice():
    files = [file for package in PACKAGES for file in (ROOT / package).rglob("*.py")]
    statements = [statement for file in files for statement in ast.parse(file.read_bytes()).body]
    counts = Counter(statement.name for statement in statements if isinstance(statement, ast.ClassDef))
    assert counts["Run"] == 1
    assert [name for name, count in counts.items() if count > 1 and not name.startswith("_")] == []


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("tui.commands", {"numpy", "textual"}),
        ("tui.app", {"llvmlite", "scipy", "matplotlib"}),
        ("xcs_core.analysis", {"xcs_core.memory", "numba", "scipy"}),  # all that `xcsw solve` needs
    ],
)
def test_the_help_and_the_first_frame_wait_for_no_heavy_library(module, heavy):
    command = [sys.executable, "-c", f"import sys, {module}; print(*sys.modules)"]
    loaded = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout.split()
    assert heavy.isdisjoint(loaded)

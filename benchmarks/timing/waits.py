"""Starting, stepping from Python, and very large jobs, each in a process of its own.

`python -m benchmarks.timing.waits FOLDER [WORD...]` does each job in a checkout of release d938670 as well,
and can keep to the jobs with those words in their names.
"""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.figures import Figure, show

_HERE = Path(__file__).parents[2]
_START = "from xcs_core import Run; Run('corridor:10').step()"
_WRITE_RULES = """
import numpy as np
from xcs_core import Classifier, Run
from xcs_core.rule_files import rules_csv
from xcs_core.rules import Rules
generator, bits = np.random.default_rng(0), Run("maze4").world.bits
symbols = np.frombuffer(b"01#", "S1")[generator.integers(3, size=(1_010_000, bits))]
conditions = list(dict.fromkeys(symbols.view(f"S{bits}").ravel().astype(str).tolist()))[:1_000_000]
rules = Rules.of([Classifier(text, at % 8) for at, text in enumerate(conditions)], bits)
for name, most in (("prediction", 1000), ("error", 1), ("fitness", 1)):
    rules.table[name] = most * generator.random(len(rules))
open("rules.csv", "w").write(rules_csv(rules))
"""
_PRELOAD = """
from xcs_core import Run
from xcs_core.rule_files import read_rules
Run("maze4", population=read_rules("rules.csv")).save("run.json")
"""
_STEPS = """
import time, timeit
from xcs_core import Learner, Run
run, learner = Run("corridor:10"), Learner(6, 2)
run.run(3000)
for work in (run.step, lambda: learner.reward(1000 * learner.act("010011"), terminal=True)):
    print(1000 * min(timeit.repeat(work, timer=time.process_time, number=1000, repeat=30)))
"""
_GOING_BACK = """
import time, timeit
from xcs_core import Run, Timeline
from xcs_core.parameters import configure
timeline, waits = Timeline(Run("corridor:2000", agent="segmented")), []
for steps in (1_300_000, 900_000, 1_700_000, 500_000, 1_100_000):
    timeline.advance(steps=steps)
    waits.append(timeit.timeit(timeline.back, timer=time.process_time, number=1))
for edit in range(8):
    timeline.advance(steps=20_000)
    timeline.edit(parameters=configure(learning_rate=0.1 + edit / 100))
print(max(waits), next(int(line.split()[1]) / 1024 for line in open("/proc/self/status") if "VmRSS" in line))
"""


class Job(NamedTuple):
    name: str
    arguments: list[str]  # of Python
    target: str = ""  # for how many times better than the release it is
    repeats: int = 1  # The best counts.
    prints: dict[str, str] | None = None  # the figures that it measures itself, with their units
    compiles: bool = False


def _xcsw(command: str) -> list[str]:
    return ["-m", "tui", *command.split()]


_MILLION = "run maze4 --population rules.csv --trials 30 --save run.json --force --json"
_JOBS = (
    Job("First start, with compilation", ["-c", _START], "15 s", compiles=True),
    Job("A later start, from Python", ["-c", _START], "1 ×", 7),
    Job("A short start: xcsw run corridor:10 --trials 100", _xcsw("run corridor:10 --trials 100"), "1 ×", 7),
    Job("From Python", ["-c", _STEPS], "1 ×", 3, {"a traced step": "µs", "a trial of a Learner": "µs"}),
    Job("A million rules, preloaded and saved in Python", ["-c", _PRELOAD], "4 ×"),
    Job("A million rules through xcsw run, for 30 trials", _xcsw(_MILLION), "4 ×"),
    Job("A million rules, loaded", ["-c", "from xcs_core import Run; Run.load('run.json')"]),
    Job(
        "One segmented trial of corridor:20000",
        _xcsw("run corridor:20000 --agent segmented --trials 1"),
        "4 ×",
    ),
    Job(
        "400 populations",
        ["-c", _GOING_BACK],
        "4 ×",
        1,
        {"slowest first step back": "s", "held after 8 edits": "MB"},
    ),
)


def _cost(job: Job, root: Path, folder: Path) -> list[float]:
    """What it prints, or else its CPU seconds and peak megabytes."""
    # Each checkout has its bytecode, as it would once installed.
    environment = os.environ | {"PYTHONPATH": str(root), "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    environment["PYTHONDONTWRITEBYTECODE"] = ""
    if job.compiles:
        environment["NUMBA_CACHE_DIR"] = str(folder / "compiled")
    with (folder / "output").open("w+") as output:
        command = [sys.executable, *job.arguments]
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=output, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise subprocess.CalledProcessError(status, job.name)
        output.seek(0)
        if job.prints:
            return [float(word) for word in output.read().split()]
    return [usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)]


def _figures(job: Job, sides: list[tuple[Path, Path]]) -> Iterator[Figure]:
    turns = [[_cost(job, *side) for side in sides] for _ in range(job.repeats)]
    units = job.prints or {"time": "CPU s", "peak memory": "MB"}
    for place, (name, unit) in enumerate(units.items()):
        ours, *theirs = (min(turn[side][place] for turn in turns) for side in range(len(sides)))
        note = "".join(f"{each / ours:.2f} ×: the release takes {each:,.4g}" for each in theirs)
        yield Figure(f"{job.name}: {name}", ours, unit, "" if job.compiles and place else job.target, note)


def measure(release: Path | None = None, words: Sequence[str] = ()) -> Iterator[Figure]:
    jobs = [job for job in _JOBS if not words or any(word in job.name for word in words)]
    with TemporaryDirectory() as ours, TemporaryDirectory() as theirs:
        sides = [(_HERE, Path(ours)), *([(release, Path(theirs))] if release else [])]
        first = _WRITE_RULES if any("million" in job.name for job in jobs) else _START
        for side in sides:
            _cost(Job("Getting ready", ["-c", first]), *side)
            _cost(Job("Getting ready", _xcsw("run corridor:2 --trials 1")), *side)
        for job in jobs:
            yield from _figures(job, sides)


if __name__ == "__main__":
    if len(sys.argv) < 2 or not Path(sys.argv[1], "xcs_core").is_dir():
        sys.exit("Give the folder of a checkout of d938670, and then any words to keep to.")
    show("waits, beside the release's", measure(Path(sys.argv[1]).resolve(), sys.argv[2:]))

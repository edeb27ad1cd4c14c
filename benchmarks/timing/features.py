"""Each feature on a small and a large input, through Python, the command line and the workbench.

Times are CPU seconds, each in a new process. Only a command's include starting Python and the engine.
"""

import asyncio
import gc
import multiprocessing
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from benchmarks import _operators
from benchmarks._terminal import command_usage
from benchmarks._worlds import random_maze
from benchmarks.figures import Figure, cpu_seconds
from tests.tui.driving import answer, screen_text, settle, workbench
from worlds import load_world
from xcs_core import Run, Timeline
from xcs_core.analysis import diff, optimal_population
from xcs_core.spec import RunSpec
from xcs_core.studies import Study, compare, grid, sweep
from xcs_core.studies.continuations import what_if_removed

MAZES = {"7x7.txt": 7, "14x14.txt": 14, "40x40.txt": 40}
# Each is saved as NAME.json, and again a tenth later as NAME-later.json.
SNAPSHOTS = {
    "small": ("woods1,slip=0.2", "barry", 1000),
    "large": ("hanoi:7,slip=0.1,noise=6", "butz-wilson", 20),
}


class Job(NamedTuple):
    feature: str
    input: str
    python: Callable[[Any], object]  # given the snapshot's run, if there is one
    command: str
    keys: str  # a word that begins with = is typed into the open field
    snapshot: str = ""  # it is open before the clock starts
    changes: dict[str, Any] = {}  # noqa: RUF012 (it is never changed)


def _learning(feature: str, world: str, trials: int, **changes: Any) -> Job:
    """From the world's name to the diagnosis."""

    def learn(_: None) -> object:
        run = Run(world, **changes)
        run.run(trials)
        return run.summary()

    options = (
        f"--{name} {value}" if name in ("preset", "agent", "operators") else f"--set {name}={value}"
        for name, value in changes.items()
    )
    command = f"run {world} --trials {trials} {' '.join(options)}"
    return Job(feature, f"{world}, {trials:,} trials", learn, command, f"o ={world} T ={trials}", "", changes)


def _solving(world: str) -> Job:
    def solve(_: None) -> object:
        return Run(problem := load_world(world)).optimum.steps, optimal_population(problem, 0.71)

    return Job("Solving with memory", world, solve, f"solve {world}", f"o ={world}")


def _sweeping(world: str, trials: int) -> Job:
    def compared(_: None) -> object:
        settings = grid(world, {"agent": ["flat", "q-learning"]}, trials=trials)
        return compare(sweep(Study("sweep", settings, runs=10), "by-python", jobs=1))

    command = f"sweep {world} --vary agent=flat,q-learning --trials {trials} --jobs 1 --out by-command"
    return Job("A sweep of 20 runs, with its report", f"{world}, {trials:,} trials", compared, command, "")


def _commonest(run: Run) -> int:
    return max(run.rules(), key=lambda rule: rule.numerosity).id


def _edit_and_go_back(run: Run) -> None:
    timeline = Timeline(run)
    run.delete_rule(_commonest(run))
    timeline.step()
    timeline.back()


def _with_snapshot(name: str) -> Iterator[Job]:
    file, later = f"{name}.json", f"{name}-later.json"
    for feature, python, command, keys in (
        ("Opening and diagnosing", lambda _: Run.load(file).diagnose(), f"inspect {file}", f"o ={file}"),
        ("Saving", lambda run: run.save("saved.json"), "", "W s =saved-again.json"),
        (
            "Comparing two snapshots",
            lambda run: diff(Run.load(later).inspect(), run.inspect()),
            f"diff {later} {file}",
            f"3 c s ={later}",
        ),
        ("An edit, a step and a step back", _edit_and_go_back, "", "3 E d s b"),
        ("A family tree", lambda run: run.ancestors(_commonest(run)), "", "3 a"),
    ):
        yield Job(feature, name, python, command, keys, "" if feature.startswith("Opening") else file)


ADAPTIVE, LEARNT = {"preset": "adaptive"}, {"preset": "adaptive", "memory": "learnt"}
OWN = {"preset": "butz-wilson", "operators": _operators.__file__}
JOBS = [
    _learning("Regret and diagnosis", "gref1,slip=0.2", 1000),
    _learning("Regret and diagnosis", "hanoi:8,slip=0.1", 10),
    _learning("Q-learning", "maze6,slip=0.1", 1000, agent="q-learning"),
    _learning("Q-learning", "maze6,noise=12", 2000, agent="q-learning"),
    _learning("Adaptive, with chance", "woods1,slip=0.4", 1000, **ADAPTIVE),
    _learning("Adaptive, with chance", "hanoi:6,slip=0.2", 100, **ADAPTIVE),
    _learning("Adaptive, with noise bits", "gref1,noise=12", 1000, **ADAPTIVE),
    _learning("Adaptive, with noise bits", "four-rooms,slip=0.1,noise=120", 1000, **ADAPTIVE),
    _learning("Adaptive, with wide messages", "parity:3,noise=17", 10_000, **ADAPTIVE),
    _learning("Adaptive, with wide messages", "multiplexer:37,noise=63", 30_000, **ADAPTIVE),
    _learning("A register", "7x7.txt", 1000, preset="butz-wilson", memory="register"),
    _learning("A register", "14x14.txt", 300, preset="butz-wilson", memory="register"),
    _learning("Learnt memory", "7x7.txt", 1000, **LEARNT),
    _learning("Learnt memory", "14x14.txt", 1000, **LEARNT),
    _learning("Persistence", "corridor:12,alias=3", 1000, persistence=True),
    _learning("Persistence", "corridor:2000,alias=300", 100, persistence=True),
    _learning("Seven own operators", "gref1", 1000, **OWN),
    _learning("Seven own operators", "woods2", 10_000, **OWN),
    _learning("Discovery", "hanoi:3", 1000, agent="feudal"),
    _learning("Discovery", "corridor:400,slip=0.1,subgoals=0", 300, agent="feudal"),
    _solving("7x7.txt,slip=0.2"),
    _solving("40x40.txt"),
    _sweeping("gref1", 300),
    _sweeping("four-rooms,slip=0.1", 300),
    *sorted((job for name in SNAPSHOTS for job in _with_snapshot(name)), key=lambda job: job.feature),
    Job(
        "Thirty continuations",
        "small",
        lambda run: what_if_removed(run, _commonest(run)),
        "",
        "3 x",
        "small.json",
    ),
]


def _in_python(job: Job) -> float:
    return cpu_seconds(partial(job.python, job.snapshot and Run.load(job.snapshot)))


async def _press(pilot: Any, keys: str) -> None:
    for key in keys.split():
        await (answer(pilot, key[1:]) if key.startswith("=") else pilot.press(key))
        await settle(pilot)
    for worker in list(pilot.app.workers):
        if worker.node is pilot.app.screen:  # any other waits for this screen to close
            await worker.wait()
    await settle(pilot)
    errors = [notice.message for notice in pilot.app._notifications if notice.severity == "error"]
    assert not errors, f"{errors}\n{screen_text(pilot.app)}"


async def _in_workbench(job: Job) -> tuple[float, float]:
    """Until all is shown; and the most processor time that passed while a key would have had to wait."""
    gaps = [0.0]

    async def watch() -> None:
        while True:
            began = time.process_time()
            await asyncio.sleep(0.005)
            gaps.append(time.process_time() - began - 0.005)

    sys.setswitchinterval(0.001)  # as `launch` has them
    gc.set_threshold(10_000, 5, 20)
    setup = RunSpec.of(**{name: value for name, value in job.changes.items() if name != "operators"})
    async with workbench("example:tiny", (120, 40), setup, Path.cwd()) as pilot:
        if job.snapshot:
            await _press(pilot, f"o ={job.snapshot}")
        gc.freeze()
        began, watcher = time.process_time(), asyncio.create_task(watch())
        pilot.app.session.setup = RunSpec.of(**job.changes) if job.changes else pilot.app.session.setup
        await _press(pilot, job.keys)
        watcher.cancel()
        return time.process_time() - began, max(gaps)


def _timed(number: int, interface: str) -> Any:
    return _in_python(JOBS[number]) if interface == "python" else asyncio.run(_in_workbench(JOBS[number]))


def _write_inputs() -> None:
    for name, side in MAZES.items():
        Path(name).write_text(random_maze(side, seed=side))
    for name, (world, preset, trials) in SNAPSHOTS.items():
        run = Run(world, preset)
        for more, file in ((trials, f"{name}.json"), (trials // 10, f"{name}-later.json")):
            run.run(more)
            run.save(file)


def _apart(work: Callable[..., Any], *arguments: object) -> Any:
    """In a copy of this process, so that nothing that one job has solved or imported helps another."""
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply(work, arguments)


def _figure(number: int) -> Figure:
    job, others = JOBS[number], []
    with TemporaryDirectory(dir=".") as folder:
        for file in Path().glob("*.*"):
            Path(folder, file).hardlink_to(file)
        with chdir(folder):
            seconds = _apart(_timed, number, "python")
            if job.command:
                others.append(f"command {command_usage(job.command, Path())[0]:.2f} s")
            if job.keys:
                shown, wait = _apart(_timed, number, "workbench")
                others.append(f"workbench {shown:.2f} s, with a key's longest wait {1000 * wait:.0f} ms")
    return Figure(f"{job.feature}: {job.input}", seconds, "s in Python", note="; ".join(others))


def measure() -> Iterator[Figure]:
    with TemporaryDirectory() as folder, chdir(folder):
        _apart(_write_inputs)
        yield from map(_figure, range(len(JOBS)))

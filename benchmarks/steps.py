"""What a step costs as a chain grows, and beside release d938670: `python -m benchmarks.steps FOLDER`.

The two learn in short turns, so that a change in the machine's speed hits both. Neither's regret is read,
so the time to solve small policies is left out.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.figures import Figure, show

_HERE = Path(__file__).parents[1]
# It reads a job, or a number of trials to go on for, and answers with the run's steps and CPU seconds so far.
_WORKER = """
import json, sys, time
from xcs_core import Run
Run("corridor:5").run(100)
for request in map(json.loads, sys.stdin):
    if isinstance(request, int):
        began = time.process_time()
        run.run(request)
        seconds += time.process_time() - began
    else:
        run, seconds = Run(request[0], request[1], **request[2]), 0.0
    print(json.dumps([run.steps, seconds, run.seconds]), flush=True)
"""


class Job(NamedTuple):
    world: str
    preset: str
    trials: int
    seeds: int = 1
    turns: int = 1
    changes: dict[str, Any] | None = None


class Cost(NamedTuple):
    """Nanoseconds of CPU time a step."""

    whole: float  # of `Run.run`
    engine: float  # of its compiled part
    steps: int  # that these are the means of


# Nakata and Browne's settings.
_HAND_SET = {
    "population_size": 20_000,
    "learning_rate": 0.047,
    "error_threshold": 0.015,
    "subsumption_experience": 127,
    "wildcard_probability": 1.0,
    "mutation_rate": 0.01,
    "selection": "tournament",
    "action_set_subsumption": True,
    "update_order": "error-first",
}
_SPEED_UPS = (
    (Job("corridor:10", "butz-wilson", 5000, 20, 1, {"population_size": 800, "max_steps": 100}), 1),
    (Job("maze4", "butz-wilson", 2000, 20, 1, {"population_size": 3000, "max_steps": 50}), 1.5),
    (
        Job(
            "multiplexer:20",
            "butz-wilson",
            50_000,
            20,
            1,
            {"population_size": 2000, "wildcard_probability": 0.5},
        ),
        1.5,
    ),
    (Job("multiplexer:70", "butz-wilson", 1_250_000, 1, 125, _HAND_SET), 3),
    (Job("corridor:1000", "long-chain", 5000, 1, 250), 5),
)
_LENGTHS = (("long-chain", 23, 5000), ("long-chain", 100, 5000), ("adaptive", 500, 200))


def _ask(worker: subprocess.Popen[str], request: object) -> list[float]:
    assert worker.stdin and worker.stdout
    print(json.dumps(request), file=worker.stdin, flush=True)
    return list(json.loads(worker.stdout.readline()))


def costs(*sides: tuple[Path, Job]) -> list[Cost]:
    """Of each job in its checkout. They must have the same seeds and turns."""
    totals, first = [[0.0] * 3 for _ in sides], sides[0][1]
    with ExitStack() as stack:
        command, pipe = [sys.executable, "-c", _WORKER], subprocess.PIPE
        workers = [
            (
                stack.enter_context(
                    subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, text=True)
                ),
                job,
            )
            for folder, job in sides
        ]
        for seed in range(first.seeds):
            for worker, job in workers:
                _ask(worker, [job.world, job.preset, {"seed": seed, **(job.changes or {})}])
            for _ in range(first.turns):
                counts = [_ask(worker, job.trials // job.turns) for worker, job in workers]
            totals = [list(map(sum, zip(*pair, strict=True))) for pair in zip(totals, counts, strict=True)]
    return [Cost(1e9 * whole / steps, 1e9 * engine / steps, int(steps)) for steps, whole, engine in totals]


def speed_up(folder: Path, job: Job, target: float) -> Figure:
    # The release always averaged a child's estimates. With that set, both sides make the same run,
    # but for rounding and the draws of a tournament.
    as_released = job._replace(changes={**(job.changes or {}), "child_averaging": "always"})
    theirs, ours = costs((folder, job), (_HERE, as_released if job.preset == "butz-wilson" else job))
    engine = theirs.engine / ours.engine
    note = f"{ours.whole:,.0f} ns against {theirs.whole:,.0f}; the engine alone {engine:.2f} ×"
    if theirs.steps != ours.steps:
        note += f"; the runs differ, with {ours.steps:,} steps against {theirs.steps:,}"
    name = f"{job.preset}, {job.trials:,} trials of {job.world}"
    return Figure(name, theirs.whole / ours.whole, "×", f"≥ {target}", note)


def measure() -> Iterator[Figure]:
    for preset, length, trials in _LENGTHS:
        jobs = (Job(f"corridor:{each}", preset, trials, turns=50) for each in (length, 10 * length))
        short, long = (cost.whole for cost in costs(*((_HERE, job) for job in jobs)))
        name = f"{preset}: a step on corridor:{10 * length} over one on corridor:{length}"
        yield Figure(
            name, long / short, "×", "≤ 3", f"{long:,.0f} ns and {short:,.0f}, over {trials:,} trials"
        )


if __name__ == "__main__":
    if len(sys.argv) < 2 or not Path(sys.argv[1], "xcs_core").is_dir():
        sys.exit("Give the folder of a checkout of d938670, and then any worlds to keep to.")
    chosen = [(job, target) for job, target in _SPEED_UPS if job.world in sys.argv[2:] or not sys.argv[2:]]
    show("steps a second, over the release's", (speed_up(Path(sys.argv[1]), *each) for each in chosen))

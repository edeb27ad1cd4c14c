"""How soon `adaptive` solves one-step problems with wide messages, with nothing set."""

import statistics
from collections.abc import Iterator

from benchmarks._learning import SEEDS
from benchmarks.figures import Figure
from xcs_core import Run

# A world, the trials that are run, the trial by which it should be solved, and the seeds.
PROBLEMS = (
    ("multiplexer:37", 110_000, 110_000, SEEDS),
    ("multiplexer:70", 100_000, 600_000, SEEDS),
    ("multiplexer:135", 300_000, 2_500_000, SEEDS[:3]),
    ("parity:5,noise=25", 100_000, 600_000, SEEDS),
    ("carry:12", 100_000, 600_000, SEEDS),
    ("majority:11", 100_000, 600_000, SEEDS),
    # The search was tuned on these two with other numbers of random bits,
    ("count-ones:9,noise=91", 100_000, None, SEEDS),
    ("carry:12,noise=48", 100_000, None, SEEDS),
    # and on none of these.
    ("parity:7,noise=23", 100_000, None, SEEDS[:3]),
    ("majority:10,noise=50", 100_000, None, SEEDS[:3]),
    ("carry:14,noise=26", 100_000, None, SEEDS[:3]),
)


def _figure(world: str, trials: int, target: int | None, seeds: range, **changes: object) -> Figure:
    solved, regrets, seconds = [], [], []
    for seed in seeds:
        run = Run(world, "adaptive", seed=seed, **changes)
        run.run(trials)
        solved += [run.solved_at] * (run.solved_at is not None)
        regrets.append(run.performance().regret)
        seconds.append(run.seconds)
    when = f"from trial {statistics.median(solved):,.0f}, at the latest {max(solved):,}; " if solved else ""
    note = f"{when}worst regret {max(regrets):.4f}; {statistics.median(seconds):.1f} CPU s"
    name = f"{world}{' with no search' * bool(changes)}, {trials:,} trials"
    return Figure(name, len(solved), f"of {len(seeds)}", f"by {target:,}" if target else "", note)


def measure() -> Iterator[Figure]:
    for problem in PROBLEMS:
        yield _figure(*problem)
    for world in ("multiplexer:37", "parity:5,noise=25"):
        yield _figure(world, 110_000, None, SEEDS[:3], propose_rules=False)

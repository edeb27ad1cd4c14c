"""The training behind `run` and `resume`. If a signal stops it, the runs are saved."""

import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from tui.commands.common import CLAIMS
from tui.commands.common.options import at_least
from tui.commands.common.snapshots import learner_words
from tui.commands.common.stopping import Abandoned, abandoned_if
from tui.commands.printing.output import note, progress
from worlds.support.errors import InputError
from worlds.support.limits import require_within
from worlds.support.storage import SAVES, unused_paths
from xcs_core.parameters import MAX_COUNT

if TYPE_CHECKING:
    from xcs_core import Run
    from xcs_core.analysis import HealthSummary

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
SLICE_SECONDS = 0.1
CHECKPOINT_SECONDS = 30.0

Save = Annotated[
    Path | None, Parameter(metavar="FILE", help="Write a snapshot here, as it goes and at the end.")
]
CheckpointInterval = Annotated[
    float,
    at_least(0),
    Parameter(
        metavar="SECONDS", help="Time between snapshots, which go to saves/ without --save. 0 is never."
    ),
]


@dataclass
class TrainingJob:
    """One run to make, and what became of it."""

    start: Callable[[], "Run"]
    path: Path | None  # for its snapshot
    seed: int | None = None  # once it has begun
    trials_left: int = 0
    saved: bool = False  # whether the file holds the run as it ended
    title: str = ""
    summary: dict[str, Any] | None = None
    diagnosis: "HealthSummary | None" = None
    mark: str = ""  # of a regret that is not exact
    earnings: str = ""  # of the frozen policy, in words
    failure: InputError | None = None

    def __post_init__(self) -> None:
        self.may_replace = self.path is not None and self.path.exists()  # the user has agreed to that


class Training:
    """Runs each job for so many more trials, or until a signal asks it to stop."""

    def __init__(self, trials: int, checkpoint_seconds: float) -> None:
        require_within(trials, MAX_COUNT, "trials")
        self.trials, self.checkpoint_seconds = trials, checkpoint_seconds
        self.signal = 0

    def __call__(self, jobs: Sequence[TrainingJob], workers: int | None = 1) -> None:
        with self._catching_signals(), progress("Trials", self.trials * len(jobs)) as self._update:
            if len(jobs) == 1:
                self._train(jobs[0])
                return
            from xcs_core.studies.parallel import in_threads

            for _, result in in_threads(self._train, jobs, workers):
                if isinstance(result, Exception):
                    self.signal = signal.SIGTERM
                    raise result

    @contextmanager
    def _catching_signals(self) -> Iterator[None]:
        def stop(number: int, _frame: object) -> None:
            self.signal = number

        # Under nohup, a hangup is meant to be ignored.
        caught = [kind for kind in STOP_SIGNALS if signal.getsignal(kind) != signal.SIG_IGN]
        earlier = {kind: signal.signal(kind, stop) for kind in caught}
        try:
            yield
        finally:
            for kind, handler in earlier.items():
                signal.signal(kind, handler)

    def _train(self, job: TrainingJob) -> None:
        if self.signal:
            return
        try:
            with abandoned_if(lambda: self.signal):
                run = job.start()
        except Abandoned:
            return
        job.seed = run.seed
        goal, saved_at = run.trials + self.trials, time.monotonic()
        while run.trials < goal and not self.signal:
            before = run.trials
            run.run(goal - run.trials, seconds=SLICE_SECONDS)
            self._update(advance=run.trials - before)
            if 0 < self.checkpoint_seconds <= time.monotonic() - saved_at and run.trials < goal:
                self._checkpoint(job, run)
                saved_at = time.monotonic()
        job.trials_left = goal - run.trials
        if finished := bool(job.path or self.signal):
            self._finish(job, run)
        else:
            job.failure = None  # only checkpoints failed, and nobody asked for a file
        try:
            with abandoned_if(lambda: self.signal):
                _summarise(job, run)
        except (Abandoned, Exception) as error:
            job.summary = None
            if not finished:
                self._finish(job, run)
            if not isinstance(error, Abandoned):
                note(f"The summary failed{f', but the run is saved in {job.path}' * job.saved}.")
                raise

    def _checkpoint(self, job: TrainingJob, run: "Run") -> None:
        first = not job.saved and not job.failure
        try:
            self._save(job, run)
        except InputError as error:
            if not job.failure:
                note(f"No checkpoint was written, and the run goes on. {error}")
            job.failure = error
        else:
            if first:
                note(f"Checkpoints go to {job.path}, which `xcsw open` can read meanwhile.")

    def _finish(self, job: TrainingJob, run: "Run") -> None:
        """If the file that was asked for cannot be written, try saves/ before giving up."""
        job.saved, job.failure = False, None
        for path in dict.fromkeys([job.path, None]):
            job.path = path
            try:
                self._save(job, run)
            except InputError as error:
                job.failure = job.failure or error
            else:
                return

    def _save(self, job: TrainingJob, run: "Run") -> None:
        if job.path and not job.may_replace and job.path.exists():
            raise InputError(
                f"Something else has written {job.path} since the run began, so it is left as it is."
            )
        path = job.path or _claim_new_path(f"{run.world.name[:30]}-seed{run.seed}")
        run.save(path)
        job.path, job.saved, job.may_replace = path, True, True


def _summarise(job: TrainingJob, run: "Run") -> None:
    from xcs_core.evaluation.wording import earnings

    job.title, diagnosis = f"{run.world.name} with {', '.join(learner_words(run))}", run.diagnose()
    frozen = diagnosis.run.performance
    job.diagnosis, job.earnings, job.mark = diagnosis.summary, earnings(frozen), frozen.mark
    job.summary = run.summary(diagnosis)


def _claim_new_path(stem: str) -> Path:
    from worlds.support.claims import NameClaim, TakenError

    for path in unused_paths(SAVES, stem, ".json"):
        with suppress(TakenError):
            CLAIMS.enter_context(NameClaim.on(path))
            if not path.exists():
                break
    return path

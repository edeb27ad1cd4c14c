"""Going back in a run: restore the nearest checkpoint, and run forward from it."""

from bisect import bisect_right, insort
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, Protocol, runtime_checkable

from worlds.model import World
from worlds.support.errors import InputError
from xcs_core.debugging.breakpoints import Breakpoints, Hit
from xcs_core.debugging.checkpoints import Checkpoint
from xcs_core.debugging.pickling import reduce_whole
from xcs_core.debugging.step import Step
from xcs_core.editing.edits import Intervention, MadeEdit, Reconfigure as Reconfigure
from xcs_core.editing.replaying import SLICE, edited, fingerprint, from_seed, remade
from xcs_core.parameters import MAX_COUNT, Parameters
from xcs_core.run import Run
from xcs_core.runtime.budget import NEVER, Deadline
from xcs_core.support.arguments import of_type, whole_number
from xcs_core.support.interrupts import uninterrupted
from xcs_core.support.turns import TakesTurns

MEMORY = 96 * 2**20  # bytes of checkpoints and their earlier runs, unless the fewest take more
FEWEST_CHECKPOINTS, MOST_CHECKPOINTS = 3, 40
_LEAST_GAP = 0.015  # seconds of learning between checkpoints, and so of replay for a step back
_GAP_PER_COPY = 16  # a large run is copied less often, so that copying takes about a sixteenth of the time
_COPYING_SPEED, _SCANNING_SPEED = 7e9, 30e9  # bytes a second: of those that are kept, and of them all
_LOOK_BACK = 500  # after a long replay a checkpoint is kept so many steps before, to make steps back quick
_OTHER_RUN = (
    "Its seed and edits give another run. It was made by another version or on another kind of machine, "
    "or it had rules or changes that its snapshot does not list."
)


@runtime_checkable
class Edit(Protocol):
    """A script's own change to a run. Replay makes it again, so it must do the same each time."""

    def applied_to(self, run: Run) -> Run:
        """A new run at the same step. The given one must stay as it was, to be gone back to."""


class _Moment(NamedTuple):
    time: int
    edits: tuple[MadeEdit, ...]  # made by then
    run: Run
    checkpoint: Checkpoint


def _order(moment: _Moment) -> tuple[int, int]:
    return moment.time, len(moment.edits)


class Timeline(TakesTurns):
    """A run with its past. Going forward again repeats that past, edits and all, until a new edit."""

    def __init__(self, run: Run) -> None:
        self._run = of_type("A timeline's run", run, Run)
        ahead, run.past = run.past.ahead, replace(run.past, ahead=())
        # A run that has passed one of those edits without making it has left their future.
        self._gap, self._edits = _LEAST_GAP, run.edits + (ahead if ahead and ahead[0].time > run.time else ())
        self._moments: list[_Moment] = []  # in order; the first is never dropped
        self._watches: list[tuple[str, int, int]] = []
        self._last_step: Step | None = None
        self._first_fingerprint = fingerprint(run)
        self._unreplayable = ""  # why, once replay from the seed has failed
        self._replayable = run.time == 0 and not run.edits and run.past.beginning is not None
        self._keep_checkpoint()

    @property
    def run(self) -> Run:
        return self._run

    @property
    def earliest(self) -> int:
        """The earliest time that can be gone back to without a replay from the seed."""
        return self._moments[0].time

    @property
    def earliest_trial(self) -> int:
        return -(-self._moments[0].checkpoint.single_trials // 2)

    # Moving

    def advance(
        self,
        trials: int | None = None,
        *,
        steps: int | None = None,
        single_trials: int | None = None,
        seconds: float | None = None,
        breakpoints: Breakpoints | None = None,
    ) -> Hit | None:
        """As `Run.run`, but it keeps checkpoints on the way, and makes the edits that it comes to."""
        deadline, hit = Deadline.after(self.run.engine.clock, trials, steps, single_trials, seconds), None
        self._catch_up()
        while deadline.is_ahead_of(self.run.engine.clock):
            with uninterrupted():
                stint = min(max(self._gap - self._since_checkpoint, self._gap / 8), self._gap / 2)
                hit = self.run.run_until(deadline.no_later_than(self._next_edit, stint), breakpoints)
                self._after_moving()
            if hit or deadline.is_out_of_time:
                break
        return hit

    def step(self) -> Step:
        self._catch_up()
        with uninterrupted():
            self._last_step = self.run.step()
            self._after_moving()
        return self._last_step

    def explain(self) -> Step | None:
        """The step that was made last, made again with a trace. None at the earliest time."""
        now = self.run.time
        if now == self.earliest:
            return None
        if self._last_step is None or self._last_step.time != now:
            self.go_to(now)
        return self._last_step

    def back(self, steps: int = 1) -> None:
        """It stops at the beginning, or at a loaded run's save if replay does not give that run."""
        moment = max(self.run.time - whole_number("steps", steps), 0)
        if moment < self.earliest:
            with suppress(InputError):
                self._recover()
        self.go_to(max(moment, self.earliest))

    def go_to(self, moment: int) -> None:
        """Go to a time on the run's clock. The step before it is traced on the way."""
        moment = whole_number("The step", moment, high=max(self.run.time, MAX_COUNT))
        self._catch_up()
        if moment < self.earliest:
            self._recover()
        before = max(moment - 1, self.earliest)
        self._restore([each for each in self._moments if each.time <= before][-1])
        seconds = self.run.seconds
        self.advance(steps=max(before - _LOOK_BACK - self.run.time, 0))
        if self.run.seconds - seconds > _LEAST_GAP / 10:
            self._keep_checkpoint()
        self.advance(steps=before - self.run.time)
        if moment > before:
            self.step()

    def go_to_trial(self, trials: int) -> None:
        """Go to the moment when so many pairs of trials had just finished, past or to come."""
        trials = whole_number("The trial", trials, high=MAX_COUNT // 2)
        self._catch_up()
        if trials < self.earliest_trial:
            self._recover()
        earlier = [each for each in self._moments if each.checkpoint.single_trials < 2 * trials]
        self._restore([self._moments[0], *earlier][-1])
        self.advance(single_trials=2 * trials - self.run.single_trials)

    def recovering(self) -> Iterator[float]:
        """Replay from the seed to the earliest time, giving the share that is done after each slice.

        That past is taken on only if it ends in the very state that the timeline began with.
        """
        first = self._moments[0]
        if not (self._unreplayable or _order(first) == (0, 0)):
            try:
                replay = Timeline(from_seed(self.run))
                replay._edits = first.edits
                replay._watches = self._watches = [*self._watches, *_watched(self.run)]
                replay._restore(replay._moments[0])
                while replay.run.time < first.time:
                    replay.advance(steps=first.time - replay.run.time, seconds=SLICE)
                    yield replay.run.time / first.time
                if not fingerprint(replay.run).matches(self._first_fingerprint):
                    raise InputError(_OTHER_RUN)
                self._moments[:0] = [each for each in replay._moments if _order(each) < _order(first)]
                self._replayable = True
            except InputError as error:
                self._unreplayable = str(error)
        if self._unreplayable:
            reach = f"You can go back only as far as trial {self.earliest_trial:,}, step {self.earliest:,}."
            raise InputError(f"{reach} {self._unreplayable}")

    def _recover(self) -> None:
        for _ in self.recovering():
            pass

    # Editing

    @property
    def edits(self) -> tuple[MadeEdit, ...]:
        """Each edit, also those that have been gone back over."""
        self._catch_up()
        return self._edits

    @property
    def edits_ahead(self) -> tuple[MadeEdit, ...]:
        """Those that have been gone back over."""
        return self.edits[len(self.run.edits) :]

    def edit(
        self,
        edit: Intervention | Reconfigure | Edit | World | None = None,
        parameters: Parameters | None = None,
        *,
        world: World | None = None,
    ) -> None:
        """Make an edit, or change the world or the parameters. What had come after this step is forgotten."""
        if not isinstance(edit, Intervention | Reconfigure | Edit):
            edit = Reconfigure(world if edit is None else edit, parameters)
        elif world or parameters:
            raise InputError("Give an edit, or a world and parameters, but not both.")
        self._catch_up()
        later = edited(before := self.run, edit)
        with uninterrupted():
            self._run = later
            self._rewrite(later.edits)
            if later is not before:
                if self._replayable and FEWEST_CHECKPOINTS * self._moments[0].checkpoint.memory.size > MEMORY:
                    # A second run of this size is too much to hold, and replay can bring it back.
                    self._moments, self._first_fingerprint = [], fingerprint(later)
                self._keep_checkpoint()

    def undo(self) -> MadeEdit:
        """Forget the last edit. If it has been made, the run goes back to just before it."""
        if not (edits := self.edits):
            raise InputError("The run has had no edit.")
        if len(self._moments[0].edits) == len(edits):
            self._recover()
        with uninterrupted():
            made = len(self.run.edits) == len(edits)
            self._rewrite(edits[:-1])
            if made:
                self._restore([each for each in self._moments if each.time <= edits[-1].time][-1])
        if made:
            self.advance(steps=edits[-1].time - self.run.time)
        return edits[-1]

    def watch(self, condition: str, action: int, population: int = 0) -> None:
        """Watch a rule, now and in any past that is gone back to."""
        self._catch_up()
        with uninterrupted():
            self.run.watch(condition, action, population)
            self._watches.append((condition, action, population))
            self._keep_checkpoint()

    def set_aside(self) -> Run:
        """The run, with the edits that it has gone back over, for a later timeline. This one is done with."""
        self.run.past = replace(self.run.past, ahead=self.edits_ahead)
        return self.run

    def fork(self) -> Run:
        """A copy of the run as it would be set aside."""
        twin = self.run.copy()
        twin.past = replace(twin.past, ahead=self.edits_ahead)
        return twin

    def to_json(self) -> bytes:
        """A snapshot of the run as it would be set aside."""
        return b"".join(self.json_pieces())

    def json_pieces(self) -> Iterator[bytes]:
        """The same, as `Run.json_pieces` gives it."""
        with self.run._lock:
            past = self.run.past
            try:
                return self.set_aside().json_pieces()
            finally:
                self.run.past = past

    def __reduce__(self) -> tuple[Any, ...]:
        with self.run._lock:
            return reduce_whole(self)

    @property
    def _next_edit(self) -> int:
        made = len(self.run.edits)
        return self._edits[made].time if made < len(self._edits) else NEVER

    def _leads_here(self, time: int, edits: tuple[MadeEdit, ...]) -> bool:
        """Whether a run that has had these edits by that time is on this timeline."""
        ahead = self._edits[len(edits) : len(edits) + 1]
        return edits == self._edits[: len(edits)] and not (ahead and ahead[0].time < time)

    def _catch_up(self) -> None:
        """Take on any edits that were made on the run itself."""
        if not self._leads_here(self.run.time, self.run.edits):
            with uninterrupted():
                self._rewrite(self.run.edits)

    def _rewrite(self, edits: tuple[MadeEdit, ...]) -> None:
        if self._last_step and not (edits and edits[-1].time == self._last_step.time == self.run.time):
            self._last_step = None
        self._edits = edits
        self._moments = [each for each in self._moments if self._leads_here(each.time, each.edits)]
        if not self._moments:  # the run was restored to a checkpoint from before this timeline began
            self._first_fingerprint = fingerprint(self.run)
            self._keep_checkpoint()

    # Checkpoints

    def _restore(self, moment: _Moment) -> None:
        with uninterrupted():
            self._run = moment.run
            self.run.restore(moment.checkpoint)
            for watch in self._watches:
                with suppress(InputError):  # a hierarchy may not have had that population yet
                    self.run.watch(*watch)
            self._make_due_edits()

    def _make_due_edits(self) -> None:
        while self.run.time == self._next_edit:
            made = self._edits[len(self.run.edits)]
            kept = [each for each in self._moments if _order(each) == (made.time, len(self.run.edits) + 1)]
            if kept:
                self._restore(kept[0])
            else:
                self._run = remade(self.run, made)

    def _after_moving(self) -> None:
        self._make_due_edits()
        if self._since_checkpoint >= self._gap:
            self._keep_checkpoint()

    @property
    def _since_checkpoint(self) -> float:
        """Seconds of learning."""
        latest = self._moments[bisect_right(self._moments, (self.run.time, NEVER), key=_order) - 1]
        return self.run.seconds - float(latest.checkpoint.attributes["seconds"])

    def _keep_checkpoint(self) -> None:
        run = self.run
        with uninterrupted():
            self._moments = [each for each in self._moments if _order(each) != (run.time, len(run.edits))]
            while len(self._moments) >= FEWEST_CHECKPOINTS and not self._has_room:
                del self._moments[self._least_needed()]
            insort(self._moments, _Moment(run.time, run.edits, run, kept := run.checkpoint()), key=_order)
        seconds = kept.size / _COPYING_SPEED + kept.memory.size / _SCANNING_SPEED
        self._gap = max(_LEAST_GAP, _GAP_PER_COPY * seconds)

    @property
    def _has_room(self) -> bool:
        """For one more checkpoint."""
        runs = {
            id(each.run): each.checkpoint.memory.size for each in self._moments if each.run is not self.run
        }
        sizes = [each.checkpoint.size for each in self._moments]
        # The first is often small. Its place then goes to an older one, or the past would be a long replay.
        room = max(MEMORY, (FEWEST_CHECKPOINTS + 0.25) * sizes[-1])
        return len(sizes) < MOST_CHECKPOINTS and sum(sizes) + sizes[-1] + sum(runs.values()) <= room

    def _least_needed(self) -> int:
        """The checkpoint that leaves the smallest gap for its distance, so that gaps grow with age."""
        now, times = self.run.time, [each.time for each in self._moments]
        ends = [*times[2:], max(times[-1], now)]
        gaps = enumerate(zip(times, times[1:], ends, strict=False), start=1)
        nearest = bisect_right(times, now) - 1  # a step back from here will need it
        return min(
            (place == nearest, (end - start) / max(abs(now - at), 1), place)
            for place, (start, at, end) in gaps
        )[2]


def _watched(run: Run) -> list[tuple[str, int, int]]:
    """The rules that a user had watched before the run was saved."""
    return [
        (condition, action, number)
        for number, member in enumerate(run.engine.members)
        for condition, action in member.watches.watched(member.population.bits)[
            member.watches.fully_general :
        ]
    ]

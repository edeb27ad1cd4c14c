"""Finding a run's family trees, by making the run again with a recorder."""

from collections.abc import Iterator
from typing import Generic

from worlds.support.errors import InputError
from xcs_core.ancestry.family import Family
from xcs_core.ancestry.recording import Recorder
from xcs_core.ancestry.register import Fate, Register
from xcs_core.editing.replaying import SLICE, R, fingerprint, remade, starting_points


class FamilyTracer(Generic[R]):
    """It keeps its replay, so that a later question costs only the steps made since."""

    def __init__(self) -> None:
        self._replay: tuple[R, Recorder, int] | None = None  # with the step at which it began

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return FamilyTracer, ()

    def trace(self, run: R, population: int, wanted: int) -> Iterator[float | Family]:
        """The share of the replay that is done, again and again, and then the family."""
        kept, self._replay = self._replay, None
        goal, rules = fingerprint(run), run.rules(population)
        for twin, recorder, since in self._replays(run, kept, wanted):
            try:
                while twin.time < run.time or len(twin.edits) < len(run.edits):
                    twin = _go_on(twin, run, recorder)
                    yield (twin.time - since) / max(run.time - since, 1)
            except InputError:
                continue
            if not fingerprint(twin).matches(goal):
                continue
            register = recorder.register(population)
            register.reconcile(rules, Fate.DROPPED, run.time, run.trials)
            family = Family(register, since)
            if wanted in family or recorder.wanted == wanted:
                self._replay = twin, recorder, since
                yield family
                return
        register = Register(rules.conditions.bits)
        register.add(rules)
        yield Family(register, run.time)

    def _replays(
        self, run: R, kept: tuple[R, Recorder, int] | None, wanted: int
    ) -> Iterator[tuple[R, Recorder, int]]:
        if kept and kept[0].time <= run.time and kept[0].edits == run.edits[: len(kept[0].edits)]:
            yield kept
        for twin in starting_points(run):
            yield twin, Recorder(twin.engine, wanted), twin.time


def _go_on(twin: R, run: R, recorder: Recorder) -> R:
    """Make the run's next edit, or some of the steps before it."""
    ahead = run.edits[len(twin.edits) : len(twin.edits) + 1]
    if ahead and ahead[0].time <= twin.time:
        twin = remade(twin, ahead[0])
        recorder.follow(twin.engine)
    else:
        twin.after_slice = recorder.after_slice
        twin.run(steps=(ahead[0].time if ahead else run.time) - twin.time, seconds=SLICE)
    return twin

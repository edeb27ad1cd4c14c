"""All that the workbench knows: the world being edited, the run, and what is selected.

It lives on the interface's thread. A request returns at once, and `Change`s announce what came of it.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from tui.runner import FLAT_OUT, WATCHABLE, Runner, Speed, Stint
from tui.views import Change, KeptCurve, RunView, Setup
from tui.worker import Worker
from worlds.checks import require_runnable
from worlds.errors import InputError
from worlds.model import World
from xcs_core.breakpoints import Breakpoints, Hit
from xcs_core.rules import Classifier

if TYPE_CHECKING:
    from xcs_core import Run
    from xcs_core.analysis import Analysis
    from xcs_core.timeline import Timeline
    from xcs_core.views import PopulationView

MAX_KEPT = 4
FRAME = 0.1  # the least seconds between views of a moving run
SAMPLE = 1.0  # and between the steps sampled from it
ANALYSIS_REST = 4  # while running, analysis rests this many times as long as it worked


def _without_layout(world: World) -> World:
    return replace(world, name="", states=tuple(replace(state, position=None) for state in world.states))


class Session:
    def __init__(self, world: World, setup: Setup | None = None, path: Path | None = None) -> None:
        self.world = world
        self.path = path  # the world's own file, if it has one
        self.setup = setup or Setup()
        self.run: RunView | None = None  # None until the engine is ready, or while the world cannot run
        self.analysis: Analysis | None = None  # of the selected population; it may be older than `run`
        self.population = 0
        self.rule: Classifier | None = None
        self.kept: tuple[KeptCurve, ...] = ()
        self.speed = WATCHABLE
        self.breakpoints: Breakpoints | None = None
        self.stint: Stint | None = None
        self.hit: Hit | None = None  # why it last stopped
        self.rate = 0.0  # measured moves a second
        self.notice = ""  # what the user is waiting for
        self.earlier: Run | None = None  # the run that the present one replaced
        self.runner = Runner()

        self.listeners: list[Callable[[Change], None]] = []
        self.prepare: Callable[[Analysis], object] = lambda analysis: None
        self.report: Callable[[BaseException], None] = _raise
        self.frame_delay: Callable[[], float] = lambda: 0.0  # how long a slow line needs to catch up

        self._saved_world: World | None = world
        self._compared: tuple[World, World, bool] | None = None
        self._analyst = Worker("analysis")
        self._analysing = self._analysis_due = False
        self._tasks: set[asyncio.Task[None]] = set()

    # What is so

    @property
    def running(self) -> bool:
        return self.stint is not None

    @property
    def unsaved(self) -> bool:
        return self.world != self._saved_world

    @property
    def world_is_ahead(self) -> bool:
        """Whether the world was edited, in more than its layout, since the run last took it."""
        if self.run is None or self.run.world is self.world:
            return False
        edited, learnt = self.world, self.run.world
        if not (self._compared and self._compared[0] is edited and self._compared[1] is learnt):
            self._compared = edited, learnt, _without_layout(edited) != _without_layout(learnt)
        return self._compared[2]

    @property
    def stale(self) -> bool:
        """Whether the run has yet to take an edit of the world or of the setup."""
        return self.run is not None and (self.world_is_ahead or self.run.setup != self.setup)

    # The world and the setup

    def edit(self, world: World) -> None:
        """The run pauses, and the user is asked what becomes of it when they next move it."""
        self.world = world
        if self.running and self.world_is_ahead:
            self.pause()
        self.publish(Change.WORLD | Change.STATUS)

    def open_world(self, world: World, path: Path | None = None, *, unsaved: bool = False) -> None:
        """Another world altogether, with a new run if it can have one. Ask about unsaved edits first."""
        self._take_world(world, path, unsaved)
        try:
            require_runnable(world)
        except InputError:
            self.spawn(self._adopt(lambda: None))
        else:
            self.restart()

    def mark_saved(self, world: World, path: Path) -> None:
        self._saved_world, self.path = world, path
        self.publish(Change.WORLD | Change.STATUS)

    def _take_world(self, world: World, path: Path | None, unsaved: bool) -> None:
        self.world, self.path, self._saved_world = world, path, None if unsaved else world
        self.breakpoints = None  # they name the old world's states and bits
        self.publish(Change.WORLD | Change.OPENED | Change.STATUS)

    # Which run it is

    def restart(self, setup: Setup | None = None, *, go: bool = False) -> asyncio.Task[None]:
        """A new run of the edited world. The old one stays as `earlier`."""
        world, setup = self.world, setup or self.setup
        return self.spawn(self._adopt(lambda: setup.start(world), go=go))

    def open_run(self, make: Callable[[], Run]) -> asyncio.Task[None]:
        """Go over to another run and its world. `make` is called on the engine's thread."""

        async def work() -> None:
            await self._adopt(make)
            if self.run and self.run.world != self.world:
                self._take_world(self.run.world, None, unsaved=False)

        return self.spawn(work())

    def continue_run(self, setup: Setup | None = None) -> asyncio.Task[None]:
        """Let the run keep its populations in the edited world, with these parameters."""
        world, parameters = self.world, (setup or self.setup).parameters
        return self._move(lambda timeline: timeline.edit(world, parameters))

    async def _adopt(self, make: Callable[[], Run | None], go: bool = False) -> None:
        earlier = await self.runner.do(lambda: self.runner.adopt(make()))
        if earlier and earlier.time:
            self.earlier = earlier
        self.stint = self.hit = self.rule = self.analysis = None
        await self._refresh(Change.SELECTION | Change.ANALYSIS)
        if self.run:
            self.setup = self.run.setup
            self.publish(Change.STATUS)
            if go:
                self.go()

    # Moving the run

    def go(self, stint: Stint | None = None) -> None:
        """Run at the chosen speed until paused, or through the given stint."""
        self.stint, self.hit = stint or Stint(self.speed, self.breakpoints), None
        stint = self.stint
        self.runner.submit(lambda: self.runner.begin_stint(stint))
        self.spawn(self._follow(stint))
        self.publish(Change.STATUS)

    def run_trials(self, trials: int) -> None:
        self.go(Stint(FLAT_OUT, self.breakpoints, trials=trials))

    def pause(self) -> None:
        self.stint = None
        self.runner.submit(self.runner.end_stint)
        self.publish(Change.STATUS)

    def set_pace(self, speed: Speed, breakpoints: Breakpoints | None) -> None:
        self.speed, self.breakpoints = speed, breakpoints
        if self.stint and self.stint.trials is None and not self.stint.one_trial:
            self.go()
        self.publish(Change.STATUS)

    def step(self) -> asyncio.Task[None]:
        return self._move(lambda timeline: self.runner.step())

    def back(self) -> asyncio.Task[None]:
        return self._move(lambda timeline: timeline.back())

    def go_back_to(self, trial: int) -> asyncio.Task[None]:
        return self._move(lambda timeline: timeline.go_to_trial(trial))

    def _move(self, move: Callable[[Timeline], object]) -> asyncio.Task[None]:
        self.hit = None
        self.pause()
        moved = self.runner.submit(lambda: self.runner.timeline and move(self.runner.timeline))

        async def work() -> None:
            await asyncio.wrap_future(moved)
            before, stale = self.run, self.stale
            await self._refresh()
            if before and self.run and (before.setup, before.world) != (self.run.setup, self.run.world):
                # The move crossed an edit: the editor and the form show what now holds.
                self.setup = self.run.setup
                if not stale and self.world_is_ahead:
                    self.world = self.run.world
                self.publish(Change.WORLD | Change.STATUS)

        return self.spawn(work())

    async def _follow(self, stint: Stint) -> None:
        ended = asyncio.wrap_future(stint.ended)
        sampled, steps = monotonic(), self.run.steps if self.run else 0
        while True:
            await asyncio.wait([ended], timeout=max(FRAME, self.frame_delay()))
            if ended.done():
                break
            if self.frame_delay() > 0:
                continue
            sample = monotonic() - sampled >= SAMPLE
            if sample and self.run:
                self.rate = (self.run.steps - steps) / (monotonic() - sampled)
                sampled, steps = monotonic(), self.run.steps
            await self._refresh(sample=sample)
        if self.stint is stint:
            self.stint = None
        self.hit = ended.result()
        await self._refresh()

    # Selection

    def select_population(self, population: int) -> None:
        self.population, self.rule, self.analysis = population, None, None
        self.spawn(self._refresh(Change.SELECTION | Change.ANALYSIS))

    def select_rule(self, rule: Classifier | None) -> None:
        self.rule = rule
        self.publish(Change.SELECTION)

    def watch(self, rule: Classifier) -> None:
        """Record this rule's life history from now on."""
        population = self.population

        async def work() -> None:
            if timeline := self.runner.timeline:
                await self.runner.do(lambda: timeline.watch(rule.condition, rule.action, population))
                await self._refresh()

        self.spawn(work())

    def keep_curve(self) -> None:
        if (run := self.run) and run.trials:
            kept = KeptCurve(f"{run.world.name} {run.setup}", run.curve, run.optimal_steps)
            self.kept = (*(each for each in self.kept if each.label != kept.label), kept)[-MAX_KEPT:]
            self.publish(Change.CURVES)

    def drop_curves(self) -> None:
        self.kept = ()
        self.publish(Change.CURVES)

    # Views

    async def _refresh(self, also: Change = Change.NOTHING, sample: bool = False) -> None:
        self.run = await self.runner.do(lambda: self.runner.view(self.population, sample))
        self.population = self.run.population if self.run else 0
        self.publish(Change.RUN | Change.STATUS | also)
        self.reanalyse()

    def reanalyse(self) -> None:
        """Analyse the latest view. A pane calls this when its `prepare` comes to need more."""
        self._analysis_due = True
        if not self._analysing:
            self._analysing = True
            self.spawn(self._analyse())

    async def _analyse(self) -> None:
        try:
            while self._analysis_due and (run := self.run):
                self._analysis_due, began = False, monotonic()
                analysis = await self._analyst.do(lambda view=run.view: self._analysed(view))  # type: ignore[misc]
                if self.run and (self.run.serial, self.population) == (run.serial, run.population):
                    self.analysis = analysis
                    self.publish(Change.ANALYSIS)
                if self.stint:
                    rest = min(ANALYSIS_REST * (monotonic() - began), 3)
                    await asyncio.wait([asyncio.wrap_future(self.stint.ended)], timeout=rest)
        finally:
            self._analysing = False

    def _analysed(self, view: PopulationView) -> Analysis:
        from xcs_core.analysis import analyse

        analysis = self.analysis
        if analysis is None or analysis.view is not view:
            analysis = analyse(view)
        self.prepare(analysis)
        return analysis

    # Plumbing

    def publish(self, changes: Change) -> None:
        for listener in self.listeners:
            listener(changes)

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Start work that `settled` waits for. An InputError in it is shown to the user."""

        async def guarded() -> None:
            try:
                await work
            except Exception as error:
                self.report(error)

        task = asyncio.create_task(guarded())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def settled(self) -> None:
        """Wait until every request is done and shown. A run with no end must be paused first."""
        while self._tasks:
            await asyncio.gather(*self._tasks)
            await asyncio.sleep(0)

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        self.runner.submit(self.runner.end_stint)
        self.runner.close()
        self._analyst.close()


def _raise(error: BaseException) -> None:
    raise error

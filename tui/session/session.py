"""The workbench's state: the edited world, the latest view of the run, and what is selected in it.

It lives on the interface's thread. A request returns at once, and `Change`s announce what came of it.
"""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Awaitable, Callable
from pathlib import Path

import xcs_core
from tui.session.analyst import Analyst
from tui.session.bus import Outcome, TaskBus
from tui.session.compared import ComparedRun
from tui.session.document import Document
from tui.session.playback import Playback
from tui.session.replaced import ReplacedRun
from tui.session.runner import Runner
from tui.session.views import Change, KeptCurve, RunView
from worlds.checks import require_runnable
from worlds.model import World
from worlds.support.errors import InputError
from worlds.support.storage import write_atomically
from xcs_core.analysis import Analysis
from xcs_core.editing.edits import Intervention, Reconfigure
from xcs_core.rules import Classifier
from xcs_core.spec import RunSpec

MAX_KEPT = 4


class Session:
    def __init__(self, world: World, setup: RunSpec | None = None, path: Path | None = None) -> None:
        self.bus = TaskBus()
        self.document = Document(self.bus, world, path)
        self.runner = Runner()
        self.playback = Playback(self.bus, self.runner, self._refresh)
        self.analyst = Analyst(self.bus, self.runner, self.playback)
        self.run: RunView | None = None  # None until the engine is ready, or while the world cannot run
        self.rule: Classifier | None = None  # the selected one
        self.kept: tuple[KeptCurve, ...] = ()
        self.compared: ComparedRun | None = None  # A, which the panes show beside this run
        self._setup = setup or RunSpec()

    def close(self) -> None:
        self.bus.close()
        self.runner.submit(self.runner.stop)
        self.runner.close()
        self.analyst.thread.close()

    @property
    def world(self) -> World:
        return self.document.world

    @property
    def replaced(self) -> tuple[ReplacedRun, ...]:
        """Every run that another has taken the place of, the latest last."""
        return self.runner.replaced

    @property
    def analysis(self) -> Analysis | None:
        return self.analyst.analysis

    @property
    def population(self) -> int:
        return self.analyst.population

    @property
    def setup(self) -> RunSpec:
        """What a restart would run. Its world is always the edited one."""
        return dataclasses.replace(self._setup, world=self.world)

    @setup.setter
    def setup(self, setup: RunSpec) -> None:
        self._setup = setup
        self.bus.publish(Change.STATUS)

    @property
    def world_is_ahead(self) -> bool:
        """Whether the world was edited, in more than its layout, since the run last took it."""
        return self.run is not None and self.document.differs_from(self.run.world)

    # The world

    def edit(self, world: World) -> None:
        """The run pauses, and the user is asked what becomes of it when they next move it."""
        self.document.world = world
        if self.playback.running and self.world_is_ahead:
            self.playback.pause()
        self.bus.publish(Change.WORLD | Change.STATUS)

    def open_world(self, world: World, path: Path | None = None, *, unsaved: bool = False) -> Outcome:
        """Open another world, with a new run if it can have one. Ask about unsaved edits first."""
        self._replace_world(world, path, unsaved)
        return self.restart_if_runnable()

    def _replace_world(self, world: World, path: Path | None = None, unsaved: bool = False) -> None:
        self.playback.breakpoints = None  # they name the old world's states and bits
        is_akin = world.name.partition(":")[0] == self.world.name.partition(":")[0]
        self.kept, self.compared = tuple(each for each in self.kept if each.asked and is_akin), None
        self.document.open(world, path, unsaved)
        self.bus.publish(Change.WORLD | Change.OPENED | Change.STATUS | Change.CURVES)

    # Starting, opening and saving runs

    def restart(self, setup: RunSpec | None = None, *, go: bool = False, keep_curve: bool = False) -> Outcome:
        """Start a new run of the edited world. The old one joins `replaced`."""
        world, before = self.world, self.run

        def afterwards() -> None:
            if keep_curve:
                self.keep_curve(before)
            if go:
                self.playback.go()

        spec = dataclasses.replace(setup or self._setup, world=world)
        return self._replace_run(lambda: xcs_core.Run.of(spec), afterwards)

    def restart_if_runnable(self) -> Outcome:
        try:
            require_runnable(self.world)
        except InputError:
            return self._replace_run(lambda: None, lambda: None)
        return self.restart()

    def open_run(
        self, make: Callable[[], xcs_core.Run], keep_world: bool = False, reopened: ReplacedRun | None = None
    ) -> Outcome:
        """Switch to another run and its world. `make` is called on the engine's thread."""

        before, replaced = self.run, self.replaced

        def afterwards() -> None:
            run, kept, compared = self.run, self.kept, self.compared
            if run and run.world != self.world and not keep_world:
                self._replace_world(run.world)
            # A run is never compared with itself: it changes places with the one that it replaces.
            if run and (own := [each for each in kept if each.is_of(run)]):
                self.kept = tuple(each for each in kept if each not in own)
                self.keep_curve(before)
            if reopened and compared and compared.source is reopened:
                self.stop_comparing()
                if self.replaced and self.replaced[-1] not in replaced:
                    self.compare_with(self.replaced[-1])

        return self._replace_run(make, afterwards, reopened)

    async def continue_run(self, setup: RunSpec) -> bool:
        """Let the run keep its populations in the edited world, with these parameters."""
        return await self.edit_run(Reconfigure(self.world, setup.parameters))

    def edit_run(self, edit: Intervention | Reconfigure) -> Outcome:
        """This takes the place of any edits that lie ahead, so a branch that has those joins `replaced`."""

        def make(timeline: xcs_core.Timeline) -> None:
            branch = ReplacedRun.of(timeline.fork(), "with later edits") if timeline.edits_ahead else None
            timeline.edit(edit)
            if branch:
                self.runner.keep_latest(branch)

        return self.playback.move(make)

    async def save_run(self, path: Path) -> None:
        snapshot = await self.runner.do(lambda: self.runner.run.json_pieces())
        await self.bus.aside(lambda: write_atomically(path, snapshot))

    def _replace_run(
        self,
        make: Callable[[], xcs_core.Run | None],
        afterwards: Callable[[], None],
        reopened: ReplacedRun | None = None,
    ) -> Outcome:
        self.playback.pause()
        runner = self.runner

        def adopt() -> RunView | None:
            runner.adopt(make(), reopened)
            return runner.view(self.population, sample=False)

        adopted = runner.submit(adopt)

        async def work() -> None:
            view = await self.bus.wait_with_notice(adopted, "preparing the run…")
            self.playback.hit = self.rule = None
            self._show(view, Change.SELECTION | Change.ANALYSIS)
            afterwards()

        return self.bus.spawn(work())

    # Selection

    def select_population(self, population: int) -> Outcome:
        self.rule = None
        self.analyst.select(population)
        return self.bus.spawn(self._refresh(Change.SELECTION | Change.ANALYSIS))

    def select_rule(self, rule: Classifier | None) -> None:
        self.rule = rule
        self.bus.publish(Change.SELECTION)

    async def watch(self, rule: Classifier) -> None:
        """Record this rule's life history from now on."""
        population = self.population
        if timeline := self.runner.timeline:
            await self.runner.do(lambda: timeline.watch(rule.condition, rule.action, population))
            await self._refresh()

    def keep_curve(self, of: RunView | None = None, label: str = "") -> None:
        if (run := of or self.run) and run.trials:
            kept = KeptCurve.of(run, label, asked=of is None and not label)
            self.kept = (*(each for each in self.kept if each.label != kept.label), kept)[-MAX_KEPT:]
            self.bus.publish(Change.CURVES)

    def compare(self, making: Awaitable[ComparedRun]) -> Outcome:
        async def work() -> None:
            compared, name = await making, self.run.view.name if self.run else ""
            await self.analyst.thread.do(lambda: (compared.whole, compared.analysis(name)))
            self.compared = compared
            self.bus.publish(Change.CURVES | Change.ANALYSIS)

        return self.bus.spawn(work())

    def compare_with(self, earlier: ReplacedRun) -> Outcome:
        label = re.sub(r", trial \d+(,\d{3})*", "", earlier.label)  # the summaries give that
        return self.compare(self.bus.aside(lambda: ComparedRun(label, earlier.load(), earlier)))

    def stop_comparing(self) -> None:
        self.compared = None
        self.bus.publish(Change.CURVES | Change.ANALYSIS)

    def drop_curves(self) -> None:
        self.kept = ()
        self.bus.publish(Change.CURVES)

    # Views of the run

    async def _refresh(self, also: Change = Change.NOTHING, sample: bool = False) -> RunView | None:
        self._show(await self.runner.do(lambda: self.runner.view(self.population, sample)), also)
        return self.run

    def _show(self, run: RunView | None, also: Change) -> None:
        old, was_ahead, self.run = self.run, self.world_is_ahead, run
        if run and old:
            self.playback.carry_breakpoints(old, run)
            # When the run crosses an edit, either way, the editor follows unless it holds newer edits.
            if run.serial == old.serial and self.world_is_ahead and not was_ahead:
                self.document.world, also = run.world, also | Change.WORLD
        self._setup = run.setup if run else self._setup
        self.analyst.follow(run)
        self.bus.publish(Change.RUN | Change.STATUS | also)

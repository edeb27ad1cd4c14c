"""The main screen: as many panes as there is room for, between the status line and the hints."""

from functools import partial
from typing import Any, ClassVar

from rich.style import Style
from rich.text import Text
from textual import events, work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.color import Color
from textual.containers import Grid
from textual.dom import DOMNode
from textual.reactive import Reactive
from textual.screen import Screen
from textual.widget import Widget

from tui.dialogs import copying, saving
from tui.dialogs.basic import Choice, Choose
from tui.dialogs.comparing import choose_compared
from tui.dialogs.picker import Picker, matching
from tui.keys import command, declared, hinted, key_for, keys_of
from tui.panes.editor.pane import EditorPane
from tui.panes.inspector.pane import InspectorPane
from tui.panes.monitor.pane import MonitorPane
from tui.panes.pane import Pane
from tui.panes.stepping.pane import StepPane, StepText
from tui.screen.controls import CONTROL_BINDINGS, Controls
from tui.screen.status import StatusBar
from tui.session.session import Session
from tui.session.views import Change
from tui.terminal.app import lines_in
from tui.theme import palette
from tui.widgets.hints import Hints
from xcs_core.analysis import Analysis
from xcs_core.rules import Classifier

PANES: tuple[type[Pane], ...] = (EditorPane, MonitorPane, InspectorPane, StepPane)
ROOM_FOR_THREE, ROOM_FOR_FOUR = (116, 34), (150, 44)


class MainScreen(Screen[None]):
    AUTO_FOCUS = ""
    focused: Reactive[Widget | None] = Reactive(None, repaint=False)  # or each move of it repaints everything
    BINDINGS: ClassVar[list[BindingType]] = [
        command("view.editor", "1", "show('editor')", "Editor", "Draw the world, and watch the agent in it"),
        command("view.monitor", "2", "show('monitor')", "Monitor", "Learning curves and the diagnosis"),
        command("view.inspector", "3", "show('inspector')", "Inspector", "The population's rules"),
        command("view.step", "4", "show('step')", "Step view", "One step, explained"),
        hinted("view.zoom", "z", "zoom", "Zoom", "Give the focused pane the whole screen, or undo that"),
        command("view.dominant", "D", "dominant", "Dominant rules", "List the dominant classifiers"),
        command(
            "view.population",
            "P",
            "pick_population",
            "Population…",
            "Which population of a hierarchy the monitor and the inspector show",
        ),
        command(
            "view.compare",
            "vertical_line",
            "compare",
            "Side by side…",
            "Another run or a snapshot, beside this one in every pane",
        ),
        command("file.copy", "ctrl+y", "copy", "Copy…", "A rule, a table or the diagnosis, to the clipboard"),
        hinted("view.palette", "colon,ctrl+p", "palette", "Commands", "Search every command"),
        hinted("file.open", "o", "open", "Open…", "A named world, a world file, a maze or a snapshot"),
        hinted("file.save", "w", "save", "Save…", "The world, or the whole run as a snapshot"),
        command(
            "file.save_as",
            "W",
            "save(True)",
            "Save as…",
            "The world or a snapshot under a new name, the graph as DOT, or the screen as SVG",
        ),
        *CONTROL_BINDINGS,
        hinted(
            "run.what_if",
            "E",
            "what_if('menu')",
            "What if…",
            "Delete, edit, pin, add or ban rules; force an action, place the agent, freeze, fork, or undo",
        ),
    ]
    DEFAULT_CSS = """
    MainScreen #panes {
        grid-size: 2;
        grid-rows: 1fr;
        &.three { grid-rows: 3fr 5fr; }
        &.three.maze { grid-rows: 1fr 1fr; }
        &.three.drawing { grid-rows: 1fr 7; }
        & > .wide { column-span: 2; }
    }
    """

    def __init__(self, app: App[Any], session: Session) -> None:
        super().__init__()
        self.session, self._controls = session, Controls(app, session, self.reveal)
        self.panes = {kind.TITLE.lower(): kind(session) for kind in PANES}
        self.current = next(iter(self.panes))
        self._status, self._hints = StatusBar(session), Hints()
        self._zoomed = self._stepping = False
        self._visible_panes: list[Pane] = []
        self._titles: dict[Pane, Text] = {}
        self._offered = 0  # the serial of the last run for which long-chain was offered

    def compose(self) -> ComposeResult:
        yield self._status
        yield Grid(*self.panes.values(), id="panes")
        yield self._hints

    def on_mount(self) -> None:
        self.session.bus.listeners.append(self._forward_changes)
        self.session.analyst.prepare = self._prepare
        self.action_show(self.current)

    def on_unmount(self) -> None:
        self.session.bus.listeners.remove(self._forward_changes)

    # What is shown

    def _has_room(self, room: tuple[int, int]) -> bool:
        return self.app.size.width >= room[0] and self.app.size.height >= room[1]

    def _arrange(self) -> None:
        if self._zoomed or not self._has_room(ROOM_FOR_THREE):
            names = wide = [self.current]
        elif self._has_room(ROOM_FOR_FOUR):
            names, wide = list(self.panes), []
        elif self._stepping:
            names = wide = ["editor", "step"]
        else:
            names, wide = ["editor", "monitor", "inspector"], ["editor"]
        self.query_one("#panes").set_class(len(names) in (2, 3), "three")
        self._share_height()
        for name, pane in self.panes.items():
            pane.display = name in names
            pane.set_class(name in wide, "wide")
        before, self._visible_panes = self._visible_panes, [self.panes[name] for name in names]
        self._draw_borders()
        if self._visible_panes != before:
            self._forward_changes(Change.NOTHING)
            self.session.analyst.request()

    def _share_height(self) -> None:
        """Until the run moves, the panes under the editor have nothing to show for this world."""
        run = self.session.run
        is_drawing = self.current == "editor" and (run is None or not run.time or self.session.world_is_ahead)
        self.query_one("#panes").set_class(is_drawing, "drawing").set_class(
            bool(self.session.world.grid), "maze"
        )

    def _draw_borders(self) -> None:
        # By hand: a :focus-within rule would restyle and lay out the whole screen at each change of pane.
        for pane in self._visible_panes:
            edge = self.app.theme_variables["border" if pane.id == self.current else "border-blurred"]
            if pane.styles.border_top != ("round", Color.parse(edge)):
                pane.styles.border = ("round", edge)
            title = self._title(pane)
            if title != self._titles.get(pane):
                pane.border_title, self._titles[pane] = title, title

    def _title(self, pane: Pane) -> Text:
        """The last pane's title also holds the tabs of those that are hidden."""
        colours, tabs = palette(self.app), []
        for each in self.panes.values():
            label, look = f"{key_for(self.app, f'view.{each.id}')} {each.TITLE}", colours.muted
            if each.id == self.current:
                alone = len(self._visible_panes) == 1
                label = f" {label} " if alone else label
                look = colours.accent + Style(bold=True, reverse=alone)
            if each is pane or (not each.display and pane is self._visible_panes[-1]):
                look += Style(meta={"@click": f"screen.show({each.id!r})"})
                tabs.append(Text.assemble((label, look)))
        return Text("  ").join(tabs)

    def _forward_changes(self, changes: Change) -> None:
        if changes & (Change.STATUS | Change.THEME):
            self._status.redraw()
        if Change.THEME in changes:
            self._hints.redraw()
            self._draw_borders()
        if changes & (Change.RUN | Change.WORLD):
            self._share_height()
        if Change.STOPPED in changes:
            self.reveal("step")
        if changes & (Change.ANALYSIS | Change.FINDINGS):
            self._offer_long_chain()
        for pane in self.panes.values():
            pane.receive(changes)

    def _prepare(self, analysis: Analysis) -> object:
        if compared := self.session.compared:
            compared.analysis(analysis.view.name)
        return analysis.dominated and analysis.summary, [
            pane.prepare(analysis) for pane in self._visible_panes
        ]

    def _offer_long_chain(self) -> None:
        run, analysis, findings = self.session.run, self.session.analysis, self.session.analyst.findings
        if run is None or self._offered == run.serial:
            return
        if analysis and analysis.dominated:
            findings = [analysis.summary, *findings]
        if run.territory:  # a manager with no choice, or a population with no ground, can lose no value
            movers = {run.population_names[at] for at in run.territory.movers(run.world.live)}
            findings = [each for each in findings if each.name in movers]
        if collapsed := next((each for each in findings if each.costly and each.health == "collapsed"), None):
            self._offered = run.serial
            if self.panes["monitor"].display:
                return  # its diagnosis makes the same offer
            find, rerun = key_for(self.app, "view.dominant"), key_for(self.app, "setup.long_chain")
            offer = f"{find}  shows the rule"
            if collapsed.advice and not collapsed.advice.only_longer:
                offer += f"\n{rerun}  reruns with {collapsed.advice.label}, and compares the curves"
            where = f" {collapsed.name}" if len(run.population_names) > 1 else ""
            self.notify(offer, title=f"A fully general rule dominates{where}", severity="warning", timeout=8)

    def on_resize(self) -> None:
        self._arrange()

    def on_screen_resume(self) -> None:
        self._arrange()  # the terminal may have been resized under a dialog

    def on_descendant_focus(self) -> None:
        for name, pane in self.panes.items():
            if self.focused and pane in self.focused.ancestors_with_self:
                self.current = name
        self._draw_borders()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        for name, pane in self.panes.items():
            if event.widget is pane and name != self.current:
                self.action_show(name)

    def action_show(self, name: str) -> None:
        self.current = name
        if name != "editor":
            self._stepping = name == "step"
        self._arrange()
        pane = self.panes[name]
        if not (self.focused and pane in self.focused.ancestors_with_self):
            pane.take_focus()
        self._hints.redraw()

    def reveal(self, name: str) -> None:
        if not self.panes[name].display:
            self.action_show(name)

    def action_zoom(self) -> None:
        self._zoomed = not self._zoomed
        self._arrange()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "zoom" or self._has_room(ROOM_FOR_THREE)

    def action_dominant(self) -> None:
        self.app.clear_notifications()  # the offer has been taken up
        session, worst = self.session, self.session.analyst.worst
        if worst is not None and not (session.analysis and session.analysis.dominant):
            session.select_population(worst)
        self.action_show("inspector")
        self.query_one(InspectorPane).action_dominant()

    @work
    async def action_pick_population(self) -> None:
        run = self.session.run
        if run is None or len(run.population_names) == 1:
            self.notify(
                f"Flat XCS has one population. {key_for(self.app, 'setup.agent')} picks another agent."
            )
            return
        choices = [Choice(place, name) for place, name in enumerate(run.population_names)]
        place = await self.app.push_screen_wait(Choose("Population", choices, current=run.population))
        if place is not None:
            self.session.select_population(place)

    # Rules

    @work
    async def action_what_if(self, command: str) -> None:
        from tui.whatif.menu import Subject, WhatIf

        session, inspector = self.session, self.query_one(InspectorPane)
        rule, listed = session.rule, list[int]()
        if self.current == "inspector":
            rule, listed = inspector.tabs.rule, inspector.listed_ids
        elif self.current == "step" and (place := self.query_one(StepPane).text.cursor.place):
            rule = place.rule
            if place.population != session.population:
                await session.select_population(place.population)
        if session.playback.running:
            await session.playback.move(lambda timeline: None)
        if (run := session.run) is None:
            self.notify("There is no run yet.")
            return
        state = (self.query_one(EditorPane).editor.state or run.world.states[run.state]).id
        await getattr(WhatIf(self.app, session, run, Subject(rule, listed, state), self), command)()

    @work
    async def inspect_rule(self, rule: Classifier, population: int) -> None:
        if population != self.session.population:
            await self.session.select_population(population)
        self.action_show("inspector")
        self.query_one(InspectorPane).open_rule(rule)

    def show_in_step(self, rule: Classifier) -> None:
        self.action_show("step")
        self.query_one(StepPane).text.point_at(rule)
        self.session.bus.publish(Change.STATUS)

    def on_step_text_chosen(self, event: StepText.Chosen) -> None:
        self.inspect_rule(event.rule, event.population)

    # Commands and files

    def action_control(self, method: str, *arguments: object) -> None:
        if coroutine := getattr(self._controls, method)(*arguments):
            self.run_worker(coroutine)

    def commands(self, pane: Pane) -> list[tuple[DOMNode, Binding]]:
        """A pane's named bindings, each with the part of the pane that it belongs to."""
        parts = pane.walk_children(DOMNode, with_self=True)
        return [(part, binding) for part in parts for binding in declared([type(part)]).values()]

    @work
    async def action_palette(self) -> None:

        owners = (self, self.app)
        commands: list[tuple[str, DOMNode, Binding]]
        commands = [("", node, binding) for node in owners for binding in declared([type(node)]).values()]
        for name, pane in self.panes.items():
            own = {
                binding.id: (name, part, binding)
                for part, binding in self.commands(pane)
                if all(node.display for node in part.ancestors_with_self if pane in node.ancestors)
            }
            commands += own.values()
        choices = [
            Choice(
                (name, node, binding),
                f"{self.panes[name].TITLE}: {binding.description}" if name else binding.description,
                keys_of(self.app, binding)[0],
                binding.tooltip,
            )
            for name, node, binding in commands
        ]
        picker = Picker("Commands", partial(matching, choices), "What do you want to do?")
        if chosen := await self.app.push_screen_wait(picker):
            name, node, binding = chosen
            if name:
                self.action_show(name)
            if not await self.app.run_action(binding.action, node):
                self.notify(f"“{binding.description}” does not apply just now.")

    @work
    async def action_compare(self) -> None:
        if await choose_compared(self.app, self.session):
            self.reveal("monitor")

    @work
    async def action_copy(self) -> None:
        pane = self.panes[self.current]
        await copying.copy(self.app, self.session, pane.copyable(), lines_in(self, pane.content_region))

    def action_open(self) -> None:
        self.run_worker(saving.open_file(self.app, self.session))

    def action_save(self, rename: bool = False) -> None:
        self.run_worker(saving.save(self.app, self.session, rename))

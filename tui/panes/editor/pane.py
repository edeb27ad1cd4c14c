"""The editor pane. It runs the keys' commands, follows the session, and has the world checked."""

import asyncio
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import BindingType

from tui.panes.editor import menus
from tui.panes.editor.commands import WorldCommands
from tui.panes.editor.keys import EDITS, OTHERS, PAINTS
from tui.panes.editor.navigation import Navigation
from tui.panes.editor.overlays import Overlay
from tui.panes.editor.painting import Painter
from tui.panes.editor.pictures.neighbourhood import is_dense
from tui.panes.editor.state import EditorState, find_flaws
from tui.panes.editor.view import WorldView
from tui.panes.pane import Pane
from tui.session.analyst import CoalescedTask
from tui.session.session import Session
from tui.session.views import Change
from worlds.support.errors import InputError
from xcs_core.analysis import Analysis

LARGE = 300  # states; a larger world is drawn before it is checked
CHECK_DELAY = 0.08  # seconds
SHOWN = Change.OPENED | Change.RUN | Change.THEME | Change.SELECTION


class EditorPane(Pane):
    TITLE = "Editor"
    HELP = (
        "The cursor moves over states and the empty places beside them. ▸ is a start, ◆ a subgoal, "
        "a double frame a terminal and ● the agent. An edge is labelled with its actions, and an action with "
        "no edge stays in place. Drag a state onto another to connect them, or to an empty place to move it. "
        "In a maze a drag, or Shift and an arrow, paints on with what is under the cursor. "
        "While segments are discovered, a dotted frame or ? is a state that the agent has not met. "
        "◇ is a fork, where the top of Feudal XCS chooses between rival routes. "
        "A double click edits, and a right click lists the edits."
    )
    BINDINGS: ClassVar[list[BindingType]] = [*EDITS, *PAINTS, *OTHERS]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.editor = EditorState(session)
        self.view = WorldView(self.editor, self.action_command, self.action_menu)
        self._owners = WorldCommands(self.view), Navigation(self.view), Painter(self.editor), self.editor
        self._checks = CoalescedTask(session.bus, session.playback, self._check)
        self._prepared: Analysis | None = None
        self._compared = session.compared
        self._moment = (0, 0)  # the run and its time, when last shown

    def compose(self) -> ComposeResult:
        yield self.view

    def action_command(self, name: str, arguments: tuple[object, ...] = ()) -> None:
        owner = next(each for each in self._owners if hasattr(each, name))
        with self._reporting():
            if dialog := getattr(owner, name)(*arguments):
                self._await_dialog(dialog)

    @work
    async def _await_dialog(self, dialog: Awaitable[None]) -> None:
        with self._reporting():
            await dialog

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """Show the cursor after a command and, if it was refused, the reason."""
        self.editor.notice = ""
        try:
            yield
        except InputError as error:
            self.editor.notice = str(error)
        self.view.show_cursor()

    @work
    async def action_menu(self) -> None:
        if action := await menus.edit_action(self.app, self.editor.world):
            await self.run_action(action)

    def action_overlay(self, by: int) -> None:
        view, overlays = self.view, list(Overlay)
        view.overlay = overlays[(overlays.index(view.overlay) + by) % len(overlays)]
        view.analysis, self.editor.notice = None, ""
        self.session.analyst.request()
        view.redraw()

    def prepare(self, analysis: Analysis) -> object:
        if not self.view.overlay.needs_coverage:
            return None
        self._prepared = analysis
        return analysis.coverage

    def update_view(self, changes: Change) -> None:
        editor, view, session = self.editor, self.view, self.session
        from_elsewhere = editor.session_world is not session.world
        if Change.OPENED in changes:
            editor.reset()
            view.to_reveal, view.neighbourhood = editor.cursor, is_dense(editor.world)
        elif from_elsewhere:
            editor.follow_session()
        if self._compared is not session.compared:
            self._compared = session.compared
            if session.compared:
                view.overlay = Overlay.POLICY
                session.analyst.request()
        if Change.WORLD in changes:
            self._checks.request()
        if changes & (Change.WORLD | Change.THEME):
            self.border_subtitle = view.legend.summary()
        if session.analysis in (self._prepared, None):
            view.analysis = session.analysis
        if (run := session.run) and view.is_watchable and not session.world_is_ahead:
            # After many trials the agent only waits at an end, which is no reason to leave the cursor.
            has_jumped = self._moment[0] != run.serial or abs(run.time - self._moment[1]) > 1
            waits = has_jumped and run.world.states[run.state].terminal and not session.playback.hit
            if run.time and not waits and self._moment != (run.serial, run.time) and not editor.pending:
                view.to_reveal = editor.layout.cell[run.world.states[run.state].id]
                if view.neighbourhood:
                    editor.go(view.to_reveal)
            self._moment = run.serial, run.time
        if (
            from_elsewhere
            or changes & SHOWN
            or (Change.ANALYSIS in changes and view.overlay is not Overlay.NONE)
        ):
            view.redraw()

    async def _check(self) -> float:
        """Checks run in another thread, so that an edit shows at once in a world of any size."""
        if len(self.editor.world.states) > LARGE:
            await asyncio.sleep(CHECK_DELAY)
        world = self.editor.world
        found = await self.session.bus.aside(
            partial(find_flaws, world, self.session.setup.parameters.discount)
        )
        if world is self.editor.world and found != self.editor.flaws and self.is_attached:
            self.editor.flaws = found
            self.border_subtitle = self.view.legend.summary()
            self.view.redraw()
        return 0

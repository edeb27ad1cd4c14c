"""The workbench as a Textual app: the session, the main screen, the themes, and how it ends."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from threading import Event
from time import monotonic
from typing import ClassVar

from textual import work
from textual.binding import BindingType
from textual.notifications import SeverityLevel
from textual.screen import ModalScreen, Screen

import xcs_core
from tui.dialogs.help import Help
from tui.dialogs.recovery import offer_back
from tui.dialogs.saving import may_drop_edits
from tui.keys import command, declared, hinted
from tui.screen.main import MainScreen
from tui.session.autosave import INTERVAL, Autosave, claim_orphan
from tui.session.bus import reraise
from tui.session.compiling import load_engine
from tui.session.session import Session
from tui.session.views import Change
from tui.settings import UserSettings
from tui.terminal.app import TerminalApp
from tui.terminal.ascii import has_only_ascii
from tui.theme import PALETTES, THEMES
from worlds.support.errors import InputError
from worlds.support.text import plain
from xcs_core.engine import is_compiled

READING_TIME = {"information": 0.7, "warning": 1, "error": 3}  # seconds, after which any key clears a notice


class Workbench(TerminalApp[InputError | None]):
    """It ends with the error, if the snapshot that it was to open is broken."""

    TITLE = "XCS Workbench"
    ENABLE_COMMAND_PALETTE = ALLOW_SELECT = False
    NOTIFICATION_TIMEOUT = 4
    BINDINGS: ClassVar[list[BindingType]] = [
        command(
            "view.theme", "ctrl+t", "next_theme", "Theme", "Dark, light, or the terminal's own 16 colours"
        ),
        command("view.redraw", "ctrl+l", "redraw", "Redraw", "Paint the whole screen afresh"),
        hinted("view.help", "question_mark", "help", "Help", "About the focused pane, and every key"),
        hinted("view.quit", "q,ctrl+c", "quit", "Quit", "It asks first if the world has unsaved edits"),
    ]
    CSS = """
    Toast { width: 56; max-width: 90%; padding: 0 1; background: $panel; }
    Toast:ansi { border: round $accent; }
    """

    def __init__(
        self, session: Session, settings: UserSettings, snapshot: Path | None = None, warning: str = ""
    ) -> None:
        super().__init__(has_only_ascii() if settings.ascii is None else settings.ascii)
        self.session, self.autosave = session, Autosave(session)
        self.quit_by_user = False
        self.on_engine_loaded: Callable[[], object] = lambda: None
        self._first_frame = Event()  # importing the engine any sooner would delay it
        self._notices_read_at = 0.0  # when the user will have read all that are shown
        self._snapshot, self._warning, self.keymap = snapshot, warning, settings.keymap
        self.animation_level = "none"
        for theme in THEMES:
            self.register_theme(theme)
        few_colours = self.no_color or self.console.color_system in (None, "standard")
        self.theme = (
            "terminal" if self.no_color else settings.theme or ("terminal" if few_colours else "dark")
        )
        self.main_screen = MainScreen(self, session)

    def get_default_screen(self) -> Screen[None]:
        return self.main_screen

    def on_load(self) -> None:
        session, snapshot = self.session, self._snapshot
        session.bus.report, session.playback.frame_delay = self._report, self.frame_delay
        session.bus.notice = "loading the engine…"
        # Every later request queues behind these jobs.
        for job in (self._first_frame.wait, load_engine, self.on_engine_loaded):
            session.runner.submit(job)
        self._opening = (
            session.open_run(lambda: xcs_core.Run.load(snapshot))
            if snapshot
            else session.restart_if_runnable()
        )

    def on_mount(self) -> None:
        self.set_keymap(self.keymap)

    def on_ready(self) -> None:
        if self.session.bus.notice and not is_compiled():  # asking loads LLVM, so the first frame comes first
            self.session.bus.notice = "compiling once, for 10 to 15 s…"
            self.session.bus.publish(Change.STATUS)
        self._first_frame.set()
        if self._warning:
            self.notify(self._warning, severity="warning", timeout=60)
        self.set_interval(INTERVAL, lambda: self.session.bus.spawn(self.autosave.tick()))
        if orphan := claim_orphan():
            self.run_worker(offer_back(self, self.autosave, orphan))

    def before_key(self) -> None:
        if 0 < self._notices_read_at < monotonic():
            self._notices_read_at = 0.0
            self.clear_notifications()

    def _report(self, error: BaseException) -> None:
        if not isinstance(error, InputError):
            self.call_later(reraise, error)
        elif self._snapshot and asyncio.current_task() is self._opening:
            self.exit(error)
        else:
            self.notify(str(error), severity="error", timeout=10)

    def notify(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout: float | None = None,
        markup: bool = False,
    ) -> None:
        """Messages quote users' names and files, so none is read as markup."""
        self._notices_read_at = max(self._notices_read_at, monotonic() + READING_TIME[severity])
        text = "\n".join(map(plain, message.split("\n")))
        super().notify(text, title=plain(title), severity=severity, timeout=timeout, markup=False)

    # Keys that hold on every screen

    def action_next_theme(self) -> None:
        if not self.no_color:
            names = list(PALETTES)
            self.theme = names[(names.index(self.theme) + 1) % len(names)]
            self.session.bus.publish(Change.THEME)

    def action_help(self) -> None:
        screen, main_screen = self.screen, self.main_screen
        bindings = declared([type(screen), type(self)])
        if screen is main_screen:
            pane = main_screen.panes[main_screen.current]
            bindings |= {binding.id or "": binding for _, binding in main_screen.commands(pane)}
            self.push_screen(Help(pane.TITLE, pane.HELP, bindings.values()))
        else:
            bindings |= declared(map(type, screen.walk_children()))
            self.push_screen(Help(screen.title or self.TITLE, screen.HELP or "", bindings.values()))

    async def action_quit(self) -> None:
        if not isinstance(self.screen, ModalScreen) or not self.session.document.unsaved:
            self._quit()

    @work(exclusive=True, group="quit")
    async def _quit(self) -> None:
        if await may_drop_edits(self, self.session):
            self.quit_by_user = True
            self.exit()

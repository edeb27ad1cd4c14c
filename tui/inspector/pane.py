"""The inspector: tabs of tables over the selected population, with a filter and a detail view."""

from collections.abc import Iterable
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container
from textual.widgets import Input

from tui.inspector.changes import ChangeSheet
from tui.inspector.coverage import CoverageSheet
from tui.inspector.filters import FilterBar, filter_help, filter_menu
from tui.inspector.histories import HistorySheet
from tui.inspector.rules import DominantSheet, RuleSheet
from tui.inspector.sheet import Sheet
from tui.keys import command, hinted
from tui.pane import Pane
from tui.saving import export
from tui.session import Session
from tui.views import Change
from tui.widgets.page import Block, Page
from tui.widgets.populations import PopulationTabs
from tui.widgets.table import Table
from tui.widgets.tabs import Tabs
from worlds.text import plain
from xcs_core.analysis import Analysis
from xcs_core.analysis.tables import to_csv

WIDE = 130  # from this width, the detail has room beside the table


class InspectorPane(Pane):
    TITLE = "Inspector"
    HELP = (
        "Rules lists the population, with a verdict on each rule from the world's exact payoffs. Coverage "
        "sets the prediction for each state and action beside the truth. Dominant has the over-general rules "
        "that control their action sets, Histories the lives of watched rules, and Changes the difference "
        "from a snapshot. The left and right arrows, or a click on a heading, sort."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        hinted("inspector.back", "escape", "back", "Back", "Close the detail, or clear the filter"),
        command("inspector.let_go", "escape", "let_go", "Let go", "Free the cursor from its rule"),
        hinted("inspector.next_rule", "right", "follow(1)", "Next rule", "In the detail view"),
        command("inspector.previous_rule", "left", "follow(-1)", "Previous rule"),
        hinted("inspector.filter", "slash", "filter", "Filter", "By state, pattern, verdict or any column"),
        hinted("inspector.next", "v", "turn(1)", "View", "The next tab"),
        command("inspector.previous", "V", "turn(-1)", "Previous view"),
        hinted("inspector.next_population", "]", "population(1)", "Next population"),
        command("inspector.previous_population", "[", "population(-1)", "Previous population"),
        hinted("inspector.dominant", "d", "dominant", "Dominant", "The dominant classifiers"),
        hinted("inspector.watch", "m", "watch_rule", "Watch", "Record this rule's life history"),
        hinted("inspector.compare", "c", "compare", "Compare…", "With a snapshot, or with this moment"),
        hinted("inspector.export", "e", "export", "Export…", "The rows of this view, as CSV"),
        hinted("inspector.filters", "F", "filter_menu", "Filters…", "[M], [A] and other common ones"),
    ]
    DEFAULT_CSS = """
    InspectorPane {
        & > Container { height: 1fr; }
        Page { height: 4; border-top: solid $border-blurred; }
        &.short Table { height: 5; }
        &.short Page, &.open Page { height: 1fr; }
        &.open Page { border-top: none; }
        &.typing Page { height: 9; }
        &.beside > Container { layout: horizontal; }
        &.beside Page { width: 64; height: 1fr; border-top: none; border-left: solid $border-blurred; }
    }
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._rules, self._coverage = RuleSheet(session), CoverageSheet(session)
        self._dominant, self._changes = DominantSheet(session), ChangeSheet(session)
        self._sheets = [self._rules, self._coverage, self._dominant, HistorySheet(session), self._changes]
        self.sheet: Sheet = self._rules
        self._opened = False  # the detail has the whole pane
        self._subject: object = None  # the run and the population that the cursors belong to
        self._shown = False
        self._tabs, self._populations = Tabs(id="sheets"), PopulationTabs(session)
        self._filter, self._page = FilterBar(), Page(self._words)

    def compose(self) -> ComposeResult:
        yield from (self._populations, self._tabs, self._filter)
        yield Container(*(sheet.table for sheet in self._sheets), self._page)

    def on_mount(self) -> None:
        self._arrange()

    def on_resize(self) -> None:
        self._arrange()

    def _arrange(self) -> None:
        wide = self.size.width >= WIDE and not (self._opened or self.sheet.SHORT)
        self.set_class(wide, "beside")
        self.set_class(self.sheet.SHORT, "short")
        self.set_class(self._opened, "open")
        self.set_class(self._filter.typing, "typing")
        for sheet in self._sheets:
            sheet.table.display = sheet is self.sheet and not self._opened
        within = self._rules.cell_name if self.sheet is self._rules else ""
        self._filter.show(self.sheet.filter, within)
        self._page.can_focus = self._opened or wide or self.sheet.SHORT
        self.refresh_bindings()
        self._fill()

    def _settle(self) -> None:
        """After a change of mode: lay the pane out, and focus the part that the keys now act on."""
        self._page.top = 0
        self._arrange()
        self.take_focus()

    def take_focus(self) -> None:
        part = self._filter.input if self._filter.typing else self._page if self._opened else self.sheet.table
        self.screen.set_focus(part)

    def prepare(self, analysis: Analysis) -> object:
        return analysis.coverage, analysis.verdicts, analysis.dominant_mask, self.sheet.prepare(analysis)

    def update_view(self, changes: Change) -> None:
        run = self.session.run
        if (subject := run and (run.serial, self.session.population)) != self._subject:
            self._subject = subject
            if self._rules.cell:
                self._filter_rules("")
                self._arrange()
            for sheet in self._sheets:
                sheet.table.clear()
        self._populations.follow(self.session.population)
        if changes & (Change.ANALYSIS | Change.THEME):
            self._fill()

    def _fill(self) -> None:
        count, self._shown = "", self.session.analysis is not None
        if self.session.analysis:
            self.sheet.analysis = self.session.analysis
            count = self.sheet.show()
        else:
            self.sheet.table.empty = "" if self.session.run else "No run yet."
            self.sheet.table.clear()
        if count != self.border_subtitle:
            self.border_subtitle = count
        self._tabs.show([sheet.TITLE for sheet in self._sheets], self._sheets.index(self.sheet))
        self._page.redraw()

    def _words(self) -> Iterable[Block]:
        if self.sheet.problem:
            yield Text.assemble((f"✗ {plain(self.sheet.problem)}", self.palette.warning))
        if self._filter.typing:
            yield from filter_help(self.sheet.FILTER_HELP, self.palette)
        elif self._shown:
            yield from self.sheet.detail() if self._page.can_focus else self.sheet.summary()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "back":
            return self._opened or self._filter.display or self.sheet is not self._rules
        applies = {"population": self._populations.display, "follow": self._opened}
        return not self._filter.typing and applies.get(action, True)

    # Moving about

    def _show_sheet(self, sheet: Sheet, typing: bool = False) -> None:
        if sheet is not self.sheet:
            self.sheet.put_away()
        self.sheet, self._opened, self._filter.typing = sheet, False, typing
        self._settle()

    def action_dominant(self) -> None:
        self._dominant.table.clear()
        self._show_sheet(self._dominant)
        self._select()

    def action_turn(self, by: int) -> None:
        self._show_sheet(self._sheets[(self._sheets.index(self.sheet) + by) % len(self._sheets)])

    def action_population(self, by: int) -> None:
        if run := self.session.run:
            self.session.select_population((self.session.population + by) % len(run.population_names))

    def action_let_go(self) -> None:
        self.sheet.table.pin(None)
        self._page.redraw()
        self.session.select_rule(None)

    def action_follow(self, by: int) -> None:
        self.sheet.table.action_move(by)

    def action_back(self) -> None:
        if self._opened:
            self._show_sheet(self.sheet)
        elif self.sheet is self._rules and self._rules.cell:
            self._filter_rules("")
            self._show_sheet(self._coverage)
        elif self._filter.display:
            self.sheet.filter = ""
            self._show_sheet(self.sheet)
        else:
            self._show_sheet(self._rules)

    @on(Tabs.Picked, "#sheets")
    def _sheet_picked(self, event: Tabs.Picked) -> None:
        self._show_sheet(self._sheets[event.index])

    @on(Tabs.Picked, "#populations")
    def _population_picked(self, event: Tabs.Picked) -> None:
        self.session.select_population(event.index)

    @on(Table.Moved)
    def _select(self) -> None:
        self._page.top = 0
        self._page.redraw()
        self.session.select_rule(self.sheet.rule if self._shown else None)

    @on(Table.Chosen)
    def _open(self) -> None:
        if self._shown and self.sheet is self._coverage and (cell := self._coverage.cell):
            self._filter_rules("", cell)
            self._show_sheet(self._rules)
        else:
            self._opened = True
            self._settle()

    # Filtering

    def _filter_rules(self, text: str, cell: tuple[int, int] | None = None) -> None:
        self._rules.filter, self._rules.cell = text, cell
        self._rules.cell_name = self._coverage.cell_name if cell else ""
        self._rules.table.clear()

    def action_filter(self) -> None:
        self._show_sheet(self.sheet if self.sheet.FILTER_HELP else self._rules, typing=True)

    @work
    async def action_filter_menu(self) -> None:
        if text := await self.app.push_screen_wait(filter_menu(self.session)):
            self._filter_rules(text)
            self._show_sheet(self._rules)

    def on_input_changed(self, event: Input.Changed) -> None:
        self.sheet.filter = event.value
        self.sheet.table.clear()
        self._fill()

    def on_input_submitted(self) -> None:
        if not self.sheet.problem:
            self._show_sheet(self.sheet)

    def on_descendant_focus(self) -> None:
        if self._filter.typing != (typing := self.screen.focused is self._filter.input):
            self._filter.typing = typing
            self._arrange()

    # Commands

    def action_watch_rule(self) -> None:
        if self._shown and (rule := self.sheet.rule):
            self.session.watch(rule)
            self.notify(f"Watching {rule}. Its life history is recorded from now on.")

    @work
    async def action_compare(self) -> None:
        if self._shown and await self._changes.ask():
            self._changes.table.clear()
            self._show_sheet(self._changes)

    @work
    async def action_export(self) -> None:
        if not (self._shown and len(self.sheet.table.rows)):
            self.notify("There are no rows to export.", severity="warning")
            return
        # Taken first: the run goes on while the user thinks of a name.
        table = partial(self.sheet.export, self.sheet.analysis, self.sheet.table.rows)
        stem = f"{self.session.world.name}-{self.sheet.TITLE.lower()}"
        await export(self.app, self.session, "Export as CSV", ".csv", lambda: to_csv(table()), stem)

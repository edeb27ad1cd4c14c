"""The inspector pane: it lays out the tabs, the filter and the detail, and takes the keys."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container
from textual.widgets import Input

from tui.dialogs.basic import Choice
from tui.dialogs.comparing import choose_compared
from tui.dialogs.saving import export
from tui.keys import command, hinted
from tui.panes.inspector.detail import parameters_text
from tui.panes.inspector.filters import FilterBar, filter_help, filter_menu
from tui.panes.inspector.tab import InspectorTab
from tui.panes.inspector.tabs import InspectorTabs
from tui.panes.pane import Pane
from tui.session.session import Session
from tui.session.views import Change
from tui.theme import palette
from tui.widgets.page import Block, Page
from tui.widgets.populations import PopulationTabs
from tui.widgets.table import ScrollingTable
from tui.widgets.tabs import Tabs
from worlds.support.text import plain
from xcs_core.analysis import Analysis
from xcs_core.analysis.tables import to_csv
from xcs_core.rules import Classifier
from xcs_core.support.numbers import counted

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
        command("inspector.let_go", "escape", "let_go", "Deselect", "Stop following the selected rule"),
        hinted("inspector.next_rule", "right", "follow(1)", "Next rule", "In the detail view"),
        command("inspector.previous_rule", "left", "follow(-1)", "Previous rule"),
        hinted("inspector.filter", "slash", "filter", "Filter", "By state, pattern, verdict or any column"),
        hinted("inspector.next", "v", "turn(1)", "View", "The next tab"),
        command("inspector.previous", "V", "turn(-1)", "Previous view"),
        hinted("inspector.next_population", "]", "population(1)", "Next population"),
        command("inspector.previous_population", "[", "population(-1)", "Previous population"),
        hinted("inspector.dominant", "d", "dominant", "Dominant", "The dominant classifiers"),
        hinted("inspector.watch", "m", "watch_rule", "Watch", "Record this rule's life history"),
        command(
            "inspector.family", "a", "screen.what_if('family')", "Family tree", "Where the rule came from"
        ),
        command(
            "inspector.removal",
            "x",
            "screen.what_if('removal')",
            "If it were removed",
            "Ten continuations without the rule, beside ten with it",
        ),
        hinted(
            "inspector.compare", "c", "compare", "Compare…", "With another run, a snapshot or this moment"
        ),
        hinted("inspector.export", "e", "export", "Export…", "The rows of this view, as CSV"),
        hinted("inspector.filters", "F", "filter_menu", "Filters…", "[M], [A] and other common ones"),
    ]
    DEFAULT_CSS = """
    InspectorPane {
        & > Container { height: 1fr; }
        Page { height: 4; border-top: solid $border-blurred; }
        &.short ScrollingTable { height: 5; }
        &.short Page, &.open Page { height: 1fr; }
        &.open Page { border-top: none; }
        &.typing Page { height: 9; }
        &.beside > Container { layout: horizontal; }
        &.beside Page { width: 64; height: 1fr; border-top: none; border-left: solid $border-blurred; }
    }
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.tabs = InspectorTabs(session)
        self._compared = session.compared
        self._opened = False  # the detail has the whole pane
        self._titles = Tabs(lambda index: self._show_tab(self.tabs.all[index]))
        self._populations = PopulationTabs(session, session.select_population)
        self._filter, self._page = FilterBar(), Page(self._page_blocks)

    @property
    def tab(self) -> InspectorTab:
        return self.tabs.current

    def compose(self) -> ComposeResult:
        yield from (self._populations, self._titles, self._filter)
        yield Container(*(tab.table for tab in self.tabs.all), self._page)

    def on_mount(self) -> None:
        self._arrange()

    def on_resize(self) -> None:
        self._arrange()

    def take_focus(self) -> None:
        part = self._filter.input if self._filter.typing else self._page if self._opened else self.tab.table
        self.screen.set_focus(part)

    def prepare(self, analysis: Analysis) -> object:
        return analysis.coverage, analysis.verdicts, analysis.dominant_mask, self.tab.prepare(analysis)

    def update_view(self, changes: Change) -> None:
        if self._compared is not self.session.compared:
            self._compared = self.session.compared
            if self._compared and self.tab is self.tabs.rules and not self._filter.typing:
                has_focus = self.has_focus_within
                self.tabs.select(self.tabs.coverage)
                self._opened = False
                self._arrange()
                if has_focus:
                    self.take_focus()
        if self.tabs.follow_population():
            self._arrange()
        self._populations.follow(self.session.population)
        if changes & (Change.ANALYSIS | Change.THEME):
            self._fill()

    def _show_tab(self, tab: InspectorTab, typing: bool = False, opened: bool = False) -> None:
        self.tabs.select(tab)
        self._opened, self._filter.typing, self._page.top = opened, typing, 0
        self._arrange()
        self.take_focus()

    def _arrange(self) -> None:
        wide = self.size.width >= WIDE and not (self._opened or self.tab.SHORT)
        self.set_class(wide, "beside")
        self.set_class(self.tab.SHORT, "short")
        self.set_class(self._opened, "open")
        self.set_class(self._filter.typing, "typing")
        for tab in self.tabs.all:
            tab.table.display = tab is self.tab and not self._opened
        self._filter.show(self.tab.filter, self.tabs.rules.cell_name if self.tab is self.tabs.rules else "")
        self._page.can_focus = self._opened or wide or self.tab.SHORT
        self.refresh_bindings()
        self._fill()

    def _fill(self) -> None:
        if (count := self.tabs.fill()) != self.border_subtitle:
            self.border_subtitle = count
        self._titles.show([tab.TITLE for tab in self.tabs.all], self.tabs.all.index(self.tab))
        self._page.redraw()

    def _page_blocks(self) -> Iterable[Block]:
        if self.tab.filter_error:
            yield Text.assemble((f"✗ {plain(self.tab.filter_error)}", palette(self.app).warning))
        if self._filter.typing:
            yield from filter_help(self.tab.FILTER_HELP, palette(self.app))
        elif self.tabs.filled:
            yield from self.tab.detail() if self._page.can_focus else self.tab.summary()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "back":
            return self._opened or self._filter.display or self.tab is not self.tabs.rules
        applies = {"population": self._populations.display, "follow": self._opened}
        return not self._filter.typing and applies.get(action, True)

    @property
    def listed_ids(self) -> list[int]:
        """Of the rules that the present tab lists, if it is a list of rules."""
        if not (self.tabs.filled and self.tab in (self.tabs.rules, self.tabs.dominant)):
            return []
        analysis, rows = self.tab.analysis, self.tab.table.rows.tolist()
        if self.tab is self.tabs.dominant:  # a row stands for its equivalents too
            rows = [row for each in analysis.dominant for row in each.rows]
        ids: list[int] = analysis.view.rules.column("id")[rows].tolist()
        return ids

    def open_rule(self, rule: Classifier) -> None:
        """Show its detail, even if it is dead or was never added."""
        self.tabs.filter_rules("")
        self.tabs.rules.table.follow(rule)
        self._show_tab(self.tabs.rules, opened=True)
        self.session.select_rule(rule)

    # Navigation

    def action_dominant(self) -> None:
        self.tabs.dominant.table.clear()
        self._show_tab(self.tabs.dominant)
        self._select()

    def action_turn(self, by: int) -> None:
        self._titles.turn(by)

    def action_population(self, by: int) -> None:
        self._populations.turn(by)

    def action_let_go(self) -> None:
        self.tab.table.track(None)
        self._page.redraw()
        self.session.select_rule(None)

    def action_follow(self, by: int) -> None:
        self.tab.table.action_move(by)

    def action_back(self) -> None:
        if self._opened:
            self._show_tab(self.tab)
        elif self.tab is self.tabs.rules and self.tabs.rules.cell:
            self.tabs.filter_rules("")
            self._show_tab(self.tabs.coverage)
        elif self._filter.display:
            self.tab.filter = ""
            self._show_tab(self.tab)
        else:
            self._show_tab(self.tabs.rules)

    @on(ScrollingTable.Moved)
    def _select(self) -> None:
        self._page.top = 0
        self._page.redraw()
        self.session.select_rule(self.tabs.rule)

    @on(ScrollingTable.Chosen)
    def _open(self) -> None:
        if self.tabs.filled and self.tab is self.tabs.coverage and (cell := self.tabs.coverage.cell):
            self.tabs.filter_rules("", cell)
            self._show_tab(self.tabs.rules)
        else:
            self._show_tab(self.tab, opened=True)

    # Filtering

    def action_filter(self) -> None:
        self._show_tab(self.tab if self.tab.FILTER_HELP else self.tabs.rules, typing=True)

    @work
    async def action_filter_menu(self) -> None:
        if text := await self.app.push_screen_wait(filter_menu(self.session)):
            self.tabs.filter_rules(text)
            self._show_tab(self.tabs.rules)

    def on_input_changed(self, event: Input.Changed) -> None:
        self.tab.filter = event.value
        self.tab.table.clear()
        self._fill()

    def on_input_submitted(self) -> None:
        if not self.tab.filter_error:
            self._show_tab(self.tab)

    def on_descendant_focus(self) -> None:
        if self._filter.typing != (typing := self.screen.focused is self._filter.input):
            self._filter.typing = typing
            self._arrange()

    # Commands

    def action_watch_rule(self) -> None:
        if rule := self.tabs.rule:
            self.session.bus.spawn(self.session.watch(rule))
            self.notify(f"Watching {rule}. Its life history is recorded from now on.")

    @work
    async def action_compare(self) -> None:
        if await choose_compared(self.app, self.session):
            self.tabs.changes.table.clear()
            self._show_tab(self.tabs.changes)

    def copyable(self) -> list[Choice[Callable[[], str]]]:
        choices = []
        if rule := self.tabs.rule:
            choices.append(Choice(lambda: f"{rule}  {parameters_text(rule)}", "The rule", "r", str(rule)))
        if self.tabs.filled and len(rows := self.tab.table.rows):
            choices.append(
                Choice(self._table_csv(), "The table", "t", f"{counted(len(rows), 'row')}, as CSV")
            )
        return choices

    def _table_csv(self) -> Callable[[], str]:
        """The rows are taken now, since the run goes on while the user chooses or types a name."""
        table, run = partial(self.tab.export, self.tab.analysis, self.tab.table.rows), self.session.run
        return lambda: to_csv(table(), run.segment_source if run else None)

    @work
    async def action_export(self) -> None:
        if not (self.tabs.filled and len(self.tab.table.rows)):
            self.notify("There are no rows to export.", severity="warning")
            return
        stem = f"{self.session.world.name}-{self.tab.TITLE.lower()}"
        await export(self.app, self.session, "Export as CSV", ".csv", self._table_csv(), stem)

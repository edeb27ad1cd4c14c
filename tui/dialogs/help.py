"""The help: what the focused pane is, its keys, and the keys that hold everywhere."""

from collections.abc import Iterable
from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from tui.dialogs.basic import Dialog
from tui.keys import GLOBAL_GROUPS, by_group, group_title, key_for, keys_of
from tui.theme import palette

COLUMN = 24


class Help(Dialog[None]):
    HINT = "↑↓ scroll · esc close"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,q,enter", "cancel", show=False)]
    DEFAULT_CSS = """
    Help > #box { width: 106; padding: 0 1; }
    Help VerticalScroll { height: auto; max-height: 100%; scrollbar-size-vertical: 1; }
    """

    def __init__(self, title: str, about: str, bindings: Iterable[Binding]) -> None:
        super().__init__(f"Help: {title}")
        self._about, self._groups = about, by_group(bindings)

    def content(self) -> ComposeResult:
        colours = palette(self.app)
        with VerticalScroll():
            yield Static(Text(" ".join(self._about.split())), classes="text")
            for group in sorted(self._groups, key=lambda group: group in GLOBAL_GROUPS):
                yield Static(Text(group_title(group), colours.heading))
                yield Static(self._table(self._groups[group]), classes="text")
            palette_key = key_for(self.app, "view.palette")
            yield Static(Text(f"Press {palette_key} to search the commands and read what each does."))

    def _table(self, bindings: list[Binding]) -> Table:
        columns = max(1, (min(self.app.size.width, 106) - 5) // COLUMN)
        rows = -(-len(bindings) // columns)
        table = Table.grid(padding=(0, 1))
        for _ in range(columns):
            table.add_column(width=6, justify="right", style=palette(self.app).key)
            table.add_column(width=COLUMN - 7)
        for row in range(rows):
            pairs = ((keys_of(self.app, each)[0], each.description) for each in bindings[row::rows])
            table.add_row(*(Text(cell) for pair in pairs for cell in pair))
        return table

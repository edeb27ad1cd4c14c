"""The help: what the focused pane is, its keys, and the keys that hold everywhere."""

from collections.abc import Iterable
from textwrap import wrap
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from tui.dialogs.basic import Dialog
from tui.keys import GLOBAL_GROUPS, by_group, group_title, keys_of
from tui.theme import palette

WIDTH, COLUMN, KEY_WIDTH = 106, 23, 6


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
        colours, width = palette(self.app), min(self.app.size.width, WIDTH) - 6
        page = Text("\n".join(wrap(" ".join(self._about.split()), width)))
        # Running comes first, since a newcomer needs it in any pane.
        for group in sorted(self._groups, key=lambda group: (group != "run", group in GLOBAL_GROUPS)):
            page.append(f"\n\n{group_title(group)}", colours.heading)
            for row in self._rows(self._groups[group], width):
                page.append("\n").append(row)
        yield VerticalScroll(Static(page))

    def _rows(self, bindings: list[Binding], width: int) -> list[Text]:
        """In as many columns as fit."""
        pairs = [(keys_of(self.app, each)[0], each.description) for each in bindings]
        for count in range(max(1, width // COLUMN), 0, -1):
            height = -(-len(pairs) // count)
            rows = [Text() for _ in range(height)]
            for place, start in enumerate(range(0, len(pairs), height)):
                column = pairs[start : start + height]
                keys = max(KEY_WIDTH, *(len(key) for key, _ in column))
                left = max(place * COLUMN, *(row.cell_len + bool(place) for row in rows))
                for row, (key, label) in zip(rows, column, strict=False):
                    row.append(key.rjust(left + keys - row.cell_len), palette(self.app).key).append(
                        f" {label}"
                    )
            if max(row.cell_len for row in rows) <= width:
                break
        return rows

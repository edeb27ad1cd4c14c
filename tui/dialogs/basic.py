"""A framed box, and the three questions that any pane may ask in it. All text is shown as it is."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from rich.table import Table
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static

from tui.theme import palette
from worlds.errors import InputError
from worlds.text import plain

T = TypeVar("T")


def whole_number(text: str, low: int, high: int = 10**12) -> int:
    """What was typed, with or without commas between the thousands."""
    match = re.fullmatch(r"\d{1,15}|\d{1,3}([,_ ]\d{3}){1,4}", text.strip())
    if match is None or not low <= (value := int(re.sub(r"\D", "", text))) <= high:
        raise InputError(f"{text[:40]!r} should be a whole number from {low} to {high:,}.")
    return value


class Dialog(ModalScreen[T | None]):
    """Subclasses yield their widgets from `content`. Set another width with `MyDialog > #box {...}`."""

    HINT: ClassVar[str] = "enter accept · esc cancel"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "cancel", "Cancel", show=False)]
    DEFAULT_CSS = """
    Dialog {
        align: center middle;
        background: $background 60%;
        &:ansi { background: transparent; }
        & > #box {
            width: 68;
            max-width: 100%;
            height: auto;
            max-height: 100%;
            padding: 1 2;
            background: $surface;
            border: round $accent;
            border-title-color: $accent;
            border-title-style: bold;
            border-subtitle-color: $text-muted;
        }
        .text { margin-bottom: 1; }
        .error { color: $error; }
        Input, Input:focus { background: $panel; background-tint: transparent; }
        Input:ansi { text-style: underline; }
        OptionList, OptionList:focus {
            max-height: 16;
            background: transparent;
            background-tint: transparent;
        }
    }
    """

    def __init__(self, title: str, text: str = "") -> None:
        super().__init__()
        self._heading, self._text = title, text

    def compose(self) -> ComposeResult:
        with Vertical(id="box") as box:
            box.border_title, box.border_subtitle = Text(plain(self._heading)), Text(self.HINT)
            if self._text:
                yield Static(Text("\n".join(map(plain, self._text.splitlines()))), classes="text")
            yield from self.content()

    def content(self) -> ComposeResult:
        yield from ()

    def action_cancel(self) -> None:
        self.dismiss(None)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_cancel()


class Prompt(Dialog[T]):
    """Asks for one line. It stays open, with the reason, while `parse` raises InputError."""

    def __init__(self, title: str, parse: Callable[[str], T], value: str = "", text: str = "") -> None:
        super().__init__(title, text)
        self._parse, self._value = parse, value

    def content(self) -> ComposeResult:
        yield Input(plain(self._value), compact=True)
        yield Static(classes="error")

    def on_mount(self) -> None:
        self.query_one(Input).cursor_blink = False
        self.query_one(".error").display = False

    def on_input_submitted(self, event: Input.Submitted) -> None:
        try:
            answer = self._parse(event.value)
        except InputError as error:
            reason = self.query_one(".error", Static)
            reason.update(Text(plain(str(error))))
            reason.display = True
        else:
            self.dismiss(answer)


@dataclass(frozen=True)
class Choice(Generic[T]):
    value: T
    label: str
    key: str = ""  # picks it at once
    note: str = ""


class Choose(Dialog[T]):
    """Asks for one of a few things, by arrows and Enter, by its key, or by a click."""

    HINT = "enter choose · esc cancel"

    def __init__(self, title: str, choices: Sequence[Choice[T]], text: str = "", current: T | None = None):
        super().__init__(title, text)
        self._choices, self._current = choices, current

    def content(self) -> ComposeResult:
        options = OptionList(*map(self._row, self._choices), compact=True)
        values = [choice.value for choice in self._choices]
        options.highlighted = values.index(self._current) if self._current in values else 0
        yield options

    def _row(self, choice: Choice[T]) -> Table:
        colours = palette(self.app)
        row = Table.grid()
        row.add_column(width=4 if any(each.key for each in self._choices) else 1)
        noted = [len(each.label) for each in self._choices if each.note]
        row.add_column(width=min(max(noted), 32) + 2 if choice.note else None)
        cells = (f" {choice.key}", colours.key), (choice.label, ""), (choice.note, "dim")
        row.add_row(*(Text.assemble((plain(text), style)) for text, style in cells))
        return row

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(self._choices[event.option_index].value)

    def on_key(self, event: events.Key) -> None:
        for choice in self._choices:
            if choice.key and choice.key == event.character and self.is_active:
                event.stop()
                self.dismiss(choice.value)


class Confirm(Choose[bool]):
    """Yes or no. The cursor starts on no, which must be the answer that loses nothing."""

    def __init__(self, title: str, text: str = "", yes: str = "Yes", no: str = "No") -> None:
        super().__init__(title, [Choice(True, yes, "y"), Choice(False, no, "n")], text, current=False)

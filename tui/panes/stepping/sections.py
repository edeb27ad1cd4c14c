"""Lines of a report, and sharing a pane's height between lists that may each be too long for it."""

import math
from dataclasses import dataclass, field

from rich.segment import Segment
from rich.style import Style

from tui.theme import Palette
from tui.widgets.lines import Line
from worlds.model import World
from worlds.support.text import plain

Part = str | tuple[str, Style]
BOLD = Style(bold=True)
LONGEST_NAME = 24
LONG = 9  # rows; a shorter list cannot spare a line to count those that it leaves out


def line(*parts: Part) -> Line:
    pairs = ((part, None) if isinstance(part, str) else part for part in parts)
    return [Segment(plain(text), style) for text, style in pairs]


def state_name(world: World, state: int) -> Part:
    return world.states[state].id[:LONGEST_NAME], BOLD


@dataclass
class Section:
    """`head` is always shown. `rows` are in order of importance, and the last are dropped to fit."""

    head: list[Line]
    rows: list[Line] = field(default_factory=list)
    length: int = 0  # how many rows there are in all
    first: bool = False  # its rows are given room first
    places: list[int] | None = None  # where each row is listed, if not in the order of `rows`


def fit(sections: list[Section], height: int | None, colours: Palette) -> list[Line]:
    """The sections, sharing out the height between their rows, with gaps between them if there is room."""
    spare = math.inf if height is None else height - sum(len(section.head) for section in sections)
    shares = [0] * len(sections)
    gaps = spare >= min(sum(section.length for section in sections), 16) + len(sections) - 1
    spare -= gaps * (len(sections) - 1)
    # Room goes to each section's top row, then to the early rows of `first` sections, then round by round.
    turns = sorted(
        (row > 0, not (section.first and row < LONG - 1), row, n)
        for n, section in enumerate(sections)
        for row in range(len(section.rows))
    )
    for place, (later, _, _, n) in enumerate(turns):
        shares[n] += not later or place < spare
    lines: list[Line] = []
    for section, share in zip(sections, shares, strict=True):
        listed = sorted(range(share), key=section.places.__getitem__ if section.places else None)
        lines += [Line()] * (gaps and bool(lines)) + section.head + [section.rows[row] for row in listed]
        if LONG <= share < section.length:
            lines[-1] = [Segment(f"  +{section.length - share + 1:,} more", colours.muted)]
        elif share < section.length:
            lines[-1] = [*lines[-1], Segment(f" +{section.length - share:,}", colours.muted)]
    return lines

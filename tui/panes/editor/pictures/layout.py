"""What the pictures share: a world indexed by cell, the highlights, and the labels of edges."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Set
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

from rich.style import Style
from textual.geometry import Region

from tui.panes.editor.pictures.canvas import Canvas
from tui.text import truncated
from tui.theme import Palette
from worlds.edits.layout import Cell, positions
from worlds.model import Edge, Segment, State, World
from xcs_core.support.numbers import number, percent


class Note(NamedTuple):
    """What an overlay says of one state."""

    text: str
    glyph: str  # the same in one cell
    style: Style
    weight: float  # where states share a cell, the heaviest note is shown
    action: int | None = None
    short: str = ""  # the same in a frame's width, if the text is longer
    other_action: int | None = None  # that of the run A, where two policies differ


@dataclass(frozen=True)
class Highlights:
    cursor: Cell | None = None
    edge: Edge | None = None  # the selected one
    anchor: str | None = None  # the state that an edge is being drawn from
    agent: str | None = None
    path: Set[tuple[str, str]] = frozenset()
    subgoal: str | None = None  # the one that the agent is heading for
    forks: Set[str] = frozenset()  # where a hierarchy's top chooses the route
    with_flaw: Set[str] = frozenset()
    note: Callable[[str], Note | None] | None = None
    is_unknown: Callable[[str], bool] = lambda name: False  # to an agent that maps the world


class Picture(Protocol):
    """A world drawn on an unbounded grid of characters."""

    legend: str
    pitch: int  # a long, low picture may be folded at multiples of this width
    overlap: int  # and this much more is shown at each fold

    @property
    def bounds(self) -> Region: ...

    def place(self, cell: Cell) -> Region: ...

    def cell_at(self, x: int, y: int) -> Cell: ...

    def draw(self, canvas: Canvas, highlights: Highlights, palette: Palette) -> None: ...


class WorldLayout:
    def __init__(self, world: World) -> None:
        self.world = world
        cells = positions(world)
        self.at: dict[Cell, State] = dict(zip(cells, world.states, strict=True))
        self.cell: dict[str, Cell] = dict(zip(world.index, cells, strict=True))
        self.leaving: defaultdict[str, list[Edge]] = defaultdict(list)
        for edge in world.edges:
            self.leaving[edge.source].append(edge)
        xs, ys = zip(*cells or [(0, 0)], strict=True)
        self.extent = Region.from_corners(min(xs), min(ys), max(xs) + 1, max(ys) + 1)
        self.segments = world.segments
        self.starts = sum(state.start for state in world.states)

    def with_segments(self, segments: tuple[Segment, ...]) -> "WorldLayout":
        """The same picture, with a run's segments in place of the world's."""
        layout = copy(self)
        layout.segments = segments
        for cached in ("subgoals", "segments_of"):
            vars(layout).pop(cached, None)
        return layout

    @cached_property
    def arriving(self) -> dict[str, list[Edge]]:
        """The edges that lead to each state from others."""
        edges: dict[str, list[Edge]] = {}
        for edge in self.world.edges:
            if edge.source != edge.target:
                edges.setdefault(edge.target, []).append(edge)
        return edges

    @cached_property
    def subgoals(self) -> set[str]:
        return {name for segment in self.segments for name in segment.subgoals}

    @cached_property
    def segments_of(self) -> defaultdict[str, list[int]]:
        holders = defaultdict(list)
        for place, segment in enumerate(self.segments):
            for name in segment.states:
                holders[name].append(place)
        return holders

    @cached_property
    def staggered(self) -> list[int]:
        """Rows of detours, which are drawn half a column to the right, between the states that they join."""
        entered, left = set(), set()
        for edge in self.world.edges:
            (x, y), target = self.cell[edge.source], self.cell[edge.target]
            if target == (x, y + 1):
                entered.add(target)
            elif target == (x + 1, y - 1):
                left.add((x, y))
        sizes = Counter(y for _, y in self.at)
        detours = Counter(y for x, y in entered & left if len(self.leaving[self.at[x, y].id]) == 1)
        return sorted(row for row, count in detours.items() if count * 2 > sizes[row])

    def within(self, first: Cell, last: Cell) -> Iterator[tuple[Cell, State]]:
        """The states in a block of cells, row by row."""
        left, top, right, bottom = self.extent.corners
        for y in range(max(first[1], top), min(last[1] + 1, bottom)):
            for x in range(max(first[0], left), min(last[0] + 1, right)):
                if state := self.at.get((x, y)):
                    yield (x, y), state

    def segment_style(self, name: str, palette: Palette) -> Style | None:
        holders = self.segments_of.get(name)
        return segment_style(holders[0], palette) if holders else None


def segment_style(place: int, palette: Palette) -> Style:
    # The first two colours of the series are those of actions 0 and 1.
    return palette.nth(2 + place % (len(palette.series) - 2))


def actions_text(world: World, actions: tuple[int, ...], width: int = 12) -> str:
    """`0`, `left`, `0,1`, `0-5`. Numbers stand in for names that are too long."""
    named = ",".join(map(world.action_name, actions))
    if len(named) <= width and (world.action_names or len(actions) < 3):
        return truncated(named, width)
    if len(actions) > 2 and actions == tuple(range(actions[0], actions[-1] + 1)):
        return f"{actions[0]}-{actions[-1]}"
    return truncated(",".join(map(str, actions)), width)


def edge_extras(edge: Edge) -> str:
    """Its probability and reward, where they are not the usual."""
    chance = f" {percent(edge.probability)}" if edge.probability != 1 else ""
    return chance + (f" ({'+' * (edge.reward > 0)}{number(edge.reward, 3)})" if edge.reward else "")

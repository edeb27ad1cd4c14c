"""Where boxes and wires lie. In a large world, only the edges that come into sight are laid."""

from bisect import bisect_right
from collections import Counter

from rich.cells import cell_len
from textual.geometry import Offset, Region, Size

from tui.panes.editor.pictures.layout import WorldLayout, actions_text, edge_extras
from tui.panes.editor.pictures.routing import MARGIN_X, MARGIN_Y, Board
from tui.panes.editor.pictures.wiring import Wire, Wiring
from tui.text import truncated
from worlds.edits.layout import Cell
from worlds.model import Edge

BOX_HEIGHT = 3
FOLDING_HEIGHT = 18  # two bands of a corridor
NAME_WIDTH = 12
SMALL = 100  # edges: a world with no more is laid whole, and with longer lines
REACH, SMALL_REACH = (3, 2), (10, 5)  # columns and rows that a line spans; beyond, it names its target
SLACK, SMALL_SLACK = 30, 70  # a line that must wander further names its target too
SEARCH, SMALL_SEARCH = 600, 3000  # and so does one that takes more cells than this to find
FEW_ARRIVALS = 2  # more edges than this, to one state, join on the way
QUICK = 2500  # cells searched: if it took no more, an edit lays every line afresh


class Placement:
    def __init__(self, layout: WorldLayout, room: Size, earlier: "Placement | None" = None) -> None:
        self.layout, world = layout, layout.world
        busy = min(3, max(0, round(len(world.edges) / max(1, len(layout.leaving)) - 2)))
        longest = sorted(world.index, key=len)[-50:]
        self.box_width = 4 + max(
            [4 if busy > 1 else 2, *(cell_len(truncated(name, NAME_WIDTH)) for name in longest)]
        )
        self.room = room
        self.terse = False  # whether * stands for all the actions
        self.pitch = self.box_width + self._gutter(busy, room)
        self.row_pitch = BOX_HEIGHT + 3 + (busy > 1) * busy
        self.wires: dict[Edge, Wire | None] = {}  # None where there was no room at all
        self.extents: dict[Edge, Region] = {}
        self._arrivals = Counter(edge.target for edge in world.edges if edge.source != edge.target)
        left, top, right, bottom = layout.extent.corners
        self.bounds = self.box((left, top)).union(self.box((right - 1, bottom - 1)))
        if layout.staggered:
            ends = (self.box(cell).right for cell, _ in layout.within((right - 1, top), (right - 1, bottom)))
            self.bounds = self.bounds._replace(width=max(ends, default=self.bounds.right) - self.bounds.x)
        self.bounds = self.bounds.grow((1, 1, 1, 1))

        self._small = len(world.edges) <= SMALL
        self._reach = SMALL_REACH if self._small else REACH
        self.wiring = Wiring(Board(SMALL_SLACK, SMALL_SEARCH) if self._small else Board(SLACK, SEARCH))
        # Where laying takes long, an edit keeps every wire that it can.
        self.slow: bool = not self._small or bool(earlier and earlier.slow and len(world.edges) > SMALL / 5)
        self._earlier = earlier.laid if earlier and self.slow else {}
        self.laid: dict[tuple[Region, Region, str], Wire] = {}
        self._patterns: dict[tuple[Offset, str], tuple[Wire, Offset]] = {}
        if self._small:
            self._lay_all(list(world.edges))
            self.slow |= self.wiring.board.effort > QUICK

    def suits(self, layout: WorldLayout) -> bool:
        """Whether an edit has left every box and wire as it was."""
        old, new = self.layout.world, layout.world
        same = (old.actions, old.action_names, old.edges) == (new.actions, new.action_names, new.edges)
        return same and self.layout.cell == layout.cell

    def _gutter(self, busy: int, room: Size) -> int:
        """Room for the labels. It is narrowed a little if that brings the whole world into sight."""
        layout = self.layout
        label = max((cell_len(self.label(edge)) for edge in layout.world.edges[:SMALL]), default=1)
        if layout.staggered and label > 3:
            return 2 * label + self.box_width + 2  # the label must fit beside a detour
        usual = max(8, label + 4) + 2 * busy
        usual += (self.box_width + usual) % 2
        fitting = (room.width - 2 - self.box_width) // max(1, layout.extent.width - 1) - self.box_width
        if not usual - 3 <= fitting < usual or (layout.staggered and room.height >= FOLDING_HEIGHT):
            return usual
        self.terse = bool(layout.staggered)
        return fitting

    def label(self, edge: Edge) -> str:
        world = self.layout.world
        every = self.terse and len(edge.actions) == world.actions
        return ("*" if every else actions_text(world, edge.actions)) + edge_extras(edge)

    def box(self, cell: Cell) -> Region:
        (x, y), staggered = cell, self.layout.staggered
        tucked = bisect_right(staggered, y)
        is_detour = tucked and staggered[tucked - 1] == y
        shift = min(self.pitch // 2, self.pitch - self.box_width - 1 + self.terse) if is_detour else 0
        return Region(x * self.pitch + shift, y * self.row_pitch - 2 * tucked, self.box_width, BOX_HEIGHT)

    def cell_at(self, x: int, y: int) -> Cell:
        """The cell whose box is nearest."""
        row = y // self.row_pitch
        while self.box((0, row)).bottom + self.box((0, row + 1)).y <= 2 * y + 1:
            row += 1
        return (x - self.box((0, row)).x + (self.pitch - self.box_width) // 2) // self.pitch, row

    def cells_around(self, window: Region, columns: int = 0, rows: int = 0) -> tuple[Cell, Cell]:
        (left, top), (right, bottom) = self.cell_at(*window.offset), self.cell_at(window.right, window.bottom)
        return (left - 1 - columns, top - 1 - rows), (right + 1 + columns, bottom + 1 + rows)

    def edges_in(self, window: Region) -> list[Edge]:
        """The edges that may show in the window, now laid."""
        layout, extents = self.layout, self.extents
        if self._small:
            return [edge for edge in layout.world.edges if extents[edge].overlaps(window)]
        wide = window.grow((MARGIN_Y, MARGIN_X) * 2)
        nearby = layout.within(*self.cells_around(window, *self._reach))
        edges = [edge for _, state in nearby for edge in layout.leaving.get(state.id, ())]
        self._lay_all([edge for edge in edges if edge not in extents and self._span(edge).overlaps(wide)])
        return [edge for edge in edges if edge in extents and extents[edge].overlaps(window)]

    def _ends(self, edge: Edge) -> tuple[Region, Region]:
        return self.box(self.layout.cell[edge.source]), self.box(self.layout.cell[edge.target])

    def _offset(self, edge: Edge) -> Cell:
        (x, y), (to_x, to_y) = self.layout.cell[edge.source], self.layout.cell[edge.target]
        return to_x - x, to_y - y

    def _is_far(self, edge: Edge) -> bool:
        dx, dy = self._offset(edge)
        return abs(dx) > self._reach[0] or abs(dy) > self._reach[1]

    def _span(self, edge: Edge) -> Region:
        source, target = self._ends(edge)
        return source if self._is_far(edge) else source.union(target)

    def _laying_order(self, edge: Edge) -> float:
        """Single steps are laid first, then loops and signposts, then the rest by length."""
        dx, dy = self._offset(edge)
        if self._is_far(edge) or (dx, dy) == (0, 0):
            return 1.3
        return abs(dx) + 1.1 * abs(dy) + 0.2 * (dx < 0) + 0.02 * (dy < 0)

    def _lay_all(self, edges: list[Edge]) -> None:
        if not edges:
            return
        around = Region.from_union([self._span(edge) for edge in edges])
        for cell in (
            self.layout.at if self._small else dict(self.layout.within(*self.cells_around(around, 1, 1)))
        ):
            self.wiring.board.add_box(self.box(cell))
        for edge in sorted(dict.fromkeys(edges), key=self._laying_order):
            self._lay(edge)

    def _connect(self, source: Region, target: Region, text: str, bus: bool) -> Wire | None:
        """Copy the wire from before the edit, or one of the same shape. Search only if neither fits."""
        earlier, shape = self._earlier.get((source, target, text)), (target.offset - source.offset, text)
        if earlier and earlier.signpost:
            return None
        if not earlier and (pattern := self._patterns.get(shape)):
            earlier = pattern[0].moved(source.offset - pattern[1])
        if earlier and (wire := self.wiring.copy(earlier, target)):
            return wire
        wire = self.wiring.connect(source, target, text, bus)
        if wire and wire.is_direct and not self._small:
            self._patterns.setdefault(shape, (wire, source.offset))
        return wire

    def _lay(self, edge: Edge) -> None:
        (source, target), text = self._ends(edge), self.label(edge)
        name, wire = truncated(edge.target, NAME_WIDTH), None
        if not self._is_far(edge):
            wire = self._connect(source, target, text, bus=self._arrivals[edge.target] > FEW_ARRIVALS)
        self.wires[edge] = wire = wire or self.wiring.signpost(source, text, name, target)
        if wire is None:
            self.extents[edge] = source
            return
        self.laid[source, target, text] = wire
        xs, ys = zip(*wire.cells, strict=True)
        extent = Region.from_corners(min(xs), min(ys), max(xs) + 1, max(ys) + 1).union(wire.label)
        self.extents[edge] = (
            extent.union(Region(*wire.signpost, cell_len(name), 1)) if wire.signpost else extent
        )
        self.bounds = self.bounds.union(self.extents[edge])

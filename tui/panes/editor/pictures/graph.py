"""The world drawn as boxes and arrows."""

from functools import cached_property
from itertools import pairwise

from rich.cells import cell_len
from rich.style import Style
from textual.geometry import Region, Size

from tui.panes.editor.pictures.canvas import PLAIN, Canvas
from tui.panes.editor.pictures.layout import Highlights, WorldLayout, segment_style
from tui.panes.editor.pictures.placement import NAME_WIDTH, Placement
from tui.panes.editor.pictures.wiring import Wire
from tui.text import truncated
from tui.theme import Palette
from worlds.edits.layout import Cell
from worlds.model import Edge, State
from xcs_core.support.numbers import number

# Indexed by a cell's sides: east 1, south 2, west 4, north 8.
LIGHT, HEAVY = " ──╭──╮┬│╰│├╯┴┤┼", " ━━┏━━┓┳┃┗┃┣┛┻┫╋"
ARROWHEADS = "▶▼◀▲"
# A frame's corners, its level and upright sides, and the joints for a line that leaves by each heading.
ROUND, SELECTED, DOUBLE, GHOST = "╭╮╰╯─│├┬┤┴", "┏┓┗┛━┃┠┯┨┷", "╔╗╚╝═║╟╤╢╧", "┏┓┗┛╍╏"
BOLD, REVERSE = Style(bold=True), Style(reverse=True)
FEW_STARTS = 4  # with more starts than this, none is captioned
KEPT_PLACEMENTS = 4  # so that undoing an edit brings back the same wires, without a search
DOTTED = ROUND.replace("─", "┄").replace("│", "┊")


class GraphPicture:
    def __init__(self, layout: WorldLayout, room: Size, earlier: "GraphPicture | None" = None) -> None:
        self.layout = layout
        recent: list[Placement] = earlier.recent if earlier else []
        suited = next((each for each in recent if each.room == room and each.suits(layout)), None)
        self.placement: Placement = suited or Placement(layout, room, next(iter(recent), None))
        others = [each for each in recent if each is not suited]
        self.recent: list[Placement] = [self.placement, *others][:KEPT_PLACEMENTS]
        self.pitch, self.overlap = self.placement.pitch, self.placement.box_width + 2
        self.legend = "* is any action.  " * self.placement.terse
        if layout.segments and not self._spans:
            self.legend += "§ is a segment."
        self._staggered = self.placement.layout.staggered
        self.place, self.cell_at = self.placement.box, self.placement.cell_at

    @property
    def bounds(self) -> Region:
        return self.placement.bounds

    def edge_at(self, x: int, y: int) -> Edge | None:
        for edge in self.placement.edges_in(Region(x, y, 1, 1)):
            wire = self.placement.wires[edge]
            if wire and ((x, y) in wire.cells[1 : wire.own] or wire.label.contains(x, y)):
                return edge
        return None

    def draw(self, canvas: Canvas, highlights: Highlights, palette: Palette) -> None:
        edges = self.placement.edges_in(canvas.window)
        states = list(self.layout.within(*self.placement.cells_around(canvas.window)))
        if not highlights.note:
            self._ruler(canvas, palette)
        if highlights.cursor and highlights.cursor not in self.layout.at:
            _frame(canvas, ghost := self.place(highlights.cursor), GHOST, palette.accent)
            canvas.centre(ghost, ghost.y + 1, "+", palette.accent)
        self._edges(canvas, edges, highlights, palette)
        for cell, state in states:
            self._state(canvas, cell, state, highlights, palette)

    def _edges(self, canvas: Canvas, edges: list[Edge], highlights: Highlights, palette: Palette) -> None:
        sides = self.placement.wiring.board.sides
        wires = [(edge, wire) for edge in edges if (wire := self.placement.wires[edge])]
        looks = [(*self._look(edge, highlights, palette), edge, wire) for edge, wire in wires]
        for rank, style, _, wire in sorted(looks, key=lambda look: look[0]):
            for (x, y), own in zip(wire.cells[1:-1], wire.sides[1:], strict=True):
                canvas.put(x, y, HEAVY[own] if rank > 1 else LIGHT[sides[x, y]], style)
            canvas.put(*wire.cells[-1], ARROWHEADS[wire.way], style)
        for rank, style, edge, wire in looks:
            colour = palette.nth(edge.actions[0]) if len(edge.actions) == 1 else PLAIN
            canvas.put(*wire.label.offset, wire.text, style + BOLD if rank > 1 else colour)
            if wire.signpost:
                canvas.put(*wire.signpost, truncated(edge.target, NAME_WIDTH), style + BOLD)

    def _look(self, edge: Edge, highlights: Highlights, palette: Palette) -> tuple[int, Style]:
        """How much an edge stands out, and its style. Above 1, its line is heavy."""
        if edge == highlights.edge:
            return 3, palette.accent
        if highlights.note and (note := highlights.note(edge.source)):
            if note.action in edge.actions:
                is_own = note.other_action is not None and note.other_action not in edge.actions
                return 2, palette.accent if is_own else note.style
            if note.other_action in edge.actions:
                return 2, palette.nth(1)
        if (edge.source, edge.target) in highlights.path and not highlights.note:
            return 2, palette.warning
        from_cursor = self.layout.cell[edge.source] == highlights.cursor
        usual = palette.faint if highlights.is_unknown(edge.source) else palette.muted
        return (1, palette.accent) if from_cursor else (0, usual)

    def _state(
        self, canvas: Canvas, cell: Cell, state: State, highlights: Highlights, palette: Palette
    ) -> None:
        layout, box = self.layout, self.place(cell)
        selected = cell == highlights.cursor and not highlights.edge
        unknown = highlights.is_unknown(state.id)
        frame = DOUBLE if state.terminal else SELECTED if selected else DOTTED if unknown else ROUND
        style = _reward_style(state, palette) if state.terminal else layout.segment_style(state.id, palette)
        style = palette.key if state.id == highlights.anchor else palette.faint if unknown else style or PLAIN
        style = palette.accent if selected else style
        _frame(canvas, box, frame, style)
        wires = [self.placement.wires.get(edge, False) for edge in layout.leaving.get(state.id, ())]
        for wire in wires:
            if isinstance(wire, Wire):
                canvas.put(*wire.cells[0], frame[5 + wire.sides[0].bit_length()], style)

        here = state.id == highlights.agent
        fill = palette.agent if here else palette.cursor if selected else None
        left = "●" if here else "▸" if state.start else " "
        right = "◆" if state.id in layout.subgoals and not state.terminal else " "
        right = "◇" if state.id in highlights.forks else right
        canvas.put(box.x + 1, box.y + 1, left.ljust(box.width - 3), fill or palette.good)
        canvas.put(box.right - 2, box.y + 1, right, fill or style)
        name = truncated(state.id, NAME_WIDTH)
        canvas.put(
            box.x + (box.width - cell_len(name) + name.isdigit()) // 2,
            box.y + 1,
            name,
            fill or (palette.muted if unknown else BOLD),
        )

        if (holders := layout.segments_of.get(state.id)) and not (self._spans or highlights.note):
            tag = truncated("§" + ",".join(str(place + 1) for place in holders), box.width - 2)
            canvas.put(box.x + 1, box.y, tag, segment_style(holders[0], palette))
        if unlaid := wires.count(None):
            canvas.put(box.x + 1, box.bottom - 1, f"+{unlaid}", palette.key)
        if state.id in highlights.with_flaw:
            canvas.put(box.right - 1, box.y, "!", palette.warning + BOLD + REVERSE)
        # A note lies on the frame, the one place that is free at every state.
        if highlights.note and not state.terminal and (note := highlights.note(state.id)):
            canvas.centre(box, box.y, truncated(note.short or note.text, self.pitch - 2), note.style + BOLD)
        if caption := self._caption(state, highlights, palette):
            needed = state.terminal or state.id == highlights.subgoal
            self._write_beside(canvas, box, *caption, below=cell[1] in self._staggered, needed=needed)

    def _caption(self, state: State, highlights: Highlights, palette: Palette) -> tuple[str, Style] | None:
        if state.id == highlights.subgoal:
            return f"⚑ {number(state.reward)}" if state.terminal else "⚑subgoal", palette.agent
        if state.terminal:
            sign = "★" if state.reward > 0 else "■"
            return f"{sign} {number(state.reward)}", _reward_style(state, palette) + BOLD
        if highlights.note:
            return None
        if state.id in highlights.forks:
            return "fork", palette.key
        if state.id in self.layout.subgoals:
            return "subgoal", self.layout.segment_style(state.id, palette) or PLAIN
        return ("start", palette.good) if state.start and self.layout.starts <= FEW_STARTS else None

    def _write_beside(
        self, canvas: Canvas, box: Region, text: str, style: Style, below: bool, needed: bool
    ) -> None:
        """Over or under the box, wherever no line runs, or else on its frame if it is needed."""
        text = truncated(text, self.pitch - 2)
        width, free = cell_len(text), self.placement.wiring.board.is_free
        x = min(box.x + (box.width - width) // 2, self.bounds.right - width)
        x = max(x, self.bounds.x)
        for y in (box.bottom, box.y - 1) if below else (box.y - 1, box.bottom):
            if all(free((across, y)) for across in range(x - 1, x + width + 1)):
                canvas.put(x - 1, y, " " * (width + 2))
                canvas.put(x, y, text, style)
                return
        if needed:
            canvas.centre(box, box.y, truncated(text.removeprefix("★ ").removeprefix("■ "), box.width), style)

    @cached_property
    def _spans(self) -> list[tuple[int, int, int]]:
        """Each segment's first and last column, and its place, if they lie in turn along the top row."""
        layout, spans = self.layout, []
        for place, segment in enumerate(layout.segments):
            cells = [layout.cell[name] for name in segment.states]
            columns = [x for x, y in cells if y == layout.extent.y]
            if len(columns) < 2 or len(columns) != max(columns) - min(columns) + 1:
                return []
            spans.append((min(columns), max(columns), place))
        spans.sort()
        return spans if all(before[1] <= after[0] for before, after in pairwise(spans)) else []

    def _ruler(self, canvas: Canvas, palette: Palette) -> None:
        free, window, row = self.placement.wiring.board.is_free, canvas.window, self.layout.extent.y
        first_column, last_column = (self.cell_at(x, self.place((0, row)).y)[0] for x in window.column_span)
        for first, last, place in self._spans:
            if last < first_column or first > last_column:
                continue
            begin, end = self.place((first, row)), self.place((last, row))
            style = segment_style(place, palette)
            left, right, y = max(begin.right, window.x), min(end.x, window.right), begin.y - 1
            for x in range(left, right):
                if free((x, y)):
                    canvas.put(x, y, "┄", style)
            text = f" segment {place + 1} " if right - left > 16 else f" §{place + 1} "
            spots = sorted(
                range(left, right - len(text)), key=lambda x: abs(2 * x + len(text) - left - right)
            )
            for x in spots:
                if all(free((across, y)) for across in range(x, x + len(text))):
                    canvas.put(x, y, text, style)
                    break


def _reward_style(state: State, palette: Palette) -> Style:
    return palette.good if state.reward > 0 else palette.bad if state.reward < 0 else palette.muted


def _frame(canvas: Canvas, box: Region, frame: str, style: Style) -> None:
    level = frame[4] * (box.width - 2)
    canvas.put(box.x, box.y, frame[0] + level + frame[1], style)
    canvas.put(box.x, box.y + 1, frame[5] + " " * (box.width - 2) + frame[5], style)
    canvas.put(box.x, box.y + 2, frame[2] + level + frame[3], style)

"""A maze drawn as its grid. Its edges are too many for lines, so the cursor's cell shows its own."""

from collections import Counter, defaultdict

from rich.style import Style
from textual.geometry import Region, Size

from tui.panes.editor.pictures.canvas import Canvas
from tui.panes.editor.pictures.layout import Highlights, WorldLayout, actions_text, segment_style
from tui.text import truncated
from tui.theme import Palette
from worlds.edits.layout import Cell
from worlds.io.mazes import COMPASS
from worlds.model import Edge, Grid, State
from xcs_core.support.numbers import number

CELL_SIZES = (Size(7, 3), Size(5, 2), Size(3, 1), Size(2, 1))
ARROWS = dict(zip(((x, y) for y in (-1, 0, 1) for x in (-1, 0, 1)), "↖↑↗←↺→↙↓↘", strict=True))
MARGIN = 29  # beside the grid, if there is room, for a table of the cursor's moves
SAMPLE = 400  # edges from which each action's direction is read
HEADINGS = COMPASS | {"left": (-1, 0), "down": (0, 1), "right": (1, 0), "up": (0, -1)}
_Move = tuple[int, Cell, float, float]  # an action, its shift, its reward and its chance


def _chance(edge: Edge) -> float:
    """Rounding is slow, and nearly every edge in sight is sure."""
    return 1.0 if edge.probability == 1 else round(edge.probability, 6)


class MazePicture:
    pitch = overlap = 0

    def __init__(self, layout: WorldLayout, grid: Grid, room: Size) -> None:
        self.layout, self.grid = layout, grid
        self.cells = layout.extent.union(Region(0, 0, grid.width, grid.height))
        fitting = (
            size for size in CELL_SIZES if room.region.contains_region(self._scaled(size).reset_offset)
        )
        self.size = next(fitting, CELL_SIZES[-2])
        self._wraps = layout.world.action_names == tuple(COMPASS)  # a grid that does not has a frame
        self.bounds = self._scaled(self.size).grow((int(not self._wraps),) * 4)
        self.has_margin = room.width - self.bounds.width >= MARGIN + 2 and self.bounds.height <= room.height
        self.bounds = self.bounds.grow((0, MARGIN * self.has_margin, 0, 0))
        self._usual: dict[Cell, bool] = {}
        self._all_start = layout.starts == sum(not state.terminal for state in layout.world.states)
        sample = (edge for edge in layout.world.edges[:SAMPLE] if edge.source != edge.target)
        votes = Counter(move for edge in sample for move in self._moves_of(edge))
        self._usual_moves = _commonest(votes)
        self._rewards = {reward for _, _, reward, _ in self._usual_moves} or {0.0}
        self.directions = {action: shift for action, shift, _, _ in reversed(self._usual_moves)}
        names = enumerate(layout.world.action_names)
        self.directions |= {action: HEADINGS[name] for action, name in names if name in HEADINGS}
        self._one_end = sum(state.terminal for state in layout.world.states) == 1
        starts = "Each cell is a start, and" if self._all_start else "▸ is a start. Each cell"
        self.legend = f"{starts} has moves like the cursor's unless marked *."

    def _scaled(self, size: Size) -> Region:
        x, y, width, height = self.cells
        return Region(x * size.width, y * size.height, width * size.width, height * size.height)

    def place(self, cell: Cell) -> Region:
        return Region(cell[0] * self.size.width, cell[1] * self.size.height, *self.size)

    def cell_at(self, x: int, y: int) -> Cell:
        return x // self.size.width, y // self.size.height

    def _shift(self, edge: Edge) -> Cell:
        """The shortest way from its source to its target, round the grid's edges if need be."""
        (x, y), (to_x, to_y) = self.layout.cell[edge.source], self.layout.cell[edge.target]
        if -1 <= to_x - x <= 1 and -1 <= to_y - y <= 1:
            return to_x - x, to_y - y
        sides = (to_x - x, self.grid.width), (to_y - y, self.grid.height)
        dx, dy = (by if abs(by) <= 1 else (by + side // 2) % side - side // 2 for by, side in sides)
        return dx, dy

    def _moves_of(self, edge: Edge) -> list[_Move]:
        return [(action, self._shift(edge), edge.reward, _chance(edge)) for action in edge.actions]

    def _is_usual(self, cell: Cell, state: State) -> bool:
        """Whether its moves are those of most cells, but for walls, edges and a terminal's reward."""
        at, grid, (x, y) = self.layout.at, self.grid, cell
        if state.terminal:
            return state.id not in self.layout.leaving
        own = set()
        for edge in self.layout.leaving.get(state.id, ()):
            if edge.target != state.id or edge.reward not in self._rewards:
                shift, chance = self._shift(edge), _chance(edge)
                paid = None if at[self.layout.cell[edge.target]].terminal else edge.reward
                for action in edge.actions:
                    own.add((action, shift, paid, chance))
        usual = set()
        for action, (dx, dy), reward, chance in self._usual_moves:
            target = at.get(
                ((x + dx) % grid.width, (y + dy) % grid.height) if self._wraps else (x + dx, y + dy)
            )
            if target and target is not state:
                usual.add((action, (dx, dy), None if target.terminal else reward, chance))
        return own == usual

    def draw(self, canvas: Canvas, highlights: Highlights, palette: Palette) -> None:
        layout, window = self.layout, canvas.window
        (left, top), (right, bottom) = self.cell_at(*window.offset), self.cell_at(*window.bottom_right)
        here = layout.at.get(highlights.cursor) if highlights.cursor else None
        moves = {edge.target: edge for edge in layout.leaving.get(here.id, ())} if here else {}
        if highlights.edge:
            moves = {highlights.edge.target: highlights.edge}
        elif highlights.note:
            moves = {}
        if not self._wraps:
            self._frame(canvas, palette.faint)
        on_path = {source for source, _ in highlights.path}
        for cell in ((x, y) for y in range(top, bottom + 1) for x in range(left, right + 1)):
            box, selected = self.place(cell), cell == highlights.cursor
            if state := layout.at.get(cell):
                fill = palette.agent if state.id == highlights.agent else palette.cursor if selected else None
                if fill:
                    self._fill(canvas, box, " ", fill)
                sign, caption, style = self._signs(
                    state, moves.get(state.id), state.id in on_path, highlights, palette
                )
                row = box.y + (box.height - 1) // 2
                canvas.centre(box, row, sign, fill or style)
                if box.height > 1:
                    canvas.centre(box, row + 1, truncated(caption, box.width), fill or style)
                if self._is_never_entered(state):
                    continue
                if state.id in highlights.with_flaw:
                    canvas.put(box.right - 1, box.y, "!", fill or palette.warning)
                if cell not in self._usual:
                    self._usual[cell] = self._is_usual(cell, state)
                if not self._usual[cell]:
                    canvas.put(box.x + (box.width == 2), box.y, "*", fill or palette.key)
            elif selected:
                self._fill(canvas, box, "░", palette.accent)
            elif cell[0] in range(self.grid.width) and cell[1] in range(self.grid.height):
                self._fill(canvas, box, "█", palette.faint)

    def _signs(
        self, state: State, move: Edge | None, on_path: bool, highlights: Highlights, palette: Palette
    ) -> tuple[str, str, Style]:
        """What stands in the middle of a cell, what under it, and their style."""
        layout, low = self.layout, self.size.height == 1
        arrow = ARROWS.get(self._shift(move), "◎") if move else ""
        if state.terminal:
            # Gymnasium pays for the move into a terminal, and not for the state.
            reward = state.reward or max(
                (edge.reward for edge in layout.arriving.get(state.id, ())), default=0
            )
            is_goal = reward > 0 or (self._one_end and not state.reward)
            star = "⚑" if state.id == highlights.subgoal else "★" if is_goal else "■"
            style = palette.good if is_goal else palette.bad
            sign = "●" if state.id == highlights.agent else arrow
            return sign + star, number(reward), style + Style(bold=True)
        if highlights.note and not move and (note := highlights.note(state.id)):
            if note.action is None:
                return note.glyph, note.text.removeprefix(note.glyph).strip(), note.style
            arrow = ARROWS.get(self.directions.get(note.action, (0, 0)), "◎")
            if note.other_action is not None and not low:
                theirs = ARROWS.get(self.directions.get(note.other_action, (0, 0)), "◎")
                arrows = f" {theirs}{arrow} " if note.short.startswith(" ") else f" {theirs} {arrow}"
                return arrows, note.short, note.style
            return arrow + note.glyph * low, note.glyph, note.style
        holders = layout.segments_of.get(state.id)
        sign = "·" if self._all_start or not state.start else "▸"
        sign = "◆" if state.id in layout.subgoals else "•" if on_path else sign
        sign = "◇" if state.id in highlights.forks else sign
        sign = "●" if state.id == highlights.agent else "⚑" if state.id == highlights.subgoal else sign
        if move:
            actions = actions_text(layout.world, move.actions, self.size.width - 1)
            return arrow + sign.strip("·•") * (not low), "" if low else actions, palette.accent
        if self._is_never_entered(state):
            return "×", "", palette.bad
        if sign in "·▸" and highlights.is_unknown(state.id):
            return "?", "", palette.faint
        if not holders:
            return sign, "", palette.warning if on_path else palette.muted
        tag = ",".join(str(place + 1) for place in holders)
        style = palette.warning if on_path else segment_style(holders[0], palette)
        return (tag if low and sign == "·" else sign), f"§{tag}", style

    def _is_never_entered(self, state: State) -> bool:
        """As a cliff is not: a step off it leads straight back to the start."""
        return not (self._wraps or state.start or state.terminal or state.id in self.layout.arriving)

    def _frame(self, canvas: Canvas, style: Style) -> None:
        box = self._scaled(self.size)
        canvas.put(box.x - 1, box.y - 1, f"╭{'─' * box.width}╮", style)
        canvas.put(box.x - 1, box.bottom, f"╰{'─' * box.width}╯", style)
        for y in box.line_range:
            canvas.put(box.x - 1, y, "│", style)
            canvas.put(box.right, y, "│", style)

    def _fill(self, canvas: Canvas, box: Region, glyph: str, style: Style) -> None:
        for y in box.line_range:
            canvas.put(box.x, y, glyph * box.width, style)


def _commonest(votes: Counter[_Move]) -> list[_Move]:
    """Each action's commonest moves, until their chances add up to 1."""
    totals: defaultdict[int, float] = defaultdict(float)
    moves = []
    for move, _ in votes.most_common():
        action, chance = move[0], move[3]
        if totals[action] + chance < 1.001:
            totals[action] += chance
            moves.append(move)
    return moves

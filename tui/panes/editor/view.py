"""The widget that shows the picture and its legend, and that takes the mouse."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from rich.segment import Segment
from rich.text import Text
from textual import events, on
from textual.geometry import Offset, Size, clamp

from tui.panes.editor.legend import Legend
from tui.panes.editor.overlays import Overlay, notes
from tui.panes.editor.pictures.camera import Camera
from tui.panes.editor.pictures.canvas import Canvas
from tui.panes.editor.pictures.graph import GraphPicture
from tui.panes.editor.pictures.layout import Highlights, Picture
from tui.panes.editor.pictures.maze import MARGIN, MazePicture
from tui.panes.editor.pictures.neighbourhood import Neighbourhood
from tui.panes.editor.pictures.overview import Overview
from tui.panes.editor.state import EditorState, PendingCommand, current_subgoal
from tui.theme import palette
from tui.widgets.lines import Line, Lines
from worlds.edits.layout import Cell
from worlds.edits.painting import can_be_painted
from xcs_core.analysis import Analysis

LEGEND_LINES, MOST_ADVICE = 2, 3
RIGHT_BUTTON = 3


class WorldView(Lines, can_focus=True):
    DEFAULT_CSS = "WorldView { height: 1fr; }"

    def __init__(self, editor: EditorState, command: Callable[..., None], menu: Callable[[], object]):
        """The mouse runs a `command` by its name, and opens the `menu`."""
        super().__init__()
        self.editor, self.camera = editor, Camera()
        self._command, self._open_menu = command, menu
        self.overlay, self.overview = Overlay.NONE, False
        self.neighbourhood = False
        self.analysis: Analysis | None = None  # one whose coverage is ready
        self.to_reveal: Cell | None = None  # the next drawing scrolls to this cell
        self._picture: Picture | None = None
        self._graph: GraphPicture | None = None  # the last one, whose wires the next may keep
        self._picture_key: object = None
        self._painting = False  # a drag that began in a maze
        self._hidden_lines = 0  # cut from the top of the picture, to make room for long advice
        self._drag_point: Offset | None = None  # where a drag of the whole picture last was

    @property
    def legend(self) -> Legend:
        return Legend(self.editor, self.app)

    @property
    def is_watchable(self) -> bool:
        """Whether the agent is slow enough for its path to be read."""
        request = self.editor.session.playback.request
        return request is None or request.speed.unit == "steps"

    @property
    def _room(self) -> Size:
        return Size(self.size.width, max(1, self.size.height - LEGEND_LINES))

    @property
    def picture(self) -> Picture:
        layout, room = self.editor.shown_layout, self._room
        centre = self.editor.state if self.neighbourhood and not self.editor.pending else None
        key = layout, self.overview, room, centre
        if self._picture is None or key != self._picture_key:
            if self.overview:
                self._picture = Overview(layout, room)
            elif centre:
                self._picture = Neighbourhood(layout, centre, room)
            elif layout.world.grid:
                self._picture = MazePicture(layout, layout.world.grid, room)
            else:
                self._picture = self._graph = GraphPicture(layout, room, self._graph)
            self._picture_key = key
        return self._picture

    def show_cursor(self) -> None:
        self.to_reveal = self.editor.cursor
        self.redraw()

    def _highlights(self) -> Highlights:
        editor, session = self.editor, self.editor.session
        flaw = editor.main_flaw(errors_only=self.overlay is not Overlay.NONE)
        anchor = editor.pending.source if editor.pending else None
        with_flaw = set(flaw.states if flaw else ())
        highlights = Highlights(editor.cursor, editor.edge, anchor, with_flaw=with_flaw)
        if (run := session.run) is None or session.world_is_ahead:
            return highlights
        states = run.world.states
        path = set(pairwise(states[at].id for at in run.path)) if self.is_watchable else set()
        if (known := run.known) is not None:
            highlights = replace(highlights, is_unknown=lambda name: not known[run.world.index[name]])
        agent, subgoal = states[run.state].id, current_subgoal(run)
        return replace(highlights, agent=agent, path=path, subgoal=subgoal, forks=run.forks.keys())

    def _frame(self) -> None:
        picture, camera = self.picture, self.camera
        camera.frame(picture.bounds, self._room, picture.pitch, picture.overlap)
        cursor = picture.place(self.editor.cursor)
        outside = not picture.bounds.contains_region(cursor) and not self.app.mouse_captured
        if outside and not any(window.contains_region(cursor) for window, _ in camera.windows()):
            camera.frame(picture.bounds.union(cursor), self._room, picture.pitch, picture.overlap)
            camera.reveal(cursor)
        if self.to_reveal:
            camera.reveal(picture.place(self.to_reveal))
            if isinstance(picture, Neighbourhood) and self.editor.edge in picture.leaving:
                camera.reveal(picture.row_of(self.editor.edge))

    def draw(self, width: int, height: int) -> Sequence[Line]:
        note, explanation = notes(self.overlay, self.editor.session, self.analysis, palette(self.app))
        lines = self._picture_lines(replace(self._highlights(), note=note))
        reach = self.camera.last_line(self.picture.place(self.editor.cursor))
        in_sight = any(
            window.overlaps(self.picture.place(self.editor.cursor)) for window, _ in self.camera.windows()
        )
        selection = self.legend.selection(width - 2, note) if in_sight else self.legend.out_of_sight()
        words = [selection, *self._advice(explanation, width - 2)]
        # Long advice takes lines from the bottom of the picture or, if the cursor is there, from its top.
        kept = max(0, height - len(words))
        self._hidden_lines = clamp(reach + 1 - kept, 0, len(lines) - kept)
        legend = [self._rendered(Text.assemble(" ", text)) for text in words]
        return lines[self._hidden_lines :][:kept] + legend

    def _rendered(self, text: Text) -> Line:
        return list(text.render(self.app.console))

    def _picture_lines(self, highlights: Highlights) -> list[Line]:
        picture, bounds = self.picture, None
        # Wires that are laid as they come into sight may make the picture larger.
        while bounds != picture.bounds:
            bounds = picture.bounds
            self._frame()
            if isinstance(picture, GraphPicture):
                for window, _ in self.camera.windows():
                    picture.placement.edges_in(window)
        lines: list[Line] = [[] for _ in range(self._room.height)]
        for window, at in self.camera.windows():
            picture.draw(canvas := Canvas(window), highlights, palette(self.app))
            lines[at.y : at.y + window.height] = ([Segment(" " * at.x), *line] for line in canvas.lines())
        self.to_reveal = None
        if isinstance(picture, MazePicture) and picture.has_margin:
            table = self.legend.moves()[: len(lines)]
            margin = picture.bounds.right - MARGIN - self.camera.corner.x
            for y, row in enumerate(table, (len(lines) - len(table)) // 2):
                lines[y] = Segment.adjust_line_length(lines[y], margin) + self._rendered(row)
        return lines

    def _advice(self, explanation: str, width: int) -> list[Text]:
        advice = self.legend.advice(explanation, self.picture.legend, isinstance(self.picture, Neighbourhood))
        *lines, last = list(advice.wrap(self.app.console, max(1, width)))[:MOST_ADVICE]
        if beyond := self.camera.beyond():
            more = self.legend.more(beyond, room := width - last.cell_len)
            last = Text.assemble(last, " " * max(1, room - more.cell_len), more)
        return [*lines, last]

    def on_resize(self) -> None:
        self.to_reveal = self.editor.cursor

    # The mouse

    def _point(self, event: events.MouseEvent) -> Offset:
        return self.camera.point_at(event.get_content_offset_capture(self) + Offset(0, self._hidden_lines))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        editor, picture, point = self.editor, self.picture, self._point(event)
        if event.y >= self._room.height:
            if editor.flaws and event.y == self.size.height - 1:
                self._command("next_problem")
            return
        cell, editor.notice = picture.cell_at(*point), ""
        on_state = cell in editor.layout.at and picture.place(cell).contains(*point)
        if editor.pending:
            editor.go(cell)
            self._command("edit")
        elif not on_state and isinstance(picture, GraphPicture) and (edge := picture.edge_at(*point)):
            editor.edge, editor.cursor = edge, editor.layout.cell[edge.source]
        elif not self.camera.folded or picture.bounds.contains_region(picture.place(cell)):
            editor.go(cell)
        if event.button == RIGHT_BUTTON:
            self._open_menu()
        else:
            in_grid = isinstance(picture, MazePicture) and picture.cells.contains_point(cell)
            self._painting = in_grid and can_be_painted(editor.world)
            self._drag_point = None if on_state or self._painting else event.offset
        self.redraw()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        editor = self.editor
        if not event.button or event.button == RIGHT_BUTTON:
            return
        self.capture_mouse()
        if self._drag_point is not None:
            self.camera.pan(self._drag_point - event.offset)
            self._drag_point = event.offset
        elif isinstance(self.picture, Neighbourhood):
            return
        elif (cell := self.picture.cell_at(*self._point(event))) != editor.cursor and self._painting:
            self._command("spread", (cell,))
        elif cell != editor.cursor:
            if editor.state and not editor.pending:
                editor.pending = PendingCommand("drag", editor.state.id)
            editor.go(cell)
        self.redraw()

    def on_mouse_up(self) -> None:
        self.release_mouse()
        self._drag_point, self._painting = None, False
        if self.editor.pending and self.editor.pending.verb == "drag":
            self._command("edit")

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and event.y < self._room.height and self.screen.is_active:
            self._command("edit")

    @on(events.MouseScrollDown)
    @on(events.MouseScrollUp)
    @on(events.MouseScrollRight)
    @on(events.MouseScrollLeft)
    def _wheel(self, event: events.MouseEvent) -> None:
        notches = 1 if isinstance(event, events.MouseScrollDown | events.MouseScrollRight) else -1
        self.camera.wheel(notches, isinstance(event, events.MouseScrollLeft | events.MouseScrollRight))
        self.redraw()

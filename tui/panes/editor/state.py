"""The editor's state: the world, the cursor, any unfinished command, and the undo history."""

from functools import partial
from math import dist
from typing import Literal, NamedTuple

from msgspec.structs import replace
from textual.geometry import clamp

from tui.panes.editor.pictures.layout import WorldLayout
from tui.session.session import Session
from tui.session.views import RunView
from worlds.checks import problems
from worlds.edits.layout import Cell
from worlds.edits.states import placed
from worlds.flaw import Flaw
from worlds.model import Edge, Segment, State, World
from worlds.segments.checks import segment_problems
from worlds.support.errors import InputError


class PendingCommand(NamedTuple):
    """A command that waits for the cursor to be put on its target."""

    verb: Literal["connect", "redirect", "move", "drag", "alias"]
    source: str


class EditorState:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.edge: Edge | None = None  # the selected one
        self.pending: PendingCommand | None = None
        self._shown: WorldLayout | None = None
        self.reset()

    def reset(self) -> None:
        """Start on the session's world."""
        self._set_world(self.session.world)
        first = next((state for state in self.world.states if state.start), None)
        self.cursor: Cell = self.layout.cell[first.id] if first else next(iter(self.layout.at), (0, 0))
        self.flaws: list[Flaw] = []
        self.notice = ""  # what the last command did, or why it was refused
        self.visited_flaw: Flaw | None = None  # the one that the cursor last jumped to

    @property
    def world(self) -> World:
        return self.layout.world

    @property
    def run_segments(self) -> tuple[Segment, ...] | None:
        """Those of a run that does not use the world's own."""
        run = self.session.run
        if run is None or run.territory is None or self.session.world_is_ahead:
            return None
        return (
            run.territory.holding_segments
            if run.territory.learnt or run.setup.parameters.segments != "auto"
            else None
        )

    @property
    def shown_layout(self) -> WorldLayout:
        if (segments := self.run_segments) is None:
            return self.layout
        if self._shown is None or self._shown.segments is not segments:
            self._shown = self.layout.with_segments(segments)
        return self._shown

    @property
    def state(self) -> State | None:
        return self.layout.at.get(self.cursor)

    def require_state(self) -> State:
        if self.state is None:
            raise InputError("There is no state under the cursor.")
        return self.state

    def main_flaw(self, errors_only: bool) -> Flaw | None:
        """The flaw to explain: the one just jumped to, else an error. This state's come first."""
        here = [flaw for flaw in self.flaws if self.state and self.state.id in flaw.states]
        if self.visited_flaw in here:
            return self.visited_flaw
        errors = [flaw for flaw in (*here, *self.flaws) if flaw.severity == "error"]
        return next(iter(errors if errors or errors_only else (*here, *self.flaws)), None)

    def go(self, cell: Cell) -> None:
        """The cursor may go one cell beyond the world, so that states can be added there."""
        left, top, right, bottom = self.layout.extent.corners
        self.cursor = clamp(cell[0], left - 1, right), clamp(cell[1], top - 1, bottom)
        if not self.pending:
            self.edge = None

    def go_to_end(self, last: bool) -> None:
        left, top, right, bottom = self.layout.extent.corners
        column = right - 1 if last else left
        self.go(next(self.layout.within((column, top), (column, bottom)), (self.cursor,))[0])

    def apply(self, world: World, cursor: Cell | None = None) -> None:
        self.pending = None
        if world != self.world:
            self._record()
            self._set_world(world)
            self.session.edit(world)
        self.go(cursor or self.cursor)

    def follow_session(self) -> None:
        """A world that came from elsewhere, as when the run steps back over an edit, can be undone too."""
        if self.session.world != self.session_world:
            self._record()
        was_on_state = self.state is not None
        self._set_world(self.session.world)
        self.go(self.cursor)
        if was_on_state and self.state is None:
            self.cursor = min(self.layout.at, key=partial(dist, self.cursor), default=self.cursor)

    def undo(self, redo: bool = False) -> None:
        document = self.session.document
        source, target = (document.undone, document.done) if redo else (document.done, document.undone)
        if not source:
            raise InputError(f"There is nothing to {'redo' if redo else 'undo'}.")
        target.append(self._undo_entry())
        world, self.cursor = source.pop()
        self._set_world(world)
        self.session.edit(world)

    def _undo_entry(self) -> tuple[World, Cell]:
        # The copy shares its states and edges, and leaves behind the tables that the world has cached.
        return replace(self.session_world), self.cursor

    def _record(self) -> None:
        self.session.document.done.append(self._undo_entry())
        self.session.document.undone.clear()

    def _set_world(self, world: World) -> None:
        self.session_world = world  # unlike `world`, it may lack positions
        self.layout = WorldLayout(placed(world))
        self._shown = None
        self.edge = self.pending = None


def current_subgoal(run: RunView) -> str | None:
    """The state that the innermost call of a hierarchy is heading for."""
    goals = [call.subgoal for call in run.stack if call.subgoal is not None]
    return run.world.states[goals[-1]].id if goals else None


def find_flaws(world: World, discount: float) -> list[Flaw]:
    """What is wrong with the world and then, once it can run, with its segments."""
    found = problems(world, discount)
    return found if any(flaw.severity == "error" for flaw in found) else found + segment_problems(world)

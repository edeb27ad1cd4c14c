"""The editor's commands that change the world. One that opens a dialog returns an awaitable."""

from collections.abc import Awaitable
from itertools import count

from msgspec.structs import replace

from tui.dialogs.basic import Dialog
from tui.dialogs.saving import may_drop_edits
from tui.keys import key_for
from tui.panes.editor import forms, menus
from tui.panes.editor.painting import Painter
from tui.panes.editor.pictures.routing import STEPS
from tui.panes.editor.state import PendingCommand
from tui.panes.editor.view import WorldView
from worlds import corridor_tools, edits, segments
from worlds.edits import painting, subgoals
from worlds.model import Edge, World
from worlds.support.errors import InputError
from xcs_core.support.numbers import counted


class WorldCommands:
    def __init__(self, view: WorldView) -> None:
        self.view, self.editor = view, view.editor

    async def _ask(self, dialog: Dialog[World]) -> None:
        if world := await self.view.app.push_screen_wait(dialog):
            self.editor.apply(world)

    # States and edges

    def add(self) -> None:
        editor, (x, y) = self.editor, self.editor.cursor
        nearby = ((x + dx * far, y + dy * far) for far in count() for dx, dy in STEPS)
        cell = next(cell for cell in nearby if cell not in editor.layout.at)
        editor.apply(edits.add_state(editor.world, cell), cell)

    def connect(self) -> Awaitable[None] | None:
        editor = self.editor
        if editor.pending:
            return self._finish(editor.pending)
        if (state := editor.require_state()).terminal and not editor.edge:
            raise InputError(f"{state.id!r} is terminal: a trial ends there, so no edge would be taken.")
        editor.pending = PendingCommand("redirect" if editor.edge else "connect", state.id)
        return None

    def move(self) -> Awaitable[None] | None:
        if self.editor.pending:
            return self._finish(self.editor.pending)
        self.editor.pending, self.editor.edge = PendingCommand("move", self.editor.require_state().id), None
        return None

    def look_like(self) -> Awaitable[None] | None:
        if self.editor.pending:
            return self._finish(self.editor.pending)
        self.editor.pending, self.editor.edge = PendingCommand("alias", self.editor.require_state().id), None
        return None

    def edit(self) -> Awaitable[None] | None:
        editor = self.editor
        if editor.pending:
            return self._finish(editor.pending)
        if self.view.overview:
            self.view.overview = False
        elif editor.edge:
            return self._ask(forms.edge_form(editor.world, editor.edge, is_new=False))
        elif editor.state:
            return self._ask(forms.state_form(editor.world, editor.state))
        else:
            editor.apply(edits.add_state(editor.world, editor.cursor))
        return None

    def _finish(self, pending: PendingCommand) -> Awaitable[None] | None:
        """An edge that ends in an empty place gets a new state there."""
        editor, world, target = self.editor, self.editor.world, self.editor.state
        if pending.verb == "alias":
            editor.apply(painting.look_like(world, pending.source, editor.require_state().id))
            return None
        edge, editor.pending, editor.edge = editor.edge, None, None
        dropped_alone = pending.verb == "drag" and (target is None or target.id == pending.source)
        if pending.verb == "move" or dropped_alone:
            editor.apply(edits.move_state(world, pending.source, editor.cursor))
            return None
        if target is None:
            world = edits.add_state(world, editor.cursor)
            target = world.states[-1]
        if edge and pending.verb == "redirect":
            editor.apply(edits.change_edge(world, edge, replace(edge, target=target.id)))
            return None
        action = next(iter(edits.idle_actions(world, pending.source)), 0)
        return self._ask(forms.edge_form(world, Edge(pending.source, target.id, (action,)), is_new=True))

    def push(self, dx: int, dy: int) -> None:
        editor = self.editor
        cell = editor.cursor[0] + dx, editor.cursor[1] + dy
        if editor.world.grid:
            Painter(editor).spread(cell)
        else:
            editor.apply(edits.move_state(editor.world, editor.require_state().id, cell), cell)

    def delete(self) -> None:
        editor = self.editor
        if editor.edge:
            editor.apply(edits.disconnect(editor.world, editor.edge))
        else:
            editor.apply(edits.delete_state(editor.world, editor.require_state().id))

    def start(self) -> None:
        state = self.editor.require_state()
        self.editor.apply(edits.set_start(self.editor.world, state.id, not state.start))

    def reward(self) -> Awaitable[None]:
        return self._ask(forms.reward_prompt(self.editor.world, self.editor.require_state()))

    # Segments

    def subgoal(self) -> None:
        world, name = self.editor.world, self.editor.require_state().id
        toggle = subgoals.remove_subgoal if name in self.editor.layout.subgoals else subgoals.add_subgoal
        self.editor.apply(toggle(world, name))

    def suggest(self) -> None:
        world = segments.suggest(self.editor.world, discount=self.editor.session.setup.parameters.discount)
        self.editor.apply(world)
        agent = key_for(self.view.app, "setup.agent")
        count = counted(len(world.segments), "segment")
        self.editor.notice = f"{count}, from the exact answer. {agent} picks an agent that uses them."

    def keep_segments(self) -> None:
        editor, run = self.editor, self.editor.session.run
        if not (run and run.territory and editor.run_segments):
            agent = key_for(self.view.app, "setup.agent")
            raise InputError(f"The run has discovered no segments. {agent} picks an agent that can.")
        found = run.territory.segments
        editor.apply(replace(editor.world, segments=found, suggested=run.known is None))
        editor.notice = f"The world now has these {counted(len(found), 'segment')} as its own."

    def no_segments(self) -> None:
        self.editor.apply(replace(self.editor.world, segments=(), suggested=False))

    # The whole world

    def lengthen(self, by: int) -> None:
        if self.editor.world.grid:
            Painter(self.editor).grow(by, 0)
        else:
            self.editor.apply(corridor_tools.lengthen(self.editor.world, by))
            self.editor.go_to_end(last=True)

    def insert(self) -> None:
        editor, (x, y) = self.editor, self.editor.cursor
        editor.apply(corridor_tools.insert_stage(editor.world, editor.require_state().id), (x + 1, y))

    async def corridor(self) -> None:
        name = self.editor.state.id if self.editor.state else None
        if world := await menus.corridor_tool(self.view.app, self.editor.world, name):
            self.editor.apply(world)

    def world(self) -> Awaitable[None]:
        return self._ask(forms.world_form(self.editor.world))

    def tidy(self) -> None:
        world, state = edits.laid_out_afresh(self.editor.world), self.editor.state
        self.editor.apply(world, world.states[world.index[state.id]].position if state else None)

    async def new(self) -> None:
        session = self.editor.session
        if (world := await menus.template(self.view.app)) and await may_drop_edits(self.view.app, session):
            session.open_world(world)

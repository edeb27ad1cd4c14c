"""The words under the picture: what is under the cursor, and what to know or do next."""

from typing import Any

from rich.cells import set_cell_size
from rich.text import Text
from textual.app import App

from tui.panes.editor.overlays import Notes
from tui.panes.editor.pictures.layout import Note, actions_text, edge_extras
from tui.panes.editor.state import EditorState, current_subgoal
from tui.session.views import RunView
from tui.text import truncated
from tui.theme import palette
from tui.widgets.diagnosis import key_hints
from worlds.edits.painting import can_be_painted
from worlds.flaw import Flaw
from worlds.model import Edge, State
from worlds.support.text import plain
from xcs_core.discovery.records import WHY
from xcs_core.support.numbers import counted, number, payoff_text, percent

PROMPTS = {
    "connect": "Connect {} to…",
    "redirect": "Redirect this edge of {} to…",
    "move": "Move {} to…",
    "alias": "Make {} look like…",
}


class Legend:
    def __init__(self, editor: EditorState, app: App[Any]) -> None:
        self.editor, self.palette, self._app = editor, palette(app), app

    def _hints(self, *pairs: tuple[str, str]) -> Text:
        return key_hints(self._app, *((f"editor.{name}", what) for name, what in pairs))

    def out_of_sight(self) -> Text:
        where = f", on state {truncated(self.editor.state.id, 20)}" if self.editor.state else ""
        return Text(f"The cursor is out of sight{where}. An arrow key goes back there.", self.palette.muted)

    def selection(self, width: int, notes: Notes | None) -> Text:
        if self.editor.edge:
            return self._edge(self.editor.edge)
        if self.editor.state:
            return self._state(self.editor.state, width, notes(self.editor.state.id) if notes else None)
        if self.editor.pending:
            joined = self.editor.pending.verb in ("connect", "redirect")
            return Text(
                "An empty place" + (": the edge gets a new state here." if joined else "."),
                self.palette.muted,
            )
        if grid := self.editor.world.grid:
            (x, y), muted = self.editor.cursor, self.palette.muted
            if not (0 <= x < grid.width and 0 <= y < grid.height):
                return Text.assemble(("Outside the grid.  ", muted), self._growing())
            if self._can_paint:
                return Text.assemble(
                    ("A wall.  ", muted), self._hints(("wall", "opens it"), ("push_right", "paints on"))
                )
        what = "A wall.  " if self.editor.world.grid else "An empty place.  "
        return Text.assemble((what, self.palette.muted), self._hints(("add", "adds a state here")))

    @property
    def _can_paint(self) -> bool:
        return can_be_painted(self.editor.world)

    def _growing(self) -> Text:
        return self._hints(("lengthen", "wider"), ("taller", "taller")) if self._can_paint else Text()

    def _edge(self, edge: Edge) -> Text:
        muted, siblings = self.palette.muted, self.editor.layout.leaving[edge.source]
        return Text.assemble(
            (f"edge {siblings.index(edge) + 1} of {len(siblings)} ", muted),
            (f"{truncated(edge.source, 16)} → {truncated(edge.target, 16)}", self.palette.heading),
            ("  by action ", muted),
            actions_text(self.editor.world, edge.actions, 20),
            ("  reward ", muted),
            number(edge.reward),
            ("  probability ", muted),
            percent(edge.probability),
        )

    def _state(self, state: State, width: int, note: Note | None) -> Text:
        world, layout, muted = self.editor.world, self.editor.shown_layout, self.palette.muted
        line = Text.assemble(
            ("state ", muted),
            (truncated(state.id, 20), self.palette.heading),
            ("  message ", muted),
            truncated(state.message, max(24, width // 3)),
        )
        if note and note.short:
            line.append("  ").append(note.text, note.style)
        if state.terminal:
            line.append("  terminal, pays ", muted).append(number(state.reward))
            if len(paid := {edge.reward for edge in layout.arriving.get(state.id, ())}) == 1 and any(paid):
                line.append("  and the move into it ", muted).append(number(paid.pop()))
        if holders := layout.segments_of.get(state.id):
            listed = (f"{at + 1}{'◆' * (state.id in layout.segments[at].subgoals)}" for at in holders)
            line.append("  segment ", muted).append(truncated(",".join(listed), 12))
        edges = layout.leaving.get(state.id, [])
        moves = [(edge.actions, f" → {truncated(edge.target, 12)}{edge_extras(edge)}") for edge in edges]
        used = {action for edge in edges for action in edge.actions}
        if (idle := tuple(a for a in range(world.actions) if a not in used)) and not state.terminal:
            moves.append((idle, " stays" if len(idle) == 1 else " stay"))
        for shown, (actions, outcome) in enumerate(moves):
            colour = self.palette.nth(actions[0]) if len(actions) == 1 else ""
            named = "others" if actions is idle and edges and idle[2:] else actions_text(world, actions)
            move = Text.assemble("   ", (named, colour), outcome)
            if line.cell_len + move.cell_len + 12 * (shown < len(moves) - 1) > width:
                return line.append("  ").append(self._hints(("next_edge", f"{len(moves) - shown} more")))
            line.append(move)
        return line

    def moves(self) -> list[Text]:
        """A table of where each action leads from the cursor's state, with its true payoff."""
        editor, colours = self.editor, self.palette
        world, state, session = editor.world, editor.state, editor.session
        if state is None or state.terminal:
            return []
        solution = session.run.solution if session.run and not session.world_is_ahead else None
        rows = [Text(f"  {'action':<7}{'to':<9}{'payoff' if solution else '':>8}", colours.muted)]
        at, edges = world.index[state.id], self.editor.layout.leaving.get(state.id, ())
        for action in range(world.actions):
            targets = [edge.target for edge in edges if action in edge.actions]
            to = (
                counted(len(targets), "way")
                if len(" ".join(targets)) > 8 and targets[1:]
                else " ".join(targets) or "stays"
            )
            best = solution is not None and solution.optimal[at, action]
            cells = (
                set_cell_size(truncated(text, width - 1), width)
                for text, width in ((world.action_name(action), 7), (to, 9))
            )
            payoff = f"{payoff_text(solution.payoffs[at, action]):>8}" if solution else ""
            style = colours.good if best else "" if targets else colours.muted
            rows.append(Text.assemble("  ", ("".join(cells) + payoff + " ✓" * bool(best), style)))
        return rows

    def advice(self, overlay: str, picture: str, walking: bool) -> Text:
        """The most urgent of: a notice, a command's prompt, a flaw, and the key to the picture."""
        editor, muted = self.editor, self.palette.muted
        if editor.notice:
            return Text(plain(editor.notice), self.palette.key)
        if pending := editor.pending:
            name = truncated(pending.source, 16)
            if pending.verb == "drag":
                return Text(
                    f"Drop {name} on a state to connect them, or on an empty place to move it.", muted
                )
            hints = self._hints(("edit", "here"), ("cancel", "cancel"))
            prompt = (PROMPTS[pending.verb].format(name), self.palette.heading)
            return Text.assemble(prompt, ("  arrows or a click choose  ", muted), hints)
        if walking and (editor.edge or not overlay) and not editor.main_flaw(errors_only=True):
            return Text.assemble((f"{picture}  ", muted), self._hints(("neighbourhood", "whole graph")))
        if editor.edge:
            pairs = ("edit", "change"), ("connect", "redirect"), ("delete", "delete"), ("next_edge", "next")
            return self._hints(*pairs, ("cancel", "back"))
        if editor.world.grid and not any(state.terminal for state in editor.world.states) and self._can_paint:
            hints = self._hints(
                ("wall", "wall"), ("push_right", "paints on"), ("food", "food, which it needs")
            )
            return Text.assemble(hints, "  ", self._growing())
        if not editor.world.edges and editor.state:
            return self._hints(
                ("connect", "draws an edge, to a state or to an empty place"), ("menu", "lists the edits")
            )
        if flaw := editor.main_flaw(errors_only=bool(overlay)):
            return self._flaw(flaw)
        if overlay:
            return Text(plain(overlay), muted)
        if editor.run_segments is not None and (run := editor.session.run):
            return self._built(run)
        return (self._agent() if len(picture) < 30 else Text()).append(picture, muted)

    def _built(self, run: RunView) -> Text:
        """Why the cursor's state is a fork or a subgoal or, on any other, how far the run has come."""
        state, muted = self.editor.state, self.palette.muted
        if state and (state.id in run.forks or state.id in run.subgoal_reasons):
            fork = run.forks.get(state.id)
            text = f"◇ {fork}" if fork else f"◆ A subgoal, as {WHY[run.subgoal_reasons[state.id]]}."
            return Text(text if run.known is not None else f"{text} From the exact answer.", muted)
        segments = counted(len(self.editor.run_segments or ()), "segment")
        segments += f", {counted(len(run.forks), 'fork')} ◇" if run.forks else ""
        if run.known is None:
            text = f"{segments}, cut from the exact answer.  "
        else:
            known = run.known[run.world.reachable]
            text = f"Knows {known.sum():,} of {counted(len(known), 'state')}; {segments}.  "
        copy = self._hints(("keep_segments", "copies them")) if self.editor.run_segments else ""
        return Text.assemble((text, muted), copy)

    def _agent(self) -> Text:
        session, muted = self.editor.session, self.palette.muted
        if (run := session.run) is None:
            return Text()
        if session.world_is_ahead:
            return Text("Edited since the run began.  " if run.time else "", muted)
        subgoal = current_subgoal(run)
        heading = f", heading for ⚑ {truncated(subgoal, 16)}" if subgoal is not None else ""
        return Text.assemble(("●", self.palette.warning), (f" is the agent{heading}.  ", muted))

    def _flaw(self, flaw: Flaw) -> Text:
        sign, style = ("✗", self.palette.bad) if flaw.severity == "error" else ("!", self.palette.warning)
        text = Text.assemble((f"{sign} {plain(flaw.text)}", style))
        return text.append("  ").append(self._hints(("next_problem", "next"))) if flaw.states else text

    def more(self, arrows: str, room: int) -> Text:
        """Where the picture goes on beyond the pane."""
        text = Text.assemble((f"more {arrows}  ", self.palette.muted), self._hints(("overview", "overview")))
        return text if text.cell_len + 2 <= room else Text(arrows, self.palette.muted)

    def summary(self) -> Text:
        """For the pane's frame."""
        world, found, muted = self.editor.world, self.editor.flaws, self.palette.muted
        facts = [counted(len(world.states), "state"), counted(world.actions, "action")]
        facts += [f"slip {percent(world.slip)}"] if world.slip else []
        facts += [f"reward noise {percent(world.reward_noise)}"] if world.reward_noise else []
        facts += ["segments from the exact answer"] if world.suggested and world.segments else []
        text = Text.assemble((" · ".join(facts), muted))
        if found:
            has_error = any(flaw.severity == "error" for flaw in found)
            text.append(" · ", muted).append(
                counted(len(found), "problem"), self.palette.bad if has_error else self.palette.warning
            )
        return text

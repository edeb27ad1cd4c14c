"""The parts of a step's report that tell of a hierarchy: who called whom, and what discovery has changed."""

from msgspec.structs import replace

from tui.panes.stepping.sections import BOLD, LONGEST_NAME, Part, Section, line, state_name
from tui.session.views import RunView, StepView
from tui.text import truncated
from tui.theme import Palette
from tui.widgets.lines import Line
from worlds.segments.terms import TOP
from xcs_core.discovery.records import WHY


class HierarchyReport:
    def __init__(self, run: RunView, view: StepView, colours: Palette) -> None:
        self.run, self.view, self.step, self.colours = run, view, view.step, colours

    def _muted(self, text: str) -> Part:
        return text, self.colours.muted

    def stack(self) -> list[Line]:
        calls = [self._call(depth) for depth in range(len(self.step.stack))]
        return calls if self.step.revision else calls + self._why_subgoal()

    def call_note(self) -> list[Line]:
        """What a built hierarchy's call rules mean for this step."""
        step, territory = self.step, self.run.territory
        under_top = territory and len(territory.forks) and step.stack[0].population == TOP
        if under_top and len(step.stack) == 1:
            fork = self.run.forks[self.run.world.states[step.state].id]
            paid = "The top will be paid for the share that the moves really keep."
            return [line(self._muted(fork)), line(self._muted(paid))]
        if territory and self.view.manages:
            name = self.run.population_names[territory.holders[step.state]]
            text = f"The map gives this state to {name}, so no call changes the route."
        elif under_top and step.exploring and not step.frozen:
            text = "The top is trying this route, so the segments play their best."
        else:
            return []
        return [line(self._muted(text))]

    def _why_subgoal(self) -> list[Line]:
        goal = self.step.subgoal
        if goal is None or not (reason := self.run.subgoal_reasons.get(self.run.world.states[goal].id)):
            return []
        chosen = "was chosen" if self.run.known is not None else "is from the exact answer"
        return [line(state_name(self.run.world, goal), self._muted(f" {chosen}: {WHY[reason]}."))]

    def revision(self, width: int, height: int | None) -> list[Section]:
        if not (revision := self.step.revision):
            return []
        colours = self.colours
        head = line(
            ("Discovery", colours.heading),
            " ",
            str(replace(revision, lost="")),
            self._muted(f", from {revision.messages:,} messages"),
        )
        rows = [
            line(
                ("  ◆ ", colours.good),
                (each.state[:LONGEST_NAME], BOLD),
                self._muted(f": {WHY[each.reason]}"),
            )
            for each in revision.found
        ]
        rows += [
            line(
                ("  ↺ ", colours.warning),
                self._muted(f"the population that seeks {name[:LONGEST_NAME]} starts again"),
            )
            for name in revision.restarted
        ]
        if revision.lost:
            rows.insert(0, line((f"  Dropped populations held {revision.lost}.", colours.warning)))
        if revision.dropped:
            rows.append(line(("  − ", colours.bad), truncated(", ".join(revision.dropped), width - 6)))
        return [Section([head], rows[:height], len(rows), first=True)]

    def _call(self, depth: int) -> Line:
        call, deciding = self.step.stack[depth], depth == len(self.step.stack) - 1
        name = self.run.population_names[call.population]
        goal = (
            []
            if call.subgoal is None
            else [self._muted(" heading for "), state_name(self.run.world, call.subgoal)]
        )
        return line(
            self._muted("call stack " if depth == 0 else " " * (9 + 2 * depth) + "└ "),
            (name, self.colours.accent + BOLD) if deciding else name,
            *goal,
            self._muted(f", decision {call.steps:,}"),
        )

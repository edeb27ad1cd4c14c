"""One step explained in lines of text, in the order in which XCS does things."""

import math
from collections.abc import Sequence
from itertools import accumulate, zip_longest
from textwrap import wrap

import numpy as np
from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from tui.columns.rules import shortened
from tui.panes.stepping.cursor import RuleStyle
from tui.panes.stepping.hierarchy import HierarchyReport
from tui.panes.stepping.memory import memory_sections
from tui.panes.stepping.sections import BOLD, LONGEST_NAME, Part, Section, fit, line, state_name
from tui.panes.stepping.tallies import TallyReport
from tui.session.views import RunView, StepView
from tui.text import truncated
from tui.theme import Palette
from tui.widgets.lines import Line
from worlds.solving import tiny
from xcs_core.debugging.step import Event, EventKind, Update
from xcs_core.parameters import BASELINES
from xcs_core.rules import Classifier
from xcs_core.support.numbers import number, payoff_text

BAR = 12
MAIN_WIDTH, MATCH_SET_WIDTH = 76, 23  # with room for both, the match set stands beside the rest
MATCH_COLUMNS = [  # field, heading, width, digits
    ("numerosity", "num", 4, 4),
    ("prediction", "predicts", 10, 4),
    ("fitness", "fitness", 9, 3),
    ("error", "error", 9, 3),
    ("experience", "exp", 8, 4),
]
MOST_EDITS = 3


def _spelt(rule: Classifier, field: str, digits: int) -> str:
    return (payoff_text if field == "prediction" else number)(getattr(rule, field), digits)


class StepReport:
    """Lists are cut short to fit the `height`. With None, every row is written."""

    def __init__(
        self, run: RunView, view: StepView, colours: Palette, width: int, height: int | None
    ) -> None:
        self.run, self.view, self.step = run, view, view.step
        self.colours, self.height = colours, height
        wide = width - MAIN_WIDTH - 2 >= MATCH_SET_WIDTH + len(view.step.message)
        self.width = max(MAIN_WIDTH, width // 2) if wide else width
        self.side_width = width - self.width - 2 if wide else 0
        self.condition_width = max(16, self.width - 54)
        self.tallies = TallyReport(view, colours, self.width)
        self.hierarchy = HierarchyReport(run, view, colours)

    def lines(self) -> list[Line]:
        events, height = self.step.events, self.height
        kinds = {event.kind for event in events}
        causes = {EventKind.COVERED: "Covering", EventKind.PARENT: "GA"}
        title = " and ".join(name for kind, name in causes.items() if kind in kinds) or "Rules"
        sections = [self._decision(), *memory_sections(self.run, self.view, self.colours, self.width)]
        sections.append(self._prediction_array())
        for update in self.step.updates:
            if self.run.setup.agent == "random" and not len(update.before):
                continue
            sections += [*self.tallies.outcomes(update), self._update(update)]
        sections += self.tallies.replay()
        sections[1:1] = self.hierarchy.revision(self.width, height)
        sections += [self._events(title, events)] if events else []
        if not self.side_width:
            return fit([*sections, self._match_set(self.width - 6)], height, self.colours)
        left = fit(sections, height, self.colours)
        right = fit([self._match_set(self.side_width)], height, self.colours)
        pairs = zip_longest(left, right, fillvalue=Line())
        return [[*Segment.adjust_line_length(one, self.width), Segment("  "), *other] for one, other in pairs]

    # Words

    def _heading(self, title: str, *rest: Part) -> Line:
        return line((title, self.colours.heading), " ", *rest)

    def _muted(self, text: str) -> Part:
        return text, self.colours.muted

    def _action(self, action: int) -> str:
        return self.view.problem.action_name(action)[:LONGEST_NAME]

    def _condition(self, rule: Classifier) -> str:
        return truncated(shortened(rule.condition, self.condition_width), self.condition_width)

    def _rule(self, rule: Classifier, population: int, width: int = 0) -> list[Part]:
        condition, action = self._condition(rule), f"→{rule.action}"
        return [
            (condition, RuleStyle(rule, population)),
            (action.ljust(width - len(condition)), self.colours.nth(rule.action)),
        ]

    def _rule_width(self, rules: Sequence[Classifier]) -> int:
        return max([8, *(len(self._condition(r)) + len(str(r.action)) + 2 for r in rules)])

    def _of(self, population: int) -> str:
        names = self.run.population_names
        return f" of {names[population]}" if len(names) > 1 else ""

    # Sections

    def _decision(self) -> Section:
        step, colours = self.step, self.colours
        phase = ("explore", colours.warning) if step.exploring else ("exploit", colours.accent)
        phase = ("frozen", colours.warning) if step.frozen else phase
        head = [self._heading(f"Step {step.time:,}", phase, self._muted("  message "))]
        if Segment.get_line_length(head[0]) + len(step.message) <= self.width:
            head[0] += line((step.message, BOLD))
        else:
            head += [line((part, BOLD)) for part in wrap(step.message, self.width - 1)]
        if len(self.run.population_names) > 1:
            head += self.hierarchy.stack()
        move = [self._muted("In state "), state_name(self.run.world, step.state), self._muted(" action ")]
        move.append((self._action(step.action), colours.nth(step.action) + BOLD))
        if self.view.persisted:
            move += [(" persists", colours.accent), self._muted(", and")]
        if self.view.called is not None:
            move += [self._muted(" calls "), (self.run.population_names[self.view.called], BOLD)]
        elif self.run.territory and self.view.manages:
            move.append((" is a null call", colours.warning))
        elif step.blocked:
            move.append((" is blocked by the segment", colours.warning))
        elif step.next_state == step.state:
            move.append(self._muted(" stays in place"))
        else:
            move += [self._muted(" leads to "), state_name(self.run.world, step.next_state)]
        if step.reward:
            pay = colours.good if step.reward > 0 else colours.bad
            move += [self._muted(" and pays "), (number(step.reward), pay + BOLD)]
        if step.trial_ended:
            at_end = self.run.world.states[step.next_state].terminal
            move.append(self._muted(". The trial ends" if at_end else ". The trial is cut off"))
        notes = [*self.hierarchy.call_note(), *self.tallies.exploration(), *self._edits()]
        return Section([*head, line(*move, self._muted(".")), *notes])

    def _edits(self) -> list[Line]:
        made = [each.text for each in self.run.edits[-MOST_EDITS:] if each.time == self.step.time]
        return [line(("Then an edit: ", self.colours.warning), text) for text in made]

    def _prediction_array(self) -> Section:
        step, view, colours = self.step, self.view, self.colours
        actions = range(len(step.predictions))
        # Rules show an action by its number, so a name comes with it.
        labels = [" ".join(dict.fromkeys((str(action), self._action(action)))) for action in actions]
        names = max(len("Prediction array") - 2, *map(cell_len, labels))
        sizes = np.bincount(step.match_set.column("action"), minlength=len(actions))
        longest = np.nanmax(np.abs([*step.predictions, *view.payoffs]))
        # Bars begin at zero or, where there are costs, at the lowest value. So the best is the longest.
        values = np.divide(*tiny.in_proportion(np.array([*step.predictions, *view.payoffs]), longest or 1))
        low = min(0, np.nanmin(values))
        lengths = (values - low) / (np.nanmax(values) - low or 1)
        columns = f"{'':{names - 14}}{'rules':>6}{'predicts':>10}{'true':>10}"
        rows = []
        for action in (shown := self._listed_actions()):
            predicted, name = float(step.predictions[action]), labels[action]
            bar = "" if math.isnan(predicted) else "━" * round(BAR * lengths[action])
            chosen = action == step.action
            rows.append(
                line(
                    ("▶ " if chosen else "  ", BOLD),
                    (name + " " * (names - cell_len(name)), colours.nth(action)),
                    f"{sizes[action]:>7}",
                    (f"{payoff_text(predicted):>10}", Style(bold=chosen)),
                    self._muted(f"{payoff_text(view.payoffs[action]):>10}"),
                    (" ✓ " if view.optimal[action] else "   ", colours.good),
                    (f"{bar:{BAR}} " if self.width >= names + 61 else "", colours.nth(action)),
                    *([self._reason_chosen()] if chosen else []),
                )
            )
        head = self._heading("Prediction array", self._muted(columns))
        return Section([head], rows, len(actions), first=True, places=shown)

    def _listed_actions(self) -> list[int]:
        """The chosen action, and then the most promising."""
        best_first = np.argsort(-np.nan_to_num(self.step.predictions, nan=-np.inf), kind="stable").tolist()
        return sorted(best_first, key=lambda action: action != self.step.action)[: self.height]

    def _reason_chosen(self) -> Part:
        if self.step.forced:
            return "forced by an edit", self.colours.warning
        if self.step.guided:
            why = "steered by the map" if self.view.called is None else "after a null call"
            return why, self.colours.warning
        if directed := self.tallies.reason():
            return directed
        if self.step.at_random:
            own = {each.kind: each.name for each in self.run.setup.parameters.operators}
            if self.step.exploring and "action_selection" in own and self.run.setup.agent not in BASELINES:
                return f"chosen by {own['action_selection'][:LONGEST_NAME]}", self.colours.warning
            return "drawn at random", self.colours.warning
        if self.view.optimal[self.step.action]:
            return "the highest", self.colours.good
        return "highest, but wrong", self.colours.bad

    def _events(self, title: str, events: list[Event]) -> Section:
        width = self._rule_width([event.rule for event in events[: self.height]])
        rows = [self._event(event, width) for event in events[: self.height]]
        return Section([self._heading(title)], rows, len(events), first=True)

    def _event(self, event: Event, width: int) -> Line:
        rule, colours = event.rule, self.colours
        copies = f"numerosity now {rule.numerosity}"
        specified = (
            "a narrower copy of an inaccurate rule" if rule.mother else "for a message with no accurate rule"
        )
        label, style, note = {
            EventKind.COVERED: ("+ covered", colours.good, "made to match the message"),
            EventKind.PARENT: ("  parent", Style(), f"fitness {number(rule.fitness, 3)}"),
            EventKind.BORN: ("+ child", colours.good, f"new, predicting {payoff_text(rule.prediction)}"),
            EventKind.SPECIFIED: ("+ specified", colours.good, specified),
            EventKind.MERGED: ("= merged", colours.accent, f"already there; {copies}"),
            EventKind.SUBSUMED: ("⊂ subsumed", colours.accent, "by "),
            EventKind.DELETED: ("− deleted", colours.bad, copies if rule.numerosity else "its last copy"),
        }[event.kind]
        other = self._rule(event.other, event.population) if event.other else []
        where = "" if event.population == self.step.population else self._of(event.population)
        return line(
            (f"  {label:<12}", style),
            *self._rule(rule, event.population, width),
            " ",
            self._muted(note),
            *other,
            where,
        )

    def _update(self, update: Update) -> Section:
        step = self.step
        is_own = update.population == step.population and update is self._own_update()
        title = f"Update{' ' if is_own else ' previous '}[A]{self._of(update.population)}"
        target: Part = (payoff_text(update.target), BOLD)
        if update.outcomes:
            formula = [self._muted(self.tallies.formula(update)), target]
        elif update.next_best is None:
            formula = [self._muted("target = the reward = "), target]
        else:
            terms = (
                f"{number(update.reward)} + {number(update.discount)} × {payoff_text(update.next_best)} = "
            )
            formula = [self._muted("target = "), terms, target]
        if update.mean is not None:  # under chance, the set learns the mean of its targets
            formula += [self._muted(", mean "), (payoff_text(update.mean), BOLD)]
        was = self._muted(f"  (it predicted {payoff_text(update.system_prediction)})")
        order = np.argsort(-update.before.column("numerosity"), kind="stable")[: self.height]
        pairs = list(zip(update.before.take(order), update.after.take(order), strict=True))
        width = self._rule_width([before for before, _ in pairs])
        # With long conditions, only the prediction has room for its old value.
        changes = (
            ("prediction", 4, True),
            *((name, 3, self.width >= width + 66) for name in ("error", "fitness")),
        )
        names = "".join(f"{name:^{(digits + 5) * (1 + old) + 1 + old}}" for name, digits, old in changes)
        rows = [
            line(
                "  ",
                *self._rule(before, update.population, width),
                f"{before.numerosity:>4}",
                *(part for change in changes for part in self._change(before, after, *change)),
            )
            for before, after in pairs
        ]
        columns = line(self._muted(f"{'num':>{width + 6}}{names}"))
        head = self._heading(title, " ", *formula)
        head += line(was) if Segment.get_line_length(head + line(was)) <= self.width else []
        return Section([head, columns], rows, len(update.before))

    def _own_update(self) -> Update | None:
        """The update of this step's own [A], which comes only at the end of a trial or a call."""
        own = [update for update in self.step.updates if update.population == self.step.population]
        is_first = self.step.stack[-1].steps == 1
        return own[-1] if own and (is_first or len(own) > 1 or own[-1].next_best is None) else None

    def _change(self, before: Classifier, after: Classifier, name: str, digits: int, old: bool) -> list[Part]:
        was, now, width = getattr(before, name), getattr(after, name), digits + 4
        arrow = "↗" if now > was else "↘" if now < was else "="
        left = f" {_spelt(before, name, digits):>{width}}" if old else ""
        return [self._muted(f"{left} {arrow} "), f"{_spelt(after, name, digits):<{width}}"]

    def _match_set(self, room: int) -> Section:
        """Grouped by action, with [A] first. When room is short, each group keeps its most numerous."""
        step, rules = self.step, self.step.match_set
        groups = np.where(rules.column("action") == step.action, -1, rules.column("action"))
        order = np.lexsort((-rules.column("numerosity"), groups))
        ranks = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
        places = np.argsort(ranks, kind="stable")[: self.height]
        shown = list(rules.take(order[places]))
        acting = set(step.action_set.column("id").tolist())
        width = self._rule_width(shown)
        ends = accumulate(column[2] for column in MATCH_COLUMNS)
        columns = MATCH_COLUMNS[: max(1, sum(end + width + 6 <= room for end in ends))]
        names = "".join(f"{heading:>{size}}" for _, heading, size, _ in columns)
        rows = [
            line(
                ("  [A] " if rule.id in acting else "      ", self.colours.nth(rule.action)),
                *self._rule(rule, step.population, width),
                *(f"{_spelt(rule, name, digits):>{size}}" for name, _, size, digits in columns),
            )
            for rule in shown
        ]
        head = self._heading("Match set [M]", self._muted(" " * (width - 8) + names))
        return Section([head], rows, len(rules), places=places.tolist())

"""One step told as lines of text, in the order in which XCS does things."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from tui.theme import Palette
from tui.views import RunView, StepView
from tui.widgets.lines import Line
from tui.widgets.rule_table import shortened
from worlds.text import plain
from xcs_core.numbers import counted, number
from xcs_core.rules import Classifier
from xcs_core.step import Event, EventKind, Update

Part = str | tuple[str, Style]
BOLD = Style(bold=True)
BAR = 12
LONGEST_NAME = 24


def line(*parts: Part) -> Line:
    pairs = ((part, None) if isinstance(part, str) else part for part in parts)
    return [Segment(plain(text), style) for text, style in pairs]


@dataclass
class Section:
    """`head` is always shown; `rows` come best first, and are cut short when room is."""

    head: list[Line]
    rows: list[Line] = field(default_factory=list)
    length: int = 0  # how many rows there are in all
    vital: bool = False  # its rows are given room first
    places: list[int] | None = None  # the order in which rows are listed, if it is another


class Story:
    """With `most`, only so many rows of each section are written."""

    def __init__(self, run: RunView, view: StepView, colours: Palette, width: int, most: int | None) -> None:
        self.run, self.view, self.step = run, view, view.step
        self.colours, self.width, self.most = colours, width, most
        self.room = max(16, width - 56)  # for a condition

    def sections(self) -> list[Section]:
        events = self.step.events
        covered = [event for event in events if event.kind == EventKind.COVERED]
        bred = any(event.kind == EventKind.PARENT for event in events)
        title = " and ".join(name for name, so in (("Covering", covered), ("GA", bred)) if so) or "Rules"
        return [
            self._decision(),
            self._prediction_array(),
            *map(self._update, self.step.updates),
            *([self._events(title, events)] if events else []),
            self._match_set(),
        ]

    # Words

    def _heading(self, title: str, *rest: Part) -> Line:
        return line((title, self.colours.heading), " ", *rest)

    def _muted(self, text: str) -> Part:
        return text, self.colours.muted

    def _state(self, state: int) -> Part:
        return self.run.world.states[state].id[:LONGEST_NAME], BOLD

    def _action(self, action: int) -> str:
        return self.view.problem.action_name(action)[:LONGEST_NAME]

    def _rule(self, rule: Classifier, width: int = 0) -> list[Part]:
        condition, action = shortened(rule.condition, self.room), f"→{rule.action}"
        return [condition, (action.ljust(width - len(condition)), self.colours.nth(rule.action))]

    def _rule_width(self, rules: Sequence[Classifier]) -> int:
        return max([8, *(len(shortened(r.condition, self.room)) + len(str(r.action)) + 2 for r in rules)])

    def _of(self, population: int) -> str:
        names = self.run.population_names
        return f" of {names[population]}" if len(names) > 1 else ""

    # Sections

    def _decision(self) -> Section:
        step, colours = self.step, self.colours
        phase = ("explore", colours.warning) if step.exploring else ("exploit", colours.accent)
        head = [self._heading(f"Step {step.time:,}", phase, self._muted("  message "), (step.message, BOLD))]
        if len(self.run.population_names) > 1:
            head += [self._call(depth) for depth in range(len(step.stack))]
        move = [self._muted("In state "), self._state(step.state), self._muted(" action ")]
        move.append((self._action(step.action), colours.nth(step.action) + BOLD))
        if self.view.called is not None:
            move += [self._muted(" calls "), (self.run.population_names[self.view.called], BOLD)]
        elif step.next_state == step.state:
            move.append(self._muted(" stays in place"))
        else:
            move += [self._muted(" leads to "), self._state(step.next_state)]
        if step.reward:
            pay = colours.good if step.reward > 0 else colours.bad
            move += [self._muted(" and pays "), (number(step.reward), pay + BOLD)]
        if step.trial_ended:
            at_end = self.run.world.states[step.next_state].terminal
            move.append(self._muted(". The trial ends" if at_end else ". The trial is cut off"))
        return Section([*head, line(*move, self._muted("."))])

    def _call(self, depth: int) -> Line:
        call, deciding = self.step.stack[depth], depth == len(self.step.stack) - 1
        name = self.run.population_names[call.population]
        goal = [] if call.subgoal is None else [self._muted(" heading for "), self._state(call.subgoal)]
        return line(
            self._muted("call stack " if depth == 0 else " " * (9 + 2 * depth) + "└ "),
            (name, self.colours.accent + BOLD) if deciding else name,
            *goal,
            self._muted(f", after {counted(call.steps, 'decision')}"),
        )

    def _prediction_array(self) -> Section:
        step, view, colours = self.step, self.view, self.colours
        actions = range(len(step.predictions))
        names = max(len("Prediction array") - 2, *(cell_len(self._action(action)) for action in actions))
        sizes = np.bincount(step.match_set.column("action"), minlength=len(actions))
        longest = float(np.nanmax(np.abs([*step.predictions, *view.payoffs, 1e-300])))
        columns = f"{'':{names - 14}}{'rules':>6}{'predicts':>10}{'true':>10}"
        rows = []
        for action in (shown := self._worth_showing()):
            predicted, name = float(step.predictions[action]), self._action(action)
            bar = "" if math.isnan(predicted) else "━" * round(BAR * abs(predicted) / longest)
            chosen = action == step.action
            rows.append(
                line(
                    ("▶ " if chosen else "  ", BOLD),
                    (name + " " * (names - cell_len(name)), colours.nth(action)),
                    f"{sizes[action]:>7}",
                    (f"{number(predicted):>10}", Style(bold=chosen)),
                    self._muted(f"{number(view.payoffs[action]):>10}"),
                    (" ✓ " if view.optimal[action] else "   ", colours.good),
                    (f"{bar:{BAR}} " if self.width >= names + 62 else "", colours.nth(action)),
                    *([self._why()] if chosen else []),
                )
            )
        return Section(
            [self._heading("Prediction array", self._muted(columns))], rows, len(actions), True, shown
        )

    def _worth_showing(self) -> list[int]:
        """The chosen action, and then the most promising."""
        best_first = np.argsort(-np.nan_to_num(self.step.predictions, nan=-np.inf), kind="stable").tolist()
        return sorted(best_first, key=lambda action: action != self.step.action)[: self.most]

    def _why(self) -> Part:
        if self.step.at_random:
            return "drawn at random", self.colours.warning
        if self.view.optimal[self.step.action]:
            return "the highest", self.colours.good
        return "highest, but wrong", self.colours.bad

    def _events(self, title: str, events: list[Event]) -> Section:
        width = self._rule_width([event.rule for event in events[: self.most]])
        rows = [self._event(event, width) for event in events[: self.most]]
        return Section([self._heading(title)], rows, len(events), vital=True)

    def _event(self, event: Event, width: int) -> Line:
        rule, colours = event.rule, self.colours
        copies = f"numerosity now {rule.numerosity}"
        label, style, note = {
            EventKind.COVERED: ("+ covered", colours.good, "made to match the message"),
            EventKind.PARENT: ("  parent", Style(), f"fitness {number(rule.fitness, 3)}"),
            EventKind.BORN: ("+ child", colours.good, f"new, predicting {number(rule.prediction)}"),
            EventKind.SPECIFIED: ("+ specified", colours.good, "a narrower copy of an inaccurate rule"),
            EventKind.MERGED: ("= merged", colours.accent, f"already there; {copies}"),
            EventKind.SUBSUMED: ("⊂ subsumed", colours.accent, "by "),
            EventKind.DELETED: ("− deleted", colours.bad, copies if rule.numerosity else "its last copy"),
        }[event.kind]
        other = self._rule(event.other) if event.other else []
        where = "" if event.population == self.step.population else self._of(event.population)
        return line(
            (f"  {label:<12}", style), *self._rule(rule, width), " ", self._muted(note), *other, where
        )

    def _update(self, update: Update) -> Section:
        step = self.step
        is_own = update.population == step.population and update is self._own_update()
        title = f"Update{' ' if is_own else ' previous '}[A]{self._of(update.population)}"
        target: Part = (number(update.target), BOLD)
        if update.next_best is None:
            sums = [self._muted("target = the reward = "), target]
        else:
            terms = f"{number(update.reward)} + {number(update.discount)} × {number(update.next_best)} = "
            sums = [self._muted("target = "), terms, target]
        was = self._muted(f"  (it predicted {number(update.system_prediction)})")
        order = np.argsort(-update.before.column("numerosity"), kind="stable")[: self.most]
        pairs = list(zip(update.before.take(order), update.after.take(order), strict=True))
        width = self._rule_width([before for before, _ in pairs])
        # With long conditions, only the prediction has room for its old value.
        shifts = (
            ("prediction", 4, True),
            *((name, 3, self.width >= width + 66) for name in ("error", "fitness")),
        )
        names = "".join(f"{name:^{(digits + 5) * (1 + old) + 1}}" for name, digits, old in shifts)
        rows = [
            line(
                "  ",
                *self._rule(before, width),
                f"{before.numerosity:>4} ",
                *(part for shift in shifts for part in self._shift(before, after, *shift)),
            )
            for before, after in pairs
        ]
        columns = line(self._muted(f"{'num':>{width + 6}} {names}"))
        return Section([self._heading(title, " ", *sums, was), columns], rows, len(update.before))

    def _own_update(self) -> Update | None:
        """The update of this step's own [A], which comes only at the end of a trial or a call."""
        own = [update for update in self.step.updates if update.population == self.step.population]
        has_previous = self.step.stack[-1].steps > 0
        return own[-1] if len(own) > has_previous else None

    def _shift(self, before: Classifier, after: Classifier, name: str, digits: int, old: bool) -> list[Part]:
        was, now, width = getattr(before, name), getattr(after, name), digits + 4
        arrow = "↗" if now > was else "↘" if now < was else "="
        left = f"{number(was, digits):>{width}}" if old else ""
        return [self._muted(f"{left} {arrow} "), f"{number(now, digits):<{width}}"]

    def _match_set(self) -> Section:
        """Grouped by action, with [A] first. When room is short, each group keeps its most numerous."""
        step, rules = self.step, self.step.match_set
        groups = np.where(rules.column("action") == step.action, -1, rules.column("action"))
        order = np.lexsort((-rules.column("numerosity"), groups))
        ranks = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
        places = np.argsort(ranks, kind="stable")[: self.most]
        shown = list(rules.take(order[places]))
        acting = set(step.action_set.column("id").tolist())
        width = self._rule_width(shown)
        title = "Match set [M]"
        names = f"{'num':>{width - 4}}{'predicts':>10}{'error':>9}{'fitness':>9}{'exp':>8}"
        rows = [
            line(
                ("  [A] " if rule.id in acting else "      ", self.colours.nth(rule.action)),
                *self._rule(rule, width),
                f"{rule.numerosity:>4}{number(rule.prediction):>10}{number(rule.error, 3):>9}",
                f"{number(rule.fitness, 3):>9}{rule.experience:>8}",
            )
            for rule in shown
        ]
        return Section([self._heading(title, self._muted(names))], rows, len(rules), places=places.tolist())


def fit(sections: list[Section], height: int | None, colours: Palette) -> list[Line]:
    """The sections, sharing out the height between their rows, with gaps between them if there is room."""
    spare = math.inf if height is None else height - sum(len(section.head) for section in sections)
    shares = [0] * len(sections)
    gaps = spare >= min(sum(section.length for section in sections), 16) + len(sections) - 1
    spare -= gaps * (len(sections) - 1)
    # Each row has a turn: first rows, then the early rows of vital sections, then the rest in rounds.
    turns = sorted(
        (row > 0, not (section.vital and row < 6), row, n)
        for n, section in enumerate(sections)
        for row in range(len(section.rows))
    )
    for place, (later, _, _, n) in enumerate(turns):
        shares[n] += not later or place < spare
    lines: list[Line] = []
    for section, share in zip(sections, shares, strict=True):
        listed = sorted(range(share), key=section.places.__getitem__ if section.places else None)
        lines += [Line()] * (gaps and bool(lines)) + section.head + [section.rows[row] for row in listed]
        if share < section.length:
            lines[-1] = [*lines[-1], Segment(f" +{section.length - share:,}", colours.muted)]
    return lines

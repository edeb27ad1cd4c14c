"""A family tree, walked one line of descent at a time."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import ClassVar, Literal

import numpy as np
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from tui.columns.column import Cell, Column
from tui.columns.rules import shortened
from tui.keys import command, hinted
from tui.panes.inspector.detail import BIRTHS
from tui.theme import Palette, palette
from tui.whatif.frame import ScreenFrame
from tui.widgets.hints import Hints
from tui.widgets.page import Block, Page
from tui.widgets.table import ScrollingTable
from xcs_core.ancestry.family import Family, Fate, Life
from xcs_core.rules import Classifier, Origin
from xcs_core.support.numbers import counted

Wish = Literal["inspect", "birth", "death"]
FATES = {
    Fate.ALIVE: "alive",
    Fate.DELETED: "deleted",
    Fate.SUBSUMED: "subsumed",
    Fate.EDITED: "edited out",
    Fate.DROPPED: "dropped",
}
WIDEST_RULE = 30


class DescentTable(ScrollingTable):
    BINDINGS: ClassVar[list[BindingType]] = [
        hinted("family.birth", "b", "screen.leave('birth')", "Birth", "Go to the step in which it was born"),
        hinted("family.death", "d", "screen.leave('death')", "Death", "Go to the step in which it died"),
        hinted("family.parent", "right", "screen.other_parent", "Other parent", "Follow that line"),
        Binding("left", "screen.other_parent", show=False),
        hinted("family.inspect", "enter", "choose", "Inspect", "Open the rule in the inspector"),
        command(
            "family.subsumer", "s", "screen.subsumer", "Subsumer", "The tree of the rule that took it in"
        ),
    ]

    def sort_by(self, name: str, descending: bool) -> None:
        """A line of descent has one order."""


class FamilyScreen(Screen[tuple[Wish, Life] | None]):
    TITLE = "Family tree"
    HELP = """Each row is a parent of the row above, back to a rule that had none, such as one made by
    covering. The line follows mothers, whose conditions their children start from, until you ask for the
    other parent. Below, the symbols that came from the father are underlined, and ^ marks a mutation.
    Places count from 1."""
    BINDINGS: ClassVar[list[BindingType]] = [hinted("family.back", "escape", "dismiss", "Back")]
    DEFAULT_CSS = """
    FamilyScreen {
        Page { height: 10; border-top: solid $border-blurred; }
    }
    """

    def __init__(self, family: Family, id: int) -> None:
        super().__init__()
        self.family, self.line = family, family.mothers(id)
        self._life = cache(family.life)
        self._table, self._page = DescentTable(), Page(self._blocks)

    def compose(self) -> ComposeResult:
        yield ScreenFrame(self._table, self._page)
        yield Hints()

    def on_mount(self) -> None:
        self._show(0)

    @property
    def life(self) -> Life:
        return self._life(self.line[self._table.row or 0].id)

    def _show(self, row: int) -> None:
        frame, first, last = self.query_one(ScreenFrame), self.line[0], self.line[-1]
        frame.border_title = Text(f"Where {shortened(first.condition, WIDEST_RULE)}→{first.action} came from")
        end = (
            "a parent that is not known"
            if last.mother
            else BIRTHS[last.origin].lower().removeprefix("made by ")
        )
        frame.border_subtitle = Text(
            f"{counted(len(self.line) - 1, 'generation')} back to {end}"
            f" · {counted(len(self.family.ancestors(first.id)), 'ancestor')} in all"
        )
        self._table.show_rows(self._columns(palette(self.app)), np.arange(len(self.line)))
        self._table.track(row)
        self.on_scrolling_table_moved()

    def _columns(self, colours: Palette) -> Sequence[Column]:
        line, rows = self.line, np.arange(len(self.line))

        def relation(row: int) -> Cell:
            child = line[row - 1]
            name = "mother" if child.mother == line[row].id else "father"
            only = child.origin != Origin.GA or child.mother == child.father
            return Segment(f"{row} {'parent' if only else name}" if row else "itself", colours.muted)

        def made(row: int) -> Cell:
            life = self._life(line[row].id)
            return Segment(_making(life), None if life.rule.origin == Origin.GA else colours.accent)

        def fate(row: int) -> Cell:
            life = self._life(line[row].id)
            if life.death_trial is None:
                return Segment(f"alive, ×{life.rule.numerosity:,}", colours.good)
            return Segment(f"{FATES[life.fate]} {life.death_trial:,}", colours.muted)

        def rule(row: int) -> Cell:
            return f"{shortened(line[row].condition, WIDEST_RULE)}→{line[row].action}"

        width = min(len(line[0].condition), WIDEST_RULE) + 3
        return [
            Column("generation", "back", 7 + len(str(len(line))), lambda: rows, relation, text=True),
            Column("rule", "rule", width, lambda: rows, rule, text=True),
            Column("born", "born in trial", 9, lambda: rows, lambda row: f"{line[row].birth_trial:,}"),
            Column("made", "by", 19, lambda: rows, made, text=True),
            Column("fate", "fate, in trial", 18, lambda: rows, fate, text=True),
        ]

    def on_scrolling_table_moved(self) -> None:
        self._page.redraw()
        self.refresh_bindings()

    def _blocks(self) -> Iterator[Block]:
        life, colours = self.life, palette(self.app)
        rule = life.rule
        yield Text(
            f"{BIRTHS[rule.origin]} in trial {rule.birth_trial:,}, step {rule.birth_step:,}{_how(life)}."
        )
        yield from self._alignment(life, colours)
        yield Text(self._afterwards(life))
        if self.family.since:
            since = f"Replay does not give this run, so nothing was seen before step {self.family.since:,}."
            yield Text.assemble((since, colours.warning))

    def _alignment(self, life: Life, colours: Palette) -> Iterator[Text]:
        """The parents above the child, over the stretch of a long condition in which the most happened."""
        rule, crossed, room = life.rule, life.crossed or range(0), max(self._page.size.width - 30, 10)
        start = max(min(min([*life.mutated, *crossed[:1]], default=0) - 2, len(rule.condition) - room), 0)
        given = colours.nth(1) + Style(underline=True)

        def row(label: str, each: Classifier, used: Style, within: Style) -> Text:
            text = Text.assemble((f"  {label:<8}", colours.muted), "…" * (start > 0))
            for place in range(start, min(start + room, len(each.condition))):
                changed = each is rule and place in life.mutated
                look = colours.warning + Style(bold=True) if changed else within if place in crossed else used
                text.append(each.condition[place], look)
            cut = "…" * (start + room < len(each.condition))
            return text.append(f"{cut}→{each.action}").append(f"  id {each.id}", colours.muted)

        parents = [
            ("mother", rule.mother, Style(), colours.faint),
            ("father", rule.father, colours.faint, given),
        ]
        if rule.father in (0, rule.mother):
            parents = [("parent", rule.mother, Style(), Style())] * bool(rule.mother)
        for label, id, used, within in parents:
            known = id in self.family
            yield row(label, self.family.rule(id), used, within) if known else Text(f"  {label:<8}not known")
        yield row("child" if parents else "rule", rule, Style(), given if len(parents) > 1 else Style())
        places = range(start, min(start + room, len(rule.condition)))
        marks = "".join("^" if place in life.mutated else " " for place in places)
        action = " " * (1 + (places.stop < len(rule.condition))) + "^" * life.action_mutated
        yield Text.assemble((" " * (10 + (start > 0)) + marks + action, colours.warning))

    def _afterwards(self, life: Life) -> str:
        deeds = [
            f"was chosen as a parent {counted(life.rule.matings, 'time')}" * bool(life.rule.matings),
            f"was made again {counted(life.rebirths, 'time')}" * bool(life.rebirths),
            f"subsumed {life.children_subsumed:,} of the GA's children" * bool(life.children_subsumed),
            f"subsumed {counted(life.rules_subsumed, 'rule')} of its action sets" * bool(life.rules_subsumed),
        ]
        *first, last = list(filter(None, deeds)) or [""]
        told = f"It {', '.join(first)}{' and ' * bool(first)}{last}. " if last else ""
        if life.death_step is None:
            return f"{told}It is alive, with numerosity {life.rule.numerosity:,}."
        subsumer = self.family.rule(life.subsumer) if life.subsumer in self.family else "another"
        cause = {
            Fate.DELETED: "deleted to make room",
            Fate.SUBSUMED: f"subsumed by {subsumer}",
            Fate.EDITED: "removed by an edit",
            Fate.DROPPED: "dropped, when the bits of noise or the memory were revised,",
        }[life.fate]
        return f"{told}It was {cause} in trial {life.death_trial:,}, step {life.death_step:,}."

    def _other_parent(self) -> int:
        """Of the rule under the cursor: the one that the line does not follow, or 0."""
        rule, row = self.life.rule, self._table.row or 0
        followed = [each.id for each in self.line[row + 1 : row + 2]]
        return next((id for id in (rule.mother, rule.father) if id not in followed and id in self.family), 0)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if parameters == ("death",):
            return self.life.death_step is not None
        return action != "subsumer" or self.life.subsumer in self.family

    def action_other_parent(self) -> None:
        if other := self._other_parent():
            row = self._table.row or 0
            self.line[row + 1 :] = self.family.mothers(other)
            self._show(row)
        else:
            self.notify("It has no other parent.")

    def action_subsumer(self) -> None:
        self.line = self.family.mothers(self.life.subsumer)
        self._show(0)

    def action_leave(self, wish: Wish) -> None:
        self.dismiss((wish, self.life))

    def on_scrolling_table_chosen(self) -> None:
        self.action_leave("inspect")


def _making(life: Life) -> str:
    if life.rule.origin != Origin.GA:
        return "an edit" if life.rule.origin == Origin.ADDED else life.rule.origin
    crossed = bool(life.crossed) and life.rule.mother != life.rule.father
    changes = ["crossover"] * crossed + ["mutation"] * bool(life.mutated or life.action_mutated)
    return ", ".join(changes) or "the GA"


def _how(life: Life) -> str:
    parts, crossed = [], life.crossed
    if crossed and life.rule.mother != life.rule.father:
        span = f"place {crossed.stop}" if len(crossed) == 1 else f"places {crossed.start + 1}–{crossed.stop}"
        parts.append(f"{span} crossed over")
    changed = [str(place + 1) for place in life.mutated[:8]] + ["…"] * (len(life.mutated) > 8)
    what = [f"place{'s' * (len(changed) > 1)} {', '.join(changed)}"] * bool(changed)
    what += ["the action"] * life.action_mutated
    if what:
        parts.append(f"{' and '.join(what)} {'mutated' if life.rule.origin == Origin.GA else 'changed'}")
    return f": {'; '.join(parts)}" if parts else ""

"""`xcsw diff`: what changed between two snapshots."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rich.segment import Segment

from tui.columns.column import listed
from tui.commands.common.options import Json
from tui.commands.common.snapshots import PopulationName, Snapshot, describe, load_run, views_of
from tui.commands.printing.listing import TONES, Limit, show_heading, show_listing
from tui.commands.printing.output import show, show_json
from worlds.support.errors import InputError
from xcs_core.support.numbers import counted

if TYPE_CHECKING:
    from worlds.model import World
    from xcs_core.analysis import Diff


def diff(
    before: Snapshot,
    after: Snapshot,
    /,
    *,
    population: PopulationName = None,
    limit: Limit = 10,
    json: Json = False,
) -> None:
    """Compare two snapshots: the rules and the greedy moves in which they differ."""
    from xcs_core import analysis

    runs = load_run(before), load_run(after)
    old, new = (list(map(analysis.analyse, views_of(run, population).values())) for run in runs)
    if len(old) != len(new):
        raise InputError(
            f"{before} has {counted(len(old), 'population')} and {after} has {len(new)}. "
            "Choose one with --population."
        )
    changes = [(later.view, analysis.diff(earlier, later)) for earlier, later in zip(old, new, strict=True)]
    if not all(change.related for _, change in changes):  # one wording serves for all the populations
        changes = [(view, replace(change, related=False)) for view, change in changes]
    if json:
        show_json({"populations": [{"name": view.name, **_document(change)} for view, change in changes]})
        return
    one, other = "−+" if all(change.related for _, change in changes) else "AB"
    show_heading(f"{one} {before.name}", describe(runs[0]))
    show_heading(f"{other} {after.name}", describe(runs[1]))
    for earlier, later, (view, change) in zip(old, new, changes, strict=True):
        show("")
        if len(runs[1].populations) > 1:
            show_heading(view.name)
        show(f"{one} {earlier.headline}", f"{other} {later.headline}", change.summary)
        if len(changes) == 1:
            _show_tables(view.problem, change, limit)
    if len(changes) > 1:
        show("", "--population lists the changes in one of them.")


def _show_tables(world: "World", change: "Diff", limit: int) -> None:
    from tui.columns.changes import Changes

    def move(cell: tuple[int | None, bool]) -> Segment:
        action, right = cell
        text = (
            "no rule" if action is None else f"{world.action_name(action)} ({'right' if right else 'wrong'})"
        )
        return Segment(text, TONES.good if right else TONES.bad)

    policy = sorted(change.policy, key=lambda step: step.was_right == step.is_right)
    moves = [
        listed("state", [step.state for step in policy], text=True),
        listed(
            "before" if change.related else "A",
            [(step.before, step.was_right) for step in policy],
            move,
            text=True,
        ),
        listed(
            "after" if change.related else "B",
            [(step.after, step.is_right) for step in policy],
            move,
            text=True,
        ),
    ]
    if policy:
        show_heading("Policy", gap=True)
        show_listing(moves, limit)
    changes = Changes(change)
    _, *columns = changes.columns(world.action_names, TONES)  # the heading gives the kind of change
    for kind in changes.kind_names:
        if len(rows := (changes.kinds == kind).nonzero()[0]):
            show_heading(kind[0].upper() + kind[1:], gap=True)
            show_listing(columns, limit, rows)


def _document(change: "Diff") -> dict[str, Any]:
    from xcs_core.analysis.tables import classifier_table, records

    born, lost, before, after = (
        records(classifier_table(rules)) for rules in (change.born, change.lost, change.before, change.after)
    )
    return {
        "summary": change.summary,
        "related": change.related,
        "born": born,
        "lost": lost,
        "changed": [{"before": was, "after": now} for was, now in zip(before, after, strict=True)],
        "unchanged": change.unchanged,
        "policy": [step._asdict() for step in change.policy],
    }

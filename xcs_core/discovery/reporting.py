"""Telling users of a change to the hierarchy, in the world's own names."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from worlds.segments.design import Design, Reason
from worlds.segments.hierarchy import Hierarchy
from xcs_core.discovery.records import Cause, Revision, Subgoal
from xcs_core.support.numbers import counted

if TYPE_CHECKING:  # the workbench's first frame must not wait for the engine
    from xcs_core.engine.agent.state import Member


def subgoals_of(hierarchy: Hierarchy) -> dict[str, Reason]:
    """Why each subgoal of a built hierarchy was chosen, by its state's id."""
    if (territory := hierarchy.territory) is None:
        return {}
    pieces = (*(turn.piece for turn in territory.design.turns), *territory.design.pieces)
    reasons = {piece.subgoal: piece.reason for piece in pieces}
    names = (name for segment in territory.segments for name in segment.subgoals)
    return {name: reasons[int(territory.places[hierarchy.world.index[name]])] for name in names}


def forks_of(hierarchy: Hierarchy) -> dict[str, str]:
    """A sentence on each fork's rival route, by its state's id."""
    if (territory := hierarchy.territory) is None:
        return {}
    states, places, forks = hierarchy.world.states, territory.places, dict[str, str]()
    for turn in territory.design.turns:
        goal, end = (states[(places == place).argmax()].id for place in (turn.piece.subgoal, turn.ends[1]))
        way = f"to {end}" if goal == end else f"by {goal} to {end}"
        alike = territory.forks[places[territory.forks] == turn.fork].tolist()
        text = f"A fork. The rival route {way} keeps {100 * turn.share:.4g}% of its worth."
        forks |= {states[at].id: text for at in alike}
    return forks


def lost_restraints(before: Iterable["Member"], after: Iterable["Member"]) -> str:
    """The pins and bans of the populations that are gone, in words. Empty if they had none."""
    gone = {member.population for member in before} - {member.population for member in after}
    counts = {
        "pinned rule": sum(len(each.pinned) for each in gone),
        "ban": sum(len(each.bans) for each in gone),
    }
    return " and ".join(counted(count, noun) for noun, count in counts.items() if count)


def revision_between(
    before: Hierarchy, after: Hierarchy, stuck: list[int], lost: str, trial: int, time: int
) -> Revision | None:
    assert before.territory and after.territory
    redrawn = before.territory.segments != after.territory.segments
    if not (redrawn or stuck or lost):
        return None
    old, new = subgoals_of(before), subgoals_of(after)
    found = tuple(
        Subgoal(name, reason)
        for name, reason in new.items()
        if old.get(name, "frontier") == "frontier" and old.get(name) != reason
    )
    cause: Cause
    if stuck and not redrawn:
        cause = "stuck"
    elif any(subgoal.reason == "end" for subgoal in found) and "end" not in old.values():
        cause = "end"
    elif any(reason == "end" and new.get(name) != "end" for name, reason in old.items()):
        cause = "reward"
    elif "end" in old.values() and _is_shorter(before.territory.design, after.territory.design):
        cause = "short cut"
    else:
        cause = (
            "ground" if after.territory.design.messages > before.territory.design.messages else "estimates"
        )
    dropped = tuple(name for name in old if name not in new)
    restarted = tuple(before.world.states[before.members[number].subgoals[0]].id for number in stuck)
    return Revision(
        trial,
        time,
        cause,
        after.territory.design.messages,
        found,
        dropped,
        len(after.territory.segments),
        restarted,
        lost,
    )


def _is_shorter(before: Design, after: Design) -> bool:
    starts = set(before.starts).intersection(after.starts)
    return any(0 < after.moves_left[start] < before.moves_left[start] for start in starts)

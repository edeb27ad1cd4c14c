"""What keeps a world's segments from serving a hierarchy."""

from collections.abc import Iterator

import numpy as np

from worlds.flaw import Flaw, Severity, about
from worlds.model import World
from worlds.segments.handover import Handover
from worlds.support.errors import InputError


def segment_problems(world: World) -> list[Flaw]:
    """An error stops every hierarchy. What stops only SH-XCS is a warning. Segments are counted from 1."""
    if not world.segments:
        return []
    handover = Handover(world)
    if errors := list(_misplaced(handover)) or list(_gaps(handover)):
        return errors
    blocked = world.from_start.keys() - set().union(*handover.held)
    text = "No segment holds {}, so a hierarchy's moves there are blocked."
    return [
        *_out_of_order(handover, "warning"),
        *about(world, "warning", text, blocked),
        *(() if world.suggested else blocked_chances(world)),  # a suggestion blocks nothing
    ]


def blocked_chances(world: World) -> Iterator[Flaw]:
    """A move out of a segment is blocked, even one that chance makes. That changes the risks of the world."""
    dynamics = world.dynamics
    if dynamics.deterministic and not world.slip:
        return
    handover, states = Handover(world), set()
    by_chance = (np.diff(dynamics.first)[dynamics.pair] > 1) | (world.slip > 0)
    for held, subgoals in zip(handover.held, handover.subgoals, strict=True):
        for state in held - set(subgoals if len(subgoals) == 1 else ()):
            rows = slice(*dynamics.first[[state * world.actions, (state + 1) * world.actions]])
            if world.live[state] and not held.issuperset(dynamics.target[rows][by_chance[rows]].tolist()):
                states.add(state)
    text = (
        "Segments block moves that chance makes from {}, so a hierarchy may score better than this world "
        "allows. Add the states where they lead to the segment."
    )
    yield from about(world, "warning", text, states)


def require_segments(world: World, in_order: bool = False) -> Handover:
    """Refuse segments that cannot work. `in_order` is for SH-XCS, which takes them as they are listed."""
    handover = Handover(world)
    for problems in (
        _misplaced(handover),
        _gaps(handover),
        _out_of_order(handover, "error") if in_order else (),
    ):
        for problem in problems:
            raise InputError(problem.text)
    return handover


def _misplaced(handover: Handover) -> Iterator[Flaw]:
    world = handover.world
    for number, (held, subgoals) in enumerate(zip(handover.held, handover.subgoals, strict=True)):
        name = f"segment {number + 1}"
        if not subgoals:
            text = f"There is no subgoal in {name}. Mark one of its states, or delete it."
            yield Flaw("error", text, world.segments[number].states)
        outside = set(subgoals) - held
        yield from about(
            world, "error", f"The subgoal {{}} is outside {name}. Add it to the segment.", outside
        )
        cut_off = [
            goal
            for goal in subgoals
            if goal in held and next(handover.leading_to(number, [goal]), None) is None
        ]
        text = f"The subgoal {{}} is unreachable in {name}. Add the states on the way to it."
        yield from about(world, "error", text, cut_off)


def _gaps(handover: Handover) -> Iterator[Flaw]:
    world, starts = handover.world, set(handover.world.dynamics.starts.tolist())
    unheld = starts - set().union(*handover.held)
    yield from about(world, "error", "There is a gap: no segment holds the start {}. Add it to one.", unheld)
    finishing = handover.can_finish()
    stranded = (starts - unheld - finishing) & world.to_terminal.keys()
    if not stranded:
        return
    # The chain breaks at the subgoal nearest to a terminal that cannot reach one.
    stuck = [
        goal
        for subgoals in handover.subgoals
        for goal in subgoals
        if goal not in finishing and goal in world.to_terminal
    ]
    if stuck:
        text = (
            "There is a gap after the subgoal {}: no segment leads on from it to a terminal. "
            "Add it, and the states on the way, to the next segment; the last subgoal must be a terminal."
        )
        yield from about(world, "error", text, [min(stuck, key=world.to_terminal.__getitem__)])
    else:
        text = "There is a gap: from the start {}, every subgoal is unreachable. Add the states on the way."
        yield from about(world, "error", text, stranded)


def _out_of_order(handover: Handover, severity: Severity) -> Iterator[Flaw]:
    world = handover.world
    unclaimed = [start for start in world.dynamics.starts.tolist() if handover.taker(start) is None]
    text = "SH-XCS has no segment to begin in at {}: each that holds it has it as its last subgoal."
    yield from about(world, severity, text, unclaimed)
    for number, entries in enumerate(handover.entries):
        wanted = handover.subgoals[number][-1]
        if entries and not handover.terminal[wanted] and handover.taker(wanted, number) is None:
            text = (
                f"SH-XCS takes segments in order, and none after segment {number + 1} leads on from {{}}. "
                "List them from far to near."
            )
            yield from about(world, severity, text, [wanted])
        ends = [wanted, *(state for state in handover.held[number] if handover.terminal[state])]
        stuck = (set(entries) & world.to_terminal.keys()) - set(handover.leading_to(number, ends))
        text = (
            f"SH-XCS enters segment {number + 1} at {{}}, from where its last subgoal is unreachable in it."
        )
        yield from about(world, severity, text, stuck)

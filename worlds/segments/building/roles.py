"""The members of a built hierarchy, in the map's states, and the managers over its segments."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from worlds.segments.design import Piece
from worlds.segments.hierarchy import level_sizes


@dataclass(eq=False)
class MemberRole:
    name: str
    level: int
    calls: dict[int, tuple[int, int]]  # where it decides: the subgoal that it goes to, and the moves to it
    piece: Piece | None = None
    team: Sequence["MemberRole"] = ()


def managers_over(
    segments: list[MemberRole], starts: Iterable[int], forks: Collection[int], levels: int | None
) -> list[MemberRole]:
    """The highest, and then level by level. A team is consecutive, so a route never comes back to it.

    If there are forks, every manager gives way there to a top, which takes one of the levels.
    """
    if forks and levels == 2:
        return []
    deciding = {*starts, *(role.piece.subgoal for role in segments if role.piece)}
    deciding |= {min(role.calls) for role in segments if deciding.isdisjoint(role.calls)}
    sizes = level_sizes(len(segments), levels and levels - bool(forks))[1:]
    below, managers = segments, list[MemberRole]()
    for level, size in enumerate(sizes, 1):
        tier: list[MemberRole] = []
        for begin, end in pairwise(len(below) * group // size for group in range(size + 1)):
            calls: dict[int, tuple[int, int]] = {}
            for role in reversed(below[begin:end]):
                for place in role.calls.keys() & deciding:
                    goal, moves = role.calls[place]
                    further, more = (goal, 0) if goal in forks else calls.get(goal, (goal, 0))
                    calls[place] = further, moves + more
            name = "top" if level == len(sizes) and not forks else f"manager {level}.{len(tier) + 1}"
            tier.append(MemberRole(name, level, calls, team=below[begin:end]))
        below, managers = tier, tier + managers
    return managers

"""The search for a line from one box to another, round the boxes and lines that are already there."""

from collections.abc import Iterator
from heapq import heappop, heappush

from textual.geometry import Region

Point = tuple[int, int]
EAST, SOUTH, WEST, NORTH = range(4)
STEPS = ((1, 0), (0, 1), (-1, 0), (0, -1))
ACROSS, UPRIGHT = 0b0101, 0b1010  # a line's sides have a bit for each heading

# Costs, in the widths of a character, which is half its height.
BEND, CROSSING, CROWDING = 3.0, 3.0, 2.5
OFF_CENTRE, OVERHEAD = 0.1, 0.5  # these only break ties: captions are written over the boxes
HEURISTIC_WEIGHT = 1.15  # a slight overestimate finds as good a line much sooner
MARGIN_X, MARGIN_Y = 12, 5  # how far a line may stray from its boxes


def heading(start: Point, end: Point) -> int:
    return STEPS.index((end[0] - start[0], end[1] - start[1]))


def ports(box: Region) -> Iterator[tuple[Point, Point]]:
    """Each cell of the frame where a line can meet the box, and the cell just outside it."""
    left, top, right, bottom = box.x, box.y, box.right - 1, box.bottom - 1
    yield (right, top + 1), (right + 1, top + 1)
    yield (left, top + 1), (left - 1, top + 1)
    for x in range(left + 1, right):
        yield (x, bottom), (x, bottom + 1)
        yield (x, top), (x, top - 1)


def _lane(box: Region, way: int) -> int:
    """Upright lines keep to their own side, so that a pair of them has room for its labels."""
    return box.x + (box.width // 2 - 1 if way == SOUTH else box.width - 2)


class Board:
    """The picture's cells that are in use. Lines to one state may join; all others only cross."""

    def __init__(self, slack: float, most_cells: int) -> None:
        self.slack = slack  # how much more than a straight one a line may cost
        self.most_cells = most_cells  # that one search may try
        self.solid: set[Point] = set()  # boxes, text, arrowheads, crossings and junctions
        self.sides: dict[Point, int] = {}
        self.crowded: set[Point] = set()  # beside a box or an upright line
        self.effort = 0  # cells searched so far

    def is_free(self, point: Point) -> bool:
        return point not in self.solid and point not in self.sides

    def add_box(self, box: Region) -> None:
        if box.offset not in self.solid:
            self.solid.update((x, y) for x in box.column_range for y in box.line_range)
            self.crowded.update(outside for _, outside in ports(box))

    def can_cross(self, point: Point, way: int) -> bool:
        return point not in self.solid and self.sides[point] == (ACROSS if way % 2 else UPRIGHT)

    def search(
        self, leads: list[list[Point]], source: Region, target: Region, joins: dict[Point, float]
    ) -> list[Point] | None:
        """An A* search from one of the leads to an arrowhead, or to one of the joins.

        A lead starts in the source's frame. Each join has its own cost.
        """
        solid, sides, crowded = self.solid, self.sides, self.crowded
        heads = {out: heading(out, frame) for frame, out in ports(target) if self.is_free(out)}
        left, top, right, bottom = source.union(target).grow((MARGIN_Y, MARGIN_X) * 2).corners
        near_x, near_y, far_x, far_y = target.x - 1, target.y - 1, target.right, target.bottom

        def estimate(x: int, y: int) -> float:
            across = near_x - x if x < near_x else x - far_x if x > far_x else 0
            down = near_y - y if y < near_y else y - far_y if y > far_y else 0
            return HEURISTIC_WEIGHT * (across + 2 * down + (BEND if across and down else 0))

        # An entry is: its estimate, its cost negated, whether it is the end, its cell, heading and trail.
        queue: list[tuple[float, float, bool, Point, int, tuple[Point, ...]]] = []
        for lead in leads:
            (x, y), out = lead[1], heading(*lead[:2])
            cost = len(lead) + OVERHEAD * (out == NORTH)
            if out % 2:
                cost += OFF_CENTRE * abs(x - _lane(source, out))
                cost += CROWDING * sum(not self.is_free((x + aside, y)) for aside in (-1, 1))
            way = heading(lead[-2], lead[-1])
            heappush(queue, (cost + estimate(*lead[-1]), -cost, False, lead[-1], way, tuple(lead[:-1])))
        seen: set[tuple[Point, int]] = set()
        reached = {point for lead in leads for point in lead}  # spares most scans of a trail
        cost_limit = estimate(*source.offset) + self.slack
        while queue and queue[0][0] < cost_limit and len(seen) < self.most_cells and (heads or joins):
            _, cost, done, point, way, trail = heappop(queue)
            if done:
                self.effort += len(seen)
                return [*trail, point]
            if (point, way) in seen:
                continue
            seen.add((point, way))
            reached.add(point)
            trail, (x, y) = (*trail, point), point
            for turn in (way,) if point in sides else (way, (way + 1) % 4, (way + 3) % 4):
                onward = x + STEPS[turn][0], y + STEPS[turn][1]
                if onward in solid or (onward, turn) in seen or (onward in reached and onward in trail):
                    continue
                total = -cost + 1 + turn % 2 + (turn != way) * (BEND + CROWDING * (len(trail) == 2))
                if onward in joins:
                    heappush(queue, (total + joins[onward], -total, True, onward, turn, trail))
                    continue
                if heads.get(onward) == turn:
                    tight = sum(not self.is_free((onward[0] + aside, onward[1])) for aside in (-1, 1))
                    end = total + turn % 2 * (
                        OFF_CENTRE * abs(onward[0] - _lane(target, turn)) + CROWDING * tight
                    )
                    heappush(queue, (end, -end, True, onward, turn, trail))
                    continue
                if onward in sides:
                    if not self.can_cross(onward, turn):
                        continue
                    total += CROSSING
                elif onward in crowded:
                    total += CROWDING
                if left <= onward[0] < right and top <= onward[1] < bottom:
                    heappush(queue, (total + estimate(*onward), -total, False, onward, turn, trail))
        self.effort += len(seen)
        return None

"""Edges laid as labelled lines between boxes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise, takewhile

from rich.cells import cell_len
from textual.geometry import Offset, Region

from tui.panes.editor.pictures.routing import ACROSS, EAST, UPRIGHT, Board, Point, heading, ports

CROSSED = {ACROSS, UPRIGHT}
JOIN_COST = 12.0  # the cost of joining another line, where there are few enough for an arrowhead each


@dataclass(frozen=True, eq=False)
class Wire:
    cells: list[Point]  # from the source's frame to the arrowhead
    sides: list[int]  # of each cell but the last
    own: int  # how many of the cells come before it joins another wire
    label: Region
    text: str
    labelled: int = 0  # others may join it only after this cell, or the label would seem theirs too
    signpost: Point | None = None  # where the target is named, if the wire stops short of it

    @property
    def way(self) -> int:
        return heading(self.cells[-2], self.cells[-1])

    @property
    def is_direct(self) -> bool:
        bends = sum(sides not in (ACROSS, UPRIGHT) for sides in self.sides[1:])
        return bends < 2 and self.own == len(self.cells) and not self.signpost

    def moved(self, by: Offset) -> "Wire":
        cells = [(x + by.x, y + by.y) for x, y in self.cells]
        return Wire(cells, self.sides, self.own, self.label.translate(by), self.text, self.labelled)


def _sides(cells: list[Point]) -> list[int]:
    ways = [heading(*pair) for pair in pairwise(cells)]
    return [1 << ways[0], *(1 << (came + 2) % 4 | 1 << goes for came, goes in pairwise(ways))]


class Wiring:
    def __init__(self, board: Board) -> None:
        self.board = board
        # For each box, the cells where a line to it can be joined, and the way on from each.
        self._onward: defaultdict[Region, dict[Point, list[Point]]] = defaultdict(dict)

    def connect(self, source: Region, target: Region, text: str, bus: bool) -> Wire | None:
        """`bus` says that many wires lead to this target, and that they should join on the way."""
        for cells in self._routes(source, target, text, bus):
            if cells and (found := self._label(cells, text, early=bus and source != target)):
                label, last = found
                return self._lay(cells, target, text, label, len(cells) if source == target else last)
        return None

    def copy(self, wire: Wire, target: Region) -> Wire | None:
        """The same wire again, if nothing is in its way."""
        board, cells = self.board, wire.cells[: wire.own + 1]
        joins = wire.own < len(wire.cells)
        end_fits = cells[-1] not in board.solid and (cells[-1] in self._onward[target]) == joins
        fits = (
            end_fits
            and (joins or cells[-1] not in board.sides)
            and all(board.is_free((x, wire.label.y)) for x in wire.label.column_range)
            and all(
                point not in board.solid
                and (point not in board.sides or {board.sides[point], sides} == CROSSED)
                for point, sides in zip(cells[1:-1], wire.sides[1:], strict=False)
            )
        )
        return self._lay(cells, target, wire.text, wire.label, wire.labelled) if fits else None

    def signpost(self, source: Region, text: str, name: str, towards: Region) -> Wire | None:
        """A short arrow to the target's name."""
        label, width = cell_len(text), cell_len(name)
        if (lead := next(self._leads(source, label + width + 3, towards), None)) is None:
            return None
        cells, (x, y) = lead[: -width - 1], lead[-width - 2]
        if heading(*cells[-2:]) == EAST:
            post, spot = (x + 1, y), Region(x - label - 1, y, label, 1)
        else:
            post, spot = (x - width, y), Region(x + 2, y, label, 1)
        wire = Wire(cells, _sides(cells), len(cells), spot, text, signpost=post)
        self.board.solid.update(lead)
        self.board.sides.update(zip(cells, wire.sides, strict=False))
        return wire

    def _routes(self, source: Region, target: Region, text: str, bus: bool) -> Iterator[list[Point] | None]:
        board = self.board
        if source == target:
            yield from (loop for loop in _loops(source, cell_len(text)) if all(map(board.is_free, loop[1:])))
            return
        join_cost = 0 if bus else JOIN_COST
        onward = self._onward[target]
        joins = {point: join_cost + len(onward[point]) * 0.7 for point in onward if point not in board.solid}
        leads = [[frame, outside] for frame, outside in ports(source) if board.is_free(outside)]
        if cells := board.search(leads, source, target, joins):
            yield cells
            # It had no room for its label: begin with a straight run that has.
            yield board.search(list(self._leads(source, cell_len(text) + 2, target)), source, target, joins)

    def _leads(self, box: Region, length: int, towards: Region) -> Iterator[list[Point]]:
        """Ways out of a box that end in a level run of free cells: the short and well aimed first."""
        free, columns = self.board.is_free, range(box.x + 1, box.right - 1)
        signs = (1, -1) if towards.x >= box.x else (-1, 1)
        ends = ((box.bottom - 1, 1), (box.y, -1))[:: 1 if towards.y >= box.y else -1]
        side = {1: (box.right - 1, box.y + 1), -1: (box.x, box.y + 1)}
        stems = chain(
            [([side[signs[0]]], signs[0])],
            (
                ([(x, y + dy * at) for at in range(drop + 1)], sign)
                for drop in (1, 2, 3)
                for y, dy in ends
                for sign in signs
                for x in columns[::-sign]
            ),
            [([side[signs[1]]], signs[1])],
        )
        for stem, sign in stems:
            x, y = stem[-1]
            run = ((x + sign * at, y) for at in range(1, length + 1))
            if len(lead := list(takewhile(free, chain(stem[1:], run)))) == len(stem) - 1 + length:
                yield [stem[0], *lead]

    def _label(self, cells: list[Point], text: str, early: bool) -> tuple[Region, int] | None:
        """The best spot for the label, and the last cell of the line that it claims."""
        width, sides, own = cell_len(text), _sides(cells), set(cells)
        free = self.board.is_free

        def clear(x: int, y: int, but: Point | None = None) -> bool:
            row = ((across, y) for across in range(x - 1, x + width + 1))
            return all(point == but or (free(point) and point not in own) for point in row)

        def level(begin: int, end: int) -> bool:
            return (
                begin > 0
                and sides[begin:end] == [ACROSS] * (end - begin)
                and all(map(free, cells[begin:end]))
            )

        # Midway on a short line. On a long one, or one that others will join, near the state that it leaves.
        ideal = min((len(cells) - 1) / 2, 3.5 + width / 2 if early or len(cells) > 24 else 12)
        spots = []
        for at in range(1, min(len(cells) - 1, 40)):
            (x, y), off = cells[at], abs(at - ideal)
            if level(at, end := at + width):
                cramped = 3 * ((not level(at - 1, at)) + (not level(end, end + 1)) + early)
                spots.append(
                    (abs(at + (width - 1) / 2 - ideal) + cramped, min(x, cells[end - 1][0]), y, end - 1)
                )
            if sides[at] == UPRIGHT and free((x, y)):
                if clear(left := x - (width - 1) // 2, y, but=(x, y)):
                    spots.append((1.5 * at, left, y, at))
                spots += [(off + 8, left, y, at) for left in (x + 2, x - width - 1) if clear(left, y)]
            elif sides[at] == ACROSS:
                left = x - (width - 1) // 2
                spots += [(off + 7, left, row, at) for row in (y - 1, y + 1) if clear(left, row)]
        if not spots:
            return None
        _, x, y, last = min(spots)
        return Region(x, y, width, 1), last

    def _lay(self, cells: list[Point], target: Region, text: str, label: Region, labelled: int) -> Wire:
        board, onward = self.board, self._onward[target]
        own, end = len(cells), cells[-1]
        if end in onward:
            board.sides[end] |= 1 << heading(end, cells[-2])
            cells, own = cells[:-1] + onward[end], own - 1
        board.solid.add(end)
        wire = Wire(cells, _sides(cells), own, label, text, labelled)
        for at, (point, sides) in enumerate(zip(cells[:own], wire.sides, strict=False)):
            if at and point in board.sides:
                board.solid.add(point)
                sides = ACROSS | UPRIGHT
            elif at > labelled:
                onward[point] = cells[at:]
            board.sides[point] = sides
            if sides & UPRIGHT:
                board.crowded.update(((point[0] - 1, point[1]), (point[0] + 1, point[1])))
        board.solid.update((x, label.y) for x in label.column_range)
        board.crowded.update(((label.x - 1, label.y), (label.right, label.y)))
        return wire


def _loops(box: Region, label: int) -> Iterator[list[Point]]:
    """A loop under the box, and one over it."""
    left, right = box.x + 1, min(box.right - 2, box.x + label + 4)
    for frame, out in ((box.bottom - 1, 1), (box.y, -1)):
        turn = [(x, frame + 2 * out) for x in range(left, right + 1)]
        yield [(left, frame), (left, frame + out), *turn, (right, frame + out)]

"""Rival routes: those that turn off a best route, and reach another end or go another way round."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from worlds.segments.design import Turn
from worlds.segments.routes import Routes

MOST_RIVALS = 8
LEAST_SHARE = 0.1  # of the best route's worth
# Two routes that stay within so many moves of each other, for so many moves, are one way and not two.
_NEAR, _COMPARED = 2, 20
_MOST_TRIED = 200


class Rival(NamedTuple):
    path: tuple[int, ...]  # from the fork to the first state whose own best route is the rival
    share: float  # of the fork's worth, if chance keeps to the path
    ends: tuple[int, int]  # of the best route, and of the rival


@dataclass(frozen=True, eq=False)
class RivalSearch:
    """Worths, losses and the discount are logarithms. Only the states that are worth something are listed."""

    routes: Routes
    worths: dict[int, float]
    losses: NDArray[np.float64]  # by state and action
    discount: float

    def best(
        self, forks: Iterable[int], length: int, earlier: Collection[int], turn_to: Callable[[Rival], Turn]
    ) -> list[Turn]:
        """One at most for each fork, within `length` moves of it. Earlier ones stay while they serve."""
        paths, known = self._paths([fork for fork in forks if fork in self.worths], length), set(earlier)
        ranked = sorted(paths, key=lambda each: (not {each[0][0], each[0][-1]} <= known, -each[1]))
        chosen: dict[int, Turn] = {}
        for path, share in ranked[:_MOST_TRIED]:
            fork, goal = path[0], path[-1]
            has_room = len(chosen) < MOST_RIVALS and fork not in chosen
            # With a way back to the fork, wrong choices could go round for ever.
            if has_room and self._goes_another_way(path) and not self._leads_to(goal, fork, chosen):
                turn = turn_to(Rival(path, share, (self._end[fork], self._end[goal])))
                if turn.share >= LEAST_SHARE:
                    chosen[fork] = turn
        return [chosen[fork] for fork in sorted(chosen)]

    def _paths(self, forks: list[int], length: int) -> Iterator[tuple[tuple[int, ...], float]]:
        """Paths to states whose best routes do not come back to the fork's within `length` moves."""
        terminal, seen = self.routes.world.dynamics.terminal.tolist(), set(forks)
        rejoins = {fork: self._route(fork, length)[-1] for fork in forks}
        paths: list[tuple[tuple[int, ...], float]] = [((fork,), 1.0) for fork in forks]
        for moves in range(length):
            longer = []
            for path, share in paths:
                unit, last = moves * self.discount - self.worths[path[0]], path[-1]
                for target, loss in self._moves[last].items():
                    kept = share - math.exp(min(unit + loss, 0.0))
                    if kept >= LEAST_SHARE and (terminal[target] or target in self.worths):
                        longer.append(((*path, target), round(kept, 9)))
            paths = []
            for path, share in sorted(longer, key=lambda each: -each[1]):
                if not self._passes(path[-1], rejoins[path[0]]):
                    yield path, share
                elif path[-1] not in seen and not terminal[path[-1]]:
                    seen.add(path[-1])
                    paths.append((path, share))

    @cached_property
    def _moves(self) -> list[dict[int, float]]:
        """For each state: its actions' likeliest outcomes, each with the least loss of getting there."""
        dynamics = self.routes.world.dynamics
        likeliest = np.lexsort((-dynamics.probability, dynamics.pair))[dynamics.first[:-1]]
        targets = dynamics.target[likeliest].reshape(self.losses.shape)
        worst_first = np.argsort(-self.losses, axis=1, kind="stable")
        columns = (np.take_along_axis(each, worst_first, axis=1).tolist() for each in (targets, self.losses))
        return [dict(zip(*row, strict=True)) for row in zip(*columns, strict=True)]

    def _goes_another_way(self, path: tuple[int, ...]) -> bool:
        if self._end[path[0]] != self._end[path[-1]]:
            return True
        best, rival = self._route(path[0], 2 * _COMPARED), [*path[:-1], *self._route(path[-1], 2 * _COMPARED)]
        for one, other in ((best, rival), (rival, best)):
            near = set(other)
            for _ in range(_NEAR):
                near.update(*(self.routes.links[at] for at in near))
            if not near.issuperset(islice(one, _COMPARED)):
                return True
        return False

    def _leads_to(self, start: int, fork: int, chosen: dict[int, Turn]) -> bool:
        onward = (turn.piece.subgoal for at, turn in chosen.items() if self._passes(start, at))
        return self._passes(start, fork) or any(self._leads_to(goal, fork, chosen) for goal in onward)

    def _route(self, state: int, moves: int) -> list[int]:
        route = [state]
        for _ in range(min(moves, self.routes.distance[state])):
            route.append(self._parent[route[-1]])
        return route

    def _passes(self, state: int, through: int) -> bool:
        """Whether the best route from one state goes through another."""
        return state in self._spans and self._spans[state].start in self._spans[through]

    @cached_property
    def _parent(self) -> list[int]:
        parent: list[int] = self.routes.parent.tolist()
        return parent

    @cached_property
    def _end(self) -> dict[int, int]:
        end: dict[int, int] = {}
        for state in self.routes.tree:
            end[state] = end.get(self._parent[state], state)
        return end

    @cached_property
    def _spans(self) -> dict[int, range]:
        """The tree's states are numbered so that each one's range holds all whose routes pass through it."""
        tree, sizes, spans, free = self.routes.tree, dict[int, int](), dict[int, range](), {-1: 0}
        for state in reversed(tree):
            sizes[state] = 1 + sum(sizes[child] for child in tree[state])
        for state in tree:
            first = free[self._parent[state]]
            spans[state], free[state] = range(first, first + sizes[state]), first + 1
            free[self._parent[state]] += sizes[state]
        return spans

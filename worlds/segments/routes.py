"""A world's best routes as a tree that is rooted at each terminal, and the places at which to cut it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from worlds.model import World
from worlds.support.graph import Graph, cut_vertices, reverse

Tree = dict[int, list[int]]  # the states that lead to each state; parents come before their children
_WAY_ROUND = 6  # moves; a door has no way round it that is as short


@dataclass(frozen=True, eq=False)
class Routes:
    world: World
    optimal: NDArray[np.bool_]  # by state and action

    @cached_property
    def roots(self) -> list[list[int]]:
        """The terminals that can be reached, grouped by the most that arriving pays, best first."""
        world, dynamics = self.world, self.world.dynamics
        arriving = dynamics.terminal[dynamics.target] & world.live[dynamics.pair // world.actions]
        arrivals = zip(dynamics.target[arriving].tolist(), dynamics.reward[arriving].tolist(), strict=True)
        groups = defaultdict(list)
        for terminal, pay in dict(sorted(arrivals)).items():
            groups[pay].append(terminal)
        return [groups[pay] for pay in sorted(groups, reverse=True)]

    @cached_property
    def tree(self) -> Tree:
        tree: Tree = {root: [] for group in self.roots for root in group}
        reachable, dynamics = self.world.from_start, self.world.dynamics

        def grow(sources: Graph, tips: Iterable[int]) -> None:
            queue = list(tips)
            for state in queue:
                for source in sources[state]:
                    if source not in tree and source in reachable:
                        tree[state].append(source)
                        tree[source] = []
                        queue.append(source)

        by_optimal_moves = reverse(dynamics.successors_by(self.optimal))
        for group in self.roots:
            grow(by_optimal_moves, group)
        grow(dynamics.predecessors, tree)  # where it is best never to end, a segment must still lead on
        return tree

    @cached_property
    def distance(self) -> dict[int, int]:
        """Moves from each state of the tree to its root."""
        distance = dict.fromkeys(self.tree, 0)
        for state, children in self.tree.items():
            distance.update(dict.fromkeys(children, distance[state] + 1))
        return distance

    @cached_property
    def parent(self) -> NDArray[np.int64]:
        """Each state's next on its route, or −1."""
        parent = np.full(len(self.world.states), -1)
        for state, children in self.tree.items():
            for child in children:
                parent[child] = state
        return parent

    @cached_property
    def actions(self) -> NDArray[np.int64]:
        """Each state's action along its route, an optimal one if any is; or −1."""
        dynamics = self.world.dynamics
        onward = dynamics.target == self.parent[dynamics.pair // dynamics.actions]
        chance = np.bincount(dynamics.pair, dynamics.probability * onward).reshape(self.optimal.shape)
        return np.where(self.parent < 0, -1, (chance + self.optimal * (chance > 0)).argmax(axis=1))

    @cached_property
    def links(self) -> list[list[int]]:
        """Each state's neighbours. Terminals are left out: a trap beside the route is no way round."""
        dynamics = self.world.dynamics
        acting = (~dynamics.terminal).tolist()
        return [
            [other for other in dict.fromkeys((*ahead, *behind)) if acting[other] and other != state]
            if acting[state]
            else []
            for state, (ahead, behind) in enumerate(
                zip(dynamics.successors, dynamics.predecessors, strict=True)
            )
        ]

    @cached_property
    def bottlenecks(self) -> set[int]:
        return cut_vertices(self.links)

    @cached_property
    def doors(self) -> dict[int, list[int]]:
        """The narrow places between two wide ones, with no short way round, each with its two sides."""
        links, doors = self.links, {}
        for state, sides in enumerate(links):
            if len(sides) == 2 and all(len(links[side]) > 2 for side in sides):
                met, rim = {state, sides[0]}, {sides[0]}
                for _ in range(_WAY_ROUND):
                    met |= (rim := {other for one in rim for other in links[one]} - met)
                    if sides[1] in met:
                        break
                else:
                    doors[state] = sides
        return doors

    def cut(
        self, tree: Tree, length: int, certain: Collection[int] = (), preferred: Collection[int] = ()
    ) -> set[int]:
        """Subgoals for part of the tree. From the leaves, each route that has grown too long is cut at the
        best place in its later half."""
        distance, acting = self.distance, (~self.world.dynamics.terminal).tolist()
        width, subgoals = Counter(distance.values()), set(certain)
        height: dict[int, int] = {}

        def rise(child: int) -> int:
            return 1 if child in subgoals else height[child] + 1

        for state in reversed(tree):
            height[state] = max(map(rise, tree[state]), default=0)
            while height[state] >= length and acting[state] and state not in subgoals:
                route = [state]
                while len(route) <= length // 2:
                    route.append(max(tree[route[-1]], key=rise))
                best = max(
                    route, key=lambda at: (at in preferred, at in self.bottlenecks, -width[distance[at]])
                )
                subgoals.add(best)
                for place in reversed(route[: route.index(best)]):
                    height[place] = max(map(rise, tree[place]))
        return subgoals

    def narrow(self, tree: Tree, subgoals: set[int], most: int, preferred: Collection[int]) -> set[int]:
        """More subgoals, so that no piece has more than so many states unless they are all beside one."""
        subgoals, size = set(subgoals), dict[int, int]()
        for state in reversed(tree):
            branches = {child: 1 if child in subgoals else 1 + size[child] for child in tree[state]}
            size[state] = sum(branches.values())
            # A state that is no subgoal will join its children's piece.
            room = most - (state not in subgoals and self.parent[state] >= 0)
            for child in sorted(branches, key=lambda at: (at not in preferred, -branches[at])):
                if size[state] > room and branches[child] > 1:
                    subgoals.add(child)
                    size[state] -= branches[child] - 1
        return subgoals

    def pieces(self, subgoals: Collection[int]) -> dict[int, list[int]]:
        """For each subgoal or root, from near to far, the states whose routes come to it first."""
        pieces: dict[int, list[int]] = {}
        pending = [(root, root) for group in reversed(self.roots) for root in group]
        while pending:
            state, subgoal = pending.pop()
            for child in self.tree[state]:
                pieces.setdefault(subgoal, []).append(child)
                pending.append((child, child if child in subgoals else subgoal))
        return pieces

"""How control passes from segment to segment, and whether it can reach a terminal."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from worlds.model import World


class Handover:
    """A world's segments by their states' indices."""

    def __init__(self, world: World) -> None:
        self.world, index = world, world.index
        self.terminal: list[bool] = world.dynamics.terminal.tolist()
        self.held = [{index[name] for name in segment.states} for segment in world.segments]
        self.subgoals = [[index[name] for name in segment.subgoals] for segment in world.segments]

    @cached_property
    def _takers(self) -> dict[int, list[int]]:
        takers = defaultdict(list)
        for number, held in enumerate(self.held):
            for state in held - {self.subgoals[number][-1]}:
                takers[state].append(number)
        return takers

    def taker(self, state: int, after: int = -1) -> int | None:
        """SH-XCS's rule: the first later segment that holds the state, and does not seek it."""
        takers = self._takers.get(state, [])
        place = bisect_right(takers, after)
        return takers[place] if place < len(takers) else None

    @cached_property
    def entries(self) -> list[list[int]]:
        """For each segment, the states in which SH-XCS hands it control."""
        entries: list[set[int]] = [set() for _ in self.held]
        for start in self.world.dynamics.starts.tolist():
            if (taker := self.taker(start)) is not None:
                entries[taker].add(start)
        for number, (*_, wanted) in enumerate(self.subgoals):
            taker = self.taker(wanted, number)
            if entries[number] and not self.terminal[wanted] and taker is not None:
                entries[taker].add(wanted)
        return [sorted(states) for states in entries]

    def leading_to(self, number: int, goals: Iterable[int], known: set[int] | None = None) -> Iterator[int]:
        """The states with a way to one of the goals inside a segment, but for those already known."""
        known = set() if known is None else known
        queue = list(goals)
        for state in queue:
            for source in self._sources[number].get(state, ()):
                if source not in known:
                    known.add(source)
                    queue.append(source)
                    yield source

    @cached_property
    def _sources(self) -> list[dict[int, list[int]]]:
        successors = self.world.dynamics.successors
        graphs: list[dict[int, list[int]]] = [defaultdict(list) for _ in self.held]
        for graph, held in zip(graphs, self.held, strict=True):
            for state in held:
                for target in successors[state]:
                    if target != state and target in held:
                        graph[target].append(state)
        return graphs

    def can_finish(self) -> set[int]:
        """The states from which some series of subgoals ends at a terminal."""
        seekers = defaultdict(list)
        for number, subgoals in enumerate(self.subgoals):
            for subgoal in subgoals:
                seekers[subgoal].append(number)
        known: list[set[int]] = [set() for _ in self.held]
        queue = [subgoal for subgoal in seekers if self.terminal[subgoal]]
        through = set(queue)
        for subgoal in queue:
            for number in seekers.get(subgoal, ()):
                fresh = [at for at in self.leading_to(number, [subgoal], known[number]) if at not in through]
                through.update(fresh)
                queue += fresh
        return through

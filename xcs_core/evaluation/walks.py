"""The Markov chain that an agent with an inner state makes of a world."""

from array import array
from collections.abc import Hashable, Iterator
from functools import cached_property, lru_cache, partial

import numpy as np

from worlds.model import World
from worlds.solving.chains import Chain
from xcs_core.evaluation.frozen.policies import NO_MOVE, StatefulPolicy

Node = tuple[int, Hashable]  # the world's state, and the agent's inner state
END: Node = (-1, None)
STILL: Node = (-2, None)  # the agent never moves again
KEPT_MOVES = 2048  # a walk mostly comes back to a state soon, or never


class Walk:
    """The moves of an agent with an inner state."""

    def __init__(self, world: World, policy: StatefulPolicy) -> None:
        self.world, self.policy = world, policy
        self.starts: list[Node] = [(start, policy.begin(start)) for start in world.dynamics.starts.tolist()]
        self._outcomes_of = lru_cache(KEPT_MOVES)(partial(_outcomes, world))

    @cached_property
    def _standing_reward(self) -> float:
        """Standing still costs what the usual move does. Were it free, it could beat the best policy."""
        dynamics = self.world.dynamics
        rewards = dynamics.reward[~dynamics.terminal[dynamics.target]]
        return min(float(np.median(rewards)), 0.0) if len(rewards) else 0.0

    def moves(self, node: Node) -> Iterator[tuple[float, Node, float]]:
        """Each way in which the next move can go: its chance, where it leads, and its reward."""
        (state, inner), policy = node, self.policy
        if node == STILL:
            yield 1.0, STILL, self._standing_reward
            return
        for chance, action, chosen in policy.choices(state, inner):
            if action == NO_MOVE:
                yield chance, STILL, self._standing_reward
                continue
            for probability, target, reward, ends in self._outcomes_of(state, action):
                if policy.blocks(chosen, target):
                    target, reward, ends = state, 0.0, False
                later = None if ends else policy.arrive(target, chosen)
                yield chance * probability, END if later is None else (target, later), reward

    def chain(self, most_nodes: int) -> Chain | None:
        """Its nodes are the starts, the end, and all else that can be reached. None if they are too many."""
        numbers = {node: number for number, node in enumerate([*self.starts, END])}
        queue = list(self.starts)
        sources, targets, chances, rewards = array("q"), array("q"), array("d"), array("d")
        for node in queue:
            source = numbers[node]
            for chance, later, reward in self.moves(node):
                if (target := numbers.setdefault(later, size := len(numbers))) == size:
                    queue.append(later)
                    if len(queue) > most_nodes:  # One node of a deep hierarchy can lead to millions.
                        return None
                sources.append(source)
                targets.append(target)
                chances.append(chance)
                rewards.append(reward)
        return Chain(len(numbers), *map(np.array, (sources, targets, chances, rewards)))


def _outcomes(world: World, state: int, action: int) -> list[tuple[float, int, float, bool]]:
    outcomes = world.dynamics.outcomes(state, action, world.slip)
    return [(chance, target, reward, world.states[target].terminal) for target, chance, reward in outcomes]

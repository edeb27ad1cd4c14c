"""The Markov chain that an agent with an inner state makes of a world."""

from array import array
from collections.abc import Hashable, Iterator
from functools import lru_cache, partial

import numpy as np

from worlds.model import World
from worlds.solving.chains import Chain
from xcs_core.evaluation.frozen.policies import NO_MOVE, StatefulPolicy
from xcs_core.evaluation.optimum import Optimum

Node = tuple[int, Hashable]  # the world's state, and the agent's inner state
END: Node = (-1, None)
STILL = "still"  # the inner state of an agent that never moves again
KEPT_MOVES = 2048  # a walk mostly comes back to a state soon, or never


class Walk:
    """The moves of an agent with an inner state."""

    def __init__(self, optimum: Optimum, policy: StatefulPolicy) -> None:
        self.optimum, self.policy, world = optimum, policy, optimum.world
        self.starts: list[Node] = [(start, policy.begin(start)) for start in world.dynamics.starts.tolist()]
        self._outcomes_of = lru_cache(KEPT_MOVES)(partial(_outcomes, world))

    def moves(self, node: Node) -> Iterator[tuple[float, Node, float]]:
        """Each way in which the next move can go: its chance, where it leads, and its reward."""
        (state, inner), policy = node, self.policy
        if inner is STILL:
            yield 1.0, node, self.optimum.standing_rewards[state]
            return
        for chance, action, chosen in policy.choices(state, inner):
            if action == NO_MOVE:
                yield chance, (state, STILL), self.optimum.standing_rewards[state]
                continue
            for probability, target, reward, ends in self._outcomes_of(state, action):
                if policy.blocks(chosen, target):
                    target, reward, ends = state, self.optimum.standing_rewards[state], False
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

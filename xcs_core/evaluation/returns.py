"""What a frozen policy earns from the starts: solved exactly from its chain, or else estimated by trials."""

import math
import random
from contextlib import suppress
from decimal import MIN_EMIN, Decimal, localcontext
from functools import cached_property
from statistics import fmean
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from worlds.solving import tiny
from worlds.solving.chains import Chain
from xcs_core.evaluation.frozen.policies import (
    FrozenPolicy,
    StatefulPolicy,
    TablePolicy,
    TooManyDecisionsError,
)
from xcs_core.evaluation.optimum import Optimum
from xcs_core.evaluation.walks import END, Walk

MOVES_PER_NODE = 5  # a simulated move costs about a fifth of a chain's node
SPARE_DECISIONS, DECISIONS_PER_NODE = 30_000, 5


class Returns(Protocol):
    """Each figure is a mean over the starts."""

    estimated: bool

    @property
    def value(self) -> float:
        """The discounted return, which may be tiny: see `worlds.solving.tiny`."""

    @property
    def endless(self) -> float:
        """The chance that a trial never ends."""

    @property
    def steps(self) -> float:
        """Moves; inf if it may never end."""

    @property
    def reward(self) -> float:
        """The total, undiscounted; it may be infinite."""


def returns_of(optimum: Optimum, policy: FrozenPolicy, most_nodes: int, max_steps: int) -> Returns:
    world, discount = optimum.world, optimum.discount
    if isinstance(policy, TablePolicy):
        return SolvedReturns(Chain.of(world, policy.shares), world.dynamics.starts, discount, policy.sampled)
    # Managers that go round in a circle make no new node, but their counts can combine in millions of ways.
    simpler = policy.simplified()
    most_decisions = SPARE_DECISIONS + DECISIONS_PER_NODE * most_nodes
    walk = Walk(optimum, policy.limited_to(most_decisions) if simpler else policy)
    with suppress(TooManyDecisionsError):
        if chain := walk.chain(most_nodes):
            return SolvedReturns(chain, np.arange(len(walk.starts)), discount, policy.sampled)
    if simpler:
        return returns_of(optimum, simpler, most_nodes, max_steps)
    return SimulatedReturns(optimum, policy, MOVES_PER_NODE * most_nodes, max_steps)


class SolvedReturns:
    def __init__(self, chain: Chain, starts: NDArray[np.int64], discount: float, estimated: bool) -> None:
        self.chain, self.starts, self.discount, self.estimated = chain, starts, discount, estimated

    @cached_property
    def value(self) -> float:
        return tiny.mean(self.chain.values(self.discount)[self.starts])

    @cached_property
    def endless(self) -> float:
        chain = self.chain
        if not chain.endless.any():
            return 0.0
        # The chain is cut where it can no longer end, and each way in there pays 1.
        rows = ~chain.endless[chain.source]
        source, target = chain.source[rows], chain.target[rows]
        cut = Chain(
            chain.size, source, target, chain.probability[rows], chain.endless[target].astype(np.float64)
        )
        return float((cut.values(1) + chain.endless)[self.starts].mean())

    @cached_property
    def steps(self) -> float:
        return float(self.chain.steps()[self.starts].mean())

    @cached_property
    def reward(self) -> float:
        return tiny.mean(self.chain.values(1)[self.starts])


class SimulatedReturns:
    """Trials of the frozen policy, from each start in turn. One that hits the step cap counts as endless."""

    estimated = True

    def __init__(self, optimum: Optimum, policy: StatefulPolicy, moves: int, max_steps: int) -> None:
        walk, rng = Walk(optimum, policy), random.Random(0)
        starts = rng.sample(walk.starts, len(walk.starts))
        values: list[float] = []
        lengths, totals, capped = [], [], 0
        while moves > 0:
            node = starts[len(values) % len(starts)]
            rewards: list[float] = []
            while node != END and len(rewards) < max_steps:
                outcomes = list(walk.moves(node))
                ((_, node, reward),) = rng.choices(outcomes, [outcome[0] for outcome in outcomes])
                rewards.append(reward)
            values.append(_discounted(rewards, optimum.discount))
            lengths.append(len(rewards))
            totals.append(sum(rewards))
            capped += node != END
            moves -= len(rewards)
        self.value, self.reward = tiny.mean(np.array(values)), fmean(totals)
        self.steps, self.endless = math.inf if capped else fmean(lengths), capped / len(values)


def _discounted(rewards: list[float], discount: float) -> float:
    value, factor = Decimal(0), Decimal(discount)
    with localcontext(Emin=MIN_EMIN):
        for reward in reversed(rewards):
            value = Decimal(reward) + factor * value
    return tiny.as_payoff(value)

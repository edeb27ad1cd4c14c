"""The optimal value of every state, by Bellman's equation.

Strong components are solved from the terminals backward, so a chain takes one pass. Within a loop it is
policy iteration. The arithmetic is decimal: it never underflows, and its precision can follow the world.
Call it inside a `decimal.localcontext`.
"""

from collections.abc import Sequence
from decimal import Decimal, getcontext
from heapq import heapify, heappop, heappush
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from worlds.dynamics import Dynamics
from worlds.solving.linear import Row, eliminate, elimination_order
from worlds.support.graph import strong_components

ZERO, ONE = Decimal(0), Decimal(1)
MOST_OUTCOMES = 30_000


def as_typed(number: float) -> Decimal:
    """The number that was meant: 0.71 and not its nearest binary fraction, so that true ties stay ties."""
    return Decimal(f"{number:.15g}")


def _decimals(numbers: NDArray[np.float64]) -> NDArray[np.object_]:
    distinct, which = np.unique(numbers, return_inverse=True)
    return np.array([as_typed(number) for number in distinct.tolist()], object)[which]


class Plan(NamedTuple):
    """The order in which a world's states are solved."""

    components: list[list[int]]
    orders: dict[int, list[int]]  # of elimination, by the first state of each loop with chance


def plan_for(dynamics: Dynamics, slip: float) -> Plan | None:
    """None if decimal arithmetic would be slow: the world is large, or has many loops with chance."""
    if len(dynamics.target) > MOST_OUTCOMES:
        return None
    components, orders = strong_components(dynamics.successors), {}
    for states in () if dynamics.deterministic and not slip else components:
        if len(states) > 1:
            if (order := elimination_order(dynamics.successors, states)) is None:
                return None
            orders[states[0]] = order
    return Plan(components, orders)


class Bellman:
    """Solves on construction. Each state chooses from its `choices`, and tries the first of them first."""

    def __init__(
        self,
        dynamics: Dynamics,
        plan: Plan,
        rewards: NDArray[np.float64],
        discount: float,
        slip: float,
        choices: Sequence[Sequence[int]],
    ) -> None:
        self.actions, self.choices = dynamics.actions, choices
        self.certain = dynamics.deterministic and not slip
        components, self.orders = plan
        # A discount of 1 is solved as the limit of 1 − leak, so that endless loops can still be compared.
        self.leak = 1 - as_typed(discount) or Decimal("1e-40")
        # Relative differences below this are rounding.
        self.tolerance = ONE.scaleb(8 - getcontext().prec) / self.leak
        gamma = as_typed(discount) if as_typed(discount) < 1 else 1 - self.leak

        # The chance that an action does not slip, and that it slips to any one action.
        self.no_slip, self.slip_each = 1 - as_typed(slip), as_typed(slip) / dynamics.actions
        self.first: list[int] = dynamics.first.tolist()
        self.target: list[int] = dynamics.target.tolist()
        self.reward: list[Decimal]  # expected, for each pair of a state and an action
        self.weight: list[Decimal]  # discount × probability, for each outcome
        if dynamics.deterministic:
            self.reward, self.weight = _decimals(rewards).tolist(), [gamma] * len(self.target)
        else:
            chance = _decimals(dynamics.probability)
            chance /= np.add.reduceat(chance, dynamics.first[:-1])[dynamics.pair]
            self.reward = np.add.reduceat(chance * _decimals(rewards), dynamics.first[:-1]).tolist()
            self.weight = (chance * np.array(gamma)).tolist()

        self.values = [ZERO] * len(choices)
        self.policy = [actions[0] for actions in choices]
        terminal = dynamics.terminal.tolist()
        for component in components:
            if len(component) > 1:
                self._solve_loop(component)
            elif not terminal[component[0]]:
                self._solve_alone(component[0])

    def backup(self, pair: int) -> Decimal:
        """The payoff of an action that does not slip."""
        row, end = self.first[pair], self.first[pair + 1]
        payoff = self.reward[pair]
        while row < end:
            payoff += self.weight[row] * self.values[self.target[row]]
            row += 1
        return payoff

    def _with_slip(self, by_action: list[Decimal]) -> list[Decimal]:
        if not self.slip_each:
            return by_action
        slipped = self.slip_each * sum(by_action)
        return [self.no_slip * amount + slipped for amount in by_action]

    def _pairs(self, state: int) -> range:
        return range(state * self.actions, (state + 1) * self.actions)

    def _rows(self, pair: int) -> range:
        return range(self.first[pair], self.first[pair + 1])

    def _solve_alone(self, state: int) -> None:
        """A state whose successors are solved. A self-loop is a geometric series."""
        pairs, reward, weight, target = self._pairs(state), self.reward, self.weight, self.target
        if self.certain:  # most worlds have one outcome for each action, which is quicker to solve
            payoffs = [
                reward[row] / self.leak
                if target[row] == state
                else reward[row] + weight[row] * self.values[target[row]]
                for row in pairs
            ]
        elif state not in target[self.first[pairs.start] : self.first[pairs.stop]]:
            payoffs = self._with_slip([self.backup(pair) for pair in pairs])
        else:
            leaving = self._with_slip([self.backup(pair) for pair in pairs])
            staying = [
                sum((weight[row] for row in self._rows(pair) if target[row] == state), ZERO) for pair in pairs
            ]
            payoffs = [
                away / (1 - stay) for away, stay in zip(leaving, self._with_slip(staying), strict=True)
            ]
        self.policy[state] = max(self.choices[state], key=payoffs.__getitem__)
        self.values[state] = payoffs[self.policy[state]]

    def _solve_loop(self, component: list[int]) -> None:
        entries: dict[int, list[int]] = {state: [] for state in component}
        for state in component:
            for action in self.choices[state]:
                pair = state * self.actions + action
                for target in self.target[self.first[pair] : self.first[pair + 1]]:
                    if target != state and target in entries:
                        entries[target].append(pair)
        tried = set()
        while (policy := tuple(self.policy[state] for state in component)) not in tried:
            tried.add(policy)
            if self.certain:
                self._evaluate_routes(component)
            else:
                self._evaluate_chances(component)
            self._improve(entries)

    def _improve(self, entries: dict[int, list[int]]) -> None:
        """One sweep, best state first (as in Dijkstra's), so that a gain is passed all the way back."""
        offers = {state: [self.backup(pair) for pair in self._pairs(state)] for state in entries}
        best = {state: max(offers[state][action] for action in self.choices[state]) for state in entries}
        heap = [(-payoff, state) for state, payoff in best.items()]
        heapify(heap)
        while heap:
            state = heappop(heap)[1]
            if best.pop(state, None) is None:
                continue
            payoffs = self._with_slip(offers[state])
            action, value = max(self.choices[state], key=payoffs.__getitem__), self.values[state]
            if payoffs[action] - value <= self.tolerance * abs(value):
                continue
            self.policy[state], self.values[state] = action, payoffs[action]
            for pair in entries[state]:
                source, action = divmod(pair, self.actions)
                if source in best:
                    offers[source][action] = payoff = self.backup(pair)
                    if payoff > best[source]:
                        best[source] = payoff
                        heappush(heap, (-payoff, source))

    def _evaluate_routes(self, component: list[int]) -> None:
        """The policy's values where moves are certain: each route ends at a known value or in a cycle."""
        unknown = set(component)
        for state in component:
            route: dict[int, int] = {}
            while state in unknown:
                unknown.remove(state)
                route[state] = state * self.actions + self.policy[state]
                state = self.target[route[state]]
            if state in route:
                lap, factor = ZERO, ONE
                for pair in list(route.values())[list(route).index(state) :]:
                    lap += factor * self.reward[pair]
                    factor *= self.weight[pair]
                self.values[state] = lap / (1 - factor)
            for state, pair in reversed(route.items()):
                self.values[state] = self.backup(pair)

    def _evaluate_chances(self, component: list[int]) -> None:
        """The policy's values where chance moves form loops: a system of linear equations."""
        weights: dict[int, Row] = {state: {} for state in component}
        known = dict.fromkeys(component, ZERO)
        for state, inside in weights.items():
            for action, pair in enumerate(self._pairs(state)):
                share = self.slip_each + self.no_slip if action == self.policy[state] else self.slip_each
                if not share:
                    continue
                known[state] += share * self.reward[pair]
                for row in self._rows(pair):
                    target, weight = self.target[row], share * self.weight[row]
                    if target in weights:
                        inside[target] = inside.get(target, ZERO) + weight
                    else:
                        known[state] += weight * self.values[target]
        for state, value in eliminate(weights, known, self.orders[component[0]]).items():
            self.values[state] = value

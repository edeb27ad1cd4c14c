"""The optimal value of every state, by Bellman's equation.

Strong components are solved from the terminals backward, so a chain takes one pass. Within a loop it is
policy iteration. The arithmetic is decimal: it never underflows, and its precision can follow the world.
Call it inside a `decimal.localcontext`.
"""

from collections.abc import Sequence
from decimal import Decimal, getcontext
from heapq import heapify, heappop, heappush

import numpy as np
from numpy.typing import NDArray

from worlds.dynamics import Dynamics
from worlds.graph import strong_components

ZERO, ONE = Decimal(0), Decimal(1)
FLOAT_TOLERANCE = Decimal("1e-11")


def as_typed(number: float) -> Decimal:
    """The number that was meant: 0.71 and not its nearest binary fraction, so that true ties stay ties."""
    return Decimal(f"{number:.15g}")


def _decimals(numbers: NDArray[np.float64]) -> NDArray[np.object_]:
    distinct, which = np.unique(numbers, return_inverse=True)
    return np.array([as_typed(number) for number in distinct.tolist()], object)[which]


class Bellman:
    """Solves on construction. `choices` are the actions that each state may choose from."""

    def __init__(
        self,
        dynamics: Dynamics,
        rewards: NDArray[np.float64],
        discount: Decimal,
        slip: float,
        choices: Sequence[Sequence[int]],
    ) -> None:
        self.actions, self.choices, self.successors = dynamics.actions, choices, dynamics.successors
        self.certain = dynamics.deterministic and not slip
        self.grip, self.stray = 1 - as_typed(slip), as_typed(slip) / dynamics.actions
        self.first: list[int] = dynamics.first.tolist()
        self.target: list[int] = dynamics.target.tolist()
        self.reward: list[Decimal]  # expected, for each pair of a state and an action
        self.weight: list[Decimal]  # discount × probability, for each outcome
        if dynamics.deterministic:
            self.reward, self.weight = _decimals(rewards).tolist(), [discount] * len(self.target)
        else:
            chance = _decimals(dynamics.probability)
            chance /= np.add.reduceat(chance, dynamics.first[:-1])[dynamics.pair]
            self.reward = np.add.reduceat(chance * _decimals(rewards), dynamics.first[:-1]).tolist()
            self.weight = (chance * np.array(discount)).tolist()

        self.tolerance = ONE.scaleb(10 - getcontext().prec)  # relative differences below it are rounding
        self.values = [ZERO] * len(choices)
        self.policy = [actions[0] for actions in choices]
        terminal = dynamics.terminal.tolist()
        for component in strong_components(self.successors):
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
        if not self.stray:
            return by_action
        slipped = self.stray * sum(by_action)
        return [self.grip * amount + slipped for amount in by_action]

    def _pairs(self, state: int) -> range:
        return range(state * self.actions, (state + 1) * self.actions)

    def _rows(self, pair: int) -> range:
        return range(self.first[pair], self.first[pair + 1])

    def _solve_alone(self, state: int) -> None:
        """A state whose successors are solved. A self-loop is a geometric series."""
        payoffs = self._with_slip([self.backup(pair) for pair in self._pairs(state)])
        if state in self.successors[state]:
            staying = [
                sum((self.weight[row] for row in self._rows(pair) if self.target[row] == state), ZERO)
                for pair in self._pairs(state)
            ]
            payoffs = [
                away / (1 - stay) for away, stay in zip(payoffs, self._with_slip(staying), strict=True)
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
        if not self.certain:
            self.tolerance = FLOAT_TOLERANCE
        tried = set()
        while (policy := tuple(self.policy[state] for state in component)) not in tried:
            tried.add(policy)
            if self.certain:
                self._evaluate_routes(component)
            else:
                self._evaluate_chances(component)
            self._improve(entries)

    def _improve(self, entries: dict[int, list[int]]) -> None:
        """One sweep, best state first as in Dijkstra's search, so that good news travels the whole way."""
        offers = {
            state: [self.backup(pair) for pair in self._pairs(state)] for state in entries
        }  # each action's payoff so far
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
        """The policy's values where chance moves form loops: a sparse linear system, in floating point."""
        from scipy.sparse import coo_array, eye_array
        from scipy.sparse.linalg import splu

        place = {state: at for at, state in enumerate(component)}
        rows, columns, weights, known = [], [], [], []
        for at, state in enumerate(component):
            total = ZERO
            for action, pair in enumerate(self._pairs(state)):
                share = self.stray + self.grip if action == self.policy[state] else self.stray
                if not share:
                    continue
                total += share * self.reward[pair]
                for row in self._rows(pair):
                    if self.target[row] in place:
                        rows.append(at)
                        columns.append(place[self.target[row]])
                        weights.append(share * self.weight[row])
                    else:
                        total += share * self.weight[row] * self.values[self.target[row]]
            known.append(total)
        size, scale = len(component), max(map(abs, known)) or ONE
        moves = coo_array((np.array(weights, np.float64), (rows, columns)), shape=(size, size))
        # Pivots on the diagonal only ever add terms of one sign, which keeps tiny values right.
        factors = splu((eye_array(size) - moves).tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0)
        solved = factors.solve(np.array([total / scale for total in known], np.float64))
        for state, value in zip(component, solved.tolist(), strict=True):
            self.values[state] = Decimal(repr(value)) * scale

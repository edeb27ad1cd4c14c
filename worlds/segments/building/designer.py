"""From a map to a design: where its routes are cut, and what each segment is paid."""

import math
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from worlds.model import Edge, World
from worlds.segments.building.rivals import Rival, RivalSearch
from worlds.segments.building.turns import kept_share
from worlds.segments.design import LOG_ZERO, SURE_LIMIT, Design, Piece, Reason, Turn, excess
from worlds.segments.routes import Routes
from worlds.solving import tiny
from worlds.solving.payoffs import Payoffs, best_payoffs
from worlds.support.graph import distances

SEGMENT_LENGTH = 5
LARGEST_WEIGHT = 1e200


class Designer:
    """Values are measured from that of earning the usual reward for ever, so a cost on every move is no
    different from none."""

    def __init__(self, world: World, discount: float, with_rivals: bool = False) -> None:
        """Rival routes are for a hierarchy with a top that can weigh them, which takes a real discount."""
        self._with_rivals = with_rivals and 0 < discount < 1
        self._discount, self._log_discount = discount, math.log(discount) if discount else -math.inf
        dynamics = world.dynamics
        passing = world.live[dynamics.pair // world.actions] & ~dynamics.terminal[dynamics.target]
        self._usual = commonest(dynamics.reward[passing]) if discount < 1 else 0.0
        self._end_bonus = self._usual and -discount * self._usual / (1 - discount)
        self.world = _shifted(world, self._usual, self._end_bonus) if self._usual else world
        solution = best_payoffs(self.world, discount)
        self.routes = Routes(self.world, solution.optimal)
        values = _finite(solution.values)
        self._signs: list[float] = np.sign(values).tolist()
        self._logs: list[float] = tiny.log_size(values).tolist()
        self._losses = _log_losses(solution)

    def discover(self, earlier: Collection[int], frontier: int | None, unsure: Collection[int]) -> Design:
        """Segments along the best routes from the starts. Earlier subgoals stay where they still serve.

        The `unsure` states have actions that are not on the map.
        """
        routes, dynamics = self.routes, self.world.dynamics
        onward = dynamics.successors_by(routes.actions[:, None] == np.arange(self.world.actions))
        best = distances(onward, dynamics.starts.tolist())
        if max((routes.distance.get(at, 0) for at in best), default=0) <= SEGMENT_LENGTH:
            return Design()
        length, most = segment_bounds(self.world.actions)
        turns = self._turns(best, length, earlier) if frontier is None else []
        used = distances(onward, [*best, *(turn.piece.subgoal for turn in turns)])
        tree = {
            at: [child for child in near if child in used] for at, near in routes.tree.items() if at in used
        }
        # Past a payment, payoffs fall too far to be told apart on the scale of those before it.
        paid = {at for at in tree for child in tree[at] if self._logs[child] > self._logs[at] + math.log(2)}
        doors = {door for door, sides in routes.doors.items() if not any(at in unsure for at in sides)}
        forks = {turn.fork for turn in turns}
        subgoals = routes.cut(tree, length, (paid | doors | forks) & tree.keys(), earlier)
        subgoals, pieces = routes.narrow(tree, subgoals, most, earlier), []
        reasons: dict[int, Reason] = dict.fromkeys(paid, "payment")
        reasons |= dict.fromkeys(forks, "fork")
        reasons |= dict.fromkeys(doors, "door")
        reasons |= {at: "end" if at in best else "rival end" for at in dynamics.terminals}
        reasons |= {} if frontier is None else {frontier: "frontier"}
        for goal, states in reversed(routes.pieces(subgoals).items()):
            if inside := [at for at in states if at in used]:
                # Any room that is left goes to the nearest states beside the routes.
                reach = routes.distance[goal] + length
                beside = (at for at in states if at not in used and routes.distance[at] <= reach)
                inside += sorted(beside, key=routes.distance.__getitem__)[: max(most - len(inside), 0)]
                piece = self._segment(goal, inside, reasons.get(goal) or self._reason(goal))
                pieces.append(structs.replace(piece, route=tuple(at for at in piece.inside if at in best)))
        return self._design(pieces, turns)

    def adopt(self) -> Design:
        """The world's own segments, which have one subgoal each. A shared state goes to the first."""
        index, dynamics, pieces = self.world.index, self.world.dynamics, []
        taken = set(dynamics.terminals)
        for segment in self.world.segments:
            goal = index[segment.subgoals[0]]
            if inside := {index[name] for name in segment.states} - taken - {goal}:
                reason = "door" if goal in self.routes.doors else self._reason(goal)
                pieces.append(self._segment(goal, inside, reason))
                taken |= inside
        # A segment hands control back only at its subgoal, so a fork must be there or at a start.
        forks = taken.intersection([*dynamics.starts.tolist(), *(piece.subgoal for piece in pieces)])
        turns = self._turns(sorted(forks), SEGMENT_LENGTH, ())
        return self._design(pieces, [turn for turn in turns if turn.piece.subgoal in taken])

    def _turns(self, forks: Iterable[int], length: int, earlier: Collection[int]) -> list[Turn]:
        if not self._with_rivals:
            return []
        worths = {at: self._logs[at] for at in self.routes.tree if self._signs[at] > 0}
        search = RivalSearch(self.routes, worths, self._losses, self._log_discount)
        return search.best(forks, length, earlier, self._turn)

    def _reason(self, goal: int) -> Reason:
        if self.world.states[goal].terminal:
            return "end"
        return "bottleneck" if goal in self.routes.bottlenecks else "length"

    def _design(self, pieces: list[Piece], turns: list[Turn]) -> Design:
        routes, dynamics, count = self.routes, self.world.dynamics, len(self.world.states)
        sources = dynamics.pair // dynamics.actions
        ending = dynamics.terminal[dynamics.target] & (dynamics.target != routes.parent[sources])
        return Design(
            tuple(pieces),
            tuple(turns),
            tuple(dynamics.starts.tolist()),
            self._usual,
            self._end_bonus,
            depth=max(self.world.depth, *routes.distance.values()),
            route=tuple(routes.actions.tolist()),
            moves_left=tuple(routes.distance.get(at, 0) for at in range(count)),
            risky=tuple((np.bincount(sources, ending) > 0).tolist()),
            worths=tuple(max(round(worth, 9), LOG_ZERO) for worth in self._logs),
            losses=tuple(map(tuple, self._losses.round(9).tolist())),
        )

    def _segment(self, goal: int, states: Iterable[int], reason: Reason) -> Piece:
        inside, distance = sorted(states), self.routes.distance
        moves = {at: max(distance.get(at, 0) - distance.get(goal, 0), 1) for at in inside}
        return self._piece(goal, reason, moves, max(self._logs[at] for at in inside))

    def _turn(self, rival: Rival) -> Turn:
        fork, *_, goal = rival.path
        moves = {at: len(rival.path) - 1 - made for made, at in enumerate(rival.path[:-1])}
        last_worth = self._logs[fork] + math.log(rival.share) - (moves[fork] - 1) * self._log_discount
        piece = self._piece(goal, "turn", dict(sorted(moves.items())), last_worth)
        losses = np.exp(np.minimum(self._losses[list(moves)] - self._logs[fork], math.log(LARGEST_WEIGHT)))
        share = kept_share(self.world, piece, rival.path, losses, self._discount)
        return Turn(fork, piece, round(share, 9), rival.ends)

    def _piece(self, goal: int, reason: Reason, moves: dict[int, int], greatest_worth: float) -> Piece:
        inside, discount = list(moves), self._log_discount
        ways_out, least_chance = self._ways_out(goal, inside)
        if reason == "turn":  # it would go back to the best route, if that were paid
            ways_out = {at for at in ways_out if at == goal or self._signs[at] < 0}
        scale = max(discount + self._logs[goal], greatest_worth)
        if scale == -math.inf:  # nothing ahead is worth anything, so there is only the subgoal to go by
            exits, scale = {goal: 1.0}, -math.log(LARGEST_WEIGHT)
        else:
            sizes = {at: min(discount + self._logs[at] - scale, -math.log(least_chance)) for at in ways_out}
            exits = {at: round(self._signs[at] * math.exp(size), 9) for at, size in sorted(sizes.items())}
        if reason == "frontier":
            exits[goal] = 1.0
        return Piece(
            goal,
            reason,
            tuple(inside),
            tuple(moves.values()),
            tuple((at, pay) for at, pay in exits.items() if pay),
            math.exp(min(-scale, math.log(LARGEST_WEIGHT))),
            # However rare a loss is, on average it can then outweigh all that the segment has to gain.
            limit=SURE_LIMIT * (1 + any(self._signs[at] <= 0 for at in inside)) / least_chance,
        )

    def _ways_out(self, goal: int, inside: list[int]) -> tuple[set[int], float]:
        """Those that are paid their worth, and the least chance of any outcome.

        A way out that good play never takes is paid nothing, unless it is worth less than that.
        """
        held, ways_out, least_chance = {*inside, goal}, {goal}, 1.0
        (first, targets, chances, optimal), actions = self._table, self.world.actions
        for state in inside:
            pairs = range(state * actions, (state + 1) * actions)
            best = [targets[first[pair] : first[pair + 1]] for pair in pairs if optimal[pair]]
            if not any(map(held.issuperset, best)):
                ways_out.update(*best)
            rows = slice(first[pairs.start], first[pairs.stop])
            least_chance = min(least_chance, *chances[rows])
            ways_out.update([at for at in targets[rows] if self.world.slip or self._signs[at] < 0])
        slipping = self.world.slip / self.world.actions or 1.0
        return ways_out.difference(inside), max(least_chance * slipping, 1e-9)

    @cached_property
    def _table(self) -> list[list[Any]]:
        dynamics = self.world.dynamics
        columns = dynamics.first, dynamics.target, dynamics.probability, self.routes.optimal.ravel()
        return [column.tolist() for column in columns]


def segment_bounds(actions: int) -> tuple[int, int]:
    """The most moves and states of a discovered segment. With more, over-general rules keep returning."""
    return (SEGMENT_LENGTH, 48 // actions) if actions <= 4 else (3, 5)


def commonest(rewards: NDArray[np.float64]) -> float:
    values, counts = np.unique(rewards, return_counts=True)
    return float(values[counts.argmax()]) if len(values) else 0.0


def _finite(payoffs: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.nan_to_num(payoffs, posinf=1e300, neginf=-1e300)


def _log_losses(solution: Payoffs) -> NDArray[np.float64]:
    """By state and action: the logarithm of what its payoff lacks of the best."""
    best, payoffs = _finite(solution.values)[:, None], _finite(solution.payoffs)
    sizes = [np.maximum(tiny.log_size(each), LOG_ZERO) for each in (best, payoffs)]
    unit = np.maximum(*sizes)
    gap = np.sign(best) * np.exp(sizes[0] - unit) - np.sign(payoffs) * np.exp(sizes[1] - unit)
    loses = (gap > 0) & ~solution.optimal
    return np.where(loses, unit + np.log(np.where(loses, gap, 1.0)), LOG_ZERO)


def _shifted(world: World, usual: float, end_bonus: float) -> World:
    """The world with the same best policy in which the usual reward is 0."""
    dynamics, ids = world.dynamics, [state.id for state in world.states]
    columns = (dynamics.pair, dynamics.target, dynamics.reward, dynamics.probability)
    edges = tuple(
        Edge(ids[pair // world.actions], ids[target], (pair % world.actions,), excess(reward, usual), chance)
        for pair, target, reward, chance in zip(*(column.tolist() for column in columns), strict=True)
        if not world.states[pair // world.actions].terminal
    )
    states = tuple(structs.replace(state, reward=end_bonus * state.terminal) for state in world.states)
    return structs.replace(world, states=states, edges=edges)

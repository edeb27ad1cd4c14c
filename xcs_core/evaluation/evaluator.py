"""Evaluates one run's frozen policy: quickly for its regret curve, or thoroughly for a result."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from worlds.segments.hierarchy import Hierarchy
from xcs_core.engine.agent.state import Agent
from xcs_core.evaluation.effort import Effort
from xcs_core.evaluation.frozen.calls import CallPolicy
from xcs_core.evaluation.frozen.freezing import policy_reader
from xcs_core.evaluation.optimum import Optimum
from xcs_core.evaluation.performance import Performance
from xcs_core.evaluation.regrets import LEAST_WORK, Measurement, can_afford

NODES_PER_STATE = 4
_MOST_WAITING_WORK = 2 * LEAST_WORK  # a larger policy is solved at once, since its copies would fill memory


class Evaluator:
    """It serves while the agent keeps this hierarchy."""

    def __init__(self, agent: Agent, hierarchy: Hierarchy, optimum: Optimum, effort: Effort) -> None:
        self.hierarchy, self._agent, self._optimum = hierarchy, agent, optimum
        self._reader = policy_reader(agent, hierarchy, effort.messages)
        self._most_nodes = effort.spare_nodes + NODES_PER_STATE * len(hierarchy.world.states)
        self._last: Performance | None = None
        self.work = self._reader.work

    def performance(self) -> Performance:
        policy = self._reader.read()
        if self._last is None or self._last.policy is not policy:
            self._last = Performance(policy, self._optimum, self._most_nodes, self._agent.max_steps)
        return self._last

    @cached_property
    def planned(self) -> Performance | None:
        """Of a hierarchy in which each population takes any of the best moves of its own problem."""
        now = self._last or self.performance()  # any reading will do, and another may take seconds
        if not isinstance(now.policy, CallPolicy):
            return None
        best = [member.policy_errors.optimal for member in self._agent.members]
        keys = [
            (optimal.shape, optimal.tobytes()) for optimal in best
        ]  # Most members of thousands are alike.
        known = {key: _evenly(optimal) for key, optimal in dict(zip(keys, best, strict=True)).items()}
        shares = [known[key] for key in keys]
        return replace(now, policy=replace(now.policy, shares=shares, sampled=False))


def _evenly(optimal: NDArray[np.bool_]) -> NDArray[np.float64]:
    moves = optimal | ~optimal.any(axis=1, keepdims=True)
    return np.asarray(moves / moves.sum(axis=1, keepdims=True))


class RegretLog:
    """A run's measurements. A small policy is only copied at the time, and is solved if it is asked for."""

    def __init__(self, measurements: tuple[Measurement, ...] = ()) -> None:
        self._solved = measurements
        self._waiting: tuple[tuple[int, int, Performance], ...] = ()

    @property
    def last_moment(self) -> tuple[int, int]:
        """The trial and the time of the last measurement."""
        trial, time, *_ = (self._waiting or self._solved or [(0, 0)])[-1]
        return trial, time

    def measure_if_affordable(self, evaluator: Evaluator, trial: int, time: int) -> None:
        if can_afford(*self.last_moment, trial, time, evaluator.work):
            self._waiting += ((trial, time, evaluator.performance()),)
            if evaluator.work > _MOST_WAITING_WORK:
                self.measurements()

    def measurements(self) -> tuple[Measurement, ...]:
        found = [
            Measurement(trial, time, now.regret, now.solved, now.estimated)
            for trial, time, now in self._waiting
        ]
        self._solved, self._waiting = (*self._solved, *found), ()
        return self._solved

"""The states that explore trials hardly ever reach. The GA breeds little there, while deletion goes on."""

import numpy as np

from xcs_core.analysis.truth.ground_truth import GroundTruth, ground_truth, of_moves
from xcs_core.analysis.truth.matching import Flags, Floats, ratio
from xcs_core.runtime.sizing import STEPS_PER_LINK
from xcs_core.runtime.views import PopulationView

SELDOM = 1 / 30  # of the visits to the busiest state
MOST_STEPS = 10_000  # the most steps of a trial that are followed
WORK = 20_000_000  # the most outcomes that are followed in all
OVER = 1e-9  # a trial counts as over once its chance of still going is under this


def neglected(view: PopulationView) -> Flags:
    """By state: an explore trial comes there less than once, and far less often than to the busiest."""
    truth, parameters = ground_truth(view.problem, view.solution), view.parameters
    visits = None if parameters.teleport_steps else explore_visits(view)
    if visits is None:
        return np.zeros_like(truth.live)
    return truth.live & (visits < min(1, SELDOM * visits.max()))


def explore_visits(view: PopulationView) -> Floats | None:
    """By state: the decisions expected there in one explore trial, or None if trials are too long to follow.

    A biased move is taken to be optimal, so that a poor policy is not mistaken for poor exploration.
    """
    cap = view.parameters.max_steps or STEPS_PER_LINK * view.problem.depth
    return _visits(ground_truth(view.problem, view.solution), cap, view.parameters.exploration_bias)


def best_visits(truth: GroundTruth) -> Floats:
    """By state: the best policy's decisions there in a trial; all 0 if it is too long to follow."""
    visits = _visits(truth, STEPS_PER_LINK * truth.world.depth, 1.0)
    return np.zeros(len(truth.live)) if visits is None else visits


@of_moves
def _visits(truth: GroundTruth, cap: int, bias: float) -> Floats | None:
    world, dynamics = truth.world, truth.world.dynamics
    optimal = truth.solution.optimal.astype(np.float64)
    greedy = bias * (1 - world.slip)
    policy = greedy * ratio(optimal, optimal.sum(axis=1, keepdims=True)) + (1 - greedy) / world.actions
    sources, chances = dynamics.pair // world.actions, policy.ravel()[dynamics.pair] * dynamics.probability
    here, visits = np.zeros((2, len(world.states)))
    here[dynamics.starts] = 1 / len(dynamics.starts)
    for step in range(1, min(MOST_STEPS, WORK // len(sources)) + 1):
        visits += here
        here = np.where(truth.live, np.bincount(dynamics.target, here[sources] * chances, len(here)), 0.0)
        if step == cap or here.sum() < OVER:
            return np.asarray(visits)
    return None

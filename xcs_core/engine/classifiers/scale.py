"""The scale on which payoffs are compared: their range, and a logarithm that holds any sign.

Far from every reward, payoffs approach c / (1 − γ), where c is the usual reward for a move. That baseline is
0 in most worlds. The logarithm is of the distance from it, so each step of a chain has the same length.
"""

import math

from xcs_core.engine.jit.functions import compiled, inlined
from xcs_core.engine.jit.lanes import Lanes, Numbers, log, where
from xcs_core.engine.jit.structs import Fixed, Struct

SMALLEST_PAYOFF = 1e-300
_RESOLUTION = 1e-14  # nearer than this to a baseline, relatively, differences are rounding
# The log error of a wrong sign, or of mistaking nothing for something: as bad as a twentyfold miss. Were it
# infinite, as a plain logarithm has it, one such miss would never be forgotten.
WRONG_SIDE = 3.0
_CONVINCING_LEAD = 20
_LONGEST_LEAD = 1000


class Scale(Struct):
    payoff_range: Fixed[float]
    # A `Learner` widens its range at any reward outside these two.
    lowest_reward: Fixed[float]
    highest_reward: Fixed[float]
    baseline: float
    # A running majority vote (Boyer and Moore) on the usual reward for a move.
    usual_reward: float
    lead: int


@inlined
def track_baseline(scale: Scale, reward: float, discount: float) -> None:
    if scale.lead == 0:
        scale.usual_reward = reward
    scale.lead = min(scale.lead + (1 if reward == scale.usual_reward else -1), _LONGEST_LEAD)
    if scale.lead >= _CONVINCING_LEAD and discount < 1:
        scale.baseline = scale.usual_reward / (1 - discount)


@inlined
def _floor(scale: Scale) -> float:
    return max(SMALLEST_PAYOFF, _RESOLUTION * abs(scale.baseline))


@compiled
def to_log(scale: Scale, payoff: float) -> float:
    """Rises with the payoff, and is 0 at the baseline."""
    distance = payoff - scale.baseline
    if abs(distance) <= _floor(scale):
        return 0.0
    return math.copysign(math.log(abs(distance)) - math.log(_floor(scale)), distance)


@compiled
def from_log(scale: Scale, level: float) -> float:
    if level == 0:
        return scale.baseline
    return scale.baseline + math.copysign(math.exp(abs(level) + math.log(_floor(scale))), level)


@inlined
def same_side(scale: Scale, one: Lanes, other: float) -> Lanes:
    """Whether both payoffs lie above the baseline, or both below it, so that they have a ratio."""
    lower, higher = min(one, other) - scale.baseline, max(one, other) - scale.baseline
    return (lower > _floor(scale)) | (higher < -_floor(scale))


@inlined
def log_ratio(scale: Scale, one: Numbers, other: float) -> Numbers:
    """Of their distances from the baseline. It means nothing if either is 0."""
    ratio = abs((one - scale.baseline) / (other - scale.baseline))
    return log(min(max(ratio, SMALLEST_PAYOFF), 1 / SMALLEST_PAYOFF))


@inlined
def log_error_from(scale: Scale, prediction: Numbers, target: float, apart: Numbers) -> Numbers:
    """Given their `log_ratio`."""
    predicted, got = prediction - scale.baseline, target - scale.baseline
    if abs(got) <= _floor(scale):
        return where(abs(predicted) <= _floor(scale), 0.0, WRONG_SIDE)
    error = abs(apart) + where(predicted * math.copysign(1.0, got) < 0, WRONG_SIDE, 0.0)
    return where(abs(predicted) <= _floor(scale), WRONG_SIDE, error)


@compiled
def log_error(scale: Scale, prediction: float, target: float) -> float:
    return float(log_error_from(scale, prediction, target, log_ratio(scale, prediction, target)))


@inlined
def relative_error(payoff: float, prediction: Numbers) -> Numbers:
    return abs(payoff - prediction) / max(abs(prediction), max(abs(payoff), SMALLEST_PAYOFF))

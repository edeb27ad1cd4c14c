"""Payoffs too small for a float, such as the 1e-741 at the start of `corridor:5000`.

A payoff is always one float64. At 1e-300 or more in size, the float is the payoff. A smaller payoff x is
held as 1e-300 / (1 + ln(1e-300 / |x|)), with its sign. That keeps the order, so comparing, sorting and
taking a median need no care. Arithmetic, printing and parsing go through this module.
"""

import math
import sys
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, InvalidOperation

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

TINY = 1e-300
LOG_TINY = math.log(TINY)
# This holds about 1e-19,500,000. Any float below it counts as 0.
LEAST = sys.float_info.min
_NEAR = 1e20 * TINY
_CONTEXT = Context(24, Emin=MIN_EMIN, Emax=MAX_EMAX)
_LOG_10 = math.log(10)


def is_tiny(payoffs: ArrayLike) -> NDArray[np.bool_]:
    """Where the float is not the payoff itself."""
    sizes = np.abs(payoffs)
    return np.asarray((sizes < TINY) & (sizes > 0))


def log_size(payoffs: ArrayLike) -> Floats:
    """The natural logarithm of each payoff's true size; −inf for 0."""
    sizes = np.abs(np.asarray(payoffs, np.float64))
    with np.errstate(divide="ignore", under="ignore"):
        sizes = np.where(sizes < LEAST, 0.0, sizes)
        return np.where(sizes < TINY, LOG_TINY + 1 - TINY / sizes, np.log(sizes))


def scaled(amounts: ArrayLike, logs: ArrayLike) -> Floats:
    """The payoffs `amounts × exp(logs)`, where the amounts are ordinary numbers."""
    amounts, logs = np.asarray(amounts, np.float64), np.asarray(logs, np.float64)
    with np.errstate(all="ignore"):
        sizes = np.log(np.abs(amounts)) + logs
        small = np.where(sizes > -np.inf, np.maximum(TINY / (1 + LOG_TINY - sizes), LEAST), 0.0)
        large = np.where(logs == 0, np.abs(amounts), np.exp(sizes))
        return np.asarray(np.copysign(np.where(sizes < LOG_TINY, small, large), amounts) + 0.0)


def of_plain(numbers: ArrayLike) -> Floats:
    """The payoffs for floats that mean themselves, as plain arithmetic leaves them."""
    payoffs = np.array(numbers, np.float64)
    # Each traced step asks about a few numbers, which Python checks more quickly than numpy does.
    if payoffs.size > 16 or [each for each in payoffs.ravel().tolist() if each and -TINY < each < TINY]:
        return np.where(is_tiny(payoffs), scaled(payoffs, 0), payoffs)
    return payoffs


def times_exp(payoffs: Floats, logs: Floats) -> Floats:
    """payoffs × exp(logs), where the logs are 0 or less."""
    with np.errstate(under="ignore"):
        products = payoffs * np.exp(logs)
    rows = np.flatnonzero(((np.abs(products) < TINY) | (logs < LOG_TINY)) & (payoffs != 0))
    if len(rows):
        products[rows] = scaled(np.sign(payoffs[rows]), log_size(payoffs[rows]) + logs[rows])
    return products


def weighted_sums(groups: NDArray[np.int64], weights: Floats, payoffs: Floats, count: int) -> Floats:
    """For each of `count` groups, the sum of weight × payoff over its entries. Weights are 0 or more."""
    with np.errstate(all="ignore"):
        terms = weights * payoffs
        risky = (np.abs(terms) < TINY) & (weights > 0) & (payoffs != 0)
        plain = np.bincount(groups, np.where(risky, 0.0, terms), count).astype(np.float64)
        # Beside a sum of ordinary size a tiny term is lost in rounding.
        unsure = (np.abs(plain) < _NEAR) & ((np.bincount(groups, risky, count) > 0) | is_tiny(plain))
        if not unsure.any():
            return plain
        taken = risky & unsure[groups]
        groups, signs = groups[taken], np.sign(payoffs[taken])
        logs, own = np.log(weights[taken]) + log_size(payoffs[taken]), np.log(np.abs(plain))
        top = own.copy()
        np.maximum.at(top, groups, logs)
        top[top == -np.inf] = 0
        amounts = np.sign(plain) * np.exp(own - top)
        amounts += np.bincount(groups, signs * np.exp(logs - top[groups]), count)
        return np.where(unsure, scaled(amounts, top), plain)


def added(weight: float, payoffs: Floats, other_weight: float, others: Floats) -> Floats:
    """weight × payoffs + other_weight × others."""
    with np.errstate(all="ignore"):
        sums = weight * payoffs + other_weight * others
    rows = np.flatnonzero((np.abs(sums) < _NEAR) & ((payoffs != 0) | (others != 0)))
    if len(rows):
        groups, weights = np.tile(np.arange(len(rows)), 2), np.repeat([weight, other_weight], len(rows))
        sums[rows] = weighted_sums(groups, weights, np.concatenate([payoffs[rows], others[rows]]), len(rows))
    return sums


def mean(payoffs: Floats, chances: Floats | None = None) -> float:
    """An endless loss outweighs an endless gain."""
    if payoffs.min() == -math.inf:
        return -math.inf
    shares = np.full(len(payoffs), 1 / len(payoffs)) if chances is None else chances
    return float(weighted_sums(np.zeros(len(payoffs), np.int64), shares, payoffs, 1)[0])


def in_proportion(*payoffs: ArrayLike) -> list[Floats]:
    """Ordinary numbers with the same ratios as these payoffs, element by element.

    Where none is tiny they are unchanged. Use them for relative errors and regret.
    """
    arrays = [np.asarray(each, np.float64) for each in np.broadcast_arrays(*payoffs)]
    tiny = np.any([is_tiny(each) for each in arrays], axis=0)
    if not tiny.any():
        return arrays
    logs = [log_size(each) for each in arrays]
    top = np.max([np.where(np.isfinite(each), each, -1e9) for each in logs], axis=0)
    with np.errstate(under="ignore"):
        return [
            np.where(tiny, np.sign(each) * np.exp(log - top), each)
            for each, log in zip(arrays, logs, strict=True)
        ]


def true_value(payoff: float) -> Decimal:
    """The number that a payoff stands for. A tiny one has the digits that read back as the same float."""
    if not 0 < abs(payoff) < TINY:
        return Decimal(repr(float(payoff)))
    if abs(payoff) < LEAST:
        return Decimal(0)
    depth = _CONTEXT.divide(Decimal(TINY), Decimal(abs(payoff)))
    size = _CONTEXT.multiply(Decimal(TINY), _CONTEXT.exp(_CONTEXT.subtract(1, depth)))
    short, full = (size.normalize(Context(digits, Emin=MIN_EMIN)) for digits in (10, 17))
    return (short if as_payoff(short) == abs(payoff) else full).copy_sign(Decimal(payoff))


def exported(payoff: float) -> float | Decimal:
    """For JSON and CSV, whose numbers have no least size: the float itself unless it is tiny."""
    return true_value(payoff) if 0 < abs(payoff) < TINY else payoff


def as_payoff(number: Decimal) -> float:
    """The float that holds a number of any size."""
    if not number.is_finite() or not number or number.adjusted() >= -300:
        return float(number)
    depth = _CONTEXT.subtract(_CONTEXT.add(1, _CONTEXT.ln(Decimal(TINY))), _CONTEXT.ln(number.copy_abs()))
    return math.copysign(max(float(_CONTEXT.divide(Decimal(TINY), depth)), LEAST), -1 if number < 0 else 1)


def parse(text: str) -> float:
    """`float(text)` for a payoff."""
    payoff = float(text)
    try:
        return as_payoff(Decimal(text)) if abs(payoff) < TINY else payoff
    except InvalidOperation:  # Its exponent has over 18 digits.
        return 0.0


def as_payoffs(numbers: list[Decimal]) -> Floats:
    """`as_payoff` for many numbers, quicker and right to about 15 digits of the logarithm."""
    shifts = [0 if (exponent := number.adjusted()) >= -300 else exponent for number in numbers]
    amounts = [
        float(number.scaleb(-shift, _CONTEXT) if shift else number)
        for number, shift in zip(numbers, shifts, strict=True)
    ]
    return scaled(amounts, np.array(shifts) * _LOG_10)

"""Solve values = known + weights · values in floating point, where no row's weights add up to over 1.

Each value is right in proportion to its own size, however far below the others it lies.
"""

from collections.abc import Callable
from itertools import count
from threading import Thread
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from worlds.solving import tiny
from worlds.solving.tiny import Floats

if TYPE_CHECKING:
    from scipy.sparse import csc_array

Indices = NDArray[np.int64]

DENSE = 200  # Up to this many unknowns need no SciPy, whose import would slow every start.
QUICK_FACTORS = 1e9  # a bound on the work of a factorisation, under which it is the quickest way
ROUNDS = 5  # of the iterative method, before a factorisation is tried after all
RESIDUAL = 4e-15  # relative to the terms of each equation


class Weights(NamedTuple):
    """A sparse matrix of positive weights. An entry may come more than once."""

    rows: Indices
    columns: Indices
    amounts: Floats


def solve_equations(weights: Weights, known: Floats) -> Floats:
    """`known` and the result are payoffs, which may be tiny."""
    if not known.any():
        return np.zeros(len(known))
    if len(known) <= DENSE and (values := _dense(weights, known)) is not None:
        return values
    if np.bincount(weights.rows, minlength=1).max() <= 1:
        return _routes(weights, known)
    return _sparse(weights, known)


def _routes(weights: Weights, known: Floats) -> Floats:
    """Where each unknown leans on at most one other, every round doubles the moves that are added up."""
    ahead, logs = np.arange(len(known)), np.full(len(known), -np.inf)
    ahead[weights.rows], logs[weights.rows] = weights.columns, np.log(weights.amounts)
    values, going = known.copy(), weights.rows
    # After as many moves as there are unknowns, whatever has not ended is in a loop.
    for doubling in count():
        if doubling > len(known).bit_length():
            gains = logs[going] + tiny.log_size(values[ahead[going]])
            going = going[gains > tiny.log_size(values[going]) - 45]
        if not len(going):
            break
        further = tiny.times_exp(values[ahead[going]], logs[going])
        values[going] = tiny.added(1, values[going], 1, further)
        logs[going], ahead[going] = logs[going] + logs[ahead[going]], ahead[ahead[going]]
        going = going[logs[going] > -np.inf]
    return values


def _dense(weights: Weights, known: Floats) -> Floats | None:
    """None if any value is tiny."""
    size = len(known)
    moves = np.bincount(weights.columns * size + weights.rows, weights.amounts, size**2).reshape(size, size)
    # The transpose needs no exchange of rows, so terms of one sign are added and small values stay right.
    visits = np.linalg.inv(np.eye(size) - moves)
    lost = np.abs(known) @ np.abs(visits) < 1e-250 * max(1, np.abs(known).max())
    if known[lost].any() or (lost[weights.rows] & ~lost[weights.columns]).any():
        return None
    return np.asarray(known @ visits)


def _sparse(weights: Weights, known: Floats) -> Floats:
    """Each unknown is measured in a unit of about its own size, so that nothing underflows."""
    logs, log_weights = tiny.log_size(known), np.log(weights.amounts)
    # The first guess at the logarithm of a value is the most that any one path adds to it.
    lengths = 1e-6 - log_weights
    sizes = nearness = shortest_paths(weights.columns, weights.rows, lengths, logs)
    ends = np.bincount(weights.rows, minlength=len(known)) == 0
    if np.count_nonzero(known) > len(known) / 2 and ends.any():
        nearness = shortest_paths(weights.columns, weights.rows, lengths, np.where(ends, 0, -np.inf))
    # Each comes after those that it leans on most, which suits Gauss–Seidel. Values of 0 are left out.
    order = np.argsort(-nearness, kind="stable")
    order = order[np.isfinite(sizes[order])]
    place = np.full(len(known), -1)
    place[order] = np.arange(len(order))
    kept = place[weights.columns] >= 0
    rows, columns, amounts = place[weights.rows[kept]], place[weights.columns[kept]], weights.amounts[kept]
    system = _System(rows, columns, len(order))
    known, logs, sizes = known[order], logs[order], sizes[order]
    if np.ptp(sizes) > (500 if system.narrow else 20):
        sizes = _refined(system, log_weights[kept], logs, sizes)
    # Powers of two change no digit.
    powers = np.rint(sizes / np.log(2)).astype(np.int64)
    units = powers * np.log(2)
    with np.errstate(under="ignore", over="ignore"):
        known = np.where(tiny.is_tiny(known), np.sign(known) * np.exp(logs - units), np.ldexp(known, -powers))
        solved = system.solve(np.ldexp(amounts, powers[columns] - powers[rows]), known)
        plain = np.ldexp(solved, powers)
    values = np.zeros(len(place))
    values[order] = np.where(np.abs(plain) < tiny.TINY, tiny.scaled(solved, units), plain)
    return values


def shortest_paths(heads: Indices, tails: Indices, lengths: Floats, first: Floats) -> Floats:
    """By node: the most that is left of any node's `first`, less the length of a path from there."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    size, sources = len(first), np.flatnonzero(first > -np.inf)
    heads, tails = np.concatenate([heads, np.full(len(sources), size)]), np.concatenate([tails, sources])
    lengths = np.concatenate([lengths, first.max() - first[sources]]).astype(np.float64)
    # It is built by rows, so that repeated entries stay apart and are not added up.
    order = np.argsort(heads, kind="stable")
    bounds = np.searchsorted(heads[order], np.arange(size + 2))
    graph = csr_array((lengths[order], tails[order], bounds), shape=(size + 1, size + 1), dtype=np.float64)
    return np.asarray(first.max() - dijkstra(graph, indices=[size])[0, :size])


def _refined(system: "_System", log_weights: Floats, logs: Floats, sizes: Floats) -> Floats:
    """Newton's method on the logarithms of the values. It is convex, so they rise to the answer.

    The best path alone is too low a guess where very many paths are nearly as good.
    """
    rows, columns = system.rows, system.columns
    for _ in range(50):
        terms, top = log_weights + sizes[columns], logs.copy()
        np.maximum.at(top, rows, terms)
        with np.errstate(under="ignore"):
            shares = np.exp(terms - top[rows])
            totals = np.bincount(rows, shares, len(top)) + np.exp(logs - top)
        shortfall = top + np.log(totals) - sizes
        if np.abs(shortfall).sum() < 1:
            break
        rise = system.solve(shares / totals[rows], shortfall, rough=True)
        sizes = sizes + rise
        if np.abs(rise).max() < (100 if system.narrow else 2):
            break
    return sizes


class _System:
    """Equations with one pattern of entries.

    A factorisation is quick where the graph is narrow, as a corridor or a maze is. In a well-connected graph
    it fills all memory, but there an iterative method converges in a few steps.
    """

    def __init__(self, rows: Indices, columns: Indices, size: int) -> None:
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import reverse_cuthill_mckee

        self.rows, self.columns, self.size = rows, columns, size
        self.narrow = len(rows) <= size or size**3 < QUICK_FACTORS
        if not self.narrow:
            links = csr_array((np.ones(len(rows)), (rows, columns)), shape=(size, size))
            place = np.argsort(reverse_cuthill_mckee(links))
            widths = np.zeros(size)
            ends = place[rows], place[columns]
            np.maximum.at(widths, np.maximum(*ends), np.abs(ends[0] - ends[1]).astype(np.float64))
            work = float(widths @ widths)
            self.narrow = work < QUICK_FACTORS
            # The dearer a factorisation would be, the longer it is worth iterating.
            self.iterations = int(np.clip(work / len(rows) / 200, 40, 3000))

    def solve(self, amounts: Floats, known: Floats, *, rough: bool = False) -> Floats:
        from scipy.sparse import csc_array, eye_array
        from scipy.sparse.linalg import splu

        moves = csc_array((amounts, (self.rows, self.columns)), shape=(self.size, self.size))
        matrix = csc_array(eye_array(self.size) - moves)
        if not self.narrow and (values := _iterate(matrix, known, self.iterations, rough)) is not None:
            return values
        self.narrow = True
        # A chain gains nothing from taking many columns at once, and they would take most of the memory.
        panel = 1 if len(self.rows) <= 2 * self.size else None

        def factorise() -> Floats:
            # Pivots on the diagonal only ever add terms of one sign, which keeps small values right.
            return np.asarray(splu(matrix, "COLAMD", diag_pivot_thresh=0, panel_size=panel).solve(known))

        return factorise() if self.size**3 < QUICK_FACTORS else _interruptible(factorise)


def _iterate(matrix: "csc_array", known: Floats, iterations: int, rough: bool) -> Floats | None:
    """BiCGSTAB with a Gauss–Seidel sweep as its preconditioner. None if it does not converge."""
    from scipy.sparse import tril
    from scipy.sparse.linalg import LinearOperator, bicgstab, splu

    lower = splu(tril(matrix, format="csc"), "NATURAL", diag_pivot_thresh=0, relax=1, panel_size=1)
    sweep = LinearOperator(matrix.shape, lower.solve, dtype=np.float64)
    values, sizes = lower.solve(known), abs(matrix)
    # Rounding grows with the number of terms in an equation.
    allowed = RESIDUAL * np.sqrt(np.bincount(matrix.indices, minlength=len(known)))
    for _ in range(ROUNDS):
        residual = known - matrix @ values
        scale = np.maximum(sizes @ np.abs(values) + np.abs(known), 1)
        if (np.abs(residual) <= allowed * scale + 1e-6 * rough).all():
            return np.asarray(values)
        unit = np.abs(residual).max()
        with np.errstate(all="ignore"):
            step = bicgstab(matrix, residual / unit, rtol=1e-9, maxiter=iterations, M=sweep)[0]
        values = values + unit * step
    return None


def _interruptible(work: Callable[[], Floats]) -> Floats:
    """Python sees Ctrl+C only between calls, so a long call runs in a thread that can be left behind."""
    outcome: list[Floats | Exception] = []

    def call() -> None:
        try:
            outcome.append(work())
        except Exception as error:
            outcome.append(error)

    thread = Thread(target=call, daemon=True)
    thread.start()
    while thread.is_alive():
        thread.join(0.1)
    if isinstance(outcome[0], Exception):
        raise outcome[0]
    return outcome[0]

"""aeon's k-medoids, and through it CLARA and CLARANS.

Choices often tie but for rounding, above all between the two cases of a cluster of two. So sums
keep aeon's order, and distances have aeon's rounding. Where the engine lacks that, those that
decide a near tie are taken again by aeon's function.
"""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import replace

import aeon.distances
import numpy as np
from aeon.clustering import TimeSeriesKMedoids

from aeon_ene import engine
from aeon_ene.alignment import has_aeons_bits
from aeon_ene.engine import (
    Job,
    Margin,
    Runtime,
    cached_attribute,
    ceil_div,
    compiled,
    screen_margin,
)
from aeon_ene.plugin.acceleration.common import NEAR_TIE, is_aeons, job_for, with_aeons_rounding

Swap = tuple[int, int, float]  # a medoid, the case that replaces it, and the change in the cost

_BLOCK_PAIRS = 1 << 18  # so that the lists of pairs stay small beside the matrix
_FEWEST_SCREENED_CELLS = 2000  # of a pair, to repay a second call for each cluster
_FEW_DECIMALS, _ROUNDING = 3, 1e-13


@compiled
def _claim(
    cache: np.ndarray, claimed: np.ndarray, rows: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """Mark and list the pairs that a block lacks. The first of (i, j) and (j, i) serves both."""
    pairs, count = np.empty((2, len(rows) * len(columns)), np.int64), 0
    for i in rows:
        for j in columns:
            if cache[i, j] == np.inf and not (claimed[i, j] or claimed[j, i]):
                pairs[0, count], pairs[1, count], claimed[i, j] = i, j, True
                count += 1
    return pairs[:, :count]


def _block(
    job: Job, cache: np.ndarray, claimed: np.ndarray, rows: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """A block of a cache of distances, whose infinite entries are first computed."""
    block = cache.take(columns, axis=1).take(rows, axis=0)
    if np.isfinite(block).all():
        return block
    for some in np.array_split(rows.astype(np.int64), ceil_div(block.size, _BLOCK_PAIRS)):
        first, second = _claim(cache, claimed, some, columns.astype(np.int64))
        cache[first, second] = cache[second, first] = engine.pairs(job, first, second, Runtime())
    return cache[np.ix_(rows, columns)]


class _Screen:
    """Distances in float32, which take half the time and rule out most cases as medoids."""

    def __init__(self, job: Job, margin: Margin):
        shape = len(job.x), len(job.x)
        self.job, self.margin = replace(job, dtype=np.float32), margin
        self.cache, self.claimed = np.full(shape, np.inf, np.float32), np.zeros(shape, bool)

    def candidates(self, cases: np.ndarray) -> np.ndarray:
        means = _block(self.job, self.cache, self.claimed, cases, cases).mean(axis=0, dtype=float)
        return cases[means <= self.margin.widen(means.min())]


class _Fit:
    """Fills the cache of distances that a model keeps during one fit."""

    def __init__(self, model: TimeSeriesKMedoids, X: np.ndarray, job: Job):
        self.model, self.X, self.plain, self.job = model, X, job, with_aeons_rounding(job, X)
        self.ours = np.zeros((len(X), len(X)), bool)  # whether (i, j) has the engine's rounding
        self.rounds = not has_aeons_bits(job.metric, job.queries.channels, X.dtype)

    @cached_attribute
    def screen(self) -> _Screen | None:
        job = self.plain
        worthwhile = job.metric.band and job.mirrored and job.cells >= _FEWEST_SCREENED_CELLS
        margin = screen_margin(job) if worthwhile else None
        return _Screen(job, margin) if margin else None

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return _block(self.job, self.model._distance_cache, self.ours, rows, columns)

    def settle(self, rows: np.ndarray, columns: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """A block that has been filled, with aeon's own distances where `chosen` holds."""
        model, cache = self.model, self.model._distance_cache
        down, across = np.nonzero(chosen & self.rounds)
        for pair in zip(rows[down].tolist(), columns[across].tolist()):
            i, j = pair if self.ours[pair] else pair[::-1]
            if self.ours[i, j]:
                aeons = getattr(aeon.distances, f"{model.distance}_distance")
                cache[i, j] = cache[j, i] = aeons(self.X[i], self.X[j], **model._distance_params)
                self.ours[i, j] = False
        return cache[np.ix_(rows, columns)]

    def to_medoids(self, rows: np.ndarray, medoids: np.ndarray) -> np.ndarray:
        """A block from which the model takes each case's nearest medoid, and the sum of those."""
        block = self.block(rows, medoids)
        if not self.rounds:
            return block
        by_medoid = np.ascontiguousarray(block.T)  # NumPy is slow to reduce short rows
        least = by_medoid.min(axis=0)
        nearest = by_medoid <= least * NEAR_TIE
        tied = nearest.sum(axis=0) > 1
        # The cost can tie with another if a cluster has two cases, or the data has few decimals.
        of_two, cost = (nearest & (least > 0)).sum(axis=1) == 1, float(least.sum())
        if of_two.any() or abs(cost - np.round(cost, _FEW_DECIMALS)) < cost * _ROUNDING:
            return self.settle(rows, medoids, nearest.T)
        return self.settle(rows, medoids, (nearest & tied).T) if tied.any() else block

    def most_central(self, cases: np.ndarray, candidates: np.ndarray, axis: int) -> int:
        """The candidate with the least sum of distances, which aeon takes along this axis."""

        def sums(block: np.ndarray) -> np.ndarray:
            if axis == 0:  # in turn, where `sum` would add a lone column pairwise
                return block.cumsum(axis=0)[-1]
            return np.ascontiguousarray(block.T).sum(axis=1)

        totals = sums(self.block(cases, candidates))
        tied = totals <= totals.min() * NEAR_TIE
        if tied.sum() > 1:
            totals = sums(self.settle(cases, candidates, np.tile(tied, (len(cases), 1))))
        return candidates[totals.argmin()]


_current: ContextVar[_Fit | None] = ContextVar("fit", default=None)


def _fit_of(model: TimeSeriesKMedoids) -> _Fit | None:
    current = _current.get()
    return current if current and current.model is model else None


def fit(
    stock: Callable[..., object], model: TimeSeriesKMedoids, X: np.ndarray, y: object = None
) -> object:
    """aeon's fit, during which the functions below know its cases."""
    job = job_for(model.distance, model.distance_params or {}, X) if is_aeons(model) else None
    token = _current.set(_Fit(model, X, job) if job else None)
    try:
        return stock(model, X, y)
    finally:
        _current.reset(token)


def distances_between(
    stock: Callable[..., np.ndarray],
    model: TimeSeriesKMedoids,
    X: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
) -> np.ndarray:
    """A block of the distance matrix: all of it, or from some cases to the medoids."""
    current = _fit_of(model)
    if current is None:
        return stock(model, X, rows, columns)
    return current.block(rows, columns) if rows is columns else current.to_medoids(rows, columns)


def medoid(
    stock: Callable[..., int], model: TimeSeriesKMedoids, X: np.ndarray, cases: np.ndarray
) -> int:
    current = _fit_of(model)
    if not (current and len(cases)):
        return stock(model, X, cases)
    candidates = current.screen.candidates(cases) if current.screen else cases
    return current.most_central(cases, candidates, 0)


@compiled
def _swap_costs(
    matrix: np.ndarray, medoids: np.ndarray, others: np.ndarray, near: np.ndarray, far: np.ndarray
) -> np.ndarray:
    """The change in the cost for each medoid that leaves, and each case that takes its place.

    `near` and `far` are the distances of each case to its nearest medoid and to the next.
    """
    changes = np.zeros((len(medoids), len(matrix)))
    for case in others:
        for slot, medoid in enumerate(medoids):
            now, row, change = near[case], matrix[case], changes[slot]
            without = far[case] if matrix[medoid, case] == now else now
            for newcomer in range(len(row)):
                change[newcomer] += min(row[newcomer], without) - now
    for slot, medoid in enumerate(medoids):
        for newcomer in range(len(matrix)):
            changes[slot, newcomer] += min(matrix[medoid, newcomer], far[medoid])
    return changes


def _settle_swaps(
    current: _Fit, matrix: np.ndarray, medoids: np.ndarray, slots: np.ndarray, newcomers: np.ndarray
) -> None:
    """Put aeon's distances in the matrix wherever they enter the changes of these swaps."""
    cases, old = np.arange(len(matrix)), matrix[medoids]
    for slot, newcomer in zip(slots, newcomers):
        both = np.append(medoids, newcomer)
        block = np.vstack([old, matrix[newcomer]])
        before = block <= old.min(axis=0) * NEAR_TIE
        after = block <= np.delete(block, slot, axis=0).min(axis=0) * NEAR_TIE
        moved = before[slot] | before[-1]
        matrix[both] = current.settle(both, cases, (before | after) & moved)
        matrix[:, both] = matrix[both].T


def best_swap(
    stock: Callable[..., Swap | None],
    model: TimeSeriesKMedoids,
    matrix: np.ndarray,
    medoids: np.ndarray,
    others: np.ndarray,
    near: np.ndarray,
    far: np.ndarray,
) -> Swap | None:
    """The swap of PAM that lowers the cost most, if any does."""
    current = _fit_of(model)
    if not (current and len(others) and np.isfinite(matrix.sum())):
        return stock(model, matrix, medoids, others, near, far)
    changes = _swap_costs(matrix, medoids.astype(np.int64), others, near, far).T[others]
    margin = near.sum() * (NEAR_TIE - 1)
    tied = (changes <= min(changes.min(), 0) + margin) & (others[:, None] != medoids)
    choices = tied.sum() + (changes.min() >= -margin)  # making no swap is a choice too
    if current.rounds and choices > 1:
        newcomers, slots = np.nonzero(tied)
        _settle_swaps(current, matrix, medoids, slots, others[newcomers])
        near, far = np.sort(matrix[medoids], axis=0)[:2]
        changes = _swap_costs(matrix, medoids.astype(np.int64), others, near, far).T[others]
    newcomer, slot = np.unravel_index(changes.argmin(), changes.shape)
    change = changes[newcomer, slot]
    return (medoids[slot], others[newcomer], change) if change < 0 else None


def _savings(matrix: np.ndarray, medoids: list[int], others: np.ndarray) -> np.ndarray:
    near = matrix[medoids].min(axis=0)
    return np.maximum(near[others, None] - matrix[np.ix_(others, others)], 0).sum(axis=0)


def build(stock: Callable[..., np.ndarray], model: TimeSeriesKMedoids, X: np.ndarray) -> np.ndarray:
    """PAM's first medoids: the most central case, then each time the last that saves the most."""
    current, others = _fit_of(model), np.arange(len(X))
    if not (current and np.isfinite(current.block(others, others).sum())):
        return stock(model, X)
    medoids, matrix = [current.most_central(others, others, 1)], model._distance_cache
    while len(medoids) < model.n_clusters:
        others = others[others != medoids[-1]]
        savings = _savings(matrix, medoids, others)
        tied = others[savings * NEAR_TIE >= savings.max()]
        if len(tied) > 1:
            both = np.append(medoids, tied)
            near = matrix[both] <= matrix[medoids].min(axis=0) * NEAR_TIE
            current.settle(both, np.arange(len(X)), near & near[len(medoids) :].any(axis=0))
            savings = _savings(matrix, medoids, others)
        medoids.append(others[savings == savings.max()][-1])
    return np.array(medoids)

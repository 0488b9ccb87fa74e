"""aeon's k-medoids, and through it CLARA and CLARANS. Sums keep aeon's order, and so its ties."""

from collections.abc import Callable

import numpy as np
from aeon.clustering import TimeSeriesKMedoids

from aeon_ene import engine
from aeon_ene.engine import Job, Runtime, ceil_div, compiled
from aeon_ene.plugin.acceleration.common import is_aeons, job_for, on_engine

Swap = tuple[int, int, float]  # a medoid, the case that replaces it, and the change in the cost

_BLOCK_PAIRS = 1 << 18  # so that the lists of pairs stay small beside the matrix


def _fill(cache: np.ndarray, job: Job, rows: np.ndarray, columns: np.ndarray) -> None:
    """Compute the infinite entries of a block. The first of (i, j) and (j, i) serves for both."""
    down, across = np.nonzero(np.isinf(cache[np.ix_(rows, columns)]))
    first, second = rows[down], columns[across]
    keys = np.minimum(first, second) * len(cache) + np.maximum(first, second)
    distinct = np.sort(np.unique(keys, return_index=True)[1])
    first, second = first[distinct], second[distinct]
    cache[first, second] = cache[second, first] = engine.pairs(job, first, second, Runtime())


def distances_between(
    stock: Callable[..., np.ndarray],
    model: TimeSeriesKMedoids,
    X: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
) -> np.ndarray:
    """A block of the distance matrix, of which the model remembers what has been asked for."""
    if not (is_aeons(model) and on_engine(model.distance)):
        return stock(model, X, rows, columns)
    cache = model._distance_cache
    block = cache.take(columns, axis=1).take(rows, axis=0)
    if np.isfinite(block).all():
        return block
    job = job_for(model.distance, model._distance_params, X)
    if job is None:
        return stock(model, X, rows, columns)
    for some in np.array_split(rows, ceil_div(block.size, _BLOCK_PAIRS)):
        _fill(cache, job, some, columns)
    return cache[np.ix_(rows, columns)]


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
    if not (is_aeons(model) and len(others) and np.isfinite(matrix.sum())):
        return stock(model, matrix, medoids, others, near, far)
    changes = _swap_costs(matrix, medoids.astype(np.int64), others, near, far).T[others]
    newcomer, slot = np.unravel_index(changes.argmin(), changes.shape)
    change = changes[newcomer, slot]
    return (medoids[slot], others[newcomer], change) if change < 0 else None


def build(stock: Callable[..., np.ndarray], model: TimeSeriesKMedoids, X: np.ndarray) -> np.ndarray:
    """PAM's first medoids: the most central case, then each time the last that saves the most."""
    others = np.arange(len(X))
    matrix = model._compute_pairwise(X, others, others)
    if not (is_aeons(model) and np.isfinite(matrix.sum())):
        return stock(model, X)
    medoids = [matrix.sum(axis=1).argmin()]
    while len(medoids) < model.n_clusters:
        others, near = others[others != medoids[-1]], matrix[medoids].min(axis=0)
        savings = np.maximum(near[others, None] - matrix[np.ix_(others, others)], 0).sum(axis=0)
        medoids.append(others[savings == savings.max()][-1])
    return np.array(medoids)

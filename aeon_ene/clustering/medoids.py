"""Weighted k-medoids on a distance matrix."""

import numpy as np


def _costs(distances: np.ndarray, weights: np.ndarray, chosen: list[int]) -> np.ndarray:
    """The total distance if each candidate in turn joined the `chosen` medoids."""
    nearest = distances[:, chosen].min(axis=1, initial=np.inf)
    return weights @ np.minimum(distances, nearest[:, None])


def _greedy(distances: np.ndarray, weights: np.ndarray, k: int) -> list[int]:
    chosen: list[int] = []
    for _ in range(k):
        costs = _costs(distances, weights, chosen)
        costs[chosen] = np.inf
        chosen.append(int(costs.argmin()))
    return chosen


def _swapped(
    distances: np.ndarray, weights: np.ndarray, chosen: list[int], max_iter: int
) -> list[int]:
    for _ in range(max_iter):
        before = list(chosen)
        for place in range(len(chosen)):
            costs = _costs(distances, weights, chosen[:place] + chosen[place + 1 :])
            if costs.min() < costs[chosen[place]] * (1 - 1e-12):
                chosen[place] = int(costs.argmin())
        if chosen == before:
            break
    return chosen


def k_medoids(
    distances: np.ndarray, weights: np.ndarray, k: int, max_iter: int, restarts: int = 0
) -> np.ndarray:
    """k columns that are near the rows: from each start, medoids are swapped for the best others.

    The first start is greedy, and the `restarts` are random.
    """
    # A band can leave a pair without a path; it must be far, but comparable.
    distances = np.minimum(distances, 2 * distances[np.isfinite(distances)].max(initial=0) + 1)
    random, starts = np.random.default_rng(0), [_greedy(distances, weights, k)]
    starts += [random.choice(distances.shape[1], k, False).tolist() for _ in range(restarts)]
    ends = (_swapped(distances, weights, start, max_iter) for start in starts)
    return np.array(min(ends, key=lambda end: float(weights @ distances[:, end].min(axis=1))))

"""Weighted k-medoids on a distance matrix."""

import numpy as np


def _costs(distances: np.ndarray, weights: np.ndarray, nearest: np.ndarray) -> np.ndarray:
    """The total distance if each candidate in turn joined medoids that are `nearest` away."""
    return weights @ np.minimum(distances, nearest[:, None])


def k_medoids(distances: np.ndarray, weights: np.ndarray, k: int, max_iter: int) -> np.ndarray:
    """k columns that are near the rows: chosen greedily, then each swapped for the best other."""
    # A band can leave a pair without a path; it must be far, but comparable.
    distances = np.minimum(distances, 2 * distances[np.isfinite(distances)].max(initial=0) + 1)
    chosen: list[int] = []
    nearest = np.full(len(distances), np.inf)
    for _ in range(k):
        costs = _costs(distances, weights, nearest)
        costs[chosen] = np.inf
        chosen.append(int(costs.argmin()))
        nearest = np.minimum(nearest, distances[:, chosen[-1]])
    for _ in range(max_iter):
        before = list(chosen)
        for place in range(k):
            others = chosen[:place] + chosen[place + 1 :]
            costs = _costs(distances, weights, distances[:, others].min(axis=1, initial=np.inf))
            if costs.min() < costs[chosen[place]] * (1 - 1e-12):
                chosen[place] = int(costs.argmin())
        if chosen == before:
            break
    return np.array(chosen)

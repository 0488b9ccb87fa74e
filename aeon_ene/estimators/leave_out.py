"""Neighbours among the training cases, leaving out the whole group of each query."""

import numpy as np

from aeon_ene import engine
from aeon_ene.engine import Job, Runtime

Neighbours = tuple[np.ndarray, np.ndarray]  # distances and indices, nearest first


def require_candidates(groups: np.ndarray, k: int) -> None:
    available = len(groups) - int(np.bincount(groups).max())
    if k > available:
        raise ValueError(
            f"n_neighbors is {k}, but only {available} cases remain when a case is left out with "
            "its copies and its group"
        )


def first_outside_group(
    found: Neighbours, own: np.ndarray, groups: np.ndarray, k: int
) -> Neighbours:
    """The first k of each row of neighbours that are not in that row's `own` group."""
    distances, indices = found
    places = np.argsort(groups[indices] == own[:, None], axis=1, kind="stable")[:, :k]
    return np.take_along_axis(distances, places, 1), np.take_along_axis(indices, places, 1)


def nearest_outside_group(job: Job, groups: np.ndarray, k: int, runtime: Runtime) -> Neighbours:
    """For a job of cases against themselves, the k nearest of each from other groups."""
    require_candidates(groups, k)
    all_alone = np.bincount(groups).max() == 1
    return engine.nearest(job, k, runtime, None if all_alone else groups)

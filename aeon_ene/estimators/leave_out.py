"""Neighbours among the training cases, leaving out the whole group of each query."""

from dataclasses import replace

import numpy as np

from aeon_ene import engine
from aeon_ene.engine import Job, Runtime

Neighbours = tuple[np.ndarray, np.ndarray]  # distances and indices, nearest first

# Up to this size, a group is dropped from a longer list of neighbours. A longer list prunes less,
# so a larger group gets a search of its own.
_SMALL_GROUP = 8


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
    sizes, cases = np.bincount(groups)[groups], job.queries
    distances, indices = np.empty((len(groups), k)), np.empty((len(groups), k), np.int64)
    pending, usual = np.ones(len(groups), bool), int(np.median(sizes))
    if usual <= _SMALL_GROUP:  # one search answers most cases, and measures each pair only once
        found = engine.nearest(job, k + usual - 1, runtime)
        distances, indices = first_outside_group(found, groups, groups, k)
        pending = (groups[indices] == groups[:, None]).any(axis=1)
    for size in np.unique(sizes[pending & (sizes <= _SMALL_GROUP)]).tolist():
        rows = np.flatnonzero(pending & (sizes == size))
        search = replace(job, queries=cases.take(rows), references=cases)
        found = engine.nearest(search, k + size, runtime)
        distances[rows], indices[rows] = first_outside_group(found, groups[rows], groups, k)
    for group in np.unique(groups[pending & (sizes > _SMALL_GROUP)]):
        rows, others = np.flatnonzero(pending & (groups == group)), np.flatnonzero(groups != group)
        search = replace(job, queries=cases.take(rows), references=cases.take(others))
        distances[rows], among_others = engine.nearest(search, k, runtime)
        indices[rows] = others[among_others]
    return distances, indices

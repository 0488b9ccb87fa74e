"""The assignment step of aeon's KASBA."""

from collections.abc import Callable

import numpy as np
from aeon.clustering import KASBA
from aeon.distances import pairwise_distance

from aeon_ene import engine
from aeon_ene.engine import Runtime
from aeon_ene.plugin.acceleration.common import job_for

Assignment = tuple[np.ndarray, np.ndarray, float]

_FEW_CELLS = 2e6  # for each centre; below this, a whole matrix costs less than a call for each


def assign(
    stock: Callable[..., Assignment],
    model: KASBA,
    X: np.ndarray,
    centers: np.ndarray,
    distances: np.ndarray,
    labels: np.ndarray,
    first_iteration: bool,
) -> Assignment:
    """Update `labels` and `distances`, trying each centre on all its candidates at once.

    It skips the pairs that aeon skips by the triangle inequality, which need not hold, so the
    nearest centre would be a different answer.
    """
    job = job_for(model.distance, model._distance_params, X, centers)
    if job is None or model.verbose:
        return stock(model, X, centers, distances, labels, first_iteration)
    apart = pairwise_distance(centers, method=model.distance, **model._distance_params)
    whole = engine.matrix(job, Runtime()) if job.work < _FEW_CELLS * len(centers) else None
    for center in range(len(centers)):
        open_cases = distances >= apart[center, labels] / 2
        if not first_iteration:
            open_cases &= labels != center
        cases = np.flatnonzero(open_cases)
        if whole is None:
            columns = np.full(len(cases), center)
            found = engine.pairs(job, cases, columns, Runtime(), distances[cases])
        else:
            found = whole[cases, center]
        nearer = found < distances[cases]
        labels[cases[nearer]], distances[cases[nearer]] = center, found[nearer]
    return labels, distances, np.sum(distances**2)

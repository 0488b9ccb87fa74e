"""The assignment step of aeon's KASBA."""

from collections.abc import Callable

import numpy as np
from aeon.clustering import KASBA
from aeon.distances import pairwise_distance

from aeon_ene import engine
from aeon_ene.engine import Runtime
from aeon_ene.plugin.acceleration.common import job_for

Assignment = tuple[np.ndarray, np.ndarray, float]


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
    for center in range(len(centers)):
        open_cases = distances >= apart[center, labels] / 2
        if not first_iteration:
            open_cases &= labels != center
        cases = np.flatnonzero(open_cases)
        found = engine.pairs(job, cases, np.full(len(cases), center), Runtime(), distances[cases])
        nearer = found < distances[cases]
        labels[cases[nearer]], distances[cases[nearer]] = center, found[nearer]
    return labels, distances, np.sum(distances**2)

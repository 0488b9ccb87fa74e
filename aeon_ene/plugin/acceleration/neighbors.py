"""aeon's k-nearest-neighbour classifier and regressor."""

from collections.abc import Callable

import numpy as np
from aeon.base import BaseCollectionEstimator

from aeon_ene import engine
from aeon_ene.engine import Runtime
from aeon_ene.estimators.neighbors import average, vote
from aeon_ene.plugin.acceleration.common import NEAR_TIE, Cases, is_aeons, job_for
from aeon_ene.plugin.acceleration.distances import leaving_lockstep


def predict(stock: Callable[..., np.ndarray], knn: BaseCollectionEstimator, X: Cases) -> np.ndarray:
    """The answers from one pruned search, where `stock` takes a matrix row for each query.

    Queries whose last neighbour or whose weighted vote is tied go to `stock`, so that ties fall
    as they always did.
    """
    k, job = knn.n_neighbors, job_for(knn.distance, knn._distance_params, X, knn.X_)
    if job is None or not is_aeons(knn) or not 0 < k < len(knn.X_):
        return stock(knn, X)
    found, indices = engine.nearest(job, k + 1, Runtime("cpu", knn.n_jobs))
    nearest = found[:, :k], knn.y_[indices[:, :k]], knn.weights
    result = vote(*nearest, knn.n_classes_) if hasattr(knn, "classes_") else average(*nearest)
    tied = found[:, k - 1] * NEAR_TIE >= found[:, k]
    if result.ndim > 1 and knn.weights == "distance":
        tied |= (result * NEAR_TIE >= result.max(axis=1, keepdims=True)).sum(axis=1) > 1
    for query in np.flatnonzero(tied):
        result[query] = leaving_lockstep(stock, knn, X[query : query + 1])[0]
    return result

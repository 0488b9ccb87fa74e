"""What `accelerate` puts in the place of aeon's functions.

Input that aeon accepts and the engine refuses, such as NaN or a negative penalty, still goes to
aeon. Series of mismatched shapes do not: aeon would silently cut them.
"""

from collections.abc import Callable
from typing import Any

import aeon.distances
import numpy as np

from aeon_ene import distances
from aeon_ene.engine import MismatchError, TooLargeError
from aeon_ene.measures.catalogue import MEASURES, parameters_of


def _ours_or_aeons(function: str, method: str, *series: Any, **params: Any) -> Any:
    try:
        return getattr(distances, function)(*series, method=method, **params)
    except (MismatchError, TooLargeError):
        raise
    except (TypeError, ValueError):
        if params.keys() - {*parameters_of(method), "n_jobs"} or "cost_exponent" in params:
            raise
    return getattr(aeon.distances, f"{method}_{function}")(*series, **params)


def distance(method: str, x: Any, y: Any, *arguments: Any, **params: Any) -> float:
    # aeon knows the order of its parameters, and is quicker on one lock-step pair.
    if arguments or (not MEASURES[method].elastic and np.shape(x) == np.shape(y)):
        return getattr(aeon.distances, f"{method}_distance")(x, y, *arguments, **params)
    return _ours_or_aeons("distance", method, x, y, **params)


def pairwise_distance(method: str, X: Any, y: Any = None, **params: Any) -> np.ndarray:
    matrix = _ours_or_aeons("pairwise_distance", method, X, y, **params)
    if y is None and params.get("itakura_max_slope") is not None:
        return np.triu(matrix) + np.triu(matrix, 1).T  # aeon mirrors even this asymmetric band
    return matrix


def predict(stock: Callable[[Any, Any], np.ndarray], knn: Any, X: Any) -> np.ndarray:
    """A stock KNN's answers from one pruned search, where `stock` takes a matrix row per query.

    Queries whose last neighbour is tied go to `stock`, so that ties fall as they always did.
    """
    from aeon_ene.estimators.neighbors import average, vote

    k = knn.n_neighbors
    subclassed = not type(knn).__module__.startswith("aeon.")
    if subclassed or not isinstance(knn.distance, str) or knn.distance not in MEASURES:
        return stock(knn, X)
    options = {"method": knn.distance, "n_jobs": knn.n_jobs, **knn._distance_params}
    try:
        found, indices = distances.nearest_neighbors(X, knn.X_, n_neighbors=k + 1, **options)
    except (TypeError, ValueError):
        return stock(knn, X)
    nearest = found[:, :k], knn.y_[indices[:, :k]], knn.weights
    result = vote(*nearest, knn.n_classes_) if hasattr(knn, "classes_") else average(*nearest)
    for query in np.flatnonzero(found[:, k - 1] == found[:, k]):
        result[query] = stock(knn, X[query : query + 1])[0]
    return result

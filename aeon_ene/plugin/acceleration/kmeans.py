"""aeon's k-means with Petitjean's average, on the loop that `FastKMeans` runs.

That loop assigns by a pruned search, and repeats no iteration that an earlier one has settled.
"""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from aeon.clustering import TimeSeriesKMeans
from aeon.clustering.averaging import VALID_BA_DISTANCE_METHODS

from aeon_ene.clustering.lloyd import EmptyClusterError, Lloyd, last_of
from aeon_ene.clustering.updates import Barycentres
from aeon_ene.engine import Runtime
from aeon_ene.estimators.cases import Cases
from aeon_ene.plugin.acceleration.common import is_aeons, job_for, with_aeons_rounding


def _is_plain(model: TimeSeriesKMeans, X: np.ndarray) -> bool:
    """Whether the model runs quietly in float64, and averages under its own distance."""
    if not is_aeons(model) or model.verbose or model.max_iter < 1 or model.n_init < 1:
        return False
    if not X.dtype == getattr(model.init, "dtype", X.dtype) == np.float64:
        return False
    if model.averaging_method != "ba" or model.distance not in VALID_BA_DISTANCE_METHODS:
        return False
    return job_for(model.distance, model.average_params or {}, X) is not None


def fit(
    stock: Callable[..., None], model: TimeSeriesKMeans, X: np.ndarray, y: object = None
) -> None:
    """Other settings keep aeon's loop, whose distances and averages are accelerated one by one."""
    given = model.init if isinstance(model.init, np.ndarray) else None
    job = _is_plain(model, X) and job_for(model.distance, model.distance_params or {}, X, given)
    if not job:
        return stock(model, X, y)
    model._check_params(X)
    metric, runtime = with_aeons_rounding(job, X).metric, Runtime("cpu", model._n_jobs)
    lloyd = Lloyd(Cases(X), metric, model.max_iter, model.tol, runtime)
    keywords = {"distance": model.distance, "method": "petitjean", **(model.average_params or {})}
    one_metric = not model.distance_params and not model.average_params
    update, results = Barycentres(job.queries, keywords, model._n_jobs, one_metric), []
    for _ in range(model.n_init):
        centres = model._init(X=X) if given is None else given
        with suppress(EmptyClusterError):
            results.append(last_of(lloyd.iterate(list(centres), update)))
        results = sorted(results, key=lambda clustering: clustering.inertia)[:1]
    if not results:
        raise ValueError("empty clusters kept forming; lower n_clusters, or raise n_init")
    (best,) = results
    model.labels_, model.cluster_centers_ = best.labels.astype(np.intp), np.array(best.centres)
    model.inertia_, model.n_iter_ = np.float64(best.inertia), best.n_iter
    return None

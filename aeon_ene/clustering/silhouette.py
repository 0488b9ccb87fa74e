"""The silhouette of Rousseeuw (1987), from a few rows of the distance matrix at a time."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils import check_random_state, gen_batches

from aeon_ene import engine
from aeon_ene.alignment import NoPathError
from aeon_ene.datasets.arguments import read_collections
from aeon_ene.datasets.frames import in_case_order, read_collection
from aeon_ene.engine import Collection, Job, Runtime
from aeon_ene.estimators.cases import Cases, checked
from aeon_ene.measures.catalogue import Metric, resolve
from aeon_ene.measures.checks import integer

_PAIRS_AT_ONCE = 1 << 22
_FEWEST_ROWS = 32  # so that lanes are full, and a strip repays the copy of its columns
_FEWEST_STRIPS = 16  # a strip computes its square on the diagonal twice over


def _distance_sums(
    cases: Collection, metric: Metric, clusters: np.ndarray, scored: int, runtime: Runtime
) -> np.ndarray:
    """For each of the first `scored` cases, its summed distance to the others in each cluster."""
    count, k = len(cases), int(clusters.max()) + 1
    what = f"the silhouette of {scored:,} cases in {k:,} clusters"
    engine.require_memory(16 * scored * k, what, "set sample_size")
    membership = sparse.csr_matrix((np.ones(count), (np.arange(count), clusters)))
    sums, indices = np.zeros((scored, k)), np.arange(count)
    height = max(min(_PAIRS_AT_ONCE // count, count // _FEWEST_STRIPS), _FEWEST_ROWS)
    for rows in gen_batches(scored, height):
        first = rows.start if metric.symmetric else 0  # earlier strips have the columns before
        job = Job(metric, cases.take(indices[rows]), cases.take(indices[first:]))
        strip = engine.matrix(job, runtime)
        np.fill_diagonal(strip[:, rows.start - first :], 0)
        if np.isinf(strip.max()):
            raise NoPathError
        sums[rows] += strip @ membership[first:]
        if metric.symmetric:
            sums[rows.stop :] += strip[:, rows.stop - first : scored - first].T @ membership[rows]
    return sums


def _silhouettes(
    X: object,
    labels: ArrayLike,
    metric: Metric,
    runtime: Runtime,
    sample_size: int | None = None,
    random_state: int | np.random.RandomState | None = None,
) -> np.ndarray:
    cases = Cases(checked(read_collections(X)[0], copy=False)).job(metric).queries
    if isinstance(labels, pd.Series) and isinstance(X, pd.DataFrame):
        labels = np.asarray(in_case_order(labels, read_collection(X).ids))
    if np.shape(labels) != (len(cases),):
        raise ValueError(f"labels must have shape ({len(cases)},), got {np.shape(labels)}")
    clusters = pd.factorize(np.asarray(labels))[0]
    if clusters.min() < 0:
        raise ValueError(f"labels is missing for case {clusters.argmin()}")
    sizes, scored = np.bincount(clusters), len(cases)
    if not 2 <= len(sizes) < len(cases):
        raise ValueError(
            f"a silhouette needs at least 2 clusters and fewer than the {len(cases)} cases, but "
            f"labels has {len(sizes)}"
        )
    if sample_size is not None and integer("sample_size", sample_size) < len(cases):
        order = check_random_state(random_state).permutation(len(cases))
        cases, clusters, scored = cases.take(order), clusters[order], sample_size
    sums = _distance_sums(cases, metric, clusters, scored, runtime.check())
    own, companions = (np.arange(scored), clusters[:scored]), sizes[clusters[:scored]] - 1
    within = sums[own] / np.maximum(companions, 1)
    sums[own] = np.inf
    between = (sums / sizes).min(axis=1)
    scale = np.maximum(within, between)
    defined = (companions > 0) & (scale > 0)
    return np.divide(between - within, scale, out=np.zeros(scored), where=defined)


def silhouette_samples(
    X: object,
    labels: ArrayLike,
    *,
    method: str,
    device: str = "cpu",
    n_jobs: int | None = 1,
    **params: object,
) -> np.ndarray:
    """For each case, from −1 to 1, how much nearer it is to its own cluster than to the next.

    The values are scikit-learn's for the matrix of `pairwise_distance`, which is never held. A case
    that is alone in its cluster has 0. The parameters are those of `silhouette_score`.

    Examples
    --------
    >>> silhouette_samples([[0, 0], [0, 1], [0, 4]], [0, 0, 1], method="euclidean").round(2)
    array([0.75, 0.67, 0.  ])
    """
    return _silhouettes(X, labels, resolve(method, params), Runtime(device, n_jobs))


def silhouette_score(
    X: object,
    labels: ArrayLike,
    *,
    method: str,
    sample_size: int | None = None,
    random_state: int | np.random.RandomState | None = 0,
    device: str = "cpu",
    n_jobs: int | None = 1,
    **params: object,
) -> float:
    """The mean of `silhouette_samples`; higher is better.

    Parameters
    ----------
    X : collection
        A lock-step measure sees series of unequal length resampled to their median length.
    labels : array of shape (n_cases,)
    method : str
        A name that `aeon_ene.distances.distance` takes.
    sample_size : int, optional
        Score only this many cases, each against all the others. That estimates the mean without
        bias, in time linear in the cases.
    random_state : int, RandomState or None
        Draws the sample.
    device : {"cpu", "cuda", "cuda:N", "auto"}
    n_jobs : int
        CPU threads; -1 uses every core.
    **params
        The measure's parameters.

    Examples
    --------
    >>> silhouette_score([[0, 1, 0], [0, 0, 1, 0], [5, 5], [5, 5, 5]], list("aabb"), method="dtw")
    1.0
    """
    metric, runtime = resolve(method, params), Runtime(device, n_jobs)
    return float(_silhouettes(X, labels, metric, runtime, sample_size, random_state).mean())

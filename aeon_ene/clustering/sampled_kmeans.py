"""SK-meansMR, the k-means in two passes of Tran, Nguyen and Tran (2017)."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import chain
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from aeon.clustering import BaseClusterer
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from threadpoolctl import ThreadpoolController

from aeon_ene.base import ANY_SERIES, EngineEstimator, tracked
from aeon_ene.cases import Cases, Series, checked, median_length, resampled, select
from aeon_ene.clustering.medoids import k_medoids
from aeon_ene.clustering.partitions import map_partitions
from aeon_ene.engine import jobs
from aeon_ene.engine.intake import BadCaseError, numeric
from aeon_ene.measures.catalogue import MEASURES, Metric, integer, number, one_of, resolve
from aeon_ene.out_of_core import is_dask_array

# Cases in a sample, so that a small partition is still seen well: for medoids, and for means.
_LEAST_FOR_EACH_CENTRE = 40, 20
_MOST_FOR_MEDOIDS = 1000  # cases on one side of a distance matrix
_VALUES_AT_ONCE = 1 << 19  # in the second pass, so that a block stays in the cache


class _Setup(NamedTuple):
    metric: Metric
    n_clusters: int
    sample_fraction: float
    max_iter: int
    length: int  # that lock-step measures resample to
    device: str
    seed: int

    @property
    def means(self) -> bool:
        return self.metric.name in ("euclidean", "squared")


class _Summary(NamedTuple):
    """What the first pass keeps of a partition: centres, and weighted cases that stand for it."""

    centres: Series
    cases: Series
    weights: np.ndarray


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _k_means(X: np.ndarray, weights: Any, k: int, **options: Any) -> KMeans:
    """On one thread: partitions run side by side, and OpenMP's sums depend on the thread count."""
    with _thread_pools().limit(limits=1, user_api="openmp"):
        return KMeans(k, **options).fit(X.reshape(len(X), -1), sample_weight=weights)


@contextmanager
def _numbering(cases: Any) -> Iterator[None]:
    """An error inside the block numbers its case as the whole data does."""
    try:
        yield
    except BadCaseError as error:
        raise error.renumbered(cases[error.case]) from None


def _summarise(setup: _Setup, partition: Any, first: int) -> _Summary:
    """Job one: 2k centres from a sample of a partition."""
    random, count = np.random.default_rng([setup.seed, first]), 2 * setup.n_clusters
    size = max(
        ceil(setup.sample_fraction * len(partition)), _LEAST_FOR_EACH_CENTRE[setup.means] * count
    )
    size = min(size if setup.means else min(size, max(_MOST_FOR_MEDOIDS, count)), len(partition))
    rows = np.sort(random.choice(len(partition), size, replace=False))
    with _numbering(first + rows):
        sample = checked(select(partition, rows), copy=False)
    sample = sample if setup.metric.band else resampled(sample, setup.length)
    share, count = len(partition) / size, min(count, size)
    if setup.means:
        seed = int(random.integers(2**31))
        found = _k_means(sample, None, count, n_init=1, max_iter=setup.max_iter, random_state=seed)
        centres = found.cluster_centers_.reshape(count, *sample.shape[1:])
        return _Summary(centres, centres, share * np.bincount(found.labels_, minlength=count))
    matrix = jobs.distance_matrix(Cases(sample).job(setup.metric), setup.device)
    medoids = k_medoids(matrix, np.ones(size), count, setup.max_iter)
    # A medoid is a poor stand-in for its cluster, so the sample itself judges the pooled medoids.
    return _Summary(select(sample, medoids), sample, np.full(size, share))


def _assign(shared: tuple[_Setup, Series], partition: Any, first: int) -> tuple[np.ndarray, float]:
    """Job two: the nearest centre of every case, and the sum of the distances."""
    setup, centres = shared[0], Cases(shared[1])
    metric = resolve("squared", {}) if setup.means else setup.metric
    labels, total = np.empty(len(partition), np.int32), 0.0
    step = (
        max(_VALUES_AT_ONCE // np.size(partition[0]), 256) if setup.device == "cpu" else len(labels)
    )
    for start in range(0, len(partition), step):
        with _numbering(range(first + start, first + len(partition))):
            job = centres.job(metric, Cases(partition[start : start + step]))
        found = jobs.nearest(job, 1, setup.device)
        labels[start : start + step] = found.indices[:, 0]
        total += float(found.distances.sum())
    return labels, total


class SampledKMeans(EngineEstimator, BaseClusterer):
    """k-means in two passes, with memory that follows the partition and not the data.

    The first pass finds 2k centres in a sample of each partition, and k centres among those. The
    second assigns every case. `fit` and `predict` read NumPy arrays, memory maps and Dask arrays
    one partition at a time.

    Parameters
    ----------
    n_clusters : int, default=8
    distance : str, default="euclidean"
        A name that `aeon_ene.distances.distance` takes. With "euclidean" or "squared" the
        centres are means; with any other they are medoids.
    distance_params : dict, optional
    partition_size : int, default=100000
        Cases in a partition. A Dask array is partitioned by its own chunks.
    sample_fraction : float, default=0.02
        The share of each partition that the first pass clusters, but at least 40 × n_clusters
        cases; for medoids, twice that and at most 1,000.
    max_iter : int, default=10
        The cap on iterations within a partition.
    n_jobs : int, default=1
        Partitions worked on at once; -1 uses every core.
    device : {"cpu", "cuda", "cuda:N", "auto"}, default="cpu"
        Where distances are computed. scikit-learn's k-means runs on the CPU.
    random_state : int, RandomState or None, default=0
    verbose : int, default=0
        Show a progress bar.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, n_channels, n_timepoints), or list
    labels_ : ndarray of shape (n_cases,)
    inertia_ : float
        The sum of squared distances to the means, or of distances to the medoids.

    Examples
    --------
    >>> X = np.array([[0.0, 0, 0], [0, 0, 2], [9, 9, 9], [9, 9, 7]])
    >>> SampledKMeans(2).fit(X).inertia_
    4.0
    """

    _tags = {**ANY_SERIES, "algorithm_type": "distance"}

    def __init__(
        self,
        n_clusters: int = 8,
        distance: str = "euclidean",
        distance_params: dict[str, Any] | None = None,
        partition_size: int = 100000,
        sample_fraction: float = 0.02,
        max_iter: int = 10,
        n_jobs: int = 1,
        device: str = "cpu",
        random_state: Any = 0,
        verbose: int = 0,
    ):
        self.n_clusters = n_clusters
        self.distance = distance
        self.distance_params = distance_params
        self.partition_size = partition_size
        self.sample_fraction = sample_fraction
        self.max_iter = max_iter
        self.n_jobs = n_jobs
        self.device = device
        self.random_state = random_state
        self.verbose = verbose
        super().__init__()

    def _preprocess_collection(self, X: Any, store_metadata: bool = True) -> Any:
        """Arrays stay where they are; their values are checked as each partition is read."""
        if (
            not (is_dask_array(X) or isinstance(X, np.ndarray))
            or X.ndim not in (2, 3)
            or X.dtype == object
            or np.ma.isMaskedArray(X)
        ):
            return checked(X, copy=False)
        numeric(np.empty(0, X.dtype), "X")
        if np.isnan(X.shape).any():
            raise ValueError("the chunks of X have unknown sizes; call X.compute_chunk_sizes()")
        if 0 in X.shape:
            raise ValueError(f"X is empty: its shape is {X.shape}")
        return X if X.ndim == 3 else X[:, None]

    def _check_parameters(self, X: Series) -> None:
        if integer("n_clusters", self.n_clusters) > len(X):
            raise ValueError(f"n_clusters is {self.n_clusters}, but X has {len(X)} cases")
        integer("partition_size", self.partition_size)
        integer("max_iter", self.max_iter)
        number("sample_fraction", self.sample_fraction, 0, 1)

    def _fit(self, X: Any, y: None = None) -> "SampledKMeans":
        metric = resolve(one_of("distance", self.distance, MEASURES), self.distance_params or {})
        self._check_setup(X)
        self._start_fit(X)
        self._seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        self._distance = metric.name, dict(self.distance_params or {}), median_length(X)
        with tracked(self, "first pass"), warnings.catch_warnings():
            warnings.simplefilter(
                "ignore", ConvergenceWarning
            )  # duplicates just leave centres empty
            summaries = map_partitions(
                _summarise, self._setup(), X, self.partition_size, self.n_jobs
            )
            self.cluster_centers_ = self._pool(self._setup(), summaries)
        self.labels_, self.inertia_ = self._second_pass(X)
        return self

    def _setup(self) -> _Setup:
        name, params, length = self._distance
        sampling = self.n_clusters, self.sample_fraction, self.max_iter
        return _Setup(resolve(name, params), *sampling, length, self.device, self._seed)

    def _pool(self, setup: _Setup, summaries: list[_Summary]) -> Series:
        """k centres among those of all the partitions."""
        centres, cases, weights = (list(chain(*parts)) for parts in zip(*summaries, strict=True))
        k = self.n_clusters
        if setup.means:
            pooled = np.array(centres)
            found = _k_means(pooled, np.array(weights), k, n_init=10, random_state=setup.seed)
            return found.cluster_centers_.reshape(k, *pooled.shape[1:])
        # The pooled medoids are too few to choose well from, so sampled cases are candidates too.
        random, most = np.random.default_rng(setup.seed), max(_MOST_FOR_MEDOIDS, k)
        judges, kept = (random.permutation(len(side))[:most] for side in (cases, centres))
        candidates = Cases(checked([*select(centres, kept), *select(cases, judges)], copy=False))
        judging = candidates.subset(len(kept) + np.arange(len(judges)))
        matrix = jobs.distance_matrix(
            candidates.job(setup.metric, judging), self.device, self.n_jobs
        )
        return select(candidates.X, k_medoids(matrix, np.array(weights)[judges], k, 100, 8))

    def _second_pass(self, X: Any) -> tuple[np.ndarray, float]:
        size = self.partition_size
        if not self._setup().means:  # an elastic pass is worth sharing out even when it is short
            size = min(size, 256)
        with tracked(self, "assignment"):
            parts = map_partitions(
                _assign, (self._setup(), self.cluster_centers_), X, size, self.n_jobs
            )
        return np.concatenate([labels for labels, _ in parts]), sum(total for _, total in parts)

    def _predict(self, X: Any) -> np.ndarray:
        return self._second_pass(X)[0]

    def _predict_proba(self, X: Any) -> np.ndarray:
        return (self._predict(X)[:, None] == np.arange(self.n_clusters)).astype(float)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> list[dict[str, Any]]:
        return [{"n_clusters": 2}, {"n_clusters": 2, "distance": "dtw", "partition_size": 4}]

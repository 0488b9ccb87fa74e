"""SK-meansMR, the k-means in two passes of Tran, Nguyen and Tran (2017)."""

import warnings
from typing import Any

import numpy as np
from aeon.clustering import BaseClusterer
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from aeon_ene.clustering.partitions import map_partitions
from aeon_ene.clustering.passes import Setup, assign, pool, summarise
from aeon_ene.engine import numeric
from aeon_ene.estimators.base import ANY_SERIES, EngineEstimator, tracked
from aeon_ene.estimators.cases import Series, checked, median_length
from aeon_ene.estimators.out_of_core import is_dask_array
from aeon_ene.measures.catalogue import MEASURES, resolve
from aeon_ene.measures.checks import integer, number, one_of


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
        cases; for medoids, at least 128 × n_clusters and at most 1,000.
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
        setup = self._setup()
        with tracked(self, "first pass"), warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # duplicates leave centres empty
            summaries = map_partitions(summarise, setup, X, self.partition_size, self.n_jobs)
            self.cluster_centers_ = pool(setup, summaries, self.n_jobs)
        self.labels_, self.inertia_ = self._second_pass(X)
        return self

    def _setup(self) -> Setup:
        name, params, length = self._distance
        sampling = self.metadata_["n_cases"], self.n_clusters, self.sample_fraction, self.max_iter
        return Setup(resolve(name, params), *sampling, length, self.device, self._seed)

    def _second_pass(self, X: Any) -> tuple[np.ndarray, float]:
        setup, size = self._setup(), self.partition_size
        if not setup.means:  # an elastic pass is worth sharing out even when it is short
            size = min(size, 256)
        with tracked(self, "assignment"):
            parts = map_partitions(assign, (setup, self.cluster_centers_), X, size, self.n_jobs)
        return np.concatenate([labels for labels, _ in parts]), sum(total for _, total in parts)

    def _predict(self, X: Any) -> np.ndarray:
        return self._second_pass(X)[0]

    def _predict_proba(self, X: Any) -> np.ndarray:
        return (self._predict(X)[:, None] == np.arange(self.n_clusters)).astype(float)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> list[dict[str, Any]]:
        return [{"n_clusters": 2}, {"n_clusters": 2, "distance": "dtw", "partition_size": 4}]

"""SK-meansMR, the k-means in two passes of Tran, Nguyen and Tran (2017)."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from aeon_ene.clustering.missed import missed_cases
from aeon_ene.clustering.partitions import Data, Mapper, Result, Shared, map_partitions
from aeon_ene.clustering.passes import Sample, Setup, assign, distances, joined, pool, summarise
from aeon_ene.engine import numeric, require_memory
from aeon_ene.estimators.base import ANY_SERIES
from aeon_ene.estimators.cases import Series, median_length
from aeon_ene.estimators.clusterer import EngineClusterer
from aeon_ene.estimators.out_of_core import is_dask_array
from aeon_ene.measures.catalogue import MEASURES, resolve
from aeon_ene.measures.checks import integer, number, one_of


class SampledKMeans(EngineClusterer):
    """k-means in two passes, with memory that follows the partition and not the data.

    The first pass finds 2k centres in a sample of each partition, and k centres among those. The
    second assigns every case; if it meets a distant group that the samples missed, the centres are
    found again. NumPy arrays, memory maps and Dask arrays are read one partition at a time.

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
    medoid_indices_ : ndarray of shape (n_clusters,), or None
        The case of X that each centre is. None for means.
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
        distance_params: dict[str, object] | None = None,
        partition_size: int = 100000,
        sample_fraction: float = 0.02,
        max_iter: int = 10,
        n_jobs: int = 1,
        device: str = "cpu",
        random_state: int | np.random.RandomState | None = 0,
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

    def _checked(self, X: Data, copy: bool) -> Data:
        """Arrays stay where they are; their values are checked as each partition is read."""
        if (
            not (is_dask_array(X) or isinstance(X, np.ndarray))
            or X.ndim not in (2, 3)
            or X.dtype == object
            or np.ma.isMaskedArray(X)
        ):
            return super()._checked(X, copy=False)
        numeric(np.empty(0, X.dtype), "X")
        if np.isnan(X.shape).any():
            raise ValueError("the chunks of X have unknown sizes; call X.compute_chunk_sizes()")
        if 0 in X.shape:
            raise ValueError(f"X is empty: its shape is {X.shape}")
        return X if X.ndim == 3 else X[:, None]

    def _check_parameters(self, X: Series) -> None:
        if integer("n_clusters", self.n_clusters) > len(X):
            raise ValueError(f"n_clusters is {self.n_clusters}, but X has {len(X)} cases")
        resolve(one_of("distance", self.distance, MEASURES), self.distance_params or {})
        integer("partition_size", self.partition_size)
        integer("max_iter", self.max_iter)
        number("sample_fraction", self.sample_fraction, 0, 1)

    def _fit(self, X: Data, y: None = None) -> "SampledKMeans":
        self._seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        self._distance = self.distance, dict(self.distance_params or {}), median_length(X)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # duplicates leave centres empty
            self._find_centres(X, self._setup())
        return self

    def _find_centres(self, X: Data, setup: Setup) -> None:
        with self._progress.stage("first pass"):
            summaries = map_partitions(summarise, setup, X, self.partition_size, self.n_jobs)
        missed: list[Sample] = []
        for _ in range(self.n_clusters):  # each further round is for a missed cluster
            with self._progress.stage("pooling"):
                centres, indices = pool(setup, summaries, missed, self.n_jobs)
            parts = self._second_pass(assign, (setup, centres, True), X)
            inertia = sum(part.inertia for part in parts)
            if missed and inertia >= self.inertia_:
                return
            self.cluster_centers_, self.medoid_indices_ = centres, indices
            self.labels_ = np.concatenate([part.labels for part in parts])
            self.inertia_: float = inertia
            audit = joined([part.audit for part in parts if part.audit])
            missed.append(missed_cases(setup, centres, audit, self._runtime))
            if len(missed[-1].cases) == 0:
                return

    def _setup(self) -> Setup:
        name, params, length = self._distance
        sampling = self.metadata_["n_cases"], self.n_clusters, self.sample_fraction, self.max_iter
        return Setup(resolve(name, params), *sampling, length, self.device, self._seed)

    def _second_pass(self, mapper: Mapper[Shared, Result], shared: Shared, X: Data) -> list[Result]:
        size = self.partition_size
        if not self._setup().means:  # an elastic pass is worth sharing out even when it is short
            size = min(size, 256)
        with self._progress.stage("assignment"):
            return map_partitions(mapper, shared, X, size, self.n_jobs)

    def _predict(self, X: Data) -> np.ndarray:
        parts = self._second_pass(assign, (self._setup(), self.cluster_centers_, False), X)
        return np.concatenate([part.labels for part in parts])

    def transform(self, X: object) -> np.ndarray:
        """The `distance` from each case of X to each centre, of shape (n_cases, n_clusters)."""
        cases = self._queries(X)
        what = f"a {len(cases):,} × {self.n_clusters:,} distance matrix"
        require_memory(16 * len(cases) * self.n_clusters, what, "pass the cases in batches")
        return np.vstack(
            self._second_pass(distances, (self._setup(), self.cluster_centers_), cases)
        )

    def fit_transform(self, X: object, y: object = None) -> np.ndarray:
        """Fit to X, and transform it."""
        return self.fit(X).transform(X)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> list[dict[str, object]]:
        return [{"n_clusters": 2}, {"n_clusters": 2, "distance": "dtw", "partition_size": 4}]

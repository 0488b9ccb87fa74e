"""k-means on the leading directions of ENEPlus's similarities."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.utils import check_random_state

from aeon_ene.engine import Runtime
from aeon_ene.estimators.base import ANY_SERIES, Seed
from aeon_ene.estimators.cases import Series, select
from aeon_ene.estimators.clusterer import EngineClusterer
from aeon_ene.measures.checks import integer
from aeon_ene.similarity.blend import Blend, even_blend
from aeon_ene.similarity.estimator import SimilarityEstimator
from aeon_ene.similarity.stacking import Distances, in_batches
from aeon_ene.similarity.supervision import Supervision

_STARTS = 10  # of k-means


class Embedding(NamedTuple):
    """Kernel principal components, with each case then scaled to unit length."""

    blend: Blend
    means: np.ndarray  # of the references' similarities
    axes: np.ndarray  # (directions, references)

    def __call__(self, similarities: np.ndarray) -> np.ndarray:
        # The axes sum to zero, so the rows need no centring of their own.
        points = np.einsum("qr,dr->qd", similarities - self.means, self.axes)
        return points / (np.linalg.norm(points, axis=1, keepdims=True) + 1e-12)


def _fit_embedding(blend: Blend, kernel: np.ndarray, directions: int) -> Embedding:
    means, count = kernel.mean(axis=0), len(kernel)
    centred = kernel - means - means[:, None] + means.mean()
    values, vectors = eigh(centred, subset_by_index=(max(count - directions, 0), count - 1))
    # Plain components would have the exponent -0.5, and whitened ones -1.
    scales = np.where(values > 1e-9, values, np.inf) ** -0.6
    return Embedding(blend, means, np.ascontiguousarray((vectors * scales).T))


def _embed(shared: tuple[Embedding, Distances], X: Series, runtime: Runtime) -> np.ndarray:
    embedding, distances = shared
    return embedding(embedding.blend(distances(X, runtime))[0])


class ENEPlusClusterer(SimilarityEstimator, EngineClusterer):
    """k-means on the leading directions of the similarities of `ENEPlusClassifier`.

    It needs no choice of distance, and its members also see patterns that lie anywhere in a series.

    Parameters
    ----------
    n_clusters : int, default=8
    members : sequence of str, optional
        Some of the names in the manual's table of members; by default, nine of them.
    max_references : int or None, default=2000
        Similarities are taken to a sample of at most this many cases. Every case is clustered, so
        past this size time and memory grow linearly.
    n_jobs : int, default=1
        CPU threads; -1 uses every core.
    device : {"cpu", "cuda", "cuda:N", "auto"}, default="cpu"
        Where warping distances are computed.
    random_state : int, RandomState or None, default=0
        Draws the references, the shapelets and the starts of k-means.
    verbose : int, default=0
        Show a progress bar.

    Attributes
    ----------
    labels_ : ndarray
    medoid_indices_ : ndarray
        For each cluster, the training case nearest to its centre, which represents it.
    cluster_centers_ : ndarray or list
        Those cases.
    inertia_ : float
        The sum of the squared distances to the centres, in the embedding.
    member_names_ : list of str
    references_ : ndarray
        The reference cases, by index.

    Examples
    --------
    >>> X = np.sin(np.outer(np.repeat([0.2, 0.9], 5), np.arange(40)) + np.arange(10)[:, None])
    >>> labels = ENEPlusClusterer(2).fit_predict(X)
    >>> len(set(labels[:5])), len(set(labels[5:])), len(set(labels))
    (1, 1, 2)
    """

    _tags = {**ANY_SERIES, "algorithm_type": "distance"}
    _records = {"_embedding": Embedding}
    # Without labels to weigh them by, the members that see the finest detail mostly add noise.
    _default_members = (
        "warped",
        "warped_slopes",
        "steps",
        "pattern_extremes",
        "pattern_matches",
        "detail_matches",
        "level_matches",
        "slope_matches",
        "bend_matches",
    )

    def __init__(
        self,
        n_clusters: int = 8,
        members: Sequence[str] | None = None,
        max_references: int | None = 2000,
        n_jobs: int = 1,
        device: str = "cpu",
        random_state: Seed = 0,
        verbose: int = 0,
    ):
        self.n_clusters = n_clusters
        super().__init__(members, max_references, n_jobs, device, random_state, verbose)

    def _check_parameters(self, X: Series) -> None:
        if integer("n_clusters", self.n_clusters) > len(X):
            raise ValueError(f"n_clusters is {self.n_clusters}, but X has {len(X)} cases")
        # Only the references' similarities are ever held.
        super()._check_parameters(X[: self.max_references] if self._sampled(X) else X)

    def _sampled(self, X: Series) -> bool:
        most = self.max_references
        return most is not None and integer("max_references", most, 2) < len(X)

    def _points(self, X: Series, stage: str, cases: np.ndarray | None = None) -> np.ndarray:
        shared, count = (self._embedding, self._distances), len(self.references_)
        with self._progress.stage(stage):
            return np.concatenate(list(in_batches(_embed, shared, X, count, self._runtime, cases)))

    def _fit(self, X: Series) -> None:
        random, known = check_random_state(self.random_state), Supervision.of_nothing(len(X))
        self._fit_members(X, known, random)
        matrices = list(self._members(None, self._runtime))
        blend = even_blend(matrices, known.take(self.references_).small_sample(random))
        kernel = blend(matrices)[0]
        self._embedding = _fit_embedding(blend, kernel, self.n_clusters + 2)
        points = np.empty((len(X), len(self._embedding.axes)))
        points[self.references_] = self._embedding(kernel)
        if self._sampled(X):
            others = np.delete(np.arange(len(X)), self.references_)
            points[others] = self._points(X, "fit", others)
        if (distinct := len(np.unique(points.round(6), axis=0))) < self.n_clusters:
            raise ValueError(
                f"n_clusters is {self.n_clusters}, but X has only {distinct} series that the "
                "members can tell apart"
            )
        kmeans = KMeans(self.n_clusters, n_init=_STARTS, random_state=random).fit(points)
        self._centres = kmeans.cluster_centers_
        distances = cdist(points, self._centres)
        self.labels_ = distances.argmin(axis=1)
        self.inertia_ = float(np.square(distances.min(axis=1)).sum())
        outside = self.labels_[:, None] != np.arange(self.n_clusters)
        self.medoid_indices_ = (distances + 2 * outside).argmin(axis=0)  # no distance exceeds 2
        self.cluster_centers_ = select(X, self.medoid_indices_)

    def _predict(self, X: Series) -> np.ndarray:
        return cdist(self._points(X, "predict"), self._centres).argmin(axis=1)

    def transform(self, X: object) -> np.ndarray:
        """The distance from each case of X to each centre, in the embedding."""
        return cdist(self._points(self._queries(X), "transform"), self._centres)

    def fit_transform(self, X: object, y: object = None) -> np.ndarray:
        """Fit to X, and transform it."""
        return self.fit(X).transform(X)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> dict[str, int]:
        return {"n_clusters": 2}

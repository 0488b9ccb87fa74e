"""A sparse graph of nearest neighbours, as scikit-learn's ``metric="precomputed"`` takes it."""

from copy import deepcopy

import numpy as np
from scipy.sparse import csr_matrix

from aeon_ene import engine
from aeon_ene.engine import Job
from aeon_ene.estimators.base import ANY_SERIES
from aeon_ene.estimators.cases import Cases, Series
from aeon_ene.estimators.stored import State
from aeon_ene.estimators.transformer import EngineTransformer
from aeon_ene.measures.catalogue import MEASURES, resolve
from aeon_ene.measures.checks import integer, number, one_of

Edges = tuple[np.ndarray, np.ndarray, np.ndarray]  # queries, training cases and their distances


class NeighborsTransformer(EngineTransformer):
    """Turns series into a sparse matrix of the distances to their nearest training cases.

    The graph is that of scikit-learn's `KNeighborsTransformer` or `RadiusNeighborsTransformer`,
    for DBSCAN, t-SNE, Isomap and spectral methods. The search is exact, and never holds the full
    matrix. A row lists its neighbours from the nearest on, the lowest index first among equals, and
    stores a distance of zero like any other.

    Parameters
    ----------
    n_neighbors : int, default=5
        In "distance" mode a row has one more, since a training case is its own nearest neighbour.
    radius : float, optional
        Keep every case within this distance, in place of the `n_neighbors` nearest.
    distance : str, default="dtw"
        A name that `aeon_ene.distances.distance` takes.
    distance_params : dict, optional
    mode : {"distance", "connectivity"}, default="distance"
        Whether an entry is the distance, or 1.
    n_jobs : int, default=1
        CPU threads; -1 uses every core.
    device : {"cpu", "cuda", "cuda:N", "auto"}, default="cpu"
    verbose : int, default=0
        Show a progress bar.

    Attributes
    ----------
    n_samples_fit_ : int
        The training cases, and so the columns of a graph.

    Examples
    --------
    >>> X = [[0, 1, 0], [0, 0, 2, 0], [5, 5], [5, 5, 7]]
    >>> NeighborsTransformer(1).fit_transform(X).toarray()
    array([[0., 1., 0., 0.],
           [1., 0., 0., 0.],
           [0., 0., 0., 4.],
           [0., 0., 4., 0.]])
    """

    _tags = {**ANY_SERIES, "algorithm_type": "distance", "output_data_type": "Tabular"}

    def __init__(
        self,
        n_neighbors: int = 5,
        radius: float | None = None,
        distance: str = "dtw",
        distance_params: dict[str, object] | None = None,
        mode: str = "distance",
        n_jobs: int = 1,
        device: str = "cpu",
        verbose: int = 0,
    ):
        self.n_neighbors = n_neighbors
        self.radius = radius
        self.distance = distance
        self.distance_params = distance_params
        self.mode = mode
        self.n_jobs = n_jobs
        self.device = device
        self.verbose = verbose
        super().__init__()

    def _entries_in_a_row(self) -> int:
        itself = one_of("mode", self.mode, ("distance", "connectivity")) == "distance"
        return integer("n_neighbors", self.n_neighbors) + itself

    def _check_parameters(self, X: Series) -> None:
        resolve(one_of("distance", self.distance, MEASURES), self.distance_params or {})
        entries = self._entries_in_a_row()
        if self.radius is not None:
            number("radius", self.radius, 0)
        elif entries > len(X):
            raise ValueError(
                f"n_neighbors is {self.n_neighbors}, which needs {entries} cases "
                f"in {self.mode!r} mode, but X has {len(X)}"
            )

    def _fit(self, X: Series, y: None = None) -> "NeighborsTransformer":
        self._cases, self.n_samples_fit_ = Cases(X), len(X)
        self._distance = self.distance, deepcopy(self.distance_params or {})
        return self

    def _to_state(self) -> State:
        state = super()._to_state()
        if "_cases" in state:
            state["_cases"] = self._cases.X
        return state

    def _from_state(self, state: State) -> None:
        if "_cases" in state:
            state["_cases"] = Cases(state["_cases"])
        super()._from_state(state)

    def _search(self, job: Job, most: int) -> Edges:
        with self._progress.stage("search"):
            if self.radius is not None:
                return engine.within(job, self.radius, self._runtime)
            found = engine.nearest(job, most, self._runtime)
        return np.arange(len(job.x)).repeat(most), found.indices.ravel(), found.distances.ravel()

    def _graph(self, edges: Edges, count: int) -> csr_matrix:
        """`count` rows, each sorted by distance, and cut to its length if it has one."""
        rows, columns, distances = edges
        order = np.lexsort((columns, distances, rows))
        if self.radius is None:
            order = order.reshape(count, -1)[:, : self._entries_in_a_row()].ravel()
        starts = np.searchsorted(rows[order], np.arange(count + 1))
        values = distances[order] if self.mode == "distance" else np.ones(len(order))
        return csr_matrix((values, columns[order], starts), (count, self.n_samples_fit_))

    def _transform(self, X: Series, y: None = None) -> csr_matrix:
        job = self._cases.job(resolve(*self._distance), Cases(X))
        return self._graph(self._search(job, self._entries_in_a_row()), len(X))

    def _fit_transform(self, X: Series, y: None = None) -> csr_matrix:
        """A search among the training cases computes each pair once, but leaves each case out."""
        metric = resolve(*self._fit(X)._distance)
        if not metric.zero_on_self or len(X) == 1:
            return self._transform(X)
        others = self._search(self._cases.job(metric), min(self._entries_in_a_row(), len(X) - 1))
        selves = np.arange(len(X)), np.arange(len(X)), np.zeros(len(X))
        rows, columns, distances = map(np.concatenate, zip(others, selves, strict=True))
        return self._graph((rows, columns, distances), len(X))

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> list[dict[str, object]]:
        return [{"n_neighbors": 2}, {"radius": 2.0, "distance": "cid"}]

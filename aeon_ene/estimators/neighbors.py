"""Neighbour search and weighting, shared by the KNN classifier and regressor."""

from copy import deepcopy
from typing import Any

import aeon.distances
import numpy as np

from aeon_ene import engine
from aeon_ene.engine import Job, Runtime, parse_device, precision, thread_count
from aeon_ene.estimators.base import EngineEstimator, tracked
from aeon_ene.estimators.cases import Cases, Series
from aeon_ene.measures.catalogue import MEASURES, resolve
from aeon_ene.measures.checks import integer, one_of

_FALLBACK_PAIRS = 1 << 20  # of aeon's distance matrix that are held at once


def _weights(distances: np.ndarray, weighting: Any) -> np.ndarray:
    if callable(weighting):
        return np.array([weighting(row) for row in distances], float)
    if weighting == "uniform":
        return np.ones(distances.shape)
    weights = 1 / (distances + np.finfo(float).eps)
    weights[~weights.any(axis=1)] = 1  # a band can leave no path to any neighbour
    return weights


def vote(distances: np.ndarray, labels: np.ndarray, weighting: Any, n_classes: int) -> np.ndarray:
    """Class probabilities from each query's neighbours, weighted as aeon does."""
    votes = np.zeros((len(labels), n_classes))
    np.add.at(votes, (np.arange(len(labels))[:, None], labels), _weights(distances, weighting))
    return votes / votes.sum(axis=1, keepdims=True)


def average(distances: np.ndarray, targets: np.ndarray, weighting: Any) -> np.ndarray:
    return np.average(targets, axis=1, weights=_weights(distances, weighting))


def on_engine(distance: Any) -> bool:
    return isinstance(distance, str) and distance in MEASURES


def job_for(distance: str, params: dict[str, Any], cases: Cases, queries: Cases | None) -> Job:
    """The job of a KNN, whose `distance_params` may also hold a dtype and a device."""
    own = {name: value for name, value in params.items() if name not in ("dtype", "device")}
    return cases.job(resolve(distance, own), queries, precision(params.get("dtype", np.float64)))


class EngineNeighbors(EngineEstimator):
    """Replaces the search of aeon's KNNs."""

    distance: Any
    distance_params: dict[str, Any] | None
    n_neighbors: int
    weights: Any
    n_jobs: int

    def __init__(
        self,
        distance: Any = "dtw",
        distance_params: dict[str, Any] | None = None,
        n_neighbors: int = 1,
        weights: Any = "uniform",
        n_jobs: int = 1,
        device: str = "cpu",
        verbose: int = 0,
    ):
        self.device, self.verbose = device, verbose
        super().__init__(distance, distance_params, n_neighbors, weights, n_jobs)  # type: ignore[call-arg]

    def _check_parameters(self, X: Series) -> None:
        if integer("n_neighbors", self.n_neighbors) > len(X):
            raise ValueError(f"n_neighbors is {self.n_neighbors}, but X has {len(X)} cases")
        if not callable(self.weights):
            one_of("weights", self.weights, ("uniform", "distance"))
        params = self.distance_params or {}
        if on_engine(self.distance):
            shortest = min(X, key=lambda case: case.shape[1]) if isinstance(X, list) else X[0]
            job_for(self.distance, params, Cases(shortest[None]), None)
            parse_device(params.get("device", "cpu"))
            return
        names = aeon.distances.get_distance_function_names()
        if not callable(self.distance) and self.distance not in names:
            raise ValueError(
                f"distance must be a function or one of {', '.join(names)}, got {self.distance!r}"
            )
        if parse_device(self.device).kind == "cuda":
            raise ValueError(
                f"distance {self.distance!r} runs on aeon's CPU code; use device='cpu' or 'auto'"
            )

    def _hold(self, cases: Cases) -> None:
        self.X_, self._cases = cases.X, cases
        self._distance, self._distance_params = self.distance, deepcopy(self.distance_params or {})

    def _job(self, queries: Cases | None) -> Job:
        return job_for(self._distance, self._distance_params, self._cases, queries)

    @property
    def _search_runtime(self) -> Runtime:
        return Runtime(self._distance_params.get("device", self.device), self.n_jobs)

    def _aeons_matrix(self, X: Series) -> np.ndarray:
        options = {"n_jobs": thread_count(self.n_jobs), **self._distance_params}
        return aeon.distances.pairwise_distance(X, self.X_, method=self._distance, **options)

    def _distances(self, X: Series | None) -> np.ndarray:
        """From X, or the training cases, to each training case; a sum of costs by its root."""
        if not on_engine(self._distance):
            return np.abs(self._aeons_matrix(self.X_ if X is None else X))
        job = self._job(None if X is None else Cases(X))
        matrix = engine.matrix(job, self._search_runtime)
        return np.sqrt(matrix) if job.metric.band or job.metric.name == "squared" else matrix

    def _search(self, X: Series | None, k: int) -> tuple[np.ndarray, np.ndarray]:
        """The k nearest training cases; for ``X=None``, of each training case but itself."""
        if not on_engine(self._distance):
            return self._search_with_aeon(X, k)
        job = self._job(None if X is None else Cases(X))
        with tracked(self, "search"):
            return engine.nearest(job, k, self._search_runtime)

    def _search_with_aeon(self, X: Series | None, k: int) -> tuple[np.ndarray, np.ndarray]:
        queries, found = self.X_ if X is None else X, []
        if k > len(self.X_) - (X is None):
            raise ValueError(f"n_neighbors is {k}, but only {len(self.X_)} cases were fitted")
        step = max(_FALLBACK_PAIRS // len(self.X_), 1)
        for first in range(0, len(queries), step):
            matrix = self._aeons_matrix(queries[first : first + step])
            order = np.argsort(matrix, axis=1, kind="stable")
            if X is None:
                own = first + np.arange(len(order))[:, None]
                order = order[order != own].reshape(len(order), -1)
            found.append((np.take_along_axis(matrix, order[:, :k], 1), order[:, :k]))
        distances, indices = map(np.concatenate, zip(*found, strict=True))
        return distances, indices

    def _kneighbors(
        self, X: Series, n_neighbors: int, return_distance: bool, query_is_train: bool
    ) -> Any:
        distances, indices = self._search(None if query_is_train else X, n_neighbors)
        return (distances, indices) if return_distance else indices

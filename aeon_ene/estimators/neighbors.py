"""Neighbour search and weighting, shared by the KNN classifier and regressor."""

from collections.abc import Callable, Iterable
from copy import deepcopy
from functools import partial
from typing import Any

import aeon.distances
import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import gen_batches

from aeon_ene import engine
from aeon_ene.engine import Job, Runtime, cached_attribute, parse_device, precision, thread_count
from aeon_ene.estimators.cases import Cases, Series
from aeon_ene.estimators.leave_out import (
    Neighbours,
    first_outside_group,
    nearest_outside_group,
    require_candidates,
)
from aeon_ene.estimators.supervised import SupervisedEstimator
from aeon_ene.measures.catalogue import MEASURES, resolve
from aeon_ene.measures.checks import flag, integer, one_of

Distance = str | Callable[..., float]
Weighting = str | Callable[[np.ndarray], ArrayLike]

_FALLBACK_PAIRS = 1 << 20  # of aeon's distance matrix that are held at once
_LEAST_BATCHES = 20  # so that a progress bar moves


def _users_weights(
    distances: np.ndarray, function: Callable[[np.ndarray], ArrayLike]
) -> np.ndarray:
    rows = [np.asarray(function(row)) for row in distances]
    for row in rows:
        if row.shape != distances.shape[1:] or row.dtype.kind not in "fiub":
            raise ValueError(
                f"the weights function must return a number for each of the {distances.shape[1]} "
                f"distances that it is given, got {row!r}"
            )
    weights = np.array(rows, float)
    unusable = ~((weights >= 0).all(axis=1) & weights.any(axis=1))
    for query in np.flatnonzero(unusable)[:1]:
        raise ValueError(
            "the weights function must return numbers of at least 0, and not all 0, but for the "
            f"distances {distances[query]} it gave {weights[query]}"
        )
    # As 1 / distance gives for an exact match: those neighbours alone decide.
    infinite = np.isinf(weights)
    return np.where(infinite.any(axis=1, keepdims=True), infinite, weights)


def _weights(distances: np.ndarray, weighting: Weighting) -> np.ndarray:
    if callable(weighting):
        return _users_weights(distances, weighting)
    if weighting == "uniform":
        return np.ones(distances.shape)
    if distances.min() < -1e-9:  # some of aeon's distances round to just below zero
        raise ValueError(
            f"weights='distance' needs distances of at least 0, but one is {distances.min():g}"
        )
    weights = 1 / (np.maximum(distances, 0) + np.finfo(float).eps)
    weights[~weights.any(axis=1)] = 1  # a band can leave no path to any neighbour
    return weights


def vote(
    distances: np.ndarray, labels: np.ndarray, weighting: Weighting, n_classes: int
) -> np.ndarray:
    """Class probabilities from each query's neighbours, weighted as aeon does."""
    votes = np.zeros((len(labels), n_classes))
    np.add.at(votes, (np.arange(len(labels))[:, None], labels), _weights(distances, weighting))
    return votes / votes.sum(axis=1, keepdims=True)


def average(distances: np.ndarray, targets: np.ndarray, weighting: Weighting) -> np.ndarray:
    return np.average(targets, axis=1, weights=_weights(distances, weighting))


def on_engine(distance: object) -> bool:
    return isinstance(distance, str) and distance in MEASURES


def job_for(distance: str, params: dict[str, Any], cases: Cases, queries: Cases | None) -> Job:
    """The job of a KNN, whose `distance_params` may also hold a dtype and a device."""
    own = {name: value for name, value in params.items() if name not in ("dtype", "device")}
    return cases.job(resolve(distance, own), queries, precision(params.get("dtype", np.float64)))


def _users_distance(
    function: Callable[..., object], x: np.ndarray, y: np.ndarray, /, **params: object
) -> float:
    result = function(x, y, **params)
    if not isinstance(result, float):
        array = np.asarray(result)
        if array.size != 1 or array.dtype.kind not in "fiub":
            found = f"an array of shape {array.shape}" if array.ndim else repr(result)
            raise TypeError(f"the distance function must return one real number, got {found}")
        result = float(array.item())
    if result != result:
        raise ValueError("the distance function returned NaN")
    return result


class EngineNeighbors(SupervisedEstimator):
    """Replaces the search of aeon's KNNs."""

    distance: Distance
    distance_params: dict[str, Any] | None
    n_neighbors: int
    weights: Weighting
    n_jobs: int | None

    def __init__(
        self,
        distance: Distance = "dtw",
        distance_params: dict[str, Any] | None = None,
        n_neighbors: int = 1,
        weights: Weighting = "uniform",
        n_jobs: int | None = 1,
        device: str = "cpu",
        verbose: int = 0,
    ):
        self.device, self.verbose = device, verbose
        super().__init__(distance, distance_params, n_neighbors, weights, n_jobs)

    def kneighbors(
        self, X: object = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Neighbours | np.ndarray:
        """The distances to the nearest training cases of each case of X, and their indices.

        ``X=None`` gives the nearest others of each training case, copies included.
        """
        self._require_fitted()
        k = integer("n_neighbors", self.n_neighbors if n_neighbors is None else n_neighbors)
        with_distances = flag("return_distance", return_distance)
        distances, indices = self._search(None if X is None else Cases(self._queries(X)), k)
        return (distances, indices) if with_distances else indices

    def _check_parameters(self, X: Series) -> None:
        if integer("n_neighbors", self.n_neighbors) > len(X):
            raise ValueError(f"n_neighbors is {self.n_neighbors}, but X has {len(X)} cases")
        if not callable(self.weights):
            one_of("weights", self.weights, ("uniform", "distance"))
        params = self.distance_params or {}
        if on_engine(self.distance):
            shortest = min(X, key=lambda case: case.shape[1]) if isinstance(X, list) else X[0]
            job_for(str(self.distance), params, Cases(shortest[None]), None)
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
        if "max_shift" in params and not callable(self.distance):
            raise TypeError(f"{self.distance!r} runs on aeon's code, which has no max_shift")

    @cached_attribute
    def _cases(self) -> Cases:
        return Cases(self.X_)

    def _hold(self, cases: Cases) -> None:
        self.X_, self._cases = cases.X, cases
        self._distance, self._distance_params = self.distance, deepcopy(self.distance_params or {})

    def _job(self, queries: Cases | None) -> Job:
        return job_for(str(self._distance), self._distance_params, self._cases, queries)

    def _placed(self, runtime: Runtime) -> Runtime:
        """A device among the `distance_params` takes precedence."""
        return Runtime(self._distance_params.get("device", runtime.device), runtime.n_jobs)

    def _aeons_matrix(self, X: Series) -> np.ndarray:
        method = self._distance
        if callable(method):
            method = partial(_users_distance, method)
        options = {"n_jobs": thread_count(self.n_jobs), **self._distance_params}
        return aeon.distances.pairwise_distance(X, self.X_, method=method, **options)

    def _squared_distances(self, queries: Cases | None, runtime: Runtime) -> np.ndarray:
        """From the queries, or the training cases, to each training case.

        A sum of costs, such as DTW, is on that scale already.
        """
        if not on_engine(self._distance):
            return np.square(self._aeons_matrix(self.X_ if queries is None else queries.X))
        job = self._job(queries)
        matrix = engine.matrix(job, self._placed(runtime))
        return matrix if job.metric.band or job.metric.name == "squared" else np.square(matrix)

    def _search(
        self, queries: Cases | None, k: int, groups: np.ndarray | None = None
    ) -> Neighbours:
        """The k nearest training cases of each query.

        Without queries, those of each training case, leaving out itself and the rest of its group.
        """
        if not on_engine(self._distance):
            return self._search_with_aeon(queries, k, groups)
        runtime = self._placed(self._runtime)
        with self._progress.stage("search"):
            if groups is None:
                return engine.nearest(self._job(queries), k, runtime)
            return nearest_outside_group(self._job(None), groups, k, runtime)

    def _search_with_aeon(
        self, queries: Cases | None, k: int, groups: np.ndarray | None
    ) -> Neighbours:
        count = len(self.X_)
        if k > count:
            raise ValueError(f"n_neighbors is {k}, but only {count} cases were fitted")
        if queries is None:
            groups = np.arange(count) if groups is None else groups
            require_candidates(groups, k)
        X, found = self.X_ if queries is None else queries.X, []
        step = min(_FALLBACK_PAIRS // count, len(X) // _LEAST_BATCHES)
        batches = list(gen_batches(len(X), max(step, 1)))
        for rows in self._progress.steps(batches, "search"):
            matrix = self._aeons_matrix(X[rows])
            order = np.argsort(matrix, axis=1, kind="stable")
            ranked = np.take_along_axis(matrix, order, 1), order
            if groups is not None:
                ranked = first_outside_group(ranked, groups[rows], groups, k)
            found.append([side[:, :k].copy() for side in ranked])
        distances, indices = map(np.concatenate, zip(*found, strict=True))
        return distances, indices


def share_cases(members: Iterable[object]) -> None:
    """After loading, let the KNNs that hold the same series share one layout of them again."""
    shared: dict[int, Cases] = {}
    for member in members:
        if isinstance(member, EngineNeighbors):
            member._cases = shared.setdefault(id(member.X_), member._cases)

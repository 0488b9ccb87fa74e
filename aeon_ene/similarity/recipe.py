"""The members of ENEPlus: each a view of the series, and a distance between two such views."""

from typing import Any

import numpy as np

from aeon_ene import engine
from aeon_ene.estimators.cases import Cases, Series, median_length
from aeon_ene.measures.catalogue import resolve
from aeon_ene.similarity.views import Outline, Spectrum, Subsequences

_VALUES_IN_A_TASK = 1 << 15


def _warped(X: Series, slopes: bool, cost_exponent: int) -> tuple[Any, str, dict[str, Any]]:
    # Two random points in standard units cost about `cost_exponent` for each channel.
    params = {"warp_penalty": 0.16 * cost_exponent * len(X[0]), "cost_exponent": cost_exponent}
    return Outline(X, slopes), "adtw", {"window": 0.3, **params}


# name: (references, random) -> the view, and the distance between two of them
RECIPE: dict[str, Any] = {
    "warped": lambda X, random: _warped(X, False, 2),
    "warped_slopes": lambda X, random: _warped(X, True, 1),
    "subsequences": lambda X, random: (Subsequences(X, random, False, False), "euclidean", {}),
    "shapes": lambda X, random: (Subsequences(X, random, True, False), "euclidean", {}),
    "slope_shapes": lambda X, random: (Subsequences(X, random, True, True), "euclidean", {}),
    "spectrum": lambda X, random: (Spectrum(X), "euclidean", {}),
}


def _view_batch(view: Any, batch: Series, runtime: engine.Runtime) -> np.ndarray:
    return view(batch)


class ViewMember:
    """A distance between views of series, with the references that it is measured against.

    A pickle holds the references as series; their views are made again when first needed.
    """

    def __init__(self, name: str, X: Series, y: np.ndarray, seed: int, n_jobs: Any):
        self.view, self.distance, self.params = RECIPE[name](X, np.random.RandomState(seed))
        self.X, self.y, self.n_jobs, self.device = X, y, n_jobs, "cpu"
        views = self._views(X)
        self.standard = self.view.standard.of(views)
        self._viewed: Cases | None = Cases(self.standard(views))

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_viewed": None}

    def _views(self, X: Series) -> np.ndarray:
        size = len(X[0]) * median_length(X)
        step, work = max(_VALUES_IN_A_TASK // size, 1), self.view.cost * size * len(X)
        batches = [X[first : first + step] for first in range(0, len(X), step)]
        runtime = engine.Runtime(n_jobs=self.n_jobs)
        return np.concatenate(list(engine.map(_view_batch, self.view, batches, runtime, work)))

    def _distances(self, X: Series | None) -> np.ndarray:
        references = self._viewed = self._viewed or Cases(self.standard(self._views(self.X)))
        queries = None if X is None else Cases(self.standard(self._views(X)))
        job = references.job(resolve(self.distance, self.params), queries, np.float32)
        matrix = engine.matrix(job, engine.Runtime(self.device, self.n_jobs))
        return np.sqrt(matrix) if job.metric.band else matrix

    def kneighbors(self, X: Series, n_neighbors: int) -> tuple[np.ndarray, np.ndarray]:
        distances = self._distances(X)
        indices = np.argsort(distances, axis=1, kind="stable")[:, :n_neighbors]
        return np.take_along_axis(distances, indices, 1), indices

    def predict(self, X: Series) -> np.ndarray:
        return self.y[self._distances(X).argmin(axis=1)]

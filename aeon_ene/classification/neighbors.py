"""k-nearest-neighbour classification on the engine."""

import numpy as np
from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier

from aeon_ene.estimators.cases import Cases, Series
from aeon_ene.estimators.classifier import EngineClassifier
from aeon_ene.estimators.estimates import estimate_labels, estimate_probabilities
from aeon_ene.estimators.neighbors import EngineNeighbors, vote


class FastKNeighborsClassifier(EngineNeighbors, EngineClassifier, KNeighborsTimeSeriesClassifier):
    """aeon's `KNeighborsTimeSeriesClassifier`, with an exact pruned search.

    Among equal distances the lowest training index wins, the training data is copied, and
    `fit_predict` leaves one case out at a time, with its copies, unless it is given a `cv_size`.

    Parameters
    ----------
    distance : str or callable, default="dtw"
        A name that `aeon_ene.distances.distance` takes. Any other of aeon's distances, or a
        function, runs on aeon's code.
    distance_params : dict, optional
        The parameters of the distance, such as ``{"window": 0.1}`` or ``{"max_shift": 5}``.
    n_neighbors : int, default=1
    weights : {"uniform", "distance"} or callable, default="uniform"
    n_jobs : int, default=1
        CPU threads; -1 uses every core.
    device : {"cpu", "cuda", "cuda:N", "auto"}, default="cpu"
    verbose : int, default=0
        Show a progress bar during long searches.

    Examples
    --------
    >>> from aeon.datasets import load_gunpoint
    >>> knn = FastKNeighborsClassifier("ddtw").fit(*load_gunpoint("train"))
    >>> round(knn.score(*load_gunpoint("test")), 3)
    0.993
    """

    _tags = {"capability:train_estimate": True}
    _fit_predict, _fit_predict_proba = estimate_labels, estimate_probabilities

    def _fit(self, X: Series, y: np.ndarray) -> "FastKNeighborsClassifier":
        self._hold(Cases(X))
        self.y_ = np.searchsorted(self.classes_, y)
        return self

    def _fit_shared(self, cases: Cases, y: np.ndarray) -> "FastKNeighborsClassifier":
        """`fit` of a new member, whose ensemble has checked the data and keeps one copy for all."""
        self._start_fit(cases.X, y)
        self._hold(cases)
        self.y_, self.is_fitted = np.searchsorted(self.classes_, y), True
        return self

    def _vote(self, queries: Cases | None, groups: np.ndarray | None = None) -> np.ndarray:
        return self._tally(*self._search(queries, self.n_neighbors, groups))

    def _tally(self, distances: np.ndarray, indices: np.ndarray) -> np.ndarray:
        return vote(distances, self.y_[indices], self.weights, self.n_classes_)

    def _predict_proba(self, X: Series) -> np.ndarray:
        return self._vote(Cases(X))

    def _fit_and_estimate(
        self, X: Series, y: np.ndarray, groups: np.ndarray | None = None
    ) -> np.ndarray:
        return self._fit(X, y)._vote(None, self._left_out_together(X, y, groups))

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> list[dict[str, object]]:
        return [{"distance": "dtw"}, {"distance": "cid", "n_neighbors": 3, "weights": "distance"}]

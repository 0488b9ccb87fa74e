"""k-nearest-neighbour regression on the engine."""

import numpy as np
from aeon.regression.distance_based import KNeighborsTimeSeriesRegressor

from aeon_ene.estimators.cases import Cases, Series
from aeon_ene.estimators.neighbors import EngineNeighbors, average
from aeon_ene.estimators.regressor import EngineRegressor


class FastKNeighborsRegressor(EngineNeighbors, EngineRegressor, KNeighborsTimeSeriesRegressor):
    """aeon's `KNeighborsTimeSeriesRegressor`, with an exact pruned search.

    It takes the parameters of `FastKNeighborsClassifier`, except that `weights` cannot be a
    function, and differs from aeon's in the same ways.

    Examples
    --------
    >>> X = np.array([[0.0, 1, 2], [0, 1, 3], [9, 9, 9]])
    >>> FastKNeighborsRegressor(n_neighbors=2).fit(X, np.array([1.0, 2, 7])).predict(X[:1])
    array([1.5])
    """

    _tags = {"capability:train_estimate": True}

    def _fit(self, X: Series, y: np.ndarray) -> "FastKNeighborsRegressor":
        self._hold(Cases(X))
        self.y_ = y
        return self

    def _average(self, queries: Cases | None, groups: np.ndarray | None = None) -> np.ndarray:
        distances, indices = self._search(queries, self.n_neighbors, groups)
        return average(distances, self.y_[indices], self.weights)

    def _predict(self, X: Series) -> np.ndarray:
        return self._average(Cases(X))

    def _fit_predict(
        self, X: Series, y: np.ndarray, groups: np.ndarray | None = None
    ) -> np.ndarray:
        return self._fit(X, y)._average(None, self._left_out_together(X, y, groups))

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> list[dict[str, object]]:
        return [{"distance": "dtw"}, {"distance": "cid", "n_neighbors": 3, "weights": "distance"}]

"""The base of our regressors."""

import numpy as np
from aeon.regression import BaseRegressor
from numpy.typing import ArrayLike

from aeon_ene.estimators.supervised import Metric, SupervisedEstimator
from aeon_ene.estimators.targets import as_targets


class EngineRegressor(SupervisedEstimator, BaseRegressor):
    """A subclass writes `_fit` and `_predict`.

    One with a train estimate of its own also writes ``_fit_predict(X, y, groups=None, ...)``.
    """

    def _checked_y(self, y: object, count: int) -> np.ndarray:
        return as_targets(y, count)

    def score(
        self,
        X: object,
        y: ArrayLike,
        metric: Metric = "r2",
        metric_params: dict[str, object] | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> float:
        """R² on X, or another `metric`: a function, or the name of a scorer."""
        return self._score(self._predict, X, y, metric, metric_params, sample_weight)

"""ENEPlus for a continuous target."""

import numpy as np

from aeon_ene.estimators.base import ANY_SERIES, TakesGroupsAndWeights
from aeon_ene.estimators.cases import Series
from aeon_ene.estimators.copies import group_copies
from aeon_ene.estimators.regressor import EngineRegressor
from aeon_ene.similarity import stacking
from aeon_ene.similarity.blend import FOR_VALUES
from aeon_ene.similarity.estimator import StackedEstimator
from aeon_ene.similarity.recipe import DEFAULT
from aeon_ene.similarity.supervision import Supervision


class ENEPlusRegressor(TakesGroupsAndWeights, StackedEstimator, EngineRegressor):
    """Kernel ridge regression on the similarities of `ENEPlusClassifier`.

    It takes the classifier's parameters, but for `class_weight`. Its default `members` are the
    classifier's, and also "values", "peaks" and "summary".

    Attributes
    ----------
    member_names_ : list of str
    weights_ : ndarray
        Of the members. They sum to 1.
    channel_weights_ : ndarray
        From 0 to 1; near 0 for a channel that says nothing of the target.
    references_ : ndarray
        The reference cases, by index.

    Examples
    --------
    >>> speeds = np.linspace(0.1, 0.5, 60)
    >>> X = np.sin(np.outer(speeds, np.arange(50)))
    >>> ENEPlusRegressor().fit(X[::2], speeds[::2]).score(X[1::2], speeds[1::2]) > 0.99
    True
    """

    _tags = {**ANY_SERIES, "capability:train_estimate": True, "algorithm_type": "distance"}
    _default_members = (*DEFAULT, "values", "peaks", "summary")

    def _fit(
        self,
        X: Series,
        y: np.ndarray,
        groups: np.ndarray | None = None,
        sample_weight: np.ndarray | None = None,
        estimate: bool = False,
    ) -> np.ndarray | None:
        self._mean = float(np.average(y, weights=sample_weight))
        self._unit = float(np.abs(y - self._mean).max()) or 1.0
        values = (y - self._mean) / self._unit
        known = Supervision.of_values(values, group_copies(X, groups=groups), sample_weight)
        scores = self._fit_stack(X, known, FOR_VALUES, estimate).left_out
        return None if scores is None else self._values(scores)

    def _fit_predict(self, X: Series, y: np.ndarray, **keywords: np.ndarray) -> object:
        return self._fit(X, y, estimate=True, **keywords)

    def _values(self, scores: np.ndarray) -> np.ndarray:
        return self._mean + self._unit * scores[:, 0]

    def _predict(self, X: Series) -> np.ndarray:
        with self._progress.stage("predict"):
            scores, _ = stacking.evaluate(self._stack, self._distances, X, self._runtime)
        return self._values(scores)

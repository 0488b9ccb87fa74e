"""The base of our classifiers."""

import numpy as np
from aeon.classification import BaseClassifier
from numpy.typing import ArrayLike

from aeon_ene.estimators.cases import Series
from aeon_ene.estimators.copies import group_copies
from aeon_ene.estimators.supervised import Metric, SupervisedEstimator
from aeon_ene.estimators.targets import as_labels


class EngineClassifier(SupervisedEstimator, BaseClassifier):
    """A subclass writes `_fit` and `_predict_proba`.

    One with a train estimate of its own also writes `_fit_and_estimate`; see `estimates`.
    """

    classes_: np.ndarray

    def _checked_y(self, y: object, count: int) -> np.ndarray:
        return as_labels(y, count)

    def _start_fit(self, X: Series, y: np.ndarray | None = None) -> None:
        super()._start_fit(X, y)
        self.classes_ = np.unique(np.asarray(y))
        self.n_classes_ = len(self.classes_)

    def _check_targets(self, y: np.ndarray) -> None:
        if (y == y[0]).all():
            raise ValueError("y must contain at least 2 unique labels, but found 1")

    def _left_out_together(
        self, X: Series, y: np.ndarray, groups: np.ndarray | None
    ) -> np.ndarray | None:
        return group_copies(X, y, groups)

    def _predict(self, X: Series) -> np.ndarray:
        return self.classes_[self._predict_proba(X).argmax(axis=1)]

    def predict_proba(self, X: object) -> np.ndarray:
        """For each case of X, the probability of each of `classes_`."""
        return self._predict_proba(self._queries(X))

    def fit_predict_proba(self, X: object, y: ArrayLike, **keywords: object) -> np.ndarray:
        """As `fit_predict`, with probabilities."""
        return self._estimate("predict_proba", self._fit_predict_proba, X, y, keywords)

    def score(
        self,
        X: object,
        y: ArrayLike,
        metric: Metric = "accuracy",
        use_proba: bool = False,
        metric_params: dict[str, object] | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> float:
        """The accuracy on X, or another `metric`: a function, or the name of a scorer."""
        answer = self._predict_proba if use_proba else self._predict
        return self._score(answer, X, y, metric, metric_params, sample_weight)

"""Predictions for the training cases, each from a model that did not see it."""

from typing import Any

import numpy as np
from aeon.base import BaseCollectionEstimator
from sklearn import config_context
from sklearn.base import is_classifier
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, cross_val_predict

from aeon_ene.estimators.cases import Series
from aeon_ene.measures.checks import integer

DEFAULT_FOLDS = 10


def cross_validated(
    estimator: BaseCollectionEstimator,
    X: Series,
    y: np.ndarray,
    method: str,
    cv_size: int,
    together: np.ndarray | None,
    fit_keywords: dict[str, np.ndarray],
) -> np.ndarray:
    """By aeon's folds, or by folds that never part cases with one value of `together`."""
    count = integer("cv_size", cv_size, 2)
    if together is not None and together.max() + 1 < len(y):
        count = min(count, together.max() + 1)
        if is_classifier(estimator):
            count = max(min(count, np.unique(y, return_counts=True)[1].max()), 2)
        splitter = StratifiedGroupKFold if is_classifier(estimator) else GroupKFold
        folds = list(splitter(count).split(y, y, together))
    elif is_classifier(estimator):
        folds = min(count, int(np.unique(y, return_counts=True)[1].min()))
        if folds < 2:
            raise ValueError("cross-validation needs at least 2 cases of every class")
    else:
        folds = min(count, len(y))
    copy = estimator.clone(getattr(estimator, "random_state", None))
    with config_context(enable_metadata_routing=False):
        return cross_val_predict(copy, X, y, cv=folds, method=method, params=fit_keywords)


# aeon looks for these two in the body of a class that is tagged "capability:train_estimate", so
# they cannot be inherited. Both call ``_fit_and_estimate(X, y, groups=None, ...)``.


def estimate_probabilities(self: Any, X: Series, y: np.ndarray, **keywords: object) -> np.ndarray:
    return self._fit_and_estimate(X, y, **keywords)


def estimate_labels(self: Any, X: Series, y: np.ndarray, **keywords: object) -> np.ndarray:
    return self.classes_[self._fit_and_estimate(X, y, **keywords).argmax(axis=1)]


def spread(probabilities: np.ndarray, seen: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Add zero columns for the classes that a part of the data lacks."""
    full = np.zeros((len(probabilities), len(classes)))
    full[:, np.searchsorted(classes, seen)] = probabilities
    return full

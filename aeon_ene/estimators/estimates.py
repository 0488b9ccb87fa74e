"""Predictions for the training cases, each from a model that did not see it."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold

from aeon_ene.estimators.cases import Series
from aeon_ene.measures.checks import integer

DEFAULT_FOLDS = 10


def splits(
    y: np.ndarray, cv_size: int, groups: np.ndarray | None, stratified: bool
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The kept and the held cases of aeon's folds, or of folds of whole groups if there are any."""
    count = min(integer("cv_size", cv_size, 2), len(y))
    class_sizes = np.unique(y, return_counts=True)[1]
    if groups is None or groups.max() + 1 == len(y):
        if not stratified:
            return list(KFold(count).split(y))
        if class_sizes.min() < 2:
            raise ValueError("cross-validation needs at least 2 cases of every class")
        return list(StratifiedKFold(min(count, class_sizes.min())).split(y, y))
    count = min(count, groups.max() + 1)
    if stratified and class_sizes.min() >= count:
        return list(StratifiedGroupKFold(count).split(y, y, groups))
    return list(GroupKFold(count).split(y, y, groups))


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


def held_out_probabilities(
    y: np.ndarray,
    classes: np.ndarray,
    parts: Iterable[np.ndarray],
    answer: Callable[[np.ndarray, np.ndarray], np.ndarray],
) -> np.ndarray:
    """For each case, the probability of each of `classes`, from a fit without that case's part.

    ``answer(kept, held)`` fits to the cases `kept`, and gives the probabilities of those `held`.
    """
    result = np.zeros((len(y), len(classes)))
    for held in parts:
        kept = np.delete(np.arange(len(y)), held)
        seen = np.unique(y[kept])
        # aeon refuses to fit a single class.
        found = answer(kept, held) if len(seen) > 1 else np.ones((len(held), 1))
        result[held] = spread(found, seen, classes)
    return result

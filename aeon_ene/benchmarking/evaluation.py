"""Cross-validate one classifier on a user's own recordings."""

import warnings
from collections.abc import Iterable

import numpy as np
from aeon.classification import BaseClassifier
from sklearn.model_selection import StratifiedGroupKFold

from aeon_ene.benchmarking.classifiers import fitted
from aeon_ene.benchmarking.scores import Predictions, class_probabilities
from aeon_ene.datasets.series import Series
from aeon_ene.datasets.text import listed
from aeon_ene.estimators.cases import select
from aeon_ene.estimators.copies import group_copies
from aeon_ene.estimators.estimates import held_out_probabilities
from aeon_ene.estimators.sampling import stratified_parts


def validation_units(X: Series, y: np.ndarray, groups: np.ndarray | None) -> np.ndarray | None:
    """What is left out together: the groups, joined wherever they hold copies of one recording."""
    units = group_copies(X, y, groups)
    joined = len(np.unique(units))
    apart = len(y) if groups is None else len(np.unique(groups))
    if joined == apart:
        return groups
    unit = "recordings" if groups is None else "groups"
    warnings.warn(
        f"some recordings are copies or near copies of others, and are left out with them: "
        f"the {apart} {unit} count as {joined}",
        stacklevel=2,
    )
    return units


def held_out_parts(y: np.ndarray, groups: np.ndarray | None, folds: int) -> list[np.ndarray]:
    """At most `folds` parts that keep each group whole, and the classes' shares where they can."""
    classes, sizes = np.unique(y, return_counts=True)
    if sizes.max() == 1:
        raise ValueError("no two recordings share a label; check which column holds the labels")
    units = np.arange(len(y)) if groups is None else groups
    unit = "recording" if groups is None else "group"
    count = len(np.unique(units))
    if count < 2:
        raise ValueError("validating by group needs two groups or more, but there is one")
    lonely = [label for label in classes if len(np.unique(units[y == label])) == 1]
    if len(lonely) == len(classes):
        raise ValueError(f"each class lies in one {unit}, so none can be both learned and tested")
    if lonely:
        message = f"only one {unit} has the class {listed(lonely)}, so its recall will be 0"
        warnings.warn(message, stacklevel=2)
    if count <= folds:
        return [np.flatnonzero(units == one) for one in np.unique(units)]
    if groups is None:
        return stratified_parts(y, folds, np.random.RandomState(0))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # that a class has fewer cases than there are folds
        parts = StratifiedGroupKFold(min(folds, sizes.max())).split(y, y, groups)
        return [held for _, held in parts if len(held)]


def cross_validate(
    classifier: BaseClassifier,
    X: Series,
    y: np.ndarray,
    groups: np.ndarray | None,
    parts: Iterable[np.ndarray],
) -> Predictions:
    """Each part as predicted by a model that was fitted, from the start, to the other parts."""

    def answer(kept: np.ndarray, held: np.ndarray) -> np.ndarray:
        model = fitted(
            classifier, select(X, kept), y[kept], None if groups is None else groups[kept]
        )
        return class_probabilities(model, select(X, held), np.unique(y[kept]))

    classes, truth = np.unique(y, return_inverse=True)
    probabilities = held_out_probabilities(y, classes, parts, answer)
    return Predictions(classes.tolist(), truth, probabilities.argmax(axis=1), probabilities)

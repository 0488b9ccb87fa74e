"""Estimating from the training data how well a member, or a setting of one, will do."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier
from sklearn.base import clone

from aeon_ene import engine
from aeon_ene.classification.neighbors import FastKNeighborsClassifier
from aeon_ene.estimators.cases import Cases, select
from aeon_ene.estimators.sampling import stratified_parts
from aeon_ene.measures.catalogue import resolve

_FOLDS_IN_PLACE_OF_LEAVE_ONE_OUT = 10


def fast_twin(member: Any) -> Any:
    """Our KNN in place of aeon's, since it can leave cases out; any other member as it is."""
    stock = type(member) is KNeighborsTimeSeriesClassifier
    return FastKNeighborsClassifier(**member.get_params(deep=False)) if stock else member


def fit_member(member: Any, cases: Cases, y: np.ndarray) -> Any:
    """A fitted copy of `member`."""
    if isinstance(member, FastKNeighborsClassifier):
        return clone(member)._fit_shared(cases, y)
    return clone(member).fit(cases.X, y)


def spread(probabilities: np.ndarray, seen: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Add zero columns for the classes that a part of the data lacks."""
    full = np.zeros((len(probabilities), len(classes)))
    full[:, np.searchsorted(classes, seen)] = probabilities
    return full


def cross_validated(
    member: Any, cases: Cases, y: np.ndarray, classes: np.ndarray, folds: Sequence[np.ndarray]
) -> np.ndarray:
    """The probabilities of each case from a copy of `member` that did not see its fold."""
    result = np.zeros((len(y), len(classes)))
    for held in folds:
        kept = np.delete(np.arange(len(y)), held)
        seen = np.unique(y[kept])
        probabilities = np.ones((len(held), 1))  # aeon refuses to fit a single class
        if len(seen) > 1:
            fitted = fit_member(member, cases.subset(kept), y[kept])
            probabilities = fitted.predict_proba(select(cases.X, held))
        result[held] = spread(probabilities, seen, classes)
    return result


def left_out(
    member: Any, cases: Cases, y: np.ndarray, classes: np.ndarray, random: np.random.RandomState
) -> np.ndarray:
    """The probabilities of each case from the other cases.

    A KNN leaves out one case at a time. Refitting anything else for each case would take too
    long, so it gives its own train estimate if it has one, and ten folds if not.
    """
    seen, member = np.unique(y), fast_twin(member)
    if isinstance(member, FastKNeighborsClassifier):
        return spread(fit_member(member, cases, y)._predict_proba(None), seen, classes)
    if len(seen) > 1 and member.get_tag("capability:train_estimate"):
        return spread(clone(member).fit_predict_proba(cases.X, y), seen, classes)
    folds = stratified_parts(y, min(_FOLDS_IN_PLACE_OF_LEAVE_ONE_OUT, len(y)), random)
    return cross_validated(member, cases, y, classes, folds)


def best_setting(
    distance: str, settings: list[dict[str, Any]], cases: Cases, y: np.ndarray, owner: Any
) -> tuple[dict[str, Any], float]:
    """The first setting with the best leave-one-out accuracy of 1-NN, and that accuracy."""
    metrics = [resolve(distance, setting) for setting in settings]
    nearest = engine.grid(cases.job(metrics[0]), metrics, owner._runtime)
    accuracies = (y[nearest] == y).mean(axis=1)
    return settings[accuracies.argmax()], float(accuracies.max())

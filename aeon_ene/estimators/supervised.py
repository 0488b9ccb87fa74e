"""What classifiers and regressors share: train estimates and scores."""

import inspect
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import is_classifier
from sklearn.metrics import get_scorer

from aeon_ene.datasets.frames import in_case_order
from aeon_ene.estimators.base import EngineEstimator
from aeon_ene.estimators.cases import Series, select
from aeon_ene.estimators.copies import group_copies
from aeon_ene.estimators.estimates import DEFAULT_FOLDS, held_out_probabilities, splits
from aeon_ene.estimators.targets import as_weights, count_of

Metric = str | Callable[..., float]


def _keywords_for(kept: np.ndarray, per_case: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The keywords of `fit` for some of the cases. One group leaves none to validate on."""
    part = {name: values[kept] for name, values in per_case.items()}
    if "groups" in part and len(np.unique(part["groups"])) == 1:
        del part["groups"]
    return part


class SupervisedEstimator(EngineEstimator):
    """The base of `EngineClassifier` and `EngineRegressor`."""

    def predict(self, X: object) -> np.ndarray:
        """The label or target of each case of X."""
        return self._predict(self._queries(X))

    def fit_predict(self, X: object, y: ArrayLike, **keywords: object) -> np.ndarray:
        """Fit, and predict each training case without the help of that case or of its copies.

        It takes the keywords of `fit`, and two more. Cases that share a value of `groups` are left
        out together. `cv_size` asks for that many folds, in place of the estimator's own estimate.
        """
        return self._estimate("predict", self._fit_predict, X, y, keywords)

    def _estimate(
        self,
        method: str,
        own: Callable[..., np.ndarray],
        X: object,
        y: ArrayLike,
        keywords: dict[str, object],
    ) -> np.ndarray:
        self._check_keywords(f"fit_{method}", keywords, "groups", "cv_size")
        if keywords.get("cv_size") is None and self.get_tag("capability:train_estimate"):
            return self._fit_by(own, X, y, **keywords)
        return self._fit_by(partial(self._cross_validate, method), X, y, **keywords)

    def _left_out_together(
        self, X: Series, y: np.ndarray, groups: np.ndarray | None
    ) -> np.ndarray | None:
        """A number for each case. Validation never tests a case on another with its number."""
        return group_copies(X, groups=groups)

    def _cross_validate(
        self,
        method: str,
        X: Series,
        y: np.ndarray,
        cv_size: int = DEFAULT_FOLDS,
        **per_case: np.ndarray,
    ) -> np.ndarray:
        together = self._left_out_together(X, y, per_case.get("groups"))
        folds = splits(y, cv_size, together, stratified=is_classifier(self))
        taken = inspect.signature(self.fit).parameters
        for_fit = {name: values for name, values in per_case.items() if name in taken}
        model = self.clone(getattr(self, "random_state", None))

        def answer(kept: np.ndarray, held: np.ndarray) -> np.ndarray:
            model.fit(select(X, kept), y[kept], **_keywords_for(kept, for_fit))
            return (model.predict_proba if is_classifier(self) else model.predict)(select(X, held))

        steps = self._progress.steps(folds, "folds")
        if is_classifier(self):
            found = held_out_probabilities(y, self.classes_, (held for _, held in steps), answer)
            found = self.classes_[found.argmax(axis=1)] if method == "predict" else found
        else:
            found = np.empty(len(y))
            for kept, held in steps:
                found[held] = answer(kept, held)
        self._fit(X, y, **for_fit)
        return found

    def _score(
        self,
        answer: Callable[[Series], np.ndarray],
        X: object,
        y: ArrayLike,
        metric: Metric,
        metric_params: dict[str, object] | None,
        sample_weight: ArrayLike | None,
    ) -> float:
        reading, options = self._read_queries(X, count_of(y)), dict(metric_params or {})
        cases, truth = reading.cases, self._targets_of(reading, y)
        if sample_weight is not None:
            options["sample_weight"] = as_weights(
                in_case_order(sample_weight, reading.ids), len(cases)
            )
        if callable(metric):
            return metric(truth, answer(cases), **options)
        scorer = get_scorer(metric)  # its keywords are all that tell "f1_macro" from "f1"
        return scorer._score_func(truth, answer(cases), **scorer._kwargs | options)

"""Use an aeon classifier, ours or any other, where sktime expects one of its own."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
from aeon.classification import BaseClassifier as AeonClassifier
from sklearn.base import clone, is_classifier
from sklearn.metrics import accuracy_score
from sklearn.utils import ClassifierTags, Tags, TargetTags

from aeon_ene.classification.ene import ENEClassifier
from aeon_ene.datasets.frames import Columns, Reading, in_case_order, read_collection
from aeon_ene.engine import check_axes
from aeon_ene.estimators.cases import Series, checked
from aeon_ene.estimators.stored import State, Storable
from aeon_ene.estimators.targets import as_labels, as_weights, count_of

try:
    from sktime.classification.base import BaseClassifier
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("aeon_ene.sktime needs the extra aeon-ene[sktime]") from error

Panel = np.ndarray | list[pd.DataFrame]


def _to_panel(X: Series) -> Panel:
    """A form that sktime passes on as it is."""
    return [pd.DataFrame(case.T) for case in X] if isinstance(X, list) else X


def _to_cases(X: Panel) -> Series:
    return [frame.to_numpy().T for frame in X] if isinstance(X, list) else X


def _to_labels(y: Any, reading: Reading) -> object:
    y = in_case_order(y, reading.ids)
    if np.ndim(y) == 2 and np.shape(y)[1] > 1:  # sktime fits a model for each column
        return y
    return as_labels(y, len(reading.cases))


class SktimeClassifier(Storable, BaseClassifier):
    """An aeon classifier as an sktime classifier.

    It reads frames as our other estimators do, except that a frame in a list always has time in
    its rows, as everywhere in sktime.

    Parameters
    ----------
    estimator : aeon classifier, optional
        By default ``ENEClassifier()``. A grid search reaches its parameters as ``estimator__rule``
        and so on.

    Attributes
    ----------
    estimator_ : aeon classifier
        The fitted copy.

    Examples
    --------
    >>> from sktime.datasets import load_unit_test
    >>> from aeon_ene import ENEClassifier
    >>> from aeon_ene.sktime import SktimeClassifier
    >>> model = SktimeClassifier(ENEClassifier(rule="cawpe")).fit(*load_unit_test("train"))
    >>> model.predict(load_unit_test("test")[0]).shape
    (22,)
    """

    _tags = {
        "authors": "the aeon-ene developers",
        "X_inner_mtype": ["numpy3D", "df-list"],
        "capability:multivariate": True,
        "capability:unequal_length": True,
        "capability:predict_proba": True,
    }
    _columns: dict[str, Any]  # the fields of `Columns`, if the training data had any

    def __init__(self, estimator: AeonClassifier | None = None):
        self.estimator = estimator
        super().__init__()
        if estimator is not None:
            abilities = (
                "capability:multivariate",
                "capability:unequal_length",
                "capability:missing_values",
            )
            self.set_tags(**{tag: estimator.get_tag(tag) for tag in abilities})

    def fit(self, X: object, y: object) -> Self:
        """Fit to a panel and its labels."""
        return self._fit_by(super().fit, X, y)

    def fit_predict(
        self, X: object, y: object, cv: object = None, change_state: bool = True
    ) -> np.ndarray:
        """As sktime's: the labels from the folds `cv`, or without folds from the fitted model."""
        return self._fit_by(super().fit_predict, X, y, cv=cv, change_state=change_state)

    def fit_predict_proba(
        self, X: object, y: object, cv: object = None, change_state: bool = True
    ) -> np.ndarray:
        """As `fit_predict`, with probabilities."""
        return self._fit_by(super().fit_predict_proba, X, y, cv=cv, change_state=change_state)

    def predict(self, X: object) -> np.ndarray:
        """The label of each case of X."""
        return super().predict(_to_panel(self._read_queries(X).cases))

    def predict_proba(self, X: object) -> np.ndarray:
        """For each case of X, the probability of each of `classes_`."""
        return super().predict_proba(_to_panel(self._read_queries(X).cases))

    def score(self, X: object, y: object, sample_weight: object = None) -> float:
        """The accuracy on X."""
        reading = self._read_queries(X)
        found = super().predict(_to_panel(reading.cases))
        weights = in_case_order(sample_weight, reading.ids)
        if weights is not None:
            weights = as_weights(weights, len(found))
        return accuracy_score(_to_labels(y, reading), found, sample_weight=weights)

    def __sklearn_tags__(self) -> Tags:
        """What scikit-learn's cross-validation asks of an estimator, and sktime's do not say."""
        return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags())

    def _read(self, X: object, like: Columns | None = None, count: int | None = None) -> Reading:
        reading = read_collection(X, like=like, count=count, time_in_rows=True)
        allow_nan = self.get_tag("capability:missing_values")
        return reading._replace(cases=checked(reading.cases, copy=False, allow_nan=allow_nan))

    def _read_queries(self, X: object) -> Reading:
        self.check_is_fitted()
        return self._read(X, Columns(**self._columns) if hasattr(self, "_columns") else None)

    def _fit_by(self, method: Callable[..., Any], X: object, y: object, **options: object) -> Any:
        if self.estimator is not None and not is_classifier(self.estimator):
            raise TypeError(f"estimator must be a classifier, got {type(self.estimator).__name__}")
        reading = self._read(X, count=count_of(y))
        if not reading.timed:
            check_axes(reading.cases, "X")
        with self._restored_on_failure():
            result = method(_to_panel(reading.cases), _to_labels(y, reading), **options)
        if reading.columns is not None and options.get("change_state", True):
            self._columns = reading.columns._asdict()
        return result

    def _fit(self, X: Panel, y: np.ndarray) -> Self:
        self.estimator_ = ENEClassifier() if self.estimator is None else clone(self.estimator)
        self.estimator_.fit(_to_cases(X), y)
        return self

    def _predict(self, X: Panel) -> np.ndarray:
        return self.estimator_.predict(_to_cases(X))

    def _predict_proba(self, X: Panel) -> np.ndarray:
        return self.estimator_.predict_proba(_to_cases(X))

    def _to_state(self) -> State:
        state = super()._to_state()
        for name in "_X_metadata", "_y_metadata":
            if state.get(name):  # sktime notes the kind of each column in a private enumeration
                kinds = [int(kind) for kind in state[name]["feature_kind"]]
                state[name] = {**state[name], "feature_kind": kinds}
        return state

    @classmethod
    def get_test_params(cls, parameter_set: str = "default") -> list[dict[str, object]]:
        """The instances that sktime's checks run on."""
        return [{}, {"estimator": ENEClassifier(["euclidean", "cid"], rule="cawpe")}]

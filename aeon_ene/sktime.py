"""Use an aeon classifier, ours or any other, where sktime expects one of its own."""

from typing import Any

import numpy as np
from sklearn.base import clone

from aeon_ene.classification.ene import ENEClassifier
from aeon_ene.estimators.base import Versioned

try:
    from sktime.classification.base import BaseClassifier
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("aeon_ene.sktime needs the extra aeon-ene[sktime]") from error


def _cases(frames: list[Any]) -> Any:
    cases = [frame.to_numpy().T for frame in frames]
    return np.stack(cases) if len({case.shape for case in cases}) == 1 else cases


class SktimeClassifier(Versioned, BaseClassifier):
    """An aeon classifier as an sktime classifier.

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
        "X_inner_mtype": "df-list",
        "capability:multivariate": True,
        "capability:unequal_length": True,
        "capability:predict_proba": True,
    }

    def __init__(self, estimator: Any = None):
        self.estimator = estimator
        super().__init__()
        if estimator is not None:
            abilities = (
                "capability:multivariate",
                "capability:unequal_length",
                "capability:missing_values",
            )
            self.set_tags(**{tag: estimator.get_tag(tag) for tag in abilities})

    def _fit(self, X: list[Any], y: np.ndarray) -> "SktimeClassifier":
        self.estimator_ = ENEClassifier() if self.estimator is None else clone(self.estimator)
        self.estimator_.fit(_cases(X), y)
        return self

    def _predict(self, X: list[Any]) -> np.ndarray:
        return self.estimator_.predict(_cases(X))

    def _predict_proba(self, X: list[Any]) -> np.ndarray:
        return self.estimator_.predict_proba(_cases(X))

    @classmethod
    def get_test_params(cls, parameter_set: str = "default") -> list[dict[str, Any]]:
        """The instances that sktime's checks run on."""
        return [{}, {"estimator": ENEClassifier(["euclidean", "cid"], rule="cawpe")}]

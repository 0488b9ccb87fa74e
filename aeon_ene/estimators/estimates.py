"""aeon's two train-estimate methods, for a classifier that has ``_fit_and_estimate(X, y)``.

aeon looks for them in the body of the class itself, so they cannot come from a mixin.
"""

from typing import Any

import numpy as np
from aeon.classification import BaseClassifier

from aeon_ene.estimators.cases import Series


def estimate_probabilities(self: Any, X: Series, y: np.ndarray, **kwargs: Any) -> np.ndarray:
    """By leave-one-out, or with a `cv_size` by aeon's cross-validation."""
    if "cv_size" in kwargs:
        return BaseClassifier._fit_predict_proba(self, X, y, **kwargs)
    return self._fit_and_estimate(X, y)


def estimate_labels(self: Any, X: Series, y: np.ndarray, **kwargs: Any) -> np.ndarray:
    return self.classes_[estimate_probabilities(self, X, y, **kwargs).argmax(axis=1)]

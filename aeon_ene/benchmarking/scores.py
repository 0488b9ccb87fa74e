"""How good a classifier's answers are."""

from dataclasses import dataclass

import numpy as np
from aeon.classification import BaseClassifier

from aeon_ene.datasets.series import Series
from aeon_ene.estimators.estimates import spread


@dataclass(frozen=True, eq=False)
class Predictions:
    """`truth` and `predicted` are indices of `classes`, as are the columns of `probabilities`."""

    classes: list[str]
    truth: np.ndarray
    predicted: np.ndarray
    probabilities: np.ndarray

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.truth == self.predicted))

    @property
    def confusion(self) -> np.ndarray:
        """Counts, with a row for each true class and a column for each predicted one."""
        counts = np.zeros((len(self.classes),) * 2, int)
        np.add.at(counts, (self.truth, self.predicted), 1)
        return counts

    @property
    def recalls(self) -> np.ndarray:
        """NaN for a class with no cases."""
        counts = self.confusion
        with np.errstate(invalid="ignore"):
            return counts.diagonal() / counts.sum(axis=1)

    @property
    def balanced_accuracy(self) -> float:
        return float(np.nanmean(self.recalls))

    @property
    def log_loss(self) -> float:
        """A probability of 0 counts as the machine epsilon, as it does in scikit-learn."""
        of_truth = self.probabilities[np.arange(len(self.truth)), self.truth]
        return float(np.log(1 / of_truth.clip(np.finfo(float).eps, 1)).mean())


def class_probabilities(model: BaseClassifier, X: Series, classes: np.ndarray) -> np.ndarray:
    """With a column for each of `classes`, some of which `model` may never have seen."""
    probabilities = spread(model.predict_proba(X), model.classes_, classes)
    if not np.isfinite(probabilities).all():
        raise ValueError("predict_proba returned NaN")
    return probabilities

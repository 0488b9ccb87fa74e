"""Queries that vary far less than any class of training cases does.

Distances do not show these. A flat series, or one in too large a unit, lies amid the training
cases, and may be nearer to each than they are to one another.
"""

from typing import NamedTuple

import numpy as np

from aeon_ene.estimators.cases import Series
from aeon_ene.similarity.supervision import Supervision

_QUIETEST = 0.05  # the quantile of a class's amplitudes that stands for its quiet cases
_MARGIN = 1.5  # how many times quieter than those a query may be, and still be ordinary
_LEAST_AMPLITUDE = 1e-3  # of the floor


def _ranges(X: Series) -> np.ndarray:
    """Of each case and channel."""
    if isinstance(X, list):
        return np.array([np.ptp(case, axis=1) for case in X])
    return X.max(axis=2) - X.min(axis=2)


class Floor(NamedTuple):
    """A case's amplitude is a weighted sum of the ranges of its channels. The floor is at 1."""

    weights: np.ndarray
    usual_isolation: float

    @classmethod
    def of(cls, X: Series, known: Supervision, usual_isolation: float) -> "Floor | None":
        """None if some class has flat cases, or no case has a reference in another group."""
        used = known.weights > 0
        ranges, strata = _ranges(X)[used], known.strata[used]
        usual = np.median(ranges, axis=0)
        weights = 1 / np.where(usual > 0, usual, np.inf)
        amplitudes = ranges @ weights
        quiet = min(
            np.quantile(amplitudes[strata == code], _QUIETEST, method="higher")
            for code in np.unique(strata)
        )
        if quiet == 0 or usual_isolation == np.inf:
            return None
        return cls(weights * _MARGIN / quiet, usual_isolation)

    def __call__(self, X: Series, isolation: np.ndarray) -> np.ndarray:
        """The isolation of each case, raised if it is below the floor, however near a reference."""
        amplitudes = (_ranges(X) * self.weights).sum(axis=1)
        depths = 1 / np.minimum(np.maximum(amplitudes, _LEAST_AMPLITUDE), 1)
        return isolation * depths + self.usual_isolation * (depths - 1)

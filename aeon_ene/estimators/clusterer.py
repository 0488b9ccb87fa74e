"""The base of our clusterers."""

from typing import Self

import numpy as np
from aeon.clustering import BaseClusterer

from aeon_ene.estimators.base import EngineEstimator
from aeon_ene.estimators.cases import Series


class EngineClusterer(EngineEstimator, BaseClusterer):
    """A subclass has `n_clusters`, and writes ``_fit(X)``, which sets `labels_`, and `_predict`."""

    def fit(self, X: object, y: object = None) -> Self:
        """Cluster the cases of X. y is ignored."""
        self._fit_by(lambda cases, _: self._fit(cases), X, None)
        return self

    def predict(self, X: object) -> np.ndarray:
        """The cluster of each case of X."""
        return self._predict(self._queries(X))

    def predict_proba(self, X: object) -> np.ndarray:
        """For each case of X, 1 for its cluster and 0 for the others."""
        return self._predict_proba(self._queries(X))

    def _predict_proba(self, X: Series) -> np.ndarray:
        return (self._predict(X)[:, None] == np.arange(self.n_clusters)).astype(float)

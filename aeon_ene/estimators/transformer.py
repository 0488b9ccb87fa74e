"""The base of our transformers."""

from typing import Any

from aeon.transformations.collection import BaseCollectionTransformer

from aeon_ene.estimators.base import EngineEstimator


class EngineTransformer(EngineEstimator, BaseCollectionTransformer):
    """A subclass writes ``_transform(X, y=None)``, and `_fit` or `_fit_transform` if it learns.

    y is ignored. One that is tagged "fit_is_empty" also transforms without a fit.
    """

    def transform(self, X: object, y: object = None) -> Any:
        """Transform the cases of X."""
        if not self.is_fitted and self.get_tag("fit_is_empty"):
            return self._transform(self._read(X, copy=False).cases, None)
        return self._transform(self._queries(X), None)

    def fit_transform(self, X: object, y: object = None) -> Any:
        """Fit to X, and transform it."""
        return self._fit_by(self._fit_transform, X, None)

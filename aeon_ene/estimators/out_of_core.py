"""Work through a Dask array block by block."""

import sys
from typing import Any

import numpy as np

from aeon_ene.measures.checks import one_of


def is_dask_array(X: Any) -> bool:
    return "dask.array" in sys.modules and isinstance(X, sys.modules["dask.array"].Array)


def whole_cases(X: Any) -> Any:
    """The Dask array with each case in one block."""
    if X.ndim not in (2, 3):
        raise ValueError(
            f"X must have shape (cases, channels, time) or (cases, time), got {X.shape}"
        )
    return X.rechunk(dict.fromkeys(range(1, X.ndim), -1))


def _predict(block: np.ndarray, estimator: Any, method: str, empty: np.ndarray) -> np.ndarray:
    return getattr(estimator, method)(block).astype(empty.dtype) if len(block) else empty


def predict_blocks(estimator: Any, X: Any, method: str) -> Any:
    """The estimator enters the graph once, however many blocks there are."""
    import dask

    estimator._require_fitted()
    one_of(
        "method",
        method,
        [name for name in ("predict", "predict_proba") if hasattr(estimator, name)],
    )
    if not is_dask_array(X):
        raise TypeError(f"predict_blocks takes a Dask array, got {type(X).__name__}; use {method}")
    X, classes = whole_cases(X), getattr(estimator, "classes_", None)
    if method == "predict_proba":
        empty = np.empty((0, estimator.n_clusters if classes is None else len(classes)))
    else:
        empty = getattr(estimator, "labels_", np.empty(0) if classes is None else classes)[:0]
    return X.map_blocks(
        _predict,
        dask.delayed(estimator, traverse=False, pure=False),
        method=method,
        empty=empty,
        meta=empty,
        dtype=empty.dtype,
        drop_axis=list(range(1, X.ndim)),
        new_axis=[1] if empty.ndim == 2 else None,
        chunks=(X.chunks[0], *empty.shape[1:]),
    )

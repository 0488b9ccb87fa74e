"""What comes with the cases, one value for each: labels, targets, groups and weights."""

from collections.abc import Sized

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import type_of_target


def count_of(values: object) -> int | None:
    """How many cases the values are for, before they are checked."""
    return len(values) if isinstance(values, Sized) and getattr(values, "ndim", 1) != 0 else None


def _one_for_each(values: object, name: str, count: int) -> np.ndarray:
    """A copy as a vector, from any array, list or pandas column."""
    if values is None:
        raise TypeError(f"{name} must have a value for each case, got None")
    vector = np.array(values)
    if vector.dtype.kind == "T":  # NumPy's strings of any length, which scikit-learn cannot take
        vector = vector.astype(object)
    if vector.ndim == 2 and vector.shape[1] == 1:
        vector = vector[:, 0]
    if vector.ndim != 1:
        raise TypeError(f"{name} must be 1-dimensional, or a single column; got {vector.shape}")
    if len(vector) != count:
        raise ValueError(f"Mismatch in number of cases: X has {count} and {name} has {len(vector)}")
    # In a list of strings, NumPy has already turned NaN into "nan".
    missing = pd.isna(np.array(values, object).ravel() if isinstance(values, list) else vector)
    if missing.any():
        raise ValueError(f"{name} is missing for case {missing.argmax()}")
    return vector


def as_labels(y: object, count: int) -> np.ndarray:
    # NumPy would turn the numbers in a list with text into text.
    is_mixed = isinstance(y, list) and len({isinstance(label, str) for label in y}) > 1
    labels = _one_for_each(np.array(y, object) if is_mixed else y, "y", count)
    if labels.dtype == object and not all(isinstance(label, str) for label in labels):
        if any(isinstance(label, str) for label in labels):
            raise TypeError("y mixes text and numbers; convert it with y.astype(str)")
        labels = np.array(labels.tolist())
    if labels.dtype.kind in "fc" and type_of_target(labels, "y") == "continuous":
        raise ValueError("y is continuous, but a classifier needs class labels; use a regressor")
    return labels


def _as_numbers(values: object, name: str, count: int) -> np.ndarray:
    vector = _one_for_each(values, name, count)
    if vector.dtype == object:
        vector = np.array(vector.tolist())
    if vector.dtype.kind not in "fiub":
        raise ValueError(f"{name} must hold real numbers, got {vector[:1].tolist()[0]!r}")
    if np.isinf(vector).any():
        raise ValueError(f"{name} is infinite for case {np.isinf(vector).argmax()}")
    return vector.astype(float)


def as_targets(y: object, count: int) -> np.ndarray:
    return _as_numbers(y, "y", count)


def as_weights(sample_weight: object, count: int) -> np.ndarray:
    weights = _as_numbers(sample_weight, "sample_weight", count)
    if weights.min() < 0:
        raise ValueError(f"sample_weight is negative for case {weights.argmin()}")
    if not weights.any():
        raise ValueError("sample_weight is zero for every case")
    return weights


def as_groups(groups: object, count: int) -> np.ndarray:
    """The groups, numbered from 0 in order of first appearance."""
    codes, names = pd.factorize(_one_for_each(groups, "groups", count))
    if len(names) < 2:
        raise ValueError("groups puts every case in one group, so none can be left out")
    return codes

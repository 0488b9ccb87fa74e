"""One ridge classifier on the similarities to reference cases under every member's distance.

A member is anything with ``_distances(X)``, the matrix from X to the references, or for
``X=None`` among them. It should be on the scale of the values, not of their squares.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax

from aeon_ene.base import progress
from aeon_ene.cases import Series, select
from aeon_ene.classification import ridge, rules
from aeon_ene.engine.memory import require_memory
from aeon_ene.measures.checks import integer

_QUERIES_AT_ONCE = 1024
_STRAY = 1.5  # nearest-neighbour distance over the median distance; real cases seldom pass 1.1


def check_references(max_references: int | None, cases: int, members: int) -> None:
    count = (
        cases
        if max_references is None
        else min(integer("max_references", max_references, 2), cases)
    )
    size = 8 * count * count * (3 * members + 5) + 4 * count * cases
    require_memory(
        size, f"stacking {cases:,} cases on {count:,} references", "lower max_references"
    )


def _without_self(distances: np.ndarray) -> np.ndarray:
    return np.where(np.eye(len(distances), dtype=bool), np.inf, np.minimum(distances, 1e30))


def _median_positive(distances: np.ndarray) -> float:
    usable = distances[(distances > 0) & (distances < np.inf)]
    return float(np.median(usable)) if usable.size else 1.0


def _similarities(members: Sequence[Any], scales: np.ndarray, X: Series) -> np.ndarray:
    """Of shape (cases, members × references)."""
    blocks = [
        m._distances(X) / -np.float64(scale) for m, scale in zip(members, scales, strict=True)
    ]
    return np.exp(np.hstack(blocks))


def _batches(count: int) -> list[np.ndarray]:
    return np.split(np.arange(count), range(_QUERIES_AT_ONCE, count, _QUERIES_AT_ONCE))


class Stack(NamedTuple):
    """Class scores are ``exp(−distances / scales) @ coefficients + intercepts``."""

    references: np.ndarray  # their indices in the training data
    labels: np.ndarray
    scales: np.ndarray
    coefficients: np.ndarray
    intercepts: np.ndarray
    sharpness: float
    penalty: float

    def probabilities(self, owner: Any, members: Sequence[Any], X: Series) -> np.ndarray:
        scores = [
            _similarities(members, self.scales, select(X, rows)) @ self.coefficients
            for rows in progress(owner, _batches(len(X)), "predict")
        ]
        return softmax((np.vstack(scores) + self.intercepts) * self.sharpness, axis=1)

    def influences(
        self, members: Sequence[Any], X: Series, classes: np.ndarray, count: int
    ) -> pd.DataFrame:
        """The references that add most to the score of each query's predicted class."""
        count, tables = min(integer("n_cases", count), len(self.references)), []
        for rows in _batches(len(X)):
            similarities = _similarities(members, self.scales, select(X, rows))
            predicted = (similarities @ self.coefficients + self.intercepts).argmax(axis=1)
            terms = (similarities * self.coefficients.T[predicted]).reshape(
                len(rows), len(members), -1
            )
            added = terms.sum(axis=1)
            top = np.argsort(-added, axis=1, kind="stable")[:, :count]
            columns = {
                "query": rows.repeat(count),
                "prediction": classes[predicted].repeat(count),
                "case": self.references[top].ravel(),
                "label": classes[self.labels[top]].ravel(),
                "contribution": np.take_along_axis(added, top, 1).ravel(),
            }
            tables.append(pd.DataFrame(columns))
        return pd.concat(tables, ignore_index=True)


def _project(owner: Any, features_of: Any, cases: np.ndarray, rank: int) -> tuple[Any, ...]:
    """The basis of more cases than there are references, its rotation, and the cases' mean."""
    features = np.empty((len(cases), rank), np.float64 if len(cases) <= 4 * rank else np.float32)
    for rows in progress(owner, _batches(len(cases)), "fit"):
        features[rows] = features_of(cases[rows])
    mean, batches = features.mean(axis=0, dtype=np.float64), ridge.row_batches(len(cases))
    gram = np.zeros((rank, rank))
    for rows in batches:
        centred = features[rows] - mean
        gram += centred.T @ centred
    rotation, spectrum = ridge.principal_axes(gram) if rank else (gram, np.zeros(0))
    vectors = features[:, : len(spectrum)]  # in place, since this is the one array that grows
    for rows in batches:
        vectors[rows] = (features[rows] - mean) @ (rotation / np.sqrt(spectrum))
    return ridge.Basis(vectors, spectrum), rotation, mean


def _strays(matrices: list[np.ndarray], y: np.ndarray) -> np.ndarray:
    """The references that most members find far from every other, unless a class has only those.

    Ridge regression would give the label of such a case to every query that is a little unusual.
    """
    isolation = [
        _without_self(matrix).min(axis=1) / _median_positive(matrix) for matrix in matrices
    ]
    stray = np.median(isolation, axis=0) > _STRAY
    return stray & np.isin(y, y[~stray])


def _reference_features(
    matrices: list[np.ndarray], kept: np.ndarray, y: np.ndarray, error_rates: Any
) -> tuple[np.ndarray, ...]:
    """Centred and weighted similarities, and the scales, centre, gains and errors behind them."""
    scales, errors = np.empty((2, len(matrices)))
    features = np.empty((kept.sum(), len(matrices), len(kept)))
    for m, matrix in enumerate(matrices):
        own = matrix[np.ix_(kept, kept)]
        scales[m] = _median_positive(own)
        errors[m] = np.mean(y[kept][_without_self(own).argmin(axis=1)] != y[kept])
        features[:, m] = np.exp(matrix[kept] / -scales[m]) * kept
    errors = errors if error_rates is None else error_rates
    centre = features.mean(axis=0)
    features -= centre
    norms = np.einsum("imj,imj->m", features, features) / len(features)
    gains = np.sqrt(rules.weights("stacked", errors) / np.where(norms > 1e-20, norms, np.inf))
    features *= gains[:, None]
    flat = features.reshape(len(features), -1)
    return flat, scales, centre.ravel(), gains.repeat(len(kept)), errors


def fit_stack(
    owner: Any,
    members: Sequence[Any],
    X: Series,
    y: np.ndarray,
    references: np.ndarray,
    error_rates: Any = None,
) -> tuple[Stack, np.ndarray, np.ndarray]:
    """The stack, the members' error rates, and every case's leave-one-out probabilities.

    The members hold the cases `references` of X. All of X but the strays trains the ridge. Past
    the references, features are projected on the span of theirs, so that time and memory grow
    linearly.
    """
    labels = y[references]
    matrices = [member._distances(None) for member in progress(owner, members, "distances")]
    stray = _strays(matrices, labels)
    features, scales, centre, gains, errors = _reference_features(
        matrices, ~stray, labels, error_rates
    )
    cases = np.delete(np.arange(len(y)), references[stray])
    basis = ridge.principal_axes(features @ features.T)
    if len(references) == len(y):
        fit = ridge.fit_ridge(basis, y[cases])
        coefficients, offset = gains[:, None] * (features.T @ (basis.vectors @ fit.dual)), 0.0
    else:
        axes = features.T @ (basis.vectors / np.sqrt(basis.spectrum))
        axes *= gains[:, None]
        del features, matrices

        def features_of(rows: np.ndarray) -> np.ndarray:
            return (_similarities(members, scales, select(X, rows)) - centre) @ axes

        basis, rotation, mean = _project(owner, features_of, cases, axes.shape[1])
        fit = ridge.fit_ridge(basis, y[cases])
        weights = rotation @ (np.sqrt(basis.spectrum)[:, None] * fit.dual)
        coefficients, offset = axes @ weights, mean @ weights
    intercepts = fit.prior - centre @ coefficients - offset
    stack = Stack(references, labels, scales, coefficients, intercepts, fit.sharpness, fit.penalty)
    left_out = np.empty((len(y), len(fit.prior)))
    left_out[cases] = softmax(fit.left_out * fit.sharpness, axis=1)
    if stray.any():
        left_out[references[stray]] = stack.probabilities(
            owner, members, select(X, references[stray])
        )
    return stack, errors, left_out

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
from aeon_ene.engine.jobs import require_memory
from aeon_ene.measures.catalogue import integer

_QUERIES_AT_ONCE = 1024


def check_references(max_references: int | None, cases: int, members: int) -> None:
    count = (
        cases
        if max_references is None
        else min(integer("max_references", max_references, 2), cases)
    )
    size = 8 * count * count * (2 * members + 5) + 4 * count * cases
    require_memory(
        size, f"stacking {cases:,} cases on {count:,} references", "lower max_references"
    )


def left_out_error(distances: np.ndarray, y: np.ndarray) -> float:
    """The error rate of 1-NN among the references."""
    others = np.where(np.eye(len(y), dtype=bool), np.inf, np.minimum(distances, 1e30))
    return float((y[others.argmin(axis=1)] != y).mean())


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


def _all_rows(
    owner: Any, features_of: Any, count: int, rank: int
) -> tuple[ridge.Basis, np.ndarray, np.ndarray]:  # fmt: skip
    """The basis of more cases than there are references, its rotation, and the cases' mean."""
    features = np.empty((count, rank), np.float64 if count <= 4 * rank else np.float32)
    for rows in progress(owner, _batches(count), "fit"):
        features[rows] = features_of(rows)
    mean, batches = features.mean(axis=0, dtype=np.float64), ridge.row_batches(count)
    gram = np.zeros((rank, rank))
    for rows in batches:
        centred = features[rows] - mean
        gram += centred.T @ centred
    rotation, spectrum = ridge.principal_axes(gram) if rank else (gram, np.zeros(0))
    vectors = features[:, : len(spectrum)]  # in place, since this is the one array that grows
    for rows in batches:
        vectors[rows] = (features[rows] - mean) @ (rotation / np.sqrt(spectrum))
    return ridge.Basis(vectors, spectrum), rotation, mean


def fit_stack(
    owner: Any, members: Sequence[Any], X: Series, y: np.ndarray, references: np.ndarray, error_rates: Any = None
) -> tuple[Stack, np.ndarray, np.ndarray]:  # fmt: skip
    """The stack, the members' error rates, and every case's leave-one-out probabilities.

    The members hold the cases `references` of X. All of X trains the ridge; past the references,
    its features are projected on the span of theirs, so that time and memory grow linearly.
    """
    size, scales, errors = len(references), np.empty(len(members)), np.empty(len(members))
    features = np.empty((size, len(members), size))
    for m, member in enumerate(progress(owner, members, "distances")):
        distances = member._distances(None).astype(np.float64)
        scales[m], errors[m] = _median_positive(distances), left_out_error(distances, y[references])
        np.exp(distances / -scales[m], out=features[:, m])
    errors = errors if error_rates is None else error_rates
    centre = features.mean(axis=0)
    features -= centre
    norms = np.einsum("imj,imj->m", features, features) / size
    gains = np.sqrt(
        rules.weights("stacked", errors) / np.where(norms > 1e-20, norms, np.inf)
    ).repeat(size)
    flat, centre = features.reshape(size, -1), centre.ravel()
    flat *= gains

    basis = ridge.principal_axes(flat @ flat.T)
    if size == len(y):
        fit = ridge.fit_ridge(basis, y)
        coefficients, offset = gains[:, None] * (flat.T @ (basis.vectors @ fit.dual)), 0.0
    else:
        axes = flat.T @ (basis.vectors / np.sqrt(basis.spectrum))
        axes *= gains[:, None]
        del features, flat

        def features_of(rows: np.ndarray) -> np.ndarray:
            return (_similarities(members, scales, select(X, rows)) - centre) @ axes

        basis, rotation, mean = _all_rows(owner, features_of, len(y), axes.shape[1])
        fit = ridge.fit_ridge(basis, y)
        weights = rotation @ (np.sqrt(basis.spectrum)[:, None] * fit.dual)
        coefficients, offset = axes @ weights, mean @ weights
    intercepts = fit.prior - centre @ coefficients - offset
    stack = Stack(
        references, y[references], scales, coefficients, intercepts, fit.sharpness, fit.penalty
    )
    return stack, errors, softmax(fit.left_out * fit.sharpness, axis=1)

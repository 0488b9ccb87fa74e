"""One ridge classifier on the similarity to each reference case, averaged over the members.

A member is anything with ``_distances(X)``, the matrix from X to the references, or for
``X=None`` among them. It should be on the scale of the values, not of their squares.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from aeon_ene.classification import rules
from aeon_ene.engine import require_memory
from aeon_ene.estimators.base import progress
from aeon_ene.estimators.cases import Series, select
from aeon_ene.measures.checks import integer
from aeon_ene.similarity import ridge

_QUERIES_AT_ONCE = 1024
_STRAY = 1.5  # nearest-neighbour distance over the median distance; real cases seldom pass 1.1


def check_references(max_references: int | None, cases: int, members: int) -> None:
    most = cases if max_references is None else integer("max_references", max_references, 2)
    count = min(most, cases)
    size = 8 * count * count * (members + 8) + 4 * count * cases
    what = f"stacking {cases:,} cases on {count:,} references"
    require_memory(size, what, "lower max_references")


def _without_self(distances: np.ndarray) -> np.ndarray:
    return np.where(np.eye(len(distances), dtype=bool), np.inf, np.minimum(distances, 1e30))


def _median_positive(distances: np.ndarray) -> float:
    usable = distances[(distances > 0) & (distances < np.inf)]
    return float(np.median(usable)) if usable.size else 1.0


def _similarity(distances: np.ndarray, scale: float) -> np.ndarray:
    """1 for equal cases, and 0.4 at the median distance."""
    return 1 / (1 + 1.5 * np.square(np.minimum(np.divide(distances, scale, dtype=float), 1e30)))


def _batches(count: int) -> list[np.ndarray]:
    return np.split(np.arange(count), range(_QUERIES_AT_ONCE, count, _QUERIES_AT_ONCE))


class Blend(NamedTuple):
    """From the members' distances to one similarity for each reference that is `kept`."""

    scales: np.ndarray
    gains: np.ndarray
    kept: np.ndarray

    def __call__(self, matrices: Iterable[np.ndarray]) -> np.ndarray:
        parts = zip(matrices, self.scales, self.gains, strict=True)
        total: Any = sum(gain * _similarity(d, scale) for d, scale, gain in parts)
        return total[:, self.kept]

    def of(self, members: Sequence[Any], X: Series, rows: np.ndarray) -> np.ndarray:
        batch = select(X, rows)
        return self(member._distances(batch) for member in members)


class Stack(NamedTuple):
    references: np.ndarray  # the indices in the training data of those that are kept
    labels: np.ndarray
    blend: Blend
    fit: ridge.Fit

    def probabilities(self, owner: Any, members: Sequence[Any], X: Series) -> np.ndarray:
        batches = progress(owner, _batches(len(X)), "predict")
        scores = [self.fit.scores(self.blend.of(members, X, rows)) for rows in batches]
        return self.fit.probabilities(np.vstack(scores))

    def influences(
        self, members: Sequence[Any], X: Series, classes: np.ndarray, count: int
    ) -> pd.DataFrame:
        """The references that add most to the score of each query's predicted class."""
        count, tables = min(integer("n_cases", count), len(self.references)), []
        for rows in _batches(len(X)):
            similarities = self.blend.of(members, X, rows)
            predicted = self.fit.scores(similarities).argmax(axis=1)
            added = similarities * self.fit.coefficients.T[predicted]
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


def _strays(matrices: list[np.ndarray], y: np.ndarray) -> np.ndarray:
    """The references that most members find far from every other, unless a class has only those.

    Ridge regression would give the label of such a case to every query that is a little unusual.
    """
    isolation = [
        _without_self(matrix).min(axis=1) / _median_positive(matrix) for matrix in matrices
    ]
    stray = np.median(isolation, axis=0) > _STRAY
    return stray & np.isin(y, y[~stray])


def _fit_blend(matrices: list[np.ndarray], y: np.ndarray, errors: Any) -> tuple[Blend, np.ndarray]:
    """The blend, and the members' error rates; these are by leave-one-out unless they are given."""
    kept = ~_strays(matrices, y)
    scales, contrasts, own_errors = np.empty((3, len(matrices)))
    for m, matrix in enumerate(matrices):
        own = matrix[np.ix_(kept, kept)]
        scales[m] = _median_positive(own)
        contrasts[m] = 1 - _similarity(own, scales[m]).mean()
        own_errors[m] = np.mean(y[kept][_without_self(own).argmin(axis=1)] != y[kept])
    errors = own_errors if errors is None else errors
    gains = rules.weights("stacked", errors) / np.where(contrasts > 0, contrasts, np.inf)
    return Blend(scales, gains, kept), errors


def fit_stack(
    owner: Any,
    members: Sequence[Any],
    X: Series,
    y: np.ndarray,
    references: np.ndarray,
    error_rates: Any = None,
) -> tuple[Stack, np.ndarray, np.ndarray]:
    """The stack, the members' error rates, and every case's leave-one-out probabilities.

    The members hold the cases `references` of X. All of X but the strays trains the ridge.
    """
    matrices = [member._distances(None) for member in progress(owner, members, "distances")]
    blend, errors = _fit_blend(matrices, y[references], error_rates)
    kept, strays = references[blend.kept], references[~blend.kept]
    others = np.delete(np.arange(len(y)), references)
    cases = np.concatenate([kept, others])
    many = len(cases) > 4 * len(kept)
    features = np.empty((len(cases), len(kept)), np.float32 if many else np.float64)
    features[: len(kept)] = blend(matrices)[blend.kept]
    del matrices
    for rows in progress(owner, _batches(len(others)), "fit") if len(others) else ():
        features[len(kept) + rows] = blend.of(members, X, others[rows])
    fit, scores = ridge.fit_ridge(features, y[cases])
    stack, left_out = Stack(kept, y[kept], blend, fit), np.empty((len(y), scores.shape[1]))
    left_out[cases] = fit.probabilities(scores)
    if len(strays):
        left_out[strays] = stack.probabilities(owner, members, select(X, strays))
    return stack, errors, left_out

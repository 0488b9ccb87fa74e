"""A ridge classifier, tuned and calibrated by closed-form leave-one-out."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

PENALTIES = np.logspace(-4, 1, 11)  # for features whose rows have a mean squared norm of 1
_ROWS_AT_ONCE = 4096
_UNTESTED_PENALTY, _UNTESTED_SHARPNESS = 1e-2, 5.0


class Basis(NamedTuple):
    """Centred features as left singular vectors, and the squares of their singular values."""

    vectors: np.ndarray
    spectrum: np.ndarray


def principal_axes(gram: np.ndarray) -> Basis:
    """The eigenvectors and eigenvalues of a Gram matrix, but for those that are rounding error."""
    spectrum, vectors = np.linalg.eigh(gram)
    kept = spectrum > 1e-9 * max(spectrum[-1], 1e-3)
    return Basis(vectors[:, kept], spectrum[kept])


def row_batches(count: int) -> list[slice]:
    return [slice(first, first + _ROWS_AT_ONCE) for first in range(0, count, _ROWS_AT_ONCE)]


def _left_out_scores(
    basis: Basis, targets: np.ndarray, projected: np.ndarray, penalty: float
) -> np.ndarray:
    shrink, scores = basis.spectrum / (basis.spectrum + penalty), np.empty_like(targets)
    prior = targets.mean(axis=0)
    for rows in row_batches(len(targets)):
        vectors = basis.vectors[rows].astype(np.float64, copy=False)
        leverage = np.einsum("ij,ij,j->i", vectors, vectors, shrink) + 1 / len(targets)
        residuals = targets[rows] - prior - vectors @ (shrink[:, None] * projected)
        scores[rows] = targets[rows] - residuals / (1 - leverage[:, None])
    return scores


def _sharpness(scores: np.ndarray, targets: np.ndarray) -> float:
    """The factor on scores that gives the softmax the least log loss.

    As in Platt's method, the targets keep a little doubt; else perfect scores would give certainty.
    """
    doubt = 1 / (len(targets) + 2)
    softened = targets * (1 - doubt) + (1 - targets) * doubt / (targets.shape[1] - 1)

    def loss(exponent: float) -> float:
        return -float((softened * log_softmax(scores * np.exp(exponent), axis=1)).sum())

    return float(np.exp(minimize_scalar(loss, bounds=(-2, 7), options={"xatol": 1e-7}).x))


class Fit(NamedTuple):
    dual: np.ndarray  # Uᵀ(targets) / (spectrum + penalty), for each class
    prior: np.ndarray
    penalty: float
    sharpness: float
    left_out: np.ndarray  # each case's scores from a fit without it


def fit_ridge(basis: Basis, y: np.ndarray) -> Fit:
    """Regress one-hot targets, with an intercept and the penalty of least leave-one-out error.

    The only case of a class is always wrong when it is left out, so it does not judge.
    """
    targets = np.eye(y.max() + 1)[y]
    prior, judges = targets.mean(axis=0), np.bincount(y)[y] > 1
    projected = sum(basis.vectors[rows].T @ (targets[rows] - prior) for rows in row_batches(len(y)))

    def error(penalty: float) -> float:
        scores = _left_out_scores(basis, targets, np.asarray(projected), penalty)
        return float(np.square(scores - targets)[judges].sum())

    penalty = float(min(PENALTIES, key=error)) if judges.any() else _UNTESTED_PENALTY
    scores = _left_out_scores(basis, targets, np.asarray(projected), penalty)
    sharpness = _sharpness(scores[judges], targets[judges]) if judges.any() else _UNTESTED_SHARPNESS
    return Fit(projected / (basis.spectrum + penalty)[:, None], prior, penalty, sharpness, scores)

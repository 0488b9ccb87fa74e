"""A ridge classifier on similarities, tuned and calibrated by closed-form leave-one-out.

Plain ridge keeps a direction of singular value s in the proportion s² / (s² + penalty). A matrix
of similarities is a kernel already, so squaring it would drown the fine directions; here the
proportion is s / (s + penalty). That is kernel ridge for a matrix that need be neither symmetric,
square nor positive definite.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

PENALTIES = np.logspace(-4, 1, 11)  # for strengths that sum to the number of cases
FAINT = 1e-4  # of the mean s²; directions below it are mostly noise, and fade as in plain ridge
_ROWS_AT_ONCE = 4096
_UNTESTED_PENALTY, _UNTESTED_SHARPNESS = 1e-2, 5.0


class Fit(NamedTuple):
    coefficients: np.ndarray
    intercepts: np.ndarray
    sharpness: float
    penalty: float

    def scores(self, features: np.ndarray) -> np.ndarray:
        return features @ self.coefficients + self.intercepts

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return softmax(scores * self.sharpness, axis=1)


def _row_batches(count: int) -> list[slice]:
    return [slice(first, first + _ROWS_AT_ONCE) for first in range(0, count, _ROWS_AT_ONCE)]


def _decompose(features: np.ndarray, mean: np.ndarray) -> tuple[np.ndarray, ...]:
    """The left singular vectors of the centred features, the map to them, and each strength.

    The vectors overwrite `features`, which is the one array that grows with the cases.
    """
    batches, gram = _row_batches(len(features)), np.zeros((len(mean), len(mean)))
    for rows in batches:
        centred = features[rows] - mean
        gram += centred.T @ centred
    squares, axes = np.linalg.eigh(gram)
    kept = squares > 1e-9 * max(squares[-1], 1e-3)  # the rest are rounding error
    squares, axes = squares[kept], axes[:, kept] / np.sqrt(squares[kept])
    vectors = features[:, : len(squares)]
    for rows in batches:
        vectors[rows] = (features[rows] - mean) @ axes
    strengths = squares / np.sqrt(squares + FAINT * squares.sum() / len(mean))
    return vectors, axes, strengths * len(features) / (strengths.sum() or 1)


def _left_out_scores(
    vectors: np.ndarray, targets: np.ndarray, projected: np.ndarray, kept: np.ndarray
) -> np.ndarray:
    scores, prior = np.empty_like(targets), targets.mean(axis=0)
    for rows in _row_batches(len(targets)):
        part = vectors[rows].astype(np.float64, copy=False)
        leverage = np.einsum("ij,ij,j->i", part, part, kept) + 1 / len(targets)
        residuals = targets[rows] - prior - part @ (kept[:, None] * projected)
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


def fit_ridge(features: np.ndarray, y: np.ndarray) -> tuple[Fit, np.ndarray]:
    """The fit of least leave-one-out error, and each case's scores from a fit without it.

    The only case of a class is always wrong when it is left out, so it does not judge.
    `features` is used up.
    """
    targets, mean = np.eye(y.max() + 1)[y], features.mean(axis=0, dtype=np.float64)
    prior, judges = targets.mean(axis=0), np.bincount(y)[y] > 1
    vectors, axes, strengths = _decompose(features, mean)
    projected = np.sum([vectors[r].T @ (targets[r] - prior) for r in _row_batches(len(y))], axis=0)

    def left_out(penalty: float) -> np.ndarray:
        return _left_out_scores(vectors, targets, projected, strengths / (strengths + penalty))

    def error(penalty: float) -> float:
        return float(np.square(left_out(penalty) - targets)[judges].sum())

    penalty = float(min(PENALTIES, key=error)) if judges.any() else _UNTESTED_PENALTY
    scores = left_out(penalty)
    sharpness = _sharpness(scores[judges], targets[judges]) if judges.any() else _UNTESTED_SHARPNESS
    coefficients = axes @ (projected * (strengths / (strengths + penalty))[:, None])
    return Fit(coefficients, prior - mean @ coefficients, sharpness, penalty), scores

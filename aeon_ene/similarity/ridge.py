"""Kernel ridge regression, with its left-out scores in closed form.

The fit is a combination of the similarities to the references. If only some of the cases are
references, this is Nyström's method. There is no intercept: the similarities have a large constant
part that does its work, and with one, a single wild case would label every unusual query.
"""

from typing import NamedTuple

import numpy as np
from sklearn.utils import gen_batches

from aeon_ene.similarity.supervision import Supervision

PENALTIES = np.logspace(-4.5, 1, 12)  # for a kernel whose diagonal is about 1 above its mean
_UNTESTED_PENALTY = 1e-2
_FAINTEST = 1e-6  # eigenvalue that is kept; an elastic measure also gives negative ones
_ROWS_AT_ONCE = 2048
_MOST_JUDGES = 4096  # about; more would seldom choose another penalty


def groups_by_size(groups: np.ndarray) -> list[np.ndarray]:
    """The cases of each group as a row, in one array for each size of group."""
    order = np.argsort(groups, kind="stable")
    sizes = np.bincount(groups)[groups[order]]
    return [order[sizes == size].reshape(-1, size) for size in np.unique(sizes)]


def spectrum(kernel: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues that are clearly positive, and their eigenvectors."""
    values, vectors = np.linalg.eigh(kernel.astype(float, copy=False))
    first = np.searchsorted(values, _FAINTEST)
    return values[first:], vectors[:, first:]


class Ridge:
    """The fits for every penalty, from one decomposition.

    `similarities` has a row for each case and a column for each of the `references`. The columns
    of ``similarities @ axes`` are orthonormal under the weights, and a penalty p keeps each in the
    proportion strength / (strength + p).
    """

    def __init__(self, similarities: np.ndarray, references: np.ndarray, known: Supervision):
        self.similarities, self.known = similarities, known
        self.strengths, vectors = spectrum(similarities[references])
        self.axes = vectors / self.strengths
        if len(references) < len(similarities) or np.ptp(known.weights) > 0:
            self._turn_to_all_cases(vectors / np.sqrt(self.strengths))
        weighted = known.targets * known.weights[:, None]
        moments = sum(similarities[rows].T @ weighted[rows] for rows in self._batches())
        self.projected = self.axes.T @ moments

    def _batches(self) -> list[slice]:
        return list(gen_batches(len(self.similarities), _ROWS_AT_ONCE))

    def _turn_to_all_cases(self, to_features: np.ndarray) -> None:
        """Decompose the Gram matrix of the features. The mean row is kept apart for precision."""
        weights, size = self.known.weights, len(to_features)
        mean = sum(weights[rows] @ self.similarities[rows] for rows in self._batches())
        mean, gram = mean / weights.sum(), np.zeros((size, size))
        for rows in self._batches():
            centred = self.similarities[rows] - mean
            centred *= np.sqrt(weights[rows, None])
            gram += centred.T @ centred
        centre = mean @ to_features
        gram = to_features.T @ gram @ to_features + weights.sum() * np.outer(centre, centre)
        self.strengths, vectors = spectrum(gram)
        self.axes = to_features @ (vectors / np.sqrt(self.strengths))

    def coefficients(self, penalty: float) -> np.ndarray:
        """A row for each output, with a coefficient for each reference."""
        return (self.projected.T * (self.strengths / (self.strengths + penalty))) @ self.axes.T

    def _without_groups(self, cases: np.ndarray, penalties: np.ndarray) -> np.ndarray:
        """The left-out scores of groups of one size, as (penalties, groups, size, outputs)."""
        vectors = (self.similarities[cases.ravel()] @ self.axes).reshape(*cases.shape, -1)
        targets, weights = self.known.targets[cases], self.known.weights[cases][:, None]
        kept = self.strengths / (self.strengths + penalties[:, None])
        flat = vectors.reshape(cases.size, -1)
        fitted = (flat @ (kept[:, :, None] * self.projected)).reshape(len(kept), *targets.shape)
        if cases.shape[1] == 1:
            leverages = kept @ np.square(flat).T * weights.ravel()
            return targets - (targets - fitted) / (1 - leverages)[:, :, None, None]
        weighted = vectors.transpose(0, 2, 1) * weights
        if cases.shape[1] <= len(self.strengths):
            identity = np.eye(cases.shape[1])
            errors = [
                np.linalg.solve(identity - vectors * shares @ weighted, residuals)
                for shares, residuals in zip(kept, targets - fitted, strict=True)
            ]
            return targets - np.array(errors)
        # A group with more cases than there are directions is quicker to take out and refit.
        gram, moments = weighted @ vectors, self.projected - weighted @ targets
        return np.array([vectors @ np.linalg.solve(np.diag(1 / s) - gram, moments) for s in kept])

    def left_out(self, cases: np.ndarray, penalties: np.ndarray) -> np.ndarray:
        """The scores of `cases`, which are whole groups, each from a fit without its group."""
        scores = np.empty((len(penalties), len(cases), self.known.targets.shape[1]))
        for alike in groups_by_size(self.known.groups[cases]):
            for part in gen_batches(len(alike), max(_ROWS_AT_ONCE // alike.shape[1], 1)):
                scores[:, alike[part]] = self._without_groups(cases[alike[part]], penalties)
        return scores


class Tuned(NamedTuple):
    """The best penalty, and what the cases that judged it scored when left out."""

    penalty: float
    judges: Supervision
    scores: np.ndarray


def tune(ridge: Ridge) -> Tuned:
    """Choose the penalty of least left-out squared error, on the groups of a balanced sample."""
    known, judges = ridge.known, ridge.known.judges()
    if not judges.any():
        return Tuned(_UNTESTED_PENALTY, known.take(judges), known.targets[judges])
    size = max(_MOST_JUDGES * (known.groups.max() + 1) // len(judges), 8)
    candidates = known._replace(weights=known.weights * judges)
    if len(judges) <= _MOST_JUDGES:
        size = len(judges)
    drawn = known.groups[candidates.balanced(size, np.random.RandomState(0))]
    cases = np.flatnonzero(np.isin(known.groups, drawn))
    scores = ridge.left_out(cases, PENALTIES)[:, judges[cases]]
    sample = known.take(cases[judges[cases]])
    # Each class gets back the weight that it has among all cases.
    whole = np.bincount(known.strata, known.weights)[sample.strata]
    weights = sample.weights * whole / np.bincount(sample.strata, sample.weights)[sample.strata]
    best = (np.square(scores - sample.targets).sum(axis=2) @ weights).argmin()
    sample = sample._replace(weights=weights / weights.mean())
    return Tuned(float(PENALTIES[best]), sample, scores[best])

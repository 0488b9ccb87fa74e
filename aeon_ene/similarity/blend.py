"""From the members' squared distances to one similarity.

A member's similarity is 1 / (1 + narrowness × d² / unit). With little narrowness it is nearly
linear in d², which finds classes that differ in small ways behind a few large nuisances.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri
from scipy.optimize import nnls

from aeon_ene.similarity.kernels.blending import add_member
from aeon_ene.similarity.ridge import groups_by_size
from aeon_ene.similarity.supervision import Supervision

# The narrowness and the penalty that each member's own ridge is tried with.
Trials = Sequence[tuple[float, float]]
FOR_CLASSES: Trials = (0.5, 0.1), (0.05, 1e-3)
FOR_VALUES: Trials = *FOR_CLASSES, (3.0, 0.3), (0.005, 1e-5)
# A nearly linear kernel of an elastic measure is far from positive definite.
FOR_ELASTIC_MEMBERS: Trials = (2.0, 0.03), (8.0, 0.1), (0.5, 0.01)

_POWER = 4  # of the share of the targets' variance that a member explains, in its weight
_LUCK = 8.0  # over the number of groups, the share that the best member may explain by chance
_UNSUPERVISED_NARROWNESS = 1.0


class Blend(NamedTuple):
    """An entry for each member."""

    units: np.ndarray
    narrowness: np.ndarray
    gains: np.ndarray

    def __call__(self, matrices: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """The similarities, and the remoteness: the sum of d² / unit, with no weights."""
        totals = None
        for squares, member in zip(matrices, np.array(self).T.tolist(), strict=True):
            if totals is None:
                totals = np.zeros((2, *squares.shape))
                similarities, remoteness = totals.reshape(2, -1)
            add_member(squares.ravel(), *member, similarities, remoteness)
        assert totals is not None
        return totals[0], totals[1]


class Merits(NamedTuple):
    """How each member did alone."""

    weights: np.ndarray  # they sum to 1
    errors: np.ndarray  # the error rate, or for values the root mean squared error


class _Trial(NamedTuple):
    """One member's own ridge."""

    unit: float
    narrowness: float
    gain: float
    error: float
    scores: np.ndarray  # left out, and centred


def _unit(squares: np.ndarray) -> float:
    """The median of those that are positive and finite."""
    usable = squares[(squares > 0) & (squares < np.inf)]
    return float(np.partition(usable, usable.size // 2)[usable.size // 2]) if usable.size else 1.0


def _kernel(squares: np.ndarray, unit: float, narrowness: float) -> tuple[np.ndarray, float]:
    """One member's similarities, times the gain that puts a case 1 above the mean; and the gain."""
    similarities = Blend(*np.array([[unit], [narrowness], [1.0]]))([squares])[0]
    contrast = 1 - similarities.mean()
    gain = 1 / contrast if contrast > 1e-9 else 1.0
    similarities *= gain
    return similarities, gain


def _left_out(
    kernel: np.ndarray, penalty: float, targets: np.ndarray, groups: list[np.ndarray]
) -> np.ndarray:
    """The scores of kernel ridge for each case, without its group.

    For one penalty Cholesky's factor is several times quicker than the eigenvectors. An elastic
    measure's kernel need not be positive definite, and then the penalty grows until it is.
    """
    while True:
        penalised = kernel.copy()
        penalised.flat[:: len(kernel) + 1] += penalty
        factor, failed = dpotrf(penalised.T, overwrite_a=True)
        if not failed:
            break
        penalty *= 5
    root = dtrtri(factor, overwrite_c=True)[0]  # the inverse is root @ root.T
    coefficients, scores = root @ (root.T @ targets), targets.copy()
    for cases in groups:
        rows = root[cases]
        scores[cases] -= np.linalg.solve(rows @ rows.transpose(0, 2, 1), coefficients[cases])
    return scores


def _centred(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """As one vector, such that dot products are weighted covariances."""
    return ((values - weights @ values) * np.sqrt(weights)[:, None]).ravel()


def _explained(scores: np.ndarray, targets: np.ndarray) -> float:
    """The squared correlation of centred vectors, or 0 if it is negative."""
    return float(max(scores @ targets, 0) ** 2 / ((scores @ scores) * (targets @ targets) + 1e-300))


def _weights(scores: np.ndarray, targets: np.ndarray, cases: int) -> np.ndarray:
    """Half by what each member explains alone, and half by what it adds to the others.

    The second half is a non-negative regression of the targets on the members' scores. Its
    coefficients are small where no member explains much.
    """
    explained = np.array([_explained(own, targets) for own in scores])
    alone = (explained + _LUCK / cases) ** _POWER
    alone /= alone.sum()
    pull = np.sqrt(targets @ targets / cases) * np.eye(len(scores))  # toward the first half
    added = nnls(np.vstack([scores.T, pull]), np.append(targets, pull @ alone))[0]
    return (alone + added) / (1 + added.sum())


def _error(scores: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> float:
    if targets.shape[1] == 1:
        return float(np.sqrt(weights @ np.square(scores - targets)[:, 0]))
    return float(weights @ (scores.argmax(axis=1) != targets.argmax(axis=1)))


def _small(matrices: Sequence[np.ndarray], sample: np.ndarray) -> Iterable[np.ndarray]:
    if len(sample) == len(matrices[0]):
        return matrices
    return (matrix.take(sample, axis=0).take(sample, axis=1) for matrix in matrices)


def fit_blend(
    matrices: Sequence[np.ndarray], known: Supervision, settings: Trials
) -> tuple[Blend, Merits]:
    """Choose each member's narrowness and weight by its own ridge, on a sample of the references.

    The unit is a distance between classes, so that one large, tight class cannot set it.
    """
    sample = known.small_sample(np.random.RandomState(0))
    known = known.take(sample)
    judges, groups = known.judges(), groups_by_size(known.groups)
    tested = judges.any()
    if not tested:
        judges = ~judges
    # The sample has already evened out the classes.
    class_means = np.bincount(known.strata, known.weights) / np.bincount(known.strata).clip(1)
    shares = (known.weights / class_means[known.strata])[judges]
    shares, targets = shares / shares.sum(), known.targets[judges]
    truth = _centred(targets, shares)
    kinds = known.strata if np.ptp(known.strata) else np.arange(len(sample))
    apart = np.flatnonzero(kinds[:, None] < kinds)
    best = []
    for squares in _small(matrices, sample):
        unit, trials = _unit(squares.take(apart)), []
        for narrowness, penalty in settings if tested else settings[:1]:
            kernel, gain = _kernel(squares, unit, narrowness)
            scores = _left_out(kernel, penalty, known.targets, groups)[judges]
            error = _error(scores, targets, shares)
            trials.append(_Trial(unit, narrowness, gain, error, _centred(scores, shares)))
        best.append(max(trials, key=lambda trial: _explained(trial.scores, truth)))
    units, narrownesses, gains, errors, centred = map(np.array, zip(*best, strict=True))
    weights = np.full(len(best), 1 / len(best))
    if tested:
        weights = _weights(centred, truth, sum(map(len, groups)))
    return Blend(units, narrownesses, gains * weights), Merits(weights, errors)


def even_blend(matrices: Sequence[np.ndarray], sample: np.ndarray) -> Blend:
    """Without targets, every member counts the same. Units come from a sample of the references."""
    rows = []
    for squares in _small(matrices, sample):
        unit = _unit(squares)
        gain = _kernel(squares, unit, _UNSUPERVISED_NARROWNESS)[1]
        rows.append((unit, _UNSUPERVISED_NARROWNESS, gain / len(matrices)))
    return Blend(*np.array(rows).T.copy())

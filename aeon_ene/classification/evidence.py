"""Weighted Dempster-Shafer fusion, after Song, Wang and Wang.

A *mass* array has a row for each case, a column for each class, and a last column for the whole
frame Θ, which is the mass that a source leaves uncommitted. Each row sums to 1.
"""

from collections.abc import Iterable

import numpy as np

PAPER_LEAST_ACCURACY = 0.5
PAPER_LEAST_MASS = 0.1
# Every source keeps this much on Θ. Two certain sources that disagree then split the belief,
# where Dempster's rule would divide by zero.
_DOUBT = 1e-9


def credible(accuracies: np.ndarray, chance: float, paper: bool = False) -> np.ndarray:
    """The sources to keep: those above chance, or the paper's 50%; failing that, the best."""
    kept = accuracies >= PAPER_LEAST_ACCURACY if paper else accuracies > chance + 1e-12
    return np.flatnonzero(kept) if kept.any() else np.array([accuracies.argmax()])


def discounted(probabilities: np.ndarray, accuracy: float) -> np.ndarray:
    """A source commits as much of its mass as it is accurate, in its own proportions."""
    committed = max(accuracy, _DOUBT)  # a source that is kept with no accuracy still decides
    return np.column_stack([committed * probabilities, np.full(len(probabilities), 1 - committed)])


def ranked(ranking: np.ndarray, accuracy: float) -> np.ndarray:
    """The paper's masses for classes ranked from the predicted one down.

    The first gets accuracy², each next one half of what is left, and the last the remainder.
    """
    count = ranking.shape[1]
    halves = 0.5 ** np.minimum(np.arange(1, count), count - 2)
    masses = np.zeros((len(ranking), count + 1))
    np.put_along_axis(masses, ranking, np.append(accuracy**2, (1 - accuracy**2) * halves), axis=1)
    return masses


def without_small(masses: np.ndarray) -> np.ndarray:
    """The paper's second conflict rule: small masses move to Θ."""
    kept = np.where(masses[:, :-1] < PAPER_LEAST_MASS, 0, masses[:, :-1])
    return np.column_stack([kept, 1 - kept.sum(axis=1)])


def fuse(sources: Iterable[np.ndarray]) -> np.ndarray:
    """Dempster's rule.

    With only single classes and Θ, a class ends up with Π(m(class) + m(Θ)) − Π m(Θ). The
    products are taken as sums of logarithms, so hundreds of sources do not underflow.
    """
    support = sum(np.log1p(m[:, :-1] / np.maximum(m[:, -1:], _DOUBT)) for m in sources)
    peak = np.max(support, axis=1, keepdims=True)
    masses = np.column_stack([np.exp(support - peak) * -np.expm1(-support), np.exp(-peak)])
    return masses / masses.sum(axis=1, keepdims=True)


def belief(masses: np.ndarray) -> np.ndarray:
    """The mass that is committed to each class."""
    return masses[:, :-1]


def plausibility(masses: np.ndarray) -> np.ndarray:
    """The mass that is not committed against each class."""
    return masses[:, :-1] + masses[:, -1:]


def pignistic(masses: np.ndarray) -> np.ndarray:
    """Class probabilities: Θ is shared equally."""
    return masses[:, :-1] + masses[:, -1:] / (masses.shape[1] - 1)

"""A support vector machine that libSVM has trained, held as plain arrays."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from sklearn.svm import SVC


class Machine(NamedTuple):
    """One decision for each pair of classes, positive for the first of the two."""

    support: np.ndarray  # training cases, grouped by class
    counts: np.ndarray  # of support vectors in each class
    coefficients: np.ndarray  # in libSVM's layout
    intercepts: np.ndarray

    @classmethod
    def train(
        cls, gram: np.ndarray, y: np.ndarray, C: float, class_weight: object = None
    ) -> "Machine":
        svc = SVC(C=C, kernel="precomputed", class_weight=class_weight).fit(gram, y)
        sign = -1 if len(svc.classes_) == 2 else 1  # scikit-learn flips libSVM's sign for two
        return cls(svc.support_, svc.n_support_, sign * svc.dual_coef_, sign * svc.intercept_)

    def scores(self, kernel: np.ndarray) -> np.ndarray:
        """From the kernel against the support vectors, each class's wins.

        Margins add less than a third of a win, so they only break ties.
        """
        edges, classes = np.append(0, np.cumsum(self.counts)), len(self.counts)
        parts = [kernel[:, a:b] @ self.coefficients[:, a:b].T for a, b in zip(edges, edges[1:])]
        wins, margins = np.zeros((2, len(kernel), classes))
        for (i, j), intercept in zip(combinations(range(classes), 2), self.intercepts, strict=True):
            decision = parts[i][:, j - 1] + parts[j][:, i] + intercept
            wins[:, i] += decision > 0
            wins[:, j] += decision <= 0
            margins[:, i] += decision
            margins[:, j] -= decision
        return wins + margins / (3 * (np.abs(margins) + 1)) if classes > 2 else margins

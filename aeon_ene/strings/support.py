"""Predict with scikit-learn's support vector machine from a kernel on its support vectors alone."""

from dataclasses import dataclass

import numpy as np
from sklearn.svm import SVC

from aeon_ene.engine import cached_attribute
from aeon_ene.measures.checks import number
from aeon_ene.strings.kernels import Kernel, make_kernel

QUERIES_AT_ONCE = 2048


@dataclass
class SupportKernel:
    """A kernel against fixed strings, made ready on first use."""

    name: str
    strings: list[str]
    order: int
    decay: float | None

    @cached_attribute
    def _ready(self) -> Kernel:
        return make_kernel(self.name, self.strings, self.order, self.decay)

    def __call__(self, queries: list[str], n_jobs: int | None) -> np.ndarray:
        return self._ready(queries, n_jobs)


def check_penalty(C: float) -> None:
    if number("C", C, 0) == 0:
        raise ValueError("C must be above 0")


def class_scores(svc: SVC, support_kernel: np.ndarray) -> np.ndarray:
    """A score for each class, from the kernel of the queries against the support vectors."""
    kernel = np.zeros((len(support_kernel), svc.n_features_in_))  # libSVM reads no other column
    kernel[:, svc.support_] = support_kernel
    scores = svc.decision_function(kernel)
    return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores

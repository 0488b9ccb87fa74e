"""Predict with scikit-learn's support vector machine from a kernel on its support vectors alone."""

from dataclasses import dataclass, fields

import numpy as np
from sklearn.svm import SVC

from aeon_ene.engine import cached_attribute
from aeon_ene.measures.checks import number
from aeon_ene.strings.kernels import Kernel, make_kernel

QUERIES_AT_ONCE = 2048


@dataclass
class _Record:
    def __getstate__(self) -> dict[str, object]:
        """The fields alone. aeon checks that predicting leaves the state of a model as it was."""
        return {field.name: getattr(self, field.name) for field in fields(self)}


@dataclass
class SupportKernel(_Record):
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


@dataclass
class Machine(_Record):
    """What libSVM has learnt, as arrays, so that a stored model does not depend on scikit-learn's.

    There is one decision for each pair of classes, positive for the first of the two.
    """

    support: np.ndarray  # training cases, grouped by class
    counts: np.ndarray  # of support vectors in each class
    coefficients: np.ndarray  # in libSVM's layout
    intercepts: np.ndarray

    @classmethod
    def of(cls, svc: SVC) -> "Machine":
        sign = -1 if len(svc.classes_) == 2 else 1  # scikit-learn flips libSVM's sign for two
        return cls(svc.support_, svc.n_support_, sign * svc.dual_coef_, sign * svc.intercept_)

    @cached_attribute
    def _svc(self) -> SVC:
        """An SVC whose training cases are the support vectors.

        scikit-learn has no constructor for a solution, so it replaces that of a token fit.
        """
        classes, size = np.arange(len(self.counts)).repeat(2), len(self.support)
        svc = SVC(kernel="precomputed").fit(np.eye(len(classes)), classes)
        svc.support_, svc._n_support = np.arange(size, dtype=np.int32), self.counts
        svc._dual_coef_, svc._intercept_ = np.ascontiguousarray(self.coefficients), self.intercepts
        if len(self.counts) > 2:  # libSVM gives the vote of a zero decision to the second class
            svc._intercept_ = np.nextafter(self.intercepts, -np.inf)
        svc.shape_fit_, svc.n_features_in_ = (size, size), size
        return svc

    def scores(self, kernel: np.ndarray) -> np.ndarray:
        """A score for each class, from the kernel of the queries against the support vectors."""
        scores = self._svc.decision_function(kernel)
        return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores

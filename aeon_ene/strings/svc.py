"""A scikit-learn classifier of plain strings."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from aeon_ene.estimators.base import Versioned
from aeon_ene.measures.checks import integer, number
from aeon_ene.strings.kernels import Kernel, as_strings, make_kernel, require_gram
from aeon_ene.strings.machine import Machine

QUERIES_AT_ONCE = 2048
_EDIT_LETTERS = 300


def check_penalty(C: Any) -> None:
    if number("C", C, 0) == 0:
        raise ValueError("C must be above 0")


class SupportKernel:
    """A kernel against fixed strings, made ready on first use. A pickle holds only its recipe."""

    def __init__(self, name: str, strings: list[str], order: int, decay: float | None):
        self.recipe = name, strings, order, decay
        self._kernel: Kernel | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return SupportKernel, self.recipe

    def __call__(self, queries: list[str], n_jobs: Any) -> np.ndarray:
        kernel = self._kernel = self._kernel or make_kernel(*self.recipe)
        return kernel(queries, n_jobs)


class StringKernelSVC(Versioned, ClassifierMixin, BaseEstimator):
    """libSVM with a string kernel. Prediction evaluates it against the support vectors only.

    Parameters
    ----------
    kernel : {"ngram", "subsequence", "words", "edit"}, default="ngram"
        See the functions of `aeon_ene.strings`.
    order : int, default=4
        The letters in an n-gram or a subsequence.
    decay : float, optional
        λ. By default 0.5 for "subsequence", and one over the mean training distance for "edit".
    C : float, default=10.0
    class_weight : dict or "balanced", optional
    max_length : int, None or "auto", default="auto"
        Read only this many letters of each string. "auto" reads whole strings, but only 300
        letters for "edit": between longer texts that distance mostly measures their lengths.
    n_jobs : int, default=1
        Threads for "subsequence" and "edit"; -1 uses every core.

    Attributes
    ----------
    classes_ : ndarray
    support_ : ndarray
        The training strings that are support vectors, by index.
    support_vectors_ : list of str

    Examples
    --------
    >>> texts = ["wheat and corn", "corn harvest", "crude oil", "oil price"]
    >>> svc = StringKernelSVC("words").fit(texts, ["grain", "grain", "energy", "energy"])
    >>> svc.predict(["oil barrel"]).tolist()
    ['energy']
    """

    def __init__(
        self,
        kernel: str = "ngram",
        order: int = 4,
        decay: float | None = None,
        C: float = 10.0,
        class_weight: Any = None,
        max_length: int | str | None = "auto",
        n_jobs: int | None = 1,
    ):
        self.kernel = kernel
        self.order = order
        self.decay = decay
        self.C = C
        self.class_weight = class_weight
        self.max_length = max_length
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array = True, True
        tags.input_tags.two_d_array = False
        return tags

    def _letters_read(self) -> int | None:
        if self.max_length == "auto":
            return _EDIT_LETTERS if self.kernel == "edit" else None
        return None if self.max_length is None else integer("max_length", self.max_length)

    def fit(self, X: Any, y: Any) -> "StringKernelSVC":
        """Train on a sequence of strings."""
        check_penalty(self.C)
        limit = self._letters_read()
        strings, y = [string[:limit] for string in as_strings(X, "X")], column_or_1d(y, warn=True)
        check_classification_targets(y)
        if len(strings) != len(y):
            raise ValueError(f"X has {len(strings)} strings, but y has {len(y)} labels")
        if len(classes := np.unique(y)) < 2:
            raise ValueError("y has one class, and a classifier needs at least two")
        require_gram(len(y), len(y))
        kernel = make_kernel(self.kernel, strings, self.order, self.decay)
        self._machine = Machine.train(kernel(None, self.n_jobs), y, self.C, self.class_weight)
        self.classes_, self.support_, self._limit = classes, self._machine.support, limit
        self.support_vectors_ = [strings[index] for index in self.support_]
        decay = getattr(kernel, "decay", self.decay)
        self._kernel = SupportKernel(self.kernel, self.support_vectors_, self.order, decay)
        return self

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        strings = [string[: self._limit] for string in as_strings(X, "X")]
        starts = range(0, len(strings), QUERIES_AT_ONCE)
        grams = (self._kernel(strings[i : i + QUERIES_AT_ONCE], self.n_jobs) for i in starts)
        return np.vstack([self._machine.scores(gram) for gram in grams])

    def decision_function(self, X: Any) -> np.ndarray:
        """As that of scikit-learn's ``SVC``: one margin for two classes, or a score for each."""
        scores = self._scores(X)
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> np.ndarray:
        """The class of each string."""
        scores = self._scores(X)
        return self.classes_[scores.argmax(axis=1)]

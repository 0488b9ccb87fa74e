"""A scikit-learn classifier of plain strings."""

from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import SVC
from sklearn.utils import Tags, gen_batches
from sklearn.utils.validation import check_is_fitted

from aeon_ene.estimators.stored import Storable
from aeon_ene.estimators.targets import as_labels, as_weights
from aeon_ene.measures.checks import integer
from aeon_ene.strings.kernels import as_strings, make_kernel, require_gram
from aeon_ene.strings.support import QUERIES_AT_ONCE, Machine, SupportKernel, check_penalty

_EDIT_LETTERS = 300


class StringKernelSVC(Storable, ClassifierMixin, BaseEstimator):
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

    _records = {"_kernel": SupportKernel, "_machine": Machine}

    def __init__(
        self,
        kernel: str = "ngram",
        order: int = 4,
        decay: float | None = None,
        C: float = 10.0,
        class_weight: dict[Hashable, float] | str | None = None,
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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array = True, True
        tags.input_tags.two_d_array = False
        return tags

    def _letters_read(self) -> int | None:
        if self.max_length == "auto":
            return _EDIT_LETTERS if self.kernel == "edit" else None
        return None if self.max_length is None else integer("max_length", self.max_length)

    def fit(
        self, X: Iterable[str], y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> "StringKernelSVC":
        """Train on a sequence of strings. A `sample_weight` multiplies C for its string."""
        check_penalty(self.C)
        limit = self._letters_read()
        strings = [string[:limit] for string in as_strings(X, "X")]
        labels = as_labels(y, len(strings))
        weights = None if sample_weight is None else as_weights(sample_weight, len(strings))
        if len(np.unique(labels)) < 2:
            raise ValueError("y has one class, and a classifier needs at least two")
        # scikit-learn numbers its support vectors wrongly around cases of no weight.
        kept = np.arange(len(strings)) if weights is None else np.flatnonzero(weights)
        require_gram(len(kept), len(kept))
        kernel = make_kernel(self.kernel, [strings[i] for i in kept], self.order, self.decay)
        svc = SVC(C=self.C, kernel="precomputed", class_weight=self.class_weight)
        svc.fit(kernel(None, self.n_jobs), labels[kept], None if weights is None else weights[kept])
        self._machine, self.classes_, self._limit = Machine.of(svc), svc.classes_, limit
        self.support_ = kept[svc.support_]
        self.support_vectors_ = [strings[index] for index in self.support_]
        self._kernel = SupportKernel(self.kernel, self.support_vectors_, self.order, kernel.decay)
        return self

    def _scores(self, X: Iterable[str]) -> np.ndarray:
        check_is_fitted(self)
        strings = [string[: self._limit] for string in as_strings(X, "X")]
        batches = gen_batches(len(strings), QUERIES_AT_ONCE)
        grams = (self._kernel(strings[batch], self.n_jobs) for batch in batches)
        return np.vstack([self._machine.scores(gram) for gram in grams])

    def decision_function(self, X: Iterable[str]) -> np.ndarray:
        """As that of scikit-learn's ``SVC``: one margin for two classes, or a score for each."""
        scores = self._scores(X)
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def predict(self, X: Iterable[str]) -> np.ndarray:
        """The class of each string."""
        scores = self._scores(X)
        return self.classes_[scores.argmax(axis=1)]

    def score(
        self, X: Iterable[str], y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """The accuracy on X."""
        strings = as_strings(X, "X")
        return super().score(strings, as_labels(y, len(strings)), sample_weight)

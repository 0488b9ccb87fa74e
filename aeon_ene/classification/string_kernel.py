"""Time series as SAX strings, classified by a support vector machine with a string kernel."""

from functools import cache

import numpy as np
from aeon.transformations.collection.dictionary_based import SAX
from scipy.special import softmax
from sklearn.svm import SVC
from sklearn.utils import gen_batches

from aeon_ene.engine import piecewise_means
from aeon_ene.estimators.base import ANY_SERIES
from aeon_ene.estimators.cases import Series, at_least, median_length, z_normalised
from aeon_ene.estimators.classifier import EngineClassifier
from aeon_ene.measures.checks import integer, one_of
from aeon_ene.strings.kernels import make_kernel, require_gram
from aeon_ene.strings.support import QUERIES_AT_ONCE, Machine, SupportKernel, check_penalty

_LETTERS = np.array(list("abcdefghijklmnopqrstuvwxyz"))


def segment_means(X: Series, count: int) -> np.ndarray:
    """aeon's PAA: `count` pieces, the longer ones first."""
    if isinstance(X, list):
        return np.stack([segment_means(case, count) for case in X])
    X = at_least(X, count)
    sizes = X.shape[-1] // count + (np.arange(count) < X.shape[-1] % count)
    return piecewise_means(X, np.cumsum(sizes) - sizes)


@cache
def _breakpoints(alphabet_size: int) -> np.ndarray:
    return SAX(alphabet_size=alphabet_size).breakpoints


def sax_letters(means: np.ndarray, alphabet_size: int) -> np.ndarray:
    """The letters that aeon's SAX gives.

    Its own transform runs on numba's thread pool, after which a process cannot safely fork.
    """
    return _LETTERS[np.digitize(means, _breakpoints(alphabet_size))]


class StringKernelClassifier(EngineClassifier):
    """SAX in front of a string-kernel SVM.

    Each channel of a series becomes one string for each resolution, and another for the slopes at
    that resolution. The kernel of two series is the mean over their strings.

    Parameters
    ----------
    kernel : {"edit", "subsequence", "ngram", "words"}, default="edit"
        For "words", a string is cut into consecutive words of `order` letters.
    n_segments : int or tuple of int, default=(32, 64, 128)
        The letters in a string, capped at the median training length.
    alphabet_size : int, default=12
    slopes : bool, default=True
        Also spell out the differences between consecutive segments.
    order : int, default=4
    decay : float, optional
    C : float, default=10.0
        As in `StringKernelSVC`.
    n_jobs : int, default=1
        CPU threads; -1 uses every core.
    verbose : int, default=0
        Show a progress bar.

    Attributes
    ----------
    support_ : ndarray
        The training cases that are support vectors, by index.

    Notes
    -----
    `predict_proba` is a softmax of the machine's scores. It ranks the classes, and is not
    calibrated.

    Examples
    --------
    >>> from aeon.datasets import load_gunpoint
    >>> StringKernelClassifier().fit(*load_gunpoint("train")).score(*load_gunpoint("test")) > 0.95
    True
    """

    _tags = {**ANY_SERIES, "algorithm_type": "dictionary"}
    _records = {"_kernels": list[SupportKernel], "_machine": Machine}

    def __init__(
        self,
        kernel: str = "edit",
        n_segments: int | tuple[int, ...] = (32, 64, 128),
        alphabet_size: int = 12,
        slopes: bool = True,
        order: int = 4,
        decay: float | None = None,
        C: float = 10.0,
        n_jobs: int = 1,
        verbose: int = 0,
    ):
        self.kernel = kernel
        self.n_segments = n_segments
        self.alphabet_size = alphabet_size
        self.slopes = slopes
        self.order = order
        self.decay = decay
        self.C = C
        self.n_jobs = n_jobs
        self.verbose = verbose
        super().__init__()

    def _resolutions(self, X: Series) -> list[int]:
        counts = self.n_segments if isinstance(self.n_segments, list | tuple) else [self.n_segments]
        if not counts:
            raise ValueError("n_segments is empty")
        longest = max(median_length(X), self.order + 1)  # so that no string is too short
        return sorted({min(integer("n_segments", count, 2), longest) for count in counts})

    def _check_parameters(self, X: Series) -> None:
        integer("order", self.order)
        integer("alphabet_size", self.alphabet_size, 2, len(_LETTERS))
        one_of("slopes", self.slopes, (True, False))
        make_kernel(self.kernel, [""], self.order, self.decay)
        check_penalty(self.C)
        self._resolutions(X)
        require_gram(len(X), len(X), copies=2)

    def _spell(self, X: Series) -> list[list[str]]:
        """For each resolution, view and channel, the string of every case."""
        X = [z_normalised(case) for case in X] if isinstance(X, list) else z_normalised(X)
        spellings = []
        for count in self._segment_counts:
            means = segment_means(X, count)
            views = [means, z_normalised(np.diff(means))] if self.slopes else [means]
            for view in views:
                letters = np.ascontiguousarray(sax_letters(view, self.alphabet_size))
                spellings += letters.view(f"U{view.shape[-1]}")[..., 0].T.tolist()
        if self.kernel != "words":
            return spellings
        size = self.order
        return [
            [" ".join(s[i : i + size] for i in range(0, len(s), size)) for s in strings]
            for strings in spellings
        ]

    def _fit(self, X: Series, y: np.ndarray) -> "StringKernelClassifier":
        self._segment_counts = self._resolutions(X)
        spellings, gram, decays = self._spell(X), np.zeros((len(X), len(X))), []
        for strings in self._progress.steps(spellings, "fit"):
            kernel = make_kernel(self.kernel, strings, self.order, self.decay)
            gram += kernel(None, self.n_jobs)
            decays.append(kernel.decay)
        gram /= len(spellings)
        self._machine = Machine.of(SVC(C=self.C, kernel="precomputed").fit(gram, y))
        self.support_ = self._machine.support
        self._kernels = [
            SupportKernel(self.kernel, [strings[i] for i in self.support_], self.order, decay)
            for strings, decay in zip(spellings, decays, strict=True)
        ]
        return self

    def _scores(self, X: Series) -> np.ndarray:
        pairs = self._progress.steps(
            list(zip(self._kernels, self._spell(X), strict=True)), "predict"
        )
        total = sum(kernel(strings, self.n_jobs) for kernel, strings in pairs)
        return self._machine.scores(np.divide(total, len(self._kernels)))

    def _predict_proba(self, X: Series) -> np.ndarray:
        scores = [self._scores(X[batch]) for batch in gen_batches(len(X), QUERIES_AT_ONCE)]
        return softmax(np.vstack(scores), axis=1)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> list[dict[str, object]]:
        return [{}, {"kernel": "subsequence", "n_segments": 8, "slopes": False}]

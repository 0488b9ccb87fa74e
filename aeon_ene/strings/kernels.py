"""The kernels, each as a class that holds one side ready and as a plain function.

All are normalised: a string has the value 1 with itself. The exception is a string with no
features, such as one shorter than the order, which has the value 0 with everything.
"""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils import gen_batches

from aeon_ene.engine import Collection, require_memory, thread_count
from aeon_ene.measures.checks import integer, number, one_of
from aeon_ene.strings import subsequence

LONGEST_SUBSEQUENCE = 12
_ROWS_AT_ONCE = 256  # so that no second matrix is held, and Ctrl-C is seen between blocks
_MIRRORED_ROWS = 64  # a block computes its own square whole


def as_strings(data: Iterable[str], name: str) -> list[str]:
    """A list of the strings of a sequence, or of a table with one column."""
    if getattr(data, "shape", ())[1:] == (1,):
        data = np.asarray(data)[:, 0]
    if (
        isinstance(data, str | bytes)
        or not isinstance(data, Iterable)
        or getattr(data, "ndim", 1) != 1
    ):
        raise TypeError(
            f"{name} must be a one-dimensional sequence of strings, got {type(data).__name__}"
        )
    strings = list(data)
    for index, string in enumerate(strings):
        if not isinstance(string, str):
            raise TypeError(f"item {index} of {name} must be a string, got {string!r:.40}")
    if not strings:
        raise ValueError(f"{name} has no strings")
    return strings


def require_gram(rows: int, columns: int, copies: int = 1) -> None:
    what = f"a {rows:,} × {columns:,} Gram matrix"
    require_memory(8 * rows * columns * copies, what, "use fewer cases, or a sample of them")


class Kernel:
    """A kernel with its reference strings; call it on others, or on None for its Gram matrix."""

    decay: float | None = None  # as settled, for a kernel that has one

    def __init__(self, references: list[str]):
        self.references = references

    def __call__(self, strings: list[str] | None, n_jobs: int | None = 1) -> np.ndarray:
        require_gram(len(strings or self.references), len(self.references))
        return self._values(strings, n_jobs)

    def _values(self, strings: list[str] | None, n_jobs: int | None) -> np.ndarray:
        raise NotImplementedError

    def _by_blocks(self, count: int, block: Callable[[slice], np.ndarray]) -> np.ndarray:
        if count <= _ROWS_AT_ONCE:  # gen_batches takes longer over its checks than a query does
            return block(slice(count)).astype(float)
        result = np.empty((count, len(self.references)))
        for rows in gen_batches(count, _ROWS_AT_ONCE):
            result[rows] = block(rows)
        return result


class Subsequence(Kernel):
    def __init__(self, references: list[str], order: int, decay: float):
        super().__init__(references)
        order = integer("order", order, 1, LONGEST_SUBSEQUENCE)
        self.decay = number("decay", decay, 0, 1)
        self.settings = order, self.decay
        self.letters = subsequence.encode(references)
        self.scales: np.ndarray | None = None

    def _scales(self, letters: Collection, n_jobs: int | None) -> np.ndarray:
        norms = np.sqrt(subsequence.self_values(letters, *self.settings, n_jobs))
        return np.divide(1, norms, out=np.zeros_like(norms), where=norms > 0)

    def _values(self, strings: list[str] | None, n_jobs: int | None) -> np.ndarray:
        if self.scales is None:
            self.scales = self._scales(self.letters, n_jobs)
        letters = self.letters if strings is None else subsequence.encode(strings)
        own = self.scales if strings is None else self._scales(letters, n_jobs)
        result = subsequence.cross_values(letters, self.letters, *self.settings, n_jobs)
        for row, scale in zip(result, own, strict=True):
            row *= scale * self.scales
        if strings is None:
            np.fill_diagonal(result, own > 0)
        return result


class Edit(Kernel):
    def __init__(self, references: list[str], decay: float | None):
        super().__init__(references)
        self.decay = None if decay is None else number("decay", decay, 0)

    def _distances(self, strings: list[str] | None, n_jobs: int | None) -> np.ndarray:
        measure = partial(cdist, scorer=Levenshtein.distance, workers=thread_count(n_jobs))
        own = self.references
        if strings is not None:
            return self._by_blocks(len(strings), lambda rows: measure(strings[rows], own))
        result = np.empty((len(own), len(own)))
        for rows in gen_batches(len(own), _MIRRORED_ROWS):
            result[rows, rows.start :] = block = measure(own[rows], own[rows.start :])
            result[rows.start :, rows] = block.T
        return result

    def _values(self, strings: list[str] | None, n_jobs: int | None) -> np.ndarray:
        result = self._distances(strings, n_jobs)
        if self.decay is None:
            own = result if strings is None else self._distances(None, n_jobs)
            self.decay = float(len(own) * (len(own) - 1) / own.sum()) if own.any() else 1.0
        result *= -self.decay
        return np.exp(result, out=result)


def _ngrams(order: int, string: str) -> list[str]:
    return [string[start : start + order] for start in range(len(string) - order + 1)]


class Counts(Kernel):
    """The cosine of the counts of the tokens that `analyzer` finds."""

    def __init__(self, references: list[str], analyzer: Callable[[str], list[str]]):
        super().__init__(references)
        self.analyzer = analyzer
        self.vocabulary, counts = self._count(references)
        self.columns = counts.T.tocsr()

    def _count(self, strings: list[str]) -> tuple[dict[str, int], sparse.csr_matrix]:
        if not any(map(self.analyzer, strings)):  # the vectoriser refuses an empty vocabulary
            return {}, sparse.csr_matrix((len(strings), 0))
        vectoriser = CountVectorizer(analyzer=self.analyzer, dtype=np.float64)
        counts = normalize(vectoriser.fit_transform(strings))
        return vectoriser.vocabulary_, counts

    def _values(self, strings: list[str] | None, n_jobs: int | None) -> np.ndarray:
        if strings is None:
            counts, columns = self.columns.T.tocsr(), self.columns
        else:  # tokens that the references lack still count in a string's norm
            vocabulary, counts = self._count(strings)
            shared = sorted(vocabulary.keys() & self.vocabulary.keys())
            counts = counts[:, [vocabulary[token] for token in shared]]
            columns = self.columns[[self.vocabulary[token] for token in shared]]
        return self._by_blocks(counts.shape[0], lambda rows: (counts[rows] @ columns).toarray())


KERNELS = "subsequence", "edit", "words", "ngram"


def make_kernel(name: str, references: list[str], order: int, decay: float | None) -> Kernel:
    """A kernel by name; it ignores a parameter that it has no use for."""
    if one_of("kernel", name, KERNELS) == "subsequence":
        return Subsequence(references, order, 0.5 if decay is None else decay)
    if name == "edit":
        return Edit(references, decay)
    if name == "words":
        return Counts(references, str.split)
    return Counts(references, partial(_ngrams, integer("order", order)))


def _gram(
    name: str,
    X: Iterable[str],
    Y: Iterable[str] | None,
    order: int = 1,
    decay: float | None = None,
    n_jobs: int | None = 1,
) -> np.ndarray:
    strings = as_strings(X, "X")
    references = strings if Y is None else as_strings(Y, "Y")
    require_gram(len(strings), len(references))
    return make_kernel(name, references, order, decay)(None if Y is None else strings, n_jobs)


def subsequence_kernel(
    X: Iterable[str],
    Y: Iterable[str] | None = None,
    order: int = 4,
    decay: float = 0.5,
    n_jobs: int | None = 1,
) -> np.ndarray:
    """Common subsequences of `order` letters, each weighted by `decay` for every letter it spans.

    Examples
    --------
    >>> subsequence_kernel(["cat"], ["car", "cat"], order=2).round(3)
    array([[0.444, 1.   ]])
    """
    return _gram("subsequence", X, Y, order, decay, n_jobs)


def edit_kernel(
    X: Iterable[str],
    Y: Iterable[str] | None = None,
    decay: float | None = None,
    n_jobs: int | None = 1,
) -> np.ndarray:
    """exp(−decay × Levenshtein distance), which is not positive definite.

    The default `decay` is one over the mean distance among the strings of Y, or of X without Y.
    """
    return _gram("edit", X, Y, decay=decay, n_jobs=n_jobs)


def word_kernel(X: Iterable[str], Y: Iterable[str] | None = None) -> np.ndarray:
    """The cosine of the counts of words, which white space separates. Case matters."""
    return _gram("words", X, Y)


def ngram_kernel(X: Iterable[str], Y: Iterable[str] | None = None, order: int = 4) -> np.ndarray:
    """The cosine of the counts of substrings of `order` letters."""
    return _gram("ngram", X, Y, order)

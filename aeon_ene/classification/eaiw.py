"""The ensemble of interval weights (EAIW) of Li, Wang, Ma and Huang."""

import numpy as np

from aeon_ene import engine
from aeon_ene.classification.rules import shares
from aeon_ene.engine import Collection, Job, Runtime, collect, interval_hits
from aeon_ene.estimators.base import ANY_SERIES
from aeon_ene.estimators.cases import Series, median_length, resampled, z_normalised
from aeon_ene.estimators.classifier import EngineClassifier
from aeon_ene.estimators.copies import group_copies, one_of_each
from aeon_ene.measures.catalogue import resolve
from aeon_ene.measures.checks import number, one_of


def _nearest_on(
    shared: tuple[Collection, Collection], interval: tuple[int, int], runtime: Runtime
) -> np.ndarray:
    window = slice(interval[0], interval[1] + 1)
    queries, references = (
        collect(side.cube()[:, window].transpose(0, 2, 1), "X") for side in shared
    )
    return engine.nearest(Job(resolve("dtw", {}), queries, references), 1, runtime).indices[:, 0]


class EAIWClassifier(EngineClassifier):
    """A weighted vote of 1-NN DTW on intervals, one for each start point.

    The weight of an interval is the leave-one-out accuracy of 1-NN ED on it, and each start point
    keeps its best interval, the shortest among equals. Copies and near copies count as one case in
    these accuracies. Series of unequal length are resampled to the median training length.

    Parameters
    ----------
    power : float, default=1.0
        Members vote by their weight to this power; the paper's is 1.
    normalise : bool or "auto", default="auto"
        Z-normalise each series, as the paper does. "auto" does so unless leave-one-out shows
        clearly that level or scale tells the classes apart.
    n_jobs : int, default=1
        CPU threads; -1 uses every core.
    device : {"cpu", "cuda", "cuda:N", "auto"}, default="cpu"
    verbose : int, default=0
        Show a progress bar.

    Attributes
    ----------
    intervals_ : ndarray of shape (n_timepoints - 1, 2)
        The first and the last sample of each member's interval.
    weights_ : ndarray of shape (n_timepoints - 1,)
        The accuracy of each interval.
    normalised_ : bool
        Whether series are z-normalised.

    Examples
    --------
    >>> from aeon.datasets import load_gunpoint
    >>> eaiw = EAIWClassifier().fit(*load_gunpoint("train"))
    >>> eaiw.intervals_.shape, float(eaiw.weights_.max())
    ((149, 2), 1.0)
    """

    _tags = {**ANY_SERIES, "algorithm_type": "distance"}

    def __init__(
        self,
        power: float = 1.0,
        normalise: bool | str = "auto",
        n_jobs: int = 1,
        device: str = "cpu",
        verbose: int = 0,
    ):
        self.power = power
        self.normalise = normalise
        self.n_jobs = n_jobs
        self.device = device
        self.verbose = verbose
        super().__init__()

    def _check_parameters(self, X: Series) -> None:
        number("power", self.power, 0, 100)
        one_of("normalise", self.normalise, ("auto", True, False))
        if median_length(X) < 2:
            raise ValueError("an interval needs 2 samples, but the series of X have 1")

    def _normalising_hurts(self, raw: np.ndarray, y: np.ndarray) -> bool:
        """A sign test, at two standard errors, of 1-NN ED by leave-one-out on each."""

        def wrong(X: np.ndarray) -> np.ndarray:
            job = Job(resolve("squared", {}), collect(X, "X"))
            return y[engine.nearest(job, 1, self._runtime).indices[:, 0]] != y

        before = wrong(z_normalised(raw))
        if before.sum() <= 4:  # mending all of them would not pass the test
            return False
        after = wrong(raw)
        return bool(before.sum() - after.sum() > 2 * np.sqrt((before != after).sum()))

    def _prepared(self, X: Series) -> np.ndarray:
        X = resampled(X, self.X_.shape[2])
        return z_normalised(X) if self.normalised_ else X

    def _fit(self, X: Series, y: np.ndarray) -> "EAIWClassifier":
        tested = one_of_each(group_copies(X, y))
        X, self.y_ = resampled(X, median_length(X)), np.searchsorted(self.classes_, y)
        self.normalised_, self._tested = bool(self.normalise), len(tested)
        if self.normalise == "auto":
            self.normalised_ = not self._normalising_hurts(X[tested], self.y_[tested])
        self.X_ = z_normalised(X) if self.normalised_ else X
        with self._progress.stage("fit"):
            hits = interval_hits(collect(self.X_[tested], "X"), self.y_[tested], self._runtime)
        starts = np.arange(len(hits) - 1)
        ends = np.triu(hits + 1, 1)[:-1].argmax(axis=1)
        self.intervals_ = np.column_stack([starts, ends])
        self.weights_ = hits[starts, ends] / len(tested)
        return self

    def _predict_proba(self, X: Series) -> np.ndarray:
        queries = self._prepared(X)
        # Whole numbers of cases add up exactly, in any order, so tied classes stay tied.
        amounts = np.rint(self.weights_ * self._tested)
        amounts = (amounts / 2.0 ** np.frexp(amounts.max())[1]) ** self.power
        amounts = amounts if amounts.any() else shares(amounts)
        members = [(a, b) for a, b in self.intervals_[amounts > 0].tolist()]
        work = len(X) * self.X_[:, :, 0].size * sum((b - a + 1) ** 2 for a, b in members)
        shared = collect(queries, "X"), collect(self.X_, "X")
        votes = np.zeros((len(X), self.n_classes_))
        with self._progress.stage("predict"):
            answers = engine.map(_nearest_on, shared, members, self._runtime, work)
            for nearest, amount in zip(answers, amounts[amounts > 0], strict=True):
                votes[np.arange(len(X)), self.y_[nearest]] += amount
        return votes / votes.sum(axis=1, keepdims=True)

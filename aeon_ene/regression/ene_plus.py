"""ENEPlus for a continuous target."""

from collections.abc import Sequence

import numpy as np

from aeon_ene.estimators.base import ANY_SERIES, Seed, TakesGroupsAndWeights
from aeon_ene.estimators.cases import Series
from aeon_ene.estimators.copies import group_copies
from aeon_ene.estimators.regressor import EngineRegressor
from aeon_ene.similarity import stacking
from aeon_ene.similarity.blend import FOR_VALUES
from aeon_ene.similarity.estimator import StackedEstimator
from aeon_ene.similarity.recipe import DEFAULT
from aeon_ene.similarity.supervision import Supervision


class ENEPlusRegressor(TakesGroupsAndWeights, StackedEstimator, EngineRegressor):
    """Kernel ridge regression on the similarities of `ENEPlusClassifier`.

    Parameters
    ----------
    members : sequence of str, optional
        Names from the manual's table of members; by default, the classifier's, "values",
        "peaks" and "summary".
    max_references : int or None, default=2000
        Similarities are taken to a sample of at most this many training cases. Every case trains
        the ridge, so past this size time and memory grow linearly.
    n_jobs : int, default=1
        CPU threads; -1 uses every core.
    device : {"cpu", "cuda", "cuda:N", "auto"}, default="cpu"
        Where warping distances are computed.
    random_state : int, RandomState or None, default=0
        Draws the references and the shapelets.
    verbose : int, default=0
        Show a progress bar.

    Attributes
    ----------
    member_names_ : list of str
    weights_ : ndarray
        Of the members. They sum to 1.
    channel_weights_ : ndarray
        From 0 to 1; near 0 for a channel that says nothing of the target.
    references_ : ndarray
        The reference cases, by index.

    Examples
    --------
    >>> speeds = np.linspace(0.1, 0.5, 60)
    >>> X = np.sin(np.outer(speeds, np.arange(50)))
    >>> ENEPlusRegressor().fit(X[::2], speeds[::2]).score(X[1::2], speeds[1::2]) > 0.99
    True
    """

    _tags = {**ANY_SERIES, "capability:train_estimate": True, "algorithm_type": "distance"}
    _default_members = (*DEFAULT, "values", "peaks", "summary")

    def __init__(
        self,
        members: Sequence[str] | None = None,
        max_references: int | None = 2000,
        n_jobs: int = 1,
        device: str = "cpu",
        random_state: Seed = 0,
        verbose: int = 0,
    ):
        self.members = members
        self.max_references = max_references
        self.n_jobs = n_jobs
        self.device = device
        self.random_state = random_state
        self.verbose = verbose
        super().__init__()

    def _fit(
        self,
        X: Series,
        y: np.ndarray,
        groups: np.ndarray | None = None,
        sample_weight: np.ndarray | None = None,
        estimate: bool = False,
    ) -> np.ndarray | None:
        self._mean = float(np.average(y, weights=sample_weight))
        self._unit = float(np.abs(y - self._mean).max()) or 1.0
        values = (y - self._mean) / self._unit
        known = Supervision.of_values(values, group_copies(X, groups=groups), sample_weight)
        scores = self._fit_stack(X, known, FOR_VALUES, estimate).left_out
        return None if scores is None else self._values(scores)

    def _fit_predict(self, X: Series, y: np.ndarray, **keywords: np.ndarray) -> object:
        return self._fit(X, y, estimate=True, **keywords)

    def _values(self, scores: np.ndarray) -> np.ndarray:
        return self._mean + self._unit * scores[:, 0]

    def _predict(self, X: Series) -> np.ndarray:
        with self._progress.stage("predict"):
            scores, _ = stacking.evaluate(self._stack, self._distances, X, self._runtime)
        return self._values(scores)

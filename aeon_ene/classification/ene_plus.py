"""The stacked ensemble that we recommend."""

from typing import Any

import numpy as np
import pandas as pd
from aeon.classification import BaseClassifier
from sklearn.utils import check_random_state

from aeon_ene.classification import rules
from aeon_ene.estimators.base import ANY_SERIES, EngineEstimator, FromProbabilities, progress
from aeon_ene.estimators.cases import Series, select
from aeon_ene.estimators.estimates import estimate_labels, estimate_probabilities
from aeon_ene.estimators.explaining import member_table
from aeon_ene.estimators.sampling import stratified_sample
from aeon_ene.measures.checks import one_of
from aeon_ene.similarity import stacking
from aeon_ene.similarity.recipe import RECIPE, ViewMember


class ENEPlusClassifier(FromProbabilities, EngineEstimator, BaseClassifier):
    """A ridge classifier on the similarities to training cases under several distances.

    The members warp the outline of a series and of its slopes, and compare its spectrum and the
    distributions of its subsequences. One recipe serves all data, whatever their units.

    Parameters
    ----------
    members : sequence of str, optional
        Some of the names in `member_names_`; by default, all.
    max_references : int or None, default=2000
        Similarities are taken to a stratified sample of at most this many training cases. Every
        case trains the ridge, so past this size time and memory grow linearly.
    n_jobs : int, default=1
        CPU threads; -1 uses every core.
    device : {"cpu", "cuda", "cuda:N", "auto"}, default="cpu"
        Where distances are computed.
    random_state : int, RandomState or None, default=0
        Draws the references, and the directions that subsequences are projected on.
    verbose : int, default=0
        Show a progress bar.

    Attributes
    ----------
    member_names_ : list of str
    error_rates_ : ndarray
        Of each member as 1-NN, by leave-one-out among the references.
    weights_ : ndarray
        Accuracies to the fourth power, scaled to sum to 1.
    references_ : ndarray
        The reference cases, by index.

    Examples
    --------
    >>> from aeon.datasets import load_gunpoint
    >>> ENEPlusClassifier().fit(*load_gunpoint("train")).score(*load_gunpoint("test")) > 0.98
    True
    """

    _tags = {**ANY_SERIES, "capability:train_estimate": True, "algorithm_type": "distance"}
    _fit_predict, _fit_predict_proba = estimate_labels, estimate_probabilities

    def __init__(
        self,
        members: Any = None,
        max_references: int | None = 2000,
        n_jobs: int = 1,
        device: str = "cpu",
        random_state: Any = 0,
        verbose: int = 0,
    ):
        self.members = members
        self.max_references = max_references
        self.n_jobs = n_jobs
        self.device = device
        self.random_state = random_state
        self.verbose = verbose
        super().__init__()

    def _names(self) -> list[str]:
        if self.members is None:
            return list(RECIPE)
        if not isinstance(self.members, list | tuple) or not self.members:
            raise ValueError(
                f"members must be None or a list from {list(RECIPE)}, got {self.members!r}"
            )
        return [one_of("each of members", name, RECIPE) for name in dict.fromkeys(self.members)]

    def _check_parameters(self, X: Series) -> None:
        stacking.check_references(self.max_references, len(X), len(self._names()))

    def _fit_and_estimate(self, X: Series, y: np.ndarray) -> np.ndarray:
        random = check_random_state(self.random_state)
        seeds = dict(zip(RECIPE, random.randint(2**31 - 1, size=len(RECIPE)), strict=True))
        chosen = self.references_ = stratified_sample(y, self.max_references, random)
        references, codes = select(X, chosen), np.searchsorted(self.classes_, y)
        self.member_names_ = self._names()
        self._members = [
            ViewMember(name, references, y[chosen], seeds[name], self.n_jobs)
            for name in progress(self, self.member_names_, "views")
        ]
        fitted = stacking.fit_stack(self, self._running_members(), X, codes, chosen)
        self._stack, self.error_rates_, left_out = fitted
        self.weights_ = rules.weights("stacked", self.error_rates_)
        return left_out

    def _fit(self, X: Series, y: np.ndarray) -> "ENEPlusClassifier":
        self._fit_and_estimate(X, y)
        return self

    def _running_members(self) -> list[ViewMember]:
        for member in self._members:
            member.n_jobs, member.device = self.n_jobs, self.device
        return self._members

    def _predict_proba(self, X: Series) -> np.ndarray:
        return self._stack.probabilities(self, self._running_members(), X)

    def explain(self, X: Any) -> pd.DataFrame:
        """For each query and member: its nearest reference, distance, vote and weight.

        The decision rests on all the distances, not on these votes; see `influences`.
        """
        X, used = self._queries(X), self.weights_.nonzero()[0]
        table = member_table(self.member_names_, self._running_members(), self.weights_, used, X)
        return table.assign(neighbour=self.references_[table.neighbour.to_numpy(int)])

    def influences(self, X: Any, n_cases: int = 5) -> pd.DataFrame:
        """For each query, the training cases that add most to the score of its predicted class."""
        X = self._queries(X)
        return self._stack.influences(self._running_members(), X, self.classes_, n_cases)

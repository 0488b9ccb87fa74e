"""What ENEPlus's classifier, regressor and clusterer share."""

from collections.abc import Sequence

import numpy as np
from sklearn.utils import check_random_state

from aeon_ene.estimators.base import EngineEstimator, Seed
from aeon_ene.estimators.cases import Series
from aeon_ene.estimators.stored import State
from aeon_ene.measures.checks import one_of
from aeon_ene.similarity import stacking
from aeon_ene.similarity.blend import Trials
from aeon_ene.similarity.members import Members, fit_members
from aeon_ene.similarity.recipe import DEFAULT, RECIPE
from aeon_ene.similarity.stacking import Fitted, Stack
from aeon_ene.similarity.supervision import Supervision


class SimilarityEstimator(EngineEstimator):
    """An estimator on the members of ENEPlus."""

    _default_members = tuple(DEFAULT)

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

    def _names(self) -> list[str]:
        if self.members is None:
            return list(self._default_members)
        if not isinstance(self.members, list | tuple) or not self.members:
            raise ValueError(
                f"members must be None or a list from {list(RECIPE)}, got {self.members!r}"
            )
        return [one_of("each of members", name, RECIPE) for name in dict.fromkeys(self.members)]

    def _check_parameters(self, X: Series) -> None:
        stacking.check_references(self.max_references, len(X), len(self._names()))

    def _fit_members(self, X: Series, known: Supervision, random: np.random.RandomState) -> None:
        self.member_names_ = self._names()
        self.references_ = known.balanced(self.max_references, random)
        with self._progress.stage("views"):
            self._members, self.channel_weights_ = fit_members(
                self.member_names_, X, self.references_, known, random, self._runtime
            )

    @property
    def _distances(self) -> Members:
        return self._members.ready(self._runtime)

    def _to_state(self) -> State:
        state = super()._to_state()
        if "_members" in state:
            state["_members"] = self._members.to_state()
        return state

    def _from_state(self, state: State) -> None:
        if "_members" in state:
            state["_members"] = Members.from_state(state["_members"])
        super()._from_state(state)


class StackedEstimator(SimilarityEstimator):
    """One that fits a ridge to the members' similarities."""

    _records = {"_stack": Stack}

    def _fit_stack(self, X: Series, known: Supervision, trials: Trials, estimate: bool) -> Fitted:
        self._fit_members(X, known, check_random_state(self.random_state))
        with self._progress.stage("fit"):
            fitted = stacking.fit_stack(
                self._members, X, known, self.references_, trials, self._runtime, estimate
            )
        self._stack, self.weights_ = fitted.stack, fitted.merits.weights
        return fitted

    def novelty(self, X: object) -> np.ndarray:
        """For each query, the share of the training cases that are less unusual than it is.

        A case is as unusual as its nearest reference is far, over all members, and more so if it is
        far quieter than any class. About one ordinary query in twenty scores above 0.95.
        """
        queries = self._queries(X)
        with self._progress.stage("novelty"):
            return stacking.novelty(self._stack, self._distances, queries, self._runtime)

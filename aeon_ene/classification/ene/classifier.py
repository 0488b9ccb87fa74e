"""The paper's two algorithms: weigh the members, and let them answer."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from aeon.classification import BaseClassifier
from sklearn.utils import check_random_state

from aeon_ene.classification import rules
from aeon_ene.classification.ene import validation
from aeon_ene.classification.ene.members import (
    Members,
    fast_twin,
    fit_member,
    named_members,
    seed_members,
    squared_distances,
)
from aeon_ene.classification.ene.validation import Labelled
from aeon_ene.classification.neighbors import FastKNeighborsClassifier
from aeon_ene.classification.tuning import best_setting, settings_grid
from aeon_ene.classification.voting import member_table, probabilities
from aeon_ene.estimators.base import ANY_SERIES, EngineEstimator, Seed, TakesGroups
from aeon_ene.estimators.cases import Cases, Series
from aeon_ene.estimators.classifier import EngineClassifier
from aeon_ene.estimators.copies import group_copies, one_of_each
from aeon_ene.estimators.estimates import estimate_labels, estimate_probabilities
from aeon_ene.estimators.neighbors import share_cases
from aeon_ene.estimators.sampling import stratified_parts, stratified_sample
from aeon_ene.estimators.stored import State
from aeon_ene.measures.checks import integer, number, one_of
from aeon_ene.similarity import stacking
from aeon_ene.similarity.blend import FOR_ELASTIC_MEMBERS
from aeon_ene.similarity.explanations import influences
from aeon_ene.similarity.supervision import Supervision


class ENEClassifier(TakesGroups, EngineClassifier):
    """1-NN under several distances, combined by their training error rates.

    With its defaults this is the published ENE2: the member with the lowest leave-one-out error
    answers every query. Copies and near copies of a case are left out with it.

    Parameters
    ----------
    members : {"ene2", "ene1"} or sequence, default="ene2"
        "ene1" is "euclidean", "dtw", "cdtw", "ddtw" and "cid"; "ene2" adds "crd". A sequence
        holds distance names and ``(name, aeon classifier)`` pairs.
    rule : {"best", "proportional", "cawpe", "evidence", "stacked"}, default="best"
        The best member alone; a vote by accuracy, or by its fourth power; Dempster-Shafer
        fusion; or one ridge classifier on the members' distances to the training cases.
    window : float or "auto", default=0.1
        The band of "cdtw", as a share of the length. "auto" learns it by leave-one-out.
    validation : {"loo", "subsets"} or int, default="loo"
        How error rates are estimated: by leave-one-out; by leave-one-out within a part of the
        training set that each member has to itself; or over this many folds.
    max_cases : int or None, default=10000
        Error rates and the window come from a stratified sample of at most this many cases.
        Members still predict from all cases.
    max_references : int or None, default=2000
        Under "stacked", distances are taken to a class-balanced sample of at most this many cases.
    n_jobs : int, default=1
        CPU threads; -1 uses every core.
    device : {"cpu", "cuda", "cuda:N", "auto"}, default="cpu"
    random_state : int, RandomState or None, default=0
        Draws the sample, the parts and the folds, and seeds the members that have no seed.
    verbose : int, default=0
        Show a progress bar.
    max_shift : int, optional
        The band of "cdtw" in samples, in place of `window`.

    Attributes
    ----------
    member_names_ : list of str
    estimators_ : list of aeon classifiers
    error_rates_ : ndarray
    weights_ : ndarray
        They sum to 1. Under "best" they are shares of the errors, so the smallest wins.
    window_ : float or None
        The band of "cdtw", unless `max_shift` gave it.

    Examples
    --------
    >>> from aeon.datasets import load_gunpoint
    >>> ene = ENEClassifier().fit(*load_gunpoint("train"))
    >>> ene.member_names_[ene.weights_.argmin()]
    'ddtw'
    >>> round(ene.score(*load_gunpoint("test")), 3)
    0.993
    """

    _tags = {**ANY_SERIES, "capability:train_estimate": True, "algorithm_type": "distance"}
    _fit_predict, _fit_predict_proba = estimate_labels, estimate_probabilities
    _records = {"_stack": stacking.Stack}

    def __init__(
        self,
        members: Members = "ene2",
        rule: str = "best",
        window: float | str = 0.1,
        validation: str | int = "loo",
        max_cases: int | None = 10000,
        max_references: int | None = 2000,
        n_jobs: int = 1,
        device: str = "cpu",
        random_state: Seed = 0,
        verbose: int = 0,
        max_shift: int | None = None,
    ):
        self.members = members
        self.rule = rule
        self.window = window
        self.validation = validation
        self.max_cases = max_cases
        self.max_references = max_references
        self.n_jobs = n_jobs
        self.device = device
        self.random_state = random_state
        self.verbose = verbose
        self.max_shift = max_shift
        super().__init__()

    def _fit(self, X: Series, y: np.ndarray, groups: np.ndarray | None = None) -> "ENEClassifier":
        data = Labelled(Cases(X), y, group_copies(X, y, groups), self.classes_)
        self._fit_members(data, only_copies=groups is None)
        if self.rule == "stacked":
            self._fit_stack(data, estimate=False)
        return self

    def _fit_members(self, data: Labelled, only_copies: bool) -> list[np.ndarray]:
        """The paper's Algorithm 1. Returns each member's probabilities from validation."""
        random = check_random_state(self.random_state)
        sample = data.subset(stratified_sample(data.y, self.max_cases, random))
        band = self._band(sample, only_copies)
        self.window_ = band.get("window")
        named = named_members(self.members, band, self._runtime)
        self.member_names_, members = list(named), list(named.values())
        seed_members(members, self.random_state)
        votes, truths = zip(*self._validate(members, sample, random), strict=True)
        wrong = [self.classes_[v.argmax(axis=1)] != t for v, t in zip(votes, truths, strict=True)]
        self.error_rates_ = np.array([mistakes.mean() for mistakes in wrong])
        self.weights_ = rules.weights(self.rule, self.error_rates_)
        self.estimators_ = [fit_member(member, data.cases, data.y) for member in members]
        return list(votes)

    def _predict_proba(self, X: Series) -> np.ndarray:
        """The paper's Algorithm 2. Only the members that the rule listens to are run."""
        if self.rule == "stacked":
            with self._progress.stage("predict"):
                return stacking.probabilities(self._stack, self._distances, X, self._runtime)
        queries, voters = Cases(X), self._voters()
        steps = self._progress.steps(voters, "predict")
        votes = [probabilities(self.estimators_[m], queries) for m in steps]
        return rules.combine(self.rule, votes, self.error_rates_[voters])

    def explain(self, X: object) -> pd.DataFrame:
        """For each query and member: its neighbour, distance, vote, weight, and whether it counts.

        Under "stacked" the decision rests on all the distances; see `influences`.
        """
        X, voters = self._queries(X), self._voters()
        return member_table(self.member_names_, self.estimators_, self.weights_, voters, X)

    def influences(self, X: object, n_cases: int = 5) -> pd.DataFrame:
        """Under "stacked", the training cases that add most to each query's predicted class."""
        X = self._queries(X)
        if self.rule != "stacked":
            raise ValueError(f"influences needs rule='stacked'; under {self.rule!r}, use explain")
        return influences(self._stack, self._distances, X, self.classes_, n_cases, self._runtime)

    @property
    def _distances(self) -> stacking.Distances:
        return partial(squared_distances, self._stacked)

    def _fit_stack(self, data: Labelled, estimate: bool) -> np.ndarray | None:
        known = Supervision.of_classes(np.searchsorted(self.classes_, data.y), data.groups)
        chosen = known.balanced(self.max_references, check_random_state(self.random_state))
        references, labels = data.cases.subset(chosen), data.y[chosen]
        self._stacked = [fit_member(fast_twin(m), references, labels) for m in self.estimators_]
        with self._progress.stage("fit"):
            self._stack, merits, left_out = stacking.fit_stack(
                self._distances,
                data.cases.X,
                known,
                chosen,
                FOR_ELASTIC_MEMBERS,
                self._runtime,
                estimate,
            )
        self.weights_ = merits.weights
        return left_out

    def _voters(self) -> np.ndarray:
        return rules.voters(self.rule, self.error_rates_, self.n_classes_)

    def _fit_and_estimate(
        self, X: Series, y: np.ndarray, groups: np.ndarray | None = None
    ) -> np.ndarray | None:
        data = Labelled(Cases(X), y, group_copies(X, y, groups), self.classes_)
        validated = self._fit_members(data, only_copies=groups is None)
        if self.rule == "stacked":
            return self._fit_stack(data, estimate=True)
        voters = self._voters()
        if self.validation == "loo" and len(validated[0]) == len(y):
            votes = [validated[m] for m in voters]
        else:
            random = check_random_state(self.random_state)
            votes = [validation.left_out(self.estimators_[m], data, random) for m in voters]
        return rules.combine(self.rule, votes, self.error_rates_[voters])

    def _band(self, data: Labelled, only_copies: bool) -> dict[str, float]:
        """The parameters of "cdtw"."""
        if self.max_shift is not None:
            return {"max_shift": self.max_shift}
        if self.window != "auto":
            return {"window": float(self.window)}
        if only_copies and data.is_grouped:  # one of each will do, and allows the quicker search
            data = data.subset(one_of_each(data.groups))
        settings, groups = settings_grid("dtw", data.cases.X), data.shared_groups
        return best_setting("dtw", settings, data.cases, data.y, self._runtime, groups)[0]

    def _validate(
        self, members: list[BaseClassifier], data: Labelled, random: np.random.RandomState
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield each member's held-out probabilities, and the labels that they are for."""
        steps = self._progress.steps(members, "fit")
        if not isinstance(self.validation, str):
            folds = data.folds(self.validation, random)
            for member in steps:
                yield validation.cross_validated(member, data, folds), data.y
            return
        count = len(members) if self.validation == "subsets" else 1
        parts = [data.subset(part) for part in stratified_parts(data.y, count, random)]
        for index, member in enumerate(steps):
            part = parts[index % count]
            yield validation.left_out(member, part, random), part.y

    def _fitted_members(self) -> list[BaseClassifier]:
        return [*super()._fitted_members(), *getattr(self, "_stacked", ())]

    def _from_state(self, state: State) -> None:
        super()._from_state(state)
        share_cases(self._fitted_members())

    def _check_parameters(self, X: Series) -> None:
        one_of("rule", self.rule, rules.RULES)
        if not isinstance(self.window, str):
            number("window", self.window, 0, 1)
        elif self.window != "auto":
            raise ValueError(f"window must be a number from 0 to 1 or 'auto', got {self.window!r}")
        if self.max_shift is not None:
            integer("max_shift", self.max_shift, 0)
            if self.window != 0.1:
                raise ValueError('window and max_shift both set the band of "cdtw"; give only one')
        most = len(X) if self.max_cases is None else integer("max_cases", self.max_cases, 2)
        size = min(most, len(X))
        members = named_members(self.members, None, self._runtime)
        for name, member in members.items():
            if isinstance(member, EngineEstimator):
                member._check_parameters(X)
            if self.rule == "stacked" and not isinstance(
                fast_twin(member), FastKNeighborsClassifier
            ):
                raise TypeError(f"rule='stacked' needs distances, and member {name!r} is not a KNN")
        if self.rule == "stacked":
            stacking.check_references(self.max_references, len(X), len(members))
        if not isinstance(self.validation, str):
            integer("validation, as a number of folds,", self.validation, 2, max(size, 2))
            return
        one_of("validation", self.validation, ("loo", "subsets"))
        if self.validation == "subsets" and size < 2 * len(members):
            raise ValueError(
                f"validation='subsets' needs two cases for each of the {len(members)} members, "
                f"but there are {size}; use validation='loo'"
            )

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> list[dict[str, object]]:
        return [
            {},
            {"members": "ene1", "rule": "cawpe", "validation": 3, "window": "auto"},
            {"rule": "stacked"},
        ]

"""The ensemble of non-elastic and elastic distances (ENE) of Anh, Duong and Tri."""

from typing import Any

import numpy as np
import pandas as pd
from aeon.classification import BaseClassifier
from sklearn.utils import check_random_state

from aeon_ene.classification import rules, validation
from aeon_ene.classification.elastic_ensemble import settings_grid
from aeon_ene.classification.members import named_members
from aeon_ene.estimators.base import ANY_SERIES, EngineEstimator, FromProbabilities, progress
from aeon_ene.estimators.cases import Cases, Series
from aeon_ene.estimators.estimates import estimate_labels, estimate_probabilities
from aeon_ene.estimators.explaining import member_table
from aeon_ene.estimators.sampling import stratified_parts, stratified_sample
from aeon_ene.measures.checks import integer, number, one_of
from aeon_ene.similarity import stacking


class ENEClassifier(FromProbabilities, EngineEstimator, BaseClassifier):
    """1-NN under several distances, combined by their training error rates.

    With its defaults this is the published ENE2: the member with the lowest leave-one-out error
    answers every query.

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
        Under "stacked", distances are taken to a stratified sample of at most this many cases.
    n_jobs : int, default=1
        CPU threads; -1 uses every core.
    device : {"cpu", "cuda", "cuda:N", "auto"}, default="cpu"
    random_state : int, RandomState or None, default=0
        Draws the sample, the parts and the folds.
    verbose : int, default=0
        Show a progress bar.

    Attributes
    ----------
    member_names_ : list of str
    estimators_ : list of aeon classifiers
    error_rates_ : ndarray
    weights_ : ndarray
        They sum to 1. Under "best" they are shares of the errors, so the smallest wins.
    window_ : float
        The band of "cdtw".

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

    def __init__(
        self,
        members: Any = "ene2",
        rule: str = "best",
        window: float | str = 0.1,
        validation: str | int = "loo",
        max_cases: int | None = 10000,
        max_references: int | None = 2000,
        n_jobs: int = 1,
        device: str = "cpu",
        random_state: Any = 0,
        verbose: int = 0,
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
        super().__init__()

    def _fit(self, X: Series, y: np.ndarray) -> "ENEClassifier":
        self._fit_members(X, y)
        if self.rule == "stacked":
            self._fit_stack(X, y)
        return self

    def _fit_members(self, X: Series, y: np.ndarray) -> list[np.ndarray]:
        """The paper's Algorithm 1. Returns each member's probabilities from validation."""
        cases, random = Cases(X), check_random_state(self.random_state)
        chosen = stratified_sample(y, self.max_cases, random)
        sample, labels = cases.subset(chosen), y[chosen]
        self.window_ = self._learn_window(sample, labels)
        members = named_members(self, self.window_)
        self.member_names_ = list(members)
        votes, truths = zip(*self._validate(members, sample, labels, random), strict=True)
        wrong = [self.classes_[v.argmax(axis=1)] != t for v, t in zip(votes, truths, strict=True)]
        self.error_rates_ = np.array([mistakes.mean() for mistakes in wrong])
        self.weights_ = rules.weights(self.rule, self.error_rates_)
        self.estimators_ = [validation.fit_member(m, cases, y) for m in members.values()]
        return list(votes)

    def _predict_proba(self, X: Series) -> np.ndarray:
        """The paper's Algorithm 2. Only the members that the rule listens to are run."""
        if self.rule == "stacked":
            return self._stack.probabilities(self, self._stacked, X)
        voters = self._voters()
        votes = [self.estimators_[m].predict_proba(X) for m in progress(self, voters, "predict")]
        return rules.combine(self.rule, votes, self.error_rates_[voters])

    def explain(self, X: Any) -> pd.DataFrame:
        """For each query and member: its neighbour, distance, vote, weight, and whether it counts.

        Under "stacked" the decision rests on all the distances; see `influences`.
        """
        X, voters = self._queries(X), self._voters()
        return member_table(self.member_names_, self.estimators_, self.weights_, voters, X)

    def influences(self, X: Any, n_cases: int = 5) -> pd.DataFrame:
        """Under "stacked", the training cases that add most to each query's predicted class."""
        X = self._queries(X)
        if self.rule != "stacked":
            raise ValueError(f"influences needs rule='stacked'; under {self.rule!r}, use explain")
        return self._stack.influences(self._stacked, X, self.classes_, n_cases)

    def _fit_stack(self, X: Series, y: np.ndarray) -> np.ndarray:
        random = check_random_state(self.random_state)
        chosen = stratified_sample(y, self.max_references, random)
        references = Cases(X).subset(chosen)
        self._stacked = [
            validation.fit_member(validation.fast_twin(m), references, y[chosen])
            for m in self.estimators_
        ]
        arguments = X, np.searchsorted(self.classes_, y), chosen, self.error_rates_
        self._stack, _, left_out = stacking.fit_stack(self, self._stacked, *arguments)
        return left_out

    def _voters(self) -> np.ndarray:
        return rules.voters(self.rule, self.error_rates_, self.n_classes_)

    def _fit_and_estimate(self, X: Series, y: np.ndarray) -> np.ndarray:
        validated, voters = self._fit_members(X, y), self._voters()
        if self.rule == "stacked":
            return self._fit_stack(X, y)
        if self.validation == "loo" and len(validated[0]) == len(y):
            votes = [validated[m] for m in voters]
        else:
            data = Cases(X), y, self.classes_, check_random_state(self.random_state)
            votes = [validation.left_out(self.estimators_[m], *data) for m in voters]
        return rules.combine(self.rule, votes, self.error_rates_[voters])

    def _learn_window(self, cases: Cases, y: np.ndarray) -> float:
        if self.window != "auto":
            return float(self.window)
        settings = settings_grid("dtw", cases.X)
        return validation.best_setting("dtw", settings, cases, y, self)[0]["window"]

    def _validate(self, members: dict[str, Any], cases: Cases, y: np.ndarray, random: Any) -> Any:
        """Yield each member's held-out probabilities, and the labels that they are for."""
        count = {"loo": 1, "subsets": len(members)}.get(str(self.validation), self.validation)
        parts = stratified_parts(y, int(count), random)
        for index, member in enumerate(progress(self, list(members.values()), "fit")):
            if isinstance(self.validation, str):
                part = parts[index % len(parts)]
                data = cases.subset(part), y[part], self.classes_
                yield validation.left_out(member, *data, random), y[part]
            else:
                yield validation.cross_validated(member, cases, y, self.classes_, parts), y

    def _check_parameters(self, X: Series) -> None:
        one_of("rule", self.rule, rules.RULES)
        if not isinstance(self.window, str):
            number("window", self.window, 0, 1)
        elif self.window != "auto":
            raise ValueError(f"window must be a number from 0 to 1 or 'auto', got {self.window!r}")
        most = len(X) if self.max_cases is None else integer("max_cases", self.max_cases, 2)
        size = min(most, len(X))
        members = named_members(self, 0.1)
        for name, member in members.items():
            if isinstance(member, EngineEstimator):
                member._check_parameters(X)
            if self.rule == "stacked" and not hasattr(validation.fast_twin(member), "_distances"):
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
    def _get_test_params(cls, parameter_set: str = "default") -> list[dict[str, Any]]:
        return [
            {},
            {"members": "ene1", "rule": "cawpe", "validation": 3, "window": "auto"},
            {"rule": "stacked"},
        ]

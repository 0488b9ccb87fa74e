"""The Elastic Ensemble of Lines and Bagnall (2015), as aeon defines it, on the engine."""

import math
import time
from collections.abc import Sequence

import numpy as np
import pandas as pd
from aeon.classification.distance_based import ElasticEnsemble
from sklearn.model_selection import ParameterSampler, StratifiedShuffleSplit
from sklearn.utils import check_random_state

from aeon_ene.classification import rules
from aeon_ene.classification.neighbors import FastKNeighborsClassifier
from aeon_ene.classification.tuning import Setting, best_setting, settings_grid
from aeon_ene.classification.voting import member_table
from aeon_ene.estimators.base import Seed
from aeon_ene.estimators.cases import Cases, Series
from aeon_ene.estimators.classifier import EngineClassifier
from aeon_ene.estimators.neighbors import share_cases
from aeon_ene.estimators.sampling import stratified_sample
from aeon_ene.estimators.stored import State
from aeon_ene.measures.checks import number, one_of

_MEASURE_SETS = {
    "all": ("dtw", "ddtw", "wdtw", "wddtw", "lcss", "erp", "msm", "euclidean", "twe"),
    "ts-quad": ("wdtw", "ddtw", "lcss", "msm"),
}
_PROPORTIONS = (
    "proportion_of_param_options",
    "proportion_train_in_param_finding",
    "proportion_train_for_test",
)


class FastElasticEnsemble(EngineClassifier, ElasticEnsemble):
    """aeon's `ElasticEnsemble`: the same grids, the same chosen settings and the same vote.

    Unlike aeon's, it honours `proportion_train_for_test`, takes unequal lengths and classes of
    one case, and weighs the members equally if every one of them scores zero.

    Parameters
    ----------
    distance_measures : {"all", "ts-quad"} or list of str, default="all"
        From "dtw", "ddtw", "wdtw", "wddtw", "lcss", "erp", "msm", "euclidean" and "twe".
    proportion_of_param_options : float, default=1.0
        The share of each measure's 100 settings to try.
    proportion_train_in_param_finding : float, default=1.0
        The share of the cases that settings are scored on.
    proportion_train_for_test : float, default=1.0
        The share of the cases that are kept to predict from.
    n_jobs : int, default=1
    random_state : int, RandomState or None, default=0
        Draws the settings and cases when a proportion is below 1.
    verbose : int, default=0
        Show a progress bar.
    majority_vote : bool, default=False
        Weigh the members equally, not by their leave-one-out accuracy.
    device : {"cpu", "cuda", "cuda:N", "auto"}, default="cpu"

    Attributes
    ----------
    member_names_ : list of str
    estimators_ : list of FastKNeighborsClassifier
    error_rates_ : ndarray
        By leave-one-out.
    train_accs_by_classifier_ : ndarray
        The weight of each member.

    Examples
    --------
    >>> from aeon.datasets import load_unit_test
    >>> ensemble = FastElasticEnsemble(["dtw", "msm"]).fit(*load_unit_test("train"))
    >>> ensemble.get_metric_params()["dtw"]
    "{'window': 0.0}"
    """

    _tags = {"algorithm_type": "distance"}

    def __init__(
        self,
        distance_measures: str | Sequence[str] = "all",
        proportion_of_param_options: float = 1.0,
        proportion_train_in_param_finding: float = 1.0,
        proportion_train_for_test: float = 1.0,
        n_jobs: int = 1,
        random_state: Seed = 0,
        verbose: int = 0,
        majority_vote: bool = False,
        device: str = "cpu",
    ):
        self.device = device
        super().__init__(
            distance_measures,
            proportion_of_param_options,
            proportion_train_in_param_finding,
            proportion_train_for_test,
            n_jobs,
            random_state,
            verbose,
            majority_vote,
        )

    def _measures(self) -> list[str]:
        chosen = self.distance_measures
        if isinstance(chosen, str):
            return list(_MEASURE_SETS[one_of("distance_measures", chosen, _MEASURE_SETS)])
        if not len(chosen):
            raise ValueError("distance_measures is empty")
        return [one_of("each of distance_measures", name, _MEASURE_SETS["all"]) for name in chosen]

    def _check_parameters(self, X: Series) -> None:
        self._measures()
        for name in _PROPORTIONS:
            if number(name, getattr(self, name), 0, 1) == 0:
                raise ValueError(f"{name} must be above 0")

    def _tuning_cases(self, y: np.ndarray, random: np.random.RandomState) -> np.ndarray:
        share = self.proportion_train_in_param_finding
        if share < 1:
            try:  # aeon's draw, where it can be made
                splits = StratifiedShuffleSplit(1, test_size=1 - share, random_state=random)
                return next(splits.split(y, y))[0]
            except ValueError:
                pass
        return stratified_sample(y, math.ceil(share * len(y)), random)

    def _settings(self, measure: str, X: Series, random: np.random.RandomState) -> list[Setting]:
        settings = settings_grid(measure, X)
        if self.proportion_of_param_options == 1:
            return settings
        count = min(math.ceil(100 * self.proportion_of_param_options), len(settings))
        return [s["p"] for s in ParameterSampler({"p": settings}, count, random_state=random)]

    def _fit(self, X: Series, y: np.ndarray) -> "FastElasticEnsemble":
        self._distance_measures, random = self._measures(), check_random_state(self.random_state)
        cases, tuning = Cases(X), self._tuning_cases(y, random)
        tuning_cases = cases.subset(tuning)
        chosen, accuracies, self.constituent_build_times_ = [], [], []
        for measure in self._progress.steps(self._distance_measures, "fit"):
            started = time.perf_counter()
            settings = self._settings(measure, X, random)
            setting, accuracy = best_setting(
                measure, settings, tuning_cases, y[tuning], self._runtime
            )
            if len(tuning) < len(y):
                accuracy = best_setting(measure, [setting], cases, y, self._runtime)[1]
            chosen.append(setting)
            accuracies.append(accuracy)
            self.constituent_build_times_.append(str(time.perf_counter() - started))
        self.member_names_, self.error_rates_ = self._distance_measures, 1 - np.array(accuracies)
        self.train_accs_by_classifier_ = np.where(self.majority_vote, 1.0, accuracies)

        kept = stratified_sample(y, math.ceil(self.proportion_train_for_test * len(y)), random)
        self._kept = kept
        references, runtime = cases.subset(kept), {"n_jobs": self.n_jobs, "device": self.device}
        self.estimators_ = [
            FastKNeighborsClassifier(measure, setting, **runtime)._fit_shared(references, y[kept])
            for measure, setting in zip(self._distance_measures, chosen, strict=True)
        ]
        return self

    def _predict_proba(self, X: Series) -> np.ndarray:
        queries = Cases(X)
        votes = [knn._vote(queries) for knn in self._progress.steps(self.estimators_, "predict")]
        return rules.weighted_vote(votes, self.train_accs_by_classifier_)

    def _left_out_together(
        self, X: Series, y: np.ndarray, groups: np.ndarray | None
    ) -> np.ndarray | None:
        return groups  # aeon does not look for copies, and the answers are aeon's

    def _from_state(self, state: State) -> None:
        super()._from_state(state)
        share_cases(self._fitted_members())

    def explain(self, X: object) -> pd.DataFrame:
        """For each query and member: its neighbour, distance, vote and weight."""
        X, weights = self._queries(X), rules.shares(self.train_accs_by_classifier_)
        table = member_table(self.member_names_, self.estimators_, weights, weights.nonzero()[0], X)
        return table.assign(neighbour=self._kept[table.neighbour.to_numpy(int)])

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> dict[str, object]:
        return {"proportion_of_param_options": 0.05, "distance_measures": ["dtw", "ddtw", "msm"]}

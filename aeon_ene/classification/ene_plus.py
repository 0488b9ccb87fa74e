"""The stacked ensemble that we recommend."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.class_weight import compute_class_weight

from aeon_ene.estimators.base import ANY_SERIES, Seed, TakesGroupsAndWeights
from aeon_ene.estimators.cases import Series
from aeon_ene.estimators.classifier import EngineClassifier
from aeon_ene.estimators.copies import group_copies
from aeon_ene.estimators.estimates import estimate_labels, estimate_probabilities
from aeon_ene.measures.checks import number
from aeon_ene.similarity import explanations, stacking
from aeon_ene.similarity.blend import FOR_CLASSES
from aeon_ene.similarity.estimator import StackedEstimator
from aeon_ene.similarity.supervision import Supervision


class ENEPlusClassifier(TakesGroupsAndWeights, StackedEstimator, EngineClassifier):
    """Kernel ridge on the similarities to training cases under several distances.

    The members warp the outline of a series, and compare its steps, its frequencies and its
    distances to shapelets. One recipe serves all data, whatever their units.

    Parameters
    ----------
    members : sequence of str, optional
        Some of the names in the manual's table of members; by default, sixteen of them.
    max_references : int or None, default=2000
        Similarities are taken to a class-balanced sample of at most this many training cases.
        Every case trains the ridge, so past this size time and memory grow linearly.
    n_jobs : int, default=1
        CPU threads; -1 uses every core.
    device : {"cpu", "cuda", "cuda:N", "auto"}, default="cpu"
        Where warping distances are computed.
    random_state : int, RandomState or None, default=0
        Draws the references and the shapelets.
    verbose : int, default=0
        Show a progress bar.
    class_weight : "balanced" or dict, optional
        A factor on the weight of each class's cases. "balanced" gives every class the same total.

    Attributes
    ----------
    member_names_ : list of str
    error_rates_ : ndarray
        Of each member's own ridge, by leave-one-out on a sample of the references.
    weights_ : ndarray
        Of the members. They sum to 1.
    channel_weights_ : ndarray
        From 0 to 1; near 0 for a channel that says nothing of the classes.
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
        members: Sequence[str] | None = None,
        max_references: int | None = 2000,
        n_jobs: int = 1,
        device: str = "cpu",
        random_state: Seed = 0,
        verbose: int = 0,
        class_weight: str | dict[object, float] | None = None,
    ):
        self.class_weight = class_weight
        super().__init__(members, max_references, n_jobs, device, random_state, verbose)

    def _case_weights(self, y: np.ndarray, sample_weight: np.ndarray | None) -> np.ndarray:
        codes = np.searchsorted(self.classes_, y)
        weights = np.ones(len(y)) if sample_weight is None else sample_weight
        if isinstance(self.class_weight, dict):
            for label, factor in self.class_weight.items():
                number(f"class_weight[{label!r}]", factor, 0)
            factors = compute_class_weight(self.class_weight, classes=self.classes_, y=y)
            weights = weights * factors[codes]
        elif isinstance(self.class_weight, str) and self.class_weight == "balanced":
            totals = np.bincount(codes, weights)
            weights = weights / np.where(totals > 0, totals, 1)[codes]
        elif self.class_weight is not None:
            raise ValueError(
                f"class_weight must be None, 'balanced' or a dict, got {self.class_weight!r}"
            )
        if len(np.unique(codes[weights > 0])) < 2:
            raise ValueError(
                "sample_weight and class_weight must leave weight on 2 classes or more"
            )
        return weights

    def _fit(
        self,
        X: Series,
        y: np.ndarray,
        groups: np.ndarray | None = None,
        sample_weight: np.ndarray | None = None,
        estimate: bool = False,
    ) -> np.ndarray | None:
        codes, weights = np.searchsorted(self.classes_, y), self._case_weights(y, sample_weight)
        known = Supervision.of_classes(codes, group_copies(X, codes, groups), weights)
        fitted = self._fit_stack(X, known, FOR_CLASSES, estimate)
        self.error_rates_ = fitted.merits.errors
        return fitted.left_out

    def _fit_and_estimate(self, X: Series, y: np.ndarray, **keywords: np.ndarray) -> object:
        return self._fit(X, y, estimate=True, **keywords)

    def _predict_proba(self, X: Series) -> np.ndarray:
        with self._progress.stage("predict"):
            return stacking.probabilities(self._stack, self._distances, X, self._runtime)

    def explain(self, X: object) -> pd.DataFrame:
        """For each query and member: its nearest reference, distance, vote and weight.

        The decision rests on all the distances, not on these votes; see `influences`.
        """
        queries, stack = self._queries(X), self._stack
        nearest, distances = explanations.nearest_references(
            stack, self._distances, queries, self._runtime
        )
        columns = {
            "query": np.arange(len(queries)).repeat(len(self.weights_)),
            "member": self.member_names_ * len(queries),
            "neighbour": pd.array(stack.references[nearest.ravel()], "Int64"),
            "distance": distances.ravel(),
            "vote": self.classes_[stack.labels[nearest.ravel()]],
            "weight": np.tile(self.weights_, len(queries)),
            "used": np.tile(self.weights_ > 0, len(queries)),
        }
        return pd.DataFrame(columns)

    def influences(self, X: object, n_cases: int = 5) -> pd.DataFrame:
        """For each query, the training cases that add most to the score of its predicted class."""
        queries = self._queries(X)
        return explanations.influences(
            self._stack, self._distances, queries, self.classes_, n_cases, self._runtime
        )

    def importance(self, x: ArrayLike, n_spans: int = 16) -> pd.DataFrame:
        """For each channel and time span of the one series x, how much it drove the prediction.

        This is the fall in the log odds of the predicted class against another, when the span is
        taken from a case of that other class. It is a mean over the six nearest such cases.
        """
        (query,), members = self._queries([x]), self._distances
        return explanations.importance(
            self._stack, members, members.X, query, n_spans, self._runtime
        )

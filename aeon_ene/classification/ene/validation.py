"""Estimating from the training data how well a member will do."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from aeon.classification import BaseClassifier
from sklearn.base import clone

from aeon_ene.classification.ene.members import fast_twin, fit_member
from aeon_ene.classification.neighbors import FastKNeighborsClassifier
from aeon_ene.classification.voting import probabilities
from aeon_ene.estimators.cases import Cases
from aeon_ene.estimators.classifier import EngineClassifier
from aeon_ene.estimators.estimates import DEFAULT_FOLDS, held_out_probabilities, spread
from aeon_ene.estimators.sampling import stratified_parts


class Labelled(NamedTuple):
    """Training cases. Those that share a number in `groups` are left out together."""

    cases: Cases
    y: np.ndarray
    groups: np.ndarray
    classes: np.ndarray  # of the whole training set

    @property
    def is_grouped(self) -> bool:
        """Whether some cases share a group, and yet there is another to test them on."""
        return 1 < len(np.unique(self.groups)) < len(self.y)

    @property
    def shared_groups(self) -> np.ndarray | None:
        return self.groups if self.is_grouped else None

    def subset(self, chosen: np.ndarray) -> "Labelled":
        return Labelled(
            self.cases.subset(chosen), self.y[chosen], self.groups[chosen], self.classes
        )

    def folds(self, count: int, random: np.random.RandomState) -> list[np.ndarray]:
        """At most `count` stratified folds, each of whole groups."""
        groups = self.groups if self.is_grouped else np.arange(len(self.y))
        names, first = np.unique(groups, return_index=True)
        parts = stratified_parts(self.y[first], min(count, len(names)), random)
        return [np.flatnonzero(np.isin(groups, names[part])) for part in parts]


def cross_validated(
    member: BaseClassifier, data: Labelled, folds: Sequence[np.ndarray]
) -> np.ndarray:
    """The probabilities of each case from a copy of `member` that did not see its fold."""

    def answer(kept: np.ndarray, held: np.ndarray) -> np.ndarray:
        fitted = fit_member(member, data.cases.subset(kept), data.y[kept])
        return probabilities(fitted, data.cases.subset(held))

    return held_out_probabilities(data.y, data.classes, folds, answer)


def left_out(member: BaseClassifier, data: Labelled, random: np.random.RandomState) -> np.ndarray:
    """The probabilities of each case from the cases of other groups.

    A KNN leaves out one group at a time. Refitting anything else for each would take too long, so
    it gives its own train estimate if it has one that can keep groups together, and ten folds if
    not.
    """
    seen, member = np.unique(data.y), fast_twin(member)
    groups = data.shared_groups
    has_estimate = len(seen) > 1 and member.get_tag("capability:train_estimate")
    if isinstance(member, FastKNeighborsClassifier):
        found = fit_member(member, data.cases, data.y)._vote(None, groups)
    elif has_estimate and isinstance(member, EngineClassifier):
        found = clone(member).fit_predict_proba(data.cases.X, data.y, groups=groups)
    elif has_estimate and groups is None:
        found = clone(member).fit_predict_proba(data.cases.X, data.y)
    else:
        return cross_validated(member, data, data.folds(DEFAULT_FOLDS, random))
    return spread(found, seen, data.classes)

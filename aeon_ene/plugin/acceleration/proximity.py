"""aeon's Proximity Tree, and through it Proximity Forest. A node sends all its cases on at once."""

from collections.abc import Callable, Hashable

import aeon.distances
import numpy as np
from aeon.classification.distance_based import ProximityTree
from aeon.utils.numba.stats import gini_gain

from aeon_ene.engine import Collection, Runtime, cached_attribute, collect, small_matrix
from aeon_ene.plugin.acceleration.common import NEAR_TIE, REFUSALS, Cases, is_aeons, job_for

# An exemplar for each label, the name of a distance, and its parameters.
Splitter = tuple[dict[Hashable, np.ndarray], str, dict[str, float]]

_ON_SLOPES = {"ddtw": "dtw", "wddtw": "wdtw"}  # the tree takes the derivatives itself


def _select(X: Cases, cases: np.ndarray) -> Cases:
    return X[cases] if isinstance(X, np.ndarray) else [X[case] for case in cases]


class _View:
    """The cases of a node, or their slopes, laid out once for all its splitters."""

    def __init__(self, cases: Cases):
        self.cases = cases

    @cached_attribute
    def collected(self) -> Collection | Cases:
        try:
            return collect(self.cases, "X")
        except REFUSALS:
            return self.cases


def _branches(splitter: Splitter, values: _View, slopes: _View) -> np.ndarray:
    """For each case, the number of its nearest exemplar."""
    by_label, name, params = splitter
    view = slopes if name in _ON_SLOPES else values
    name, X, exemplars = _ON_SLOPES.get(name, name), view.cases, list(by_label.values())
    job = job_for(name, params, view.collected, exemplars)
    if job is None:  # as for "euclidean" on unequal lengths, where the tree relies on aeon's cut
        matrix, unsure = np.empty((len(X), len(exemplars))), np.arange(len(X))
    else:
        matrix = small_matrix(job, Runtime())
        close = matrix <= matrix.min(axis=1, keepdims=True) * NEAR_TIE
        if name == "lcss" or np.count_nonzero(close) == len(X):  # LCSS counts exactly
            return matrix.argmin(axis=1)
        unsure = np.flatnonzero(close.sum(axis=1) > 1)
    aeons = getattr(aeon.distances, f"{name}_distance")
    for case in unsure:
        matrix[case] = [aeons(X[case], exemplar, **params) for exemplar in exemplars]
    return matrix.argmin(axis=1)


def _purest(splits: list[np.ndarray], classes: np.ndarray, count: int) -> int:
    """The first split with the greatest Gini gain. aeon's function, slow to call, settles ties."""
    cells = (np.arange(len(splits))[:, None] * count + splits) * count + classes
    tables = np.bincount(cells.ravel(), minlength=len(splits) * count**2).reshape(-1, count, count)
    purity = ((tables**2).sum(axis=2) / np.maximum(tables.sum(axis=2), 1)).sum(axis=1)
    tied = np.flatnonzero(purity * NEAR_TIE >= purity.max())
    if (tables[tied] == tables[tied[0]]).all():
        return tied[0]
    gains = [gini_gain(classes, [classes[splits[k] == b] for b in range(count)]) for k in tied]
    return tied[np.argmax(gains)]


def best_splitter(
    stock: Callable[..., tuple[Splitter, list[list[int]]]],
    tree: ProximityTree,
    X: Cases,
    slopes: Cases,
    y: np.ndarray,
    labels: np.ndarray,
    random: np.random.RandomState,
) -> tuple[Splitter, list[list[int]]]:
    """The first random splitter with the greatest Gini gain, and the cases of each branch."""
    if not is_aeons(tree):
        return stock(tree, X, slopes, y, labels, random)
    members, spread = {label: np.flatnonzero(y == label) for label in labels}, None
    splitters, splits, views = [], [], (_View(X), _View(slopes))
    for _ in range(tree.n_splitters):
        exemplars, name, params, spread = tree._get_candidate_splitter(
            X, slopes, random, members, spread
        )
        splitters.append((exemplars, name, params))
        splits.append(_branches(splitters[-1], *views))
    best = _purest(splits, np.searchsorted(labels, y), len(labels))
    branches = range(len(labels))
    return splitters[best], [np.flatnonzero(splits[best] == branch).tolist() for branch in branches]


def predict_proba(stock: Callable[..., np.ndarray], tree: ProximityTree, X: Cases) -> np.ndarray:
    if not is_aeons(tree):
        return stock(tree, X)
    slopes, result = tree._get_derivatives(X), np.empty((len(X), len(tree.classes_)))
    waiting = [(tree._root, np.arange(len(X)))]
    while waiting:
        node, cases = waiting.pop()
        if node.is_leaf:
            result[cases] = node.class_distribution
        elif len(cases):
            views = _View(_select(X, cases)), _View(_select(slopes, cases))
            branches = _branches(node.splitter, *views)
            for branch, label in enumerate(node.splitter[0]):
                waiting.append((node.children[label], cases[branches == branch]))
    return result

"""aeon's Proximity Tree, and through it Proximity Forest. A node sends all its cases on at once."""

from collections.abc import Callable, Hashable

import aeon.distances
import numpy as np
from aeon.classification.distance_based import ProximityTree
from aeon.utils.numba.stats import gini_gain

from aeon_ene import engine
from aeon_ene.engine import Collection, Runtime, cached_attribute, collect, compiled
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


@compiled
def _nearest(matrix: np.ndarray, ratio: float) -> tuple[np.ndarray, np.ndarray]:
    """The column of each row's least entry, and the rows with another within `ratio` of that."""
    columns, close = np.zeros(len(matrix), np.int64), np.zeros(len(matrix), np.int64)
    for row in range(len(matrix)):
        for column in range(matrix.shape[1]):
            if matrix[row, column] < matrix[row, columns[row]]:
                columns[row] = column
        for distance in matrix[row]:
            close[row] += distance <= matrix[row, columns[row]] * ratio
    return columns, np.nonzero(close > 1)[0]


def _branches(splitter: Splitter, view: _View) -> np.ndarray:
    """For each case, the number of its nearest exemplar."""
    by_label, name, params = splitter
    name, X, exemplars = _ON_SLOPES.get(name, name), view.cases, list(by_label.values())
    alike = len({exemplar.shape for exemplar in exemplars}) == 1
    job = job_for(name, params, view.collected, np.array(exemplars) if alike else exemplars)
    if job is None:  # as for "euclidean" on unequal lengths, where the tree relies on aeon's cut
        branches, unsure = np.empty(len(X), np.int64), np.arange(len(X))
    else:
        branches, unsure = _nearest(engine.matrix(job, Runtime()), NEAR_TIE)
        if name == "lcss":  # which counts exactly
            return branches
    aeons = getattr(aeon.distances, f"{name}_distance")
    for case in unsure:
        branches[case] = np.argmin([aeons(X[case], exemplar, **params) for exemplar in exemplars])
    return branches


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
    splitters: list[Splitter] = []
    for _ in range(tree.n_splitters):
        exemplars, name, params, spread = tree._get_candidate_splitter(
            X, slopes, random, members, spread
        )
        splitters.append((exemplars, name, params))
    splits, classes, views = [], np.searchsorted(labels, y), (_View(X), _View(slopes))
    for splitter in splitters:
        splits.append(_branches(splitter, views[splitter[1] in _ON_SLOPES]))
        if (splits[-1] == classes).all():  # no later split can be purer
            best = len(splits) - 1
            break
    else:
        best = _purest(splits, classes, len(labels))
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
            seen = slopes if node.splitter[1] in _ON_SLOPES else X
            branches = _branches(node.splitter, _View(_select(seen, cases)))
            for branch, label in enumerate(node.splitter[0]):
                waiting.append((node.children[label], cases[branches == branch]))
    return result

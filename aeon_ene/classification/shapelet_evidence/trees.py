"""Trees over the matches of shapelets, held as plain arrays, and the paper's decision list."""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy
from sklearn.utils import gen_batches

from aeon_ene.engine import kernel

LEAF = -1
_CANDIDATES_AT_ONCE = 2048


class Trees(NamedTuple):
    """The nodes of several trees. A case goes `near` if its feature is at most the threshold."""

    roots: np.ndarray
    feature: np.ndarray  # of a leaf, −1
    threshold: np.ndarray
    near: np.ndarray
    far: np.ndarray
    label: np.ndarray


@kernel
def _descend(trees: Trees, features: np.ndarray, weights: np.ndarray, votes: np.ndarray) -> None:
    for tree in range(len(trees.roots)):
        for case in range(len(features)):
            node = trees.roots[tree]
            while trees.feature[node] != LEAF:
                near = features[case, trees.feature[node]] <= trees.threshold[node]
                node = trees.near[node] if near else trees.far[node]
            votes[case, trees.label[node]] += weights[tree, case]


def count_votes(
    trees: Trees, features: np.ndarray, n_classes: int, voting: np.ndarray | bool = True
) -> np.ndarray:
    """The trees' votes for each case; `voting` says which tree votes on which case."""
    votes = np.zeros((len(features), n_classes))
    _descend(trees, features, np.broadcast_to(voting, (len(trees.roots), len(features))), votes)
    return votes


def _impurity(inside: np.ndarray, size: np.ndarray | int) -> np.ndarray:
    """`size` times the entropy of a group of which `inside` belong to a class."""
    return xlogy(size, size) - xlogy(inside, inside) - xlogy(size - inside, size - inside)


def _best_splits(distances: np.ndarray, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each column, the greatest gain in telling its class from the rest, and the threshold.

    Only splits that put the class on the near side count.
    """
    order = np.argsort(distances, axis=0, kind="stable")
    ordered = np.take_along_axis(distances, order, 0)
    inside = np.take_along_axis(own, order, 0).cumsum(0)
    size, total, near = len(order), inside[-1], np.arange(1, len(order))[:, None]
    left = _impurity(inside[:-1], near) + _impurity(total - inside[:-1], size - near)
    usable = (ordered[1:] > ordered[:-1]) & (inside[:-1] * size > total * near)
    gains = np.where(usable, np.round(_impurity(total, size) - left, 9), -1)
    cut, column = gains.argmax(axis=0), np.arange(order.shape[1])
    return gains[cut, column], (ordered[cut, column].astype(float) + ordered[cut + 1, column]) / 2


def grow_list(
    distances: np.ndarray, y: np.ndarray, sources: np.ndarray
) -> tuple[Trees, np.ndarray]:
    """The paper's list of C − 1 shapelets, and the classes in its order.

    Each node takes the shapelet, of a class not yet listed, that best tells that class from the
    others among the cases that have come this far. `sources` gives each shapelet's class.
    """
    waiting, remaining, tests, order = list(range(y.max() + 1)), np.arange(len(y)), [], []
    while len(waiting) > 1 and len(remaining) > 1:
        candidates = np.flatnonzero(np.isin(sources, waiting))
        if not len(candidates):
            break
        groups = (candidates[part] for part in gen_batches(len(candidates), _CANDIDATES_AT_ONCE))
        splits = [
            _best_splits(distances[np.ix_(remaining, group)], y[remaining, None] == sources[group])
            for group in groups
        ]
        gains, thresholds = map(np.concatenate, zip(*splits, strict=True))
        if gains.max() < 0:
            break
        best, threshold = candidates[gains.argmax()], thresholds[gains.argmax()]
        tests.append((best, threshold))
        order.append(waiting.pop(waiting.index(sources[best])))
        far = distances[remaining, best] > threshold
        remaining = remaining[far & (y[remaining] != order[-1])]
    order += sorted(waiting, key=lambda label: -np.sum(y[remaining] == label))
    # Node k tests shapelet k; its near child is leaf k, and the last leaf ends the list.
    count = len(tests)
    nodes = [
        (s, t, count + k, k + 1 if k + 1 < count else 2 * count, 0)
        for k, (s, t) in enumerate(tests)
    ]
    nodes += [(LEAF, 0.0, 0, 0, label) for label in order[: count + 1]]
    return Trees(np.zeros(1, int), *map(np.array, zip(*nodes, strict=True))), np.array(order)

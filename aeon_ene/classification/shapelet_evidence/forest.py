"""Bagged, extremely randomised trees that split by information gain.

scikit-learn's spend most of their time outside the tree on training sets of usual size, and a
model needs hundreds for each channel.
"""

import numpy as np
from scipy.special import xlogy

from aeon_ene.classification.shapelet_evidence.trees import LEAF, Trees, count_votes
from aeon_ene.engine import compiled, routine

# Drawn without replacement: with a few cases for each class, a bootstrap starves the trees.
BAG_SHARE = 0.85
_TRIED_SHARE = 0.05  # of the features, at each node


@routine
def _random_split(
    values: np.ndarray,
    cases: np.ndarray,
    y: np.ndarray,
    counts: np.ndarray,
    near: np.ndarray,
    xlogx: np.ndarray,
) -> tuple[float, float]:
    """A random threshold, and the summed entropy of the sides; infinite if it splits nothing."""
    low = high = values[cases[0]]
    for case in cases:
        low, high = min(low, values[case]), max(high, values[case])
    threshold, size = low + np.random.random() * (np.float64(high) - low), 0
    for label in range(len(near)):
        near[label] = 0
    for case in cases:
        inside = values[case] <= threshold
        near[y[case]] += inside
        size += inside
    impurity = xlogx[size] + xlogx[len(cases) - size]
    for label in range(len(near)):
        impurity -= xlogx[near[label]] + xlogx[counts[label] - near[label]]
    return threshold, impurity if size < len(cases) else np.inf


@compiled
def _grow(
    columns: np.ndarray, y: np.ndarray, cases: np.ndarray, seed: int, xlogx: np.ndarray, tree: Trees
) -> int:
    """Split until each leaf is pure or cannot be split. Returns the number of nodes."""
    np.random.seed(seed)
    counts, near = np.zeros(y.max() + 1, np.int64), np.zeros(y.max() + 1, np.int64)
    spans = np.empty((len(tree.feature), 2), np.int64)
    spans[0, 0], spans[0, 1], node, size = 0, len(cases), 0, 1
    tries = max(int(_TRIED_SHARE * len(columns)), 1)
    while node < size:
        first, last = spans[node, 0], spans[node, 1]
        members, least = cases[first:last], np.inf
        for label in range(len(counts)):
            counts[label] = 0
        for case in members:
            counts[y[case]] += 1
        tree.feature[node], tree.label[node] = LEAF, counts.argmax()
        pure = counts.max() == len(members)
        for attempt in range(20 * tries):  # the extra tries are for constant features
            if pure or (attempt >= tries and least < np.inf):
                break
            feature = int(np.random.random() * len(columns))
            threshold, impurity = _random_split(columns[feature], members, y, counts, near, xlogx)
            if impurity < least:
                least, tree.feature[node], tree.threshold[node] = impurity, feature, threshold
        if least < np.inf:
            middle = first
            for place in range(first, last):
                if columns[tree.feature[node], cases[place]] <= tree.threshold[node]:
                    cases[middle], cases[place] = cases[place], cases[middle]
                    middle += 1
            spans[size, 0], spans[size, 1] = first, middle
            spans[size + 1, 0], spans[size + 1, 1] = middle, last
            tree.near[node], tree.far[node], size = size, size + 1, size + 2
        node += 1
    return size


def grow_forest(
    features: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray,
    count: int,
    random: np.random.RandomState,
    halt: np.ndarray,
) -> tuple[Trees, float]:
    """The trees, and their out-of-bag accuracy. A bag holds all of a group, or none.

    Every other tree sees only the first half of the features, the distances: positions help where
    series are aligned, and mislead where they are not.
    """
    choices = groups.max() + 1
    ranks = (random.permutation(choices)[groups] for _ in range(count))
    bags = np.array([rank < int(BAG_SHARE * choices) for rank in ranks])
    columns, xlogx = np.ascontiguousarray(features.T), xlogy(*[np.arange(len(y) + 1)] * 2)
    kinds, parts, root = (np.int32, np.int32, float, np.int32, np.int32, np.int32), [], 0
    for number, (bag, seed) in enumerate(zip(bags, random.randint(2**31 - 1, size=count))):
        tree = Trees(*(np.zeros(2 * len(y), kind) for kind in kinds))
        seen = columns[: len(columns) // 2] if number % 2 else columns
        size = _grow(seen, y, np.flatnonzero(bag).astype(np.uint32), int(seed), xlogx, tree)
        tree = tree._replace(near=tree.near + root, far=tree.far + root)
        parts.append([[root], *(field[:size].copy() for field in tree[1:])])
        root += size
        if halt[0]:
            break
    trees = Trees(*map(np.concatenate, zip(*parts, strict=True)))
    votes = count_votes(trees, features, y.max() + 1, ~bags[: len(parts)])
    return trees, float(((votes.argmax(axis=1) == y) & votes.any(axis=1)).mean())

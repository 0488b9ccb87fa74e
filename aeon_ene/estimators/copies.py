"""Find the cases that are copies or near copies of one another.

Leave-one-out on such cases only finds the copy, and so is optimistically biased. Validation leaves
them out together.

Near copies are a few cases that are much nearer to each other than to any other case, by Euclidean
distance. Only ratios of distances are used, so the units do not matter.
"""

from collections.abc import Iterator
from hashlib import blake2b

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from aeon_ene.estimators.cases import Series, median_length, resampled, select

MOST_NEAR_COPIES = 32  # of one case; a larger cloud is a real mode of the data
# A gap is the distance to the next case over the distance to the farthest copy.
_CLEAR_GAP = 8.0  # enough by itself
_SMALL_GAP = 2.0  # enough if the copies are also this near:
_SHARE_OF_USUAL = 0.25  # of the median distance from a case to the nearest that is not its copy

_LEAF_CASES = 512  # that are compared pair by pair
_TREES = 4  # each may part two near copies at a split, but hardly all


def group_copies(
    X: Series, labels: np.ndarray | None = None, groups: np.ndarray | None = None
) -> np.ndarray:
    """A number for each case, counted from 0 in order of first appearance, that copies share.

    Time is O(n log n) in the number of cases.

    Parameters
    ----------
    labels : array, optional
        Class labels. Cases that make up most of a class are then a tight class, not near copies.
    groups : array of int, optional
        Cases that share a group share a number too.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(4, 1, 50))[[0, 1, 0, 2, 3, 1]]
    >>> X[5] += 0.001
    >>> group_copies(X).tolist()
    [0, 1, 0, 2, 3, 1]
    """
    equal = _number_equal_cases(X)
    distinct = np.unique(equal, return_index=True)[1]
    near = _number_near_copies(select(X, distinct))
    if labels is not None:
        near = _without_tight_classes(near, labels[distinct])
    copies = near[equal]
    # A sensor at rest gives the same flat series every time, so these are separate observations.
    flat = np.flatnonzero(_is_flat(X))
    copies[flat] = -1 - flat
    alone = np.arange(len(X)) if groups is None else groups
    joined = _components(np.arange(len(X)).repeat(2), _first_of(copies, alone), len(X))
    return pd.factorize(joined if joined.any() else alone)[0]


def _is_flat(X: Series) -> np.ndarray:
    if isinstance(X, list):
        return np.array([(case == case[:, :1]).all() for case in X])
    return (X[:, :, :1] == X).all(axis=(1, 2))


def _first_of(*numberings: np.ndarray) -> np.ndarray:
    """For each case and then each numbering, the first case that has the same number."""
    found = (np.unique(numbers, return_index=True, return_inverse=True) for numbers in numberings)
    return np.column_stack([first[inverse] for _, first, inverse in found]).ravel()


def _components(cases: np.ndarray, partners: np.ndarray, count: int) -> np.ndarray:
    links = coo_array((np.ones(len(cases)), (cases, partners)), shape=(count, count))
    return connected_components(links, directed=False)[1]


def _number_equal_cases(X: Series) -> np.ndarray:
    numbers: dict[bytes, int] = {}
    digests = (blake2b((case + 0.0).tobytes()).digest() for case in X)  # -0.0 + 0.0 is 0.0
    return np.array([numbers.setdefault(digest, len(numbers)) for digest in digests])


def _number_near_copies(X: Series) -> np.ndarray:
    count = len(X)
    most = min(MOST_NEAR_COPIES, count // 3)  # so that there are others to be far from
    if most < 2:
        return np.arange(count)
    distances, neighbours = _neighbours(resampled(X, median_length(X)).reshape(count, -1), most)
    inside, outside = distances[:, :-1], distances[:, 1:]
    gaps = outside > _SMALL_GAP * inside
    usual = np.median(distances[np.arange(count), _last_true(gaps) + 1])
    ends = (outside > _CLEAR_GAP * inside) | (gaps & (inside < _SHARE_OF_USUAL * usual))
    cases, ranks = np.nonzero(np.arange(most) <= _last_true(ends)[:, None])
    return _components(cases, neighbours[cases, ranks], count)


def _last_true(flags: np.ndarray) -> np.ndarray:
    """The last column of each row that is true, or -1."""
    return (flags * np.arange(1, flags.shape[1] + 1)).max(axis=1) - 1


def _without_tight_classes(numbers: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Part the sets that hold more than half of a class."""
    classes = np.unique(labels, return_inverse=True)[1]
    _, cell, sizes = np.unique(
        numbers * len(numbers) + classes, return_inverse=True, return_counts=True
    )
    tight = np.isin(numbers, numbers[2 * sizes[cell] > np.bincount(classes)[classes]])
    return np.where(tight, len(numbers) + np.arange(len(numbers)), numbers)


def _leaves(points: np.ndarray, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Halve the points along random directions until the parts are small."""
    depth = int(np.ceil(np.log2(len(points) / _LEAF_CASES)))
    parts = [np.arange(len(points))]
    for heights in random.normal(size=(depth, points.shape[1])) @ points.T:
        ordered = (part[np.argsort(heights[part], kind="stable")] for part in parts)
        parts = [half for part in ordered for half in np.array_split(part, 2)]
    return iter(parts)


def _nearest_within(points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    centred = points - np.median(points[:: len(points) // 16 + 1], axis=0)
    norms = np.einsum("ij,ij->i", centred, centred)
    sums = norms[:, None] + norms
    squares = np.maximum(sums - 2 * centred @ centred.T, 1e-13 * sums)  # less is rounding error
    np.fill_diagonal(squares, np.inf)
    nearest = np.argpartition(squares, count - 1, axis=1)[:, :count]
    return np.sqrt(np.take_along_axis(squares, nearest, 1)), nearest


def _neighbours(points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Distances and indices of `count` neighbours, nearest first; approximate among many points."""
    if len(points) <= _TREES * _LEAF_CASES:
        distances, indices = _nearest_within(points, count)
    else:
        random, shape = np.random.default_rng(0), (len(points), _TREES, count)
        distances, indices = np.empty(shape), np.empty(shape, np.intp)
        for tree in range(_TREES):
            for leaf in _leaves(points, random):
                distances[leaf, tree], within = _nearest_within(points[leaf], count)
                indices[leaf, tree] = leaf[within]
        order = np.argsort(indices.reshape(len(points), -1), axis=1)
        distances = np.take_along_axis(distances.reshape(order.shape), order, 1)
        indices = np.take_along_axis(indices.reshape(order.shape), order, 1)
        distances[:, 1:][indices[:, 1:] == indices[:, :-1]] = np.inf  # found by several trees
    order = np.argsort(distances, axis=1)[:, :count]
    return np.take_along_axis(distances, order, 1), np.take_along_axis(indices, order, 1)

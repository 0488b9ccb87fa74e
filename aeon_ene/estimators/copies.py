"""Find the cases that are copies or near copies of one another.

Leave-one-out on such cases only finds the copy, and so is optimistically biased. Validation leaves
them out together.

Near copies are found by Euclidean distance, in two ways that do not depend on the units. A few
cases are much nearer to each other than to any other. Or nearly all cases fall into closed sets of
one size, whose members are each other's nearest neighbours, as after augmentation with noise.
"""

from hashlib import sha256

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from aeon_ene.estimators.cases import Series, median_length, resampled, select
from aeon_ene.estimators.leave_out import Neighbours

# A larger set of similar cases, or one of so few sets, is a real mode of the data.
_LARGEST_SET, _LEAST_SETS = 32, 8
# A gap is the distance to the next case over the distance to the farthest copy.
_CLEAR_GAP = 8.0  # enough by itself
_SMALL_GAP = 2.0  # enough if the copies are also this near:
_SHARE_OF_USUAL = 0.25  # of the median distance from a case to the nearest that is not its copy
_CLOSED_BY_CHANCE = 0.7  # of random points on a line, 2/3 are in closed pairs; fewer in a space

_LEAF_CASES = 512  # that are compared pair by pair
_ROWS_IN_CACHE = 128  # of squared distances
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
    >>> X = np.random.default_rng(0).normal(size=(6, 1, 50))[[0, 1, 0, 2, 3, 1, 4, 5]]
    >>> X[5] += 0.001
    >>> group_copies(X).tolist()
    [0, 1, 0, 2, 3, 1, 4, 5]
    """
    equal = _number_equal_cases(X)
    distinct = np.unique(equal, return_index=True)[1]
    near = _number_near_copies(X if len(distinct) == len(X) else select(X, distinct))
    alone = np.arange(len(X)) if groups is None else pd.factorize(groups)[0]
    if near.max() + 1 == len(X):
        return alone
    if labels is not None:
        near = _without_tight_classes(near, labels[distinct])
    copies = near[equal]
    # A sensor at rest gives the same flat series every time, so these are separate observations.
    flat = np.flatnonzero(_is_flat(X))
    copies[flat] = -1 - flat
    joined = _components(np.arange(len(X)).repeat(2), _first_of(copies, alone), len(X))
    return pd.factorize(joined)[0] if joined.any() else alone  # one group would leave no others


def _is_flat(X: Series) -> np.ndarray:
    if isinstance(X, list):
        return np.array([(case == case[:, :1]).all() for case in X])
    return (X[:, :, :1] == X).all(axis=(1, 2))


def _first_of(*numberings: np.ndarray) -> np.ndarray:
    """For each case and then each numbering, the first case that has the same number."""
    found = (np.unique(numbers, return_index=True, return_inverse=True) for numbers in numberings)
    return np.column_stack([first[inverse] for _, first, inverse in found]).ravel()


def _components(cases: np.ndarray, partners: np.ndarray, count: int) -> np.ndarray:
    if not len(cases):
        return np.arange(count)
    links = coo_array((np.ones(len(cases)), (cases, partners)), shape=(count, count))
    return connected_components(links, directed=False)[1]


def _number_equal_cases(X: Series) -> np.ndarray:
    numbers: dict[bytes, int] = {}
    digests = (sha256((case + 0.0).tobytes()).digest() for case in X)  # -0.0 + 0.0 is 0.0
    return np.array([numbers.setdefault(digest, len(numbers)) for digest in digests])


def _number_near_copies(X: Series) -> np.ndarray:
    count = len(X)
    largest = min(_LARGEST_SET, max(count // _LEAST_SETS, 4), count // 3)
    if largest < 2:
        return np.arange(count)
    points = resampled(X, median_length(X)).reshape(count, -1)
    distances, neighbours = _neighbours(points, largest)
    copies = np.maximum(_copies_before_a_gap(distances), _copies_in_closed_sets(neighbours))
    cases, ranks = np.nonzero(np.arange(largest) < copies[:, None])
    return _components(cases, neighbours[cases, ranks], count)


def _copies_before_a_gap(distances: np.ndarray) -> np.ndarray:
    """How many of each case's nearest neighbours are much nearer than the rest."""
    inside, outside = distances[:, :-1], distances[:, 1:]
    gaps = outside > _SMALL_GAP * inside
    usual = np.median(distances[np.arange(len(distances)), _last_true(gaps) + 1])
    ends = (outside > _CLEAR_GAP * inside) | (gaps & (inside < _SHARE_OF_USUAL * usual))
    return _last_true(ends) + 1


def _copies_in_closed_sets(neighbours: np.ndarray) -> np.ndarray:
    """How many of each case's nearest neighbours share a closed set with it, if most cases do."""
    count = len(neighbours)
    keys = np.random.default_rng(0).integers(2**63, size=count, dtype=np.uint64)
    sets, copies = keys.copy(), np.zeros(count, int)
    for size in range(2, min(neighbours.shape[1], count // _LEAST_SETS) + 1):
        sets += keys[neighbours[:, size - 2]]  # equal sums stand for equal sets
        ordered = np.sort(sets)
        firsts, lasts = ordered[: 1 - size], ordered[size - 1 :]
        closed = firsts[firsts == lasts]  # each member of the set has that same set
        if size * len(closed) / count > _CLOSED_BY_CHANCE + 1 / np.sqrt(count):
            copies[np.isin(sets, closed)] = size - 1
    return copies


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


def _leaves(points: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    """Halve the points along random directions until the parts are small."""
    depth = int(np.ceil(np.log2(len(points) / _LEAF_CASES)))
    parts = [np.arange(len(points))]
    for heights in random.normal(size=(depth, points.shape[1])) @ points.T:
        ordered = (part[np.argsort(heights[part], kind="stable")] for part in parts)
        parts = [half for part in ordered for half in np.array_split(part, 2)]
    return parts


def _least(distances: np.ndarray, count: int) -> Neighbours:
    """The `count` least of each row in order, and their columns."""
    columns = np.argpartition(distances, count - 1, axis=1)[:, :count]
    least = np.take_along_axis(distances, columns, 1)
    order = np.argsort(least, axis=1)
    return np.take_along_axis(least, order, 1), np.take_along_axis(columns, order, 1)


def _nearest_within(points: np.ndarray, count: int) -> Neighbours:
    centred = points - np.median(points[:: len(points) // 8 + 1], axis=0)
    norms, ones = np.einsum("ij,ij->i", centred, centred), np.ones(len(points))
    # Their product is the squared distance, |x|² + |y|² - 2xy.
    left, right = np.column_stack([norms, ones, -2 * centred]), np.vstack([ones, norms, centred.T])
    # Each square carries its column in its last bits, as partition is faster than argpartition.
    columns, column_bits = np.arange(len(points)), (1 << len(points).bit_length()) - 1
    least = np.empty((len(points), count))
    for top in range(0, len(points), _ROWS_IN_CACHE):
        rows = slice(top, top + _ROWS_IN_CACHE)
        squares = left[rows] @ right
        bits = squares.view(np.int64)
        bits &= ~column_bits
        bits |= columns
        np.fill_diagonal(squares[:, rows], np.inf)
        squares.partition(count - 1)
        least[rows] = np.sort(squares[:, :count])
    nearest = least.view(np.int64) & column_bits
    squares = (least.view(np.int64) - nearest).view(np.float64)
    return np.sqrt(np.maximum(squares, 1e-13 * norms[:, None])), nearest  # less is rounding error


def _neighbours(points: np.ndarray, count: int) -> Neighbours:
    """The `count` nearest others of each point; approximate among many points."""
    if len(points) <= _TREES * _LEAF_CASES:
        return _nearest_within(points, count)
    random, shape = np.random.default_rng(0), (len(points), count)
    distances, indices = np.full(shape, np.inf), np.full(shape, -1)
    for _ in range(_TREES):
        for leaf in _leaves(points, random):
            found, within = _nearest_within(points[leaf], count)
            # Earlier neighbours that are in this leaf have been considered again.
            earlier = np.where(np.isin(indices[leaf], leaf), np.inf, distances[leaf])
            distances[leaf], kept = _least(np.hstack([earlier, found]), count)
            indices[leaf] = np.take_along_axis(np.hstack([indices[leaf], leaf[within]]), kept, 1)
    return distances, indices

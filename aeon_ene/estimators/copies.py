"""Find the cases that are copies or near copies of one another.

Leave-one-out on such cases only finds the copy, and so is optimistically biased. Validation leaves
them out together.

Near copies are found by Euclidean distance, in two ways that do not depend on the units. A few
cases are much nearer to each other than to any other. Or nearly all cases fall into closed sets of
one size, whose members are each other's nearest neighbours, as after augmentation with noise.
Most data has neither, which a screen shows in a tenth of the time of that search.
"""

from hashlib import sha256

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from aeon_ene.estimators.cases import Series, median_length, resampled, select
from aeon_ene.estimators.points import Points, all_neighbours

# A larger set of similar cases, or one of so few sets, is a real mode of the data.
_LARGEST_SET, _LEAST_SETS = 32, 8
# A gap is the distance to the next case over the distance to the farthest copy.
_CLEAR_GAP = 8.0  # enough by itself
_SMALL_GAP = 2.0  # enough if the copies are also this near:
_SHARE_OF_USUAL = 0.25  # of the median distance from a case to the nearest that is not its copy
_CLOSED_BY_CHANCE = 0.7  # of random points on a line, 2/3 are in closed pairs; fewer in a space

_SCREENED = range(100, 20_000)  # numbers of cases at which the screen is quicker than the search
_PROBES = 32  # cases that stand for all in the screen
_GOLDEN_RATIO = (1 + 5**0.5) / 2
_CLOSED_PROBES = 0.6  # the share of them in closed sets, from which the search is made


def group_copies(
    X: Series, labels: np.ndarray | None = None, groups: np.ndarray | None = None
) -> np.ndarray:
    """A number for each case, counted from 0 in order of first appearance, that copies share.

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
    alone = np.arange(len(X)) if groups is None else pd.factorize(groups)[0]
    if len(X) in _SCREENED and not _may_have_copies(Points(_as_rows(X))):
        return alone
    equal = _number_equal_cases(X)
    distinct = one_of_each(equal)
    near = _number_near_copies(X if len(distinct) == len(X) else select(X, distinct))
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


def one_of_each(groups: np.ndarray) -> np.ndarray:
    """The first case of each group, in order."""
    return np.sort(np.unique(groups, return_index=True)[1])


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


def _as_rows(X: Series) -> np.ndarray:
    return resampled(X, median_length(X)).reshape(len(X), -1)


def _largest_set(count: int) -> int:
    return min(_LARGEST_SET, max(count // _LEAST_SETS, 4), count // 3)


def _may_have_copies(points: Points) -> bool:
    """A few probes show whether most cases are in closed sets, and how near a copy would be."""
    largest, shares = _largest_set(len(points)), np.arange(1, _PROBES + 1) * _GOLDEN_RATIO % 1
    probes = (shares * len(points)).astype(int)  # evenly spread, and in step with no period
    squares = points.squares(probes)
    distances, neighbours = points.least(squares.copy(), probes, largest)
    theirs = points.nearest(neighbours[:, 0], largest)[1]
    sums = [  # equal sums stand for equal sets
        np.square(np.column_stack(side)).cumsum(axis=1)[:, 1:]
        for side in ((probes, neighbours), (neighbours[:, 0], theirs))
    ]
    usual = np.sort(_usual_distances(distances))[3 * _PROBES // 4]  # surely above their median
    if usual == 0 or (sums[0] == sums[1]).mean(axis=0).max() > _CLOSED_PROBES:
        return True
    # No case is farther from the last of its neighbours than it is by way of a probe.
    reach = (np.sqrt(np.abs(squares)) + distances[:, -1:]).min(axis=0)
    suspects = points.maybe_crowded(np.maximum(reach / _CLEAR_GAP, _SHARE_OF_USUAL * usual))
    if not len(suspects):
        return False
    if len(suspects) > len(points) // 4:  # the search would take little longer
        return True
    distances = points.nearest(suspects, largest)[0]
    are_equal = distances[:, 0] <= 1e-6 * np.sqrt(points.norms[suspects])  # but for rounding
    return bool(are_equal.any() or _copies_before_a_gap(distances, usual).any())


def _number_near_copies(X: Series) -> np.ndarray:
    count, largest = len(X), _largest_set(len(X))
    if largest < 2:
        return np.arange(count)
    distances, neighbours = all_neighbours(_as_rows(X), largest)
    usual = np.median(_usual_distances(distances))
    copies = np.maximum(_copies_before_a_gap(distances, usual), _copies_in_closed_sets(neighbours))
    cases, ranks = np.nonzero(np.arange(largest) < copies[:, None])
    return _components(cases, neighbours[cases, ranks], count)


def _usual_distances(distances: np.ndarray) -> np.ndarray:
    """From each case to the nearest of its neighbours that lies past the last gap."""
    gaps = distances[:, 1:] > _SMALL_GAP * distances[:, :-1]
    return distances[np.arange(len(distances)), _last_true(gaps) + 1]


def _copies_before_a_gap(distances: np.ndarray, usual: float) -> np.ndarray:
    """How many of each case's nearest neighbours are much nearer than the rest."""
    inside, outside = distances[:, :-1], distances[:, 1:]
    gaps = outside > _SMALL_GAP * inside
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

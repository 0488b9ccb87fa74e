"""Sort and merge lists of candidates: by distance, and among equal distances by index."""

from typing import NamedTuple

import numpy as np

from aeon_ene.engine.jit.compiling import routine

_MOST_INSERTED = 24  # candidates in a bucket; a fuller one is sorted as a heap
_SAMPLES = 16  # candidates that set the range of the buckets


class Candidates(NamedTuple):
    """Two flat arrays. No distance is NaN."""

    distances: np.ndarray
    indices: np.ndarray


@routine
def precedes(distance: float, index: int, other_distance: float, other_index: int) -> bool:
    return (distance < other_distance) | ((distance == other_distance) & (index < other_index))


@routine
def sift_down(heap: Candidates, size: int, place: int, distance: float, index: int) -> None:
    """Put a candidate in the free `place` of a heap, or below it. The worst is at the root."""
    distances, indices = heap
    while 2 * place + 1 < size:
        left, right = 2 * place + 1, min(2 * place + 2, size - 1)
        child = left + precedes(distances[left], indices[left], distances[right], indices[right])
        if not precedes(distance, index, distances[child], indices[child]):
            break
        distances[place], indices[place] = distances[child], indices[child]
        place = child
    distances[place], indices[place] = distance, index


@routine
def make_heap(items: Candidates) -> None:
    distances, indices = items
    for place in range(len(distances) // 2 - 1, -1, -1):
        sift_down(items, len(distances), place, distances[place], indices[place])


@routine
def sort_heap(heap: Candidates) -> None:
    distances, indices = heap
    for size in range(len(distances) - 1, 0, -1):
        distance, index = distances[size], indices[size]
        distances[size], indices[size] = distances[0], indices[0]
        sift_down(heap, size, 0, distance, index)


@routine
def _sort_by_insertion(items: Candidates, count: int) -> None:
    distances, indices = items
    for place in range(1, count):
        distance, index = distances[place], indices[place]
        while place > 0 and precedes(distance, index, distances[place - 1], indices[place - 1]):
            distances[place], indices[place] = distances[place - 1], indices[place - 1]
            place -= 1
        distances[place], indices[place] = distance, index


@routine
def _sort_crowd(items: Candidates, start: int, stop: int) -> None:
    """Sort a full bucket, unless it is in order already, as a run of ties often is."""
    distances, indices = items
    for k in range(start + 1, stop):
        if precedes(distances[k], indices[k], distances[k - 1], indices[k - 1]):
            crowd = Candidates(distances[start:stop], indices[start:stop])
            make_heap(crowd)
            sort_heap(crowd)
            return


@routine
def _bucket_range(distances: np.ndarray, count: int) -> tuple[float, float]:
    """An interval that holds most of the distances, and that one far outlier does not stretch."""
    low, high, highest = np.inf, -np.inf, -np.inf
    for k in range(0, count, count // _SAMPLES + 1):
        low, high = min(low, distances[k]), max(high, min(highest, distances[k]))
        highest = max(highest, distances[k])
    return low - (high - low) / 4, high + (high - low)


@routine
def _bucket(distance: float, low: float, scale: float, last: int) -> np.uint64:
    """It never falls as the distance grows, even where the range is empty or infinite."""
    place = (distance - low) * scale
    return np.uint64(int(min(place, last)) if place > 0 else 0)


@routine
def sort_first(
    items: Candidates, count: int, wanted: int, result: Candidates, ends: np.ndarray
) -> None:
    """Put the best `wanted` of `count` items in order at the start of `result`.

    The items are dealt into about as many buckets by their distance, which leaves little to
    sort. `ends` is scratch for `count` integers.
    """
    low, high = _bucket_range(items.distances, count)
    scale = count / (high - low) if high > low else 0.0
    for k in range(count):
        ends[k] = 0
    for k in range(count):
        ends[_bucket(items.distances[k], low, scale, count - 1)] += 1
    total = 0
    for k in range(count):
        ends[k], total = total, total + ends[k]
    for k in range(count):
        bucket = _bucket(items.distances[k], low, scale, count - 1)
        place = np.uint64(ends[bucket])
        result.distances[place], result.indices[place] = items.distances[k], items.indices[k]
        ends[bucket] += 1
    start = 0
    for k in range(count):
        if ends[k] - start > _MOST_INSERTED:
            _sort_crowd(result, start, ends[k])
        start = ends[k]
        if start >= wanted:
            break
    _sort_by_insertion(result, start)


@routine
def merge_sorted(held: Candidates, new: Candidates, count: int) -> None:
    """Leave in `held` the best of itself and of `count` new items. One in both counts once.

    A pass forwards finds how many of each stay, so that a pass backwards needs no scratch.
    """
    (distances, indices), (new_distances, new_indices) = held, new
    size = len(distances)
    i = j = taken = 0
    while taken < size and j < count:
        old_first = precedes(distances[i], indices[i], new_distances[j], new_indices[j])
        new_first = precedes(new_distances[j], new_indices[j], distances[i], indices[i])
        i, j, taken = i + (not new_first), j + (not old_first), taken + 1
    i, j, place = i + size - taken - 1, j - 1, size - 1
    while i >= 0 and j >= 0:
        distance, index, rival, rival_index = (
            distances[i],
            indices[i],
            new_distances[j],
            new_indices[j],
        )
        old_first = precedes(distance, index, rival, rival_index)
        new_first = precedes(rival, rival_index, distance, index)
        distances[place], indices[place] = max(distance, rival), rival_index if old_first else index
        i, j, place = i - (not old_first), j - (not new_first), place - 1
    for k in range(j + 1):
        distances[k], indices[k] = new_distances[k], new_indices[k]

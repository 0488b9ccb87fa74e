"""The k best neighbours so far of several cases. Among equal distances the lowest index wins.

A few neighbours are kept by insertion, which moves up to k entries for each candidate. For
many, the host sorts a batch of candidates and merges it in, and a GPU thread, which has no
scratch, uses the row as a heap.
"""

from typing import NamedTuple

import numpy as np

from aeon_ene.engine.jit.compiling import kernel, routine
from aeon_ene.engine.kernels.ordering import (
    Candidates,
    make_heap,
    merge_sorted,
    precedes,
    sift_down,
    sort_first,
    sort_heap,
)

NO_INDEX = np.iinfo(np.int64).max
FEW_NEIGHBOURS = 32

Steps = tuple[int, int]  # the strides of a flat matrix, in elements


class Best(NamedTuple):
    """Both arrays are (cases, k), each row in increasing order."""

    distances: np.ndarray
    indices: np.ndarray


def empty_best(cases: int, k: int) -> Best:
    return Best(np.full((cases, k), np.inf), np.full((cases, k), NO_INDEX))


@routine
def _row(best: Best, slot: int) -> Candidates:
    return Candidates(best.distances[slot], best.indices[slot])


@routine
def admit(best: Best, slot: int, distance: float, index: int) -> None:
    """Insert a candidate in row `slot`, unless it is there already, too far, or NaN."""
    distances, indices = best
    last = place = distances.shape[1] - 1
    if not distance <= distances[slot, last]:
        return
    while place >= 0 and (
        distance < distances[slot, place]
        or (distance == distances[slot, place] and index < indices[slot, place])
    ):
        place -= 1
    if place == last or (place >= 0 and indices[slot, place] == index):
        return
    for k in range(last, place + 1, -1):
        distances[slot, k], indices[slot, k] = distances[slot, k - 1], indices[slot, k - 1]
    distances[slot, place + 1], indices[slot, place + 1] = distance, index


@routine
def _entry(matrix: np.ndarray, steps: Steps, r: int, c: int) -> float:
    return np.float64(matrix[np.uint64(r * steps[0] + c * steps[1])])


@kernel
def _insert_rows(
    first: int,
    last: int,
    best: Best,
    offset: int,
    matrix: np.ndarray,
    steps: Steps,
    ids: np.ndarray,
    skip: np.ndarray,
) -> None:
    k = best.distances.shape[1] - 1
    for r in range(first, last):
        limit, holder = best.distances[offset + r, k], best.indices[offset + r, k]
        for c in range(len(ids)):
            distance = _entry(matrix, steps, r, c)
            if k == 0 and c < 16:  # the first few often win, which a branch would mispredict
                wins = precedes(distance, ids[c], limit, holder) & (c != skip[r])
                limit, holder = (distance, ids[c]) if wins else (limit, holder)
                best.distances[offset + r, 0], best.indices[offset + r, 0] = limit, holder
            elif distance <= limit and c != skip[r]:
                admit(best, offset + r, distance, ids[c])
                limit = best.distances[offset + r, k]


@kernel
def admit_rows(
    first: int,
    last: int,
    best: Best,
    offset: int,
    matrix: np.ndarray,
    steps: Steps,
    ids: np.ndarray,
    skip: np.ndarray,
) -> None:
    """Enter row r of a flat matrix, but for its column ``skip[r]``, in slot ``offset + r``.

    `ids` name the columns. A pair that is in `best` already must be NaN in the matrix.
    """
    k = best.distances.shape[1]
    if k <= FEW_NEIGHBOURS:
        _insert_rows(first, last, best, offset, matrix, steps, ids, skip)
        return
    for r in range(first, last):
        heap = _row(best, offset + r)
        make_heap(heap)
        for c in range(len(ids)):
            distance = _entry(matrix, steps, r, c)
            if precedes(distance, ids[c], heap.distances[0], heap.indices[0]) and c != skip[r]:
                sift_down(heap, k, 0, distance, ids[c])
        sort_heap(heap)


@kernel
def _sort_rows(
    first: int,
    last: int,
    best: Best,
    offset: int,
    matrix: np.ndarray,
    steps: Steps,
    ids: np.ndarray,
    skip: np.ndarray,
    found: Candidates,
    ordered: Candidates,
    ends: np.ndarray,
) -> None:
    k = best.distances.shape[1]
    for r in range(first, last):
        row, count = _row(best, offset + r), 0
        limit, holder = row.distances[-1], row.indices[-1]
        for c in range(len(ids)):
            distance = _entry(matrix, steps, r, c)
            found.distances[count], found.indices[count] = distance, ids[c]
            count += precedes(distance, ids[c], limit, holder) & (c != skip[r])
        sort_first(found, count, k, ordered, ends)
        merge_sorted(row, ordered, min(count, k))


def admit_rows_on_host(
    first: int,
    last: int,
    best: Best,
    offset: int,
    matrix: np.ndarray,
    steps: Steps,
    ids: np.ndarray,
    skip: np.ndarray,
) -> None:
    """`admit_rows` with scratch, which is several times as fast for many neighbours."""
    rows = first, last, best, offset, matrix, steps, ids, skip
    if best.distances.shape[1] <= FEW_NEIGHBOURS:
        _insert_rows(*rows)
    else:
        found, ordered = (
            Candidates(np.empty(len(ids)), np.empty(len(ids), np.int64)) for _ in range(2)
        )
        _sort_rows(*rows, found, ordered, np.empty(len(ids), np.int32))


@kernel
def merge(best: Best, cases: np.ndarray, found: Best) -> None:
    """Enter row r of `found` in the row ``cases[r]`` of `best`."""
    for r in range(len(cases)):
        merge_sorted(_row(best, cases[r]), _row(found, r), found.indices.shape[1])

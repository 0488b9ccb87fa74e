"""The k best neighbours so far of several cases. Among equal distances the lowest index wins."""

from typing import Any, NamedTuple

import numpy as np

from aeon_ene.engine.jit.compiling import kernel, routine

NO_INDEX = np.iinfo(np.int64).max


class Best(NamedTuple):
    """Both arrays are (cases, k), each row in increasing order."""

    distances: Any
    indices: Any


def empty_best(cases: int, k: int) -> Best:
    return Best(np.full((cases, k), np.inf), np.full((cases, k), NO_INDEX))


@routine
def admit(best: Best, slot: int, distance: float, index: int) -> None:
    """Enter a candidate in row `slot`, unless it is there already, too far, or NaN."""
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


@kernel
def admit_rows(
    first: int, last: int, best: Best, offset: int, matrix: Any, steps: Any, ids: Any, skip: Any
) -> None:
    """Enter row r of a flat matrix, but for its column ``skip[r]``, in slot ``offset + r``.

    `steps` are the matrix's strides in elements, and `ids` name its columns.
    """
    k = best.distances.shape[1] - 1
    for r in range(first, last):
        limit, holder = best.distances[offset + r, k], best.indices[offset + r, k]
        for c in range(len(ids)):
            distance = np.float64(matrix[np.uint64(r * steps[0] + c * steps[1])])
            if k == 0 and c < 16:  # the first few often win, which a branch would mispredict
                wins = (distance < limit) | ((distance == limit) & (ids[c] < holder))
                wins &= c != skip[r]
                limit, holder = (distance, ids[c]) if wins else (limit, holder)
                best.distances[offset + r, 0], best.indices[offset + r, 0] = limit, holder
            elif distance <= limit and c != skip[r]:
                admit(best, offset + r, distance, ids[c])
                limit = best.distances[offset + r, k]


@kernel
def merge(best: Best, cases: Any, found: Best) -> None:
    """Enter row r of `found` in the row ``cases[r]`` of `best`."""
    for r in range(len(cases)):
        for k in range(found.indices.shape[1]):
            admit(best, cases[r], found.distances[r, k], found.indices[r, k])

"""The gap-weighted subsequence kernel of Lodhi et al. (2002), with one pair in each lane.

Let P_k(i, j) be the weight of the common subsequences of length k in the first i and j letters,
decayed to the ends of those prefixes. A match at (i, j) extends P_k(i − 1, j − 1) to length k + 1,
and weights decay once for each step right or down. The factor decay² of each matched pair of
letters is left out, since it is the same for every pair of strings.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from aeon_ene.engine.cpu.packing import (
    lane_buffer,
    lane_count,
    nothing_held,
    pack,
    pairs_in_blocks,
    store_lanes,
)
from aeon_ene.engine.data.collection import Collection
from aeon_ene.engine.jit.access import Packed
from aeon_ene.engine.jit.compiling import kernel, routine
from aeon_ene.engine.jit.symbols import Symbol, fold
from aeon_ene.engine.jit.tracing import ONE, traced, unrolled
from aeon_ene.engine.schedule import workers
from aeon_ene.measures.algebra import where

_ROWS = 2  # in one pass, which halves the traffic of the rows in memory
_TILE = 128


def encode(strings: Sequence[str]) -> Collection:
    """The code points of each string, as a series."""
    collection = Collection(np.array([len(string) for string in strings]), 1)
    joined = "".join("\0" + string for string in strings).encode("utf-32-le", "surrogatepass")
    collection.values[: len(joined) // 4] = np.frombuffer(joined, "<u4")
    return collection


@traced
def _pass(
    x: Packed, i: Symbol, y: Packed, m: Symbol, rows: Packed, decay: Symbol, total: Symbol
) -> Symbol:
    """Advance `rows`, which has a channel for each length k below the order, by `_ROWS` rows."""
    levels, letters = len(rows.channels), [x.load(i + r) for r in range(_ROWS)]
    zero = total.like(0)

    def column(j: Symbol, state: Any) -> list[Symbol]:
        total, *carried = state
        letter, above = y.load(j), [rows.load(j, k) for k in range(levels)]
        following: list[Symbol] = []
        for r in range(_ROWS):
            diagonal, runs = (carried[(2 * r + side) * levels :][:levels] for side in (0, 1))
            match = letter.equals(letters[r])
            gains = [where(match, value, 0) for value in (zero.like(1), *diagonal)]
            runs = [gain + decay * run for gain, run in zip(gains, runs)]
            total, following = total + gains[-1], following + above + runs
            above = [run + decay * up for run, up in zip(runs, above, strict=True)]
        for k, value in enumerate(above):
            rows.values.store(((j + 1) * levels + k) * value.lanes, value)
        return [total, *following]

    return total + fold(0, m, [zero] * (1 + 2 * _ROWS * levels), column)[0]


@traced
def _zero(lanes: Packed) -> Symbol:
    return lanes.load(-1).like(0)


@routine
def _pack_letters(side: Any, first: int, blank: float) -> int:
    """Past its end, each lane gets a `blank` that matches nothing. Returns the longest length."""
    values, starts, lengths, buffer, held = side
    lanes, longest = len(held) - 1, 0
    for p in range(first, min(first + lanes, len(starts))):
        longest = max(longest, lengths[p])
    pack(values, starts, first, longest, 1, buffer, held)
    for lane in range(min(lanes, len(starts) - first)):
        for t in range(lengths[first + lane], longest + _ROWS):
            buffer[(t + 1) * lanes + lane] = blank
    return longest


@kernel
def _pairs(x: Any, y: Any, levels: Any, decay: float, rows: Any, out: Any, halt: Any) -> None:
    xs, ys, lanes = Packed(x[3], ONE), Packed(y[3], ONE), len(x[4]) - 1
    for first in range(0, len(x[1]), lanes):
        n, m = _pack_letters(x, first, -1.0), _pack_letters(y, first, -2.0)
        for k in range((m + 1) * len(levels) * lanes):
            rows[k] = 0
        total = _zero(xs)
        for i in range(0, n, _ROWS):
            if halt[0]:
                return
            total = _pass(xs, i, ys, m, Packed(rows, levels), decay, total)
        store_lanes(out, first, total)


def _pair_values(shared: Any, pairs: tuple[np.ndarray, np.ndarray], halt: Any) -> np.ndarray:
    *collections, order, decay = shared
    x, y = (
        (side.values, side.starts[cases], side.lengths[cases])
        + (lane_buffer(int(side.lengths[cases].max()), 1, np.float64), nothing_held(np.float64))
        for side, cases in zip(collections, pairs, strict=True)
    )
    rows = lane_buffer(int(y[2].max()), order, np.float64)
    out = np.empty(len(pairs[0]) + lane_count(np.float64))
    _pairs(x, y, unrolled(order - 1), decay, rows, out, halt)
    return out[: len(pairs[0])]


def _run(shared: Any, lists: Any, count: int, n_jobs: Any, cells: float) -> Any:
    return workers.run(_pair_values, shared, lists, count, n_jobs, cells * shared[2])


def self_values(x: Collection, order: int, decay: float, n_jobs: Any) -> np.ndarray:
    """The kernel of each string with itself."""
    result, cells = np.empty(len(x)), float(np.square(x.lengths, dtype=float).sum())
    lists = [(x.order[first : first + _TILE],) * 2 for first in range(0, len(x), _TILE)]
    for (cases, _), values in _run((x, x, order, decay), lists, len(lists), n_jobs, cells):
        result[cases] = values
    return result


def cross_values(x: Collection, y: Collection, order: int, decay: float, n_jobs: Any) -> np.ndarray:
    """The kernel of each pair; if y is x, the diagonal is left zero."""
    mirrored = x is y
    corners = [
        (top, left)
        for top in range(0, len(x) - mirrored, _TILE)
        for left in range(top * mirrored, len(y), _TILE)
    ]

    def pairs_of(top: int, left: int) -> tuple[np.ndarray, np.ndarray]:
        rows, columns = x.order[top : top + _TILE], y.order[left : left + _TILE]
        upper = mirrored and top == left
        r, c = pairs_in_blocks(len(rows), len(columns), lane_count(np.float64), upper)
        return rows[r], columns[c]

    result, lists = np.zeros((len(x), len(y))), (pairs_of(*corner) for corner in corners)
    cells = float(x.lengths.sum()) * float(y.lengths.sum())
    for (rows, columns), values in _run((x, y, order, decay), lists, len(corners), n_jobs, cells):
        result[rows, columns] = values
        if mirrored:
            result[columns, rows] = values
    return result

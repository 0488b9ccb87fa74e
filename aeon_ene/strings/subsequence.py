"""The gap-weighted subsequence kernel of Lodhi et al. (2002), with one pair in each lane.

Let P_k(i, j) be the weight of the common subsequences of length k in the first i and j letters,
decayed to the ends of those prefixes. A match at (i, j) extends P_k(i − 1, j − 1) to length k + 1,
and weights decay once for each step right or down. The factor decay² of each matched pair of
letters is left out, since it is the same for every pair of strings.
"""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np
from sklearn.utils import gen_batches

from aeon_ene import engine
from aeon_ene.engine import (
    ONE,
    Collection,
    Packed,
    Runtime,
    Symbol,
    fold,
    kernel,
    lane_buffer,
    lane_count,
    nothing_held,
    pack,
    pairs_in_blocks,
    routine,
    store_lanes,
    traced,
    unrolled,
)
from aeon_ene.measures.algebra import where

_ROWS = 2  # in one pass, which halves the traffic of the rows in memory
_TILE = 128


class _Side(NamedTuple):
    """One string of each pair, and the lanes that they are packed into."""

    values: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    buffer: np.ndarray
    held: np.ndarray


class _Task(NamedTuple):
    x: Collection
    y: Collection
    order: int
    decay: float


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
    levels, lanes = len(cast(tuple, rows.channels)), lane_count(np.float64)
    letters = [x.load(i + r) for r in range(_ROWS)]
    zero = total.like(0)

    def column(j: Symbol, state: Sequence[Symbol]) -> list[Symbol]:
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
            rows.values.store(((j + 1) * levels + k) * lanes, value)
        return [total, *following]

    return total + fold(0, m, [zero] * (1 + 2 * _ROWS * levels), column)[0]


@traced
def _zero(lanes: Packed) -> Symbol:
    return lanes.load(-1).like(0)


@routine
def _pack_letters(side: _Side, first: int, blank: float) -> int:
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
def _pairs(
    x: _Side,
    y: _Side,
    levels: tuple[bool, ...],
    decay: float,
    rows: np.ndarray,
    out: np.ndarray,
    halt: np.ndarray,
) -> None:
    xs, ys, lanes = Packed(x.buffer, ONE), Packed(y.buffer, ONE), len(x.held) - 1
    for first in range(0, len(x.starts), lanes):
        n, m = _pack_letters(x, first, -1.0), _pack_letters(y, first, -2.0)
        for k in range((m + 1) * len(levels) * lanes):
            rows[k] = 0
        total = _zero(xs)
        for i in range(0, n, _ROWS):
            if halt[0]:
                return
            total = _pass(xs, i, ys, m, Packed(rows, levels), decay, total)
        store_lanes(out, first, total)


def _side(strings: Collection, cases: np.ndarray) -> _Side:
    lengths = strings.lengths[cases]
    buffer = lane_buffer(int(lengths.max()), 1, np.float64)
    return _Side(strings.values, strings.starts[cases], lengths, buffer, nothing_held(np.float64))


def _pair_values(
    task: _Task, pairs: tuple[np.ndarray, np.ndarray], runtime: Runtime
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The two strings of each pair, and their kernel."""
    first, second = pairs
    x, y = _side(task.x, first), _side(task.y, second)
    rows = lane_buffer(int(y.lengths.max()), task.order, np.float64)
    out = np.empty(len(first) + lane_count(np.float64))
    _pairs(x, y, unrolled(task.order - 1), task.decay, rows, out, runtime.halt)
    return first, second, out[: len(first)]


def self_values(x: Collection, order: int, decay: float, n_jobs: int | None) -> np.ndarray:
    """The kernel of each string with itself."""
    result, work = np.empty(len(x)), order * float(np.square(x.lengths, dtype=float).sum())
    lists = [(x.order[tile], x.order[tile]) for tile in gen_batches(len(x), _TILE)]
    task, runtime = _Task(x, x, order, decay), Runtime(n_jobs=n_jobs)
    for cases, _, values in engine.map(_pair_values, task, lists, runtime, work):
        result[cases] = values
    return result


def cross_values(
    x: Collection, y: Collection, order: int, decay: float, n_jobs: int | None
) -> np.ndarray:
    """The kernel of each pair; if y is x, the diagonal is left zero."""
    mirrored = x is y
    corners = [
        (top, left)
        for top in range(0, len(x) - 1 if mirrored else len(x), _TILE)
        for left in range(top if mirrored else 0, len(y), _TILE)
    ]

    def pairs_of(top: int, left: int) -> tuple[np.ndarray, np.ndarray]:
        rows, columns = x.order[top : top + _TILE], y.order[left : left + _TILE]
        upper = mirrored and top == left
        r, c = pairs_in_blocks(len(rows), len(columns), lane_count(np.float64), upper)
        return rows[r], columns[c]

    result, lists = np.zeros((len(x), len(y))), (pairs_of(*corner) for corner in corners)
    work = order * float(x.lengths.sum()) * float(y.lengths.sum())
    task, runtime = _Task(x, y, order, decay), Runtime(n_jobs=n_jobs)
    for rows, columns, values in engine.map(_pair_values, task, lists, runtime, work, len(corners)):
        result[rows, columns] = values
        if mirrored:
            result[columns, rows] = values
    return result

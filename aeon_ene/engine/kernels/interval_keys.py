"""The nearest neighbour on any interval of time, from running sums, on any device.

Squared differences are rounded to integers, on a grid about 2⁻⁵⁰ of the greatest distance at
usual sizes. Running sums are then exact, so an interval's distance is the difference of two of
them, the same on every device. The low bits of a *key* hold the candidate's index and whether it
shares the query's class; one minimum over the keys thus finds the neighbour, lets the lowest
index win a tie, and tells whether the neighbour is right.

An outlier makes the grid coarse. An interval whose nearest neighbour is only a few units away,
but not at zero, is therefore *unresolved*: the keys leave it out, and `cpu.unresolved` sums it
in float64. No nonzero difference is rounded to zero, so a zero is exact.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aeon_ene.engine.jit.access import Stored, channel_count, point
from aeon_ene.engine.jit.compiling import kernel
from aeon_ene.engine.jit.symbols import Symbol, fold
from aeon_ene.engine.jit.tracing import Array, Value, traced
from aeon_ene.engine.kernels.layout import Layout
from aeon_ene.measures.algebra import maximum, minimum, squared, where

BLOCK = 8  # consecutive times of a pair that lie together in the table
STARTS = 4  # that share each load of the ends
# Keys lie between these. As float64 bit patterns they are then normal numbers in the same order,
# which matters because AVX2 has a minimum for floats but none for 64-bit integers.
_LEAST_KEY, _EXCLUDED = 1 << 52, 1 << 61
NO_KEY = 2 * _EXCLUDED
_FEWEST_UNITS = 2.0**12  # of a resolved distance, if no case lies farther out than is typical
_SAMPLED_CASES = 16


class Sums(NamedTuple):
    """Running sums of a batch of queries against all cases, laid out [query][block][case][time]."""

    series: Layout
    points: int | tuple[bool, ...]  # from `channel_count`
    labels: Array
    times: Array  # 0, 1, 2 and so on, to be loaded into lanes
    scale: float  # from a squared difference to an integer
    unit: int  # of a key, above its low bits
    resolved: Value  # the least key of a resolved distance above zero
    blocks: int
    table: Array = None
    low_bits: Array = None  # of the key of each query and case


def _typical_distance(cube: np.ndarray) -> float:
    """The squared distance of two cases that differ by a median gap at every sample."""
    gaps = np.diff(cube[:: len(cube) // _SAMPLED_CASES + 1], axis=0)
    squares = np.square(gaps[gaps != 0])
    middle = len(squares) // 2
    return float(np.partition(squares, middle)[middle]) * cube[0].size if len(squares) else 0.0


def sums_of(series: Layout, cube: np.ndarray, labels: np.ndarray) -> Sums:
    """Everything but the two arrays, which a back end sizes for its batch.

    `cube` is the same series as (cases, time, channels).
    """
    unit = 1 << (2 * len(cube)).bit_length()
    farthest = 4.001 * float(np.square(cube - cube.mean(axis=0)).sum(axis=(1, 2)).max())
    scale = 2.0 ** np.floor(np.log2(_EXCLUDED / unit / max(farthest, 1e-250)))
    points, blocks = channel_count(series.channels), cube.shape[1] // BLOCK + 1
    # Where outliers make up most of a distance, it takes more digits to tell neighbours apart.
    units = _FEWEST_UNITS * farthest / max(_typical_distance(cube), 1e-250)
    resolved = _LEAST_KEY + int(min(max(units, _FEWEST_UNITS), _EXCLUDED / unit)) * unit
    labels, times = labels.astype(np.int64), np.arange(blocks * BLOCK)
    return Sums(series, points, labels, times, scale, unit, resolved, blocks)


def _steps(sums: Sums, x: Stored, y: Stored, first: Symbol, length: Symbol | None) -> list[Symbol]:
    """What each sample of a block adds to a key. `length` is None if all are in the series."""

    def rounded(square: Symbol, time: Symbol) -> Symbol:
        if length is not None:
            square = where(time < length, square, 0)
        return maximum(square * sums.scale, where(square > 0, square.like(1), 0))

    one_channel = isinstance(sums.points, tuple) and len(sums.points) == 1
    if first.on_gpu or not one_channel:
        times = [first + k for k in range(BLOCK)]
        return [rounded(squared(point(x, t), point(y, t)), t).index() * sums.unit for t in times]
    xs, ys = (side.values.load(side.start + first, BLOCK) for side in (x, y))
    steps = rounded(squared((xs,), (ys,)), sums.times.load(first, BLOCK)).truncated() * sums.unit
    return [steps.shuffle(steps, [k]).across_lanes(minimum).index() for k in range(BLOCK)]


@traced
def _add_block(
    sums: Sums,
    x: Stored,
    y: Stored,
    span: tuple[Symbol, Symbol | None],
    place: Symbol,
    total: Symbol,
) -> Symbol:
    for k, step in enumerate(_steps(sums, x, y, *span)):
        sums.table.store(place + k, total)
        total += step
    return total


@kernel
def accumulate(first: int, last: int, sums: Sums, first_query: int) -> None:
    """Entry t of a pair is the sum over the samples before t."""
    series, cases = sums.series, len(sums.labels)
    for pair in range(first, last):
        q, c = pair // cases, pair % cases
        query, total = first_query + q, 0
        x = Stored(series.values, series.starts[query], sums.points)
        y = Stored(series.values, series.starts[c], sums.points)
        own = _EXCLUDED if c == query else 2 * c + (sums.labels[c] == sums.labels[query])
        sums.low_bits[pair] = _LEAST_KEY + own
        place = (q * sums.blocks * cases + c) * BLOCK
        for block in range(sums.blocks - 1):
            total = _add_block(sums, x, y, (block * BLOCK, None), place, total)
            place += cases * BLOCK
        _add_block(sums, x, y, ((sums.blocks - 1) * BLOCK, series.lengths[c]), place, total)


@traced
def least_keys(
    sums: Sums, q: Symbol, start: Symbol, stop: Symbol, rivals: Array, count: Symbol
) -> tuple[Symbol, ...]:
    """The neighbour's key on the intervals [start + r, stop), for each r below `STARTS`.

    With `rivals`, the neighbour is among the first `count` of those, and a lane holds each stop
    of a block. With None, it is among the first `count` cases.
    """
    cases, lanes = sums.labels.size, BLOCK if rivals else None

    def column(t: Symbol) -> Symbol:
        block = t / BLOCK
        return (q * sums.blocks + block) * cases * BLOCK + (t - block * BLOCK)

    starts, stops = column(start), column(stop)

    def candidate(k: Symbol, least: Sequence[Symbol]) -> list[Symbol]:
        c = rivals[k].index() if rivals else k
        ends = sums.table.load(stops + c * BLOCK, lanes) + sums.low_bits[q * cases + c]
        keys = [ends - sums.table[starts + c * BLOCK + r] for r in range(STARTS)]
        return [minimum(key.reinterpret(), best) for key, best in zip(keys, least, strict=True)]

    no_key = sums.table.constant(NO_KEY, lanes).reinterpret()
    return tuple(key.reinterpret() for key in fold(0, count, [no_key] * STARTS, candidate))


@traced
def verdicts(
    sums: Sums, keys: tuple[Symbol, ...], start: Symbol, stop: Symbol
) -> tuple[tuple[Symbol, Symbol], ...]:
    """Whether each of `least_keys` is a right neighbour, and whether it is unresolved: 1 or 0."""

    def verdict(r: int, key: Symbol) -> tuple[Symbol, Symbol]:
        two_samples = sums.times.load(stop, key.lanes) > start + (r + 1)
        unresolved = two_samples & (key >= sums.unit + _LEAST_KEY) & (key < sums.resolved)
        return where(unresolved, 0, key & 1), key.like(unresolved)

    return tuple(verdict(r, key) for r, key in enumerate(keys))

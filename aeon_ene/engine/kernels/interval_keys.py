"""The nearest neighbour on any interval of time, from running sums, on any device.

Squared differences are rounded to integers, on a grid about 2⁻⁵⁰ of the greatest distance at
usual sizes. Running sums are then exact, so an interval's distance is the difference of two of
them, the same on every device. The low bits of a *key* hold the candidate's index and whether it
shares the query's class; one minimum over the keys thus finds the neighbour, lets the lowest
index win a tie, and tells whether the neighbour is right.
"""

from typing import Any, NamedTuple

import numpy as np

from aeon_ene.engine.data.collection import Collection
from aeon_ene.engine.jit.access import Stored, channel_count, point
from aeon_ene.engine.jit.compiling import kernel
from aeon_ene.engine.jit.symbols import Symbol, fold
from aeon_ene.engine.jit.tracing import traced
from aeon_ene.measures.algebra import minimum, squared

BLOCK = 8  # consecutive times of a pair that lie together in the table
STARTS = 4  # that share each load of the ends
# Keys lie between these. As float64 bit patterns they are then normal numbers in the same order,
# which matters because AVX2 has a minimum for floats but none for 64-bit integers.
_LEAST_KEY, _EXCLUDED = 1 << 52, 1 << 61
NO_KEY = 2 * _EXCLUDED


class Sums(NamedTuple):
    """Running sums of a batch of queries against all cases, laid out [query][block][case][time]."""

    series: Any
    points: Any  # from `channel_count`
    labels: Any
    scale: float  # from a squared difference to an integer
    unit: int  # of a key, above its low bits
    blocks: int
    table: Any
    low_bits: Any  # of the key of each query and case


def sums_of(series: Collection, labels: np.ndarray) -> Sums:
    """Everything but the two arrays, which a back end sizes for its batch."""
    cube, unit = series.cube(), 1 << (2 * len(series)).bit_length()
    farthest = 4.001 * float(np.square(cube - cube.mean(axis=0)).sum(axis=(1, 2)).max())
    scale = 2.0 ** np.floor(np.log2(_EXCLUDED / unit / max(farthest, 1e-250)))
    points, blocks = channel_count(series.channels), series.longest // BLOCK + 1
    return Sums(series.store, points, labels.astype(np.int64), scale, unit, blocks, None, None)


@traced
def _add_block(sums: Sums, x: Stored, y: Stored, span: Any, place: Symbol, total: Symbol) -> Symbol:
    first, length = span
    for k in range(BLOCK):
        sums.table.store(place + k, total)
        step = squared(point(x, first + k), point(y, first + k)) * sums.scale
        total += (first + k < length).where(step, 0).index() * sums.unit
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
        for block in range(sums.blocks):
            place = ((q * sums.blocks + block) * cases + c) * BLOCK
            total = _add_block(sums, x, y, (block * BLOCK, series.lengths[c]), place, total)


@traced
def right_neighbours(
    sums: Sums, q: Symbol, start: Symbol, stop: Symbol, rivals: Any, count: Symbol
) -> Any:
    """1 or 0 for the intervals [start + r, stop), for each r below `STARTS`.

    With `rivals`, the neighbour is among the first `count` of those, and a lane holds each stop
    of a block. With None, it is among the first `count` cases.
    """
    cases, lanes = sums.labels.size, rivals and BLOCK

    def column(t: Symbol) -> Symbol:
        block = t / BLOCK
        return (q * sums.blocks + block) * cases * BLOCK + (t - block * BLOCK)

    starts, stops = column(start), column(stop)

    def candidate(k: Symbol, least: Any) -> list[Symbol]:
        c = rivals[k].index() if rivals else k
        ends = sums.table.load(stops + c * BLOCK, lanes) + sums.low_bits[q * cases + c]
        keys = [ends - sums.table[starts + c * BLOCK + r] for r in range(STARTS)]
        return [minimum(key.reinterpret(), best) for key, best in zip(keys, least, strict=True)]

    nobody = sums.table.constant(NO_KEY, lanes).reinterpret()
    return tuple(key.reinterpret() & 1 for key in fold(0, count, [nobody] * STARTS, candidate))

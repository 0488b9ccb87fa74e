"""The pairs of a tile as a kernel sees them, and the schedule with a thread for each.

The threads of a warp take consecutive queries and one reference. A strip of the query then
sits in registers, each sample of the reference is one load for the whole warp, and the matrix
rows, interleaved by thread, are read and written in whole cache lines.
"""

import math
from typing import Any, NamedTuple

from numba import cuda

from aeon_ene.engine.cuda.device import launchable
from aeon_ene.engine.jit.access import Interleaved, Stored, read
from aeon_ene.engine.jit.compiling import kernel, routine
from aeon_ene.engine.jit.tracing import TWO
from aeon_ene.engine.kernels.sweep import Pair, finish, stored_table, sweep


class Pairs(NamedTuple):
    """Pair p is query ``p % height`` against reference ``p // height``."""

    measure: Any
    points: Any  # the channels of one matrix, from `channel_count`
    parts: int  # matrices for each pair
    x: Any
    y: Any
    height: int
    width: int
    shapes: Any
    row_keys: Any  # a pair's entry in `shapes` is the sum of its two keys
    column_keys: Any
    diagonal: int  # 1 if only pairs above the diagonal are computed, and mirrored
    screen: Any  # distances from a float32 pass, or a single number if there was none
    limits: Any  # for each row and then each column, how far a screened pair may be
    far: Any  # infinity, in the precision of the tile
    out: Any


@routine
def is_wanted(pairs: Pairs, q: int, c: int) -> bool:
    if pairs.diagonal and q >= c:
        return False
    if len(pairs.screen) < len(pairs.out):
        return True
    return pairs.screen[q * pairs.width + c] <= max(pairs.limits[q], pairs.limits[pairs.height + c])


@routine
def record(pairs: Pairs, q: int, c: int, distance: Any) -> None:
    pairs.out[q * pairs.width + c] = distance
    if pairs.diagonal:
        pairs.out[c * pairs.width + q] = distance


@routine
def record_unwanted(pairs: Pairs, q: int, c: int) -> None:
    if not pairs.diagonal or q < c:
        record(pairs, q, c, math.nan)
    elif q == c:
        record(pairs, q, c, 0)


@routine
def pair_at(pairs: Pairs, q: int, c: int, part: int, row: Any) -> Pair:
    x, y, shapes = pairs.x, pairs.y, pairs.shapes
    i, j = q * pairs.parts + part, c * pairs.parts + part
    key = pairs.row_keys[q] + pairs.column_keys[c]
    return Pair(
        Stored(x.values, x.starts[i], pairs.points),
        Stored(y.values, y.starts[j], pairs.points),
        x.lengths[i],
        y.lengths[j],
        Stored(shapes.bands, shapes.band_starts[key], TWO),
        stored_table(shapes.tables, shapes.table_starts[key]),
        row,
    )


@kernel
def _sweep_pairs(pairs: Pairs, rows: Any, strip: Any, thread: int, threads: int) -> None:
    row = Interleaved(rows, threads + thread, threads)
    for p in range(thread, pairs.height * pairs.width, threads):
        c, q = p // pairs.height, p % pairs.height
        if not is_wanted(pairs, q, c):
            record_unwanted(pairs, q, c)
            continue
        total = pairs.far
        for part in range(pairs.parts):
            pair = pair_at(pairs, q, c, part, row)
            sweep(pairs.measure, pair, pair.n, pair.m, strip, pairs.far, None)
            distance = finish(pairs.measure, pair, read(pair.row, pair.m - 1), pairs.far)
            total = distance if part == 0 else total + distance
        record(pairs, q, c, total)


@launchable
def pair_threads(task: Any) -> None:
    """Each thread owns one matrix row of scratch, and strides over the pairs."""
    pairs, rows, strip = task
    _sweep_pairs(pairs, rows, strip, cuda.grid(1), cuda.gridsize(1))

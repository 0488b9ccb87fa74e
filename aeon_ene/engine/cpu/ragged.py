"""Elastic distances of pairs that differ in shape, with a band and a table in each lane."""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from aeon_ene.engine.cpu.packing import (
    LaneBuffer,
    empty_lanes,
    lane_count,
    load_lanes,
    pack,
    store_lanes,
)
from aeon_ene.engine.jit.access import Channels, Packed
from aeon_ene.engine.jit.compiling import kernel, routine
from aeon_ene.engine.jit.host import STRIP_ROWS
from aeon_ene.engine.jit.symbols import Memory
from aeon_ene.engine.jit.tracing import ONE, TWO, Unrolled, traced, unrolled
from aeon_ene.engine.kernels.bands import BandRule, draw_band
from aeon_ene.engine.kernels.layout import Layout
from aeon_ene.engine.kernels.shapes import Shapes
from aeon_ene.engine.kernels.sweep import Pair, finish, sweep
from aeon_ene.measures.recurrence import Recurrence

# A band's edges, where cells need masks, grow with the height of a strip.
_HEIGHT = unrolled(STRIP_ROWS - 1)


class Side(NamedTuple):
    """Pair p has the case ``cases[p]`` of `series` on this side."""

    series: Layout
    cases: np.ndarray
    lanes: LaneBuffer


class Block(NamedTuple):
    """Scratch for the pairs that are in the lanes. The plain arrays have an entry for each."""

    starts: np.ndarray
    ns: np.ndarray
    ms: np.ndarray
    cutoffs: np.ndarray
    results: np.ndarray
    band: LaneBuffer
    table: LaneBuffer
    row: np.ndarray


def empty_block(n: int, m: int, dtype: DTypeLike) -> Block:
    """For series of at most these lengths."""
    starts, ns, ms = np.zeros((3, lane_count(dtype)), np.int64)
    cutoffs, results = np.zeros((2, lane_count(dtype)), dtype)
    band, table = empty_lanes(n, 2, dtype), empty_lanes(max(n, m), 1, dtype)
    return Block(starts, ns, ms, cutoffs, results, band, table, empty_lanes(m, 1, dtype).values)


@kernel
def _sort_keys(x: Side, y: Side, group_size: int, shorter: np.ndarray, keys: np.ndarray) -> None:
    for case in x.cases:
        shorter[x.series.lengths[case] + 1] += 1
    for n in range(1, len(shorter)):
        shorter[n] += shorter[n - 1]
    for p in range(len(x.cases)):
        n, m = x.series.lengths[x.cases[p]], y.series.lengths[y.cases[p]]
        group = int(shorter[n] / group_size)
        keys[0, p], keys[1, p] = 65535 * (n if group & 1 else m) / (n + m), group


def order_by_shape(x: Side, y: Side, longest: int, lanes: int) -> np.ndarray:
    """An order of the pairs in which the lanes of a block have nearly the same cells.

    It groups them by the length of x, with about as many groups as each has blocks. A group is
    sorted by the slope of the diagonal, up and down in turn, so that no block spans a jump.
    """
    keys = np.empty((2, len(x.cases)), np.uint16)  # which NumPy sorts in linear time
    group_size = int(1.4 * (len(x.cases) * lanes) ** 0.5)
    _sort_keys(x, y, group_size, np.zeros(longest + 2, np.int64), keys)
    return np.lexsort(keys)


@traced
def _packed_table(tables: Memory | None, lanes: Memory, one: Unrolled) -> Packed | None:
    return None if tables is None else Packed(lanes, one)


@routine
def _pack_table(
    tables: np.ndarray | None, starts: np.ndarray, first: int, length: int, lanes: LaneBuffer
) -> None:
    if tables is not None:
        pack(tables, starts, first, length, 1, lanes.values, lanes.held)


@routine
def _load_side(
    side: Side, chosen: np.ndarray, starts: np.ndarray, lengths: np.ndarray
) -> tuple[int, bool]:
    """Pack the chosen pairs' series. Returns the longest, and whether any lane's length is new."""
    series, longest, changed = side.series, 0, False
    for lane in range(len(starts)):
        case = side.cases[chosen[min(lane, len(chosen) - 1)]]
        changed |= lengths[lane] != series.lengths[case]
        starts[lane], lengths[lane] = series.starts[case], series.lengths[case]
        longest = max(longest, lengths[lane])
    pack(series.values, starts, 0, longest, series.channels, side.lanes.values, side.lanes.held)
    return longest, changed


@kernel
def ragged_pairs(
    measure: Recurrence,
    x: Side,
    y: Side,
    points: Channels,
    order: np.ndarray,
    rule: BandRule,
    shapes: Shapes,
    block: Block,
    cutoffs: np.ndarray,
    out: np.ndarray,
    halt: np.ndarray,
) -> None:
    """Compute the pairs that `order` lists, to which `shapes` belongs.

    The bands are drawn by `rule`, unless `shapes` has them.
    """
    lanes, row = len(block.starts), block.row
    xs, ys = Packed(x.lanes.values, points), Packed(y.lanes.values, points)
    band, table = (
        Packed(block.band.values, TWO),
        _packed_table(shapes.tables, block.table.values, ONE),
    )
    for first in range(0, len(order), lanes):
        if halt[0]:
            return
        chosen = order[first : first + lanes]
        rows, new_rows = _load_side(x, chosen, block.starts, block.ns)
        columns, new_columns = _load_side(y, chosen, block.starts, block.ms)
        n, m = load_lanes(block.ns, 0, row), load_lanes(block.ms, 0, row)
        _pack_table(shapes.tables, shapes.table_starts, first, max(rows, columns), block.table)
        if len(shapes.bands):
            pack(shapes.bands, shapes.band_starts, first, rows, 2, band.values, block.band.held)
        elif new_rows or new_columns:
            draw_band(rule, n, m, band)
        for lane in range(lanes):
            block.cutoffs[lane] = cutoffs[chosen[min(lane, len(chosen) - 1)]]
        cutoff = load_lanes(block.cutoffs, 0, row)
        pair = Pair(xs, ys, n, m, band, table, Packed(row, ONE))
        if sweep(measure, pair, rows, columns, _HEIGHT, cutoff, halt):
            for lane in range(lanes):
                block.results[lane] = row[block.ms[lane] * lanes + lane]
            corners = load_lanes(block.results, 0, row)
            store_lanes(block.results, 0, finish(measure, pair, corners, cutoff))
            for lane in range(len(chosen)):
                out[chosen[lane]] = block.results[lane]

"""Elastic distances of any list of pairs, a block of lanes at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from aeon_ene.engine.cpu.packing import (
    LaneBuffer,
    empty_lanes,
    lane_buffer,
    lane_count,
    load_lanes,
    pack,
    padded,
    pairs_in_blocks,
    store_lanes,
)
from aeon_ene.engine.cpu.ragged import Side, empty_block, order_by_shape, ragged_pairs
from aeon_ene.engine.data.helpers import round_up
from aeon_ene.engine.data.job import Job
from aeon_ene.engine.data.tiles import Tile
from aeon_ene.engine.jit.access import Channels, Packed, Stored, channel_count, read
from aeon_ene.engine.jit.compiling import kernel
from aeon_ene.engine.jit.host import STRIP_ROWS
from aeon_ene.engine.jit.symbols import Symbol
from aeon_ene.engine.jit.tracing import ONE, TWO, Array, Unrolled, traced, unrolled
from aeon_ene.engine.kernels.bands import rule_of
from aeon_ene.engine.kernels.shapes import BAND_BUDGET, Shapes, kernel_form, shapes_of, tables_of
from aeon_ene.engine.kernels.sweep import Pair, finish, stored_table, sweep
from aeon_ene.measures.recurrence import Recurrence

SHARED_ROWS = 5  # in a strip that needs no registers for its samples of x
FEWEST_SHARED_CELLS = 2e7  # × channels, in a list of pairs; fewer are not worth another kernel


class _Series(NamedTuple):
    """One side of some pairs of equal shape, with a start for each pair."""

    values: Array
    starts: Array
    length: int
    channels: int


@traced
def _accessor(
    side: _Series, lanes: LaneBuffer | None, first: Symbol, points: Channels
) -> Stored | Packed:
    """Without `lanes`, all pairs of the block have the same series, which is read in place."""
    if lanes is None:
        return Stored(side.values, side.starts[first], points)
    return Packed(lanes.values, points)


@kernel
def _uniform_pairs(
    measure: Recurrence,
    x: _Series,
    x_lanes: LaneBuffer | None,
    y: _Series,
    y_lanes: LaneBuffer,
    points: Channels,
    height: Unrolled,
    shapes: Shapes,
    row: np.ndarray,
    cutoffs: np.ndarray,
    out: np.ndarray,
    halt: np.ndarray,
) -> None:
    n, m = x.length, y.length
    band, table = Stored(shapes.bands, 0, TWO), stored_table(shapes.tables, 0)
    for first in range(0, len(x.starts), len(y_lanes.held) - 1):
        if halt[0]:
            return
        if x_lanes is not None:
            pack(x.values, x.starts, first, n, x.channels, x_lanes.values, x_lanes.held)
        pack(y.values, y.starts, first, m, y.channels, y_lanes.values, y_lanes.held)
        xs, ys = _accessor(x, x_lanes, first, points), Packed(y_lanes.values, points)
        pair = Pair(xs, ys, n, m, band, table, Packed(row, ONE))
        cutoff = load_lanes(cutoffs, first, row)
        if sweep(measure, pair, n, m, height, cutoff, halt):
            store_lanes(out, first, finish(measure, pair, read(pair.row, m - 1), cutoff))


class PairKernel:
    """Computes lists of pairs of one job in one precision. It owns scratch, so one thread each."""

    def __init__(self, job: Job, dtype: DTypeLike, halt: np.ndarray):
        assert job.metric.band is not None
        self.job, self.band, self.dtype, self.halt = job, job.metric.band, dtype, halt
        self.x, self.y = job.x.cast(dtype), job.y.cast(dtype)
        self.lanes, channels = lane_count(dtype), self.x.channels
        self.measure = kernel_form(job.metric.measure, channels, dtype)
        self.points = channel_count(channels)
        n, m = self.x.longest, self.y.longest
        self.x_lanes, self.y_lanes = (empty_lanes(size, channels, dtype) for size in (n, m))
        if job.ragged:
            self.block = empty_block(n, m, dtype)
        else:
            self.row = lane_buffer(m, 1, dtype)
            self.shapes = shapes_of(job.metric, self.x.lengths[:1], self.y.lengths[:1], dtype)

    def __call__(
        self, rows: np.ndarray, columns: np.ndarray, cutoffs: ArrayLike = np.inf
    ) -> np.ndarray:
        """The distance of each pair. One above its cutoff may come back as infinity."""
        limits = np.empty(len(rows), self.dtype)
        with np.errstate(over="ignore"):
            limits[:] = cutoffs if self.job.metric.measure.accumulates else np.inf
        if not len(rows):
            return limits
        sweep_pairs = self._ragged if self.job.ragged else self._uniform
        return sweep_pairs(rows, columns, limits)

    def _uniform(self, rows: np.ndarray, columns: np.ndarray, limits: np.ndarray) -> np.ndarray:
        work = len(rows) * self.job.band_size[0] * self.x.channels
        if isinstance(self.points, tuple) or work < FEWEST_SHARED_CELLS:
            return self._blocks(rows, columns, limits, self.x_lanes)
        # Many channels make loads the limit, and a query that all lanes share needs half as many.
        blocks = padded(rows, round_up(len(rows), self.lanes)).reshape(-1, self.lanes)
        shared = (blocks == blocks[:, :1]).all(axis=1).repeat(self.lanes)[: len(rows)]
        result = np.empty_like(limits)
        for chosen, x_lanes in (shared, None), (~shared, self.x_lanes):
            if chosen.any():
                result[chosen] = self._blocks(
                    rows[chosen], columns[chosen], limits[chosen], x_lanes
                )
        return result

    def _blocks(
        self, rows: np.ndarray, columns: np.ndarray, limits: np.ndarray, x_lanes: LaneBuffer | None
    ) -> np.ndarray:
        x = _Series(self.x.values, self.x.starts[rows], self.x.longest, self.x.channels)
        y = _Series(self.y.values, self.y.starts[columns], self.y.longest, self.y.channels)
        out = np.full(len(rows) + self.lanes, np.inf, self.dtype)
        height = unrolled(STRIP_ROWS if x_lanes else SHARED_ROWS)
        sides, cutoffs = (x, x_lanes, y, self.y_lanes), padded(limits, len(out))
        _uniform_pairs(
            self.measure,
            *sides,
            self.points,
            height,
            self.shapes,
            self.row,
            cutoffs,
            out,
            self.halt,
        )
        return out[: len(rows)]

    def _ragged(self, rows: np.ndarray, columns: np.ndarray, limits: np.ndarray) -> np.ndarray:
        rows, columns = (np.require(cases, np.int64, ["C", "W"]) for cases in (rows, columns))
        x, y = Side(self.x.layout, rows, self.x_lanes), Side(self.y.layout, columns, self.y_lanes)
        order = order_by_shape(x, y, self.x.longest, self.lanes)
        out, batch = np.full(len(rows), np.inf, self.dtype), len(rows)
        if self.band.itakura_max_slope is not None:  # each pair brings a band of its own
            batch = max(BAND_BUDGET // self.x.longest, self.lanes)
        for first in range(0, len(order), batch):
            if self.halt[0]:
                break
            chosen = order[first : first + batch]
            bands = rule_of(self.band), self._ragged_shapes(rows, columns, chosen)
            ragged_pairs(
                self.measure, x, y, self.points, chosen, *bands, self.block, limits, out, self.halt
            )
        return out

    def _ragged_shapes(self, rows: np.ndarray, columns: np.ndarray, chosen: np.ndarray) -> Shapes:
        """What the kernel cannot work out itself: parallelograms, and the measure's tables."""
        metric, nothing = self.job.metric, chosen[:0]
        shapes = Shapes(np.empty(0, self.dtype), nothing, None, nothing)
        if self.band.itakura_max_slope is None and metric.measure.table is None:
            return shapes
        ns, ms = self.x.lengths[rows[chosen]], self.y.lengths[columns[chosen]]
        if self.band.itakura_max_slope is None:
            tables, starts = tables_of(metric.measure, ns, ms, self.dtype)
            return shapes._replace(tables=tables, table_starts=starts)
        shapes = shapes_of(metric, ns, ms, self.dtype)
        return shapes._replace(bands=shapes.bands.astype(self.dtype))


def elastic_matrix(compute: PairKernel, tile: Tile) -> np.ndarray:
    height, width = len(tile.rows), len(tile.columns)
    r, c = pairs_in_blocks(height, width, compute.lanes, tile.diagonal)
    result = np.zeros((height, width), compute.dtype)
    result.ravel()[r * width + c] = compute(tile.rows[r], tile.columns[c])
    if tile.diagonal:
        result = result + result.T
        if not compute.job.metric.zero_on_self:
            np.fill_diagonal(result, compute(tile.rows, tile.rows))
    return result

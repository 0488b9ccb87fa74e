"""Elastic distances of any list of pairs, a block of lanes at a time."""

from typing import Any, NamedTuple

import numpy as np

from aeon_ene.engine.cpu.packing import (
    lane_buffer,
    lane_count,
    load_lanes,
    nothing_held,
    pack,
    padded,
    pairs_in_blocks,
    store_lanes,
)
from aeon_ene.engine.data.tiles import Job, Tile
from aeon_ene.engine.jit.access import Packed, Stored, channel_count, read
from aeon_ene.engine.jit.compiling import kernel, routine
from aeon_ene.engine.jit.host import STRIP_ROWS
from aeon_ene.engine.jit.symbols import Memory
from aeon_ene.engine.jit.tracing import ONE, TWO, traced, unrolled
from aeon_ene.engine.kernels.shapes import BAND_BUDGET, Shapes, kernel_form, shapes_of
from aeon_ene.engine.kernels.sweep import Pair, finish, stored_table, sweep

_HEIGHT = unrolled(STRIP_ROWS)


class _Side(NamedTuple):
    """The series of one side of each pair, and the lanes that they are packed into."""

    values: Any
    starts: Any
    lengths: Any  # one for each pair, or a single one for all
    lanes: Any
    held: Any


class _Ragged(NamedTuple):
    """Scratch for pairs of differing shapes, which need a band and a table in each lane."""

    band: Any
    band_held: Any
    table: Any
    table_held: Any
    corners: Any


@traced
def _packed_table(tables: Memory | None, lanes: Memory, one: Any) -> Packed | None:
    return None if tables is None else Packed(lanes, one)


@kernel
def _uniform_pairs(
    measure: Any,
    x: _Side,
    y: _Side,
    channels: Any,
    shapes: Shapes,
    row: Any,
    cutoffs: Any,
    out: Any,
    halt: Any,
) -> None:
    n, m, (count, points) = x.lengths[0], y.lengths[0], channels
    band, table = Stored(shapes.bands, 0, TWO), stored_table(shapes.tables, 0)
    xs, ys = Packed(x.lanes, points), Packed(y.lanes, points)
    pair = Pair(xs, ys, n, m, band, table, Packed(row, ONE))
    for first in range(0, len(x.starts), len(x.held) - 1):
        if halt[0]:
            return
        pack(x.values, x.starts, first, n, count, x.lanes, x.held)
        pack(y.values, y.starts, first, m, count, y.lanes, y.held)
        cutoff = load_lanes(cutoffs, first, row)
        if sweep(measure, pair, n, m, _HEIGHT, cutoff, halt):
            store_lanes(out, first, finish(measure, pair, read(pair.row, m - 1), cutoff))


@routine
def _pack_table(tables: Any, starts: Any, first: int, length: int, scratch: _Ragged) -> None:
    if tables is not None:
        pack(tables, starts, first, length, 1, scratch.table, scratch.table_held)


@kernel
def _ragged_pairs(
    measure: Any,
    x: _Side,
    y: _Side,
    channels: Any,
    shapes: Shapes,
    row: Any,
    cutoffs: Any,
    out: Any,
    halt: Any,
    scratch: _Ragged,
) -> None:
    lanes, (count, points) = len(x.held) - 1, channels
    band, table = Packed(scratch.band, TWO), _packed_table(shapes.tables, scratch.table, ONE)
    for first in range(0, len(x.starts), lanes):
        if halt[0]:
            return
        rows = columns = 0
        for p in range(first, first + lanes):
            rows, columns = max(rows, x.lengths[p]), max(columns, y.lengths[p])
        pack(x.values, x.starts, first, rows, count, x.lanes, x.held)
        pack(y.values, y.starts, first, columns, count, y.lanes, y.held)
        pack(shapes.bands, shapes.band_starts, first, rows, 2, scratch.band, scratch.band_held)
        _pack_table(shapes.tables, shapes.table_starts, first, max(rows, columns), scratch)
        n, m = load_lanes(x.lengths, first, row), load_lanes(y.lengths, first, row)
        xs, ys = Packed(x.lanes, points), Packed(y.lanes, points)
        cutoff = load_lanes(cutoffs, first, row)
        pair = Pair(xs, ys, n, m, band, table, Packed(row, ONE))
        if sweep(measure, pair, rows, columns, _HEIGHT, cutoff, halt):
            for lane in range(lanes):
                scratch.corners[lane] = row[y.lengths[first + lane] * lanes + lane]
            corners = load_lanes(scratch.corners, 0, row)
            store_lanes(out, first, finish(measure, pair, corners, cutoff))


class PairKernel:
    """Computes lists of pairs of one job in one precision. It owns scratch, so one thread each."""

    def __init__(self, job: Job, dtype: Any, halt: np.ndarray):
        self.job, self.dtype, self.halt = job, dtype, halt
        self.x, self.y, self.parts = job.parts(dtype)
        self.lanes, channels = lane_count(dtype), self.x.channels
        self.measure = kernel_form(job.metric.measure, channels, dtype)
        self.channels = channels, channel_count(channels)
        n, m = self.x.longest, self.y.longest
        self.buffers = lane_buffer(n, channels, dtype), lane_buffer(m, channels, dtype)
        self.row = lane_buffer(m, 1, dtype)
        if not job.ragged:
            self.shapes = shapes_of(job.metric, self.x.lengths[:1], self.y.lengths[:1], dtype)

    def __call__(self, rows: np.ndarray, columns: np.ndarray, cutoffs: Any = np.inf) -> np.ndarray:
        """The distance of each pair. One above its cutoff may come back as infinity."""
        prunes = self.job.metric.measure.accumulates
        limits = np.empty(len(rows), self.dtype)
        with np.errstate(over="ignore"):
            limits[:] = cutoffs if prunes else np.inf
        if not len(rows):
            return limits
        if not self.job.ragged:
            return self._sum_parts(rows, columns, limits, self.shapes)
        ns, ms = self.job.x.lengths[rows], self.job.y.lengths[columns]
        order, result = np.argsort(ns << 32 | ms, kind="stable"), np.empty_like(limits)
        batch = max(BAND_BUDGET // self.x.longest, self.lanes)
        for first in range(0, len(order), batch):
            if self.halt[0]:
                break
            chosen = order[first : first + batch]
            shapes = shapes_of(self.job.metric, ns[chosen], ms[chosen], self.dtype)
            shapes = shapes._replace(bands=shapes.bands.astype(self.dtype))
            result[chosen] = self._sum_parts(rows[chosen], columns[chosen], limits[chosen], shapes)
        return result

    def _sum_parts(self, rows: Any, columns: Any, limits: np.ndarray, shapes: Shapes) -> np.ndarray:
        if self.parts == 1:
            return self._sweep(rows, columns, limits, shapes)
        rows, columns = rows * self.parts, columns * self.parts
        total = np.zeros_like(limits)
        for part in range(self.parts):
            total += self._sweep(rows + part, columns + part, limits, shapes)
            limits = np.where(total <= limits, limits, -1)  # a pair that has lost dies at once
        return total

    def _sweep(self, rows: Any, columns: Any, limits: np.ndarray, shapes: Shapes) -> np.ndarray:
        ragged, size = self.job.ragged, len(rows) + self.lanes
        x, y = (
            _Side(
                side.values,
                side.starts[cases],
                padded(side.lengths[cases], size) if ragged else side.lengths,
                buffer,
                nothing_held(self.dtype),
            )
            for side, cases, buffer in zip((self.x, self.y), (rows, columns), self.buffers)
        )
        out = np.full(size, np.inf, self.dtype)
        common = self.measure, x, y, self.channels, shapes, self.row, padded(limits, size), out
        if ragged:
            band = lane_buffer(self.x.longest, 2, self.dtype)
            table = lane_buffer(max(self.x.longest, self.y.longest), 1, self.dtype)
            corners = np.empty(self.lanes, self.dtype)
            scratch = _Ragged(
                band, nothing_held(self.dtype), table, nothing_held(self.dtype), corners
            )
            _ragged_pairs(*common, self.halt, scratch)
        else:
            _uniform_pairs(*common, self.halt)
        return out[: len(rows)]


def elastic_matrix(job: Job, tile: Tile, halt: np.ndarray) -> np.ndarray:
    height, width = len(tile.rows), len(tile.columns)
    compute = PairKernel(job, job.dtype, halt)
    r, c = pairs_in_blocks(height, width, compute.lanes, tile.diagonal)
    result = np.zeros((height, width), job.dtype)
    result.ravel()[r * width + c] = compute(tile.rows[r], tile.columns[c])
    if tile.diagonal:
        result = result + result.T
        if not job.metric.zero_on_self:
            np.fill_diagonal(result, compute(tile.rows, tile.rows))
    return result

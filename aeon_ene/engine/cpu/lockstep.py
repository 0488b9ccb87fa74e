"""Lock-step distances of a tile: a few queries at a time against a block of lanes.

Differences are summed directly. A matrix product would cancel on close or offset series, and
its last bits would depend on the BLAS; here subtraction and multiply-add use separate ports.
"""

from typing import Any

import numpy as np

from aeon_ene.engine.cpu.packing import lane_buffer, lane_count, nothing_held, pack, padded
from aeon_ene.engine.data.collection import Collection
from aeon_ene.engine.data.tiles import Job, Tile
from aeon_ene.engine.jit.access import Packed
from aeon_ene.engine.jit.compiling import kernel
from aeon_ene.engine.jit.host import VECTOR_BYTES
from aeon_ene.engine.jit.symbols import Memory, Symbol, fold
from aeon_ene.engine.jit.tracing import ONE, traced, unrolled
from aeon_ene.engine.kernels.statistics import bits_table, conclude, lockstep_totals
from aeon_ene.measures.algebra import minimum

_QUERIES = 6  # with two registers each, enough to cover the latency of multiply-add
_BINS = 4  # counted in one pass
_LONGEST_COUNT = 127  # that a signed byte holds


@traced
def _block(
    measure: Any,
    x: Any,
    width: Any,
    q: Symbol,
    block: Packed,
    size: Symbol,
    statistics: Any,
    out: Memory,
    first: Symbol,
) -> None:
    values, starts, group = x
    queries = [q + r for r in range(len(group))]
    totals = lockstep_totals.inline(
        measure, values, [starts[i] for i in queries], width, block, size
    )
    for i, total in zip(queries, totals, strict=True):
        own, others = statistics[0][i], statistics[1].load(first, total.lanes)
        joint = out.load((i, first), total.lanes)
        out.store((i, first), conclude.inline(measure, total, own, others, joint))


@kernel
def _sums(
    measure: Any,
    x: Any,
    width: Any,
    y: Any,
    size: int,
    statistics: Any,
    upper: bool,
    scratch: Any,
    out: Any,
    halt: Any,
) -> None:
    """`out` comes in holding the joint statistic. `upper` skips blocks below the diagonal."""
    (values, starts), (buffer, held) = y, scratch
    lanes = len(held) - 1
    for first in range(0, len(starts), lanes):
        pack(values, starts, first, size, 1, buffer, held)
        for q in range(0, min(first + lanes, len(out)) if upper else len(out), len(x[2])):
            if halt[0]:
                return
            _block(measure, x, width, q, Packed(buffer, ONE), size, statistics, out, first)


@kernel
def _mirror(matrix: Any) -> None:
    for i in range(len(matrix)):
        for j in range(i):
            matrix[i, j] = matrix[j, i]


@traced
def _count(
    levels: Memory,
    start: Symbol,
    block: Packed,
    span: Any,
    lowest: Symbol,
    counts: Memory,
    slot: Symbol,
) -> None:
    """Count in each lane how often query − candidate is `lowest`, and each next value."""
    channel, channels, length = span
    lanes = VECTOR_BYTES
    for b in range(_BINS):
        counts.store((slot + b) * lanes, counts.constant(0, lanes))

    def sample(t: Symbol, tallies: Any) -> list[Symbol]:
        k = t * channels + channel
        gap = levels[start + k] - block.load(k)
        return [tally + gap.equals(lowest + b) for b, tally in enumerate(tallies)]

    def run(r: Symbol, _: Any) -> list[Symbol]:
        stop = minimum((r + 1) * _LONGEST_COUNT, length)
        tallies = fold(r * _LONGEST_COUNT, stop, [levels.constant(0, lanes)] * _BINS, sample)
        for b, tally in enumerate(tallies):
            counts.store((slot + b) * lanes, counts.load((slot + b) * lanes, lanes) + tally)
        return []

    fold(0, (length + _LONGEST_COUNT - 1) / _LONGEST_COUNT, [], run)


@kernel
def _joint_entropies(
    x: Any,
    y: Any,
    channels: int,
    n_bins: int,
    table: Any,
    upper: bool,
    scratch: Any,
    out: Any,
    halt: Any,
) -> None:
    (levels, starts), (buffer, held, counts) = x, scratch
    length, lanes, bins = len(table) - 1, len(held) - 1, 2 * n_bins - 1
    for first in range(0, len(y[1]), lanes):
        pack(y[0], y[1], first, length * channels, 1, buffer, held)
        for q in range(min(first + lanes, len(starts)) if upper else len(starts)):
            for c in range(channels):
                if halt[0]:
                    return
                for b in range(0, bins, _BINS):
                    span, block = (c, channels, length), Packed(buffer, ONE)
                    _count(levels, starts[q], block, span, b - (n_bins - 1), counts, b)
                for lane in range(min(lanes, len(y[1]) - first)):
                    entropy = 0.0
                    for b in range(bins):
                        entropy += table[np.uint32(counts[np.uint64(b * lanes + lane)])]
                    out[q, first + lane] += entropy


def _lanes_scratch(size: int, dtype: Any) -> tuple[np.ndarray, np.ndarray]:
    return lane_buffer(size, 1, dtype), nothing_held(dtype)


def _group(queries: int) -> int:
    """A lone query would leave most of a full group's work unused."""
    return _QUERIES if queries > 1 else 1


def _room(rows: np.ndarray, columns: np.ndarray, dtype: Any) -> np.ndarray:
    """A zero matrix, padded to whole blocks."""
    height, width = len(rows), len(columns)
    return np.zeros((height + -height % _group(height), width + -width % lane_count(dtype)), dtype)


def sums(
    measure: Any,
    x: Collection,
    rows: np.ndarray,
    y: Collection,
    columns: np.ndarray,
    halt: np.ndarray,
    upper: bool = False,
    out: Any = None,
    statistics: Any = None,
) -> np.ndarray:
    """A lock-step measure of `rows` against `columns`; x may have several values for each of y."""
    dtype, size = y.values.dtype, y.longest * y.channels
    out = _room(rows, columns, dtype) if out is None else out
    statistics = statistics or (np.zeros(1), np.zeros(1))
    _sums(
        measure,
        (x.values, padded(x.starts[rows], len(out)), unrolled(_group(len(rows)))),
        unrolled(x.channels // y.channels),
        (y.values, y.starts[columns]),
        size,
        tuple(map(padded, statistics, out.shape)),
        bool(upper),
        _lanes_scratch(size, dtype),
        out,
        halt,
    )
    result = np.ascontiguousarray(out[: len(rows), : len(columns)])
    if upper:
        _mirror(result)
    return result


def lockstep_matrix(job: Job, tile: Tile, halt: np.ndarray) -> np.ndarray:
    measure, rows, columns, upper = job.metric.measure, tile.rows, tile.columns, bool(tile.diagonal)
    out = _room(rows, columns, job.dtype)
    if measure.entropy_bins:
        q, c = job.x.levels(measure.entropy_bins), job.y.levels(measure.entropy_bins)
        counts = np.empty((2 * measure.entropy_bins + _BINS) * VECTOR_BYTES, np.int32)
        scratch = *_lanes_scratch(c.longest * c.channels, np.int8), counts
        sides = (q.values, q.starts[rows]), (c.values, c.starts[columns])
        table = bits_table(c.longest)
        _joint_entropies(*sides, c.channels, measure.entropy_bins, table, upper, scratch, out, halt)
    x, y, _ = job.parts(job.dtype)
    statistics = job.x.statistic(measure)[rows], job.y.statistic(measure)[columns]
    return sums(measure, x, rows, y, columns, halt, upper, out, statistics)

"""Lock-step distances of a tile: a few queries at a time against a block of lanes.

Differences are summed directly. A matrix product would cancel on close or offset series, and
its last bits would depend on the BLAS; here subtraction and multiply-add use separate ports.
"""

from collections.abc import Sequence

import numpy as np

from aeon_ene.engine.cpu.packing import LaneBuffer, empty_lanes, lane_count, pack, padded
from aeon_ene.engine.data.collection import Collection
from aeon_ene.engine.data.helpers import round_up
from aeon_ene.engine.data.job import Job
from aeon_ene.engine.data.tiles import Tile
from aeon_ene.engine.jit.access import Packed, Stored
from aeon_ene.engine.jit.compiling import kernel
from aeon_ene.engine.jit.host import VECTOR_BYTES
from aeon_ene.engine.jit.symbols import Memory, Symbol, fold
from aeon_ene.engine.jit.tracing import ONE, Unrolled, traced, unrolled
from aeon_ene.engine.kernels.lockstep import TileSide, lockstep_block
from aeon_ene.engine.kernels.statistics import bits_table, entropy_of
from aeon_ene.measures.algebra import minimum
from aeon_ene.measures.lockstep import Lockstep

_QUERIES = 6  # with two registers each, enough to cover the latency of multiply-add
_BINS = 4  # counted in one pass
_LONGEST_COUNT = 127  # that a signed byte holds


@kernel
def _sums(
    measure: Lockstep,
    x: TileSide,
    y: TileSide,
    group: Unrolled,
    size: int,
    upper: bool,
    buffer: LaneBuffer,
    out: np.ndarray,
    halt: np.ndarray,
) -> None:
    """`upper` skips blocks below the diagonal."""
    lanes, block, height = len(buffer.held) - 1, Packed(buffer.values, ONE), len(x.starts)
    for first in range(0, len(y.starts), lanes):
        pack(y.values, y.starts, first, size, 1, buffer.values, buffer.held)
        for top in range(0, min(first + lanes, height) if upper else height, len(group)):
            if halt[0]:
                return
            lockstep_block(measure, x, top, group, block, size, y.statistics, first, out)


@kernel
def _mirror(matrix: np.ndarray) -> None:
    for i in range(len(matrix)):
        for j in range(i):
            matrix[i, j] = matrix[j, i]


@traced
def _tally_lanes(
    query: Stored,
    block: Packed,
    channel: Symbol,
    length: Symbol,
    lowest: Symbol,
    counts: Memory,
    row: Symbol,
) -> None:
    """Count how often query − candidate is `lowest`, and each next value, from `row` on.

    Lanes cannot index a histogram, so they compare with each bin, in bytes.
    """
    for b in range(_BINS):
        counts.store((row + b, 0), counts.constant(0, VECTOR_BYTES))

    def sample(t: Symbol, tallies: Sequence[Symbol]) -> list[Symbol]:
        gap = query.load(t, channel) - block.load(t, channel)
        return [tally + gap.equals(lowest + b) for b, tally in enumerate(tallies)]

    def run(r: Symbol, _: object) -> list[Symbol]:
        start, stop = r * _LONGEST_COUNT, minimum((r + 1) * _LONGEST_COUNT, length)
        zeros = [query.values.constant(0, VECTOR_BYTES)] * _BINS
        for b, tally in enumerate(fold(start, stop, zeros, sample)):
            counts.store((row + b, 0), counts.load((row + b, 0), VECTOR_BYTES) + tally)
        return []

    fold(0, (length + _LONGEST_COUNT - 1) / _LONGEST_COUNT, [], run)


@kernel
def _joint_entropies(
    x: TileSide,
    y: TileSide,
    channels: int,
    n_bins: int,
    table: np.ndarray,
    upper: bool,
    buffer: LaneBuffer,
    counts: np.ndarray,
    out: np.ndarray,
    halt: np.ndarray,
) -> None:
    """`counts` is scratch, with a histogram in each column."""
    length, lanes, bins = len(table) - 1, len(buffer.held) - 1, 2 * n_bins - 1
    block = Packed(buffer.values, channels)
    for first in range(0, len(y.starts), lanes):
        pack(y.values, y.starts, first, length, channels, buffer.values, buffer.held)
        for q in range(min(first + lanes, len(x.starts)) if upper else len(x.starts)):
            query = Stored(x.values, x.starts[q], channels)
            for c in range(channels):
                if halt[0]:
                    return
                for b in range(0, bins, _BINS):
                    _tally_lanes(query, block, c, length, b - (n_bins - 1), counts, b)
                for lane in range(min(lanes, len(y.starts) - first)):
                    out[q, first + lane] += entropy_of(counts[:, lane], bins, length, table)


def lockstep_matrix(job: Job, tile: Tile, halt: np.ndarray) -> np.ndarray:
    measure, rows, columns, upper = job.metric.measure, tile.rows, tile.columns, bool(tile.diagonal)
    out = np.zeros((len(rows), round_up(len(columns), lane_count(job.dtype))), job.dtype)
    own = job.x.statistic(measure)[rows]
    others = padded(job.y.statistic(measure)[columns], out.shape[1])

    def sides(x: Collection, y: Collection) -> tuple[TileSide, TileSide]:
        return TileSide(x.values, x.starts[rows], own), TileSide(
            y.values, y.starts[columns], others
        )

    length, channels = job.x.longest, job.x.channels
    if n_bins := measure.entropy_bins:
        levels = sides(job.x.levels(n_bins), job.y.levels(n_bins))
        buffer, table = empty_lanes(length, channels, np.int8), bits_table(length)
        counts = np.empty((2 * n_bins + _BINS, VECTOR_BYTES), np.int32)
        _joint_entropies(*levels, channels, n_bins, table, upper, buffer, counts, out, halt)
    series, size = sides(job.x.cast(job.dtype), job.y.cast(job.dtype)), length * channels
    group = unrolled(_QUERIES if len(rows) > 1 else 1)  # a lone query would waste most of one
    _sums(measure, *series, group, size, upper, empty_lanes(size, 1, job.dtype), out.ravel(), halt)
    result = np.ascontiguousarray(out[:, : len(columns)])
    if upper:
        _mirror(result)
    return result

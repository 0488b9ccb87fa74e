"""Lock-step distances: each thread takes a few queries against one reference.

The references are interleaved first, so a warp reads them in whole cache lines, and each sample
of a query is one load for the whole warp.
"""

import numpy as np
from numba import cuda

from aeon_ene.engine.backend import Array
from aeon_ene.engine.cuda.device import Gpu
from aeon_ene.engine.cuda.launching import launchable
from aeon_ene.engine.cuda.rows import Interleaved
from aeon_ene.engine.data.forms import Layout
from aeon_ene.engine.data.helpers import ceil_div
from aeon_ene.engine.data.job import Job
from aeon_ene.engine.data.tiles import Tile
from aeon_ene.engine.jit.access import Stored
from aeon_ene.engine.jit.compiling import kernel
from aeon_ene.engine.jit.tracing import unrolled
from aeon_ene.engine.kernels.lockstep import TileSide, lockstep_block
from aeon_ene.engine.kernels.statistics import bits_table, joint_entropy
from aeon_ene.measures.catalogue import MOST_BINS
from aeon_ene.measures.lockstep import Lockstep

_QUERIES = 8  # for each thread
_GROUP = unrolled(_QUERIES)
_HISTOGRAM = 2 * MOST_BINS
_CELLS_IN_A_COUNT = 30  # as long as which one step of a histogram takes


@kernel
def interleave(first: int, last: int, values: Array, starts: Array, out: Array) -> None:
    for k in range(first, last):
        out[k] = values[starts[k % len(starts)] + k // len(starts)]


@kernel
def sums(
    first: int, last: int, measure: Lockstep, x: tuple, y: Array, statistics: tuple, out: Array
) -> None:
    """`out` comes in holding the joint statistic, if there is one."""
    (values, starts), (own, others) = x, statistics
    queries, width = TileSide(values, starts, own), len(others)
    for thread in range(first, last):
        top, c = thread // width * _QUERIES, thread % width
        reference = Interleaved(y, c, width)
        lockstep_block(measure, queries, top, _GROUP, reference, len(y) // width, others, c, out)


@kernel
def _entropy(
    p: int, x: Layout, y: Layout, bins: int, table: Array, counts: Array, out: Array
) -> None:
    query = Stored(x.values, x.starts[p // len(y.starts)], x.channels)
    reference, out[p] = Stored(y.values, y.starts[p % len(y.starts)], y.channels), 0
    for k in range(2 * bins):
        counts[k] = 0
    for channel in range(x.channels):
        out[p] += joint_entropy(query, reference, channel, len(table) - 1, bins, table, counts)


@launchable
def joint_entropies(task: tuple) -> None:
    first, last, x, y, bins, table, out = task
    p, counts = first + cuda.grid(1), cuda.local.array(_HISTOGRAM, np.int32)
    if p < last:
        _entropy(p, x, y, bins, table, counts, out)


def _fill_entropies(gpu: Gpu, job: Job, tile: Tile, out: Array, halt: np.ndarray) -> None:
    bins = job.metric.measure.entropy_bins
    x, y = job.x.levels(bins).layout, job.y.levels(bins).layout
    sides = x._replace(starts=x.starts[tile.rows]), y._replace(starts=y.starts[tile.columns])
    arguments = gpu.share((*sides, bins, bits_table(job.x.longest), out))
    pace = gpu.pace(joint_entropies, np.float32)
    for run in gpu.paced(pace, tile.size, job.cells * _CELLS_IN_A_COUNT, halt):
        gpu.cover(joint_entropies, len(run), (run.start, run.stop, *arguments))


def lockstep_matrix(gpu: Gpu, job: Job, tile: Tile, halt: np.ndarray) -> Array:
    measure, rows, columns = job.metric.measure, tile.rows, tile.columns
    out = gpu.empty(tile.size, job.dtype)
    if measure.entropy_bins:
        _fill_entropies(gpu, job, tile, out, halt)
    x, y = job.x.cast(job.dtype), job.y.cast(job.dtype)
    references = gpu.empty(len(columns) * job.cells, job.dtype)
    gpu.each(interleave, references.size, y.values, y.starts[columns], references)
    statistics = job.x.statistic(measure)[rows], job.y.statistic(measure)[columns]
    arguments = gpu.share((measure, (x.values, x.starts[rows]), references, statistics, out))
    threads = ceil_div(len(rows), _QUERIES) * len(columns)
    for run in gpu.paced(gpu.pace(sums, job.dtype), threads, job.cells * _QUERIES, halt):
        gpu.each_in(sums, run, *arguments)
    return out

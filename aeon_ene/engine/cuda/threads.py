"""The schedule for many pairs: a thread for each.

The threads of a warp mostly share y. A strip of x then sits in registers, each sample of y is one
load for the whole warp, and the matrix rows are read and written in whole cache lines.
"""

import math

from numba import cuda

from aeon_ene.engine.backend import Array
from aeon_ene.engine.cuda.launching import launchable
from aeon_ene.engine.cuda.pair_sets import (
    PairSet,
    cutoff_of,
    in_precision_of,
    locate,
    measure_of,
    pair_at,
    record,
)
from aeon_ene.engine.cuda.rows import Interleaved
from aeon_ene.engine.jit.access import read
from aeon_ene.engine.jit.compiling import kernel
from aeon_ene.engine.kernels.sweep import finish, sweep

# Four warps then fit on each scheduler. What does not fit is the band, which only edges read.
MOST_REGISTERS = 128


@kernel
def _sweep_pairs(
    pairs: PairSet, first: int, last: int, rows: Array, strip: tuple, thread: int, threads: int
) -> None:
    row = Interleaved(rows, threads + thread, threads)
    for p in range(first + thread, last, threads):
        place, cutoff = locate(pairs, p), in_precision_of(rows, cutoff_of(pairs, p))
        measure, pair = measure_of(pairs, place.setting), pair_at(pairs, place, row)
        distance = in_precision_of(rows, math.inf)
        if sweep(measure, pair, pair.n, pair.m, strip, cutoff, None):
            distance = finish(measure, pair, read(pair.row, pair.m - 1), cutoff)
        record(pairs, place, distance)


def _pair_threads(task: tuple) -> None:
    """Each thread owns one matrix row of scratch, and strides over the pairs."""
    pairs, first, last, rows, strip = task
    _sweep_pairs(pairs, first, last, rows, strip, cuda.grid(1), cuda.gridsize(1))


pair_threads = launchable(_pair_threads, max_registers=MOST_REGISTERS)

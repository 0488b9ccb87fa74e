"""Interval scores on a GPU: a thread for each query, end and few starts."""

import numpy as np
from numba import cuda

from aeon_ene.engine.cuda.device import Gpu
from aeon_ene.engine.cuda.launching import launchable
from aeon_ene.engine.jit.compiling import kernel
from aeon_ene.engine.jit.tracing import Array
from aeon_ene.engine.kernels.interval_keys import (
    BLOCK,
    STARTS,
    Sums,
    accumulate,
    least_keys,
    verdicts,
)

_KEYS_IN_A_LAUNCH = 1 << 37


@kernel
def _verdicts(sums: Sums, q: int, start: int, stop: int) -> tuple[tuple[int, int], ...]:
    return verdicts(sums, least_keys(sums, q, start, stop, None, len(sums.labels)), start, stop)


@launchable
def count_intervals(task: tuple[Sums, int, int, Array, Array]) -> None:
    """The threads of a warp take consecutive ends, which lie together in the table."""
    sums, queries, first_row, counts, unresolved = task
    side = sums.blocks * BLOCK
    thread = np.int64(cuda.blockIdx.x) * cuda.blockDim.x + cuda.threadIdx.x
    stop, start = thread % side, thread // side % (side // STARTS) * STARTS
    q = thread // (side * side // STARTS)
    if q < queries and start < stop:
        for right, left_out in _verdicts(sums, q, start, stop):
            if right:
                cuda.atomic.add(counts, start * side + stop, 1)
            if left_out:
                cuda.atomic.add(unresolved, (first_row + q) * side + start, 1)
            start += 1


def count_on_gpu(
    gpu: Gpu, sums: Sums, queries: range, halt: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The right neighbours by [start, stop], and the unresolved intervals by [query, start]."""
    cases, side = len(sums.labels), sums.blocks * BLOCK
    fitting = min(gpu.budget() // (8 * cases * side), _KEYS_IN_A_LAUNCH // (cases * side * side))
    batch = max(min(fitting, len(queries)), 1)
    table, low_bits = (gpu.empty(batch * cases * size, np.int64) for size in (side, 1))
    sums = gpu.upload(sums._replace(table=table, low_bits=low_bits))
    counts, unresolved = (gpu.zeros(rows * side, np.int32) for rows in (side, len(queries)))
    for first in queries[::batch]:
        if halt[0]:
            break
        count = min(batch, queries.stop - first)
        gpu.each(accumulate, count * cases, sums, first)
        task = sums, count, first - queries.start, counts, unresolved
        gpu.cover(count_intervals, count * side * side // STARTS, task)
        gpu.wait()
    return gpu.download(counts).reshape(-1, side), gpu.download(unresolved).reshape(-1, side)

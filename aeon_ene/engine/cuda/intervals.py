"""Interval scores on a GPU: a thread for each query, end and few starts."""

from typing import Any

import numpy as np
from numba import cuda

from aeon_ene.engine.cuda.device import Gpu, launchable
from aeon_ene.engine.jit.compiling import kernel
from aeon_ene.engine.kernels.interval_keys import BLOCK, STARTS, Sums, accumulate, right_neighbours

_KEYS_IN_A_LAUNCH = 1 << 37


@kernel
def _flags(sums: Sums, q: int, start: int, stop: int) -> Any:
    return right_neighbours(sums, q, start, stop, None, len(sums.labels))


@launchable
def count_intervals(task: Any) -> None:
    """The threads of a warp take consecutive ends, which lie together in the table."""
    sums, queries, counts = task
    side = sums.blocks * BLOCK
    thread = np.int64(cuda.blockIdx.x) * cuda.blockDim.x + cuda.threadIdx.x
    stop, start = thread % side, thread // side % (side // STARTS) * STARTS
    q = thread // (side * side // STARTS)
    if q < queries and start < stop:
        for flag in _flags(sums, q, start, stop):
            if flag:
                cuda.atomic.add(counts, start * side + stop, 1)
            start += 1


def count_on_gpu(gpu: Gpu, sums: Sums, queries: range, halt: Any) -> np.ndarray:
    cases, side = len(sums.labels), sums.blocks * BLOCK
    fitting = min(gpu.budget() // (8 * cases * side), _KEYS_IN_A_LAUNCH // (cases * side * side))
    batch = max(min(fitting, len(queries)), 1)
    table, low_bits = (gpu.empty(batch * cases * size, np.int64) for size in (side, 1))
    sums = gpu.upload(sums._replace(table=table, low_bits=low_bits))
    counts = gpu.zeros(side * side, np.int32)
    for first in queries[::batch]:
        if halt[0]:
            break
        count = min(batch, queries.stop - first)
        gpu.each(accumulate, count * cases, sums, first)
        gpu.cover(count_intervals, count * side * side // STARTS, (sums, count, counts))
        gpu.wait()
    return gpu.download(counts).reshape(side, side)

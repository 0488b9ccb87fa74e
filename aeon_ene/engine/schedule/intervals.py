"""For every interval of time, how many cases have a nearest neighbour of their own class on it."""

from typing import Any

import numpy as np

from aeon_ene.engine.cpu.intervals import count_in_lanes
from aeon_ene.engine.data.collection import Collection
from aeon_ene.engine.data.memory import require_memory
from aeon_ene.engine.kernels.interval_keys import Sums, sums_of
from aeon_ene.engine.schedule import workers
from aeon_ene.engine.schedule.devices import Device, find_gpu
from aeon_ene.engine.schedule.runtime import Runtime, placement

_BATCHES_FOR_EACH_THREAD = 16


def _count(shared: tuple[Sums, Device], queries: range, halt: Any) -> np.ndarray:
    sums, device = shared
    if gpu := find_gpu(device):
        from aeon_ene.engine.cuda.intervals import count_on_gpu

        return count_on_gpu(gpu, sums, queries, halt)
    return count_in_lanes(sums, queries, halt)


def interval_hits(series: Collection, labels: np.ndarray, runtime: Runtime) -> np.ndarray:
    """Entry [a, b], for b ≥ a, counts the right leave-one-out neighbours on samples a to b."""
    cases, length = len(series), series.longest
    work = cases**2 * length**2 / 8  # a key costs about a quarter of a DTW cell
    place, n_jobs = placement(runtime, work)
    require_memory(
        4 * length**2 * (2 * workers.thread_count(n_jobs) + 2),
        f"scoring every interval of {length:,} samples",
        "downsample the series",
    )
    long_on_cpu = place.kind == "cpu" and work >= workers.UNINTERRUPTED_JOB
    step = -(-cases // (workers.capacity(n_jobs) * _BATCHES_FOR_EACH_THREAD**long_on_cpu))
    batches = [range(first, min(first + step, cases)) for first in range(0, cases, step)]
    shared = sums_of(series, labels), place
    parts = workers.run(_count, shared, batches, len(batches), n_jobs, work)
    total: Any = sum(part for _, part in parts)
    return np.triu(total[:length, 1 : length + 1])

"""For every interval of time, how many cases have a nearest neighbour of their own class on it."""

import numpy as np

from aeon_ene.engine.cpu.intervals import count_in_lanes
from aeon_ene.engine.cpu.unresolved import by_time, count_unresolved
from aeon_ene.engine.data.collection import Collection
from aeon_ene.engine.data.memory import require_memory
from aeon_ene.engine.kernels.interval_keys import Sums, sums_of
from aeon_ene.engine.schedule import workers
from aeon_ene.engine.schedule.devices import find_gpu, parse_device
from aeon_ene.engine.schedule.progress import LEAST_STEPS
from aeon_ene.engine.schedule.runtime import Runtime, batches, ordered_map, placement


def _count(shared: tuple[Sums, np.ndarray], batch: slice, runtime: Runtime) -> np.ndarray:
    sums, samples = shared
    queries, halt = range(batch.start, batch.stop), runtime.halt
    if gpu := find_gpu(parse_device(runtime.device)):
        from aeon_ene.engine.cuda.intervals import count_on_gpu

        counts, unresolved = count_on_gpu(gpu, sums, queries, halt)
    else:
        counts, unresolved = count_in_lanes(sums, queries, halt)
    totals = np.empty(samples.shape[2])
    for row in np.flatnonzero(unresolved.any(axis=1)).tolist():
        if not halt[0]:
            count_unresolved(samples, sums.labels, queries[row], unresolved[row], totals, counts)
    return counts


def interval_hits(series: Collection, labels: np.ndarray, runtime: Runtime) -> np.ndarray:
    """Entry [a, b], for b > a, counts the right leave-one-out neighbours on samples a to b."""
    cases, length = len(series), series.longest
    work = cases**2 * length**2 / 8  # a key costs about a quarter of a DTW cell
    require_memory(
        4 * length**2 * (2 * workers.thread_count(runtime.n_jobs) + 2),
        f"scoring every interval of {length:,} samples",
        "downsample the series",
    )
    device, _ = placement(runtime, work)
    most = cases  # each batch fills a table of all intervals, so they are few
    if device.kind == "cpu" and work >= workers.UNINTERRUPTED_JOB:
        most = cases // LEAST_STEPS + 1
    cube = series.cube()
    shared = sums_of(series.layout, cube, labels), by_time(cube)
    total = np.zeros((length, length), np.int32)
    for counts in ordered_map(_count, shared, batches(cases, most, runtime), runtime, work):
        total += counts[:length, 1 : length + 1]
    return np.triu(total, 1)

"""The distance of one pair, with as little as possible between the caller and the kernel."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numba import typeof, types

from aeon_ene.engine.cpu.diagonals import by_parity
from aeon_ene.engine.cpu.single import Sizes, elastic_distance, entropy_distance, lockstep_distance
from aeon_ene.engine.data.job import Job
from aeon_ene.engine.jit.access import channel_count
from aeon_ene.engine.jit.compiling import Compiled
from aeon_ene.engine.kernels.shapes import kernel_form, shapes_of
from aeon_ene.engine.kernels.statistics import bits_table
from aeon_ene.engine.schedule import workers

WIDE_BAND = 100  # cells × channels in a row, from which an anti-diagonal repays its set-up
_LONGEST_TABLE = 4096  # past it, the logarithms that a table saves are a small part of the work


def pair_function(job: Job, x_ndim: int, y_ndim: int) -> Callable[[np.ndarray, np.ndarray], float]:
    """The distance of float64 arrays shaped like the job's one pair, or NaN for unusable values.

    It calls the compiled code directly, without numba's type dispatch, so the caller must
    make sure of the dtype and the shapes.
    """
    metric, n, m = job.metric, job.x.longest, job.y.longest
    series = [types.Array(types.float64, ndim, "A", readonly=True) for ndim in (x_ndim, y_ndim)]

    def bound(function: Compiled, *leading: object) -> partial[float]:
        return partial(function.compile((*map(typeof, leading), *series)), *leading)

    if metric.band is None:
        if not metric.measure.entropy_bins:
            return bound(lockstep_distance, metric.measure)
        table = bits_table(n) if n <= _LONGEST_TABLE else None
        return bound(entropy_distance, metric.measure, metric.measure.entropy_bins, table)

    sizes = Sizes(n, m, job.x.channels // job.matrices, job.matrices, metric.derivative)
    shapes = shapes_of(metric, job.x.lengths, job.y.lengths, np.float64)
    measure = kernel_form(metric.measure, sizes.channels, np.float64)
    wide = None
    if job.band_size[0] * sizes.channels >= WIDE_BAND * max(n, m):
        wide = by_parity(shapes.tables, n, m)
    leading = measure, channel_count(sizes.channels), sizes, shapes.bands, shapes.tables, wide
    uninterrupted = bound(elastic_distance, *leading, np.zeros(1, np.bool_))
    if job.work < workers.UNINTERRUPTED_JOB:
        return uninterrupted

    def task(_: None, pair: tuple[np.ndarray, np.ndarray], halt: np.ndarray) -> float:
        return uninterrupted.func(*leading, halt, *pair)

    def interruptible(x: np.ndarray, y: np.ndarray) -> float:
        ((_, result),) = workers.on_threads(task, None, iter([(x, y)]), 1)
        return result

    return interruptible

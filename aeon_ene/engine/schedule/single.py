"""The distance of one pair, with as little as possible between the caller and the kernel."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numba import typeof, types

from aeon_ene.engine.cpu.diagonals import sweep_diagonals, table_by_parity
from aeon_ene.engine.data.tiles import Job
from aeon_ene.engine.jit.access import Planar, Sloped, Stored, channel_count, read, sample
from aeon_ene.engine.jit.compiling import compiled, routine
from aeon_ene.engine.jit.tracing import ONE, TWO, unrolled
from aeon_ene.engine.kernels.plain import entropy_pair, lockstep_pair, plain, usable
from aeon_ene.engine.kernels.shapes import kernel_form, shapes_of
from aeon_ene.engine.kernels.statistics import bits_table
from aeon_ene.engine.kernels.sweep import Pair, finish, stored_table, sweep
from aeon_ene.engine.schedule import workers

_HEIGHT = unrolled(6)
_PADDING = 20  # for the sample before the first, and a vector that starts at the last
WIDE_BAND = 100  # cells × channels in a row, from which an anti-diagonal repays its set-up
_LONGEST_TABLE = 4096  # past it, the logarithms that a table saves are a small part of the work


@compiled
def _checked_plain(measure: Any, x: Any, y: Any) -> float:
    return lockstep_pair(measure, x, y)


@compiled
def _checked_entropy(measure: Any, table: Any, x: Any, y: Any) -> float:
    return entropy_pair(measure, x, y, table, np.empty(4 * measure.n_bins, np.int64))


@routine
def _lay_out(
    series: Any, derivative: bool, first: int, count: int, length: int, target: Planar
) -> None:
    """Copy `count` channels from `first` on."""
    source = plain(series)
    for c in range(count):
        for t in range(length):
            place = target.start + t * target.step + c * target.pitch
            if derivative:
                target.values[place] = sample(Sloped(source, count), t, first + c)
            else:
                target.values[place] = sample(source, t, first + c)


@routine
def _last_cell(measure: Any, pair: Pair, wide: Any, cells: Any, halt: Any) -> float:
    if wide is None:
        sweep(measure, pair, pair.n, pair.m, _HEIGHT, math.inf, halt)
        return read(pair.row, pair.m - 1)
    return sweep_diagonals(measure, pair, wide[0], cells, halt)


@compiled
def _checked_elastic(
    measure: Any,
    points: Any,
    sizes: Any,
    band: Any,
    table: Any,
    wide: Any,
    halt: Any,
    x: Any,
    y: Any,
) -> float:
    """`wide` is None for strips of rows, or holds the table for `sweep_diagonals`."""
    if not (usable(x) and usable(y)):
        return math.nan
    n, m, count, parts, derivative = sizes[0], sizes[1], sizes[2], sizes[3], sizes[4] > 0
    pitch = max(n, m) + _PADDING
    scratch = np.zeros((2 * count + 3) * pitch)
    xs = Planar(scratch, 1, 1, pitch, points)
    ys = Planar(scratch, count * pitch + m, -1, pitch, points)
    cells, total = scratch[2 * count * pitch :], 0.0
    pair = Pair(xs, ys, n, m, Stored(band, 0, TWO), stored_table(table, 0), Stored(cells, 1, ONE))
    for part in range(parts):
        _lay_out(x, derivative, part, count, n, xs)
        _lay_out(y, derivative, part, count, m, ys)
        total += finish(measure, pair, _last_cell(measure, pair, wide, cells, halt), math.inf)
    return total


def pair_function(job: Job, x_ndim: int, y_ndim: int) -> Callable[[Any, Any], float]:
    """The distance of float64 arrays shaped like the job's one pair, or NaN for unusable values.

    It calls the compiled code directly, without numba's type dispatch, so the caller must
    make sure of the dtype and the shapes.
    """
    metric, channels = job.metric, job.x.channels
    series = [types.Array(types.float64, ndim, "A", readonly=True) for ndim in (x_ndim, y_ndim)]

    def entry(function: Any, *leading: Any) -> Callable[..., float]:
        return function.compile((*map(typeof, leading), *series))

    if metric.band is None and metric.measure.entropy_bins:
        table = bits_table(job.x.longest) if job.x.longest <= _LONGEST_TABLE else None
        return partial(entry(_checked_entropy, metric.measure, table), metric.measure, table)
    if metric.band is None:
        return partial(entry(_checked_plain, metric.measure), metric.measure)

    count = 1 if metric.measure.per_channel else channels
    shapes = shapes_of(metric, job.x.lengths, job.y.lengths, np.float64)
    sizes = np.array([job.x.longest, job.y.longest, count, channels // count, metric.derivative])
    measure = kernel_form(metric.measure, count, np.float64)
    wide = None
    if job.band_size[0] * count >= WIDE_BAND * max(sizes[:2]):
        wide = (None if shapes.tables is None else table_by_parity(shapes.tables, *sizes[:2]),)
    leading = measure, channel_count(count), sizes, shapes.bands, shapes.tables, wide
    never = np.zeros(1, np.bool_)
    call, work = entry(_checked_elastic, *leading, never), job.work
    if work < workers.UNINTERRUPTED_JOB:
        return partial(call, *leading, never)

    def interruptible(x: Any, y: Any) -> float:
        ((_, result),) = workers.on_threads(
            lambda _, pair, halt: call(*leading, halt, *pair), None, iter([(x, y)]), 1
        )
        return result

    return interruptible

"""The distance of one pair, with as little as possible between the caller and the kernel."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numba import typeof, types

from aeon_ene.engine import workers
from aeon_ene.engine.access import Plain, Sloped, Stored, channel_count, read, sample
from aeon_ene.engine.collection import OVERREAD
from aeon_ene.engine.compiling import compiled, kernel
from aeon_ene.engine.intake import LARGEST_VALUE
from aeon_ene.engine.shapes import kernel_form, shapes_of
from aeon_ene.engine.statistics import (
    complexity,
    conclude,
    drain_entropy,
    extent,
    level,
    squared_gap,
)
from aeon_ene.engine.sweep import Pair, finish, stored_table, sweep
from aeon_ene.engine.tiles import Job
from aeon_ene.engine.tracing import unrolled

_HEIGHT, _ONE, _TWO = unrolled(6), unrolled(1), unrolled(2)
_LARGEST = LARGEST_VALUE[np.dtype(np.float64)]


@kernel
def usable(series: Any) -> bool:
    usable = True
    for value in series.flat:
        usable &= abs(value) <= _LARGEST
    return usable


@kernel
def plain(series: Any) -> Plain:
    return Plain(series, series.shape[-1], series.size // series.shape[-1])


@kernel
def plain_pair(measure: Any, x: Any, y: Any) -> float:
    """A lock-step distance that needs no statistic."""
    xs = plain(x)
    return conclude(measure, squared_gap(xs, plain(y), 0, xs.length, xs.channels), 0.0, 0.0, 0.0)


@kernel
def complexity_pair(measure: Any, x: Any, y: Any) -> float:
    xs, ys = plain(x), plain(y)
    length, channels = xs.length, xs.channels
    own, other = complexity(xs, length, channels), complexity(ys, length, channels)
    return conclude(measure, squared_gap(xs, ys, 0, length, channels), own, other, 0.0)


@kernel
def entropy_pair(measure: Any, x: Any, y: Any, counts: Any) -> float:
    """`counts` is scratch for 4 × n_bins numbers."""
    xs, ys, bins = plain(x), plain(y), measure.n_bins
    length, own, other, joint = xs.length, 0.0, 0.0, 0.0
    for k in range(4 * bins):
        counts[k] = 0
    for c in range(xs.channels):
        (x_low, x_span), (y_low, y_span) = extent(xs, length, c), extent(ys, length, c)
        for t in range(length):
            a = level(sample(xs, t, c), x_low, x_span, bins)
            b = level(sample(ys, t, c), y_low, y_span, bins)
            counts[a] += 1
            counts[bins + b] += 1
            counts[3 * bins + a - b] += 1
        own += drain_entropy(counts, bins, length, None)
        other += drain_entropy(counts[bins:], bins, length, None)
        joint += drain_entropy(counts[2 * bins :], 2 * bins, length, None)
    return conclude(measure, squared_gap(xs, ys, 0, length, xs.channels), own, other, joint)


@compiled
def _checked_plain(measure: Any, x: Any, y: Any) -> float:
    return plain_pair(measure, x, y) if usable(x) and usable(y) else math.nan


@compiled
def _checked_complexity(measure: Any, x: Any, y: Any) -> float:
    return complexity_pair(measure, x, y) if usable(x) and usable(y) else math.nan


@compiled
def _checked_entropy(measure: Any, x: Any, y: Any) -> float:
    counts = np.empty(4 * measure.n_bins, np.int64)
    return entropy_pair(measure, x, y, counts) if usable(x) and usable(y) else math.nan


@kernel
def _lay_out(series: Any, derivative: bool, first: int, count: int, length: int, target: Any) -> None:
    """Copy `count` channels from `first` on, as a `Collection` would hold them."""
    source = plain(series)
    for c in range(count):
        for t in range(length):
            if derivative:
                target[(t + 1) * count + c] = sample(Sloped(source, count), t, first + c)
            else:
                target[(t + 1) * count + c] = sample(source, t, first + c)


@compiled
def _checked_elastic(
    measure: Any, points: Any, sizes: Any, band: Any, table: Any, halt: Any, x: Any, y: Any
) -> float:
    if not (usable(x) and usable(y)):
        return math.nan
    n, m, count, parts, derivative = sizes[0], sizes[1], sizes[2], sizes[3], sizes[4] > 0
    y_start = (n + OVERREAD) * count
    row_start = y_start + (m + 1) * count
    scratch = np.zeros(row_start + m + 1)
    xs, ys = Stored(scratch, count, points), Stored(scratch, y_start + count, points)
    row = Stored(scratch, row_start + 1, _ONE)
    pair, total = Pair(xs, ys, n, m, Stored(band, 0, _TWO), stored_table(table, 0), row), 0.0
    for part in range(parts):
        _lay_out(x, derivative, part, count, n, scratch)
        _lay_out(y, derivative, part, count, m, scratch[y_start:])
        sweep(measure, pair, n, m, _HEIGHT, math.inf, halt)
        total += finish(measure, read(row, m - 1), n, m, math.inf)
    return total


_LOCKSTEP = {None: _checked_plain, "complexity": _checked_complexity, "entropy": _checked_entropy}


def pair_function(job: Job, x_ndim: int, y_ndim: int) -> Callable[[Any, Any], float]:
    """The distance of float64 arrays shaped like the job's one pair, or NaN for unusable values.

    It calls the compiled code directly, without numba's type dispatch, so the caller must
    make sure of the dtype and the shapes.
    """
    metric, channels = job.metric, job.x.channels
    series = [types.Array(types.float64, ndim, "A", readonly=True) for ndim in (x_ndim, y_ndim)]

    def entry(function: Any, *leading: Any) -> Callable[..., float]:
        return function.compile((*map(typeof, leading), *series))

    if metric.band is None:
        function = _LOCKSTEP[metric.measure.statistic]
        return partial(entry(function, metric.measure), metric.measure)

    count = 1 if metric.measure.per_channel else channels
    shapes = shapes_of(metric, job.x.lengths, job.y.lengths, np.float64)
    sizes = np.array([job.x.longest, job.y.longest, count, channels // count, metric.derivative])
    measure = kernel_form(metric.measure, count, np.float64)
    leading = measure, channel_count(count), sizes, shapes.bands, shapes.tables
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

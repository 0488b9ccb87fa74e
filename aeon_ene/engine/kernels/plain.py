"""Lock-step distances of two of a caller's own arrays, read in place, on any device.

The shapes must match. A value that no distance can use gives NaN.
"""

import math
from functools import partial
from typing import Any

import numpy as np

from aeon_ene.engine.data.intake import LARGEST_VALUE
from aeon_ene.engine.jit.access import Plain, sample
from aeon_ene.engine.jit.compiling import routine
from aeon_ene.engine.jit.symbols import Symbol, fold
from aeon_ene.engine.jit.tracing import traced
from aeon_ene.engine.kernels.statistics import conclude, drain_entropy, extent, level
from aeon_ene.measures.algebra import sqrt, square, where

_LARGEST = LARGEST_VALUE[np.dtype(np.float64)]


@routine
def plain(series: Any) -> Plain:
    return Plain(series, series.shape[-1], series.size // series.shape[-1])


@routine
def usable(series: Any) -> bool:
    source, fine = plain(series), True
    for c in range(source.channels):
        for t in range(source.length):
            fine &= abs(sample(source, t, c)) <= _LARGEST
    return fine


@traced
def _scan(x: Plain, y: Plain, channels: Any) -> tuple[Symbol, ...]:
    def add(t: Symbol, c: Any, sums: Any) -> list[Symbol]:
        a, b = x.load(t, c), y.load(t, c)
        gaps = a - b, a - x.load(t - 1, c), b - y.load(t - 1, c)
        fine = sums[3] & (abs(a) <= _LARGEST) & (abs(b) <= _LARGEST)
        return [*(total + square(gap) for total, gap in zip(sums, gaps)), fine]

    def step(t: Symbol, sums: Any) -> Any:
        return fold(0, channels, sums, partial(add, t)) if channels is not None else add(t, 0, sums)

    zero = x.load(0, 0).like(0)
    total, own, other, fine = fold(0, x.length, [zero] * 3 + [zero <= 0], step)
    return where(fine, total, math.nan), sqrt(own), sqrt(other)


@routine
def _totals(x: Plain, y: Plain) -> tuple[float, float, float]:
    """Σ(x − y)², and the complexity of each series, summed in the order of the other paths.

    Each sum waits for its last term, so the three of them and the check take the time of one.
    """
    return _scan(x, y, None) if x.channels == 1 else _scan(x, y, x.channels)


@routine
def plain_pair(measure: Any, x: Any, y: Any) -> float:
    """A distance that needs no statistic, or the complexities."""
    total, own, other = _totals(plain(x), plain(y))
    return conclude(measure, total, own, other, 0.0)


@routine
def entropy_pair(measure: Any, x: Any, y: Any, table: Any, counts: Any) -> float:
    """`table` is as in `drain_entropy`, and `counts` is scratch for 4 × n_bins numbers."""
    xs, ys, bins = plain(x), plain(y), measure.n_bins
    total, length, own, other, joint = _totals(xs, ys)[0], xs.length, 0.0, 0.0, 0.0
    if math.isnan(total):
        return total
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
        own += drain_entropy(counts, bins, length, table)
        other += drain_entropy(counts[bins:], bins, length, table)
        joint += drain_entropy(counts[2 * bins :], 2 * bins, length, table)
    return conclude(measure, total, own, other, joint)

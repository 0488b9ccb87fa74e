"""Distances of two of a caller's own arrays, read in place, on any device.

Shapes that do not fit, and values that no distance can use, give NaN.
"""

import math
from functools import cache

import numpy as np
from numba import njit

from aeon_ene.engine.jit.access import Channels, Plain, Sloped, Stored, read, sample
from aeon_ene.engine.jit.compiling import Compiled, routine
from aeon_ene.engine.jit.symbols import Index, Symbol
from aeon_ene.engine.jit.tracing import ONE, TWO, traced, unrolled
from aeon_ene.engine.kernels.bands import NO_SHIFT, BandRule, draw_band
from aeon_ene.engine.kernels.layout import LARGEST_VALUE
from aeon_ene.engine.kernels.shapes import parallelogram
from aeon_ene.engine.kernels.statistics import (
    Gaps,
    Totals,
    conclude,
    drain_entropy,
    levels_of,
    over_samples,
    squared_step,
    tally,
)
from aeon_ene.engine.kernels.sweep import Pair, sweep
from aeon_ene.measures.algebra import sqrt, where
from aeon_ene.measures.lockstep import Lockstep
from aeon_ene.measures.recurrence import Recurrence
from aeon_ene.measures.views import SLOPE_SPAN

_LARGEST = LARGEST_VALUE[np.dtype(np.float64)]
_HEIGHT = unrolled(4)
_LOST = SLOPE_SPAN - 1  # a series has this many more samples than slopes


@routine
def plain(series: np.ndarray) -> Plain:
    return Plain(series, series.shape[-1], series.size // series.shape[-1])


@routine
def usable(series: np.ndarray) -> bool:
    source, fine = plain(series), True
    for c in range(source.channels):
        for t in range(source.length):
            fine &= abs(sample(source, t, c)) <= _LARGEST
    return fine


@routine
def _comparable(x: np.ndarray, y: np.ndarray, shortest: int, same_length: bool) -> bool:
    n, m = x.shape[-1], y.shape[-1]
    fits = min(n, m) >= shortest and (n == m or not same_length)
    return fits and x.size > 0 and x.size * m == y.size * n


@traced
def _scan(measure: Lockstep, x: Plain, y: Plain, channels: Symbol | None) -> tuple[Symbol, ...]:
    def add(t: Symbol, c: Index, totals: Totals) -> Totals:
        total, own, other, fine = totals
        a, b = x.load(t, c), y.load(t, c)
        return [
            total + measure.term(a, b),
            own + squared_step(x, t, c),  # zero at time 0, where a `Plain` repeats its first sample
            other + squared_step(y, t, c),
            fine & (abs(a) <= _LARGEST) & (abs(b) <= _LARGEST),
        ]

    zero = x.load(0, 0).like(0)
    total, own, other, fine = over_samples(0, x.length, channels, [zero] * 3 + [zero <= 0], add)
    return where(fine, total, math.nan), sqrt(own), sqrt(other)


@routine
def _totals(measure: Lockstep, x: Plain, y: Plain) -> tuple[float, float, float]:
    """The sum of the measure's terms, and the complexity of each series.

    Each sum waits for its last term, so the three of them and the check take the time of one.
    """
    return _scan(measure, x, y, None) if x.channels == 1 else _scan(measure, x, y, x.channels)


@routine
def lockstep_pair(measure: Lockstep, x: np.ndarray, y: np.ndarray) -> float:
    """A lock-step distance that reads no entropies."""
    if not _comparable(x, y, 1, True):
        return math.nan
    total, own, other = _totals(measure, plain(x), plain(y))
    return conclude(measure, total, own, other, 0.0)


@routine
def entropy_pair(
    measure: Lockstep,
    n_bins: int,
    x: np.ndarray,
    y: np.ndarray,
    table: np.ndarray | None,
    counts: np.ndarray,
) -> float:
    """`table` is as in `entropy_of`, and `counts` is scratch for 4 × n_bins numbers."""
    if not _comparable(x, y, 1, True):
        return math.nan
    xs, ys = plain(x), plain(y)
    total, length, own, other, joint = _totals(measure, xs, ys)[0], xs.length, 0.0, 0.0, 0.0
    if math.isnan(total):
        return total
    for k in range(4 * n_bins):
        counts[k] = 0
    of_x, of_y, of_gaps = counts[:n_bins], counts[n_bins:], counts[2 * n_bins :]
    for c in range(xs.channels):
        a, b = levels_of(xs, length, c, n_bins), levels_of(ys, length, c, n_bins)
        tally((a, b, Gaps(a, b, n_bins)), (of_x, of_y, of_gaps), c, length)
        own += drain_entropy(of_x, n_bins, length, table)
        other += drain_entropy(of_y, n_bins, length, table)
        joint += drain_entropy(of_gaps, 2 * n_bins, length, table)
    return conclude(measure, total, own, other, joint)


@routine
def _scratch_size(x: np.ndarray, y: np.ndarray) -> int:
    """Room for a band and a matrix row."""
    return 3 * max(x.shape[-1], y.shape[-1]) + 8


@routine
def _sweep_slopes(
    measure: Recurrence, xs: Plain, ys: Plain, channels: Channels, scratch: np.ndarray
) -> float:
    n, m = xs.length - _LOST, ys.length - _LOST
    row, band = Stored(scratch, 2 * (n + len(_HEIGHT)) + 1, ONE), Stored(scratch, 0, TWO)
    pair = Pair(Sloped(xs, channels), Sloped(ys, channels), n, m, band, None, row)
    sweep(measure, pair, n, m, _HEIGHT, math.inf, None)
    return read(row, m - 1)


@routine
def _slopes_in_band(
    measure: Recurrence, x: np.ndarray, y: np.ndarray, scratch: np.ndarray
) -> float:
    """`scratch` starts with the band, and the matrix row follows it."""
    if not (usable(x) and usable(y)):
        return math.nan
    xs, ys = plain(x), plain(y)
    if xs.channels == 1:
        return _sweep_slopes(measure, xs, ys, ONE, scratch)
    return _sweep_slopes(measure, xs, ys, xs.channels, scratch)


@routine
def slopes_pair(
    measure: Recurrence,
    x: np.ndarray,
    y: np.ndarray,
    window: float | None,
    max_shift: int | None,
    scratch: np.ndarray,
) -> float:
    """The last cell of the matrix of two series' slopes, for a measure without a table.

    `scratch` has 3 × max(n, m) + 8 floats.
    """
    if len(scratch) < _scratch_size(x, y) or not _comparable(x, y, SLOPE_SPAN, False):
        return math.nan
    n, m = x.shape[-1] - _LOST, y.shape[-1] - _LOST
    if max_shift is None:
        share = 1.0 if window is None else window
        if not 0 <= share <= 1:
            return math.nan
        rule = BandRule(share * 1.0, NO_SHIFT)
    else:
        if window is not None or not max_shift >= 0 or max_shift != int(max_shift):
            return math.nan
        rule = BandRule(1.0, min(int(max_shift), n + m))
    draw_band(rule, n, m, Stored(scratch, 0, TWO))
    return _slopes_in_band(measure, x, y, scratch)


@cache
def itakura_slopes_pair() -> Compiled:
    """Like `slopes_pair` in a parallelogram, on the CPU. Made on demand, since it imports aeon."""
    bounds = parallelogram()

    @njit(fastmath=False)
    def in_parallelogram(measure: Recurrence, x: np.ndarray, y: np.ndarray, slope: float) -> float:
        n, m = x.shape[-1] - _LOST, y.shape[-1] - _LOST
        if not (_comparable(x, y, 3 + _LOST, False) and slope <= 1 <= slope * min(n, m)):
            return math.nan
        scratch = np.zeros(_scratch_size(x, y))
        starts, stops = bounds(n, m, slope)
        for i in range(len(starts)):
            scratch[2 * i], scratch[2 * i + 1] = starts[i], stops[i]
        return _slopes_in_band(measure, x, y, scratch)

    return in_parallelogram

"""What depends only on the lengths of a pair: its band, and the measure's table.

aeon's band functions inherit fastmath from its distances, unless they are called directly first,
and a few cells depend on that. The bands here are always those of the distances.
"""

from functools import cache, lru_cache
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from aeon_ene.engine.jit.access import MOST_UNROLLED_CHANNELS, Stored
from aeon_ene.engine.jit.cache import distinct_class
from aeon_ene.engine.jit.compiling import Compiled, kernel, with_fastmath
from aeon_ene.engine.jit.tracing import TWO, Array
from aeon_ene.engine.kernels.bands import BandRule, draw_band, rule_of
from aeon_ene.engine.kernels.layout import OVERREAD
from aeon_ene.measures.catalogue import Band, Metric
from aeon_ene.measures.recurrence import Recurrence
from aeon_ene.plugin.private import itakura_bounds

BAND_BUDGET = 1 << 21  # rows of bands that one batch of ragged pairs may hold


class Shapes(NamedTuple):
    """For pair p, its band from ``bands[band_starts[p]]`` on, and its table likewise."""

    bands: Array  # for each row, its first column and one past its last
    band_starts: Array
    tables: Array  # None for a measure without a table
    table_starts: Array


@kernel
def _draw_bands(
    rule: BandRule, ns: np.ndarray, ms: np.ndarray, starts: np.ndarray, bounds: np.ndarray
) -> None:
    for k in range(len(ns)):
        draw_band(rule, ns[k], ms[k], Stored(bounds, starts[k], TWO))


def check_itakura(band: Band, shortest: int) -> None:
    """Refuse the cases for which aeon's parallelogram divides by zero."""
    slope = band.itakura_max_slope
    if slope is not None and (shortest < 3 or slope * shortest < 1):
        raise ValueError(
            f"itakura_max_slope={slope} leaves no parallelogram for a series of {shortest} "
            "samples; it needs at least 3 samples, and slope × length of at least 1"
        )


@cache
def parallelogram() -> Compiled:
    """The compiled function from (n, m, slope) to the first and the stop column of each row."""
    return with_fastmath(itakura_bounds())


def _itakura(band: Band, n: int, m: int) -> np.ndarray:
    if band.longer_first and n < m:
        starts, stops = parallelogram()(m, n, band.itakura_max_slope)
        sides = [np.searchsorted(side, np.arange(n), "right") for side in (stops, starts)]
    else:
        sides = parallelogram()(n, m, band.itakura_max_slope)
    return np.column_stack(sides).ravel()


def _bands(band: Band, ns: np.ndarray, ms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    spare = 2 * (int(ns.max()) + OVERREAD)
    if band.full:  # a column past the end of y changes nothing before it, so all share one
        return np.tile(np.array([0, ms.max()], np.int32), spare // 2), np.zeros_like(ns)
    keys, inverse = np.unique(ns << 32 | ms, return_inverse=True)
    ns, ms = keys >> 32, keys & 0xFFFFFFFF
    starts = 2 * (np.cumsum(ns) - ns)
    bounds = np.zeros(starts[-1] + spare, np.int32)
    if band.itakura_max_slope is None:
        _draw_bands(rule_of(band), ns, ms, starts, bounds)
    else:
        for n, m, start in zip(ns.tolist(), ms.tolist(), starts.tolist(), strict=True):
            bounds[start : start + 2 * n] = _itakura(band, n, m)
    return bounds, starts[inverse]


def _single_band(band: Band, n: int, m: int) -> np.ndarray:
    return _bands(band, np.array([n]), np.array([m]))[0]


_short_band = lru_cache(maxsize=256)(_single_band)


def band_of(band: Band, n: int, m: int) -> np.ndarray:
    """The band of one pair."""
    return (_short_band if n <= 4096 else _single_band)(band, n, m)


@lru_cache(maxsize=1024)
def band_size(band: Band, n: int, m: int) -> tuple[int, int]:
    """The number of cells in a band, and the greatest |i − j| among them."""
    if band.full:
        return n * m, max(n, m) - 1
    starts, stops = band_of(band, n, m)[: 2 * n].reshape(n, 2).T
    rows = np.arange(n)
    return int((stops - starts).sum()), int(max((rows - starts).max(), (stops - 1 - rows).max()))


def tables_of(
    measure: Recurrence, ns: np.ndarray, ms: np.ndarray, dtype: DTypeLike
) -> tuple[np.ndarray | None, np.ndarray]:
    """The measure's tables for pairs with these lengths, and where that of each pair starts."""
    if measure.table is None:
        return None, np.zeros_like(ns)
    lengths, inverse = np.unique(np.maximum(ns, ms), return_inverse=True)
    tables = [measure.table(np.arange(length), length) for length in lengths.tolist()]
    flat = np.concatenate([*tables, np.zeros(lengths[-1] + OVERREAD)], dtype=dtype)
    return flat, (np.cumsum(lengths) - lengths)[inverse]


def shapes_of(metric: Metric, ns: np.ndarray, ms: np.ndarray, dtype: DTypeLike) -> Shapes:
    """The bands and tables of pairs with these lengths; equal shapes share theirs."""
    assert metric.band is not None
    if len(ns) == 1:
        bands, band_starts = band_of(metric.band, int(ns[0]), int(ms[0])), np.zeros(1, np.int64)
    else:
        bands, band_starts = _bands(metric.band, ns, ms)
    return Shapes(bands, band_starts, *tables_of(metric.measure, ns, ms, dtype))


def kernel_form(measure: Any, channels: int, dtype: DTypeLike) -> Any:
    """The measure with its numbers in `dtype` and each array parameter as a point."""
    scalar: Any = np.dtype(dtype).type

    def convert(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            point = np.broadcast_to(value, channels).astype(dtype)
            return tuple(point) if channels <= MOST_UNROLLED_CHANNELS else point
        if hasattr(value, "_fields"):
            return distinct_class(value.__class__)(*map(convert, value))
        return scalar(value) if isinstance(value, Real) and not isinstance(value, bool) else value

    with np.errstate(over="ignore"):
        return convert(measure)

"""What depends only on the lengths of a pair: its band, and the measure's table.

aeon's band functions inherit fastmath from its distances, unless they are called directly first,
and a few cells depend on that. The bands here are always those of the distances.
"""

from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from aeon_ene.engine.data.collection import OVERREAD
from aeon_ene.engine.jit.access import MOST_UNROLLED_CHANNELS
from aeon_ene.engine.jit.cache import distinct_class
from aeon_ene.engine.jit.compiling import kernel, routine, with_fastmath
from aeon_ene.measures.catalogue import Band, Metric

BAND_BUDGET = 1 << 21  # rows of bands that one batch of ragged pairs may hold


class Shapes(NamedTuple):
    """For pair p, its band from ``bands[band_starts[p]]`` on, and its table likewise."""

    bands: Any  # for each row, its first column and one past its last
    band_starts: Any
    tables: Any  # None for a measure without a table
    table_starts: Any


@routine
def sakoe_chiba(n: int, m: int, window: float, bounds: Any) -> None:
    """aeon's band: a stepped diagonal, thickened along the shorter series."""
    radius = int(window * min(n, m))
    down, across = (radius, 0) if n <= m else (0, radius)
    steps, opened = max(n, m) + 1, 0
    rise, run = n * (1 / steps), m * (1 / steps)  # aeon's rounding, to the bit
    for step in range(steps):
        i, j = int(step * rise), int(step * run)
        while opened < min(n, i + down + 1):
            bounds[2 * opened], bounds[2 * opened + 1] = max(0, j - across), m
            opened += 1
        if i >= down:
            bounds[2 * (i - down) + 1] = min(m, j + across + 1)


@kernel
def _sakoe_chiba_each(ns: Any, ms: Any, window: float, starts: Any, bounds: Any) -> None:
    for k in range(len(ns)):
        sakoe_chiba(ns[k], ms[k], window, bounds[starts[k] :])


@routine
def shifted_diagonals(n: int, m: int, max_shift: int, bounds: Any) -> None:
    """The cells within `max_shift` of the diagonals through the two corners, or between them."""
    behind, ahead = max_shift + max(n - m, 0), max_shift + max(m - n, 0)
    for i in range(n):
        bounds[2 * i], bounds[2 * i + 1] = max(i - behind, 0), min(i + ahead + 1, m)


@kernel
def _shifted_diagonals_each(ns: Any, ms: Any, max_shift: int, starts: Any, bounds: Any) -> None:
    for k in range(len(ns)):
        shifted_diagonals(ns[k], ms[k], max_shift, bounds[starts[k] :])


def check_itakura(band: Band, shortest: int) -> None:
    """Refuse the cases for which aeon's parallelogram divides by zero."""
    slope = band.itakura_max_slope
    if slope is not None and (shortest < 3 or slope * shortest < 1):
        raise ValueError(
            f"itakura_max_slope={slope} leaves no parallelogram for a series of {shortest} "
            "samples; it needs at least 3 samples, and slope × length of at least 1"
        )


@cache
def parallelogram() -> Any:
    """The compiled function from (n, m, slope) to the first and the stop column of each row."""
    from aeon.distances.elastic._bounding_matrix import _itakura_bounds

    return with_fastmath(_itakura_bounds)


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
    if band.max_shift is not None:
        _shifted_diagonals_each(ns, ms, band.max_shift, starts, bounds)
    elif band.itakura_max_slope is None:
        _sakoe_chiba_each(ns, ms, band.window, starts, bounds)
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


def band_size(band: Band, n: int, m: int) -> tuple[int, int]:
    """The number of cells in a band, and the greatest |i − j| among them."""
    if band.full:
        return n * m, max(n, m) - 1
    starts, stops = band_of(band, n, m)[: 2 * n].reshape(n, 2).T
    rows = np.arange(n)
    return int((stops - starts).sum()), int(max((rows - starts).max(), (stops - 1 - rows).max()))


def shapes_of(metric: Metric, ns: np.ndarray, ms: np.ndarray, dtype: Any) -> Shapes:
    """The bands and tables of pairs with these lengths; equal shapes share theirs."""
    assert metric.band is not None
    if len(ns) == 1:
        bands, band_starts = band_of(metric.band, int(ns[0]), int(ms[0])), np.zeros(1, np.int64)
    else:
        bands, band_starts = _bands(metric.band, ns, ms)
    if metric.measure.table is None:
        return Shapes(bands, band_starts, None, band_starts)
    lengths, inverse = np.unique(np.maximum(ns, ms), return_inverse=True)
    tables = [metric.measure.table(np.arange(length), length) for length in lengths.tolist()]
    flat = np.concatenate([*tables, np.zeros(lengths[-1] + OVERREAD)], dtype=dtype)
    return Shapes(bands, band_starts, flat, (np.cumsum(lengths) - lengths)[inverse])


def kernel_form(measure: Any, channels: int, dtype: Any) -> Any:
    """The measure with its floats in `dtype` and each array parameter as a point."""
    scalar = np.dtype(dtype).type

    def convert(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            point = np.broadcast_to(value, channels).astype(dtype)
            return tuple(point) if channels <= MOST_UNROLLED_CHANNELS else point
        if hasattr(value, "_fields"):
            return distinct_class(type(value))._make(map(convert, value))
        return scalar(value) if isinstance(value, float) else value

    with np.errstate(over="ignore"):
        return convert(measure)

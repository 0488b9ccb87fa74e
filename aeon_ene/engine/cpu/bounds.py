"""Cheap matrices that steer a search: lower bounds that rule pairs out, and guesses that rank."""

from typing import Any

import numpy as np

from aeon_ene.engine.cpu.lockstep import sums
from aeon_ene.engine.data.collection import Collection
from aeon_ene.engine.data.margins import rounding
from aeon_ene.engine.data.tiles import Job, Tile
from aeon_ene.engine.jit.compiling import kernel
from aeon_ene.measures.lockstep import Keogh, Squared

_SKETCH_LENGTH = 32


@kernel
def _envelop(source: Any, cases: Any, radius: int, low: Any, high: Any, target: Any) -> None:
    """Sliding extremes by doubling: each pass joins two windows, and vectorises."""
    channels = source.channels
    size, pad = source.lengths[0] * channels, radius * channels
    for k in range(len(cases)):
        values = source.values[source.starts[cases[k]] :]
        for e in range(size):
            low[pad + e] = high[pad + e] = values[e]
        for e in range(pad):
            low[e] = low[pad + size + e] = np.inf
            high[e] = high[pad + size + e] = -np.inf
        covered = 1
        while covered < 2 * radius + 1:
            step = min(covered, 2 * radius + 1 - covered)
            covered += step
            later_low, later_high = low[step * channels :], high[step * channels :]
            for e in range(size + 2 * pad - (covered - 1) * channels):
                low[e], high[e] = min(low[e], later_low[e]), max(high[e], later_high[e])
        for c in range(channels):  # every path has both corners
            for e in c, size - 1 - c:
                low[e] = high[e] = values[e]
        envelope = target.values[target.starts[k] :]
        for e in range(size):
            envelope[2 * e], envelope[2 * e + 1] = low[e], high[e]


def _keogh(
    measure: Keogh, x: Collection, rows: Any, y: Collection, columns: Any, radius: int, halt: Any
) -> np.ndarray:
    dtype = x.values.dtype
    envelopes = Collection(x.lengths[rows], 2 * x.channels, dtype)
    low, high = np.empty((2, (x.longest + 2 * radius) * x.channels), dtype)
    _envelop(x.store, rows, radius, low, high, envelopes.store)
    return sums(measure, envelopes, np.arange(len(rows)), y, columns, halt)


def lower_bounds(job: Job, tile: Tile, dtype: Any, halt: np.ndarray) -> np.ndarray | None:
    """LB_Keogh, never above the distance as computed in `dtype`; None where it does not apply."""
    length, least = job.x.longest, job.metric.measure.least_cost(job.x.longest)
    if least is None or job.ragged or length != job.y.longest:
        return None
    x, y, radius = job.x.cast(dtype), job.y.cast(dtype), job.band_size[1]
    measure = Keogh(least[0], least[1] * (1 - 2 * rounding(job, dtype)))
    bounds = _keogh(measure, x, tile.rows, y, tile.columns, radius, halt)
    if tile.diagonal:
        return np.maximum(bounds, bounds.T)
    if len(tile.rows) >= 32:  # enough to repay the envelopes of the references
        np.maximum(bounds, _keogh(measure, y, tile.columns, x, tile.rows, radius, halt).T, bounds)
    return bounds


def guesses(job: Job, tile: Tile, dtype: Any, halt: np.ndarray) -> np.ndarray:
    """Squared distances between short sketches of the series."""
    length = min(_SKETCH_LENGTH, job.y.longest)
    x, y = (side.sketch(length).cast(dtype) for side in (job.x, job.y))
    return sums(Squared(), x, tile.rows, y, tile.columns, halt, tile.diagonal)

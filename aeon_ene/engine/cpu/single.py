"""The distance of one pair of a caller's float64 arrays, or NaN if a value is unusable."""

import math
from typing import NamedTuple

import numpy as np

from aeon_ene.engine.cpu.diagonals import ByParity, sweep_diagonals
from aeon_ene.engine.jit.access import Channels, Planar, Sloped, Stored, read, sample
from aeon_ene.engine.jit.compiling import compiled, kernel, routine
from aeon_ene.engine.jit.tracing import ONE, TWO, unrolled
from aeon_ene.engine.kernels.plain import entropy_pair, lockstep_pair, plain, usable
from aeon_ene.engine.kernels.sweep import Pair, finish, stored_table, sweep
from aeon_ene.measures.lockstep import Lockstep
from aeon_ene.measures.recurrence import Recurrence

_HEIGHT = unrolled(6)
_PADDING = 20  # for the sample before the first, and a vector that starts at the last


class Sizes(NamedTuple):
    """The pair has `parts` matrices of n × m cells, each of `channels` channels."""

    n: int
    m: int
    channels: int
    parts: int
    derivative: bool


@kernel
def lockstep_distance(measure: Lockstep, x: np.ndarray, y: np.ndarray) -> float:
    return lockstep_pair(measure, x, y)


@compiled
def entropy_distance(
    measure: Lockstep, n_bins: int, table: np.ndarray | None, x: np.ndarray, y: np.ndarray
) -> float:
    return entropy_pair(measure, n_bins, x, y, table, np.empty(4 * n_bins, np.int64))


@routine
def _lay_out(series: np.ndarray, sizes: Sizes, first: int, length: int, target: Planar) -> None:
    """Copy the channels of one matrix, from `first` on."""
    source = plain(series)
    for c in range(sizes.channels):
        for t in range(length):
            place = target.start + t * target.step + c * target.pitch
            if sizes.derivative:
                target.values[place] = sample(Sloped(source, sizes.channels), t, first + c)
            else:
                target.values[place] = sample(source, t, first + c)


@routine
def _last_cell(
    measure: Recurrence, pair: Pair, wide: ByParity | None, cells: np.ndarray, halt: np.ndarray
) -> float:
    if wide is None:
        sweep(measure, pair, pair.n, pair.m, _HEIGHT, math.inf, halt)
        return read(pair.row, pair.m - 1)
    return sweep_diagonals(measure, pair, wide.table, cells, halt)


@compiled
def elastic_distance(
    measure: Recurrence,
    points: Channels,
    sizes: Sizes,
    band: np.ndarray,
    table: np.ndarray | None,
    wide: ByParity | None,
    halt: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
) -> float:
    """By strips of rows if `wide` is None, and otherwise by anti-diagonals."""
    if not (usable(x) and usable(y)):
        return math.nan
    n, m, channels = sizes.n, sizes.m, sizes.channels
    pitch = max(n, m) + _PADDING
    scratch = np.zeros((2 * channels + 3) * pitch)
    xs = Planar(scratch, 1, 1, pitch, points)
    ys = Planar(scratch, channels * pitch + m, -1, pitch, points)
    cells, total = scratch[2 * channels * pitch :], 0.0
    pair = Pair(xs, ys, n, m, Stored(band, 0, TWO), stored_table(table, 0), Stored(cells, 1, ONE))
    for part in range(sizes.parts):
        _lay_out(x, sizes, part, n, xs)
        _lay_out(y, sizes, part, m, ys)
        total += finish(measure, pair, _last_cell(measure, pair, wide, cells, halt), math.inf)
    return total

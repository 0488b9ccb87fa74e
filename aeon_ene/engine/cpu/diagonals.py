"""One wide pair, with a run of each anti-diagonal in the lanes.

The cells of an anti-diagonal do not depend on each other. With x stored forwards and y
backwards, each operand of a run of them is one vector load.
"""

from typing import NamedTuple

import numpy as np

from aeon_ene.engine.jit.access import Channels, Planar, point, sample
from aeon_ene.engine.jit.compiling import routine
from aeon_ene.engine.jit.host import VECTOR_BYTES
from aeon_ene.engine.jit.symbols import Index, Memory, Symbol, fold
from aeon_ene.engine.jit.tracing import traced
from aeon_ene.engine.kernels.layout import OVERREAD
from aeon_ene.engine.kernels.sweep import Pair, borders
from aeon_ene.measures.recurrence import Recurrence, Site

_LANES = VECTOR_BYTES // 8


class _Run(NamedTuple):
    """A `Planar` series, read a vector at a time."""

    series: Planar
    channels: Channels

    def load(self, time: Index, channel: Index = 0) -> Symbol:
        return self.series.load(time, channel, _LANES)


class ByParity(NamedTuple):
    """Along an anti-diagonal i − j goes up in twos, so even and odd offsets get a row each."""

    table: np.ndarray | None


def by_parity(table: np.ndarray | None, n: int, m: int) -> ByParity:
    if table is None:
        return ByParity(None)
    offsets = np.arange(2 * ((n + m) // 2 + OVERREAD)) - (m - 1)
    entries = table[np.minimum(abs(offsets), len(table) - 1)]
    return ByParity(np.ascontiguousarray(entries.reshape(-1, 2).T))


@traced
def _fill(
    measure: Recurrence,
    pair: Pair,
    table: Memory | None,
    k: Symbol,
    first: Symbol,
    last: Symbol,
    cells: Memory,
    starts: tuple[Symbol, Symbol, Symbol],
) -> None:
    """Rows [first, last) of anti-diagonal k, and some garbage after them."""
    older, old, new = starts
    assert isinstance(pair.x, Planar) and isinstance(pair.y, Planar)
    x, y = _Run(pair.x, pair.x.channels), _Run(pair.y, pair.y.channels)
    offset = pair.m - 1 - k + 2 * first
    table_row, table_start = offset & 1, offset / 2 - first

    def run(block: Symbol, _: object) -> list[Symbol]:
        i = first + block * _LANES
        by_offset = table and table.load((table_row, table_start + i), _LANES)
        at = Site(point(x, i), point(y, k - i), point(x, i - 1), point(y, k - i - 1), by_offset)
        before = (cells.load(place, _LANES) for place in (older + i - 1, old + i - 1, old + i))
        cells.store(new + i, measure.cell(at, *before))
        return []

    fold(0, (last - first + _LANES - 1) / _LANES, [], run)


@routine
def sweep_diagonals(
    measure: Recurrence, pair: Pair, table: np.ndarray | None, cells: np.ndarray, halt: np.ndarray
) -> float:
    """The last cell. `cells` holds three anti-diagonals, each indexed by row from −1 on."""
    origin, side, top, outside = borders(measure, pair)
    pitch = len(cells) // 3
    older, old, new = 1, pitch + 1, 2 * pitch + 1
    cells[older - 1], cells[old - 1], cells[old] = origin, top, side
    first = last = 0
    for k in range(pair.n + pair.m - 1):
        if halt[0]:
            break
        while last < pair.n and last + sample(pair.band, last, 0) <= k:
            last += 1
        while first < last and first + min(sample(pair.band, first, 1), pair.m) <= k:
            first += 1
        _fill(measure, pair, table, k, first, last, cells, (older, old, new))
        cells[new + first - 1] = top if first == 0 else outside
        cells[new + last] = side if last == k + 1 else outside
        older, old, new = old, new, older
    return cells[old + pair.n - 1] if first < last == pair.n else outside

"""Cases of one length against one centre, with a case in each lane of the usual sweep.

For paths, the sweep leaves two bits for each cell and lane, which say where the cell came from.
"""

from itertools import product
from math import inf
from typing import NamedTuple

import numpy as np

from aeon_ene.engine.cpu.packing import load_lanes, store_lanes
from aeon_ene.engine.cpu.paths import PathPlan, aligned_empty, weave_series
from aeon_ene.engine.cpu.weaving import LANES
from aeon_ene.engine.jit.access import Channels, Packed, Planar, Stored, read
from aeon_ene.engine.jit.compiling import compiled, routine
from aeon_ene.engine.jit.host import STRIP_ROWS
from aeon_ene.engine.jit.symbols import Index, Memory, Symbol
from aeon_ene.engine.jit.tracing import ONE, TWO, Array, Value, traced, unrolled
from aeon_ene.engine.kernels.layout import OVERREAD, Layout
from aeon_ene.engine.kernels.sweep import Front, Pair, finish, sweep
from aeon_ene.measures.algebra import minimum
from aeon_ene.measures.recurrence import Recurrence

_HEIGHT = unrolled(STRIP_ROWS)
_GROUPS = LANES // 8  # of lanes, whose turns share 16 bits
_DIAGONAL, _UP = 1, 1 << 8  # the bits of a group's first lane


class _InLanes(NamedTuple):
    """A series in each lane."""

    series: Planar

    @property
    def channels(self) -> Channels:
        return self.series.channels

    def load(self, time: Index, channel: Index = 0) -> Symbol:
        return self.series.load(time, channel, LANES)


class WatchedRow:
    """The base of a named tuple that serves a sweep as its `row`, and also has a `record`."""

    row: Value

    @property
    def channels(self) -> Channels:
        return self.row.channels

    def load(self, time: Index, channel: Index = 0) -> Symbol:
        return self.row.load(time)

    def store(self, time: Index, value: Symbol, channel: Index = 0) -> None:
        self.row.store(time, value)


class _RecordingRow(
    WatchedRow, NamedTuple("_RecordingRow", [("row", Packed), ("turns", Array), ("pitch", Value)])
):
    """It notes the turn of each cell: which predecessors are least.

    Cell (i, j) has the *place* ``i * pitch + j``, and two bytes there for each group of lanes.
    """

    def record(self, top: Symbol, j: Symbol, before: Front, after: Front) -> None:
        for r in range(len(after) - 1):
            diagonal, up, left = before[r], after[r], before[r + 1]
            least, place = minimum(diagonal, left, up), (top + r) * self.pitch + j
            for group, (byte, before_it) in product(range(_GROUPS), enumerate((diagonal, up))):
                lanes = range(8 * group, 8 * group + 8)
                is_least = before_it.shuffle(before_it, lanes) <= least.shuffle(least, lanes)
                self.turns.store(2 * (place * _GROUPS + group) + byte, is_least.bits())


@traced
def table_of(measure: Recurrence, tables: Memory) -> Stored | None:
    return Stored(tables, tables.size.like(0), (tables.size,)) if measure.table else None


@compiled
def _pair_for(plan: PathPlan) -> tuple[Pair, Planar]:
    """The centre laid out with room for a row, and the place for a block of cases."""
    n, m, channels = plan.x.lengths[0], plan.y.lengths[0], plan.x.layout.channels
    pitch = (max(n, m) + OVERREAD) * LANES
    room = aligned_empty((2 * channels + 1) * pitch)
    room[:] = 0
    x = Planar(room, pitch + LANES, LANES, pitch, plan.points)
    y = Planar(room, (channels + 1) * pitch + 1, 1, pitch, plan.points)
    weave_series(plan.y, np.int64(0), plan.parts, plan.derivative, y)
    band, table = Stored(plan.shapes.bands, 0, TWO), table_of(plan.measure, plan.shapes.tables)
    return Pair(_InLanes(x), y, n, m, band, table, Packed(room, ONE)), x


@compiled
def distances_in_lanes(
    plan: PathPlan, first: int, last: int, cutoffs: np.ndarray, halt: np.ndarray
) -> np.ndarray:
    """The distances of the pairs [first, last). One above its cutoff may come back as infinity."""
    (pair, lanes), limits = _pair_for(plan), np.empty(LANES)
    distances = np.full(last - first + LANES, inf)
    for block in range(first, last, LANES):
        weave_series(plan.x, block, plan.parts, plan.derivative, lanes)
        for lane in range(LANES):
            limits[lane] = cutoffs[min(block + lane, len(cutoffs) - 1)]
        cutoff = load_lanes(limits, 0, limits)
        if sweep(plan.measure, pair, pair.n, pair.m, _HEIGHT, cutoff, halt):
            corner = read(pair.row, pair.m - 1)
            store_lanes(distances, block - first, finish(plan.measure, pair, corner, cutoff))
    return distances[: last - first]


@routine
def _walk(turns: np.ndarray, moves: np.ndarray, n: int, m: int, trail: np.ndarray) -> int:
    """Fill a column of `trail` with the places of each lane's path, from its last cell on.

    The lanes take turns, since each step waits for the last, and one that arrives early stays at
    place 0. Returns the rows before all have arrived.
    """
    pitch = moves[_UP]
    for group in range(_GROUPS):  # along the first row or column there is no choice
        for j in range(m):
            turns[j * _GROUPS + group] = 0
        for i in range(1, n):
            turns[i * pitch * _GROUPS + group] = 255 * _UP
    steps, moving = 0, (n - 1) * pitch + m - 1
    for lane in range(LANES):
        trail[0, lane] = moving
    while moving:
        moving = 0
        for lane in range(LANES):
            place = trail[np.uint64(steps), lane]
            turn = turns[np.uint64(place * _GROUPS + lane // 8)] >> lane % 8
            place = max(place - moves[np.uint64(turn & (_DIAGONAL | _UP))], 0)
            trail[np.uint64(steps + 1), lane] = place
            moving |= place
        steps += 1
    return steps


@routine
def _add_up(
    trail: np.ndarray,
    steps: int,
    shift: int,
    cases: Layout,
    starts: np.ndarray,
    weights: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add each lane's weighted samples and their weight to its sums, in the order of its path."""
    channels, values, last = cases.channels, cases.values, np.uint64(cases.channels)
    for c in range(channels):
        for step in range(steps, -1, -1):
            for lane in range(LANES):
                place = trail[np.uint64(step), lane]
                i, j = place >> shift, np.uint64(place & (1 << shift) - 1)
                weight = weights[lane] * ((place > 0) | (step == steps))
                sums[lane, c, j] += values[np.uint64(starts[lane] + i * channels + c)] * weight
                if c == 0:
                    sums[lane, last, j] += weight


@compiled
def sums_in_lanes(
    plan: PathPlan, first: int, last: int, weights: np.ndarray, halt: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """What `woven_sums` returns, for a measure with one matrix that paths read as it stands."""
    (plain, lanes), cases, count = _pair_for(plan), plan.x.layout, last - first
    n, m, shift = plain.n, plain.m, 0
    while 1 << shift < m:
        shift += 1
    pitch, moves = 1 << shift, np.ones(_DIAGONAL + _UP + 1, np.int64)
    moves[_UP], moves[_DIAGONAL], moves[_DIAGONAL + _UP] = pitch, pitch + 1, pitch + 1
    turns = np.empty((n + STRIP_ROWS) * pitch * _GROUPS, np.uint16)
    row = _RecordingRow(plain.row, turns.view(np.uint8), pitch)
    pair = Pair(plain.x, plain.y, n, m, plain.band, plain.table, row)
    distances, trail = np.full(count + LANES, inf), np.empty((n + m, LANES), np.int64)
    sums = np.zeros((count + LANES, cases.channels + 1, plan.y.layout.lengths[0]))
    starts, shares = np.empty(LANES, np.int64), np.empty(LANES)
    never = load_lanes(distances, 0, distances)
    for block in range(first, last, LANES):
        weave_series(plan.x, block, plan.parts, plan.derivative, lanes)
        if not sweep(plan.measure, pair, n, m, _HEIGHT, never, halt):
            break
        corner = read(pair.row, m - 1)
        store_lanes(distances, block - first, finish(plan.measure, pair, corner, never))
        for lane in range(LANES):
            p = min(block + lane, last - 1)
            starts[lane], shares[lane] = cases.starts[plan.x.cases[p]], weights[p]
        steps = _walk(turns, moves, n, m, trail)
        _add_up(trail, steps, shift, cases, starts, shares, sums[block - first :])
    return distances[:count], sums[:count]

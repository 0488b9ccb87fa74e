"""The dynamic programme of every elastic measure, for one pair or for a pair in each lane.

The matrix is swept in strips of a few rows. A strip moves right one column at a time, with its
last column (the *front*) in registers; only its bottom row goes to memory, for the next strip.
CPU lanes, single pairs and CUDA threads all run `sweep`, and differ only in the accessors.

A cell above the cutoff is *dead*: no path through it can end at or below the cutoff, so any
other dead value may stand in for it. The sweep skips columns that are dead in every lane.
"""

from collections.abc import Sequence
from functools import partial, reduce
from math import inf
from typing import NamedTuple

import numpy as np

from aeon_ene.engine.jit.access import Series, Stored, Writable, point, read, write
from aeon_ene.engine.jit.channels import SharedLoop, SharedPoint
from aeon_ene.engine.jit.compiling import routine
from aeon_ene.engine.jit.symbols import Memory, Symbol, align_stack, choose, fold, set_aside
from aeon_ene.engine.jit.tracing import Unrolled, Value, traced
from aeon_ene.measures.algebra import Point, maximum, minimum, where
from aeon_ene.measures.recurrence import Recurrence, Site

_EXTENSION = 6  # columns that a strip goes on for before it asks again whether it is alive

Front = Sequence[Symbol]  # the cell above a strip, then a cell for each of its rows


class Pair(NamedTuple):
    """Accessors for everything that one matrix, or one matrix in each lane, needs."""

    x: Series
    y: Series
    n: Value  # the length of x, which runs down the rows
    m: Value
    band: Series  # for each row, channel 0 is its first column and channel 1 is one past its last
    table: Series | None  # the measure's
    row: Writable  # scratch for one matrix row, from column −1 on


class Strip(NamedTuple):
    """The rows from `top` on; `samples` starts one row earlier."""

    top: Symbol
    samples: tuple[Point, ...]
    bounds: tuple[tuple[Symbol, ...], ...]


@traced
def stored_table(tables: Memory | None, start: Symbol) -> Stored | None:
    """The accessor of the table that begins at `start`, if the measure has tables."""
    return Stored(tables, start, (start,)) if tables else None  # a GPU gets () for None


@traced
def load_strip(pair: Pair, top: Symbol, height: Unrolled) -> Strip:
    """Rows past the end of x get the bounds [0, −1)."""
    rows = [top + r for r in range(len(height))]
    samples = tuple(point(pair.x, i) for i in [top - 1, *rows])
    bounds = tuple(
        tuple(where(i < pair.n, pair.band.load(i, side), -side) for side in (0, 1)) for i in rows
    )
    return Strip(top, samples, bounds)


@traced
def reach(strip: Strip) -> tuple[Symbol, ...]:
    """The columns [a, d) that some row of some lane has, and [b, c) that all have."""
    starts, stops = zip(*strip.bounds, strict=True)
    extremes = (minimum, starts), (maximum, starts), (minimum, stops), (maximum, stops)
    return tuple(pick(*values).across_lanes(pick).index() for pick, values in extremes)


def _blank(measure: Recurrence, stop: Symbol, above: Symbol) -> Symbol:
    """What a cell outside the band holds."""
    if stop.lanes and measure.outside is inf:  # one instruction for each column, and not three
        return maximum(above, where(stop < 0, above.like(-inf), inf))
    return where(stop < 0, above, measure.outside)


def _within(j: Symbol, start: Symbol, stop: Symbol) -> Symbol:
    column = start.like(j)
    if not start.lanes:
        return (start <= column) & (column < stop)
    # Comparisons would compete with the cells' minima for a port, and a blend reads only the sign.
    return (~(column - start).sign_bits() & (column - stop).sign_bits()) < 0


@traced
def next_front(
    measure: Recurrence,
    pair: Pair,
    strip: Strip,
    j: Symbol,
    up: Symbol,
    front: Front,
    edge: Symbol | None,
) -> tuple[Symbol, ...]:
    """The front at column j: the cell above the strip, then a cell for each row.

    Unless `edge` is None, cells are checked against the band, and rows past the end of x
    hand down the row above them.
    """
    xs = strip.samples
    ys: tuple[Point, ...] = point(pair.y, j - 1), point(pair.y, j)

    def cell(r: int, above: Symbol) -> Symbol:
        by_offset = pair.table and pair.table.load(abs(strip.top + r - j))
        at = Site(x=xs[r + 1], y=ys[1], x_before=xs[r], y_before=ys[0], by_offset=by_offset)
        return measure.cell(at, front[r], above, front[r + 1])

    if isinstance(pair.x.channels, Symbol):
        loop = SharedLoop(pair.x.channels)
        xs, ys = (tuple(SharedPoint(each, loop) for each in side) for side in (xs, ys))
        for r in range(len(strip.bounds)):
            cell(r, up)
        up, *front = set_aside([up, *front], loop.run)
    cells = [up]
    for r, (start, stop) in enumerate(strip.bounds):
        if edge is None:
            cells.append(cell(r, cells[r]))
        else:
            blank = _blank(measure, stop, cells[r])
            cells.append(choose(_within(j, start, stop), partial(cell, r, cells[r]), blank))
    return tuple(cells)


@traced
def _advance(
    measure: Recurrence,
    pair: Pair,
    strip: Strip,
    start: Symbol,
    stop: Symbol,
    front: Front,
    edge: Symbol | None,
) -> tuple[Symbol, ...]:
    def following(j: Symbol, up: Symbol, front: Front) -> tuple[Symbol, ...]:
        return next_front.inline(measure, pair, strip, j, up, front, edge)

    def column(j: Symbol, front: Front) -> tuple[Symbol, ...]:
        before, front = front, following(j, pair.row.load(j), front)
        pair.row.store(j, front[-1])
        if hasattr(pair.row, "record"):  # a row can note where each cell came from, for a path
            pair.row.record(strip.top, j, before, front)
        return front

    # A row in slow memory can take over most of the columns, to load them ahead of their use.
    if edge is None and hasattr(pair.row, "fill_ahead"):
        start, front = pair.row.fill_ahead(following, start, stop, front)
    return fold(start, stop, front, column)


@traced
def borders(measure: Recurrence, pair: Pair) -> tuple[Symbol, ...]:
    """The values of the origin, the border column, the border row and cells outside the band."""
    origin = pair.row.load(-1).like(0)
    align_stack(origin)
    outside = origin.like(measure.outside)

    def border(series: Series, length: Symbol) -> Symbol:
        def add(t: Symbol, total: Sequence[Symbol]) -> list[Symbol]:
            return [total[0] + where(t < length, measure.gap(point(series, t)), 0)]

        return fold(0, length.across_lanes(maximum), [origin], add)[0] if measure.gap else outside

    return origin, border(pair.x, pair.n), border(pair.y, pair.m), outside


@traced
def first_front(corner: Symbol, beside: Symbol, height: Unrolled) -> tuple[Symbol, ...]:
    return corner, *[beside] * len(height)


@traced
def _alive(cells: tuple[Symbol, ...], cutoff: Symbol) -> Symbol:
    return (reduce(minimum, cells) <= cutoff).any()


def _last_point(series: Series, length: Symbol) -> Point:
    if not length.lanes:
        return point(series, length - 1)

    def later(t: Symbol, held: Sequence[Symbol]) -> list[Symbol]:
        return [where(t < length, new, old) for new, old in zip(point(series, t), held)]

    return fold(1, length.across_lanes(maximum), point(series, 0), later)


@traced
def finish(measure: Recurrence, pair: Pair, corner: Symbol, cutoff: Symbol) -> Symbol:
    """The distance from the last cell, or infinity if that cell is dead."""
    if measure.closing:
        corner += measure.closing(_last_point(pair.x, pair.n), _last_point(pair.y, pair.m))
    shorter = corner.like(minimum(pair.n, pair.m))
    return where(corner <= cutoff, measure.finish(corner, shorter), inf)


@routine
def sweep(
    measure: Recurrence,
    pair: Pair,
    rows: int,
    columns: int,
    height: Unrolled,
    cutoff: Value,
    halt: np.ndarray | None,
) -> bool:
    """Leave the last matrix row in ``pair.row``; return False if every lane died first.

    `rows` and `columns` are the greatest lengths in any lane. Another thread can end the
    sweep by setting ``halt[0]``.
    """
    row = pair.row
    origin, side, top, outside = borders(measure, pair)
    end = min(reach(load_strip(pair, 0, height))[3], columns)
    write(row, -1, origin)
    for j in range(columns):
        write(row, j, top if j < end else outside)
    start, live = 0, end
    for i in range(0, rows, len(height)):
        while live >= start and not _alive((read(row, live - 1),), cutoff):
            live -= 1
        if live < start or (halt is not None and halt[0]):
            return False
        if not _alive((read(row, start - 1),), cutoff):
            while not _alive((read(row, start),), cutoff):
                start += 1

        strip = load_strip(pair, i, height)
        first, inner_first, inner_last, last = reach(strip)
        start, end = max(start, first), min(max(end, last), columns)
        beside = side if start == 0 else outside
        front = first_front(read(row, start - 1), beside, height)
        write(row, start - 1, beside)

        j, limit = start, min(max(live, start) + len(height), end)
        while j < limit:
            if inner_first <= j < inner_last:
                stop = min(inner_last, limit)
                front = _advance(measure, pair, strip, j, stop, front, None)
            else:
                stop = min(inner_first, limit) if j < inner_first else limit
                front = _advance(measure, pair, strip, j, stop, front, True)
            j = stop
            if j == limit and _alive(front, cutoff):
                limit = min(limit + _EXTENSION, end)
        live = j
    return True

"""The dynamic programme of every elastic measure, for one pair or for a pair in each lane.

The matrix is swept in strips of a few rows. A strip moves right one column at a time, with its
last column (the *front*) in registers; only its bottom row goes to memory, for the next strip.
CPU lanes, single pairs and CUDA threads all run `sweep`, and differ only in the accessors.

A cell above the cutoff is *dead*: no path through it can end at or below the cutoff, so any
other dead value may stand in for it. The sweep skips columns that are dead in every lane.
"""

from functools import reduce
from math import inf
from typing import Any, NamedTuple

from aeon_ene.engine.jit.access import Stored, point, read, write
from aeon_ene.engine.jit.compiling import routine
from aeon_ene.engine.jit.symbols import Symbol, choose, fold
from aeon_ene.engine.jit.tracing import traced
from aeon_ene.measures.algebra import maximum, minimum, where
from aeon_ene.measures.recurrence import Site

READ_AHEAD = 2  # entries past the end of `Pair.row` that a GPU thread may load
_EXTENSION = 6  # columns that a strip goes on for before it asks again whether it is alive


class Pair(NamedTuple):
    """Accessors for everything that one matrix, or one matrix in each lane, needs."""

    x: Any
    y: Any
    n: Any  # the length of x, which runs down the rows
    m: Any
    band: Any  # for each row, channel 0 is its first column and channel 1 is one past its last
    table: Any  # the measure's table, or None
    row: Any  # scratch for one matrix row, from column −1 on


class Strip(NamedTuple):
    """The rows from `top` on; `samples` starts one row earlier."""

    top: Any
    samples: Any
    bounds: Any


@traced
def stored_table(tables: Any, start: Symbol) -> Stored | None:
    """The accessor of the table that begins at `start`, if the measure has tables."""
    return Stored(tables, start, (start,)) if tables else None  # a GPU gets () for None


@traced
def load_strip(pair: Pair, top: Symbol, height: tuple[Any, ...]) -> Strip:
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


@traced
def next_front(
    measure: Any, pair: Pair, strip: Strip, j: Symbol, up: Symbol, front: Any, edge: Any
) -> tuple[Symbol, ...]:
    """The front at column j: the cell above the strip, then a cell for each row.

    Unless `edge` is None, cells are checked against the band, and rows past the end of x
    hand down the row above them.
    """
    y, y_before = point(pair.y, j), point(pair.y, j - 1)
    cells = [up]
    for r, (start, stop) in enumerate(strip.bounds):

        def cell(r: int = r) -> Symbol:
            by_offset = pair.table and pair.table.load(abs(strip.top + r - j))
            at = Site(strip.samples[r + 1], y, strip.samples[r], y_before, by_offset)
            return measure.cell(at, front[r], cells[r], front[r + 1])

        if edge is None:
            cells.append(cell())
        else:
            blank, column = where(stop < 0, cells[r], measure.outside), start.like(j)
            cells.append(choose((start <= column) & (column < stop), cell, blank))
    return tuple(cells)


@traced
def _advance(
    measure: Any, pair: Pair, strip: Strip, start: Symbol, stop: Symbol, front: Any, edge: Any
) -> tuple[Symbol, ...]:
    def column(j: Symbol, up: Symbol, front: Any) -> tuple[Symbol, ...]:
        front = next_front.inline(measure, pair, strip, j, up, front, edge)
        pair.row.store(j, front[-1])
        return front

    def two_columns(turn: Symbol, state: Any) -> list[Symbol]:
        j, (up, next_up, *front) = start + 2 * turn, state
        ahead = pair.row.load(j + 2), pair.row.load(j + 3)
        return [*ahead, *column(j + 1, next_up, column(j, up, front))]

    # Two columns a turn save copying the front's registers. The row is in device memory, whose
    # latency the few resident warps cannot hide, so it is read a turn ahead.
    if edge is None and start.on_gpu:
        turns, ahead = (stop - start) / 2, (pair.row.load(start), pair.row.load(start + 1))
        front = fold(0, turns, [*ahead, *front], two_columns)[READ_AHEAD:]
        start += 2 * turns
    return fold(start, stop, front, lambda j, front: column(j, pair.row.load(j), front))


@traced
def borders(measure: Any, pair: Pair) -> tuple[Symbol, ...]:
    """The values of the origin, the border column, the border row and cells outside the band."""
    origin = pair.row.load(-1).like(0)
    outside = origin.like(measure.outside)

    def border(series: Any, length: Symbol) -> Symbol:
        def add(t: Symbol, total: Any) -> list[Symbol]:
            return [total[0] + where(t < length, measure.gap(point(series, t)), 0)]

        return fold(0, length.across_lanes(maximum), [origin], add)[0] if measure.gap else outside

    return origin, border(pair.x, pair.n), border(pair.y, pair.m), outside


@traced
def first_front(corner: Symbol, beside: Symbol, height: tuple[Any, ...]) -> tuple[Symbol, ...]:
    return corner, *[beside] * len(height)


@traced
def _alive(cells: tuple[Symbol, ...], cutoff: Symbol) -> Symbol:
    return (reduce(minimum, cells) <= cutoff).any()


def _last_point(series: Any, length: Symbol) -> Any:
    if not length.lanes:
        return point(series, length - 1)

    def later(t: Symbol, held: Any) -> list[Symbol]:
        return [where(t < length, new, old) for new, old in zip(point(series, t), held)]

    return fold(1, length.across_lanes(maximum), point(series, 0), later)


@traced
def finish(measure: Any, pair: Pair, corner: Symbol, cutoff: Symbol) -> Symbol:
    """The distance from the last cell, or infinity if that cell is dead."""
    if measure.closing:
        corner += measure.closing(_last_point(pair.x, pair.n), _last_point(pair.y, pair.m))
    return where(corner <= cutoff, measure.finish(corner, minimum(pair.n, pair.m)), inf)


@routine
def sweep(
    measure: Any, pair: Pair, rows: int, columns: int, height: Any, cutoff: Any, halt: Any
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

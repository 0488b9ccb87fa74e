"""The matrices of several pairs of one shape, filled together an anti-diagonal at a time.

The pairs are *woven*: entry (i, lane) of a series or of an anti-diagonal lies at
``i * width + lane``, and y runs backwards. Each operand of a cell is then one vector load for any
width, so the lanes hold many short pairs, or a run of the anti-diagonal of one long pair.

Anti-diagonal k holds the cells with i + j = k, and has entry k + 2 in the arrays that describe it.
"""

from math import inf
from typing import NamedTuple

from aeon_ene.engine.jit.access import Channels, Planar, Stored, point
from aeon_ene.engine.jit.host import VECTOR_BYTES
from aeon_ene.engine.jit.symbols import Index, Symbol, fold
from aeon_ene.engine.jit.tracing import Array, Value, traced
from aeon_ene.engine.kernels.sweep import Pair, borders, finish
from aeon_ene.measures.algebra import minimum, where
from aeon_ene.measures.recurrence import Recurrence, Site

LANES = VECTOR_BYTES // 8
EDGES = ORIGIN, SIDE, TOP, OUTSIDE = 0, 1, 2, 3  # in the order of `borders`


class Weave(NamedTuple):
    """Woven pairs of n × m cells each."""

    x: Planar
    y: Planar
    n: Value
    m: Value
    parts: Value  # adjacent lanes that make up one pair, if each channel has its own matrix
    width: Value
    table: Array  # the measure's table by i − j + m − 1: a row for even entries, and one for odd
    edges: Array  # the values of `EDGES`, a row for each
    cells: Array
    bases: Array  # for each anti-diagonal, where in `cells` its row 0 would lie


class Step(NamedTuple):
    """The cell (i, j) that comes before another."""

    i: Symbol
    j: Symbol
    listed: Symbol  # 1 if that other one belongs in the path, or else 0


class _Shifted(NamedTuple):
    """A woven series from `shift` elements on, read as one number or as `lanes` of them."""

    series: Planar
    shift: Symbol
    lanes: int | None

    @property
    def channels(self) -> Channels:
        return self.series.channels

    def load(self, time: Index, channel: Index = 0) -> Symbol:
        moved = self.series._replace(start=self.series.start + self.shift)
        return moved.load(time, channel, self.lanes)


def _pair(weave: Weave, shift: Symbol, lanes: int | None = None) -> Pair:
    x, y = _Shifted(weave.x, shift, lanes), _Shifted(weave.y, shift, lanes)
    unused = Stored(weave.cells, 1, 1)  # as the band and the row; `borders` takes only its type
    return Pair(x, y, weave.n, weave.m, unused, None, unused)


def _place(weave: Weave, i: Symbol, k: Symbol) -> Symbol:
    return weave.bases.load(k + 2) + i * weave.width


@traced
def set_edges(measure: Recurrence, weave: Weave, lane: Symbol) -> None:
    for edge, value in zip(EDGES, borders.inline(measure, _pair(weave, lane)), strict=True):
        weave.edges.store((edge, lane), value)


@traced
def fill(measure: Recurrence, weave: Weave, k: Symbol, first: Symbol, last: Symbol) -> None:
    """Rows [first, last) of anti-diagonal k, and the edge on either side of them.

    Each of the three stores whole vectors, and so may spoil what follows it.
    """
    cells, width = weave.cells, weave.width

    def write_edge(edge: Symbol, i: Symbol) -> None:
        start = _place(weave, i, k)

        def vector(turn: Symbol, _: object) -> list[Symbol]:
            cells.store(start + turn * LANES, weave.edges.load((edge, turn * LANES), LANES))
            return []

        vector(width.like(0), None)
        with width.builder.if_then((width > LANES).value, likely=False):
            fold(1, (width + LANES - 1) / LANES, [], vector)

    new, left = _place(weave, first, k), _place(weave, first, (k - 1).maximum(-2))
    diagonal = _place(weave, first - 1, (k - 2).maximum(-2))
    offset = weave.m - 1 + 2 * first - k

    def run(turn: Symbol, _: object) -> list[Symbol]:
        shift, j = turn * LANES, k - first
        x, y = _pair(weave, shift, LANES)[:2]
        by_offset = None
        if measure.table:
            by_offset = weave.table.load((offset & 1, offset / 2 * width + shift), LANES)
        at = Site(point(x, first), point(y, j), point(x, first - 1), point(y, j - 1), by_offset)
        before = (cells.load(start + shift, LANES) for start in (diagonal, left - width, left))
        cells.store(new + shift, measure.cell(at, *before))
        return []

    write_edge(where(k < -1, ORIGIN, where(first > 0, k.like(OUTSIDE), TOP)), first - 1)
    fold(0, ((last - first) * width + LANES - 1) / LANES, [], run)
    write_edge(where(last > k, k.like(SIDE), OUTSIDE), last)


def _entry(measure: Recurrence, weave: Weave, pair: Symbol, i: Symbol, j: Symbol) -> Symbol:
    """Entry (i, j) of a pair's matrix as it is usually defined: closed, and summed over parts."""
    place, first = _place(weave, i, i + j), pair * weave.parts

    def part(lane: Symbol) -> Symbol:
        value = weave.cells.load(place + lane)
        if not measure.closing:
            return value
        x, y = _pair(weave, lane)[:2]
        return value + measure.closing(point(x, i), point(y, j))

    if not measure.per_channel:
        return part(pair)
    rest = first + 1, first + weave.parts
    return fold(*rest, [part(first)], lambda lane, total: [total[0] + part(lane)])[0]


def _moved(i: Symbol, j: Symbol, diagonally: Symbol, upwards: Symbol) -> tuple[Symbol, Symbol]:
    """The cell one step back, which is to the left if neither condition holds."""
    return i - (diagonally | upwards), where(upwards, j - diagonally, j - 1)


def to_least(
    i: Symbol, j: Symbol, diagonal: Symbol, up: Symbol, left: Symbol
) -> tuple[Symbol, Symbol]:
    """The least predecessor of cell (i, j); on a tie the diagonal, and then the cell above."""
    least, inside = minimum(up, left), (i > 0) & (j > 0)  # along an edge there is no choice
    return _moved(i, j, inside & (diagonal <= least), where(inside, up <= least, i > 0))


@traced
def step_back(measure: Recurrence, weave: Weave, pair: Symbol, i: Symbol, j: Symbol) -> Step:
    """The step back from cell (i, j), by aeon's rules.

    A measure that counts matches lists only those, and between them takes the greater count, or
    else the left.
    """
    one = i.like(1)
    up, left = _entry(measure, weave, pair, i - 1, j), _entry(measure, weave, pair, i, j - 1)
    if measure.matches:
        x, y = _pair(weave, pair)[:2]
        match = measure.matches(point(x, i), point(y, j))
        return Step(*_moved(i, j, match, up > left), one.like(match))
    return Step(*to_least(i, j, _entry(measure, weave, pair, i - 1, j - 1), up, left), one)


@traced
def part_distance(measure: Recurrence, weave: Weave, lane: Symbol, in_band: Symbol) -> Symbol:
    """The distance in one lane, once its last anti-diagonal is filled."""
    place = _place(weave, weave.n - 1, weave.n + weave.m - 2) + lane
    corner = where(in_band, weave.cells.load(where(in_band, place, 0)), measure.outside)
    return finish.inline(measure, _pair(weave, lane), corner, corner.like(inf))

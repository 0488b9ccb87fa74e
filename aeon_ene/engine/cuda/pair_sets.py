"""The pairs of a launch as a kernel sees them: a whole tile under some settings, or a list."""

from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from aeon_ene.engine.data.forms import Layout
from aeon_ene.engine.jit.access import Stored
from aeon_ene.engine.jit.compiling import routine
from aeon_ene.engine.jit.symbols import Memory, Symbol
from aeon_ene.engine.jit.tracing import TWO, traced
from aeon_ene.engine.kernels.shapes import Shapes
from aeon_ene.engine.kernels.sweep import Pair, stored_table

LIST, RECTANGLE, TRIANGLE = range(3)


class Side(NamedTuple):
    series: Layout
    cases: Any
    keys: Any  # by length, from `shortest` on; a pair's shape is the sum of its two keys
    shortest: int


class PairSet(NamedTuple):
    """In a tile, consecutive pairs take consecutive queries and one reference."""

    form: int
    measure: Any
    parameters: Any  # for each setting, the floats that replace those of `measure`
    points: Any  # the channels, from `channel_count`
    x: Side
    y: Side
    shapes: Shapes  # those of a tile's settings follow each other
    cutoffs: Any  # one for each pair of a list, or one for all
    out: Any


class Place(NamedTuple):
    setting: int
    row: int  # in `x.cases`
    column: int


def floats_in(value: object) -> Iterator[np.floating]:
    """The parameters of a measure, in the order in which a kernel reads them."""
    if isinstance(value, tuple):
        for item in value:
            yield from floats_in(item)
    elif isinstance(value, np.floating):
        yield value


def triangle_size(side: int) -> int:
    """Columns c and side − 1 − c have side + 1 pairs on and above the diagonal between them."""
    return (side + 1) * ((side + 1) // 2)


_triangle_size = routine(triangle_size)


@traced
def measure_of(pairs: PairSet, setting: Symbol) -> tuple:
    parameters: Memory = pairs.parameters
    numbers = count()

    def filled(value: Any) -> Any:
        if isinstance(value, tuple):
            items = list(map(filled, value))
            return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
        is_float = isinstance(value, Symbol) and value.floating
        return parameters.load((setting, next(numbers))) if is_float else value

    return filled(pairs.measure)


@routine
def locate(pairs: PairSet, p: int) -> Place:
    height = len(pairs.x.cases)
    if pairs.form == LIST:
        return Place(0, p, p)
    if pairs.form == RECTANGLE:
        column, width = p // height, len(pairs.y.cases)
        return Place(column // width, p % height, column % width)
    setting, rest = p // _triangle_size(height), p % _triangle_size(height)
    row, column = rest % (height + 1), rest // (height + 1)
    if row <= column:
        return Place(setting, row, column)
    return Place(setting, row - column - 1, height - 1 - column)


@routine
def cutoff_of(pairs: PairSet, p: int) -> float:
    return pairs.cutoffs[min(p, len(pairs.cutoffs) - 1)]


@routine
def record(pairs: PairSet, place: Place, distance: float) -> None:
    height, width = len(pairs.x.cases), len(pairs.y.cases)
    if pairs.form == LIST:
        pairs.out[place.row] = distance
        return
    pairs.out[(place.setting * height + place.row) * width + place.column] = distance
    if pairs.form == TRIANGLE:
        pairs.out[(place.setting * height + place.column) * width + place.row] = distance


@routine
def pair_at(pairs: PairSet, place: Place, row: Any) -> Pair:
    x, y, shapes = pairs.x.series, pairs.y.series, pairs.shapes
    i, j = pairs.x.cases[place.row], pairs.y.cases[place.column]
    n, m = x.lengths[i], y.lengths[j]
    shape = pairs.x.keys[n - pairs.x.shortest] + pairs.y.keys[m - pairs.y.shortest]
    shape += place.setting * (len(shapes.band_starts) // len(pairs.parameters))
    return Pair(
        Stored(x.values, x.starts[i], pairs.points),
        Stored(y.values, y.starts[j], pairs.points),
        n,
        m,
        Stored(shapes.bands, shapes.band_starts[shape], TWO),
        stored_table(shapes.tables, shapes.table_starts[shape]),
        row,
    )


@traced
def in_precision_of(array: Memory, number: Symbol) -> Symbol:
    return array.constant(number)

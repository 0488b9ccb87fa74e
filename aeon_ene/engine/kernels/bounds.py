"""A lower bound and a rank for a pair, from the `summaries` of its series.

Every path starts in the top left corner of the matrix and ends in the bottom right one, so the
cheapest ways out of those two squares bound the cost of the ends. Between them, by LB_Keogh, each
sample of x costs at least its distance from the envelope of y. As in LB_Webb, a sample of y adds
its distance from the envelope of x, but for the part that a sample of x may have paid already,
which the envelope of y's own envelope marks off. Under a convex cost, a piece costs at least as
much as if all its samples were at its mean.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from aeon_ene.engine.jit.host import VECTOR_BYTES
from aeon_ene.engine.jit.symbols import Symbol, fold
from aeon_ene.engine.jit.tracing import traced
from aeon_ene.engine.kernels.summaries import (
    FIELDS,
    GREATEST_LOW,
    HIGH,
    LEAST_HIGH,
    LOW,
    MEAN,
    OUTLINE,
    WEIGHT,
    summary_size,
)
from aeon_ene.measures.algebra import clip, maximum, minimum, square, where

# Of the summaries for a whole tile, whose cases are in order from shortest to longest:
BLOCK = VECTOR_BYTES // 4  # cases; as many as there are lanes in float32
CORNER = 4  # samples

_BOUND_IN_A_RANK = 10  # times as much as the squared differences of the means

# From the number of an element to its values in the summaries of x and y.
Reader = Callable[[Any], tuple[Symbol, Symbol]]


class Estimator(NamedTuple):
    """The summaries of both sides of a job, and what turns them into bounds."""

    x: Any
    y: Any
    channels: Any
    corner: Any
    pieces: Any
    cost: Any  # of two samples
    factor: Any  # on the summed cost
    underflow: Any  # taken off, since underflow has no relative bound


class Estimates(NamedTuple):
    """Flat matrices whose rows are `pitch` apart. A low rank marks a likely neighbour."""

    bounds: Any
    ranks: Any
    pitch: int


def add_the_middle(estimator: Estimator, read: Reader, ends: Symbol) -> tuple[Symbol, Symbol]:
    """The bound and the rank, given what the two corners cost."""
    cost, first = estimator.cost, 1 + 2 * estimator.corner * estimator.channels

    def piece(p: Symbol, sums: Sequence[Symbol]) -> list[Symbol]:
        x, y = zip(*(read(first + FIELDS * p + field) for field in range(FIELDS)), strict=True)
        low, high = minimum(x[LOW], y[LEAST_HIGH]), maximum(x[HIGH], y[GREATEST_LOW])
        return [
            sums[0] + cost(clip(x[MEAN], y[LOW], y[HIGH]), x[MEAN]) * x[WEIGHT],
            sums[1] + cost(clip(y[MEAN], low, high), y[MEAN]) * y[WEIGHT],
            sums[2] + square(x[OUTLINE] - y[OUTLINE]),
        ]

    pieces = estimator.channels * estimator.pieces
    of_x, of_y, differences = fold(0, pieces, [ends.like(0)] * 3, piece)
    bound = (ends + of_x + of_y) * estimator.factor - estimator.underflow
    x_counts, y_counts = read(0)
    bound = where((x_counts > 0) & (y_counts > 0) & (bound > 0), bound, 0)
    return bound, differences + bound * _BOUND_IN_A_RANK


def _small_corner(estimator: Estimator, read: Reader, first: int) -> Symbol:
    """The least cost of a path from the first cell of a square to its last row or column."""

    def costs(channel: Symbol | int) -> list[Symbol]:
        xs, ys = zip(*(read(first + 2 * CORNER * channel + t) for t in range(CORNER)))
        return [estimator.cost(x, y) for x in xs for y in ys]

    def add(channel: Symbol, totals: Sequence[Symbol]) -> list[Symbol]:
        return [total + term for total, term in zip(totals, costs(channel), strict=True)]

    cells: dict[tuple[int, int], Symbol] = {}
    for k, cost in enumerate(fold(1, estimator.channels, costs(0), add)):
        i, j = divmod(k, CORNER)
        before = [cells[at] for at in ((i - 1, j - 1), (i - 1, j), (i, j - 1)) if at in cells]
        cells[i, j] = cost + minimum(*before) if before else cost
    return minimum(*(cell for at, cell in cells.items() if CORNER - 1 in at))


def trace_estimate(
    estimator: Estimator, row: Symbol, column: Symbol, lanes: int | None
) -> tuple[Symbol, Symbol]:
    """The bound and the rank of one query against one reference, or one in each lane.

    For lanes the queries are laid out [case][element], which keeps each in a few cache lines.
    """
    size = summary_size(estimator.channels, CORNER, estimator.pieces)

    def start(case: Symbol) -> Symbol:
        return case / BLOCK * BLOCK * size + (case & BLOCK - 1)

    x_start, x_step = (row * size, 1) if lanes else (start(row), BLOCK)
    y_start = start(column)

    def read(element: Symbol | int) -> tuple[Symbol, Symbol]:
        y = estimator.y.load(y_start + element * BLOCK, lanes)
        return y.like(estimator.x[x_start + element * x_step]), y

    ends = _small_corner(estimator, read, 1) + _small_corner(estimator, read, 1 + CORNER)
    return add_the_middle(estimator, read, ends)


@traced
def estimate(estimator: Estimator, row: Symbol, column: Symbol) -> tuple[Symbol, Symbol]:
    return trace_estimate(estimator, row, column, None)

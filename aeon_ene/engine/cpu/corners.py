"""A bound for listed pairs in a wide band: that of `kernels/bounds.py`, with far larger corners."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from aeon_ene.engine.cpu.packing import LaneBuffer, empty_lanes, lane_buffer, lane_count, pack
from aeon_ene.engine.data.job import Job
from aeon_ene.engine.data.summaries import estimator_of
from aeon_ene.engine.jit.access import Packed
from aeon_ene.engine.jit.compiling import kernel
from aeon_ene.engine.jit.host import STRIP_ROWS
from aeon_ene.engine.jit.symbols import Memory, Symbol, fold
from aeon_ene.engine.jit.tracing import ONE, traced
from aeon_ene.engine.kernels.bounds import Estimator, Reader, add_the_middle
from aeon_ene.engine.kernels.summaries import summary_size
from aeon_ene.measures.algebra import minimum

LARGEST_CORNER, SMALLEST_CORNER = 32, 16


def _corner(estimator: Estimator, read: Reader, first: Symbol | int, row: Packed) -> Symbol:
    """The least cost of a path from the first cell of a square to its last row or column."""
    side, far = estimator.corner, row.load(0).like(math.inf)
    fold(0, side, [], lambda j, _: row.store(j, far) or [])

    def strip(number: Symbol, state: Sequence[Symbol]) -> list[Symbol]:
        xs = [read(first + number * STRIP_ROWS + r)[0] for r in range(STRIP_ROWS)]

        def column(j: Symbol, front: Sequence[Symbol]) -> list[Symbol]:
            y, cells = read(first + j)[1], [row.load(j)]
            for r, x in enumerate(xs):
                cells.append(estimator.cost(x, y) + minimum(front[r], front[r + 1], cells[r]))
            row.store(j, cells[-1])
            return cells

        least, diagonal = state
        front = fold(0, side, [diagonal, *[far] * STRIP_ROWS], column)
        return [minimum(least, *front[1:]), far]

    least = fold(0, side / STRIP_ROWS, [far, far.like(0)], strip)[0]
    return fold(0, side, [least], lambda j, state: [minimum(state[0], row.load(j))])[0]


@traced
def _bound(
    estimator: Estimator, x: Packed, y: Packed, row: Packed, out: Memory, at: Symbol
) -> None:
    def read(element: Symbol | int) -> tuple[Symbol, Symbol]:
        return x.load(element), y.load(element)

    ends = _corner(estimator, read, 1, row) + _corner(estimator, read, 1 + estimator.corner, row)
    out.store(at, add_the_middle(estimator, read, ends)[0])


@kernel
def _bounds(
    estimator: Estimator,
    starts: tuple[np.ndarray, np.ndarray],
    size: int,
    x: LaneBuffer,
    y: LaneBuffer,
    row: np.ndarray,
    out: np.ndarray,
) -> None:
    for first in range(0, len(starts[0]), len(x.held) - 1):
        pack(estimator.x, starts[0], first, size, 1, x.values, x.held)
        pack(estimator.y, starts[1], first, size, 1, y.values, y.held)
        _bound(
            estimator, Packed(x.values, ONE), Packed(y.values, ONE), Packed(row, ONE), out, first
        )


def corner_for(job: Job, usual_length: int) -> int:
    """The side of the corners, or 0 if they would be too small to add to the first bound."""
    side = min(usual_length // 4, job.band_size[1] // 2, LARGEST_CORNER) // STRIP_ROWS * STRIP_ROWS
    return side if side >= SMALLEST_CORNER else 0


class CornerBounds:
    """For univariate series, under a measure with a `least_cost`."""

    def __init__(self, job: Job, dtype: DTypeLike, corner: int):
        self.dtype, self.estimator = dtype, estimator_of(job, dtype, corner)
        self.size = summary_size(1, corner, self.estimator.pieces)
        self.x, self.y = (empty_lanes(self.size, 1, dtype) for _ in range(2))
        self.row = lane_buffer(corner, 1, dtype)

    def __call__(self, rows: np.ndarray, columns: np.ndarray, cutoffs: np.ndarray) -> np.ndarray:
        out = np.empty(len(rows) + lane_count(self.dtype), self.dtype)
        starts = rows * self.size, columns * self.size
        _bounds(self.estimator, starts, self.size, self.x, self.y, self.row, out)
        return out[: len(rows)]

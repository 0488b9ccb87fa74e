"""A second, dearer bound for listed pairs in a wide band: the same, with much larger corners.

A block of lanes runs until its last pair dies, and fills every column that is alive in any. In a
wide band that is about half the matrix, so it pays to rule pairs out before they share a block.
"""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import DTypeLike

from aeon_ene.engine.cpu.elastic import PairKernel
from aeon_ene.engine.cpu.packing import LaneBuffer, empty_lanes, lane_buffer, pack
from aeon_ene.engine.data.helpers import cached_attribute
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

FEWEST_PAIRS = 2048  # in a list, to repay a trial
LARGEST_CORNER, SMALLEST_CORNER = 32, 16
_TRIAL_BLOCKS = 16
_SAVED = 0.9  # of the mean time of a pair, by ruling one out; the easy ones go first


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


def _seconds(function: Callable[..., np.ndarray], *pairs: np.ndarray) -> float:
    """What a list of pairs takes, beyond what a call for one pair does."""
    started = time.perf_counter()
    function(*(side[:1] for side in pairs))
    between = time.perf_counter()
    function(*pairs)
    return time.perf_counter() - between - (between - started)


def corner_for(job: Job) -> int:
    """The side of the corners, or 0 if a sieve would not pay."""
    measure, usual = job.metric.measure, int(job.y.lengths[job.y.order[len(job.y) // 20]])
    side = min(usual // 4, job.band_size[1] // 2, LARGEST_CORNER) // STRIP_ROWS * STRIP_ROWS
    bounded = job.x.channels == 1 and measure.accumulates and measure.least_cost(1)
    return side if bounded and side >= SMALLEST_CORNER else 0


@dataclass
class _Verdict:
    """What the trials of a job have shown. A failed one is repeated ever more rarely."""

    pays: bool = False
    pairs_seen: int = 0
    next_trial: int = 0


_verdicts: WeakKeyDictionary[Job, dict[DTypeLike, _Verdict]] = WeakKeyDictionary()


class SievedPairs:
    """A `PairKernel` behind the sieve."""

    def __init__(self, job: Job, dtype: DTypeLike, halt: np.ndarray):
        self.job, self.dtype, self.compute = job, dtype, PairKernel(job, dtype, halt)
        self.lanes, self.corner = self.compute.lanes, corner_for(job)

    @cached_attribute
    def _sieve(self) -> tuple[Estimator, int, LaneBuffer, LaneBuffer, np.ndarray]:
        estimator = estimator_of(self.job, self.dtype, self.corner)
        size = summary_size(1, estimator.corner, estimator.pieces)
        x, y = (empty_lanes(size, 1, self.dtype) for _ in range(2))
        return estimator, size, x, y, lane_buffer(self.corner, 1, self.dtype)

    def bounds(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        (estimator, size, *scratch), out = self._sieve, np.empty(len(rows) + self.lanes, self.dtype)
        _bounds(estimator, (rows * size, columns * size), size, *scratch, out)
        return out[: len(rows)]

    def _try(self, rows: np.ndarray, columns: np.ndarray, cutoffs: np.ndarray) -> bool:
        """Time both ways on a few blocks. On some data, pairs die sooner than they are sieved."""
        firsts = np.linspace(0, max(len(rows) - self.lanes, 0), _TRIAL_BLOCKS).astype(int)
        trial = (firsts[:, None] + np.arange(min(self.lanes, len(rows)))).ravel()
        rows, columns, cutoffs = rows[trial], columns[trial], cutoffs[trial]
        ruled_out = np.mean(self.bounds(rows, columns) > cutoffs)  # this one may compile
        sieving = _seconds(self.bounds, rows, columns)
        return bool(sieving < _SAVED * ruled_out * _seconds(self.compute, rows, columns, cutoffs))

    def _pays(self, rows: np.ndarray, columns: np.ndarray, cutoffs: np.ndarray) -> bool:
        if not self.corner or not len(rows) or cutoffs[0] == np.inf:
            return False
        verdict = _verdicts.setdefault(self.job, {}).setdefault(self.dtype, _Verdict())
        verdict.pairs_seen += len(rows)
        due = len(rows) > FEWEST_PAIRS and verdict.pairs_seen > verdict.next_trial
        if due and not verdict.pays:
            verdict.pays = self._try(rows, columns, cutoffs)
            verdict.next_trial = 2 * verdict.pairs_seen
        return verdict.pays

    def __call__(self, rows: np.ndarray, columns: np.ndarray, cutoffs: np.ndarray) -> np.ndarray:
        if not self._pays(rows, columns, cutoffs):
            return self.compute(rows, columns, cutoffs)
        (kept,) = np.nonzero(self.bounds(rows, columns) <= cutoffs)
        distances = np.full(len(rows), np.inf, self.dtype)
        distances[kept] = self.compute(rows[kept], columns[kept], cutoffs[kept])
        return distances

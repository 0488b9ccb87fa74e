"""A bound for listed pairs of long series: DTW on the ranges of short spans of them.

Put in each cell of the matrix the cost of the gap between the ranges of its two spans, which is no
more than its own. The costs are then constant in square blocks. A path's cost changes linearly as
one of its diagonal runs is slid sideways, until that run meets the corner of a block, so some
cheapest path goes from corner to corner. It has a span's worth of cells in each block that it
visits. The samples that are left over join the last span, where they only add rows to a block.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from aeon_ene.engine.cpu.elastic import PairKernel
from aeon_ene.engine.data.job import Job
from aeon_ene.engine.data.margins import rounding
from aeon_ene.measures.algebra import Number, maximum, minimum
from aeon_ene.measures.catalogue import Band, Metric
from aeon_ene.measures.costs import Cost
from aeon_ene.measures.recurrence import Recurrence, Site

SPAN = 4  # samples


class RangeDTW(Recurrence, NamedTuple("RangeDTW", [("cost", Cost)])):
    """DTW on points whose two channels are the low and the high end of a range."""

    accumulates = True

    def cell(self, at: Site, diagonal: Number, up: Number, left: Number) -> Number:
        (x_low, x_high), (y_low, y_high) = at.x, at.y
        gap = maximum(x_low - y_high, y_low - x_high, 0)
        return self.cost(gap, 0) + minimum(diagonal, left, up)


class CoarseBounds:
    """For univariate series of at least `SPAN` samples, under a measure with a `least_cost`."""

    def __init__(self, job: Job, dtype: DTypeLike, halt: np.ndarray):
        cost, factor = job.metric.measure.least_cost(max(job.x.longest, job.y.longest))
        x, y = (side.cast(dtype).ranges(SPAN) for side in (job.x, job.y))
        self.compute = PairKernel(Job(Metric("", RangeDTW(cost), Band()), x, y), dtype, halt)
        self.factor = SPAN * factor * (1 - 2 * rounding(job, dtype))
        self.underflow = 16 * SPAN * float(np.finfo(x.values.dtype).tiny)

    def __call__(self, rows: np.ndarray, columns: np.ndarray, cutoffs: np.ndarray) -> np.ndarray:
        """A bound above its cutoff may come back as infinity."""
        if self.factor <= 0:
            return np.zeros(len(rows))
        with np.errstate(over="ignore"):  # the margin is for the rounding of a cutoff
            sums = self.compute(rows, columns, 1.001 * (cutoffs + self.underflow) / self.factor)
        return sums.astype(np.float64) * self.factor - self.underflow

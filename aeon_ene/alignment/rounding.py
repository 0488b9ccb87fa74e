"""The measures with their operations in aeon's order, so that every bit of a result is aeon's.

Our own forms save operations, and so round otherwise. That matters wherever two results are equal
but for rounding: routes between series on a grid, such as readings with one decimal, or the costs
of two centres between the same two cases.

aeon compiles with fastmath, so the order is that of its machine code, not always of its source.
"""

from dataclasses import replace
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from aeon_ene.measures.algebra import (
    Number,
    Point,
    clip,
    minimum,
    norm,
    over_channels,
    square,
    squared,
    where,
)
from aeon_ene.measures.catalogue import Metric
from aeon_ene.measures.costs import SquaredCost
from aeon_ene.measures.editing import MSM, TWE, DependentMSM
from aeon_ene.measures.recurrence import Recurrence, Site

# From four on, aeon's compiler splits a sum over channels in a way that depends on the processor.
_MOST_ORDERED_CHANNELS = 3
_AEONS = "dtw", "ddtw", "wdtw", "wddtw", "adtw", "msm", "twe", "erp", "lcss"


class RoundedSquare(SquaredCost):
    """(a − b)², rounded before it is added to anything."""

    def __call__(self, a: Number, b: Number) -> Number:
        return square(a - b).unfused()


def _single(value: Number) -> Number:
    """A float64 rounded to float32, by Veltkamp's splitting. It needs float64 to work in."""
    scaled = (value * (2.0**29 + 1)).unfused()
    return scaled - (scaled - value)


class SingleSquare(SquaredCost):
    """(a − b)² in float32, as aeon takes it for two series of that type."""

    @property
    def convex(self) -> bool:
        return False  # it rises in steps

    def drift(self, error: float, share: float) -> float:
        return inf

    def __call__(self, a: Number, b: Number) -> Number:
        return _single(square(_single(a - b)).unfused())


class StepwiseMSM(Recurrence, NamedTuple("StepwiseMSM", [("c", float)])):
    """`MSM` with the whole cost of each step in its cell."""

    per_channel = True
    symmetric = zero_on_self = accumulates = True
    drift = MSM.drift

    def difference(self, a: Point, b: Point) -> Number:
        return a[0] - b[0]

    def cell(self, at: Site, diagonal: Number, up: Number, left: Number) -> Number:
        move = self.difference(at.x, at.y)

        def skip(step: Number) -> Number:
            """The lesser of |move| and |step| is paid if they point the same way."""
            direction = where(step < 0, step.like(-1), 1)
            return clip(move * direction + self.c, self.c, abs(step) + self.c)

        return minimum(
            diagonal + abs(move),
            left + skip(self.difference(at.y_before, at.y)),
            up + skip(self.difference(at.x, at.x_before)),
        )


class SingleMSM(StepwiseMSM):
    """`StepwiseMSM` with its differences in float32."""

    def drift(self, error: float, channels: int, share: float) -> float:
        return inf

    def difference(self, a: Point, b: Point) -> Number:
        return _single(a[0] - b[0])


class StepwiseDependentMSM(DependentMSM):
    """`DependentMSM` with `c` added to the cost of a step before that joins the total."""

    symmetric = zero_on_self = accumulates = True

    def cell(self, at: Site, diagonal: Number, up: Number, left: Number) -> Number:
        move = squared(at.x, at.y).unfused()

        def skip(point: Point, before: Point, other: Point) -> Number:
            to_centre = over_channels(lambda p, a, b: square((a + b) / 2 - p), point, before, other)
            inside = to_centre <= squared(before, other) / 4
            return where(inside, 0, minimum(squared(point, before), move)) + self.c

        return minimum(
            diagonal + move,
            left + skip(at.y, at.y_before, at.x),
            up + skip(at.x, at.x_before, at.y),
        )


class StepwiseTWE(TWE):
    """`TWE` with the price of time fused into the first of a match's two distances."""

    symmetric = zero_on_self = accumulates = True
    drift = TWE.drift

    def table(self, offsets: np.ndarray, longest: int) -> np.ndarray:
        return 2.0 * offsets

    def cell(self, at: Site, diagonal: Number, up: Number, left: Number) -> Number:
        skip = self.nu + self.lmbda
        match = norm(at.x, at.y) + at.by_offset * self.nu + norm(at.x_before, at.y_before)
        return minimum(
            diagonal + match,
            left + (norm(at.y, at.y_before) + skip),
            up + (norm(at.x, at.x_before) + skip),
        )


_STEPWISE: dict[type, type] = {
    MSM: StepwiseMSM,
    DependentMSM: StepwiseDependentMSM,
    TWE: StepwiseTWE,
}


def _squares(metric: Metric, *names: str) -> bool:
    return metric.name in names and type(metric.measure.cost) is SquaredCost


def _in_single(metric: Metric) -> Recurrence | None:
    """The measure as aeon has it between two float32 series, if we have that too."""
    if type(metric.measure) is MSM:
        return SingleMSM(*metric.measure)
    if _squares(metric, "dtw", "wdtw", "adtw"):
        return metric.measure._replace(cost=SingleSquare())
    return None


def as_in_aeons_paths(metric: Metric, channels: int, dtype: DTypeLike = np.float64) -> Metric:
    """The metric with the entries of aeon's cost matrix, if the samples' differences have `dtype`.

    One that aeon lacks stays as it is.
    """
    measure = metric.measure
    if metric.name not in _AEONS or not metric.built_in:
        return metric
    if dtype == np.float32 and (single := _in_single(metric)):
        return replace(metric, measure=single)
    if type(measure) in _STEPWISE:
        return replace(metric, measure=_STEPWISE[type(measure)](*measure))
    if channels == 1 and _squares(metric, "dtw", "ddtw", "adtw"):
        return replace(metric, measure=measure._replace(cost=RoundedSquare()))
    return metric


def as_in_aeons_distances(metric: Metric, channels: int, dtype: DTypeLike = np.float64) -> Metric:
    """The metric with the bits of aeon's distance, which for DTW alone is not its cost matrix's."""
    if metric.name == "dtw" and dtype != np.float32:
        return metric
    return as_in_aeons_paths(metric, channels, dtype)


def has_aeons_bits(metric: Metric, channels: int, dtype: DTypeLike) -> bool:
    """Whether `as_in_aeons_distances` leaves no difference from aeon's function of this name."""
    if metric.name in ("euclidean", "squared"):  # their sums over time are split too
        return False
    if metric.name not in _AEONS:
        return True
    if dtype == np.float32 and not _in_single(metric):
        return False
    return metric.measure.per_channel or channels <= _MOST_ORDERED_CHANNELS

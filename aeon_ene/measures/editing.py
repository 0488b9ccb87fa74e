"""Edit distances: a path either matches two samples or pays to skip one."""

from typing import NamedTuple

import numpy as np

from aeon_ene.measures.algebra import (
    Number,
    Point,
    maximum,
    minimum,
    norm,
    over_channels,
    square,
    squared,
    where,
)
from aeon_ene.measures.recurrence import Recurrence, Site


class MSM(Recurrence, NamedTuple("MSM", [("c", float)])):
    """Move-split-merge on each channel.

    A skipped sample pays `c`, plus its distance from the interval between its predecessor a and
    the other series' sample y. That distance is (|x − a| + |x − y| − |a − y|) / 2, whose last two
    terms telescope along a path. So a cell holds the usual value less |x − y| / 2.
    """

    per_channel = True
    symmetric = zero_on_self = accumulates = True

    def cell(self, at: Site, diagonal: Number, up: Number, left: Number) -> Number:
        return minimum(
            diagonal + self.closing(at.x_before, at.y_before) + self.closing(at.x, at.y),
            left + (norm(at.y, at.y_before) * 0.5 + self.c),
            up + (norm(at.x, at.x_before) * 0.5 + self.c),
        )

    def closing(self, x: Point, y: Point) -> Number:
        return norm(x, y) * 0.5

    def drift(self, error: float, channels: int, share: float) -> float:
        return channels * error

    def floor(self, other: "MSM", lengths: list[int]) -> float:
        return float(self.c >= other.c)


class DependentMSM(Recurrence, NamedTuple("DependentMSM", [("c", float)])):
    """Move-split-merge on whole points, with squared costs and a ball for the interval."""

    symmetric = zero_on_self = accumulates = True

    def cell(self, at: Site, diagonal: Number, up: Number, left: Number) -> Number:
        move = squared(at.x, at.y)

        def excess(point: Point, before: Point, other: Point) -> Number:
            to_centre = over_channels(lambda p, a, b: square((a + b) / 2 - p), point, before, other)
            inside = to_centre <= squared(before, other) / 4
            return where(inside, 0, minimum(squared(point, before), move))

        split = up + excess(at.x, at.x_before, at.y)
        merge = left + excess(at.y, at.y_before, at.x)
        return minimum(diagonal + move, minimum(merge, split) + self.c)

    def floor(self, other: "DependentMSM", lengths: list[int]) -> float:
        return float(self.c >= other.c)


class TWE(Recurrence, NamedTuple("TWE", [("nu", float), ("lmbda", float)])):
    """Time warp edit: matches compare segments and pay `nu` for time; skips also pay `lmbda`."""

    symmetric = zero_on_self = accumulates = True

    def table(self, offsets: np.ndarray, longest: int) -> np.ndarray:
        return 2 * self.nu * offsets

    def cell(self, at: Site, diagonal: Number, up: Number, left: Number) -> Number:
        skip = self.nu + self.lmbda
        match = norm(at.x, at.y) + norm(at.x_before, at.y_before) + at.by_offset
        return minimum(
            diagonal + match,
            left + (norm(at.y, at.y_before) + skip),
            up + (norm(at.x, at.x_before) + skip),
        )

    def drift(self, error: float, channels: int, share: float) -> float:
        return 2 * channels**0.5 * error

    def floor(self, other: "TWE", lengths: list[int]) -> float:
        return float(self.nu >= other.nu and self.lmbda >= other.lmbda)


class ERP(Recurrence, NamedTuple("ERP", [("g_arr", Point)])):
    """Edit distance with real penalty: a skipped sample pays its distance from a fixed point."""

    symmetric = zero_on_self = accumulates = True

    def gap(self, point: Point) -> Number:
        return norm(point, self.g_arr)

    def cell(self, at: Site, diagonal: Number, up: Number, left: Number) -> Number:
        return minimum(diagonal + norm(at.x, at.y), left + self.gap(at.y), up + self.gap(at.x))

    def drift(self, error: float, channels: int, share: float) -> float:
        own_error = 2.0**-23 * float(np.abs(self.g_arr).max())  # the point is rounded too
        return channels**0.5 * (error + own_error)

    def floor(self, other: "ERP", lengths: list[int]) -> float:
        return float(np.array_equal(self.g_arr, other.g_arr))


class LCSS(Recurrence, NamedTuple("LCSS", [("epsilon", float)])):
    """One minus the share of the shorter series in the longest run of matches within `epsilon`."""

    outside = 0.0
    symmetric = zero_on_self = True

    def matches(self, x: Point, y: Point) -> Number:
        return norm(x, y) <= self.epsilon

    def cell(self, at: Site, diagonal: Number, up: Number, left: Number) -> Number:
        return where(self.matches(at.x, at.y), diagonal + 1, maximum(left, up))

    def finish(self, corner: Number, shorter: Number) -> Number:
        return 1 - corner / shorter

    def floor(self, other: "LCSS", lengths: list[int]) -> float:
        return float(self.epsilon <= other.epsilon)

    def rank(self) -> tuple[float]:
        return (-self.epsilon,)

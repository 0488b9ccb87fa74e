"""The DTW family: every cell on the path pays the cost of its two samples."""

from typing import Any, NamedTuple, Self

import numpy as np

from aeon_ene.measures.algebra import Number, minimum, over_channels
from aeon_ene.measures.costs import Cost
from aeon_ene.measures.recurrence import Recurrence, Site


class Warping(Recurrence):
    """The facts that hold for the whole family."""

    cost: Any
    symmetric = zero_on_self = accumulates = True

    def least_cost(self, longest: int) -> tuple[Cost, float]:
        return self.cost, 1.0

    def drift(self, error: float, channels: int, share: float) -> float | None:
        return channels * self.cost.drift(error, share)

    def floor(self, other: Self, lengths: list[int]) -> float:
        return float(type(self.cost) is type(other.cost))


class DTW(Warping, NamedTuple("DTW", [("cost", Cost)])):
    """Dynamic time warping: cost + min(diagonal, left, up)."""

    def cell(self, at: Site, diagonal: Number, up: Number, left: Number) -> Number:
        return over_channels(self.cost, at.x, at.y) + minimum(diagonal, left, up)


class ADTW(Warping, NamedTuple("ADTW", [("cost", Cost), ("warp_penalty", float)])):
    """Amerced DTW: a step off the diagonal also pays `warp_penalty`."""

    def cell(self, at: Site, diagonal: Number, up: Number, left: Number) -> Number:
        warped = minimum(left, up) + self.warp_penalty
        return over_channels(self.cost, at.x, at.y) + minimum(diagonal, warped)

    def floor(self, other: Self, lengths: list[int]) -> float:
        return super().floor(other, lengths) * (self.warp_penalty >= other.warp_penalty)


class WDTW(Warping, NamedTuple("WDTW", [("cost", Cost), ("g", float)])):
    """Weighted DTW: the cost is scaled by a logistic function of |i − j|, of steepness `g`."""

    def table(self, offsets: np.ndarray, longest: int) -> np.ndarray:
        with np.errstate(over="ignore"):
            return 1 / (1 + np.exp(-self.g * (offsets - longest / 2)))

    def cell(self, at: Site, diagonal: Number, up: Number, left: Number) -> Number:
        return over_channels(self.cost, at.x, at.y) * at.by_offset + minimum(diagonal, left, up)

    def least_cost(self, longest: int) -> tuple[Cost, float]:
        return self.cost, float(self.table(np.array([0, longest]), longest).min())

    def drift(self, error: float, channels: int, share: float) -> None:
        return None  # weights can be so small that any bound would swamp the distance

    def floor(self, other: Self, lengths: list[int]) -> float:
        if not super().floor(other, lengths):
            return 0.0
        ours, theirs = (
            np.concatenate([measure.table(np.arange(n), n) for n in lengths])
            for measure in (self, other)
        )
        if min(ours.min(), theirs.min()) < 1e-200:  # too near underflow to keep a ratio
            return 0.0
        return float((ours / theirs).min()) * (1 - 1e-8)  # the two sums round differently

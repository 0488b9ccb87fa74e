"""Measures that compare sample t only with sample t.

Each sums a `term` over time and channels and hands the total to `finish`, with a statistic of
each series (`x`, `y`) and one of the pair (`joint`). `statistic` names which it needs.
"""

from typing import Any, NamedTuple

from aeon_ene.measures.algebra import Number, clip, maximum, minimum, power, sqrt, square, where

COMPLEXITY_CAP = 1e12
ENTROPY_FLOOR = 1e-9
RATE_LIMIT = 8


class Squared(NamedTuple):
    """Σ(x − y)²."""

    statistic = None  # type: ignore[misc]

    def term(self, x: Number, y: Number) -> Number:
        return square(x - y)

    def finish(self, total: Number, x: Number, y: Number, joint: Number) -> Number:
        return total


class Euclidean(NamedTuple):
    """ED = √Σ(x − y)²."""

    statistic = None  # type: ignore[misc]
    term = Squared.term  # type: ignore[misc]

    def finish(self, total: Number, x: Number, y: Number, joint: Number) -> Number:
        return sqrt(total)


class CID(NamedTuple):
    """ED × max(CE) / min(CE), where CE is the root of the summed squared first differences."""

    statistic = "complexity"  # type: ignore[misc]
    term = Squared.term  # type: ignore[misc]

    def finish(self, total: Number, x: Number, y: Number, joint: Number) -> Number:
        greater = maximum(x, y)
        factor = minimum(greater / minimum(x, y), COMPLEXITY_CAP)
        return sqrt(total) * where(greater > 0, factor, 1)


class CRD(NamedTuple):
    """ED × CR^alpha, where CR = H(q − c) / min(H(q), H(c)) on the quantised series q and c."""

    n_bins: int
    alpha: float

    statistic = "entropy"  # type: ignore[misc]
    term = Squared.term  # type: ignore[misc]

    def finish(self, total: Number, x: Number, y: Number, joint: Number) -> Number:
        rate = (joint + ENTROPY_FLOOR) / (minimum(x, y) + ENTROPY_FLOOR)
        return sqrt(total) * power(clip(rate, 1 / RATE_LIMIT, RATE_LIMIT), self.alpha)


class Keogh(NamedTuple):
    """LB_Keogh: `factor` × the cost of each sample of y from the envelope [low, high] of x."""

    cost: Any
    factor: float

    statistic = None  # type: ignore[misc]

    def term(self, low: Number, high: Number, y: Number) -> Number:
        return self.cost(clip(y, low, high), y)

    def finish(self, total: Number, x: Number, y: Number, joint: Number) -> Number:
        return maximum(total * self.factor - 1e-300, 0)  # underflow has no relative bound

"""Measures that compare sample t only with sample t.

Each sums a `term` over time and channels and hands the total to `finish`, with a statistic of
each series (`x`, `y`) and one of the pair (`joint`). `statistic` names which it needs.
"""

from typing import Any, NamedTuple

from aeon_ene.measures.algebra import Number, clip, maximum, minimum, power, sqrt, square, where

COMPLEXITY_CAP = 1e12
ENTROPY_FLOOR = 1e-9
RATE_LIMIT = 8


class Lockstep:
    """A lock-step measure: a ``NamedTuple`` of parameters that also derives from this class."""

    statistic: str | None = None

    def term(self, *samples: Number) -> Number:
        x, y = samples
        return square(x - y)

    def finish(self, total: Number, x: Number, y: Number, joint: Number) -> Number:
        return total


class Squared(Lockstep, NamedTuple("Squared", [])):
    """Σ(x − y)²."""


class Euclidean(Lockstep, NamedTuple("Euclidean", [])):
    """ED = √Σ(x − y)²."""

    def finish(self, total: Number, x: Number, y: Number, joint: Number) -> Number:
        return sqrt(total)


class CID(Lockstep, NamedTuple("CID", [])):
    """ED × max(CE) / min(CE), where CE is the root of the summed squared first differences."""

    statistic = "complexity"

    def finish(self, total: Number, x: Number, y: Number, joint: Number) -> Number:
        greater = maximum(x, y)
        factor = minimum(greater / minimum(x, y), COMPLEXITY_CAP)
        return sqrt(total) * where(greater > 0, factor, 1)


class CRD(Lockstep, NamedTuple("CRD", [("n_bins", int), ("alpha", float)])):
    """ED × CR^alpha, where CR = H(q − c) / min(H(q), H(c)) on the quantised series q and c."""

    statistic = "entropy"

    def finish(self, total: Number, x: Number, y: Number, joint: Number) -> Number:
        rate = (joint + ENTROPY_FLOOR) / (minimum(x, y) + ENTROPY_FLOOR)
        return sqrt(total) * power(clip(rate, 1 / RATE_LIMIT, RATE_LIMIT), self.alpha)


class Keogh(Lockstep, NamedTuple("Keogh", [("cost", Any), ("factor", float)])):
    """LB_Keogh: `factor` × the cost of each sample of y from the envelope [low, high] of x."""

    def term(self, *samples: Number) -> Number:
        low, high, y = samples
        return self.cost(clip(y, low, high), y)

    def finish(self, total: Number, x: Number, y: Number, joint: Number) -> Number:
        return maximum(total * self.factor - 1e-300, 0)  # underflow has no relative bound

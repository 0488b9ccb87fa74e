"""Measures that compare sample t only with sample t.

Each sums a `term` over time and channels and hands the total to `finish`, with a statistic of
each series (`x`, `y`) and one of the pair (`joint`). Those are zero unless it asks for them.
"""

from typing import NamedTuple

from aeon_ene.measures.algebra import Number, clip, maximum, minimum, power, sqrt, square, where

COMPLEXITY_CAP = 1e12
ENTROPY_FLOOR = 1e-9
RATE_LIMIT = 8


class Lockstep:
    """A lock-step measure: a ``NamedTuple`` of parameters that also derives from this class."""

    symmetric = zero_on_self = True
    reads_complexity = False  # x and y are the complexities of the series

    @property
    def entropy_bins(self) -> int:
        """Unless 0, x, y and joint are entropies of the series quantised to this many levels."""
        return 0

    def term(self, x: Number, y: Number) -> Number:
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

    reads_complexity = True

    def finish(self, total: Number, x: Number, y: Number, joint: Number) -> Number:
        greater = maximum(x, y)
        factor = minimum(greater / minimum(x, y), COMPLEXITY_CAP)
        return sqrt(total) * where(greater > 0, factor, 1)


class CRD(Lockstep, NamedTuple("CRD", [("n_bins", int), ("alpha", float)])):
    """ED × CR^alpha, where CR = H(q − c) / min(H(q), H(c)) on the quantised series q and c."""

    @property
    def entropy_bins(self) -> int:
        return self.n_bins

    def finish(self, total: Number, x: Number, y: Number, joint: Number) -> Number:
        rate = (joint + ENTROPY_FLOOR) / (minimum(x, y) + ENTROPY_FLOOR)
        return sqrt(total) * power(clip(rate, 1 / RATE_LIMIT, RATE_LIMIT), self.alpha)

"""The point costs of the DTW family: |x − y| to the power 2, 1 or 0.5, summed over channels.

Each has a `drift`, as `Recurrence.drift` describes, for one channel, and says whether it is
`convex` in a − b.
"""

from typing import NamedTuple

from aeon_ene.measures.algebra import Number, sqrt, square


class SquaredCost(NamedTuple):
    """(a − b)²."""

    @property
    def convex(self) -> bool:
        return True

    def __call__(self, a: Number, b: Number) -> Number:
        return square(a - b)

    def drift(self, error: float, share: float) -> float:
        # (d + e)² ≤ (1 + s)d² + (1 + 1/s)e² for every s > 0.
        return (1 + 1 / share) * error**2


class AbsoluteCost(NamedTuple):
    """|a − b|."""

    @property
    def convex(self) -> bool:
        return True

    def __call__(self, a: Number, b: Number) -> Number:
        return abs(a - b)

    def drift(self, error: float, share: float) -> float:
        return error


class RootCost(NamedTuple):
    """√|a − b|."""

    @property
    def convex(self) -> bool:
        return False

    def __call__(self, a: Number, b: Number) -> Number:
        return sqrt(abs(a - b))

    def drift(self, error: float, share: float) -> float:
        return error**0.5


Cost = SquaredCost | AbsoluteCost | RootCost
COSTS: dict[float, Cost] = {2: SquaredCost(), 1: AbsoluteCost(), 0.5: RootCost()}

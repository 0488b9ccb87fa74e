"""What the engine asks of an elastic measure."""

from math import inf
from typing import Any, NamedTuple, Self

import numpy as np

from aeon_ene.measures.algebra import Number, Point
from aeon_ene.measures.costs import Cost


class Site(NamedTuple):
    """What a recurrence can read at cell (i, j), apart from the matrix itself."""

    x: Point
    y: Point
    x_before: Point  # zero before the first sample
    y_before: Point
    by_offset: Number  # entry |i − j| of the measure's table


_DEFINITION = {"outside", "per_channel", "table", "gap", "closing", "cell", "finish"}
_FACTS = "symmetric", "zero_on_self", "accumulates", "least_cost", "drift", "floor"


class Recurrence:
    """An elastic measure: a ``NamedTuple`` of parameters that also derives from this class.

    The first group of members defines the distance. The second states facts that let the
    engine skip work. Their defaults claim nothing, and a subclass that changes the definition of
    a measure does not inherit them.
    """

    outside = inf  # the value of a cell outside the band
    per_channel = False  # one matrix for each channel, with the results summed

    # `table(offsets, longest)` gives `Site.by_offset`, in NumPy, for a pair of that length.
    table: Any = None
    # `gap(point)`, summed over a series, fills that series' border; `outside` does without it.
    gap: Any = None
    # With `per_channel`, `closing(x, y)` ≥ 0 of the last two samples is added to the last entry.
    closing: Any = None
    # If the measure counts matches, `matches(x, y)` tells one; its path then lists only those.
    matches: Any = None

    def cell(self, at: Site, diagonal: Number, up: Number, left: Number) -> Number:
        """The matrix entry at a site, from its three predecessors."""
        raise NotImplementedError

    def finish(self, corner: Number, shorter: Number) -> Number:
        """The distance, from the last entry and the length of the shorter series."""
        return corner

    symmetric = False  # swapping the two series changes no bit of the distance
    zero_on_self = False  # every series is at distance zero from itself
    # No cell is below the predecessor it came from, and `finish` changes nothing.
    accumulates = False

    def least_cost(self, longest: int) -> tuple[Cost, float] | None:
        """(cost, factor) such that each cell adds at least factor × cost(x, y)."""
        return None

    def drift(self, error: float, channels: int, share: float) -> float | None:
        """Bound the effect of an error in each difference of two samples.

        A step's cost then grows by at most `share` of itself plus the amount returned.
        None or infinity means that there is no such bound.
        """
        return None

    def floor(self, other: Self, lengths: list[int]) -> float:
        """A factor f with self ≥ f × other on every pair, in the same band or a narrower one.

        `other` is the same measure with other parameters.
        """
        return 0.0

    def rank(self: Any) -> tuple[float, ...]:
        """A key that sorts the settings of a measure so that each is a floor for the later ones."""
        return tuple(float(np.sum(value)) for value in self if not isinstance(value, tuple))

    def __init_subclass__(cls) -> None:
        stated = vars(cls).keys()
        parents = [base for base in cls.__bases__ if issubclass(base, Recurrence)]
        if stated & _DEFINITION and any(parent.cell is not Recurrence.cell for parent in parents):
            for fact in _FACTS:
                if fact not in stated:
                    setattr(cls, fact, getattr(Recurrence, fact))

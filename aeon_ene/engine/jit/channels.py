"""The samples that a measure sees, and their sums over channels.

A sample with few channels is a tuple of symbols. One with many stays in memory, and a sum over
its channels is a loop.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from aeon_ene.engine.jit.symbols import Symbol, fold
from aeon_ene.measures.algebra import Point

Term = Callable[..., Symbol]


class ChannelSum(NamedTuple):
    term: Term
    points: Sequence[Point]

    def at(self, channel: Symbol | int) -> Symbol:
        return self.term(*(point[channel] for point in self.points))


def add_up(sums: Sequence[ChannelSum], channels: Symbol) -> tuple[Symbol, ...]:
    """Several sums in one loop, each from its first channel to its last."""

    def add(channel: Symbol, totals: Sequence[Symbol]) -> list[Symbol]:
        return [total + each.at(channel) for total, each in zip(totals, sums, strict=True)]

    first = [each.at(0) for each in sums]
    # Unrolled, a loop over vectors runs out of registers for its totals.
    return fold(1, channels, first, add, unroll=not any(total.lanes for total in first))


@dataclass
class SharedLoop:
    """Computes the channel sums of several cells in one loop, as a matrix product is blocked.

    A lone sum waits for each of its additions, and loads two samples for each. Together, the sums
    overlap and share their loads. The cells are traced twice: once to learn which sums they ask
    for, and, after `run`, to use the totals.
    """

    channels: Symbol
    asked: dict[Hashable, ChannelSum] = field(default_factory=dict)
    totals: dict[Hashable, Symbol] | None = None

    def run(self) -> None:
        totals = add_up(list(self.asked.values()), self.channels) if self.asked else ()
        self.totals = dict(zip(self.asked, totals, strict=True))

    def total(self, wanted: ChannelSum) -> Symbol:
        key = _identity(wanted)
        if self.totals is None:
            if key is not None:
                self.asked[key] = wanted
            return wanted.at(0)  # a stand-in of the right type
        return self.totals[key] if key in self.totals else add_up([wanted], self.channels)[0]


def _identity(wanted: ChannelSum) -> Hashable | None:
    """None if the sum may depend on a value of its cell, and so cannot run before the cell."""
    term, points = wanted
    if not all(isinstance(point, SharedPoint) for point in points):
        return None
    if isinstance(term, tuple):  # a field of the measure
        return id(term), *map(id, points)
    captures = ("__closure__", "__defaults__", "__kwdefaults__", "__self__")
    if hasattr(term, "__code__") and all(getattr(term, name, None) is None for name in captures):
        return term.__code__, *map(id, points)
    return None


@dataclass(eq=False)
class SharedPoint:
    """A sample whose sums go through a `SharedLoop`."""

    point: Point
    loop: SharedLoop

    def __getitem__(self, channel: Symbol | int) -> Symbol:
        return self.point[channel]

    def sum_channels(self, term: Term, points: Sequence[Point]) -> Symbol:
        return self.loop.total(ChannelSum(term, points))

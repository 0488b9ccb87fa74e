"""Complexity and entropy of single series and of pairs, on any device."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from aeon_ene.engine.jit.access import Channels, Series, sample
from aeon_ene.engine.jit.compiling import kernel, routine
from aeon_ene.engine.jit.symbols import Index, Memory, Symbol, fold
from aeon_ene.engine.jit.tracing import Value, traced
from aeon_ene.measures.algebra import sqrt, square
from aeon_ene.measures.lockstep import Lockstep

# Terms of an entropy are rounded to this grid. Their sum is then exact, whatever its order,
# so H(q − c) and H(c − q) have the same bits.
_ENTROPY_GRID = 2.0**49
_NO_FRACTION = 2.0**52  # adding it rounds a float to an integer, with halves going to the even one

Totals = Sequence[Symbol]


@traced
def conclude(measure: Lockstep, total: Symbol, x: Symbol, y: Symbol, joint: Symbol) -> Symbol:
    """A lock-step distance, in the precision of its total."""
    return measure.finish(total, total.like(x), total.like(y), total.like(joint))


def over_samples(
    first: int,
    length: Symbol,
    channels: Symbol | None,
    totals: Totals,
    add: Callable[[Symbol, Index, Totals], Totals],
) -> Totals:
    """``totals = add(time, channel, totals)`` in the one order that every path sums in.

    `channels` is None for a series that is known to have one.
    """

    def step(t: Symbol, totals: Totals) -> Totals:
        if channels is None:
            return add(t, 0, totals)
        return fold(0, channels, totals, lambda c, totals: add(t, c, totals))

    return fold(first, length, totals, step)


def squared_step(series: Series, time: Symbol, channel: Index) -> Symbol:
    """A complexity is the root of the sum of these."""
    return square(series.load(time, channel) - series.load(time - 1, channel))


@traced
def complexity(series: Series, length: Symbol, channels: Symbol | None) -> Symbol:
    def add(t: Symbol, c: Index, totals: Totals) -> Totals:
        return [totals[0] + squared_step(series, t, c)]

    return sqrt(over_samples(1, length, channels, [length.as_float64().like(0)], add)[0])


class Levels(NamedTuple):
    """One channel of a series, quantised as it is read."""

    series: Series
    low: Value
    span: Value
    n_bins: Value

    @property
    def channels(self) -> Channels:
        return self.series.channels

    def load(self, time: Index, channel: Index = 0) -> Symbol:
        level = (self.series.load(time, channel) - self.low) / self.span * (self.n_bins - 1)
        return (level.unfused() + _NO_FRACTION - _NO_FRACTION).index()


@routine
def levels_of(series: Series, length: int, channel: int, n_bins: int) -> Levels:
    """Quantise a channel on its own range; a flat channel becomes zeros."""
    low = high = sample(series, 0, channel)
    for t in range(1, length):
        value = sample(series, t, channel)
        low, high = min(low, value), max(high, value)
    return Levels(series, low, high - low if high > low else 1.0, n_bins)


class Gaps(NamedTuple):
    """The differences of two quantised series, from 1 to 2 × n_bins − 1."""

    x: Series
    y: Series
    n_bins: Value

    @property
    def channels(self) -> Channels:
        return self.x.channels

    def load(self, time: Index, channel: Index = 0) -> Symbol:
        return self.n_bins + self.x.load(time, channel) - self.y.load(time, channel)


@traced
def tally(
    streams: Sequence[Series], histograms: Sequence[Memory], channel: Symbol, length: Symbol
) -> None:
    """Count the levels of each stream in its histogram, in one pass over time."""

    def step(t: Symbol, _: object) -> list[Symbol]:
        levels = [stream.load(t, channel) for stream in streams]
        for level, counts in zip(levels, histograms, strict=True):
            counts.store(level, counts[level] + 1)
        return []

    fold(0, length, [], step)


@routine
def bits(count: int, length: int) -> float:
    """What a value seen `count` times in `length` adds to the entropy."""
    share = max(count, 1) / length
    return math.floor(-count / length * math.log2(share) * _ENTROPY_GRID + 0.5) / _ENTROPY_GRID


@kernel
def _tabulate_bits(table: np.ndarray) -> None:
    for count in range(len(table)):
        table[count] = bits(count, len(table) - 1)


def bits_table(length: int) -> np.ndarray:
    """`bits` for every count. Devices look it up, because their logarithms differ."""
    table = np.empty(length + 1)
    _tabulate_bits(table)
    return table


@routine
def entropy_of(counts: np.ndarray, size: int, length: int, table: np.ndarray | None) -> float:
    """The entropy of the histogram ``counts[:size]``, by `bits_table` or without one."""
    total = 0.0
    for k in range(size):
        if table is not None:
            total += table[np.uint32(counts[k])]
        elif counts[k] > 0:
            total += bits(int(counts[k]), length)
    return total


@routine
def drain_entropy(counts: np.ndarray, size: int, length: int, table: np.ndarray | None) -> float:
    """Like `entropy_of`, but the histogram is left empty."""
    entropy = entropy_of(counts, size, length, table)
    for k in range(size):
        counts[k] = 0
    return entropy


@routine
def joint_entropy(
    x: Series,
    y: Series,
    channel: int,
    length: int,
    n_bins: int,
    table: np.ndarray,
    counts: np.ndarray,
) -> float:
    """The entropy of the differences of two quantised channels. `counts` is 2 × n_bins zeros."""
    tally((Gaps(x, y, n_bins),), (counts,), channel, length)
    return drain_entropy(counts, 2 * n_bins, length, table)

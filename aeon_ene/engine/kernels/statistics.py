"""Lock-step sums, complexity and entropy of single series and pairs, on any device."""

import math
from typing import Any

import numpy as np

from aeon_ene.engine.jit.access import sample
from aeon_ene.engine.jit.compiling import kernel, routine
from aeon_ene.engine.jit.symbols import Symbol, fold
from aeon_ene.engine.jit.tracing import traced
from aeon_ene.measures.algebra import square

# Terms of an entropy are rounded to this grid. Their sum is then exact, whatever its order,
# so H(q − c) and H(c − q) have the same bits.
_ENTROPY_GRID = 2.0**49


@traced
def add_square(total: Symbol, a: Symbol, b: Symbol) -> Symbol:
    return total + square(a - b)


@traced
def conclude(measure: Any, total: Symbol, x: Symbol, y: Symbol, joint: Symbol) -> Symbol:
    """A lock-step distance, in the precision of its total."""
    return measure.finish(total, total.like(x), total.like(y), total.like(joint))


@traced
def lockstep_totals(
    measure: Any, values: Any, starts: Any, width: Any, other: Any, size: Symbol
) -> tuple[Symbol, ...]:
    """The summed terms of several series in `values` against `other`, `size` elements each.

    The several have ``len(width)`` consecutive values for each element of `other`.
    """

    def step(t: Symbol, totals: Any) -> list[Symbol]:
        y, at = other.load(t), t * len(width)
        return [
            total + measure.term(*(values[start + at + k] for k in range(len(width))), y)
            for total, start in zip(totals, starts, strict=True)
        ]

    return fold(0, size, [other.load(size.like(0)).like(0)] * len(starts), step)


@routine
def complexity(series: Any, length: int, channels: int) -> float:
    total = 0.0
    for k in range((length - 1) * channels):  # element k is channel k of time 0
        total = add_square(total, sample(series, 1, k), sample(series, 0, k))
    return math.sqrt(total)


@routine
def extent(series: Any, length: int, channel: int) -> tuple[float, float]:
    """The least value of a channel and its range; a flat channel is given the range 1."""
    low = high = sample(series, 0, channel)
    for t in range(1, length):
        value = sample(series, t, channel)
        low, high = min(low, value), max(high, value)
    return low, high - low if high > low else 1.0


@routine
def level(value: float, low: float, span: float, n_bins: int) -> int:
    """The bin of a value. Halves go to the even bin."""
    return round((value - low) / span * (n_bins - 1))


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
def drain_entropy(counts: Any, size: int, length: int, table: Any) -> float:
    """The entropy of the histogram ``counts[:size]``, which is left empty. `table` may be None."""
    total = 0.0
    for k in range(size):
        if counts[k] > 0:
            total += bits(int(counts[k]), length) if table is None else table[int(counts[k])]
            counts[k] = 0
    return total


@routine
def joint_entropy(
    x: Any, y: Any, channel: int, length: int, n_bins: int, table: Any, counts: Any
) -> float:
    """The entropy of the differences of two quantised channels. `counts` is 2 × n_bins zeros."""
    for t in range(length):
        counts[n_bins + sample(x, t, channel) - sample(y, t, channel)] += 1
    return drain_entropy(counts, 2 * n_bins, length, table)

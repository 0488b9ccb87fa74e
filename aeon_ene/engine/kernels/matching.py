"""The best match of a short pattern among the windows of a series, on any device."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from aeon_ene.engine.jit.access import Packed, Stored
from aeon_ene.engine.jit.compiling import kernel
from aeon_ene.engine.jit.symbols import Memory, Symbol, fold
from aeon_ene.engine.jit.tracing import ONE, Array, traced
from aeon_ene.engine.kernels.layout import Layout
from aeon_ene.measures.algebra import maximum, minimum, sqrt, square, where


class Patterns(NamedTuple):
    """Pattern s is ``means[s] + centred[starts[s]:][:lengths[s]]``, its samples `dilations` apart.

    A normalised one has mean 0 and variance 1, or 0 if flat, and meets z-normalised windows.
    """

    centred: Array
    starts: Array
    lengths: Array
    dilations: Array
    normalised: Array
    means: Array
    variances: Array


@traced
def best_match(
    patterns: Patterns,
    s: Symbol,
    series: Packed | Stored,
    n: Symbol,
    out: Memory,
    places: tuple[Symbol, Symbol],
) -> None:
    """Store the least mean squared difference from a window, and where the first such begins."""
    start, length, dilation, normalised, mean, variance = (field[s] for field in patterns[1:])
    span, zero = (length - 1) * dilation + 1, series.load(s.like(0)).like(0)
    share = 1 / mean.like(length)

    def window(p: Symbol, best: Sequence[Symbol]) -> list[Symbol]:
        first = series.load(p)  # sums of differences from it lose nothing to an offset

        def add(k: Symbol, sums: Sequence[Symbol]) -> list[Symbol]:
            total, squares, products = sums
            value = series.load(p + k * dilation) - first
            product = value * patterns.centred[start + k]
            return [total + value, squares + square(value), products + product]

        total, squares, products = fold(1, length, [zero] * 3, add)
        level = total / length
        spread, shared = maximum(squares * share - square(level), 0), 2 * products / length
        shape = where(spread > 0, 1 - shared / sqrt(spread), 0)
        plain = square(level + first - mean) + (spread - shared)
        gap = where(p + span <= n, variance + where(normalised > 0, shape, plain), inf)
        least, position = best
        return [minimum(gap, least), where(gap < least, p, position)]

    windows = n.across_lanes(maximum).index() - span + 1
    gap, position = fold(0, windows, [zero.like(inf), zero], window)
    gap_place, position_place = places
    out.store(gap_place, maximum(gap, 0))
    out.store(position_place, position)


@kernel
def match_each(first: int, last: int, patterns: Patterns, series: Layout, out: np.ndarray) -> None:
    """One pair of a pattern and a case at a time; `out` is [gap or position][pattern][case]."""
    width = len(series.starts)
    for p in range(first, last):
        case, places = p % width, (p, p + len(out) // 2)
        values = Stored(series.values, series.starts[case], ONE)
        best_match(patterns, p // width, values, series.lengths[case], out, places)

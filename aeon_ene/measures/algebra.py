"""The operations that a measure is written in.

A measure never sees concrete numbers. The engine calls it once, while compiling, on symbols
that support arithmetic, comparisons, ``abs`` and the functions below. So a measure cannot
branch on a value with ``if``; it uses `where`. A product that feeds a sum is rounded
once, with the sum, which keeps every back end on the same bits; only an x86 processor without
FMA rounds it twice.

A *point* is one sample of a series: a number for each channel.
"""

from collections.abc import Callable
from functools import reduce
from numbers import Real
from operator import add
from typing import Any

Number = Any  # a symbol, or a Python number beside one
Point = Any  # a tuple of symbols, or, with many channels, an object that sums over them in a loop


def minimum(first: Number, *others: Number) -> Number:
    """The least argument. The result waits least for the last, so put the newest there."""
    return reduce(lambda a, b: b.minimum(a) if isinstance(a, Real) else a.minimum(b), others, first)


def maximum(first: Number, *others: Number) -> Number:
    """The greatest argument."""
    return reduce(lambda a, b: b.maximum(a) if isinstance(a, Real) else a.maximum(b), others, first)


def clip(value: Number, low: Number, high: Number) -> Number:
    """The number in [low, high] that is closest to `value`."""
    return minimum(maximum(value, low), high)


def where(condition: Number, chosen: Number, otherwise: Number) -> Number:
    """`chosen` where `condition` holds, and `otherwise` elsewhere."""
    return condition.where(chosen, otherwise)


def sqrt(value: Number) -> Number:
    """The correctly rounded square root."""
    return value.sqrt()


def square(value: Number) -> Number:
    """value²."""
    return value * value


def over_channels(term: Callable[..., Number], *points: Point) -> Number:
    """The sum of `term` over the channels of `points`, first channel first."""
    if hasattr(points[0], "sum_channels"):
        return points[0].sum_channels(term, points)
    return reduce(add, map(term, *points))


def squared(a: Point, b: Point) -> Number:
    """‖a − b‖²."""
    return over_channels(lambda p, q: square(p - q), a, b)


def norm(a: Point, b: Point) -> Number:
    """‖a − b‖."""
    if hasattr(a, "sum_channels") or len(a) > 1:
        return sqrt(squared(a, b))
    return abs(a[0] - b[0])


def power(base: Number, exponent: Number) -> Number:
    """base to an exponent that is a parameter or a constant, with the same bits on every device."""
    return base**exponent

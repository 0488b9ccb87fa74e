"""A lower bound and a rank for a pair, from a short summary of each series.

Every path starts in the top left corner of the matrix and ends in the bottom right one, so the
cheapest ways out of those two small squares bound the cost of the ends. Between them the series
is cut into pieces. By LB_Keogh each sample of x costs at least its distance from the envelope of
y. As in LB_Webb, a sample of y adds its distance from the envelope of x, but for the part that a
sample of x may have paid already, which the envelope of y's own envelope marks off. Under a convex
cost, a piece costs at least as much as if all its samples were at its mean.

Pieces are shares of the length, so series of different lengths have summaries of one size.

A summary holds a flag, the first and the last `CORNER` samples of each channel, and then the
mean, the weight and the two envelopes of each piece of each channel. Summaries are laid out
[block][element][case], with the cases from shortest to longest.
"""

import math
from functools import reduce
from typing import Any, NamedTuple

from aeon_ene.engine.jit.access import Stored, sample
from aeon_ene.engine.jit.compiling import kernel, routine
from aeon_ene.engine.jit.host import VECTOR_BYTES
from aeon_ene.engine.jit.symbols import Symbol, fold
from aeon_ene.engine.jit.tracing import traced
from aeon_ene.measures.algebra import clip, maximum, minimum, square, where

BLOCK = VECTOR_BYTES // 4  # cases; as many as there are lanes in float32
CORNER = 4  # samples
_MEAN, _WEIGHT, _LOW, _HIGH, _LEAST_HIGH, _GREATEST_LOW, _FIELDS = range(7)
_BOUND_IN_A_RANK = 10  # times as much as the squared differences of the means


class Recipe(NamedTuple):
    """How both sides of a job are summarised."""

    pieces: int
    reach: int  # pieces to either side that a piece can be matched with
    shortest: int  # a series shorter than this bounds nothing
    heaviest: int  # a piece of more samples than this bounds nothing
    convex: bool  # without that, the samples of y add nothing
    slack: float  # added to the envelope, for the rounding of means


class Estimator(NamedTuple):
    """The summaries of both sides of a job, and what turns them into bounds."""

    x: Any
    y: Any
    channels: int
    pieces: int
    cost: Any  # of two samples
    factor: float  # on the summed cost
    underflow: float  # taken off, since underflow has no relative bound


class Estimates(NamedTuple):
    """Flat matrices whose rows are `pitch` apart. A low rank marks a likely neighbour."""

    bounds: Any
    ranks: Any
    pitch: int


def summary_size(channels: int, pieces: int) -> int:
    return 1 + channels * (2 * CORNER + _FIELDS * pieces)


_size = routine(summary_size)


@routine
def _envelop(low: Any, high: Any, recipe: Recipe, slack: float) -> None:
    """In place, from the values of each piece to the extremes within its reach, by doubling."""
    step, covered = _FIELDS * BLOCK, 1
    while covered <= recipe.reach:
        shift = min(covered, recipe.reach + 1 - covered)
        covered += shift
        for p in range(recipe.pieces - shift):
            low[p * step] = min(low[p * step], low[(p + shift) * step])
            high[p * step] = max(high[p * step], high[(p + shift) * step])
    for p in range(recipe.pieces - 1, -1, -1):
        earlier = max(p - recipe.reach, 0) * step
        low[p * step] = min(low[p * step], low[earlier]) - slack
        high[p * step] = max(high[p * step], high[earlier]) + slack


@routine
def _fill_envelopes(fields: Any, recipe: Recipe) -> None:
    low, high = fields[_LOW * BLOCK :], fields[_HIGH * BLOCK :]
    least_high, greatest_low = fields[_LEAST_HIGH * BLOCK :], fields[_GREATEST_LOW * BLOCK :]
    _envelop(low, high, recipe, recipe.slack)
    for place in range(0, recipe.pieces * _FIELDS * BLOCK, _FIELDS * BLOCK):
        least_high[place] = high[place] if recipe.convex else -math.inf
        greatest_low[place] = low[place] if recipe.convex else math.inf
    _envelop(least_high, greatest_low, recipe, 2 * recipe.slack)


@routine
def _cut(series: Stored, length: int, channel: int, recipe: Recipe, fields: Any) -> None:
    for p in range(recipe.pieces):
        start, stop = p * length // recipe.pieces, (p + 1) * length // recipe.pieces
        low, high, total, count = math.inf, -math.inf, 0.0, 0
        for t in range(start, stop):
            value = sample(series, t, channel)
            low, high = min(low, value), max(high, value)
            if CORNER <= t < length - CORNER:
                total, count = total + value, count + 1
        place = p * _FIELDS * BLOCK
        fields[place + _MEAN * BLOCK] = total / count if count else sample(series, start, channel)
        if length < recipe.shortest:
            low, high, count = -math.inf, math.inf, 0
        fields[place + _LOW * BLOCK], fields[place + _HIGH * BLOCK] = low, high
        fields[place + _WEIGHT * BLOCK] = count if count <= recipe.heaviest else 0


@kernel
def summarise(first: int, last: int, source: Any, order: Any, recipe: Recipe, out: Any) -> None:
    channels = source.channels
    size = _size(channels, recipe.pieces)
    for k in range(first, last):
        series, length = (
            Stored(source.values, source.starts[order[k]], channels),
            source.lengths[order[k]],
        )
        summary = out[k // BLOCK * BLOCK * size + k % BLOCK :]
        summary[0] = 1 if length >= recipe.shortest else 0
        for c in range(channels):
            ends = summary[(1 + 2 * CORNER * c) * BLOCK :]
            for t in range(CORNER):
                ends[t * BLOCK] = sample(series, min(t, length - 1), c)
                ends[(CORNER + t) * BLOCK] = sample(series, max(length - 1 - t, 0), c)
            fields = summary[(1 + 2 * CORNER * channels + _FIELDS * recipe.pieces * c) * BLOCK :]
            _cut(series, length, c, recipe, fields)
            _fill_envelopes(fields, recipe)


def _cheapest_exit(costs: list[Symbol]) -> Symbol:
    """The least cost of a path from the first cell of a square to its last row or column."""
    cells: dict[tuple[int, int], Symbol] = {}
    for k, cost in enumerate(costs):
        i, j = divmod(k, CORNER)
        before = [cells[at] for at in ((i - 1, j - 1), (i - 1, j), (i, j - 1)) if at in cells]
        cells[i, j] = cost + minimum(*before) if before else cost
    return reduce(minimum, [cell for at, cell in cells.items() if CORNER - 1 in at])


def trace_estimate(
    estimator: Estimator, row: Symbol, column: Symbol, lanes: int | None
) -> tuple[Symbol, Symbol]:
    """The bound and the rank of one query against one reference, or one in each lane.

    For lanes the queries are laid out [case][element], which keeps each in a few cache lines.
    """
    cost, channels = estimator.cost, estimator.channels
    size = summary_size(channels, estimator.pieces)  # of symbols
    x_start, y_start = (k / BLOCK * BLOCK * size + (k & BLOCK - 1) for k in (row, column))

    x_start, x_step = (row * size, 1) if lanes else (x_start, BLOCK)

    def both(element: Any) -> tuple[Symbol, Symbol]:
        y = estimator.y.load(y_start + element * BLOCK, lanes)
        return y.like(estimator.x[x_start + element * x_step]), y

    x_counts, y_counts = both(0)
    zero = y_counts.like(0)

    def corner(first: int) -> Symbol:
        def costs(channel: Any) -> list[Symbol]:
            xs, ys = zip(*(both(first + 2 * CORNER * channel + t) for t in range(CORNER)))
            return [cost(x, y) for x in xs for y in ys]

        def add(channel: Symbol, totals: Any) -> list[Symbol]:
            return [total + term for total, term in zip(totals, costs(channel), strict=True)]

        return _cheapest_exit(list(fold(1, channels, costs(0), add)))

    def piece(p: Symbol, sums: Any) -> list[Symbol]:
        place = 1 + 2 * CORNER * channels + _FIELDS * p
        x, y = zip(*(both(place + field) for field in range(_FIELDS)), strict=True)
        low, high = minimum(x[_LOW], y[_LEAST_HIGH]), maximum(x[_HIGH], y[_GREATEST_LOW])
        return [
            sums[0] + cost(clip(x[_MEAN], y[_LOW], y[_HIGH]), x[_MEAN]) * x[_WEIGHT],
            sums[1] + cost(clip(y[_MEAN], low, high), y[_MEAN]) * y[_WEIGHT],
            sums[2] + square(x[_MEAN] - y[_MEAN]),
        ]

    ends = corner(1) + corner(1 + CORNER)
    of_x, of_y, differences = fold(0, channels * estimator.pieces, [zero] * 3, piece)
    bound = (ends + of_x + of_y) * estimator.factor - estimator.underflow
    trusted = (x_counts > 0) & (y_counts > 0) & (bound > 0)
    bound = where(trusted, bound, 0)
    return bound, differences + bound * _BOUND_IN_A_RANK


@traced
def estimate(estimator: Estimator, row: Symbol, column: Symbol) -> tuple[Symbol, Symbol]:
    return trace_estimate(estimator, row, column, None)

"""A lower bound and a rank for a pair, from a short summary of each series.

Every path starts in the top left corner of the matrix and ends in the bottom right one, so the
cheapest ways out of those two small squares bound the cost of the ends. Between them the series
is cut into pieces. By LB_Keogh each sample costs at least its distance from the other series'
envelope, and under a convex cost a piece costs at least as much as if all its samples were at its
mean. Pieces are shares of the length, so series of different lengths have summaries of one size.

A summary holds a flag, the first and the last `CORNER` samples of each channel, and then the
mean, the envelope and the weight of each piece of each channel. Summaries are laid out
[block][element][case], with the cases from shortest to longest.
"""

import math
from functools import reduce
from typing import Any, NamedTuple

from aeon_ene.engine.jit.access import Stored, sample
from aeon_ene.engine.jit.compiling import kernel, routine
from aeon_ene.engine.jit.symbols import Symbol, fold
from aeon_ene.engine.jit.tracing import traced
from aeon_ene.measures.algebra import clip, maximum, minimum, square, where

BLOCK = 32  # cases
CORNER = 4  # samples
_MEAN, _LOW, _HIGH, _WEIGHT, _FIELDS = range(5)


class Recipe(NamedTuple):
    """How both sides of a job are summarised."""

    pieces: int
    reach: int  # pieces to either side that a piece can be matched with
    shortest: int  # a series shorter than this bounds nothing
    heaviest: int  # a piece of more samples than this bounds nothing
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
def _widen(fields: Any, recipe: Recipe) -> None:
    """From the extremes of each piece to those within its reach, by doubling."""
    step, low, high = _FIELDS * BLOCK, fields[_LOW * BLOCK :], fields[_HIGH * BLOCK :]
    covered = 1
    while covered <= recipe.reach:
        shift = min(covered, recipe.reach + 1 - covered)
        covered += shift
        for p in range(recipe.pieces - shift):
            low[p * step] = min(low[p * step], low[(p + shift) * step])
            high[p * step] = max(high[p * step], high[(p + shift) * step])
    for p in range(recipe.pieces - 1, -1, -1):
        earlier = max(p - recipe.reach, 0) * step
        low[p * step] = min(low[p * step], low[earlier]) - recipe.slack
        high[p * step] = max(high[p * step], high[earlier]) + recipe.slack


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
            _widen(fields, recipe)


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
    """The bound and the rank of one query against one reference, or one in each lane."""
    cost, channels = estimator.cost, estimator.channels
    size = summary_size(channels, estimator.pieces)  # of symbols
    x_start, y_start = (k / BLOCK * BLOCK * size + (k & BLOCK - 1) for k in (row, column))

    def both(element: Any) -> tuple[Symbol, Symbol]:
        y = estimator.y.load(y_start + element * BLOCK, lanes)
        return y.like(estimator.x[x_start + element * BLOCK]), y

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
        means, lows, highs, weights = (both(place + field) for field in range(_FIELDS))
        return [
            sums[0] + cost(clip(means[0], lows[1], highs[1]), means[0]) * weights[0],
            sums[1] + cost(clip(means[1], lows[0], highs[0]), means[1]) * weights[1],
            sums[2] + square(means[0] - means[1]),
        ]

    ends = corner(1) + corner(1 + CORNER)
    of_x, of_y, rank = fold(0, channels * estimator.pieces, [zero] * 3, piece)
    bound = (ends + maximum(of_x, of_y)) * estimator.factor - estimator.underflow
    trusted = (x_counts > 0) & (y_counts > 0) & (bound > 0)
    return where(trusted, bound, 0), rank


@traced
def estimate(estimator: Estimator, row: Symbol, column: Symbol) -> tuple[Symbol, Symbol]:
    return trace_estimate(estimator, row, column, None)

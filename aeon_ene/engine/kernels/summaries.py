"""A short summary of each series, from which `bounds` works.

A summary holds a flag, the first and the last few samples of each channel, and then some pieces of
each channel. The series is cut into stretches, which are shares of its length, so series of
different lengths have summaries of one size. A *piece* is the samples of a stretch that lie at one
level of its range, so a spike is not averaged away. It has a mean, a weight and two envelopes.
Beside each piece is a mean over time, for ranking. Summaries are laid out [block][element][case].
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from aeon_ene.engine.jit.compiling import kernel, routine
from aeon_ene.engine.jit.symbols import Memory, Symbol, fold, in_lanes
from aeon_ene.engine.jit.tracing import Unrolled, Value, traced
from aeon_ene.engine.kernels.layout import Layout
from aeon_ene.measures.algebra import clip, maximum, minimum, where

MEAN, WEIGHT, LOW, HIGH, LEAST_HIGH, GREATEST_LOW, OUTLINE, FIELDS = range(8)


class Recipe(NamedTuple):
    """How both sides of a job are summarised."""

    block: Value  # cases
    corner: Value  # samples at each end, which count towards no piece's mean or weight
    pieces: Value
    levels: Value = 1  # pieces in a stretch
    reach: int = 0  # pieces to either side that a piece can be matched with
    shortest: int = 0  # a series shorter than this bounds nothing
    heaviest: int = 0  # a piece of more samples than this bounds nothing
    convex: bool = False  # without that, the envelope of the envelope excuses everything
    slack: float = 0.0  # added to the envelope, for the rounding of means


def summary_size(channels: int, corner: int, pieces: int) -> int:
    return 1 + channels * (2 * corner + FIELDS * pieces)


_size = routine(summary_size)


@traced
def _widen(fields: Memory, to: Symbol, source: Symbol, slack: Symbol, lanes: tuple) -> None:
    """Take into a pair of fields, a least value and then a greatest, those of another piece."""
    block, width = lanes[0], len(lanes[1]) if len(lanes[1]) > 1 else None
    for side, extreme, sign in (0, minimum, -1), (block, maximum, 1):
        values = fields.load(to + side, width), fields.load(source + side, width)
        fields.store(to + side, extreme(*values) + values[0].like(slack * sign))


@routine
def _envelop(fields: np.ndarray, recipe: Recipe, slack: float, together: Unrolled) -> None:
    """In place, from the values of each piece to the extremes within its reach, by doubling."""
    step, covered, lanes = FIELDS * recipe.block, 1, (recipe.block, together)
    while covered <= recipe.reach:
        shift = min(covered, recipe.reach + 1 - covered)
        covered += shift
        for p in range(recipe.pieces - shift):
            _widen(fields, p * step, (p + shift) * step, 0.0, lanes)
    for p in range(recipe.pieces - 1, -1, -1):
        _widen(fields, p * step, max(p - recipe.reach, 0) * step, slack, lanes)


@routine
def _fill_envelopes(fields: np.ndarray, recipe: Recipe, together: Unrolled) -> None:
    block = recipe.block
    _envelop(fields[LOW * block :], recipe, recipe.slack, together)
    for first in range(0, recipe.pieces * FIELDS * block, FIELDS * block):
        for place in range(first, first + len(together)):
            low, high = fields[place + LOW * block], fields[place + HIGH * block]
            fields[place + LEAST_HIGH * block] = high if recipe.convex else -math.inf
            fields[place + GREATEST_LOW * block] = low if recipe.convex else math.inf
    _envelop(fields[LEAST_HIGH * block :], recipe, 2 * recipe.slack, together)


class _Channel(NamedTuple):
    """One channel of a series, or of one in each lane. Times and lengths are float64."""

    source: Layout
    starts: list[Symbol]
    length: Symbol

    def reader(self, time: Symbol) -> Callable[[Symbol | int], Symbol]:
        """Gives the sample that is a number of steps after `time`."""
        values, step = self.source.values, self.source.channels
        places = [s + t.index() * step for s, t in zip(self.starts, time.each_lane(), strict=True)]
        return lambda k: in_lanes([values[place + k * step] for place in places])

    def time_of(self, piece: Symbol, recipe: Recipe) -> Symbol:
        return (self.length * piece / recipe.pieces).truncated()


class _Fields(NamedTuple):
    """The pieces of a channel, in a summary from element `first` on."""

    summary: Memory
    first: Symbol
    block: Symbol
    lanes: int | None

    def _place(self, piece: Symbol, field: int) -> Symbol:
        return (self.first + piece * FIELDS + field) * self.block

    def load(self, piece: Symbol, field: int) -> Symbol:
        return self.summary.load(self._place(piece, field), self.lanes)

    def store(self, piece: Symbol, field: int, value: Symbol) -> None:
        self.summary.store(self._place(piece, field), value)

    def add(self, piece: Symbol, value: Symbol, counted: Symbol) -> None:
        for field, amount in (MEAN, value), (WEIGHT, value.like(1)):
            self.store(piece, field, self.load(piece, field) + where(counted, amount, 0))


def _outline(series: _Channel, first: Symbol, recipe: Recipe, fields: _Fields) -> Sequence[Symbol]:
    """Store the means over time of the stretch whose first piece is `first`; return its range."""
    zero = fields.summary.constant(0, fields.lanes)

    def piece(p: Symbol, extremes: Sequence[Symbol]) -> Sequence[Symbol]:
        start = series.time_of(p, recipe)
        count = zero.like(maximum(series.time_of(p + 1, recipe) - start, 1))
        read = series.reader(start)

        def add(k: Symbol, state: Sequence[Symbol]) -> list[Symbol]:
            value, inside, (total, low, high) = read(k), count > k, state
            return [
                total + where(inside, value, 0),
                where(inside, minimum(value, low), low),
                where(inside, maximum(value, high), high),
            ]

        total, *extremes = fold(0, count.across_lanes(maximum), [zero, *extremes], add, False)
        fields.store(p, OUTLINE, total / count)
        return extremes

    nothing = [zero.like(math.inf), zero.like(-math.inf)]
    return fold(first, first + recipe.levels, nothing, piece, False)


def _cut(series: _Channel, first: Symbol, recipe: Recipe, fields: _Fields) -> None:
    """Cut a stretch into its pieces, whose fields come in as zeros."""
    levels, (low, high) = recipe.levels, _outline(series, first, recipe, fields)
    start = maximum(series.time_of(first, recipe), recipe.corner)
    stop = minimum(series.time_of(first + levels, recipe), series.length - recipe.corner)
    read, count, scale = series.reader(start), low.like(stop - start), levels / (high - low)

    def sort(k: Symbol, _: object) -> list[Symbol]:
        value, inside = read(k), count > k
        level = minimum((value - low) * scale, levels - 1).truncated()  # NaN, if flat, is the top

        def tally(n: Symbol, _: object) -> list[Symbol]:
            fields.add(first + n, value, inside & level.equals(n))
            return []

        if fields.lanes:
            fold(0, levels, [], tally, False)
        else:
            fields.add(first + level.index(), value, inside)
        return []

    def finish(p: Symbol, _: object) -> list[Symbol]:
        weight, bounds = fields.load(p, WEIGHT), series.length >= recipe.shortest
        fields.store(p, MEAN, fields.load(p, MEAN) / maximum(weight, 1))
        fields.store(p, WEIGHT, where(weight <= recipe.heaviest, weight, 0))
        fields.store(p, LOW, where(bounds, low, -math.inf))
        fields.store(p, HIGH, where(bounds, high, math.inf))
        return []

    fold(0, count.across_lanes(maximum), [], sort, False)
    fold(first, first + levels, [], finish, False)


def _copy_ends(series: _Channel, first: Symbol, recipe: Recipe, summary: Memory) -> None:
    def copy(k: Symbol, _: object) -> list[Symbol]:
        last = series.length - 1
        time = where(k < recipe.corner, last.like(k), last - (k - recipe.corner))
        summary.store((first + k) * recipe.block, series.reader(clip(time, 0, last))(0))
        return []

    fold(0, 2 * recipe.corner, [], copy, False)


@traced
def _summarise_cases(
    source: Layout, cases: Memory, recipe: Recipe, together: Unrolled, summary: Memory
) -> None:
    """All but the envelopes. If there are too few cases for the lanes, the last one repeats."""
    chosen = [cases[minimum(cases.size - 1, lane)] for lane in range(len(together))]
    length = in_lanes([source.lengths[case] for case in chosen]).as_float64()
    summary.store(0, where(length >= recipe.shortest, length.like(1), 0))

    def channel(c: Symbol, _: object) -> list[Symbol]:
        series = _Channel(source, [source.starts[case] + c for case in chosen], length)
        first = 1 + 2 * recipe.corner * source.channels + FIELDS * recipe.pieces * c
        fields = _Fields(summary, first, recipe.block, length.lanes)

        def stretch(number: Symbol, _: object) -> list[Symbol]:
            _cut(series, number * recipe.levels, recipe, fields)
            return []

        _copy_ends(series, 1 + 2 * recipe.corner * c, recipe, summary)
        return list(fold(0, recipe.pieces / recipe.levels, [], stretch, False))

    fold(0, source.channels, [], channel, False)


@kernel
def summarise(
    first: int,
    last: int,
    source: Layout,
    order: np.ndarray,
    recipe: Recipe,
    together: Unrolled,
    out: np.ndarray,
) -> None:
    """An index stands for `together` cases of one block, which are summarised in lanes."""
    channels, block, count = source.channels, recipe.block, len(together)
    size = _size(channels, recipe.corner, recipe.pieces)
    for k in range(first * count, last * count, count):
        summary = out[k // block * block * size + k % block :]
        _summarise_cases(source, order[k:], recipe, together, summary)
        for c in range(channels):
            start = 1 + 2 * recipe.corner * channels + FIELDS * recipe.pieces * c
            _fill_envelopes(summary[start * block :], recipe, together)

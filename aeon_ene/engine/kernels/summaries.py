"""A short summary of each series, from which `bounds` works.

A summary holds a flag, the first and the last few samples of each channel, and then some pieces of
each channel. The series is cut into stretches, which are shares of its length, so series of
different lengths have summaries of one size. A *piece* is the samples of a stretch that lie at one
level of its range, so a spike is not averaged away. It has a mean, a weight and two envelopes.
Beside each piece is a mean over time, for ranking. Summaries are laid out [block][element][case].
"""

import math
from typing import NamedTuple

import numpy as np

from aeon_ene.engine.jit.access import Stored, sample
from aeon_ene.engine.jit.compiling import kernel, routine
from aeon_ene.engine.jit.symbols import Memory, Symbol
from aeon_ene.engine.jit.tracing import Unrolled, traced
from aeon_ene.engine.kernels.layout import Layout
from aeon_ene.measures.algebra import maximum, minimum

MEAN, WEIGHT, LOW, HIGH, LEAST_HIGH, GREATEST_LOW, OUTLINE, FIELDS = range(8)


class Recipe(NamedTuple):
    """How both sides of a job are summarised."""

    block: int  # cases
    corner: int  # samples at each end, which count towards no piece's mean or weight
    pieces: int
    levels: int = 1  # pieces in a stretch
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


@routine
def _cut(series: Stored, length: int, channel: int, recipe: Recipe, fields: np.ndarray) -> None:
    """`fields` comes in as zeros."""
    block, levels, step = recipe.block, recipe.levels, FIELDS * recipe.block
    means, weights = fields[MEAN * block :], fields[WEIGHT * block :]
    stop = 0
    for first in range(0, recipe.pieces, levels):
        start, stop = stop, (first + levels) * length // recipe.pieces
        low, high = math.inf, -math.inf
        for t in range(start, stop):
            value = sample(series, t, channel)
            low, high = min(low, value), max(high, value)
        scale = levels / (high - low) if high - low > 1e-300 else 0.0
        for t in range(max(start, recipe.corner), min(stop, length - recipe.corner)):
            value = sample(series, t, channel)
            place = (first + min(int((value - low) * scale), levels - 1)) * step
            means[place] += value
            weights[place] += 1
        if length < recipe.shortest:
            low, high = -math.inf, math.inf
        for place in range(first * step, (first + levels) * step, step):
            means[place] /= max(weights[place], 1)
            weights[place] = weights[place] if weights[place] <= recipe.heaviest else 0
            fields[place + LOW * block], fields[place + HIGH * block] = low, high


@routine
def _outline(series: Stored, length: int, channel: int, recipe: Recipe, fields: np.ndarray) -> None:
    share = length / recipe.pieces
    for p in range(recipe.pieces):
        start, total = int(p * share), 0.0
        stop = max(min(int((p + 1) * share), length), start + 1)
        for t in range(start, stop):
            total += sample(series, t, channel)
        fields[(p * FIELDS + OUTLINE) * recipe.block] = total / (stop - start)


@routine
def _summarise_case(
    series: Stored, channels: int, length: int, recipe: Recipe, summary: np.ndarray
) -> None:
    block, corner = recipe.block, recipe.corner
    summary[0] = 1 if length >= recipe.shortest else 0
    for c in range(channels):
        ends = summary[(1 + 2 * corner * c) * block :]
        for t in range(corner):
            ends[t * block] = sample(series, min(t, length - 1), c)
            ends[(corner + t) * block] = sample(series, max(length - 1 - t, 0), c)
        fields = summary[(1 + 2 * corner * channels + FIELDS * recipe.pieces * c) * block :]
        _cut(series, length, c, recipe, fields)
        _outline(series, length, c, recipe, fields)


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
    """An index stands for `together` cases of one block, whose envelopes are drawn in lanes."""
    channels, block, count = source.channels, recipe.block, len(together)
    size = _size(channels, recipe.corner, recipe.pieces)
    for k in range(first * count, last * count, count):
        summary = out[k // block * block * size + k % block :]
        for lane in range(min(count, len(order) - k)):
            series = Stored(source.values, source.starts[order[k + lane]], channels)
            _summarise_case(
                series, channels, source.lengths[order[k + lane]], recipe, summary[lane:]
            )
        for c in range(channels):
            start = 1 + 2 * recipe.corner * channels + FIELDS * recipe.pieces * c
            _fill_envelopes(summary[start * block :], recipe, together)

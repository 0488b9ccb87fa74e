"""A short summary of each series, from which `bounds` works.

A summary holds a flag, the first and the last few samples of each channel, and then the mean, the
weight and two envelopes of each piece of each channel. Pieces are shares of the length, so series
of different lengths have summaries of one size. They are laid out [block][element][case].
"""

import math
from typing import NamedTuple

import numpy as np

from aeon_ene.engine.jit.access import Stored, sample
from aeon_ene.engine.jit.compiling import kernel, routine
from aeon_ene.engine.kernels.layout import Layout

MEAN, WEIGHT, LOW, HIGH, LEAST_HIGH, GREATEST_LOW, FIELDS = range(7)


class Recipe(NamedTuple):
    """How both sides of a job are summarised."""

    block: int  # cases
    corner: int  # samples at each end, which count towards no piece's mean or weight
    pieces: int
    reach: int = 0  # pieces to either side that a piece can be matched with
    shortest: int = 0  # a series shorter than this bounds nothing
    heaviest: int = 0  # a piece of more samples than this bounds nothing
    convex: bool = False  # without that, the envelope of the envelope excuses everything
    slack: float = 0.0  # added to the envelope, for the rounding of means


def summary_size(channels: int, corner: int, pieces: int) -> int:
    return 1 + channels * (2 * corner + FIELDS * pieces)


_size = routine(summary_size)


@routine
def _envelop(low: np.ndarray, high: np.ndarray, recipe: Recipe, slack: float) -> None:
    """In place, from the values of each piece to the extremes within its reach, by doubling."""
    step, covered = FIELDS * recipe.block, 1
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
def _fill_envelopes(fields: np.ndarray, recipe: Recipe) -> None:
    block = recipe.block
    low, high = fields[LOW * block :], fields[HIGH * block :]
    least_high, greatest_low = fields[LEAST_HIGH * block :], fields[GREATEST_LOW * block :]
    _envelop(low, high, recipe, recipe.slack)
    for place in range(0, recipe.pieces * FIELDS * block, FIELDS * block):
        least_high[place] = high[place] if recipe.convex else -math.inf
        greatest_low[place] = low[place] if recipe.convex else math.inf
    _envelop(least_high, greatest_low, recipe, 2 * recipe.slack)


@routine
def _cut(series: Stored, length: int, channel: int, recipe: Recipe, fields: np.ndarray) -> None:
    block, stop = recipe.block, 0
    for p in range(recipe.pieces):
        start, stop = stop, (p + 1) * length // recipe.pieces
        low, high, total, count = math.inf, -math.inf, 0.0, 0
        for t in range(start, stop):
            value = sample(series, t, channel)
            low, high = min(low, value), max(high, value)
            if recipe.corner <= t < length - recipe.corner:
                total, count = total + value, count + 1
        place = p * FIELDS * block
        fields[place + MEAN * block] = total / count if count else sample(series, start, channel)
        if length < recipe.shortest:
            low, high, count = -math.inf, math.inf, 0
        fields[place + LOW * block], fields[place + HIGH * block] = low, high
        fields[place + WEIGHT * block] = count if count <= recipe.heaviest else 0


@kernel
def summarise(
    first: int, last: int, source: Layout, order: np.ndarray, recipe: Recipe, out: np.ndarray
) -> None:
    channels, block, corner = source.channels, recipe.block, recipe.corner
    size = _size(channels, corner, recipe.pieces)
    for k in range(first, last):
        series = Stored(source.values, source.starts[order[k]], channels)
        summary, length = out[k // block * block * size + k % block :], source.lengths[order[k]]
        summary[0] = 1 if length >= recipe.shortest else 0
        for c in range(channels):
            ends = summary[(1 + 2 * corner * c) * block :]
            for t in range(corner):
                ends[t * block] = sample(series, min(t, length - 1), c)
                ends[(corner + t) * block] = sample(series, max(length - 1 - t, 0), c)
            fields = summary[(1 + 2 * corner * channels + FIELDS * recipe.pieces * c) * block :]
            _cut(series, length, c, recipe, fields)
            _fill_envelopes(fields, recipe)

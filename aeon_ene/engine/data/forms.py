"""Kernels that derive one form of a collection from another, for the cases [first, last).

The host runs each over all cases, and a GPU runs it with one case for each thread.
"""

import numpy as np

from aeon_ene.engine.jit.access import Sloped, sample
from aeon_ene.engine.jit.compiling import kernel
from aeon_ene.engine.kernels.layout import Layout, series_of
from aeon_ene.engine.kernels.statistics import complexity, drain_entropy, levels_of, tally


def piecewise_means(X: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The means, along the last axis, of the pieces that begin at the increasing `starts`."""
    stops = np.concatenate((starts[1:], X.shape[-1:]))  # np.diff takes longer than a small sum
    return np.add.reduceat(X, starts, axis=-1) / (stops - starts)


@kernel
def lay_out(lengths: np.ndarray, channels: int, starts: np.ndarray) -> tuple[int, int]:
    """On the host, where each series starts; returns the least and the greatest length."""
    shortest, longest, end = lengths[0], lengths[0], 0
    for case, length in enumerate(lengths):
        starts[case], end = end + channels, end + (length + 1) * channels
        shortest, longest = min(shortest, length), max(longest, length)
    return shortest, longest


@kernel
def copy(first: int, last: int, source: Layout, target: Layout) -> None:
    for case in range(first, last):
        size = source.lengths[case] * source.channels
        values = source.values[source.starts[case] :]
        copies = target.values[target.starts[case] :]
        for k in range(size):
            copies[k] = values[k]


@kernel
def differentiate(first: int, last: int, source: Layout, target: Layout) -> None:
    channels = source.channels
    for case in range(first, last):
        slopes = Sloped(series_of(source, case), channels)
        values = target.values[target.starts[case] :]
        for k in range(target.lengths[case] * channels):
            values[k] = sample(slopes, 0, k)  # element k is channel k of time 0


@kernel
def split(first: int, last: int, source: Layout, target: Layout) -> None:
    for case in range(first, last):
        for c in range(source.channels):
            start = target.starts[case * source.channels + c]
            for t in range(source.lengths[case]):
                target.values[start + t] = sample(series_of(source, case), t, c)


@kernel
def ranges(first: int, last: int, source: Layout, target: Layout, span: int) -> None:
    for case in range(first, last):
        values, count = source.values[source.starts[case] :], target.lengths[case]
        ends = target.values[target.starts[case] :]
        for k in range(count):
            low = high = values[k * span]
            for t in range(k * span + 1, (k + 1) * span if k + 1 < count else source.lengths[case]):
                low, high = min(low, values[t]), max(high, values[t])
            ends[2 * k], ends[2 * k + 1] = low, high


@kernel
def quantise(first: int, last: int, source: Layout, target: Layout, n_bins: int) -> None:
    for case in range(first, last):
        series, length = series_of(source, case), source.lengths[case]
        for c in range(source.channels):
            levels = levels_of(series, length, c, n_bins)
            for t in range(length):
                position = target.starts[case] + t * source.channels + c
                target.values[position] = sample(levels, t, c)


@kernel
def complexities(first: int, last: int, source: Layout, result: np.ndarray) -> None:
    for case in range(first, last):
        series, length = series_of(source, case), source.lengths[case]
        if source.channels == 1:
            result[case] = complexity(series, length, None)
        else:
            result[case] = complexity(series, length, source.channels)


@kernel
def entropies(
    first: int,
    last: int,
    levels: Layout,
    n_bins: int,
    table: np.ndarray,
    counts: np.ndarray,
    result: np.ndarray,
) -> None:
    histogram = counts[first * n_bins :]
    for case in range(first, last):
        for c in range(levels.channels):
            tally((series_of(levels, case),), (histogram,), c, levels.lengths[case])
            result[case] += drain_entropy(histogram, n_bins, levels.lengths[case], table)

"""Kernels that derive one form of a collection from another, for the cases [first, last).

The host runs each over all cases, and a GPU runs it with one case for each thread.
"""

from typing import NamedTuple

import numpy as np

from aeon_ene.engine.jit.access import Sloped, Stored, sample
from aeon_ene.engine.jit.compiling import kernel, routine
from aeon_ene.engine.kernels.statistics import complexity, drain_entropy, extent, level


class Layout(NamedTuple):
    """A collection as a kernel receives it."""

    values: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    channels: int


def piecewise_means(X: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The means, along the last axis, of the pieces that begin at the increasing `starts`."""
    return np.add.reduceat(X, starts, axis=-1) / np.diff(starts, append=X.shape[-1])


@routine
def _series(layout: Layout, case: int) -> Stored:
    return Stored(layout.values, layout.starts[case], layout.channels)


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
        slopes = Sloped(_series(source, case), channels)
        values = target.values[target.starts[case] :]
        for k in range(target.lengths[case] * channels):
            values[k] = sample(slopes, 0, k)  # element k is channel k of time 0


@kernel
def split(first: int, last: int, source: Layout, target: Layout) -> None:
    for case in range(first, last):
        for c in range(source.channels):
            start = target.starts[case * source.channels + c]
            for t in range(source.lengths[case]):
                target.values[start + t] = sample(_series(source, case), t, c)


@kernel
def quantise(first: int, last: int, source: Layout, target: Layout, n_bins: int) -> None:
    for case in range(first, last):
        series, length = _series(source, case), source.lengths[case]
        for c in range(source.channels):
            low, span = extent(series, length, c)
            for t in range(length):
                position = target.starts[case] + t * source.channels + c
                target.values[position] = level(sample(series, t, c), low, span, n_bins)


@kernel
def complexities(first: int, last: int, source: Layout, result: np.ndarray) -> None:
    for case in range(first, last):
        result[case] = complexity(_series(source, case), source.lengths[case], source.channels)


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
            for t in range(levels.lengths[case]):
                histogram[sample(_series(levels, case), t, c)] += 1
            result[case] += drain_entropy(histogram, n_bins, levels.lengths[case], table)


@kernel
def sketch(first: int, last: int, source: Layout, target: Layout) -> None:
    for case in range(first, last):
        series, length, pieces = _series(source, case), source.lengths[case], target.lengths[case]
        for piece in range(pieces):
            start = piece * length // pieces
            stop = max((piece + 1) * length // pieces, start + 1)
            for c in range(source.channels):
                total = 0.0
                for t in range(start, stop):
                    total += sample(series, t, c)
                position = target.starts[case] + piece * source.channels + c
                target.values[position] = total / (stop - start)

"""Kernels that derive one form of a collection from another, for the cases [first, last).

The host runs each over all cases, and a GPU runs it with one case for each thread.
"""

from typing import Any

from aeon_ene.engine.jit.access import Sloped, Stored, sample
from aeon_ene.engine.jit.compiling import kernel, routine
from aeon_ene.engine.kernels.statistics import complexity, drain_entropy, extent, level


@routine
def _series(store: Any, case: int) -> Stored:
    return Stored(store.values, store.starts[case], store.channels)


@kernel
def lay_out(lengths: Any, channels: int, starts: Any) -> tuple[int, int]:
    """On the host, where each series starts; returns the least and the greatest length."""
    shortest, longest, end = lengths[0], lengths[0], 0
    for case, length in enumerate(lengths):
        starts[case], end = end + channels, end + (length + 1) * channels
        shortest, longest = min(shortest, length), max(longest, length)
    return shortest, longest


@kernel
def copy(first: int, last: int, source: Any, target: Any) -> None:
    for case in range(first, last):
        size = source.lengths[case] * source.channels
        values = source.values[source.starts[case] :]
        copies = target.values[target.starts[case] :]
        for k in range(size):
            copies[k] = values[k]


@kernel
def differentiate(first: int, last: int, source: Any, target: Any) -> None:
    channels = source.channels
    for case in range(first, last):
        slopes = Sloped(_series(source, case), channels)
        values = target.values[target.starts[case] :]
        for k in range(target.lengths[case] * channels):
            values[k] = sample(slopes, 0, k)  # element k is channel k of time 0


@kernel
def split(first: int, last: int, source: Any, target: Any) -> None:
    for case in range(first, last):
        for c in range(source.channels):
            start = target.starts[case * source.channels + c]
            for t in range(source.lengths[case]):
                target.values[start + t] = sample(_series(source, case), t, c)


@kernel
def quantise(first: int, last: int, source: Any, target: Any, n_bins: int) -> None:
    for case in range(first, last):
        series, length = _series(source, case), source.lengths[case]
        for c in range(source.channels):
            low, span = extent(series, length, c)
            for t in range(length):
                position = target.starts[case] + t * source.channels + c
                target.values[position] = level(sample(series, t, c), low, span, n_bins)


@kernel
def complexities(first: int, last: int, source: Any, result: Any) -> None:
    for case in range(first, last):
        result[case] = complexity(_series(source, case), source.lengths[case], source.channels)


@kernel
def entropies(
    first: int, last: int, levels: Any, n_bins: int, table: Any, counts: Any, result: Any
) -> None:
    histogram = counts[first * n_bins :]
    for case in range(first, last):
        for c in range(levels.channels):
            for t in range(levels.lengths[case]):
                histogram[sample(_series(levels, case), t, c)] += 1
            result[case] += drain_entropy(histogram, n_bins, levels.lengths[case], table)


@kernel
def sketch(first: int, last: int, source: Any, target: Any) -> None:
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

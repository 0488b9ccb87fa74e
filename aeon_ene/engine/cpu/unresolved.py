"""The intervals that `kernels.interval_keys` leaves unresolved, summed in float64, in lanes."""

from collections.abc import Sequence
from math import inf

import numpy as np

from aeon_ene.engine.data.helpers import round_up
from aeon_ene.engine.jit.compiling import kernel
from aeon_ene.engine.jit.symbols import Memory, Symbol, fold
from aeon_ene.engine.jit.tracing import traced
from aeon_ene.measures.algebra import minimum

_LANES = 16  # several vectors, so that one minimum need not wait for the last


def by_time(cube: np.ndarray) -> np.ndarray:
    """(cases, time, channels) as [time][channel][case], with zeros up to a whole group of lanes."""
    samples = np.zeros((*cube.shape[1:], round_up(len(cube), _LANES)))
    samples[..., : len(cube)] = cube.transpose(1, 2, 0)
    return samples


@traced
def _add_squares(values: Memory, query: Symbol, totals: Memory) -> Symbol:
    """Add each case's squared difference from the query to its total; return the least total."""
    own = values[query]

    def add(group: Symbol, least: Sequence[Symbol]) -> list[Symbol]:
        gap = values.load(group * _LANES, _LANES) - own
        total = totals.load(group * _LANES, _LANES) + (gap * gap).unfused()
        totals.store(group * _LANES, total)
        return [minimum(total, least[0])]

    (least,) = fold(0, totals.size / _LANES, [totals.constant(inf, _LANES)], add)
    return least.across_lanes(minimum)


@traced
def _group_has(totals: Memory, first: Symbol, least: Symbol) -> Symbol:
    return (totals.load(first, _LANES) <= least).any()


@kernel
def count_unresolved(
    samples: np.ndarray,
    labels: np.ndarray,
    query: int,
    unresolved: np.ndarray,
    totals: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Add a query's right neighbours on the intervals that the keys left out.

    `samples` is from `by_time`, and `totals` is as wide. A distance grows with its interval, so the
    unresolved intervals of a start are the first ``unresolved[start]`` whose neighbour is not at
    zero.
    """
    length, channels, width = samples.shape
    for start in range(length):
        remaining, least = unresolved[start], 0.0
        if remaining == 0:
            continue
        for c in range(width):
            totals[c] = 0 if c < len(labels) else inf
        totals[query] = inf
        for t in range(start, length):
            for channel in range(channels):
                least = _add_squares(samples[t, channel], query, totals)
            if t == start or least == 0:
                continue
            nearest = 0
            while not _group_has(totals, nearest, least):
                nearest += _LANES
            while totals[nearest] > least:
                nearest += 1
            counts[start, t + 1] += labels[nearest] == labels[query]
            remaining -= 1
            if remaining == 0:
                break

"""Where each shapelet best matches each series, and how well."""

from math import inf
from typing import Any, NamedTuple

import numpy as np

from aeon_ene.engine.cpu.packing import (
    lane_buffer,
    lane_count,
    load_lanes,
    nothing_held,
    pack,
    padded,
)
from aeon_ene.engine.data.collection import Collection
from aeon_ene.engine.jit.access import Packed, Stored
from aeon_ene.engine.jit.compiling import kernel
from aeon_ene.engine.jit.symbols import Symbol, fold
from aeon_ene.engine.jit.tracing import ONE, traced
from aeon_ene.engine.schedule import workers
from aeon_ene.engine.schedule.devices import Device, find_gpu
from aeon_ene.engine.schedule.runtime import Runtime, placement
from aeon_ene.measures.algebra import maximum, minimum, sqrt, square, where

_MATCHES_IN_A_TASK = 1 << 18


class Shapelets(NamedTuple):
    """Shapelet s is ``means[s] + centred[starts[s]:][:lengths[s]]``, its samples `dilations` apart.

    A normalised one has mean 0 and variance 1, or 0 if flat, and meets z-normalised windows.
    """

    centred: Any
    starts: Any
    lengths: Any
    dilations: Any
    normalised: Any
    means: Any
    variances: Any


@traced
def _best_match(
    shapelets: Shapelets, s: Symbol, series: Any, n: Symbol, out: Any, place: Any
) -> None:
    """Store the least mean squared difference from a window, and where the first such begins."""
    start, length, dilation, normalised, mean, variance = (field[s] for field in shapelets[1:])
    span, zero = (length - 1) * dilation + 1, series.load(s.like(0)).like(0)
    share = 1 / mean.like(length)

    def window(p: Symbol, best: Any) -> list[Symbol]:
        first = series.load(p)  # sums of differences from it lose nothing to an offset

        def add(k: Symbol, sums: Any) -> list[Symbol]:
            value = series.load(p + k * dilation) - first
            product = value * shapelets.centred[start + k]
            return [sums[0] + value, sums[1] + square(value), sums[2] + product]

        total, squares, products = fold(1, length, [zero] * 3, add)
        level = total / length
        spread, shared = maximum(squares * share - square(level), 0), 2 * products / length
        shape = where(spread > 0, 1 - shared / sqrt(spread), 0)
        plain = square(level + first - mean) + (spread - shared)
        gap = where(p + span <= n, variance + where(normalised > 0, shape, plain), inf)
        return [minimum(gap, best[0]), where(gap < best[0], p, best[1])]

    windows = n.across_lanes(maximum).index() - span + 1
    gap, position = fold(0, windows, [zero.like(inf), zero], window)
    out.store(place[0], maximum(gap, 0))
    out.store(place[1], position)


@kernel
def _match_in_lanes(shapelets: Shapelets, series: Any, scratch: Any, out: Any, halt: Any) -> None:
    (buffer, held), count = scratch, len(shapelets.starts)
    lanes, width = len(held) - 1, len(series.lengths)
    for first in range(0, len(series.starts), lanes):
        longest = 0
        for case in range(first, first + lanes):
            longest = max(longest, series.lengths[case])
        pack(series.values, series.starts, first, longest, 1, buffer, held)
        n = load_lanes(series.lengths, first, buffer)
        for s in range(0 if halt[0] else count):
            places = s * width + first, (count + s) * width + first
            _best_match(shapelets, s, Packed(buffer, ONE), n, out, places)


@kernel
def _match_each(first: int, last: int, shapelets: Shapelets, series: Any, out: Any) -> None:
    width = len(series.starts)
    for p in range(first, last):
        case, places = p % width, (p, p + len(out) // 2)
        values = Stored(series.values, series.starts[case], ONE)
        _best_match(shapelets, p // width, values, series.lengths[case], out, places)


def _match(
    shared: tuple[Shapelets, Collection, Device], cases: np.ndarray, halt: Any
) -> np.ndarray:
    shapelets, collection, device = shared
    series, count = collection.take(cases).store, len(shapelets.starts)
    if gpu := find_gpu(device):
        out = gpu.empty(2 * count * len(cases), np.float64)
        gpu.each(_match_each, count * len(cases), shapelets, series, out)
        return gpu.download(out).reshape(2, count, -1)
    width = len(cases) + -len(cases) % lane_count(np.float64)
    scratch = lane_buffer(int(series.lengths.max()), 1, np.float64), nothing_held(np.float64)
    out = np.empty(2 * count * width)
    _match_in_lanes(
        shapelets, series._replace(lengths=padded(series.lengths, width)), scratch, out, halt
    )
    return out.reshape(2, count, width)[:, :, : len(cases)]


def best_matches(shapelets: Shapelets, series: Collection, runtime: Runtime) -> np.ndarray:
    """(2, cases, shapelets): distances, then positions. No shapelet may outspan a series."""
    count, work = len(shapelets.starts), int(shapelets.lengths.sum()) * int(series.lengths.sum())
    place, n_jobs = placement(runtime, work)
    most = _MATCHES_IN_A_TASK * (1 if place.kind == "cpu" else 16) // count
    step = max(min(most, len(series) // workers.capacity(n_jobs)), 1)
    step += -step % lane_count(np.float64)
    batches = [series.order[first : first + step] for first in range(0, len(series), step)]
    result = np.empty((2, len(series), count))
    for cases, part in workers.run(
        _match, (shapelets, series, place), batches, len(batches), n_jobs, work
    ):
        result[:, cases] = part.transpose(0, 2, 1)
    return result

"""Where each of many short patterns best matches each series, and how well."""

import numpy as np

from aeon_ene.engine.cpu.matching import match_in_lanes
from aeon_ene.engine.cpu.packing import lane_count
from aeon_ene.engine.data.collection import Collection
from aeon_ene.engine.kernels.matching import Patterns, match_each
from aeon_ene.engine.schedule.devices import find_gpu, parse_device
from aeon_ene.engine.schedule.runtime import Runtime, batches, ordered_map, placement

_MATCHES_IN_A_TASK, _MATCHES_IN_A_LAUNCH = 1 << 18, 1 << 22


def _match(shared: tuple[Patterns, Collection], cases: np.ndarray, runtime: Runtime) -> np.ndarray:
    patterns, collection = shared
    series, count = collection.take(cases).layout, len(patterns.starts)
    if gpu := find_gpu(parse_device(runtime.device)):
        out = gpu.empty(2 * count * len(cases), np.float64)
        gpu.each(match_each, count * len(cases), patterns, series, out)
        return gpu.download(out).reshape(2, count, -1)
    return match_in_lanes(patterns, series, runtime.halt)


def best_matches(patterns: Patterns, series: Collection, runtime: Runtime) -> np.ndarray:
    """(2, cases, patterns): distances, then positions. No pattern may outspan a series."""
    count, work = len(patterns.starts), int(patterns.lengths.sum()) * int(series.lengths.sum())
    device, _ = placement(runtime, work)
    most = _MATCHES_IN_A_TASK if device.kind == "cpu" else _MATCHES_IN_A_LAUNCH
    lanes = lane_count(np.float64)
    blocks = batches(len(range(0, len(series), lanes)), most // (count * lanes), runtime)
    parts = [series.order[block.start * lanes : block.stop * lanes] for block in blocks]
    result = np.empty((2, len(series), count))
    found = ordered_map(_match, (patterns, series), parts, runtime, work)
    for cases, matches in zip(parts, found, strict=True):
        result[:, cases] = matches.transpose(0, 2, 1)
    return result

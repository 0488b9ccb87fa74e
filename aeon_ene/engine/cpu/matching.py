"""The best matches of patterns, with one series in each lane."""

import numpy as np

from aeon_ene.engine.cpu.packing import (
    lane_buffer,
    lane_count,
    load_lanes,
    nothing_held,
    pack,
    padded,
)
from aeon_ene.engine.jit.access import Packed
from aeon_ene.engine.jit.compiling import kernel
from aeon_ene.engine.jit.tracing import ONE
from aeon_ene.engine.kernels.layout import Layout
from aeon_ene.engine.kernels.matching import Patterns, best_match


@kernel
def _match_blocks(
    patterns: Patterns,
    series: Layout,
    buffer: np.ndarray,
    held: np.ndarray,
    out: np.ndarray,
    halt: np.ndarray,
) -> None:
    count, lanes, width = len(patterns.starts), len(held) - 1, len(series.lengths)
    for first in range(0, len(series.starts), lanes):
        if halt[0]:
            return
        longest = 0
        for case in range(first, first + lanes):
            longest = max(longest, series.lengths[case])
        pack(series.values, series.starts, first, longest, 1, buffer, held)
        n = load_lanes(series.lengths, first, buffer)
        for s in range(count):
            places = s * width + first, (count + s) * width + first
            best_match(patterns, s, Packed(buffer, ONE), n, out, places)


def match_in_lanes(patterns: Patterns, series: Layout, halt: np.ndarray) -> np.ndarray:
    """(2, patterns, cases): distances, then positions."""
    cases = len(series.lengths)
    width = cases + -cases % lane_count(np.float64)
    buffer, held = lane_buffer(int(series.lengths.max()), 1, np.float64), nothing_held(np.float64)
    out = np.empty((2, len(patterns.starts), width))
    whole_blocks = series._replace(lengths=padded(series.lengths, width))
    _match_blocks(patterns, whole_blocks, buffer, held, out.ravel(), halt)
    return out[:, :, :cases]

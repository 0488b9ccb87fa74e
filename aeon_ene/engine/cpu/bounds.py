"""The bounds and ranks of a tile: one query at a time against a block of lanes."""

import numpy as np

from aeon_ene.engine.cpu.packing import lane_count
from aeon_ene.engine.data.helpers import round_up
from aeon_ene.engine.data.tiles import Tile
from aeon_ene.engine.jit.compiling import kernel
from aeon_ene.engine.jit.host import VECTOR_BYTES
from aeon_ene.engine.jit.symbols import Symbol
from aeon_ene.engine.jit.tracing import traced
from aeon_ene.engine.kernels.bounds import BLOCK, Estimates, Estimator, trace_estimate
from aeon_ene.engine.kernels.summaries import summary_size


@traced
def _block(estimator: Estimator, row: Symbol, column: Symbol, out: Estimates, at: Symbol) -> None:
    bound, rank = trace_estimate(estimator, row, column, VECTOR_BYTES // estimator.y.itemsize)
    out.bounds.store(at, bound)
    out.ranks.store(at, rank)


@kernel
def _fill(
    estimator: Estimator,
    rows: tuple[int, int],
    left: int,
    lanes: int,
    upper: bool,
    out: Estimates,
    halt: np.ndarray,
) -> None:
    """`upper` skips the blocks below the diagonal."""
    top, bottom = rows
    for c in range(0, out.pitch, lanes):
        if halt[0]:
            return
        for row in range(top, min(bottom, left + c + lanes) if upper else bottom):
            _block(estimator, row - top, left + c, out, (row - top) * out.pitch + c)


@kernel
def _mirror(matrix: np.ndarray, side: int, pitch: int) -> None:
    for i in range(side):
        for j in range(i):
            matrix[i * pitch + j] = matrix[j * pitch + i]


def estimate_in_lanes(estimator: Estimator, tile: Tile, halt: np.ndarray) -> Estimates:
    dtype, height = estimator.y.dtype, len(tile.rows)
    lanes = lane_count(dtype)
    lead = tile.left % lanes  # columns before the tile's first that share its block
    pitch = round_up(lead + len(tile.columns), lanes)
    bounds, ranks = np.empty((2, height * pitch), dtype)
    size = summary_size(estimator.channels, estimator.corner, estimator.pieces)
    summaries = estimator.x[: round_up(tile.top + height, BLOCK) * size].reshape(-1, size, BLOCK)
    blocks, places = np.divmod(np.arange(tile.top, tile.top + height), BLOCK)
    estimator = estimator._replace(x=np.ascontiguousarray(summaries[blocks, :, places]).ravel())
    rows, out = (tile.top, tile.top + height), Estimates(bounds, ranks, pitch)
    _fill(estimator, rows, tile.left - lead, lanes, tile.diagonal, out, halt)
    if tile.diagonal:
        _mirror(bounds[lead:], height, pitch)
        _mirror(ranks[lead:], height, pitch)
    return Estimates(bounds[lead:], ranks[lead:], pitch)

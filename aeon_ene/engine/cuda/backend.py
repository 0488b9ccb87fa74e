"""A GPU's side of the `Backend` protocol."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from aeon_ene.engine.backend import Array, Traits
from aeon_ene.engine.cuda import residents
from aeon_ene.engine.cuda.device import Gpu
from aeon_ene.engine.cuda.elastic import ElasticKernel, ListKernel
from aeon_ene.engine.cuda.lockstep import lockstep_matrix
from aeon_ene.engine.data.job import Job
from aeon_ene.engine.data.tiles import Tile
from aeon_ene.engine.jit.compiling import kernel
from aeon_ene.engine.kernels.bounds import Estimates, Estimator, estimate

ROUNDS_SECONDS = 0.01  # that the launches of one pruned search cost
FEWEST_CELLS = 1000


@kernel
def estimate_each(
    first: int, last: int, estimator: Estimator, top: int, left: int, out: Estimates
) -> None:
    for p in range(first, last):
        out.bounds[p], out.ranks[p] = estimate(
            estimator, top + p // out.pitch, left + p % out.pitch
        )


def traits_of(gpu: Gpu) -> Traits:
    cells = gpu.rate(np.float64) * ROUNDS_SECONDS
    return Traits(
        sequential=False,
        fewest_cells=FEWEST_CELLS,
        cells_in_a_summary=2 * FEWEST_CELLS,
        fewest_tile_cells=cells,
        fewest_screened_cells=cells,
        batch_cells=cells,
    )


class CudaBackend:
    def __init__(self, gpu: Gpu, halt: np.ndarray):
        self.workspace, self.traits, self.halt = gpu, traits_of(gpu), halt

    @property
    def halted(self) -> bool:
        return bool(self.halt[0])

    def load(self, job: Job, tile: Tile) -> tuple[Job, Tile]:
        return residents.load(self.workspace, job, tile)

    def matrices(self, jobs: Sequence[Job], tile: Tile) -> Array:
        if jobs[0].metric.band is None:
            (job,) = jobs  # a lock-step measure has no grid of settings
            return lockstep_matrix(self.workspace, job, tile, self.halt)
        cases = tile.rows, tile.columns
        return ElasticKernel(self.workspace, jobs, cases, jobs[0].dtype, self.halt).matrices(tile)

    def estimates(self, estimator: Estimator, tile: Tile) -> Estimates:
        gpu, dtype = self.workspace, estimator.y.dtype
        out = Estimates(gpu.empty(tile.size, dtype), gpu.empty(tile.size, dtype), len(tile.columns))
        cells = 4 * estimator.pieces * estimator.channels
        for run in gpu.paced(gpu.pace(estimate_each, dtype), tile.size, cells, self.halt):
            gpu.each_in(estimate_each, run, estimator, tile.top, tile.left, out)
        return out

    def pairs(self, job: Job, tile: Tile, dtype: DTypeLike) -> ListKernel:
        return ListKernel(self.workspace, job, tile, dtype, self.halt)

"""The CPU's side of the `Backend` protocol."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from aeon_ene.engine.backend import Pairs, Traits
from aeon_ene.engine.cpu.bounds import estimate_in_lanes
from aeon_ene.engine.cpu.elastic import PairKernel, elastic_matrix
from aeon_ene.engine.cpu.lockstep import lockstep_matrix
from aeon_ene.engine.cpu.sieve import sieved_pairs
from aeon_ene.engine.data.collection import HOST
from aeon_ene.engine.data.job import Job
from aeon_ene.engine.data.tiles import Tile
from aeon_ene.engine.kernels.bounds import Estimates, Estimator


class CpuBackend:
    workspace = HOST
    traits = Traits(
        sequential=True,
        fewest_cells=50,
        cells_in_a_summary=180,
        fewest_tile_cells=1e6,
        fewest_screened_cells=2e7,
        batch_cells=0,
    )

    def __init__(self, halt: np.ndarray):
        self.halt = halt
        self._kernel: PairKernel | None = None  # the last, since a job may ask for many matrices

    @property
    def halted(self) -> bool:
        return bool(self.halt[0])

    def load(self, job: Job, tile: Tile) -> tuple[Job, Tile]:
        return job, tile

    def _matrix(self, job: Job, tile: Tile) -> np.ndarray:
        if job.metric.band is None:
            return lockstep_matrix(job, tile, self.halt)
        if self._kernel is None or self._kernel.job is not job:
            self._kernel = PairKernel(job, job.dtype, self.halt)
        return elastic_matrix(self._kernel, tile)

    def matrices(self, jobs: Sequence[Job], tile: Tile) -> np.ndarray:
        blocks = [self._matrix(job, tile).ravel() for job in jobs]
        return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)

    def estimates(self, estimator: Estimator, tile: Tile) -> Estimates:
        return estimate_in_lanes(estimator, tile, self.halt)

    def pairs(self, job: Job, tile: Tile, dtype: DTypeLike) -> Pairs:
        return sieved_pairs(job, dtype, self.halt)

"""The CPU's side of the `Backend` protocol."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from aeon_ene.engine.backend import Arrays, Traits
from aeon_ene.engine.cpu.bounds import estimate_in_lanes
from aeon_ene.engine.cpu.elastic import elastic_matrix
from aeon_ene.engine.cpu.lockstep import lockstep_matrix
from aeon_ene.engine.cpu.sieve import SievedPairs
from aeon_ene.engine.data.collection import HostMemory
from aeon_ene.engine.data.job import Job
from aeon_ene.engine.data.tiles import Tile
from aeon_ene.engine.kernels.bounds import Estimates, Estimator


class _HostWorkspace(HostMemory):
    def empty(self, size: int, dtype: DTypeLike) -> np.ndarray:
        return np.empty(size, dtype)

    def upload(self, value: Arrays) -> Arrays:
        return value

    def download(self, array: Arrays) -> Arrays:
        return array


class CpuBackend:
    workspace = _HostWorkspace()
    traits = Traits(
        sequential=True,
        fewest_cells=50,
        cells_in_a_summary=500,
        fewest_tile_cells=1e6,
        fewest_screened_cells=2e7,
        batch_cells=0,
    )

    def __init__(self, halt: np.ndarray):
        self.halt = halt

    @property
    def halted(self) -> bool:
        return bool(self.halt[0])

    def load(self, job: Job, tile: Tile) -> tuple[Job, Tile]:
        return job, tile

    def matrices(self, jobs: Sequence[Job], tile: Tile) -> np.ndarray:
        matrix = elastic_matrix if jobs[0].metric.band else lockstep_matrix
        blocks = [matrix(job, tile, self.halt).ravel() for job in jobs]
        return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)

    def estimates(self, estimator: Estimator, tile: Tile) -> Estimates:
        return estimate_in_lanes(estimator, tile, self.halt)

    def pairs(self, job: Job, tile: Tile, dtype: DTypeLike) -> SievedPairs:
        return SievedPairs(job, dtype, self.halt)

"""The CPU back end, with one pair in each SIMD lane."""

import numpy as np

from aeon_ene.engine.cpu.elastic import elastic_matrix
from aeon_ene.engine.cpu.lockstep import lockstep_matrix
from aeon_ene.engine.cpu.packing import lane_count
from aeon_ene.engine.cpu.search import pruned_search, worth_pruning
from aeon_ene.engine.data.collection import HOST
from aeon_ene.engine.data.tiles import Job, Tile
from aeon_ene.engine.kernels.best import Best

MOST_LANES = lane_count(np.float32)


def matrix(job: Job, tile: Tile, halt: np.ndarray) -> np.ndarray:
    """The distances of a tile, C-contiguous."""
    return (elastic_matrix if job.metric.band else lockstep_matrix)(job, tile, halt)


def nearest(job: Job, tile: Tile, best: Best, halt: np.ndarray) -> Best:
    """Update `best`, which has a row for each seeker of the tile."""
    if worth_pruning(job, tile, best):
        pruned_search(job, tile, best, halt)
    else:
        tile.admit(HOST, best, matrix(job, tile, halt).ravel(), (len(tile.columns), 1), tile.cases)
    return best

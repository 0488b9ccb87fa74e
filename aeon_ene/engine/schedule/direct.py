"""Matrices for callers that ask for hundreds of tiny ones, which take less time than a schedule."""

import numpy as np

from aeon_ene.engine.cpu.elastic import elastic_matrix
from aeon_ene.engine.data.job import Job
from aeon_ene.engine.data.tiles import Tile
from aeon_ene.engine.schedule import workers
from aeon_ene.engine.schedule.jobs import matrix
from aeon_ene.engine.schedule.runtime import Runtime


def small_matrix(job: Job, runtime: Runtime) -> np.ndarray:
    """`matrix` for data on the host. A small elastic one goes straight to this thread's kernel."""
    if job.metric.band is None or job.work >= workers.SMALL_JOB:
        return matrix(job, runtime)
    rows, columns = np.arange(len(job.x)), np.arange(len(job.y))
    whole = Tile(rows, columns, 0, 0, np.full(len(rows), -1), False)
    return elastic_matrix(job, whole, np.zeros(1, np.bool_))

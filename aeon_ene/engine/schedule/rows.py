"""One query after another against the same references, with the set-up of the job done once."""

import threading

import numpy as np

from aeon_ene.engine.cpu.elastic import PairKernel
from aeon_ene.engine.data.job import Job
from aeon_ene.engine.schedule import workers
from aeon_ene.engine.schedule.runtime import Runtime


class Rows:
    """Rows of `matrix` for new queries, against the references of a job whose data is on the host.

    A query has the shape of the references, and its values are not checked.
    """

    def __init__(self, job: Job):
        self.job = job
        self._local = threading.local()  # a kernel owns scratch, so each thread has its own
        self._pairs = np.zeros(len(job.y), int), np.arange(len(job.y))
        metric = job.metric
        plain = metric.band and not (metric.derivative or metric.measure.per_channel or job.ragged)
        self._small = bool(plain) and len(job.y) * job.cells < workers.SMALL_JOB

    def __reduce__(self) -> tuple[type, tuple[Job]]:
        return Rows, (self.job,)

    def suits(self, runtime: Runtime) -> bool:
        """Whether this can give the row, and `matrix` too would compute it on this thread."""
        return self._small and runtime.device == "cpu"

    def __call__(self, query: np.ndarray) -> np.ndarray:
        """The distances from a series of shape (channels, time)."""
        if not hasattr(self._local, "kernel"):
            room = self.job.y.take(np.zeros(1, int))
            job = Job(self.job.metric, room, self.job.y, self.job.dtype)
            self._local.kernel = PairKernel(job, job.dtype, np.zeros(1, np.bool_))
        kernel: PairKernel = self._local.kernel
        kernel.x.cube()[0] = query.T
        kernel.x_lanes.held[:] = -1  # or the lanes would keep the last query
        return kernel(*self._pairs)

"""``device="auto"``: estimate the seconds on each device, and take the quicker one.

A GPU has to be started, and its kernels loaded or compiled, before it saves anything. One large
job can repay that. So can many small ones, so what they lose on the CPU is added up, and the GPU
is started once that sum would have paid for it.
"""

from collections.abc import Callable
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from aeon_ene.engine.jit.host import VECTOR_BYTES
from aeon_ene.engine.schedule import workers
from aeon_ene.engine.schedule.devices import Device, find_gpu

if TYPE_CHECKING:
    from aeon_ene.engine.cuda.device import Gpu

# Estimates, in seconds.
START_CUDA, LOAD_KERNELS, COMPILE_KERNELS = 1.0, 0.3, 6.0
_BYTES_PER_SECOND = 5e9  # to or from the device
_MOST_MISJUDGED = 4  # the factor by which a workload's `cpu_seconds` can be too low


class Workload(NamedTuple):
    """A job, as far as the choice of device goes."""

    cpu_seconds: float  # on one thread, with the usual gain from pruning
    gpu_cells: float  # as many cells of DTW as take a GPU the same time
    gpu_overhead: float = 0.002  # seconds of launches
    dtype: DTypeLike = np.float64
    kernels: str = "tasks"  # a name for the GPU kernels that it needs
    bytes_moved: float = 0
    threads: float = inf  # that it can keep busy on the CPU
    gpu_threads: float = inf
    measure: Callable[[], float] | None = None  # a better `cpu_seconds`, from a sample


def cpu_rate(dtype: DTypeLike) -> float:
    """About how many cells of DTW one core computes in a second."""
    return 6.5e9 * (VECTOR_BYTES / 64) ** 0.3 * 8 / np.dtype(dtype).itemsize


def plain_work(cells: float, tasks: int = 1) -> Workload:
    return Workload(cells / cpu_rate(np.float64), cells, 0.003 * tasks)


class _History:
    """What this process has done so far."""

    def __init__(self) -> None:
        self.loaded: set[str] = set()
        self.seconds_lost = 0.0


_history = _History()


def _marker(kernels: str) -> Path | None:
    """A file in the compile cache that says that these kernels are there."""
    from aeon_ene.engine.cuda.threads import pair_threads

    folder = getattr(getattr(pair_threads, "_cache", None), "cache_path", None)
    return None if folder is None else Path(folder, f"{kernels}.compiled")


def note_gpu_use(kernels: str) -> None:
    if kernels not in _history.loaded:
        _history.loaded.add(kernels)
        if marker := _marker(kernels):
            with suppress(OSError):
                marker.touch()


def _gpu_seconds(gpu: "Gpu", workload: Workload) -> float:
    busy = min(workload.gpu_threads / (gpu.processors * 256), 1)
    computing = workload.gpu_cells / (gpu.rate(workload.dtype) * busy)
    return workload.gpu_overhead + workload.bytes_moved / _BYTES_PER_SECOND + computing


def _gpu_setup(kernels: str) -> float:
    if kernels in _history.loaded:
        return 0.0
    marker = _marker(kernels)
    return LOAD_KERNELS if marker and marker.exists() else COMPILE_KERNELS


def _repays(saving: float, setup: float) -> bool:
    """Whether to pay for a set-up now. If not, the saving counts towards the next time."""
    if saving > 0 and saving + _history.seconds_lost > setup:
        return True
    _history.seconds_lost += max(saving, 0)
    return False


def prefers_gpu(workload: Workload, threads: int) -> bool:
    threads_used = max(min(threads**0.9, workload.threads), 1)
    floor = workload.gpu_overhead + workload.bytes_moved / _BYTES_PER_SECOND
    cold = workload.kernels not in _history.loaded
    least_setup = LOAD_KERNELS if _history.loaded else START_CUDA + LOAD_KERNELS
    cpu = workload.cpu_seconds / threads_used
    if cold and workload.measure and cpu * _MOST_MISJUDGED > least_setup:
        cpu = workload.measure() / threads_used
    if cpu <= floor or (cold and not _repays(cpu - floor, least_setup)):
        return False
    if workers.clustered():
        return workers.cluster_has_gpu()
    gpu = find_gpu(Device("auto"))
    if gpu is None:
        return False
    setup = _gpu_setup(workload.kernels)
    if not _repays(cpu - _gpu_seconds(gpu, workload), setup):
        return False
    _history.seconds_lost = max(_history.seconds_lost - setup, 0)
    return True

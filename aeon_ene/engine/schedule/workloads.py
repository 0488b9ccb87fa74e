"""What a matrix, a search or a grid would cost on each device, for ``device="auto"``."""

import time
from dataclasses import replace
from functools import partial

import numpy as np

from aeon_ene.engine.cpu.backend import CpuBackend
from aeon_ene.engine.data.job import Job
from aeon_ene.engine.kernels.best import empty_best
from aeon_ene.engine.schedule import workers
from aeon_ene.engine.schedule.auto import Workload, cpu_rate
from aeon_ene.engine.schedule.devices import CPU, backend_on
from aeon_ene.engine.schedule.search import search_tile, worth_pruning
from aeon_ene.engine.schedule.tiling import TileLimits, Tiling

_SAMPLE_SECONDS, _SAMPLE_REFERENCES = 0.01, 4096


def _pair_count(job: Job) -> float:
    return job.work / job.cells


def _cell_cost(job: Job) -> float:
    """Relative to a cell of DTW."""
    measure = job.metric.measure
    if job.metric.band is None:
        return 2.0 if measure.entropy_bins else 0.35
    return 1.0 if measure.least_cost(1) and not measure.table else 1.8


def matrix_workload(job: Job, operation: str = "matrix", listed: int = 0) -> Workload:
    """`listed` is the number of pairs, if they are not all of the job's."""
    pairs = listed or _pair_count(job)
    cells = pairs * job.cells * _cell_cost(job)
    values = (len(job.x) * job.x.longest + len(job.y) * job.y.longest) * job.x.channels
    results = len(job.x) * len(job.y) if operation == "matrix" else 0
    dtype, elastic = np.dtype(job.dtype), job.metric.band is not None
    return Workload(
        cpu_seconds=cells / cpu_rate(dtype) + pairs * (4e-8 if elastic else 3e-9),
        gpu_cells=cells,
        dtype=dtype,
        kernels=f"{type(job.metric.measure).__name__}-{dtype}-{job.x.channels}-{operation}",
        bytes_moved=8 * values + results * dtype.itemsize,
        threads=pairs / 16,
        gpu_threads=pairs * max(job.x.longest / 32, 1) if elastic else pairs / 8,
    )


def _sampled_seconds(job: Job, k: int, guess: float) -> float:
    """The seconds of the search on one thread, scaled up from a few queries."""
    pairs = max(int(_pair_count(job) * _SAMPLE_SECONDS / guess), 64)
    width = min(len(job.y), _SAMPLE_REFERENCES, pairs // 4)
    height = min(len(job.x), pairs // width)
    references = np.linspace(0, len(job.y) - 1, width).astype(int)
    queries = np.linspace(0, len(job.x) - 1, height).astype(int)
    if job.references is None and width > 2 * height:
        references = np.setdiff1d(references, queries)
    sample = Job(
        replace(job.metric, derivative=False),
        job.x.take(queries),
        job.y.take(references),
        job.dtype,
    )
    tile = next(iter(Tiling(sample, TileLimits(pairs * 2, height, width), mirrored=False)))
    backend = backend_on(CPU, workers.current_halt())
    for _ in range(2):  # the first run may compile
        started = time.perf_counter()
        search_tile(backend, sample, tile, empty_best(len(tile.rows), min(k, len(references))))
    return (time.perf_counter() - started) * _pair_count(job) / tile.size


def search_workload(job: Job, k: int) -> Workload:
    if not worth_pruning(CpuBackend.traits, job, len(job.x), len(job.y), k):
        return matrix_workload(job, "scan")._replace(gpu_overhead=0.003)
    whole = matrix_workload(job, "search")
    bounded = job.metric.measure.least_cost(1) is not None
    share = (0.05 if bounded else 0.3) + k / len(job.y)  # of the matrix's time, on usual data
    seconds = whole.gpu_cells * share / cpu_rate(np.float64) + _pair_count(job) * 2e-8
    return whole._replace(
        cpu_seconds=seconds,
        gpu_cells=whole.gpu_cells * min(4 * share, 1),
        gpu_overhead=0.005,
        measure=partial(_sampled_seconds, job, k, seconds),
    )


def grid_workload(job: Job, settings: int) -> Workload:
    whole = matrix_workload(job, "grid")
    return whole._replace(
        cpu_seconds=settings * (0.04 * whole.cpu_seconds + 2e-4),
        gpu_cells=settings * whole.gpu_cells / 2,
        gpu_overhead=0.01,
        gpu_threads=settings * whole.gpu_threads,
    )

"""Distance matrices and neighbour searches: tile the job, run the tiles, join the results."""

from math import isqrt
from typing import Any

import numpy as np

from aeon_ene.engine import cpu
from aeon_ene.engine.cpu.elastic import PairKernel
from aeon_ene.engine.data.memory import require_memory
from aeon_ene.engine.data.tiles import Job, Tile, Tiling
from aeon_ene.engine.kernels.best import Best, empty_best, merge
from aeon_ene.engine.kernels.shapes import BAND_BUDGET
from aeon_ene.engine.schedule import workers
from aeon_ene.engine.schedule.devices import Device, find_gpu, settle_device
from aeon_ene.engine.schedule.progress import LEAST_STEPS, current_label
from aeon_ene.engine.schedule.runtime import Runtime, batches, placement
from aeon_ene.measures.checks import integer

CPU_TILE_PAIRS = 1 << 19
GPU_TILE_PAIRS = 1 << 24
GPU_TILE_CELLS = 1 << 39  # a launch cannot be interrupted, so it should take under a second
_REMOTE_BUDGET = 1 << 29  # bytes that any GPU of a cluster is taken to have for one array
_TILES_FOR_EACH_WORKER = 8  # so that the last tile leaves the others idle only briefly


def needs_gpu(job: Job, device: Any) -> bool:
    """Whether the job would run on a GPU of this machine."""
    return find_gpu(settle_device(device, job.work, job.x, job.y)) is not None


def _backend(device: Device) -> Any:
    gpu = find_gpu(device)
    if gpu is None:
        return cpu
    from aeon_ene.engine.cuda.backend import CudaBackend

    return CudaBackend(gpu)


def _gpu_limits(job: Job, budget: int) -> tuple[int, int]:
    """The most pairs in a tile, and the most cases on either side of it."""
    cells = job.band_size[0] * job.x.channels + 1
    pairs = min(GPU_TILE_PAIRS, budget // 8, GPU_TILE_CELLS // cells)
    if job.ragged and job.metric.band and not job.metric.band.full:  # each shape has its own band
        pairs = min(pairs, min(BAND_BUDGET * 16, budget // 8) // job.x.longest)
    longest = max(job.x.longest, job.y.longest)
    return max(pairs, 1), max(budget // (8 * longest * job.x.channels), 1)


def _plan(job: Job, runtime: Runtime, searching: bool) -> tuple[Device, Tiling, Any]:
    """The device, the tiles and the number of threads."""
    place, n_jobs = placement(runtime, job.work, job.x, job.y)
    pairs, side, capacity = CPU_TILE_PAIRS, CPU_TILE_PAIRS, workers.capacity(n_jobs)
    if place.kind != "cpu":
        budget = _REMOTE_BUDGET if workers.clustered() else find_gpu(place).budget()
        pairs, side = _gpu_limits(job, budget)
    if capacity > 1 and job.work >= workers.SMALL_JOB:
        share = len(job.x) * len(job.y) // (capacity * _TILES_FOR_EACH_WORKER)
        pairs = min(pairs, max(share, cpu.MOST_LANES))
    if current_label() and job.work >= workers.UNINTERRUPTED_JOB:
        pairs = min(pairs, max(len(job.x) * len(job.y) // LEAST_STEPS, cpu.MOST_LANES))
    if place.kind == "auto":  # a worker may have no GPU
        pairs = min(pairs, CPU_TILE_PAIRS)
    # A search prunes best with many references in one tile, and a matrix packs least if square.
    widest = max(isqrt(pairs) * (8 if searching else 1), pairs // len(job.x))
    return place, Tiling(job, pairs, min(widest, pairs, side), side, job.mirrored), n_jobs


def _matrix_tile(shared: tuple[Job, Device], tile: Tile, halt: np.ndarray) -> np.ndarray:
    job, device = shared
    return _backend(device).matrix(job, tile, halt)


def _span(cases: np.ndarray) -> slice:
    return slice(cases[0], cases[-1] + 1)


def matrix(job: Job, runtime: Runtime) -> np.ndarray:
    """The distance from every query to every reference."""
    shape = len(job.x), len(job.y)
    require_memory(
        shape[0] * shape[1] * np.dtype(job.dtype).itemsize,
        f"a {shape[0]:,} × {shape[1]:,} distance matrix",
        "use nearest_neighbors, which never holds the matrix, or pass the rows in batches",
    )
    place, tiling, n_jobs = _plan(job, runtime, searching=False)
    result = np.empty(shape, job.dtype)
    blocks = workers.run(_matrix_tile, (job, place), tiling, len(tiling), n_jobs, job.work)
    for tile, block in blocks:
        if len(tiling) == 1 and not job.ragged:
            return block
        if job.ragged:
            rows, columns = tile.rows[:, None], tile.columns
            mirror: Any = columns[:, None], tile.rows
        else:
            rows, columns = _span(tile.rows), _span(tile.columns)
            mirror = columns, rows
        result[rows, columns] = block
        if tile.mirrored and not tile.diagonal:
            result[mirror] = block.T
    return result


def _pair_batch(job: Job, item: tuple[np.ndarray, ...], halt: np.ndarray) -> np.ndarray:
    return PairKernel(job, job.dtype, halt)(*item[1:])


def pairs(
    job: Job, rows: np.ndarray, columns: np.ndarray, runtime: Runtime, cutoffs: Any = np.inf
) -> np.ndarray:
    """The distance from query ``rows[p]`` to reference ``columns[p]``, for each p.

    A distance above its cutoff may come back as infinity.
    """
    cutoffs, result = np.broadcast_to(cutoffs, len(rows)), np.empty(len(rows), job.dtype)
    parts = batches(len(rows), CPU_TILE_PAIRS, runtime)
    items = [(part, rows[part], columns[part], cutoffs[part]) for part in parts]
    work = len(rows) * job.band_size[0] * job.x.channels
    for item, distances in workers.run(_pair_batch, job, items, len(items), runtime.n_jobs, work):
        result[item[0]] = distances
    return result


def _search_tile(shared: tuple[Job, Device], item: tuple[Tile, Best], halt: np.ndarray) -> Best:
    (job, device), (tile, best) = shared, item
    return _backend(device).nearest(job, tile, best, halt)


def nearest(job: Job, k: int, runtime: Runtime) -> Best:
    """The k nearest references of each query; without references, leaving the query out."""
    available = len(job.y) - (job.references is None)
    if integer("n_neighbors", k) > available:
        raise ValueError(f"n_neighbors is {k}, but each query has only {available} candidates")
    require_memory(
        16 * len(job.x) * k, f"{k:,} neighbours of {len(job.x):,} cases", "ask for fewer"
    )
    place, tiling, n_jobs = _plan(job, runtime, searching=True)
    best = empty_best(len(job.x), k)
    items = ((t, Best(*(side.take(t.seekers, axis=0) for side in best))) for t in tiling)
    found = workers.run(_search_tile, (job, place), items, len(tiling), n_jobs, job.work)
    for (tile, _), result in found:
        if len(tiling) == 1 and not job.x.ragged:
            return result
        merge(best, tile.seekers, result)
    return best

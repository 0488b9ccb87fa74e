"""Matrices, searches and lists of pairs: tile the job, run the tiles, join the results."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from math import isqrt
from typing import NamedTuple, TypeVar

import numpy as np

from aeon_ene.engine.cpu.backend import CpuBackend
from aeon_ene.engine.cpu.packing import lane_count
from aeon_ene.engine.data.job import Job
from aeon_ene.engine.data.memory import TooLargeError, require_memory
from aeon_ene.engine.data.tiles import Tile
from aeon_ene.engine.kernels.best import Best, admit_rows_on_host, empty_best, merge
from aeon_ene.engine.kernels.shapes import BAND_BUDGET
from aeon_ene.engine.schedule import workers
from aeon_ene.engine.schedule.devices import CPU, Device, backend_on, find_gpu
from aeon_ene.engine.schedule.progress import LEAST_STEPS, current_label
from aeon_ene.engine.schedule.runtime import Placement, Runtime, batches, place
from aeon_ene.engine.schedule.search import search_tile, tile_within, worth_pruning
from aeon_ene.engine.schedule.tiling import TileLimits, Tiling, whole_tile
from aeon_ene.engine.schedule.workloads import matrix_workload, search_workload
from aeon_ene.measures.checks import integer

Item = TypeVar("Item")
Result = TypeVar("Result")

CPU_TILE_PAIRS = 1 << 19
GPU_TILE_PAIRS = 1 << 24
_FEWEST_ROWS = 16  # of a search's tile, between which each block of references is shared
_MANY_NEIGHBOURS = 256
_MOST_SIDE = 1 << 19  # a search numbers a tile's rows and columns in 20 bits
_REMOTE_BUDGET = 1 << 29  # bytes that any GPU of a cluster is taken to have for one array
_TILES_FOR_EACH_WORKER = 8  # so that the last tile leaves the others idle only briefly


def _placement(job: Job, runtime: Runtime, k: int | None = None) -> Placement:
    workload = partial(matrix_workload, job) if k is None else partial(search_workload, job, k)
    placement = place(runtime, workload, job.x, job.y)
    return placement if placement.device.kind == "cpu" else placement._replace(threads=1)


def needs_gpu(job: Job, device: str) -> bool:
    """Whether the job would run on a GPU, here or on the cluster."""
    return _placement(job, Runtime(device)).device.kind != "cpu"


def _gpu_limits(job: Job, device: Device) -> TileLimits:
    gpu = None if workers.clustered() else find_gpu(device)
    budget = _REMOTE_BUDGET if gpu is None else gpu.budget()
    pairs = min(GPU_TILE_PAIRS, budget // 8)
    side = min(budget // (8 * max(job.x.longest, job.y.longest) * job.x.channels), _MOST_SIDE)
    if job.ragged and job.metric.band and not job.metric.band.full:  # each shape has its own band
        shapes = len(np.unique(job.x.lengths)) * len(np.unique(job.y.lengths))
        fitting = min(BAND_BUDGET * 16, budget // 8) // job.x.longest
        pairs = pairs if shapes <= fitting else min(pairs, fitting)
    return TileLimits(max(pairs, 1), max(side, 1), max(side, 1))


def tile_limits(job: Job, placement: Placement, cpu_pairs: int) -> TileLimits:
    """Tiles that fit the device, keep every worker busy, and let a progress bar move."""
    pairs, rows, columns = cpu_pairs, _MOST_SIDE, _MOST_SIDE
    if placement.device.kind != "cpu":
        pairs, rows, columns = _gpu_limits(job, placement.device)
    count, capacity = 1, workers.capacity(placement.threads)
    if capacity > 1 and job.work >= workers.SMALL_JOB:
        count = capacity * _TILES_FOR_EACH_WORKER
    long = workers.UNINTERRUPTED_JOB * (1 if placement.device.kind == "cpu" else 10_000)
    if current_label() and job.work >= long:
        count = max(count, LEAST_STEPS)
    share = max(len(job.x) * len(job.y) // count, lane_count(np.float32))
    return TileLimits(min(pairs, share) if count > 1 else pairs, rows, columns)


def _tiling(job: Job, placement: Placement, k: int | None = None) -> Tiling:
    """A matrix packs least in square tiles. A search prunes best in wide ones."""
    cpu_pairs = CPU_TILE_PAIRS if k is None else max(CPU_TILE_PAIRS, min(k, 2048) ** 2)
    limits, mirrored = tile_limits(job, placement, cpu_pairs), job.mirrored
    width = isqrt(limits.pairs)
    if k is not None and placement.device.kind == "cpu":
        width = max(8 * width, limits.pairs // _FEWEST_ROWS, 8 * k)
    elif k is not None:  # there, a thread enters the results of one query alone
        prunes = worth_pruning(CpuBackend.traits, job, len(job.x), len(job.y), k)
        width, mirrored = 2 * width, mirrored and not prunes
    columns = min(max(width, limits.pairs // len(job.x)), limits.columns)
    return Tiling(job, limits._replace(columns=columns), mirrored)


class Placed(NamedTuple):
    """What the tasks of a job share."""

    job: Job
    device: Device


def _run(
    task: Callable[[Placed, Item, np.ndarray], Result],
    job: Job,
    placement: Placement,
    items: Iterator[Item],
    count: int,
) -> Iterator[tuple[Item, Result]]:
    shared, remote = Placed(job, placement.device), placement.device.kind != "cpu"
    return workers.run(task, shared, items, count, placement.threads, job.work, remote)


def _matrix_tile(shared: Placed, tile: Tile, halt: np.ndarray) -> np.ndarray:
    backend = backend_on(shared.device, halt)
    job, tile = backend.load(shared.job, tile)
    return backend.workspace.download(backend.matrices([job], tile)).reshape(len(tile.rows), -1)


def _store(
    result: np.ndarray, job: Job, rows: np.ndarray, columns: np.ndarray, block: np.ndarray
) -> None:
    if job.ragged:
        result[rows[:, None], columns] = block
    else:
        result[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] = block


def _is_tiny(job: Job, runtime: Runtime) -> bool:
    """Whether the job is for this thread, and takes less time than placing and tiling it would."""
    workers.thread_count(runtime.n_jobs)  # to refuse a malformed one
    here = runtime.device == "cpu" and job.x.on_host and job.y.on_host
    return here and job.work < workers.SMALL_JOB and current_label() is None


def matrix(job: Job, runtime: Runtime) -> np.ndarray:
    """The distance from every query to every reference."""
    shape = len(job.x), len(job.y)
    if _is_tiny(job, runtime):
        return _matrix_tile(Placed(job, CPU), whole_tile(job), np.zeros(1, np.bool_))
    require_memory(
        shape[0] * shape[1] * np.dtype(job.dtype).itemsize,
        f"a {shape[0]:,} × {shape[1]:,} distance matrix",
        "use nearest_neighbors, which never holds the matrix, or pass the rows in batches",
    )
    placement = _placement(job, runtime)
    tiling, result = _tiling(job, placement), np.empty(shape, job.dtype)
    for tile, block in _run(_matrix_tile, job, placement, iter(tiling), len(tiling)):
        if len(tiling) == 1 and not job.ragged:
            result = block
            continue
        _store(result, job, tile.rows, tile.columns, block)
        if tile.mirrored and not tile.diagonal:
            _store(result, job, tile.columns, tile.rows, block.T)
    return result


def _search_tile(shared: Placed, item: tuple[Tile, Best], halt: np.ndarray) -> Best:
    return search_tile(backend_on(shared.device, halt), shared.job, *item)


def _from_matrix(distances: np.ndarray, k: int) -> Best:
    """Where the neighbours take nearly as much room, this beats merging them tile by tile."""
    count = len(distances)
    best, cases = empty_best(count, k), np.arange(count)
    admit_rows_on_host(0, count, best, 0, distances.ravel(), (count, 1), cases, cases)
    return best


def nearest(job: Job, k: int, runtime: Runtime, groups: np.ndarray | None = None) -> Best:
    """The k nearest references of each query.

    Without references, each query is left out, and so are the cases that share its number in
    `groups`.
    """
    available = len(job.y)
    if job.references is None:
        available -= 1 if groups is None else int(np.bincount(groups).max())
    if integer("n_neighbors", k) > available:
        raise ValueError(f"n_neighbors is {k}, but each query has only {available} candidates")
    require_memory(
        16 * len(job.x) * k, f"{k:,} neighbours of {len(job.x):,} cases", "ask for fewer"
    )
    if _is_tiny(job, runtime) and groups is None and not job.ragged:
        item = whole_tile(job), empty_best(len(job.x), k)
        return _search_tile(Placed(job, CPU), item, np.zeros(1, np.bool_))
    if job.mirrored and groups is None and k >= max(len(job.y) // 16, _MANY_NEIGHBOURS):
        with suppress(TooLargeError):
            return _from_matrix(matrix(job, runtime), k)
    placement = _placement(job, runtime, k)
    tiling, best = _tiling(job, placement, k), empty_best(len(job.x), k)
    tiles = tiling.with_groups(groups)
    items = ((t, Best(*(side.take(t.queries, axis=0) for side in best))) for t in tiles)
    for (tile, _), found in _run(_search_tile, job, placement, items, len(tiling)):
        if len(tiling) == 1 and not job.x.ragged:
            best = found
        else:
            merge(best, tile.queries, found)
    return best


class ClosePairs(NamedTuple):
    rows: np.ndarray
    columns: np.ndarray
    distances: np.ndarray


def _within_tile(shared: Placed, item: tuple[Tile, float], halt: np.ndarray) -> ClosePairs:
    tile, radius = item
    block = tile_within(backend_on(shared.device, halt), shared.job, tile, radius)
    r, c = np.nonzero(
        (block <= np.float64(radius)) & (tile.itself[:, None] != np.arange(block.shape[1]))
    )
    return ClosePairs(tile.rows[r], tile.columns[c], block[r, c])


def within(job: Job, radius: float, runtime: Runtime) -> ClosePairs:
    """The pairs at most `radius` apart, by row and then column; without references, i ≠ j."""
    placement, parts, count = _placement(job, runtime, 1), [], 0
    tiling = _tiling(job, placement, 1)
    items = ((tile, radius) for tile in tiling)
    for (tile, _), found in _run(_within_tile, job, placement, items, len(tiling)):
        parts.append(found)
        if tile.mirrored and not tile.diagonal:
            parts.append(ClosePairs(found.columns, found.rows, found.distances))
        count += len(found.rows)
        require_memory(64 * count, f"listing {count:,} pairs within the radius", "lower it")
    rows, columns, distances = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(rows * len(job.y) + columns)
    return ClosePairs(rows[order], columns[order], distances[order])


class _Listed(NamedTuple):
    places: slice | np.ndarray
    rows: np.ndarray
    columns: np.ndarray
    cutoffs: np.ndarray


def _pair_batch(shared: Placed, listed: _Listed, halt: np.ndarray) -> np.ndarray:
    backend, job = backend_on(shared.device, halt), shared.job
    rows, r = np.unique(listed.rows, return_inverse=True)
    columns, c = np.unique(listed.columns, return_inverse=True)
    job, tile = backend.load(job, Tile(rows, columns, 0, 0, np.full(len(rows), -1), False))
    if job.metric.band is None:
        return backend.workspace.download(backend.matrices([job], tile))[r * len(columns) + c]
    distances = backend.pairs(job, tile, job.dtype)(tile.rows[r], tile.columns[c], listed.cutoffs)
    return backend.workspace.download(distances)


def pairs(
    job: Job,
    rows: np.ndarray,
    columns: np.ndarray,
    runtime: Runtime,
    cutoffs: float | np.ndarray = np.inf,
) -> np.ndarray:
    """The distance from query ``rows[p]`` to reference ``columns[p]``, for each p.

    A distance above its cutoff may come back as infinity.
    """
    limits, result = np.full(len(rows), cutoffs, np.float64), np.empty(len(rows), job.dtype)
    if not len(rows):
        return result
    placement = place(runtime, lambda: matrix_workload(job, "pairs", len(rows)), job.x, job.y)
    parts: list = batches(len(rows), tile_limits(job, placement, CPU_TILE_PAIRS).pairs, runtime)
    if job.metric.band is None:  # these come as matrices, here of one row each
        order = np.argsort(rows, kind="stable")
        parts = np.split(order, np.flatnonzero(np.diff(rows[order])) + 1)
    items = (_Listed(part, rows[part], columns[part], limits[part]) for part in parts)
    shared, remote = Placed(job, placement.device), placement.device.kind != "cpu"
    work = len(rows) * job.cells
    for item, distances in workers.run(
        _pair_batch, shared, items, len(parts), placement.threads, work, remote
    ):
        result[item.places] = distances
    return result

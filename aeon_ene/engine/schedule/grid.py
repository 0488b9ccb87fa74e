"""Leave-one-out neighbours under many settings of one measure.

Settings are taken in an order in which distances can only grow: wide bands before narrow ones,
small penalties before large ones. What is known of a pair under one setting is then a lower
bound under the next, and only the few pairs near each neighbour are computed again. A GPU that
one setting would leave idle computes whole matrices instead, for many settings in a launch.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from aeon_ene.engine.backend import Backend
from aeon_ene.engine.data.job import Job
from aeon_ene.engine.data.tiles import Tile
from aeon_ene.engine.jit.access import MOST_UNROLLED_CHANNELS
from aeon_ene.engine.kernels.best import Best, admit_rows, empty_best, merge
from aeon_ene.engine.kernels.bounds import Estimates
from aeon_ene.engine.kernels.rounds import carry_over
from aeon_ene.engine.schedule import jobs, workers
from aeon_ene.engine.schedule.devices import Device, backend_on
from aeon_ene.engine.schedule.runtime import Placement, Runtime, place
from aeon_ene.engine.schedule.search import Search, estimates_of
from aeon_ene.engine.schedule.tiling import Tiling
from aeon_ene.engine.schedule.workloads import grid_workload
from aeon_ene.measures.catalogue import Metric

# A pair is followed to this multiple of the neighbour's distance, for a bound that lasts.
_CUTOFF_FACTOR = 3.0
_TILE_PAIRS = 1 << 21  # a tile holds a few float64 matrices of this size
_BATCH_PAIRS = 1 << 24


class _Step(NamedTuple):
    metric: Metric
    parent: int | None  # the earlier step whose bounds carry over
    factor: float


class _Grid(NamedTuple):
    job: Job
    steps: list[_Step]
    device: Device


def _width(job: Job, metric: Metric) -> float:
    """Orders the bands, and is equal for two that have the same cells."""
    band = metric.band
    assert band is not None
    if job.ragged and band.max_shift is None:
        return job.x.longest * (1.0 if band.window is None else band.window)
    return band.radius(job.x.longest)


def _plan(job: Job, metrics: list[Metric]) -> tuple[list[_Step], list[int]]:
    """The distinct settings in order, and the step that answers each of `metrics`."""
    keys = [(metric.measure.rank(), -_width(job, metric)) for metric in metrics]
    distinct = sorted(dict(zip(keys, metrics, strict=True)).items(), key=lambda item: item[0])
    lengths = np.unique(job.x.lengths).tolist()
    # A measure that does not accumulate is ordered by width only in a band without steps.
    ordered = job.metric.measure.accumulates or not job.ragged
    steps: list[_Step] = []
    for (_, narrowness), metric in distinct:
        parent, factor = None, 0.0
        for earlier in reversed(range(len(steps)) if ordered else ()):
            if distinct[earlier][0][1] <= narrowness and (
                factor := metric.measure.floor(distinct[earlier][1].measure, lengths)
            ):
                parent = earlier
                break
        steps.append(_Step(metric, parent, factor))
    position = {key: index for index, (key, _) in enumerate(distinct)}
    return steps, [position[key] for key in keys]


def _in_batches(backend: Backend, settings: list[Job], tile: Tile) -> list[Best]:
    space, height, results = backend.workspace, len(tile.rows), []
    # Parameters for more channels than are unrolled cannot vary within a launch.
    varied = settings[0].x.channels <= MOST_UNROLLED_CHANNELS and not settings[0].ragged
    step = max(_BATCH_PAIRS // tile.size, 1) if varied else 1
    for first in range(0, len(settings), step):
        batch = settings[first : first + step]
        best, matrices = (
            space.upload(empty_best(len(batch) * height, 1)),
            backend.matrices(batch, tile),
        )
        names, itself = tile.names[tile.column_slot :], np.tile(tile.itself, len(batch))
        space.each(admit_rows, len(itself), best, 0, matrices, (len(names), 1), names, itself)
        sides = (np.split(side, len(batch)) for side in space.download(best))
        results += map(Best, *sides)
    return results


def _one_by_one(
    backend: Backend, settings: list[Job], steps: list[_Step], tile: Tile
) -> list[Best]:
    space, last_use = backend.workspace, {step.parent: index for index, step in enumerate(steps)}
    kept: dict[int, Estimates] = {}
    results = []
    for index, (job, (_, parent, factor)) in enumerate(zip(settings, steps, strict=True)):
        if backend.halted:
            break
        if parent is None:
            estimates = estimates_of(backend, job, tile, np.float64)
        else:
            earlier = kept.pop(parent) if last_use[parent] == index else kept[parent]
            size = len(earlier.bounds)
            bounds, ranks = space.empty(size, np.float64), space.empty(size, np.float64)
            space.each(carry_over, size, earlier.bounds, factor, bounds, ranks)
            estimates = Estimates(bounds, ranks, earlier.pitch)
        known = empty_best(len(tile.queries), 1)
        cutoff_factor = _CUTOFF_FACTOR if index in last_use else 1.0
        search = Search(backend, tile, estimates, known, cutoff_factor=cutoff_factor)
        best = space.upload(known)
        search.run(backend.pairs(job, tile, np.float64), best)
        if index in last_use:
            kept[index] = estimates._replace(ranks=None)
        results.append(space.download(best))
    return results


def _grid_tile(grid: _Grid, tile: Tile, halt: np.ndarray) -> list[Best]:
    backend = backend_on(grid.device, halt)
    job, tile = backend.load(grid.job, tile)
    derivative = job.metric.derivative
    settings = [replace(job, metric=replace(s.metric, derivative=derivative)) for s in grid.steps]
    if tile.size * job.cells < backend.traits.batch_cells:
        return _in_batches(backend, settings, tile)
    return _one_by_one(backend, settings, grid.steps, tile)


def _tiling(job: Job, placement: Placement) -> Tiling:
    """Rows against all columns find close neighbours at once. Only a lone tile is mirrored."""
    size, capacity = len(job.x), workers.capacity(placement.threads)
    limits = jobs.tile_limits(job, placement._replace(threads=1), _TILE_PAIRS)
    pairs = min(limits.pairs, max(size * size // capacity, 1))
    mirrored = job.mirrored and size * size <= pairs and size <= limits.rows
    if mirrored and placement.device.kind != "cpu":
        here = None if workers.clustered() else backend_on(placement.device, workers.current_halt())
        mirrored = here is not None and size * size * job.cells < here.traits.batch_cells
    return Tiling(job, limits._replace(pairs=pairs), mirrored)


def leave_one_out(job: Job, metrics: list[Metric], runtime: Runtime) -> np.ndarray:
    """The nearest other case of each query, of shape (settings, cases).

    `metrics` differ from the job's only in their window and numeric parameters.
    """
    if job.metric.band is None:
        searches = (jobs.nearest(replace(job, metric=m), 1, runtime) for m in metrics)
        return np.array([best.indices[:, 0] for best in searches])
    steps, answers = _plan(job, metrics)
    job = replace(job, metric=max(metrics, key=lambda metric: _width(job, metric)))
    placement = place(runtime, lambda: grid_workload(job, len(steps)), job.x)
    remote = placement.device.kind != "cpu"
    placement = placement._replace(threads=1) if remote else placement
    tiling, best = _tiling(job, placement), [empty_best(len(job.x), 1) for _ in steps]
    grid, work = _Grid(job, steps, placement.device), job.work * len(steps)
    for tile, found in workers.run(
        _grid_tile, grid, tiling, len(tiling), placement.threads, work, remote
    ):
        for total, part in zip(best, found, strict=True):
            merge(total, tile.queries, part)
    return np.array([best[step].indices[:, 0] for step in answers])

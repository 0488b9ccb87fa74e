"""Leave-one-out neighbours under many settings of one measure.

Settings are taken in an order in which distances can only grow: wide bands before narrow ones,
small penalties before large ones. `chain` makes use of that. A GPU that one setting would leave
idle computes whole matrices instead, for many settings in a launch.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from aeon_ene.engine.backend import Backend
from aeon_ene.engine.data.job import Job
from aeon_ene.engine.data.tiles import Tile
from aeon_ene.engine.jit.access import MOST_UNROLLED_CHANNELS
from aeon_ene.engine.kernels.best import Best, admit_rows, empty_best, merge
from aeon_ene.engine.kernels.rounds import blank_groups
from aeon_ene.engine.schedule import jobs, workers
from aeon_ene.engine.schedule.chain import Chain, Step
from aeon_ene.engine.schedule.devices import Device, backend_on
from aeon_ene.engine.schedule.runtime import Placement, Runtime, place
from aeon_ene.engine.schedule.tiling import Tiling
from aeon_ene.engine.schedule.workloads import grid_workload
from aeon_ene.measures.catalogue import Metric

_TILE_PAIRS = 1 << 21  # a tile holds a few float64 matrices of this size
_BATCH_PAIRS = 1 << 24


class _Grid(NamedTuple):
    job: Job
    steps: list[Step]
    device: Device


def _width(job: Job, metric: Metric) -> float:
    """Orders the bands, and is equal for two that have the same cells."""
    band = metric.band
    assert band is not None
    if job.ragged and band.max_shift is None:
        return job.x.longest * (1.0 if band.window is None else band.window)
    return band.radius(job.x.longest)


def _plan(job: Job, metrics: list[Metric]) -> tuple[list[Step], list[int]]:
    """The distinct settings in order, and the step that answers each of `metrics`."""
    keys = [(metric.measure.rank(), -_width(job, metric)) for metric in metrics]
    distinct = sorted(dict(zip(keys, metrics, strict=True)).items(), key=lambda item: item[0])
    lengths = np.unique(job.x.lengths).tolist()
    # A measure that does not accumulate is ordered by width only in a band without steps.
    ordered = job.metric.measure.accumulates or not job.ragged
    steps: list[Step] = []
    for (rank, narrowness), metric in distinct:
        parent, factor = None, 0.0
        for earlier in reversed(range(len(steps)) if ordered else ()):
            if distinct[earlier][0][1] <= narrowness and (
                factor := metric.measure.floor(distinct[earlier][1].measure, lengths)
            ):
                parent = earlier
                break
        last = max(i for i, (key, _) in enumerate(distinct) if key[0] == rank)
        narrows = ordered and metric.measure.floor(metric.measure, lengths) > 0
        steps.append(Step(replace(job, metric=metric), parent, factor, last if narrows else 0))
    position = {key: index for index, (key, _) in enumerate(distinct)}
    return steps, [position[key] for key in keys]


def _in_batches(backend: Backend, settings: list[Job], tile: Tile) -> list[Best]:
    space, height = backend.workspace, len(tile.rows)
    results: list[Best] = []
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
        if tile.groups is not None:
            groups = np.append(
                np.tile(tile.groups[:height], len(batch)), tile.groups[tile.column_slot :]
            )
            space.each(blank_groups, len(itself), groups, len(itself), len(names), matrices)
        space.each(admit_rows, len(itself), best, 0, matrices, (len(names), 1), names, itself)
        sides = (np.split(side, len(batch)) for side in space.download(best))
        results += map(Best, *sides)
    return results


def _grid_tile(grid: _Grid, tile: Tile, halt: np.ndarray) -> list[Best]:
    backend = backend_on(grid.device, halt)
    job, tile = backend.load(grid.job, tile)
    metrics = (replace(step.job.metric, derivative=job.metric.derivative) for step in grid.steps)
    settings = [replace(job, metric=metric) for metric in metrics]
    if tile.size * job.cells < backend.traits.batch_cells:
        return _in_batches(backend, settings, tile)
    chain = Chain(
        backend, [s._replace(job=j) for s, j in zip(grid.steps, settings, strict=True)], tile
    )
    return [chain.answer(index) for index in range(len(settings)) if not backend.halted]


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


def leave_one_out(
    job: Job, metrics: list[Metric], runtime: Runtime, groups: np.ndarray | None = None
) -> np.ndarray:
    """The nearest other case of each query, of shape (settings, cases).

    `metrics` differ from the job's only in their window and numeric parameters. With `groups`, a
    neighbour is from another group than its query.
    """
    if job.metric.band is None:
        searches = (jobs.nearest(replace(job, metric=m), 1, runtime, groups) for m in metrics)
        return np.array([best.indices[:, 0] for best in searches])
    steps, answers = _plan(job, metrics)
    job = replace(job, metric=max(metrics, key=lambda metric: _width(job, metric)))
    placement = place(runtime, lambda: grid_workload(job, len(steps)), job.x)
    remote = placement.device.kind != "cpu"
    placement = placement._replace(threads=1) if remote else placement
    tiling, best = _tiling(job, placement), [empty_best(len(job.x), 1) for _ in steps]
    grid, work = _Grid(job, steps, placement.device), job.work * len(steps)
    for tile, found in workers.run(
        _grid_tile, grid, tiling.with_groups(groups), len(tiling), placement.threads, work, remote
    ):
        for total, part in zip(best, found, strict=True):
            merge(total, tile.queries, part)
    return np.array([best[step].indices[:, 0] for step in answers])

"""Leave-one-out neighbours under many settings of one measure.

Settings are taken in an order in which distances can only grow: wide bands before narrow ones,
small penalties before large ones. What is known of a pair under one setting is then a lower
bound under the next, and only the few pairs near each neighbour are computed again.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from aeon_ene.engine.cpu.elastic import PairKernel
from aeon_ene.engine.cpu.search import Race, steer
from aeon_ene.engine.data.tiles import Job, Tile, Tiling
from aeon_ene.engine.kernels.best import Best, empty_best, merge
from aeon_ene.engine.schedule import jobs, workers
from aeon_ene.engine.schedule.runtime import Runtime
from aeon_ene.measures.catalogue import Metric

# A pair is followed to this multiple of the neighbour's distance, for a bound that lasts.
_PATIENCE = 3.0
_TILE_PAIRS = 1 << 21  # a tile holds a few float64 matrices of this size


class _Step(NamedTuple):
    job: Job
    parent: int | None  # the earlier step whose bounds carry over
    factor: float


def _width(job: Job, metric: Metric) -> float:
    """Orders the bands, and is equal for two windows that give the same one."""
    window = 1.0 if metric.band is None or metric.band.window is None else metric.band.window
    return window if job.ragged else int(window * job.x.longest)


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
        steps.append(_Step(replace(job, metric=metric), parent, factor))
    position = {key: index for index, (key, _) in enumerate(distinct)}
    return steps, [position[key] for key in keys]


def _grid_tile(steps: list[_Step], tile: Tile, halt: np.ndarray) -> list[Best]:
    last_use = {step.parent: index for index, step in enumerate(steps)}
    kept: dict[int, np.ndarray] = {}
    results = []
    for index, (job, parent, factor) in enumerate(steps):
        if halt[0]:
            break
        if parent is None:
            bounds, ranks = steer(job, tile, np.float64, halt)
        else:
            bounds = (kept.pop(parent) if last_use[parent] == index else kept[parent]) * factor
            ranks = bounds.copy()
        race = Race(tile, PairKernel(job, np.float64, halt), empty_best(len(tile.seekers), 1))
        race.patience = _PATIENCE if index in last_use else 1.0
        for owners, others, distances, cutoffs in race.run(bounds.copy(), ranks):
            rows, columns = race.cells(owners, others)
            learnt = np.where(distances < np.inf, distances, cutoffs)
            bounds[rows, columns] = np.maximum(bounds[rows, columns], learnt)
            if tile.diagonal:
                bounds[columns, rows] = bounds[rows, columns]
        if index in last_use:
            kept[index] = bounds
        results.append(race.best)
    return results


def leave_one_out(job: Job, metrics: list[Metric], runtime: Runtime) -> np.ndarray:
    """The nearest other case of each query, of shape (settings, cases).

    `metrics` differ from the job's only in their window and numeric parameters.
    """
    n_jobs = runtime.n_jobs
    if job.metric.band is None or jobs.needs_gpu(job, runtime.device):
        searches = (jobs.nearest(replace(job, metric=m), 1, runtime) for m in metrics)
        return np.array([best.indices[:, 0] for best in searches])
    steps, answers = _plan(job, metrics)
    size, work, capacity = len(job.x), job.work * len(steps), workers.capacity(n_jobs)
    pairs = min(_TILE_PAIRS, max(size * size // capacity, 1))
    # Rows against all columns find close neighbours at once; only a single tile gains by mirroring.
    widest = min(size, pairs, jobs.CPU_TILE_PAIRS)
    tiling = Tiling(job, pairs, widest, size, mirrored=size * size <= pairs)
    best = [empty_best(size, 1) for _ in steps]
    for tile, found in workers.run(_grid_tile, steps, tiling, len(tiling), n_jobs, work):
        for total, part in zip(best, found, strict=True):
            merge(total, tile.seekers, part)
    return np.array([best[step].indices[:, 0] for step in answers])

"""Warping paths: plan a list of pairs, and run it in batches. Paths are found on the CPU."""

from dataclasses import replace

import numpy as np

from aeon_ene.engine.cpu.paths import PathPlan, Paths, Side, align, scratch_bytes
from aeon_ene.engine.data.job import Job
from aeon_ene.engine.data.memory import require_memory
from aeon_ene.engine.jit.access import channel_count
from aeon_ene.engine.kernels.shapes import kernel_form, shapes_of
from aeon_ene.engine.schedule import workers
from aeon_ene.engine.schedule.runtime import Runtime, batches
from aeon_ene.measures.catalogue import Metric

_NO_TABLES = np.zeros(0)


def has_paths(metric: Metric) -> bool:
    if metric.band is None:
        return False
    return metric.measure.outside == np.inf or bool(metric.measure.matches)


def plan_paths(job: Job, rows: np.ndarray, columns: np.ndarray) -> PathPlan:
    """What `align` needs for the path from query ``rows[p]`` to reference ``columns[p]``."""
    metric, channels = job.metric, job.x.channels
    if metric.band is None:
        raise ValueError(
            f"{metric.name!r} does not warp, so it has no path; use an elastic measure"
        )
    if not has_paths(metric):
        raise ValueError(
            f"{metric.name!r} has no path: a measure needs an infinite `outside`, or `matches`"
        )
    if metric.band.longer_first and not metric.band.symmetric:  # aeon's paths never swap x and y
        metric = replace(metric, band=metric.band._replace(longer_first=False))
    parts = channels if metric.measure.per_channel else 1
    require_memory(
        scratch_bytes(job.band_size[0], parts),
        f"a path between series of {job.x.longest:,} and {job.y.longest:,} samples",
        "use a narrower window",
    )
    x = Side(job.queries.layout, rows, job.x.lengths[rows])
    y = Side((job.references or job.queries).layout, columns, job.y.lengths[columns])
    distinct = len(rows) if job.ragged else 1
    shapes = shapes_of(metric, x.lengths[:distinct], y.lengths[:distinct], np.float64)
    if shapes.tables is None:
        shapes = shapes._replace(tables=_NO_TABLES)
    if distinct < len(rows):
        shared = np.zeros(len(rows), np.int64)
        shapes = shapes._replace(band_starts=shared, table_starts=shared)
    measure = kernel_form(metric.measure, channels // parts, np.float64)
    points = channel_count(channels // parts)
    return PathPlan(measure, points, parts, bool(metric.derivative), x, y, shapes)


def _align_batch(plan: PathPlan, batch: slice, halt: np.ndarray) -> Paths:
    return align(plan, batch.start, batch.stop, halt)


def paths(job: Job, rows: np.ndarray, columns: np.ndarray, runtime: Runtime) -> Paths:
    """The path and the distance from query ``rows[p]`` to reference ``columns[p]``, for each p."""
    count = len(rows)
    order = np.lexsort((job.x.lengths[rows], job.y.lengths[columns]))  # equal shapes share lanes
    plan = plan_paths(job, rows[order], columns[order])
    parts = [slice(0, 1)] if count == 1 else batches(count, count, runtime)
    work = count * job.band_size[0] * job.x.channels
    starts, stops, distances = np.empty(count, int), np.empty(count, int), np.empty(count)
    steps, offset = [], 0
    for part, found in workers.run(_align_batch, plan, parts, len(parts), runtime.n_jobs, work):
        pairs = order[part]
        starts[pairs], stops[pairs] = offset + found.starts, offset + found.stops
        distances[pairs] = found.distances
        steps.append(found.steps)
        offset += len(found.steps)
    return Paths(np.concatenate(steps), starts, stops, distances)

"""One epoch of each way to move a centre towards the cases that are aligned with it.

Every plan here pairs the cases, down the rows, with one centre.
"""

import numpy as np

from aeon_ene import engine
from aeon_ene.engine import PathPlan, Paths, Runtime, align, compiled


@compiled
def _aligned_sums(
    paths: Paths,
    values: np.ndarray,
    starts: np.ndarray,
    weights: np.ndarray,
    shape: tuple[int, int],
) -> np.ndarray:
    """For each case and each time of the centre, its weighted samples there, then their weight."""
    channels, length = shape
    sums = np.zeros((len(starts), channels + 1, length))
    for case in range(len(starts)):
        path, weight = paths.steps[paths.starts[case] : paths.stops[case]], weights[case]
        for c in range(channels):
            samples, target = values[starts[case] + c :], sums[case, c]
            for step in range(len(path)):
                sample = samples[np.uint64(path[step, 0] * channels)]
                target[np.uint64(path[step, 1])] += sample * weight
        for step in range(len(path)):
            sums[case, channels, np.uint64(path[step, 1])] += weight
    return sums


def _align_batch(
    shared: tuple[PathPlan, np.ndarray], batch: slice, runtime: Runtime
) -> tuple[np.ndarray, np.ndarray]:
    plan, weights = shared
    paths, cases = align(plan, batch.start, batch.stop, runtime.halt), plan.x.layout
    starts, shape = cases.starts[plan.x.cases[batch]], (cases.channels, plan.y.layout.lengths[0])
    return paths.distances, _aligned_sums(paths, cases.values, starts, weights[batch], shape)


def aligned_mean(
    plan: PathPlan,
    center: np.ndarray,
    weights: np.ndarray,
    batches: list[slice],
    runtime: Runtime,
    work: float,
) -> tuple[np.ndarray, np.ndarray]:
    """The distances to the centre, and the mean of the samples aligned with each of its own.

    A sample of the centre that no path lists stays as it is.
    """
    distances, total = [], np.zeros((len(center) + 1, center.shape[1]))
    for found, sums in engine.map(_align_batch, (plan, weights), batches, runtime, work):
        distances.append(found)
        sums[0] += total  # one case after another, so that the batches change no bit
        total = sums.sum(axis=0)
    mean = np.divide(total[:-1], total[-1], out=center.copy(), where=total[-1] > 0)
    return np.concatenate(distances), mean


@compiled
def _descend(plan: PathPlan, order: np.ndarray, rates: np.ndarray, halt: np.ndarray) -> bool:
    """Move the plan's centre in place. Returns whether it stayed at a finite distance."""
    cases, channels = plan.x.layout, plan.x.layout.channels
    center = plan.y.layout.values[plan.y.layout.starts[0] :]
    gradient = np.zeros(plan.y.layout.lengths[0] * channels)
    for turn, p in enumerate(order):
        path, samples = align(plan, p, p + 1, halt), cases.values[cases.starts[plan.x.cases[p]] :]
        if halt[0] or not np.isfinite(path.distances[0]):
            return False
        for step in range(path.starts[0], path.stops[0]):
            i, j = path.steps[step, 0] * channels, path.steps[step, 1] * channels
            for c in range(channels):
                gradient[j + c] += center[j + c] - samples[i + c]
        for k in range(len(gradient)):
            center[k] -= rates[turn] * gradient[k]
            gradient[k] = 0.0
    return True


def _descent_task(
    plan: PathPlan, item: tuple[np.ndarray, np.ndarray], runtime: Runtime
) -> np.ndarray | None:
    layout = plan.y.layout._replace(values=plan.y.layout.values.copy())
    if not _descend(plan._replace(y=plan.y._replace(layout=layout)), *item, runtime.halt):
        return None
    samples = layout.values[layout.starts[0] :][: layout.lengths[0] * layout.channels]
    return np.ascontiguousarray(samples.reshape(-1, layout.channels).T)


def descended(
    plan: PathPlan, order: np.ndarray, rates: np.ndarray, runtime: Runtime, work: float
) -> np.ndarray | None:
    """The centre after a step towards each pair of `order` in turn, or None if it ran away.

    Each step waits for the last, so they are one task.
    """
    (center,) = engine.map(_descent_task, plan, [(order, rates)], runtime, work)
    return center

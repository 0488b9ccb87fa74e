"""One epoch of each way to move a centre towards the cases that are aligned with it."""

from typing import NamedTuple

import numpy as np

from aeon_ene import engine
from aeon_ene.alignment.path import series_of
from aeon_ene.alignment.ties import settle_tie
from aeon_ene.engine import Job, PathPlan, Paths, Runtime, align, collect, compiled, plan_paths
from aeon_ene.measures.catalogue import Metric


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


@compiled
def _pull(center: np.ndarray, samples: np.ndarray, path: Paths, channels: int, rate: float) -> None:
    """One subgradient step. Both series are flat, and laid out [time][channel]."""
    gradient = np.zeros(len(center))
    for step in range(path.starts[0], path.stops[0]):
        i, j = path.steps[step, 0] * channels, path.steps[step, 1] * channels
        for c in range(channels):
            gradient[j + c] += center[j + c] - samples[i + c]
    for k in range(len(center)):
        center[k] -= rate * gradient[k]


@compiled
def _pull_until_tied(
    plan: PathPlan, center: np.ndarray, order: np.ndarray, rates: np.ndarray, halt: np.ndarray
) -> int:
    """Step towards each pair of `order` in turn, up to one whose path is tied. Returns how many."""
    cases = plan.x.layout
    for turn in range(len(order)):
        path = align(plan, order[turn], order[turn] + 1, halt)
        if halt[0] or path.tied[0]:
            return turn
        samples = cases.values[cases.starts[plan.x.cases[order[turn]]] :]
        _pull(center, samples, path, cases.channels, rates[turn])
    return len(order)


def _settled_paths(
    plan: PathPlan, metric: Metric, first: int, last: int, runtime: Runtime
) -> Paths:
    paths = align(plan, first, last, runtime.halt)
    for p in paths.tied.nonzero()[0]:
        if not runtime.halt[0]:
            case = series_of(plan.x.layout, plan.x.cases[first + p])
            settle_tie(paths, p, metric, case, series_of(plan.y.layout, 0))
    return paths


def _sum_batch(
    shared: tuple[PathPlan, Metric, np.ndarray], batch: slice, runtime: Runtime
) -> tuple[np.ndarray, np.ndarray]:
    plan, metric, weights = shared
    paths, cases = _settled_paths(plan, metric, batch.start, batch.stop, runtime), plan.x.layout
    starts, shape = cases.starts[plan.x.cases[batch]], (cases.channels, plan.y.layout.lengths[0])
    return paths.distances, _aligned_sums(paths, cases.values, starts, weights[batch], shape)


def _descend(
    shared: tuple[PathPlan, Metric], item: tuple[np.ndarray, ...], runtime: Runtime
) -> np.ndarray:
    (plan, metric), (start, order, rates) = shared, item
    plan = plan.against(collect([start], "the centre"))
    cases, moving = plan.x.layout, plan.y.layout
    center, turn = moving.values[moving.starts[0] :][: start.size], 0
    while True:
        turn += _pull_until_tied(plan, center, order[turn:], rates[turn:], runtime.halt)
        if turn == len(order) or runtime.halt[0]:
            return series_of(moving, 0)
        path = _settled_paths(plan, metric, order[turn], order[turn] + 1, runtime)
        samples = cases.values[cases.starts[plan.x.cases[order[turn]]] :]
        _pull(center, samples, path, cases.channels, rates[turn])
        turn += 1


class Aligner(NamedTuple):
    """Cases, down the rows, paired with any centre of one shape."""

    plan: PathPlan
    metric: Metric
    runtime: Runtime
    work: float

    @classmethod
    def of(cls, job: Job, cases: np.ndarray, runtime: Runtime) -> "Aligner":
        """For these queries of a job, whose one reference is a centre."""
        return cls(plan_paths(job, cases, np.zeros_like(cases)), job.metric, runtime, job.work)

    def mean(
        self, center: np.ndarray, weights: np.ndarray, batches: list[slice]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The distances to the centre, and the mean of the samples aligned with each of its own.

        A sample of the centre that no path lists stays as it is.
        """
        shared = self.plan.against(collect([center], "the centre")), self.metric, weights
        distances, total = [], np.zeros((len(center) + 1, center.shape[1]))
        for found, sums in engine.map(_sum_batch, shared, batches, self.runtime, self.work):
            distances.append(found)
            sums[0] += total  # one case after another, so that the batches change no bit
            total = sums.sum(axis=0)
        mean = np.divide(total[:-1], total[-1], out=center.copy(), where=total[-1] > 0)
        return np.concatenate(distances), mean

    def descend(self, center: np.ndarray, order: np.ndarray, rates: np.ndarray) -> np.ndarray:
        """The centre after a step towards each case of `order`. Each waits for the last."""
        items = [(center, order, rates)]
        (moved,) = engine.map(_descend, (self.plan, self.metric), items, self.runtime, self.work)
        return moved

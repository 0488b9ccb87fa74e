"""One epoch of each way to move a centre towards the cases that are aligned with it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

import numpy as np

from aeon_ene import engine
from aeon_ene.alignment.path import series_of
from aeon_ene.alignment.ties import settle_tie
from aeon_ene.engine import (
    Job,
    Layout,
    PathPlan,
    Paths,
    Runtime,
    align,
    align_on,
    compiled,
    empty_paths,
    fits,
    kernel,
    loom_for,
    plan_paths,
)
from aeon_ene.measures.catalogue import Metric

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

_BATCH_SAMPLES = 1 << 15  # so that a batch's paths and sums stay in the cache
_SMALL_EPOCH = 2e6  # cells, which take too short a time for threads or Ctrl-C to matter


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
    sums, steps = np.zeros((len(starts), channels + 1, length)), paths.steps
    for case in range(len(starts)):
        first, stop = paths.starts[case], paths.stops[case]
        start, weight = starts[case], weights[case]
        for c in range(channels):
            for step in range(first, stop):
                i, j = steps[np.uint64(step), 0], np.uint64(steps[np.uint64(step), 1])
                sums[case, c, j] += values[np.uint64(start + i * channels + c)] * weight
                if c == 0:
                    sums[case, channels, j] += weight
    return sums


@kernel
def _add_in_turn(total: np.ndarray, sums: np.ndarray) -> None:
    """One case after another, so that the batches change no bit."""
    for case in range(len(sums)):
        for k in range(len(total)):
            total[k] += sums[case, k]


@kernel
def _pull(
    center: np.ndarray, cases: Layout, case: int, path: Paths, rate: float, gradient: np.ndarray
) -> None:
    """One subgradient step. The centre and the zeroed `gradient` are laid out like a case."""
    channels = cases.channels
    for c in range(channels):
        start = cases.starts[case] + c
        for step in range(path.starts[0], path.stops[0]):
            i, j = path.steps[np.uint64(step), 0], path.steps[np.uint64(step), 1]
            k = np.uint64(j * channels + c)
            gradient[k] += center[k] - cases.values[np.uint64(start + i * channels)]
    for place in range(len(center)):
        center[place] -= rate * gradient[place]
        gradient[place] = 0


@compiled
def _pull_until_tied(
    plan: PathPlan, center: np.ndarray, order: np.ndarray, rates: np.ndarray, halt: np.ndarray
) -> int:
    """Step towards each pair of `order` in turn, up to one whose path is tied. Returns how many."""
    x, y, turn, gradient = plan.x, plan.y, 0, np.zeros(len(center))
    while turn < len(order):
        p = order[turn]
        path = empty_paths(x, y, p, p + 1)
        loom = loom_for(x, y, plan.shapes, plan.parts, plan.points, p, p + 1)
        while turn < len(order) and fits(loom, x, y, order[turn], len(x.cases)):
            align_on(loom, plan, order[turn], path, np.int64(0), halt)
            if halt[0] or path.tied[0]:
                return turn
            _pull(center, x.layout, x.cases[order[turn]], path, rates[turn], gradient)
            turn += 1
    return turn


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
    plan = plan.against(start)
    cases, moving = plan.x.layout, plan.y.layout
    center, turn = moving.values[moving.starts[0] :][: start.size], 0
    while True:
        turn += _pull_until_tied(plan, center, order[turn:], rates[turn:], runtime.halt)
        if turn == len(order) or runtime.halt[0]:
            return series_of(moving, 0)
        path = _settled_paths(plan, metric, order[turn], order[turn] + 1, runtime)
        _pull(center, cases, plan.x.cases[order[turn]], path, rates[turn], np.zeros(len(center)))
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

    def _map(
        self, task: Callable[[Shared, Item, Runtime], Result], shared: Shared, items: list[Item]
    ) -> Iterable[Result]:
        if self.work < _SMALL_EPOCH:
            return (task(shared, item, self.runtime) for item in items)
        return engine.map(task, shared, items, self.runtime, self.work)

    def batches(self, samples: int) -> list[slice]:
        """The cases in batches, for a centre of this many samples."""
        count, most = len(self.plan.x.cases), max(_BATCH_SAMPLES // samples, 16)
        if self.work < _SMALL_EPOCH and count <= most:
            return [slice(0, count)]
        return engine.batches(count, most, self.runtime)

    def mean(
        self, center: np.ndarray, weights: np.ndarray, batches: list[slice]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The distances to the centre, and the mean of the samples aligned with each of its own.

        A sample of the centre that no path lists stays as it is.
        """
        shared = self.plan.against(center), self.metric, weights
        distances, total = [], np.zeros((len(center) + 1, center.shape[1]))
        for found, sums in self._map(_sum_batch, shared, batches):
            distances.append(found)
            _add_in_turn(total.ravel(), sums.reshape(len(sums), -1))
        mean = np.divide(total[:-1], total[-1], out=center.copy(), where=total[-1] > 0)
        return np.concatenate(distances), mean

    def descend(self, center: np.ndarray, order: np.ndarray, rates: np.ndarray) -> np.ndarray:
        """The centre after a step towards each case of `order`. Each waits for the last."""
        (moved,) = self._map(_descend, (self.plan, self.metric), [(center, order, rates)])
        return moved

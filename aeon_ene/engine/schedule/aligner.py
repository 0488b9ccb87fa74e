"""Some of a collection's cases against one centre after another, as an average asks for them."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np

from aeon_ene.engine.cpu.centred import distances_in_lanes, sums_in_lanes
from aeon_ene.engine.cpu.paths import PathPlan, Side
from aeon_ene.engine.cpu.updates import (
    add_in_turn,
    pull_in_turn,
    pull_on_whole_matrices,
    woven_sums,
)
from aeon_ene.engine.cpu.weaving import LANES
from aeon_ene.engine.data.collection import Collection
from aeon_ene.engine.data.intake import collect_on_host
from aeon_ene.engine.data.job import Job
from aeon_ene.engine.kernels.layout import Layout
from aeon_ene.engine.schedule import workers
from aeon_ene.engine.schedule.jobs import pairs
from aeon_ene.engine.schedule.paths import has_paths, plan_paths
from aeon_ene.engine.schedule.runtime import Runtime, batches, ordered_map
from aeon_ene.measures.catalogue import Metric

Result = TypeVar("Result")
Sums = tuple[np.ndarray, np.ndarray]
_Pass = tuple[PathPlan, np.ndarray]  # with a cutoff, a weight or a rate for each pair

_BATCH_SAMPLES = 1 << 15  # so that a batch's paths and sums stay in the cache
_MOST_CELLS_IN_LANES = 1 << 22  # of a matrix of turns
_FEW_CELLS = 20_000  # of a pair for which empty lanes cost too little to compile another kernel
_MOST_CELLS_IN_STRIPS = 1000  # of a lone pair that is quicker by rows than by anti-diagonals
_NO_CUTOFF = np.full(1, np.inf)  # the last cutoff serves all later pairs


def _distances(shared: _Pass, batch: slice, runtime: Runtime) -> np.ndarray:
    return distances_in_lanes(shared[0], batch.start, batch.stop, shared[1], runtime.halt)


def _sums_in_lanes(shared: _Pass, batch: slice, runtime: Runtime) -> Sums:
    return sums_in_lanes(shared[0], batch.start, batch.stop, shared[1], runtime.halt)


def _woven_sums(shared: _Pass, batch: slice, runtime: Runtime) -> Sums:
    return woven_sums(shared[0], batch.start, batch.stop, shared[1], runtime.halt)


def _pulled(shared: _Pass, short: bool, runtime: Runtime) -> np.ndarray:
    plan, rates = shared
    values, starts, lengths, channels = plan.y.layout
    moving = Layout(values.copy(), starts, lengths, channels)  # a cluster may run a task again
    pull = pull_on_whole_matrices if short else pull_in_turn
    pull(plan._replace(y=plan.y._replace(layout=moving)), rates, runtime.halt)
    return moving.values[starts[0] :][: lengths[0] * channels].reshape(-1, channels).T.copy()


class Aligner:
    """The cases run down the rows, on the CPU. `members` are indices of cases.

    A centre has the shape (channels, time). If the cases have one length, the set-up is done and
    the centre is checked only when its shape changes.
    """

    def __init__(self, metric: Metric, cases: Collection):
        self.metric, self.cases = metric, cases
        self._prepared: dict[tuple[int, ...], tuple[PathPlan, int]] = {}
        one_matrix = has_paths(metric) and not (metric.measure.per_channel and cases.channels > 1)
        self._in_lanes = one_matrix and not cases.ragged
        self._plain_paths = self._in_lanes and not (
            metric.measure.closing or metric.measure.matches
        )

    def __reduce__(self) -> tuple[type, tuple[Metric, Collection]]:
        return Aligner, (self.metric, self.cases)

    def _job(self, center: np.ndarray) -> Job:
        references = collect_on_host([center], "the centre")
        return Job(self.metric, self.cases, references).check(("X", "the centre"))

    def _plan(self, center: np.ndarray, members: np.ndarray) -> tuple[PathPlan, int]:
        """The pairs, and the cells of the largest."""
        if self.cases.ragged:
            job = self._job(center)
            return plan_paths(job, members, np.zeros_like(members)), job.cells
        if (prepared := self._prepared.get(center.shape)) is None:
            job, every = self._job(center), np.arange(len(self.cases))
            prepared = plan_paths(job, every, np.zeros_like(every)), job.cells
            self._prepared = {center.shape: prepared}
        (measure, points, parts, derivative, x, y, shapes), cells = prepared
        values, starts, lengths, channels = y.layout
        values = values.copy()
        values[channels : channels + center.size] = center.T.ravel()
        x = Side(x.layout, members, x.lengths)
        y = Side(Layout(values, starts, lengths, channels), y.cases, y.lengths)
        return PathPlan(measure, points, parts, derivative, x, y, shapes), cells

    @staticmethod
    def _in_batches(
        task: Callable[[_Pass, slice, Runtime], Result],
        shared: _Pass,
        cells: int,
        samples: int,
        runtime: Runtime,
    ) -> Iterable[Result]:
        count, most = len(shared[0].x.cases), max(_BATCH_SAMPLES // samples // LANES, 2) * LANES
        if count * cells < workers.SMALL_JOB and count <= most:
            return [task(shared, slice(0, count), runtime)]
        runtime = runtime._replace(device="cpu")
        return ordered_map(task, shared, batches(count, most, runtime), runtime, count * cells)

    def distances(
        self,
        center: np.ndarray,
        members: np.ndarray,
        runtime: Runtime,
        cutoffs: np.ndarray | None = None,
    ) -> np.ndarray:
        """From each member. A distance above its cutoff may come back as infinity."""
        if not (self._in_lanes and center.shape[1] == self.cases.longest and len(members)):
            job, on_cpu = self._job(center), runtime._replace(device="cpu")
            limits = np.inf if cutoffs is None else cutoffs
            return pairs(job, members, np.zeros_like(members), on_cpu, limits)
        if cutoffs is None or not self.metric.measure.accumulates:
            cutoffs = _NO_CUTOFF
        plan, cells = self._plan(center, members)
        return np.concatenate(
            list(self._in_batches(_distances, (plan, cutoffs), cells, 1, runtime))
        )

    def _paths_suit_lanes(self, length: int, count: int) -> bool:
        most = _MOST_CELLS_IN_LANES if 2 * count > LANES else _FEW_CELLS
        return self._plain_paths and self.cases.longest * length <= most

    def mean(
        self, center: np.ndarray, members: np.ndarray, weights: np.ndarray, runtime: Runtime
    ) -> tuple[np.ndarray, np.ndarray]:
        """The distances of the paths, and the mean of the samples at each time of the centre.

        A sample of the centre that no path lists stays as it is.
        """
        order: slice | np.ndarray = slice(None)
        if self.cases.ragged:  # equal shapes share lanes
            order = np.argsort(self.cases.lengths[members], kind="stable")
        plan, cells = self._plan(center, members[order])
        in_lanes = self._paths_suit_lanes(center.shape[1], len(members))
        task, shared = _sums_in_lanes if in_lanes else _woven_sums, (plan, weights[order])
        parts, total = [], np.zeros((len(center) + 1, center.shape[1]))
        for found, sums in self._in_batches(task, shared, cells, center.size, runtime):
            parts.append(found)
            add_in_turn(total, sums)
        distances = np.empty(len(members))
        distances[order] = np.concatenate(parts)
        return distances, np.divide(total[:-1], total[-1], out=center.copy(), where=total[-1] > 0)

    def descend(
        self, center: np.ndarray, members: np.ndarray, rates: np.ndarray, runtime: Runtime
    ) -> np.ndarray:
        """The centre after a subgradient step towards each member in turn."""
        plan, cells = self._plan(center, members)
        short = self._plain_paths and not self.metric.derivative
        short &= self.cases.longest * center.shape[1] <= _MOST_CELLS_IN_STRIPS
        if (work := len(members) * cells) < workers.SMALL_JOB:
            return _pulled((plan, rates), short, runtime)
        (moved,) = ordered_map(
            _pulled, (plan, rates), [short], runtime._replace(device="cpu"), work
        )
        return moved

"""The loop that every averaging method shares: update the centre until its cost stops falling."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice, repeat
from typing import NamedTuple

import numpy as np

from aeon_ene.alignment.path import check_finite, series_of
from aeon_ene.alignment.ties import aeon_can_settle, aeons_distances
from aeon_ene.alignment.updates import Aligner
from aeon_ene.engine import Collection, Job, Runtime, collect, small_matrix
from aeon_ene.measures.catalogue import Metric
from aeon_ene.measures.checks import integer, number, one_of

METHODS = "petitjean", "subgradient", "kasba"
_FEWEST_KASBA_CASES = 10
_ROUNDING = 1e-13  # the share of a cost within which two can be equal
_RUNAWAY = 1e99  # a centre of greater magnitude is beyond what a distance takes


class Average(NamedTuple):
    """A centre of shape (channels, time), the distance to it from each case, and their sum."""

    center: np.ndarray
    distances: np.ndarray
    cost: float


@dataclass(frozen=True)
class Schedule:
    """An averaging method and its settings, under aeon's names."""

    method: str
    max_iters: int
    tol: float
    initial_step_size: float
    final_step_size: float
    decay_rate: float
    ba_subset_size: float

    def __post_init__(self) -> None:
        one_of("the averaging method", self.method, METHODS)
        integer("max_iters", self.max_iters, 0)
        for name in "tol", "initial_step_size", "final_step_size", "decay_rate", "ba_subset_size":
            number(name, getattr(self, name), 0)

    def steps(
        self, epoch: int, size: int, random: np.random.RandomState
    ) -> tuple[np.ndarray, np.ndarray | float]:
        """The cases that a stochastic method visits in an epoch, and its step size at each."""
        order = random.permutation(size)
        if self.method == "kasba":
            share = max(_FEWEST_KASBA_CASES, int(self.ba_subset_size * size)) if epoch else size
            return order[:share], self.initial_step_size * np.exp(-self.decay_rate * epoch)
        drop = (self.initial_step_size - self.final_step_size) / size
        sizes = np.subtract.accumulate(np.r_[self.initial_step_size, np.full(size, drop)])
        return order, sizes[-1] if epoch else sizes[:-1]


@dataclass(frozen=True)
class Problem:
    """Cases to average. `guide` draws the paths and `judge` gives the cost."""

    cases: Collection
    weights: np.ndarray  # of the cases in an update
    cost_weights: np.ndarray | float
    guide: Metric
    judge: Metric
    runtime: Runtime

    def job(self, metric: Metric, center: np.ndarray) -> Job:
        return Job(metric, self.cases, collect([center], "the centre")).check(("X", "the centre"))

    def scored(self, center: np.ndarray, distances: np.ndarray) -> Average:
        check_finite(distances)
        return Average(center, distances, float((distances * self.cost_weights).sum()))

    def measured(self, center: np.ndarray, metric: Metric | None = None) -> Average:
        job = self.job(metric or self.judge, center)
        return self.scored(center, small_matrix(job, self.runtime)[:, 0])

    def gain(self, old: Average, new: Average) -> float:
        """How much less the new centre costs. If rounding decides the sign, it is aeon's."""
        gain, cases = old.cost - new.cost, self.cases
        tied = abs(gain) < _ROUNDING * old.cost and not np.allclose(
            old.center, new.center, 1e-12, 0
        )
        if not (tied and aeon_can_settle(self.judge, cases.longest, new.center.shape[1])):
            return gain
        series = [series_of(cases.layout, case) for case in range(len(cases))]
        before, after = (aeons_distances(self.judge, series, each.center) for each in (old, new))
        return np.sum(before * self.cost_weights) - np.sum(after * self.cost_weights)


def _petitjean(problem: Problem, center: np.ndarray, epochs: int) -> Iterator[Average]:
    """This centre, and then after each epoch the mean of the samples aligned with the last."""
    cases = problem.cases
    aligner = Aligner.of(problem.job(problem.guide, center), cases.order, problem.runtime)
    weights, batches = problem.weights[cases.order], aligner.batches(center.size)
    for _ in range(epochs):
        found, following = aligner.mean(center, weights, batches)
        if problem.guide is problem.judge:  # the paths have brought their distances
            distances = np.empty(len(cases))
            distances[cases.order] = found
            average = problem.scored(center, distances)
        else:
            average = problem.measured(center)
        yield average
        if (following == center).all():
            yield from repeat(average)
        center = following
    yield problem.measured(center)  # the last needs no paths


def petitjean_step(
    cases: Collection, center: np.ndarray, metric: Metric, runtime: Runtime
) -> np.ndarray:
    """The mean of the samples that are aligned with each sample of a centre."""
    problem = Problem(cases, np.ones(len(cases)), 1.0, metric, metric, runtime)
    aligner = Aligner.of(problem.job(metric, center), cases.order, runtime)
    distances, mean = aligner.mean(center, problem.weights, aligner.batches(center.size))
    check_finite(distances)
    return mean


def _stochastic(
    problem: Problem, center: np.ndarray, schedule: Schedule, random: np.random.RandomState
) -> Iterator[Average]:
    """The centre after each epoch of subgradient descent. It ends if the steps diverge."""
    size, job = len(problem.cases), problem.job(problem.guide, center)
    aligner = Aligner.of(job, np.arange(size), problem.runtime)
    for epoch in count():
        order, steps = schedule.steps(epoch, size, random)
        rates = 2 * steps * problem.weights[order]
        center = aligner.descend(center, order, rates)
        if not np.abs(center).max() < _RUNAWAY:
            return
        yield problem.measured(center)


def minimise(
    problem: Problem,
    start: Average | np.ndarray,
    schedule: Schedule,
    random: np.random.RandomState,
) -> tuple[Average, float]:
    """The best average from a first centre on, and the cost of the last one that was tried."""
    center = start.center if isinstance(start, Average) else start
    if schedule.method == "petitjean":
        epochs = _petitjean(problem, center, schedule.max_iters)
        first = next(epochs)
        best = start if isinstance(start, Average) else first
    else:
        epochs = _stochastic(problem, center, schedule, random)
        best = start if isinstance(start, Average) else problem.measured(center)
    tried = best
    for tried in islice(epochs, schedule.max_iters):
        gain = problem.gain(best, tried)
        if gain >= 0:
            best = tried
        if gain < schedule.tol:
            break
    return best, tried.cost

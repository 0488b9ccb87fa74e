"""The loop that every averaging method shares: update the centre until its cost stops falling."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice, repeat
from typing import NamedTuple

import numpy as np

from aeon_ene.alignment.path import check_finite
from aeon_ene.engine import Aligner, Runtime
from aeon_ene.measures.checks import integer, number, one_of

METHODS = "petitjean", "subgradient", "kasba"
_FEWEST_KASBA_CASES = 10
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


class Problem(NamedTuple):
    """Some cases to average. `guide` draws the paths and `judge` gives the cost."""

    guide: Aligner
    judge: Aligner
    paths_give_cost: bool  # whether the two differ only in rounding
    members: np.ndarray
    weights: np.ndarray  # of the members in an update
    cost_weights: np.ndarray | float
    runtime: Runtime
    first_guide: Aligner | None = None  # for Petitjean's first epoch, if that rounds otherwise

    def scored(self, center: np.ndarray, distances: np.ndarray) -> Average:
        cost = float((distances * self.cost_weights).sum())
        check_finite(cost)
        return Average(center, distances, cost)

    def measured(self, center: np.ndarray) -> Average:
        return self.scored(center, self.judge.distances(center, self.members, self.runtime))


def _petitjean(problem: Problem, center: np.ndarray, epochs: int) -> Iterator[Average]:
    """This centre, and then after each epoch the mean of the samples aligned with the last."""
    members, weights, runtime = problem.members, problem.weights, problem.runtime
    guide = problem.first_guide or problem.guide
    for _ in range(epochs):
        distances, following = guide.mean(center, members, weights, runtime)
        if problem.paths_give_cost:
            average = problem.scored(center, distances)
        else:
            average = problem.measured(center)
        yield average
        if (following == center).all():
            yield from repeat(average)
        center, guide = following, problem.guide
    yield problem.measured(center)  # the last needs no paths


def _stochastic(
    problem: Problem, center: np.ndarray, schedule: Schedule, random: np.random.RandomState
) -> Iterator[Average]:
    """The centre after each epoch of subgradient descent. It ends if the steps diverge."""
    for epoch in count():
        order, steps = schedule.steps(epoch, len(problem.members), random)
        rates = 2 * steps * problem.weights[order]
        center = problem.guide.descend(center, problem.members[order], rates, problem.runtime)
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
        gain = best.cost - tried.cost
        if gain >= 0:
            best = tried
        if gain < schedule.tol:
            break
    return best, tried.cost

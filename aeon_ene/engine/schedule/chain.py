"""The nearest neighbours of one tile under a chain of settings, in which distances only grow.

Three things save work. What is known of a pair under one setting is a lower bound under the next.
A neighbour that is as near in a much narrower band is the neighbour in all the bands between. And
only indices are wanted, so float32 decides wherever the runner-up is outside its margin of error.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from aeon_ene.engine.backend import Backend
from aeon_ene.engine.data.job import Job
from aeon_ene.engine.data.margins import Margin, screen_margin
from aeon_ene.engine.data.tiles import Tile
from aeon_ene.engine.kernels.best import NO_INDEX, Best, empty_best
from aeon_ene.engine.kernels.bounds import Estimates
from aeon_ene.engine.kernels.rounds import carry_over
from aeon_ene.engine.schedule.search import Search, estimates_of

# A pair is followed to this multiple of the neighbour's distance, for a bound that lasts.
CUTOFF_FACTOR = 1.7
STRIDES = 32, 8  # how many bands ahead a neighbour is tried, at every so many
FEWEST_SCREENED_CELLS = 2e7  # in a tile, to repay a second precision


class Step(NamedTuple):
    job: Job
    parent: int | None  # the earlier step whose bounds carry over
    factor: float  # on those bounds
    last_band: int  # the last step of the run that differs from this one only in its band


class Chain:
    """`answer` takes the steps in order."""

    def __init__(self, backend: Backend, steps: list[Step], tile: Tile):
        self.backend, self.space, self.steps, self.tile = backend, backend.workspace, steps, tile
        self.last_use = {step.parent: index for index, step in enumerate(steps)}
        self.kept: dict[int, Estimates] = {}
        self.margins = self._margins()
        self.dtype = np.float32 if self.margins else np.float64
        self.best = empty_best(len(tile.rows), 1)
        self.holds_until = np.full(len(tile.rows), -1)  # the last step that `best` answers
        self.clear = np.zeros(len(tile.rows), bool)  # whether the chain's precision decided it

    def _margins(self) -> list[Margin]:
        """One for each step, or none. Across tiles, neighbours would be merged by distance."""
        job = self.steps[0].job
        whole_rows = len(self.tile.columns) == len(job.y) and self.tile.renamed is None
        if not whole_rows or self.tile.size * job.cells < FEWEST_SCREENED_CELLS:
            return []
        margins = [screen_margin(step.job) for step in self.steps]
        usable = [margin for margin in margins if margin is not None]
        exact_floors = all(step.factor in (0, 1) for step in self.steps)
        return usable if len(usable) == len(margins) and exact_floors else []

    def _estimates(self, index: int) -> Estimates:
        job, parent, factor, _ = self.steps[index]
        if parent is None:
            return estimates_of(self.backend, job, self.tile, self.dtype)
        earlier = self.kept.pop(parent) if self.last_use[parent] == index else self.kept[parent]
        size = len(earlier.bounds)
        bounds, ranks = self.space.empty(size, self.dtype), self.space.empty(size, self.dtype)
        self.space.each(carry_over, size, earlier.bounds, factor, bounds, ranks)
        return Estimates(bounds, ranks, earlier.pitch)

    def _search(self, index: int, estimates: Estimates, open_queries: np.ndarray) -> None:
        job, count = self.steps[index].job, len(open_queries)
        margin = self.margins[index] if self.margins else Margin()
        known = empty_best(count, 1)
        known.distances[~open_queries] = -np.inf
        factor = CUTOFF_FACTOR if index in self.last_use else 1.0
        search = Search(self.backend, self.tile, estimates, known, margin, factor)
        two = self.space.upload(empty_best(count, 2))
        search.run(self.backend.pairs(job, self.tile, self.dtype), two)
        distances, indices = self.space.download(two)
        clear = distances[:, 1] > margin.widen(distances[:, 0]) if self.margins else open_queries
        unclear = open_queries & ~clear
        if unclear.any():
            exact = self.space.upload(empty_best(count, 2))
            search.settle(self.backend.pairs(job, self.tile, np.float64), exact, unclear)
            settled = self.space.download(exact)
            distances[unclear], indices[unclear] = (side[unclear] for side in settled)
        self.best = Best(*(side.copy() for side in self.best))
        self.best.distances[open_queries] = distances[open_queries, :1]
        self.best.indices[open_queries] = indices[open_queries, :1]
        self.holds_until[open_queries], self.clear[open_queries] = index, clear[open_queries]

    def _look_ahead(self, index: int, target: int, chosen: np.ndarray, dtype: DTypeLike) -> None:
        distances, names = self.best.distances[:, 0], self.best.indices[:, 0]
        (queries,) = np.nonzero(chosen & (self.holds_until == index) & (names != NO_INDEX))
        if target <= index + 1 or not len(queries):
            return
        column_names = self.tile.names[self.tile.column_slot :]
        order = np.argsort(column_names)
        columns = self.tile.columns[order[np.searchsorted(column_names[order], names[queries])]]
        compute = self.backend.pairs(self.steps[target].job, self.tile, dtype)
        later = self.space.download(compute(self.tile.rows[queries], columns, distances[queries]))
        self.holds_until[queries[later == distances[queries]]] = target

    def answer(self, index: int) -> Best:
        """Each distance is in the precision that decided its neighbour."""
        estimates, open_queries = self._estimates(index), self.holds_until < index
        if open_queries.any():
            self._search(index, estimates, open_queries)
        if index in self.last_use:
            self.kept[index] = estimates._replace(ranks=None)
        for stride in STRIDES:
            if index % stride == 0:
                target = min(index + stride, self.steps[index].last_band)
                self._look_ahead(index, target, self.clear, self.dtype)
                self._look_ahead(index, target, ~self.clear, np.float64)
        return self.best

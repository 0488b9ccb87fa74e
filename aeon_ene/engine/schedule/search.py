"""Exact neighbour search of one tile on any back end, computing as few cells as it can.

Each query first meets its likeliest candidates, which sets a limit. The pairs whose lower bound
is within that limit then run in rounds, packed into full blocks and abandoned at the limit. Where
it pays, all this runs in float32 against a widened limit, and the few pairs that stay within it
are settled in float64.
"""

import numpy as np
from numpy.typing import DTypeLike

from aeon_ene.engine.backend import Array, Backend, Pairs, Traits
from aeon_ene.engine.data.job import Job
from aeon_ene.engine.data.margins import Margin, screen_margin
from aeon_ene.engine.data.summaries import estimator_of
from aeon_ene.engine.data.tiles import Tile
from aeon_ene.engine.kernels import rounds
from aeon_ene.engine.kernels.best import NO_INDEX, Best, admit_rows, admit_rows_on_host, empty_best
from aeon_ene.engine.kernels.bounds import Estimates

FEWEST_TO_SCREEN = 48  # candidates for each neighbour sought
_QUERY_SAMPLES = 50  # the rounds of a query cost as much as summarising this many more samples
_PAIR_CELLS = 150  # setting up a pair costs as much as this many more cells
_EXACT = Margin()


class Search:
    """The rounds of one tile. `known` is what earlier tiles found; it only sets the limits."""

    def __init__(
        self,
        backend: Backend,
        tile: Tile,
        estimates: Estimates,
        known: Best,
        margin: Margin = _EXACT,
        cutoff_factor: float = 1.0,
    ):
        self.backend, self.space, self.tile = backend, backend.workspace, tile
        self.queries, self.k = known.distances.shape
        height, width, slots = len(tile.rows), len(tile.columns), len(tile.cases)
        self.table = rounds.Table(
            *(estimates.bounds, estimates.ranks),
            self.space.zeros(height * estimates.pitch, np.int8),
            *(estimates.pitch, height, width, tile.column_slot),
            *(tile.cases, tile.names, tile.itself),
        )
        distances, rivals = np.full(slots, -np.inf), np.full(slots, NO_INDEX)
        distances[: self.queries] = margin.widen(known.distances[:, -1])
        if margin.scale == 1:
            rivals[: self.queries] = known.indices[:, -1]
        limits = rounds.Limits(distances, rivals, self.k, margin.scale, margin.shift, cutoff_factor)
        self.limits = self.space.upload(limits)
        self.counter = self.space.upload(rounds.Counter(np.zeros(1, np.int64), 0))

    def run(self, compute: Pairs, best: Best) -> None:
        """Enter in `best`, which is in the workspace, every pair that belongs there."""
        groups = min(max(self.k, compute.lanes // self.queries), self.table.width)
        count = self.queries * groups
        batch = self._batch(count)
        self.space.each(rounds.open_with_likeliest, count, self.table, self.limits, groups, batch)
        self._evaluate(compute, batch, count, best)
        self._drain(rounds.OPEN, max(4, 4 * compute.lanes // self.queries), compute, best)

    def settle(self, compute: Pairs, best: Best, only: np.ndarray | None = None) -> None:
        """Compute again, in another precision, the pairs that ended within the limits.

        `only` marks the queries to do that for.
        """
        if only is not None:
            distances = self.space.download(self.limits.distances)
            distances[: self.queries][~only] = -np.inf
            self.limits = self.limits._replace(distances=self.space.upload(distances))
        self._drain(rounds.COMPUTED, len(self.tile.cases), compute, best)

    def _batch(self, size: int) -> rounds.Batch:
        starts, stops = (self.space.empty(self.queries, np.int64) for _ in range(2))
        others, rows, columns = (self.space.empty(size, np.int64) for _ in range(3))
        cutoffs = self.space.empty(size, np.float64)
        return rounds.Batch(starts, stops, others, rows, columns, cutoffs)

    def _listed(self) -> int:
        """How many places the last kernel took from the counter."""
        base, total = self.counter.base, int(self.space.download(self.counter.total)[0])
        self.counter = rounds.Counter(self.counter.total, total)
        return total - base

    def _evaluate(self, compute: Pairs, batch: rounds.Batch, count: int, best: Best) -> None:
        rows, columns, cutoffs = batch.rows[:count], batch.columns[:count], batch.cutoffs[:count]
        if self.backend.traits.sequential and (empty := np.isnan(cutoffs)).any():
            distances = np.empty(count, compute.dtype)  # an empty place would take up a lane
            distances[~empty] = compute(rows[~empty], columns[~empty], cutoffs[~empty])
        else:
            distances = compute(rows, columns, cutoffs)
        state = self.table, self.limits, batch, distances, best
        self.space.each(rounds.enter_results, self.queries, *state)

    def _queue(self, status: int) -> tuple[rounds.Queue, int]:
        space, table = self.space, self.table
        edges = (space.empty(self.queries, np.int64) for _ in range(2))
        queue = rounds.Queue(space.empty(self.tile.size, np.int64), *edges)
        space.each(rounds.enqueue, table.height, table, self.limits, status, queue, self.counter)
        count = self._listed()
        if not self.backend.traits.sequential:  # its first round is wide enough to need no order
            return queue, count
        entries = queue.entries[:count]
        entries.sort()
        starts = np.searchsorted(entries, np.arange(self.queries + 1) << rounds.OWNER_SHIFT)
        return rounds.Queue(entries, starts[:-1].copy(), starts[1:]), count

    def _drain(self, status: int, quota: int, compute: Pairs, best: Best) -> None:
        """Run the pairs of a status in rounds that grow, each within the limits of the last."""
        queue, waiting = self._queue(status)
        while waiting and not self.backend.halted:
            batch = self._batch(min(quota * self.queries, waiting))
            state = self.table, self.limits, queue, quota, batch, self.counter
            self.space.each(rounds.draw, self.queries, *state)
            count = self._listed()
            if count:
                self._evaluate(compute, batch, count, best)
            waiting = waiting - count if count >= quota else 0
            quota *= 4


def _blank_groups(backend: Backend, tile: Tile, matrix: Array, pitch: int) -> None:
    if tile.groups is not None:
        arguments = tile.groups, tile.column_slot, pitch, matrix
        backend.workspace.each(rounds.blank_groups, len(tile.rows), *arguments)


def estimates_of(backend: Backend, job: Job, tile: Tile, dtype: DTypeLike) -> Estimates:
    estimates = backend.estimates(estimator_of(job, dtype), tile)
    for matrix in estimates.bounds, estimates.ranks:
        _blank_groups(backend, tile, matrix, estimates.pitch)
    return estimates


def worth_pruning(traits: Traits, job: Job, height: int, width: int, k: int) -> bool:
    """Whether a search of a tile of this size would beat its whole matrix."""
    if job.metric.band is None or not job.metric.measure.accumulates:
        return False
    few_kept = 4 * k <= width and k <= max(job.cells // 8, 16)  # entering one moves up to k others
    bounded = job.metric.measure.least_cost(1) is not None  # if not, pairs are only abandoned
    large = height * width * job.cells >= traits.fewest_tile_cells * (1 if bounded else 8)
    # Channels multiply the cost of a bound, and distances over several spread less.
    long = job.band_size[0] >= traits.fewest_cells * (1 if job.x.channels == 1 else 5)
    summary_cells = traits.cells_in_a_summary * (job.x.longest + _QUERY_SAMPLES) * job.x.channels
    repaid = width * (job.cells + _PAIR_CELLS) >= summary_cells
    # A block that mixes queries loads twice the samples, which many channels make the limit.
    wide = job.matrices > 1 or width >= min(4 * job.x.channels, 64)
    return few_kept and large and long and repaid and wide


def _pruned_search(backend: Backend, job: Job, tile: Tile, known: Best, best: Best) -> None:
    plenty = len(tile.columns) >= FEWEST_TO_SCREEN * known.distances.shape[1]
    large = tile.size * job.band_size[0] >= backend.traits.fewest_screened_cells
    margin = screen_margin(job) if plenty and large else None
    exact = backend.pairs(job, tile, job.dtype)
    if margin is None:
        Search(backend, tile, estimates_of(backend, job, tile, job.dtype), known).run(exact, best)
        return
    rough = backend.pairs(job, tile, np.float32)
    rough_best = backend.workspace.upload(empty_best(*known.distances.shape))
    search = Search(backend, tile, estimates_of(backend, job, tile, np.float32), known, margin)
    search.run(rough, rough_best)
    search.settle(exact, best)


def admit_all(backend: Backend, tile: Tile, matrix: Array, best: Best) -> None:
    """Enter a flat matrix of the tile in `best`."""
    each, (height, width) = backend.workspace.each, (len(tile.rows), len(tile.columns))
    _blank_groups(backend, tile, matrix, width)
    names, offset = tile.names, tile.column_slot
    admit = admit_rows_on_host if backend.traits.sequential else admit_rows
    each(admit, height, best, 0, matrix, (width, 1), names[offset:], tile.itself)
    if tile.mirrored and not tile.diagonal:
        each(admit, width, best, offset, matrix, (1, width), names[:height], np.full(width, -1))


def search_tile(backend: Backend, job: Job, tile: Tile, known: Best) -> Best:
    """The k best of each query of the tile, from its candidates and those that are `known`."""
    job, tile = backend.load(job, tile)
    best, traits = backend.workspace.upload(known), backend.traits
    size = len(tile.rows), len(tile.columns), known.distances.shape[1]
    if worth_pruning(traits, job, *size) and (traits.sequential or not tile.mirrored):
        _pruned_search(backend, job, tile, known, best)
    else:
        admit_all(backend, tile, backend.matrices([job], tile), best)
    return backend.workspace.download(best)


def tile_within(backend: Backend, job: Job, tile: Tile, radius: float) -> np.ndarray:
    """The matrix of a tile, in which a distance above `radius` may be replaced by infinity."""
    job, tile = backend.load(job, tile)
    download, shape = backend.workspace.download, (len(tile.rows), len(tile.columns))
    if not worth_pruning(backend.traits, job, *shape, 1):
        return download(backend.matrices([job], tile)).reshape(shape)
    estimates = estimates_of(backend, job, tile, job.dtype)
    cells = np.arange(shape[0])[:, None] * estimates.pitch + np.arange(shape[1])
    close = download(estimates.bounds)[cells] <= radius
    r, c = np.nonzero(np.triu(close) if tile.diagonal else close)
    matrix = np.full(shape, np.inf, job.dtype)
    if len(r):
        compute = backend.pairs(job, tile, job.dtype)
        matrix[r, c] = download(compute(tile.rows[r], tile.columns[c], np.full(len(r), radius)))
    return np.minimum(matrix, matrix.T) if tile.diagonal else matrix

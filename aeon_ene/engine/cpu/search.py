"""Exact neighbour search of one tile, computing as few cells as it can.

Each seeker first meets its likeliest candidates, which sets a limit. The pairs whose lower
bound is within that limit then run in rounds, likeliest first, packed into full blocks and
abandoned at the limit. Where it pays, all this runs in float32 against a widened limit, and
the few pairs that stay within it are settled in float64.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from aeon_ene.engine.cpu.bounds import guesses, lower_bounds
from aeon_ene.engine.cpu.elastic import PairKernel
from aeon_ene.engine.data.collection import HOST
from aeon_ene.engine.data.margins import Margin, screen_margin
from aeon_ene.engine.data.tiles import Job, Tile
from aeon_ene.engine.jit.compiling import kernel, routine
from aeon_ene.engine.kernels.best import NO_INDEX, Best, admit, empty_best

_EXACT = Margin()
_SLOT_BITS = 20  # a queue entry is (owner, rank, other); a tile has fewer slots than this holds
_SLOT_MASK = (1 << _SLOT_BITS) - 1
_OWNER_SHIFT = 63 - _SLOT_BITS
FEWEST_CELLS = 50  # in a pair; below it, ranking a pair costs about as much as computing it
FEWEST_TILE_CELLS = 1e6  # below it, the rounds cost more than the whole tile
FEWEST_SCREENED_CELLS = 2e7  # in a tile, to repay a second round of set-up
FEWEST_TO_SCREEN = 48  # candidates for each neighbour sought


@routine
def _may_win(bound: float, limits: Any, owner: int, candidate: int) -> bool:
    distances, rivals = limits
    return bound < distances[owner] or (bound == distances[owner] and candidate < rivals[owner])


@kernel
def _enqueue(bounds: Any, ranks: Any, limits: Any, offset: int, queue: Any) -> int:
    """List the pairs that may matter, each under the end with the greater limit.

    Pairs of one owner share a cutoff, so the lanes of a block are abandoned together.
    """
    count, distances = 0, limits[0]
    for r in range(bounds.shape[0]):
        for c in range(r + 1 if offset == 0 else 0, bounds.shape[1]):
            slot = offset + c
            if bounds[r, c] <= max(distances[r], distances[slot]):
                owner, other = (slot, r) if distances[slot] > distances[r] else (r, slot)
                rank = np.int64(np.float32(ranks[r, c]).view(np.int32) >> 8)
                queue[count] = owner << _OWNER_SHIFT | rank << _SLOT_BITS | other
                count += 1
    return count


@kernel
def _draw(
    queue: Any,
    cursors: Any,
    ends: Any,
    quota: int,
    bounds: Any,
    limits: Any,
    cases: Any,
    offset: int,
    drawn: Any,
) -> int:
    """Take from each owner's part of the queue up to `quota` pairs that still may matter."""
    count = 0
    for owner in range(len(cursors)):
        full = count + quota
        while cursors[owner] < ends[owner] and count < full:
            other = queue[cursors[owner]] & _SLOT_MASK
            cursors[owner] += 1
            bound = bounds[min(owner, other), max(owner, other) - offset]
            if _may_win(bound, limits, owner, cases[other]) or _may_win(
                bound, limits, other, cases[owner]
            ):
                drawn[0, count], drawn[1, count] = owner, other
                count += 1
    return count


@kernel
def _admit_pairs(best: Best, owners: Any, others: Any, cases: Any, distances: Any) -> None:
    for p in range(len(distances)):
        admit(best, owners[p], np.float64(distances[p]), cases[others[p]])
        if others[p] < len(best.distances):
            admit(best, others[p], np.float64(distances[p]), cases[owners[p]])


class Race:
    """The search of one tile in one precision. Pairs are given as two arrays of slots."""

    def __init__(self, tile: Tile, compute: PairKernel, best: Best, margin: Margin = _EXACT):
        self.tile, self.compute, self.best, self.margin = tile, compute, best, margin
        self.ceiling: Any = np.inf  # a k-th distance known from elsewhere, for each seeker
        self.patience = 1.0  # a pair is abandoned at this multiple of its limit

    def limits(self) -> tuple[np.ndarray, np.ndarray]:
        """For each slot, the distance and the index that a candidate has to beat."""
        slots, seekers = len(self.tile.cases), len(self.best.distances)
        distances, rivals = np.full(slots, -np.inf), np.full(slots, NO_INDEX)
        kth = np.minimum(self.best.distances[:, -1], self.ceiling)
        distances[:seekers], rivals[:seekers] = self.margin.widen(kth), self.best.indices[:, -1]
        return distances, rivals

    def meet(self, owners: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, ...]:
        """Compute and enter pairs; return them with their distances and cutoffs."""
        limits, cases = self.limits()[0], self.tile.cases
        cutoffs = np.maximum(limits[owners], limits[others]) * self.patience
        distances = self.compute(cases[owners], cases[others], cutoffs)
        # An abandoned pair is not at infinity, and must not fill an empty place as if it were.
        entered = np.where((distances < np.inf) | (cutoffs == np.inf), distances, np.nan)
        _admit_pairs(self.best, owners, others, cases, entered)
        return owners, others, distances, cutoffs

    def cells(self, owners: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where pairs lie in the tile's matrices; above the diagonal if it has one."""
        return np.minimum(owners, others), np.maximum(owners, others) - self.tile.column_slot

    def _openers(self, ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        tile, (seekers, k) = self.tile, self.best.distances.shape
        likely = empty_best(seekers, max(k, self.compute.lanes // seekers))
        tile.admit(HOST, likely, ranks.ravel(), (ranks.shape[1], 1), np.arange(len(tile.cases)))
        owners, places = np.nonzero(likely.indices != NO_INDEX)
        return owners, likely.indices[owners, places]

    def run(self, bounds: np.ndarray, ranks: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
        """Search, and yield what `meet` returns for each round. `bounds` is used up."""
        tile, offset = self.tile, self.tile.column_slot
        opening = self.meet(*self._openers(ranks))
        yield opening
        bounds[self.cells(*opening[:2])] = np.nan
        (present,) = np.nonzero(tile.itself >= 0)
        bounds[present, tile.itself[present]] = np.nan

        queue = np.empty(bounds.size, np.int64)
        queue = queue[: _enqueue(bounds, ranks, self.limits(), offset, queue)]
        queue.sort()
        edges = np.searchsorted(queue, np.arange(len(self.best.distances) + 1) << _OWNER_SHIFT)
        cursors, ends = edges[:-1].copy(), edges[1:]
        quota = max(4, 4 * self.compute.lanes // len(cursors))
        while (cursors < ends).any() and not self.compute.halt[0]:
            drawn = np.empty((2, min(quota * len(cursors), len(queue))), np.int64)
            count = _draw(
                queue, cursors, ends, quota, bounds, self.limits(), tile.cases, offset, drawn
            )
            if count:
                yield self.meet(drawn[0, :count], drawn[1, :count])
            quota *= 4


def worth_pruning(job: Job, tile: Tile, best: Best) -> bool:
    if job.metric.band is None or not job.metric.measure.accumulates:
        return False
    pairs, cells = len(tile.rows) * len(tile.columns), job.band_size[0] * job.x.channels
    few_kept = 4 * best.distances.shape[1] <= len(tile.columns)
    return few_kept and cells >= FEWEST_CELLS and pairs * cells >= FEWEST_TILE_CELLS


def steer(job: Job, tile: Tile, dtype: Any, halt: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lower bounds and the ranks for a race."""
    ranks = guesses(job, tile, dtype, halt)
    bounds = lower_bounds(job, tile, dtype, halt)
    return (np.zeros_like(ranks) if bounds is None else bounds), ranks


def pruned_search(job: Job, tile: Tile, best: Best, halt: np.ndarray) -> None:
    """Update `best`, which has a row for each seeker of the tile."""
    final = Race(tile, PairKernel(job, job.dtype, halt), best)
    plenty = len(tile.columns) >= FEWEST_TO_SCREEN * best.distances.shape[1]
    plenty &= len(tile.rows) * len(tile.columns) * job.band_size[0] >= FEWEST_SCREENED_CELLS
    margin = screen_margin(job) if plenty else None
    if margin is None:
        for _ in final.run(*steer(job, tile, job.dtype, halt)):
            pass
        return
    screen = Race(tile, PairKernel(job, np.float32, halt), empty_best(*best.indices.shape), margin)
    screen.ceiling = best.distances[:, -1].copy()
    rounds = [
        [column[distances <= cutoffs] for column in (owners, others, distances)]
        for owners, others, distances, cutoffs in screen.run(*steer(job, tile, np.float32, halt))
    ]
    owners, others, distances = map(np.concatenate, zip(*rounds, strict=True))
    limits = screen.limits()[0]
    close = distances <= np.maximum(limits[owners], limits[others])
    final.ceiling = limits[: len(best.distances)]
    final.meet(owners[close], others[close])

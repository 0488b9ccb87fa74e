"""The bookkeeping of a search: which pairs of a tile to compute next, and entering the results.

Each kernel takes a range of queries, so a GPU runs it with a thread for each. A pair is two
slots of the tile. Its *owner* is the query that it is listed under; the pairs of one owner share a
cutoff, so the lanes that compute them are abandoned together.
"""

import math
from typing import NamedTuple, cast

import numpy as np

from aeon_ene.engine.jit.compiling import kernel, routine
from aeon_ene.engine.jit.symbols import Memory, Symbol
from aeon_ene.engine.jit.tracing import traced
from aeon_ene.engine.kernels.best import Best, admit

OPEN, DISMISSED, COMPUTED = range(3)  # the status of a pair
SLOT_BITS = 20  # a queue entry is (owner, rank, other)
OWNER_SHIFT = 63 - SLOT_BITS
_SLOT_MASK = (1 << SLOT_BITS) - 1


class Table(NamedTuple):
    """What is known of the pairs of a tile, in flat matrices whose rows are `pitch` apart."""

    bounds: np.ndarray  # the distance itself, once that is computed
    ranks: np.ndarray
    status: np.ndarray
    pitch: int
    height: int
    width: int
    column_slot: int
    cases: np.ndarray  # the fields of `Tile`
    names: np.ndarray
    itself: np.ndarray


class Limits(NamedTuple):
    """For each slot, the distance and the index that a candidate has to beat."""

    distances: np.ndarray
    rivals: np.ndarray
    k: int  # the neighbours sought; `best` may have room for more
    scale: float  # from a k-th best distance to a limit
    shift: float
    cutoff_factor: float  # a pair is abandoned at this multiple of its limit


class Queue(NamedTuple):
    """The pairs that wait. Those of a query are ``entries[cursors[query] : ends[query]]``."""

    entries: np.ndarray
    cursors: np.ndarray
    ends: np.ndarray


class Batch(NamedTuple):
    """The pairs of one round. Those of a query run from ``starts[query]`` to ``stops[query]``."""

    starts: np.ndarray
    stops: np.ndarray
    others: np.ndarray
    rows: np.ndarray
    columns: np.ndarray
    cutoffs: np.ndarray  # NaN in a place that holds no pair


class Counter(NamedTuple):
    """Hands out places in a list. It only grows, so `base` is its value when the list began."""

    total: np.ndarray
    base: int


@traced
def _reserve(counter: Counter, amount: Symbol) -> Symbol:
    total = cast(Memory, counter.total)
    before = amount.builder.atomic_rmw("add", total.array.data, amount.index().value, "monotonic")
    return Symbol(amount.builder, before) - counter.base


@routine
def _cell(table: Table, owner: int, other: int) -> int:
    """Above the diagonal, if the tile has one."""
    return min(owner, other) * table.pitch + max(owner, other) - table.column_slot


@routine
def _may_win(table: Table, limits: Limits, owner: int, other: int) -> bool:
    bound = table.bounds[_cell(table, owner, other)]
    for query, candidate in (owner, other), (other, owner):
        limit = limits.distances[query]
        if bound < limit or (bound == limit and table.names[candidate] < limits.rivals[query]):
            return True
    return False


@routine
def _list(table: Table, limits: Limits, batch: Batch, p: int, owner: int, other: int) -> None:
    batch.others[p], batch.rows[p], batch.columns[p] = other, table.cases[owner], table.cases[other]
    limit = max(limits.distances[owner], limits.distances[other])
    batch.cutoffs[p] = limit * limits.cutoff_factor


@routine
def _likeliest(ranks: np.ndarray, step: int, first: int, count: int, stride: int, skip: int) -> int:
    """Among first, first + stride and so on, the place of least rank; −1 if there is none."""
    found, least = -1, math.inf
    for k in range(first, count, stride):
        rank = ranks[np.uint64(k * step)]
        if rank <= least and (rank < least or found < 0) and k != skip:
            found, least = k, rank
    return found


@kernel
def open_with_likeliest(
    first: int, last: int, table: Table, limits: Limits, groups: int, batch: Batch
) -> None:
    """Deal each query's candidates into groups, and list the likeliest of each group."""
    for p in range(first, last):
        owner, group = p // groups, p % groups
        batch.starts[owner], batch.stops[owner] = owner * groups, (owner + 1) * groups
        if owner < table.height:
            ranks, skip, offset = (
                table.ranks[owner * table.pitch :],
                table.itself[owner],
                table.column_slot,
            )
            found = _likeliest(ranks, 1, group, table.width, groups, skip)
        else:
            ranks, offset = table.ranks[owner - table.column_slot :], 0
            found = _likeliest(ranks, table.pitch, group, table.height, groups, -1)
        other = offset + max(found, 0)
        _list(table, limits, batch, p, owner, other)
        fresh = found >= 0 and table.status[_cell(table, owner, other)] == OPEN
        if fresh and limits.distances[owner] > -math.inf and _may_win(table, limits, owner, other):
            table.status[_cell(table, owner, other)] = DISMISSED  # so its other end skips it
        else:
            batch.cutoffs[p] = math.nan


@kernel
def enqueue(
    first: int, last: int, table: Table, limits: Limits, wanted: int, queue: Queue, counter: Counter
) -> None:
    """Queue the pairs of status `wanted` that may matter, each under its end of greater limit."""
    for r in range(first, last):
        if table.itself[r] >= 0:
            table.status[r * table.pitch + table.itself[r]] = DISMISSED
        start = r + 1 if table.column_slot == 0 else 0
        cell, slot, own = r * table.pitch + start, table.column_slot + start, limits.distances[r]
        bounds, status, theirs = table.bounds[cell:], table.status[cell:], limits.distances[slot:]
        count = 0
        for c in range(table.width - start):
            count += (status[c] == wanted) & ((bounds[c] <= own) | (bounds[c] <= theirs[c]))
        p = _reserve(counter, count)
        queue.cursors[r], queue.ends[r] = p, p + count
        for c in range(table.width - start if count else 0):
            if (status[c] == wanted) & ((bounds[c] <= own) | (bounds[c] <= theirs[c])):
                owner, other = (slot + c, r) if theirs[c] > own else (r, slot + c)
                rank = np.int64(np.float32(table.ranks[cell + c]).view(np.int32) >> 8)
                queue.entries[p] = owner << OWNER_SHIFT | rank << SLOT_BITS | other
                p += 1


@kernel
def draw(
    first: int,
    last: int,
    table: Table,
    limits: Limits,
    queue: Queue,
    quota: int,
    batch: Batch,
    counter: Counter,
) -> None:
    """List, for each query, the next `quota` of its queued pairs that still may matter."""
    for owner in range(first, last):
        start = cursor = queue.cursors[owner]
        count = 0
        while cursor < queue.ends[owner] and count < quota:
            other = queue.entries[cursor] & _SLOT_MASK
            cursor += 1
            if _may_win(table, limits, owner, other):
                queue.entries[start + count] = other
                count += 1
        p = _reserve(counter, count)
        queue.cursors[owner], batch.starts[owner], batch.stops[owner] = cursor, p, p + count
        for k in range(count):
            _list(table, limits, batch, p + k, owner, queue.entries[start + k])


@routine
def _enter(best: Best, limits: Limits, query: int, distance: float, name: int) -> None:
    k = limits.k - 1
    if (
        query < len(best.distances)
        and distance <= best.distances[query, best.distances.shape[1] - 1]
    ):
        admit(best, query, distance, name)
        limit = best.distances[query, k] * limits.scale + limits.shift
        limits.distances[query] = min(limits.distances[query], limit)
        if limits.scale == 1:  # ties are not decided in a screen
            limits.rivals[query] = best.indices[query, k]


@kernel
def enter_results(
    first: int,
    last: int,
    table: Table,
    limits: Limits,
    batch: Batch,
    distances: np.ndarray,
    best: Best,
) -> None:
    for owner in range(first, last):
        for p in range(batch.starts[owner], batch.stops[owner]):
            other, cutoff, distance = batch.others[p], batch.cutoffs[p], np.float64(distances[p])
            cell = _cell(table, owner, other)
            if cutoff != cutoff:
                continue
            abandoned = distance == math.inf and cutoff < math.inf  # not truly at infinity
            if not abandoned:
                _enter(best, limits, owner, distance, table.names[other])
                _enter(best, limits, other, distance, table.names[owner])
            if table.status[cell] == COMPUTED:  # a second precision is no bound for the first
                continue
            bound = max(np.float64(table.bounds[cell]), cutoff) if abandoned else distance
            table.bounds[cell], table.status[cell] = bound, DISMISSED if abandoned else COMPUTED
            if table.column_slot == 0:
                table.bounds[max(owner, other) * table.pitch + min(owner, other)] = bound


@kernel
def blank_groups(
    first: int, last: int, groups: np.ndarray, column_slot: int, pitch: int, matrix: np.ndarray
) -> None:
    """Put NaN, which no comparison passes, where a row and a column are of one group."""
    theirs = groups[column_slot:]
    for r in range(first, last):
        row, own = matrix[r * pitch :], groups[r]
        for c in range(len(theirs)):
            if theirs[c] == own:
                row[c] = math.nan


@kernel
def carry_over(
    first: int, last: int, earlier: np.ndarray, factor: float, bounds: np.ndarray, ranks: np.ndarray
) -> None:
    """The bounds under one setting, from those under an earlier one. They also serve as ranks."""
    source, lower, order = earlier[first:last], bounds[first:last], ranks[first:last]
    for k in range(len(source)):
        lower[k] = order[k] = source[k] * factor

"""Interval scores in lanes, a block of starts against a block of stops at a time.

Every interval between two blocks contains the innermost one and lies within the outermost. A case
that is farther on the innermost than some other is on the outermost is no query's neighbour there.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aeon_ene.engine.cpu.packing import lane_buffer
from aeon_ene.engine.jit.compiling import kernel
from aeon_ene.engine.jit.symbols import Memory, Symbol, fold
from aeon_ene.engine.jit.tracing import Array, traced
from aeon_ene.engine.kernels.interval_keys import (
    BLOCK,
    NO_KEY,
    STARTS,
    Sums,
    accumulate,
    least_keys,
    verdicts,
)
from aeon_ene.measures.algebra import minimum

_LANES = 8
_CASES_IN_CACHE = 16  # whose sums are still there when their edges are copied
_BITS = np.arange(1 << _LANES)[:, None] >> np.arange(_LANES) & 1
# For each mask of lanes: the lanes that it has, the others, and how many it has.
_CHOSEN = np.column_stack([np.argsort(-_BITS, kind="stable"), _BITS.sum(axis=1)]).astype(np.int32)


class _Sieve(NamedTuple):
    edges: Array  # the first and the last running sum of each block, as [2 × block + side][case]
    chosen: Array
    rivals: Array
    everyone: Array  # the rivals for intervals within one block


@traced
def _copy_edges(sums: Sums, sieve: _Sieve, block: Symbol, first: Symbol, last: Symbol) -> None:
    def copy(c: Symbol, _: object) -> list[Symbol]:
        place = (block * sums.labels.size + c) * BLOCK
        sieve.edges.store((2 * block, c), sums.table[place])
        sieve.edges.store((2 * block + 1, c), sums.table[place + BLOCK - 1])
        return []

    fold(first, last, [], copy)


@traced
def _sift(sums: Sums, sieve: _Sieve, starts: Symbol, stops: Symbol) -> Symbol:
    """List the rivals for the intervals between two blocks, and return their number."""
    groups = sieve.rivals.size / _LANES

    def keys(group: Symbol, start: Symbol, stop: Symbol) -> Symbol:
        early, late = (sieve.edges.load((edge, group * _LANES), _LANES) for edge in (start, stop))
        return late - early + sums.low_bits.load(group * _LANES, _LANES)

    def bound(group: Symbol, least: Sequence[Symbol]) -> list[Symbol]:
        return [minimum(keys(group, 2 * starts, 2 * stops + 1).reinterpret(), least[0])]

    (least,) = fold(0, groups, [sums.table.constant(NO_KEY, _LANES).reinterpret()], bound)
    limit = least.across_lanes(minimum).reinterpret()

    def keep(group: Symbol, count: Sequence[Symbol]) -> list[Symbol]:
        entry = (keys(group, 2 * starts + 1, 2 * stops) <= limit).bits() * (_LANES + 1)
        sieve.rivals.store(count[0], sieve.chosen.load(entry, _LANES) + group * _LANES)
        return [count[0] + sieve.chosen[entry + _LANES]]

    return fold(0, groups, [groups.like(0)], keep)[0]


@traced
def _all_resolved(sums: Sums, keys: tuple[Symbol, ...]) -> Symbol:
    least = minimum(*(key.reinterpret() for key in keys))
    return (least < sums.resolved.reinterpret()).bits().equals(0)


@traced
def _tally(counts: Memory, start: Symbol, stop: Symbol, keys: tuple[Symbol, ...]) -> None:
    for r, key in enumerate(keys):
        counts.store((start + r, stop), counts.load((start + r, stop), BLOCK) + (key & 1))


@traced
def _tally_verdicts(
    counts: Memory,
    unresolved: Memory,
    start: Symbol,
    stop: Symbol,
    found: tuple[tuple[Symbol, Symbol], ...],
) -> None:
    for r, (right, left_out) in enumerate(found):
        counts.store((start + r, stop), counts.load((start + r, stop), BLOCK) + right)
        unresolved.store((start + r, 0), unresolved.load((start + r, 0), BLOCK) + left_out)


@kernel
def _count(
    sums: Sums,
    first: int,
    sieve: _Sieve,
    counts: np.ndarray,
    by_lane: np.ndarray,
    unresolved: np.ndarray,
    halt: np.ndarray,
) -> None:
    cases = len(sums.labels)
    for q in range(len(unresolved)):
        for case in range(0, cases, _CASES_IN_CACHE):
            last = min(case + _CASES_IN_CACHE, cases)
            accumulate(case, last, sums, first + q)
            for block in range(sums.blocks):
                _copy_edges(sums, sieve, block, case, last)
        for stops in range(sums.blocks):
            if halt[0]:
                return
            stop = stops * BLOCK
            for starts in range(stops + 1):
                rivals, count = sieve.everyone, cases
                if starts < stops:
                    rivals, count = sieve.rivals, _sift(sums, sieve, starts, stops)
                for start in range(starts * BLOCK, (starts + 1) * BLOCK, STARTS):
                    keys = least_keys(sums, 0, start, stop, rivals, count)
                    if _all_resolved(sums, keys):
                        _tally(counts, start, stop, keys)
                    else:
                        found = verdicts(sums, keys, start, stop)
                        _tally_verdicts(counts, by_lane, start, stop, found)
        for start in range(len(by_lane)):
            for lane in range(BLOCK):
                unresolved[q, start] += by_lane[start, lane]
                by_lane[start, lane] = 0


def count_in_lanes(sums: Sums, queries: range, halt: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The right neighbours by [start, stop], and the unresolved intervals by [query, start]."""
    cases, side = len(sums.labels), sums.blocks * BLOCK
    width = cases + -cases % _LANES
    table = lane_buffer(sums.blocks * cases, 1, np.int64)
    sums = sums._replace(table=table, low_bits=np.full(width, NO_KEY + 1))
    edges = np.zeros((2 * sums.blocks, width), np.int64)
    sieve = _Sieve(edges, _CHOSEN, np.empty(width, np.int32), np.arange(cases, dtype=np.int32))
    counts, by_lane = np.zeros((side, side), np.int32), np.zeros((side, BLOCK), np.int64)
    unresolved = np.zeros((len(queries), side), np.int32)
    _count(sums, queries.start, sieve, counts, by_lane, unresolved, halt)
    return counts, unresolved

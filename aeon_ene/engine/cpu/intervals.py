"""Interval scores in lanes, a block of starts against a block of stops at a time.

Every interval between two blocks contains the innermost one and lies within the outermost. A case
that is farther on the innermost than some other is on the outermost is nobody's neighbour there.
"""

from typing import Any, NamedTuple

import numpy as np

from aeon_ene.engine.cpu.packing import lane_buffer
from aeon_ene.engine.jit.compiling import kernel
from aeon_ene.engine.jit.symbols import Symbol, fold
from aeon_ene.engine.jit.tracing import traced
from aeon_ene.engine.kernels.interval_keys import (
    BLOCK,
    NO_KEY,
    STARTS,
    Sums,
    accumulate,
    right_neighbours,
)
from aeon_ene.measures.algebra import minimum

_LANES = 8
_BITS = np.arange(1 << _LANES)[:, None] >> np.arange(_LANES) & 1
# For each mask of lanes: the lanes that it has, the others, and how many it has.
_CHOSEN = np.column_stack([np.argsort(-_BITS, kind="stable"), _BITS.sum(axis=1)]).astype(np.int32)


class _Sieve(NamedTuple):
    edges: Any  # the first and the last running sum of each block, as [2 × block + side][case]
    chosen: Any
    rivals: Any


@traced
def _sift(sums: Sums, sieve: _Sieve, starts: Symbol, stops: Symbol) -> Symbol:
    """List the rivals for the intervals between two blocks, and return their number."""
    groups = sieve.rivals.size / _LANES

    def keys(group: Symbol, start: Symbol, stop: Symbol) -> Symbol:
        early, late = (sieve.edges.load((edge, group * _LANES), _LANES) for edge in (start, stop))
        return late - early + sums.low_bits.load(group * _LANES, _LANES)

    def bound(group: Symbol, least: Any) -> list[Symbol]:
        return [minimum(keys(group, 2 * starts, 2 * stops + 1).reinterpret(), least[0])]

    (least,) = fold(0, groups, [sums.table.constant(NO_KEY, _LANES).reinterpret()], bound)
    limit = least.across_lanes(minimum).reinterpret()

    def keep(group: Symbol, count: Any) -> list[Symbol]:
        entry = (keys(group, 2 * starts + 1, 2 * stops) <= limit).bits() * (_LANES + 1)
        sieve.rivals.store(count[0], sieve.chosen.load(entry, _LANES) + group * _LANES)
        return [count[0] + sieve.chosen[entry + _LANES]]

    return fold(0, groups, [groups.like(0)], keep)[0]


@traced
def _tally(counts: Any, start: Symbol, stop: Symbol, flags: Any) -> None:
    for r, flag in enumerate(flags):
        counts.store((start + r, stop), counts.load((start + r, stop), flag.lanes) + flag)


@kernel
def _count(sums: Sums, first: int, last: int, sieve: _Sieve, counts: Any, halt: Any) -> None:
    cases = len(sums.labels)
    for query in range(first, last):
        accumulate(0, cases, sums, query)
        for block in range(sums.blocks):
            table = sums.table[block * cases * BLOCK :]
            for c in range(cases):
                sieve.edges[2 * block, c] = table[c * BLOCK]
                sieve.edges[2 * block + 1, c] = table[c * BLOCK + BLOCK - 1]
        for stops in range(sums.blocks):
            if halt[0]:
                return
            for starts in range(stops + 1):
                count = _sift(sums, sieve, starts, stops)
                for start in range(starts * BLOCK, (starts + 1) * BLOCK, STARTS):
                    flags = right_neighbours(sums, 0, start, stops * BLOCK, sieve.rivals, count)
                    _tally(counts, start, stops * BLOCK, flags)


def count_in_lanes(sums: Sums, queries: range, halt: Any) -> np.ndarray:
    cases = len(sums.labels)
    width = cases + -cases % _LANES
    table = lane_buffer(sums.blocks * cases, 1, np.int64)
    sums = sums._replace(table=table, low_bits=np.full(width, NO_KEY + 1))
    sieve = _Sieve(np.zeros((2 * sums.blocks, width), np.int64), _CHOSEN, np.empty(width, np.int32))
    counts = np.zeros((sums.blocks * BLOCK,) * 2, np.int32)
    _count(sums, queries.start, queries.stop, sieve, counts, halt)
    return counts

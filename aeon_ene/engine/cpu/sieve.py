"""Dearer bounds, for the pairs that a search lists in a wide band.

A block of lanes runs until its last pair dies, and fills every column that is alive in any. In a
wide band that is about half the matrix, so it can pay to rule pairs out before they share a block.
Whether it does depends on the data, so each sieve is timed on a few blocks first.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import DTypeLike

from aeon_ene.engine.backend import Pairs
from aeon_ene.engine.cpu.coarse import SPAN, CoarseBounds
from aeon_ene.engine.cpu.corners import CornerBounds, corner_for
from aeon_ene.engine.cpu.elastic import PairKernel
from aeon_ene.engine.data.helpers import cached_attribute
from aeon_ene.engine.data.job import Job

TRIALS_IN_A_LIST = 6  # a list that is shorter than so many would not repay one
SHORTEST_TO_COARSEN = 200  # samples
_CORNER_TRIAL, _COARSE_TRIAL = 12, 4  # blocks
_SAVED = 0.9  # of the mean time of a pair, by ruling one out; the easy ones go first

# From rows, columns and cutoffs to a number for each pair.
_OfPairs = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def _seconds(
    function: _OfPairs, rows: np.ndarray, columns: np.ndarray, cutoffs: np.ndarray
) -> float:
    """What a list of pairs takes, beyond what a call for one pair does that dies at once."""
    started = time.perf_counter()
    function(rows[:1], columns[:1], np.full(1, -1.0))
    between = time.perf_counter()
    function(rows, columns, cutoffs)
    return time.perf_counter() - between - (between - started)


@dataclass
class _Verdict:
    """What the trials of a sieve have shown. A failed one is repeated ever more rarely."""

    trial_blocks: int
    pays: bool = False
    pairs_seen: int = 0
    next_trial: int = 0


_verdicts: WeakKeyDictionary[Job, dict[DTypeLike, tuple[_Verdict, _Verdict]]] = WeakKeyDictionary()


class _Sieved:
    """`compute`, for the pairs that a bound leaves. The bound is set up when it is first tried."""

    def __init__(self, compute: Pairs, set_up: Callable[[], _OfPairs], verdict: _Verdict):
        self.compute, self.set_up, self.verdict = compute, set_up, verdict
        self.dtype, self.lanes = compute.dtype, compute.lanes

    @cached_attribute
    def bounds(self) -> _OfPairs:
        return self.set_up()

    def _try(self, rows: np.ndarray, columns: np.ndarray, cutoffs: np.ndarray) -> bool:
        last = max(len(rows) - self.lanes, 0)
        firsts = np.linspace(0, last, self.verdict.trial_blocks).astype(int)
        trial = (firsts[:, None] + np.arange(min(self.lanes, len(rows)))).ravel()
        pairs = rows[trial], columns[trial], cutoffs[trial]
        ruled_out = np.mean(self.bounds(*pairs) > cutoffs[trial])  # this one may compile
        sieving = _seconds(self.bounds, *pairs)
        return bool(sieving < _SAVED * ruled_out * _seconds(self.compute, *pairs))

    def _pays(self, rows: np.ndarray, columns: np.ndarray, cutoffs: np.ndarray) -> bool:
        if not len(rows) or cutoffs[0] == np.inf:
            return False
        verdict = self.verdict
        verdict.pairs_seen += len(rows)
        long = len(rows) > TRIALS_IN_A_LIST * verdict.trial_blocks * self.lanes
        if long and verdict.pairs_seen > verdict.next_trial and not verdict.pays:
            verdict.pays = self._try(rows, columns, cutoffs)
            verdict.next_trial = 2 * verdict.pairs_seen
        return verdict.pays

    def __call__(self, rows: np.ndarray, columns: np.ndarray, cutoffs: np.ndarray) -> np.ndarray:
        if not self._pays(rows, columns, cutoffs):
            return self.compute(rows, columns, cutoffs)
        (kept,) = np.nonzero(self.bounds(rows, columns, cutoffs) <= cutoffs)
        distances = np.full(len(rows), np.inf, self.dtype)
        distances[kept] = self.compute(rows[kept], columns[kept], cutoffs[kept])
        return distances


def sieved_pairs(job: Job, dtype: DTypeLike, halt: np.ndarray) -> Pairs:
    """A `PairKernel`, behind the sieves that suit the job."""
    compute: Pairs = PairKernel(job, dtype, halt)
    measure, x, y = job.metric.measure, job.x, job.y
    if x.channels > 1 or not measure.accumulates or not measure.least_cost(1):
        return compute
    usual = int(y.lengths[y.order[len(y) // 20]])
    of_coarse, of_corners = _verdicts.setdefault(job, {}).setdefault(
        dtype, (_Verdict(_COARSE_TRIAL), _Verdict(_CORNER_TRIAL))
    )
    wide = 2 * job.band_size[0] >= x.longest * y.longest  # the coarse matrix has no band
    if wide and usual >= SHORTEST_TO_COARSEN and min(x.shortest, y.shortest) >= SPAN:
        compute = _Sieved(compute, partial(CoarseBounds, job, dtype, halt), of_coarse)
    if corner := corner_for(job, usual):
        compute = _Sieved(compute, partial(CornerBounds, job, dtype, corner), of_corners)
    return compute

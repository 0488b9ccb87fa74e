"""Measures that fill a matrix for each channel, and add up the results.

A back end fills one matrix for a pair. So it is given the channels as univariate cases, one
channel after another, and the sums are taken here.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from aeon_ene.engine.backend import Array, Backend, Pairs
from aeon_ene.engine.data.job import Job
from aeon_ene.engine.data.tiles import Tile
from aeon_ene.engine.jit.compiling import kernel
from aeon_ene.engine.kernels.bounds import Estimates, Estimator

_ROUNDING = 1 + 2.0**-20  # more than a sum can lose, in either precision


class _List(NamedTuple):
    rows: Array
    columns: Array
    cutoffs: Array


@kernel
def add_to(first: int, last: int, totals: Array, distances: Array) -> None:
    for p in range(first, last):
        totals[p] += distances[p]


@kernel
def list_channel(
    first: int, last: int, pairs: _List, channel: int, channels: int, totals: Array, out: _List
) -> None:
    """A channel's cutoff is what the earlier channels have left of the pair's."""
    for p in range(first, last):
        out.rows[p] = pairs.rows[p] * channels + channel
        out.columns[p] = pairs.columns[p] * channels + channel
        out.cutoffs[p] = pairs.cutoffs[p] * _ROUNDING - totals[p]


def _split(job: Job) -> Job:
    references = None if job.references is None else job.y.split()
    return Job(replace(job.metric, derivative=False), job.x.split(), references, job.dtype)


def _of_channel(tile: Tile, channel: int, channels: int) -> Tile:
    rows, columns = (cases * channels + channel for cases in (tile.rows, tile.columns))
    return Tile(rows, columns, 0, 0, tile.itself, tile.mirrored)


class _SummedPairs:
    def __init__(self, backend: Backend, job: Job, tile: Tile, dtype: DTypeLike):
        self.space, self.channels = backend.workspace, job.matrices
        self.compute = backend.pairs(_split(job), _of_channel(tile, 0, self.channels), dtype)
        self.dtype, self.lanes = dtype, self.compute.lanes

    def __call__(self, rows: Array, columns: Array, cutoffs: Array) -> Array:
        space, count, pairs = self.space, len(rows), _List(rows, columns, cutoffs)
        totals = space.zeros(count, self.dtype)
        one = _List(*(space.empty(count, dtype) for dtype in (np.int64, np.int64, np.float64)))
        for channel in range(self.channels):
            space.each(list_channel, count, pairs, channel, self.channels, totals, one)
            space.each(add_to, count, totals, self.compute(*one))
        return totals


class SummingChannels:
    """A back end that also takes such measures."""

    def __init__(self, backend: Backend):
        self._backend, self.workspace, self.traits = backend, backend.workspace, backend.traits

    @property
    def halted(self) -> bool:
        return self._backend.halted

    def load(self, job: Job, tile: Tile) -> tuple[Job, Tile]:
        return self._backend.load(job, tile)

    def estimates(self, estimator: Estimator, tile: Tile) -> Estimates:
        return self._backend.estimates(estimator, tile)

    def matrices(self, jobs: Sequence[Job], tile: Tile) -> Array:
        channels = jobs[0].matrices
        if channels == 1:
            return self._backend.matrices(jobs, tile)
        jobs = [_split(job) for job in jobs]
        totals = self._backend.matrices(jobs, _of_channel(tile, 0, channels))
        for channel in range(1, channels):
            distances = self._backend.matrices(jobs, _of_channel(tile, channel, channels))
            self.workspace.each(add_to, len(totals), totals, distances)
        return totals

    def pairs(self, job: Job, tile: Tile, dtype: DTypeLike) -> Pairs:
        if job.matrices == 1:
            return self._backend.pairs(job, tile, dtype)
        return _SummedPairs(self._backend, job, tile, dtype)

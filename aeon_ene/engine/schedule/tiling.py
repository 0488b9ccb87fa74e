"""Cut a job into tiles."""

from collections.abc import Iterator
from dataclasses import replace
from math import isqrt
from typing import NamedTuple

import numpy as np

from aeon_ene.engine.data.helpers import ceil_div, round_up
from aeon_ene.engine.data.job import Job
from aeon_ene.engine.data.tiles import Tile

_ALIGNMENT = 32  # tiles hold whole blocks of lanes, and whole warps


class TileLimits(NamedTuple):
    """About the most that a tile may have of each."""

    pairs: int
    rows: int
    columns: int


def _even_step(count: int, most: int) -> int:
    """The size of the fewest near-equal pieces of about `most` that cover `count`."""
    step = ceil_div(count, ceil_div(count, max(most, 1)))
    return round_up(step, _ALIGNMENT) if step >= _ALIGNMENT else step


def whole_tile(job: Job) -> Tile:
    """All the pairs, with the cases as they were given. Only a matrix takes ragged ones so."""
    rows, columns = np.arange(len(job.x)), np.arange(len(job.y))
    itself = rows if job.references is None else np.full(len(rows), -1)
    return Tile(rows, columns, 0, 0, itself, job.mirrored)


class Tiling:
    """The tiles of a job; if they are mirrored, only those on and above the diagonal.

    They come in an order that meets every query early, since a first neighbour prunes the rest.
    """

    def __init__(self, job: Job, limits: TileLimits, mirrored: bool):
        self.job, self.mirrored = job, mirrored
        n, m = len(job.x), len(job.y)
        if mirrored:
            self.height = self.width = _even_step(n, min(isqrt(limits.pairs), limits.rows))
        else:
            self.width = _even_step(m, min(limits.columns, limits.pairs))
            self.height = _even_step(n, min(limits.pairs // self.width, limits.rows))
        self.down, self.across = ceil_div(n, self.height), ceil_div(m, self.width)

    def __len__(self) -> int:
        return self.down * (self.down + 1) // 2 if self.mirrored else self.down * self.across

    def __iter__(self) -> Iterator[Tile]:
        for shift in range(self.across):
            for i in range(self.down - shift if self.mirrored else self.down):
                yield self._tile(i * self.height, (i + shift) % self.across * self.width)

    def with_groups(self, groups: np.ndarray | None) -> Iterator[Tile]:
        """The tiles, each with the group of its slots if the cases have groups."""
        for tile in self:
            yield tile if groups is None else replace(tile, groups=groups[tile.cases])

    def _tile(self, top: int, left: int) -> Tile:
        rows = self.job.x.order[top : top + self.height]
        columns = self.job.y.order[left : left + self.width]
        itself = np.full(len(rows), -1)
        if self.job.references is None:
            shared = np.arange(max(top, left), min(top + len(rows), left + len(columns)))
            itself[shared - top] = shared - left
        return Tile(rows, columns, top, left, itself, self.mirrored)

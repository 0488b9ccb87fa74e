"""A job, and the rectangles of pairs that it is cut into."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isqrt
from typing import Any

import numpy as np

from aeon_ene.engine.data.collection import Collection
from aeon_ene.engine.data.helpers import cached_attribute
from aeon_ene.engine.data.intake import LARGEST_VALUE
from aeon_ene.engine.kernels.best import Best, admit_rows
from aeon_ene.engine.kernels.shapes import band_size, check_itakura
from aeon_ene.measures.catalogue import Metric
from aeon_ene.measures.views import SLOPE_SPAN

_ALIGNMENT = 32  # tiles hold whole blocks of lanes, and whole warps


class MismatchError(ValueError):
    """Series differ in a way that the measure cannot bridge."""


@dataclass(frozen=True, eq=False)
class Job:
    """Queries against references under one metric; without references, against themselves."""

    metric: Metric
    queries: Collection
    references: Collection | None = None
    dtype: Any = np.float64

    def __reduce__(self) -> tuple[Any, ...]:
        return Job, (self.metric, self.queries, self.references, self.dtype)

    def check(self, names: tuple[str, str] = ("X", "y")) -> "Job":
        """Refuse data that the metric cannot take."""
        metric, first = self.metric, self.queries
        for side, name in zip((first, self.references or first), names, strict=True):
            if side.channels != first.channels:
                raise MismatchError(
                    f"{names[0]} has {first.channels} channels but {name} has {side.channels}"
                )
            if metric.band is None and not side.shortest == side.longest == first.lengths[0]:
                odd = (side.lengths != first.lengths[0]).argmax()
                raise MismatchError(
                    f"{metric.name!r} needs series of equal length, but case {odd} of {name} has "
                    f"{side.lengths[odd]} samples and case 0 of {names[0]} has "
                    f"{first.lengths[0]}; resample them, or use an elastic distance"
                )
            if metric.derivative and side.shortest < SLOPE_SPAN:
                raise ValueError(
                    f"{metric.name!r} needs at least {SLOPE_SPAN} samples, but case "
                    f"{side.lengths.argmin()} of {name} has {side.shortest}"
                )
            if side.magnitude > LARGEST_VALUE[np.dtype(self.dtype)]:
                raise ValueError(
                    f"{name} has a value of magnitude {side.magnitude:g}, whose distances could "
                    "overflow float32; rescale the data, or use dtype=float64"
                )
            if metric.band:
                check_itakura(metric.band, side.shortest - (SLOPE_SPAN - 1) * metric.derivative)
        metric.check_channels(first.channels)
        return self

    def _view(self, collection: Collection) -> Collection:
        return collection.derivative() if self.metric.derivative else collection

    @cached_attribute
    def x(self) -> Collection:
        """The queries as the measure sees them."""
        return self._view(self.queries)

    @cached_attribute
    def y(self) -> Collection:
        return self._view(self.references or self.queries)

    @property
    def ragged(self) -> bool:
        return self.x.ragged or self.y.ragged

    @property
    def mirrored(self) -> bool:
        """Whether the pair (i, j) also answers (j, i)."""
        return self.references is None and self.metric.symmetric

    @cached_attribute
    def band_size(self) -> tuple[int, int]:
        """The cells of the largest pair, and how far from the diagonal they reach."""
        if self.metric.band is None:
            return self.x.longest, 0
        return band_size(self.metric.band, self.x.longest, self.y.longest)

    @property
    def work(self) -> float:
        """About how many cells the whole matrix has, counting each channel."""
        pairs = len(self.x) * len(self.y) / (2 if self.mirrored else 1)
        return pairs * self.band_size[0] * self.x.channels

    def parts(self, dtype: Any) -> tuple[Collection, Collection, int]:
        """Both sides in `dtype`, and how many consecutive series there make up one case."""
        x, y = self.x.cast(dtype), self.y.cast(dtype)
        if self.metric.band and self.metric.measure.per_channel and x.channels > 1:
            return x.split(), y.split(), x.channels
        return x, y, 1


@dataclass(frozen=True, eq=False)
class Tile:
    """Queries `rows` against references `columns`.

    A mirrored tile also answers for its columns. A *slot* numbers the rows and then, unless
    they are the same cases, the columns.
    """

    rows: np.ndarray
    columns: np.ndarray
    itself: np.ndarray  # for each row, the column that is the same case, or −1
    mirrored: bool

    @property
    def diagonal(self) -> bool:
        return self.mirrored and self.itself[0] >= 0

    @property
    def column_slot(self) -> int:
        return 0 if self.diagonal else len(self.rows)

    @cached_attribute
    def cases(self) -> np.ndarray:
        """The case in each slot."""
        return self.rows if self.diagonal else np.concatenate([self.rows, self.columns])

    @property
    def seekers(self) -> np.ndarray:
        """The cases whose neighbours this tile looks for."""
        return self.cases if self.mirrored else self.rows

    def admit(
        self, memory: Any, best: Best, matrix: Any, steps: tuple[int, int], ids: np.ndarray
    ) -> None:
        """Enter a flat matrix of this tile in `best`, naming the slots by `ids`."""
        count, offset = len(self.rows), self.column_slot
        memory.each(admit_rows, count, best, 0, matrix, steps, ids[offset:], self.itself)
        if self.mirrored and not self.diagonal:
            skip = np.full(len(self.columns), -1)
            memory.each(admit_rows, len(skip), best, offset, matrix, steps[::-1], ids[:count], skip)


def _even_step(count: int, most: int) -> int:
    """The size of the fewest near-equal pieces of about `most` that cover `count`."""
    step = -(-count // -(-count // max(most, 1)))
    return step + -step % _ALIGNMENT if step >= _ALIGNMENT else step


class Tiling:
    """Tiles of about `most_pairs` pairs and at most `widest` columns and `tallest` rows.

    They come in an order that meets every query early, since a first neighbour prunes the rest.
    """

    def __init__(self, job: Job, most_pairs: int, widest: int, tallest: int, mirrored: bool):
        self.job, self.mirrored = job, mirrored
        n, m = len(job.x), len(job.y)
        if mirrored:
            self.height = self.width = _even_step(n, min(isqrt(most_pairs), tallest))
        else:
            self.width = _even_step(m, widest)
            self.height = _even_step(n, min(most_pairs // self.width, tallest))
        self.down, self.across = -(-n // self.height), -(-m // self.width)

    def __len__(self) -> int:
        return self.down * (self.down + 1) // 2 if self.mirrored else self.down * self.across

    def __iter__(self) -> Iterator[Tile]:
        for shift in range(self.across):
            for i in range(self.down - shift * self.mirrored):
                top, left = i * self.height, (i + shift) % self.across * self.width
                rows = self.job.x.order[top : top + self.height]
                columns = self.job.y.order[left : left + self.width]
                itself = np.full(len(rows), -1)
                if self.job.references is None:
                    shared = np.arange(max(top, left), min(top + len(rows), left + len(columns)))
                    itself[shared - top] = shared - left
                yield Tile(rows, columns, itself, self.mirrored)

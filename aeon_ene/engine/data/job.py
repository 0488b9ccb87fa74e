"""A job: which series to compare, under which metric, in which precision."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from aeon_ene.engine.data.collection import Collection
from aeon_ene.engine.data.helpers import cached_attribute
from aeon_ene.engine.data.intake import LARGEST_VALUE
from aeon_ene.engine.kernels.shapes import band_size, check_itakura
from aeon_ene.measures.catalogue import Metric
from aeon_ene.measures.views import SLOPE_SPAN


class MismatchError(ValueError):
    """Series differ in a way that the measure cannot bridge."""


@dataclass(frozen=True, eq=False)
class Job:
    """Queries against references under one metric; without references, against themselves."""

    metric: Metric
    queries: Collection
    references: Collection | None = None
    dtype: DTypeLike = np.float64

    def __reduce__(self) -> tuple[object, ...]:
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
                lost = SLOPE_SPAN - 1 if metric.derivative else 0
                check_itakura(metric.band, side.shortest - lost)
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
    def cells(self) -> int:
        """Of the largest pair, counting each channel."""
        return self.band_size[0] * self.x.channels

    @property
    def work(self) -> float:
        """About how many cells the whole matrix has."""
        return len(self.x) * len(self.y) / (2 if self.mirrored else 1) * self.cells

    @property
    def matrices(self) -> int:
        """How many a pair has: one, or one for each channel."""
        return self.x.channels if self.metric.band and self.metric.measure.per_channel else 1

"""The views of a whole series, at the median length of the training cases.

A view maps a `Batch` to an array of shape (cases, channels, entries).
"""

from typing import NamedTuple

import numpy as np

from aeon_ene.engine import piecewise_means
from aeon_ene.estimators.cases import at_least
from aeon_ene.measures.views import SLOPE_SPAN, slope
from aeon_ene.similarity.batch import Batch
from aeon_ene.similarity.kernels.peaks import moving_extremes
from aeon_ene.similarity.standards import Standard


def even_starts(length: int, most: int) -> np.ndarray:
    """Where each of at most `most` nearly equal pieces starts."""
    pieces = min(length, most)
    return np.arange(pieces) * length // max(pieces, 1)


class Outline(NamedTuple):
    """The series, or its slopes, averaged down to fewer samples."""

    starts: np.ndarray
    slopes: bool

    def __call__(self, batch: Batch) -> np.ndarray:
        means = piecewise_means(batch.cube, self.starts)
        if not self.slopes:
            return means
        means = at_least(means, SLOPE_SPAN)
        return slope(means[..., :-2], means[..., 1:-1], means[..., 2:])


class Steps(NamedTuple):
    """The change from each piece of the series to the next."""

    starts: np.ndarray

    def __call__(self, batch: Batch) -> np.ndarray:
        steps = piecewise_means(batch.cube, self.starts)
        steps[..., 1:] = steps[..., 1:] - steps[..., :-1]
        return steps


class Peaks(NamedTuple):
    """The highest and the lowest mean over a moving span, for spans of several widths."""

    widths: np.ndarray

    @classmethod
    def of(cls, length: int, most: int) -> "Peaks":
        return cls(np.unique(np.rint(np.geomspace(1, length, most)).astype(int)))

    def __call__(self, batch: Batch) -> np.ndarray:
        return moving_extremes(batch.cube, self.widths)


class Bands(NamedTuple):
    """A root of the power in bands of frequency that widen in proportion, under a Hann taper."""

    starts: np.ndarray
    taper: np.ndarray

    @classmethod
    def of(cls, length: int, most: int) -> "Bands":
        edges = np.unique(np.rint(np.geomspace(1, length // 2 + 2, most + 1)).astype(int))
        return cls(edges[:-1] - 1, np.hanning(length + 2)[1:-1] / np.sqrt(length))

    def __call__(self, batch: Batch) -> np.ndarray:
        centred = batch.cube - batch.cube.mean(axis=2, keepdims=True)
        waves = np.fft.rfft(centred * self.taper)
        powers = piecewise_means(waves.real**2 + waves.imag**2, self.starts)
        # The root would magnify the rounding error of a power that is zero.
        return np.sqrt(np.sqrt(np.sqrt(powers + 1e-16)))


class Spectrum(NamedTuple):
    """The root of the amplitude at each frequency."""

    units: Standard

    def __call__(self, batch: Batch) -> np.ndarray:
        return np.sqrt(np.abs(np.fft.rfft(self.units(batch.cube), norm="ortho")) + 1e-6)

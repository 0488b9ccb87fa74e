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
        whole = len(self.starts) == batch.cube.shape[2]
        steps = batch.cube.copy() if whole else piecewise_means(batch.cube, self.starts)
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


def _statistics(X: np.ndarray) -> list[np.ndarray]:
    """Along the last axis: mean, spread, seven quantiles, skewness and autocorrelation."""
    mean, spread = X.mean(axis=2), X.std(axis=2)
    scores = (X - mean[..., None]) / (spread[..., None] + 1e-9)
    skewness = (scores * scores * scores).mean(axis=2)
    correlation = (scores[..., 1:] * scores[..., :-1]).mean(axis=2)
    quantiles = np.quantile(X, (0, 0.1, 0.25, 0.5, 0.75, 0.9, 1), axis=2)
    return [mean, spread, *quantiles, skewness, correlation]


class Summary(NamedTuple):
    """Plain statistics of the values, and then of their differences."""

    entries: int  # how many of them are kept

    def __call__(self, batch: Batch) -> np.ndarray:
        values = at_least(batch.cube, 3)
        statistics = _statistics(values) + _statistics(np.diff(values))
        return np.stack(statistics[: self.entries], axis=2)


class Bands(NamedTuple):
    """A root of the power in bands of frequency that widen in proportion, under a Hann taper."""

    starts: np.ndarray
    taper: np.ndarray

    @classmethod
    def of(cls, length: int, most: int) -> "Bands":
        edges = np.unique(np.rint(np.geomspace(1, length // 2 + 2, most + 1)).astype(int))
        return cls(edges[:-1] - 1, np.hanning(length + 2)[1:-1] / np.sqrt(length))

    def __call__(self, batch: Batch) -> np.ndarray:
        centred = batch.cube - batch.cube.sum(axis=2, keepdims=True) / len(self.taper)
        waves = np.fft.rfft(centred * self.taper)
        powers = piecewise_means(waves.real**2 + waves.imag**2, self.starts)
        # The root would magnify the rounding error of a power that is zero.
        return np.sqrt(np.sqrt(np.sqrt(powers + 1e-16)))


class Spectrum(NamedTuple):
    """The root of the amplitude at each frequency."""

    units: Standard

    def __call__(self, batch: Batch) -> np.ndarray:
        return np.sqrt(np.abs(np.fft.rfft(self.units(batch.cube), norm="ortho")) + 1e-6)

"""The views of a series that ENEPlus compares.

A view is made from the reference cases and then applied to any series. Its `standard` says how its
results are to be scaled, and its `cost` about how many DTW cells a sample takes as long as.
"""

from typing import Any

import numpy as np

from aeon_ene.estimators.cases import Series, at_least, median_length, resampled
from aeon_ene.measures.views import SLOPE_SPAN, slope
from aeon_ene.similarity.standards import Scores, Units, winsorised

_OUTLINE_LENGTH = 64  # an outline has at least this many samples, and fewer than twice as many
_WIDTH, _DILATIONS, _DIRECTIONS, _QUANTILES = 9, 6, 32, 8
_LEVELS = np.linspace(0, 1, _QUANTILES)
_VALUES_AT_ONCE = 1 << 13  # their projections then stay in the cache


def _directions(sets: int, channels: int, width: int, random: Any) -> np.ndarray:
    """Random unit vectors. Each looks at one channel or a few, and seldom at most of them."""
    count = _DIRECTIONS * min(int(np.ceil(np.sqrt(channels))), 4)
    directions = random.normal(size=(sets, count, channels, width))
    draws = random.uniform(size=(sets, count, channels, 1))
    share = 0.6 * random.uniform(size=(sets, count, 1, 1)) ** 2
    directions -= directions.mean(axis=3, keepdims=True)
    directions *= draws <= np.maximum(draws.min(axis=2, keepdims=True), share)
    flat = directions.reshape(sets, count, -1)
    return (flat / np.linalg.norm(flat, axis=2, keepdims=True)).astype(np.float32)


def _sizes(windows: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ijk,ijk->ik", windows, windows) / windows.shape[1])[:, None]


class Outline:
    """The series, or its slopes, averaged down to a length at which warping is cheap."""

    standard, cost = Units, 10

    def __init__(self, X: Series, slopes: bool):
        self.length, self.slopes = median_length(X), slopes

    def __call__(self, X: Series) -> np.ndarray:
        X, factor = resampled(X, self.length), max(self.length // _OUTLINE_LENGTH, 1)
        starts = np.arange(0, self.length, factor)
        means = np.add.reduceat(X, starts, axis=2) / np.diff(starts, append=self.length)
        if not self.slopes:
            return means
        means = at_least(means, SLOPE_SPAN)
        return slope(means[..., :-2], means[..., 1:-1], means[..., 2:])


class Spectrum:
    """The root of the amplitude at each frequency."""

    standard, cost = Scores, 100

    def __init__(self, X: Series):
        self.length, self.units = median_length(X), Units.of(X)

    def __call__(self, X: Series) -> np.ndarray:
        amplitudes = np.abs(np.fft.rfft(self.units(resampled(X, self.length)), norm="ortho"))
        # The root would magnify the rounding error of an amplitude that is zero.
        return np.sqrt(amplitudes + 1e-6).reshape(len(X), -1)


class Subsequences:
    """The distribution of a series' short subsequences, wherever they occur, at several dilations.

    Subsequences are centred and projected on random directions, and each projection is summed up
    by its quantiles. ED between two such profiles is a sliced Wasserstein distance.
    """

    standard, cost = Scores, 5000

    def __init__(self, X: Series, random: Any, normalised: bool, differenced: bool):
        self.normalised, self.differenced = normalised, differenced
        length = max(median_length(X) - differenced, 2)
        self.width = min(_WIDTH, max(length // 2, 2))
        widest = max((length - 1) // (self.width - 1) // 2, 1)
        self.dilations = np.unique(np.rint(np.geomspace(1, widest, _DILATIONS)).astype(int))
        self.shortest = (self.width - 1) * int(self.dilations[-1]) + _QUANTILES + differenced
        self.directions = _directions(len(self.dilations), len(X[0]), self.width, random)
        self.units = Units.of([self._source(case) for case in X])
        self.floors = np.zeros(len(self.dilations), np.float32)
        if normalised:
            some = [self.units(self._source(case[None])) for case in X[:: max(len(X) // 256, 1)]]
            sizes = [[_sizes(self._windows(x, d)).mean() for d in self.dilations] for x in some]
            self.floors += 0.1 * winsorised(np.array(sizes)).mean(axis=0) + 1e-6

    def _source(self, X: np.ndarray) -> np.ndarray:
        X = at_least(X, self.shortest)
        return np.diff(X) if self.differenced else X

    def _windows(self, X: np.ndarray, dilation: int) -> np.ndarray:
        """Centred subsequences, as columns."""
        count = X.shape[2] - (self.width - 1) * dilation
        X = np.ascontiguousarray(X, np.float32)
        strides = *X.strides[:2], dilation * X.itemsize, X.itemsize
        windows = np.ndarray((*X.shape[:2], self.width, count), X.dtype, X, 0, strides)
        centred = windows - np.add.reduce(windows, axis=2, keepdims=True) / self.width
        return centred.reshape(len(X), -1, count)

    def _profile(self, X: np.ndarray) -> np.ndarray:
        X, parts = self.units(self._source(X)), []
        for dilation, directions, floor in zip(self.dilations, self.directions, self.floors):
            windows = self._windows(X, dilation)
            if self.normalised:  # the floor keeps nearly flat stretches from turning into noise
                windows /= _sizes(windows) + floor
            projections = directions @ windows
            projections.sort()
            ranks = (_LEVELS * (windows.shape[2] - 1) + 0.5).astype(int)
            parts.append(projections[:, :, ranks].reshape(len(X), -1))
        return np.hstack(parts)

    def __call__(self, X: Series) -> np.ndarray:
        if isinstance(X, list):
            return np.vstack([self._profile(case[None]) for case in X])
        step = max(_VALUES_AT_ONCE // X[0].size, 1)
        return np.vstack([self._profile(X[i : i + step]) for i in range(0, len(X), step)])

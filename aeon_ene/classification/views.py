"""The views of a series that ENEPlus compares.

A view is made from the reference cases and then applied to any series. Its result is free of
the data's units, and every statistic that it learns ignores the most extreme cases.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from aeon_ene.cases import Series, at_least, median_length, resampled
from aeon_ene.measures.views import SLOPE_SPAN, slope

_FARTHEST = 1e6  # in standard units; it keeps squares within float32
_OUTLINE_LENGTH = 64  # an outline has at least this many samples, and fewer than twice as many
_WIDTH, _DILATIONS, _DIRECTIONS, _QUANTILES = 9, 6, 32, 8
_VALUES_AT_ONCE = 1 << 13  # their projections then stay in the cache


def _winsorised(values: np.ndarray) -> np.ndarray:
    """Along the first axis, pull in the twentieth at each end, or at least one case."""
    ordered, cut = np.sort(values, axis=0), max(len(values) // 20, int(len(values) > 3))
    return np.clip(ordered, ordered[cut], ordered[-1 - cut])


class Units(NamedTuple):
    """The usual level and spread of each channel."""

    level: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, X: Series) -> "Units":
        level = np.median([case.mean(axis=1) for case in X], axis=0)[:, None]
        powers = np.array([np.square(case - level).mean(axis=1) for case in X])
        usual = _winsorised(powers).mean(axis=0)
        spread = np.sqrt(np.where(usual > 0, usual, powers.max(axis=0)))[:, None]
        # A channel that is constant but for rounding must not grow to the size of the others.
        return cls(level, np.where(spread > 1e-13 * np.abs(level), spread, np.inf))

    def __call__(self, X: Series) -> Series:
        if isinstance(X, list):
            return [self(case) for case in X]
        return np.clip((X - self.level) / self.spread, -_FARTHEST, _FARTHEST)


class Scores(NamedTuple):
    """The usual level and spread of each entry of a profile."""

    level: np.ndarray
    unit: np.ndarray

    @classmethod
    def of(cls, profiles: np.ndarray) -> "Scores":
        usual = _winsorised(profiles)
        spread = usual.std(axis=0, dtype=np.float64)
        # The added terms keep near-constant entries small.
        return cls(np.median(usual, axis=0), spread + 0.05 * spread.mean() + 1e-6)

    def __call__(self, profiles: np.ndarray) -> np.ndarray:
        """Each profile as a series of one channel."""
        return ((profiles - self.level) / self.unit)[:, None]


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
    return np.sqrt(np.square(windows).mean(axis=1, keepdims=True))


class Outline:
    """The series, or its slopes, averaged down to a length at which warping is cheap."""

    def __init__(self, X: Series, slopes: bool):
        self.length, self.slopes = median_length(X), slopes
        self.units = Units.of(self._reduce(X))

    def _reduce(self, X: Series) -> np.ndarray:
        X, factor = resampled(X, self.length), max(self.length // _OUTLINE_LENGTH, 1)
        starts = np.arange(0, self.length, factor)
        means = np.add.reduceat(X, starts, axis=2) / np.diff(starts, append=self.length)
        if not self.slopes:
            return means
        means = at_least(means, SLOPE_SPAN)
        return slope(means[..., :-2], means[..., 1:-1], means[..., 2:])

    def __call__(self, X: Series) -> np.ndarray:
        return self.units(self._reduce(X))


class Spectrum:
    """The root of the amplitude at each frequency."""

    def __init__(self, X: Series):
        self.length, self.units = median_length(X), Units.of(X)
        self.scores = Scores.of(self._profiles(X))

    def _profiles(self, X: Series) -> np.ndarray:
        amplitudes = np.abs(np.fft.rfft(self.units(resampled(X, self.length)), norm="ortho"))
        # The root would magnify the rounding error of an amplitude that is zero.
        return np.sqrt(amplitudes + 1e-6).reshape(len(X), -1)

    def __call__(self, X: Series) -> np.ndarray:
        return self.scores(self._profiles(X))


class Subsequences:
    """The distribution of a series' short subsequences, wherever they occur, at several dilations.

    Subsequences are centred and projected on random directions, and each projection is summed up
    by its quantiles. ED between two such profiles is a sliced Wasserstein distance.
    """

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
            self.floors += 0.1 * _winsorised(np.array(sizes)).mean(axis=0) + 1e-6
        self.scores = Scores.of(self._profiles(X))

    def _source(self, X: np.ndarray) -> np.ndarray:
        X = at_least(X, self.shortest)
        return np.diff(X) if self.differenced else X

    def _windows(self, X: np.ndarray, dilation: int) -> np.ndarray:
        """Centred subsequences, as columns."""
        count = X.shape[2] - (self.width - 1) * dilation
        windows = sliding_window_view(X.astype(np.float32), count, axis=2)[:, :, ::dilation]
        return (windows - windows.mean(axis=2, keepdims=True)).reshape(len(X), -1, count)

    def _profile(self, X: np.ndarray) -> np.ndarray:
        X, parts = self.units(self._source(X)), []
        for dilation, directions, floor in zip(self.dilations, self.directions, self.floors):
            windows = self._windows(X, dilation)
            if self.normalised:  # the floor keeps nearly flat stretches from turning into noise
                windows /= _sizes(windows) + floor
            projections = directions @ windows
            projections.sort()
            ranks = np.rint(np.linspace(0, windows.shape[2] - 1, _QUANTILES)).astype(int)
            parts.append(projections[:, :, ranks].reshape(len(X), -1))
        return np.hstack(parts)

    def _profiles(self, X: Series) -> np.ndarray:
        if isinstance(X, list):
            return np.vstack([self._profile(case[None]) for case in X])
        step = max(_VALUES_AT_ONCE // X[0].size, 1)
        return np.vstack([self._profile(X[i : i + step]) for i in range(0, len(X), step)])

    def __call__(self, X: Series) -> np.ndarray:
        return self.scores(self._profiles(X))

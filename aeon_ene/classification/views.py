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
_VALUES_AT_ONCE = 1 << 16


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


def _slopes(X: Series) -> Series:
    if isinstance(X, list):
        return [_slopes(case) for case in X]
    X = at_least(X, SLOPE_SPAN)
    return slope(X[..., :-2], X[..., 1:-1], X[..., 2:])


def _quantiles(values: np.ndarray, count: int) -> np.ndarray:
    ranks = np.linspace(0, values.shape[-1] - 1, min(count, values.shape[-1]))
    return np.sort(values, axis=-1)[..., np.rint(ranks).astype(int)]


class Outline:
    """The series, or its slopes, averaged down to a length at which warping is cheap."""

    def __init__(self, X: Series, slopes: bool):
        self.length, self.slopes = median_length(X), slopes
        self.units = Units.of(self._reduce(X))

    def _reduce(self, X: Series) -> np.ndarray:
        X, factor = resampled(X, self.length), max(self.length // _OUTLINE_LENGTH, 1)
        starts = np.arange(0, self.length, factor)
        means = np.add.reduceat(X, starts, axis=2) / np.diff(starts, append=self.length)
        return _slopes(means) if self.slopes else means

    def __call__(self, X: Series) -> np.ndarray:
        return self.units(self._reduce(X))


class _Profile:
    """A vector of statistics, each in units of its spread over the references."""

    def __init__(self, X: Series):
        profiles = _winsorised(self._batched(X))
        spread = profiles.std(axis=0, dtype=np.float64)
        self.level = np.median(profiles, axis=0)
        self.unit = spread + 0.05 * spread.mean() + 1e-6  # so that near-constant ones stay small

    def _profile(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _batched(self, X: Series) -> np.ndarray:
        if isinstance(X, list):
            return np.vstack([self._profile(case[None]) for case in X])
        step = max(_VALUES_AT_ONCE // X[0].size, 1)
        return np.vstack(
            [self._profile(X[first : first + step]) for first in range(0, len(X), step)]
        )

    def __call__(self, X: Series) -> np.ndarray:
        return ((self._batched(X) - self.level) / self.unit)[:, None]


class Intervals(_Profile):
    """The sorted values of the whole series, and of its overlapping halves down to sixteenths."""

    def __init__(self, X: Series, of: str):
        self.length, self.of = median_length(X), of
        self.baseline = Units.of(X).level
        self.units = Units.of(self._source(X))
        super().__init__(X)

    def _source(self, X: Series) -> np.ndarray:
        X = resampled(X, self.length)
        if self.of == "spectrum":
            return np.abs(np.fft.rfft(X - self.baseline))
        return _slopes(X) if self.of == "slopes" else X

    def _profile(self, X: np.ndarray) -> np.ndarray:
        X, parts = self.units(self._source(X)), []
        length = X.shape[2]
        for pieces in [count for count in (1, 2, 4, 8, 16) if count == 1 or length // count >= 3]:
            width, starts = (
                length // pieces,
                np.linspace(0, length - length // pieces, 2 * pieces - 1),
            )
            windows = sliding_window_view(X, width, axis=2)[:, :, starts.astype(int)]
            values = _quantiles(windows, int(np.clip(width // 4, 3, 16)))
            values[..., 1::2] -= windows.mean(
                axis=-1, keepdims=True
            )  # half of them show shape alone
            parts.append(values.reshape(len(X), -1))
        return np.hstack(parts)


class Subsequences(_Profile):
    """The distribution of a series' short subsequences, wherever they occur, at several dilations.

    Subsequences are centred and projected on random directions, and each projection is summed up
    by its quantiles. ED between two such profiles is a sliced Wasserstein distance.
    """

    def __init__(self, X: Series, random: Any, normalised: bool, differenced: bool):
        self.normalised, self.differenced, self.units = normalised, differenced, None
        length, channels = max(median_length(X) - differenced, 2), len(X[0])
        self.width = min(_WIDTH, max(length // 2, 2))
        widest = max((length - 1) // (self.width - 1) // 2, 1)
        self.dilations = np.unique(np.rint(np.geomspace(1, widest, _DILATIONS)).astype(int))
        self.shortest = (
            max((self.width - 1) * int(self.dilations[-1]) + _QUANTILES, 2) + differenced
        )
        count = _DIRECTIONS * min(int(np.ceil(np.sqrt(channels))), 4)
        directions = random.normal(size=(len(self.dilations), count, channels, self.width))
        # Each direction looks at one channel or a few, seldom at most of them.
        draws = random.uniform(size=(*directions.shape[:3], 1))
        share = 0.6 * random.uniform(size=(*directions.shape[:2], 1, 1)) ** 2
        directions -= directions.mean(axis=3, keepdims=True)
        directions *= draws <= np.maximum(draws.min(axis=2, keepdims=True), share)
        flat = directions.reshape(len(self.dilations), count, -1)
        self.directions = (flat / np.linalg.norm(flat, axis=2, keepdims=True)).astype(np.float32)
        self.floors = np.zeros(len(self.dilations), np.float32)
        self.units = Units.of([self._source(case) for case in X])
        if normalised:
            some = [self.units(self._source(case[None])) for case in X[:: max(len(X) // 64, 1)]]
            sizes = [[self._windows(x, d)[1].mean() for d in self.dilations] for x in some]
            self.floors += 0.1 * _winsorised(np.array(sizes)).mean(axis=0) + 1e-6
        super().__init__(X)

    def _source(self, X: np.ndarray) -> np.ndarray:
        X = at_least(X, self.shortest)
        return np.diff(X) if self.differenced else X

    def _windows(self, X: np.ndarray, dilation: int) -> tuple[np.ndarray, np.ndarray]:
        """Centred subsequences as columns, and the root mean square of each."""
        count = X.shape[2] - (self.width - 1) * dilation
        windows = sliding_window_view(X.astype(np.float32), count, axis=2)[:, :, ::dilation]
        centred = (windows - windows.mean(axis=2, keepdims=True)).reshape(len(X), -1, count)
        return centred, np.sqrt(np.square(centred).mean(axis=1, keepdims=True))

    def _profile(self, X: np.ndarray) -> np.ndarray:
        X, parts = self.units(self._source(X)), []  # type: ignore[misc]
        for dilation, directions, floor in zip(
            self.dilations, self.directions, self.floors, strict=True
        ):
            windows, sizes = self._windows(X, dilation)
            if self.normalised:  # the floor keeps nearly flat stretches from turning into noise
                windows /= sizes + floor
            parts.append(_quantiles(directions @ windows, _QUANTILES).reshape(len(X), -1))
        return np.hstack(parts)

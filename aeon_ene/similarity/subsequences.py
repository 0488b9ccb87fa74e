"""The view of a series as a distribution of subsequences."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.utils import gen_batches

from aeon_ene.estimators.cases import at_least
from aeon_ene.similarity import standards
from aeon_ene.similarity.batch import Batch, end_to_end
from aeon_ene.similarity.standards import Standard, winsorised

_WIDTH, _DILATIONS, _DIRECTIONS, _QUANTILES = 9, 6, 32, 8
_LEVELS = np.linspace(0, 1, _QUANTILES)
_VALUES_AT_ONCE = 1 << 13  # their projections then stay in the cache


def _directions(
    sets: int, channels: np.ndarray, width: int, random: np.random.RandomState
) -> np.ndarray:
    """Random unit vectors. Each looks at one channel or a few, and seldom at most of them."""
    count = _DIRECTIONS * min(int(np.ceil(np.sqrt(channels.sum()))), 4)
    directions = random.normal(size=(sets, count, len(channels), width))
    draws = random.uniform(size=(sets, count, len(channels), 1)) / channels[:, None]
    share = 0.6 * random.uniform(size=(sets, count, 1, 1)) ** 2
    directions -= directions.mean(axis=3, keepdims=True)
    directions *= draws <= np.maximum(draws.min(axis=2, keepdims=True), share)
    flat = directions.reshape(sets, count, -1)
    return (flat / np.linalg.norm(flat, axis=2, keepdims=True)).astype(np.float32)


def _source(X: np.ndarray, shortest: int, differenced: bool) -> np.ndarray:
    X = at_least(X, shortest)
    return np.diff(X) if differenced else X


def _windows(X: np.ndarray, width: int, dilation: int) -> np.ndarray:
    """The centred subsequences of each case, as columns."""
    count = X.shape[2] - (width - 1) * dilation
    windows = sliding_window_view(X.astype(np.float32), count, axis=2)[:, :, ::dilation]
    centred = windows - np.add.reduce(windows, axis=2, keepdims=True) / width
    return centred.reshape(len(X), -1, count)


def _sizes(windows: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ijk,ijk->ik", windows, windows) / windows.shape[1])[:, None]


class Subsequences(NamedTuple):
    """The distribution of a series' short subsequences, wherever they occur, at several dilations.

    Subsequences are centred and projected on random directions, and each projection is summed up
    by its quantiles. ED between two such profiles is a sliced Wasserstein distance.
    """

    normalised: bool
    differenced: bool
    width: int
    shortest: int  # a shorter series is stretched to this length
    dilations: np.ndarray
    directions: np.ndarray
    floors: np.ndarray  # they keep nearly flat stretches from being scaled up into noise
    units: Standard

    @classmethod
    def of(
        cls,
        sample: Batch,
        channels: np.ndarray,
        random: np.random.RandomState,
        normalised: bool,
        differenced: bool,
    ) -> "Subsequences":
        length = max(sample.cube.shape[2] - differenced, 2)
        width = min(_WIDTH, max(length // 2, 2))
        widest = max((length - 1) // (width - 1) // 2, 1)
        dilations = np.unique(np.rint(np.geomspace(1, widest, _DILATIONS)).astype(int))
        shortest = (width - 1) * int(dilations[-1]) + _QUANTILES + differenced
        sources = [_source(case, shortest, differenced) for case in sample.series]
        units = standards.of_channels(*end_to_end(sources))
        sizes = [
            [_sizes(_windows(units(case)[None], width, dilation)).mean() for dilation in dilations]
            for case in sources
        ]
        floors = 0.1 * winsorised(np.array(sizes)).mean(axis=0) + 1e-6
        directions = _directions(len(dilations), channels, width, random)
        return cls(normalised, differenced, width, shortest, dilations, directions, floors, units)

    def _profiles(self, X: np.ndarray) -> np.ndarray:
        X, parts = self.units(_source(X, self.shortest, self.differenced)), []
        for dilation, directions, floor in zip(self.dilations, self.directions, self.floors):
            windows = _windows(X, self.width, dilation)
            if self.normalised:
                windows /= _sizes(windows) + floor
            projections = directions @ windows
            projections.sort()
            ranks = (_LEVELS * (windows.shape[2] - 1) + 0.5).astype(int)
            parts.append(projections[:, :, ranks].reshape(len(X), 1, -1))
        return np.concatenate(parts, axis=2)

    def __call__(self, batch: Batch) -> np.ndarray:
        X = batch.series
        if isinstance(X, list):
            return np.concatenate([self._profiles(case[None]) for case in X])
        parts = gen_batches(len(X), max(_VALUES_AT_ONCE // X[0].size, 1))
        return np.concatenate([self._profiles(X[part]) for part in parts])

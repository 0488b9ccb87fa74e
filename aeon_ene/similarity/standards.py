"""Standard units, from statistics that ignore the most extreme cases."""

from typing import NamedTuple

import numpy as np

from aeon_ene.estimators.cases import Series

_FARTHEST = 1e6  # in standard units; it keeps squares within float32


def winsorised(values: np.ndarray) -> np.ndarray:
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
        usual = winsorised(powers).mean(axis=0)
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
        usual = winsorised(profiles)
        spread = usual.std(axis=0, dtype=np.float64)
        # The added terms keep near-constant entries small.
        return cls(np.median(usual, axis=0), spread + 0.05 * spread.mean() + 1e-6)

    def __call__(self, profiles: np.ndarray) -> np.ndarray:
        """Each profile as a series of one channel."""
        return ((profiles - self.level) / self.unit)[:, None]

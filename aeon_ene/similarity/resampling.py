"""Undo, on average, what a change of sampling rate does to a member's view.

A query that is resampled to the training length is smoother than the training cases, which the
members that see fine detail would take for a sign of its class. So some references make the same
round trip, and each entry of their views is regressed on what it has become. An entry that the trip
scrambles then stays at its mean.
"""

from typing import NamedTuple

import numpy as np

from aeon_ene.engine import piecewise_means
from aeon_ene.estimators.cases import resampled
from aeon_ene.similarity.views import even_starts

CASES = 32  # that make the trip
_RATES_IN_AN_OCTAVE = 2  # lengths that round to one rate share a correction
_FARTHEST = 6  # in units of an entry, from its median
_STEEPEST = 3


def rates(lengths: np.ndarray, length: int) -> np.ndarray:
    """A number for each range of lengths: negative below `length`, positive above, and 0 at it."""
    octaves = np.log2(lengths / length).clip(-4, 2)
    return (np.sign(octaves) * (1 + np.rint(np.abs(octaves) * _RATES_IN_AN_OCTAVE))).astype(int)


def at_rate(X: np.ndarray, rate: int) -> np.ndarray:
    """X in each of the ways that it might have come to another rate, one after another."""
    length, sign = X.shape[2], int(np.sign(rate))
    other = round(length * 2 ** ((rate - sign) / _RATES_IN_AN_OCTAVE))
    other = max(other + sign * (other == length), 1)
    starts = np.arange(other) * length // other
    ways = [resampled(X, other), X[..., starts]]
    if other < length:
        ways.append(piecewise_means(X, even_starts(length, other)))
    return np.concatenate(ways)


class Correction(NamedTuple):
    """A line for each entry of a view."""

    slope: np.ndarray
    intercept: np.ndarray

    @classmethod
    def of(cls, before: np.ndarray, after: np.ndarray, unit: np.ndarray) -> "Correction":
        """From the views of some cases, and those of the result of `at_rate`."""

        def tamed(views: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            middle = np.median(views, axis=0)
            views = views.clip(middle - _FARTHEST * unit, middle + _FARTHEST * unit)
            return views - views.mean(axis=0), views.mean(axis=0)

        (x, x_mean), (y, y_mean) = tamed(after), tamed(before)
        y = np.tile(y, (len(x) // len(y), 1, 1))
        slope = ((x * y).sum(axis=0) / ((x * x).sum(axis=0) + 1e-12)).clip(0, _STEEPEST)
        return cls(slope, y_mean - slope * x_mean)

    def __call__(self, views: np.ndarray) -> np.ndarray:
        return self.slope * views + self.intercept

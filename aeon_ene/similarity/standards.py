"""Standard units, from statistics that ignore the most extreme cases."""

from typing import NamedTuple

import numpy as np

from aeon_ene.engine import piecewise_means

_FARTHEST = 1e6  # in standard units; it keeps squares within float32


def winsorised(values: np.ndarray) -> np.ndarray:
    """Sort along the first axis, and pull in the twentieth at each end, or at least one case."""
    ordered, cut = np.sort(values, axis=0), max(len(values) // 20, int(len(values) > 3))
    ordered[:cut], ordered[len(values) - cut :] = ordered[cut], ordered[-1 - cut]
    return ordered


class Standard(NamedTuple):
    """A usual level and spread, which broadcast against a case of shape (channels, entries)."""

    level: np.ndarray
    unit: np.ndarray

    def __call__(self, values: np.ndarray) -> np.ndarray:
        scores = (values - self.level) / self.unit
        return np.minimum(np.maximum(scores, -_FARTHEST, out=scores), _FARTHEST, out=scores)


def of_channels(values: np.ndarray, edges: np.ndarray) -> Standard:
    """For each channel, of series that lie end to end in `values` between `edges`."""

    def case_means(values: np.ndarray) -> np.ndarray:
        return piecewise_means(values, edges[:-1]).T

    level = np.median(case_means(values), axis=0)[:, None]
    powers = case_means(np.square(values - level))
    usual = winsorised(powers).mean(axis=0)
    spread = np.sqrt(np.where(usual > 0, usual, powers.max(axis=0)))[:, None]
    # A channel that is constant but for rounding must not grow to the size of the others.
    return Standard(level, np.where(spread > 1e-13 * np.abs(level), spread, np.inf))


def of_series(X: np.ndarray) -> Standard:
    """For each channel of an array of shape (cases, channels, time)."""
    return of_channels(np.concatenate(X, axis=1), np.arange(len(X) + 1) * X.shape[2])


def of_entries(profiles: np.ndarray) -> Standard:
    """For each entry of an array of shape (cases, channels, entries)."""
    usual = winsorised(profiles)
    spread = usual.std(axis=0)
    typical = np.sort(spread, axis=None)[3 * spread.size // 4]
    # The added terms keep near-constant entries small.
    return Standard(usual[len(usual) // 2].copy(), spread + 0.05 * typical + 1e-6)

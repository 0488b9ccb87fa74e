"""The series that an estimator works on, and how each metric gets to see them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from aeon_ene import engine
from aeon_ene.engine import Collection, Job
from aeon_ene.measures.catalogue import Metric
from aeon_ene.measures.views import SLOPE_SPAN

Series = Any  # a float64 (cases, channels, time) array, or a list of (channels, time) arrays


def checked(X: object, copy: bool, allow_nan: bool = False) -> Series:
    """An array or a list of series, as float64; an array unless the lengths differ.

    With `allow_nan`, NaN is let through.
    """
    if engine.on_device(X):
        raise TypeError("estimators take arrays in host memory; to run on a GPU, set device='cuda'")
    cases = engine.as_cases(X, "X")
    if getattr(cases, "ndim", 0) == 1:
        raise ValueError(
            f"X must hold several series, got shape {cases.shape}; pass one series as X[None]"
        )
    lengths, channels = engine.lengths_and_channels(cases, "X")
    if lengths.min() < lengths.max():
        series = [np.array(case, np.float64, order="C", ndmin=2) for case in cases]
        known = [np.where(np.isnan(case), 0, case) for case in series] if allow_nan else series
        engine.check_magnitudes(np.array([np.abs(case).max() for case in known]), "X", known)
        return series
    if isinstance(cases, list):
        cases, copy = [np.atleast_2d(case) for case in cases], True
    cube = np.array(cases, np.float64, order="C", copy=copy or None)
    values = np.where(np.isnan(cube), 0, cube) if allow_nan else cube
    engine.check_values(values, values, "X")
    return cube.reshape(len(lengths), channels, -1)


def lengths_of(X: Series) -> np.ndarray:
    if isinstance(X, list):
        return np.array([case.shape[1] for case in X])
    return np.full(len(X), X.shape[2])


def select(X: Series, chosen: Sequence[int] | np.ndarray) -> Series:
    return [X[i] for i in chosen] if isinstance(X, list) else X[chosen]


def _stretch(series: np.ndarray, length: int) -> np.ndarray:
    """Linear interpolation along the last axis, with both ends kept."""
    if series.shape[-1] == length:
        return series
    series = series.astype(np.float64, copy=False)  # differences of unsigned values would wrap
    places = np.linspace(0, series.shape[-1] - 1, length)
    before = places.astype(int)
    low, high = series[..., before], series[..., np.minimum(before + 1, series.shape[-1] - 1)]
    return low + (high - low) * (places - before)


def resampled(X: Series, length: int) -> np.ndarray:
    """Every series at `length` samples."""
    if not isinstance(X, list):
        return _stretch(X, length)
    lengths, result = lengths_of(X), np.empty((len(X), len(X[0]), length))
    for own in set(lengths.tolist()):
        (alike,) = np.nonzero(lengths == own)
        result[alike] = _stretch(np.array(select(X, alike)), length)
    return result


def at_least(X: Series, length: int) -> Series:
    """Series shorter than `length` resampled to it, and the others as they are."""
    if isinstance(X, list):
        return [at_least(case, length) for case in X]
    return X if X.shape[-1] >= length else _stretch(X, length)


def z_normalised(X: np.ndarray) -> np.ndarray:
    """Mean 0 and standard deviation 1 along the last axis; a flat series becomes zeros."""
    centred = X - X[..., :1]  # exactly zero where flat, which subtracting the mean may not give
    centred -= centred.mean(axis=-1, keepdims=True)
    spread = centred.std(axis=-1, keepdims=True)
    return centred / np.where(spread > 0, spread, 1)


def median_length(X: Series) -> int:
    return int(np.median(lengths_of(X))) if isinstance(X, list) else X.shape[2]


class Cases:
    """Checked series, with the engine's layouts of them, each made once."""

    def __init__(self, X: Series):
        self.X, lengths = X, lengths_of(X)
        self.shortest, self.longest = int(lengths.min()), int(lengths.max())
        self.median_length = median_length(X)
        self._collections: dict[tuple[Callable[[Series, int], Series], int] | None, Collection] = {}

    def __len__(self) -> int:
        return len(self.X)

    def __reduce__(self) -> tuple[type, tuple[Series]]:
        return Cases, (self.X,)

    def subset(self, chosen: np.ndarray) -> "Cases":
        whole = np.array_equal(chosen, np.arange(len(self)))
        return self if whole else Cases(select(self.X, chosen))

    def _seen_by(self, metric: Metric, length: int) -> Collection:
        adapt: tuple[Callable[[Series, int], Series], int] | None = None
        if metric.band is None and not self.shortest == self.longest == length:
            adapt = resampled, length
        elif metric.derivative and self.shortest < SLOPE_SPAN:
            adapt = at_least, SLOPE_SPAN
        if adapt not in self._collections:
            series = adapt[0](self.X, adapt[1]) if adapt else self.X
            self._collections[adapt] = engine.collect(series, "X")
        return self._collections[adapt]

    def job(
        self, metric: Metric, queries: "Cases | None" = None, dtype: DTypeLike = np.float64
    ) -> Job:
        """`queries` against these cases, or these against themselves.

        A lock-step metric sees every series at the median length of these cases, and a
        derivative sees a series that is too short for it stretched.
        """
        own = self._seen_by(metric, self.median_length)
        if queries is None:
            return Job(metric, own, None, dtype).check(("X", "X"))
        job = Job(metric, queries._seen_by(metric, self.median_length), own, dtype)
        return job.check(("X", "the training data"))

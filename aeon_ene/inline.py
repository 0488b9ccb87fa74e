"""Distances for use inside a caller's own ``@njit`` function or ``@cuda.jit`` kernel.

They read the caller's arrays in place and compute in float64, with the engine's arithmetic.
A kernel cannot be relied on to raise, so arguments that do not fit give NaN.

`cid`, `crd` and `ddtw` take the numba types of a call's arguments, and pick its implementation.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
from numba import njit, types

from aeon_ene.engine import (
    compiles_to,
    entropy_pair,
    itakura_slopes_pair,
    lockstep_pair,
    routine,
    slopes_pair,
)
from aeon_ene.measures.catalogue import MOST_BINS
from aeon_ene.measures.costs import SquaredCost
from aeon_ene.measures.lockstep import CID, CRD
from aeon_ene.measures.warping import DTW

__all__ = ["cid", "compiles_to", "crd", "ddtw", "readable"]

Distance = Callable[..., float]


def readable(series: object) -> object:
    """The CUDA simulator runs a kernel as Python, and hands it wrapped arrays."""
    return getattr(getattr(series, "_item", None), "_ary", series)


@routine
def _cid(x: np.ndarray, y: np.ndarray) -> float:
    return lockstep_pair(CID(), x, y)


@routine
def _crd(x: np.ndarray, y: np.ndarray, n_bins: int, alpha: float, scratch: np.ndarray) -> float:
    if not (2 <= n_bins <= MOST_BINS and 0 <= alpha <= 20 and len(scratch) >= 4 * n_bins):
        return math.nan
    return entropy_pair(CRD(int(n_bins), alpha * 1.0), int(n_bins), x, y, None, scratch)


@njit(fastmath=False)
def _allocating_crd(x: np.ndarray, y: np.ndarray, n_bins: int, alpha: float, _: None) -> float:
    return _crd(x, y, n_bins, alpha, np.empty(4 * MOST_BINS, np.int64))


@routine
def _ddtw(
    x: np.ndarray,
    y: np.ndarray,
    window: float | None,
    _: None,
    scratch: np.ndarray,
    max_shift: int | None,
) -> float:
    return slopes_pair(DTW(SquaredCost()), x, y, window, max_shift, scratch)


@njit(fastmath=False)
def _allocating_ddtw(
    x: np.ndarray, y: np.ndarray, window: float | None, _: None, __: None, max_shift: int | None
) -> float:
    return _ddtw(x, y, window, None, np.zeros(3 * max(x.shape[-1], y.shape[-1]) + 8), max_shift)


@cache
def _itakura_ddtw() -> Distance:
    in_parallelogram = itakura_slopes_pair()

    @njit(fastmath=False)
    def itakura_ddtw(
        x: np.ndarray,
        y: np.ndarray,
        _: float | None,
        slope: float,
        __: object,
        max_shift: int | None,
    ) -> float:
        if max_shift is not None:
            return math.nan
        return in_parallelogram(DTW(SquaredCost()), x, y, slope)

    return itakura_ddtw


def cid(x: types.Array, y: types.Array) -> Distance:
    return _cid


def crd(
    x: types.Array, y: types.Array, n_bins: object = 16, alpha: object = 3.0, scratch: object = None
) -> Distance:
    return _allocating_crd if scratch == types.none else _crd


def ddtw(
    x: types.Array,
    y: types.Array,
    window: object = None,
    itakura_max_slope: object = None,
    scratch: types.Array = None,
    max_shift: object = None,
) -> Distance:
    if itakura_max_slope != types.none:
        return _itakura_ddtw()
    if scratch == types.none:
        return _allocating_ddtw
    if scratch.dtype != types.float64:
        raise TypeError(f"scratch must be a float64 array, got {scratch.dtype}")
    return _ddtw

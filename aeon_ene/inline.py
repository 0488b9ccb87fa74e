"""Distances for use inside a caller's own ``@njit`` function or ``@cuda.jit`` kernel.

They read the caller's arrays in place and compute in float64, with the engine's arithmetic.
A kernel cannot be relied on to raise, so arguments that do not fit give NaN.
"""

import inspect
import math
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import numpy as np
from numba import njit, typeof, types
from numba.core.typing.templates import infer_global, make_intrinsic_template

from aeon_ene.engine.jit.access import Sloped, Stored, read
from aeon_ene.engine.jit.compiling import routine
from aeon_ene.engine.jit.tracing import ONE, TWO, unrolled, with_typing_context
from aeon_ene.engine.kernels.plain import entropy_pair, plain, plain_pair, usable
from aeon_ene.engine.kernels.shapes import parallelogram, sakoe_chiba
from aeon_ene.engine.kernels.sweep import Pair, sweep
from aeon_ene.measures.catalogue import MOST_BINS
from aeon_ene.measures.costs import SquaredCost
from aeon_ene.measures.lockstep import CID, CRD
from aeon_ene.measures.warping import DTW

_Function = TypeVar("_Function", bound=Callable[..., Any])
_HEIGHT = unrolled(4)


def compiles_to(chooser: Callable[..., Any]) -> Callable[[_Function], _Function]:
    """In compiled code, stand in for the decorated function with the one that `chooser` picks.

    This is an intrinsic and not an overload, because CUDA overloads take no defaults or keywords.
    """
    parameters = inspect.signature(chooser)

    def definition(typing_context: Any, *arguments: Any, **keywords: Any) -> Any:
        call = parameters.bind(*arguments, **keywords)
        call.apply_defaults()
        kinds = [a if isinstance(a, types.Type) else typeof(a) for a in call.args]
        callee = typing_context.resolve_value_type(chooser(*kinds))
        signature = callee.get_call_type(typing_context, tuple(map(types.unliteral, kinds)), {})

        def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
            return context.get_function(callee, signature)(builder, values)

        return signature, emit

    def register(function: _Function) -> _Function:
        with_typing_context(definition, chooser)
        template = make_intrinsic_template(function, definition, function.__name__, kwargs={})
        infer_global(function, types.Function(template))
        return function

    return register


def readable(series: Any) -> Any:
    """The CUDA simulator runs a kernel as Python, and hands it wrapped arrays."""
    return getattr(getattr(series, "_item", None), "_ary", series)


@routine
def _comparable(x: Any, y: Any, shortest: int, same_length: bool) -> bool:
    n, m = x.shape[-1], y.shape[-1]
    fits = min(n, m) >= shortest and (n == m or not same_length)
    return fits and x.size > 0 and x.size * m == y.size * n


@routine
def _crd(x: Any, y: Any, n_bins: int, alpha: float, scratch: Any) -> float:
    fits = 2 <= n_bins <= MOST_BINS and 0 <= alpha <= 20 and len(scratch) >= 4 * n_bins
    if not (fits and _comparable(x, y, 1, True)):
        return math.nan
    return entropy_pair(CRD(int(n_bins), alpha * 1.0), x, y, None, scratch)


@routine
def _can_sweep(x: Any, y: Any, scratch: Any) -> bool:
    roomy = len(scratch) >= 3 * max(x.shape[-1], y.shape[-1]) + 8
    return roomy and _comparable(x, y, 3, False) and usable(x) and usable(y)


@routine
def _sweep_slopes(x: Any, y: Any, channels: Any, scratch: Any) -> float:
    """`scratch` starts with the band, and the matrix row follows it."""
    xs, ys = plain(x), plain(y)
    n, m = xs.length - 2, ys.length - 2
    row, band = Stored(scratch, 2 * (n + len(_HEIGHT)) + 1, ONE), Stored(scratch, 0, TWO)
    pair = Pair(Sloped(xs, channels), Sloped(ys, channels), n, m, band, None, row)
    sweep(DTW(SquaredCost()), pair, n, m, _HEIGHT, math.inf, None)
    return read(row, m - 1)


@routine
def _ddtw_in_band(x: Any, y: Any, scratch: Any) -> float:
    channels = plain(x).channels
    if channels == 1:
        return _sweep_slopes(x, y, ONE, scratch)
    return _sweep_slopes(x, y, channels, scratch)


@routine
def _ddtw(x: Any, y: Any, window: Any, _: None, scratch: Any) -> float:
    share = 1.0 if window is None else window
    if not (0 <= share <= 1 and _can_sweep(x, y, scratch)):
        return math.nan
    sakoe_chiba(x.shape[-1] - 2, y.shape[-1] - 2, share, scratch)
    return _ddtw_in_band(x, y, scratch)


@routine
def _cid(x: Any, y: Any) -> float:
    return plain_pair(CID(), x, y) if _comparable(x, y, 1, True) else math.nan


@njit(fastmath=False)
def _allocating_crd(x: Any, y: Any, n_bins: int, alpha: float, _: Any) -> float:
    return _crd(x, y, n_bins, alpha, np.empty(4 * MOST_BINS, np.int64))


@njit(fastmath=False)
def _allocating_ddtw(x: Any, y: Any, window: Any, _: None, __: Any) -> float:
    return _ddtw(x, y, window, None, np.zeros(3 * max(x.shape[-1], y.shape[-1]) + 8))


@cache
def _itakura_ddtw() -> Any:
    bounds = parallelogram()

    @njit(fastmath=False)
    def itakura_ddtw(x: Any, y: Any, window: Any, slope: float, _: Any) -> float:
        scratch = np.zeros(3 * max(x.shape[-1], y.shape[-1]) + 8)
        n, m = x.shape[-1] - 2, y.shape[-1] - 2
        fits = min(n, m) >= 3 and slope <= 1 <= slope * min(n, m)
        if not (fits and _can_sweep(x, y, scratch)):
            return math.nan
        starts, stops = bounds(n, m, slope)
        for i in range(len(starts)):
            scratch[2 * i], scratch[2 * i + 1] = starts[i], stops[i]
        return _ddtw_in_band(x, y, scratch)

    return itakura_ddtw


def cid(x: Any, y: Any) -> Any:
    return _cid


def crd(x: Any, y: Any, n_bins: Any = 16, alpha: Any = 3.0, scratch: Any = None) -> Any:
    return _allocating_crd if scratch == types.none else _crd


def ddtw(
    x: Any, y: Any, window: Any = None, itakura_max_slope: Any = None, scratch: Any = None
) -> Any:
    if itakura_max_slope != types.none:
        return _itakura_ddtw()
    if scratch == types.none:
        return _allocating_ddtw
    if scratch.dtype != types.float64:
        raise TypeError(f"scratch must be a float64 array, got {scratch.dtype}")
    return _ddtw

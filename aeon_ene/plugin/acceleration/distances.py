"""aeon's table functions.

Input that aeon accepts and the engine refuses, such as NaN or a negative penalty, still goes to
aeon. Series of mismatched shapes do not: aeon would silently cut them.
"""

import math
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache, lru_cache
from inspect import Signature, signature
from typing import Any, TypeVar

import numpy as np

from aeon_ene import alignment, distances, engine
from aeon_ene.datasets.arguments import read_collections
from aeon_ene.engine import MismatchError, Runtime, TooLargeError, pair_function
from aeon_ene.measures.catalogue import MEASURES
from aeon_ene.plugin.acceleration.common import REFUSALS, Cases, job_for, with_aeons_rounding

Result = TypeVar("Result")
Path = tuple[list[tuple[int, int]], float]

_SMALL_PATH = 5000  # cells, below which aeon is done before the engine has checked its arguments

_lockstep_is_left = ContextVar("lockstep_is_left", default=False)


def leaving_lockstep(
    stock: Callable[..., Result], /, *arguments: object, **options: object
) -> Result:
    """Call one of aeon's methods, and leave its lock-step matrices to aeon.

    They are cheap, and their ties depend on an order of summation that the engine cannot copy.
    """
    token = _lockstep_is_left.set(True)
    try:
        return stock(*arguments, **options)
    finally:
        _lockstep_is_left.reset(token)


@cache
def _signature(stock: Callable[..., object]) -> Signature:
    return signature(stock)


def _named(
    stock: Callable[..., object], arguments: tuple[object, ...], params: dict[str, object]
) -> dict[str, object]:
    """The parameters by name, with those that followed the two series in aeon's order."""
    bound = list(_signature(stock).bind(None, None, *arguments).arguments.items())
    return dict(**dict(bound[2:]), **params)


@lru_cache(maxsize=256, typed=True)
def _pair_function(
    method: str, shapes: tuple[tuple[int, ...], ...], dtype: np.dtype, /, **params: object
) -> Callable[[np.ndarray, np.ndarray], float] | None:
    """A pair's distance with aeon's rounding, if that is not ours."""
    x, y = (np.zeros(shape, dtype) for shape in shapes)
    job = job_for(method, params, [x], [y]) if {x.ndim, y.ndim} <= {1, 2} else None
    if job is None or (rounded := with_aeons_rounding(job, [x])).metric is job.metric:
        return None
    return pair_function(rounded, x.ndim, y.ndim)


def _distance(x: np.ndarray, y: np.ndarray, method: str, **params: object) -> float:
    plain = type(x) is np.ndarray is type(y) and x.dtype.kind == y.dtype.kind == "f"
    if plain and "g_arr" not in params:  # an array cannot be part of a key
        function = _pair_function(method, (x.shape, y.shape), max(x.dtype, y.dtype), **params)
        if function:
            result = function(x.astype(np.float64, copy=False), y.astype(np.float64, copy=False))
            if not math.isnan(result):
                return result
    return distances.distance(x, y, method, **params)


def _matrix(X: Cases, y: Cases | None, method: str, n_jobs: int = 1, **params: Any) -> np.ndarray:
    sides = read_collections(X, y)
    job = job_for(method, params, *sides)
    if job is None:  # this takes options that aeon lacks, and says what is wrong with the rest
        return distances.pairwise_distance(X, y, method=method, n_jobs=n_jobs, **params)
    return engine.matrix(with_aeons_rounding(job, *sides), Runtime("cpu", n_jobs))


def _ours_or_aeons(
    ours: Callable[..., Result],
    stock: Callable[..., Result],
    method: str,
    series: tuple[object, object],
    params: dict[str, object],
) -> Result:
    try:
        return ours(*series, method=method, **params)
    except (MismatchError, TooLargeError):
        raise
    except REFUSALS:
        if params.keys() - _signature(stock).parameters.keys():
            raise
    return stock(*series, **params)


def distance(
    stock: Callable[..., float],
    method: str,
    /,
    x: np.ndarray,
    y: np.ndarray,
    *arguments: object,
    **params: object,
) -> float:
    if arguments:
        params = _named(stock, arguments, params)
    if not MEASURES[method].elastic and np.shape(x) == np.shape(y):
        return stock(x, y, **params)  # aeon is quicker on one lock-step pair
    return _ours_or_aeons(_distance, stock, method, (x, y), params)


def pairwise_distance(
    stock: Callable[..., np.ndarray],
    method: str,
    /,
    X: Cases,
    y: Cases | None = None,
    *arguments: object,
    **params: object,
) -> np.ndarray:
    if arguments:
        params = _named(stock, arguments, params)
    if _lockstep_is_left.get() and not MEASURES[method].elastic:
        return stock(X, y, **params)
    matrix = _ours_or_aeons(_matrix, stock, method, (X, y), params)
    if y is None and params.get("itakura_max_slope") is not None:
        return np.triu(matrix) + np.triu(matrix, 1).T  # aeon mirrors even this asymmetric band
    return matrix


def alignment_path(
    stock: Callable[..., Path],
    method: str,
    /,
    x: np.ndarray,
    y: np.ndarray,
    *arguments: object,
    **params: object,
) -> Path:
    if arguments:
        params = _named(stock, arguments, params)
    ordinary = type(x) is np.ndarray is type(y) and x.ndim > 0 and x.shape[:-1] == y.shape[:-1]
    if ordinary and x.shape[-1] * y.size < _SMALL_PATH:
        faulty = bool(params) and method in ("lcss", "erp")  # in a band
        if not faulty and params.keys() <= _signature(stock).parameters.keys():
            return stock(x, y, **params)
    return _ours_or_aeons(alignment.alignment_path, stock, method, (x, y), params)

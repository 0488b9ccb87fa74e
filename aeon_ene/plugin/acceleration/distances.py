"""aeon's table functions.

Input that aeon accepts and the engine refuses, such as NaN or a negative penalty, still goes to
aeon. Series of mismatched shapes do not: aeon would silently cut them.
"""

from collections.abc import Callable
from functools import cache
from inspect import Signature, signature
from typing import TypeVar

import numpy as np

from aeon_ene import alignment, distances
from aeon_ene.engine import MismatchError, TooLargeError
from aeon_ene.measures.catalogue import MEASURES
from aeon_ene.plugin.acceleration.common import REFUSALS, Cases

Result = TypeVar("Result")
Path = tuple[list[tuple[int, int]], float]

_SMALL_PATH = 5000  # cells, below which aeon is done before the engine has checked its arguments


@cache
def _signature(stock: Callable[..., object]) -> Signature:
    return signature(stock)


def _named(
    stock: Callable[..., object], arguments: tuple[object, ...], params: dict[str, object]
) -> dict[str, object]:
    """The parameters by name, with those that followed the two series in aeon's order."""
    bound = list(_signature(stock).bind(None, None, *arguments).arguments.items())
    return dict(**dict(bound[2:]), **params)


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
    return _ours_or_aeons(distances.distance, stock, method, (x, y), params)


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
    matrix = _ours_or_aeons(distances.pairwise_distance, stock, method, (X, y), params)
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

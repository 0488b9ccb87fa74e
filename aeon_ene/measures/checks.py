"""Checks of one argument. Each error names the argument, the value found and what would work."""

from collections.abc import Callable, Collection
from math import inf, isfinite
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np

_Value = TypeVar("_Value")
Check = Callable[[str, Any], Any]  # from a parameter's name and value to the value to use


def number(name: str, value: object, low: float = -inf, high: float = inf) -> float:
    """`value` as a finite float in [low, high]."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, got {value!r}")
    if not (isfinite(value) and low <= float(value) <= high):
        limits = ""
        if high < inf:
            limits = f" from {low:g} to {high:g}"
        elif low > -inf:
            limits = f" of at least {low:g}"
        raise ValueError(f"{name} must be a finite number{limits}, got {value!r}")
    return float(value)


def integer(name: str, value: object, low: float = 1, high: float = inf) -> int:
    """`value` as an int in [low, high]."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be an integer, got {value!r}")
    if not low <= int(value) <= high:
        limits = f"from {low} to {high}" if high < inf else f"at least {low}"
        raise ValueError(f"{name} must be {limits}, got {value!r}")
    return int(value)


def one_of(name: str, value: _Value, options: Collection[object]) -> _Value:
    """`value` if it is among `options`."""
    if not isinstance(value, str | Real | np.bool_) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, got {value!r}")
    return value


def flag(name: str, value: object) -> bool:
    """`value` as True or False."""
    return bool(one_of(name, value, (True, False)))


def per_channel(name: str, value: Any) -> np.ndarray:
    """`value` as an array of finite floats."""
    if np.ndim(value) != 1:
        raise ValueError(f"{name} must hold one number for each channel, got {value!r}")
    return np.array([number(name, item) for item in value])


def optional(check: Check) -> Check:
    """A check that also lets None pass."""
    return lambda name, value: None if value is None else check(name, value)

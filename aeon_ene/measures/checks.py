"""Checks of one argument. Each error names the argument, the value found and what would work."""

from math import inf, isfinite
from numbers import Integral, Real
from typing import Any

import numpy as np


def number(name: str, value: Any, low: float = -inf, high: float = inf) -> float:
    """`value` as a finite float in [low, high]."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, got {value!r}")
    if not (isfinite(value) and low <= float(value) <= high):
        limits = f" from {low:g} to {high:g}" if high < inf else f" of at least {low:g}"
        raise ValueError(f"{name} must be a finite number{limits * (low > -inf)}, got {value!r}")
    return float(value)


def integer(name: str, value: Any, low: int = 1, high: float = inf) -> int:
    """`value` as an int in [low, high]."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be an integer, got {value!r}")
    if not low <= int(value) <= high:
        limits = f"from {low} to {high}" if high < inf else f"at least {low}"
        raise ValueError(f"{name} must be {limits}, got {value!r}")
    return int(value)


def one_of(name: str, value: Any, options: Any) -> Any:
    """`value` if it is among `options`."""
    if not isinstance(value, str | Real | np.bool_) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, got {value!r}")
    return value

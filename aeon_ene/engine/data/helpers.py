"""Rounding of counts, and an attribute that is computed once."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

_Value = TypeVar("_Value")


def ceil_div(count: int, step: int) -> int:
    """How many steps cover `count`."""
    return (count + step - 1) // step


def round_up(count: int, step: int) -> int:
    """The least multiple of `step` that is at least `count`."""
    return ceil_div(count, step) * step


class cached_attribute(Generic[_Value]):
    """``functools.cached_property`` without the lock that it has before Python 3.12.

    That lock is shared by all instances, and would be held while a kernel compiles. A process
    forked at that moment could never take it.
    """

    def __init__(self, method: Callable[[Any], _Value]):
        self.method, self.__doc__ = method, method.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> _Value:
        if instance is None:
            return self  # type: ignore[return-value]
        return vars(instance).setdefault(self.method.__name__, self.method(instance))

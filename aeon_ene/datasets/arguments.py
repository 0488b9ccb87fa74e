"""The series that are passed to a distance function, as arrays whose axes have been checked.

pandas is imported only if the caller has passed one of its objects.
"""

import sys

import numpy as np

from aeon_ene.engine import Cases, Samples, as_cases, as_series, check_axes, is_multivariate


def _holds_pandas(data: object) -> bool:
    pandas = sys.modules.get("pandas")
    if pandas is None:
        return False
    if isinstance(data, np.ndarray):
        return data.dtype == object
    items = data if isinstance(data, list | tuple) else [data]
    kinds = pandas.Series, pandas.DataFrame
    return any(isinstance(item, kinds) for item in items)


def read_pair(x: object, y: object) -> tuple[Samples, Samples]:
    """Two series, each of shape (time,) or (channels, time)."""
    timed = False
    if _holds_pandas([x, y]):
        from aeon_ene.datasets.frames import read_series

        first = read_series(x, "x")
        second = read_series(y, "y", like=first.columns)
        (x,), (y,), timed = first.cases, second.cases, first.timed or second.timed
    pair = as_series(x, "x"), as_series(y, "y")
    if not timed:
        check_axes(list(pair), "x", "(channels, time); pass x.T and y.T")
    return pair


def read_collections(X: object, y: object = None) -> tuple[Cases, Cases | None]:
    """As in aeon, a 2D array is one series beside multivariate data, and otherwise many."""
    timed = False
    if _holds_pandas(X) or _holds_pandas(y):
        from aeon_ene.datasets.frames import read_collection

        first = read_collection(X)
        second = read_collection(y, "y", like=first.columns, strict=False)
        X, y, timed = first.cases, second.cases, first.timed or second.timed
    sides = [as_cases(X, "X")] if y is None else [as_cases(X, "X"), as_cases(y, "y")]
    if any(map(is_multivariate, sides)):
        sides = [[side] if getattr(side, "ndim", 0) == 2 else side for side in sides]
        if not timed:
            check_axes(max(sides, key=_longest), "X")
    return sides[0], None if y is None else sides[1]


def _longest(cases: Cases) -> int:
    return max(case.shape[-1] for case in cases) if isinstance(cases, list) else cases.shape[-1]

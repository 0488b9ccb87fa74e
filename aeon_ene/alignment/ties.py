"""Ties under MSM, which aeon breaks by the rounding of its own sums.

Our cell holds the usual value less a closing term, and so rounds otherwise. Paths tie between
series on a grid, such as readings with one decimal. Costs tie when a centre moves between two
cases. Only aeon can say how it breaks these ties, so it is asked.
"""

from collections.abc import Iterable

import numpy as np

from aeon_ene.engine import Paths
from aeon_ene.measures.catalogue import Metric

_MOST_CELLS = 10_000_000  # aeon holds three whole matrices
_FINEST_EXACT_GRID, _LARGEST_EXACT_VALUE = 2.0**-8, 2.0**20


def aeon_can_settle(metric: Metric, n: int, m: int) -> bool:
    """Whether this is aeon's MSM on each channel, at lengths that aeon can take."""
    if metric.name != "msm" or metric.band is None:
        return False
    return metric.measure.per_channel and metric.band.max_shift is None and n * m <= _MOST_CELLS


def _aeons_path(
    metric: Metric, x: np.ndarray, y: np.ndarray
) -> tuple[list[tuple[int, int]], float]:
    from aeon.distances import msm_alignment_path

    band = metric.band
    assert band is not None
    window = 1.0 if band.window is None else band.window  # one signature for aeon to compile
    return msm_alignment_path(x, y, window, True, metric.measure.c, band.itakura_max_slope)


def _sums_are_exact(values: np.ndarray) -> bool:
    return abs(values).max() <= _LARGEST_EXACT_VALUE and not (values % _FINEST_EXACT_GRID).any()


def settle_tie(paths: Paths, p: int, metric: Metric, x: np.ndarray, y: np.ndarray) -> None:
    """Replace path p, between x and y, with aeon's, if aeon has one and it could differ."""
    if not aeon_can_settle(metric, x.shape[1], y.shape[1]):
        return
    if not _sums_are_exact(np.r_[x.ravel(), y.ravel(), metric.measure.c]):
        path, _ = _aeons_path(metric, x, y)
        paths.starts[p] = paths.stops[p] - len(path)
        paths.steps[paths.starts[p] : paths.stops[p]] = path


def aeons_distances(metric: Metric, cases: Iterable[np.ndarray], center: np.ndarray) -> np.ndarray:
    return np.array([_aeons_path(metric, case, center)[1] for case in cases])

"""Ties in a path of MSM, which aeon breaks by the rounding of its own sums.

Our cell holds the usual value less a closing term, and so rounds otherwise. Such ties arise
between series on a grid, such as readings with one decimal. Only aeon can say how it breaks them.
"""

import numpy as np

from aeon_ene.engine import Paths
from aeon_ene.measures.catalogue import Metric

_MOST_CELLS = 10_000_000  # aeon holds three whole matrices
_FINEST_EXACT_GRID, _LARGEST_EXACT_VALUE = 2.0**-8, 2.0**20


def _sums_are_exact(values: np.ndarray) -> bool:
    return abs(values).max() <= _LARGEST_EXACT_VALUE and not (values % _FINEST_EXACT_GRID).any()


def settle_tie(paths: Paths, p: int, metric: Metric, x: np.ndarray, y: np.ndarray) -> None:
    """Replace path p, between x and y, with aeon's, if aeon has one and it could differ."""
    band, measure = metric.band, metric.measure
    if metric.name != "msm" or band.max_shift is not None or x.shape[1] * y.shape[1] > _MOST_CELLS:
        return
    if _sums_are_exact(np.r_[x.ravel(), y.ravel(), measure.c]):
        return
    from aeon.distances import msm_alignment_path

    path, _ = msm_alignment_path(x, y, band.window, True, measure.c, band.itakura_max_slope)
    paths.starts[p] = paths.stops[p] - len(path)
    paths.steps[paths.starts[p] : paths.stops[p]] = path

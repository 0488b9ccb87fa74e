"""The warping path of one pair."""

import math

import numpy as np
from numpy.typing import ArrayLike

from aeon_ene import engine
from aeon_ene.alignment.rounding import as_in_aeons_paths
from aeon_ene.datasets.arguments import read_pair
from aeon_ene.engine import Job, Layout, Runtime, collect, on_device
from aeon_ene.measures.catalogue import resolve


class NoPathError(ValueError):
    """No path from the first samples of a pair to its last has a finite cost."""

    def __str__(self) -> str:
        return "no warping path has a finite cost; widen the band, or check the measure"


def check_finite(cost: float) -> None:
    if not math.isfinite(cost):
        raise NoPathError


def series_of(layout: Layout, case: int) -> np.ndarray:
    """A copy of one case, of shape (channels, time)."""
    samples = layout.values[layout.starts[case] :][: layout.lengths[case] * layout.channels]
    return samples.reshape(-1, layout.channels).T.copy()


def require_host(**arguments: object) -> None:
    """Refuse an argument that is a GPU array, or a list with one in it."""
    for name, data in arguments.items():
        items = data if isinstance(data, list | tuple) else [data]
        if any(map(on_device, {type(item): item for item in items}.values())):
            raise TypeError(
                f"{name} is on a GPU, but paths are found on the CPU; copy it to the host"
            )


def alignment_path(
    x: ArrayLike, y: ArrayLike, method: str, **params: object
) -> tuple[list[tuple[int, int]], float]:
    """Which samples of two series an elastic measure pairs, and their distance.

    The path is aeon's, ties included.

    Parameters
    ----------
    x, y : array of shape (n_timepoints,) or (n_channels, n_timepoints)
        Their lengths may differ.
    method : str
        "dtw", "ddtw", "wdtw", "wddtw", "adtw", "msm", "twe", "erp", "lcss", or an elastic measure
        of your own.
    **params
        The measure's parameters.

    Returns
    -------
    path : list of (i, j)
        Sample i of x goes with sample j of y. "lcss" lists only its matches. "ddtw" and "wddtw"
        number the derivatives, of which the first belongs to sample 1.
    distance : float

    Examples
    --------
    >>> alignment_path([0, 1, 3, 2], [0, 0, 1, 3, 1], "dtw")
    ([(0, 0), (0, 1), (1, 2), (2, 3), (3, 4)], 1.0)
    """
    require_host(x=x, y=y)
    first, second = read_pair(x, y)
    sides = collect([first], "x"), collect([second], "y")
    metric = as_in_aeons_paths(resolve(method, params), sides[0].channels)
    job, only = Job(metric, *sides).check(("x", "y")), np.zeros(1, np.int64)
    found = engine.paths(job, only, only, Runtime())
    check_finite(found.distances[0])
    rows, columns = found.steps[found.starts[0] :].T.tolist()
    return list(zip(rows, columns)), float(found.distances[0])

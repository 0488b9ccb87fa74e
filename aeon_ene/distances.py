"""Distances between time series: one pair, every pair, or the nearest neighbours.

Names, shapes and parameters are aeon's. docs/distances.md defines each measure.
"""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from aeon_ene import engine, inline
from aeon_ene.alignment import alignment_path, barycenter
from aeon_ene.datasets.arguments import read_collections, read_pair
from aeon_ene.engine import (
    Job,
    Runtime,
    collect,
    on_device,
    pair_function,
    parse_device,
    precision,
    thread_count,
)
from aeon_ene.measures.catalogue import resolve
from aeon_ene.measures.registration import register_measure

__all__ = [
    "alignment_path",
    "barycenter",
    "cid_distance",
    "cid_pairwise_distance",
    "crd_distance",
    "crd_pairwise_distance",
    "ddtw_distance",
    "ddtw_pairwise_distance",
    "distance",
    "nearest_neighbors",
    "pairwise_distance",
    "register_measure",
]

_FLOAT64 = np.dtype(np.float64)
_MOST_REMEMBERED, _LONGEST_REMEMBERED = 1024, 4096  # each elastic entry holds its band
_pair_functions: dict[Hashable, Callable[[np.ndarray, np.ndarray], float]] = {}


def _job(
    X: object, y: object, method: str, dtype: DTypeLike, device: str, params: dict[str, object]
) -> Job:
    metric, dtype, gpu = resolve(method, params), precision(dtype), parse_device(device).number
    X, y = read_collections(X, y)
    queries, references = collect(X, "X", gpu), None if y is None else collect(y, "y", gpu)
    return Job(metric, queries, references, dtype).check()


def _checked_distance(
    first: object, second: object, method: str, options: dict[str, Any], key: Hashable
) -> float:
    params = dict(options)
    device, dtype = params.pop("device", "cpu"), precision(params.pop("dtype", np.float64))
    n_jobs, place = thread_count(params.pop("n_jobs", 1)), parse_device(device)
    metric = resolve(method, params)
    x, y = read_pair(first, second)
    sides = collect([x], "x", place.number), collect([y], "y", place.number)
    job = Job(metric, *sides, dtype).check(("x", "y"))
    if dtype != _FLOAT64 or on_device(x) or on_device(y) or engine.needs_gpu(job, device):
        return float(engine.matrix(job, Runtime(device, n_jobs))[0, 0])
    function = pair_function(job, x.ndim, y.ndim)
    small = metric.band is None or job.x.longest <= _LONGEST_REMEMBERED
    if key is not None and small and metric.built_in:  # a user may redefine their own measure
        if len(_pair_functions) >= _MOST_REMEMBERED:
            _pair_functions.clear()
        _pair_functions[key] = function
    return function(x.astype(_FLOAT64, copy=False), y.astype(_FLOAT64, copy=False))


def distance(x: object, y: object, method: str, **params: object) -> float:
    """The distance between two series.

    Parameters
    ----------
    x, y : array of shape (n_timepoints,) or (n_channels, n_timepoints)
        Elastic measures take series of different lengths. In a DataFrame with a time index or
        named columns, the rows are time.
    method : str
        "euclidean", "squared", "cid", "crd", "dtw", "ddtw", "wdtw", "wddtw", "adtw", "msm",
        "twe", "erp", "lcss", or a name given to `register_measure`.
    **params
        The measure's parameters, and `device` or `dtype` as in `pairwise_distance`. An elastic
        measure takes a band: `window` as a share of the length, or `max_shift` in samples.

    Examples
    --------
    >>> distance([0, 1, 3, 2], [0, 0, 1, 3, 1], "dtw")
    1.0
    """
    key: tuple[object, ...] | None = None
    if type(x) is np.ndarray is type(y):  # arguments like an earlier call's skip the checks
        key = method, x.shape, y.shape
        if params:
            key = *key, *params.items(), *map(type, params.values())
        try:
            function = _pair_functions.get(key)
        except TypeError:  # a parameter is an array
            function = key = None
        if function and x.dtype is _FLOAT64 is y.dtype:
            result = function(x, y)
            if result == result:  # NaN reports an unusable value, which the checks then name
                return result
        elif function and x.dtype.kind in "fiub" and y.dtype.kind in "fiub":
            return distance(x.astype(_FLOAT64), y.astype(_FLOAT64), method, **params)
    return _checked_distance(x, y, method, params, key)


def pairwise_distance(
    X: object,
    y: object = None,
    *,
    method: str,
    dtype: DTypeLike = np.float64,
    device: str = "cpu",
    n_jobs: int | None = 1,
    **params: object,
) -> np.ndarray:
    """The distance from every series of X to every series of y.

    Parameters
    ----------
    X, y : collection
        An array of shape (n_cases, n_channels, n_timepoints) or (n_cases, n_timepoints), a
        list of series, one series, or a wide, nested or multi-index DataFrame. ``y=None``
        compares X with itself. CuPy, PyTorch and numba device arrays are read where they are.
    method : str
        A name that `distance` takes.
    dtype : float64 or float32
        The precision of the arithmetic and of the result.
    device : {"cpu", "cuda", "cuda:N", "auto"}
        "auto" uses a GPU if there is one and the job is large.
    n_jobs : int
        CPU threads; -1 uses every core.
    **params
        The measure's parameters.

    Returns
    -------
    ndarray of shape (len(X), len(y))

    Examples
    --------
    >>> pairwise_distance([[0, 1, 2], [0, 1, 1, 4]], method="dtw")
    array([[0., 4.],
           [4., 0.]])
    """
    return engine.matrix(_job(X, y, method, dtype, device, params), Runtime(device, n_jobs))


def nearest_neighbors(
    X: object,
    y: object = None,
    *,
    method: str,
    n_neighbors: int = 1,
    dtype: DTypeLike = np.float64,
    device: str = "cpu",
    n_jobs: int | None = 1,
    **params: object,
) -> tuple[np.ndarray, np.ndarray]:
    """For each series of X, the nearest series of y; with ``y=None``, the nearest others of X.

    The answer is that of sorting `pairwise_distance`, with the lowest index first among equal
    distances, but most pairs are cut short and the matrix is never held. The other parameters
    are those of `pairwise_distance`.

    Returns
    -------
    distances, indices : ndarray of shape (len(X), n_neighbors)

    Examples
    --------
    >>> nearest_neighbors([[0, 1, 2]], [[5, 5, 5], [0, 0, 1, 3]], method="dtw")
    (array([[1.]]), array([[1]]))
    """
    job = _job(X, y, method, dtype, device, params)
    distances, indices = engine.nearest(job, n_neighbors, Runtime(device, n_jobs))
    return distances.astype(job.dtype, copy=False), indices


@inline.compiles_to(inline.cid)
def cid_distance(x: ArrayLike, y: ArrayLike, **options: object) -> float:
    """The complexity-invariant distance of Batista et al. (2014).

    It can also be called from ``@njit`` functions and ``@cuda.jit`` kernels.

    Examples
    --------
    >>> round(cid_distance([0, 1, 3, 2, 5, 4, 4, 1], [1, 1, 2, 4, 4, 5, 2, 0]), 6)
    4.135851
    """
    return distance(inline.readable(x), inline.readable(y), "cid", **options)


@inline.compiles_to(inline.crd)
def crd_distance(
    x: ArrayLike,
    y: ArrayLike,
    n_bins: int = 16,
    alpha: float = 3.0,
    scratch: object = None,
    **options: object,
) -> float:
    """The compression-rate distance of Vinh and Anh (2015).

    It can also be called from ``@njit`` functions and ``@cuda.jit`` kernels. A kernel passes
    `scratch`, an array of at least ``4 * n_bins`` numbers that belongs to the thread.

    Examples
    --------
    >>> round(crd_distance([0, 1, 3, 2, 5, 4, 4, 1], [1, 1, 2, 4, 4, 5, 2, 0]), 6)
    3.170679
    """
    options.update(n_bins=n_bins, alpha=alpha)
    return distance(inline.readable(x), inline.readable(y), "crd", **options)


@inline.compiles_to(inline.ddtw)
def ddtw_distance(
    x: ArrayLike,
    y: ArrayLike,
    window: float | None = None,
    itakura_max_slope: float | None = None,
    scratch: object = None,
    max_shift: int | None = None,
    **options: object,
) -> float:
    """DTW between the derivatives of two series, after Keogh and Pazzani (2001).

    It can also be called from ``@njit`` functions and ``@cuda.jit`` kernels. A kernel passes
    `scratch`, a float64 array of at least ``3 * max(n, m) + 8`` numbers that belongs to the
    thread, and cannot use `itakura_max_slope`.

    Examples
    --------
    >>> ddtw_distance([0, 1, 2, 3], [5, 6, 7, 8, 9])
    0.0
    """
    options.update(window=window, itakura_max_slope=itakura_max_slope, max_shift=max_shift)
    return distance(inline.readable(x), inline.readable(y), "ddtw", **options)


def cid_pairwise_distance(X: object, y: object = None, **options: Any) -> np.ndarray:
    """`pairwise_distance` under `cid_distance`."""
    return pairwise_distance(X, y, method="cid", **options)


def crd_pairwise_distance(
    X: object, y: object = None, n_bins: int = 16, alpha: float = 3.0, **options: Any
) -> np.ndarray:
    """`pairwise_distance` under `crd_distance`."""
    return pairwise_distance(X, y, method="crd", n_bins=n_bins, alpha=alpha, **options)


def ddtw_pairwise_distance(
    X: object,
    y: object = None,
    window: float | None = None,
    itakura_max_slope: float | None = None,
    max_shift: int | None = None,
    **options: Any,
) -> np.ndarray:
    """`pairwise_distance` under `ddtw_distance`."""
    options.update(window=window, itakura_max_slope=itakura_max_slope, max_shift=max_shift)
    return pairwise_distance(X, y, method="ddtw", **options)

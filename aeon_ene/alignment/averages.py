"""The barycentre of a collection: as it should be, and exactly as aeon finds it."""

import numpy as np
from numpy.typing import ArrayLike

from aeon_ene import engine
from aeon_ene.alignment.descent import Average, Problem, Schedule, minimise
from aeon_ene.alignment.path import require_host, series_of
from aeon_ene.datasets.arguments import read_collections
from aeon_ene.engine import Collection, Job, Runtime, as_series, collect, numeric
from aeon_ene.measures.catalogue import MEASURES, Metric, resolve
from aeon_ene.measures.checks import one_of

Seed = int | np.random.RandomState | None

_AEONS_OWN = "edr", "shape_dtw", "soft_dtw"  # what aeon averages under, and the engine lacks


def _random_state(seed: Seed) -> np.random.RandomState:
    from sklearn.utils import check_random_state  # a second to import, which a path need not pay

    return check_random_state(seed)


def _checked_weights(weights: ArrayLike | None, count: int) -> np.ndarray:
    if weights is None:
        return np.ones(count)
    values = numeric(weights, "weights").astype(float)
    if values.shape != (count,):
        raise ValueError(
            f"weights must have shape ({count},), one for each case, got {values.shape}"
        )
    if not (np.isfinite(values).all() and values.min() >= 0 and values.max() > 0):
        raise ValueError("weights must be finite and at least 0, and one must be above 0")
    return values


def _mean(cases: Collection, weights: np.ndarray | None) -> np.ndarray:
    """The mean at each time. Unequal cases are first stretched to their median length."""
    if not cases.ragged:
        return np.ascontiguousarray(np.average(cases.cube(), axis=0, weights=weights).T)
    times = np.linspace(0, 1, int(np.median(cases.lengths)))
    stretched = [
        [np.interp(times, np.linspace(0, 1, length), row) for row in series_of(cases.layout, case)]
        for case, length in enumerate(cases.lengths)
    ]
    return np.average(stretched, axis=0, weights=weights)


def _medoid(cases: Collection, metric: Metric, weights: np.ndarray | None, runtime: Runtime) -> int:
    matrix = engine.matrix(Job(metric, cases).check(), runtime)
    if weights is not None:
        matrix *= weights[:, None]
    return int(matrix.sum(axis=0).argmin())


def _first_center(
    init: str | ArrayLike,
    cases: Collection,
    metric: Metric,
    weights: np.ndarray | None,
    random: np.random.RandomState,
    runtime: Runtime,
) -> np.ndarray:
    if not isinstance(init, str):
        series = as_series(init, "init_barycenter")
        return series_of(collect([series], "init_barycenter").layout, 0)
    if one_of("init_barycenter", init, ("mean", "medoids", "random")) == "mean":
        return _mean(cases, weights)
    if init == "medoids":
        return series_of(cases.layout, _medoid(cases, metric, weights, runtime))
    return series_of(cases.layout, random.choice(len(cases)))


def _left_to_aeon(
    cases: Collection, distance: str, weights: np.ndarray, schedule: Schedule, **options: object
) -> np.ndarray:
    from aeon.clustering.averaging import elastic_barycenter_average

    if cases.ragged:
        raise ValueError(
            f"aeon averages under {distance!r}, and needs series of equal length, but X has "
            f"{cases.shortest} to {cases.longest} samples; resample, or use another measure"
        )
    X = np.ascontiguousarray(cases.cube().transpose(0, 2, 1))
    return elastic_barycenter_average(X, distance, weights=weights, **vars(schedule), **options)


def barycenter(
    X: ArrayLike | list[np.ndarray],
    method: str = "dtw",
    weights: ArrayLike | None = None,
    *,
    averaging_method: str = "petitjean",
    init_barycenter: str | ArrayLike = "mean",
    max_iters: int = 30,
    tol: float = 1e-5,
    initial_step_size: float = 0.05,
    final_step_size: float = 0.005,
    decay_rate: float = 0.1,
    ba_subset_size: float = 0.5,
    random_state: Seed = None,
    n_jobs: int | None = 1,
    **params: object,
) -> np.ndarray:
    """A series whose weighted sum of distances to the cases, its *cost*, is locally least.

    Parameters
    ----------
    X : collection
        An array of shape (n_cases, n_channels, n_timepoints) or (n_cases, n_timepoints), or a
        list of series of any lengths.
    method : str
        A measure that `alignment_path` takes. "edr", "shape_dtw" and "soft_dtw" are left to aeon.
    weights : array of shape (n_cases,), optional
        Only their ratios matter.
    averaging_method : {"petitjean", "subgradient", "kasba"}
        "petitjean" takes the mean of the aligned samples, for all cases at once. The others step
        towards one case at a time, and "kasba" visits only a share of them after its first epoch.
    init_barycenter : {"mean", "medoids", "random"} or series
        The first centre, whose length the result keeps. "mean" stretches unequal cases to their
        median length.
    max_iters : int
        The most epochs.
    tol : float
        Stop when an epoch lowers the cost by less than this.
    initial_step_size, final_step_size : float
        "subgradient" goes from one to the other in its first epoch. "kasba" starts at the first.
    decay_rate, ba_subset_size : float
        For "kasba", the exponential decay of the step with each epoch, and the share of the cases.
    random_state : int, RandomState or None
    n_jobs : int
        CPU threads; -1 uses every core. They change no result.
    **params
        The measure's parameters.

    Returns
    -------
    ndarray of shape (n_channels, n_timepoints)

    Examples
    --------
    >>> barycenter([[0, 1, 5, 1, 0, 0], [0, 0, 1, 7, 1, 0]], "dtw")
    array([[0., 0., 1., 6., 1., 0.]])
    """
    step_sizes = initial_step_size, final_step_size
    schedule = Schedule(averaging_method, max_iters, tol, *step_sizes, decay_rate, ba_subset_size)
    runtime, random = Runtime("cpu", n_jobs).check(), _random_state(random_state)
    require_host(X=X, weights=weights, init_barycenter=init_barycenter)
    cases = collect(read_collections(X)[0], "X")
    shares = _checked_weights(weights, len(cases))
    if not shares.all():
        cases, shares = cases.take(np.flatnonzero(shares)), shares[shares > 0]
    shares = shares / shares.max()  # so that no step is longer than its step size
    if method in _AEONS_OWN and method not in MEASURES:
        options = {"init_barycenter": init_barycenter, "random_state": random, **params}
        return _left_to_aeon(cases, method, shares, schedule, n_jobs=n_jobs, **options)
    metric = resolve(method, params)
    center = _first_center(init_barycenter, cases, metric, shares, random, runtime)
    problem = Problem(cases, shares, shares, metric, metric, runtime)
    return minimise(problem, center, schedule, random)[0].center


def aeon_average(
    cases: Collection,
    runtime: Runtime,
    *,
    distance: str = "dtw",
    method: str = "petitjean",
    init_barycenter: str | ArrayLike = "mean",
    weights: ArrayLike | None = None,
    max_iters: int = 30,
    tol: float = 1e-5,
    initial_step_size: float = 0.05,
    final_step_size: float = 0.005,
    decay_rate: float = 0.1,
    ba_subset_size: float = 0.5,
    random_state: Seed = None,
    precomputed_medoids_pairwise_distance: np.ndarray | None = None,
    previous_cost: float | None = None,
    previous_distance_to_center: np.ndarray | None = None,
    verbose: bool = False,
    **params: object,
) -> Average:
    """What aeon's `elastic_barycenter_average` returns for these keywords, on checked cases.

    It draws the same random numbers and prints nothing. Unlike `barycenter`, it follows aeon in
    these points:

    - Weights enter the updates, but not the first centre or the cost.
    - Petitjean's method scores its first centre with the measure's default parameters.
    - Without a `g`, weighted DTW draws its paths with g = 0.
    - But for "kasba", the cost is that of the last centre tried, even if that one was worse.
    """
    step_sizes = initial_step_size, final_step_size
    schedule = Schedule(method, max_iters, tol, *step_sizes, decay_rate, ba_subset_size)
    require_host(weights=weights, init_barycenter=init_barycenter)
    if len(cases) == 1:
        return Average(series_of(cases.layout, 0), np.zeros(1), 0.0)
    random, runtime = _random_state(random_state), runtime._replace(device="cpu")
    guide = judge = opening = resolve(distance, params)
    if distance in ("wdtw", "wddtw") and "g" not in params:
        guide = resolve(distance, {**params, "g": 0.0})
    if method == "petitjean" and params:
        opening = resolve(distance, {})
    problem = Problem(cases, _checked_weights(weights, len(cases)), 1.0, guide, judge, runtime)

    init, matrix = init_barycenter, precomputed_medoids_pairwise_distance
    if matrix is not None and isinstance(init, str) and init == "medoids":
        init = series_of(cases.layout, int(matrix[: len(cases), : len(cases)].sum(axis=0).argmin()))
    center = _first_center(init, cases, opening, None, random, runtime)
    start: Average | np.ndarray = center
    if previous_cost is not None and previous_distance_to_center is not None:
        start = Average(center, previous_distance_to_center, previous_cost)
    elif opening is not judge:
        start = problem.measured(center, opening)
    best, last_cost = minimise(problem, start, schedule, random)
    return best if method == "kasba" else best._replace(cost=last_cost)

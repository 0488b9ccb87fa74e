"""The barycentre of a collection: as it should be, and exactly as aeon finds it."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from aeon_ene import engine
from aeon_ene.alignment.descent import Average, Problem, Schedule, minimise
from aeon_ene.alignment.path import require_host, series_of
from aeon_ene.alignment.rounding import as_in_aeons_distances, as_in_aeons_paths
from aeon_ene.datasets.arguments import read_collections
from aeon_ene.engine import Aligner, Collection, Job, Runtime, as_series, collect, numeric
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


def _mean(cases: Collection, members: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """The mean at each time. Unequal cases are first stretched to their median length."""
    if not cases.ragged:
        return np.ascontiguousarray(np.average(cases.cube()[members], axis=0, weights=weights).T)
    lengths = cases.lengths[members]
    times = np.linspace(0, 1, int(np.median(lengths)))
    stretched = [
        [np.interp(times, np.linspace(0, 1, length), row) for row in series_of(cases.layout, case)]
        for case, length in zip(members, lengths)
    ]
    return np.average(stretched, axis=0, weights=weights)


def _medoid(problem: Problem, weights: np.ndarray | None) -> int:
    job = Job(problem.judge.metric, problem.judge.cases.take(problem.members))
    matrix = engine.matrix(job.check(), problem.runtime)
    if weights is not None:
        matrix *= weights[:, None]
    return int(matrix.sum(axis=0).argmin())


def _first_center(
    init: str | ArrayLike,
    problem: Problem,
    weights: np.ndarray | None,
    random: np.random.RandomState,
) -> np.ndarray:
    if not isinstance(init, str):
        series = as_series(init, "init_barycenter")
        return series_of(collect([series], "init_barycenter").layout, 0)
    cases, members = problem.judge.cases, problem.members
    if one_of("init_barycenter", init, ("mean", "medoids", "random")) == "mean":
        return _mean(cases, members, weights)
    chosen = _medoid(problem, weights) if init == "medoids" else random.choice(len(members))
    return series_of(cases.layout, members[chosen])


def _guide(metric: Metric, cases: Collection, dtype: DTypeLike = np.float64) -> Aligner:
    return Aligner(as_in_aeons_paths(metric, cases.channels, dtype), cases)


def _judge(metric: Metric, cases: Collection, dtype: DTypeLike = np.float64) -> Aligner:
    return Aligner(as_in_aeons_distances(metric, cases.channels, dtype), cases)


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
    guide, judge = _guide(metric, cases), _judge(metric, cases)
    problem = Problem(guide, judge, True, np.arange(len(cases)), shares, shares, runtime)
    center = _first_center(init_barycenter, problem, shares, random)
    return minimise(problem, center, schedule, random)[0].center


class AeonAverager:
    """Averages any of some checked cases as aeon's `elastic_barycenter_average` would.

    It takes that function's keywords, draws the same random numbers and prints nothing. Unlike
    `barycenter`, it follows aeon in these points:

    - Weights enter the updates, but not the first centre or the cost.
    - Petitjean's method scores its first centre with the measure's default parameters.
    - Without a `g`, weighted DTW draws its paths with g = 0.
    - But for "kasba", the cost is that of the last centre tried, even if that one was worse.
    - Petitjean's method measures from its first centre in `first_dtype`.
    """

    def __init__(
        self,
        cases: Collection,
        first_dtype: DTypeLike = np.float64,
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
    ):
        step_sizes = initial_step_size, final_step_size
        self.schedule = Schedule(method, max_iters, tol, *step_sizes, decay_rate, ba_subset_size)
        require_host(weights=weights, init_barycenter=init_barycenter)
        self.cases, self.init, self.weights = cases, init_barycenter, weights
        self.seed, self.matrix = random_state, precomputed_medoids_pairwise_distance
        self.previous = previous_distance_to_center, previous_cost
        metric = drawn_with = resolve(distance, params)
        if distance in ("wdtw", "wddtw") and "g" not in params:
            drawn_with = resolve(distance, {**params, "g": 0.0})
        self.paths_give_cost = drawn_with is metric
        self.guide, self.judge = _guide(drawn_with, cases), _judge(metric, cases)
        self.first_guide = self.first_judge = None
        if method == "petitjean" and (params or first_dtype != np.float64):
            self.first_guide = _guide(drawn_with, cases, first_dtype)
            self.first_judge = _judge(resolve(distance, {}), cases, first_dtype)

    @property
    def draws_random_numbers(self) -> bool:
        random_start = isinstance(self.init, str) and self.init == "random"
        return random_start or self.schedule.method != "petitjean"

    def _start(self, problem: Problem, random: np.random.RandomState) -> Average | np.ndarray:
        init, count = self.init, len(problem.members)
        if self.matrix is not None and isinstance(init, str) and init == "medoids":
            medoid = self.matrix[:count, :count].sum(axis=0).argmin()
            init = series_of(self.cases.layout, problem.members[medoid])
        opening = problem._replace(judge=self.first_judge or self.judge)
        center, (distances, cost) = _first_center(init, opening, None, random), self.previous
        if distances is not None and cost is not None:
            return Average(center, distances, cost)
        return opening.measured(center) if self.first_judge else center

    def __call__(
        self, members: np.ndarray, runtime: Runtime, start: Average | None = None
    ) -> Average:
        """The average of these cases. `start` takes the place of the keywords for the first one."""
        if len(members) == 1:
            return Average(series_of(self.cases.layout, members[0]), np.zeros(1), 0.0)
        random, weights = _random_state(self.seed), _checked_weights(self.weights, len(members))
        aligners = self.guide, self.judge, self.paths_give_cost
        problem = Problem(*aligners, members, weights, 1.0, runtime, self.first_guide)
        first = start or self._start(problem, random)
        best, last_cost = minimise(problem, first, self.schedule, random)
        if self.schedule.method == "kasba":
            return best
        if self.schedule.method == "petitjean" and best is not first and self._rounds_twice():
            best = problem.measured(best.center)
        return best._replace(cost=last_cost)

    def _rounds_twice(self) -> bool:
        """Whether the distances that paths have brought lack the last bits of aeon's."""
        return self.judge.metric.name == "dtw" and self.cases.channels == 1


def aeon_average(cases: Collection, runtime: Runtime, **keywords: Any) -> Average:
    """What aeon's `elastic_barycenter_average` returns for these keywords."""
    return AeonAverager(cases, **keywords)(np.arange(len(cases)), runtime)

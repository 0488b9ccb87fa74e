"""aeon's k-means with elastic distances and averages, on the engine."""

from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from typing import Any

import numpy as np
from aeon.clustering import TimeSeriesKMeans
from aeon.distances import get_distance_function_names, pairwise_distance
from sklearn.utils import check_random_state

from aeon_ene import engine
from aeon_ene.alignment import as_in_aeons_distances
from aeon_ene.clustering.lloyd import Clustering, EmptyClusterError, Lloyd, last_of, nearest_centres
from aeon_ene.clustering.seeding import INITS, first_centres
from aeon_ene.clustering.updates import Barycentres, Centres, Means, Update
from aeon_ene.estimators.base import ANY_SERIES
from aeon_ene.estimators.cases import Cases, Series, median_length, resampled
from aeon_ene.estimators.clusterer import EngineClusterer
from aeon_ene.estimators.neighbors import on_engine
from aeon_ene.estimators.progress import Step
from aeon_ene.measures.catalogue import Metric, resolve
from aeon_ene.measures.checks import integer, number, one_of

_BARYCENTRES = "ba", "petitjean", "subgradient", "kasba"
# Where "auto" leaves aeon's loop, which on so many cases may not settle before `max_iter`.
MOST_CASES_TO_RESTART = 50_000
MOST_RESTARTED = 2_000_000  # cases × iterations, in a start


class FastKMeans(EngineClusterer, TimeSeriesKMeans):
    """aeon's `TimeSeriesKMeans`, with its answers for the same seed, in float64.

    It also takes series of unequal length, and its memory is linear in the cases.

    Parameters
    ----------
    n_clusters : int, default=8
    init : {"random", "kmeans++", "kmedoids++", "first", "random_values"} or collection
        The first centres. The default is "random".
    distance : str or callable, default="msm"
        Names that `aeon_ene.distances.distance` takes run on the engine. Any other distance or
        averaging method runs on aeon's own code, and needs series of equal length.
    n_init : int, default=10
        Starts, of which the one with the least inertia is kept.
    max_iter : int, default=300
    tol : float, default=1e-6
        A start ends when its inertia changes by less than this.
    verbose : int, default=0
        Show progress.
    random_state : int, RandomState or None, default=None
    averaging_method : {"ba", "petitjean", "subgradient", "kasba", "mean"}, default="ba"
        A lock-step distance needs "mean".
    distance_params : dict, optional
        The parameters of the distance that assigns cases.
    average_params : dict, optional
        Keywords of aeon's `elastic_barycenter_average`. As in aeon, a band or another parameter of
        the distance applies to the averages only if it is given here too.
    n_jobs : int, default=1
        CPU threads; -1 uses every core.
    device : {"cpu", "cuda", "cuda:N", "auto"}, default="cpu"
        Where cases are assigned. Averages are found on the CPU.
    algorithm : {"auto", "restart", "refine"}, default="auto"
        "restart" is aeon's: every iteration averages each cluster anew. "refine" moves each centre
        by one step of Petitjean's method under `distance_params`, and ends when the inertia falls
        by less than 0.01%. It is far quicker on large data, and its answers are not aeon's. "auto"
        restarts; but with over 50,000 cases and the default average, a start that has not ended
        after 2,000,000 / cases iterations goes on by refining.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, n_channels, n_timepoints), or list
        A list if their lengths differ.
    labels_ : ndarray of shape (n_cases,)
    inertia_ : float
        The sum of the distances from the cases to their centres.
    n_iter_ : int

    Examples
    --------
    >>> X = [[0, 4, 0], [0, 0, 4, 0], [5, 1, 5], [5, 1, 1, 5, 5]]
    >>> model = FastKMeans(2, "first", "dtw").fit(X)
    >>> model.labels_.tolist()
    [0, 0, 1, 1]
    """

    _tags = {**ANY_SERIES, "algorithm_type": "distance"}

    def __init__(
        self,
        n_clusters: int = 8,
        init: str | np.ndarray | list[np.ndarray] = "random",
        distance: str | Callable[..., float] = "msm",
        n_init: int = 10,
        max_iter: int = 300,
        tol: float = 1e-6,
        verbose: int = 0,
        random_state: int | np.random.RandomState | None = None,
        averaging_method: str | Callable[..., np.ndarray] = "ba",
        distance_params: dict[str, object] | None = None,
        average_params: dict[str, object] | None = None,
        n_jobs: int | None = 1,
        device: str = "cpu",
        algorithm: str = "auto",
    ):
        self.device, self.algorithm = device, algorithm
        super().__init__(
            n_clusters=n_clusters,
            init=init,
            distance=distance,
            n_init=n_init,
            max_iter=max_iter,
            tol=tol,
            verbose=verbose,
            random_state=random_state,
            averaging_method=averaging_method,
            distance_params=distance_params,
            average_params=average_params,
            n_jobs=n_jobs,
        )

    def _checked(self, X: object, copy: bool) -> Series:
        return super()._checked(X, copy=False)  # a model keeps only its centres

    @property
    def _averaged_under(self) -> Any:
        return (self.average_params or {}).get("distance", self.distance)

    def _runs_on_engine(self) -> bool:
        known_average = self.averaging_method in ("mean", *_BARYCENTRES)
        return on_engine(self.distance) and on_engine(self._averaged_under) and known_average

    def _can_refine(self) -> bool:
        plain = self.averaging_method in ("ba", "petitjean") and not self.average_params
        return plain and self._runs_on_engine()

    def _check_parameters(self, X: Series) -> None:
        if integer("n_clusters", self.n_clusters) > len(X):
            raise ValueError(f"n_clusters is {self.n_clusters}, but X has {len(X)} cases")
        integer("n_init", self.n_init)
        integer("max_iter", self.max_iter)
        number("tol", self.tol, 0)
        one_of("algorithm", self.algorithm, ("auto", "restart", "refine"))
        if self.algorithm == "refine" and not self._can_refine():
            raise ValueError(
                "algorithm='refine' needs a distance of aeon-ene's, averaging_method='ba' and no "
                "average_params"
            )
        if not callable(self.distance) and not on_engine(self.distance):
            one_of("distance", self.distance, get_distance_function_names())
        if isinstance(self.init, str):
            one_of("init", self.init, INITS)
        if not callable(self.averaging_method):
            one_of(
                "averaging_method", self.averaging_method, ("mean", "shift_scale", *_BARYCENTRES)
            )
        if not self._runs_on_engine():
            if isinstance(X, list) or engine.parse_device(self.device).kind == "cuda":
                raise ValueError(
                    f"distance {self.distance!r} with averaging_method {self.averaging_method!r} "
                    "runs on aeon's code, which needs series of equal length and device='cpu'"
                )
            return
        resolve(self.distance, self.distance_params or {})
        if self.averaging_method != "mean" and resolve(self._averaged_under, {}).band is None:
            raise ValueError(
                f"{self._averaged_under!r} does not warp, so it has no barycentre; use "
                "averaging_method='mean'"
            )

    def _given_centres(self, cases: Cases, metric: Metric) -> Centres:
        given = engine.as_cases(self.init, "init")
        channels, found = len(cases.X[0]), engine.collect(given, "init")
        if (len(found), found.channels) != (self.n_clusters, channels):
            raise ValueError(
                f"init must hold {self.n_clusters} series of {channels} channels, "
                f"got {len(found)} of {found.channels}"
            )
        centres = [np.array(centre, float, ndmin=2) for centre in given]
        return centres if metric.band else list(resampled(centres, cases.median_length))

    def _update(self, cases: Cases, metric: Metric, random: np.random.RandomState) -> Update:
        if self.averaging_method == "mean":
            return Means(resampled(cases.X, cases.median_length))
        keywords = {"distance": self.distance, "method": "petitjean", "random_state": random}
        keywords |= self.average_params or {}
        keywords.pop("n_jobs", None)
        if self.averaging_method != "ba":
            keywords["method"] = self.averaging_method
        # A path never swaps series of unequal length, and a lone case is averaged at distance 0.
        alike = cases.shortest == cases.longest and metric.zero_on_self
        one_metric = alike and not self.distance_params and not self.average_params
        return Barycentres(cases.job(metric).queries, keywords, self.n_jobs, one_metric)

    def _counted(self, steps: Iterable[Step], name: str, most: int) -> Iterable[Step]:
        """A bar for the steps alone: the jobs inside them are too many and too short for theirs."""
        return engine.progress_bar(steps, f"FastKMeans {name}", most) if self.verbose else steps

    def _iterations(self, lloyd: Lloyd, centres: Centres, update: Update) -> Iterator[Clustering]:
        count = len(lloyd.cases)
        if self.algorithm == "refine":
            return lloyd.descend(centres)
        if self.algorithm == "auto" and count > MOST_CASES_TO_RESTART and self._can_refine():
            return lloyd.iterate_then_descend(centres, update, MOST_RESTARTED // count)
        return lloyd.iterate(centres, update)

    def _starts(self, X: Series) -> Iterator[Clustering]:
        """The outcome of each start that keeps every cluster."""
        metric = self._metric(X)
        cases = Cases(X if metric.band else resampled(X, median_length(X)))
        random = check_random_state(self.random_state)
        update = self._update(cases, metric, random)
        lloyd = Lloyd(cases, metric, self.max_iter, self.tol, self._runtime)
        for _ in self._counted(range(self.n_init), "starts", self.n_init):
            if isinstance(self.init, str):
                k = self.n_clusters
                centres = first_centres(self.init, cases, k, metric, self._runtime, random)
            else:
                centres = self._given_centres(cases, metric)
            iterations = self._iterations(lloyd, centres, update)
            try:
                yield last_of(self._counted(iterations, "iterations", self.max_iter))
            except EmptyClusterError:
                continue

    def _fit(self, X: Series, y: None = None) -> "FastKMeans":
        self._distance = self.distance, deepcopy(self.distance_params or {})
        if not self._runs_on_engine():
            return self._fit_with_aeon(X)
        best = min(self._starts(X), key=lambda outcome: outcome.inertia, default=None)
        if best is None:
            raise ValueError(
                f"n_clusters is {self.n_clusters}, but every start left a cluster empty: X has too "
                f"few series that differ under {self.distance!r}; lower n_clusters"
            )
        centres = [centre.copy() for centre in best.centres]
        equal = len({centre.shape for centre in centres}) == 1
        self.cluster_centers_ = np.stack(centres) if equal else centres
        self.labels_, self.inertia_, self.n_iter_ = best.labels, best.inertia, best.n_iter
        return self

    def _fit_with_aeon(self, X: np.ndarray) -> "FastKMeans":
        params = self.get_params(deep=False)
        del params["device"], params["algorithm"]
        stock = TimeSeriesKMeans(**params).fit(X)
        self.cluster_centers_, self.labels_ = stock.cluster_centers_, stock.labels_
        self.inertia_, self.n_iter_ = stock.inertia_, stock.n_iter_
        return self

    def _metric(self, X: Series) -> Metric:
        return as_in_aeons_distances(resolve(*self._distance), len(X[0]))

    def _job(self, X: Series) -> engine.Job:
        return Cases(self.cluster_centers_).job(self._metric(X), Cases(X))

    def _distances(self, X: Series) -> np.ndarray:
        distance, params = self._distance
        if not on_engine(distance):
            return pairwise_distance(X, self.cluster_centers_, method=distance, **params)
        with self._progress.stage("transform"):
            return engine.matrix(self._job(X), self._runtime)

    def _predict(self, X: Series) -> np.ndarray:
        if not on_engine(self._distance[0]):
            return self._distances(X).argmin(axis=1)
        with self._progress.stage("predict"):
            return nearest_centres(self._job(X), self._runtime)[0]

    def transform(self, X: object) -> np.ndarray:
        """The `distance` from each case of X to each centre, of shape (n_cases, n_clusters)."""
        return self._distances(self._queries(X))

    def fit_transform(self, X: object, y: object = None) -> np.ndarray:
        """Fit to X, and transform it."""
        return self.fit(X).transform(X)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> list[dict[str, Any]]:
        quick = {"n_clusters": 2, "n_init": 1, "max_iter": 3, "random_state": 0}
        return [
            quick | {"distance": "dtw"},
            quick | {"distance": "cid", "averaging_method": "mean"},
        ]

"""The two jobs of SK-meansMR, and the step between them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import chain
from math import ceil
from typing import NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.cluster import KMeans
from sklearn.utils import gen_batches
from threadpoolctl import ThreadpoolController

from aeon_ene import engine
from aeon_ene.clustering.medoids import k_medoids
from aeon_ene.clustering.partitions import Data
from aeon_ene.clustering.seeding import greedy_seeds
from aeon_ene.engine import BadCaseError
from aeon_ene.estimators.cases import Cases, Series, checked, resampled, select
from aeon_ene.measures.catalogue import Metric, resolve

# Sampled cases for each of a partition's centres, so that a small partition is still seen well.
_LEAST_FOR_A_MEAN, _LEAST_FOR_A_MEDOID = 20, 64
_MOST_FOR_MEDOIDS = 1000  # cases on one side of a distance matrix
_STARTS = 10  # of the search for the final centres
_MOST_POOLED_ITERATIONS = 300
_VALUES_AT_ONCE = 1 << 19  # in the second pass, so that a block stays in the cache
_AUDITED = 1024  # cases that the second pass of a fit draws from all partitions together


class Setup(NamedTuple):
    metric: Metric
    n_cases: int
    n_clusters: int
    sample_fraction: float
    max_iter: int
    length: int  # that lock-step measures resample to
    device: str
    seed: int

    @property
    def means(self) -> bool:
        return self.metric.name in ("euclidean", "squared")

    @property
    def cost(self) -> Metric:
        """The metric whose sum over the cases is the inertia."""
        return resolve("squared", {}) if self.means else self.metric


class Sample(NamedTuple):
    """Cases, their places in the data, and how many cases of the data each stands for."""

    cases: Series
    indices: np.ndarray  # −1 for a mean
    weights: np.ndarray

    def subset(self, chosen: np.ndarray) -> "Sample":
        return Sample(select(self.cases, chosen), self.indices[chosen], self.weights[chosen])


def joined(samples: Sequence[Sample]) -> Sample:
    cases, indices, weights = zip(*samples, strict=True)
    alike = all(
        isinstance(part, np.ndarray) and part.shape[1:] == cases[0].shape[1:] for part in cases
    )
    series = np.concatenate(cases) if alike else list(chain(*cases))
    return Sample(series, np.concatenate(indices), np.concatenate(weights))


class Summary(NamedTuple):
    """What the first pass keeps of a partition: centres, and cases that stand for it."""

    centres: Sample
    cases: Sample


class Assignment(NamedTuple):
    labels: np.ndarray
    inertia: float
    audit: Sample | None  # in a fit, cases drawn with a chance that grows with their cost


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _k_means(
    X: np.ndarray, weights: np.ndarray, k: int, starts: int, max_iter: int, seed: int
) -> KMeans:
    """On one thread: partitions run side by side, and OpenMP's sums depend on the thread count."""
    points = X.reshape(len(X), -1)
    checked_already = config_context(assume_finite=True, skip_parameter_validation=True)
    with checked_already, _thread_pools().limit(limits=1, user_api="openmp"):
        chosen = iter(greedy_seeds(points, weights, k, starts, np.random.default_rng(seed)))
        model = KMeans(
            k, init=lambda X, *_, **__: X[next(chosen)], n_init=starts, max_iter=max_iter
        )
        return model.fit(points, sample_weight=weights)


@contextmanager
def _numbering(cases: Sequence[int] | np.ndarray) -> Iterator[None]:
    """An error inside the block numbers its case as the whole data does."""
    try:
        yield
    except BadCaseError as error:
        raise error.renumbered(cases[error.case]) from None


def summarise(setup: Setup, partition: Data, first: int) -> Summary:
    """Job one: 2k centres from a sample of a partition."""
    random, count = np.random.default_rng([setup.seed, first]), 2 * setup.n_clusters
    size = ceil(setup.sample_fraction * len(partition))
    if setup.means:
        size = max(size, _LEAST_FOR_A_MEAN * count)
    else:
        size = max(min(max(size, _LEAST_FOR_A_MEDOID * count), _MOST_FOR_MEDOIDS), count)
    size = min(size, len(partition))
    rows = np.sort(random.choice(len(partition), size, replace=False))
    with _numbering(first + rows):
        sample = checked(select(partition, rows), copy=False)
    sample = sample if setup.metric.band else resampled(sample, setup.length)
    share, count = len(partition) / size, min(count, size)
    if setup.means:
        seed = int(random.integers(2**31))
        found = _k_means(sample, np.ones(size), count, 1, setup.max_iter, seed)
        centres = found.cluster_centers_.reshape(count, *sample.shape[1:])
        weights = share * np.bincount(found.labels_, minlength=count)
        means = Sample(centres, np.full(count, -1), weights)
        return Summary(means, means)
    medoids, cases = np.arange(0), Sample(sample, first + rows, np.full(size, share))
    if len(partition) < setup.n_cases:  # the whole of a lone sample is pooled in any case
        matrix = engine.matrix(Cases(sample).job(setup.metric), engine.Runtime(setup.device))
        medoids = k_medoids(matrix, np.ones(size), count, setup.max_iter)
    return Summary(cases.subset(medoids), cases)


def pool(
    setup: Setup, summaries: list[Summary], missed: list[Sample], n_jobs: int | None
) -> tuple[Series, np.ndarray | None]:
    """k centres among those of all the partitions, and the cases that their samples `missed`.

    Medoids come with their indices.
    """
    centres, cases = (joined(parts) for parts in zip(*summaries, strict=True))
    k = setup.n_clusters
    if setup.means:
        points = joined([centres, *missed])
        means, starts = np.array(points.cases), min(_STARTS, len(points.cases) - k + 1)
        found = _k_means(means, points.weights, k, starts, _MOST_POOLED_ITERATIONS, setup.seed)
        return found.cluster_centers_.reshape(k, *means.shape[1:]), None
    # A medoid is a poor stand-in for its cluster, so sampled cases judge, and are candidates too.
    random, most = np.random.default_rng(setup.seed), max(_MOST_FOR_MEDOIDS, k)
    drawn, kept = (
        side.subset(random.permutation(len(side.cases))[:most]) for side in (cases, centres)
    )
    share = len(cases.cases) / len(drawn.cases)  # `drawn` stands for all of `cases`
    judges = joined(
        [drawn, *(sample._replace(weights=sample.weights / share) for sample in missed)]
    )
    pooled = joined([judges, kept])
    candidates = Cases(checked(pooled.cases, copy=False))
    matrix = engine.matrix(candidates.job(setup.metric), engine.Runtime(setup.device, n_jobs))
    chosen = k_medoids(matrix[: len(judges.cases)], judges.weights, k, 100, _STARTS - 1)
    return select(candidates.X, chosen), pooled.indices[chosen]


def _jobs(
    setup: Setup, metric: Metric, centres: Series, partition: Data, first: int
) -> Iterator[engine.Job]:
    """The cases of a partition against the centres, a block at a time."""
    references, step = Cases(centres), len(partition)
    if setup.device == "cpu":
        step = max(_VALUES_AT_ONCE // np.size(partition[0]), 256)
    for rows in gen_batches(len(partition), step):
        with _numbering(range(first + rows.start, first + rows.stop)):
            block = partition[rows]
            # The engine checks and converts what it copies, but resampling comes before that.
            if not (
                setup.means and isinstance(block, np.ndarray) and block.shape[2] == setup.length
            ):
                block = checked(block, copy=False)
            job = references.job(metric, Cases(block))
        yield job


def _audit(setup: Setup, partition: Data, first: int, costs: np.ndarray) -> Sample:
    """Half of the draws go evenly to the cases and half by their cost, so a costly one is sure."""
    count = max(ceil(_AUDITED * len(partition) / setup.n_cases), 4)
    costs = np.minimum(costs, 2 * costs.max(where=np.isfinite(costs), initial=0) + 1)
    chances = costs + (costs.mean() or 1)
    edges = np.cumsum(chances)
    step, random = edges[-1] / count, np.random.default_rng([setup.seed, first, 1])
    marks = (np.arange(count) + random.random(count)) * step
    rows, draws = np.unique(np.searchsorted(edges[:-1], marks), return_counts=True)
    cases = checked(select(partition, rows), copy=False)
    cases = cases if setup.metric.band else resampled(cases, setup.length)
    return Sample(cases, first + rows, draws * step / chances[rows])


def assign(shared: tuple[Setup, Series, bool], partition: Data, first: int) -> Assignment:
    """Job two: the nearest centre of every case, and the sum of the distances."""
    setup, centres, auditing = shared
    jobs = _jobs(setup, setup.cost, centres, partition, first)
    found = [engine.nearest(job, 1, engine.Runtime(setup.device)) for job in jobs]
    labels = np.concatenate([best.indices[:, 0] for best in found], dtype=np.int32)
    costs = [best.distances[:, 0] for best in found]
    audit = _audit(setup, partition, first, np.concatenate(costs)) if auditing else None
    return Assignment(labels, sum(float(part.sum()) for part in costs), audit)


def distances(shared: tuple[Setup, Series], partition: Data, first: int) -> np.ndarray:
    """From every case of a partition to every centre."""
    setup, centres = shared
    jobs = _jobs(setup, setup.metric, centres, partition, first)
    return np.vstack([engine.matrix(job, engine.Runtime(setup.device)) for job in jobs])

"""The two jobs of SK-meansMR, and the step between them."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import chain
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import ThreadpoolController

from aeon_ene import engine
from aeon_ene.clustering.medoids import k_medoids
from aeon_ene.engine import BadCaseError
from aeon_ene.estimators.cases import Cases, Series, checked, resampled, select
from aeon_ene.measures.catalogue import Metric, resolve

# Sampled cases for each of a partition's centres, so that a small partition is still seen well.
_LEAST_FOR_A_MEAN, _LEAST_FOR_A_MEDOID = 20, 64
_MOST_FOR_MEDOIDS = 1000  # cases on one side of a distance matrix
_STARTS = 10  # of the search for the final centres
_VALUES_AT_ONCE = 1 << 19  # in the second pass, so that a block stays in the cache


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


class Summary(NamedTuple):
    """What the first pass keeps of a partition: centres, and weighted cases that stand for it."""

    centres: Series
    cases: Series
    weights: np.ndarray


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _k_means(X: np.ndarray, weights: Any, k: int, **options: Any) -> KMeans:
    """On one thread: partitions run side by side, and OpenMP's sums depend on the thread count."""
    with _thread_pools().limit(limits=1, user_api="openmp"):
        return KMeans(k, **options).fit(X.reshape(len(X), -1), sample_weight=weights)


@contextmanager
def _numbering(cases: Any) -> Iterator[None]:
    """An error inside the block numbers its case as the whole data does."""
    try:
        yield
    except BadCaseError as error:
        raise error.renumbered(cases[error.case]) from None


def summarise(setup: Setup, partition: Any, first: int) -> Summary:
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
        found = _k_means(sample, None, count, n_init=1, max_iter=setup.max_iter, random_state=seed)
        centres = found.cluster_centers_.reshape(count, *sample.shape[1:])
        return Summary(centres, centres, share * np.bincount(found.labels_, minlength=count))
    medoids = np.arange(0)
    if len(partition) < setup.n_cases:  # the whole of a lone sample is pooled in any case
        matrix = engine.matrix(Cases(sample).job(setup.metric), engine.Runtime(setup.device))
        medoids = k_medoids(matrix, np.ones(size), count, setup.max_iter)
    return Summary(select(sample, medoids), sample, np.full(size, share))


def pool(setup: Setup, summaries: list[Summary], n_jobs: Any) -> Series:
    """k centres among those of all the partitions."""
    centres, cases, weights = (list(chain(*parts)) for parts in zip(*summaries, strict=True))
    k = setup.n_clusters
    if setup.means:
        pooled, starts = np.array(centres), min(_STARTS, len(centres) - k + 1)
        found = _k_means(pooled, np.array(weights), k, n_init=starts, random_state=setup.seed)
        return found.cluster_centers_.reshape(k, *pooled.shape[1:])
    # A medoid is a poor stand-in for its cluster, so sampled cases judge, and are candidates too.
    random, most = np.random.default_rng(setup.seed), max(_MOST_FOR_MEDOIDS, k)
    judges, kept = (random.permutation(len(side))[:most] for side in (cases, centres))
    candidates = Cases(checked([*select(cases, judges), *select(centres, kept)], copy=False))
    matrix = engine.matrix(candidates.job(setup.metric), engine.Runtime(setup.device, n_jobs))
    chosen = k_medoids(matrix[: len(judges)], np.array(weights)[judges], k, 100, _STARTS - 1)
    return select(candidates.X, chosen)


def assign(shared: tuple[Setup, Series], partition: Any, first: int) -> tuple[np.ndarray, float]:
    """Job two: the nearest centre of every case, and the sum of the distances."""
    setup, centres = shared[0], Cases(shared[1])
    metric = resolve("squared", {}) if setup.means else setup.metric
    labels, total = np.empty(len(partition), np.int32), 0.0
    step = max(_VALUES_AT_ONCE // np.size(partition[0]), 256)
    step = step if setup.device == "cpu" else len(labels)
    for start in range(0, len(partition), step):
        with _numbering(range(first + start, first + len(partition))):
            job = centres.job(metric, Cases(partition[start : start + step]))
        found = engine.nearest(job, 1, engine.Runtime(setup.device))
        labels[start : start + step] = found.indices[:, 0]
        total += float(found.distances.sum())
    return labels, total

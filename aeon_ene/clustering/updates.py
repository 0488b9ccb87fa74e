"""The ways in which aeon's k-means gets new centres from its clusters."""

from collections.abc import Mapping
from hashlib import blake2b
from typing import Any

import numpy as np

from aeon_ene import engine
from aeon_ene.alignment import AeonAverager, Average
from aeon_ene.engine import Collection, Runtime

Centres = list[np.ndarray]

_PASSES_IN_AN_AVERAGE = 20  # about how many matrices of its cases a barycentre takes as long as
MOST_KNOWN_VALUES = 1 << 22  # in results that are kept in case they are needed again


def fingerprint(values: np.ndarray) -> bytes:
    return blake2b(values.tobytes(), digest_size=16).digest()


def members_of(labels: np.ndarray, k: int) -> list[np.ndarray]:
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.cumsum(np.bincount(labels, minlength=k))[:-1])


class Update:
    """Maps the labels and the centres that gave them to the next centres."""

    from_labels_alone = False  # whether equal labels always give equal centres

    def __call__(self, labels: np.ndarray, centres: Centres) -> Centres:
        raise NotImplementedError

    def own_distances(self, labels: np.ndarray) -> np.ndarray | None:
        """From each case to the centre just found for its label, if that came with the centres."""
        return None


class Means(Update):
    from_labels_alone = True

    def __init__(self, X: np.ndarray):
        self.X = X

    def __call__(self, labels: np.ndarray, centres: Centres) -> Centres:
        return [self.X[members].mean(axis=0) for members in members_of(labels, len(centres))]


class Barycentres(Update):
    """aeon's update: each cluster is averaged anew, by its `elastic_barycenter_average`.

    Unless that draws random numbers, a cluster that has been seen before is not averaged again.
    `one_metric` says that the averages measure exactly as the assignment does.
    """

    def __init__(
        self,
        cases: Collection,
        keywords: Mapping[str, Any],
        n_jobs: int | None,
        one_metric: bool = False,
    ):
        self.averager, self.runtime = AeonAverager(cases, **keywords), Runtime("cpu", n_jobs)
        self.from_labels_alone = not self.averager.draws_random_numbers
        self.one_metric = one_metric
        self.known: dict[bytes, Average] = {}
        self.latest: list[Average] = []

    def _averages(self, clusters: list[np.ndarray]) -> list[Average]:
        """A task for each cluster if that keeps the threads busy; else they share each average."""
        cases = self.averager.cases
        if not self.from_labels_alone or len(clusters) < engine.thread_count(self.runtime.n_jobs):
            return [self.averager(members, self.runtime) for members in clusters]
        cells = cases.longest**2 * cases.channels
        work = _PASSES_IN_AN_AVERAGE * cells * sum(map(len, clusters))
        return list(engine.map(AeonAverager.__call__, self.averager, clusters, self.runtime, work))

    def _known_or_new(self, clusters: list[np.ndarray]) -> list[Average]:
        cases = self.averager.cases
        size = cases.longest * cases.channels + len(cases) / len(clusters)  # of a typical average
        if len(self.known) * size > MOST_KNOWN_VALUES:
            self.known.clear()
        keys = [fingerprint(members) for members in clusters]
        new = {key: members for key, members in zip(keys, clusters) if key not in self.known}
        self.known.update(zip(new, self._averages(list(new.values())), strict=True))
        return [self.known[key] for key in keys]

    def __call__(self, labels: np.ndarray, centres: Centres) -> Centres:
        average = self._known_or_new if self.from_labels_alone else self._averages
        self.latest = average(members_of(labels, len(centres)))
        return [each.center for each in self.latest]

    def own_distances(self, labels: np.ndarray) -> np.ndarray | None:
        if not self.one_metric:
            return None
        distances, order = np.empty(len(labels)), np.argsort(labels, kind="stable")
        distances[order] = np.concatenate([each.distances for each in self.latest])
        return distances

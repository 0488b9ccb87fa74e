"""Lloyd's algorithm: assign the cases and update the centres, until nothing is gained."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from sklearn.utils import gen_batches

from aeon_ene import engine
from aeon_ene.alignment import NoPathError
from aeon_ene.clustering.updates import MOST_KNOWN_VALUES, Centres, Update, fingerprint, members_of
from aeon_ene.engine import cached_attribute
from aeon_ene.estimators.cases import Cases
from aeon_ene.measures.catalogue import Metric

_LEAST_RELATIVE_GAIN = 1e-4  # of an iteration of `descend`
_MOST_UNSAMPLED = 5000  # cases for each cluster, above which `descend` starts on a sample
_SAMPLING_STEP = 10
_FEW_CENTRES = 6  # with more, the search's lower bounds can save more than a known cutoff does
_VALUES_AT_ONCE = 1 << 22  # a search keeps summaries that are several times its queries in size


class EmptyClusterError(ValueError):
    """No choice of cases as centres gave every cluster a case."""


class Clustering(NamedTuple):
    centres: Centres
    labels: np.ndarray
    inertia: float
    n_iter: int


def last_of(iterations: Iterable[Clustering]) -> Clustering:
    return deque(iterations, maxlen=1).pop()


def nearest_centres(job: engine.Job, runtime: engine.Runtime) -> tuple[np.ndarray, np.ndarray]:
    """The nearest reference of each query, and its distance."""
    cases = job.queries
    step = max(_VALUES_AT_ONCE // (cases.longest * cases.channels), 1)
    jobs: Iterable[engine.Job] = [job]
    if len(cases) > step:
        blocks = (np.arange(rows.start, rows.stop) for rows in gen_batches(len(cases), step))
        jobs = (replace(job, queries=cases.take(block)) for block in blocks)
    found = [engine.nearest(part, 1, runtime) for part in jobs]
    labels = np.concatenate([best.indices[:, 0] for best in found])
    return labels, np.concatenate([best.distances[:, 0] for best in found])


@dataclass(frozen=True)
class Lloyd:
    """What every start of one fit shares. The loops yield the clustering after each iteration."""

    cases: Cases
    metric: Metric
    max_iter: int
    tol: float
    runtime: engine.Runtime
    known: dict[bytes, Clustering] = field(default_factory=dict)  # what follows given labels

    @cached_attribute
    def _aligner(self) -> engine.Aligner:
        return engine.Aligner(self.metric, self.cases.job(self.metric).queries)

    def _challenged(
        self, centres: Centres, labels: np.ndarray, own: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """`nearest_centres`, given the distance from each case to the centre of its label."""
        nearest, least = labels.copy(), own.copy()
        for label, centre in enumerate(centres):
            cases = np.flatnonzero(labels != label)
            limits = least[cases]
            found = self._aligner.distances(centre, cases, self.runtime, limits)
            wins = (found < limits) | ((found == limits) & (label < nearest[cases]))
            nearest[cases[wins]], least[cases[wins]] = label, found[wins]
        return nearest, least

    def _assign(self, centres: Centres, n_iter: int) -> Clustering:
        """While a cluster is empty, the case that is farthest from its centre takes it over."""
        centres = list(centres)
        for _ in range(len(centres) + 1):
            job = Cases(centres).job(self.metric, self.cases)
            labels, distances = nearest_centres(job, self.runtime)
            if np.isinf(distances.max()):
                raise NoPathError
            sizes = np.bincount(labels, minlength=len(centres))
            if sizes.all():
                return Clustering(centres, labels, float(distances.sum()), n_iter)
            centres[sizes.argmin()] = self.cases.X[distances.argmax()]
        raise EmptyClusterError

    def _updated(self, current: Clustering, update: Update) -> Clustering:
        centres, n_iter = update(current.labels, current.centres), current.n_iter + 1
        own = update.own_distances(current.labels)
        if own is not None and len(centres) <= _FEW_CENTRES and self.runtime.device == "cpu":
            labels, distances = self._challenged(centres, current.labels, own)
            if np.bincount(labels, minlength=len(centres)).all():
                return Clustering(centres, labels, float(distances.sum()), n_iter)
        return self._assign(centres, n_iter)

    def _following(self, current: Clustering, update: Update) -> Clustering:
        """The next iteration. If it depends on the labels alone, it may be known already.

        Starts often run into each other's tracks. And elastic averages need not lower the inertia,
        so labels can go round in a cycle until `max_iter`.
        """
        n_iter, key = current.n_iter + 1, fingerprint(current.labels)
        if key in self.known:
            return self.known[key]._replace(n_iter=n_iter)
        following = self._updated(current, update)
        size = len(following.labels) + sum(centre.size for centre in following.centres)
        if len(self.known) * size > MOST_KNOWN_VALUES:
            self.known.clear()
        if update.from_labels_alone:
            self.known[key] = following
        return following

    def iterate(self, centres: Centres, update: Update) -> Iterator[Clustering]:
        """aeon's loop, which ends when the inertia changes by less than `tol` either way."""
        current = self._assign(centres, 1)
        yield current
        while current.n_iter < self.max_iter:
            previous, current = current, self._following(current, update)
            yield current
            if abs(previous.inertia - current.inertia) < self.tol:
                return

    def iterate_then_descend(
        self, centres: Centres, update: Update, most: int
    ) -> Iterator[Clustering]:
        """aeon's loop, and `descend` from there if that has not ended after `most` iterations."""
        for current in self.iterate(centres, update):
            yield current
            if most < current.n_iter < self.max_iter:
                done = current.n_iter - 1  # the first of `descend` assigns to the same centres
                rest = replace(self, max_iter=self.max_iter - done).descend(current.centres)
                for later in islice(rest, 1, None):
                    yield later._replace(n_iter=done + later.n_iter)
                return

    def _stepped(self, current: Clustering) -> Centres:
        """Each centre after one step of Petitjean's method."""
        clusters = members_of(current.labels, len(current.centres))
        return [
            self._aligner.mean(centre, members, np.ones(len(members)), self.runtime)[1]
            for members, centre in zip(clusters, current.centres, strict=True)
        ]

    def _from_a_sample(self, current: Clustering) -> Centres:
        """The centres that a share of each cluster descends to, which saves most iterations."""
        clusters = members_of(current.labels, len(current.centres))
        sample = np.concatenate([members[::_SAMPLING_STEP] for members in clusters])
        smaller = replace(self, cases=self.cases.subset(np.sort(sample)))
        return last_of(smaller.descend(current.centres)).centres

    def descend(self, centres: Centres) -> Iterator[Clustering]:
        """Step until the inertia falls by little. An iteration that raises it is not taken."""
        current = self._assign(centres, 1)
        yield current
        if self.max_iter > 1 and len(self.cases) > _MOST_UNSAMPLED * len(centres):
            sampled = self._assign(self._from_a_sample(current), 2)
            current = min(current, sampled, key=lambda clustering: clustering.inertia)
            yield current
        while current.n_iter < self.max_iter:
            previous, current = current, self._assign(self._stepped(current), current.n_iter + 1)
            gain = previous.inertia - current.inertia
            if gain >= 0:
                yield current
            if gain <= max(self.tol, _LEAST_RELATIVE_GAIN * previous.inertia):
                return

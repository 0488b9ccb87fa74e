"""The iterations of aeon's KASBA, with its cases laid out once for all of them."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from aeon.clustering import KASBA
from aeon.clustering.averaging import VALID_BA_DISTANCE_METHODS

from aeon_ene import engine
from aeon_ene.alignment import AeonAverager, Average
from aeon_ene.engine import Aligner, Job, Runtime, collect
from aeon_ene.plugin.acceleration.common import REFUSALS, is_aeons, job_for, with_aeons_rounding

Outcome = tuple[np.ndarray, np.ndarray, float, int]  # labels, centres, inertia and iterations

_MOST_EPOCHS = 50  # of an average


def _averager(model: KASBA, job: Job) -> AeonAverager | None:
    """None unless the model is aeon's own and quiet, with settings that the engine takes."""
    if not is_aeons(model) or model.verbose or model.distance not in VALID_BA_DISTANCE_METHODS:
        return None
    with suppress(*REFUSALS):
        return AeonAverager(
            job.queries,
            distance=model.distance,
            method="kasba",
            max_iters=_MOST_EPOCHS,
            tol=model.tol,
            random_state=model._random_state,
            ba_subset_size=model.ba_subset_size,
            initial_step_size=model.initial_step_size,
            decay_rate=model.decay_rate,
            **model._distance_params,
        )
    return None


def _move_centers(
    averager: AeonAverager, centers: np.ndarray, distances: np.ndarray, labels: np.ndarray
) -> None:
    """Average each cluster from its centre on, and update `centers` and `distances`."""
    for label, center in enumerate(centers):
        members = np.flatnonzero(labels == label)
        own = distances[members]
        moved = averager(members, Runtime(), Average(center, own, own.sum()))
        centers[label], distances[members] = moved.center, moved.distances


def _assign(
    judge: Aligner, centers: np.ndarray, distances: np.ndarray, labels: np.ndarray, first: bool
) -> None:
    """Update `labels` and `distances`, trying each centre on all its candidates at once.

    It skips the pairs that aeon skips by the triangle inequality, which need not hold, so the
    nearest centre would be a different answer.
    """
    apart = np.triu(engine.matrix(Job(judge.metric, collect(centers, "the centres")), Runtime()), 1)
    bounds = (apart + apart.T) / 2
    if not first:
        np.fill_diagonal(bounds, np.inf)
    for label, center in enumerate(centers):
        cases = np.flatnonzero(distances >= bounds[label][labels])
        limits = distances[cases]
        found = judge.distances(center, cases, Runtime(), limits)
        nearer = found < limits
        labels[cases[nearer]], distances[cases[nearer]] = label, found[nearer]


def iterate(
    stock: Callable[..., Outcome],
    model: KASBA,
    X: np.ndarray,
    centers: np.ndarray,
    distances: np.ndarray,
    labels: np.ndarray,
) -> Outcome:
    """Until the labels stay. As in aeon, the last two iterations' greater inertia is kept."""
    job = job_for(model.distance, model._distance_params, X)
    averager = job and _averager(model, job)
    if not job or not averager or model.max_iter < 1:
        return stock(model, X, centers, distances, labels)
    judge = Aligner(with_aeons_rounding(job, X).metric, job.queries)
    kept: tuple[np.ndarray, np.ndarray, float] | None = None
    for n_iter in range(1, model.max_iter + 1):
        if X.dtype == np.float64 and np.bincount(labels, minlength=len(centers)).all():
            _move_centers(averager, centers, distances, labels)
        else:
            model._recalculate_centroids(X, centers, labels, distances)
        _assign(judge, centers, distances, labels, n_iter == 1)
        inertia = np.sum(distances**2)
        if not np.bincount(labels, minlength=len(centers)).all():
            labels, centers, distances = model._handle_empty_cluster(X, centers, distances, labels)
        if kept and np.array_equal(kept[0], labels):
            return (*kept, n_iter) if inertia < kept[2] else (labels, centers, inertia, n_iter)
        kept = labels.copy(), centers.copy(), inertia
    return labels, centers, inertia, model.max_iter

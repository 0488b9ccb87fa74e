"""One ridge on the similarity to each reference case, added up over any members."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from aeon_ene import engine
from aeon_ene.engine import Runtime, require_memory
from aeon_ene.estimators.cases import Series, median_length, select
from aeon_ene.measures.checks import integer
from aeon_ene.similarity.blend import Blend, Merits, Trials, fit_blend
from aeon_ene.similarity.calibration import Calibration, calibrate, shrinkage, usual_isolation
from aeon_ene.similarity.quietness import Floor
from aeon_ene.similarity.ridge import Ridge, tune
from aeon_ene.similarity.supervision import Supervision

# Each member's squared distances from some series to the references, or for None among them.
Distances = Callable[[Series | None, Runtime], Iterable[np.ndarray]]
Shared = TypeVar("Shared")
Result = TypeVar("Result")

_QUERIES_AT_ONCE, _SAMPLES_AT_ONCE = 120, 1 << 20
_SAMPLES_INLINE = 1 << 14  # a lone query up to this size is not worth a task of its own


class Stack(NamedTuple):
    """A fitted stack, but for its members."""

    references: np.ndarray  # indices in the training data
    labels: np.ndarray  # the class of each reference
    blend: Blend
    coefficients: np.ndarray  # (outputs, references)
    intercepts: np.ndarray
    penalty: float
    isolation: np.ndarray | None  # of the training cases, in order of size
    calibration: Calibration | None  # None in a regressor
    floor: Floor | None


class Fitted(NamedTuple):
    stack: Stack
    merits: Merits
    left_out: np.ndarray | None  # each case's probabilities or value, if they were asked for


def check_references(max_references: int | None, cases: int, members: int) -> None:
    most = cases if max_references is None else integer("max_references", max_references, 2)
    count = min(most, cases)
    size = 8 * count * count * (members + 8) + 4 * count * cases
    what = f"stacking {cases:,} cases on {count:,} references"
    require_memory(size, what, "lower max_references")


def in_batches(
    task: Callable[[Shared, Series, Runtime], Result],
    shared: Shared,
    X: Series,
    references: int,
    runtime: Runtime,
    cases: np.ndarray | None = None,
) -> Iterator[Result]:
    """Yield ``task(shared, batch, runtime)`` for batches of X, or of its `cases`, in order."""
    cases = np.arange(len(X)) if cases is None else cases
    size = len(X[0]) * median_length(X)
    parts = engine.batches(len(cases), min(_QUERIES_AT_ONCE, _SAMPLES_AT_ONCE // size), runtime)
    batches = (select(X, cases[part]) for part in parts)
    # In DTW cells: the views, and a distance between views or between whole series.
    work = len(cases) * (6000 * size + max(2000, size * median_length(X)) * references)
    return engine.map(task, shared, batches, runtime, work, len(parts))


def _blended(
    shared: tuple[Blend, Distances], X: Series, runtime: Runtime
) -> tuple[np.ndarray, np.ndarray]:
    blend, distances = shared
    return blend(distances(X, runtime))


def _isolation(remoteness: np.ndarray, groups: np.ndarray, of_references: np.ndarray) -> np.ndarray:
    """How remote the nearest reference of another group is."""
    return remoteness.min(axis=1, initial=np.inf, where=groups[:, None] != of_references)


def fit_stack(
    distances: Distances,
    X: Series,
    known: Supervision,
    references: np.ndarray,
    trials: Trials,
    runtime: Runtime,
    estimate: bool,
) -> Fitted:
    """Fit to all of X. The members hold its cases `references`."""
    matrices, groups = list(distances(None, runtime)), known.groups[references]
    blend, merits = fit_blend(matrices, known.take(references), trials)
    many = len(X) > 4 * len(references)
    similarities = np.empty((len(X), len(references)), np.float32 if many else np.float64)
    isolation = np.empty(len(X))
    similarities[references], remoteness = blend(matrices)
    isolation[references] = _isolation(remoteness, groups, groups)
    del matrices, remoteness
    others = np.delete(np.arange(len(X)), references)
    for rows, remote in in_batches(_blended, (blend, distances), X, len(groups), runtime, others):
        cases, others = np.split(others, [len(rows)])
        similarities[cases] = rows
        isolation[cases] = _isolation(remote, known.groups[cases], groups)
    if (floor := Floor.of(X, known, usual_isolation(known, isolation))) is not None:
        isolation = floor(X, isolation)

    ridge = Ridge(similarities, references, known)
    tuned, outputs = tune(ridge), known.targets.shape[1]
    calibration = calibrate(tuned, known, isolation) if outputs > 1 else None
    factor = 1.0 if calibration else shrinkage(tuned)
    stack = Stack(
        references,
        known.strata[references],
        blend,
        factor * ridge.coefficients(tuned.penalty),
        np.zeros(outputs),
        tuned.penalty,
        np.sort(isolation[known.weights > 0]),
        calibration,
        floor,
    )
    if not estimate:
        return Fitted(stack, merits, None)
    (scores,) = ridge.left_out(np.arange(len(X)), np.array([tuned.penalty]))
    return Fitted(stack, merits, calibration(scores, isolation) if calibration else factor * scores)


def scores_of(stack: Stack, similarities: np.ndarray) -> np.ndarray:
    # Unlike a matrix product, this rounds the same whatever else is in the batch.
    return np.einsum("qr,or->qo", similarities, stack.coefficients) + stack.intercepts


def isolation_of(stack: Stack, X: Series, remoteness: np.ndarray) -> np.ndarray:
    """How remote each query's nearest reference is; more if the query is unusually quiet."""
    nearest = remoteness.min(axis=1)
    return nearest if stack.floor is None else stack.floor(X, nearest)


def _score_batch(
    shared: tuple[Stack, Distances], X: Series, runtime: Runtime
) -> tuple[np.ndarray, np.ndarray]:
    stack, distances = shared
    similarities, remoteness = stack.blend(distances(X, runtime))
    return scores_of(stack, similarities), isolation_of(stack, X, remoteness)


def evaluate(
    stack: Stack, distances: Distances, X: Series, runtime: Runtime
) -> tuple[np.ndarray, np.ndarray]:
    """The scores of each query, and its isolation."""
    if len(X) == 1 and X[0].size <= _SAMPLES_INLINE:
        return _score_batch((stack, distances), X, runtime)
    parts = in_batches(_score_batch, (stack, distances), X, len(stack.references), runtime)
    scores, isolation = map(np.concatenate, zip(*parts, strict=True))
    return scores, isolation


def probabilities(stack: Stack, distances: Distances, X: Series, runtime: Runtime) -> np.ndarray:
    assert stack.calibration
    return stack.calibration(*evaluate(stack, distances, X, runtime))


def novelty(stack: Stack, distances: Distances, X: Series, runtime: Runtime) -> np.ndarray:
    """The share of the training cases that are less isolated than each query."""
    usual = stack.isolation
    if usual is None:  # a model of format 1 did not keep it
        remoteness = stack.blend(distances(None, runtime))[1]
        usual = np.sort(_isolation(remoteness, stack.references, stack.references))
    return np.searchsorted(usual, evaluate(stack, distances, X, runtime)[1]) / len(usual)

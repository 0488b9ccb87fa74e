"""Trace a stack's prediction to members, to training cases, and to parts of the query."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from aeon_ene.engine import Runtime
from aeon_ene.estimators.cases import Series, resampled, select
from aeon_ene.measures.checks import integer
from aeon_ene.similarity.ridge import spectrum
from aeon_ene.similarity.stacking import (
    Distances,
    Stack,
    evaluate,
    in_batches,
    isolation_of,
    scores_of,
)
from aeon_ene.similarity.views import even_starts

_RIVALS = 6  # the cases of other classes that lend their samples to a query


def _nearest(distances: Distances, X: Series, runtime: Runtime) -> tuple[np.ndarray, np.ndarray]:
    found = [(squares.argmin(axis=1), squares.min(axis=1)) for squares in distances(X, runtime)]
    indices, squares = map(np.column_stack, zip(*found, strict=True))
    return indices, np.sqrt(squares, dtype=float)


def nearest_references(
    stack: Stack, distances: Distances, X: Series, runtime: Runtime
) -> tuple[np.ndarray, np.ndarray]:
    """For each query and member, the nearest of the references and the distance to it."""
    parts = in_batches(_nearest, distances, X, len(stack.references), runtime)
    indices, found = map(np.concatenate, zip(*parts, strict=True))
    return indices, found


def _predicted(
    stack: Stack, X: Series, similarities: np.ndarray, remoteness: np.ndarray
) -> np.ndarray:
    assert stack.calibration
    isolation = isolation_of(stack, X, remoteness)
    return stack.calibration(scores_of(stack, similarities), isolation).argmax(axis=1)


def _most_influential(
    shared: tuple[Stack, Distances, np.ndarray, np.ndarray, int], X: Series, runtime: Runtime
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    stack, distances, inverse, targets, count = shared
    similarities, remoteness = stack.blend(distances(X, runtime))
    predicted = _predicted(stack, X, similarities, remoteness)
    added = similarities @ inverse * targets[predicted]
    top = np.argsort(-added, axis=1, kind="stable")[:, :count]
    return predicted, top, np.take_along_axis(added, top, axis=1)


def influences(
    stack: Stack,
    distances: Distances,
    X: Series,
    classes: np.ndarray,
    n_cases: int,
    runtime: Runtime,
) -> pd.DataFrame:
    """The references whose labels add most to the score of each query's predicted class.

    Kernel ridge scores a query by a weighted sum of the references' targets, with the weights
    k (K + penalty)⁻¹ for the query's similarities k. Unlike the terms k × coefficient, they are
    large only near the query. Where other cases or weights shaped the fit, the targets are those
    that would give the same coefficients.
    """
    count = min(integer("n_cases", n_cases), len(stack.references))
    values, vectors = spectrum(stack.blend(distances(None, runtime))[0])
    values = values + stack.penalty
    inverse, targets = (
        vectors / values @ vectors.T,
        stack.coefficients @ vectors * values @ vectors.T,
    )
    targets -= targets.min(axis=0)  # so a reference counts only for its own class
    shared = stack, distances, inverse, targets, count
    parts = in_batches(_most_influential, shared, X, len(inverse), runtime)
    predicted, top, added = map(np.concatenate, zip(*parts, strict=True))
    columns = {
        "query": np.arange(len(X)).repeat(count),
        "prediction": classes[predicted].repeat(count),
        "case": stack.references[top].ravel(),
        "label": classes[stack.labels[top]].ravel(),
        "contribution": added.ravel(),
    }
    return pd.DataFrame(columns)


def _fades(length: int, starts: Sequence[int]) -> np.ndarray:
    """For each span, 1 inside it, falling to 0 over half its width on either side."""
    time, edges = np.arange(length), np.append(starts, length)[:, None]
    outside = np.maximum(edges[:-1] - time, time - edges[1:] + 1).clip(0)
    return (1 - outside / (np.diff(edges, axis=0) / 2 + 1)).clip(0)


def importance(
    stack: Stack,
    distances: Distances,
    references: Series,
    query: np.ndarray,
    n_spans: int,
    runtime: Runtime,
) -> pd.DataFrame:
    """How far the predicted class's lead falls when a span comes from a case of another class."""
    assert stack.calibration
    similarities, remoteness = stack.blend(distances(query[None], runtime))
    (predicted,) = _predicted(stack, query[None], similarities, remoteness)
    channels, length = query.shape
    order = np.argsort(-similarities[0], kind="stable")
    rivals = order[stack.labels[order] != predicted][:_RIVALS]
    changes = resampled(select(references, rivals), length) - query
    starts = even_starts(length, integer("n_spans", n_spans))
    fades, own = _fades(length, starts.tolist()), scores_of(stack, similarities)[0]
    losses = np.empty((channels, len(starts)))
    for channel in range(channels):
        altered = np.tile(query, (len(starts), len(rivals), 1, 1))
        altered[:, :, channel] += fades[:, None] * changes[:, channel]
        scores = evaluate(stack, distances, altered.reshape(-1, *query.shape), runtime)[0]
        falls = (own - scores).reshape(len(starts), len(rivals), -1)
        leads = falls[..., predicted] - falls[:, np.arange(len(rivals)), stack.labels[rivals]]
        losses[channel] = stack.calibration.sharpness * leads.mean(axis=1)
    columns = {
        "channel": np.arange(channels).repeat(len(starts)),
        "start": np.tile(starts, channels),
        "stop": np.tile(np.append(starts[1:], length), channels),
        "importance": losses.ravel(),
    }
    return pd.DataFrame(columns)

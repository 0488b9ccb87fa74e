"""The shapelet classifier of one channel, which is one source of evidence."""

from typing import NamedTuple

import numpy as np

from aeon_ene.classification.shapelet_evidence.candidates import (
    Candidates,
    every_subsequence,
    sampled,
)
from aeon_ene.classification.shapelet_evidence.forest import grow_forest
from aeon_ene.classification.shapelet_evidence.trees import Trees, count_votes, grow_list
from aeon_ene.engine import Collection, Patterns, Runtime, best_matches, collect
from aeon_ene.estimators.cases import Series


class Setup(NamedTuple):
    """What the fits of all channels share."""

    y: np.ndarray
    groups: np.ndarray  # copies share a number
    longest: int
    as_list: bool
    n_shapelets: int | None
    n_estimators: int


class Channel(NamedTuple):
    number: int
    series: Collection
    unit: float
    seed: int


class Source(NamedTuple):
    """Feature k is the distance of shapelet k or, past the last shapelet, the position of one."""

    origins: Candidates
    shapelets: Patterns
    unit: float  # of the channel's values, so that squares of them fit in float32
    trees: Trees
    accuracy: float
    class_order: np.ndarray | None  # of a decision list


def channel_of(X: Series, channel: int, unit: float) -> Collection:
    part = [x[channel] / unit for x in X] if isinstance(X, list) else X[:, channel] / unit
    return collect(part, "X")


def features_of(shapelets: Patterns, series: Collection, runtime: Runtime) -> np.ndarray:
    matches = np.minimum(best_matches(shapelets, series, runtime), 1e30)
    return np.hstack(matches, dtype=np.float32)


def _candidates(setup: Setup, series: Collection, random: np.random.RandomState) -> Candidates:
    if setup.n_shapelets is None:
        return every_subsequence(series.lengths, setup.longest)
    sampling = setup.longest, setup.n_shapelets, not setup.as_list
    return sampled(series.lengths, setup.y, *sampling, random)


def fit_source(setup: Setup, channel: Channel, runtime: Runtime) -> Source:
    series, y, random = channel.series, setup.y, np.random.RandomState(channel.seed)
    candidates = _candidates(setup, series, random)
    features = features_of(candidates.cut(series), series, runtime)
    count, order = len(candidates.case), None
    if setup.as_list:
        trees, order = grow_list(features[:, :count], y, y[candidates.case])
        accuracy = float((count_votes(trees, features, len(order)).argmax(axis=1) == y).mean())
    else:
        trees, accuracy = grow_forest(
            features, y, setup.groups, setup.n_estimators, random, runtime.halt
        )
    # Keep the shapelets that some node tests, and at least one.
    tests = trees.feature >= 0
    used = np.unique(trees.feature[tests] % count) if tests.any() else np.zeros(1, int)
    kind, shapelet = np.divmod(trees.feature[tests], count)
    trees.feature[tests] = kind * len(used) + np.searchsorted(used, shapelet)
    kept = candidates.select(used)
    return Source(kept, kept.cut(series), channel.unit, trees, accuracy, order)

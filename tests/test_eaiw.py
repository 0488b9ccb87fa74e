"""EAIW against a literal version of its paper."""

import numpy as np
import pytest

from aeon_ene import EAIWClassifier
from aeon_ene.engine import Runtime, collect, interval_hits
from aeon_ene.engine.schedule import workers

import naive


def literal_hits(X, y, a, b):
    gaps = ((X[:, None, :, a : b + 1] - X[None, :, :, a : b + 1]) ** 2).sum(axis=(2, 3))
    return (y[naive.neighbours(gaps, 1, leave_out=True)[1][:, 0]] == y).sum()


def literal(X, y, queries, tested):
    X, queries = naive.z_normalised(X), naive.z_normalised(queries)
    length, intervals, weights = X.shape[2], [], []
    votes = np.zeros((len(queries), y.max() + 1))
    for a in range(length - 1):
        hits = [literal_hits(X[tested], y[tested], a, b) for b in range(a + 1, length)]
        b = a + 1 + np.argmax(hits)
        intervals.append((a, b))
        weights.append(max(hits) / len(tested))
        nearest = naive.pairwise(queries[:, :, a : b + 1], X[:, :, a : b + 1], "dtw").argmin(axis=1)
        votes[np.arange(len(queries)), y[nearest]] += weights[-1]
    return intervals, weights, votes / votes.sum(axis=1, keepdims=True)


@pytest.mark.parametrize(
    ("length", "channels", "n_jobs"), [(2, 2, 1), (7, 1, 1), (16, 3, 1), (35, 1, 2)]
)
def test_both_stages(length, channels, n_jobs, monkeypatch):
    monkeypatch.setattr(workers, "SMALL_JOB", 0)
    X, queries = naive.walks(0, 21, length + 1, channels), naive.walks(1, 5, length + 1, channels)
    X[4] = X[9] = X[2]  # copies, and ties between classes
    y = np.arange(21) % 3
    model = EAIWClassifier(n_jobs=n_jobs).fit(X, y)
    intervals, weights, probabilities = literal(X, y, queries, np.delete(range(21), [4, 9]))
    np.testing.assert_array_equal(model.intervals_, intervals)
    np.testing.assert_allclose(model.weights_, weights)
    np.testing.assert_allclose(model.predict_proba(queries), probabilities)


OUTLIERS = {
    "a value": np.s_[3, 0, 5],
    "the first value": np.s_[0, 0, 0],
    "a case": np.s_[7],
    "most cases": np.s_[5:],
    "a time": np.s_[:, :, 9],
    "every third time": np.s_[:, :, ::3],
}


@pytest.mark.parametrize("size", [1e3, 1e6, 1e9, 1e30, 1e99])
@pytest.mark.parametrize("where", OUTLIERS)
@pytest.mark.parametrize("channels", [1, 2])
def test_outliers_of_any_size_leave_every_interval_its_score(channels, where, size):
    X, y = naive.walks(2, 21, 19, channels), np.arange(21) % 3
    X[4], X[1, :, :8] = X[2], X[6, :, :8]  # neighbours at zero, on all intervals and on some
    X[OUTLIERS[where]] *= size
    X[11, 0, 14] += 1e5
    expected = np.zeros((19, 19), int)
    for a, b in zip(*np.triu_indices(19, 1)):
        expected[a, b] = literal_hits(X, y, a, b)
    np.testing.assert_array_equal(interval_hits(collect(X, "X"), y, Runtime()), expected)


@pytest.mark.parametrize("normalise", ["auto", False])
def test_one_wild_value_costs_the_weights_at_most_its_case(normalise):
    y = np.arange(20) % 2
    X = naive.z_normalised(naive.walks(0, 20, 12)) + 9 * y[:, None, None]
    X[3, 0, 5] = 1e9
    assert EAIWClassifier(normalise=normalise).fit(X, y).weights_.min() >= 0.95


@pytest.mark.parametrize("scale", [1e-20, 1e20])
def test_a_level_that_tells_the_classes_apart_is_kept(scale):
    y = np.arange(20) % 2
    X = (naive.z_normalised(naive.walks(0, 20, 12)) + 1e6 + 9 * y[:, None, None]) * scale
    for normalise in "auto", False:
        model = EAIWClassifier(normalise=normalise, power=4).fit(X, y)
        assert not model.normalised_ and (model.weights_ == 1).all() and model.score(X, y) == 1
    assert EAIWClassifier(normalise=True).fit(X, y).weights_.min() < 1


def test_a_level_that_is_noise_is_removed():
    X, y = naive.two_classes(0, 20, 30)
    model = EAIWClassifier().fit(X + 50 * naive.walks(1, 20, 1), y)
    assert model.normalised_ and model.weights_.max() == 1


def test_the_best_intervals_cover_the_part_that_differs():
    X, y = np.random.default_rng(0).normal(size=(40, 1, 60)), np.arange(40) % 2
    X[:, 0, 40:46] += np.outer(2 * y - 1, [3, -3] * 3)
    model = EAIWClassifier().fit(X, y)
    first, last = model.intervals_[model.weights_ == 1].T
    assert len(first) > 20 and (first <= 45).all() and (last >= 40).all()


def test_series_of_one_sample_are_refused():
    with pytest.raises(ValueError, match="an interval needs 2 samples"):
        EAIWClassifier().fit(np.ones((4, 1, 1)), np.arange(4) % 2)

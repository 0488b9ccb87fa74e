"""The silhouette against scikit-learn's on the whole matrix."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from aeon_ene.clustering import silhouette_samples, silhouette_score
from aeon_ene.distances import pairwise_distance

import naive

labels = np.array(["a", "b", "c"] * 25 + ["alone"])


def expected(X, method, **params):
    matrix = pairwise_distance(X, method=method, **params)
    return metrics.silhouette_samples(matrix, labels, metric="precomputed")


@pytest.mark.parametrize(
    ("length", "method", "params"),
    [
        (12, "euclidean", {}),
        (12, "dtw", {"max_shift": 2}),
        (12, "msm", {"itakura_max_slope": 0.3}),  # which is not symmetric
        ((5, 15), "dtw", {}),
    ],
)
def test_scikit_learns_values(length, method, params):
    X = naive.walks(0, len(labels), length)
    values = expected(X, method, **params)
    np.testing.assert_allclose(silhouette_samples(X, labels, method=method, **params), values)
    assert silhouette_score(X, labels, method=method, **params) == pytest.approx(values.mean())
    sampled = silhouette_score(X, labels, method=method, sample_size=40, random_state=3, **params)
    assert sampled == pytest.approx(values[np.random.RandomState(3).permutation(76)[:40]].mean())


def test_the_matrix_is_never_held():
    X, clusters = naive.walks(0, 6000, 4), np.arange(6000) % 5
    silhouette_score(X[:99], clusters[:99], method="euclidean")
    tracemalloc.start()
    silhouette_score(X, clusters, method="euclidean")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(X) ** 2 / 4


@pytest.mark.filterwarnings("error")
def test_identical_series_score_zero():
    assert silhouette_score(np.ones((6, 9)), np.arange(6) % 2, method="dtw") == 0


@pytest.mark.parametrize(
    ("clusters", "message"),
    [
        ([0] * 4, "labels has 1"),
        (range(4), "labels has 4"),
        ([0, 1], r"shape \(4,\), got \(2,\)"),
        ([0, 1, None, 1], "missing for case 2"),
    ],
)
def test_bad_labels(clusters, message):
    with pytest.raises(ValueError, match=message):
        silhouette_score(np.eye(4), list(clusters), method="dtw")


def test_labels_indexed_by_the_cases_of_a_panel():
    X, labels = np.random.default_rng(0).normal(size=(6, 1, 8)), [0, 0, 0, 1, 1, 2]
    index = pd.MultiIndex.from_product([list("abcdef"), range(8)])
    panel, shuffled = pd.DataFrame({"x": X.ravel()}, index), pd.Series(labels, list("abcdef"))[::-1]
    expected = silhouette_score(X, labels, method="euclidean")
    assert silhouette_score(panel, shuffled, method="euclidean") == expected

"""The KNN estimators against aeon's."""

import numpy as np
import pytest
from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier
from aeon.regression.distance_based import KNeighborsTimeSeriesRegressor

from aeon_ene import FastKNeighborsClassifier, FastKNeighborsRegressor

import naive

X, queries = naive.walks(0, 30, 20), naive.walks(1, 12, 20)
labels = np.array(list("abc") * 10)


def chebyshev(x, y):
    return np.abs(x - y).max()


@pytest.mark.parametrize(
    "params",
    [
        {"distance": "dtw", "distance_params": {"window": 0.2}},
        {"distance": "dtw", "n_neighbors": 4, "weights": "distance"},
        {"distance": "manhattan", "n_neighbors": 3},
        {"distance": chebyshev, "n_neighbors": 30, "weights": "distance"},
    ],
)
def test_answers_are_aeons(params):
    ours = FastKNeighborsClassifier(**params).fit(X, labels)
    theirs = KNeighborsTimeSeriesClassifier(**params).fit(X, labels)
    assert isinstance(ours, KNeighborsTimeSeriesClassifier)
    np.testing.assert_allclose(ours.predict_proba(queries), theirs.predict_proba(queries))
    for data in queries, None:
        np.testing.assert_allclose(ours.kneighbors(data, 3), theirs.kneighbors(data, 3))
    targets = np.arange(30.0) ** 2
    np.testing.assert_allclose(
        FastKNeighborsRegressor(**params).fit(X, targets).predict(queries),
        KNeighborsTimeSeriesRegressor(**params).fit(X, targets).predict(queries),
    )


def test_weights_from_a_function():
    params = {"n_neighbors": 5, "weights": lambda d: np.exp(-d / d.max())}
    np.testing.assert_allclose(
        FastKNeighborsClassifier(**params).fit(X, labels).predict_proba(queries),
        KNeighborsTimeSeriesClassifier(**params).fit(X, labels).predict_proba(queries),
    )


@pytest.mark.parametrize("distance", ["dtw", "manhattan"])
def test_the_lowest_index_wins_a_tie(distance):
    knn = FastKNeighborsClassifier(distance).fit(np.zeros((40, 1, 9)), np.arange(40) % 4)
    assert knn.kneighbors(np.ones((1, 1, 9)), 3, False).tolist() == [[0, 1, 2]]


def test_fit_predict_leaves_one_out():
    nearest = naive.neighbours(naive.pairwise(X, X, "dtw"), 1, leave_out=True)[1][:, 0]
    np.testing.assert_array_equal(
        FastKNeighborsClassifier().fit_predict(X, labels), labels[nearest]
    )
    np.testing.assert_array_equal(
        FastKNeighborsRegressor().fit_predict(X, np.arange(30.0)), nearest
    )


def stretched(series, length):
    old = np.arange(series.shape[1])
    return np.interp(np.linspace(0, old[-1], length), old, series[0])[None]


@pytest.mark.parametrize("method", ["cid", "ddtw"])
def test_unequal_lengths_are_resampled_where_the_measure_needs_it(method):
    ragged = [*naive.walks(2, 9, (5, 30)), np.array([[1.0, 2.0]]), np.array([[3.0]])]
    median = int(np.median([case.shape[1] for case in ragged]))
    seen = [stretched(x, median if method == "cid" else max(x.shape[1], 3)) for x in ragged]
    found = FastKNeighborsClassifier(method).fit(ragged, np.arange(11) % 2).kneighbors(ragged, 3)
    expected = naive.neighbours(naive.pairwise(seen, seen, method), 3)
    np.testing.assert_allclose(found[0], expected[0], rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"distance": "nope"}, "distance must be a function or one of"),
        ({"distance_params": {"window": 2}}, "window must be"),
        ({"distance_params": {"c": 2}}, "no parameter 'c'"),
        ({"n_neighbors": 31}, "n_neighbors is 31, but X has 30 cases"),
    ],
)
def test_bad_parameters_fail_in_fit(params, message):
    with pytest.raises((TypeError, ValueError), match=message):
        FastKNeighborsClassifier(**params).fit(X, labels)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"distance": lambda x, y: x - y}, r"one real number, got an array of shape \(1, 20\)"),
        ({"distance": lambda x, y: None}, "one real number, got None"),
        ({"distance": lambda x, y: np.nan}, "the distance function returned NaN"),
        ({"distance": lambda x, y: -1, "weights": "distance"}, "distances of at least 0"),
        ({"weights": lambda d: 1.0}, "a number for each of the 3 distances"),
        ({"weights": lambda d: d[:2]}, "a number for each of the 3 distances"),
        ({"weights": lambda d: -d}, "numbers of at least 0"),
        ({"weights": lambda d: 0 * d}, "not all 0"),
        ({"weights": lambda d: np.nan * d}, r"it gave \[nan nan nan\]"),
    ],
)
def test_what_a_users_function_returns_is_checked(params, message):
    with pytest.raises((TypeError, ValueError), match=message):
        FastKNeighborsClassifier(n_neighbors=3, **params).fit(X, labels).predict(queries)


@pytest.mark.filterwarnings("ignore:divide by zero")
def test_an_infinite_weight_decides_alone():
    knn = FastKNeighborsClassifier(n_neighbors=5, weights=lambda d: 1 / d).fit(X, labels)
    np.testing.assert_array_equal(knn.predict_proba(X[:3]), np.eye(3))

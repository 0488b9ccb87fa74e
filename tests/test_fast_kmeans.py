"""FastKMeans against aeon's k-means, and against a literal Lloyd's loop where aeon has none."""

import tracemalloc

import numpy as np
import pytest
from aeon.clustering import TimeSeriesKMeans, _k_means
from sklearn.metrics import adjusted_rand_score

from aeon_ene import FastKMeans
from aeon_ene.alignment import AeonAverager, aeon_average, barycenter
from aeon_ene.clustering import fast_kmeans, lloyd
from aeon_ene.distances import pairwise_distance
from aeon_ene.engine import Runtime, collect
from aeon_ene.engine.schedule import workers

import naive

X = naive.walks(0, 30, 14)


@pytest.fixture
def stock(monkeypatch):
    """aeon's own loop and seeding, on our averages, which have their own tests against aeon's.

    Compiling aeon's would take a minute.
    """

    def average(X, n_jobs, **keywords):
        return aeon_average(collect(X, "X"), Runtime(), **keywords).center

    def matrix(X, y, method, n_jobs, **params):
        return pairwise_distance(X, y, method=method, **params)

    monkeypatch.setattr(_k_means, "elastic_barycenter_average", average)
    monkeypatch.setattr(_k_means, "pairwise_distance", matrix)
    monkeypatch.setattr("aeon.clustering._cluster_initialisation.pairwise_distance", matrix)
    return TimeSeriesKMeans


def assert_same(ours, theirs):
    np.testing.assert_array_equal(ours.labels_, theirs.labels_)
    np.testing.assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-12)
    assert (ours.inertia_, ours.n_iter_) == (pytest.approx(theirs.inertia_), theirs.n_iter_)


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"distance": "dtw", "init": "kmeans++"},
        {"distance": "dtw", "init": "kmedoids++", "distance_params": {"max_shift": 1}},
        {"distance": "dtw", "init": "first", "average_params": {"window": 0.2, "max_iters": 2}},
        {"distance": "dtw", "init": "random_values"},
        {"distance": "dtw", "init": X[[3, 3, 3, 7]] + 0.5},  # which leaves clusters empty
        {"average_params": {"method": "subgradient", "max_iters": 3}},
        {"average_params": {"distance": "dtw", "init_barycenter": "random"}},
        {"distance": "euclidean", "averaging_method": "mean"},
    ],
    ids=str,
)
def test_aeons_answers(params, stock, monkeypatch):
    monkeypatch.setattr(workers, "SMALL_JOB", 0)
    params = {"n_clusters": 4, "n_init": 2, "max_iter": 12, "random_state": 1} | params
    ours, theirs = FastKMeans(**params).fit(X), stock(**params).fit(X)
    assert_same(ours, theirs)
    queries = naive.walks(1, 9, 14)
    np.testing.assert_array_equal(ours.predict(queries), theirs.predict(queries))
    monkeypatch.setattr(lloyd, "_VALUES_AT_ONCE", 100)
    threaded = FastKMeans(**params, n_jobs=2).fit(X)
    np.testing.assert_array_equal(threaded.cluster_centers_, ours.cluster_centers_)


def test_the_default_keeps_aeons_answers_on_many_cases(stock):
    many, params = naive.walks(5, 60_000, 4), {"n_init": 1, "max_iter": 3, "random_state": 0}
    params["distance"] = "dtw"
    assert_same(FastKMeans(2, **params).fit(many), stock(2, **params).fit(many))


@pytest.mark.parametrize("max_iter", [40, 41])
def test_a_cycle_is_computed_once_and_ends_where_aeons_does(max_iter, stock, monkeypatch):
    params = {"n_clusters": 4, "distance": "dtw", "n_init": 1, "random_state": 11}
    X = naive.walks(0, 60, 14)
    theirs, searches, updated = stock(**params, max_iter=max_iter).fit(X), [], lloyd.Lloyd._updated
    monkeypatch.setattr(lloyd.Lloyd, "_updated", lambda *a: searches.append(1) or updated(*a))
    assert_same(FastKMeans(**params, max_iter=max_iter).fit(X), theirs)
    assert len(searches) + 1 < theirs.n_iter_ == max_iter


@pytest.mark.parametrize("distance", ["dtw", "msm"])
@pytest.mark.parametrize("method", ["ba", "subgradient", "kasba"])
@pytest.mark.parametrize("series", [X, X.round(), X[:7]], ids=["walks", "ties", "lone cases"])
def test_the_distances_of_an_average_assign_as_a_search_does(distance, method, series, monkeypatch):
    model = FastKMeans(4, "random", distance, 2, 8, random_state=0, averaging_method=method)
    ours = model.clone().fit(series)
    monkeypatch.setattr(lloyd, "_FEW_CENTRES", 0)
    assert_same(ours, model.fit(series))


def test_no_cluster_is_averaged_twice(monkeypatch):
    clusters, average = [], AeonAverager.__call__

    def recording(averager, members, runtime):
        clusters.append(tuple(members))
        return average(averager, members, runtime)

    monkeypatch.setattr(AeonAverager, "__call__", recording)
    FastKMeans(4, distance="dtw", random_state=0).fit(X)
    assert len(clusters) == len(set(clusters)) > 4


def test_unequal_lengths():
    series = naive.walks(2, 20, (8, 20), 2)
    model = FastKMeans(3, "first", "dtw", n_init=1, max_iter=3).fit(series)
    centres = series[:3]
    for _ in range(2):
        labels = naive.pairwise(series, centres, "dtw").argmin(axis=1)
        centres = [barycenter([x for x, c in zip(series, labels) if c == k]) for k in range(3)]
    for found, expected in zip(model.cluster_centers_, centres, strict=True):
        np.testing.assert_allclose(found, expected)
    matrix = naive.pairwise(series, centres, "dtw")
    np.testing.assert_allclose(model.transform(series), matrix)
    np.testing.assert_array_equal(model.labels_, matrix.argmin(axis=1))
    assert model.inertia_ == pytest.approx(matrix.min(axis=1).sum())


def test_refining_takes_one_step_for_each_iteration_and_only_goes_down():
    params = {"init": "first", "distance": "dtw", "distance_params": {"max_shift": 2}, "n_init": 1}
    models = [FastKMeans(3, **params, max_iter=n, algorithm="refine").fit(X) for n in (1, 2, 99)]
    first, second, last = models
    for k, centre in enumerate(second.cluster_centers_):
        step = barycenter(X[first.labels_ == k], init_barycenter=X[k], max_iters=1, max_shift=2)
        np.testing.assert_allclose(centre, step)
    assert first.inertia_ > second.inertia_ > last.inertia_ and last.n_iter_ < 99
    assert FastKMeans(3, **params).fit(X).inertia_ != last.inertia_


def test_the_default_refines_only_a_large_start_that_goes_on_too_long(monkeypatch):
    series = naive.walks(4, 500, 14)
    model = FastKMeans(4, "first", "dtw", n_init=1)
    restarted = model.clone().set_params(algorithm="restart").fit(series)
    monkeypatch.setattr(fast_kmeans, "MOST_RESTARTED", 2 * 500)
    assert_same(model.fit(series), restarted)
    monkeypatch.setattr(fast_kmeans, "MOST_CASES_TO_RESTART", 499)
    third = restarted.clone().set_params(max_iter=3).fit(series)
    rest = FastKMeans(4, third.cluster_centers_, "dtw", n_init=1, algorithm="refine").fit(series)
    np.testing.assert_array_equal(model.fit(series).cluster_centers_, rest.cluster_centers_)
    assert model.n_iter_ == 2 + rest.n_iter_ > 4 == model.set_params(max_iter=4).fit(series).n_iter_
    monkeypatch.setattr(fast_kmeans, "MOST_RESTARTED", restarted.n_iter_ * 500)
    assert_same(model.set_params(max_iter=300).fit(series), restarted)


def test_refining_starts_on_a_sample_that_keeps_a_small_cluster(monkeypatch):
    series = naive.walks(4, 2000, 14)
    series[7] += 1000
    model = FastKMeans(3, series[[0, 1, 7]], "dtw", n_init=1, algorithm="refine")
    whole = model.clone().fit(series)
    monkeypatch.setattr(lloyd, "_MOST_UNSAMPLED", 100)
    model.fit(series)
    assert model.n_iter_ < whole.n_iter_ and model.inertia_ < 1.05 * whole.inertia_
    assert np.flatnonzero(model.labels_ == 2).tolist() == [7]
    np.testing.assert_array_equal(model.labels_, model.transform(series).argmin(axis=1))


def test_memory_is_linear_in_the_cases():
    series, model = naive.walks(3, 2000, 14), FastKMeans(400, "first", "dtw", n_init=1, max_iter=1)
    model.fit(series)
    peaks = []
    for data in series, np.tile(series, (4, 1, 1)):
        tracemalloc.start()
        model.fit(data)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 3 * len(series) * 400 * 8 / 2  # half of the matrix's growth


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("init", ["random", "kmeans++"])
@pytest.mark.parametrize("algorithm", ["restart", "refine"])
def test_flat_and_repeated_series(init, algorithm):
    levels = np.repeat([0.0, 1, 5], 6)
    flat = np.tile(levels[:, None, None], (1, 1, 14))
    model = FastKMeans(3, init, n_init=1, random_state=0, algorithm=algorithm).fit(flat)
    assert adjusted_rand_score(levels, model.labels_) == 1 and model.inertia_ == 0
    with pytest.raises(
        ValueError, match="too few series that differ under 'msm'; lower n_clusters"
    ):
        model.set_params(n_clusters=4).fit(flat)


def test_a_distance_of_aeons_or_the_users_runs_on_aeons_code():
    params = {"distance": "manhattan", "averaging_method": "mean", "random_state": 0, "n_init": 1}
    model = FastKMeans(3, **params).fit(X)
    assert_same(model, TimeSeriesKMeans(3, **params).fit(X))
    expected = np.abs(X[:, None] - model.cluster_centers_).sum(axis=(2, 3))
    np.testing.assert_allclose(model.transform(X), expected)
    np.testing.assert_array_equal(model.predict(X), model.labels_)
    with pytest.raises(ValueError, match="needs series of equal length"):
        model.fit(naive.walks(0, 9, (5, 9)))


def test_progress(capsys):
    FastKMeans(2, n_init=4, verbose=1).fit(X)
    assert "FastKMeans starts: 100% (4/4)" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"n_clusters": 31}, "n_clusters is 31, but X has 30 cases"),
        ({"init": "forgy"}, "init must be one of"),
        ({"init": X[:3]}, "init must hold 8 series of 1 channels, got 3 of 1"),
        ({"init": X[:8] * np.nan}, "case 0 of init contains NaN"),
        ({"distance": "dwt"}, "distance must be one of"),
        ({"distance": "euclidean"}, "use averaging_method='mean'"),
        ({"distance_params": {"windw": 0.1}}, "no parameter 'windw'"),
        ({"average_params": {"windw": 0.1}}, "no parameter 'windw'"),
        ({"averaging_method": "median"}, "averaging_method must be one of"),
        ({"averaging_method": "mean", "algorithm": "refine"}, "algorithm='refine' needs"),
        ({"max_iter": 0}, "max_iter must be at least 1"),
    ],
)
def test_bad_parameters(params, message):
    with pytest.raises((TypeError, ValueError), match=message):
        FastKMeans(**params).fit(X)

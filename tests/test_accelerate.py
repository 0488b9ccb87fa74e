"""`accelerate` keeps aeon's answers, does the work on the engine, and can be undone."""

import inspect
import multiprocessing
import os
import pickle

import aeon.distances
import aeon_oracle
import numpy as np
import pytest
from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier, ProximityForest
from aeon.clustering import (
    KASBA,
    TimeSeriesAgglomerative,
    TimeSeriesCLARA,
    TimeSeriesCLARANS,
    TimeSeriesKMeans,
    TimeSeriesKMedoids,
)
from aeon.clustering.averaging import petitjean_barycenter_average
from aeon.distances import dtw_distance, get_distance_function
from aeon.distances._distance import DISTANCES_DICT
from aeon.regression.distance_based import KNeighborsTimeSeriesRegressor
from joblib import Parallel, delayed
from numba import njit
from sklearn.base import clone

from aeon_ene import accelerate, engine
from aeon_ene.plugin import patches
from aeon_ene.plugin.acceleration import medoids

import naive

X, y = naive.walks(0, 24, 20), np.arange(24) % 2


@pytest.fixture(autouse=True)
def interpreted(monkeypatch):
    aeon_oracle.interpret(monkeypatch)


@pytest.fixture
def calls(monkeypatch):
    """The names of the engine's operations, as they are called."""
    names = []

    def spy(name, operation):
        return lambda *arguments: (names.append(name), operation(*arguments))[1]

    for name in "matrix", "nearest", "pairs", "paths":
        monkeypatch.setattr(engine, name, spy(name, getattr(engine, name)))
    for name in "mean", "descend", "distances":
        monkeypatch.setattr(engine.Aligner, name, spy(name, getattr(engine.Aligner, name)))
    return names


def test_accelerate_nests_and_is_undone():
    functions = [
        patches.find(module, path) for module, paths in patches.FUNCTIONS.items() for path in paths
    ]

    def state():
        tables = {name: dict(entry) for name, entry in DISTANCES_DICT.items()}
        return tables, [(f.__code__, f.__kwdefaults__, dict(vars(f))) for f in functions]

    before, signatures = state(), list(map(inspect.signature, functions))
    outer = accelerate()
    with accelerate():
        assert all(now[0] is not old[0] for now, old in zip(state()[1], before[1]))
        assert list(map(inspect.signature, functions)) == signatures
    assert get_distance_function("dtw") is not dtw_distance
    outer.undo()
    assert state() == before and "AEON_ENE_ACCELERATE" not in os.environ


def test_accelerate_reaches_joblibs_workers_that_were_already_running():
    def dtw_is_aeons():
        import aeon.distances

        return aeon.distances.get_distance_function("dtw") is aeon.distances.dtw_distance

    def ask():
        return set(Parallel(2)(delayed(dtw_is_aeons)() for _ in range(2)))

    assert Parallel(2)(delayed(abs)(-1) for _ in range(2)) == [1, 1]  # starts the workers
    with accelerate():
        assert ask() == {False}
    assert ask() == {True}


@pytest.mark.skipif("forkserver" not in multiprocessing.get_all_start_methods(), reason="no forks")
def test_workers_of_a_fork_server_follow_the_setting_of_the_moment(python):
    script = """
        import multiprocessing
        import aeon.distances

        def accelerated():
            return aeon.distances.get_distance_function("dtw") is not aeon.distances.dtw_distance

        def ask():
            with multiprocessing.get_context("forkserver").Pool(1) as pool:
                print(pool.apply(accelerated))

        if __name__ == "__main__":
            from aeon_ene import accelerate
            multiprocessing.set_forkserver_preload(["aeon.distances"])
            ask()
            with accelerate():
                ask()
            ask()
    """
    assert python(script).split() == ["False", "True", "False"]


def test_table_functions_keep_aeons_signatures(calls):
    expected = naive.pairwise(X[:2], X, "msm", window=0.2, c=0.1)
    long = naive.walks(4, 2, 100)  # a short pair would stay with aeon
    path = aeon_oracle.path("msm", *long, 0.2, True, 0.1)
    with accelerate():
        one, many = get_distance_function("msm"), DISTANCES_DICT["msm"]["pairwise_distance"]
        assert inspect.signature(one) == inspect.signature(aeon.distances.msm_distance)
        assert one(X[0], X[1], 0.2, True, 0.1) == pytest.approx(expected[0, 1])
        assert one(y=X[1], x=X[0], c=0.1, window=0.2) == pytest.approx(expected[0, 1])
        np.testing.assert_allclose(many(X[:2], X, 0.2, c=0.1), expected, rtol=1e-9)
        assert calls == ["matrix"]
        found = aeon.distances.get_alignment_path_function("msm")(*long, 0.2, True, 0.1)
        assert found == (path[0], pytest.approx(path[1])) and calls[-1] == "paths"
        with pytest.raises(TypeError, match="multiple values"):
            one(X[0], X[1], 0.2, window=0.3)
        stored = pickle.dumps(one)
    assert b"aeon_ene" not in stored and pickle.loads(stored) is aeon.distances.msm_distance


def test_compiled_code_can_call_a_table_function():
    with accelerate():
        dtw, expected = get_distance_function("dtw"), dtw_distance(X[0], X[1], 0.1)
        assert njit(lambda x, y: dtw(x, y, 0.1))(X[0], X[1]) == expected
        assert njit(lambda f, x, y: f(x, y, window=0.1))(dtw, X[0], X[1]) == expected


def test_what_accelerate_changes_and_what_it_leaves_to_aeon():
    gap = X[:3].copy()
    gap[1, 0, 5] = np.nan
    with_gap = aeon.distances.pairwise_distance(gap, X, method="dtw")
    rewarded = aeon.distances.distance(X[0], X[1], "msm", c=-0.5)
    with accelerate():
        matrix = aeon.distances.pairwise_distance(X[:3], X, method="ddtw", window=0.1)
        np.testing.assert_allclose(matrix, naive.pairwise(X[:3], X, "ddtw", window=0.1), rtol=1e-9)
        with pytest.raises(ValueError, match="equal length"):
            aeon.distances.distance(X[0], X[1, :, :9], "euclidean")
        # The engine refuses both, so these are aeon's answers.
        np.testing.assert_array_equal(aeon.distances.pairwise_distance(gap, X, "dtw"), with_gap)
        assert aeon.distances.distance(X[0], X[1], "msm", c=-0.5) == rewarded


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("rounded", [False, True])
def test_knns_search_once_and_leave_ties_to_aeon(calls, weights, rounded):
    cases, queries = (np.round(Z / 4) if rounded else Z for Z in (X, naive.walks(1, 30, 20)))
    classifier = KNeighborsTimeSeriesClassifier("dtw", None, 3, weights).fit(cases, y)
    regressor = KNeighborsTimeSeriesRegressor("dtw", None, 3, weights).fit(cases, np.arange(24.0))
    ranked = np.sort(naive.pairwise(queries, cases, "dtw"))
    ties = (ranked[:, 2] == ranked[:, 3]).sum()
    assert (0 < ties < 30) == rounded
    for predict in classifier.predict_proba, regressor.predict:
        expected = predict(queries)
        calls.clear()
        with accelerate():
            np.testing.assert_allclose(predict(queries), expected, rtol=1e-12)
        assert calls == ["nearest"] + ["matrix"] * ties


@pytest.mark.parametrize("method", ["msm", "euclidean"])
@pytest.mark.parametrize(("k", "weights"), [(1, "uniform"), (2, "distance")])
def test_knns_break_ties_but_for_rounding_as_aeon_does(method, k, weights):
    cases, queries = np.round(np.random.default_rng(0).normal(0, 0.1, (2, 60, 1, 20)), 1)
    knn = KNeighborsTimeSeriesClassifier(method, None, k, weights).fit(cases, np.arange(60) % 5)
    expected = knn.predict(queries)
    with accelerate():
        np.testing.assert_array_equal(knn.predict(queries), expected)


ITAKURA = {"distance": "dtw", "distance_params": {"itakura_max_slope": 0.3}}  # not symmetric


@pytest.mark.parametrize(
    ("model", "operation"),
    [
        (TimeSeriesKMeans(3, distance="dtw", n_init=2), "nearest"),
        (TimeSeriesKMeans(3, X[[0, 0, 1]], n_init=2, max_iter=4), "nearest"),  # one starts empty
        (TimeSeriesKMeans(3, "kmeans++", n_init=2, average_params={"max_iters": 2}), "mean"),
        (TimeSeriesKMeans(3, "kmeans++", n_init=1, averaging_method="subgradient"), "descend"),
        (KASBA(4), "descend"),
        (KASBA(4, max_iter=2), "descend"),
        (KASBA(4, "dtw", distance_params={"window": 0.2}), "distances"),
        (TimeSeriesKMedoids(3, n_init=3), "pairs"),
        (TimeSeriesKMedoids(4, "build", "dtw", n_init=1), "pairs"),
        (TimeSeriesKMedoids(3, method="alternate", n_init=2, **ITAKURA), "pairs"),
        (TimeSeriesCLARA(3, n_samples=20, n_sampling_iters=3), "pairs"),
        (TimeSeriesCLARANS(3, n_init=2, max_neighbours=9), "pairs"),
        (TimeSeriesAgglomerative(3, linkage="average"), "matrix"),
    ],
)
def test_clusterers_keep_their_answers(calls, model, operation):
    cases = naive.walks(2, 40, 20)
    if "random_state" in model.get_params():
        model.set_params(random_state=0)
    expected = clone(model).fit(cases)
    with accelerate():
        found = clone(model).fit(cases)
        stored = pickle.dumps(found)
    assert operation in calls and b"aeon_ene" not in stored
    for name in {"labels_", "cluster_centers_", "inertia_", "n_iter_"} & vars(expected).keys():
        np.testing.assert_allclose(getattr(found, name), getattr(expected, name), 1e-9, 1e-12)


@pytest.mark.parametrize("decimals", [1, 15])
@pytest.mark.parametrize(
    "model",
    [
        TimeSeriesKMedoids(5, n_init=3),
        TimeSeriesKMedoids(5, "build", n_init=1),
        TimeSeriesKMedoids(4, method="alternate", n_init=3),
        TimeSeriesCLARANS(5, n_init=3, max_neighbours=20),
        # The engine lacks aeon's rounding for these, and so asks aeon.
        TimeSeriesKMedoids(5, "build", "squared", n_init=1),
        TimeSeriesKMedoids(4, distance="squared", method="alternate", n_init=3),
        TimeSeriesCLARANS(5, distance="squared", n_init=3, max_neighbours=20),
    ],
)
def test_of_equally_good_medoids_aeons_is_taken(monkeypatch, model, decimals):
    monkeypatch.setattr(medoids, "_FEWEST_SCREENED_CELLS", 0)
    for seed in range(15):
        cases = np.round(naive.walks(seed, 14, 12) / 3, decimals)
        expected = clone(model).set_params(random_state=seed).fit(cases)
        with accelerate():
            found = clone(expected).fit(cases)
        np.testing.assert_array_equal(found.cluster_centers_, expected.cluster_centers_)
        np.testing.assert_array_equal(found.labels_, expected.labels_)


@pytest.mark.parametrize(
    ("method", "channels", "dtype"),
    [
        *((method, 1, np.float64) for method in ("dtw", "ddtw", "adtw", "msm", "twe")),
        ("dtw", 3, np.float64),
        ("msm", 3, np.float64),
        ("dtw", 1, np.float32),
        ("msm", 1, np.float32),
    ],
)
def test_table_functions_have_aeons_last_bits(method, channels, dtype):
    cases = np.round(naive.walks(5, 9, 20, channels), 1).astype(dtype)
    aeons = getattr(aeon.distances, f"{method}_distance")
    expected = [[aeons(x, other) for other in cases] for x in cases]
    with accelerate():
        assert aeon.distances.pairwise_distance(cases, cases, method).tolist() == expected
        assert [aeon.distances.distance(cases[0], x, method) for x in cases] == expected[0]


@pytest.mark.parametrize(
    ("model", "dtype"),
    [
        (KASBA(5), np.float64),
        (KASBA(5), np.float32),
        (TimeSeriesCLARA(6, n_samples=14, n_sampling_iters=4), np.float64),
        (TimeSeriesCLARA(6, n_samples=14, n_sampling_iters=4), np.float32),
        (TimeSeriesCLARA(6, distance="euclidean", n_samples=14, n_sampling_iters=4), np.float64),
        (TimeSeriesKMeans(5, "kmeans++", n_init=1, max_iter=3), np.float64),
        (TimeSeriesKMeans(5, "kmeans++", n_init=1, max_iter=3), np.float32),
        (TimeSeriesAgglomerative(6, linkage="average"), np.float64),
    ],
)
def test_clusterers_keep_their_answers_on_data_that_is_full_of_ties(model, dtype):
    for seed in range(6):
        cases = np.round(np.random.default_rng(seed).normal(0, 0.1, (24, 1, 20)), 1).astype(dtype)
        if "random_state" in model.get_params():
            model.set_params(random_state=seed)
        expected = clone(model).fit(cases)
        with accelerate():
            found = clone(model).fit(cases)
        for name in {"labels_", "cluster_centers_"} & vars(expected).keys():
            np.testing.assert_allclose(getattr(found, name), getattr(expected, name), atol=1e-7)


def test_an_average_imported_earlier_is_reached_and_odd_calls_go_to_aeon(calls, capsys):
    options = {"return_distances_to_center": True, "return_cost": True}
    expected = petitjean_barycenter_average(X, "dtw", 3, **options)
    with accelerate():
        for value, reference in zip(petitjean_barycenter_average(X, "dtw", 3, **options), expected):
            np.testing.assert_allclose(value, reference, rtol=1e-9)
        assert set(calls) == {"mean", "distances"}
        petitjean_barycenter_average(X, verbose=True)
        assert "epoch 0" in capsys.readouterr().out
        with pytest.raises(ValueError, match="init_barycenter shape is invalid"):
            petitjean_barycenter_average(X, init_barycenter=X[0, :, :9])


@pytest.mark.parametrize("ragged", [False, True])
def test_proximity_forest_grows_the_same_trees(calls, ragged):
    cases = np.round(naive.walks(3, 60, 20), 1)  # so that some exemplars tie
    if ragged:
        cases = [case[:, i % 4 :].copy() for i, case in enumerate(cases)]
    forest, labels = ProximityForest(4, 3, random_state=0), np.array(["b", "a", "c"] * 10)
    expected = clone(forest).fit(cases[:30], labels).predict_proba(cases[30:])
    with accelerate():
        found = clone(forest).fit(cases[:30], labels).predict_proba(cases[30:])
    np.testing.assert_array_equal(found, expected)
    assert "matrix" in calls

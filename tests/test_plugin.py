"""aeon knows our distances and estimators in any process."""

import inspect
import pickle

import aeon.distances
import numpy as np
import pytest
from _aeon_ene_autoload import Finder
from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier
from aeon.testing.data_generation import make_example_1d_numpy
from aeon.testing.expected_results.expected_distance_results import _expected_distance_results
from numba import njit

from aeon_ene import plugin

import naive

X, y = naive.walks(0, 24, 20), np.arange(24) % 2


def test_aeon_has_our_distances_and_estimators_without_an_import(python, tmp_path):
    np.save(tmp_path / "X.npy", X)
    printed = python(
        """
        import pickle
        import numpy as np
        from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier
        from aeon.clustering import TimeSeriesKMedoids
        from aeon.distances import distance, pairwise_distance
        from aeon.regression.distance_based import KNeighborsTimeSeriesRegressor
        from aeon.utils.discovery import all_estimators
        from sklearn.model_selection import GridSearchCV

        X, y, names = np.load("X.npy"), np.arange(24) % 2, ["cid", "crd", "ene_ddtw"]
        results = {}
        for name in names:
            results[name] = (
                distance(X[0], X[1], name),
                pairwise_distance(X, method=name),
                KNeighborsTimeSeriesClassifier(name).fit(X[:16], y[:16]),
                KNeighborsTimeSeriesRegressor(name).fit(X[:16], np.arange(16.0)),
                TimeSeriesKMedoids(2, distance=name, n_init=1, random_state=0).fit(X),
            )
        knn, grid = KNeighborsTimeSeriesClassifier(), {"distance": names}
        search = GridSearchCV(knn, grid, n_jobs=2, cv=2, error_score="raise")
        assert np.isfinite(search.fit(X, y).cv_results_["mean_test_score"]).all()
        with open("results.pickle", "wb") as file:
            pickle.dump(results, file)
        print(*(name for name, cls in all_estimators() if cls.__module__.startswith("aeon_ene")))
        """
    )
    assert printed.split() == sorted(plugin.ESTIMATORS)
    for name, found in pickle.loads((tmp_path / "results.pickle").read_bytes()).items():
        one, matrix, classifier, regressor, medoids = found
        expected = naive.pairwise(X, X, name.removeprefix("ene_"))
        np.testing.assert_allclose([one, *matrix.flat], [expected[0, 1], *expected.flat], rtol=1e-9)
        nearest = expected[16:, :16].argmin(axis=1)
        np.testing.assert_array_equal(classifier.predict(X[16:]), y[nearest])
        np.testing.assert_array_equal(regressor.predict(X[16:]), nearest)
        np.testing.assert_array_equal(medoids.predict(X), medoids.labels_)


def test_a_stock_knn_unpickles_in_a_fresh_process(python, tmp_path):
    knn = KNeighborsTimeSeriesClassifier("crd").fit(X, y)
    (tmp_path / "knn.pickle").write_bytes(pickle.dumps((knn, X)))
    script = "import pickle; knn, X = pickle.load(open('knn.pickle', 'rb')); print(*knn.predict(X))"
    assert python(script).split() == list(map(str, y))


def test_the_hook_loads_nothing_and_can_be_switched_off(python):
    script = """
        import sys
        print(any(name in sys.modules for name in ("aeon", "aeon_ene", "numpy")))
        from aeon.distances import get_distance_function_names as names
        print("cid" in names(), "aeon_ene.engine" in sys.modules)
        import aeon_ene
        print("cid" in names())
    """
    assert python(script).split() == ["False", "True", "False", "True"]
    assert python(script, AEON_ENE_AUTOLOAD="0").split() == ["False", "False", "False", "True"]


@pytest.mark.parametrize("version", ["1.6.9", "2.0.0"])
def test_the_hook_lets_a_changed_aeon_import(python, tmp_path, version):
    (tmp_path / "aeon" / "distances").mkdir(parents=True)
    (tmp_path / "aeon" / "__init__.py").write_text(f"__version__ = {version!r}")
    (tmp_path / "aeon" / "distances" / "_distance.py").write_text("answer = 42")
    assert python("from aeon.distances._distance import answer; print(answer)") == "42"


def test_the_hook_watches_every_module_that_lists_an_estimator():
    assert {host for _, host in plugin.ESTIMATORS.values()} <= Finder.watched


@pytest.mark.parametrize("name", ["cid", "crd", "ene_ddtw"])
def test_our_entries_are_like_aeons_own(name):
    one = aeon.distances.get_distance_function(name)
    many = aeon.distances.get_pairwise_distance_function(name)
    assert list(inspect.signature(one).parameters)[:2] == ["x", "y"]
    assert ("list" in str(many.__annotations__)) == (name == "ene_ddtw")
    pair = [make_example_1d_numpy(10, random_state=seed)[None] for seed in (1, 2)]
    expected = naive.distance(*pair, name.removeprefix("ene_"))
    assert _expected_distance_results[name][0] == pytest.approx(expected)
    assert pickle.loads(pickle.dumps(one))(*pair) == pytest.approx(expected)


def test_our_entries_take_positional_parameters_and_compile():
    crd, cid = map(aeon.distances.get_distance_function, ("crd", "cid"))
    assert crd(X[0], X[1], 4) == pytest.approx(naive.crd(X[0], X[1], 4))
    assert njit(lambda x, y: cid(x, y))(X[0], X[1]) == pytest.approx(naive.cid(X[0], X[1]))


def test_an_entry_that_the_first_release_stored_still_opens():
    stored = b"cfunctools\npartial\n(caeon_ene.plugin\n_call\nVaeon_ene.distances\nVdistance\ntR."
    assert pickle.loads(stored)([0, 3], [0, 1], method="euclidean") == 2


def test_accelerate_warns_on_an_aeon_that_it_does_not_know(python, tmp_path):
    (tmp_path / "aeon").mkdir()
    (tmp_path / "aeon" / "__init__.py").write_text("__version__ = '1.7.0'")
    script = """
        import warnings
        from aeon_ene import accelerate
        with warnings.catch_warnings(record=True) as caught, accelerate():
            print(caught[0].message, caught[0].filename == __file__)
    """
    printed = python(script)
    assert "no effect" in printed and "aeon 1.7.0" in printed and printed.endswith("True")

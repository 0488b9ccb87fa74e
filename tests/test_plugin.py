"""aeon knows our distances and estimators in any process, and `accelerate` can be undone."""

import os
import pickle

import aeon.distances
import numpy as np
import pytest
from _aeon_ene_autoload import Finder
from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier
from aeon.distances._distance import DISTANCES_DICT
from aeon.regression.distance_based import KNeighborsTimeSeriesRegressor
from joblib import Parallel, delayed

from aeon_ene import accelerate, plugin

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


def dtw_is_aeons():
    from aeon.distances import dtw_distance, get_distance_function

    return get_distance_function("dtw") is dtw_distance


def test_accelerate_nests_and_is_undone():
    tables = {name: dict(entry) for name, entry in DISTANCES_DICT.items()}
    method = KNeighborsTimeSeriesClassifier._predict_proba
    outer = accelerate()
    with accelerate():
        assert not dtw_is_aeons()
    assert not dtw_is_aeons()
    outer.undo()
    assert tables == DISTANCES_DICT and "AEON_ENE_ACCELERATE" not in os.environ
    assert KNeighborsTimeSeriesClassifier._predict_proba is method


def test_accelerate_reaches_workers_that_were_already_running():
    def ask():
        return set(Parallel(2)(delayed(dtw_is_aeons)() for _ in range(2)))

    assert ask() == {True}
    with accelerate():
        assert ask() == {False}
    assert ask() == {True}


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_accelerated_knns_keep_their_answers_even_on_ties(weights):
    tied, queries = np.round(X / 4), np.round(naive.walks(1, 30, 20) / 4)
    classifier = KNeighborsTimeSeriesClassifier("dtw", None, 3, weights).fit(tied, y)
    regressor = KNeighborsTimeSeriesRegressor("dtw", None, 2, weights).fit(tied, np.arange(24.0))
    expected = classifier.predict_proba(queries), regressor.predict(queries)
    with accelerate():
        np.testing.assert_allclose(classifier.predict_proba(queries), expected[0], rtol=1e-12)
        np.testing.assert_allclose(regressor.predict(queries), expected[1], rtol=1e-12)


def test_what_accelerate_changes_and_what_it_leaves_to_aeon():
    with accelerate():
        matrix = aeon.distances.pairwise_distance(X[:3], X, method="ddtw", window=0.1)
        np.testing.assert_allclose(matrix, naive.pairwise(X[:3], X, "ddtw", window=0.1), rtol=1e-9)
        with pytest.raises(ValueError, match="equal length"):
            aeon.distances.distance(X[0], X[1, :, :9], "euclidean")
        assert np.isnan(aeon.distances.distance(X[0], X[1] * np.nan, "euclidean"))

"""What every estimator promises: aeon's checks, and awkward data."""

import numpy as np
import pandas as pd
import pytest
from aeon.classification import BaseClassifier
from aeon.pipeline import make_pipeline
from aeon.transformations.collection import Normalizer
from sklearn.base import is_clusterer
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

import aeon_ene
from aeon_ene import ENEClassifier, ENEPlusClassifier, FastKNeighborsClassifier
from aeon_ene.testing import aeon_estimators, check_estimators

import naive
from stored.make_fixtures import answer

each_estimator = pytest.mark.parametrize("cls", aeon_estimators())
CLASSIFIERS = [cls for cls in aeon_estimators() if issubclass(cls, BaseClassifier)]
X, y = naive.two_classes(0, 16, 24)


def targets(cls, labels=y):
    return labels.astype(float) + 0.5 if "Regressor" in cls.__name__ else labels


def answers(model, queries):
    method = next(m for m in ("predict_proba", "predict", "transform") if hasattr(model, m))
    return answer(model, method, queries)


def instance(cls):
    return cls._create_test_instance().clone(random_state=0)


@each_estimator
def test_aeons_checks(cls):
    outcomes = check_estimators(cls)
    assert set(outcomes.values()) == {"PASSED"}
    threaded = any("check_estimator_multithreading" in name for name in outcomes)
    assert threaded == ("n_jobs" in cls().get_params())


@each_estimator
@pytest.mark.parametrize(
    ("value", "message"),
    [(np.nan, "case 11 of X contains NaN.*GapFiller"), (np.inf, "case 11 .*infinity")],
)
def test_bad_values_are_named_and_lose_no_model(cls, value, message):
    if cls is aeon_ene.GapFiller and np.isnan(value):
        pytest.skip("it is the remedy for NaN")
    model, bad = instance(cls).fit(X, targets(cls)), X.copy()
    bad[11, 0, 3] = value
    expected = answers(model, X)
    with pytest.raises(ValueError, match=message):
        answers(model, bad)
    with pytest.raises(ValueError, match="X has 2 channels, but the training data had 1"):
        answers(model, np.tile(X, (1, 2, 1)))
    with pytest.raises(ValueError, match="case 1 of X is empty"):
        answers(model, [X[0], X[1, :, :0]])
    with pytest.raises(ValueError, match=message):
        model.fit(bad, targets(cls))
    if hasattr(model, "predict") and not is_clusterer(model):
        with pytest.raises(ValueError, match="Mismatch in number of cases"):
            model.fit(X[:9], targets(cls))
    np.testing.assert_array_equal(answers(model, X), expected)


def test_an_interrupted_fit_keeps_the_earlier_model():
    def interrupt(x, y):
        raise KeyboardInterrupt

    model = FastKNeighborsClassifier("cid").fit(X, y)
    with pytest.raises(KeyboardInterrupt):
        model.set_params(distance=interrupt).fit_predict(X[::-1], y + 5)
    np.testing.assert_array_equal(model.predict(X), y)


@each_estimator
def test_the_tags_say_that_any_series_will_do(cls):
    assert cls.get_class_tag("capability:multivariate")
    assert cls.get_class_tag("capability:unequal_length")


@each_estimator
def test_changing_the_callers_arrays_after_fit_changes_nothing(cls):
    mine, labels = X.copy(), targets(cls).copy()
    model = instance(cls).fit(mine, labels)
    mine[:], labels[:] = 7, labels[::-1].copy()
    np.testing.assert_array_equal(answers(model, X), answers(model.clone().fit(X, targets(cls)), X))


@each_estimator
def test_forms_of_the_same_data_give_the_same_answers(cls):
    whole = np.rint(X * 10)
    expected = answers(instance(cls).fit(whole, targets(cls)), whole)
    frozen = np.repeat(whole, 2, axis=2)[:, :, ::2]
    frozen.flags.writeable = False
    for form in whole.astype(np.int16), frozen, whole[:, 0], list(whole), pd.DataFrame(whole[:, 0]):
        model = instance(cls).fit(form, targets(cls))
        np.testing.assert_array_equal(answers(model, form), expected)


@pytest.mark.parametrize("cls", CLASSIFIERS)
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "kind", ["all flat", "flat and duplicate", "very short", "one of each class"]
)
def test_awkward_training_sets(cls, kind):
    data, labels = X.copy(), np.array(["up", "down"])[y]
    if kind == "all flat":
        data[:] = 0.1
    elif kind == "flat and duplicate":
        data[0], data[3], data[5] = 0.1, data[1], data[1]
    elif kind == "very short":
        data = [x[:, : 1 + i] if i < 2 else x[:, : 24 - i // 4] for i, x in enumerate(X)]
    else:
        data, labels = data[:2], labels[:2]
    model = instance(cls).fit(data, labels)
    probabilities = model.predict_proba(data)
    assert probabilities.min() >= 0 and np.allclose(probabilities.sum(axis=1), 1)
    if kind in ("flat and duplicate", "very short"):
        assert np.mean(model.predict(data) == labels) >= 0.8


@pytest.mark.parametrize("cls", [ENEClassifier, ENEPlusClassifier])
def test_in_scikit_learn_and_aeon_composites(cls):
    queries, truth = naive.two_classes(1, 20, 24)
    flat = Pipeline([("scale", StandardScaler()), ("classify", cls())]).fit(X[:, 0], y)
    assert flat.score(queries[:, 0], truth) >= 0.9
    for model in (
        GridSearchCV(cls(), {"max_references": [6, None]}, cv=2, error_score="raise"),
        CalibratedClassifierCV(cls(), cv=2),
        make_pipeline(Normalizer(), cls()),
    ):
        assert np.mean(model.fit(X, y).predict(queries) == truth) >= 0.9


def test_run_time_parameters_reach_the_members_without_a_refit():
    ene = ENEClassifier(rule="stacked").fit(X, y)
    expected = ene.predict_proba(X)
    ene.set_params(n_jobs=2, device="auto")
    assert {(m.n_jobs, m.device) for m in ene._fitted_members()} == {(2, "auto")}
    np.testing.assert_array_equal(ene.predict_proba(X), expected)

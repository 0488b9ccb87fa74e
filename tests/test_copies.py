"""Copies, near copies and groups are left out together."""

import numpy as np
import pytest
import sklearn
from aeon.classification import DummyClassifier
from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier
from aeon.datasets import load_arrow_head, load_gunpoint
from sklearn.base import is_classifier, is_regressor
from sklearn.model_selection import GroupKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from aeon_ene import (
    EAIWClassifier,
    ENEClassifier,
    FastElasticEnsemble,
    FastKNeighborsClassifier,
    FastKNeighborsRegressor,
    ShapeletEvidenceClassifier,
)
from aeon_ene.estimators.copies import group_copies
from aeon_ene.testing import aeon_estimators

import naive

X, y = load_gunpoint("train")
SHORT = X[:30, :, ::5]
SUPERVISED = [c for c in aeon_estimators() if is_classifier(c()) or is_regressor(c())]


def noisy(cases, size):
    return cases + size * np.random.default_rng(0).normal(size=cases.shape)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
@pytest.mark.parametrize(("times", "noise"), [(2, 0), (2, 0.01), (2, 0.05), (6, 0.02), (40, 0)])
def test_copies_of_every_case(times, noise, unit):
    data = unit * (100 + noisy(X.repeat(times, 0), noise))
    np.testing.assert_array_equal(group_copies(data, y.repeat(times)), np.arange(50).repeat(times))


def test_a_few_near_copies_among_ragged_cases():
    cases = [case[:, : 150 - i % 7] for i, case in enumerate(X)]
    found = group_copies([*cases, noisy(cases[7], 0.005), -0.0 + cases[9]])
    assert found.tolist() == [*range(50), 7, 9]


def test_near_copies_among_too_many_cases_to_compare_every_pair():
    walks = np.random.default_rng(1).normal(size=(2500, 1, 40)).cumsum(axis=2)
    found = group_copies(np.vstack([walks, noisy(walks[:300], 0.01)]))
    np.testing.assert_array_equal(found, np.r_[:2500, :300])


@pytest.mark.parametrize("walk", [False, True])
@pytest.mark.parametrize("noise", [0, 0.1])
def test_the_screen_passes_one_copy_among_many_cases(walk, noise):
    cases = np.random.default_rng(2).normal(size=(600, 2, 51))
    cases = cases.cumsum(axis=2) if walk else cases
    cases[17, 0, 3] = 1e9
    assert group_copies(cases).max() == 599
    found = group_copies(np.vstack([cases, noisy(cases[[444]], noise)]))
    np.testing.assert_array_equal(found, np.r_[:600, 444])


def test_what_is_not_a_copy():
    for cases, labels in (X, y), load_arrow_head("train"):
        assert group_copies(cases, labels).max() == len(labels) - 1
    tight_classes, labels = noisy(X[:10].repeat(4, 0), 0.001), np.arange(10).repeat(4)
    assert group_copies(tight_classes, labels).max() == 39
    assert group_copies(noisy(X[:3].repeat(20, 0), 0.001)).max() == 59
    at_rest = np.vstack([X, np.zeros((20, 1, 150)), noisy(np.zeros((100, 1, 150)), 0.001)])
    assert group_copies(at_rest).max() == 169


def test_a_copy_joins_two_groups_unless_that_leaves_one():
    data = X[[0, 1, 2, 3, 4, 0]]
    assert group_copies(data, groups=np.array([0, 0, 1, 1, 2, 2])).tolist() == [0, 0, 1, 1, 0, 0]
    assert group_copies(data, groups=np.array([0, 0, 0, 1, 1, 1])).tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize("distance", ["dtw", "cid", "manhattan"])
@pytest.mark.parametrize("sizes", [[3] * 10, [12, 10, 1, 2, 5], [1] * 16 + [2, 3, 9]])
def test_a_knn_leaves_a_group_out(distance, sizes):
    groups = np.random.default_rng(0).permutation(np.repeat(np.arange(len(sizes)), sizes))
    cases, targets = naive.walks(0, 30, 12), np.arange(30.0)
    matrix = np.abs(cases - cases[:, 0]).sum(axis=2)
    if distance != "manhattan":
        matrix = naive.pairwise(cases, cases, distance)
    nearest = np.where(groups[:, None] == groups, np.inf, matrix).argsort(axis=1)
    found = FastKNeighborsRegressor(distance, n_neighbors=3).fit_predict(
        cases, targets, groups=groups.astype(str)
    )
    np.testing.assert_allclose(found, nearest[:, :3].mean(axis=1))
    found = FastKNeighborsClassifier(distance).fit_predict(cases, targets, groups=groups)
    np.testing.assert_array_equal(found, nearest[:, 0])


@pytest.mark.parametrize(
    "params",
    [
        {"rule": "cawpe"},
        {"members": ["cdtw"], "window": "auto"},
        {"members": ["cid", "dtw"], "validation": 3},
        {"members": ["cid", ("stock", KNeighborsTimeSeriesClassifier("euclidean"))]},
    ],
)
def test_copies_change_nothing_in_ene(params):
    once, twice = ENEClassifier(**params), ENEClassifier(**params)
    expected = once.fit_predict_proba(SHORT, y[:30])
    found = twice.fit_predict_proba(SHORT.repeat(2, 0), y[:30].repeat(2))
    assert once.error_rates_.any() and once.window_ == twice.window_
    np.testing.assert_allclose(twice.error_rates_, once.error_rates_)
    np.testing.assert_allclose(found[::2], expected)


@pytest.mark.parametrize("noise", [0, 1e-3])
def test_copies_do_not_raise_the_weights_of_intervals_or_channels(noise):
    cases, flips = naive.walks(0, 60, 16, 2), np.arange(60) % 2
    thrice = noisy(cases.repeat(3, 0), noise), flips.repeat(3)
    expected = EAIWClassifier().fit(cases, flips).weights_
    np.testing.assert_allclose(EAIWClassifier().fit(*thrice).weights_, expected, atol=20 * noise)
    sources = ShapeletEvidenceClassifier(n_estimators=50).fit(*thrice)._sources
    assert max(source.accuracy for source in sources) < 0.72


def test_a_fold_may_leave_one_class_to_train_on():
    groups = np.arange(30) // 10
    labels = np.array(["a", "a", "b"])[groups]
    found = EAIWClassifier().fit_predict_proba(SHORT, labels, groups=groups)
    np.testing.assert_array_equal(found[20:], [[1, 0]] * 10)


def test_ene_learns_its_window_and_error_rates_by_group():
    groups, labels = np.arange(30) % 3, y[:30]
    ene = ENEClassifier(["cdtw"], window="auto").fit(SHORT, labels, groups=groups)
    knns = (FastKNeighborsClassifier("dtw", {"window": w / 100}) for w in range(100))
    errors = [np.mean(knn.fit_predict(SHORT, labels, groups=groups) != labels) for knn in knns]
    assert (ene.window_, ene.error_rates_[0]) == (np.argmin(errors) / 100, min(errors))


@pytest.mark.parametrize("cls", SUPERVISED)
def test_no_estimate_learns_coin_flips_from_copies_or_from_a_group(cls):
    random = np.random.default_rng(0)
    cases, flips = random.normal(size=(64, 1, 16)), np.tile(np.arange(64) % 2, 2)
    cases, model = noisy(np.vstack([cases, cases]), 1e-3), cls._create_test_instance()
    order = random.permutation(128)

    def accuracy(**keywords):
        found = model.fit_predict(cases[order], flips[order], **keywords)
        return np.mean(np.rint(found) == flips[order])

    if cls is FastElasticEnsemble:  # it keeps aeon's answers
        assert accuracy(cv_size=4) > 0.75 > accuracy(cv_size=4, groups=order % 64)
        assert not model.error_rates_.any()
    else:
        assert accuracy() < 0.75
    with pytest.raises(TypeError, match="unexpected keyword 'group'; it takes cv_size, groups"):
        accuracy(group=order)
    with pytest.raises(ValueError, match="X has 128 and groups has 5"):
        accuracy(groups=order[:5])


def test_folds_keep_groups_whole_and_are_otherwise_aeons():
    model, stock = (
        FastKNeighborsClassifier("euclidean"),
        KNeighborsTimeSeriesClassifier("euclidean"),
    )
    np.testing.assert_array_equal(
        model.fit_predict(X, y, cv_size=3), stock.fit_predict(X, y, cv_size=3)
    )
    groups = np.arange(50) % 4
    np.testing.assert_array_equal(
        model.fit_predict(X, y, cv_size=4, groups=groups), model.fit_predict(X, y, groups=groups)
    )


def test_scikit_learn_routes_groups_and_weights():
    groups, labels, flat = np.arange(30) % 5, y[:30], SHORT[:, 0]
    ene = ENEClassifier(["cid", ("dummy", DummyClassifier())])
    with sklearn.config_context(enable_metadata_routing=True):
        options = {"cv": GroupKFold(2), "return_estimator": True, "return_indices": True}
        run = cross_validate(ene, flat, labels, params={"groups": groups}, **options)
        knn = FastKNeighborsClassifier().set_score_request(sample_weight=True)
        pipeline = make_pipeline(StandardScaler(), knn).fit(flat, labels)
        assert pipeline.score(flat[:2], [labels[0], "none"], sample_weight=[3, 1]) == 0.75
    for fitted, rows in zip(run["estimator"], run["indices"]["train"]):
        expected = ene.fit(flat[rows], labels[rows], groups=groups[rows]).error_rates_
        np.testing.assert_array_equal(fitted.error_rates_, expected)
    assert not np.array_equal(ene.fit(flat[rows], labels[rows]).error_rates_, expected)

"""ENE against the paper's two algorithms, done by hand."""

import pickle

import numpy as np
import pytest
from aeon.classification import DummyClassifier
from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier
from aeon.datasets import load_arrow_head, load_gunpoint

from aeon_ene import ENEClassifier, FastKNeighborsClassifier, engine
from aeon_ene.estimators.sampling import stratified_parts, stratified_sample

import naive

MEMBERS = {
    "euclidean": ("euclidean", {}),
    "dtw": ("dtw", {}),
    "cdtw": ("dtw", {"window": 0.1}),
    "ddtw": ("ddtw", {}),
    "cid": ("cid", {}),
    "crd": ("crd", {}),
}


@pytest.fixture(scope="module")
def arrows():
    X, y = load_arrow_head("train")
    X, queries = X[:, :, ::5], load_arrow_head("test")[0][::9, :, ::5]
    left_out, answers = [], []
    for method, params in MEMBERS.values():
        own = naive.neighbours(naive.pairwise(X, X, method, **params), 1, leave_out=True)[1]
        left_out.append(y[own[:, 0]])
        answers.append(y[naive.pairwise(queries, X, method, **params).argmin(axis=1)])
    return X, y, queries, np.array(left_out), np.array(answers)


def test_the_published_rule(arrows):
    X, y, queries, left_out, answers = arrows
    errors, ene = (left_out != y).mean(axis=1), ENEClassifier()
    np.testing.assert_array_equal(ene.fit_predict(X, y), left_out[errors.argmin()])
    assert ene.member_names_ == list(MEMBERS)
    np.testing.assert_allclose(ene.error_rates_, errors)
    np.testing.assert_allclose(ene.weights_, errors / errors.sum())
    np.testing.assert_array_equal(ene.predict(queries), answers[errors.argmin()])
    assert ENEClassifier("ene1").fit(X, y).member_names_ == list(MEMBERS)[:5]


@pytest.mark.parametrize(("rule", "power"), [("proportional", 1), ("cawpe", 4)])
def test_votes(arrows, rule, power):
    X, y, queries, left_out, answers = arrows
    weights = (left_out == y).mean(axis=1) ** power
    weights /= weights.sum()
    ene = ENEClassifier(rule=rule)
    for found, votes in (
        (ene.fit_predict_proba(X, y), left_out),
        (ene.predict_proba(queries), answers),
    ):
        np.testing.assert_allclose(found.T, [weights @ (votes == label) for label in ene.classes_])
    np.testing.assert_allclose(ene.weights_, weights)


def test_evidence(arrows):
    X, y, queries, left_out, answers = arrows
    ene, accuracies = ENEClassifier(rule="evidence").fit(X, y), (left_out == y).mean(axis=1)
    for found, votes in zip(ene.predict_proba(queries), answers.T):
        fused = naive.dempster(
            [[*(g * (v == ene.classes_)), 1 - g] for v, g in zip(votes, accuracies)]
        )
        np.testing.assert_allclose(found, fused[:-1] + fused[-1] / 3)


@pytest.mark.parametrize(
    ("load", "left_out_errors", "test_errors"),
    [
        (load_gunpoint, [2, 9, 6, 0, 2, 1], [13, 14, 9, 1, 11, 7]),
        (load_arrow_head, [3, 9, 10, 3, 5, 4], [35, 52, 49, 39, 30, 35]),
    ],
)
def test_error_counts_on_two_of_the_papers_data_sets(load, left_out_errors, test_errors):
    """The counts are those of brute force on aeon's distances and the definitions."""
    (X, y), (queries, truth) = load("train"), load("test")
    ene = ENEClassifier().fit(X, y)
    np.testing.assert_allclose(ene.error_rates_ * len(y), left_out_errors)
    assert [(member.predict(queries) != truth).sum() for member in ene.estimators_] == test_errors


def test_only_the_winner_predicts(arrows):
    X, y, queries, *_ = arrows
    ene = ENEClassifier().fit(X, y)
    expected, winner = ene.predict(queries), ene.weights_.argmin()
    ene.estimators_ = [member if m == winner else None for m, member in enumerate(ene.estimators_)]
    np.testing.assert_array_equal(ene.predict(queries), expected)


@pytest.mark.parametrize("validation", ["subsets", 4])
def test_other_validations(arrows, validation):
    X, y, _, left_out, _ = arrows
    ene = ENEClassifier(validation=validation)
    estimate = ene.fit_predict(X, y)
    parts = stratified_parts(y, 4 if validation == 4 else 6, np.random.RandomState(0))
    for m, (method, params) in enumerate(MEMBERS.values()):
        matrix, allowed = naive.pairwise(X, X, method, **params), np.zeros((36, 36), bool)
        for part in parts:
            allowed[np.ix_(part, part)] = True
        allowed = ~allowed if validation == 4 else allowed & ~np.eye(36, dtype=bool)
        wrong = y[np.where(allowed, matrix, np.inf).argmin(axis=1)] != y
        assert ene.error_rates_[m] == pytest.approx(
            wrong[... if validation == 4 else parts[m]].mean()
        )
    np.testing.assert_array_equal(estimate, left_out[ene.weights_.argmin()])


def test_parts_and_samples_are_stratified():
    y, random = np.repeat([0, 1, 2], [60, 30, 1]), np.random.RandomState(0)
    parts = stratified_parts(y, 3, random)
    assert sorted(np.concatenate(parts)) == list(range(91))
    assert all(list(np.bincount(y[part])[:2]) == [20, 10] for part in parts)
    assert list(np.bincount(y[stratified_sample(y, 31, random)])) == [20, 10, 1]


def test_error_rates_come_from_a_sample_past_max_cases(arrows):
    X, y, *_ = arrows
    ene, chosen = (
        ENEClassifier(max_cases=15).fit(X, y),
        stratified_sample(y, 15, np.random.RandomState(0)),
    )
    np.testing.assert_allclose(
        ene.error_rates_, ENEClassifier().fit(X[chosen], y[chosen]).error_rates_
    )
    assert len(ene.estimators_[0].X_) == len(X)


def test_a_learnt_window_is_the_narrowest_of_the_best(arrows):
    X, y, *_ = arrows
    accuracies = [
        (FastKNeighborsClassifier("dtw", {"window": w / 100}).fit_predict(X, y) == y).mean()
        for w in range(100)
    ]
    ene = ENEClassifier(["cdtw"], window="auto").fit(X, y)
    assert ene.window_ == np.argmax(accuracies) / 100
    assert ene.error_rates_[0] == pytest.approx(1 - max(accuracies))


def test_members_of_any_kind(arrows):
    X, y, queries, left_out, answers = arrows
    stock = KNeighborsTimeSeriesClassifier("dtw")
    ene = ENEClassifier([("dummy", DummyClassifier()), ("stock", stock), "manhattan"], rule="cawpe")
    assert ene.fit(X, y).member_names_ == ["dummy", "stock", "manhattan"]
    assert ene.error_rates_[0] > 0.6 and ene.error_rates_[1] == (left_out[1] != y).mean()
    np.testing.assert_array_equal(ene.estimators_[1].predict(queries), answers[1])
    assert not stock.is_fitted


@pytest.mark.parametrize("rule", ["best", "proportional", "cawpe", "evidence", "stacked"])
def test_classes_of_one_case_give_equal_weights(rule):
    X = naive.walks(0, 5, 30)
    ene = ENEClassifier(rule=rule).fit(X, np.array(list("abcde")))
    np.testing.assert_allclose(ene.weights_, 1 / 6)
    assert "".join(ene.predict(X + 0.01 * naive.walks(1, 5, 30))) == "abcde"


def test_the_seed_reaches_the_members_that_have_none(arrows):
    X, y, queries, *_ = arrows
    members = [(f"{seed}", DummyClassifier("uniform", random_state=seed)) for seed in (None, 7)]
    fits = [ENEClassifier(members, random_state=seed).fit(X, y) for seed in (0, 0, 1)]
    first, again, other = ([m.predict(queries).tolist() for m in e.estimators_] for e in fits)
    assert first == again and first[0] != other[0] and first[1] == other[1]
    assert members[0][1].random_state is None


def test_max_shift_is_the_band_of_cdtw(arrows):
    X, y, queries, *_ = arrows
    knn = ENEClassifier(["cdtw"], max_shift=2).fit(X, y).estimators_[0]
    expected = naive.pairwise(queries, X, "dtw", window=2.5 / X.shape[2]).min(axis=1)
    np.testing.assert_allclose(knn.kneighbors(queries)[0][:, 0], expected)


@pytest.mark.parametrize("rule", ["cawpe", "stacked"])
def test_queries_are_laid_out_once_for_all_members(arrows, rule, monkeypatch):
    X, y, queries, *_ = arrows
    ene, layouts = pickle.loads(pickle.dumps(ENEClassifier(rule=rule).fit(X, y))), []
    collect = engine.collect
    monkeypatch.setattr(engine, "collect", lambda X, name: layouts.append(X) or collect(X, name))
    ene.predict(queries)
    assert sorted(map(len, layouts)) == [len(queries), len(X)]


def test_verbose_draws_a_bar(arrows, capsys):
    ENEClassifier().fit(*arrows[:2])
    assert capsys.readouterr().err == ""
    ENEClassifier(verbose=1).fit(*arrows[:2])
    assert "6/6" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"rule": "mean"}, "rule must be one of 'best'"),
        ({"members": "ene3"}, "members must be one of 'ene1', 'ene2'"),
        ({"members": []}, "members is empty"),
        ({"members": ["dtw", "dtw"]}, "'dtw' twice"),
        ({"members": ["dwt"]}, "a member's name must be one of"),
        ({"members": [("x", object())]}, "aeon classifier"),
        ({"members": [("x", FastKNeighborsClassifier("dtw", {"g": 1}))]}, "no parameter 'g'"),
        ({"members": [("x", DummyClassifier())], "rule": "stacked"}, "member 'x' is not a KNN"),
        ({"window": 1.5}, "window must be"),
        ({"window": "best"}, "or 'auto'"),
        ({"max_shift": 1.5}, "max_shift must be an integer"),
        ({"max_shift": 2, "window": "auto"}, "give only one"),
        ({"validation": 1}, "number of folds"),
        ({"validation": "cv"}, "validation must be one of"),
        ({"validation": "subsets"}, "two cases for each of the 6 members, but there are 11"),
        ({"max_cases": 1}, "max_cases must be at least 2"),
    ],
)
def test_bad_parameters(params, message):
    with pytest.raises((TypeError, ValueError), match=message):
        ENEClassifier(**params).fit(naive.walks(0, 11, 9), np.arange(11) % 2)

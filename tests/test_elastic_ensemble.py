"""The fast Elastic Ensemble against aeon's."""

import aeon.distances
import numpy as np
import pytest
from aeon.classification.distance_based import ElasticEnsemble, _time_series_neighbors
from aeon.datasets import load_unit_test

from aeon_ene import FastElasticEnsemble

import naive

X, y = (part[::2] for part in load_unit_test("train"))
X, queries = X / 500 + naive.walks(0, 10, 24) / 3, load_unit_test("test")[0] / 500


def aeons_pair_by_pair(X, Y, method, n_jobs, **params):
    """aeon's scalar functions, which other tests compile too; its pairwise ones take a minute."""
    function = getattr(aeon.distances, f"{method}_distance")
    return np.array([[function(x, y, **params) for y in Y] for x in X])


@pytest.mark.parametrize(
    "params",
    [
        {"distance_measures": ["dtw", "euclidean"]},
        {"proportion_of_param_options": 0.04, "random_state": 3},
        {
            "distance_measures": "ts-quad",
            "proportion_of_param_options": 0.04,
            "proportion_train_in_param_finding": 0.7,
        },
        {
            "distance_measures": ["dtw", "msm"],
            "proportion_of_param_options": 0.03,
            "majority_vote": True,
        },
    ],
)
@pytest.mark.filterwarnings("ignore:The total space of parameters")
def test_settings_weights_and_votes_are_aeons(params, monkeypatch):
    # aeon leaves ties, which LCSS is full of, to argpartition; we give them to the lowest index.
    monkeypatch.setattr(np, "argpartition", lambda a, kth, axis: np.argsort(a, axis, "stable"))
    monkeypatch.setattr(_time_series_neighbors, "pairwise_distance", aeons_pair_by_pair)
    ours, theirs = FastElasticEnsemble(**params).fit(X, y), ElasticEnsemble(**params).fit(X, y)
    np.testing.assert_array_equal(ours.predict_proba(queries), theirs.predict_proba(queries))
    assert ours.get_metric_params() == theirs.get_metric_params()
    np.testing.assert_array_equal(ours.train_accs_by_classifier_, theirs.train_accs_by_classifier_)


def test_proportion_train_for_test_is_honoured():
    ensemble = FastElasticEnsemble(["dtw"], proportion_train_for_test=0.4).fit(X, y)
    assert sorted(ensemble.estimators_[0].y_) == [0, 0, 1, 1]


@pytest.mark.parametrize("share", [1.0, 0.5])
def test_ragged_classes_of_one_case_where_every_weight_is_zero(share):
    ragged = naive.walks(1, 4, (2, 20))
    ensemble = FastElasticEnsemble(proportion_train_in_param_finding=share).fit(
        ragged, np.arange(4)
    )
    assert not ensemble.train_accs_by_classifier_.any()
    np.testing.assert_allclose(ensemble.predict_proba(ragged).sum(axis=1), 1)
    np.testing.assert_array_equal(ensemble.predict(ragged), np.arange(4))


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"distance_measures": ["cid"]}, "each of distance_measures must be one of"),
        ({"distance_measures": "some"}, "distance_measures must be one of 'all'"),
        ({"proportion_of_param_options": 0}, "proportion_of_param_options must be above 0"),
    ],
)
def test_bad_parameters(params, message):
    with pytest.raises(ValueError, match=message):
        FastElasticEnsemble(**params).fit(X, y)

"""The sktime adapter, and our distances in sktime's KNN."""

import numpy as np
import pytest
from sklearn.model_selection import KFold, cross_val_score
from sktime.classification.distance_based import KNeighborsTimeSeriesClassifier
from sktime.classification.model_selection import TSCGridSearchCV
from sktime.transformations.series.exponent import ExponentTransformer
from sktime.utils.estimator_checks import check_estimator

from aeon_ene import ENEClassifier, ENEPlusClassifier, FastKNeighborsRegressor
from aeon_ene.distances import crd_pairwise_distance, ddtw_pairwise_distance
from aeon_ene.sktime import SktimeClassifier

import naive

(X, y), queries = naive.two_classes(0, 16, 24, 2), naive.walks(1, 9, 24, 2)


def test_sktimes_checks():
    outcomes = check_estimator(SktimeClassifier, raise_exceptions=True, verbose=False)
    assert sum(outcome == "PASSED" for outcome in outcomes.values()) > 100


def test_in_a_pipeline_and_a_grid_search():
    pipeline = ExponentTransformer(3, offset=0) * SktimeClassifier(ENEPlusClassifier())
    expected = ENEPlusClassifier().fit(X**3, y).predict_proba(queries**3)
    np.testing.assert_allclose(pipeline.fit(X, y).predict_proba(queries), expected, atol=1e-5)
    grid = {"estimator__rule": ["best", "cawpe"]}
    search = TSCGridSearchCV(
        SktimeClassifier(ENEClassifier()), grid, cv=KFold(2), error_score="raise"
    )
    assert search.fit(X, y).best_score_ == 1


def test_our_pairwise_functions_as_the_distance_of_its_knn():
    for name, function in ("crd", crd_pairwise_distance), ("ddtw", ddtw_pairwise_distance):
        knn = KNeighborsTimeSeriesClassifier(distance=function).fit(X, y)
        np.testing.assert_array_equal(
            knn.predict(queries), y[naive.pairwise(queries, X, name).argmin(1)]
        )


def test_in_scikit_learns_cross_validation():
    found = cross_val_score(SktimeClassifier(), X, np.sort(y), cv=2)
    np.testing.assert_array_equal(found, cross_val_score(ENEClassifier(), X, np.sort(y), cv=2))


def test_a_regressor_and_negative_weights_are_refused():
    with pytest.raises(TypeError, match="must be a classifier, got FastKNeighborsRegressor"):
        SktimeClassifier(FastKNeighborsRegressor()).fit(X, y)
    with pytest.raises(ValueError, match="sample_weight is negative for case 0"):
        SktimeClassifier().fit(X, y).score(X, y, sample_weight=np.arange(16) - 1)

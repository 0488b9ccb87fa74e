"""GapFiller against pandas' interpolation."""

import numpy as np
import pandas as pd
import pytest
from aeon.pipeline import make_pipeline

from aeon_ene import FastKNeighborsClassifier, GapFiller

import naive

nan = np.nan


@pytest.mark.parametrize("channels", [1, 3])
def test_ragged_series_are_trimmed_and_interpolated(channels):
    random = np.random.default_rng(channels)
    X = [random.normal(size=(channels, length)) for length in random.integers(12, 30, 40)]
    for case in X:
        case[random.random(case.shape) < 0.5] = nan
    before = [case.copy() for case in X]
    for filled, case, original in zip(GapFiller().fit_transform(X), X, before, strict=True):
        frame = pd.DataFrame(case.T)
        frame = frame.loc[frame.first_valid_index() : frame.last_valid_index()]
        np.testing.assert_allclose(filled, frame.interpolate(limit_direction="both").T)
        np.testing.assert_array_equal(case, original)


def test_equal_lengths_give_an_array_of_its_own():
    X = np.array([[[1, nan, 3, nan]], [[nan, 4, 5, 6]]])
    assert GapFiller().transform(X).tolist() == [[[1, 2, 3]], [[4, 5, 6]]]
    whole = np.ones((2, 1, 4))
    assert not np.shares_memory(GapFiller().fit_transform(whole), whole)


def test_what_cannot_be_filled_is_named():
    X = np.ones((3, 2, 4))
    X[2, 1] = nan
    with pytest.raises(ValueError, match="channel 1 of case 2 of X is all NaN"):
        GapFiller().fit_transform(X)
    X[2, 1, 0] = np.inf
    with pytest.raises(ValueError, match="case 2 .*infinity"):
        GapFiller().fit_transform(X)


def test_before_a_classifier_whose_error_names_it():
    X, y = naive.two_classes(0, 16, 24)
    X[::2, :, 20:] = X[1::3, :, 5] = nan
    with pytest.raises(ValueError, match="GapFiller"):
        FastKNeighborsClassifier().fit(X, y)
    assert make_pipeline(GapFiller(), FastKNeighborsClassifier()).fit(X, y).score(X, y) == 1

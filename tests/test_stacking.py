"""Stacking against its definition, and what ENEPlus promises."""

import numpy as np
import pytest
from aeon.datasets import load_arrow_head, load_basic_motions, load_japanese_vowels
from scipy.special import softmax
from sklearn.linear_model import Ridge
from sklearn.metrics import log_loss

from aeon_ene import ENEClassifier, ENEPlusClassifier
from aeon_ene.similarity.ridge import FAINT, PENALTIES

import naive

X, queries = naive.walks(0, 30, 20), naive.walks(1, 7, 20)
y = np.digitize(X[:, 0, -1] + X[:, 0, 5], [-2, 3])


def literal_features(references, accuracies):
    """Of the training cases and then the queries, such that plain ridge on them is the stack's."""
    blend = 0
    for (method, root), accuracy in zip([("dtw", 0.5), ("cid", 1)], accuracies):
        d = naive.pairwise([*X, *queries], X[references], method) ** root
        similar = 1 / (1 + 1.5 * (d / np.median(d[references][d[references] > 0])) ** 2)
        blend += similar * accuracy**4 / (1 - similar[references].mean())
    blend -= blend[:30].mean(axis=0)
    _, sizes, axes = np.linalg.svd(blend[:30], full_matrices=False)
    features = blend @ axes.T / (sizes**2 + FAINT * np.mean(sizes**2)) ** 0.25
    return features / np.sqrt((features[:30] ** 2).sum(axis=1).mean())


@pytest.mark.parametrize("max_references", [None, 12, 5])
def test_the_stack_is_ridge_regression_tuned_by_refitting_without_each_case(max_references):
    ene = ENEClassifier(["dtw", "cid"], rule="stacked", max_references=max_references)
    estimate, stack = ene.fit_predict_proba(X, y), ene._stack
    features, targets = literal_features(stack.references, 1 - ene.error_rates_), np.eye(3)[y]

    def left_out(penalty):
        fits = (
            Ridge(penalty).fit(np.delete(features[:30], i, 0), np.delete(targets, i, 0))
            for i in range(30)
        )
        return np.array([fit.predict(features[i : i + 1])[0] for i, fit in enumerate(fits)])

    assert len(stack.references) == (max_references or 30)
    assert stack.fit.penalty == min(PENALTIES, key=lambda p: ((left_out(p) - targets) ** 2).sum())
    np.testing.assert_allclose(
        estimate, softmax(left_out(stack.fit.penalty) * stack.fit.sharpness, 1), atol=1e-5
    )
    scores = Ridge(stack.fit.penalty).fit(features[:30], targets).predict(features[30:])
    np.testing.assert_allclose(
        ene.predict_proba(queries), softmax(scores * stack.fit.sharpness, 1), atol=1e-5
    )


@pytest.fixture(scope="module")
def arrows():
    (X, y), (queries, truth) = load_arrow_head("train"), load_arrow_head("test")
    return X, y, queries, truth, ENEPlusClassifier().fit(X, y).predict_proba(queries)


def test_probabilities_are_calibrated(arrows):
    *_, truth, probabilities = arrows
    accuracy = np.mean(probabilities.argmax(axis=1) == truth.astype(int))
    assert accuracy > 0.7 and abs(probabilities.max(axis=1).mean() - accuracy) < 0.1
    flatter, own, sharper = (
        log_loss(truth, softmax(np.log(probabilities) * t, 1)) for t in (0.4, 1, 2.5)
    )
    assert own < min(flatter, sharper)


@pytest.mark.parametrize(("scale", "offset"), [(1e-20, 0), (3e20, 0), (7.0, 1e4)])
def test_the_units_of_the_data_change_nothing(arrows, scale, offset):
    X, y, queries, _, expected = arrows
    model = ENEPlusClassifier().fit(X * scale + offset, y)
    np.testing.assert_allclose(model.predict_proba(queries * scale + offset), expected, atol=1e-4)


@pytest.mark.parametrize("size", [0, 1e3, 1e30])
def test_one_flat_or_wild_training_case_changes_little(arrows, size):
    X, y, queries, _, expected = arrows
    odd = size * np.random.default_rng(0).normal(size=X[:1].shape)
    model = ENEPlusClassifier().fit(np.concatenate([X, odd]), np.append(y, y[0]))
    assert np.mean(model.predict_proba(queries).argmax(axis=1) == expected.argmax(axis=1)) > 0.94


@pytest.mark.parametrize("load", [load_basic_motions, load_japanese_vowels])
def test_multivariate_and_unequal_lengths(load):
    queries, truth = load("test")
    assert ENEPlusClassifier().fit(*load("train")).score(queries[::3], truth[::3]) >= 0.97


def test_a_rare_class_and_a_class_of_one_case_are_still_predicted():
    X, y = naive.two_classes(0, 200, 40)
    kept, ramp = (y == 0) | (np.arange(200) < 6), np.linspace(-3, 3, 40)[None, None]
    model = ENEPlusClassifier().fit(np.concatenate([X[kept], ramp]), np.append(y[kept], 2))
    assert model.score(*naive.two_classes(1, 40, 40)) == 1 and model.predict(ramp * 1.01) == 2


def test_the_train_estimate_does_not_see_its_own_label():
    noise = np.random.default_rng(0).integers(0, 2, 80)
    assert np.mean(ENEPlusClassifier().fit_predict(naive.walks(2, 80, 30), noise) == noise) < 0.7


def test_a_query_gets_the_same_answer_alone_as_in_a_batch(arrows):
    X, y, queries, _, expected = arrows
    np.testing.assert_allclose(
        ENEPlusClassifier().fit(X, y).predict_proba(queries[5:6]), expected[5:6], atol=1e-6
    )

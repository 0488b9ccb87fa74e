"""Stacking against its definition, and what ENEPlus promises."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import sklearn
from aeon.datasets import load_arrow_head, load_basic_motions, load_gunpoint, load_japanese_vowels
from scipy.special import softmax
from scipy.stats import skew, zscore
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import adjusted_rand_score, log_loss, roc_auc_score
from sklearn.model_selection import GroupKFold, cross_validate

from aeon_ene import ENEClassifier, ENEPlusClassifier, ENEPlusClusterer, ENEPlusRegressor
from aeon_ene.engine import Runtime
from aeon_ene.estimators.cases import resampled
from aeon_ene.similarity.batch import Intake
from aeon_ene.similarity.recipe import RECIPE
from aeon_ene.similarity.ridge import PENALTIES
from aeon_ene.similarity.views import Summary

import naive

each_stack = pytest.mark.parametrize(
    "model", [ENEPlusClassifier(), ENEClassifier(["euclidean", "dtw", "cid"], rule="stacked")]
)


def waves(seed, count, noise=0.3):
    """Three classes, by frequency."""
    random, y = np.random.default_rng(seed), np.arange(count) % 3
    phases = np.outer(y + 2, np.arange(100)) / 12 + random.uniform(size=(count, 1))
    return (np.sin(phases) + noise * random.normal(size=phases.shape))[:, None], y


def test_the_stack_is_kernel_ridge_tuned_by_refitting_without_each_case():
    X, queries = naive.walks(0, 30, 20), naive.walks(1, 7, 20)
    y = np.digitize(X[:, 0, -1] + X[:, 0, 5], [-2, 3])
    ene = ENEClassifier(["euclidean"], rule="stacked")
    estimate, stack = ene.fit_predict_proba(X, y), ene._stack
    squares = naive.pairwise([*X, *queries], X, "euclidean") ** 2
    apart = squares[:30][y[:, None] < y]
    kernel = 1 / (1 + stack.blend.narrowness * squares / np.quantile(apart, 0.5, method="higher"))
    kernel, targets = kernel / (1 - kernel[:30].mean()), np.eye(3)[y]

    def scores(penalty, train, test):
        ridge = KernelRidge(penalty, kernel="precomputed")
        ridge.fit(kernel[np.ix_(train, train)], targets[train] - 1 / 3)
        return ridge.predict(kernel[np.ix_(test, train)]) + 1 / 3

    def left_out(penalty):
        return np.vstack([scores(penalty, np.delete(range(30), i), [i]) for i in range(30)])

    assert stack.penalty == min(PENALTIES, key=lambda p: ((left_out(p) - targets) ** 2).sum())
    ene._stack = stack._replace(calibration=stack.calibration._replace(usual_isolation=np.inf))
    own, sharpness = scores(stack.penalty, range(30), range(30, 37)), stack.calibration.sharpness
    np.testing.assert_allclose(ene.predict_proba(queries), softmax(own * sharpness, 1), atol=1e-6)
    close = np.isclose(estimate, softmax(left_out(stack.penalty) * sharpness, 1), atol=1e-6)
    assert close.mean() > 0.85  # the most isolated cases fall toward the priors
    sums = ene.influences(queries, n_cases=30).groupby("query").contribution.sum()
    weights = kernel[30:] @ np.linalg.inv(kernel[:30] + stack.penalty * np.eye(30))
    np.testing.assert_allclose(sums, (weights @ targets).max(axis=1), atol=1e-3)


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
    np.testing.assert_allclose(model.predict_proba(queries * scale + offset), expected, atol=5e-3)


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
    model = ENEPlusClassifier(n_jobs=2).fit(X, y)
    np.testing.assert_array_equal(model.predict_proba(queries[5:6]), expected[5:6])
    np.testing.assert_array_equal(model.predict_proba(queries), expected)


@each_stack
@pytest.mark.parametrize("quiet", [120, 900])
def test_a_quiet_majority_with_mislabelled_cases_costs_little(model, quiet):
    (X, y), idle = waves(0, 30), 0.01 * np.random.default_rng(0).normal(size=(quiet, 1, 100))
    model = model.clone().set_params(max_references=150)
    model.fit(np.concatenate([X, idle]), np.r_[y, 0, 1, 2, [3] * (quiet - 3)])
    assert model.score(*waves(1, 90)) >= 0.95 and set(range(30)) <= set(model._stack.references)


@each_stack
def test_far_from_the_data_probabilities_fall_back_to_the_priors(model):
    X, y = (part[np.arange(60) % 6 != 0] for part in waves(0, 60, noise=0.1))
    model, noise = model.clone().fit(X, y), np.random.default_rng(0).normal(size=X.shape)
    for far in noise, 0 * X, 1000 * X:
        np.testing.assert_allclose(model.predict_proba(far), [[0.2, 0.4, 0.4]] * 50, atol=0.01)
    assert model.predict_proba(waves(1, 30, noise=0.1)[0]).max(axis=1).min() > 0.9


@each_stack
@pytest.mark.parametrize("factor", [0, 1e-3])
def test_a_query_far_quieter_than_any_class_falls_back_to_the_priors(model, factor):
    X, y = load_basic_motions("train")  # the quiet class is nearer to zeros than to the others
    model = model.clone().fit(X, y)
    np.testing.assert_allclose(model.predict_proba(factor * X), 0.25, atol=0.01)
    assert model.predict_proba(X).max(axis=1).mean() > 0.9


@each_stack
@pytest.mark.parametrize("jitter", [0, 0.01])
def test_copies_do_not_make_coin_flips_look_learnable(model, jitter):
    random = np.random.default_rng(0)
    X = naive.walks(0, 60, 40).repeat(3, axis=0) + jitter * random.normal(size=(180, 1, 40))
    y, model = random.integers(2, size=60).repeat(3), model.clone()
    assert np.mean(model.fit_predict(X, y) == y) < 0.72
    assert model.predict_proba(naive.walks(1, 50, 40)).max(axis=1).mean() < 0.65


@pytest.mark.parametrize("model", [ENEPlusClassifier(), ENEPlusRegressor()])
def test_groups_leave_a_whole_subject_out(model):
    random, subjects = np.random.default_rng(0), np.arange(40).repeat(4)
    X = random.normal(size=(40, 1, 30))[subjects] + 0.7 * random.normal(size=(160, 1, 30))
    y = random.integers(2, size=40)[subjects]
    assert np.mean(np.abs(model.fit_predict(X, y) - y) < 0.5) > 0.9
    assert np.mean(np.abs(model.fit_predict(X, y, groups=subjects) - y) < 0.5) < 0.72
    with pytest.raises(TypeError, match="group_ids"):
        model.fit_predict(X, y, group_ids=subjects)


def test_groups_and_weights_pass_through_scikit_learns_routing():
    (X, y), groups, weights = waves(0, 24), np.arange(24) // 6, 1.0 + np.arange(24) % 5
    with sklearn.config_context(enable_metadata_routing=True):
        model = ENEPlusClassifier().set_fit_request(sample_weight=True)
        model.set_score_request(sample_weight=False)
        params = {"groups": groups, "sample_weight": weights}
        options = {"return_estimator": True, "return_indices": True, "error_score": "raise"}
        found = cross_validate(model, X, y, cv=GroupKFold(2), params=params, **options)
    train = found["indices"]["train"][0]
    direct = ENEPlusClassifier().fit(X[train], y[train], groups[train], weights[train])
    np.testing.assert_array_equal(found["estimator"][0].predict_proba(X), direct.predict_proba(X))


def test_a_case_of_no_weight_might_as_well_be_absent():
    (X, y), queries = waves(0, 40, noise=1.5), waves(1, 10, noise=1.5)[0]
    spoilt, weights = np.r_[y[:30], (y[30:] + 1) % 3], 7.0 * (np.arange(40) < 30)
    found = ENEPlusClassifier().fit(X, spoilt, sample_weight=weights).predict_proba(queries)
    expected = ENEPlusClassifier().fit(X[:30], y[:30]).predict_proba(queries)
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_class_weights_rescue_a_rare_class():
    def problem(seed, y):
        bump = np.exp(-np.square(np.arange(40) - 20) / 20) * y[:, None]
        return np.random.default_rng(seed).normal(size=bump.shape) + 1.2 * bump, y

    train, test = problem(0, np.r_[[0] * 250, [1] * 5]), problem(1, np.arange(200) % 2)
    plain, balanced, explicit = (
        ENEPlusClassifier(class_weight=weight).fit(*train)
        for weight in (None, "balanced", {0: 1, 1: 50})
    )
    assert balanced.score(*test) > plain.score(*test) + 0.15
    np.testing.assert_allclose(*(m.predict_proba(test[0]) for m in (balanced, explicit)), atol=1e-4)


@pytest.mark.parametrize("weight", ["even", {0: -1}, {7: 2}, {0: 0, 1: 0}])
def test_bad_class_weights_are_refused(weight):
    with pytest.raises(ValueError, match="class_weight"):
        ENEPlusClassifier(class_weight=weight).fit(*waves(0, 9))


def test_novelty_flags_strange_queries_and_few_ordinary_ones():
    (X, y), (queries, truth) = waves(0, 150), waves(1, 300)
    model = ENEPlusClassifier().fit(X[y < 2], y[y < 2])
    novelty, noise = model.novelty(queries), np.random.default_rng(0).normal(size=X.shape)
    assert 0.005 < np.mean(novelty[truth < 2] > 0.95) < 0.12
    assert roc_auc_score(truth == 2, novelty) > 0.95
    assert min(model.novelty(far).min() for far in (noise, 1000 * X, X / 1000)) > 0.95


@pytest.mark.parametrize("wander", [False, True])
def test_channels_that_carry_nothing_are_weighted_down(wander):
    (X, y), noise = waves(0, 120, noise=1), np.random.default_rng(0).normal(size=(120, 20, 100))
    X = np.concatenate([noise.cumsum(axis=2) if wander else noise, X], axis=1)
    model = ENEPlusClassifier().fit(X[:45], y[:45])
    assert model.channel_weights_[20] == 1 and model.channel_weights_[:20].sum() < 0.3
    assert model.score(X[45:], y[45:]) > 0.95


def test_the_luckiest_of_many_useless_channels_does_not_take_all_the_weight():
    model = ENEPlusClassifier(["bands"]).fit(naive.walks(0, 30, 40, 400), np.arange(30) % 2)
    assert model.channel_weights_.max() < 0.1 * model.channel_weights_.sum()


def test_queries_may_come_at_another_sampling_rate():
    model, (queries, truth) = (
        ENEPlusClassifier().fit(*load_gunpoint("train")),
        load_gunpoint("test"),
    )
    changed = resampled(queries, 75), queries[..., ::2], resampled(queries, 300)
    assert min(model.score(Q, truth) for Q in changed) > model.score(queries, truth) - 0.03
    mixed = [changed[0][0], queries[1], changed[2][2]]
    alone = [model.predict_proba(case[None])[0] for case in mixed]
    np.testing.assert_array_equal(model.predict_proba(mixed), alone)


def test_a_change_of_rate_is_not_taken_for_less_noise():
    def problem(seed):
        random, y = np.random.default_rng(seed), np.arange(60) % 2
        noise = random.normal(size=(60, 1, 120)) * (0.1 + 0.1 * y)[:, None, None]
        return noise + np.sin(np.outer(y + 4, np.arange(120)) / 40)[:, None], y

    queries, truth = problem(1)
    assert ENEPlusClassifier().fit(*problem(0)).score(resampled(queries, 60), truth) == 1


def test_one_case_for_each_class_gives_sensible_probabilities():
    queries, truth = waves(1, 60)
    probabilities = ENEPlusClassifier().fit(*waves(0, 3)).predict_proba(queries)
    assert (probabilities.argmax(axis=1) == truth).mean() > 0.9
    assert 0.55 < probabilities.max(axis=1).mean() < 0.95


@pytest.mark.parametrize("name", RECIPE)
def test_every_member_works_alone(name):
    assert ENEPlusClassifier([name]).fit(*waves(0, 30, 0.05)).score(*waves(1, 30, 0.05)) > 0.8


@pytest.mark.parametrize("shape", [(2, 1, 1), (4, 1, 2), (5, 2, 3), (6, 7, 17)])
@pytest.mark.parametrize("size", [0, 1])
def test_tiny_and_flat_data_give_finite_answers(shape, size):
    X, y = size * np.random.default_rng(0).normal(size=shape), np.arange(shape[0]) % 2
    queries = [np.ones((shape[1], length)) for length in (2, 3, 50)]
    model = ENEPlusClassifier(list(RECIPE))
    for answer in model.fit_predict_proba(X, y), model.predict_proba(queries):
        np.testing.assert_allclose(answer.sum(axis=1), 1)
    assert np.isfinite(ENEPlusRegressor().fit(X, y).predict(queries)).all()


@pytest.mark.parametrize("max_references", [None, 100])
def test_the_regressor_learns_a_smooth_function_in_any_units(max_references):
    X = naive.walks(0, 200, 40)
    y = 1e9 + 1e4 * (X.max(axis=(1, 2)) - X[:, 0, 20])
    model = ENEPlusRegressor(max_references=max_references)
    estimate, error = model.fit_predict(X[:150], y[:150]), model.predict(X[150:]) - y[150:]
    assert error.std() < 0.45 * y.std() and 0.5 < (estimate - y[:150]).std() / error.std() < 2


def test_the_regressor_stays_near_the_mean_of_noise_and_of_a_constant():
    X, y = naive.walks(0, 80, 30), np.random.default_rng(0).normal(size=60)
    assert ENEPlusRegressor().fit(X[:60], y).predict(X[60:]).std() < 0.25
    np.testing.assert_array_equal(ENEPlusRegressor().fit(X[:9], np.full(9, 3.0)).predict(X), 3)


@pytest.mark.parametrize("max_references", [None, 30])
def test_the_clusterer_finds_classes_and_represents_each(max_references):
    (X, y), (queries, truth) = waves(0, 90), waves(1, 30)
    model = ENEPlusClusterer(3, max_references=max_references).fit(X)
    assert adjusted_rand_score(np.r_[y, truth], np.r_[model.labels_, model.predict(queries)]) == 1
    distances = model.fit_transform(X)
    np.testing.assert_array_equal(distances.argmin(axis=1), model.labels_)
    np.testing.assert_array_equal(distances.argmin(axis=0), model.medoid_indices_)
    np.testing.assert_array_equal(model.cluster_centers_, X[model.medoid_indices_])


@pytest.mark.parametrize("X", [np.ones((9, 20)), naive.walks(0, 2, 20).repeat(5, axis=0)])
def test_more_clusters_than_distinct_series_are_refused(X):
    with pytest.raises(ValueError, match="n_clusters is 3, but X has only"):
        ENEPlusClusterer(3).fit(X)
    assert not ENEPlusClusterer(1).fit_predict(X).any()


def test_lone_queries_get_their_own_answers_on_threads_and_after_pickling():
    X, y = load_basic_motions("train")
    model, queries = ENEPlusClassifier(["warped", "warped_slopes"]).fit(X, y), X[:, :, ::-1]
    with ThreadPoolExecutor(4) as pool:
        alone = np.concatenate(list(pool.map(model.predict_proba, queries[:, None])))
    np.testing.assert_array_equal(alone, model.predict_proba(queries))
    sent = pickle.loads(pickle.dumps(model._members))  # as a cluster gets them
    np.testing.assert_array_equal(
        list(sent(X[:1], Runtime())), np.array(list(sent(X, Runtime())))[:, :1]
    )


def test_the_summary_holds_the_statistics_of_values_and_differences():
    X = np.random.default_rng(0).exponential(size=(3, 2, 30))
    summary = Summary(22)(Intake(None, 30, resample=True)(X))
    for values, found in (X[1, 1], summary[1, 1, :11]), (np.diff(X[1, 1]), summary[1, 1, 11:]):
        scores, quantiles = zscore(values), np.percentile(values, [0, 10, 25, 50, 75, 90, 100])
        shape = skew(values), np.mean(scores[1:] * scores[:-1])
        np.testing.assert_allclose(found, [values.mean(), values.std(), *quantiles, *shape], 1e-6)

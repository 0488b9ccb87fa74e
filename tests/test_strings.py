"""The string kernels against their definitions, and the machines on them against scikit-learn's."""

from collections import Counter
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import sklearn
from aeon.transformations.collection.dictionary_based import SAX
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.svm import SVC
from sklearn.utils import estimator_checks

from aeon_ene import StringKernelClassifier, StringKernelSVC
from aeon_ene.classification.string_kernel import sax_letters, segment_means
from aeon_ene.engine.schedule import workers
from aeon_ene.strings import edit_kernel, ngram_kernel, subsequence, subsequence_kernel, word_kernel

import naive

texts = st.lists(st.text("ab é\0😀\ud800", max_size=11), min_size=1, max_size=12)


def cosines(features, X, Y):
    def dot(a, b):
        return sum(weight * b[key] for key, weight in a.items())

    pairs = ((features(x), features(y)) for x in X for y in Y)
    return np.reshape(
        [dot(a, b) / (np.sqrt(dot(a, a) * dot(b, b)) or 1) for a, b in pairs], (len(X), -1)
    )


def check(kernel, features, X, Y, **params):
    np.testing.assert_allclose(kernel(X, Y, **params), cosines(cache(features), X, Y), atol=1e-12)
    np.testing.assert_allclose(kernel(X, **params), cosines(cache(features), X, X), atol=1e-12)


@given(X=texts, Y=texts, order=st.sampled_from([1, 2, 4]), decay=st.sampled_from([0.1, 0.5, 1.0]))
def test_subsequences(X, Y, order, decay):
    def features(text):
        weights = Counter()
        for places in combinations(range(len(text)), order):
            weights[tuple(text[p] for p in places)] += decay ** (places[-1] - places[0] + 1)
        return weights

    check(subsequence_kernel, features, X, Y, order=order, decay=decay)


@given(X=texts, Y=texts, order=st.integers(1, 4))
def test_words_and_ngrams(X, Y, order):
    check(word_kernel, lambda text: Counter(text.split()), X, Y)
    check(
        ngram_kernel,
        lambda text: Counter(zip(*(text[k:] for k in range(order)))),
        X,
        Y,
        order=order,
    )


@cache
def levenshtein(a, b):
    if not a or not b:
        return len(a + b)
    return min(
        levenshtein(a[1:], b) + 1,
        levenshtein(a, b[1:]) + 1,
        levenshtein(a[1:], b[1:]) + (a[0] != b[0]),
    )


@given(X=texts, Y=texts)
def test_edit_distance(X, Y):
    distances, own = (np.array([[levenshtein(x, y) for y in Y] for x in side]) for side in (X, Y))
    np.testing.assert_allclose(edit_kernel(X, Y, decay=0.3), np.exp(-0.3 * distances))
    mean = own.sum() / (own.size - len(Y)) if own.any() else 1
    np.testing.assert_allclose(edit_kernel(X, Y), np.exp(-distances / mean))


def corpus(seed, count, classes):
    random, y = np.random.default_rng(seed), np.arange(count) % classes
    words = np.array(["oil", "crude", "price", "wheat", "corn", "bank", "rate", "ship", "port"])
    return [
        " ".join(words[(2 * label + random.integers(0, 4, random.integers(3, 12))) % 9])
        for label in y
    ], y


def test_tiles_and_threads_change_nothing(monkeypatch):
    X = corpus(0, 41, 2)[0]
    expected = subsequence_kernel(X, X)
    monkeypatch.setattr(subsequence, "_TILE", 10)
    monkeypatch.setattr(workers, "SMALL_JOB", 0)
    for Y in X, None:
        np.testing.assert_allclose(subsequence_kernel(X, Y, n_jobs=2), expected, rtol=1e-12)


KERNELS = {
    "subsequence": subsequence_kernel,
    "edit": edit_kernel,
    "words": word_kernel,
    "ngram": ngram_kernel,
}


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize("classes", [2, 4])
def test_support_vectors_alone_give_the_precomputed_machines_answers(name, classes):
    (X, y), queries = corpus(1, 80, classes), [*corpus(2, 30, classes)[0], "", "unseen ünïcode"]
    ours = StringKernelSVC(name).fit(X, y)
    theirs = SVC(C=10, kernel="precomputed", break_ties=True).fit(KERNELS[name](X), y)
    kernel = KERNELS[name](queries, X)
    np.testing.assert_allclose(
        ours.decision_function(queries), theirs.decision_function(kernel), atol=1e-9
    )
    np.testing.assert_array_equal(ours.predict(queries), theirs.predict(kernel))
    assert ours.support_vectors_ == [X[i] for i in theirs.support_] and len(ours.support_) < 80


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_valid_tag_types",
        "check_no_attributes_set_in_init",
        "check_parameters_default_constructible",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_get_params_invariance",
        "check_set_params",
        "check_mixin_order",
        "check_estimators_unfitted",
    ],
)
def test_scikit_learns_checks_that_need_no_numeric_data(check):
    assert getattr(estimator_checks, check)("StringKernelSVC", StringKernelSVC()) is None


def test_columns_of_a_frame_weights_and_metadata_routing():
    texts, y = corpus(4, 30, 3)
    table = pd.DataFrame({"text": texts, "label": np.array(["oil", "grain", "bank"])[y]})
    expected = StringKernelSVC().fit(texts, table["label"].tolist()).decision_function(texts)
    for X, labels in (table[["text"]], table[["label"]]), (table["text"], table["label"].values):
        model = StringKernelSVC().fit(X, labels)
        np.testing.assert_array_equal(model.decision_function(X), expected)
        assert model.score(X, labels) == 1
    wrong = table["label"].where(y > 0, "bank")
    assert model.score(texts, wrong, sample_weight=1 + 3 * (y == 0)) == pytest.approx(1 / 3)
    with sklearn.config_context(enable_metadata_routing=True):
        model.set_fit_request(sample_weight=True).set_score_request(sample_weight=True)
        params = {"sample_weight": np.arange(30.0)}
        assert cross_val_score(model, texts, y, cv=2, params=params).min() > 0.6


def test_a_string_of_no_weight_is_as_good_as_absent():
    texts, y = corpus(5, 30, 2)
    weighted = StringKernelSVC().fit(texts, y, sample_weight=np.arange(30) >= 9)
    absent = StringKernelSVC().fit(texts[9:], y[9:])
    np.testing.assert_array_equal(weighted.support_, absent.support_ + 9)
    np.testing.assert_allclose(weighted.decision_function(texts), absent.decision_function(texts))


def test_only_the_edit_kernel_reads_a_prefix_by_default():
    X = ["a" * 400, "b" * 400]
    settings = {"kernel": "edit"}, {"kernel": "edit", "max_length": None}, {"kernel": "ngram"}
    read = [
        len(StringKernelSVC(**params).fit(X, [0, 1]).support_vectors_[0]) for params in settings
    ]
    assert read == [300, 400, 400]


def test_in_a_grid_search_on_an_array_of_strings():
    X, y = corpus(3, 40, 2)
    search = GridSearchCV(StringKernelSVC(), {"max_length": [1, None]}, cv=2, error_score="raise")
    assert search.fit(np.array(X), np.array(["no", "yes"])[y]).best_params_ == {"max_length": None}


@pytest.mark.parametrize(
    ("X", "params", "message"),
    [
        ("one text", {}, "X must be a one-dimensional sequence of strings"),
        (["a", None], {}, "item 1 of X must be a string"),
        (["a"], {}, "X has 1.* y has 2"),
        (["a", "b"], {"kernel": "rbf"}, "kernel must be one of"),
        (["a", "b"], {"kernel": "subsequence", "decay": 2}, "decay must be"),
        (["a", "b"], {"order": 0}, "order must be at least 1"),
        (["a", "b"], {"C": 0}, "C must be above 0"),
    ],
)
def test_bad_input(X, params, message):
    with pytest.raises((TypeError, ValueError), match=message):
        StringKernelSVC(**params).fit(X, [0, 1])


def test_a_gram_matrix_beyond_memory_is_refused_with_its_size():
    with pytest.raises(MemoryError, match="1,000,000 × 1,000,000 Gram matrix needs 8,000.0 GB"):
        StringKernelSVC().fit(["a"] * 10**6, np.arange(10**6) % 2)


def test_the_letters_are_those_of_aeons_sax(python, tmp_path):
    X = naive.z_normalised(naive.walks(0, 5, 50, 2))
    np.save(tmp_path / "X.npy", X)
    script = f"""
        import numpy as np
        from {SAX.__module__} import SAX
        print(*SAX(16, 6).fit_transform(np.load("X.npy")).astype(int).flat)
    """
    expected = ["abcdef"[int(symbol)] for symbol in python(script, NUMBA_DISABLE_JIT="1").split()]
    assert sax_letters(segment_means(X, 16), 6).ravel().tolist() == expected


@pytest.mark.parametrize("name", KERNELS)
def test_series_are_classified_as_their_strings_are(name):
    (X, y), queries = naive.two_classes(0, 20, 32), naive.walks(1, 15, 32)

    def spell(X):
        letters = sax_letters(naive.z_normalised(X).reshape(len(X), 16, 2).mean(axis=2), 12)
        words = [["".join(word) for word in row.reshape(4, 4)] for row in letters]
        return [(" " * (name == "words")).join(row) for row in words]

    model = StringKernelClassifier(name, 16, slopes=False).fit(X, y)
    np.testing.assert_array_equal(
        model.predict(queries), StringKernelSVC(name).fit(spell(X), y).predict(spell(queries))
    )

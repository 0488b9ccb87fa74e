"""The shapelet ensemble against a literal version of its paper."""

import numpy as np
import pytest
from aeon.datasets import load_basic_motions
from scipy.stats import entropy

from aeon_ene import ShapeletEvidenceClassifier
from aeon_ene.classification.shapelet_evidence.candidates import sampled
from aeon_ene.classification.shapelet_evidence.forest import grow_forest
from aeon_ene.classification.shapelet_evidence.trees import count_votes
from aeon_ene.engine import Runtime, best_matches, collect

import naive


def match(shapelet, series, dilation=1, normalised=True):
    span = (len(shapelet) - 1) * dilation + 1
    windows = np.array([series[p : p + span : dilation] for p in range(len(series) - span + 1)])
    if normalised:
        shapelet, windows = naive.z_normalised(shapelet), naive.z_normalised(windows)
    return ((windows - shapelet) ** 2).mean(axis=1)


@pytest.mark.parametrize("offset", [0, 1e6])
def test_best_matches(offset):
    series = [x[0] + offset for x in naive.walks(0, 19, (20, 40))]
    series[3][:], series[4][5:15] = offset + 0.1, offset
    collection = collect(series, "X")
    chosen = sampled(collection.lengths, np.arange(19) % 2, 20, 60, True, np.random.RandomState(0))
    distances, positions = best_matches(chosen.cut(collection), collection, Runtime())
    for s, (case, start, length, dilation, normalised) in enumerate(zip(*chosen)):
        for i, x in enumerate(series):
            gaps = match(series[case][start::dilation][:length], x, dilation, normalised)
            assert distances[i, s] == pytest.approx(gaps.min(), abs=1e-7)
            assert gaps[int(positions[i, s])] == pytest.approx(gaps.min(), abs=1e-7)


def best_split(shapelets, X, y, waiting):
    """The first shapelet and threshold with the most gain for its own class, which lies near."""
    best = (-1, None)
    for shapelet, label in shapelets:
        if label not in waiting:
            continue
        distances, own = np.array([match(shapelet, x).min() for x in X]), y == label
        ordered = np.sort(distances)
        for low, high in zip(ordered, ordered[1:]):
            near = distances <= low
            if high - low > 1e-9 and own[near].mean() > own.mean():
                parts = [(1, own), *((-side.mean(), own[side]) for side in (near, ~near))]
                gain = sum(share * entropy(np.bincount(part)) for share, part in parts)
                if gain > best[0] + 1e-9:
                    best = gain, (shapelet, (low + high) / 2, label)
    return best[1]


def decision_list(X, y):
    size = X.shape[1]
    shapelets = [
        (x[s : s + n], c)
        for x, c in zip(X, y)
        for n in range(3, size + 1)
        for s in range(size - n + 1)
    ]
    waiting, rules, left = sorted(set(y)), [], np.ones(len(y), bool)
    while len(waiting) > 1:
        rules.append(best_split(shapelets, X[left], y[left], waiting))
        shapelet, threshold, label = rules[-1]
        waiting.remove(label)
        left &= (y != label) & [match(shapelet, x).min() > threshold for x in X]
    order = [label for *_, label in rules] + waiting
    return order, lambda x: next((c for s, t, c in rules if match(s, x).min() <= t), waiting[0])


def test_the_papers_form():
    y = np.arange(12) % 3
    X, queries = (
        naive.walks(1, 12, 8, 3) + 2 * np.eye(8)[2 * y + 1][:, None],
        naive.walks(2, 8, 8, 3),
    )
    model = ShapeletEvidenceClassifier("list", "paper", n_shapelets=None).fit(X, y)
    sources = []
    for channel in range(3):
        order, predict = decision_list(X[:, channel], y)
        g = np.mean([predict(x) for x in X[:, channel]] == y)
        assert model.weights_[channel] == g >= 0.5
        masses = np.zeros((len(queries), 4))
        for mass, query in zip(masses, queries[:, channel]):
            mass[sorted(order, key=lambda c: c != predict(query))] = (
                g**2,
                (1 - g**2) / 2,
                (1 - g**2) / 2,
            )
            mass[mass < 0.1] = 0
            mass[3] = max(1 - mass.sum(), 1e-9)
        sources.append(masses)
    fused = np.array([naive.dempster(case) for case in np.stack(sources, axis=1)])
    np.testing.assert_allclose(model.belief(queries), fused[:, :3], atol=1e-6)
    np.testing.assert_allclose(model.plausibility(queries), fused[:, :3] + fused[:, 3:], atol=1e-6)
    assert model.shapelets_.groupby("channel").size().tolist() == [2, 2, 2]


def test_each_tree_fits_its_bag_and_is_scored_on_the_rest():
    features, y = naive.walks(3, 40, 6)[:, 0].astype(np.float32), np.arange(40) % 3
    trees, accuracy = grow_forest(
        features, y, np.arange(len(y)), 7, np.random.RandomState(0), [False]
    )

    def descend(node, case):
        if trees.feature[node] < 0:
            return trees.label[node]
        near = case[trees.feature[node]] <= trees.threshold[node]
        return descend((trees.near if near else trees.far)[node], case)

    random, votes, unseen = np.random.RandomState(0), np.zeros((40, 3)), np.zeros((40, 3))
    for root in trees.roots:
        bag, answers = random.permutation(40) < 34, np.array([descend(root, x) for x in features])
        np.testing.assert_array_equal(answers[bag], y[bag])
        votes += np.eye(3)[answers]
        unseen += np.eye(3)[answers] * ~bag[:, None]
    np.testing.assert_array_equal(count_votes(trees, features, 3), votes)
    assert accuracy == np.mean((unseen.argmax(axis=1) == y) & unseen.any(axis=1))


def test_trees_split_on_the_features_that_carry_information():
    y, features = np.arange(60) % 2, np.random.default_rng(0).normal(size=(60, 400))
    features[:, :40] = y[:, None]
    trees, _ = grow_forest(
        features.astype(np.float32), y, np.arange(len(y)), 50, np.random.RandomState(0), [False]
    )
    assert np.mean(trees.feature[trees.roots] < 40) > 0.7  # a blind choice would give 0.15


def test_real_data_with_a_useless_channel():
    (X, y), (queries, truth) = load_basic_motions("train"), load_basic_motions("test")
    X[:, 2] = 0
    model = ShapeletEvidenceClassifier(n_shapelets=200, n_estimators=40).fit(X * 1e20, y)
    assert model.score(queries * 1e20, truth) == 1 and 2 not in model.channels_
    raw = model.shapelets_.query("not normalised").iloc[0]
    np.testing.assert_allclose(
        raw["values"], 1e20 * X[raw.case, raw.channel, raw.start :: raw.dilation][: raw.length]
    )


def test_every_subsequence_of_large_data_is_refused_with_its_size():
    with pytest.raises(MemoryError, match="GB.*lower n_shapelets"):
        ShapeletEvidenceClassifier(n_shapelets=None).fit(
            np.zeros((500, 1, 1000)), np.arange(500) % 2
        )

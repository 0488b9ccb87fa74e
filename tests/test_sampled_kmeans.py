"""Sampled k-means against a literal version of its two jobs, and against plain k-means."""

import tracemalloc
from itertools import combinations

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from aeon_ene import SampledKMeans
from aeon_ene.clustering.medoids import k_medoids
from aeon_ene.engine.schedule import workers

import naive

X, truth = make_blobs(6000, 8, centers=5, random_state=0)


def test_the_two_jobs():
    model = SampledKMeans(5, partition_size=2000, sample_fraction=1.0).fit(X)
    parts = [KMeans(10, random_state=0).fit(part) for part in np.split(X, 3)]
    pooled = np.vstack([part.cluster_centers_ for part in parts])
    counts = np.concatenate([np.bincount(part.labels_) for part in parts])
    expected = (
        KMeans(5, n_init=10, random_state=0).fit(pooled, sample_weight=counts).cluster_centers_
    )
    centres = model.cluster_centers_[:, 0]
    np.testing.assert_allclose(np.sort(centres, axis=0), np.sort(expected, axis=0), atol=0.02)
    squares = ((X[:, None] - centres) ** 2).sum(axis=2)
    np.testing.assert_array_equal(model.labels_, squares.argmin(axis=1))
    np.testing.assert_array_equal(model.predict(X), model.labels_)
    assert model.inertia_ == pytest.approx(squares.min(axis=1).sum())
    np.testing.assert_allclose(model.transform(X), np.sqrt(squares))
    assert model.medoid_indices_ is None


@pytest.mark.parametrize("order", [np.arange(6000), np.argsort(truth)], ids=["shuffled", "sorted"])
def test_inertia_is_near_that_of_k_means_whatever_the_threads(order, monkeypatch):
    monkeypatch.setattr(workers, "SMALL_JOB", 0)
    one, two = (SampledKMeans(5, partition_size=700, n_jobs=n).fit(X[order]) for n in (1, 2))
    assert one.inertia_ < 1.02 * KMeans(5, n_init=3, random_state=0).fit(X).inertia_
    np.testing.assert_array_equal(one.cluster_centers_, two.cluster_centers_)


def test_a_memory_map_is_read_a_partition_at_a_time(tmp_path):
    np.save(tmp_path / "X.npy", np.tile(X, (50, 4)).astype(np.float32))
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    SampledKMeans(5).fit(mapped[:1000])
    tracemalloc.start()
    model = SampledKMeans(5, partition_size=10000).fit(mapped)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < mapped.nbytes / 4 and len(set(zip(model.labels_, np.tile(truth, 50)))) == 5


@pytest.mark.parametrize("length", [20, (10, 30)])
def test_medoids_are_cases_and_near_the_best_there_are(length):
    series = naive.walks(0, 24, length)
    matrix, model = (
        naive.pairwise(series, series, "dtw"),
        SampledKMeans(3, "dtw", partition_size=8).fit(series),
    )
    chosen = model.medoid_indices_
    for index, centre in zip(chosen, model.cluster_centers_, strict=True):
        np.testing.assert_array_equal(centre, series[index])
    np.testing.assert_allclose(model.transform(series), matrix[:, chosen])
    np.testing.assert_array_equal(model.labels_, matrix[:, chosen].argmin(axis=1))
    best = min(matrix[:, list(trio)].min(axis=1).sum() for trio in combinations(range(24), 3))
    assert model.inertia_ == pytest.approx(matrix[:, chosen].min(axis=1).sum())
    assert model.inertia_ <= 1.1 * best


@pytest.mark.parametrize(
    ("distance", "sizes", "shift", "partition_size"),
    [
        ("euclidean", [50], 30, 100000),
        ("euclidean", [1], 300, 700),
        ("euclidean", [9, 20, 4], 100, 3000),
        ("dtw", [10], 60, 100000),
        ("msm", [15, 15], 3000, 5000),
    ],
)
def test_small_distant_clusters_are_found(distance, sizes, shift, partition_size):
    random = np.random.default_rng(0)
    groups = random.permutation(np.repeat(range(len(sizes) + 1), [10000 - sum(sizes), *sizes]))
    series = random.normal(size=(10000, 1, 10)) + shift * groups[:, None, None]
    for seed in range(8):
        model = SampledKMeans(len(sizes) + 1, distance, None, partition_size, random_state=seed)
        assert adjusted_rand_score(groups, model.fit_predict(series)) == 1
        if distance != "euclidean":
            np.testing.assert_array_equal(series[model.medoid_indices_], model.cluster_centers_)


@pytest.mark.parametrize("dtype", [np.uint8, np.int8, np.float32, bool])
@pytest.mark.parametrize(("distance", "length"), [("euclidean", 7), ("cid", 20), ("ddtw", 2)])
def test_queries_are_resampled_as_float64(distance, length, dtype):
    random = np.random.default_rng(0)
    model = SampledKMeans(3, distance).fit(random.normal(0, 100, (30, 1, 12)))
    queries = random.integers(-120, 120, (40, 1, length)).astype(dtype)
    np.testing.assert_array_equal(model.transform(queries), model.transform(queries.astype(float)))
    np.testing.assert_array_equal(model.predict(queries), model.predict(queries.astype(float)))


def test_a_nan_that_resampling_would_skip_is_named():
    queries = np.zeros((3, 100))
    queries[2, 7] = np.nan
    with pytest.raises(ValueError, match="case 2 of X contains NaN"):
        SampledKMeans(2).fit(X[:99]).predict(queries)


def test_weights_move_a_medoid():
    distances = np.abs(np.subtract.outer(*[np.arange(5.0)] * 2))
    assert k_medoids(distances, np.ones(5), 1, 5) == [2]
    assert k_medoids(distances, np.array([1, 1, 1, 1, 9.0]), 1, 5) == [4]


def test_more_clusters_than_distinct_cases():
    for distance in "euclidean", "dtw":
        assert SampledKMeans(4, distance).fit(np.repeat(np.eye(2), 5, axis=0)).inertia_ == 0


def test_an_error_counts_cases_from_the_start_of_the_data():
    bad = X.copy()
    bad[4321, 2] = np.nan
    with pytest.raises(ValueError, match="case 4321 of X contains NaN"):
        SampledKMeans(5, partition_size=1000).fit(bad)
    with pytest.raises(ValueError, match="n_clusters is 9, but X has 4 cases"):
        SampledKMeans(9).fit(X[:4])

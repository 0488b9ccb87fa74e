"""NeighborsTransformer against the whole matrix, alone and in scikit-learn's pipelines."""

import numpy as np
import pytest
from sklearn.cluster import DBSCAN, SpectralClustering
from sklearn.manifold import TSNE, Isomap, SpectralEmbedding
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsTransformer
from sklearn.pipeline import make_pipeline

from aeon_ene import NeighborsTransformer
from aeon_ene.distances import pairwise_distance

import naive


def rows_of(graph):
    edges = graph.indptr[1:-1]
    parts = zip(np.split(graph.data, edges), np.split(graph.indices, edges))
    return [list(zip(values.tolist(), columns.tolist())) for values, columns in parts]


@pytest.mark.parametrize(
    "size", [{"n_neighbors": 2}, {"n_neighbors": 39}, {"radius": 0}, {"radius": 9}]
)
@pytest.mark.parametrize("mode", ["distance", "connectivity"])
@pytest.mark.parametrize(
    ("length", "distance", "params"),
    [(16, "dtw", {"max_shift": 3}), ((8, 20), "msm", {}), (16, "cid", {})],
)
def test_rows_are_those_of_the_sorted_matrix(length, distance, params, mode, size):
    X, queries = naive.walks(0, 40, length), naive.walks(1, 7, length)
    X[3] = X[8] = X[9] = X[20] = X[5]
    model = NeighborsTransformer(**size, distance=distance, distance_params=params, mode=mode)
    graphs = model.fit_transform(X), model.transform(X), model.transform(queries)
    for graph, cases in zip(graphs, (X, X, queries)):
        expected = []
        for distances in pairwise_distance(cases, X, method=distance, **params).tolist():
            row = sorted(zip(distances, range(40)))
            if "radius" in size:
                row = [entry for entry in row if entry[0] <= size["radius"]]
            else:
                row = row[: size["n_neighbors"] + (mode == "distance")]
            expected.append([(d if mode == "distance" else 1, column) for d, column in row])
        assert graph.shape == (len(cases), 40) and rows_of(graph) == expected


X, y = naive.two_classes(0, 60, 20)
MATRIX = pairwise_distance(X, method="dtw")


@pytest.mark.filterwarnings("error::sklearn.exceptions.EfficiencyWarning")
def test_dbscan_on_a_radius_graph_is_dbscan_on_the_matrix():
    radius = np.quantile(MATRIX, 0.45)
    dbscan = DBSCAN(radius, min_samples=4, metric="precomputed")
    expected = dbscan.fit_predict(MATRIX)
    assert adjusted_rand_score(y, expected) == 1
    pipeline = make_pipeline(NeighborsTransformer(radius=radius), dbscan)
    np.testing.assert_array_equal(pipeline.fit_predict(X), expected)


@pytest.mark.filterwarnings("error::sklearn.exceptions.EfficiencyWarning")
@pytest.mark.parametrize(
    ("step", "method"),
    [
        (TSNE(metric="precomputed", init="random", perplexity=9, max_iter=250), "fit_transform"),
        (SpectralClustering(2, affinity="precomputed_nearest_neighbors"), "fit_predict"),
        (
            SpectralEmbedding(affinity="precomputed_nearest_neighbors", n_neighbors=35),
            "fit_transform",
        ),
        (Isomap(n_neighbors=34, metric="precomputed"), "fit_transform"),
    ],
    ids=lambda value: type(value).__name__,
)
@pytest.mark.filterwarnings("ignore:Graph is not fully connected")
def test_embeddings_and_spectral_clusters_are_those_of_scikit_learns_own_graph(step, method):
    if "random_state" in step.get_params():
        step.set_params(random_state=0)
    ours = make_pipeline(NeighborsTransformer(35), step)
    theirs = make_pipeline(KNeighborsTransformer(n_neighbors=35, metric="precomputed"), step)
    np.testing.assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(MATRIX), atol=1e-6)


def test_new_cases_in_a_pipeline():
    queries, knn = naive.walks(1, 15, 20), KNeighborsClassifier(3, metric="precomputed")
    expected = knn.fit(MATRIX, y).predict_proba(pairwise_distance(queries, X, method="dtw"))
    pipeline = make_pipeline(NeighborsTransformer(3), knn).fit(X, y)
    np.testing.assert_array_equal(pipeline.predict_proba(queries), expected)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"n_neighbors": 60}, "needs 61 cases in 'distance' mode, but X has 60"),
        ({"radius": -1}, "radius must be"),
        ({"mode": "weights"}, "mode must be one of"),
        ({"distance": "sbd"}, "distance must be one of"),
    ],
)
def test_bad_parameters(params, message):
    with pytest.raises(ValueError, match=message):
        NeighborsTransformer(**params).fit(X)

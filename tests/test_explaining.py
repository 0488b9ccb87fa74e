"""Tables and plots that trace a prediction."""

import matplotlib
import numpy as np
import pytest
from aeon.classification import DummyClassifier
from aeon.distances import dtw_alignment_path

import aeon_ene
from aeon_ene import plotting

import naive

matplotlib.use("Agg")
X, codes = naive.two_classes(0, 20, 30)
y, queries = np.array([r"$\slow$", "fast"])[codes], naive.two_classes(1, 3, 30)[0]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plotting.pyplot.close("all")


def test_each_members_neighbour_distance_vote_and_weight():
    ene = aeon_ene.ENEClassifier(["cid", "dtw", ("dummy", DummyClassifier())]).fit(X, y)
    table = ene.explain(queries)
    assert table[["query", "member"]].values.tolist() == [
        [q, m] for q in range(3) for m in ene.member_names_
    ]
    rows, matrix = table[table.member == "dtw"], naive.pairwise(queries, X, "dtw")
    np.testing.assert_array_equal(rows.neighbour, matrix.argmin(axis=1))
    np.testing.assert_allclose(rows.distance, matrix.min(axis=1))
    np.testing.assert_array_equal(table.weight[:3], ene.weights_)
    np.testing.assert_array_equal(table[table.used].vote, ene.predict(queries))
    assert table[table.member == "dummy"].neighbour.isna().all()


@pytest.mark.parametrize(
    "model",
    [
        aeon_ene.ENEPlusClassifier(max_references=10),
        aeon_ene.FastElasticEnsemble(["dtw", "msm"], proportion_train_for_test=0.5),
    ],
)
def test_neighbours_are_numbered_as_in_the_training_data(model):
    table = model.fit(X, y).explain(X)
    np.testing.assert_array_equal(table.vote, y[table.neighbour.to_numpy(int)])
    itself = table[table.distance == 0]
    assert itself["query"].nunique() == 10 and (itself.neighbour == itself["query"]).all()


@pytest.mark.parametrize(
    "model", [aeon_ene.ENEPlusClassifier(), aeon_ene.ENEClassifier(["cid"], rule="stacked")]
)
def test_the_most_influential_case_is_the_one_that_a_query_resembles(model):
    walks, labels = naive.walks(3, 40, 30), np.arange(40) % 2
    labels[walks[:, 0, 9] > 0] = 2
    near = walks + 0.02 * np.random.default_rng(0).normal(size=walks.shape)
    top = model.fit(walks, labels).influences(near, n_cases=1)
    assert (top.prediction == model.predict(near)).all() and (top.label == top.prediction).all()
    agreeing = top[top.prediction == labels]
    assert len(agreeing) > 20 and np.mean(agreeing.case == agreeing["query"]) > 0.75


def test_importance_finds_the_channel_and_the_span_that_tell_the_class():
    series, labels = np.random.default_rng(0).normal(size=(41, 3, 64)), np.arange(41) % 2
    series[labels == 0, 1, 40:48] += 4
    model = aeon_ene.ENEPlusClassifier().fit(series[:40], labels[:40])
    table = model.importance(series[40], n_spans=8)
    first, second = table.nlargest(2, "importance").itertuples()
    assert (first.channel, first.start, first.stop) == (1, 40, 48) and second.channel == 1
    assert table[table.channel != 1].importance.abs().max() < 0.1 * first.importance
    ax = plotting.plot_importance(model, series[40], n_spans=8)
    ax.figure.canvas.draw()
    np.testing.assert_array_equal(ax.collections[0].get_array().ravel(), table.importance)


def test_the_plot_of_a_neighbour_takes_every_member_of_ene_plus():
    model = aeon_ene.ENEPlusClassifier(max_references=10).fit(X, y)
    for row in model.explain(queries[:1]).itertuples():
        ax = plotting.plot_neighbour(model, queries[0], row.member)
        assert np.ptp(ax.lines[1].get_ydata() - X[row.neighbour, 0]) < 1e-9
        assert (len(ax.collections[0].get_segments()) >= 28) == row.member.startswith("warped")
        plotting.pyplot.close(ax.figure)


@pytest.mark.parametrize("model", [aeon_ene.ENEPlusClusterer(2), aeon_ene.SampledKMeans(2)])
def test_the_plot_of_clusters_draws_each_centre_over_its_cases(model):
    ax = plotting.plot_clusters(model.fit(X), X)
    ax.figure.canvas.draw()
    drawn = [len(lines.get_segments()) for lines in ax.collections]
    assert drawn == np.bincount(model.predict(X)).tolist()
    for line, centre in zip(ax.lines, model.cluster_centers_, strict=True):
        assert np.corrcoef(line.get_ydata(), centre[0])[0, 1] == pytest.approx(-1)  # y runs down
    assert len(plotting.plot_clusters(model, X[:1]).lines) == 2  # one cluster is empty


def test_the_plot_of_a_neighbour_draws_the_warping_path():
    ene = aeon_ene.ENEClassifier().fit(X, y)
    ax, nearest = (
        plotting.plot_neighbour(ene, queries[0], "dtw"),
        naive.pairwise(queries[:1], X, "dtw").argmin(),
    )
    links = [tuple(segment[:, 0]) for segment in ax.collections[0].get_segments()]
    assert links == dtw_alignment_path(queries[0], X[nearest])[0]
    for member in "ddtw", "crd":
        plotting.plot_neighbour(ene, queries[0, 0], member).figure.canvas.draw()
    np.testing.assert_allclose(
        [bar.get_width() for bar in plotting.plot_error_rates(ene).patches], ene.error_rates_
    )


def test_the_plot_of_intervals_shades_all_the_weight():
    model = aeon_ene.EAIWClassifier().fit(X, y)
    ax = plotting.plot_intervals(model)
    ax.figure.canvas.draw()
    assert (
        ax.images[0].get_array().sum() == pytest.approx(model.weights_.sum()) and len(ax.lines) == 2
    )


def test_a_shapelet_is_drawn_on_the_place_that_it_was_cut_from():
    model = aeon_ene.ShapeletEvidenceClassifier(n_shapelets=40, n_estimators=9).fit(X, y)
    for number, row in model.shapelets_.head(4).iterrows():
        times, values = plotting.plot_shapelet(model, X[row.case], number).lines[1].get_data()
        assert times[0] == row.start
        np.testing.assert_allclose(values, X[row.case, 0, times])

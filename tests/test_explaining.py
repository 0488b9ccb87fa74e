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


def test_influences_add_up_to_the_score_of_the_predicted_class():
    model = aeon_ene.ENEPlusClassifier().fit(X, y)
    table, stack = model.influences(queries, n_cases=20), model._stack
    predicted = np.searchsorted(model.classes_, model.predict(queries))
    score = table.groupby("query").contribution.sum() + stack.fit.intercepts[predicted]
    expected = 1 / (1 + np.exp(-stack.fit.sharpness * (2 * score - 1)))  # the two scores sum to 1
    np.testing.assert_allclose(model.predict_proba(queries).max(axis=1), expected, atol=1e-6)
    top = model.influences(queries, n_cases=2)
    assert (top.label == top.prediction).all() and (y[top.case] == top.label).all()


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

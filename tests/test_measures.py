"""Users' own measures: registration, the facts that they may state, and other processes."""

import pickle
from typing import NamedTuple

import numpy as np
import pytest

from aeon_ene import FastKNeighborsClassifier
from aeon_ene.distances import distance, nearest_neighbors, pairwise_distance, register_measure
from aeon_ene.measures import (
    Recurrence,
    maximum,
    minimum,
    over_channels,
    registration,
    squared,
    where,
)
from aeon_ene.measures.catalogue import MEASURES, resolve
from aeon_ene.measures.costs import SquaredCost
from aeon_ene.measures.warping import DTW

import naive


@pytest.fixture(autouse=True)
def catalogue():
    before = dict(MEASURES)
    yield
    MEASURES.clear()
    MEASURES.update(before)


class Lopsided(Recurrence, NamedTuple("Lopsided", [("rebate", float)])):
    """Not symmetric, not zero on a series itself, and its cells fall along a path."""

    def cell(self, at, diagonal, up, left):
        gap = squared(at.x, at.y)
        skew = over_channels(lambda x, y: (x - y) / (1 + gap), at.x, at.y)  # needs the first sum
        return gap + skew - self.rebate + minimum(diagonal, left, up)


def lopsided(x, y, rebate):
    matrix = np.full((x.shape[1] + 1, y.shape[1] + 1), np.inf)
    matrix[0, 0] = 0
    for i, j in np.ndindex(x.shape[1], y.shape[1]):
        gaps = x[:, i] - y[:, j]
        cost = gaps @ gaps + gaps.sum() / (1 + gaps @ gaps) - rebate
        matrix[i + 1, j + 1] = cost + min(matrix[i, j], matrix[i, j + 1], matrix[i + 1, j])
    return matrix[-1, -1]


def test_a_measure_that_states_no_facts_is_neither_mirrored_nor_pruned():
    register_measure("lopsided", Lopsided)
    X, options = naive.walks(0, 120, 9, 7), {"method": "lopsided", "rebate": 40}
    matrix = pairwise_distance(X, **options)
    expected = [[lopsided(x, y, 40) for y in X[:9]] for x in X[:9]]
    np.testing.assert_allclose(matrix[:9, :9], expected, rtol=1e-9)
    for Y in None, X:
        found = nearest_neighbors(X, Y, n_neighbors=2, n_jobs=2, **options)
        np.testing.assert_array_equal(found, naive.neighbours(matrix, 2, leave_out=Y is None))


class Plain(Recurrence, NamedTuple("Plain", [("steps", int), ("strict", bool)])):
    def cell(self, at, diagonal, up, left):
        x, y = at.x[0], at.y[0]
        tests = (x == y) * 3 + (x != y) + where(x < y, 0.25, 0) + (1 - (x > y)) + -(x > y)
        powers = (x - y) ** 2 + (1 + y) ** -1.5 + maximum(0, x - y)
        return tests + powers + self.steps / 2 + self.strict * x + minimum(diagonal, left, up)

    def finish(self, corner, shorter):
        return corner + shorter / 2


def test_arithmetic_in_a_cell_means_what_it_does_in_python():
    def expected(x, y):
        tests = (x == y) * 3 + (x != y) + (0.25 if x < y else 0) + (1 - (x > y)) + -(x > y)
        return tests + (x - y) ** 2 + (1 + y) ** -1.5 + max(0, x - y) + 1.5 + x + 0.5

    register_measure("plain", Plain)
    X = np.arange(3.0).reshape(3, 1, 1)
    matrix = pairwise_distance(X, method="plain", steps=3, strict=True)
    np.testing.assert_allclose(matrix, [[expected(x, y) for y in range(3)] for x in range(3)])


def test_a_branch_on_a_value_is_refused():
    class Branching(Recurrence, NamedTuple("Branching", [])):
        def cell(self, at, diagonal, up, left):
            return up if at.x[0] == at.y[0] else left

    register_measure("branching", Branching)
    with pytest.raises(Exception, match=r"use where\(\)"):
        distance([0, 1], [0, 1], "branching")


def steps(price):
    """A new class of the same name each time, as a notebook's cell would define it."""

    class Steps(Recurrence, NamedTuple("Steps", [])):
        symmetric = True

        def cell(self, at, diagonal, up, left):
            return minimum(diagonal, left, up) + price

    return Steps


def test_a_class_that_is_defined_again_runs_its_new_code():
    X = np.zeros((2, 3))
    for price in 1, 2:
        register_measure("steps", steps(price))
        assert (pairwise_distance(X, method="steps") == 3 * price).all()  # the diagonal too
        assert distance(X[0], X[1], "steps") == 3 * price


def test_a_subclass_that_changes_the_definition_loses_the_facts():
    class Renamed(DTW):
        pass

    class Changed(DTW):
        accumulates = True
        cell = Lopsided.cell

    kept, lost = Renamed(SquaredCost()), Changed(SquaredCost())
    assert kept.symmetric and kept.zero_on_self and kept.least_cost(9)
    assert lost.accumulates
    assert not (lost.symmetric or lost.zero_on_self or lost.least_cost(9) or lost.floor(lost, [9]))


def test_parameters_and_their_checks():
    def positive(name, value):
        if value <= 0:
            raise ValueError(f"{name} must be positive")

    def factory(rebate=1, times: int = 1, mode="add", c=None):
        return Lopsided(rebate * times if mode == "add" else -rebate)

    register_measure("own", factory, checks={"rebate": positive})
    assert resolve("own", {"rebate": 2, "times": 3, "c": -1, "window": 0.5}).measure == (6,)
    assert resolve("own", {"mode": "subtract"}).measure == (-1,)
    register_measure("plain", Lopsided)
    for name, params, message in [
        ("own", {"rebate": 0}, "rebate must be positive"),
        ("own", {"times": 1.5}, "times must be an integer"),
        ("own", {"tmes": 1}, "no parameter 'tmes'"),
        ("plain", {"rebate": np.nan}, "rebate must be a finite number"),
        ("plain", {}, "needs the parameter 'rebate'"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            distance([0, 1], [0, 1], name, **params)


@pytest.mark.parametrize(
    ("name", "measure", "options", "message"),
    [
        ("dtw", Lopsided, {}, "built-in"),
        (Lopsided, "own", {}, "name must be a string"),
        ("own", Lopsided(1), {}, "Recurrence subclass"),
        ("own", type("Bare", (Recurrence,), {}), {}, "NamedTuple"),
        ("own", type("Idle", (Recurrence, NamedTuple("Idle", [])), {}), {}, "must define cell"),
        ("own", lambda window: Lopsided(window), {}, "'window'"),
        ("own", lambda **params: Lopsided(1), {}, "needs a keyword"),
        ("own", Lopsided, {"checks": {"rbate": print}}, "checks names 'rbate'"),
        ("own", lambda: 3, {}, "must return"),
        ("own", lambda: Lopsided("much"), {}, "the field 'rebate'"),
    ],
)
def test_a_bad_definition_is_refused(name, measure, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        register_measure(name, measure, **options)
        resolve(name, {})


def test_a_model_carries_its_measure_to_a_process_that_lacks_it(python, tmp_path):
    register_measure("steps", steps(5))
    model = FastKNeighborsClassifier("steps").fit(np.zeros((2, 1, 3)), np.arange(2))
    (tmp_path / "model.pickle").write_bytes(pickle.dumps(model))
    script = """
        import pickle
        import numpy as np
        with open("model.pickle", "rb") as file:
            print(pickle.load(file).kneighbors(np.zeros((1, 1, 3)))[0])
    """
    assert python(script) == "[[15.]]"


def test_a_carried_measure_replaces_only_another_that_was_carried():
    packed = []
    for rebate in 1, 2:
        register_measure("own", lambda rebate=rebate: Lopsided(rebate))
        packed.append(registration.pack_measures([{"distance": "own"}, "dtw"]))
    assert list(packed[0]) == ["own"]
    registration.unpack_measures(packed[0])
    assert resolve("own", {}).measure == (2,)
    del MEASURES["own"]  # as in a worker that serves one task after another
    for rebate, definition in enumerate(packed, 1):
        registration.unpack_measures(definition)
        assert resolve("own", {}).measure == (rebate,)

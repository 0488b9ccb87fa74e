"""Pickles: what the present format holds, and that every earlier one still opens."""

import io
import pickle
from pathlib import Path

import numpy as np
import pytest

import aeon_ene
from aeon_ene.estimators import stored
from aeon_ene.plugin.registry import ESTIMATORS

from stored import make_fixtures

FOLDER = Path(make_fixtures.__file__).parent
PUBLIC = {
    *(f"aeon_ene.{name}" for name in ESTIMATORS),
    "aeon_ene.sktime.SktimeClassifier",
    # The members that the fixtures take from aeon are stored as aeon stores them.
    "aeon.classification.distance_based._time_series_neighbors.KNeighborsTimeSeriesClassifier",
    "aeon.classification.dummy.DummyClassifier",
    "sklearn.dummy.DummyClassifier",
}


def names_in(data):
    """The classes and functions that a pickle names, other than NumPy's."""
    names = set()

    class Recorder(pickle.Unpickler):
        def find_class(self, module, name):
            names.add(f"{module}.{name}")
            return super().find_class(module, name)

    Recorder(io.BytesIO(data)).load()
    return {name for name in names if not name.startswith("numpy.")}


def assert_same(found, expected):
    if expected.dtype.kind == "f":  # ENEPlus measures in float32
        np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-4)
    else:
        np.testing.assert_array_equal(found, expected)


def test_a_new_pickle_names_public_classes_only_and_answers_the_same():
    named = set()
    for model, queries in *make_fixtures.models(), *make_fixtures.varied_models():
        entries = make_fixtures.entries(model, queries)  # this fills the model's caches
        data = pickle.dumps(model)
        named |= names_in(data)
        for _, _, method, expected in entries:
            found = make_fixtures.answer(pickle.loads(data), method, queries)
            np.testing.assert_array_equal(found, expected)
    assert named == PUBLIC


def test_every_format_opens_in_a_fresh_process(python):
    """Nothing of the package is imported first, as in a user's script."""
    script = f"""
        import pickle
        from pathlib import Path

        for path in sorted(Path({str(FOLDER)!r}).glob("*.pickle")):
            with path.open("rb") as file:
                print(path.stem, len({{type(entry[0]) for entry in pickle.load(file)}}))
    """
    counts = dict(line.split() for line in python(script).splitlines())
    assert counts["models_format_1"] == "10"
    assert counts[f"models_format_{stored.FORMAT_VERSION}"] == str(len(ESTIMATORS))


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.pickle")), ids=lambda path: path.stem)
def test_stored_models_answer_as_they_did_and_stay_whole_when_stored_again(path):
    for model, queries, method, expected in pickle.loads(path.read_bytes()):
        again = pickle.dumps(model)
        assert names_in(again) <= PUBLIC
        for loaded in model, pickle.loads(again):
            assert loaded.get_params(deep=False).keys() <= vars(loaded).keys()
            assert_same(make_fixtures.answer(loaded, method, queries), expected)


def test_a_later_format_is_refused(monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(stored, "FORMAT_VERSION", stored.FORMAT_VERSION + 1)
        data = pickle.dumps(aeon_ene.ENEClassifier())
    with pytest.raises(ValueError, match="upgrade aeon-ene"):
        pickle.loads(data)

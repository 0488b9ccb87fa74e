"""``aeon-ene evaluate``, ``fit`` and ``predict``."""

import io
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from aeon_ene import ENEPlusClassifier, FastKNeighborsClassifier
from aeon_ene.benchmarking.evaluation import cross_validate, held_out_parts
from aeon_ene.cli import main
from aeon_ene.datasets import read_table
from aeon_ene.datasets.writing import as_cell, from_cell

import naive

COLUMNS = "--id run --time t --label kind"
X = naive.walks(0, 24, 20, 2)
Y = np.array(["-1", "=up", "NA"])[np.arange(24) % 3]
X[Y == "=up", 0] += 1
GROUPS = np.arange(24) // 6
IDS = np.array([f"{index:03}" for index in range(23)] + ["@sum(1)"])
ROWS = pd.DataFrame(
    {
        "run": IDS.repeat(20),
        "t": np.tile(np.arange(20), 24),
        "kind": Y.repeat(20),
        "who": GROUPS.repeat(20),
        "a": X[:, 0].ravel(),
        "b": X[:, 1].ravel(),
    }
)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    ROWS.to_csv("data.csv", index=False)

    def run(command, status=0):
        outcome, printed = main(command.split()), capsys.readouterr()
        assert outcome == status, printed.err
        return printed

    return run


def test_evaluate_by_group_equals_scikit_learns(run):
    out = run(
        f"evaluate data.csv {COLUMNS} --group who -c FastKNeighborsClassifier(n_neighbors=3)"
    ).out
    knn, folds = (
        FastKNeighborsClassifier(n_neighbors=3),
        list(LeaveOneGroupOut().split(X, Y, GROUPS)),
    )
    probabilities = cross_val_predict(knn, X, Y, cv=folds, method="predict_proba")
    predicted = np.unique(Y)[probabilities.argmax(axis=1)]
    assert "4-fold cross-validation by who" in out
    for title, value in [
        ("accuracy", metrics.accuracy_score(Y, predicted)),
        ("balanced accuracy", metrics.balanced_accuracy_score(Y, predicted)),
        ("log loss", metrics.log_loss(Y, probabilities)),
    ]:
        assert re.search(f"^{title} +{value:.4f}$", out, re.M)
    for index, (label, counts) in enumerate(
        zip(np.unique(Y), metrics.confusion_matrix(Y, predicted))
    ):
        assert re.search(f"^{label} +8 +{counts[index] / 8:.4f}$", out, re.M)
        assert re.search(f"^{label} +{' +'.join(map(str, counts))}$", out, re.M)


def test_parts_hold_each_case_once_and_keep_groups_whole():
    groups = np.arange(24) // 2
    for given in groups, None:
        parts = held_out_parts(Y, given, 5)
        assert len(parts) == 5 and sorted(np.concatenate(parts)) == list(range(24))
    assert sum(len(set(groups[part])) for part in held_out_parts(Y, groups, 5)) == 12
    with pytest.raises(ValueError, match="each class lies in one group"):
        held_out_parts(Y, Y, 5)
    with pytest.warns(UserWarning, match="only one group has the class 'NA'"):
        held_out_parts(Y, np.where(Y == "NA", 0, groups), 5)


def test_fit_and_predict_match_columns_by_name(run, tmp_path):
    assert "Not read as channels: 'who'" in run(f"fit data.csv {COLUMNS} --model m.pkl").err
    new = ROWS.drop(columns="kind").iloc[::-1, ::-1].assign(note=np.arange(len(ROWS)))
    new.to_csv("new.csv", sep=";", decimal=",", index=False)
    run("predict m.pkl new.csv --output out.csv")
    assert (tmp_path / "out.csv").read_text() == run("predict m.pkl new.csv").out
    out = pd.read_csv("out.csv", dtype={"run": str, "prediction": str}, keep_default_na=False)
    assert out.run.tolist() == ["'@sum(1)", *IDS[-2::-1]]
    assert list(out) == [
        "run",
        "prediction",
        *(f"probability_{c}" for c in np.unique(Y)),
        "novelty",
    ]
    direct = ENEPlusClassifier().fit(X, Y)
    np.testing.assert_allclose(out.iloc[:, 2:5], direct.predict_proba(X[::-1]), atol=1e-4)
    np.testing.assert_allclose(out.novelty, direct.novelty(X[::-1]), atol=0.05)
    assert out.prediction.tolist() == [as_cell(label) for label in direct.predict(X[::-1])]
    model = pickle.loads((tmp_path / "m.pkl").read_bytes())
    table = read_table("new.csv", **model.table_options_)
    assert model.predict(table.X).tolist() == out.prediction.map(from_cell).tolist()
    new.drop(columns="b").to_csv("new.csv")
    assert "channel column 'b' is missing" in run("predict m.pkl new.csv", 2).err


def test_wide_form_and_a_classifier_of_aeons(run):
    wide = pd.DataFrame(X[:, 0]).assign(kind=Y)
    wide.to_csv("wide.csv")
    run("fit wide.csv --label kind --model m.pkl -c DummyClassifier")
    out = pd.read_csv(io.StringIO(run("predict m.pkl wide.csv").out))
    assert out.id.tolist() == list(range(24)) and "novelty" not in out


def test_gaps_are_filled_and_counted(run):
    rows = ROWS.copy()
    rows.loc[[3, 4, 25], "a"] = rows.loc[59, ["a", "b"]] = np.nan
    rows.drop(index=70).to_csv("data.csv")
    notes = run(f"evaluate data.csv {COLUMNS} -c dtw").err
    assert "Filled 3 missing value(s) in 2 recording(s)" in notes
    assert "Time jumps by twice its step at 1 place(s)" in notes
    assert "Trimmed 2 missing value(s) in 1 recording(s)" in notes
    rows.loc[20:39, "b"] = np.nan
    rows.to_csv("data.csv")
    error = run(f"evaluate data.csv {COLUMNS} -c dtw", 2).err
    assert "recording '001' has no value in the column 'b'" in error


def test_a_failed_fit_leaves_the_old_model(run, tmp_path, monkeypatch):
    run(f"fit data.csv {COLUMNS} --model m.pkl -c dtw")
    before = (tmp_path / "m.pkl").read_bytes()

    def full(descriptor):
        raise OSError("No space left on device")

    monkeypatch.setattr("os.fsync", full)
    assert "No space" in run(f"fit data.csv {COLUMNS} --model m.pkl -c euclidean", 2).err
    assert (tmp_path / "m.pkl").read_bytes() == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data.csv", "m.pkl"]


def test_mistakes_are_named_and_lose_nothing(run, tmp_path):
    run(f"fit data.csv {COLUMNS} --model m.pkl -c dtw")
    (tmp_path / "cut.pkl").write_bytes((tmp_path / "m.pkl").read_bytes()[:200])
    (tmp_path / "other.pkl").write_bytes(pickle.dumps([1]))
    before = (tmp_path / "data.csv").read_bytes()
    for command, message in [
        (f"fit data.csv {COLUMNS} --model data.csv", "is an input"),
        (f"fit data.csv {COLUMNS} --model .", "is a folder"),
        (f"fit data.csv {COLUMNS} --model m.pkl/inner.pkl", "cannot write"),
        ("predict m.pkl data.csv --output data.csv", "is an input"),
        ("predict data.csv m.pkl", "the model comes first"),
        ("predict cut.pkl data.csv", "not a whole model file"),
        ("predict other.pkl data.csv", "which columns"),
        ("predict m.pkl absent.csv", "absent.csv"),
        ("evaluate data.csv --id run --label kind", "or set --in-order"),
        ("evaluate data.csv --time t --label kind", "with --id"),
        ("evaluate data.csv --id run --time t --label run", "no two recordings share a label"),
        (f"evaluate data.csv {COLUMNS} --folds 1", "--folds must be at least 2"),
    ]:
        assert message in run(command, 2).err
    assert (tmp_path / "data.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("text", "cell"),
    [("=1+1", "'=1+1"), ("-1+1", "'-1+1"), (" @a", "' @a"), ("a;=1", "a;'=1"), ("-1", "-1")],
)
def test_no_cell_is_a_formula(text, cell):
    assert as_cell(text) == cell and from_cell(cell) == text


@pytest.mark.filterwarnings("default")
def test_two_groups_are_enough_to_evaluate_and_one_to_fit():
    parts = [np.arange(12), np.arange(12, 24)]
    found = cross_validate(ENEPlusClassifier(), X, Y, np.arange(24) // 12, parts)
    expected = ENEPlusClassifier().fit(X[12:], Y[12:]).predict_proba(X[:12])
    np.testing.assert_array_equal(found.probabilities[:12], expected)


def test_evaluate_keeps_copies_in_one_fold(run):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 20))).assign(kind=[0, 1] * 30)
    pd.concat([noise, noise]).to_csv("twice.csv", index=False)
    printed = run("evaluate twice.csv --label kind -c euclidean")
    assert "the 120 recordings count as 60" in printed.err
    assert float(re.search(r"^accuracy +(.*)$", printed.out, re.M)[1]) < 0.7


def test_predict_reads_wide_series_to_their_end(run):
    wide = pd.DataFrame(X[:, 0]).add_prefix("t")
    wide.iloc[:, :15].assign(kind=Y).to_csv("short.csv", index=False)
    wide.to_csv("long.csv", index=False)
    for only, length in ("", 20), ("--channels t0 t1 t2", 3), ("--ignore t14", 14):
        run(f"fit short.csv --label kind -c dtw --model m.pkl {only}")
        assert f"of {length} time points" in run("predict m.pkl long.csv").err


def test_predict_passes_over_a_comma_in_another_column_and_names_a_damaged_file(run, tmp_path):
    run(f"fit data.csv {COLUMNS} -c dtw --model m.pkl")
    ROWS.assign(sensors="1,5").to_csv("new.csv.gz", index=False)
    assert run("predict m.pkl new.csv.gz").out == run("predict m.pkl data.csv").out
    packed = (tmp_path / "new.csv.gz").read_bytes()
    (tmp_path / "new.csv.gz").write_bytes(packed[:25] + b"\xff" * 30 + packed[55:])
    assert "not a whole CSV file" in run("predict m.pkl new.csv.gz", 2).err

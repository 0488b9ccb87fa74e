"""``.ts`` and ``.tsv`` files give the right data, or an error that names the cause."""

import aeon.datasets
import numpy as np
import pandas as pd
import pytest

from aeon_ene.benchmarking import compare, load_dataset

TSV = "1\t0.5\t1\t2\n2\t3\t2\tNaN\n1\t0\t1\t3\n"
TS = """@problemName Own
@univariate true
@equalLength false
@classLabel true 1 2
@data
0.5,1,2:1
3,2:2
0,1,3:1
"""


def write_dataset(folder, suffix, train, test=None):
    (folder / "Own").mkdir(exist_ok=True)
    for split, text in ("TRAIN", train), ("TEST", test or train):
        (folder / "Own" / f"Own_{split}{suffix}").write_bytes(text.encode())


def load(folder, suffix, train, test=None):
    write_dataset(folder, suffix, train, test)
    return load_dataset("Own", folder)


def ts(labels, cases, tags=""):
    return f"{tags}@classLabel true {labels}\n@data\n{cases}\n"


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".tsv", TSV),
        (".tsv", "\ufeff" + TSV.replace("\n", "\r\n") + "\r\n\t\t\t\r\n"),
        (".tsv", TSV.replace("NaN", "").replace("2\t3", "2.0000000e+00\t3")),
        (".ts", TS),
        (".ts", "\ufeff" + TS.replace("\n", "\r\n\r\n").replace(":1", ": 1")),
    ],
)
def test_files_as_people_save_them(tmp_path, suffix, text):
    write_dataset(tmp_path, suffix, text)
    for data in load_dataset("Own", tmp_path), load_dataset(str(tmp_path / "Own")):
        assert [x.tolist() for x in data.X_test] == [[[0.5, 1, 2]], [[3, 2]], [[0, 1, 3]]]
        assert data.name == "Own" and data.y_train.tolist() == ["1", "2", "1"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TSV.replace("\t", ","), "line 1: it has no tab"),
        ("label\tt0\tt1\tt2\n" + TSV, "line 1: .*'t0'.*no header"),
        (TSV.replace("0.5", "0,5"), "line 1: .*'0,5'"),
        ("", "no cases"),
    ],
)
def test_an_unreadable_file_is_named(tmp_path, text, message):
    write_dataset(tmp_path, ".tsv", text)
    with pytest.raises(ValueError, match=f"Own_TRAIN.tsv: .*{message}"):
        load_dataset("Own", tmp_path)


def test_ts_labels_that_differ_only_in_case_are_not_merged(tmp_path):
    write_dataset(tmp_path, ".ts", "@classLabel true a A\n@data\n1,2:a\n3,4:A\n")
    with pytest.raises(ValueError, match="differ only in case"):
        load_dataset("Own", tmp_path)


def test_a_gap_inside_a_tsv_series_is_not_padding(tmp_path):
    write_dataset(tmp_path, ".tsv", TSV.replace("0.5\t1", "0.5\tNaN"))
    assert np.isnan(load_dataset("Own", tmp_path).X_train[0]).tolist() == [[False, True, False]]


@pytest.mark.parametrize("name", ["BasicMotions", "JapaneseVowels", "UnitTest"])
def test_bundled_files_read_as_in_aeon(name):
    data, (X, y) = load_dataset(name), aeon.datasets.load_classification(name, "test")
    assert data.y_test.tolist() == y.tolist() and type(data.X_test) is type(X)
    assert all(np.array_equal(ours, theirs) for ours, theirs in zip(data.X_test, X, strict=True))


@pytest.mark.parametrize(
    ("train", "test", "labels"),
    [
        (ts("banana nan why?", "1:banana\n2:nan\n?:why?"), None, ["banana", "nan", "why?"]),
        (ts("walk down walk up", "1:walk up\n2:walk down"), None, ["walk up", "walk down"]),
        (ts("1 2", "1:1\n2:2.0\n3:1.0"), None, ["1", "2", "1"]),
        (ts("1 2", "1:1\n2:2"), ts("1.0 2.0", "1:2.0\n2:1.0"), ["2", "1"]),
        (ts("1.1 1.10", "1:1.1\n2:1.10"), None, ["1.1", "1.10"]),
        (ts("Up down", "1:Up\n2:UP\n# a note\n2:down"), None, ["up", "up", "down"]),
    ],
)
def test_ts_labels(tmp_path, train, test, labels):
    assert load(tmp_path, ".ts", train, test).y_test.tolist() == labels


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("@class_label false\n@data\n1,2\n3,4\n", "no class labels"),
        ("1,2:a\n", "no line '@data'"),
        (ts("a b", "1,2:a\n3,4:"), "line 4: its label is empty"),
        (ts("a b", "1,2:a\n3,4:c"), "line 4: its label 'c' is not among"),
        (ts("go up go down", "1:go up\n2:go down\n3:go"), "line 5: its label 'go' is not among"),
        (ts("a b", "1,2:a\n3,"), "line 4: .*cut short"),
        (ts("a b", "1,2:a\n3:b"), "line 4: it has 1 values, but the first case has 2"),
        (ts("a b", "0,5,1,5:a", "@seriesLength 2\n"), "@seriesLength is 2; .*not a comma"),
        (ts("a b", "0,05,-1,5:a\n2,5:b", "@equalLength false\n"), "decimal commas"),
        (ts("a b", "0:1,2:a\n1:3,4:b"), "channels differ in length"),
        (ts("a b", "1:2:a", "@univariate true\n"), "2 channels, but the header declares 1"),
        (ts("a b", "1:2:a", "@dimensions 3\n"), "2 channels, but the header declares 3"),
        (ts("a b", "1:2:a\n1:b"), "1 channels, but the first case has 2"),
        (ts("a b", "(0,1):a", "@timeStamps true\n"), "timestamps"),
    ],
)
def test_a_ts_file_is_checked_against_its_header(tmp_path, text, message):
    with pytest.raises(ValueError, match=f"Own_TRAIN.ts: .*{message}"):
        load(tmp_path, ".ts", text)


VALUES = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 5)).round(3))
LABELS = pd.Series([1, 2, 3] * 4, name="kind")


def tsv(*columns, header=False, index=False):
    return pd.concat(columns, axis=1).to_csv(sep="\t", header=header, index=index)


CLEAN = tsv(LABELS, VALUES)


@pytest.mark.parametrize(
    ("train", "test", "message"),
    [
        (tsv(LABELS, VALUES, header=True), None, "looks like a header"),
        (tsv(LABELS.map("c{}".format), VALUES, header=True), None, "looks like a header"),
        (tsv(LABELS, VALUES, header=list(range(6))), None, "looks like a header"),
        (tsv(LABELS - 1, VALUES, header=list(range(6))), None, "looks like a header"),
        (tsv(LABELS, VALUES, header=["y", 0.5, 1, 1.5, 2, 2.5]), None, "looks like a header"),
        (tsv(LABELS, VALUES, index=True), None, "first column is an index"),
        (tsv(LABELS, VALUES, index=True), CLEAN, "a column too many"),
        (tsv(VALUES, LABELS), None, "last column"),
        (tsv((VALUES * 1000).astype(int), LABELS), None, "last column"),
        (CLEAN[:-12], None, "line 12 is cut short"),
        (CLEAN.replace("\n", "\t", 1), None, "line 1 has too many"),
        (CLEAN, tsv(LABELS + 5, VALUES), "share no label"),
    ],
    ids=lambda value: "" if value is None or "\t" in value else value,
)
def test_tsv_files_that_were_saved_wrongly(tmp_path, train, test, message):
    with pytest.raises(ValueError, match=message):
        load(tmp_path, ".tsv", train, test)


@pytest.mark.parametrize(
    ("train", "test", "labels"),
    [
        (tsv(pd.Series(range(12)), VALUES), CLEAN, "123" * 4),  # one training case of each class
        ("a\t1\t2\t3\nb\t3\t2\t1\n", None, "ab"),
        ("a\t1\t2\nb\t3\t2\t1\na\t4\n", None, "aba"),
        ("a\t3\t1\nb\t2\t1\n", "B\t3\t1\nA\t2\t1\n", "ba"),
    ],
    ids=range(4),
)
def test_tsv_files_that_only_look_odd(tmp_path, train, test, labels):
    assert load(tmp_path, ".tsv", train, test).y_test.tolist() == list(labels)


def test_the_two_files_are_checked_against_each_other(tmp_path):
    with pytest.raises(ValueError, match="TRAIN has 1 channels and TEST has 2"):
        load(tmp_path, ".ts", ts("a", "1:a"), ts("a", "1:2:a"))
    with pytest.warns(UserWarning, match="TEST has labels that TRAIN lacks: 'c'"):
        load(tmp_path, ".ts", ts("a", "1:a"), ts("a c", "1:a\n2:c"))
    with pytest.warns(UserWarning, match="1 values in TRAIN, but 2 in TEST"):
        load(tmp_path, ".ts", ts("a", "1:a"), ts("a", "1,2:a"))


def test_a_skipped_data_set_is_named(tmp_path):
    write_dataset(tmp_path, ".tsv", CLEAN)
    (tmp_path / "Copy").mkdir()
    missed = "Lone_TEST.ts", "small_train.tsv", "Old_TRAIN.txt", "Copy/Inner_TRAIN.ts"
    for name in *missed, "Own/OwnDimension1_TRAIN.arff":
        (tmp_path / name).touch()
    with pytest.warns(UserWarning, match="skipped") as caught:
        runs = compare(None, "DummyClassifier", data=tmp_path)
    message = str(caught[0].message)
    assert runs.dataset.tolist() == ["Own"] and "Dimension" not in message
    assert all(name in message for name in missed)


def test_a_header_of_times_and_an_index_of_names_are_refused(tmp_path):
    values = np.random.default_rng(0).normal(size=(6, 4))
    timed = pd.DataFrame(values, pd.Index(list("ababab"), name="kind"), [0, 0.033, 0.067, 0.1])
    with pytest.raises(ValueError, match="line 1 looks like a header"):
        load(tmp_path, ".tsv", timed.to_csv(sep="\t"))
    named = timed.set_axis(pd.MultiIndex.from_arrays([list("uvwxyz"), [1, 2] * 3]))
    with pytest.raises(ValueError, match="the first column is an index"):
        load(tmp_path, ".tsv", named.to_csv(sep="\t", header=False))

"""Experiments, their files, and the command."""

import csv
import re
from pathlib import Path

import numpy as np
import pytest
from aeon.benchmarking.resampling import stratified_resample_data
from aeon.benchmarking.results_loaders import get_estimator_results
from aeon.classification import DummyClassifier

from aeon_ene import ENEClassifier, FastKNeighborsClassifier, accelerate
from aeon_ene.benchmarking import Dataset, compare, load_dataset
from aeon_ene.benchmarking.classifiers import parse_classifier
from aeon_ene.benchmarking.datasets import splits
from aeon_ene.benchmarking.results import read_result
from aeon_ene.cli import main

import naive


def noisy(name, seed):
    X, y = naive.two_classes(seed, 30, 16)
    X += 1.5 * naive.walks(seed, 30, 16) / 2
    return Dataset(name, X[:14], y[:14], X[14:], y[14:])


A, B, C = noisy("A", 0), noisy("B", 1), noisy("C", 2)


def test_accuracies_on_aeons_resamples():
    runs = compare(A, ["dtw(window=0.2)"], resamples=3)
    for seed, accuracy in enumerate(runs.accuracy):
        X, y, queries, truth = stratified_resample_data(*A[1:], seed) if seed else A[1:]
        assert accuracy == np.mean(
            y[naive.pairwise(queries, X, "dtw", window=0.2).argmin(1)] == truth
        )
    assert runs.split.tolist() == [0, 1, 2] and not runs.reused.any()


def test_folds_test_every_case_once():
    folds = list(splits(A, 1, 10))
    tested = np.sort(np.concatenate([fold.X_test[:, 0, 0] for fold in folds]))
    np.testing.assert_array_equal(tested, np.sort(np.concatenate([A.X_train, A.X_test])[:, 0, 0]))
    assert all(
        len(fold.y_train) == 27 and not np.isin(fold.X_test, fold.X_train).any() for fold in folds
    )


def test_classifiers_from_text():
    label, model = parse_classifier(
        "mine=ENEClassifier(members=['cid', ('d', DummyClassifier())], window=0.2)"
    )
    assert (
        label == "mine" and model.window == 0.2 and isinstance(model.members[1][1], DummyClassifier)
    )
    assert parse_classifier("cdtw")[1].distance_params == {"window": 0.1}
    assert type(parse_classifier("Rocket(n_kernels=5)")[1]).__name__ == "RocketClassifier"
    for text, message in [
        ("ENEClasifier", "did you mean ENEClassifier"),
        ("ENEClassifier(rule=best)", "text needs quotes"),
        ("ENEClassifier(rule=open('x'))", "expected Name"),
        ("ENEClassifier(", "cannot read"),
    ]:
        with pytest.raises(ValueError, match=message):
            parse_classifier(text)


def test_a_stopped_job_resumes_and_reuses_only_what_is_the_same(tmp_path):
    def stop(row):
        if row["classifier"] == "cid":
            raise KeyboardInterrupt

    names = ["dtw", "cid", "crd"]
    with pytest.raises(KeyboardInterrupt):
        compare(A, names, output=tmp_path, on_row=stop)
    resumed = compare(A, names, output=tmp_path, n_jobs=2)
    assert resumed.reused.tolist() == [True, True, False]
    assert resumed.accuracy.tolist() == compare(A, names).accuracy.tolist()

    def reused(data, classifier):
        return compare(data, {"dtw": classifier}, output=tmp_path).reused[0]

    assert not reused(A, FastKNeighborsClassifier("dtw", {"window": 0.1}))
    assert not reused(A._replace(y_test=A.y_test[::-1]), "dtw") and not reused(
        B._replace(name="A"), "dtw"
    )
    assert reused(A, "dtw")  # a displaced result is kept
    path = tmp_path / "cid" / "Predictions" / "A" / "testResample0.csv"
    path.write_text("".join(path.read_text().splitlines(True)[:-1]))
    assert not compare(A, "cid", output=tmp_path).reused[0]


def test_another_version_is_not_reused(tmp_path, monkeypatch):
    compare(A, "dtw", output=tmp_path)
    monkeypatch.setattr("aeon_ene.benchmarking.runs.version", lambda package: "99")
    assert not compare(A, "dtw", output=tmp_path).reused[0]


def test_a_run_with_a_lambda_is_not_reused(tmp_path):
    for weights in (lambda d: d), (lambda d: 1 / d):
        knn = FastKNeighborsClassifier(n_neighbors=3, weights=weights)
        runs = compare(A, {"knn": knn}, output=tmp_path)
        assert not runs.reused[0] and runs.error[0] == ""


def test_one_failing_run_does_not_stop_the_rest(tmp_path):
    gaps = B._replace(X_test=B.X_test * np.nan)
    with pytest.warns(UserWarning, match="3 of 4 runs failed"):
        runs = compare([gaps, A], [ENEClassifier(rule="nope"), "dtw"], output=tmp_path)
    assert runs.accuracy.notna().tolist() == [False, False, False, True]
    assert (
        "SimpleImputer" in runs.error[1]
        and "rule must be one of" in (tmp_path / "report.html").read_text()
    )


def test_the_files_are_tsmls_and_aeon_reads_the_tables(tmp_path):
    runs = compare(
        [A, B], {"mine": "ENEClassifier(rule='cawpe')", "dtw": "dtw"}, resamples=2, output=tmp_path
    )
    lines = (tmp_path / "mine" / "Predictions" / "B" / "testResample1.csv").read_text().splitlines()
    assert lines[0].startswith("B,mine,TEST,1,MILLISECONDS") and len(lines) == 3 + 16
    assert "cawpe" in lines[1] and "aeon-ene" in lines[1] and lines[2].split(",")[5] == "2"
    cases = [line.split(",") for line in lines[3:]]
    assert all(
        case[2] == "" and float(case[3]) + float(case[4]) == pytest.approx(1) for case in cases
    )
    assert float(lines[2].split(",")[0]) == np.mean([case[0] == case[1] for case in cases])
    found = get_estimator_results(["mine", "dtw"], num_resamples=2, path=str(tmp_path))
    for (label, name), group in runs.groupby(["classifier", "dataset"]):
        np.testing.assert_allclose(found[label][name], group.accuracy)
    with pytest.raises(ValueError, match="Unknown estimator name"):
        get_estimator_results("absent", path=str(tmp_path))


def test_result_files_of_every_format_open():
    paths = sorted((Path(__file__).parent / "stored").glob("result_format_*.csv"))
    assert paths
    for result in map(read_result, paths):
        assert (result.dataset, result.classes, result.probabilities.shape) == (
            "Waves",
            ["0", "1", "2"],
            (9, 3),
        )
        assert result.classifier == "ENEClassifier(rule='cawpe')" and result.fit_seconds > 0


def test_names_and_labels_stay_text(tmp_path):
    labels = np.array(["a,=1+1", '<b>"x"</b>'])
    odd = Dataset("=SUM(1)/../<i>", A.X_train, labels[A.y_train], A.X_test, labels[A.y_test])
    compare(
        [odd, B, C],
        {"<script>$x^$</script>": "dtw", "@cid": "cid", "..": "euclidean"},
        output=tmp_path / "out",
    )
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    page = (tmp_path / "out" / "report.html").read_text()
    assert "<script" not in page and "<i>" not in page and "&lt;script&gt;" in page
    assert (
        page.count("<img") == 3
        and "Wilcoxon" in page
        and not re.search(r'(src|href)="(?!data:)', page)
    )
    for path in (tmp_path / "out").rglob("*.csv"):
        cells = [cell for line in csv.reader(path.read_text().splitlines()) for cell in line]
        assert not any(cell.startswith(("=", "@", "+")) for cell in cells), path
    stored = [read_result(path) for path in (tmp_path / "out").rglob("testResample0.csv")]
    assert [result.classes for result in stored if result.dataset == odd.name] == [
        sorted(labels)
    ] * 3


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


def write_dataset(folder, suffix, text):
    (folder / "Own").mkdir(exist_ok=True)
    for split in "TRAIN", "TEST":
        (folder / "Own" / f"Own_{split}{suffix}").write_bytes(text.encode())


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


def test_the_command(tmp_path, capsys):
    assert (
        main(
            ["compare", "GunPoint", "-c", "ENEClassifier", "-c", "cdtw", "--output", str(tmp_path)]
        )
        == 0
    )
    printed = capsys.readouterr()
    assert re.search(r"ENEClassifier +0\.9933 +\d+\.\d+ +\d+\.\d+\n +cdtw +0\.9400", printed.out)
    assert "run" in printed.err and (tmp_path / "report.html").exists()
    write_dataset(tmp_path, ".tsv", "not a data set")
    assert main(["compare", "--data", str(tmp_path), "-c", "dtw"]) == 1
    assert "failed: ValueError: cannot read" in capsys.readouterr().out
    for arguments in ["Nowhere"], ["--device", "tpu"], ["-c", "Nothing"], ["--data", "/no/such"]:
        assert main(["compare", *arguments]) == 2
        assert capsys.readouterr().err.startswith("aeon-ene: ")


def test_the_command_without_arguments_sets_ene_beside_aeons_ensemble(monkeypatch, capsys):
    grid = {"distance_params": [{}]}  # one setting for each measure, in place of a hundred
    monkeypatch.setattr(
        "aeon.classification.distance_based.ElasticEnsemble._get_100_param_options",
        staticmethod(lambda *arguments: grid),
    )
    with accelerate():
        assert main(["compare", "--quiet"]) == 0
    names = [line.split()[0] for line in capsys.readouterr().out.splitlines()]
    assert names[0] == "UnitTest" and {"crd", "ENEClassifier", "ElasticEnsemble"} <= set(names)

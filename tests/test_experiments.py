"""Experiments, their files, and the command."""

import csv
import re
import shutil
from pathlib import Path

import numba
import numpy as np
import pandas as pd
import pytest
from aeon.benchmarking.resampling import stratified_resample_data
from aeon.benchmarking.results_loaders import get_estimator_results
from aeon.classification import DummyClassifier
from sklearn.metrics import balanced_accuracy_score, log_loss

from aeon_ene import ENEClassifier, FastKNeighborsClassifier, accelerate
from aeon_ene.benchmarking import Dataset, compare
from aeon_ene.benchmarking.classifiers import parse_classifier
from aeon_ene.benchmarking.datasets import splits
from aeon_ene.benchmarking.results import read_result
from aeon_ene.benchmarking.runs import _timed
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
        "--fill-gaps" in runs.error[1]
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


def test_scores_are_scikit_learns(tmp_path):
    uneven = A._replace(X_test=A.X_test[:13], y_test=A.y_test[:13])
    runs = compare(
        uneven, {"one": "euclidean", "ene": "ENEClassifier(rule='cawpe')"}, output=tmp_path
    )
    for run in runs.itertuples():
        result = read_result(tmp_path / run.classifier / "Predictions" / "A" / "testResample0.csv")
        assert run.log_loss == pytest.approx(log_loss(uneven.y_test, result.probabilities))
        expected = balanced_accuracy_score(uneven.y_test, result.predicted)
        assert run.balanced_accuracy == pytest.approx(expected)
        found = get_estimator_results(run.classifier, measure="balacc", path=str(tmp_path))
        assert found[run.classifier]["A"] == pytest.approx(expected)
    page = (tmp_path / "report.html").read_text()
    assert "Balanced accuracy" in page and "Log loss" in page and f"numpy {np.__version__}" in page


def stored_runs(folder):
    runs = pd.read_csv(folder / "runs.csv")
    return sorted(zip(runs.dataset, runs.classifier, runs.split))


def test_a_later_comparison_adds_to_the_tables(tmp_path):
    with pytest.warns(UserWarning, match="1 of 2 runs failed"):
        first = compare(A, {"dtw": "dtw", "=bad": ENEClassifier(rule="nope")}, output=tmp_path)
    assert len(compare(B, ["dtw", "cid"], output=tmp_path)) == 2
    compare(B, "cid", output=tmp_path)
    assert stored_runs(tmp_path) == [
        ("A", "'=bad", 0),
        ("A", "dtw", 0),
        ("B", "cid", 0),
        ("B", "dtw", 0),
    ]
    found = get_estimator_results("dtw", path=str(tmp_path))["dtw"]
    assert found.keys() == {"A", "B"} and found["A"] == first.accuracy[0]
    assert "They leave out A," in (tmp_path / "report.html").read_text()


def test_runs_on_other_splits_are_not_mixed(tmp_path):
    compare(A, ["dtw", "cid"], folds=3, output=tmp_path)
    compare(A, "dtw", output=tmp_path)
    assert stored_runs(tmp_path) == [*(("A", "cid", fold) for fold in range(3)), ("A", "dtw", 0)]
    assert "in 0 data set(s)" in (tmp_path / "report.html").read_text()
    assert compare(A, "dtw", folds=3, output=tmp_path).reused.all()
    assert "in 1 data set(s)" in (tmp_path / "report.html").read_text()


def test_a_folder_of_format_1_is_added_to(tmp_path):
    old = tmp_path / "ENEClassifier_rule_cawpe-df400c044d" / "Predictions" / "Waves"
    old.mkdir(parents=True)
    shutil.copy(Path(__file__).parent / "stored" / "result_format_1.csv", old / "testResample0.csv")
    (tmp_path / "runs.csv").write_text(
        "dataset,classifier,split,accuracy,fit_seconds,predict_seconds,reused,error\n"
        "Waves,other,0,,,,False,ValueError: no\n"
    )
    compare(A, "dtw", output=tmp_path)
    runs = pd.read_csv(tmp_path / "runs.csv", index_col="classifier")
    assert runs.balanced_accuracy["ENEClassifier(rule='cawpe')"] == 1
    assert runs.error["other"] == "ValueError: no" and len(runs) == 3


def test_gaps_are_filled_on_request():
    holed = A._replace(X_train=A.X_train.copy())
    holed.X_train[0, 0, 5] = np.nan
    by_hand = A._replace(X_train=A.X_train.copy())
    by_hand.X_train[0, 0, 5] = np.interp(5, [4, 6], A.X_train[0, 0, [4, 6]])
    filled = compare(holed, "dtw", fill_gaps=True)
    assert filled.error[0] == "" and filled.data_hash[0] == compare(by_hand, "dtw").data_hash[0]


def test_a_peer_is_warmed_like_ours(monkeypatch):
    sizes, fit = [], DummyClassifier._fit
    monkeypatch.setattr(DummyClassifier, "_fit", lambda *a, **k: sizes.append(len(a[1])) or fit(*a))
    compare([A, B], "DummyClassifier")
    assert sizes == [4, 14, 14]


def test_compiling_is_not_timed(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr("time.perf_counter", lambda: clock[0])
    monkeypatch.setattr("numba.core.event.timer", lambda: clock[0])

    def call():
        clock[0] += 2
        with numba.core.compiler_lock.global_compiler_lock:
            clock[0] += 90

    assert _timed(call) == (None, 2)


def test_aeons_ensemble_is_left_out_if_it_would_take_minutes(monkeypatch):
    monkeypatch.setattr("aeon_ene.benchmarking.experiments.DEFAULT", ("dtw", "ElasticEnsemble"))
    monkeypatch.setattr(
        "aeon_ene.benchmarking.experiments.named_classifiers",
        lambda names: dict.fromkeys(names, DummyClassifier()),
    )
    assert compare(A).classifier.tolist() == ["dtw", "ElasticEnsemble"]
    for datasets, options in ([A, B], {}), (A, {"resamples": 2}), ("GunPoint", {}):
        with pytest.warns(UserWarning, match="ask for it with -c ElasticEnsemble"):
            assert set(compare(datasets, **options).classifier) == {"dtw"}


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
    (tmp_path / "Own_TRAIN.tsv").write_text("not a data set")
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

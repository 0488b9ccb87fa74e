"""Frames, axes and labels, through estimators, distance functions and the sktime adapter."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_regressor

from aeon_ene import FastKNeighborsClassifier, FastKNeighborsRegressor
from aeon_ene.distances import (
    alignment_path,
    barycenter,
    distance,
    nearest_neighbors,
    pairwise_distance,
)
from aeon_ene.sktime import SktimeClassifier
from aeon_ene.testing import aeon_estimators

import naive
from stored.make_fixtures import answer

X, y = naive.walks(0, 12, 9, 2), np.arange(12) % 3
RAGGED = [case[:, : 9 - i % 3] for i, case in enumerate(X)]
IDS = [f"s{i}" for i in range(12)]  # s10 sorts before s2
NAMES = ["value", "a"]


def frame(case, **options):
    return pd.DataFrame(case.T, columns=NAMES[: len(case)], **options)


def dated(case):
    return frame(case, index=pd.date_range("2021-03-01", periods=case.shape[1]))


def panel(cases, ids=IDS, one=frame):
    return pd.concat([one(case) for case in cases], keys=ids)


def nested(cases):
    return pd.DataFrame({name: [pd.Series(x[c]) for x in cases] for c, name in enumerate(NAMES)})


def shuffled_in_time(cases):
    return panel(cases, one=lambda case: frame(case).sample(frac=1, random_state=0))


FORMS = {
    "panel": panel,
    "panel with falling ids": lambda cases: panel(cases, range(12, 0, -1)),
    "subset of a panel": lambda cases: panel([cases[3], *cases], ["x", *IDS]).loc[IDS],
    "interleaved panel": lambda cases: panel(cases).iloc[
        np.argsort(panel(cases).index.get_level_values(1), kind="stable")
    ],
    "panel out of time order": shuffled_in_time,
    "panel with dates": lambda cases: panel(cases, one=dated),
    "panel with dates as text": lambda cases: panel(cases, one=lambda c: dated(c).rename(str)),
    "hierarchy": lambda cases: panel(cases, [(i % 2, i // 2) for i in range(12)]),
    "nullable panel": lambda cases: panel(cases).convert_dtypes(),
    "object panel": lambda cases: panel(cases).astype(object),
    "nested": nested,
    "frames with dates": lambda cases: [dated(case) for case in cases],
    "frames with named columns": lambda cases: [frame(case) for case in cases],
    "frames in several orders": lambda cases: [
        frame(case).iloc[:, :: (-1) ** i] for i, case in enumerate(cases)
    ],
    "series of arrays": lambda cases: pd.Series(list(cases)),
}


def knn():
    return FastKNeighborsClassifier("dtw")


each_classifier = pytest.mark.parametrize("make", [knn, lambda: SktimeClassifier(knn())])


@pytest.mark.parametrize("cases", [X, RAGGED], ids=["equal", "ragged"])
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.filterwarnings("error")
def test_every_form_holds_the_same_cases(form, cases):
    data, expected = FORMS[form](cases), pairwise_distance(cases, method="dtw")
    np.testing.assert_array_equal(pairwise_distance(data, cases, method="dtw"), expected)
    for model in knn(), SktimeClassifier(knn()):
        np.testing.assert_array_equal(model.fit(data, np.arange(12)).predict(cases), np.arange(12))
        assert model.fit(cases, np.arange(12)).score(data, np.arange(12)) == 1


def test_frames_as_aeon_holds_them_have_channels_in_rows():
    expected = pairwise_distance(X, method="dtw")
    for one in pd.DataFrame, lambda x: pd.DataFrame(x).add_prefix("t"), lambda x: dated(x).T:
        frames = [one(case) for case in X]
        np.testing.assert_array_equal(pairwise_distance(frames, X, method="dtw"), expected)


def test_labels_that_differ_from_case_to_case_are_not_channel_names():
    stacked = pd.DataFrame(X.reshape(24, 9))
    slices = [stacked[2 * i : 2 * i + 2] for i in range(12)]
    named = [pd.DataFrame({name: case[0]}) for name, case in zip(IDS, X)]
    for frames in slices, named:
        np.testing.assert_array_equal(knn().fit(frames, y).predict(frames[4:5]), y[4:5])


def test_sktimes_frames_have_time_in_rows():
    frames = [pd.DataFrame(case.T) for case in X]
    assert SktimeClassifier(knn()).fit(frames, y).score(X, y) == 1


@pytest.mark.parametrize("cls", aeon_estimators())
def test_every_estimator_reads_a_panel_and_checks_axes(cls):
    model = cls._create_test_instance().clone(random_state=0)
    method = "predict" if hasattr(model, "predict") else "transform"
    labels = y + 0.5 if is_regressor(model) else y
    expected = answer(model.fit(X, labels), method, X)
    model.fit(panel(X), labels)
    np.testing.assert_array_equal(answer(model, method, panel(X)[NAMES[::-1]]), expected)
    with pytest.raises(ValueError, match=r"lacks \['a'\] and also has \['b'\]"):
        answer(model, method, panel(X).rename(columns={"a": "b"}))
    with pytest.raises(ValueError, match=r"9 channels of one sample.*transpose\(0, 2, 1\)"):
        model.fit(X[:, :1].transpose(0, 2, 1), labels)


@each_classifier
def test_labels_that_are_indexed_by_case_follow_their_cases(make):
    by_name = pd.Series(y, index=IDS).sort_index()
    model = make().fit(panel(X), by_name)
    assert model.score(X, y) == model.score(panel(X), by_name) == 1
    # pandas' default index names no case, although the cases are numbered too.
    assert make().fit(panel(X, range(11, -1, -1)), pd.Series(y)).score(X, y) == 1


@each_classifier
def test_columns_are_matched_by_name_or_refused(make):
    for wide in pd.DataFrame(X[:, 0]).add_prefix("t"), pd.DataFrame(X[:, 0]):
        model = pickle.loads(pickle.dumps(make().fit(wide, y)))
        assert model.score(wide.iloc[:, ::-1], y) == model.score(X[:, 0], y) == 1
        with pytest.raises(ValueError, match="'index'"):
            model.predict(wide.reset_index())
    assert len(model.predict(wide.iloc[:, :7])) == 12  # numbered columns are time, of any length
    model.fit(nested(X), y)
    assert model.score([dated(case)[NAMES[::-1]] for case in X], y) == 1
    assert model.predict(panel(X).loc["s4"]).tolist() == [y[4]]
    with pytest.raises(ValueError, match="Mismatch in number of cases"):
        model.fit(X, y[:5])
    assert model.score(X.astype(object), y) == 1
    assert model.fit(X[:, ::-1], y).score(panel(X)[NAMES[::-1]], y) == 1  # the names are forgotten


def test_distance_functions_match_columns_and_read_time_from_rows():
    expected = distance(X[0], X[1], "dtw")
    for one in frame, dated:
        first, second = one(X[0]), one(X[1])
        assert distance(first, second[NAMES[::-1]], "dtw") == expected
        assert distance(first, second.add_prefix("other "), "dtw") == expected
        assert distance(first[["value"]], first[["a"]], "dtw") == distance(*X[0], "dtw")
        assert alignment_path(first, second, "dtw") == alignment_path(X[0], X[1], "dtw")
        with pytest.raises(ValueError, match=r"lacks \['value'\]"):
            distance(first, second.rename(columns={"value": "b"}), "dtw")
    _, nearest = nearest_neighbors(panel(X), panel(X)[NAMES[::-1]], method="dtw")
    np.testing.assert_array_equal(nearest[:, 0], np.arange(12))
    np.testing.assert_array_equal(barycenter(panel(X)), barycenter(X))


def test_a_wide_frame_with_dates_in_its_rows_is_taken_only_where_the_labels_settle_it():
    days = pd.DataFrame(X[:, 0], index=pd.date_range("2021-03-01", periods=12))
    np.testing.assert_array_equal(knn().fit(days, y).predict(days[:4]), y[:4])
    for call in knn().fit(X[:, 0], y).predict, lambda data: pairwise_distance(data, method="dtw"):
        with pytest.raises(ValueError, match="rows are time and not cases"):
            call(days)
    assert knn().fit(panel(X), y).predict(dated(X[4])).tolist() == [y[4]]


def two_levels(second, names=None):
    index = pd.MultiIndex.from_product([range(12), second], names=names)
    return pd.DataFrame(X.reshape(24, 9), index=index)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (two_levels([0, 1]), "9 columns look more like time"),
        (
            two_levels([0, 1])
            .iloc[:, :3]
            .add_prefix("t")
            .set_axis(pd.MultiIndex.from_product([range(2), range(12)])),
            "3 columns look more like time",
        ),
        (two_levels(["x", "y"]), "must be time, but it holds text such as 'x'"),
        (two_levels([0, 1], ["case", "channel"]).iloc[:, :2], "it is named 'channel'"),
        (panel(X, range(12), dated).swaplevel(), "the level before it looks more like time"),
        (panel(X).unstack(), "several column levels"),
        (panel(X).rename({5: 4}, level=1), "case 's0' of X has the time 4 twice"),
        (panel(X).assign(label="run"), "column 'label' has 'run'"),
        (panel(X).convert_dtypes().mask(panel(X) == X[3, 0, 2]), "case 3 of X contains NaN"),
        (nested(X).assign(a=nested(RAGGED).a), "those of case 1 of X have the shapes"),
        ([frame(X[0]), frame(X[1]).add_prefix("b")], "columns of case 1 of X do not match"),
        ([case.T for case in RAGGED], "perhaps transpose each"),
        ([case[:1].T for case in X], "9 channels of one sample"),
    ],
)
@pytest.mark.filterwarnings("ignore:X has 7 channels")
def test_what_cannot_be_read_rightly_is_refused(data, message):
    for call in knn().fit, lambda data, _: pairwise_distance(data, method="dtw"):
        with pytest.raises((TypeError, ValueError), match=message):
            call(data, y)


def test_a_label_for_each_row_of_a_panel_is_refused():
    with pytest.raises(ValueError, match="12 cases.* a value for each of its 108 rows"):
        knn().fit(panel(X), y.repeat(9))


def test_time_in_the_channel_axis():
    column = X[0, 0, :, None]
    for function in distance, alignment_path:
        with pytest.raises(ValueError, match="9 channels of one sample.*x.T"):
            function(column, column, "dtw")
    for model in knn(), SktimeClassifier(knn()):
        with pytest.warns(UserWarning, match="9 channels of 2 samples"):
            model.fit(X.transpose(0, 2, 1), y)
        with pytest.raises(ValueError, match="so transpose it"):
            model.fit(X, y).predict(X.transpose(0, 2, 1))
    with warnings.catch_warnings(action="error"):
        knn().fit(naive.walks(0, 12, 7, 12), y).predict(np.ones((1, 12, 1)))
        distance(np.ones((6, 1)), np.ones((6, 9)), "dtw")


def test_padding_along_the_channels_is_called_a_transpose():
    padded = naive.walks(0, 12, 30, 2).transpose(0, 2, 1).copy()
    padded[4, 25:] = np.nan
    with pytest.raises(ValueError, match="case 4 .* Transpose each series"):
        knn().fit(padded, y)


def test_labels_may_be_numpys_strings_of_any_length():
    labels = np.array(["a", "bb"] * 6, np.dtypes.StringDType())
    assert knn().fit(X, labels).predict(X).tolist() == labels.tolist()


def test_trailing_nan_is_called_padding():
    padded = X.copy()
    padded[4, :, 6:] = np.nan
    for data in padded, [*padded, X[0, :, :5]]:
        for call in knn().fit, lambda data, _: pairwise_distance(data, method="dtw"):
            with pytest.raises(
                ValueError, match="case 4 .* last 3 samples, which is padding. Trim"
            ):
                call(data, y)
    padded[4, 0, 2] = np.nan
    with pytest.raises(ValueError, match="case 4 of X contains NaN; put aeon_ene.GapFiller"):
        knn().fit(padded, y)


WORDS = pd.DataFrame({"label": np.array(["run", "walk", "bike"])[y]})


@each_classifier
@pytest.mark.parametrize(
    "labels", [WORDS, WORDS.label.values, WORDS.label.astype("category"), list(WORDS.label)]
)
def test_labels_in_any_container(make, labels):
    model = make().fit(X, labels)
    assert list(model.predict(X)) == list(WORDS.label) and model.score(X, labels) == 1


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (WORDS.label.where(np.arange(12) != 7), "y is missing for case 7"),
        ([*"abababababa", np.nan], "y is missing for case 11"),
        (np.array([1, "1"] * 6, object), "mixes text and numbers"),
        ([1, "1"] * 6, "mixes text and numbers"),
        (y + 0.5, "use a regressor"),
        (np.zeros(12), "at least 2 unique labels"),
        (np.c_[y, y], "1-dimensional"),
    ],
)
def test_bad_labels(labels, message):
    with pytest.raises((TypeError, ValueError), match=message):
        knn().fit(X, labels)


def test_two_valued_targets_and_weighted_scores():
    targets = np.where(y > 0, 30, 10)
    regressor = FastKNeighborsRegressor().fit(X, targets)
    np.testing.assert_array_equal(regressor.predict(X), targets)
    wrong, weights = np.r_[20, targets[1:]], np.r_[0, np.ones(11)]
    assert regressor.score(X, wrong) < regressor.score(X, wrong, sample_weight=weights) == 1
    model = knn().fit(X, y)
    assert model.score(X[:2], [0, 0], sample_weight=[3, 1]) == 0.75


def test_arrays_need_neither_pandas_nor_scikit_learn(python):
    script = """
        import sys
        from aeon_ene.distances import distance, pairwise_distance

        distance([0, 1], [1, 2], "euclidean")
        pairwise_distance([[0, 1], [1, 2]], method="euclidean")
        print("pandas" in sys.modules, "sklearn" in sys.modules)
    """
    assert python(script) == "False False"


def test_a_dated_series_is_put_in_order_of_time():
    newest_first = dated(X[0])[::-1]
    assert distance(newest_first, X[0], "dtw") == distance(newest_first.T, X[0], "dtw") == 0
    assert distance(newest_first["a"], X[0, 1], "dtw") == 0
    assert distance(frame(X[0]).rename_axis("time")[::-1], X[0], "dtw") == 0
    assert not pairwise_distance(newest_first.T, X[0], method="dtw").diagonal().any()
    overnight = pd.Series(X[0, 0, :3], pd.Index([23, 0, 1], name="hour"))
    assert distance(overnight, X[0, 0, :3], "dtw") == 0


def test_times_that_are_text_are_sorted_by_their_numbers_or_refused():
    def timed(times):
        one = pd.DataFrame({"x": [1.0, 2, 3]}, pd.Index(times, name="time"))
        return pd.concat({"late": one[1:], "whole": one})

    assert pairwise_distance(timed(["t8", "t9", "t10"]), [[1, 2, 3]], method="dtw")[1] == 0
    with pytest.raises(ValueError, match=r"text such as '9:01'.*pd\.to_datetime"):
        pairwise_distance(timed(["9:00", "9:01", "9:02"]), method="dtw")


def test_ids_labels_and_times_are_not_taken_for_values():
    wide, model = pd.DataFrame(X[:, 0]).add_prefix("t"), FastKNeighborsClassifier()
    for column in "label", "subject_id", "Unnamed: 0":
        with pytest.raises(ValueError, match=f"{column}' among numbered ones"):
            model.fit(wide.assign(**{column: y}), y)
    with pytest.raises(ValueError, match="read_table"):
        pairwise_distance(frame(X[0]).assign(id=1, time=range(9)), method="dtw")
    with pytest.raises(ValueError, match=r"set_index\('time'\)"):
        model.fit([frame(case).assign(time=range(9)) for case in X], y)


def test_labels_for_other_cases_are_refused():
    with pytest.raises(ValueError, match="lack the case 's0'"):
        FastKNeighborsClassifier().fit(panel(X), pd.Series(y, [*IDS[1:], "s12"]))
    numbered = panel(X, range(12)).rename_axis(["id", "time"])
    with pytest.raises(ValueError, match="lack the case 0"):
        FastKNeighborsClassifier().fit(numbered, pd.Series(y, pd.RangeIndex(1, 13, name="id")))
    left_by_a_split = pd.Series(y, range(20, 8, -1))
    assert FastKNeighborsClassifier().fit(numbered, left_by_a_split).score(X, y) == 1


def test_a_query_that_is_a_column_is_refused():
    with pytest.raises(ValueError, match=r"9 cases of one sample each.*transpose"):
        FastKNeighborsClassifier().fit(X[:, 0], y).predict(X[0, :1].T)


def test_objects_that_are_not_numbers_are_named():
    for cases, cause in ([[1, None]], "contains NaN"), ([[1, pd.NA]], "<NA>"), ({"a": X}, "dict"):
        with pytest.raises((TypeError, ValueError), match=cause):
            pairwise_distance(cases, method="dtw")


def test_a_named_scorer_keeps_its_average():
    model = FastKNeighborsClassifier().fit(X[:4], [0, 0, 0, 1])
    assert model.score(X[:4], [0, 0, 1, 1], metric="recall_macro") == 0.75
    assert model.score(X[:4], [0, 0, 1, 1], metric="recall") == 0.5

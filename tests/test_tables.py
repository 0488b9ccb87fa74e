"""read_table gives the right series, or an error that names the recording and the column."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest

from aeon_ene.datasets import read_table

pytestmark = pytest.mark.filterwarnings("error")

ROLES = {"id": "run", "time": "t", "label": "kind", "group": "who"}
LONG = """run,t,kind,who,x,y
007,2,NA,Zoë,0.5,-1
7,10,None,b,4,5
007,1,NA,Zoë,1.25,2
7,9,None,b,,6
007,3,NA,Zoë,3,NA
"""
EXPECTED = [[[1.25, 0.5, 3], [2, -1, np.nan]], [[np.nan, 4], [6, 5]]]


def frame(text=LONG):
    texts = dict.fromkeys(["run", "kind", "who"], str)
    missing = {"x": [""], "y": ["NA"]}
    return pd.read_csv(io.StringIO(text), dtype=texts, keep_default_na=False, na_values=missing)


def check(table):
    X, y, groups, ids, channels = table
    assert ids.tolist() == ["007", "7"] and y.tolist() == ["NA", "None"]
    assert groups.tolist() == ["Zoë", "b"] and channels == ["x", "y"]
    for series, expected in zip(X, EXPECTED, strict=True):
        np.testing.assert_array_equal(series, np.array(expected, float), strict=True)


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "data.csv").write_bytes(text.encode())
        return read_table(tmp_path / "data.csv", **options)

    return read


SAVED = {
    "clean": LONG,
    "windows": "\ufeff" + LONG.replace("\n", "\r\n"),
    "old mac": LONG.replace("\n", "\r"),
    "tabs": LONG.replace(",", "\t"),
    "decimal commas": LONG.replace(",", ";").replace(".", ","),
    "quoted decimal commas": LONG.replace("0.5", '"0,5"').replace("1.25", '"1,25"'),
    "spaces": LONG.replace(",", " , ").replace("\n", " \n"),
    "empty rows": "\n" + LONG.replace("\n", "\n\n,,,,,\n  \n"),
    "title": 'Export of "runs, by kind\n\n' + LONG,
    "separator at line ends": LONG.replace("\n", ",\n"),
    "index": frame().to_csv(),
    "capitals": LONG.replace("run,t,kind", "Run,T,KIND"),
    "split accent": LONG.replace("ë", "e\u0308", 1),
    "minus sign": LONG.replace("-", "\N{MINUS SIGN}"),
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(read, name):
    check(read(SAVED[name], **ROLES))


def test_every_source(tmp_path):
    given = frame()
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(LONG.encode()))
    indexed = given.set_index(["run", "t"])
    for source in given, indexed, given.astype("category"), given.convert_dtypes():
        check(read_table(source, **ROLES))
    check(read_table(str(tmp_path / "a.csv.gz"), **ROLES))
    pd.testing.assert_frame_equal(given, frame())


def test_parquet(tmp_path):
    pytest.importorskip("pyarrow")
    frame().set_index("run").to_parquet(tmp_path / "a.parquet")
    check(read_table(tmp_path / "a.parquet", **ROLES))


@pytest.mark.parametrize("ragged", [False, True])
def test_shuffled_rows_equal_a_groupby(ragged):
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.normal(size=(600, 3)), columns=["z", "t", "a"])
    rows["run"] = random.integers(30, size=600) if ragged else random.permutation(600) % 30
    table = read_table(rows, id="run", time="t")
    assert isinstance(table.X, list) == ragged and table.y is None and table.groups is None
    for name, series, (run, own) in zip(
        table.ids, table.X, rows.groupby("run", sort=False), strict=True
    ):
        assert name == str(run)
        np.testing.assert_array_equal(series, own.sort_values("t")[["z", "a"]].T)


def timed(*stamps):
    """Values that count up if the stamps are read as rising, in rows that are not in order."""
    rows = [f'a,"{stamp}",{value}' for value, stamp in enumerate(stamps)]
    return "\n".join(["run,t,x", *rows[1:], rows[0]])


@pytest.mark.parametrize(
    "stamps",
    [
        ("2024-01-31 23:59:59", "2024-01-31T23:59:59.5", "2024-02-01"),
        ("2024-10-27 02:30:00+02:00", "2024-10-27 02:10:00+01:00", "2024-10-27T01:20:00Z"),
        ("2024-10-27 02:30:00+02:00", "2024-10-27 02:10:00+01:00", "2024-10-26 23:00:00-03:30"),
        ("2024-10-27T01:00:00Z", "2024-10-27T01:00:00.5Z", "2024-10-27T01:00:01Z"),
        ("2024-01-31 11:00 AM", "2024-01-31 12:00 PM", "2024-01-31 01:00 PM"),
        ("31/01/2024 9:00", "31/01/2024 10:00:00.5", "01/02/2024 8:00"),
        ("1/31/2024 12:10 AM", "1/31/2024 1:00 PM", "2/1/2024"),
        ("01/02/2024 10:00", "01/02/2024 10:01", "01/02/2024 10:02"),  # either way, one order
        ("31.12.2023", "01.01.2024", "02.01.2024"),
        ("31 Jan 2024", "1 Feb 2024", "1 Apr 2024"),
        ("9:59:59", "9:59:59.25", "10:00:00"),
        ("0 days 00:00:02", "0 days 00:00:10", "1 days 00:00:00"),
        ("9,5", "9,75", "10"),
        (1700000000000000001, 1700000000000000002, 1700000000000000003),
    ],
    ids=lambda stamps: str(stamps[0]),
)
def test_spellings_of_time(read, stamps):
    assert read(timed(*stamps), id="run", time="t").X.tolist() == [[[0, 1, 2]]]


def test_what_is_ambiguous_is_asked_about(read):
    dates, roles = timed("02/01/2024", "01/02/2024"), {"id": "run", "time": "t"}
    with pytest.raises(ValueError, match="'a', column 't'.*day or the month.*time_format"):
        read(dates, **roles)
    assert read(dates, **roles, time_format="%d/%m/%Y").X.tolist() == [[[0, 1]]]
    assert read(dates, **roles, time_format="%m/%d/%Y").X.tolist() == [[[1, 0]]]
    with pytest.raises(ValueError, match="may pass midnight"):
        read(timed("23:59:59", "00:00:00"), **roles)
    with pytest.raises(ValueError, match="'1,234' may mark decimals or thousands"):
        read("a;b\n1,234;5\n")
    assert read("a;b\n1,234;5\n", decimal=",").X.tolist() == [[[1.234, 5]]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("7,9,", "7,10,", "recording '7', column 't', row 5: the time stamp '10' is repeated"),
        ("7,9,", "7,soon,", "recording '7', column 't', row 5: 'soon' cannot be read as a time"),
        ("7,9,", "7,,", "recording '7', column 't', row 5: an empty cell"),
        ("9,None", "9,Some", "recording '7', column 'kind', row 5: .*'None' and 'Some'"),
        ("9,None", "9,", "recording '7', column 'kind', row 5: its label is empty"),
        ("b,,6", "c,,6", "recording '7', column 'who', row 5: .*'b' and 'c'"),
        ("1.25", "high", "recording '007', column 'x', row 4: 'high' is not a number"),
        ("1.25", "inf", "recording '007', column 'x', row 4: a value is infinite"),
        ("\n7,9", "\n,9", "row 5 names no recording: its column 'run'"),
        ("kind,", "kinds,", "the label column 'kind' is missing.*did you mean 'kinds'"),
        ("x,y", "x,x", "several columns named 'x'"),
        ("1.25", "1,25", "rows do not fit its header of 6 columns"),
        ("0.5", "0,5", "rows do not fit its header of 6 columns"),
        (",3,NA\n", ",3", "row 6, which starts with '007', is cut short"),
        (LONG, "", "it is empty"),
        (LONG, "run,t,kind,who,x\n,,,,\n", "no rows of data"),
    ],
    ids=lambda text: text[:20],
)
def test_faults_are_named(read, old, new, message):
    with pytest.raises(ValueError, match=f"cannot read .*data.csv: .*{message}"):
        read(LONG.replace(old, new, 1), **ROLES)


def test_a_column_that_describes_the_recording_is_no_channel():
    rows = frame().assign(age=[30, 41, 30, 41, 30], still=0.0)
    with pytest.warns(UserWarning, match="left out 'who', 'age'"):
        assert read_table(rows, "run", "t", "kind").channels == ["x", "y", "still"]
    check(read_table(rows, **ROLES, ignore=["age", "still"]))
    table = read_table(rows, "run", "t", channels=["age", "x"])
    assert table.channels == ["age", "x"] and table.X[0][0].tolist() == [30] * 3


def test_labels_that_look_alike_are_kept_apart_with_a_warning(read):
    with pytest.warns(UserWarning, match="both '1' and '1.0'"):
        assert read("y,a,b\n1,2,3\n1.0,2,3\n", label="y").y.tolist() == ["1", "1.0"]


def test_without_a_time_column():
    rows = frame().drop(columns=["t", "kind", "who"])
    with pytest.raises(ValueError, match="'007', column 'run'.*name the time column"):
        read_table(rows, id="run")
    assert read_table(rows, id="run", in_order=True).X[0][0].tolist() == [0.5, 1.25, 3]
    with pytest.raises(ValueError, match="it has a column 't'"):
        read_table(frame()[["t", "x", "y"]])


def test_wide_columns_and_rows_that_are_not_what_they_seem(read):
    for header in "t-2,t-1,t0", "-1,0,1", "c,b,a", "t_0.5,t_2,t_10":
        assert read(f"{header}\n1,2,3\n").X.tolist() == [[[1, 2, 3]]]
    with pytest.raises(ValueError, match="holds values; add a header"):
        read("0.5,-1.25,0.75\n1,2,3\n")
    with pytest.raises(ValueError, match="row 7, which starts with '1', is cut short"):
        read("a,b,c\n" + "1,2,3\n" * 5 + "1,2")
    assert [x.size for x in read("a,b,c\n" + "1,2,3\n1,2\n" * 3).X] == [3, 2] * 3


def test_wide_form(read):
    text = "name,t1,t10,t2,age,kind\n01,1,3,2,30,up\n1,4,,5,40,down\nNA,,7,6,50,up\n"
    with pytest.warns(UserWarning, match="left out 'age'"):
        table = read(text, id="name", label="kind")
    assert table.ids.tolist() == ["01", "1", "NA"] and table.y.tolist() == ["up", "down", "up"]
    for series, expected in zip(table.X, [[1, 2, 3], [4, 5], [np.nan, 6, 7]], strict=True):
        np.testing.assert_array_equal(series, [expected])
    with pytest.raises(ValueError, match="recording '1', column 't2', row 3: 'five'"):
        read(text.replace(",5,", ",five,"), id="name", label="kind")
    values = np.arange(24.0).reshape(2, 12)
    table = read_table(pd.DataFrame(values))
    assert table.X.tolist() == values[:, None].tolist() and table.ids.tolist() == ["0", "1"]


@pytest.mark.parametrize(
    "names",
    [
        ["5ms", "10ms", "15ms"],
        ["x[9]", "x[10]", "x[11]"],
        ["2023-12-31", "2024-01-01", "2024-01-02"],
    ],
)
def test_wide_columns_that_differ_only_in_their_digits(names):
    frame = pd.DataFrame([[1, 2, 3]], columns=names).iloc[:, [1, 2, 0]].assign(age=40)
    with pytest.warns(UserWarning, match="left out 'age'"):
        assert read_table(frame).X.tolist() == [[[1, 2, 3]]]


def test_wide_runs_of_several_channels_are_not_joined_in_silence():
    with pytest.warns(UserWarning, match="start with 'ax', 'ay' are read as one series"):
        read_table(pd.DataFrame([[1, 2, 3, 4]], columns=["ax0", "ay0", "ax1", "ay1"]))

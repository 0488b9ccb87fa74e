"""From pandas objects to arrays, with cases and channels in the order given.

| Form | Cases | Channels | Time |
| --- | --- | --- | --- |
| Wide frame | rows | one | columns |
| Panel | all row levels but the last | columns | the last row level |
| Nested frame | rows | columns | within each cell |
| List of frames | items | see `_time_is_in_rows` | |
"""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from aeon_ene.engine import Cases

_TIME_INDEXES = pd.DatetimeIndex, pd.TimedeltaIndex, pd.PeriodIndex
_TIME_NAME = re.compile(
    r"(t|time_?(point|stamp|step|index|idx)?|date(time)?|step|hour|minute|second)s?", re.IGNORECASE
)
_CASE_OR_CHANNEL_NAME = re.compile(
    r"(.*_)?(id|case|instance|subject|trial|recording|session|run|rep(etition)?|label|class"
    r"|channel|dim(ension)?|variable|sensor|feature)s?",
    re.IGNORECASE,
)
_TIME_COLUMN = re.compile(r"time_?(point|stamp|step)?|date(time)?", re.IGNORECASE)
_CASE_COLUMN = re.compile(
    r"(.*_)?(id|index|label|class|target|y|group|subject)|Unnamed: 0", re.IGNORECASE
)
_NUMBERS = {"floating", "integer", "mixed-integer-float", "boolean", "decimal", "empty"}


class Columns(NamedTuple):
    """The labels along one axis of a frame, as text.

    They name channels, or the samples of a wide frame, or else give those samples' times.
    """

    kind: Literal["channels", "samples", "times"]
    names: list[str]

    @property
    def are_default(self) -> bool:
        return self.names == [str(number) for number in range(len(self.names))]


class Reading(NamedTuple):
    """What `read_collection` found."""

    cases: Cases  # an array or a list of arrays, or the input itself if it held no pandas object
    columns: Columns | None = None
    ids: pd.Index | None = None  # of a panel's cases
    timed: bool = False  # whether the labels show for certain which axis is time


def _is_text(labels: pd.Index) -> bool:
    return labels.nlevels == 1 and infer_dtype(np.asarray(labels[:100])) == "string"


def _as_times(labels: pd.Index) -> pd.Index | None:
    """The labels as dates or durations, if that is what they are."""
    if isinstance(labels, _TIME_INDEXES) or infer_dtype(labels) in ("date", "time", "datetime"):
        return labels
    if _is_text(labels) and re.match(r"\d{4}-\d\d", labels[0]):
        dates = pd.to_datetime(labels, format="ISO8601", utc=True, errors="coerce")
        return None if dates.hasnans else dates
    return None


def _is_time(labels: pd.Index) -> bool:
    return bool(_TIME_NAME.fullmatch(str(labels.name))) or _as_times(labels) is not None


def _is_numbered(labels: pd.Index) -> bool:
    """Whether the labels are like 0, 1, 2 or "t0", "t1", "t2"."""
    stems = {re.sub(r"[\d.]+", "#", str(label)) for label in labels}
    return len(stems) == 1 and "#" in stems.pop()


def _time_order(labels: pd.Index) -> np.ndarray | slice:
    """Earliest first. Hours and clock times may pass midnight, so they stay as they are given."""
    labels = labels.get_level_values(-1)
    counts_time = labels.dtype.kind in "fiu" and _TIME_COLUMN.fullmatch(str(labels.name))
    times = labels if counts_time else _as_times(labels)
    if times is None or times.is_monotonic_increasing or times.inferred_type == "time":
        return slice(None)
    return times.argsort(kind="stable")


def _names(labels: pd.Index) -> list[str]:
    return [str(label) for label in labels.tolist()]


def _values(frame: pd.DataFrame, name: str) -> np.ndarray:
    """The frame as float64. Nullable and object columns will do, if they hold numbers."""
    unusual = [place for place, dtype in enumerate(frame.dtypes) if dtype.kind not in "fiub"]
    for place in unusual:
        column = frame.iloc[:, place].astype(object).dropna()
        if infer_dtype(column) not in _NUMBERS:
            example = next((v for v in column if not isinstance(v, int | float)), column.iloc[0])
            raise TypeError(
                f"{name} must hold real numbers, but its column {frame.columns[place]!r} has "
                f"{example!r}; drop the column, or move it to the index"
            )
    if unusual:
        frame = frame.astype(object).where(frame.notna(), np.nan)
    return frame.to_numpy(np.float64, na_value=np.nan)


def _column_order(found: Columns, like: Columns, name: str, strict: bool) -> list[int] | None:
    """Where each column of `like` is in `found`; None if they correspond by position.

    Unless `strict`, columns that are named quite differently correspond by position.
    """
    if found.names == like.names or (found.kind == "channels") != (like.kind == "channels"):
        return None
    places = {label: place for place, label in enumerate(found.names)}
    if len(places) == len(found.names) and sorted(places) == sorted(like.names):
        return [places[label] for label in like.names]
    if found.kind == like.kind == "times":  # other dates, or another length
        return None
    if (found.are_default or like.are_default) and len(found.names) == len(like.names):
        return None
    expected = set(like.names)
    if not strict and (found.kind != "channels" or expected.isdisjoint(places)):
        return None
    differences = {
        "lacks": [label for label in like.names if label not in places],
        "also has": [label for label in places if label not in expected],
    }
    faults = [f"{verb} {some[:5]}" for verb, some in differences.items() if some]
    raise ValueError(
        f"the columns of {name} do not match those that it is compared with: it "
        f"{' and '.join(faults) or 'repeats a name'}; rename them, or pass arrays"
    )


def _time_is_in_rows(frame: pd.DataFrame) -> bool:
    """For the frame of one series. Where the labels do not say, rows are channels, as in aeon."""
    rows, columns = frame.index, frame.columns
    if _is_time(rows):
        return True
    if _is_time(columns) or _is_text(rows):
        return False
    if _is_text(columns):
        return len(rows) > len(columns) or not _is_numbered(columns) or len(columns) == 1
    return rows.dtype.kind == "f"


def _series_of(frame: pd.DataFrame, name: str, time_in_rows: bool) -> tuple[np.ndarray, Columns]:
    if frame.index.nlevels > 1 and len(frame.index.droplevel(-1).unique()) > 1:
        raise ValueError(f"{name} must be one series, but its index holds several cases")
    values = _values(frame, name)
    if time_in_rows:
        labels = _names(frame.columns)
        for label, column in zip(labels, values.T, strict=True):
            is_clock = _TIME_COLUMN.fullmatch(label) and (np.diff(column) > 0).all()
            if is_clock and len(labels) > 1:
                raise ValueError(
                    f"the column {label!r} of {name} would count as a channel; move it to the "
                    f"index with set_index({label!r})"
                )
        return values[_time_order(frame.index)].T, Columns("channels", labels)
    channels = frame.index if _is_text(frame.index) else pd.RangeIndex(len(frame))
    return values[:, _time_order(frame.columns)], Columns("channels", _names(channels))


def _one_channel(series: pd.Series, name: str) -> np.ndarray:
    plain = isinstance(series.dtype, np.dtype) and series.dtype.kind in "fiub"
    values = series.to_numpy() if plain else _values(series.to_frame(), name)[:, 0]
    return values[_time_order(series.index)]


def _in_order(reading: Reading, like: Columns | None, name: str, strict: bool) -> Reading:
    if like is None or reading.columns is None:
        return reading
    order, cases = _column_order(reading.columns, like, name, strict), reading.cases
    if order is None:
        return reading
    if isinstance(cases, list):
        return reading._replace(cases=[case[order] for case in cases], columns=like)
    return reading._replace(cases=cases[:, order], columns=like)


def read_series(data: object, name: str, like: Columns | None = None) -> Reading:
    """One series. The reading's `cases` is a list of that one, with channels ordered as `like`."""
    if isinstance(data, pd.DataFrame) and _is_nested(data) and len(data) == 1:
        return _in_order(_read_nested(data, name), like, name, strict=False)
    return _in_order(_read_list([data], name, time_in_rows=False), like, name, strict=False)


def _read_list(items: Sequence[object], name: str, time_in_rows: bool) -> Reading:
    frames = [item for item in items if isinstance(item, pd.DataFrame)]
    timed = bool(frames) and (_is_time(frames[0].index) or _is_time(frames[0].columns))
    if frames and not time_in_rows:
        time_in_rows = frames[0].index.nlevels > 1 or _time_is_in_rows(max(frames, key=len))
    cases, found = list(items), []
    for number, item in enumerate(items):
        where = name if len(items) == 1 else f"case {number} of {name}"
        if isinstance(item, pd.Series):
            cases[number] = _one_channel(item, where)
        elif isinstance(item, pd.DataFrame):
            series, columns = _series_of(item, where, time_in_rows)
            found.append(columns)
            order = _column_order(columns, found[0], where, strict=len(series) > 1)
            cases[number] = series if order is None else series[order]
    if not found or (len(found[0].names) == 1 and found.count(found[0]) < len(found)):
        return Reading(cases, timed=timed)  # one channel is often named after its case
    return Reading(cases, found[0], timed=timed)


def _is_nested(frame: pd.DataFrame) -> bool:
    return frame.size > 0 and isinstance(frame.iat[0, 0], pd.Series | np.ndarray | list | tuple)


def _read_nested(frame: pd.DataFrame, name: str) -> Reading:
    cases = []
    for number, cells in enumerate(frame.to_numpy(object)):
        where = f"case {number} of {name}"
        channels = [_one_channel(c, where) if isinstance(c, pd.Series) else c for c in cells]
        shapes = [np.shape(channel) for channel in channels]
        if len(set(shapes)) > 1 or len(shapes[0]) != 1:
            raise ValueError(
                f"in a nested frame, the cells of a row must be series of one length, but those "
                f"of {where} have the shapes {shapes}"
            )
        cases.append(np.array(channels))
    return Reading(cases, Columns("channels", _names(frame.columns)))


def _time_ranks(frame: pd.DataFrame, name: str) -> tuple[np.ndarray, bool]:
    """For each row of a panel, a number that grows with its time; and whether that is sure."""
    codes, stamps = frame.index.get_level_values(-1).factorize()
    if isinstance(stamps, pd.CategoricalIndex):
        stamps = stamps.astype(stamps.categories.dtype)
    times = _as_times(stamps)
    timed = times is not None or bool(_TIME_NAME.fullmatch(str(frame.index.names[-1])))
    if times is None:
        times = pd.to_numeric(stamps, errors="coerce")
    if codes.min() < 0:
        raise ValueError(f"row {codes.argmin()} of {name} has no time in its index")
    if times.hasnans and not timed:
        raise _not_a_panel(name, f"it holds text such as {stamps[times.isna()][0]!r}")
    if times.hasnans and _is_numbered(stamps):  # such as t0, t1, t10
        times = pd.to_numeric(stamps.str.replace(r"^[^\d-]+|\D+$", "", regex=True), errors="coerce")
    if times.hasnans:
        raise ValueError(
            f"the times of {name} are text such as {stamps[times.isna()][0]!r}, which cannot be "
            "put in order; convert them with pd.to_datetime or pd.to_timedelta"
        )
    return times.argsort().argsort()[codes], timed


def _not_a_panel(name: str, reason: str) -> ValueError:
    return ValueError(
        f"the last row level of {name} must be time, but {reason}. If each row is a case, pass "
        f"{name}.to_numpy(), and if each is a channel, an array of shape (cases, channels, time). "
        "If another level is time, put it last; if this one is, name it 'time'"
    )


def _require_time_last(frame: pd.DataFrame, longest: int, name: str) -> None:
    """Refuse a frame whose last row level is numbers, if its labels show time to be elsewhere."""
    index = frame.index
    if _CASE_OR_CHANNEL_NAME.fullmatch(str(index.names[-1])):
        raise _not_a_panel(name, f"it is named {index.names[-1]!r}")
    if _is_time(index.levels[-2]):
        raise _not_a_panel(name, "the level before it looks more like time")
    columns = frame.columns
    numbered = len(columns) > 1 and _is_numbered(columns)
    named_as_time = (
        _TIME_NAME.fullmatch(str(columns[0]).rstrip("0123456789_")) if numbered else None
    )
    if (numbered and len(columns) >= longest) or named_as_time or _is_time(columns):
        raise _not_a_panel(name, f"its {len(columns)} columns look more like time")


def _read_panel(frame: pd.DataFrame, name: str, count: int | None) -> Reading:
    if not len(frame):
        raise ValueError(f"{name} has no cases")
    owners = frame.index.droplevel(-1)
    codes, ids = owners.factorize()
    if codes.min() < 0:
        raise ValueError(f"row {codes.argmin()} of {name} has no case in its index")
    if count == len(frame) != len(ids):
        raise ValueError(
            f"{name} has {len(ids)} cases, with time in the last level of its index, but y has a "
            f"value for each of its {count} rows. Give one for each case, or pass "
            f"{name}.to_numpy() if each row is a case"
        )
    ranks, timed = _time_ranks(frame, name)
    lengths = np.bincount(codes)
    if not timed:
        _require_time_last(frame, lengths.max(), name)
    keys = codes.astype(np.int64) * (ranks.max() + 1) + ranks
    order = np.argsort(keys, kind="stable")
    for row in order[1:][np.diff(keys[order]) == 0][:1]:
        case, time = owners[[row]].tolist()[0], frame.index[row][-1]
        raise ValueError(f"case {case!r} of {name} has the time {time} twice in its index")
    values = _values(frame, name)[order]
    cases: Cases
    if lengths.min() == lengths.max():
        cases = values.reshape(len(ids), lengths[0], frame.shape[1]).transpose(0, 2, 1)
    else:
        cases = [case.T for case in np.split(values, lengths.cumsum()[:-1])]
    columns = Columns("channels", _names(frame.columns))
    return Reading(cases, columns, ids.set_names(owners.names), timed)


def _require_only_samples(labels: list[str], name: str) -> None:
    """Refuse a wide frame that still holds its ids or labels, or that is a table in long form."""
    if len(labels) > 1 and (times := list(filter(_TIME_COLUMN.fullmatch, labels))):
        raise ValueError(
            f"every column of a wide frame is a time point, but {name} has the column "
            f"{times[0]!r}; if each row is a time point, use aeon_ene.datasets.read_table"
        )
    others = [label for label in labels if not _CASE_COLUMN.fullmatch(label)]
    if 1 < len(others) < len(labels) and _is_numbered(pd.Index(others)):
        raise ValueError(
            f"every column of a wide frame is a time point, but {name} has the column "
            f"{next(filter(_CASE_COLUMN.fullmatch, labels))!r} among numbered ones; drop it"
        )


def _read_wide(frame: pd.DataFrame, name: str, like: Columns | None, count: int | None) -> Reading:
    if frame.columns.nlevels > 1:
        raise ValueError(
            f"{name} has several column levels, so its channels and time cannot be told apart; "
            f"move time to the last row level with {name}.stack()"
        )
    labels = _names(frame.columns)
    text = [isinstance(label, str) for label in frame.columns.tolist()]
    if any(text) and not all(text):
        raise ValueError(
            f"every column of a wide frame is a time point, but {name} has the column "
            f"{labels[text.index(True)]!r} among others that are not named by text; drop it"
        )
    has_time_index = _is_time(frame.index) and not _is_time(frame.columns)
    seen_as = like.kind if like and sorted(like.names) == sorted(labels) else None
    if seen_as == "channels" and (has_time_index or any(text)):
        return _read_list([frame], name, time_in_rows=True)
    if has_time_index and not (seen_as or count == len(frame) != frame.shape[1]):
        raise ValueError(
            f"{name} has a time index, so its rows are time and not cases. Pass [{name}] if its "
            f"columns are the channels of one series, {name}.T if each column is a series, or "
            f"{name}.to_numpy() if each row is"
        )
    if any(text) and not seen_as:
        _require_only_samples(labels, name)
    are_names = any(text) and _as_times(frame.columns) is None
    order = _time_order(frame.columns)
    columns = Columns("samples" if are_names else "times", np.array(labels)[order].tolist())
    return Reading(_values(frame, name)[:, order], columns)


def read_collection(
    X: object,
    name: str = "X",
    like: Columns | None = None,
    *,
    strict: bool = True,
    count: int | None = None,
    time_in_rows: bool = False,
) -> Reading:
    """The cases in any of the forms above. Anything else, such as an array, is left as it is.

    Parameters
    ----------
    like : Columns, optional
        Put the columns in this order, and refuse other names.
    strict : bool
        If false, columns that share no name with `like` are taken by position.
    count : int, optional
        How many cases there should be, which settles what the rows of a wide frame are.
    time_in_rows : bool
        Whether the frames in a list are known to have time in their rows, as sktime's do.
    """
    if isinstance(X, pd.Series | np.ndarray) and X.dtype == object and X.ndim == 1 and len(X):
        X = list(X) if hasattr(next(iter(X)), "__len__") else X
    if isinstance(X, pd.Series):
        if X.index.nlevels == 1:
            return Reading(_one_channel(X, name))
        X = X.to_frame()
    if isinstance(X, pd.DataFrame):
        if _is_nested(X):
            reading = _read_nested(X, name)
        elif X.index.nlevels > 1:
            reading = _read_panel(X, name, count)
        else:
            reading = _read_wide(X, name, like, count)
    elif isinstance(X, list | tuple) and any(isinstance(x, pd.Series | pd.DataFrame) for x in X):
        reading = _read_list(X, name, time_in_rows)
    else:
        return Reading(X)
    return _in_order(reading, like, name, strict)


def in_case_order(values: object, ids: pd.Index | None) -> object:
    """Labels or the like, in the order of a panel's cases if they are indexed by those cases.

    An unnamed index 0, 1, 2, … is pandas' default, and says nothing about cases.
    """
    if ids is None or not isinstance(values, pd.Series | pd.DataFrame):
        return values
    index = values.index
    if len(index) != len(ids) or (index.name is None and index.equals(pd.RangeIndex(len(ids)))):
        return values
    if index.nlevels != ids.nlevels:
        return values
    found = ids.isin(index)
    if found.all():
        return values.iloc[index.get_indexer(ids)]
    # Numbers may overlap by chance, as those that a shuffled split leaves behind do.
    if (any(index.names) and index.names == ids.names) or (found.any() and _is_text(ids)):
        raise ValueError(
            f"the labels, groups or weights are indexed by case, but lack the case "
            f"{ids[~found].tolist()[0]!r} of X; to take them by position, pass an array"
        )
    return values

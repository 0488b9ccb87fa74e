"""Frames and Series that each hold one case: alone, in a list, or in the cells of a frame."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from aeon_ene.datasets.frames.axes import (
    TIME_COLUMN,
    as_text,
    is_numbered,
    is_text,
    is_time,
    time_order,
)
from aeon_ene.datasets.frames.columns import (
    Columns,
    Reading,
    column_order,
    float_values,
    in_column_order,
)


def _time_is_in_rows(frame: pd.DataFrame) -> bool:
    """For the frame of one series. Where the labels do not say, rows are channels, as in aeon."""
    rows, columns = frame.index, frame.columns
    if is_time(rows):
        return True
    if is_time(columns) or is_text(rows):
        return False
    if is_text(columns):
        return len(rows) > len(columns) or not is_numbered(columns) or len(columns) == 1
    return rows.dtype.kind == "f"


def _series_of(frame: pd.DataFrame, name: str, time_in_rows: bool) -> tuple[np.ndarray, Columns]:
    if frame.index.nlevels > 1 and len(frame.index.droplevel(-1).unique()) > 1:
        raise ValueError(f"{name} must be one series, but its index holds several cases")
    values = float_values(frame, name)
    if time_in_rows:
        labels = as_text(frame.columns)
        for label, column in zip(labels, values.T, strict=True):
            is_clock = TIME_COLUMN.fullmatch(label) and (np.diff(column) > 0).all()
            if is_clock and len(labels) > 1:
                raise ValueError(
                    f"the column {label!r} of {name} would count as a channel; move it to the "
                    f"index with set_index({label!r})"
                )
        return values[time_order(frame.index)].T, Columns("channels", labels)
    channels = frame.index if is_text(frame.index) else pd.RangeIndex(len(frame))
    return values[:, time_order(frame.columns)], Columns("channels", as_text(channels))


def one_channel(series: pd.Series, name: str) -> np.ndarray:
    plain = isinstance(series.dtype, np.dtype) and series.dtype.kind in "fiub"
    values = series.to_numpy() if plain else float_values(series.to_frame(), name)[:, 0]
    return values[time_order(series.index)]


def read_list(items: Sequence[object], name: str, time_in_rows: bool) -> Reading:
    frames = [item for item in items if isinstance(item, pd.DataFrame)]
    timed = bool(frames) and (is_time(frames[0].index) or is_time(frames[0].columns))
    if frames and not time_in_rows:
        time_in_rows = frames[0].index.nlevels > 1 or _time_is_in_rows(max(frames, key=len))
    cases, found = list(items), []
    for number, item in enumerate(items):
        where = name if len(items) == 1 else f"case {number} of {name}"
        if isinstance(item, pd.Series):
            cases[number] = one_channel(item, where)
        elif isinstance(item, pd.DataFrame):
            series, columns = _series_of(item, where, time_in_rows)
            found.append(columns)
            order = column_order(columns, found[0], where, strict=len(series) > 1)
            cases[number] = series if order is None else series[order]
    if not found or (len(found[0].names) == 1 and found.count(found[0]) < len(found)):
        return Reading(cases, timed=timed)  # one channel is often named after its case
    return Reading(cases, found[0], timed=timed)


def is_nested(frame: pd.DataFrame) -> bool:
    return frame.size > 0 and isinstance(frame.iat[0, 0], pd.Series | np.ndarray | list | tuple)


def read_nested(frame: pd.DataFrame, name: str) -> Reading:
    cases = []
    for number, cells in enumerate(frame.to_numpy(object)):
        where = f"case {number} of {name}"
        channels = [one_channel(c, where) if isinstance(c, pd.Series) else c for c in cells]
        shapes = [np.shape(channel) for channel in channels]
        if len(set(shapes)) > 1 or len(shapes[0]) != 1:
            raise ValueError(
                f"in a nested frame, the cells of a row must be series of one length, but those "
                f"of {where} have the shapes {shapes}"
            )
        cases.append(np.array(channels))
    return Reading(cases, Columns("channels", as_text(frame.columns)))


def read_series(data: object, name: str, like: Columns | None = None) -> Reading:
    """One series. The reading's `cases` is a list of that one, with channels ordered as `like`."""
    if isinstance(data, pd.DataFrame) and is_nested(data) and len(data) == 1:
        return in_column_order(read_nested(data, name), like, name, strict=False)
    return in_column_order(read_list([data], name, time_in_rows=False), like, name, strict=False)

"""Frames with a case in each row, and a column for each time point."""

import re

import numpy as np
import pandas as pd

from aeon_ene.datasets.frames.axes import (
    TIME_COLUMN,
    as_text,
    as_times,
    is_numbered,
    is_time,
    time_order,
)
from aeon_ene.datasets.frames.cases import read_list
from aeon_ene.datasets.frames.columns import Columns, Reading, float_values

_CASE_COLUMN = re.compile(
    r"(.*_)?(id|index|label|class|target|y|group|subject)|Unnamed: 0", re.IGNORECASE
)


def _require_only_samples(labels: list[str], name: str) -> None:
    """Refuse a wide frame that still holds its ids or labels, or that is a table in long form."""
    if len(labels) > 1 and (times := list(filter(TIME_COLUMN.fullmatch, labels))):
        raise ValueError(
            f"every column of a wide frame is a time point, but {name} has the column "
            f"{times[0]!r}; if each row is a time point, use aeon_ene.datasets.read_table"
        )
    others = [label for label in labels if not _CASE_COLUMN.fullmatch(label)]
    if 1 < len(others) < len(labels) and is_numbered(pd.Index(others)):
        raise ValueError(
            f"every column of a wide frame is a time point, but {name} has the column "
            f"{next(filter(_CASE_COLUMN.fullmatch, labels))!r} among numbered ones; drop it"
        )


def read_wide(frame: pd.DataFrame, name: str, like: Columns | None, count: int | None) -> Reading:
    if frame.columns.nlevels > 1:
        raise ValueError(
            f"{name} has several column levels, so its channels and time cannot be told apart; "
            f"move time to the last row level with {name}.stack()"
        )
    labels = as_text(frame.columns)
    text = [isinstance(label, str) for label in frame.columns.tolist()]
    if any(text) and not all(text):
        raise ValueError(
            f"every column of a wide frame is a time point, but {name} has the column "
            f"{labels[text.index(True)]!r} among others that are not named by text; drop it"
        )
    has_time_index = is_time(frame.index) and not is_time(frame.columns)
    seen_as = like.kind if like and sorted(like.names) == sorted(labels) else None
    if seen_as == "channels" and (has_time_index or any(text)):
        return read_list([frame], name, time_in_rows=True)
    if has_time_index and not (seen_as or count == len(frame) != frame.shape[1]):
        raise ValueError(
            f"{name} has a time index, so its rows are time and not cases. Pass [{name}] if its "
            f"columns are the channels of one series, {name}.T if each column is a series, or "
            f"{name}.to_numpy() if each row is"
        )
    if any(text) and not seen_as:
        _require_only_samples(labels, name)
    are_names = any(text) and as_times(frame.columns) is None
    order = time_order(frame.columns)
    columns = Columns("samples" if are_names else "times", np.array(labels)[order].tolist())
    return Reading(float_values(frame, name)[:, order], columns)

"""Frames with a row for each time point of each case, under a `MultiIndex`."""

import re

import numpy as np
import pandas as pd

from aeon_ene.datasets.frames.axes import (
    TIME_NAME,
    as_text,
    as_times,
    is_numbered,
    is_text,
    is_time,
)
from aeon_ene.datasets.frames.columns import Columns, Reading, float_values
from aeon_ene.engine import Cases

_CASE_OR_CHANNEL_NAME = re.compile(
    r"(.*_)?(id|case|instance|subject|trial|recording|session|run|rep(etition)?|label|class"
    r"|channel|dim(ension)?|variable|sensor|feature)s?",
    re.IGNORECASE,
)


def _not_a_panel(name: str, reason: str) -> ValueError:
    return ValueError(
        f"the last row level of {name} must be time, but {reason}. If each row is a case, pass "
        f"{name}.to_numpy(), and if each is a channel, an array of shape (cases, channels, time). "
        "If another level is time, put it last; if this one is, name it 'time'"
    )


def _time_ranks(frame: pd.DataFrame, name: str) -> tuple[np.ndarray, bool]:
    """For each row of a panel, a number that grows with its time; and whether that is sure."""
    codes, stamps = frame.index.get_level_values(-1).factorize()
    if isinstance(stamps, pd.CategoricalIndex):
        stamps = stamps.astype(stamps.categories.dtype)
    times = as_times(stamps)
    timed = times is not None or bool(TIME_NAME.fullmatch(str(frame.index.names[-1])))
    if times is None:
        times = pd.to_numeric(stamps, errors="coerce")
    if codes.min() < 0:
        raise ValueError(f"row {codes.argmin()} of {name} has no time in its index")
    if times.hasnans and not timed:
        raise _not_a_panel(name, f"it holds text such as {stamps[times.isna()][0]!r}")
    if times.hasnans and is_numbered(stamps):  # such as t0, t1, t10
        times = pd.to_numeric(stamps.str.replace(r"^[^\d-]+|\D+$", "", regex=True), errors="coerce")
    if times.hasnans:
        raise ValueError(
            f"the times of {name} are text such as {stamps[times.isna()][0]!r}, which cannot be "
            "put in order; convert them with pd.to_datetime or pd.to_timedelta"
        )
    return times.argsort().argsort()[codes], timed


def _require_time_last(frame: pd.DataFrame, longest: int, name: str) -> None:
    """Refuse a frame whose last row level is numbers, if its labels show time to be elsewhere."""
    index = frame.index
    if _CASE_OR_CHANNEL_NAME.fullmatch(str(index.names[-1])):
        raise _not_a_panel(name, f"it is named {index.names[-1]!r}")
    if is_time(index.levels[-2]):
        raise _not_a_panel(name, "the level before it looks more like time")
    columns = frame.columns
    numbered = len(columns) > 1 and is_numbered(columns)
    named_as_time = TIME_NAME.fullmatch(str(columns[0]).rstrip("0123456789_")) if numbered else None
    if (numbered and len(columns) >= longest) or named_as_time or is_time(columns):
        raise _not_a_panel(name, f"its {len(columns)} columns look more like time")


def read_panel(frame: pd.DataFrame, name: str, count: int | None) -> Reading:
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
    values = float_values(frame, name)[order]
    cases: Cases
    if lengths.min() == lengths.max():
        cases = values.reshape(len(ids), lengths[0], frame.shape[1]).transpose(0, 2, 1)
    else:
        cases = [case.T for case in np.split(values, lengths.cumsum()[:-1])]
    columns = Columns("channels", as_text(frame.columns))
    return Reading(cases, columns, ids.set_names(owners.names), timed)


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
    if (any(index.names) and index.names == ids.names) or (found.any() and is_text(ids)):
        raise ValueError(
            f"the labels, groups or weights are indexed by case, but lack the case "
            f"{ids[~found].tolist()[0]!r} of X; to take them by position, pass an array"
        )
    return values

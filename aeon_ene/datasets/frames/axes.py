"""What the labels along one axis of a frame say about it."""

import re

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

_TIME_INDEXES = pd.DatetimeIndex, pd.TimedeltaIndex, pd.PeriodIndex
TIME_NAME = re.compile(
    r"(t|time_?(point|stamp|step|index|idx)?|date(time)?|step|hour|minute|second)s?", re.IGNORECASE
)
TIME_COLUMN = re.compile(r"time_?(point|stamp|step)?|date(time)?", re.IGNORECASE)


def is_text(labels: pd.Index) -> bool:
    return labels.nlevels == 1 and infer_dtype(np.asarray(labels[:100])) == "string"


def as_times(labels: pd.Index) -> pd.Index | None:
    """The labels as dates or durations, if that is what they are."""
    if isinstance(labels, _TIME_INDEXES) or infer_dtype(labels) in ("date", "time", "datetime"):
        return labels
    if is_text(labels) and re.match(r"\d{4}-\d\d", labels[0]):
        dates = pd.to_datetime(labels, format="ISO8601", utc=True, errors="coerce")
        return None if dates.hasnans else dates
    return None


def is_time(labels: pd.Index) -> bool:
    return bool(TIME_NAME.fullmatch(str(labels.name))) or as_times(labels) is not None


def is_numbered(labels: pd.Index) -> bool:
    """Whether the labels are like 0, 1, 2 or "t0", "t1", "t2"."""
    stems = {re.sub(r"[\d.]+", "#", str(label)) for label in labels}
    return len(stems) == 1 and "#" in stems.pop()


def time_order(labels: pd.Index) -> np.ndarray | slice:
    """Earliest first. Hours and clock times may pass midnight, so they stay as they are given."""
    labels = labels.get_level_values(-1)
    counts_time = labels.dtype.kind in "fiu" and TIME_COLUMN.fullmatch(str(labels.name))
    times = labels if counts_time else as_times(labels)
    if times is None or times.is_monotonic_increasing or times.inferred_type == "time":
        return slice(None)
    return times.argsort(kind="stable")


def as_text(labels: pd.Index) -> list[str]:
    return [str(label) for label in labels.tolist()]

"""A user's own table, in long or wide form, as series with their labels."""

import difflib
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from aeon_ene.datasets.recordings import Recordings
from aeon_ene.datasets.series import Series, stacked, without_end_padding
from aeon_ene.datasets.sheets import UNNAMED, Wanted, find_column, read_sheet
from aeon_ene.datasets.text import as_number, listed, meaning

Source: TypeAlias = str | PathLike[str] | pd.DataFrame
WIDE_CHANNEL = "value"
_NAMES_OF_TIME = {"t", "time", "timestamp", "date", "datetime"}


class Table(NamedTuple):
    """The recordings of a table, in order of first appearance.

    Attributes
    ----------
    X : ndarray or list of ndarray
        float64, as (recordings, channels, time); a list of (channels, time) if lengths differ.
    y, groups : ndarray of str, or None
        The label and the group of each recording, if their columns were named.
    ids : ndarray of str
        Without an id column, "0", "1" and so on.
    channels : list of str
        The name of each channel. Wide form has one, "value".
    """

    X: Series
    y: np.ndarray | None
    groups: np.ndarray | None
    ids: np.ndarray
    channels: list[str]


class TableReading(NamedTuple):
    """A table, what became of the columns with no role, and the count of jumps in time."""

    table: Table
    used: list[str]
    left_out: list[str]
    jumps: int


def _column(names: Collection[str], wanted: object, role: str) -> str:
    if (name := find_column(names, wanted)) is not None:
        return name
    close = difflib.get_close_matches(str(wanted), names, 1)
    hint = f"; did you mean {close[0]!r}?" if close else ""
    raise ValueError(f"the {role} column {wanted!r} is missing; there are {listed(names)}{hint}")


def _long_channels(recordings: Recordings, names: list[str]) -> list[str]:
    changing = [name for name in names if not recordings.describes_recordings(name)]
    return changing or names


def _check_header(names: list[str]) -> None:
    """Names that are all numbers must count or measure time, or they are a row of values."""
    numbers = [number for number in map(as_number, names) if number is not None]
    if len(numbers) == len(names) > 2:
        signs, spacings = np.sign(np.diff(numbers)), np.diff(np.sort(numbers))
        if len(set(signs)) > 1 and not np.allclose(spacings, spacings[0]):
            raise ValueError(f"its first row, {listed(names, 3)}, holds values; add a header")


def _pattern(name: str) -> str:
    return re.sub(r"-?\d[\d.]*", "#", name)


def with_further_samples(used: list[str], others: list[str]) -> list[str]:
    """The columns of a wide table, with those of `others` that are numbered as they all are."""
    patterns = set(map(_pattern, used))
    further = [name for name in others if {_pattern(name)} == patterns]
    return _wide_columns(used + further) if further else used


def _in_order_of_time(names: list[str], pattern: str) -> list[str]:
    """Sorted if the names are ISO dates or hold one number each, and otherwise as they are."""
    if all(re.match(r"\d{4}-\d\d-\d\d([ T]\d\d:[\d:.]+)?$", name) for name in names):
        return sorted(names)
    if pattern.count("#") == 1 and not any("-" in name for name in names):
        return sorted(names, key=lambda name: float(re.findall(r"\d+(?:\.\d+)?", name)[0]))
    return names


def _wide_columns(names: list[str]) -> list[str]:
    """Numbered columns such as t0, t1, ... in order, if they are most; or else all of them."""
    _check_header(names)
    matches = [re.fullmatch(r"(|\D*[^\d.])(\d+(?:\.\d+)?)", name) for name in names]
    stems = Counter(match[1] for match in matches if match)
    runs = [stem for stem, count in stems.items() if count > 1]
    if len(runs) == 1 and stems[runs[0]] > len(names) / 2:
        numbers = {match[0]: float(match[2]) for match in matches if match and match[1] == runs[0]}
        # The dash of t-1 may be a minus sign, and then the numbers do not give the order.
        if not any(stem.endswith("-") for stem in stems):
            return sorted(numbers, key=numbers.__getitem__)
        return [match[0] for match in matches if match]
    # Such as 0ms, 10ms, ... or dates, which differ only in their digits.
    patterns = [_pattern(name) for name in names]
    common, count = Counter(patterns).most_common(1)[0]
    if len(runs) < 2 and count > max(len(names) / 2, 1):
        alike = [name for name, pattern in zip(names, patterns) if pattern == common]
        return _in_order_of_time(alike, common)
    if len({stem.rstrip("-") for stem in runs}) > 1:
        warnings.warn(
            f"the columns that start with {listed(runs)} are read as one series, in the file's "
            "order; if they are separate channels, save the table in long form",
            stacklevel=2,
        )
    for name in names:
        if name.casefold() in _NAMES_OF_TIME:
            raise ValueError(
                f"it has a column {name!r}; if each row is a time point, name the time and id "
                "columns, and if each row is a series, name this one under ignore"
            )
    return names


def _check_one_row_each(recordings: Recordings, id: str) -> None:
    repeats = np.diff(recordings.codes[recordings.order]) == 0
    if repeats.any():
        raise recordings.fault(
            recordings.order[repeats.argmax() + 1],
            id,
            "it has several rows; if each row is a time point, name the time column, "
            "or set in_order if there is none",
        )


def _wide_series(recordings: Recordings, columns: list[str]) -> Series:
    cube = np.array([recordings.numbers(name) for name in columns]).T[:, None].copy()
    if not np.isnan(cube[:, 0, -1]).any():
        return cube
    cases = [without_end_padding(case) for case in cube]
    for row, case in enumerate(cases):
        if not case.size:
            raise recordings.fault(row, columns[0], "the series has no values")
    return stacked(cases)


def _warn_of_twins(texts: np.ndarray, column: str) -> None:
    seen: dict[float | str, str] = {}
    for text in np.unique(texts).tolist():
        twin = seen.setdefault(meaning(unicodedata.normalize("NFKC", text).rstrip(".")), text)
        if twin != text and (len(text) > 1 or as_number(text) is not None):  # a and A are letters
            message = f"the column {column!r} has both {twin!r} and {text!r}, which are kept apart"
            warnings.warn(message, stacklevel=2)
            return


def _as_list(names: str | Sequence[str] | None) -> list[str]:
    if names is None:
        return []
    return [names] if isinstance(names, str) else [str(name) for name in names]


def _read(
    source: Path | pd.DataFrame,
    roles: dict[str, str],
    channels: list[str],
    ignore: list[str],
    in_order: bool,
    time_format: str | None,
    decimal: str | None,
) -> TableReading:
    texts = [name for role, name in roles.items() if role != "time" or time_format]
    wide = "time" not in roles and not in_order
    sheet = read_sheet(
        source, Wanted([*texts, *ignore], roles.get("time"), channels, wide), decimal
    )
    names = sheet.frame.columns
    roles = {role: _column(names, name, role) for role, name in roles.items()}
    used = [_column(names, name, "channel") for name in channels]
    taken = {*roles.values(), *(_column(names, name, "ignored") for name in ignore)}
    if twice := [name for name, count in Counter(used).items() if count > 1 or name in taken]:
        raise ValueError(f"the channel {twice[0]!r} is named twice, or also in another role")
    # A column with no name is the index that pandas saved, or comes of a separator at line ends.
    unnamed = [name for name in names if name.startswith(UNNAMED)]
    taken.update(name for name in unnamed if name == names[0] or sheet.frame[name].isna().all())
    free = [name for name in names if name not in taken]
    if not used and not free:
        raise ValueError("no column is left for the values")

    recordings = Recordings(sheet, roles.get("id"), wide)
    if wide and "id" in roles:
        _check_one_row_each(recordings, roles["id"])
    per_recording = {}
    for role in "label", "group":
        if role in roles:
            per_recording[role] = recordings.one_text_each(roles[role], role)
            _warn_of_twins(per_recording[role], roles[role])
    if "time" in roles:
        recordings.sort_by_time(roles["time"], time_format)
    if wide:
        used = used or _wide_columns(free)
        X, channel_names = _wide_series(recordings, used), [WIDE_CHANNEL]
    else:
        used = used or _long_channels(recordings, free)
        X, channel_names = recordings.series(used), list(used)
    labels, groups = per_recording.get("label"), per_recording.get("group")
    table = Table(X, labels, groups, recordings.ids, channel_names)
    left_out = pd.Index(free).difference(used, sort=False).tolist()
    return TableReading(table, used, left_out, recordings.jumps)


def read_columns(
    source: Source,
    *,
    channels: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    in_order: bool = False,
    time_format: str | None = None,
    decimal: str | None = None,
    **roles: str | None,
) -> TableReading:
    """`read_table`, for a caller that reports on the columns itself."""
    if not isinstance(source, str | PathLike | pd.DataFrame):
        raise TypeError(f"source must be a path or a DataFrame, got {type(source).__name__}")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', got {decimal!r}")
    named = {role: str(name) for role, name in roles.items() if name is not None}
    if in_order and "time" in named:
        raise ValueError("give either a time column or in_order, not both")
    sheet = source if isinstance(source, pd.DataFrame) else Path(source).expanduser()
    try:
        options = _as_list(channels), _as_list(ignore), in_order, time_format, decimal
        return _read(sheet, named, *options)
    except ValueError as error:
        title = sheet if isinstance(sheet, Path) else "the table"
        raise ValueError(f"cannot read {title}: {error}") from None


def read_table(
    source: Source,
    id: str | None = None,
    time: str | None = None,
    label: str | None = None,
    group: str | None = None,
    *,
    channels: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    in_order: bool = False,
    time_format: str | None = None,
    decimal: str | None = None,
) -> Table:
    """Series, labels, groups, ids and channel names from a table.

    With a `time` column the table is in long form: a row for each time point, in any order.
    Without one it is in wide form: a series in each row. Missing values become NaN, which
    `GapFiller` fills.

    Parameters
    ----------
    source : path or DataFrame
        A CSV file in UTF-8, which may end in ``.gz``, or a file that ends in ``.parquet``.
    id, time, label, group : str, optional
        The columns that name the recording, order its rows, give its class, and give the subject
        or other unit that it must be validated with. Ids, labels and groups are returned as text.
    channels : list of str, optional
        The columns of values, in order. By default all the others, except, with a warning, those
        that only describe a recording.
    ignore : list of str, optional
        Columns to leave out.
    in_order : bool, default=False
        Long form with no time column: the rows of each recording are in order already.
    time_format : str, optional
        A format of ``strptime``, such as ``"%d/%m/%Y %H:%M"``, where dates are ambiguous.
    decimal : {".", ","}, optional
        The decimal mark, where it is ambiguous.

    Returns
    -------
    Table
        The named tuple ``(X, y, groups, ids, channels)``.

    Examples
    --------
    >>> frame = pd.DataFrame(
    ...     {"run": ["007", "008", "007"], "t": [1, 0, 0], "x": [0.5, 2.0, 0.25], "y": list("aba")}
    ... )
    >>> table = read_table(frame, id="run", time="t", label="y")
    >>> table.ids.tolist(), table.y.tolist(), [series.tolist() for series in table.X]
    (['007', '008'], ['a', 'b'], [[[0.25, 0.5]], [[2.0]]])
    """
    reading = read_columns(
        source,
        id=id,
        time=time,
        label=label,
        group=group,
        channels=channels,
        ignore=ignore,
        in_order=in_order,
        time_format=time_format,
        decimal=decimal,
    )
    if reading.left_out and not _as_list(channels):
        warnings.warn(
            f"left out {listed(reading.left_out)}, as describing recordings and not measuring "
            "them; channels or ignore settles which columns are read",
            stacklevel=2,
        )
    return reading.table

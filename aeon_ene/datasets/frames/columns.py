"""A frame's values and column names, and matching those to another frame's."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from aeon_ene.engine import Cases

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


def float_values(frame: pd.DataFrame, name: str) -> np.ndarray:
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


def column_order(found: Columns, like: Columns, name: str, strict: bool) -> list[int] | None:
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


def in_column_order(reading: Reading, like: Columns | None, name: str, strict: bool) -> Reading:
    if like is None or reading.columns is None:
        return reading
    order, cases = column_order(reading.columns, like, name, strict), reading.cases
    if order is None:
        return reading
    if isinstance(cases, list):
        return reading._replace(cases=[case[order] for case in cases], columns=like)
    return reading._replace(cases=cases[:, order], columns=like)

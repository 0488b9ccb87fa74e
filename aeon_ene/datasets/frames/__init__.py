"""From pandas objects to arrays, with cases and channels in the order given.

| Form | Cases | Channels | Time |
| --- | --- | --- | --- |
| Wide frame | rows | one | columns |
| Panel | all row levels but the last | columns | the last row level |
| Nested frame | rows | columns | within each cell |
| List of frames | items | by their labels | |
"""

import numpy as np
import pandas as pd

from aeon_ene.datasets.frames.cases import (
    is_nested,
    one_channel,
    read_list,
    read_nested,
    read_series,
)
from aeon_ene.datasets.frames.columns import Columns, Reading, in_column_order
from aeon_ene.datasets.frames.panels import in_case_order, read_panel
from aeon_ene.datasets.frames.wide import read_wide

__all__ = ["Columns", "Reading", "in_case_order", "read_collection", "read_series"]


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
            return Reading(one_channel(X, name))
        X = X.to_frame()
    if isinstance(X, pd.DataFrame):
        if is_nested(X):
            reading = read_nested(X, name)
        elif X.index.nlevels > 1:
            reading = read_panel(X, name, count)
        else:
            reading = read_wide(X, name, like, count)
    elif isinstance(X, list | tuple) and any(isinstance(x, pd.Series | pd.DataFrame) for x in X):
        reading = read_list(X, name, time_in_rows)
    else:
        return Reading(X)
    return in_column_order(reading, like, name, strict)

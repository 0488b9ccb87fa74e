"""Trace the prediction of an ensemble of KNNs to training cases."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from aeon.classification import BaseClassifier

from aeon_ene.estimators.cases import Series


def member_table(
    names: Sequence[str],
    members: Sequence[BaseClassifier],
    weights: np.ndarray,
    used: np.ndarray,
    X: Series,
) -> pd.DataFrame:
    """A row for each query and member. One that is not a KNN has no neighbour or distance."""
    tables = []
    for index, (name, member) in enumerate(zip(names, members, strict=True)):
        distances, neighbours = np.full((2, len(X), 1), np.nan)
        if hasattr(member, "kneighbors"):
            distances, neighbours = member.kneighbors(X, 1)
        columns = {
            "query": np.arange(len(X)),
            "member": name,
            "neighbour": pd.array(neighbours[:, 0], "Int64"),
            "distance": distances[:, 0],
            "vote": member.predict(X),
            "weight": weights[index],
            "used": index in used,
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables).sort_values("query", kind="stable", ignore_index=True)

"""Ask the members of an ensemble about queries that have been checked and laid out once."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from aeon.classification import BaseClassifier

from aeon_ene.classification.neighbors import FastKNeighborsClassifier
from aeon_ene.estimators.cases import Cases, Series
from aeon_ene.estimators.classifier import EngineClassifier


def probabilities(member: BaseClassifier, queries: Cases) -> np.ndarray:
    if isinstance(member, FastKNeighborsClassifier):
        return member._vote(queries)
    if isinstance(member, EngineClassifier):
        return member._predict_proba(queries.X)
    return member.predict_proba(queries.X)


def _nearest_and_label(member: BaseClassifier, queries: Cases) -> tuple[np.ndarray, ...]:
    """The distance and index of each query's nearest case, NaN unless a KNN, and its label."""
    if isinstance(member, FastKNeighborsClassifier):
        distances, indices = member._search(queries, member.n_neighbors)
        labels = member.classes_[member._tally(distances, indices).argmax(axis=1)]
        return distances[:, 0], indices[:, 0], labels
    distances, indices = np.full((2, len(queries), 1), np.nan)
    if hasattr(member, "kneighbors"):
        distances, indices = member.kneighbors(queries.X, 1)
    return distances[:, 0], indices[:, 0], member.predict(queries.X)


def member_table(
    names: Sequence[str],
    members: Sequence[BaseClassifier],
    weights: np.ndarray,
    used: np.ndarray,
    X: Series,
) -> pd.DataFrame:
    """A row for each query and member, which traces its vote to a training case."""
    queries, tables = Cases(X), []
    for index, (name, member) in enumerate(zip(names, members, strict=True)):
        distances, neighbours, labels = _nearest_and_label(member, queries)
        columns = {
            "query": np.arange(len(X)),
            "member": name,
            "neighbour": pd.array(neighbours, "Int64"),
            "distance": distances,
            "vote": labels,
            "weight": weights[index],
            "used": index in used,
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables).sort_values("query", kind="stable", ignore_index=True)

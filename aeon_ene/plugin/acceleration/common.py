"""Whether the engine can stand in for one of aeon's estimators."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from aeon_ene.alignment import as_in_aeons_distances
from aeon_ene.engine import Collection, Job, collect
from aeon_ene.measures.catalogue import resolve
from aeon_ene.plugin.entries import DISTANCES
from aeon_ene.plugin.patches import MEASURES

Cases = np.ndarray | list[np.ndarray]

REFUSALS = TypeError, ValueError  # of input that aeon may still accept, such as NaN
# Numbers within this ratio may be in another order in aeon's arithmetic, which can be float32.
NEAR_TIE = 1 + 1e-6


def is_aeons(estimator: object) -> bool:
    """False for a user's subclass, which may have changed the methods that we go around."""
    return type(estimator).__module__.startswith("aeon.")


def on_engine(distance: object) -> bool:
    """Whether aeon's tables run this distance on the engine."""
    return isinstance(distance, str) and (distance in MEASURES or distance in DISTANCES)


def job_for(
    distance: str, params: Mapping[str, object], X: Cases | Collection, y: Cases | None = None
) -> Job | None:
    """The job of X against y, or None if the engine cannot take it."""
    if not on_engine(distance):
        return None
    try:
        queries = X if isinstance(X, Collection) else collect(X, "X")
        references = None if y is None else collect(y, "y")
        return Job(resolve(distance, params), queries, references).check()
    except REFUSALS:
        return None


def with_aeons_rounding(job: Job, *sides: Cases | None) -> Job:
    """The job of these series, with ties that fall as aeon's do. MSM then takes longer."""
    dtype = np.result_type(*(side[0].dtype for side in sides if side is not None))
    return replace(job, metric=as_in_aeons_distances(job.metric, job.queries.channels, dtype))

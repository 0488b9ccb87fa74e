"""Choosing the parameters of a measure by the leave-one-out accuracy of 1-NN."""

import numpy as np

from aeon_ene import engine
from aeon_ene.engine import Runtime
from aeon_ene.estimators.cases import Cases, Series
from aeon_ene.estimators.leave_out import require_candidates
from aeon_ene.measures.catalogue import resolve
from aeon_ene.plugin.private import ensemble_grid

Setting = dict[str, float]


def settings_grid(measure: str, X: Series) -> list[Setting]:
    """aeon's settings of a measure. Some scale with the standard deviation of X."""
    values = np.concatenate([case.ravel() for case in X]) if isinstance(X, list) else X
    if measure in ("lcss", "erp") and not np.std(values) > 0:
        values = np.array([0.0, 1.0])  # aeon's grid needs a spread; on flat data any will do
    return ensemble_grid(measure, values)


def best_setting(
    measure: str,
    settings: list[Setting],
    cases: Cases,
    y: np.ndarray,
    runtime: Runtime,
    groups: np.ndarray | None = None,
) -> tuple[Setting, float]:
    """The first setting with the best accuracy, and that accuracy."""
    metrics = [resolve(measure, setting) for setting in settings]
    if groups is not None:
        require_candidates(groups, 1)
    nearest = engine.grid(cases.job(metrics[0]), metrics, runtime, groups)
    accuracies = (y[nearest] == y).mean(axis=1)
    return settings[accuracies.argmax()], float(accuracies.max())

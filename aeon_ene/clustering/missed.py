"""Find distant groups of cases that a uniform sample was too small to hold.

The second pass draws cases in proportion to their cost, so any group with a fair share of the
inertia is among them, however few its cases. Some of the farthest are tried as a further centre.
"""

import numpy as np

from aeon_ene import engine
from aeon_ene.clustering.passes import Sample, Setup
from aeon_ene.estimators.cases import Cases, Series, checked

_DISTANT = 4  # times the mean cost
_LEAST_GAIN = 0.005  # of the inertia, to be worth another pass
_TRIED = 16


def _cheapest_merge(matrix: np.ndarray, weights: np.ndarray) -> float:
    """About the least that giving up a centre costs.

    That is half the cost of moving its cases, since the centre that takes them moves too.
    """
    nearest, second = np.partition(matrix, 1, axis=1)[:, :2].T
    moves = np.bincount(matrix.argmin(axis=1), weights * (second - nearest), matrix.shape[1])
    return float(moves.min()) / 2


def missed_cases(setup: Setup, centres: Series, audit: Sample, runtime: engine.Runtime) -> Sample:
    """The cases of `audit` in groups that deserve a centre more than one of the `centres` does."""
    cases = Cases(checked(audit.cases, copy=False))
    matrix = engine.matrix(Cases(centres).job(setup.cost, cases), runtime)
    # A band can leave a pair without a path; it must be far, but comparable.
    matrix = np.minimum(matrix, 2 * matrix.max(where=np.isfinite(matrix), initial=0) + 1)
    costs = matrix.min(axis=1)
    inertia = audit.weights @ costs
    (distant,) = np.nonzero(costs > _DISTANT * inertia / audit.weights.sum())
    if len(distant) == 0 or len(centres) == 1:
        return audit.subset(distant[:0])
    least_saving = _cheapest_merge(matrix, audit.weights) + _LEAST_GAIN * inertia
    if audit.weights[distant] @ costs[distant] <= least_saving:  # even if they then cost nothing
        return audit.subset(distant[:0])
    # Ranks at growing steps, so that lone outliers cannot hide a group that is less far.
    ranks = np.unique(np.geomspace(1, len(distant), _TRIED).astype(int)) - 1
    tried = distant[np.argsort(-costs[distant], kind="stable")[ranks]]
    to_tried = engine.matrix(cases.subset(tried).job(setup.cost, cases.subset(distant)), runtime)
    savings = np.maximum(costs[distant, None] - to_tried, 0)
    worthwhile = audit.weights[distant] @ savings > least_saving
    return audit.subset(distant[savings[:, worthwhile].any(axis=1)])

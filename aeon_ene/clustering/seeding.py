"""The first centres of k-means, from the same random numbers as aeon draws."""

import numpy as np

from aeon_ene import engine
from aeon_ene.estimators.cases import Cases
from aeon_ene.measures.catalogue import Metric

INITS = "first", "kmeans++", "kmedoids++", "random", "random_values"


def _plus_plus(
    cases: Cases, k: int, metric: Metric, runtime: engine.Runtime, random: np.random.RandomState
) -> list[int]:
    """Each case is drawn with a chance in proportion to its distance from those before."""
    chosen, nearest = [random.randint(len(cases))], np.full(len(cases), np.inf)
    while len(chosen) < k:
        job = Cases([cases.X[chosen[-1]]]).job(metric, cases)
        nearest = np.minimum(nearest, engine.matrix(job, runtime)[:, 0])
        reachable = np.isfinite(nearest)
        chances = np.where(reachable, nearest - nearest.min(where=reachable, initial=1e300), 0)
        chances[chosen] = 0
        if chances.any():
            chosen.append(random.choice(len(cases), p=chances / chances.sum()))
        else:
            chosen.append(random.choice(np.setdiff1d(np.arange(len(cases)), chosen)))
    return chosen


def first_centres(
    init: str,
    cases: Cases,
    k: int,
    metric: Metric,
    runtime: engine.Runtime,
    random: np.random.RandomState,
) -> list[np.ndarray]:
    """k series, by one of `INITS`."""
    if init == "random_values":
        return list(random.rand(k, len(cases.X[0]), cases.median_length))
    if init == "first":
        chosen = list(range(k))
    elif init == "random":
        chosen = random.choice(len(cases), k, replace=False).tolist()
    else:
        chosen = _plus_plus(cases, k, metric, runtime, random)
    return [cases.X[case] for case in chosen]

"""The first centres of k-means."""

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
    """k series, by one of `INITS`, from the same random numbers as aeon draws."""
    if init == "random_values":
        return list(random.rand(k, len(cases.X[0]), cases.median_length))
    if init == "first":
        chosen = list(range(k))
    elif init == "random":
        chosen = random.choice(len(cases), k, replace=False).tolist()
    else:
        chosen = _plus_plus(cases, k, metric, runtime, random)
    return [cases.X[case] for case in chosen]


def greedy_seeds(
    points: np.ndarray, weights: np.ndarray, k: int, starts: int, random: np.random.Generator
) -> np.ndarray:
    """For each start, the indices of k points by greedy k-means++.

    The starts advance together, since on few points the time goes to NumPy's calls.
    """
    points, every = points - points.mean(axis=0), np.arange(starts)
    norms = np.einsum("pd,pd->p", points, points)
    chosen, costs = np.empty((starts, k), int), np.full((starts, 1, len(points)), np.inf)
    for step in range(k):
        edges = np.cumsum(costs * weights if step else weights, axis=-1)
        marks = random.random((starts, 2 + int(np.log(k)) if step else 1, 1)) * edges[..., -1:]
        tried = (edges[..., :-1] <= marks).sum(axis=-1)
        products = (points[tried.ravel()] @ points.T).reshape(starts, -1, len(points))
        outcomes = np.clip(norms[tried, None] + norms - 2 * products, 0, costs)
        best = (outcomes @ weights).argmin(axis=1)
        chosen[:, step], costs = tried[every, best], outcomes[every, best, None]
    return chosen

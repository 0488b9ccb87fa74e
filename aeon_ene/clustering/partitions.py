"""Pass over data one partition at a time, wherever the data lives."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from aeon_ene import engine
from aeon_ene.estimators.out_of_core import is_dask_array, whole_cases

Shared = TypeVar("Shared")
Result = TypeVar("Result")

Data = Any  # a NumPy or Dask array of shape (cases, channels, time), or a list of series
Mapper = Callable[[Shared, Data, int], Result]  # gets a partition and the number of its first case


def _map_one(
    context: tuple[Mapper[Shared, Result], Shared], item: tuple[Data, int], _: engine.Runtime
) -> Result:
    mapper, shared = context
    return mapper(shared, *item)


def map_partitions(
    mapper: Mapper[Shared, Result], shared: Shared, X: Data, size: int, n_jobs: int | None
) -> list[Result]:
    """The results in the order of the data. A Dask array's partitions are its own blocks."""
    if is_dask_array(X):
        import dask

        X, once = whole_cases(X), dask.delayed(shared, traverse=False)
        blocks = zip(X.to_delayed().ravel(), np.cumsum((0, *X.chunks[0])).tolist(), X.chunks[0])
        tasks = [dask.delayed(mapper)(once, block, first) for block, first, rows in blocks if rows]
        return list(dask.compute(*tasks))
    count = engine.ceil_div(len(X), size)
    edges = (np.arange(count + 1) * len(X) // count).tolist()
    items = ((X[first:last], first) for first, last in zip(edges, edges[1:]))
    work = 100.0 * len(X) * np.size(X[0])
    runtime = engine.Runtime(n_jobs=n_jobs)
    return list(engine.map(_map_one, (mapper, shared), items, runtime, work, count))

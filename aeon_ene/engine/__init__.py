"""How distances are computed. Code outside the engine imports this module and none below it.

A `Job` names the series and the metric, and a `Runtime` says where to run. The operations:

- `matrix`: every distance.
- `nearest`: the k nearest references of each query, by a pruned search.
- `pairs`: the distances of a list of pairs.
- `grid`: leave-one-out neighbours under many settings of one measure.
- `map`: any other task, over threads or a cluster, with the results in order.

docs/architecture.md describes what is behind them.
"""

from aeon_ene.engine.data.collection import Collection
from aeon_ene.engine.data.intake import (
    BadCaseError,
    as_cases,
    as_series,
    check_magnitudes,
    check_values,
    collect,
    collect_both,
    lengths_and_channels,
    numeric,
    on_device,
    precision,
)
from aeon_ene.engine.data.memory import TooLargeError, require_memory
from aeon_ene.engine.data.tiles import Job, MismatchError
from aeon_ene.engine.jit.compiling import compiled, kernel, routine
from aeon_ene.engine.kernels.best import Best
from aeon_ene.engine.schedule.devices import parse_device
from aeon_ene.engine.schedule.grid import leave_one_out as grid
from aeon_ene.engine.schedule.intervals import interval_hits
from aeon_ene.engine.schedule.jobs import matrix, nearest, needs_gpu, pairs
from aeon_ene.engine.schedule.progress import progress_bar, showing_progress
from aeon_ene.engine.schedule.runtime import Runtime, batches
from aeon_ene.engine.schedule.runtime import ordered_map as map
from aeon_ene.engine.schedule.shapelets import Shapelets, best_matches
from aeon_ene.engine.schedule.single import pair_function
from aeon_ene.engine.schedule.workers import thread_count

__all__ = [
    "BadCaseError",
    "Best",
    "Collection",
    "Job",
    "MismatchError",
    "Runtime",
    "Shapelets",
    "TooLargeError",
    "as_cases",
    "as_series",
    "batches",
    "best_matches",
    "check_magnitudes",
    "check_values",
    "collect",
    "collect_both",
    "compiled",
    "grid",
    "interval_hits",
    "kernel",
    "lengths_and_channels",
    "map",
    "matrix",
    "nearest",
    "needs_gpu",
    "numeric",
    "on_device",
    "pair_function",
    "pairs",
    "parse_device",
    "precision",
    "progress_bar",
    "require_memory",
    "routine",
    "showing_progress",
    "thread_count",
]

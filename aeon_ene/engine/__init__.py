"""How distances are computed. Code outside the engine imports this module and none below it.

A `Job` names the series and the metric, and a `Runtime` says where to run. The operations:

- `matrix`: every distance.
- `nearest`: the k nearest references of each query, by a pruned search.
- `within`: the pairs within a radius, likewise.
- `pairs`: the distances of a list of pairs.
- `paths`: the warping paths of a list of pairs.
- `Aligner`: the distances and aligned samples of some cases, against one centre after another.
- `grid`: leave-one-out neighbours under many settings of one measure.
- `map`: any other task, over threads or a cluster, with the results in order.

docs/architecture.md describes what is behind them.
"""

from aeon_ene.engine.cpu.packing import (
    lane_buffer,
    lane_count,
    nothing_held,
    pack,
    pairs_in_blocks,
    store_lanes,
)
from aeon_ene.engine.data.collection import Collection
from aeon_ene.engine.data.forms import piecewise_means
from aeon_ene.engine.data.helpers import cached_attribute, ceil_div, round_up
from aeon_ene.engine.data.intake import (
    BadCaseError,
    Cases,
    Samples,
    as_cases,
    as_series,
    check_axes,
    check_magnitudes,
    check_values,
    is_multivariate,
    lengths_and_channels,
    numeric,
    on_device,
    precision,
)
from aeon_ene.engine.data.job import Job, MismatchError
from aeon_ene.engine.data.margins import Margin, screen_margin
from aeon_ene.engine.data.memory import TooLargeError, require_memory
from aeon_ene.engine.jit.access import Packed
from aeon_ene.engine.jit.compiling import compiled, kernel, routine
from aeon_ene.engine.jit.host import VECTOR_BYTES
from aeon_ene.engine.jit.intrinsics import compiles_to
from aeon_ene.engine.jit.symbols import Memory, Symbol, fold
from aeon_ene.engine.jit.tracing import ONE, traced, unrolled
from aeon_ene.engine.kernels.layout import Layout
from aeon_ene.engine.kernels.matching import Patterns
from aeon_ene.engine.kernels.plain import (
    entropy_pair,
    itakura_slopes_pair,
    lockstep_pair,
    slopes_pair,
)
from aeon_ene.engine.schedule.aligner import Aligner
from aeon_ene.engine.schedule.devices import collect, parse_device
from aeon_ene.engine.schedule.grid import leave_one_out as grid
from aeon_ene.engine.schedule.intervals import interval_hits
from aeon_ene.engine.schedule.jobs import matrix, nearest, needs_gpu, pairs, within
from aeon_ene.engine.schedule.matching import best_matches
from aeon_ene.engine.schedule.paths import paths
from aeon_ene.engine.schedule.progress import progress_bar, showing_progress
from aeon_ene.engine.schedule.rows import Rows
from aeon_ene.engine.schedule.runtime import Runtime, batches
from aeon_ene.engine.schedule.runtime import ordered_map as map
from aeon_ene.engine.schedule.single import pair_function
from aeon_ene.engine.schedule.workers import thread_count

__all__ = [
    "Aligner",
    "BadCaseError",
    "Cases",
    "Collection",
    "Job",
    "Layout",
    "Margin",
    "Memory",
    "MismatchError",
    "ONE",
    "Packed",
    "Patterns",
    "Rows",
    "Runtime",
    "Samples",
    "Symbol",
    "TooLargeError",
    "VECTOR_BYTES",
    "as_cases",
    "as_series",
    "batches",
    "best_matches",
    "cached_attribute",
    "ceil_div",
    "check_axes",
    "check_magnitudes",
    "check_values",
    "collect",
    "compiled",
    "compiles_to",
    "entropy_pair",
    "fold",
    "grid",
    "interval_hits",
    "is_multivariate",
    "itakura_slopes_pair",
    "kernel",
    "lane_buffer",
    "lane_count",
    "lengths_and_channels",
    "lockstep_pair",
    "map",
    "matrix",
    "nearest",
    "needs_gpu",
    "nothing_held",
    "numeric",
    "on_device",
    "pack",
    "pair_function",
    "pairs",
    "pairs_in_blocks",
    "parse_device",
    "paths",
    "piecewise_means",
    "precision",
    "progress_bar",
    "require_memory",
    "round_up",
    "routine",
    "screen_margin",
    "showing_progress",
    "slopes_pair",
    "store_lanes",
    "thread_count",
    "traced",
    "unrolled",
    "within",
]

"""Lock-step distances: each thread takes one query against a few references."""

from typing import Any

import numpy as np
from numba import cuda

from aeon_ene.engine.cuda.device import launchable
from aeon_ene.engine.jit.access import Stored
from aeon_ene.engine.jit.compiling import kernel
from aeon_ene.engine.jit.tracing import ONE
from aeon_ene.engine.kernels.statistics import conclude, drain_entropy, lockstep_totals
from aeon_ene.measures.catalogue import MOST_BINS

REFERENCES = 4  # for each thread, so that each load of its query serves that many
_HISTOGRAM = 2 * MOST_BINS


@kernel
def sums(
    first: int, last: int, measure: Any, x: Any, y: Any, own: Any, others: Any, out: Any
) -> None:
    """`out` comes in holding the joint statistic."""
    height, width = len(x.starts), len(y.starts)
    for thread in range(first, last):
        q, c = thread % height, thread // height * REFERENCES
        starts = (
            y.starts[c],
            y.starts[min(c + 1, width - 1)],
            y.starts[min(c + 2, width - 1)],
            y.starts[min(c + 3, width - 1)],
        )
        query, size = Stored(x.values, x.starts[q], ONE), x.lengths[q] * x.channels
        for total in lockstep_totals(measure, y.values, starts, ONE, query, size):
            if c < width:
                out[q * width + c] = conclude(measure, total, own[q], others[c], out[q * width + c])
            c += 1


@kernel
def _joint_entropy(p: int, x: Any, y: Any, n_bins: int, table: Any, counts: Any, out: Any) -> None:
    q, c, length = p % len(x.starts), p // len(x.starts), len(table) - 1
    for k in range(2 * n_bins):
        counts[k] = 0
    for channel in range(x.channels):
        for t in range(length):
            k = t * x.channels + channel
            counts[n_bins + x.values[x.starts[q] + k] - y.values[y.starts[c] + k]] += 1
        out[q * len(y.starts) + c] += drain_entropy(counts, 2 * n_bins, length, table)


@launchable
def joint_entropies(task: Any) -> None:
    x, y, n_bins, table, out = task
    p, counts = cuda.grid(1), cuda.local.array(_HISTOGRAM, np.int32)
    if p < len(out):
        _joint_entropy(p, x, y, n_bins, table, counts, out)

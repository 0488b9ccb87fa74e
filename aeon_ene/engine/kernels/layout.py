"""A collection as kernels see it, and what they may assume of it."""

from typing import NamedTuple

import numpy as np

from aeon_ene.engine.jit.access import Stored
from aeon_ene.engine.jit.compiling import routine
from aeon_ene.engine.jit.tracing import Array, Value

OVERREAD = 48  # samples past the longest series that a strip or a vector load may touch
# No distance between series within these magnitudes overflows.
LARGEST_VALUE = {np.dtype(np.float64): 1e100, np.dtype(np.float32): 1e15}


class Layout(NamedTuple):
    """Case i is ``lengths[i]`` samples from ``values[starts[i]]`` on, laid out [time][channel]."""

    values: Array
    starts: Array
    lengths: Array
    channels: Value


@routine
def series_of(layout: Layout, case: int) -> Stored:
    return Stored(layout.values, layout.starts[case], layout.channels)

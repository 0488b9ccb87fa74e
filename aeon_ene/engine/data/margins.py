"""Proven bounds on rounding error, which let approximate values screen an exact search."""

from typing import Any, NamedTuple

import numpy as np

from aeon_ene.engine.data.intake import LARGEST_VALUE
from aeon_ene.engine.data.job import Job

_SHARE = 2.0**-11  # of a cost, that a measure may spend on bounding the error in its samples


class Margin(NamedTuple):
    """The map d → d × scale + shift."""

    scale: float = 1.0
    shift: float = 0.0

    def widen(self, distances: np.ndarray) -> np.ndarray:
        return distances * self.scale + self.shift


def rounding(job: Job, dtype: Any) -> float:
    """Bound the relative error of a distance or a lower bound, given its inputs in `dtype`.

    Both are sums and minima of non-negative terms, so each rounding on the way adds one unit
    of relative error. A path makes at most four for each sample, counting the border; a lower
    bound makes one for each element.
    """
    n, m, channels = job.x.longest, job.y.longest, job.x.channels
    return float(np.finfo(dtype).eps) * (4 * (n + m) + n * channels + 16)  # eps is two units


def screen_margin(job: Job) -> Margin | None:
    """How far the float32 distance of a true neighbour can exceed the k-th best seen so far.

    Either precision's distance is at most w(the other's). A true neighbour is, in float64, no
    farther than the k-th best, so its float32 value is within w(w(k-th best)) in either precision.
    None means that the job is in float32 already, or has no bound tight enough to be of use.
    """
    if job.dtype != np.float64:
        return None
    x, y = job.x, job.y
    magnitude, relative = max(x.magnitude, y.magnitude), rounding(job, np.float32)
    if not 1e-10 < magnitude < LARGEST_VALUE[np.dtype(np.float32)] or relative > 0.02:
        return None
    drift = job.metric.measure.drift(2.0**-23 * magnitude, x.channels, _SHARE)
    if drift is None or drift == np.inf or magnitude > 1e4 * y.typical_step():
        return None
    steps = 2 * (x.longest + y.longest)
    scale = (1 + _SHARE) * (1 + relative) ** 2
    shift = scale * steps * (drift + 1e-37 * x.channels)  # the last term is for underflow
    return Margin(scale**2, shift * (scale + 1))

"""The extremes of moving means."""

import numpy as np

from aeon_ene.engine import compiled


@compiled
def moving_extremes(X: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """For each case and channel, the highest and the lowest mean over a span of each width."""
    cases, channels, length = X.shape
    out, sums = np.empty((cases, channels, 2 * len(widths))), np.zeros(length + 1)
    for case in range(cases):
        for channel in range(channels):
            for t in range(length):
                sums[t + 1] = sums[t] + X[case, channel, t]
            for k, width in enumerate(widths):
                highest, lowest, later = -np.inf, np.inf, sums[width:]
                for t in range(len(later)):
                    highest = max(highest, later[t] - sums[t])
                    lowest = min(lowest, later[t] - sums[t])
                out[case, channel, 2 * k] = highest / width
                out[case, channel, 2 * k + 1] = lowest / width
    return out

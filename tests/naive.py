"""Slow, literal definitions: the oracle for every back end."""

import aeon.distances
import numpy as np
from aeon.distances import create_bounding_matrix
from numba import njit

ELASTIC = ["dtw", "ddtw", "wdtw", "wddtw", "adtw", "msm", "twe", "erp", "lcss"]
LOCKSTEP = ["euclidean", "squared", "cid", "crd"]


@njit(fastmath=True)
def band(n, m, window, slope):
    """aeon's band. A first call without fastmath would change it for aeon's distances too."""
    return create_bounding_matrix(n, m, window, slope)


def shifted_band(n, m, max_shift):
    offsets = np.subtract.outer(np.arange(n), np.arange(m))
    return (min(n - m, 0) - max_shift <= offsets) & (offsets <= max(n - m, 0) + max_shift)


def cid(x, y):
    low, high = sorted(np.sqrt((np.diff(s) ** 2).sum()) for s in (x, y))
    factor = 1.0 if high == 0 else 1e12 if low == 0 else min(high / low, 1e12)
    return np.sqrt(((x - y) ** 2).sum()) * factor


def quantise(series, n_bins):
    low, span = series.min(1, keepdims=True), np.ptp(series, axis=1, keepdims=True)
    return np.rint((series - low) / np.where(span > 0, span, 1) * (n_bins - 1))


def entropy(series):
    shares = [np.unique(channel, return_counts=True)[1] / len(channel) for channel in series]
    return sum(-(p * np.log2(p)).sum() for p in shares)


def crd(x, y, n_bins=16, alpha=3):
    q, c = quantise(x, n_bins), quantise(y, n_bins)
    rate = (entropy(q - c) + 1e-9) / (min(entropy(q), entropy(c)) + 1e-9)
    return np.sqrt(((x - y) ** 2).sum()) * np.clip(rate, 1 / 8, 8) ** alpha


def slopes(series):
    return ((series[:, 1:-1] - series[:, :-2]) + (series[:, 2:] - series[:, :-2]) / 2) / 2


def warping(x, y, method, cost_exponent=2, window=None, g=0.05, warp_penalty=1.0, max_shift=None):
    """The DTW family with a cost exponent or a band in samples, which aeon does not have."""
    if method in ("ddtw", "wddtw"):
        x, y = slopes(x), slopes(y)
    n, m = x.shape[1], y.shape[1]
    penalty = warp_penalty if method == "adtw" else 0
    matrix = np.full((n + 1, m + 1), np.inf)
    matrix[0, 0] = 0
    inside = band(n, m, window, None) if max_shift is None else shifted_band(n, m, max_shift)
    for i, j in np.argwhere(inside):
        cost = (np.abs(x[:, i] - y[:, j]) ** cost_exponent).sum()
        if method.startswith("w"):
            cost /= 1 + np.exp(-g * (abs(i - j) - max(n, m) / 2))
        steps = matrix[i, j], matrix[i, j + 1] + penalty, matrix[i + 1, j] + penalty
        matrix[i + 1, j + 1] = cost + min(steps)
    return matrix[n, m]


def distance(x, y, method, **params):
    x, y = (np.ascontiguousarray(np.atleast_2d(s), float) for s in (x, y))
    if method in ("cid", "crd"):
        return {"cid": cid, "crd": crd}[method](x, y, **params)
    if params.keys() & {"cost_exponent", "max_shift"}:
        return warping(x, y, method, **params)
    if method in ELASTIC:  # one signature of aeon's function then serves every band
        slope = params.pop("itakura_max_slope", None)
        params |= {"window": float(params.get("window", 1)), "itakura_max_slope": slope}
    return getattr(aeon.distances, f"{method}_distance")(x, y, **params)


def pairwise(X, Y, method, **params):
    return np.array([[distance(x, y, method, **params) for y in Y] for x in X])


def neighbours(matrix, k, leave_out=False):
    """Distances and indices by a stable sort, so that the lowest index wins a tie."""
    order = np.argsort(matrix, axis=1, kind="stable")
    if leave_out:
        order = np.array([row[row != i] for i, row in enumerate(order)])
    return np.take_along_axis(matrix, order[:, :k], 1), order[:, :k]


def walks(seed, count, length, channels=1):
    """Random walks; `length` may be a (shortest, longest) range, which gives a ragged list."""
    random = np.random.default_rng(seed)
    if isinstance(length, int):
        return random.normal(size=(count, channels, length)).cumsum(axis=2)
    lengths = random.integers(length[0], length[1] + 1, count)
    return [random.normal(size=(channels, n)).cumsum(axis=1) for n in lengths]


def dempster(sources):
    """Dempster's rule on masses over single classes, with the whole frame last."""
    frame = len(sources[0]) - 1
    fused = np.array(sources[0], float)
    for source in sources[1:]:
        joint = np.zeros_like(fused)
        for a, b in np.ndindex(frame + 1, frame + 1):
            if a == b or frame in (a, b):
                joint[min(a, b)] += fused[a] * source[b]
        fused = joint / joint.sum()
    return fused


def two_classes(seed, count, length, channels=1):
    """Noisy slow and fast waves, alternating, and their labels."""
    y = np.arange(count) % 2
    waves = np.sin(np.outer(1 + 2 * y, np.linspace(0, 6, length)))[:, None]
    return waves + 0.2 * np.random.default_rng(seed).normal(size=(count, channels, length)), y


def z_normalised(X):
    spread = np.where(np.ptp(X, axis=-1, keepdims=True) > 0, X.std(axis=-1, keepdims=True), np.inf)
    return (X - X.mean(axis=-1, keepdims=True)) / spread

"""Cases as points, and which of them lie near each other, for the search for copies.

Unlike the engine's search this is approximate, and so takes a small share of the time of a fit.
"""

import numpy as np

from aeon_ene.estimators.leave_out import Neighbours

_ROWS_IN_CACHE = 128  # of squared distances
_LEAF_CASES = 512  # that are compared pair by pair
_TREES = 4  # each may part two near copies at a split, but hardly all
_LEAST_SKETCH, _SKETCH_SHARE = 24, 4  # a sketch has a quarter of a point's entries, or this many
_FARTHEST = 1e12  # in radii, so that float32 holds the squares and float64 resolves a radius


class Points:
    """The rows of a matrix, under the Euclidean distance."""

    def __init__(self, values: np.ndarray):
        some = np.sort(values[:: len(values) // 8 + 1], axis=0)
        self.centred = values - some[len(some) // 2]
        self.norms = np.einsum("ij,ij->i", self.centred, self.centred)

    def __len__(self) -> int:
        return len(self.norms)

    def squares(self, rows: np.ndarray) -> np.ndarray:
        """The squared distances from the points `rows` to all."""
        squares = (-2 * self.centred[rows]) @ self.centred.T
        squares += self.norms
        squares += self.norms[rows, None]
        return squares

    def least(self, squares: np.ndarray, rows: np.ndarray, count: int) -> Neighbours:
        """The `count` nearest others of the points `rows`. It overwrites their `squares`."""
        # Each square carries its column in its last bits, as partition is faster than argpartition.
        column_bits, bits = (1 << len(self).bit_length()) - 1, squares.view(np.int64)
        bits &= ~column_bits
        bits |= np.arange(len(self))
        squares[np.arange(len(rows)), rows] = np.inf
        squares.partition(count - 1)
        least = np.sort(squares[:, :count]).view(np.int64)
        nearest, rounding_error = least & column_bits, 1e-13 * self.norms[rows, None]
        return np.sqrt(np.maximum((least - nearest).view(np.float64), rounding_error)), nearest

    def nearest(self, rows: np.ndarray, count: int) -> Neighbours:
        """The `count` nearest others of the points `rows`."""
        parts = (rows[top : top + _ROWS_IN_CACHE] for top in range(0, len(rows), _ROWS_IN_CACHE))
        found = [self.least(self.squares(part), part, count) for part in parts]
        distances, indices = map(np.concatenate, zip(*found, strict=True))
        return distances, indices

    def _sketches(self) -> np.ndarray:
        """Shorter points, no farther apart than these: scaled sums of consecutive entries."""
        size = self.centred.shape[1]
        width = min(max(size // _LEAST_SKETCH, 1), _SKETCH_SHARE)
        pieces = self.centred[:, : size - size % width].reshape(-1, width)
        return (pieces @ np.full(width, width**-0.5)).reshape(len(self), -1)

    def maybe_crowded(self, radii: np.ndarray) -> np.ndarray:
        """The points that have another within their radius, and some more."""
        sketches = (self._sketches() / radii.min()).clip(-_FARTHEST, _FARTHEST)
        radii = (radii / radii.min()).clip(max=_FARTHEST)
        # In order of height along a main axis, those within a radius are a stretch of the points.
        axis = (sketches @ sketches[self.norms.argmax()]) @ sketches
        heights = sketches @ (axis / (np.linalg.norm(axis) or 1))
        order = np.argsort(heights)
        firsts, stops = (heights[order].searchsorted((heights + r)[order]) for r in (-radii, radii))
        sketches = sketches.astype(np.float32)[order]
        norms = 0.9999 * np.einsum("ij,ij->i", sketches, sketches)  # less any rounding error
        # Their product is |y|² - 2xy.
        left = np.column_stack([np.ones_like(norms), -2 * sketches])
        right = np.column_stack([norms, sketches])
        least = np.empty_like(norms)
        for top in range(0, len(self), _ROWS_IN_CACHE):
            rows = slice(top, top + _ROWS_IN_CACHE)
            first = firsts[rows].min()
            products = left[rows] @ right[first : stops[rows].max()].T
            np.fill_diagonal(products[:, top - first :], np.inf)
            least[rows] = products.min(axis=1)
        return order[least + norms < np.square(radii[order])]


def _leaves(values: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    """Halve the points along random directions until the parts are small."""
    depth = int(np.ceil(np.log2(len(values) / _LEAF_CASES)))
    parts = [np.arange(len(values))]
    for heights in random.normal(size=(depth, values.shape[1])) @ values.T:
        ordered = (part[np.argsort(heights[part], kind="stable")] for part in parts)
        parts = [half for part in ordered for half in np.array_split(part, 2)]
    return parts


def _least(distances: np.ndarray, count: int) -> Neighbours:
    """The `count` least of each row in order, and their columns."""
    columns = np.argpartition(distances, count - 1, axis=1)[:, :count]
    least = np.take_along_axis(distances, columns, 1)
    order = np.argsort(least, axis=1)
    return np.take_along_axis(least, order, 1), np.take_along_axis(columns, order, 1)


def all_neighbours(values: np.ndarray, count: int) -> Neighbours:
    """The `count` nearest others of each row; approximate among many rows."""
    if len(values) <= _TREES * _LEAF_CASES:
        return Points(values).nearest(np.arange(len(values)), count)
    random, shape = np.random.default_rng(0), (len(values), count)
    distances, indices = np.full(shape, np.inf), np.full(shape, -1)
    for _ in range(_TREES):
        for leaf in _leaves(values, random):
            found, within = Points(values[leaf]).nearest(np.arange(len(leaf)), count)
            # Earlier neighbours that are in this leaf have been considered again.
            earlier = np.where(np.isin(indices[leaf], leaf), np.inf, distances[leaf])
            distances[leaf], kept = _least(np.hstack([earlier, found]), count)
            indices[leaf] = np.take_along_axis(np.hstack([indices[leaf], leaf[within]]), kept, 1)
    return distances, indices

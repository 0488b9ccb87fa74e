"""Series laid out once for all the members that look at them."""

from typing import NamedTuple

import numpy as np

from aeon_ene.estimators.cases import Series, lengths_of, resampled
from aeon_ene.similarity.standards import Standard


class Batch(NamedTuple):
    """The same series in three layouts."""

    series: Series  # each at its own length
    cube: np.ndarray  # (cases, channels, time), all resampled to one length
    values: np.ndarray  # (channels, time): the series end to end
    edges: np.ndarray  # where each starts in `values`, and where the last ends


def end_to_end(X: Series) -> tuple[np.ndarray, np.ndarray]:
    """The `values` and `edges` of a `Batch`."""
    if isinstance(X, list):
        return np.concatenate(X, axis=1), np.append(0, np.cumsum(lengths_of(X)))
    values = np.ascontiguousarray(X.transpose(1, 0, 2)).reshape(X.shape[1], -1)
    return values, np.arange(len(X) + 1) * X.shape[2]


class Intake(NamedTuple):
    """What is done to every series before the members see it."""

    units: Standard | None
    length: int  # the median of the training cases
    resample: bool  # whether all of them had it, so that every member wants it

    def __call__(self, X: Series) -> Batch:
        if self.resample:
            X = resampled(X, self.length)
        if self.units is not None:
            X = [self.units(case) for case in X] if isinstance(X, list) else self.units(X)
        return Batch(X, resampled(X, self.length), *end_to_end(X))

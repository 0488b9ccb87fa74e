"""Missing values: padding is trimmed, and gaps are interpolated."""

import numpy as np

from aeon_ene.datasets.series import Series, stacked
from aeon_ene.estimators.cases import checked
from aeon_ene.estimators.transformer import EngineTransformer


def _filled(case: np.ndarray, index: int) -> np.ndarray:
    """A copy of one (channels, time) case, with no NaN."""
    missing = np.isnan(case)
    if not missing.any():
        return case.copy()
    empty = missing.all(axis=1)
    if empty.any():
        raise ValueError(
            f"channel {empty.argmax()} of case {index} of X is all NaN, so there is nothing to "
            "fill its gaps from; leave out the case or the channel"
        )
    (observed,) = np.nonzero(~missing.all(axis=0))
    span = slice(observed[0], observed[-1] + 1)
    case = case[:, span].copy()
    for values, gaps in zip(case, missing[:, span], strict=True):
        values[gaps] = np.interp(np.flatnonzero(gaps), np.flatnonzero(~gaps), values[~gaps])
    return case


class GapFiller(EngineTransformer):
    """Trim NaN padding, and fill the other NaN by linear interpolation.

    Padding is the time points, at either end of a case, at which every channel is NaN. A channel
    that starts later or ends sooner than the others keeps its first or last value there. Each case
    is filled from its own values alone, so nothing passes from one case to another.

    The result is a (cases, channels, time) array, or a list of arrays if the lengths differ.

    Examples
    --------
    >>> X = np.array([[[0, np.nan, 4, np.nan]], [[1, 2, 3, 4]]])
    >>> GapFiller().fit_transform(X)
    [array([[0., 2., 4.]]), array([[1., 2., 3., 4.]])]
    """

    _tags = {
        "X_inner_type": ["np-list", "numpy3D"],
        "capability:multivariate": True,
        "capability:unequal_length": True,
        "capability:missing_values": True,
        "removes_missing_values": True,
        "fit_is_empty": True,
    }

    def __init__(self) -> None:
        super().__init__()

    def _checked(self, X: object, copy: bool) -> Series:
        return checked(X, copy=False, allow_nan=True)

    def _transform(self, X: Series, y: None = None) -> Series:
        return stacked([_filled(case, index) for index, case in enumerate(X)])

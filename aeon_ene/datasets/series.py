"""The form in which every reader returns series."""

import numpy as np

Series = np.ndarray | list[np.ndarray]  # (cases, channels, time), or a list of (channels, time)


def stacked(cases: list[np.ndarray]) -> Series:
    """One array if the cases have one shape, and the list if not."""
    return np.array(cases) if len({case.shape for case in cases}) == 1 else cases


def without_end_padding(case: np.ndarray) -> np.ndarray:
    """Up to the last time point at which any channel has a value."""
    (present,) = np.nonzero(~np.isnan(case).all(axis=0))
    return case[:, : present.max(initial=-1) + 1]

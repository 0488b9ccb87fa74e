"""aeon's private functions that the rest of the package needs, under names of our own."""

from collections.abc import Callable
from contextlib import AbstractContextManager

import numpy as np


def itakura_bounds() -> Callable[[int, int, float], tuple[np.ndarray, np.ndarray]]:
    """aeon's compiled function from (n, m, slope) to the first and the stop column of each row."""
    from aeon.distances.elastic._bounding_matrix import _itakura_bounds

    return _itakura_bounds


def ensemble_grid(measure: str, values: np.ndarray) -> list[dict[str, float]]:
    """The settings of one measure that aeon's `ElasticEnsemble` tries on these samples."""
    from aeon.classification.distance_based import ElasticEnsemble

    return ElasticEnsemble._get_100_param_options(measure, values)["distance_params"]


def multithreading_checks() -> AbstractContextManager[object]:
    """A context in which aeon's `check_estimator` also runs its checks of multithreading."""
    from unittest.mock import patch

    from aeon.testing.estimator_checking import _yield_multithreading_checks

    return patch.object(_yield_multithreading_checks, "MULTITHREAD_TESTING", True)

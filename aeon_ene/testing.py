"""Run aeon's estimator checks over the estimators of this package. It needs pytest."""

from aeon.base import BaseAeonEstimator
from aeon.testing.estimator_checking import check_estimator

import aeon_ene
from aeon_ene.plugin.private import multithreading_checks
from aeon_ene.plugin.registry import ESTIMATORS


def aeon_estimators() -> list[type]:
    """Our estimators that are aeon's kind, which is all but `StringKernelSVC`."""
    classes = [getattr(aeon_ene, name) for name in sorted(ESTIMATORS)]
    return [cls for cls in classes if issubclass(cls, BaseAeonEstimator)]


def check_estimators(*estimators: BaseAeonEstimator | type) -> dict[str, str]:
    """Run every check of aeon's, those of multithreading too, and raise on the first failure.

    Parameters
    ----------
    *estimators : classes or instances
        By default, all of `aeon_estimators`.

    Returns
    -------
    dict
        The outcome of each check that ran, by name.
    """
    outcomes: dict[str, str] = {}
    with multithreading_checks():
        for estimator in estimators or aeon_estimators():
            outcomes |= check_estimator(estimator, raise_exceptions=True)
    return outcomes

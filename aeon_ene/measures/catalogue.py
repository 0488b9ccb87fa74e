"""The measures by name, with their parameters and the values that those may take."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from aeon_ene.measures.checks import integer, number, one_of
from aeon_ene.measures.costs import COSTS
from aeon_ene.measures.editing import ERP, LCSS, MSM, TWE, DependentMSM
from aeon_ene.measures.lockstep import CID, CRD, Euclidean, Squared
from aeon_ene.measures.warping import ADTW, DTW, WDTW

MOST_BINS = 128  # differences of two levels then fit in a byte


class Band(NamedTuple):
    """Which cells a path may use, in aeon's terms; a slope takes precedence over a window."""

    window: float | None = None
    itakura_max_slope: float | None = None
    longer_first: bool = False  # draw the parallelogram with the longer series down the rows

    @property
    def full(self) -> bool:
        return self.itakura_max_slope is None and self.window in (None, 1)

    @property
    def symmetric(self) -> bool:
        """Whether swapping the series only transposes the band. aeon's parallelogram is not."""
        return self.itakura_max_slope is None


@dataclass(frozen=True, eq=False)
class Metric:
    """A measure with everything about it settled. Lock-step measures have no band."""

    name: str
    measure: Any
    band: Band | None = None
    derivative: bool = False

    @property
    def symmetric(self) -> bool:
        return self.band is None or self.band.symmetric


class Entry(NamedTuple):
    """What the catalogue knows of a measure."""

    build: Callable[..., Any]  # its signature holds the measure's parameters and defaults
    elastic: bool = True
    derivative: bool = False
    longer_first: bool = False


def _dtw(cost_exponent: float = 2) -> DTW:
    return DTW(COSTS[cost_exponent])


def _wdtw(g: float = 0.05, cost_exponent: float = 2) -> WDTW:
    return WDTW(COSTS[cost_exponent], g)


MEASURES = {
    "euclidean": Entry(lambda: Euclidean(), elastic=False),
    "squared": Entry(lambda: Squared(), elastic=False),
    "cid": Entry(lambda: CID(), elastic=False),
    "crd": Entry(lambda n_bins=16, alpha=3.0: CRD(n_bins, alpha), elastic=False),
    "dtw": Entry(_dtw, longer_first=True),
    "ddtw": Entry(_dtw, derivative=True),
    "wdtw": Entry(_wdtw),
    "wddtw": Entry(_wdtw, derivative=True),
    "adtw": Entry(
        lambda warp_penalty=1.0, cost_exponent=2: ADTW(COSTS[cost_exponent], warp_penalty)
    ),
    "msm": Entry(lambda c=1.0, independent=True: MSM(c) if independent else DependentMSM(c)),
    "twe": Entry(lambda nu=0.001, lmbda=1.0: TWE(nu, lmbda)),
    "erp": Entry(lambda g=0.0, g_arr=None: ERP(np.array(g) if g_arr is None else g_arr)),
    "lcss": Entry(lambda epsilon=1.0: LCSS(epsilon)),
}
MEASURES["ene_ddtw"] = MEASURES["ddtw"]  # the name under which aeon knows ours


def _per_channel(name: str, value: Any) -> np.ndarray:
    if np.ndim(value) != 1:
        raise ValueError(f"{name} must hold one number for each channel, got {value!r}")
    return np.array([number(name, item) for item in value])


def _optional(check: Callable[..., Any], *limits: float) -> Callable[[str, Any], Any]:
    return lambda name, value: None if value is None else check(name, value, *limits)


_CHECKS: dict[str, Callable[[str, Any], Any]] = {
    "window": _optional(number, 0, 1),
    "itakura_max_slope": _optional(number, 0, 1),
    "cost_exponent": lambda name, value: one_of(name, number(name, value), sorted(COSTS)),
    "independent": lambda name, value: one_of(name, value, (True, False)),
    "g": number,
    "g_arr": _optional(_per_channel),
    "n_bins": lambda name, value: integer(name, value, 2, MOST_BINS),
    "alpha": lambda name, value: number(name, value, 0, 20),
    **dict.fromkeys(
        ("warp_penalty", "c", "nu", "lmbda", "epsilon"), lambda name, value: number(name, value, 0)
    ),
}
_BAND = "window", "itakura_max_slope"


@cache
def parameters_of(method: str) -> tuple[str, ...]:
    entry = MEASURES[method]
    return *_BAND * entry.elastic, *inspect.signature(entry.build).parameters


def resolve(method: Any, params: Mapping[str, Any]) -> Metric:
    """The metric that a name and its parameters stand for."""
    entry = MEASURES[one_of("method", method, MEASURES)]
    for name in params:
        if name not in parameters_of(method):
            known = ", ".join(parameters_of(method)) or "none"
            raise TypeError(f"{method!r} has no parameter {name!r}; its parameters are: {known}")
    checked = {name: _CHECKS[name](name, value) for name, value in params.items()}
    window, slope = (checked.pop(name, None) for name in _BAND)
    band = Band(window, slope, entry.longer_first) if entry.elastic else None
    return Metric(method, entry.build(**checked), band, entry.derivative)

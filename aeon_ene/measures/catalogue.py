"""The measures by name, with their parameters and the values that those may take."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from aeon_ene.measures.checks import Check, flag, integer, number, one_of, optional, per_channel
from aeon_ene.measures.costs import COSTS
from aeon_ene.measures.editing import ERP, LCSS, MSM, TWE, DependentMSM
from aeon_ene.measures.lockstep import CID, CRD, Euclidean, Squared
from aeon_ene.measures.warping import ADTW, DTW, WDTW

MOST_BINS = 128  # differences of two levels then fit in a byte
WIDEST_SHIFT = 1 << 31  # longer than any series, and far from overflow

_signature = lru_cache(maxsize=256)(inspect.signature)


class Band(NamedTuple):
    """Which cells a path may use. A slope takes precedence over a window, as in aeon."""

    window: float | None = None
    itakura_max_slope: float | None = None
    longer_first: bool = False  # draw the parallelogram with the longer series down the rows
    max_shift: int | None = None  # of i − j from the range between 0 and n − m

    @property
    def full(self) -> bool:
        unbounded = self.itakura_max_slope is None and self.max_shift is None
        return unbounded and self.window in (None, 1)

    def radius(self, shorter: int) -> int:
        """In samples, for a pair whose shorter series has this length. A slope is ignored."""
        if self.max_shift is not None:
            return min(self.max_shift, shorter)
        return shorter if self.window is None else int(self.window * shorter)

    @property
    def symmetric(self) -> bool:
        """Whether swapping the series only transposes the band. aeon's parallelogram is not."""
        return self.itakura_max_slope is None


@dataclass(frozen=True, eq=False)
class Metric:
    """A measure with everything about it settled. Lock-step measures have no band."""

    name: str
    measure: Any  # a `Recurrence`, or a `Lockstep` if there is no band
    band: Band | None = None
    derivative: bool = False

    @property
    def symmetric(self) -> bool:
        """Whether the pair (i, j) is known to answer (j, i) too."""
        return self.measure.symmetric and (self.band is None or self.band.symmetric)

    @property
    def zero_on_self(self) -> bool:
        """Whether every series is known to be at distance zero from itself."""
        return self.measure.zero_on_self and (self.band is None or self.band.symmetric)

    @property
    def built_in(self) -> bool:
        """Whether the name will always stand for the same code."""
        return is_built_in(self.name)

    def check_channels(self, channels: int) -> None:
        """Refuse a parameter that has a value for each channel, but too few or too many."""
        for name, value in zip(self.measure._fields, self.measure, strict=True):
            if isinstance(value, np.ndarray) and value.ndim and len(value) != channels:
                raise ValueError(
                    f"{name} has {len(value)} values, but the series have {channels} channels"
                )


class Entry(NamedTuple):
    """What the catalogue knows of a measure."""

    build: Callable[..., Any]  # its signature holds the measure's parameters and defaults
    elastic: bool = True
    derivative: bool = False
    longer_first: bool = False
    checks: Mapping[str, Check] = {}  # in place of those that a parameter's name implies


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


_BUILT_IN = dict(MEASURES)

_BAND_CHECKS: dict[str, Check] = {
    "window": optional(partial(number, low=0, high=1)),
    "itakura_max_slope": optional(partial(number, low=0, high=1)),
    "max_shift": optional(partial(integer, low=0)),
}
BAND_PARAMETERS = tuple(_BAND_CHECKS)
_CHECKS: dict[str, Check] = {
    "cost_exponent": lambda name, value: one_of(name, number(name, value), sorted(COSTS)),
    "independent": flag,
    "g_arr": optional(per_channel),
    "n_bins": partial(integer, low=2, high=MOST_BINS),
    "alpha": partial(number, low=0, high=20),
    **dict.fromkeys(("warp_penalty", "c", "nu", "lmbda", "epsilon"), partial(number, low=0)),
}


def is_built_in(method: str) -> bool:
    """Whether the name stands for one of this package's own measures."""
    return method in _BUILT_IN and MEASURES.get(method) is _BUILT_IN[method]


def parameters_of(method: str) -> tuple[str, ...]:
    """The names of a measure's parameters, those of its band first."""
    entry = MEASURES[method]
    own = tuple(_signature(entry.build).parameters)
    return BAND_PARAMETERS + own if entry.elastic else own


def _band(entry: Entry, params: Mapping[str, Any]) -> Band:
    window, slope, shift = (check(name, params.get(name)) for name, check in _BAND_CHECKS.items())
    if shift is None:
        return Band(window, slope, entry.longer_first)
    if window is not None or slope is not None:
        other = "itakura_max_slope" if window is None else "window"
        raise ValueError(
            f"max_shift={shift} and {other}={params[other]} both set the band; give only one"
        )
    return Band(max_shift=min(shift, WIDEST_SHIFT))


def resolve(method: str, params: Mapping[str, Any]) -> Metric:
    """The metric that a name and its parameters stand for."""
    entry = MEASURES[one_of("method", method, MEASURES)]
    known, own = parameters_of(method), {}
    for name, value in params.items():
        if name not in known:
            listed = ", ".join(known) or "none"
            raise TypeError(f"{method!r} has no parameter {name!r}; its parameters are: {listed}")
        if name not in BAND_PARAMETERS:
            check = entry.checks.get(name) or _CHECKS.get(name, number)
            own[name] = check(name, value)
    band = _band(entry, params) if entry.elastic else None
    return Metric(method, entry.build(**own), band, entry.derivative)

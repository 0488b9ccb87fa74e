"""aeon's three barycentre averages, and through them its k-means."""

from collections.abc import Callable
from functools import partial
from inspect import signature

import numpy as np
from aeon.clustering.averaging import VALID_BA_DISTANCE_METHODS

from aeon_ene.alignment import aeon_average
from aeon_ene.engine import Runtime, collect
from aeon_ene.plugin.acceleration.common import REFUSALS, on_engine


def _suits(method: str, X: object, distance: object, init: object) -> bool:
    """Whether aeon would accept these arguments, and work on them in float64."""
    if type(X) is not np.ndarray or X.ndim not in (2, 3) or len(X) < 2:
        return False
    if not (on_engine(distance) and distance in VALID_BA_DISTANCE_METHODS):
        return False
    if isinstance(init, np.ndarray):
        if init.shape[-1:] != X.shape[-1:]:
            return False
    elif not isinstance(init, str):
        return False
    return method == "petitjean" or X.dtype == getattr(init, "dtype", X.dtype) == np.float64


def _average(
    method: str, stock: Callable[..., object], /, *arguments: object, **options: object
) -> object:
    call = signature(stock).bind(*arguments, **options)
    call.apply_defaults()
    settings = dict(call.arguments)
    settings.update(settings.pop("kwargs"))
    X, runtime = settings.pop("X"), Runtime("cpu", settings.pop("n_jobs"))
    wanted = settings.pop("return_distances_to_center"), settings.pop("return_cost")
    suits = _suits(method, X, settings["distance"], settings["init_barycenter"])
    if not suits or settings["verbose"] or settings["max_iters"] < 1:
        return stock(*arguments, **options)
    init = settings["init_barycenter"]
    settings["first_dtype"] = np.result_type(X.dtype, getattr(init, "dtype", X.dtype))
    if X.dtype == np.float32 and isinstance(init, str) and init == "mean":
        settings["init_barycenter"] = X.mean(axis=0)  # with the rounding of float32
    try:
        found = aeon_average(collect(X, "X"), runtime, method=method, **settings)
    except REFUSALS:
        return stock(*arguments, **options)
    extras = [value for value, asked in zip((found.distances, found.cost), wanted) if asked]
    return (found.center, *extras) if extras else found.center


petitjean = partial(_average, "petitjean")
subgradient = partial(_average, "subgradient")
kasba = partial(_average, "kasba")

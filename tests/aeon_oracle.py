"""aeon's loops as plain Python around its compiled distances and paths: minutes less to compile."""

from functools import partial
from importlib import import_module
from inspect import signature

import aeon.distances
import numpy as np
from aeon.classification.distance_based import _proximity_tree
from aeon.clustering.averaging import _ba_petitjean, _ba_subgradient, _ba_utils, _kasba_average
from aeon.utils.numba import stats

from aeon_ene.plugin.acceleration import proximity


def path(method, *arguments, **params):
    """aeon's path. Each argument that is left out or None would be another signature to compile."""
    function = getattr(aeon.distances, f"{method}_alignment_path")
    call = signature(function.py_func).bind(*arguments, **params)
    call.apply_defaults()
    if call.arguments["window"] is None:
        call.arguments["window"] = 1.0
    return function(*call.args)


def _interpret_matrices(monkeypatch, method):
    module = import_module(f"aeon.distances.elastic._{method}")
    scalar = getattr(module, f"{method}_distance")
    count = len(signature(scalar.py_func).parameters) - 2

    def between(X, Y, *params):
        X, Y = list(X), list(Y)
        return np.array([[scalar(x, y, *params[:count]) for y in Y] for x in X])

    def among(X, *params):
        upper = np.triu(between(X, X, *params), 1)
        return upper + upper.T

    monkeypatch.setattr(module, f"_{method}_from_multiple_to_multiple_distance", between)
    monkeypatch.setattr(module, f"_{method}_pairwise_distance", among)


def interpret(monkeypatch):
    for method in "dtw", "ddtw", "wdtw", "msm":
        _interpret_matrices(monkeypatch, method)
        monkeypatch.setattr(_ba_utils, f"{method}_alignment_path", partial(path, method))
    for module, names in (
        (_ba_petitjean, ["_ba_one_iter_petitjean", "_get_alignment_path"]),
        (_ba_subgradient, ["_ba_one_iter_subgradient", "_get_alignment_path"]),
        (_kasba_average, ["_kasba_refine_one_iter", "_get_alignment_path"]),
        (_proximity_tree, ["gini_gain", "unique_count", "slope_derivative_3d"]),
        (proximity, ["gini_gain"]),
        (stats, ["gini"]),
    ):
        for name in names:
            monkeypatch.setattr(module, name, getattr(module, name).py_func)

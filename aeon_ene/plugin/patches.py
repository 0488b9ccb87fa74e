"""What `accelerate` replaces in aeon, and how.

Each replacement is a function in `acceleration`, which takes aeon's own as its first argument.
"""

import sys
from functools import partial
from inspect import signature, unwrap
from types import FunctionType

from aeon_ene.plugin.lazy import Function, TableFunction, call

TABLES = "aeon.distances._distance"
_HOME = "aeon_ene.plugin.acceleration"

MEASURES = "euclidean squared dtw ddtw wdtw wddtw adtw msm twe erp lcss".split()
_KEYS = "distance", "pairwise_distance", "alignment_path"

# For each module of aeon's, its functions and the replacement of each.
FUNCTIONS = {
    "aeon.classification.distance_based": {
        "KNeighborsTimeSeriesClassifier._predict_proba": "neighbors.predict",
        "ProximityTree._get_best_splitter": "proximity.best_splitter",
        "ProximityTree._predict_proba": "proximity.predict_proba",
    },
    "aeon.regression.distance_based": {
        "KNeighborsTimeSeriesRegressor._predict": "neighbors.predict",
    },
    "aeon.clustering": {
        "averaging.petitjean_barycenter_average": "averaging.petitjean",
        "averaging.subgradient_barycenter_average": "averaging.subgradient",
        "averaging.kasba_average": "averaging.kasba",
        "BaseClusterer.fit": "distances.leaving_lockstep",
        "BaseClusterer.predict": "distances.leaving_lockstep",
        "TimeSeriesKMeans._fit": "kmeans.fit",
        "KASBA._kasba": "kasba.iterate",
        "TimeSeriesKMedoids._fit": "medoids.fit",
        "TimeSeriesCLARANS._fit": "medoids.fit",
        "TimeSeriesKMedoids._compute_medoids": "medoids.medoid",
        "TimeSeriesKMedoids._compute_pairwise": "medoids.distances_between",
        "TimeSeriesKMedoids._compute_optimal_swaps": "medoids.best_swap",
        "TimeSeriesKMedoids._pam_build_center_initializer": "medoids.build",
    },
}


class _Accelerated(TableFunction):
    """Stands in for one of aeon's table functions, which compiled code still calls."""

    def __init__(self, stock: Function, key: str, measure: str):
        super().__init__(f"{_HOME}.distances", key, stock, measure)
        self._stock, self._slot = stock, (f"get_{key}_function", measure)
        for name in "__name__", "__qualname__", "__doc__", "__annotations__":
            setattr(self, name, getattr(stock, name))

    @property
    def __wrapped__(self) -> Function:
        return self._stock

    def __getattr__(self, name: str) -> object:
        return getattr(self._stock, name)

    def __reduce__(self) -> tuple[Function, tuple[str]]:
        """A stored model names only aeon, and gets whatever is in its table on loading."""
        getter, measure = self._slot
        return getattr(sys.modules[TABLES], getter), (measure,)


def _patch_entry(entry: dict[str, Function], key: str, measure: str, active: bool) -> None:
    current = entry[key]
    if isinstance(current, _Accelerated):
        entry[key] = current if active else current.__wrapped__
    elif active:
        entry[key] = _Accelerated(current, key, measure)


def _forward(*arguments: object, _replacement: Function, **options: object) -> object:
    return _replacement(*arguments, **options)


_stock: dict[FunctionType, FunctionType] = {}  # a copy of each function whose code is replaced


def _patch_function(function: FunctionType, replacement: str, active: bool) -> None:
    """Swap the function's code, which also reaches those who have already imported it by name."""
    if active and function not in _stock:
        stock = FunctionType(function.__code__, function.__globals__, None, function.__defaults__)
        vars(function)["__signature__"] = vars(stock)["__signature__"] = signature(function)
        module, name = f"{_HOME}.{replacement}".rsplit(".", 1)
        function.__kwdefaults__ = {"_replacement": partial(call, module, name, stock)}
        function.__code__, _stock[function] = _forward.__code__, stock
    elif not active and function in _stock:
        function.__code__, function.__kwdefaults__ = _stock.pop(function).__code__, None
        del vars(function)["__signature__"]


def find(module: str, path: str) -> FunctionType | None:
    """A function of `FUNCTIONS` without its decorators, or None until its module has loaded."""
    found = sys.modules.get(module)
    for name in path.split("."):
        found = getattr(found, "__dict__", {}).get(name)
    return unwrap(found) if callable(found) else None


def apply(active: bool) -> None:
    """Put the replacements, or aeon's own functions, in all that aeon has loaded so far."""
    table = getattr(sys.modules.get(TABLES), "DISTANCES_DICT", {})
    for measure in table.keys() & MEASURES:
        for key in table[measure].keys() & _KEYS:
            _patch_entry(table[measure], key, measure, active)
    for module, replacements in FUNCTIONS.items():
        for path, replacement in replacements.items():
            if function := find(module, path):
                _patch_function(function, replacement, active)

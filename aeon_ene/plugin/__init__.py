"""Every touch of aeon's private tables.

aeon has no plugin interface. `attach` is called on each of a few aeon modules as it loads, in
every process, so this module imports nothing heavy and its entries load the engine on first use.
"""

import os
import sys
from collections.abc import Callable
from functools import partial, wraps
from importlib import import_module
from types import ModuleType
from typing import Any

from _aeon_ene_autoload import Finder

from aeon_ene.plugin.registry import ESTIMATORS

_TABLES = "aeon.distances._distance"
_RESULTS = "aeon.benchmarking.results_loaders"
_CLASSIFIERS = "aeon.classification.distance_based"
_REGRESSORS = "aeon.regression.distance_based"

# name: aeon's entry for the nearest relative
DISTANCES = {"cid": "euclidean", "crd": "euclidean", "ene_ddtw": "ddtw"}
_ACCELERATED = "euclidean squared dtw ddtw wdtw wddtw adtw msm twe erp lcss".split()

_FLAG = "AEON_ENE_ACCELERATE"  # in the environment, so that child processes inherit it
_KNN_METHODS = {
    _CLASSIFIERS: ("KNeighborsTimeSeriesClassifier", "_predict_proba"),
    _REGRESSORS: ("KNeighborsTimeSeriesRegressor", "_predict"),
}
_stock: dict[Any, Any] = {}  # what acceleration has replaced


def _call(module: str, function: str, /, *arguments: Any, **options: Any) -> Any:
    loaded = sys.modules.get(module)
    if not hasattr(loaded, function):
        loaded = import_module(module)
    return getattr(loaded, function)(*arguments, **options)


def _register_distances(tables: Any) -> None:
    for name, relative in DISTANCES.items():
        if name in tables.DISTANCES_DICT:
            continue
        entry = {**tables.DISTANCES_DICT[relative], "name": name}
        for key in "distance", "pairwise_distance":
            entry[key] = partial(_call, "aeon_ene.distances", key, method=name)
        entry["unequal_support"] = relative != "euclidean"
        tables.DISTANCES.append(entry)
        tables.DISTANCES_DICT[name] = entry
        for names in (
            tables.PAIRWISE_DISTANCE,
            tables.COST_MATRIX,
            tables.ALIGNMENT_PATH,
            tables.SYMMETRIC_DISTANCES,
            tables.ELASTIC_DISTANCES,
            tables.POINTWISE_DISTANCES,
            tables.SINGLE_POINT_NOT_SUPPORTED_DISTANCES,
        ):
            if relative in names:
                names.append(name)
        if entry["unequal_support"]:
            tables.UNEQUAL_LENGTH_SUPPORT_DISTANCES.append(name)


def _list_estimators(module: ModuleType) -> None:
    """``all_estimators`` finds whatever ``dir`` shows in a public aeon module."""
    homes = {name: home for name, (home, host) in ESTIMATORS.items() if host == module.__name__}

    def lookup(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        return getattr(import_module(homes[name]), name)

    vars(module).update(__getattr__=lookup, __dir__=lambda: sorted({*vars(module), *homes}))


def result_name(label: str) -> str | None:
    """The name under which aeon looks for the results of `label`, if it knows the label."""
    try:
        return str(import_module(_RESULTS).estimator_alias(label))
    except ValueError:
        return None


def _accept_local_results(loaders: Any) -> None:
    """aeon's loaders refuse a name that they do not list. Let them take one whose file exists."""
    load = getattr(loaders._load_to_dict, "__wrapped__", loaders._load_to_dict)

    @wraps(load)
    def load_to_dict(path: str, estimators: list[str], **options: Any) -> Any:
        for name in estimators:
            if not result_name(name) and os.path.isfile(f"{path}{name}{options['file_suffix']}"):
                loaders.NAME_ALIASES[name] = []
        return load(path, estimators, **options)

    loaders._load_to_dict = load_to_dict


def _swap(key: Any, current: Any, replace: Callable[[Any], Any]) -> Any:
    """What belongs in one of aeon's slots now: aeon's own function, or its replacement."""
    if os.environ.get(_FLAG) == "1":
        return replace(_stock.setdefault(key, current))
    return _stock.pop(key, current)


def _replace_function(key: str, name: str, stock: Any) -> Any:
    return partial(_call, "aeon_ene.plugin.acceleration", key, name)


def _replace_method(stock: Any) -> Any:
    return lambda self, X: _call("aeon_ene.plugin.acceleration", "predict", stock, self, X)


def _apply_acceleration(module: Any) -> None:
    if module.__name__ == _TABLES:
        for name in _ACCELERATED:
            entry = module.DISTANCES_DICT[name]
            for key in "distance", "pairwise_distance":
                entry[key] = _swap((name, key), entry[key], partial(_replace_function, key, name))
    elif module.__name__ in _KNN_METHODS:
        name, method = _KNN_METHODS[module.__name__]
        if knn := vars(module).get(name):  # absent while the module is still loading
            setattr(knn, method, _swap(name, vars(knn)[method], _replace_method))


def attach(module: ModuleType) -> None:
    """Add our entries to one of the aeon modules that `Finder` watches. It may be repeated."""
    if not getattr(sys.modules["aeon"], "__version__", "").startswith("1.6."):
        return
    if module.__name__ == _TABLES:
        _register_distances(module)
    elif module.__name__ == _RESULTS:
        _accept_local_results(module)
    else:
        _list_estimators(module)
    _apply_acceleration(module)


def attach_to_aeon() -> None:
    """Attach to the modules that are loaded, and to the rest as they load."""
    if not any(isinstance(finder, Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, Finder())
    for name in Finder.watched & sys.modules.keys():
        attach(sys.modules[name])


def _set_acceleration(active: bool) -> None:
    if active == (os.environ.get(_FLAG) == "1"):
        return
    if active:
        os.environ[_FLAG] = "1"
    else:
        del os.environ[_FLAG]
    attach_to_aeon()
    # joblib keeps its worker processes between calls, and they would keep the old setting.
    pool = sys.modules.get("joblib.externals.loky.reusable_executor")
    if executor := getattr(pool, "_executor", None):
        executor.shutdown()


class accelerate:
    """Run aeon's own distance names, and its stock KNNs, on this engine.

    It takes effect at once, in this process and in those started from it, such as joblib's
    workers. It lasts until `undo`, or until the end of a ``with`` block.

    Examples
    --------
    >>> import numpy as np
    >>> from aeon.distances import distance
    >>> with accelerate():
    ...     distance(np.arange(3.0), np.arange(4.0), "dtw")
    1.0
    """

    def __init__(self) -> None:
        self._was_active = os.environ.get(_FLAG) == "1"
        _set_acceleration(True)

    def undo(self) -> None:
        """Go back to how things were before this call."""
        _set_acceleration(self._was_active)

    def __enter__(self) -> "accelerate":
        return self

    def __exit__(self, *_: object) -> None:
        self.undo()

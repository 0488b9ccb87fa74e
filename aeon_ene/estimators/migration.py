"""Open the models of stored format 1, which commit c9bf779 wrote.

Those pickles name private classes, in modules that no longer exist. An import hook serves a
stand-in for each, which only holds the data. `upgrade` then turns an estimator's old state into
today's. A pickle names an estimator before its parts, so the hook is in place in time.
"""

import sys
from collections import namedtuple
from collections.abc import Callable
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import numpy as np

State = dict[str, Any]

# module: {class: its fields, or None if it was pickled with its attributes}
_OLD_CLASSES: dict[str, dict[str, str | None]] = {
    "aeon_ene.cases": {"Cases": "X"},
    "aeon_ene.classification.recipe": {"ViewMember": None},
    "aeon_ene.classification.ridge": {"Fit": "coefficients intercepts sharpness penalty"},
    "aeon_ene.classification.shapelet_candidates": {
        "Candidates": "case start length dilation normalised"
    },
    "aeon_ene.classification.shapelet_source": {
        "Source": "origins shapelets unit trees accuracy class_order"
    },
    "aeon_ene.classification.shapelet_trees": {"Trees": "roots feature threshold near far label"},
    "aeon_ene.classification.stacking": {
        "Blend": "scales gains kept",
        "Stack": "references labels blend fit",
    },
    "aeon_ene.classification.standards": {"Units": "level spread", "Scores": "level unit"},
    "aeon_ene.classification.views": dict.fromkeys(["Outline", "Spectrum", "Subsequences"]),
    "aeon_ene.engine.shapelets": {
        "Shapelets": "centred starts lengths dilations normalised means variances"
    },
    "aeon_ene.strings.machine": {"Machine": "support counts coefficients intercepts"},
}


class _StandIn:
    """Marks an object that was loaded in place of one of an old private class."""


def _stand_in(name: str, fields: str | None) -> type:
    bases = (_StandIn,) if fields is None else (namedtuple(name, fields), _StandIn)
    return type(name, bases, {})


class _OldModules(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in _OLD_CLASSES else None

    def exec_module(self, module: ModuleType) -> None:
        for name, fields in _OLD_CLASSES[module.__name__].items():
            setattr(module, name, _stand_in(name, fields))


sys.meta_path.append(_OldModules())


def _plain(value: Any) -> Any:
    """`value`, with each stand-in as a dict of its fields and of its "class"."""
    if isinstance(value, _StandIn):
        fields = value._asdict() if hasattr(value, "_asdict") else vars(value)
        return {"class": type(value).__name__, **{n: _plain(v) for n, v in fields.items()}}
    if isinstance(value, list) and any(isinstance(item, _StandIn) for item in value):
        return [_plain(item) for item in value]
    return value


def _fields(old: Any) -> Any:
    """For a record that has kept its fields."""
    if not isinstance(old, dict):
        return old
    return {name: _fields(value) for name, value in old.items() if name != "class"}


def _stack(old: State, references: np.ndarray, labels: np.ndarray) -> State:
    """The references that format 1 left out as strays get coefficients of zero."""
    blend, fit = old["blend"], old["fit"]
    classes = len(fit["intercepts"])
    coefficients = np.zeros((classes, len(references)))
    coefficients[:, blend["kept"]] = fit["coefficients"].T
    return {
        "references": references,
        "labels": labels,
        "blend": {
            "units": np.square(blend["scales"]),
            "narrowness": np.full(len(blend["scales"]), 1.5),
            "gains": blend["gains"],
        },
        "coefficients": coefficients,
        "intercepts": fit["intercepts"],
        "penalty": fit["penalty"],
        "isolation": None,
        "floor": None,
        "calibration": {
            "sharpness": fit["sharpness"],
            "biases": np.zeros(classes),
            "priors": np.full(classes, 1 / classes),
            "usual_isolation": np.inf,  # so it never falls back to the priors
        },
    }


def _ene(state: State) -> None:
    state["max_shift"] = None
    if "_stack" not in state:
        return
    old, member = state["_stack"], state["_stacked"][0]
    kept, training = old["blend"]["kept"], state["estimators_"][0].X_
    references = np.empty(len(kept), int)
    references[kept] = old["references"]
    for stray in np.flatnonzero(~kept):  # the members hold it, but its index was not stored
        same = (np.array_equal(case, member.X_[stray]) for case in training)
        references[stray] = next(index for index, found in enumerate(same) if found)
    state["_stack"] = _stack(old, references, member.y_)


def _standard(old: State, channels: int) -> State:
    unit = old["spread"] if "spread" in old else old["unit"]
    return {"level": old["level"].reshape(channels, -1), "unit": unit.reshape(channels, -1)}


def _view_member(old: State, channels: int) -> State:
    kind, view = old["view"]["class"], old["view"]
    if kind == "Outline":
        starts = np.arange(0, view["length"], max(view["length"] // 64, 1))
        fields = {"starts": starts, "slopes": view["slopes"]}
    else:
        fields = {name: value for name, value in view.items() if name not in ("class", "length")}
        fields["units"] = _standard(view["units"], channels)
    return {
        "view": fields,
        "standard": _standard(old["standard"], 1 if kind == "Subsequences" else channels),
        "distance": "adtw" if kind == "Outline" else "squared",
        "params": old["params"],
    }


def _ene_plus(state: State) -> None:
    state["class_weight"] = None
    if "_members" not in state:
        return
    members, X = state["_members"], state["_members"][0]["X"]
    length, channels = int(np.median([case.shape[1] for case in X])), len(X[0])
    state["_members"] = {
        "members": {n: _view_member(m, channels) for n, m in zip(state["member_names_"], members)},
        "views": [member["view"]["class"].lower() for member in members],
        "intake": {"units": None, "length": length, "resample": False},
        "X": X,
    }
    labels = np.searchsorted(state["classes_"], members[0]["y"])
    state["_stack"] = _stack(state["_stack"], state["references_"], labels)
    state["channel_weights_"] = np.ones(channels)


def _eaiw(state: State) -> None:
    if "y_" in state:
        state["_tested"] = len(state["y_"])


def _knn(state: State) -> None:
    state.pop("_cases", None)


def _shapelets(state: State) -> None:
    if "_sources" in state:
        state["_sources"] = [_fields(source) for source in state["_sources"]]


def _support_kernel(old: object) -> State:
    """Its module still exists and has a class of that name, so it was loaded as one."""
    return {name: getattr(old, name) for name in ("name", "strings", "order", "decay")}


def _strings(state: State) -> None:
    if "_machine" in state:
        state["_machine"] = _fields(state["_machine"])
    if "_kernel" in state:
        state["_kernel"] = _support_kernel(state["_kernel"])
    if "_kernels" in state:
        state["_kernels"] = [_support_kernel(kernel) for kernel in state["_kernels"]]


def _sampled_kmeans(state: State) -> None:
    if "labels_" in state:
        state["medoid_indices_"] = None


_UPGRADES: dict[str, Callable[[State], None]] = {
    "EAIWClassifier": _eaiw,
    "ENEClassifier": _ene,
    "ENEPlusClassifier": _ene_plus,
    "FastKNeighborsClassifier": _knn,
    "FastKNeighborsRegressor": _knn,
    "SampledKMeans": _sampled_kmeans,
    "ShapeletEvidenceClassifier": _shapelets,
    "StringKernelClassifier": _strings,
    "StringKernelSVC": _strings,
}


def upgrade(estimator: type, old: State) -> State:
    """From the format-1 state of one of our estimators, or of a subclass, to format 2."""
    state = {name: _plain(value) for name, value in old.items()}
    for base in estimator.__mro__:
        if base.__module__ == "aeon_ene" and base.__name__ in _UPGRADES:
            _UPGRADES[base.__name__](state)
    return state

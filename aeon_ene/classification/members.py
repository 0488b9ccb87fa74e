"""From the `members` parameter of `ENEClassifier` to classifiers."""

from typing import Any

from aeon.classification import BaseClassifier
from aeon.distances import get_distance_function_names
from sklearn.base import clone

from aeon_ene.classification.neighbors import FastKNeighborsClassifier
from aeon_ene.estimators.base import pass_runtime
from aeon_ene.measures.catalogue import MEASURES
from aeon_ene.measures.checks import one_of

ENE1 = "euclidean", "dtw", "cdtw", "ddtw", "cid"
PRESETS = {"ene1": ENE1, "ene2": (*ENE1, "crd")}


def nearest_neighbour(name: str, window: float = 0.1, **runtime: Any) -> FastKNeighborsClassifier:
    """The member that a distance name stands for; "cdtw" is DTW in the band `window`."""
    one_of("a member's name", name, sorted({"cdtw", *MEASURES, *get_distance_function_names()}))
    if name == "cdtw":
        return FastKNeighborsClassifier("dtw", {"window": window}, **runtime)
    return FastKNeighborsClassifier(name, **runtime)


def named_members(ensemble: Any, window: float) -> dict[str, Any]:
    """The ensemble's members by name: unfitted copies, with its `n_jobs` and `device`."""
    entries, members = ensemble.members, {}
    if isinstance(entries, str):
        entries = PRESETS[one_of("members", entries, PRESETS)]
    if not isinstance(entries, list | tuple):
        raise TypeError(f"members must be 'ene1', 'ene2' or a list, got {entries!r}")
    for entry in entries:
        match entry:
            case str(name):
                runtime = {"n_jobs": ensemble.n_jobs, "device": ensemble.device}
                member = nearest_neighbour(name, window, **runtime)
            case (str(name), BaseClassifier() as classifier):
                member = pass_runtime(ensemble._runtime, clone(classifier))
            case _:
                raise TypeError(
                    "each of members must be a distance name or a (name, aeon classifier) pair, "
                    f"got {entry!r}"
                )
        if name in members:
            raise ValueError(f"members has the name {name!r} twice")
        members[name] = member
    if not members:
        raise ValueError("members is empty")
    return members

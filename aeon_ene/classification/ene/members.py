"""From the `members` parameter of `ENEClassifier` to classifiers."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from aeon.classification import BaseClassifier
from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier
from aeon.distances import get_distance_function_names
from sklearn.base import clone
from sklearn.utils import check_random_state

from aeon_ene.classification.neighbors import FastKNeighborsClassifier
from aeon_ene.engine import Runtime
from aeon_ene.estimators.base import Seed, pass_runtime
from aeon_ene.estimators.cases import Cases, Series
from aeon_ene.measures.catalogue import MEASURES
from aeon_ene.measures.checks import one_of

ENE1 = "euclidean", "dtw", "cdtw", "ddtw", "cid"
PRESETS = {"ene1": ENE1, "ene2": (*ENE1, "crd")}

Members = str | Sequence[str | tuple[str, BaseClassifier]]


def nearest_neighbour(name: str, band: dict[str, float] | None = None) -> FastKNeighborsClassifier:
    """The member that a distance name stands for; "cdtw" is DTW with the parameters `band`."""
    one_of("a member's name", name, sorted({"cdtw", *MEASURES, *get_distance_function_names()}))
    if name == "cdtw":
        return FastKNeighborsClassifier("dtw", band or {"window": 0.1})
    return FastKNeighborsClassifier(name)


def named_members(
    entries: Members, band: dict[str, float] | None, runtime: Runtime
) -> dict[str, BaseClassifier]:
    """The members by name: unfitted copies, with the run-time settings."""
    if isinstance(entries, str):
        entries = PRESETS[one_of("members", entries, PRESETS)]
    if not isinstance(entries, list | tuple):
        raise TypeError(f"members must be 'ene1', 'ene2' or a list, got {entries!r}")
    members = {}
    for entry in entries:
        match entry:
            case str(name):
                member = nearest_neighbour(name, band)
                member.n_jobs, member.device = runtime.n_jobs, runtime.device
            case (str(name), BaseClassifier() as classifier):
                member = pass_runtime(runtime, clone(classifier))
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


def seed_members(members: Iterable[BaseClassifier], random_state: Seed) -> None:
    """Draw a value for each `random_state` that is None, in a member or in a part of one."""
    random = check_random_state(random_state)
    for member in members:
        for name, value in member.get_params().items():
            if name.rpartition("__")[2] == "random_state" and value is None:
                member.set_params(**{name: int(random.randint(np.iinfo(np.int32).max))})


def fast_twin(member: BaseClassifier) -> BaseClassifier:
    """Our KNN in place of aeon's, since it can leave cases out; any other member as it is."""
    if type(member) is KNeighborsTimeSeriesClassifier:
        return FastKNeighborsClassifier(**member.get_params(deep=False))
    return member


def fit_member(member: BaseClassifier, cases: Cases, y: np.ndarray) -> BaseClassifier:
    """A fitted copy of `member`."""
    if isinstance(member, FastKNeighborsClassifier):
        return clone(member)._fit_shared(cases, y)
    return clone(member).fit(cases.X, y)


def squared_distances(
    members: list[FastKNeighborsClassifier], X: Series | None, runtime: Runtime
) -> Iterator[np.ndarray]:
    """Each member's matrix, for the stack."""
    queries = None if X is None else Cases(X)
    return (member._squared_distances(queries, runtime) for member in members)

"""Users' own measures: enter them in the catalogue, and carry them to other processes."""

import inspect
import pickle
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from math import inf
from numbers import Real

import numpy as np

from aeon_ene.measures.catalogue import BAND_PARAMETERS, MEASURES, Entry, is_built_in
from aeon_ene.measures.checks import Check, flag, integer, number, optional, per_channel
from aeon_ene.measures.recurrence import Recurrence

# The distance functions keep these keywords for themselves.
_RESERVED = {*BAND_PARAMETERS, "X", "x", "y", "method", "n_neighbors", "dtype", "device", "n_jobs"}

_unpacked: dict[str, Entry] = {}  # what came in a pickle, and was not registered here


def _as_given(name: str, value: object) -> object:
    return value


_CHECK_OF_TYPE: dict[str, Check] = {
    "bool": flag,
    "int": partial(integer, low=-inf),
    "ndarray": per_channel,
    "str": _as_given,
}


def _implied_check(parameter: inspect.Parameter) -> Check:
    """A finite number, unless the annotation or the default shows another type."""
    kind = parameter.annotation
    if kind is parameter.empty and not isinstance(parameter.default, int | float):
        kind = type(parameter.default)
    elif isinstance(parameter.default, bool):
        kind = bool
    # An annotation may be a class, its name, or a forward reference to it.
    name = getattr(kind, "__name__", None) or getattr(kind, "__forward_arg__", str(kind))
    check = _CHECK_OF_TYPE.get(name.rpartition(".")[2], number)
    return optional(check) if parameter.default is None else check


def _check_fields(fields: tuple) -> None:
    """Refuse a named tuple that a kernel cannot read."""
    for name, value in zip(getattr(fields, "_fields", ()), fields, strict=True):
        if hasattr(value, "_fields"):
            _check_fields(value)
        elif not isinstance(value, Real | np.bool_ | np.ndarray):
            raise TypeError(
                f"the field {name!r} of {type(fields).__name__} must be a number, an array or a "
                f"NamedTuple of those, got {value!r}"
            )


class _Builder:
    """Calls a user's class or factory, and checks what comes back."""

    def __init__(self, name: str, factory: Callable[..., Recurrence]):
        self.name, self.factory = name, factory
        self.required = [
            p.name for p in self.__signature__.parameters.values() if p.default is p.empty
        ]

    @property
    def __signature__(self) -> inspect.Signature:
        return inspect.signature(self.factory)

    def __call__(self, **params: object) -> tuple:
        for name in self.required:
            if name not in params:
                raise TypeError(f"{self.name!r} needs the parameter {name!r}, which has no default")
        measure = self.factory(**params)
        if not (isinstance(measure, Recurrence) and isinstance(measure, tuple)):
            raise TypeError(
                f"the factory of {self.name!r} must return a NamedTuple that derives from "
                f"Recurrence, got {measure!r}"
            )
        _check_fields(measure)
        return measure


def _check_definition(measure: Callable[..., Recurrence]) -> None:
    if not callable(measure):
        raise TypeError(
            f"measure must be a Recurrence subclass, or a function that returns one of its "
            f"instances, got {measure!r}"
        )
    if not isinstance(measure, type):
        return
    if not (issubclass(measure, Recurrence) and hasattr(measure, "_fields")):
        raise TypeError(
            f"{measure.__name__} must derive from Recurrence and from a NamedTuple of its "
            f'parameters, as in class {measure.__name__}(Recurrence, NamedTuple("Fields", []))'
        )
    if measure.cell is Recurrence.cell:
        raise TypeError(f"{measure.__name__} must define cell(self, at, diagonal, up, left)")


def register_measure(
    name: str,
    measure: Callable[..., Recurrence],
    *,
    checks: Mapping[str, Check] | None = None,
    derivative: bool = False,
) -> None:
    """Make an elastic measure available under `name`, to every function and estimator.

    It takes bands, channels and series of unequal length, and runs on every device.
    Registering a name again replaces the measure.

    Parameters
    ----------
    name : str
        Any name but that of a built-in measure.
    measure : Recurrence subclass, or function
        A class, whose fields are the measure's parameters, or a function from the parameters
        to an instance, which can also give them defaults.
    checks : dict, optional
        For a parameter's name, a function ``check(name, value)`` that raises, or returns the
        value to use. Without one, a parameter must be a finite number, unless it is annotated
        as ``int``, ``bool``, ``str`` or ``np.ndarray`` (a number for each channel).
    derivative : bool
        Whether the measure compares the slopes of the series, as DDTW does.

    Examples
    --------
    >>> from typing import NamedTuple
    >>> from aeon_ene.distances import distance
    >>> from aeon_ene.measures import Recurrence, minimum, norm
    >>> class Capped(Recurrence, NamedTuple("Capped", [("cap", float)])):
    ...     def cell(self, at, diagonal, up, left):
    ...         return minimum(norm(at.x, at.y), self.cap) + minimum(diagonal, left, up)
    >>> register_measure("capped", Capped)
    >>> distance([0, 9, 1], [0, 1], "capped", cap=2)
    2.0
    """
    if not isinstance(name, str) or not name:
        raise TypeError(f"name must be a string that is not empty, got {name!r}")
    if is_built_in(name):
        raise ValueError(f"{name!r} is a built-in measure; choose another name")
    _check_definition(measure)
    parameters = inspect.signature(measure).parameters
    for parameter in parameters.values():
        if parameter.name in _RESERVED:
            raise ValueError(
                f"a measure cannot have a parameter {parameter.name!r}, which the distance "
                "functions take themselves; rename it"
            )
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise TypeError(f"each parameter of {name!r} needs a keyword, but it has {parameter}")
    all_checks = {key: _implied_check(parameter) for key, parameter in parameters.items()}
    for key, check in (checks or {}).items():
        if key not in parameters:
            listed = ", ".join(parameters) or "none"
            raise ValueError(f"checks names {key!r}, but the parameters of {name!r} are: {listed}")
        if not callable(check):
            raise TypeError(f"the check of {key!r} must be a function (name, value), got {check!r}")
        all_checks[key] = partial(_users_check, check)
    MEASURES[name] = Entry(
        _Builder(name, measure), derivative=flag("derivative", derivative), checks=all_checks
    )


def _users_check(check: Check, name: str, value: object) -> object:
    """A check that only raises leaves the value as it is."""
    checked = check(name, value)
    return value if checked is None else checked


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(item)


def pack_measures(settings: object) -> dict[str, bytes]:
    """The definition of each user's measure that is named in some nested lists and dicts.

    A class that cannot be imported, as in a notebook, is packed with its code.
    """
    from joblib import wrap_non_picklable_objects

    names = {name for name in _strings_in(settings) if name in MEASURES and not is_built_in(name)}
    return {
        name: pickle.dumps(wrap_non_picklable_objects(tuple(MEASURES[name]), keep_wrapper=False))
        for name in sorted(names)
    }


def unpack_measures(packed: Mapping[str, bytes]) -> None:
    """Register what `pack_measures` gave, unless this process has registered the name itself."""
    for name, definition in packed.items():
        if name not in MEASURES or MEASURES[name] is _unpacked.get(name):
            MEASURES[name] = _unpacked[name] = Entry(*pickle.loads(definition))

"""The stored format of estimators.

A pickle names public classes only, such as ``aeon_ene.ENEClassifier``, and otherwise holds arrays
and built-in containers. So private code can move, and stored models still open.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import is_dataclass
from types import NoneType, UnionType
from typing import Any, ClassVar, Union, get_args, get_origin, get_type_hints

from aeon_ene.engine import cached_attribute
from aeon_ene.estimators.migration import upgrade
from aeon_ene.measures.registration import pack_measures, unpack_measures
from aeon_ene.plugin.registry import ESTIMATORS

FORMAT_VERSION = 2

State = dict[str, Any]


def _is_record(kind: object) -> bool:
    """Whether `kind` is a NamedTuple or a dataclass."""
    return isinstance(kind, type) and (hasattr(kind, "_fields") or is_dataclass(kind))


def _field_types(record: type) -> dict[str, object]:
    hints = get_type_hints(record)
    return {name: kind for name, kind in hints.items() if get_origin(kind) is not ClassVar}


def to_plain(value: object) -> object:
    """`value`, with each NamedTuple or dataclass in it replaced by a dict of its fields."""
    if _is_record(type(value)):
        return {name: to_plain(getattr(value, name)) for name in _field_types(type(value))}
    if isinstance(value, dict):
        return {key: to_plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [to_plain(item) for item in value]
    if isinstance(value, tuple):
        return tuple(to_plain(item) for item in value)
    return value


def from_plain(kind: Any, value: Any) -> Any:
    """Undo `to_plain`. `kind` is a record, or ``list[R]``, ``dict[K, R]`` or ``R | None``."""
    origin, arguments = get_origin(kind), get_args(kind)
    if value is None:
        return None
    if origin is list:
        return [from_plain(arguments[0], item) for item in value]
    if origin is dict:
        return {key: from_plain(arguments[1], item) for key, item in value.items()}
    if origin in (Union, UnionType) and arguments[1:] == (NoneType,):
        return from_plain(arguments[0], value)
    if _is_record(kind):
        fields = _field_types(kind)
        return kind(**{name: from_plain(fields[name], item) for name, item in value.items()})
    return value


class Storable:
    """Pickles an estimator in the stored format.

    An attribute that holds private records is declared in `_records`, as in
    ``{"_sources": list[Source]}``, and is stored as dicts of the records' fields. The value of a
    ``cached_attribute`` is not stored. For anything else, extend `_to_state` and `_from_state`.
    """

    _records: ClassVar[dict[str, object]] = {}

    def __init_subclass__(cls, **options: object) -> None:
        super().__init_subclass__(**options)
        if cls.__name__ in ESTIMATORS and cls.__module__.startswith("aeon_ene."):
            cls.__module__ = "aeon_ene"  # what a pickle names

    @contextmanager
    def _restored_on_failure(self) -> Iterator[None]:
        """If the block raises, or the user interrupts it, the attributes are as they were."""
        earlier = dict(vars(self))
        try:
            yield
        except BaseException:
            self.__dict__ = earlier
            raise

    def _cached(self) -> list[str]:
        """The names of the cached attributes that have a value."""
        kind = type(self)
        return [n for n in vars(self) if isinstance(getattr(kind, n, None), cached_attribute)]

    def _to_state(self) -> State:
        """The attributes, as plain data."""
        cached = self._cached()
        state = {name: value for name, value in vars(self).items() if name not in cached}
        for name in self._records.keys() & state.keys():
            state[name] = to_plain(state[name])
        return state

    def _from_state(self, state: State) -> None:
        """Take the attributes from what `_to_state` gave. The estimator may be unfitted."""
        for name in self._records.keys() & state.keys():
            state[name] = from_plain(self._records[name], state[name])
        vars(self).update(state)

    def __getstate__(self) -> State:
        state = {**self._to_state(), "_format_version": FORMAT_VERSION}
        parameters = [value for name, value in state.items() if "_" not in (name[0], name[-1])]
        if measures := pack_measures(parameters):  # the user's own, for a process that lacks them
            state["_measures"] = measures
        return state

    def __setstate__(self, state: State) -> None:
        state = dict(state)
        version = state.pop("_format_version")
        if version > FORMAT_VERSION:
            raise ValueError(
                f"this {type(self).__name__} was stored in format {version}, but this release of "
                f"aeon-ene reads formats up to {FORMAT_VERSION}; upgrade aeon-ene"
            )
        if version == 1:
            state = upgrade(type(self), state)
        unpack_measures(state.pop("_measures", {}))
        self._from_state(state)

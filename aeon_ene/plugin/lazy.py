"""Stand-ins for functions whose modules load on the first call."""

import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module

Function = Callable[..., object]


def load(module: str, name: str) -> Function:
    """A function of a module, which is imported if need be."""
    return getattr(sys.modules.get(module), name, None) or getattr(import_module(module), name)


def call(module: str, name: str, /, *arguments: object, **options: object) -> object:
    return load(module, name)(*arguments, **options)


class TableFunction:
    """An entry of aeon's table of distances, which runs ``module.name(*leading, ...)``.

    To `inspect`, and to numba, it is the function `__wrapped__`.
    """

    def __init__(self, module: str, name: str, *leading: object):
        self._home, self._leading = (module, name), leading
        self._target: Function | None = None
        self.__name__ = self.__qualname__ = name
        self.__annotations__ = {}

    def __call__(self, /, *arguments: object, **options: object) -> object:
        if self._target is None:
            self._target = partial(load(*self._home), *self._leading)
        return self._target(*arguments, **options)

    def __repr__(self) -> str:
        return f"<{self.__name__}, run by aeon-ene>"

    @property
    def __wrapped__(self) -> Function:
        return load(*self._home)

    @property
    def _numba_type_(self) -> object:
        from numba.core.registry import cpu_target

        function = self.__wrapped__
        cpu_target.typing_context.refresh()  # to see what its module has just registered
        return cpu_target.typing_context.resolve_value_type(function)

    def __reduce__(self) -> tuple[Function, tuple[str]]:
        from pkgutil import resolve_name

        return resolve_name, (":".join(self._home),)

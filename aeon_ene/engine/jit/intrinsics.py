"""Let compiled code, on any device, call a function that is plain Python elsewhere."""

import inspect
from collections.abc import Callable
from typing import TypeVar

from llvmlite import ir
from numba import typeof, types
from numba.core.base import BaseContext
from numba.core.typing import Context
from numba.core.typing.templates import infer_global, make_intrinsic_template

from aeon_ene.engine.jit.tracing import with_typing_context

_Function = TypeVar("_Function", bound=Callable[..., object])


def compiles_to(chooser: Callable[..., object]) -> Callable[[_Function], _Function]:
    """In compiled code, stand in for the decorated function with the one that `chooser` picks.

    This is an intrinsic and not an overload, because CUDA overloads take no defaults or keywords.
    """
    parameters = inspect.signature(chooser)

    def definition(typing_context: Context, *arguments: object, **keywords: object) -> object:
        call = parameters.bind(*arguments, **keywords)
        call.apply_defaults()
        kinds = [a if isinstance(a, types.Type) else typeof(a) for a in call.args]
        callee = typing_context.resolve_value_type(chooser(*kinds))
        signature = callee.get_call_type(typing_context, tuple(map(types.unliteral, kinds)), {})

        def emit(context: BaseContext, builder: ir.IRBuilder, _: object, values: tuple) -> ir.Value:
            return context.get_function(callee, signature)(builder, values)

        return signature, emit

    def register(function: _Function) -> _Function:
        with_typing_context(definition, chooser)
        template = make_intrinsic_template(function, definition, function.__name__, kwargs={})
        infer_global(function, types.Function(template))
        return function

    return register

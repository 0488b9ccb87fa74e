"""`traced`: Python that runs once, on symbols, while numba compiles its caller.

Numbers arrive as `Symbol`, arrays as `Memory`, and tuples as tuples of their own class. So
Python loops unroll, and methods of a ``NamedTuple`` resolve at no cost. The same function
serves scalars, SIMD lanes and CUDA threads.
"""

import inspect
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, register_model

from aeon_ene.engine.jit.symbols import Memory, Symbol

_SCALARS = {
    "double": types.float64,
    "float": types.float32,
    "i64": types.int64,
    "i32": types.int32,
    "i16": types.int16,
    "i8": types.int8,
    "i1": types.boolean,
}


class Lanes(types.Type):
    """The numba type of a vector, which compiled code can hold and pass to traced functions."""

    def __init__(self, dtype: types.Type, count: int):
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes):
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def unrolled(count: int) -> tuple[bool, ...]:
    """A count that is known while compiling: a kernel specialises on a tuple's length."""
    return (False,) * count


ONE, TWO = unrolled(1), unrolled(2)


def _wrap(context: Any, builder: ir.IRBuilder, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.NoneType):
        return None
    if isinstance(kind, types.Array):
        return Memory(builder, context.make_array(kind)(context, builder, value), kind)
    if isinstance(kind, types.BaseTuple):
        items = [
            _wrap(context, builder, item, builder.extract_value(value, position))
            for position, item in enumerate(kind)
        ]
        named = isinstance(kind, types.BaseNamedTuple)
        return kind.instance_class(*items) if named else tuple(items)
    return Symbol(builder, value)


def _type_of(result: Any) -> Any:
    if result is None:
        return types.none
    if isinstance(result, Memory):
        return result.numba_type
    if isinstance(result, tuple):
        return types.BaseTuple.from_types([_type_of(item) for item in result], type(result))
    if result.lanes:
        return Lanes(_SCALARS[str(result.kind.element)], result.lanes)
    return _SCALARS[str(result.kind)]


def _unwrap(context: Any, builder: ir.IRBuilder, result: Any) -> Any:
    if result is None:
        return context.get_dummy_value()
    if isinstance(result, Memory):
        return result.array._getvalue()
    if isinstance(result, tuple):
        items = [_unwrap(context, builder, item) for item in result]
        return context.make_tuple(builder, _type_of(result), items)
    return result.value


def with_typing_context(definition: Any, model: Callable[..., Any]) -> None:
    """numba reads an intrinsic's arguments off its signature, after one for the typing context."""
    leading = inspect.Parameter("typing_context", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    parameters = inspect.signature(model).parameters.values()
    definition.__signature__ = inspect.Signature([leading, *parameters])
    definition.__name__, definition.__doc__ = model.__name__, model.__doc__


def traced(function: Callable[..., Any]) -> Any:
    """Make `function` callable from compiled code. Other traced code calls its ``inline``."""

    def trace(context: Any, builder: ir.IRBuilder, kinds: Any, values: Any) -> Any:
        return function(*(_wrap(context, builder, *pair) for pair in zip(kinds, values)))

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
        result = _unwrap(context, builder, trace(context, builder, signature.args, values))
        if context.enable_nrt:
            context.nrt.incref(builder, signature.return_type, result)
        return result

    known: dict[Any, Any] = {}

    def resolve(_: Any, *kinds: Any) -> Any:
        kinds = tuple(types.unliteral(kind) for kind in kinds)
        if kinds not in known:  # a rehearsal in a throwaway module shows the result's type
            context = cpu_target.target_context
            shape = ir.FunctionType(ir.VoidType(), [context.get_value_type(k) for k in kinds])
            rehearsal = ir.Function(ir.Module(), shape, "rehearsal")
            builder = ir.IRBuilder(rehearsal.append_basic_block())
            known[kinds] = _type_of(trace(context, builder, kinds, rehearsal.args))
        return known[kinds](*kinds), emit

    with_typing_context(resolve, function)
    compiled = intrinsic(resolve)
    compiled.inline = function
    return compiled

"""`traced`: Python that runs once, on symbols, while numba compiles its caller.

Numbers arrive as `Symbol`, arrays as `Memory`, and tuples as tuples of their own class. So
Python loops unroll, and methods of a ``NamedTuple`` resolve at no cost. The same function
serves scalars, SIMD lanes and CUDA threads.
"""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.base import BaseContext
from numba.core.datamodel import DataModelManager
from numba.core.registry import cpu_target
from numba.core.typing import Signature
from numba.extending import intrinsic, models, register_model

from aeon_ene.engine.jit.compiling import Compiled
from aeon_ene.engine.jit.symbols import Memory, Symbol

# A named tuple is made by compiled code and read by traced code, so its fields have two types.
Value = Any  # a number or a vector there, and a `Symbol` here
Array = Any  # a NumPy or device array there, and a `Memory` here

Unrolled = tuple[bool, ...]  # a count that is known while compiling
_Wrapped = Symbol | Memory | tuple | None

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
    def __init__(self, manager: DataModelManager, lanes: Lanes):
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def unrolled(count: int) -> Unrolled:
    """A tuple of this length, since a kernel is compiled anew for each length of a tuple."""
    return (False,) * count


ONE, TWO = unrolled(1), unrolled(2)


def _wrap(
    context: BaseContext, builder: ir.IRBuilder, kind: types.Type, value: ir.Value
) -> _Wrapped:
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


def _type_of(result: _Wrapped) -> types.Type:
    if result is None:
        return types.none
    if isinstance(result, Memory):
        return result.numba_type
    if isinstance(result, tuple):
        return types.BaseTuple.from_types([_type_of(item) for item in result], type(result))
    if result.lanes:
        return Lanes(_SCALARS[str(result.kind.element)], result.lanes)
    return _SCALARS[str(result.kind)]


def _unwrap(context: BaseContext, builder: ir.IRBuilder, result: _Wrapped) -> ir.Value:
    if result is None:
        return context.get_dummy_value()
    if isinstance(result, Memory):
        return result.array._getvalue()
    if isinstance(result, tuple):
        items = [_unwrap(context, builder, item) for item in result]
        return context.make_tuple(builder, _type_of(result), items)
    return result.value


def with_typing_context(definition: Any, model: Callable[..., object]) -> None:
    """numba reads an intrinsic's arguments off its signature, after one for the typing context."""
    leading = inspect.Parameter("typing_context", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    parameters = inspect.signature(model).parameters.values()
    definition.__signature__ = inspect.Signature([leading, *parameters])
    definition.__name__, definition.__doc__ = model.__name__, model.__doc__


def traced(function: Callable[..., _Wrapped]) -> Compiled:
    """Make `function` callable from compiled code. Other traced code calls its ``inline``."""

    def trace(
        context: BaseContext,
        builder: ir.IRBuilder,
        kinds: Sequence[types.Type],
        values: Sequence[ir.Value],
    ) -> _Wrapped:
        return function(*(_wrap(context, builder, *pair) for pair in zip(kinds, values)))

    def emit(
        context: BaseContext,
        builder: ir.IRBuilder,
        signature: Signature,
        values: Sequence[ir.Value],
    ) -> ir.Value:
        result = _unwrap(context, builder, trace(context, builder, signature.args, values))
        if context.enable_nrt:
            context.nrt.incref(builder, signature.return_type, result)
        return result

    known: dict[tuple[types.Type, ...], types.Type] = {}

    def resolve(_: object, *kinds: types.Type) -> tuple[Signature, Callable[..., ir.Value]]:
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

"""Symbolic numbers whose arithmetic writes LLVM instructions.

A `Symbol` is a scalar or a vector of lanes. Mixed operands follow three rules: a scalar
spreads over lanes; integers and Python constants take the float type they meet; and float32
wins over float64, so a parameter never drags a float32 kernel into double arithmetic.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from llvmlite import ir
from numba.core import cgutils

INDEX = ir.IntType(64)
_FLOATS = ir.FloatType(), ir.DoubleType()


def _element(kind: ir.Type) -> ir.Type:
    return kind.element if isinstance(kind, ir.VectorType) else kind


def _shaped(element: ir.Type, lanes: int | None) -> ir.Type:
    return ir.VectorType(element, lanes) if lanes else element


def _mask(order: Iterable[int]) -> ir.Constant:
    order = list(order)
    return ir.Constant(ir.VectorType(ir.IntType(32), len(order)), order)


def _common_type(operands: Sequence[Any]) -> ir.Type:
    symbols = [operand for operand in operands if isinstance(operand, Symbol)]
    lanes = max(symbol.lanes or 0 for symbol in symbols)
    for element in _FLOATS:
        if any(_element(symbol.kind) == element for symbol in symbols):
            return _shaped(element, lanes)
    widest = max(symbols, key=lambda symbol: (symbol.lanes or 0, _element(symbol.kind).width))
    return widest.kind


def _binary(on_floats: str, on_integers: str, swap: bool = False) -> Callable[..., "Symbol"]:
    def apply(self: "Symbol", other: Any) -> "Symbol":
        a, b = self.unify(other, self) if swap else self.unify(self, other)
        name = on_floats if _element(a.type) in _FLOATS else on_integers
        return Symbol(self.builder, getattr(self.builder, name)(a, b))

    return apply


def _comparison(operator: str) -> Callable[..., "Symbol"]:
    def apply(self: "Symbol", other: Any) -> "Symbol":
        a, b = self.unify(self, other)
        floating = _element(a.type) in _FLOATS
        compare = self.builder.fcmp_ordered if floating else self.builder.icmp_signed
        return Symbol(self.builder, compare(operator, a, b))

    return apply


class Symbol:
    """A number, or one number for each lane, in a function that is being compiled."""

    def __init__(self, builder: ir.IRBuilder, value: Any, factors: tuple[Any, Any] | None = None):
        self.builder, self.value, self.kind = builder, value, value.type
        self.factors = factors  # of a product, so that a sum can fuse with it

    @property
    def lanes(self) -> int | None:
        return getattr(self.kind, "count", None)

    @property
    def floating(self) -> bool:
        return _element(self.kind) in _FLOATS

    @property
    def on_gpu(self) -> bool:
        return "nvptx" in self.builder.module.triple

    def convert(self, operand: Any, kind: ir.Type) -> Any:
        """The LLVM value of a symbol or constant, as type `kind`."""
        builder, element, lanes = self.builder, _element(kind), getattr(kind, "count", None)
        if not isinstance(operand, Symbol):
            number = float(operand) if element in _FLOATS else int(operand)
            return ir.Constant(kind, [number] * lanes if lanes else number)
        value, source = operand.value, _element(operand.kind)
        if source != element:
            if source in _FLOATS and element in _FLOATS:
                cast = builder.fptrunc if element == _FLOATS[0] else builder.fpext
            elif source in _FLOATS or element in _FLOATS:
                cast = builder.fptosi if source in _FLOATS else builder.sitofp
            elif source.width > element.width:
                cast = builder.trunc
            else:
                cast = builder.zext if source.width == 1 else builder.sext
            value = cast(value, _shaped(element, operand.lanes))
        if lanes and not operand.lanes:
            empty = ir.Constant(kind, ir.Undefined)
            first = builder.insert_element(empty, value, ir.IntType(32)(0))
            value = builder.shuffle_vector(first, empty, _mask([0] * lanes))
        return value

    def unify(self, *operands: Any) -> list[Any]:
        """The LLVM values of `operands`, in their common type."""
        kind = _common_type(operands)
        return [self.convert(operand, kind) for operand in operands]

    def like(self, operand: Any) -> "Symbol":
        """A symbol or constant in the type of this symbol."""
        return Symbol(self.builder, self.convert(operand, self.kind))

    def index(self) -> "Symbol":
        """This scalar as a 64-bit integer."""
        return Symbol(self.builder, self.convert(self, INDEX))

    def reinterpret(self) -> "Symbol":
        """The same 64 bits as a float if this is an integer, and as an integer if not."""
        kind = _shaped(INDEX if self.floating else _FLOATS[1], self.lanes)
        return Symbol(self.builder, self.builder.bitcast(self.value, kind))

    def _call(self, name: str, *values: Any) -> "Symbol":
        kind = values[0].type
        suffix = _element(kind).intrinsic_name
        if isinstance(kind, ir.VectorType):
            suffix = f"v{kind.count}{suffix}"
        signature = ir.FunctionType(kind, [kind] * len(values))
        symbol = f"llvm.{name}.{suffix}"
        if self.on_gpu and name == "fabs":  # NVVM has this one only in libdevice
            symbol = "__nv_fabsf" if suffix == "f32" else "__nv_fabs"
        function = cgutils.get_or_insert_function(self.builder.module, signature, symbol)
        return Symbol(self.builder, self.builder.call(function, values))

    _plus = _binary("fadd", "add")
    _minus = _binary("fsub", "sub")
    __truediv__ = _binary("fdiv", "sdiv")
    __rtruediv__ = _binary("fdiv", "sdiv", swap=True)
    __and__ = _binary("", "and_")
    __or__ = _binary("", "or_")
    __lt__ = _comparison("<")
    __le__ = _comparison("<=")
    __gt__ = _comparison(">")
    __ge__ = _comparison(">=")
    equals = _comparison("==")

    def __mul__(self, other: Any) -> "Symbol":
        a, b = self.unify(self, other)
        if _element(a.type) in _FLOATS:
            return Symbol(self.builder, self.builder.fmul(a, b), factors=(self, other))
        return Symbol(self.builder, self.builder.mul(a, b))

    def __add__(self, other: Any) -> "Symbol":
        for product, addend in (other, self), (self, other):
            if factors := getattr(product, "factors", None):
                return self._call("fma", *self.unify(*factors, addend))
        return self._plus(other)

    def __sub__(self, other: Any) -> "Symbol":
        if self.factors or getattr(other, "factors", None):
            return self + -other
        return self._minus(other)

    def __rsub__(self, other: Any) -> "Symbol":
        return self.like(other) - self

    def __neg__(self) -> "Symbol":
        if self.factors:
            return -self.factors[0] * self.factors[1]
        return self.like(-0.0)._minus(self)

    __radd__, __rmul__ = __add__, __mul__

    def __abs__(self) -> "Symbol":
        return self._call("fabs", self.value) if self.floating else self.maximum(-self)

    def __bool__(self) -> bool:
        raise TypeError("a symbol has no value while compiling; use where() in place of if")

    def sqrt(self) -> "Symbol":
        return self._call("sqrt", self.value)

    def power(self, exponent: "Symbol") -> "Symbol":
        """By products and square roots, since libraries disagree on the last bit of pow."""
        exponent = Symbol(self.builder, self.convert(exponent, _element(self.kind)))
        whole = exponent.index()
        (result,) = fold(0, whole, [self.like(1)], lambda _, state: [state[0] * self])

        def binary_digit(_: Symbol, state: Sequence[Symbol]) -> list[Symbol]:
            root, rest = state[1].sqrt(), state[2] + state[2]
            one = rest >= 1
            return [one.where(state[0] * root, state[0]), root, one.where(rest - 1, rest)]

        fraction = exponent - whole
        digits = (fraction > 0).where(whole.like(52), 0)
        return fold(0, digits, [result, self, fraction], binary_digit)[0]

    def where(self, chosen: Any, otherwise: Any) -> "Symbol":
        kind = _common_type([chosen, otherwise])
        kind = _shaped(_element(kind), self.lanes or getattr(kind, "count", None))
        values = self.convert(chosen, kind), self.convert(otherwise, kind)
        return Symbol(self.builder, self.builder.select(self.value, *values))

    def _extreme(self, other: Any, name: str, wins: "Symbol") -> "Symbol":
        # x86 has one instruction for compare-and-select; a GPU has one for minnum of float32.
        if self.on_gpu and _common_type([self, other]) == _FLOATS[0]:
            return self._call(name, *self.unify(self, other))
        return wins.where(self, other)

    def minimum(self, other: Any) -> "Symbol":
        return self._extreme(other, "minnum", self < other)

    def maximum(self, other: Any) -> "Symbol":
        return self._extreme(other, "maxnum", self > other)

    def shuffle(self, other: "Symbol", order: Iterable[int]) -> "Symbol":
        """The lanes numbered `order` out of these lanes followed by those of `other`."""
        value = self.builder.shuffle_vector(self.value, other.value, _mask(order))
        return Symbol(self.builder, value)

    def across_lanes(self, combine: Callable[["Symbol", "Symbol"], "Symbol"]) -> "Symbol":
        """Reduce the lanes to a scalar; a scalar is returned as it is."""
        if not self.lanes:
            return self
        if self.lanes == 1:
            return Symbol(self.builder, self.builder.extract_element(self.value, INDEX(0)))
        half = self.lanes // 2
        low, high = self.shuffle(self, range(half)), self.shuffle(self, range(half, 2 * half))
        return combine(low, high).across_lanes(combine)

    def bits(self) -> "Symbol":
        """An integer with a bit set for each lane in which this condition holds."""
        packed = self.builder.bitcast(self.value, ir.IntType(self.lanes))
        return Symbol(self.builder, self.builder.zext(packed, INDEX))

    def any(self) -> "Symbol":
        """Whether this condition holds in some lane."""
        return self.bits() > 0 if self.lanes else self


class Memory:
    """An array in a function that is being compiled. Indices are not checked."""

    def __init__(self, builder: ir.IRBuilder, array: Any, numba_type: Any):
        self.builder, self.array, self.numba_type = builder, array, numba_type
        self.element = array.data.type.pointee
        self.itemsize = getattr(numba_type.dtype, "bitwidth", 8) // 8

    @property
    def size(self) -> Symbol:
        return Symbol(self.builder, self.array.nitems)

    def _pointer(self, index: Any, lanes: int | None) -> Any:
        builder, data = self.builder, self.array.data
        indices = [
            part.index().value if isinstance(part, Symbol) else INDEX(part)
            for part in (index if isinstance(index, tuple) else (index,))
        ]
        if len(indices) == 1 and self.numba_type.layout == "C":
            pointer = builder.gep(data, indices, inbounds=True)
        else:
            strides = cgutils.unpack_tuple(builder, self.array.strides)
            pointer = builder.bitcast(data, ir.IntType(8).as_pointer())
            for part, stride in zip(indices, strides, strict=True):
                pointer = builder.gep(pointer, [builder.mul(part, stride)])
        return builder.bitcast(pointer, _shaped(self.element, lanes).as_pointer())

    def load(self, index: Any, lanes: int | None = None) -> Symbol:
        """The element at `index`, or `lanes` consecutive elements from there."""
        value = self.builder.load(self._pointer(index, lanes), align=self.itemsize)
        return Symbol(self.builder, value)

    __getitem__ = load

    def real(self, index: Any) -> Symbol:
        """The element at `index` as a float64, whatever the array's dtype."""
        element = self.load(index)
        if element.floating or getattr(self.numba_type.dtype, "signed", False):
            return Symbol(self.builder, element.convert(element, _FLOATS[1]))
        return Symbol(self.builder, self.builder.uitofp(element.value, _FLOATS[1]))

    def store(self, index: Any, symbol: Symbol) -> None:
        """Write a scalar, or all lanes, from `index` on."""
        value = symbol.convert(symbol, _shaped(self.element, symbol.lanes))
        self.builder.store(value, self._pointer(index, symbol.lanes), align=self.itemsize)

    def constant(self, number: Any, lanes: int | None = None) -> Symbol:
        """A constant or symbol in the element type of this array."""
        kind = _shaped(self.element, lanes)
        return Symbol(self.builder, ir.Constant(kind, None)).like(number)


def fold(
    start: Any, stop: Symbol, state: Sequence[Symbol], step: Callable[..., Sequence[Symbol]]
) -> tuple[Symbol, ...]:
    """A loop at run time: ``for i in range(start, stop): state = step(i, state)``."""
    builder = stop.builder
    initial = [stop.convert(start, INDEX), *(symbol.value for symbol in state)]
    end, before = stop.index().value, builder.block
    head, body, after = (builder.append_basic_block() for _ in range(3))
    builder.branch(head)
    builder.position_at_end(head)
    carried = [builder.phi(value.type) for value in initial]
    builder.cbranch(builder.icmp_signed("<", carried[0], end), body, after)
    builder.position_at_end(body)
    index, *current = (Symbol(builder, value) for value in carried)
    following = [index + 1, *step(index, tuple(current))]
    for variable, first, later in zip(carried, initial, following, strict=True):
        variable.add_incoming(first, before)
        variable.add_incoming(later.value, builder.block)
    builder.branch(head)
    builder.position_at_end(after)
    return tuple(current)


def choose(condition: Symbol, compute: Callable[[], Symbol], otherwise: Symbol) -> Symbol:
    """Like `Symbol.where`, but `compute` is skipped when a scalar condition fails."""
    if condition.lanes:
        return condition.where(compute(), otherwise)
    builder, before = condition.builder, condition.builder.block
    with builder.if_then(condition.value):
        chosen, branch = compute(), builder.block
    result = builder.phi(chosen.kind)
    result.add_incoming(chosen.value, branch)
    result.add_incoming(otherwise.value, before)
    return Symbol(builder, result)

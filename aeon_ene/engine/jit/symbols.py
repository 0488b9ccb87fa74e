"""Symbolic numbers whose arithmetic writes LLVM instructions.

A `Symbol` is a scalar or a vector of lanes. Mixed operands follow three rules: a scalar
spreads over lanes; integers and Python constants take the float type they meet; and float32
wins over float64, so a parameter never drags a float32 kernel into double arithmetic.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from operator import mul

from llvmlite import ir
from numba import types
from numba.core import cgutils

INDEX = ir.IntType(64)
_INT32, _CONDITION = ir.IntType(32), ir.IntType(1)
_FLOATS = ir.FloatType(), ir.DoubleType()


def _element(kind: ir.Type) -> ir.Type:
    return kind.element if isinstance(kind, ir.VectorType) else kind


def _shaped(element: ir.Type, lanes: int | None) -> ir.Type:
    return ir.VectorType(element, lanes) if lanes else element


def _mask(order: Iterable[int]) -> ir.Constant:
    order = list(order)
    return ir.Constant(ir.VectorType(_INT32, len(order)), order)


def _common_type(operands: Sequence["Operand"]) -> ir.Type:
    symbols = [operand for operand in operands if isinstance(operand, Symbol)]
    if not symbols:
        return _FLOATS[1]
    lanes = max(symbol.lanes or 0 for symbol in symbols)
    for element in _FLOATS:
        if any(_element(symbol.kind) == element for symbol in symbols):
            return _shaped(element, lanes)
    widest = max(symbols, key=lambda symbol: (symbol.lanes or 0, _element(symbol.kind).width))
    return widest.kind


def _binary(on_floats: str, on_integers: str, swap: bool = False) -> Callable[..., "Symbol"]:
    def apply(self: "Symbol", other: "Operand") -> "Symbol":
        operands = (other, self) if swap else (self, other)
        a, b = self.numbers(*operands) if on_floats else self.unify(*operands)
        name = on_floats if _element(a.type) in _FLOATS else on_integers
        return Symbol(self.builder, getattr(self.builder, name)(a, b))

    return apply


def _comparison(operator: str) -> Callable[..., "Symbol"]:
    def apply(self: "Symbol", other: "Operand") -> "Symbol":
        a, b = self.numbers(self, other)
        floating = _element(a.type) in _FLOATS
        compare = self.builder.fcmp_ordered if floating else self.builder.icmp_signed
        return Symbol(self.builder, compare(operator, a, b))

    return apply


class Symbol:
    """A number, or one number for each lane, in a function that is being compiled."""

    def __init__(
        self,
        builder: ir.IRBuilder,
        value: ir.Value,
        factors: tuple["Symbol", "Operand"] | None = None,
    ):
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

    def convert(self, operand: "Operand", kind: ir.Type) -> ir.Value:
        """The LLVM value of a symbol or constant, as type `kind`."""
        builder, element, lanes = self.builder, _element(kind), getattr(kind, "count", None)
        if not isinstance(operand, Symbol):
            number = float(operand) if element in _FLOATS else int(operand)
            return ir.Constant(kind, [number] * lanes if lanes else number)
        value, source = operand.value, _element(operand.kind)
        if source != element:
            if source in _FLOATS and element in _FLOATS:
                cast = builder.fptrunc if element == _FLOATS[0] else builder.fpext
            elif source in _FLOATS:
                cast = builder.fptosi
            elif element in _FLOATS:
                cast = builder.uitofp if source.width == 1 else builder.sitofp
            elif source.width > element.width:
                cast = builder.trunc
            else:
                cast = builder.zext if source.width == 1 else builder.sext
            value = cast(value, _shaped(element, operand.lanes))
        if lanes and not operand.lanes:
            empty = ir.Constant(kind, ir.Undefined)
            first = builder.insert_element(empty, value, _INT32(0))
            value = builder.shuffle_vector(first, empty, _mask([0] * lanes))
        return value

    def unify(self, *operands: "Operand") -> list[ir.Value]:
        """The LLVM values of `operands`, in their common type."""
        kind = _common_type(operands)
        return [self.convert(operand, kind) for operand in operands]

    def numbers(self, *operands: "Operand") -> list[ir.Value]:
        """Like `unify`, for arithmetic, in which conditions on their own count as 0.0 and 1.0."""
        kind = _common_type(operands)
        if _element(kind) == _CONDITION:
            kind = _shaped(_FLOATS[1], getattr(kind, "count", None))
        return [self.convert(operand, kind) for operand in operands]

    def like(self, operand: "Operand") -> "Symbol":
        """A symbol or constant in the type of this symbol."""
        return Symbol(self.builder, self.convert(operand, self.kind))

    def index(self) -> "Symbol":
        """This scalar as a 64-bit integer."""
        return Symbol(self.builder, self.convert(self, INDEX))

    def as_float64(self) -> "Symbol":
        return Symbol(self.builder, self.convert(self, _shaped(_FLOATS[1], self.lanes)))

    def unfused(self) -> "Symbol":
        """This product, to be rounded before it is added to anything."""
        return Symbol(self.builder, self.value)

    def truncated(self) -> "Symbol":
        """This float without its fraction."""
        if self.lanes:
            return self._call("trunc", self.value)
        return self.like(self.index())

    def sign_bits(self) -> "Symbol":
        """An integer that is negative where this number is, or is −0."""
        if not self.floating:
            return self
        integer = _INT32 if _element(self.kind) == _FLOATS[0] else INDEX
        return Symbol(self.builder, self.builder.bitcast(self.value, _shaped(integer, self.lanes)))

    def reinterpret(self) -> "Symbol":
        """The same 64 bits as a float if this is an integer, and as an integer if not."""
        kind = _shaped(INDEX if self.floating else _FLOATS[1], self.lanes)
        return Symbol(self.builder, self.builder.bitcast(self.value, kind))

    def _call(self, name: str, *values: ir.Value) -> "Symbol":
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
    # Python's own equality would be False, in silence, whatever the values.
    __eq__, __ne__ = equals, _comparison("!=")  # type: ignore[assignment]
    __hash__ = object.__hash__

    def __mul__(self, other: "Operand") -> "Symbol":
        a, b = self.numbers(self, other)
        if _element(a.type) in _FLOATS:
            return Symbol(self.builder, self.builder.fmul(a, b), factors=(self, other))
        return Symbol(self.builder, self.builder.mul(a, b))

    def __add__(self, other: "Operand") -> "Symbol":
        # fmuladd is fma wherever the processor has it. Elsewhere it rounds the product first,
        # where fma would call a library routine for every lane.
        fused = "fma" if self.on_gpu else "fmuladd"
        for product, addend in (other, self), (self, other):
            if isinstance(product, Symbol) and product.factors:
                return self._call(fused, *self.numbers(*product.factors, addend))
        return self._plus(other)

    def __sub__(self, other: "Operand") -> "Symbol":
        if self.factors or getattr(other, "factors", None):
            return self + -other
        return self._minus(other)

    def __rsub__(self, other: "Operand") -> "Symbol":
        return Symbol(self.builder, self.numbers(other, self)[0]) - self

    def __neg__(self) -> "Symbol":
        if self.factors:
            return -self.factors[0] * self.factors[1]
        return Symbol(self.builder, self.numbers(-0.0, self)[0])._minus(self)

    __radd__, __rmul__ = __add__, __mul__

    def __invert__(self) -> "Symbol":
        return Symbol(self.builder, self.builder.xor(self.value, self.convert(-1, self.kind)))

    def __abs__(self) -> "Symbol":
        return self._call("fabs", self.value) if self.floating else self.maximum(-self)

    def __bool__(self) -> bool:
        raise TypeError(
            "a symbol has no value while compiling; use where(), minimum() and maximum() in place "
            "of if, min() and max(), and join conditions with & and |"
        )

    def sqrt(self) -> "Symbol":
        return self._call("sqrt", self.value)

    def __pow__(self, exponent: "Operand") -> "Symbol":
        if isinstance(exponent, int) and 1 <= exponent <= 8:
            return reduce(mul, [self] * exponent)
        exponent = Symbol(self.builder, self.convert(exponent, _element(self.kind)))
        result = self._power(abs(exponent))
        return choose(exponent < 0, lambda: 1 / result, result)

    def _power(self, exponent: "Symbol") -> "Symbol":
        """By products and square roots, since libraries disagree on the last bit of pow."""
        whole = exponent.index()
        (result,) = fold(0, whole, [self.like(1)], lambda _, state: [state[0] * self])

        def binary_digit(_: Symbol, state: Sequence[Symbol]) -> list[Symbol]:
            root, rest = state[1].sqrt(), state[2] + state[2]
            one = rest >= 1
            return [one.where(state[0] * root, state[0]), root, one.where(rest - 1, rest)]

        fraction = exponent - whole
        digits = (fraction > 0).where(whole.like(52), 0)
        return fold(0, digits, [result, self, fraction], binary_digit)[0]

    def where(self, chosen: "Operand", otherwise: "Operand") -> "Symbol":
        kind = _common_type([chosen, otherwise])
        kind = _shaped(_element(kind), self.lanes or getattr(kind, "count", None))
        values = self.convert(chosen, kind), self.convert(otherwise, kind)
        return Symbol(self.builder, self.builder.select(self.value, *values))

    def _extreme(self, other: "Operand", name: str, wins: "Symbol") -> "Symbol":
        # x86 has one instruction for compare-and-select; a GPU has one for minnum of float32.
        if self.on_gpu and _common_type([self, other]) == _FLOATS[0]:
            return self._call(name, *self.unify(self, other))
        return wins.where(self, other)

    def minimum(self, other: "Operand") -> "Symbol":
        return self._extreme(other, "minnum", self < other)

    def maximum(self, other: "Operand") -> "Symbol":
        return self._extreme(other, "maxnum", self > other)

    def shuffle(self, other: "Symbol", order: Iterable[int]) -> "Symbol":
        """The lanes numbered `order` out of these lanes followed by those of `other`."""
        value = self.builder.shuffle_vector(self.value, other.value, _mask(order))
        return Symbol(self.builder, value)

    def each_lane(self) -> list["Symbol"]:
        """The scalar in each lane; a scalar is its own only lane."""
        if not self.lanes:
            return [self]
        lanes = (self.builder.extract_element(self.value, INDEX(k)) for k in range(self.lanes))
        return [Symbol(self.builder, lane) for lane in lanes]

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


Operand = Symbol | float
Index = Symbol | int
Place = Index | tuple[Index, ...]  # in an array


class Memory:
    """An array in a function that is being compiled. Indices are not checked."""

    def __init__(self, builder: ir.IRBuilder, array: cgutils.Structure, numba_type: types.Array):
        self.builder, self.array, self.numba_type = builder, array, numba_type
        self.element = array.data.type.pointee
        self.itemsize = getattr(numba_type.dtype, "bitwidth", 8) // 8

    @property
    def size(self) -> Symbol:
        return Symbol(self.builder, self.array.nitems)

    def _pointer(self, index: Place, lanes: int | None) -> ir.Value:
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

    def load(self, index: Place, lanes: int | None = None) -> Symbol:
        """The element at `index`, or `lanes` consecutive elements from there."""
        value = self.builder.load(self._pointer(index, lanes), align=self.itemsize)
        return Symbol(self.builder, value)

    __getitem__ = load

    def real(self, index: Place) -> Symbol:
        """The element at `index` as a float64, whatever the array's dtype."""
        element = self.load(index)
        if element.floating or getattr(self.numba_type.dtype, "signed", False):
            return Symbol(self.builder, element.convert(element, _FLOATS[1]))
        return Symbol(self.builder, self.builder.uitofp(element.value, _FLOATS[1]))

    def store(self, index: Place, symbol: Symbol) -> None:
        """Write a scalar, or all lanes, from `index` on."""
        value = symbol.convert(symbol, _shaped(self.element, symbol.lanes))
        self.builder.store(value, self._pointer(index, symbol.lanes), align=self.itemsize)

    def constant(self, number: Operand, lanes: int | None = None) -> Symbol:
        """A constant or symbol in the element type of this array."""
        kind = _shaped(self.element, lanes)
        return Symbol(self.builder, ir.Constant(kind, None)).like(number)


def in_lanes(scalars: Sequence[Symbol]) -> Symbol:
    """The inverse of `Symbol.each_lane`."""
    if len(scalars) == 1:
        return scalars[0]
    builder = scalars[0].builder
    vector = ir.Constant(ir.VectorType(scalars[0].kind, len(scalars)), ir.Undefined)
    for k, scalar in enumerate(scalars):
        vector = builder.insert_element(vector, scalar.value, INDEX(k))
    return Symbol(builder, vector)


def _expose(builder: ir.IRBuilder, slot: ir.AllocaInstr, constraints: str) -> None:
    """Hand a stack slot to an empty piece of assembly, which the optimiser cannot see through."""
    builder.asm(ir.FunctionType(ir.VoidType(), [slot.type]), "", constraints, [slot], True)


def align_stack(vector: Symbol) -> None:
    """Align the frame of a function that works in lanes.

    LLVM leaves it at 16 bytes, so by chance every register that it spills may straddle a line.
    """
    if vector.lanes:
        slot = cgutils.alloca_once(vector.builder, INDEX)
        slot.align = 64
        _expose(vector.builder, slot, "r")


def set_aside(vectors: Sequence[Symbol], loop: Callable[[], None]) -> Sequence[Symbol]:
    """The same vectors, kept in memory during a loop that needs all the registers."""
    if not vectors[0].lanes:
        loop()
        return vectors
    builder = vectors[0].builder
    slot = cgutils.alloca_once(builder, vectors[0].kind, len(vectors))
    places = [builder.gep(slot, [INDEX(k)]) for k in range(len(vectors))]
    for vector, place in zip(vectors, places, strict=True):
        builder.store(vector.value, place)
    loop()
    _expose(builder, slot, "r,~{memory}")
    return [Symbol(builder, builder.load(place)) for place in places]


def _forbid_unrolling(branch: ir.Instruction) -> None:
    """LLVM knows a loop's options by a node that begins with itself."""
    module = branch.module
    option = module.add_metadata(["llvm.loop.unroll.disable"])
    node = module.add_metadata([module.get_unique_name("loop"), option])
    node.operands = node, option
    branch.set_metadata("llvm.loop", node)


def fold(
    start: Index,
    stop: Symbol,
    state: Sequence[Symbol],
    step: Callable[..., Sequence[Symbol]],
    unroll: bool = True,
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
    back = builder.branch(head)
    if not unroll:
        _forbid_unrolling(back)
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

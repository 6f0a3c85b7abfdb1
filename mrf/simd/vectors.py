"""Vectors of `LANES` 32-bit numbers as numba types.

LLVM's auto-vectoriser will not keep a block of sums in registers, and gives up on loops with
computed offsets. With these types a kernel is written once, as if for one problem, and solves
`LANES` of them at a time on whatever vector unit the processor has. Scalars broadcast.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import NDArray

_FEATURES = config.CPU_FEATURES  # type: ignore[attr-defined]
if _FEATURES is None:
    _FEATURES = binding.get_host_cpu_features().flatten()

LANES = 16 if "+avx512f" in _FEATURES else 8 if "+avx" in _FEATURES else 4
REGISTERS = (
    32 if "+avx512f" in _FEATURES or not binding.get_process_triple().startswith("x86") else 16
)

#: For annotations in kernels, where Python never sees the value.
Vector = Any


class _VectorType(types.Type):
    def __init__(self, scalar: types.Type, element: ir.Type) -> None:
        self.scalar = scalar
        self.llvm = ir.VectorType(element, LANES)
        super().__init__(f"Vector({scalar})")


FLOATS = _VectorType(types.float32, ir.FloatType())
WORDS = _VectorType(types.uint32, ir.IntType(32))


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector_type: _VectorType) -> None:
        super().__init__(manager, vector_type, vector_type.llvm)


def vector_array(*shape: int, dtype: type = np.float32) -> NDArray[Any]:
    """Return zeros of shape (*shape, LANES), aligned so that no vector straddles a cache line."""
    size = int(np.prod(shape)) * LANES
    buffer: NDArray[Any] = np.zeros(size + 16, dtype)
    start = -buffer.ctypes.data % 64 // 4
    return buffer[start : start + size].reshape(*shape, LANES)


def emit_broadcast(builder: ir.IRBuilder, scalar: ir.Value) -> ir.Value:
    """Emit a vector with `scalar` in every lane."""
    empty = ir.Constant(ir.VectorType(scalar.type, LANES), ir.Undefined)
    first = builder.insert_element(empty, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.Constant(WORDS.llvm, None))


def emit_call(builder: ir.IRBuilder, name: str, *operands: ir.Value) -> ir.Value:
    """Emit a call of LLVM's intrinsic of that name on vectors of floats."""
    signature = ir.FunctionType(FLOATS.llvm, [FLOATS.llvm] * len(operands))
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, operands)


def _lanewise(kind: _VectorType, emit: Callable[..., ir.Value], arity: int = 2) -> Any:
    """Make a numba function of `arity` operands, each a vector of `kind` or a scalar."""

    def codegen(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        operands = [
            value
            if given == kind
            else emit_broadcast(builder, context.cast(builder, value, given, kind.scalar))
            for value, given in zip(values, signature.args, strict=True)
        ]
        return emit(builder, *operands)

    typers: dict[int, Callable[..., Any]] = {
        1: lambda _, a: (kind(a), codegen),
        2: lambda _, a, b: (kind(a, b), codegen),
        3: lambda _, a, b, c: (kind(a, b, c), codegen),
        4: lambda _, a, b, c, d: (kind(a, b, c, d), codegen),
    }
    return intrinsic(typers[arity])


def _define_operator(name: str, kind: _VectorType, instruction: str) -> None:
    function = _lanewise(kind, lambda builder, a, b: getattr(builder, instruction)(a, b))

    def select(a, b):  # type: ignore[no-untyped-def]  # numba compares the two signatures
        return (lambda a, b: function(a, b)) if kind in (a, b) else None

    for spelling in (f"__{name}__", f"__i{name}__"):
        overload(getattr(operator, spelling))(select)


for _name, _instruction in dict(add="fadd", sub="fsub", mul="fmul", truediv="fdiv").items():  # noqa: C408
    _define_operator(_name, FLOATS, _instruction)
for _name, _instruction in {"and": "and_", "or": "or_", "xor": "xor"}.items():
    _define_operator(_name, WORDS, _instruction)
for _name, _instruction in dict(add="add", sub="sub", lshift="shl", rshift="lshr").items():  # noqa: C408
    _define_operator(_name, WORDS, _instruction)

#: broadcast(a) puts a scalar in every lane.
broadcast = _lanewise(FLOATS, lambda builder, a: a, 1)
sqrt = _lanewise(FLOATS, lambda builder, a: emit_call(builder, "sqrt", a), 1)
#: fma(a, b, c) is a b + c.
fma = _lanewise(FLOATS, lambda builder, *terms: emit_call(builder, "fmuladd", *terms), 3)
maximum = _lanewise(
    FLOATS, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b)
)
#: if_less(a, b, c, d) is c where a < b, and d elsewhere.
if_less = _lanewise(
    FLOATS, lambda builder, a, b, c, d: builder.select(builder.fcmp_ordered("<", a, b), c, d), 4
)


# numba's annotations describe an intrinsic's typing function, not the call that kernels make.
_intrinsic: Callable[..., Any] = intrinsic


@_intrinsic
def reinterpret(_: Any, vector: Any) -> Any:
    """Read the bits of floats as words, or of words as floats."""
    result = WORDS if vector == FLOATS else FLOATS
    return result(vector), lambda _, builder, __, values: builder.bitcast(values[0], result.llvm)


@_intrinsic
def sum_lanes(_: Any, vector: Any) -> Any:
    """Add up the lanes of a vector of floats, in pairs."""

    def codegen(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        total = values[0]
        for bit in range(LANES.bit_length() - 1):
            partners = WORDS.llvm([lane ^ (1 << bit) for lane in range(LANES)])
            total = builder.fadd(total, builder.shuffle_vector(total, total, partners))
        return builder.extract_element(total, ir.IntType(32)(0))

    return types.float32(FLOATS), codegen


def _kind(array: Any) -> _VectorType:
    return {types.float32: FLOATS, types.uint32: WORDS}[array.dtype]


def _emit_address(
    context: Any, builder: ir.IRBuilder, signature: Any, values: Any, unit: int
) -> ir.Value:
    array_type, index_type = signature.args[:2]
    data = context.make_array(array_type)(context, builder, values[0]).data
    index = context.cast(builder, values[1], index_type, types.intp)
    first = builder.gep(data, [builder.mul(index, index.type(unit))])
    return builder.bitcast(first, _kind(array_type).llvm.as_pointer())


def _loader(unit: int) -> Any:
    def codegen(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        address = _emit_address(context, builder, signature, values, unit)
        return builder.load(address, align=4, typ=signature.return_type.llvm)

    return intrinsic(lambda _, array, index: (_kind(array)(array, index), codegen))


#: load(array, n) is vector number n of a contiguous array, counted as if it were flat.
load = _loader(LANES)
#: load_at(array, n) is the vector that starts at its number n.
load_at = _loader(1)


def _storer(unit: int) -> Any:
    def codegen(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        builder.store(values[2], _emit_address(context, builder, signature, values, unit), align=4)

    return intrinsic(
        lambda _, array, index, vector: (types.none(array, index, _kind(array)), codegen)
    )


#: store(array, n, vector) and store_at overwrite the vectors that `load` and `load_at` return.
store, store_at = _storer(LANES), _storer(1)


def _emit_transpose(builder: ir.IRBuilder, rows: list[ir.Value]) -> list[ir.Value]:
    half = LANES // 2
    zips = [WORDS.llvm([side + n // 2 + n % 2 * LANES for n in range(LANES)]) for side in (0, half)]
    for _ in range(LANES.bit_length() - 1):
        rows = [
            builder.shuffle_vector(rows[n], rows[n + half], order)
            for n in range(half)
            for order in zips
        ]
    return rows


@_intrinsic
def gather(
    _: Any, target: Any, first: Any, table: Any, starts: Any, offset: Any, terms: Any
) -> Any:
    """Fill `LANES` vectors of `target` from `first` on, each lane from its own places in `table`.

    Vector first + n gets the sum over k < terms of table[starts[k, lane] + offset + n]. A transpose
    in registers does that several times sooner than the processor's gather instruction.
    """

    def codegen(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        to, source, places = (
            context.make_array(signature.args[i])(context, builder, values[i]).data
            for i in (0, 2, 3)
        )
        number, pointer = values[1].type, FLOATS.llvm.as_pointer()
        source = builder.gep(source, [values[4]])

        def row(term: ir.Value, lane: int) -> ir.Value:
            index = builder.add(builder.mul(term, number(LANES)), number(lane))
            address = builder.gep(source, [builder.load(builder.gep(places, [index]))])
            return builder.load(builder.bitcast(address, pointer), align=4, typ=FLOATS.llvm)

        sums = [cgutils.alloca_once_value(builder, row(number(0), lane)) for lane in range(LANES)]
        with cgutils.for_range(builder, values[5], number(1)) as loop:
            for lane, total in enumerate(sums):
                builder.store(builder.fadd(builder.load(total), row(loop.index, lane)), total)
        for n, vector in enumerate(_emit_transpose(builder, [*map(builder.load, sums)])):
            index = builder.mul(builder.add(values[1], number(n)), number(LANES))
            builder.store(vector, builder.bitcast(builder.gep(to, [index]), pointer), align=4)

    return types.none(target, types.intp, table, starts, types.intp, types.intp), codegen

"""The register-blocked matrix product that does most of the sampler's arithmetic."""

from typing import Any, Literal

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from mrf.simd.vectors import FLOATS, LANES, REGISTERS, emit_broadcast, emit_call


class _Matrix:
    """Emits the addresses of a matrix given as (array, start, row stride, column stride)."""

    def __init__(self, context: Any, builder: ir.IRBuilder, kind: Any, value: ir.Value) -> None:
        array, *numbers = cgutils.unpack_tuple(builder, value)
        self.builder = builder
        self.data = context.make_array(kind[0])(context, builder, array).data
        self.holds_vectors = kind[0].ndim > 1
        self.start, self.row_stride, self.column_stride = (
            context.cast(builder, number, given, types.intp)
            for number, given in zip(numbers, kind[1:], strict=True)
        )

    def address(self, row: int, column: int | ir.Value) -> ir.Value:
        builder, number = self.builder, self.start.type
        column = number(column) if isinstance(column, int) else column
        index = builder.add(self.start, builder.mul(number(row), self.row_stride))
        index = builder.add(index, builder.mul(column, self.column_stride))
        if not self.holds_vectors:
            return builder.gep(self.data, [index])
        first = builder.gep(self.data, [builder.mul(index, number(LANES))])
        return builder.bitcast(first, FLOATS.llvm.as_pointer())

    def load(self, row: int, column: int | ir.Value) -> ir.Value:
        address = self.address(row, column)
        if self.holds_vectors:
            return self.builder.load(address, align=4, typ=FLOATS.llvm)
        return emit_broadcast(self.builder, self.builder.load(address))


def block_product(rows: int, columns: int, update: Literal["=", "+=", "-="]) -> Any:
    """Make the numba function f(C, A, B, n): C[r, s] `update` Σ_{j<n} A[r, j] B[s, j].

    C is `rows` × `columns`, and stays in registers. Each matrix is a tuple (array, start, row
    stride, column stride), counted in entries. The entries of a 1-D array are scalars that all
    lanes share; those of any other array are vectors.
    """
    rows_a_pass = min(rows, REGISTERS // 2 // columns)

    def codegen(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        c, a, b = (_Matrix(context, builder, signature.args[i], values[i]) for i in range(3))
        for first in range(0, rows, rows_a_pass):
            these_rows = range(first, min(first + rows_a_pass, rows))
            sums = {
                (r, s): cgutils.alloca_once_value(
                    builder, FLOATS.llvm(None) if update == "=" else c.load(r, s)
                )
                for r in these_rows
                for s in range(columns)
            }
            with cgutils.for_range(builder, values[3]) as loop:
                right = [b.load(s, loop.index) for s in range(columns)]
                for r in these_rows:
                    left = a.load(r, loop.index)
                    left = builder.fneg(left) if update == "-=" else left
                    for s in range(columns):
                        total = builder.load(sums[r, s])
                        builder.store(
                            emit_call(builder, "fmuladd", left, right[s], total), sums[r, s]
                        )
            for (r, s), total in sums.items():
                builder.store(builder.load(total), c.address(r, s), align=4)

    return intrinsic(lambda _, c, a, b, count: (types.none(c, a, b, types.intp), codegen))


assign_4x4 = block_product(4, 4, "=")
add_4x4 = block_product(4, 4, "+=")


def whole_blocks(count: int) -> int:
    """Round up to a multiple of 4."""
    return -(-count // 4) * 4

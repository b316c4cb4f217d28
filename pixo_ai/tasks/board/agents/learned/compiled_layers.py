"""A linear layer for compiled code, one row at a time.

Most features are 0, and so are most outputs of a ReLU. A layer therefore adds up only the weights of the inputs that
are not.
"""

import math
from typing import Any, NamedTuple

import numpy as np
import torch
from llvmlite import ir
from numba.core import cgutils, types

from pixo_ai.core.compiled import compiled, inlined
from pixo_ai.tasks.board.table.memory import copy_array, intrinsic

# The outputs that are summed together: so many registers, of so many lanes. Each is used as often as it fits.
BLOCKS = ((8, 16), (6, 16), (4, 16), (2, 16), (1, 16), (1, 2), (1, 1))
BITS = 64


class Layer(NamedTuple):
    weights: np.ndarray  # [inputs, outputs]
    bias: np.ndarray


def weights_of(linear: Any) -> np.ndarray:
    """A copy of a torch layer's weights, or none for None. Torch allocates it, and so aligns it with the cache."""
    if linear is None:
        return np.zeros((0, 0), np.float32)
    weights = linear.weight.detach().T
    return torch.empty(weights.shape).copy_(weights).numpy()


def layer_of(linear: Any) -> Layer:
    return Layer(weights_of(linear), linear.bias.detach().cpu().numpy().copy())


def _emit_block(
    builder: Any, block: tuple[int, int], first: Any, arrays: list[Any], bits: Any, into_matrix: bool
) -> None:
    """LLVM's code for one block of columns, from `first` on. Those of the vector stay in registers throughout."""
    (registers, lanes) = block
    (vector, matrix, factors) = arrays
    index = ir.IntType(32)
    register = ir.VectorType(ir.FloatType(), lanes)
    multiply_add = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(register, [register] * 3), f"llvm.fmuladd.v{lanes}f32"
    )

    def places_in(array: Any, offset: Any) -> list[Any]:
        offsets = (builder.add(offset, offset.type(lanes * number)) for number in range(registers))
        return [builder.bitcast(builder.gep(array.data, [offset]), register.as_pointer()) for offset in offsets]

    homes = places_in(vector, first)
    left = cgutils.alloca_once_value(builder, bits)
    held = [cgutils.alloca_once_value(builder, builder.load(home, align=4)) for home in homes]
    with cgutils.for_range(builder, builder.ctpop(bits)):
        remaining = builder.load(left)
        row = builder.cttz(remaining, cgutils.true_bit)
        builder.store(builder.and_(remaining, builder.sub(remaining, bits.type(1))), left)
        factor = builder.insert_element(register(None), builder.load(builder.gep(factors.data, [row])), index(0))
        in_every_lane = builder.shuffle_vector(factor, factor, ir.VectorType(index, lanes)(None))
        in_row = places_in(matrix, builder.add(builder.mul(row, vector.nitems), first))
        for source, target in zip(*((held, in_row) if into_matrix else (in_row, held)), strict=True):
            terms = [in_every_lane, builder.load(source, align=4), builder.load(target, align=4)]
            builder.store(builder.call(multiply_add, terms), target, align=4)
    for total, home in () if into_matrix else zip(held, homes, strict=True):
        builder.store(builder.load(total), home, align=4)


def _over_rows(into_matrix: bool) -> Any:
    """Numba's own loops would keep the vector in memory, so these are written for LLVM."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        (*given, bits), kinds = arguments, signature.args[:-1]
        arrays = [context.make_array(kind)(context, builder, array) for kind, array in zip(kinds, given, strict=True)]
        first = bits.type(0)
        for block in BLOCKS:
            size = bits.type(math.prod(block))
            count = builder.udiv(builder.sub(arrays[0].nitems, first), size)
            with cgutils.for_range(builder, count) as loop:
                start = builder.add(first, builder.mul(loop.index, size))
                _emit_block(builder, block, start, arrays, bits, into_matrix)
            first = builder.add(first, builder.mul(count, size))

    def typed(typing: Any, vector: Any, matrix: Any, factors: Any, bits: Any) -> Any:
        is_plain = all(array.layout == "C" and array.dtype == types.float32 for array in (vector, matrix, factors))
        return (types.void(vector, matrix, factors, types.int64), generate) if is_plain else None

    return intrinsic(typed)


# For each row whose bit is set: `vector += factors[row] * matrix[row]`, and `matrix[row] += factors[row] * vector`.
add_rows, add_to_rows = _over_rows(into_matrix=False), _over_rows(into_matrix=True)


@inlined
def nonzero_bits(values: np.ndarray) -> int:
    bits = 0
    for index in range(len(values)):
        bits |= (values[index] != 0) << index
    return bits


@compiled
def add_product(weights: np.ndarray, inputs: np.ndarray, outputs: np.ndarray) -> None:
    """`outputs += inputs[: len(weights)] @ weights`."""
    for start in range(0, len(weights), BITS):
        some = inputs[start : min(start + BITS, len(weights))]
        add_rows(outputs, weights[start:], some, nonzero_bits(some))


@compiled
def add_outer(matrix: np.ndarray, column: np.ndarray, row: np.ndarray) -> None:
    """`matrix += outer(column[: len(matrix)], row)`."""
    for start in range(0, len(matrix), BITS):
        some = column[start : min(start + BITS, len(matrix))]
        add_to_rows(row, matrix[start:], some, nonzero_bits(some))


@inlined
def add_scaled(source: np.ndarray, scale: float, target: np.ndarray) -> None:
    for index in range(len(target)):
        target[index] += source[index] * np.float32(scale)


@inlined
def relu(values: np.ndarray) -> None:
    for index in range(len(values)):
        values[index] *= np.float32(values[index] > 0)  # so that a NaN stays one


@inlined
def linear(layer: Layer, inputs: np.ndarray, outputs: np.ndarray) -> None:
    copy_array(outputs, layer.bias)
    add_product(layer.weights, inputs, outputs)

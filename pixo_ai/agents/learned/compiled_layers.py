"""A linear layer for compiled code, one row at a time.

Most features are 0, and so are most outputs of a ReLU. A layer therefore adds up only the weights of the inputs that
are not, and all that a row needs stays in the processor's nearest caches.
"""

import math
from typing import Any, NamedTuple

import numpy as np
import torch
from llvmlite import ir
from numba.core import cgutils, types

from pixo_ai.core.compiled import compiled, inlined
from pixo_ai.table.memory import copy_array, intrinsic

# The outputs that are summed together: so many registers, of so many lanes. Each is used as often as it fits.
BLOCKS = ((12, 8), (8, 8), (6, 8), (4, 8), (2, 8), (1, 2), (1, 1))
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


def _emit_block(builder: Any, block: tuple[int, int], first: Any, arrays: list[Any], bits: Any) -> None:
    """LLVM's code that adds to one block of the outputs, from `first` on."""
    (registers, lanes), (outputs, weights, inputs), index = block, arrays, ir.IntType(32)
    vector = ir.VectorType(ir.FloatType(), lanes)
    multiply_add = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(vector, [vector] * 3), f"llvm.fmuladd.v{lanes}f32"
    )

    def vectors_at(array: Any, offset: Any) -> list[Any]:
        places = (builder.add(offset, offset.type(lanes * register)) for register in range(registers))
        return [builder.bitcast(builder.gep(array.data, [place]), vector.as_pointer()) for place in places]

    homes, left = vectors_at(outputs, first), cgutils.alloca_once_value(builder, bits)
    sums = [cgutils.alloca_once_value(builder, builder.load(home, align=4)) for home in homes]
    with cgutils.for_range(builder, builder.ctpop(bits)):
        remaining = builder.load(left)
        row = builder.cttz(remaining, cgutils.true_bit)
        builder.store(builder.and_(remaining, builder.sub(remaining, bits.type(1))), left)
        value = builder.insert_element(vector(None), builder.load(builder.gep(inputs.data, [row])), index(0))
        in_every_lane = builder.shuffle_vector(value, value, ir.VectorType(index, lanes)(None))
        start = builder.add(builder.mul(row, outputs.nitems), first)
        for total, place in zip(sums, vectors_at(weights, start), strict=True):
            terms = [in_every_lane, builder.load(place, align=4), builder.load(total)]
            builder.store(builder.call(multiply_add, terms), total)
    for total, home in zip(sums, homes, strict=True):
        builder.store(builder.load(total), home, align=4)


@intrinsic
def add_rows(typing: Any, outputs: Any, weights: Any, inputs: Any, bits: Any) -> Any:
    """`outputs += inputs[row] * weights[row]` for each row whose bit is set.

    Numba's own loops would keep the sums in memory, and not in registers.
    """
    if any(array.layout != "C" or array.dtype != types.float32 for array in (outputs, weights, inputs)):
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        *given, chosen = arguments
        kinds = signature.args[:-1]
        arrays = [context.make_array(kind)(context, builder, array) for kind, array in zip(kinds, given, strict=True)]
        first = chosen.type(0)
        for block in BLOCKS:
            size = chosen.type(math.prod(block))
            count = builder.udiv(builder.sub(arrays[0].nitems, first), size)
            with cgutils.for_range(builder, count) as loop:
                _emit_block(builder, block, builder.add(first, builder.mul(loop.index, size)), arrays, chosen)
            first = builder.add(first, builder.mul(count, size))

    return types.void(outputs, weights, inputs, types.int64), generate


@compiled
def add_product(weights: np.ndarray, inputs: np.ndarray, outputs: np.ndarray) -> None:
    """`outputs += inputs[: len(weights)] @ weights`."""
    for start in range(0, len(weights), BITS):
        some, bits = inputs[start : min(start + BITS, len(weights))], 0
        for row in range(len(some)):
            bits |= (some[row] != 0) << row
        add_rows(outputs, weights[start:], some, bits)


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

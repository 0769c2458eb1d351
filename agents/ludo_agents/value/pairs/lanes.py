"""32 integers as one value in a kernel. LLVM makes each operation the processor's widest.

Numba's own vectoriser would keep the sums in memory, and not in registers. A kernel calls these
operations without `builder`, as in `lanes.plus(one, other)`; see `intrinsics`.
"""

from collections.abc import Sequence
from typing import Any

import numba
from llvmlite import ir
from numba.extending import models, register_model

from ludo_agents.value.intrinsics import I16, I32, LIKE_FIRST, operation, pointer, repeated
from ludo_agents.value.pairs.layout import MAX_OUTPUT

LANES = 32


class Lanes(numba.types.Type):  # type: ignore[misc]
    """Numba's type for `LANES` signed integers of so many bits each."""

    def __init__(self, bits: int) -> None:
        self.vector = ir.VectorType(ir.IntType(bits), LANES)
        super().__init__(f"Lanes{bits}")


@register_model(Lanes)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    """Tells Numba to hold such a value as one of LLVM's vectors."""

    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.vector)


SHORTS, INTS = Lanes(16), Lanes(32)


def _load(builder: Any, data: Any, offset: Any, item: Any, count: int) -> Any:
    return builder.load(pointer(builder, data, offset, ir.VectorType(item, count)), align=1)


def _pick(builder: Any, vector: Any, indices: Sequence[int]) -> Any:
    """`vector[indices]`."""
    order = ir.Constant(ir.VectorType(I32, len(indices)), list(indices))
    return builder.shuffle_vector(vector, vector, order)


def _relu(builder: Any, lanes: Any) -> Any:
    zeros = ir.Constant(lanes.type, None)
    return builder.select(builder.icmp_signed(">", lanes, zeros), lanes, zeros)


@operation(SHORTS)
def load_bytes(builder: Any, array: Any, offset: Any) -> Any:
    """`array[offset:][:LANES]` of int8, widened to 16 bits."""
    return builder.sext(_load(builder, array, offset, ir.IntType(8), LANES), SHORTS.vector)


@operation(INTS)
def load_ints(builder: Any, array: Any, offset: Any) -> Any:
    """`array[offset:][:LANES]` of int32."""
    return _load(builder, array, offset, I32, LANES)


@operation(numba.void)
def store(builder: Any, lanes: Any, array: Any, offset: Any) -> None:
    """`array[offset:][:LANES] = lanes`, where both have integers of the same size."""
    builder.store(lanes, pointer(builder, array, offset, lanes.type), align=1)


@operation(LIKE_FIRST)
def plus(builder: Any, one: Any, other: Any) -> Any:
    return builder.add(one, other)


@operation(LIKE_FIRST)
def zeros_like(builder: Any, lanes: Any) -> Any:
    return ir.Constant(lanes.type, None)


@operation(LIKE_FIRST)
def relu(builder: Any, lanes: Any) -> Any:
    return _relu(builder, lanes)


@operation(INTS)
def products(builder: Any, inputs: Any, first: Any, weights: Any, offset: Any) -> Any:
    """For each lane: `inputs[first]` and the next input, each times its weight, added.

    Both arrays are int16, and from `offset` the weights are (LANES, 2). LLVM knows this pattern as
    one instruction of x86.
    """
    two_inputs = builder.load(pointer(builder, inputs, first, I32), align=1)  # as one number
    factors = builder.bitcast(repeated(builder, two_inputs, LANES), ir.VectorType(I16, 2 * LANES))
    wide = ir.VectorType(I32, 2 * LANES)
    terms = builder.mul(
        builder.sext(factors, wide),
        builder.sext(_load(builder, weights, offset, I16, 2 * LANES), wide),
    )
    of_first = _pick(builder, terms, range(0, 2 * LANES, 2))
    of_second = _pick(builder, terms, range(1, 2 * LANES, 2))
    return builder.add(of_first, of_second)


@operation(SHORTS)
def narrowed(builder: Any, sums: Any, shift: Any) -> Any:
    """`(sums >> shift).clip(0, MAX_OUTPUT)`, from 32 bits to 16."""
    shifts = repeated(builder, builder.trunc(shift, I32), LANES)
    lanes = _relu(builder, builder.ashr(sums, shifts))
    most = ir.Constant(INTS.vector, [MAX_OUTPUT] * LANES)
    clipped = builder.select(builder.icmp_signed("<", lanes, most), lanes, most)
    return builder.trunc(clipped, SHORTS.vector)

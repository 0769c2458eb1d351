"""The two inner loops of `sparse`: list the inputs that count, and add up their rows of weights.

They are in LLVM's terms, because Numba's vectoriser keeps sums in memory, not in registers.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils

from ludo_agents.value.intrinsics import I16, I64, operation, pointer, repeated
from ludo_env.support.jit import Array

GROUP = 8  # numbers that are tested at once. Every layer's width is padded to a multiple.
CACHE_LINE = 64  # bytes

_FLOATS = ir.VectorType(ir.FloatType(), GROUP)
_INDICES = ir.VectorType(I16, GROUP)


def aligned(rows: Sequence[Array]) -> Array:
    """Flat arrays of one size as the rows of one, which starts on a cache line."""
    size = len(rows) * rows[0].nbytes
    memory = np.empty(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    out = memory[start : start + size].view(rows[0].dtype).reshape(len(rows), -1)
    return np.stack(rows, out=out)


def _set_bits_first(mask: int) -> list[int]:
    return sorted(range(GROUP), key=lambda bit: not (mask >> bit) & 1)


# (masks, GROUP): the numbers of a mask's set bits, and then the others as filling.
SET_BITS = np.array([_set_bits_first(mask) for mask in range(1 << GROUP)], np.uint16)


def _lister(comparison: str) -> Any:
    """An operation that does this, a `GROUP` at a time and without a branch:

        for index in range(size):
            if work[source + index] <comparison> 0:
                lists[end] = index
                end += 1
        return end

    `set_bits` is `SET_BITS`. Up to `GROUP` items past the new end are overwritten.
    """

    @operation(numba.int64)
    def append(
        builder: Any, work: Any, source: Any, size: Any, lists: Any, end: Any, set_bits: Any
    ) -> Any:
        list_end = cgutils.alloca_once_value(builder, end)
        # The index at which the group begins, in every lane.
        group_start = cgutils.alloca_once_value(builder, repeated(builder, I16(0), GROUP))
        with cgutils.for_range_slice(builder, I64(0), size, I64(GROUP)) as (index, _):
            group = pointer(builder, work, builder.add(source, index), _FLOATS)
            values = builder.load(group, align=4)
            counts = builder.fcmp_ordered(comparison, values, ir.Constant(_FLOATS, None))
            mask = builder.zext(builder.bitcast(counts, ir.IntType(GROUP)), I64)

            bits = pointer(builder, set_bits, builder.mul(mask, I64(GROUP)), _INDICES)
            start = builder.load(group_start)
            builder.store(builder.add(start, repeated(builder, I16(GROUP), GROUP)), group_start)
            indices = builder.add(builder.load(bits, align=2), start)

            end = builder.load(list_end)
            builder.store(indices, pointer(builder, lists, end, _INDICES), align=2)
            builder.store(builder.add(end, builder.ctpop(mask)), list_end)
        return builder.load(list_end)

    return append


list_nonzero = _lister("!=")
list_positive = _lister(">")


class Offsets(NamedTuple):
    """Where an `adder` reads and writes, in its four flat arrays."""

    initial: int  # in `initial`: what the sums start from
    rows: int  # in `weights`: a matrix (inputs, lanes)
    list_start: int  # in `lists`
    list_end: int
    inputs: int  # in `work`
    outputs: int  # in `work`


def adder(lanes: int, fused: bool) -> Any:
    """An operation that does this for so many sums, which stay in registers. `at` is `Offsets`.

        sums = initial[at.initial :][:lanes]
        for index in lists[at.list_start : at.list_end]:
            sums = sums + work[at.inputs + index] * weights[at.rows + index * lanes :][:lanes]
        work[at.outputs :][:lanes] = sums

    `fused` lets the processor multiply and add in one step, which rounds differently.
    """
    flags = ("contract",) if fused else ()
    width = min(lanes, 2 * GROUP)  # one register of AVX-512, or two of AVX2

    def vectors_at(builder: Any, data: Any, offset: Any) -> list[Any]:
        """Pointers to `lanes` floats, in pieces: LLVM rounds one vector up to a power of two."""
        kind = ir.VectorType(ir.FloatType(), width)
        offsets = (builder.add(offset, I64(lane)) for lane in range(0, lanes, width))
        return [pointer(builder, data, piece, kind) for piece in offsets]

    @operation(numba.void)
    def add(builder: Any, initial: Any, weights: Any, work: Any, lists: Any, offsets: Any) -> None:
        at = Offsets(*cgutils.unpack_tuple(builder, offsets))
        rows = builder.gep(weights, [at.rows])
        inputs = builder.gep(work, [at.inputs])
        sums = [
            cgutils.alloca_once_value(builder, builder.load(vector, align=4))
            for vector in vectors_at(builder, initial, at.initial)
        ]
        with cgutils.for_range_slice(builder, at.list_start, at.list_end, I64(1)) as (item, _):
            index = builder.zext(builder.load(builder.gep(lists, [item])), I64)
            factor = repeated(builder, builder.load(builder.gep(inputs, [index])), width)
            row = vectors_at(builder, rows, builder.mul(index, I64(lanes)))
            for total, vector in zip(sums, row, strict=True):
                term = builder.fmul(factor, builder.load(vector, align=4), flags=flags)
                builder.store(builder.fadd(builder.load(total), term, flags=flags), total)
        for total, vector in zip(sums, vectors_at(builder, work, at.outputs), strict=True):
            builder.store(builder.load(total), vector, align=4)

    return add

"""The network's compiled path, which skips the inputs of each layer that are zero.

Most features are zero, and so are most outputs of a ReLU. Adding only the other rows of a weight
matrix beats a dense product, and a position's value does not depend on the batch that it is in.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from ludo_agents import features
from ludo_agents.network import Layer
from ludo_env import core
from ludo_env.jit import Array, kernel, shared, shared_large

LANES = 64  # outputs summed at once: eight AVX2 registers. Layers are padded to a multiple.
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_ZEROS = ir.Constant(_VECTOR, None)


def _data(context: Any, builder: Any, signature: Any, args: Any, index: int) -> Any:
    return context.make_array(signature.args[index])(context, builder, args[index]).data


def _lanes(builder: Any, data: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(data, [offset]), _VECTOR.as_pointer())


@intrinsic  # type: ignore[untyped-decorator]
def _nonzero(typing: Any, values: Any, start: Any) -> Any:
    """A bit for each of LANES values from `start` that is not zero."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        at = _lanes(builder, _data(context, builder, signature, args, 0), args[1])
        flags = builder.fcmp_ordered("!=", builder.load(at, align=4), _ZEROS)
        return builder.bitcast(flags, ir.IntType(LANES))

    return numba.int64(values, numba.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def _add_rows(
    typing: Any, weights: Any, used: Any, work: Any, sizes: Any, floor: Any
) -> Any:  # Numba's own vectoriser would keep the sums in memory, at a third of the speed.
    """LANES outputs: the bias, plus the `used` inputs times their rows, and at least `floor`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        weights, used, work = (
            _data(context, builder, signature, args, index) for index in range(3)
        )
        bias, count, source, target = cgutils.unpack_tuple(builder, args[3])

        def spread(value: Any) -> Any:
            first = builder.insert_element(_ZEROS, value, ir.IntType(32)(0))
            everywhere = ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)
            return builder.shuffle_vector(first, first, everywhere)

        total = cgutils.alloca_once_value(
            builder, builder.load(_lanes(builder, weights, bias), align=4)
        )
        rows = builder.add(bias, bias.type(LANES))
        with cgutils.for_range(builder, count) as loop:
            index = builder.load(builder.gep(used, [loop.index]))
            value = builder.load(builder.gep(work, [builder.add(source, index)]))
            row = _lanes(builder, weights, builder.add(rows, builder.mul(index, index.type(LANES))))
            term = builder.fmul(spread(value), builder.load(row, align=4))
            builder.store(builder.fadd(builder.load(total), term), total)
        result, least = builder.load(total), spread(args[4])
        result = builder.select(builder.fcmp_ordered(">", least, result), least, result)
        builder.store(result, _lanes(builder, work, target), align=4)
        return context.get_dummy_value()

    return numba.void(weights, used, work, sizes, numba.float32), generate


@shared
def _layer(
    weights: Array, shape: Array, used: Array, work: Array, source: int, target: int, floor: float
) -> None:
    start, inputs, outputs = shape[0], shape[1], shape[2]
    count = 0
    for first in range(0, inputs, LANES):
        flags = _nonzero(work, source + first)
        while flags:
            used[np.uint64(count)] = first + trailing_zeros(flags)
            count += 1
            flags &= flags - 1
    for first in range(0, outputs, LANES):
        sizes = (start + first * (inputs + 1), count, source, target + first)
        _add_rows(weights, used, work, sizes, floor)


@shared_large
def _layers(
    weights: Array, shapes: Array, used: Array, work: Array, source: int, target: int, floor: float
) -> None:
    """Layers with ReLUs between them. The start of `work` is scratch space for two outputs."""
    for index in range(len(shapes)):
        last = index == len(shapes) - 1
        into = target if last else (index & 1) * len(used)
        _layer(weights, shapes[index], used, work, source, into, floor if last else 0.0)
        source = into


@kernel
def _forward(
    states: Array,
    weights: Array,
    seat: Array,
    table: Array,
    rows: Array,
    used: Array,
    work: Array,
    out: Array,
) -> None:
    width = seat[-1, 2]
    inputs, summaries, logits = 2 * len(used), 3 * len(used), 4 * len(used)
    for row in range(len(states)):
        state = states[row]
        features.describe(state, rows)
        for order in range(4):
            summary = summaries + width * order
            if core.is_seated(state, (state[core.TURN] + order) & 3):
                source, target = rows[features.SIZE * order :], work[inputs:]
                for item in range(features.SIZE):
                    target[item] = source[item]
                _layers(weights, seat, used, work, inputs, summary, 0.0)
            else:
                work[summary : summary + width] = 0
        _layers(weights, table, used, work, summaries, logits, -np.inf)
        for order in range(4):
            out[row, order] = work[logits + order]


def _aligned(size: int) -> Array:
    """Zeros that start on a cache line."""
    memory = np.zeros(size + 16, np.float32)
    skip = -memory.ctypes.data % 64 // 4
    return memory[skip : skip + size]


def _padded(size: int) -> int:
    return -(-size // LANES) * LANES


class SparseNetwork:
    """The layers packed for `_forward`: for each LANES outputs, the bias and then every row."""

    def __init__(self, seat: list[Layer], table: list[Layer]) -> None:
        # The table's first layer reads four summaries, each of which is padded.
        weight, bias = table[0]
        by_seat = weight.reshape(4, -1, bias.size)
        gap = _padded(by_seat.shape[1]) - by_seat.shape[1]
        first = np.pad(by_seat, ((0, 0), (0, gap), (0, 0))).reshape(-1, bias.size), bias

        blocks, shapes, start = [], [], 0
        for weight, bias in [*seat, first, *table[1:]]:
            inputs, outputs = _padded(len(weight)), _padded(bias.size)
            block = np.zeros((inputs + 1, outputs), np.float32)
            block[0, : bias.size], block[1 : len(weight) + 1, : bias.size] = bias, weight
            blocks.append(block.reshape(inputs + 1, -1, LANES).transpose(1, 0, 2).ravel())
            shapes.append((start, inputs, outputs))
            start += block.size
        self.weights = np.concatenate(blocks, out=_aligned(start))
        self.seat, self.table = np.array(shapes[: len(seat)]), np.array(shapes[len(seat) :])
        self.widest = max(max(shape[1:]) for shape in shapes)

    def __call__(self, states: Array) -> Array:
        out = np.empty((len(states), 4), np.float32)
        rows, used = np.empty(4 * features.SIZE), np.empty(self.widest, np.int64)
        work = _aligned(5 * self.widest)
        _forward.compiled(states, self.weights, self.seat, self.table, rows, used, work, out)
        return out

"""The network's compiled path, which skips the inputs of each layer that are zero.

Most features are zero, and so are most outputs of a ReLU. Adding only the other rows of a weight
matrix beats a dense product, and a position's value does not depend on the batch that it is in.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from ludo_agents.value import features
from ludo_env.engine import core
from ludo_env.support.jit import Array, kernel, shared_large

LANES = 64  # outputs summed at once: eight AVX2 registers. Layers are padded to a multiple.
TILE = 32  # positions that pass a layer together, while its weights are in the nearest cache


@intrinsic  # type: ignore[untyped-decorator]
def _add_rows(typing: Any, weights: Any, work: Any, places: Any, floor: Any) -> Any:
    """LANES outputs: the bias, plus each input that is not zero times its row; at least `floor`.

    Written in LLVM's terms, because Numba's vectoriser keeps the sums in memory, not registers.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        weights, work = (
            context.make_array(signature.args[index])(context, builder, args[index]).data
            for index in range(2)
        )
        bias, inputs, source, target = cgutils.unpack_tuple(builder, args[2])
        number, zeros = ir.IntType(64), ir.Constant(ir.VectorType(ir.FloatType(), LANES), None)

        def lanes(data: Any, offset: Any) -> Any:
            return builder.bitcast(builder.gep(data, [offset]), zeros.type.as_pointer())

        def spread(value: Any) -> Any:
            first = builder.insert_element(zeros, value, ir.IntType(32)(0))
            everywhere = ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)
            return builder.shuffle_vector(first, first, everywhere)

        total = cgutils.alloca_once_value(builder, builder.load(lanes(weights, bias), align=4))
        rows = builder.gep(weights, [builder.add(bias, number(LANES))])
        values = builder.gep(work, [source])
        with cgutils.for_range_slice(builder, number(0), inputs, number(LANES)) as (first, _):
            nonzero = builder.fcmp_ordered("!=", builder.load(lanes(values, first), align=4), zeros)
            waiting = cgutils.alloca_once_value(builder, builder.bitcast(nonzero, number))
            with cgutils.for_range(builder, builder.ctpop(builder.load(waiting))):
                bits = builder.load(waiting)
                builder.store(builder.and_(bits, builder.sub(bits, number(1))), waiting)
                index = builder.add(first, builder.cttz(bits, ir.IntType(1)(1)))
                row = builder.load(lanes(rows, builder.mul(index, number(LANES))), align=4)
                term = builder.fmul(spread(builder.load(builder.gep(values, [index]))), row)
                builder.store(builder.fadd(builder.load(total), term), total)
        result, least = builder.load(total), spread(args[3])
        result = builder.select(builder.fcmp_ordered(">", least, result), least, result)
        builder.store(result, lanes(work, target), align=4)
        return context.get_dummy_value()

    return numba.void(weights, work, places, numba.float32), generate


@shared_large
def _layers(
    weights: Array, shapes: Array, rows: Array, work: Array, source: int, floor: float
) -> int:
    """Pass rows in one half of `work` through layers. Returns the half with the result."""
    for layer in range(len(shapes)):
        start, inputs, outputs = shapes[layer, 0], shapes[layer, 1], shapes[layer, 2]
        target = len(work) // 2 - source
        least = floor if layer == len(shapes) - 1 else 0.0
        for first in range(0, outputs, LANES):
            bias = start + first * (inputs + 1)
            for row in rows:
                places = (bias, inputs, source + row * inputs, target + row * outputs + first)
                _add_rows(weights, work, places, least)
        source = target
    return source


@shared_large
def forward(
    tile: Array,
    weights: Array,
    seat: Array,
    common: Array,
    described: Array,
    rows: Array,
    work: Array,
) -> int:
    """Judge a few states. Returns where in `work` their logits begin, LANES apart."""
    stride, width = seat[0, 1], seat[-1, 2]
    seated, empty = 0, len(rows)  # seats in use fill `rows` from the front, others from the back
    for index in range(len(tile)):
        features.describe(tile[index], described, stride)
        inputs = work[4 * stride * index :]
        for item in range(4 * stride):
            inputs[item] = described[item]
        for order in range(4):
            if core.is_seated(tile[index], (tile[index, core.TURN] + order) & 3):
                rows[seated] = 4 * index + order
                seated += 1
            else:
                empty -= 1
                rows[empty] = 4 * index + order
    summaries = _layers(weights, seat, rows[:seated], work, 0, 0.0)
    for row in rows[empty:]:
        work[summaries + row * width : summaries + (row + 1) * width] = 0
    for index in range(len(tile)):
        rows[index] = index
    return _layers(weights, common, rows[: len(tile)], work, summaries, -np.inf)


@kernel
def _forward_all(
    states: Array,
    out: Array,
    weights: Array,
    seat: Array,
    common: Array,
    described: Array,
    rows: Array,
    work: Array,
) -> None:
    for first in range(0, len(states), TILE):
        tile = states[first : first + TILE]
        logits = forward(tile, weights, seat, common, described, rows, work)
        for index in range(len(tile)):
            for order in range(4):
                out[first + index, order] = work[logits + index * LANES + order]


def _aligned(size: int) -> Array:
    """Zeros that start on a cache line."""
    memory = np.zeros(size + 16, np.float32)
    skip = -memory.ctypes.data % 64 // 4
    return memory[skip : skip + size]


def _padded(size: int) -> int:
    return -(-size // LANES) * LANES


class SparseNetwork:
    """The layers packed for `forward`: for each LANES outputs, the bias and then every row."""

    def __init__(self, seat: list[tuple[Array, Array]], common: list[tuple[Array, Array]]) -> None:
        # The first common layer reads four summaries, each of which is padded.
        weight, bias = common[0]
        by_seat = weight.reshape(4, -1, bias.size)
        gap = _padded(by_seat.shape[1]) - by_seat.shape[1]
        first = np.pad(by_seat, ((0, 0), (0, gap), (0, 0))).reshape(-1, bias.size), bias

        blocks, shapes, start = [], [], 0
        for weight, bias in [*seat, first, *common[1:]]:
            inputs, outputs = _padded(len(weight)), _padded(bias.size)
            block = np.zeros((inputs + 1, outputs), np.float32)
            block[0, : bias.size], block[1 : len(weight) + 1, : bias.size] = bias, weight
            blocks.append(block.reshape(inputs + 1, -1, LANES).transpose(1, 0, 2).ravel())
            shapes.append((start, inputs, outputs))
            start += block.size
        self.weights = np.concatenate(blocks, out=_aligned(start))
        self.seat, self.common = np.array(shapes[: len(seat)]), np.array(shapes[len(seat) :])
        self.stride = shapes[0][1]
        self.widest = max(max(shape[1:]) for shape in shapes)

    def tools(self, tile: int) -> tuple[Array, ...]:
        """The last arguments of `forward`, with scratch space for one caller."""
        size = 8 * tile * self.widest
        work = _aligned(size) if tile == TILE else np.empty(size, np.float32)
        described = np.empty(4 * self.stride)
        return self.weights, self.seat, self.common, described, np.empty(4 * tile, np.int64), work

    def __call__(self, states: Array) -> Array:
        out = np.empty((len(states), 4), np.float32)
        _forward_all.compiled(states, out, *self.tools(min(len(states), TILE)))
        return out

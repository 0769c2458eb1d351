"""The network's compiled path, which skips the inputs of each layer that are zero.

Most features are zero, and so are most outputs of a ReLU. Adding only the other rows of a weight
matrix beats a dense product, and a position's value does not depend on the batch that it is in.

Training can do without that last promise. Its `rough` path takes each position's first layer
from its sibling's, adding only what the move changed. Values then differ by under 0.0001.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ludo_agents.value.features.seats import describe
from ludo_agents.value.parts import part_of
from ludo_agents.value.vectors import GROUP, PLACES, adder, aligned, list_nonzero, list_positive
from ludo_env.engine import core
from ludo_env.engine.core import State
from ludo_env.engine.rows import copy_rolled
from ludo_env.support.jit import Array, R, fixed_kernel, jitable

TILE = 32  # positions that pass a layer together, while its weights are in the nearest cache
BLOCKS = (96, 64, 32, GROUP)  # outputs that are summed at once; 96 fill AVX2's registers
START, INPUTS, OUTPUTS, BLOCK = range(4)  # a layer's shape
ROW, BASE, END = range(3)  # a pass's plan: a row, the row that it starts from, and its list's end
FROM_BIAS = -1
Layers: TypeAlias = list[tuple[Array, Array]]


class Packed(NamedTuple):
    """A network, as kernels read it."""

    weights: Array  # a row for each part
    routes: Array  # by which `part_of` picks one
    shapes: Array  # a row for each layer
    seat_layers: int
    version: int  # of the features
    best_response: bool


class Scratch(NamedTuple):
    """The room that one thread needs to judge a tile of positions."""

    tile: Array
    described: Array  # the features of this position, and of the last
    plan: Array
    lists: Array  # for each row, which of its inputs are not zero
    work: Array  # a layer's inputs in one half, and its outputs in the other


_add_96, _add_64, _add_32, _add_8 = (adder(lanes, fused=False) for lanes in BLOCKS)
_fuse_96, _fuse_64 = (adder(lanes, fused=True) for lanes in BLOCKS[:2])


@jitable
def _layer(
    weights: Array, shape: Array, rows: int, room: Scratch, source: int, is_first: bool, rough: bool
) -> int:
    """Pass rows from one half of `work` to the other, which it returns. The next applies ReLU."""
    plan, lists, work = room.plan[:rows], room.lists, room.work
    inputs, outputs, block = shape[INPUTS], shape[OUTPUTS], shape[BLOCK]
    target, end = len(work) // 2 - source, 0
    for index in range(len(plan)):
        span = source + plan[index, ROW] * inputs, inputs, end
        end = (
            list_nonzero(work, lists, PLACES, span)
            if is_first
            else list_positive(work, lists, PLACES, span)
        )
        plan[index, END] = end
    for first in range(0, outputs, block):
        bias, begin = shape[START] + first * (inputs + 1), 0
        for index in range(len(plan)):
            row, start, at = plan[index, ROW], weights, bias
            if is_first and plan[index, BASE] != FROM_BIAS:
                start, at = work, target + plan[index, BASE] * outputs + first
            end, result = plan[index, END], target + row * outputs + first
            where = at, bias + block, begin, end, source + row * inputs, result
            if block == 96 and rough:
                _fuse_96(start, weights, work, lists, where)
            elif block == 96:
                _add_96(start, weights, work, lists, where)
            elif block == 64 and rough:
                _fuse_64(start, weights, work, lists, where)
            elif block == 64:
                _add_64(start, weights, work, lists, where)
            elif block == 32:
                _add_32(start, weights, work, lists, where)
            else:
                _add_8(start, weights, work, lists, where)
            begin = end
    return target


@jitable
def _load(count: int, stride: int, version: int, rough: bool, room: Scratch) -> int:
    """Write each seat's features, or how they differ from the last position's. Returns the rows."""
    tile, described, plan, _, work = room
    rows = 0
    for index in range(count):
        state, before = tile[index], tile[max(index - 1, 0)]
        now, last = described[index & 1], described[1 - (index & 1)]
        describe(state, now, stride, version)
        is_sibling = (
            state[core.GAME] == before[core.GAME] and state[core.SEATED] == before[core.SEATED]
        )
        for order in range(4):
            if not core.is_seated(state, (state[core.TURN] + order) & 3):
                continue
            plan[rows, ROW], plan[rows, BASE] = 4 * index + order, FROM_BIAS
            inputs, own = work[(4 * index + order) * stride :], now[order * stride :]
            if rough and index and is_sibling:
                was = (state[core.TURN] + order - before[core.TURN]) & 3
                plan[rows, BASE], old = 4 * (index - 1) + was, last[was * stride :]
                for item in range(stride):
                    inputs[item] = own[item] - old[item]
            else:
                for item in range(stride):
                    inputs[item] = own[item]
            rows += 1
    return rows


@jitable
def forward(count: int, rough: bool, network: Packed, room: Scratch) -> int:
    """Judge some states of the tile, all of one part. Their logits lie in `work`, GROUP apart.

    Returns where those begin.
    """
    tile, shapes = room.tile, network.shapes
    weights = network.weights[part_of(tile[0], network.routes)]
    rows, at = _load(count, shapes[0, INPUTS], network.version, rough, room), 0
    for layer in range(len(shapes)):
        if layer == network.seat_layers:  # from here on, a row is a position's four summaries
            rows, width = count, shapes[layer - 1, OUTPUTS]
            for index in range(count):
                room.plan[index, ROW] = index
                for order in range(4):
                    if not core.is_seated(tile[index], (tile[index, core.TURN] + order) & 3):
                        summary = room.work[at + (4 * index + order) * width :]
                        for item in range(width):
                            summary[item] = 0
        at = _layer(weights, shapes[layer], rows, room, at, layer == 0, rough)
    return at


@jitable
def _is_same(one: State, other: State) -> bool:
    differences = 0
    for item in range(core.BLOCKED):  # the rest is derived
        differences |= one[item] ^ other[item]
    return differences == 0


@fixed_kernel
def _forward_all(states: Array, out: Array, rough: bool, network: Packed, room: Scratch) -> None:
    first, routes, tile = 0, network.routes, room.tile
    while first < len(states):
        # Faces without a move lead to one position, which is judged once.
        end, count, part = first, 0, part_of(states[first], routes)
        while end < len(states) and count < TILE and part_of(states[end], routes) == part:
            if not count or not _is_same(states[end], tile[count - 1]):
                copy_rolled(states[end], tile[count])
                count += 1
            out[end, 0], end = count - 1, end + 1
        logits = forward(count, rough, network, room)
        for index in range(first, end):
            own = logits + int(out[index, 0]) * GROUP
            for order in range(4):
                out[index, order] = room.work[own + order]
        first = end


def _padded(size: int) -> int:
    return GROUP if size <= GROUP else -(-size // 32) * 32


def _packed(seat: Layers, common: Layers) -> tuple[Array, Array]:
    """One part: for each block of outputs, the bias and then every row. And its layers' shapes."""
    # The first common layer reads four summaries, each of which is padded.
    weight, bias = common[0]
    by_seat = weight.reshape(4, -1, bias.size)
    gap = _padded(by_seat.shape[1]) - by_seat.shape[1]
    first = np.pad(by_seat, ((0, 0), (0, gap), (0, 0))).reshape(-1, bias.size), bias

    layers, shapes, start = [], [], 0
    for weight, bias in [*seat, first, *common[1:]]:
        inputs, outputs = _padded(len(weight)), _padded(bias.size)
        block = next(lanes for lanes in BLOCKS if outputs % lanes == 0)
        layer = np.zeros((inputs + 1, outputs), np.float32)
        layer[0, : bias.size], layer[1 : len(weight) + 1, : bias.size] = bias, weight
        layers.append(layer.reshape(inputs + 1, -1, block).transpose(1, 0, 2).ravel())
        shapes.append((start, inputs, outputs, block))
        start += layer.size
    layers.append(np.zeros(-start % 16, np.float32))  # the next part starts on a cache line too
    return np.concatenate(layers), np.array(shapes, np.int64)


class SparseNetwork:
    """The parts of a network, packed for `forward`."""

    def __init__(
        self,
        parts: Sequence[tuple[Layers, Layers]],
        routes: Array,
        version: int,
        best_response: bool,
    ) -> None:
        weights, shapes = zip(*(_packed(*part) for part in parts), strict=True)
        stacked, seat_layers = aligned(weights), len(parts[0][0])
        self.packed = Packed(stacked, routes, shapes[0], seat_layers, version, best_response)
        self._spare: list[Scratch] = []

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_spare": []}

    def run(self, work: Callable[..., R], *arguments: Any) -> R:
        """Call a kernel whose last two arguments are a `Packed` and a `Scratch`."""
        try:
            room = self._spare.pop()  # each thread takes its own
        except IndexError:
            shapes = self.packed.shapes
            size = 4 * TILE * int(shapes[:, [INPUTS, OUTPUTS]].max())
            room = Scratch(
                np.empty((TILE, core.ROLLED_SIZE), np.int64),
                np.empty((2, 4 * shapes[0, INPUTS])),
                np.empty((4 * TILE, 3), np.int64),
                np.empty(size + GROUP, np.uint16),
                aligned([np.zeros(2 * size, np.float32)])[0],
            )
        result = work(*arguments, self.packed, room)
        self._spare.append(room)
        return result

    def __call__(self, states: Array, rough: bool) -> Array:
        out = np.empty((len(states), 4), np.float32)
        self.run(_forward_all.compiled, states, out, rough)
        return out

"""The network's compiled path, which skips the inputs of each layer that are zero.

Most features are zero, and so are most outputs of a ReLU. Adding only the other rows of a weight
matrix beats a dense product, and a position's value does not depend on the batch that it is in.

Training can do without that last promise. Its `rough` path takes each position's first layer
from that of the one before, adding only what differs. Values then differ by under 0.0001.

A *tile* is a few positions that pass each layer together. What passes a layer is a *row*: in the
seat layers, row `4 * position + order` is the seat at that place in the order of play; in the
common layers, a row is a position. A *strip* is as many of a layer's outputs as are summed at once.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ludo_agents.value.features.seats import describe
from ludo_agents.value.parts import part_of
from ludo_agents.value.vectors import (
    CACHE_LINE,
    GROUP,
    SET_BITS,
    Offsets,
    adder,
    aligned,
    list_nonzero,
    list_positive,
)
from ludo_env.engine import core
from ludo_env.engine.core import State
from ludo_env.engine.rows import copy_rolled
from ludo_env.support.jit import Array, R, fixed_kernel, jitable

TILE = 32  # positions, for all of which a layer's weights stay in the nearest cache
STRIPS = (96, 64, 32, GROUP)  # the widths that a strip may have; 96 fill AVX2's registers
# A layer's shape: where it starts in its part's weights, and three widths, which are padded.
START, INPUTS, OUTPUTS, STRIP = range(4)
# The plan for a row: its number, the row whose sums it starts from, and where its list ends.
ROW, BASE, LIST_END = range(3)
FROM_BIAS = -1  # as a base
Layers: TypeAlias = list[tuple[Array, Array]]  # each a weight (inputs, outputs), and a bias


class Packed(NamedTuple):
    """A network, as kernels read it."""

    weights: Array  # (parts, numbers): by layer and strip, the bias and then each input's weights
    routes: Array  # (parts, 2): by which `part_of` picks one
    shapes: Array  # (layers, 4)
    seat_layers: int  # how many come before the common ones
    version: int  # of the features
    best_response: bool


class Scratch(NamedTuple):
    """The room that one thread needs to judge a tile."""

    tile: Array  # (TILE, ROLLED_SIZE): the positions
    repeats: Array  # (TILE,): how many states in a row of the batch are each position
    features: Array  # (2, 4 * inputs): of a position and of the one before, in turns
    plan: Array  # (4 * TILE, 3): for the rows in use, which leaves out empty seats
    lists: Array  # flat: for one planned row after another, which of its inputs count
    work: Array  # flat: (rows, inputs) of a layer in one half, and (rows, outputs) in the other


_add_96 = adder(96, fused=False)
_add_64 = adder(64, fused=False)
_add_32 = adder(32, fused=False)
_add_group = adder(GROUP, fused=False)
_fuse_96 = adder(96, fused=True)
_fuse_64 = adder(64, fused=True)


@jitable
def _add_rows(
    strip: int, rough: bool, initial: Array, weights: Array, work: Array, lists: Array, at: Offsets
) -> None:
    if strip == 96 and rough:
        _fuse_96(initial, weights, work, lists, at)
    elif strip == 96:
        _add_96(initial, weights, work, lists, at)
    elif strip == 64 and rough:
        _fuse_64(initial, weights, work, lists, at)
    elif strip == 64:
        _add_64(initial, weights, work, lists, at)
    elif strip == 32:
        _add_32(initial, weights, work, lists, at)
    else:
        _add_group(initial, weights, work, lists, at)


@jitable
def _list_inputs(rows: int, source: int, inputs: int, is_first: bool, room: Scratch) -> None:
    """Past the first layer only positive inputs are listed, which is all that a ReLU does."""
    end = 0
    for index in range(rows):
        start = source + room.plan[index, ROW] * inputs
        if is_first:
            end = list_nonzero(room.work, start, inputs, room.lists, end, SET_BITS)
        else:
            end = list_positive(room.work, start, inputs, room.lists, end, SET_BITS)
        room.plan[index, LIST_END] = end


@jitable
def _layer(
    weights: Array, shape: Array, rows: int, room: Scratch, source: int, is_first: bool, rough: bool
) -> int:
    """Pass the planned rows from the half of `work` that starts at `source` to the other.

    Returns where that starts. The outputs have had no ReLU yet.
    """
    plan = room.plan
    inputs = shape[INPUTS]
    outputs = shape[OUTPUTS]
    strip = shape[STRIP]
    target = len(room.work) // 2 - source
    _list_inputs(rows, source, inputs, is_first, room)
    for column in range(0, outputs, strip):
        bias_at = shape[START] + column * (inputs + 1)
        list_start = 0
        for index in range(rows):
            if is_first and plan[index, BASE] != FROM_BIAS:
                initial = room.work
                initial_at = target + plan[index, BASE] * outputs + column
            else:
                initial = weights
                initial_at = bias_at
            list_end = plan[index, LIST_END]
            inputs_at = source + plan[index, ROW] * inputs
            outputs_at = target + plan[index, ROW] * outputs + column
            at = Offsets(initial_at, bias_at + strip, list_start, list_end, inputs_at, outputs_at)
            _add_rows(strip, rough, initial, weights, room.work, room.lists, at)
            list_start = list_end
    return target


@jitable
def _plan_seats(count: int, width: int, version: int, rough: bool, room: Scratch) -> int:
    """Plan a row for each seat in use, with its features at the start of `work`. Returns how many.

    Where a row has a base, its inputs are how the features differ from that row's.
    """
    rows = 0
    for position in range(count):
        state = room.tile[position]
        previous = room.tile[max(position - 1, 0)]
        features = room.features[position & 1]
        previous_features = room.features[1 - (position & 1)]
        describe(state, features, width, version)
        is_same_game = (
            state[core.GAME] == previous[core.GAME] and state[core.SEATED] == previous[core.SEATED]
        )
        for order in range(4):
            seat = (state[core.TURN] + order) & 3
            if not core.is_seated(state, seat):
                continue
            row = 4 * position + order
            inputs = room.work[row * width :]
            new = features[order * width :]
            room.plan[rows, ROW] = row
            if rough and position > 0 and is_same_game:
                previous_order = (seat - previous[core.TURN]) & 3
                room.plan[rows, BASE] = 4 * (position - 1) + previous_order
                old = previous_features[previous_order * width :]
                for item in range(width):
                    inputs[item] = new[item] - old[item]
            else:
                room.plan[rows, BASE] = FROM_BIAS
                for item in range(width):
                    inputs[item] = new[item]
            rows += 1
    return rows


@jitable
def _plan_positions(count: int, source: int, width: int, room: Scratch) -> None:
    """Plan a row for each position: its four seats' outputs, with zeros for an empty seat."""
    for position in range(count):
        state = room.tile[position]
        room.plan[position, ROW] = position
        for order in range(4):
            if not core.is_seated(state, (state[core.TURN] + order) & 3):
                outputs = room.work[source + (4 * position + order) * width :]
                for item in range(width):
                    outputs[item] = 0


@jitable
def forward(count: int, rough: bool, network: Packed, room: Scratch) -> int:
    """Judge the tile's first `count` positions, which are all of one part.

    Returns where their logits start in `work`: (count, GROUP), with four in the order of play.
    """
    shapes = network.shapes
    weights = network.weights[part_of(room.tile[0], network.routes)]
    rows = _plan_seats(count, shapes[0, INPUTS], network.version, rough, room)
    source = 0
    for layer in range(len(shapes)):
        if layer == network.seat_layers:
            _plan_positions(count, source, shapes[layer - 1, OUTPUTS], room)
            rows = count
        source = _layer(weights, shapes[layer], rows, room, source, layer == 0, rough)
    return source


@jitable
def _is_same(one: State, other: State) -> bool:
    differences = 0
    for item in range(core.BLOCKED):  # the rest is derived
        differences |= one[item] ^ other[item]
    return differences == 0


@jitable
def _fill_tile(states: Array, routes: Array, room: Scratch) -> int:
    """Take states from the start, while they are of one part. Returns how many positions.

    Faces without a move all lead to one position, which is taken once.
    """
    part = part_of(states[0], routes)
    count = 0
    for index in range(len(states)):
        state = states[index]
        if count == TILE or part_of(state, routes) != part:
            break
        if count > 0 and _is_same(state, room.tile[count - 1]):
            room.repeats[count - 1] += 1
        else:
            copy_rolled(state, room.tile[count])
            room.repeats[count] = 1
            count += 1
    return count


@fixed_kernel
def _forward_all(states: Array, out: Array, rough: bool, network: Packed, room: Scratch) -> None:
    done = 0
    while done < len(states):
        count = _fill_tile(states[done:], network.routes, room)
        logits_at = forward(count, rough, network, room)
        for position in range(count):
            logits = room.work[logits_at + position * GROUP :]
            for _ in range(room.repeats[position]):
                for order in range(4):
                    out[done, order] = logits[order]
                done += 1


def _padded(width: int) -> int:
    """A width that is a whole number of strips."""
    return GROUP if width <= GROUP else width + -width % 32


def _for_padded_seats(weight: Array) -> Array:
    """The first common layer's weight, for inputs in which each seat's quarter is padded."""
    by_seat = weight.reshape(4, -1, weight.shape[1])
    gap = _padded(by_seat.shape[1]) - by_seat.shape[1]
    return np.pad(by_seat, ((0, 0), (0, gap), (0, 0))).reshape(-1, weight.shape[1])


def _packed(seat: Layers, common: Layers) -> tuple[Array, Array]:
    """One part's row of `Packed.weights`, and `Packed.shapes`."""
    (weight, bias), *rest = common
    layers = [*seat, (_for_padded_seats(weight), bias), *rest]
    pieces = []
    shapes = []
    start = 0
    for weight, bias in layers:
        inputs = _padded(len(weight))
        outputs = _padded(bias.size)
        strip = next(width for width in STRIPS if outputs % width == 0)
        matrix = np.zeros((1 + inputs, outputs), np.float32)
        matrix[0, : bias.size] = bias
        matrix[1 : 1 + len(weight), : bias.size] = weight
        by_strip = matrix.reshape(1 + inputs, -1, strip).transpose(1, 0, 2)
        pieces.append(by_strip.ravel())
        shapes.append((start, inputs, outputs, strip))
        start += matrix.size
    # So that the next part starts on a cache line too.
    floats_in_a_line = CACHE_LINE // np.float32().itemsize
    pieces.append(np.zeros(-start % floats_in_a_line, np.float32))
    return np.concatenate(pieces), np.array(shapes, np.int64)


def _scratch(shapes: Array) -> Scratch:
    widest = int(shapes[:, [INPUTS, OUTPUTS]].max())
    half = 4 * TILE * widest
    return Scratch(
        tile=np.empty((TILE, core.ROLLED_SIZE), np.int64),
        repeats=np.empty(TILE, np.int64),
        features=np.empty((2, 4 * shapes[0, INPUTS])),
        plan=np.empty((4 * TILE, 3), np.int64),
        lists=np.empty(half + GROUP, np.uint16),  # listing writes past the end of a list
        work=aligned([np.zeros(2 * half, np.float32)])[0],
    )


class SparseNetwork:
    """The parts of a network, packed for `forward`."""

    def __init__(
        self,
        parts: Sequence[tuple[Layers, Layers]],
        routes: Array,
        version: int,
        best_response: bool,
    ) -> None:
        """Each part is its seat layers and its common layers."""
        weights, shapes = zip(*(_packed(seat, common) for seat, common in parts), strict=True)
        seat_layers = len(parts[0][0])
        self.packed = Packed(
            aligned(weights), routes, shapes[0], seat_layers, version, best_response
        )
        self._spare: list[Scratch] = []  # that no thread is using

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_spare": []}

    def run(self, function: Callable[..., R], *arguments: Any) -> R:
        """Call a kernel whose last two arguments are a `Packed` and a `Scratch`."""
        try:
            room = self._spare.pop()  # in one step, since another thread may want the last one
        except IndexError:
            room = _scratch(self.packed.shapes)
        result = function(*arguments, self.packed, room)
        self._spare.append(room)
        return result

    def __call__(self, states: Array, rough: bool) -> Array:
        """(states, 4): the logits, in the order of play."""
        out = np.empty((len(states), 4), np.float32)
        self.run(_forward_all.compiled, states, out, rough)
        return out

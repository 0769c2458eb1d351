"""The compiled path of the network of pairs.

A *strip* is `LANES` columns of the table, or outputs of a layer, which are summed at once. Every
width is padded to whole strips.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ludo_agents.value.evaluator import write_chances
from ludo_agents.value.network import Layer
from ludo_agents.value.pairs import lanes
from ludo_agents.value.pairs.lanes import LANES
from ludo_agents.value.pairs.layout import (
    PLACES,
    ROWS,
    RULES,
    SHIFT,
    SUM_ONE,
    pair_row,
    rules_read,
    stance_row,
)
from ludo_agents.value.parts import part_of
from ludo_agents.value.vectors import GROUP, aligned
from ludo_env.engine import core
from ludo_env.engine.core import State
from ludo_env.engine.dice import first_of
from ludo_env.support.jit import Array, R, fixed_kernel, jitable, jitable_large

TILE = 4  # positions: one after each move of a roll
STRIP_SIZE = (ROWS + 1) * LANES  # the numbers in one strip of a table
Sums: TypeAlias = Any  # a value of `lanes`: one sum for each column of a strip


class Packed(NamedTuple):
    """A network, as kernels read it. The first three have a flat row for each part."""

    tables: Array  # int8: (strips, ROWS + 1, LANES)
    weights: Array  # int16: for each layer, (strips, pairs of inputs, LANES, 2)
    biases: Array  # int32: for each layer, (outputs,)
    routes: Array  # (parts, 2): by which `part_of` picks one
    widths: Array  # (layers + 1,): the inputs of each layer, and the last one's outputs
    best_response: bool


class Scratch(NamedTuple):
    """The room that one thread needs. `tile` and `work` are what callers of `forward` use."""

    tile: Array  # (TILE, ROLLED_SIZE): the positions
    work: Array  # flat (TILE, GROUP): logits, as doubles, in which two partners' sum is exact
    values: Array  # int16: a layer's inputs in one half, and its outputs in the other
    sums: Array  # int32 (LANES,): of the latest strip, before they are narrowed


@jitable
def _with_row(sums: Sums, table: Array, row: int) -> Sums:
    return lanes.plus(sums, lanes.load_bytes(table, LANES * row))


@jitable
def _rules_sum(state: State, table: Array) -> Sums:
    """The rows of the rules in force, added up, in one strip of the table."""
    sums = lanes.load_bytes(table, LANES * ROWS)  # the row of zeros
    rules_left = rules_read(state)
    while rules_left:
        sums = _with_row(sums, table, RULES + first_of(rules_left))
        rules_left &= rules_left - 1
    return sums


@jitable
def _seat_sum(state: State, order: int, table: Array, rules: Sums) -> Sums:
    """Each pawn's rows in one strip of the table, added to `rules`; then ReLU, and the pawns' sum.

    The four pawns go side by side, so that each other pawn is looked at only once.
    """
    seat = (state[core.TURN] + order) & 3
    if not core.is_seated(state, seat):
        return lanes.zeros_like(rules)
    place_0 = state[4 * seat] + 1
    place_1 = state[4 * seat + 1] + 1
    place_2 = state[4 * seat + 2] + 1
    place_3 = state[4 * seat + 3] + 1
    sums_0 = _with_row(rules, table, stance_row(state, order, place_0))
    sums_1 = _with_row(rules, table, stance_row(state, order, place_1))
    sums_2 = _with_row(rules, table, stance_row(state, order, place_2))
    sums_3 = _with_row(rules, table, stance_row(state, order, place_3))
    step = LANES * PLACES  # in the table, from a pair to that with this seat's pawn one place on
    for other in range(4):
        if core.is_seated(state, other):
            for pawn in range(4):
                at = LANES * pair_row((other - seat) & 3, 0, state[4 * other + pawn] + 1)
                sums_0 = lanes.plus(sums_0, lanes.load_bytes(table, at + step * place_0))
                sums_1 = lanes.plus(sums_1, lanes.load_bytes(table, at + step * place_1))
                sums_2 = lanes.plus(sums_2, lanes.load_bytes(table, at + step * place_2))
                sums_3 = lanes.plus(sums_3, lanes.load_bytes(table, at + step * place_3))
    first_two = lanes.plus(lanes.relu(sums_0), lanes.relu(sums_1))
    last_two = lanes.plus(lanes.relu(sums_2), lanes.relu(sums_3))
    return lanes.plus(first_two, last_two)


@jitable
def _write_seat_sums(state: State, tables: Array, width: int, values: Array) -> None:
    """The first layer's inputs, at the start of `values`: (4, width), in the order of play."""
    for strip in range(width // LANES):
        table = tables[strip * STRIP_SIZE :]
        rules = _rules_sum(state, table)
        for order in range(4):
            sums = _seat_sum(state, order, table, rules)
            lanes.store(sums, values, order * width + strip * LANES)


@jitable
def _with_products(biases: Sums, inputs: Array, width: int, weights: Array) -> Sums:
    """One strip of a layer, from `width` inputs. In four sums, none waits for its last step."""
    sums_0 = biases
    sums_1 = sums_2 = sums_3 = lanes.zeros_like(biases)
    for at in range(0, width, 8):  # each sum takes two inputs
        sums_0 = lanes.plus(sums_0, lanes.products(inputs, at, weights, at * LANES))
        sums_1 = lanes.plus(sums_1, lanes.products(inputs, at + 2, weights, (at + 2) * LANES))
        sums_2 = lanes.plus(sums_2, lanes.products(inputs, at + 4, weights, (at + 4) * LANES))
        sums_3 = lanes.plus(sums_3, lanes.products(inputs, at + 6, weights, (at + 6) * LANES))
    return lanes.plus(lanes.plus(sums_0, sums_1), lanes.plus(sums_2, sums_3))


@jitable_large
def _write_logits(state: State, network: Packed, room: Scratch, out: Array) -> None:
    """A position's four, in the order of play."""
    part = part_of(state, network.routes)
    weights = network.weights[part]
    biases = network.biases[part]
    widths = network.widths
    values = room.values
    _write_seat_sums(state, network.tables[part], widths[0] // 4, values)
    source = 0  # where the layer's inputs start in `values`
    weights_at = 0
    biases_at = 0
    for layer in range(len(widths) - 1):
        target = len(values) // 2 - source
        for column in range(0, widths[layer + 1], LANES):
            sums = lanes.load_ints(biases, biases_at)
            sums = _with_products(sums, values[source:], widths[layer], weights[weights_at:])
            lanes.store(sums, room.sums, 0)  # the last layer has one strip, which is the logits
            lanes.store(lanes.narrowed(sums, SHIFT), values, target + column)
            weights_at += widths[layer] * LANES
            biases_at += LANES
        source = target
    for order in range(4):
        out[order] = room.sums[order] * (1 / SUM_ONE)


@jitable
def forward(count: int, rough: bool, network: Packed, room: Scratch) -> int:
    """As `sparse.forward`, so that one caller serves both. Integers have no `rough` path."""
    for position in range(count):
        _write_logits(room.tile[position], network, room, room.work[position * GROUP :])
    return 0


@fixed_kernel
def _chances(states: Array, out: Array, network: Packed, room: Scratch) -> None:
    for index in range(len(states)):
        _write_logits(states[index], network, room, room.work)
        write_chances(states[index], room.work, network.best_response, out[index])


def _padded(array: Array, *axes: int) -> Array:
    """With zeros up to whole strips, along some axes."""
    gaps = [(0, 0)] * array.ndim
    for axis in axes:
        gaps[axis] = (0, -array.shape[axis] % LANES)
    return np.pad(array, gaps)


def _packed_table(table: Array) -> Array:
    return _padded(table, 1).reshape(ROWS + 1, -1, LANES).transpose(1, 0, 2).ravel()


def _packed_weights(common: list[Layer]) -> Array:
    first, *rest = (weight for weight, _ in common)
    # The first layer reads four seats' sums, each of which is padded.
    by_seat = _padded(first.reshape(4, -1, first.shape[1]), 1)
    pieces = []
    for weight in (by_seat.reshape(-1, first.shape[1]), *rest):
        padded = _padded(weight, 0, 1)
        by_pair = padded.reshape(len(padded) // 2, 2, -1, LANES)  # (pairs, 2, strips, LANES)
        pieces.append(by_pair.transpose(2, 0, 3, 1).ravel())
    return np.concatenate(pieces)


def _packed_biases(common: list[Layer]) -> Array:
    return np.concatenate([_padded(bias, 0) for _, bias in common])


def _widths(table: Array, common: list[Layer]) -> Array:
    sizes = np.array([table.shape[1], *(bias.size for _, bias in common)], np.int64)
    widths: Array = sizes + -sizes % LANES
    widths[0] *= 4  # a sum for each seat
    return widths


class CompiledPairs:
    """The parts of a network of pairs, packed for `forward`."""

    def __init__(
        self, parts: Sequence[tuple[Array, list[Layer]]], routes: Array, best_response: bool
    ) -> None:
        self.packed = Packed(
            tables=aligned([_packed_table(table) for table, _ in parts]),
            weights=aligned([_packed_weights(common) for _, common in parts]),
            biases=aligned([_packed_biases(common) for _, common in parts]),
            routes=routes,
            widths=_widths(*parts[0]),
            best_response=best_response,
        )

    def run(self, function: Callable[..., R], *arguments: Any) -> R:
        """Call a kernel whose last two arguments are a `Packed` and a `Scratch`."""
        tile = np.empty((TILE, core.ROLLED_SIZE), np.int64)
        work = np.empty(TILE * GROUP)
        values = np.empty(2 * max(self.packed.widths.tolist()), np.int16)
        sums = np.empty(LANES, np.int32)
        return function(*arguments, self.packed, Scratch(tile, work, values, sums))

    def __call__(self, states: Array) -> Array:
        """(states, 4), by seat: the chances."""
        out = np.empty((len(states), 4))
        self.run(_chances.compiled, states, out)
        return out

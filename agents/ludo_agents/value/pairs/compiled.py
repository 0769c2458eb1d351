"""The compiled path of the network of pairs. Every width is padded to whole `LANES`."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ludo_agents.value.evaluator import write_chances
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

TILE = 5  # positions: the four moves of a roll, and the board before them
TABLE = (ROWS + 1) * LANES  # the numbers in one strip of a table


class Packed(NamedTuple):
    """A network, as kernels read it. The first three have a row for each part."""

    tables: Array  # in strips, each of which has LANES columns of every row
    weights: Array  # by layer, strip of outputs, pair of inputs, output and input
    biases: Array
    routes: Array
    widths: Array  # the inputs of each layer, and the last one's outputs
    best_response: bool


class Scratch(NamedTuple):
    """The room that one thread needs. The first three are as those of the other network."""

    tile: Array
    described: Array
    work: Array  # logits, in double precision, where even the sum of two partners' is exact
    values: Array  # a layer's inputs in one half, and its outputs in the other
    sums: Array


@jitable
def _with_row(total: Any, table: Array, row: int) -> Any:
    return lanes.plus(total, lanes.widened(table, LANES * row))


@jitable
def _seat_sum(state: State, order: int, table: Array, rules: Any) -> Any:
    """A seat's four pawns go side by side, so that each other pawn is looked at only once."""
    seat = (state[core.TURN] + order) & 3
    if not core.is_seated(state, seat):
        return lanes.zeros_like(rules)
    at = 4 * seat
    one, two, three, four = state[at] + 1, state[at + 1] + 1, state[at + 2] + 1, state[at + 3] + 1
    first = _with_row(rules, table, stance_row(state, order, one))
    second = _with_row(rules, table, stance_row(state, order, two))
    third = _with_row(rules, table, stance_row(state, order, three))
    fourth = _with_row(rules, table, stance_row(state, order, four))
    step = LANES * PLACES  # from one of its own places to the next
    for other in range(4):
        if core.is_seated(state, other):
            for pawn in range(4):
                at = LANES * pair_row((other - seat) & 3, 0, state[4 * other + pawn] + 1)
                first = lanes.plus(first, lanes.widened(table, at + step * one))
                second = lanes.plus(second, lanes.widened(table, at + step * two))
                third = lanes.plus(third, lanes.widened(table, at + step * three))
                fourth = lanes.plus(fourth, lanes.widened(table, at + step * four))
    pair = lanes.plus(lanes.positive(first), lanes.positive(second))
    return lanes.plus(pair, lanes.plus(lanes.positive(third), lanes.positive(fourth)))


@jitable
def _pool(state: State, tables: Array, width: int, values: Array) -> None:
    for strip in range(width // LANES):
        table = tables[strip * TABLE :]
        rules, left = lanes.widened(table, LANES * ROWS), rules_read(state)
        while left:
            rules = _with_row(rules, table, RULES + first_of(left))
            left &= left - 1
        for order in range(4):
            lanes.store(
                _seat_sum(state, order, table, rules), values, order * width + strip * LANES
            )


@jitable
def _strip(first: Any, inputs: Array, width: int, weights: Array) -> Any:
    """Add a layer's products to `LANES` sums. In four parts, none waits for its own last step."""
    second = third = fourth = lanes.zeros_like(first)
    for at in range(0, width, 8):
        first = lanes.plus(first, lanes.products(inputs, at, weights, at * LANES))
        second = lanes.plus(second, lanes.products(inputs, at + 2, weights, (at + 2) * LANES))
        third = lanes.plus(third, lanes.products(inputs, at + 4, weights, (at + 4) * LANES))
        fourth = lanes.plus(fourth, lanes.products(inputs, at + 6, weights, (at + 6) * LANES))
    return lanes.plus(lanes.plus(first, second), lanes.plus(third, fourth))


@jitable_large
def _judge(state: State, network: Packed, room: Scratch, out: Array) -> None:
    """Write a position's four logits."""
    part, widths, values = part_of(state, network.routes), network.widths, room.values
    weights, biases = network.weights[part], network.biases[part]
    _pool(state, network.tables[part], widths[0] // 4, values)
    source = weight = bias = 0
    for layer in range(len(widths) - 1):
        target = len(values) // 2 - source
        for first in range(0, widths[layer + 1], LANES):
            sums = lanes.loaded(biases, bias)
            sums = _strip(sums, values[source:], widths[layer], weights[weight:])
            weight += widths[layer] * LANES
            lanes.store(sums, room.sums, 0)
            lanes.store(lanes.narrowed(sums, SHIFT), values, target + first)
            bias += LANES
        source = target
    for order in range(4):
        out[order] = room.sums[order] * (1 / SUM_ONE)


@jitable
def forward(count: int, rough: bool, network: Packed, room: Scratch) -> int:
    """As the other network's: the logits of the tile's first states lie in `work`, GROUP apart."""
    for index in range(count):
        _judge(room.tile[index], network, room, room.work[index * GROUP :])
    return 0


@fixed_kernel
def _chances(states: Array, out: Array, network: Packed, room: Scratch) -> None:
    for index in range(len(states)):
        _judge(states[index], network, room, room.work)
        write_chances(states[index], room.work, network.best_response, out[index])


def _padded(array: Array, *axes: int) -> Array:
    gaps = [(0, -size % LANES * (axis in axes)) for axis, size in enumerate(array.shape)]
    return np.pad(array, gaps)


def _packed(table: Array, common: list[tuple[Array, Array]]) -> tuple[Array, Array, Array]:
    (first, bias), *rest = common
    by_seat = _padded(first.reshape(4, -1, bias.size), 1).reshape(-1, bias.size)
    weights = (_padded(weight, 0, 1) for weight in (by_seat, *(weight for weight, _ in rest)))
    strips = (w.reshape(len(w) // 2, 2, -1, LANES).transpose(2, 0, 3, 1).ravel() for w in weights)
    return (
        _padded(table, 1).reshape(ROWS + 1, -1, LANES).transpose(1, 0, 2).ravel(),
        np.concatenate(list(strips)),
        np.concatenate([_padded(bias, 0) for _, bias in common]),
    )


class CompiledPairs:
    def __init__(
        self, parts: Sequence[tuple[Array, list[Any]]], routes: Array, best_response: bool
    ) -> None:
        table, common = parts[0]
        sizes = np.array([table.shape[1], *(bias.size for _, bias in common)], np.int64)
        widths = sizes + -sizes % LANES
        widths[0] *= 4
        arrays = map(aligned, zip(*(_packed(*part) for part in parts), strict=True))
        self.packed = Packed._make([*arrays, routes, widths, best_response])

    def run(self, work: Callable[..., R], *arguments: Any) -> R:
        """Call a kernel whose last two arguments are a `Packed` and a `Scratch`."""
        room = Scratch(
            np.empty((TILE, core.ROLLED_SIZE), np.int64),
            np.empty((2, 4)),
            np.empty(TILE * GROUP),
            np.empty(2 * max(self.packed.widths.tolist()), np.int16),
            np.empty(LANES, np.int32),
        )
        return work(*arguments, self.packed, room)

    def __call__(self, states: Array) -> Array:
        self.run(_chances.compiled, states, out := np.empty((len(states), 4)))
        return out

"""What judges positions: a function from `States` to each seat's chance to win."""

import math
from collections.abc import Callable
from typing import TypeAlias, TypeVar

import numpy as np

from ludo_env.arrays.states import States, rows_of
from ludo_env.engine import core
from ludo_env.engine.core import State
from ludo_env.support.jit import Array, jitable, kernel

Evaluator: TypeAlias = Callable[[States], Array]  # (rows, 4) by seat, before the roll
T = TypeVar("T")
MAX_EDGE = 30.0  # of a best response, in log-odds: see `write_chances`
SLACK = 1e-3  # by which rounding may take a chance past 0 or 1


def are_chances(values: Array) -> bool:
    return bool(values.min(initial=0) >= -SLACK and values.max(initial=1) <= 1 + SLACK)


@jitable
def side_logit(logit: T, partners_logit: T) -> T:
    """Of numbers or of tensors. A team needs both partners home, which their mean says best."""
    return (logit + partners_logit) / 2  # type: ignore[no-any-return,operator]


@jitable
def _partner_order(state: State, order: int) -> int:
    """Where the partner of a seat comes in the order of play, if that seat comes at `order`."""
    return (core.partner(state, (state[core.TURN] + order) & 3) - state[core.TURN]) & 3


@kernel
def _partner_orders(rows: Array, out: Array) -> None:
    for index in range(len(rows)):
        for order in range(4):
            out[index, order] = _partner_order(rows[index], order)


def partner_orders(states: States) -> Array:
    """(states, 4), in the order of play: where in that order each seat's partner comes."""
    out = np.empty((len(states), 4), np.int64)
    _partner_orders(rows_of(states), out)
    return out


@jitable
def _write_side_logits(state: State, logits: Array, out: Array) -> None:
    """By seat, from logits in the order of play. An empty seat has minus infinity."""
    turn = state[core.TURN]
    for seat in range(4):
        order = (seat - turn) & 3
        logit = side_logit(float(logits[order]), float(logits[_partner_order(state, order)]))
        out[seat] = logit if core.is_seated(state, seat) else -math.inf


@jitable
def _softmax(values: Array) -> None:
    """Of four, in place."""
    top = -math.inf
    for seat in range(4):
        top = max(top, values[seat])
    total = 0.0
    for seat in range(4):
        if -math.inf < values[seat] < top:
            values[seat] = math.exp(values[seat] - top)
        else:  # the two ends need no `exp`, which is slow
            values[seat] = 1.0 if values[seat] == top else 0.0
        total += values[seat]
    for seat in range(4):
        values[seat] /= total


@jitable
def _add_edge(logits: Array, by_seat: Array) -> None:
    """Add the sum of the logits to the log-odds of each seat's chance, in place."""
    edge = float(logits[0]) + float(logits[1]) + float(logits[2]) + float(logits[3])
    odds = math.exp(min(max(edge, -MAX_EDGE), MAX_EDGE))
    for seat in range(4):
        chance = by_seat[seat]
        by_seat[seat] = chance * odds / (chance * odds + max(1 - chance, 0.0))


@jitable
def write_chances(state: State, logits: Array, best_response: bool, out: Array) -> None:
    """Each side's chance by seat, from logits in the order of play. A win is certain.

    A best response gives each seat the chance that it would have there itself, against the
    opponents that it trained on. Those need not add up to 1: the sum of the logits, which a
    softmax ignores, is its edge in log-odds.
    """
    winners = core.winners(state)
    if winners:
        for seat in range(4):
            out[seat] = (winners >> seat) & 1
        return
    _write_side_logits(state, logits, out)
    _softmax(out)
    for seat in range(4):
        partner = core.partner(state, seat)
        if partner > seat:
            out[seat] = out[partner] = out[seat] + out[partner]
    if best_response:
        _add_edge(logits, out)


@kernel
def _chances(rows: Array, logits: Array, best_response: bool, out: Array) -> None:
    for index in range(len(rows)):
        write_chances(rows[index], logits[index], best_response, out[index])


def chances(states: States, logits: Array, best_response: bool) -> Array:
    """(states, 4), by seat, from logits (states, 4) in the order of play."""
    out = np.empty((len(states), 4))
    _chances(rows_of(states), logits, best_response, out)
    return out


def in_order_of_play(states: States, by_seat: Array) -> Array:
    """(states, 4), turned so that the number of the seat to roll comes first."""
    return np.take_along_axis(by_seat, (states.turn[:, None] + np.arange(4)) % 4, axis=1)

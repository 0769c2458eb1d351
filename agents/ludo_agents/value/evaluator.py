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
MAX_EDGE = 30.0
SLACK = 1e-3  # by which rounding may take a chance past 0 or 1


def are_chances(values: Array) -> bool:
    return bool(values.min(initial=0) >= -SLACK and values.max(initial=1) <= 1 + SLACK)


@jitable
def side_logit(own: T, partners: T) -> T:
    """Of numbers or of tensors. A team needs both partners home, which their mean says best."""
    return (own + partners) / 2  # type: ignore[no-any-return,operator]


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
    _partner_orders(rows_of(states), out := np.empty((len(states), 4), np.int64))
    return out


@jitable
def write_chances(state: State, logits: Array, best_response: bool, out: Array) -> None:
    """Each side's chance by seat, from logits in the order of play. A win is certain.

    A best response gives each seat the chance that it would have there itself, against the
    opponents that it trained on. Those need not add up to 1: the sum of the logits, which a
    softmax ignores, is its edge in log-odds.
    """
    won, turn, best = core.winners(state), state[core.TURN], -math.inf
    for seat in range(4):
        own = (seat - turn) & 3
        mean = side_logit(float(logits[own]), float(logits[_partner_order(state, own)]))
        out[seat] = mean if core.is_seated(state, seat) else -math.inf
    for seat in range(4):
        best = max(best, out[seat])
    total = 0.0
    for seat in range(4):
        is_between = -math.inf < out[seat] < best
        out[seat] = math.exp(out[seat] - best) if is_between else out[seat] == best
        total += out[seat]
    for seat in range(4):
        out[seat] /= total
    for seat in range(4):
        ally = core.partner(state, seat)
        if won:
            out[seat] = (won >> seat) & 1
        elif ally > seat:
            out[seat] = out[ally] = out[seat] + out[ally]
    if best_response and not won:
        edge = float(logits[0]) + float(logits[1]) + float(logits[2]) + float(logits[3])
        odds = math.exp(min(max(edge, -MAX_EDGE), MAX_EDGE))
        for seat in range(4):
            out[seat] = out[seat] * odds / (out[seat] * odds + max(1 - out[seat], 0.0))


@kernel
def _chances(rows: Array, logits: Array, best_response: bool, out: Array) -> None:
    for index in range(len(rows)):
        write_chances(rows[index], logits[index], best_response, out[index])


def chances(states: States, logits: Array, best_response: bool) -> Array:
    out = np.empty((len(states), 4))
    _chances(rows_of(states), logits, best_response, out)
    return out


def in_order_of_play(states: States, by_seat: Array) -> Array:
    """Four numbers for each state, with those of the seat to roll first."""
    return np.take_along_axis(by_seat, (states.turn[:, None] + np.arange(4)) % 4, axis=1)

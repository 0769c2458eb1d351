"""Where each position lies in a solved table.

A player's *hand* is where its pawns stand: one of 1,711 unordered pairs of places. The two players
sit opposite each other, so a position is the mover's hand, the other's hand and the count of sixes,
whoever moves. Stored tables depend on this numbering.
"""

import math

import numpy as np

from ludo_env.engine import core
from ludo_env.engine.board import HOME
from ludo_env.engine.core import State
from ludo_env.support.jit import Array, jitable

PLACES = HOME + 2  # from the yard to home
SIX_COUNTS = 3  # none, one or two


def _count_hands(pawns: int) -> int:
    return math.comb(PLACES + pawns - 1, pawns)


def positions(pawns: int, players: int = 2) -> int:
    return int(SIX_COUNTS * _count_hands(pawns) ** players)


def all_hands(pawns: int) -> Array:
    """(hands, 2), by their numbers: the progress of both pawns. Hand 0 has both at home."""
    steps_left = [(rear, second) for second in range(PLACES) for rear in range(second, PLACES)]
    return HOME - np.array(steps_left[: _count_hands(pawns)], np.int64)


@jitable
def _hand(state: State, seat: int) -> int:
    """The number of the hand of a seat's two rear pawns. The others must be home."""
    rear = second = 0  # the steps that they have left
    for pawn in range(4 * seat, 4 * seat + 4):
        left = HOME - state[pawn]
        second = max(second, min(rear, left))
        rear = max(rear, left)
    # Hands are listed by `second`, whose values begin PLACES, PLACES - 1, ... hands each.
    earlier = second * PLACES - second * (second - 1) // 2
    return earlier + rear - second


@jitable
def pair_of(mover: int, other: int) -> int:
    """The number of a pair of hands. A smaller game comes first, and mirrors lie side by side."""
    high, low = max(mover, other), min(mover, other)
    return high * high + 2 * low + (mover < other)


@jitable
def index_of(state: State) -> int:
    turn = state[core.TURN]
    return SIX_COUNTS * pair_of(_hand(state, turn), _hand(state, turn ^ 2)) + state[core.SIXES]

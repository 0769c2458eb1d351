"""Which row of the table stands for what, and the scales of the integers. Weights depend on both.

Each pawn adds up one row for every pawn on the board, itself included, one for where it stands in
the order of play, and one for each rule in force. A place is a progress plus 1.

    from 0        (4 gaps between two seats, the pawn's place, the other pawn's place)
    from STANCES  (6 stances, the pawn's place)
    from RULES    (RULE_BITS,)

A stance is a seat's place in the order of play, 0-3; or 4 and 5 for the seat to roll, after one
and two sixes.
"""

import numpy as np

from ludo_env.arrays.states import States, rows_of
from ludo_env.engine import core
from ludo_env.engine.board import HOME
from ludo_env.engine.core import State
from ludo_env.engine.switches import FIRST_HOUSE_BIT, HOUSE_BITS, ROLL_OFF
from ludo_env.support.jit import Array, jitable, kernel

PLACES = HOME + 2
RULE_BITS = FIRST_HOUSE_BIT + HOUSE_BITS
STANCES = 4 * PLACES * PLACES  # the first row after the pairs'
RULES = STANCES + 6 * PLACES
ROWS = RULES + RULE_BITS
BAG = 17  # rows for each pawn, besides the rules': 16 pairs, and then its stance

# What 1.0 is as an integer: in the table, in a layer's outputs, and in the sums before those.
TABLE_ONE, OUTPUT_ONE, SUM_ONE = 1 << 6, 1 << 9, 1 << 20
SHIFT = 11  # from a sum to an output
MAX_OUTPUT = 2**15 - 1


@jitable
def pair_row(gap: int, place: int, other_place: int) -> int:
    """For a pawn at one place, and one at another whose seat comes `gap` later."""
    return (gap * PLACES + place) * PLACES + other_place


@jitable
def stance_row(state: State, order: int, place: int) -> int:
    """For a pawn whose seat rolls after `order` others. The sixes matter to the one that rolls."""
    sixes = state[core.SIXES] if order == 0 else 0
    stance = 3 + sixes if sixes else order
    return STANCES + stance * PLACES + place


@jitable
def rules_read(state: State) -> int:
    """A bit for each rule that has a row. Who began the game changes no position's worth."""
    return state[core.RULES] & ~ROLL_OFF


@jitable
def _fill_bag(state: State, order: int, place: int, bag: Array) -> None:
    """For a pawn at some place, whose seat rolls after `order` others."""
    seat = (state[core.TURN] + order) & 3
    for other_pawn in range(16):
        other_seat = other_pawn >> 2
        if core.is_seated(state, other_seat):
            bag[other_pawn] = pair_row((other_seat - seat) & 3, place, state[other_pawn] + 1)
    bag[BAG - 1] = stance_row(state, order, place)


@kernel
def _list_rows(states: Array, out: Array) -> None:
    for index in range(len(states)):
        state = states[index]
        listed = out[index]
        for order in range(4):
            seat = (state[core.TURN] + order) & 3
            if core.is_seated(state, seat):
                for pawn in range(4):
                    place = state[4 * seat + pawn] + 1
                    _fill_bag(state, order, place, listed[BAG * (4 * order + pawn) :])
        for bit in range(RULE_BITS):
            if (rules_read(state) >> bit) & 1:
                listed[16 * BAG + bit] = RULES + bit


def rows_to_add(states: States) -> Array:
    """For each position, as int16: `BAG` rows for each pawn in the order of play, then the rules'.

    Where there is nothing to add, as for an empty seat, the number is `ROWS`.
    """
    out = np.full((len(rows_of(states)), 16 * BAG + RULE_BITS), ROWS, np.int16)
    _list_rows(rows_of(states), out)
    return out

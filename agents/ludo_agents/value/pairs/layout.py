"""Which row of the table stands for what, and the scales of the integers. Weights depend on both.

Each pawn adds up one row for every pawn on the board, itself included, one for where it stands in
the order of play, and one for each rule in force. A place is a progress plus 1.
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
BAG = 17  # rows for each pawn, besides the rules'

# What 1.0 is as an integer: in the table, in a layer's outputs, and in the sums before those.
TABLE_ONE, OUTPUT_ONE, SUM_ONE = 1 << 6, 1 << 9, 1 << 20
SHIFT = 11  # from a sum to an output
MAX_OUTPUT = 2**15 - 1


@jitable
def pair_row(gap: int, own: int, other: int) -> int:
    """For a pawn at one place, and one at another whose seat comes `gap` later."""
    return (gap * PLACES + own) * PLACES + other


@jitable
def stance_row(state: State, order: int, own: int) -> int:
    """For a pawn whose seat rolls after `order` others. The sixes matter to the one that rolls."""
    sixes = state[core.SIXES] * (order == 0)
    return STANCES + (3 + sixes if sixes else order) * PLACES + own


@jitable
def rules_read(state: State) -> int:
    """A bit for each rule that has a row. Who began the game changes no position's worth."""
    return state[core.RULES] & ~ROLL_OFF


@kernel
def _list_rows(states: Array, out: Array) -> None:
    for index in range(len(states)):
        state, listed = states[index], out[index]
        for pawn in range(16):
            seat = (state[core.TURN] + (pawn >> 2)) & 3
            if core.is_seated(state, seat):
                own = state[4 * seat + (pawn & 3)] + 1
                listed[BAG * pawn + 16] = stance_row(state, pawn >> 2, own)
                for other in range(16):
                    if core.is_seated(state, other >> 2):
                        gap = ((other >> 2) - seat) & 3
                        listed[BAG * pawn + other] = pair_row(gap, own, state[other] + 1)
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

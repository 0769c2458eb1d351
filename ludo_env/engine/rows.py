"""The loops behind `States`: rolling, playing and expanding many rolled rows at once.

`rows`, `out` and `after` are (rows, ROLLED_SIZE). Every other array has one item for each row.
"""

from ludo_env.engine import core
from ludo_env.engine.core import State
from ludo_env.engine.dice import first_of
from ludo_env.engine.flaws import can_occur
from ludo_env.support.bits import count_bits
from ludo_env.support.jit import Array, jitable, kernel

PASS = 1 << 4  # beside the bits of the four pawns: the roll has no move


@kernel
def complete(rows: Array) -> int:
    """Derive the rest of rows that were written by hand. Returns the first that cannot occur."""
    for index in range(len(rows)):
        core.index_state(rows[index])
        if not can_occur(rows[index]):
            return index
        core.set_die(rows[index], rows[index, core.DIE])
    return -1


@jitable
def copy_rolled(source: State, target: State) -> None:
    for item in range(core.ROLLED_SIZE):
        target[item] = source[item]


@kernel
def roll(rows: Array, dice: Array, out: Array) -> int:
    """Returns the first row whose die is no face, or -1. A finished game may go without one."""
    for index in range(len(rows)):
        least = 1 if rows[index, core.WINNER] == core.NOBODY else 0
        if not least <= dice[index] <= 6:
            return index
        copy_rolled(rows[index], out[index])
        core.set_die(out[index], dice[index])
    return -1


@jitable
def allows(state: State, pawn: int) -> bool:
    """Whether any integer is a legal answer to the roll."""
    if pawn == core.NO_PAWN:
        return state[core.LEGAL] == 0
    return 0 <= pawn <= 3 and (state[core.LEGAL] >> pawn) & 1 == 1


@kernel
def first_illegal(rows: Array, pawns: Array) -> int:
    """The first row that does not allow its pawn, or -1."""
    for index in range(len(rows)):
        if not allows(rows[index], pawns[index]):
            return index
    return -1


@jitable
def play_into(state: State, pawn: int, after: State) -> None:
    """Write the position before the next roll. One with no roll to play stays as it is."""
    copy_rolled(state, after)
    if state[core.DIE] and state[core.WINNER] == core.NOBODY:
        core.play(after, state[core.DIE], pawn)
    after[core.DIE] = after[core.LEGAL] = 0


@kernel
def play(rows: Array, pawns: Array, out: Array) -> int:
    """Returns the first row with an illegal pawn or without a roll, or -1."""
    for index in range(len(rows)):
        state = rows[index]
        awaits_roll = state[core.DIE] == 0 and state[core.WINNER] == core.NOBODY
        if awaits_roll or not allows(state, pawns[index]):
            return index
        play_into(state, pawns[index], out[index])
    return -1


@jitable
def _answers(state: State, distinct: bool, passes: bool) -> int:
    """A bit for each afterstate of a row: those of its pawns, or else PASS if that is wanted."""
    legal = state[core.LEGAL]
    pawns = core.distinct(state, legal) if distinct else legal
    return pawns or PASS * passes  # a product, to spare a branch


@kernel
def count_afterstates(rows: Array, distinct: bool, passes: bool) -> int:
    count = 0
    for index in range(len(rows)):
        count += count_bits(_answers(rows[index], distinct, passes))
    return count


@kernel
def expand(
    rows: Array, distinct: bool, passes: bool, after: Array, origins: Array, pawns: Array
) -> None:
    """Write each afterstate, the row that it came from, and its pawn. See `count_afterstates`."""
    count = 0
    for index in range(len(rows)):
        left = _answers(rows[index], distinct, passes)
        while left:
            pawn = core.NO_PAWN if left == PASS else first_of(left)
            play_into(rows[index], pawn, after[count])
            origins[count] = index
            pawns[count] = pawn
            left &= left - 1
            count += 1


@kernel
def sides(rows: Array, owners: Array, winners: Array) -> None:
    """Whose pawns each roll moves, and a bit for each seat that has won."""
    for index in range(len(rows)):
        owners[index] = core.moving(rows[index])
        winners[index] = core.winners(rows[index])

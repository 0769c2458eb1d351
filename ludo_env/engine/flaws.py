"""Why no game can reach a state. `Position` and `checked_state` put these into words."""

from ludo_env.engine import core
from ludo_env.engine.board import HOME
from ludo_env.engine.core import State
from ludo_env.engine.switches import ENTRY_ON_ANY, ENTRY_ON_ONE, TEAMS
from ludo_env.support.jit import jitable, jitable_large

NONE = 0
SEATING = 1  # fewer than two players
EMPTY_TURN = 2  # the turn is an empty seat's
SHORT_TEAMS = 3  # teams without four players
TWO_ENTRIES = 4  # two rules for leaving the yard
SIXES = 5  # more sixes in a row than the rules count
EXTRA_PAWNS = 6  # a pawn that a short game leaves out is not home
CLASH = 7  # opponents on a square that they cannot share

_ENTRIES = ENTRY_ON_ONE | ENTRY_ON_ANY


@jitable
def of_seats(seated: int, turn: int, teams: bool) -> int:
    """The flaw in who plays, or NONE. `seated` has a bit for each seat in use."""
    if not seated & (seated - 1):  # at most one bit
        return SEATING
    if not (seated >> turn) & 1:
        return EMPTY_TURN
    return SHORT_TEAMS if teams and seated != 0b1111 else NONE


@jitable_large
def under_rules(state: State) -> tuple[int, int, int]:
    """The flaw, and the two seats that it concerns."""
    if state[core.RULES] & _ENTRIES == _ENTRIES:
        return TWO_ENTRIES, 0, 0
    if state[core.SIXES] > core.most_sixes(state):
        return SIXES, 0, 0
    for seat in range(4):
        for pawn in range(state[core.PAWNS], 4):
            if state[4 * seat + pawn] != HOME:
                return EXTRA_PAWNS, seat, seat
        for other in range(seat):
            if core.clash(state, seat, other):
                return CLASH, other, seat
    return NONE, 0, 0


@jitable_large
def can_occur(state: State) -> bool:
    """For an indexed state whose items are in range."""
    flaw = of_seats(state[core.SEATED], state[core.TURN], state[core.RULES] & TEAMS != 0)
    return flaw == NONE and under_rules(state)[0] == NONE and not core.both_sides_home(state)

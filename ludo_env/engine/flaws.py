"""Why no game can reach a state. `Position` and `checked_state` put these into words."""

from ludo_env.engine import core
from ludo_env.engine.board import HOME
from ludo_env.engine.core import State
from ludo_env.engine.switches import ENTRY_ON_ANY, ENTRY_ON_ONE, TEAMS
from ludo_env.support.jit import jitable, jitable_large

NONE, SEATING, EMPTY_TURN, SHORT_TEAMS, TWO_ENTRIES, SIXES, EXTRA_PAWNS, CLASH = range(8)
_ENTRIES = ENTRY_ON_ONE | ENTRY_ON_ANY


@jitable
def of_seats(seated: int, turn: int, teams: bool) -> int:
    if not seated & (seated - 1):
        return SEATING
    if not (seated >> turn) & 1:
        return EMPTY_TURN
    return SHORT_TEAMS if teams and seated != 15 else NONE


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
    seats = of_seats(state[core.SEATED], state[core.TURN], state[core.RULES] & TEAMS != 0)
    return seats == NONE and under_rules(state)[0] == NONE and not core.both_sides_home(state)

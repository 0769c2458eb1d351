"""The seats that pursue a pawn, and lines of pursuers as features.

A *line* has bit `threats.LINE - distance` for each pawn that is so far behind a place.
"""

from typing import Any, NamedTuple

from ludo_env.engine import core, threats
from ludo_env.engine.core import State
from ludo_env.support.bits import bit_length
from ludo_env.support.jit import jitable

NO_OPPONENT = -1


class Rival(NamedTuple):
    """What all pawns of one seat need to know of another seat."""

    gap: int  # how many seats later it sits
    order: int  # in which it rolls, and so its row; or NO_OPPONENT
    chasing: threats.Chase  # of the pawns that it moves, which under teams may be its partner's
    shelter: int  # of those pawns, by their progress


@jitable
def rival(state: State, seat: int, gap: int) -> Rival:
    roller = (seat + gap) & 3
    is_opponent = core.is_opponent(state, seat, roller)
    order = (roller - state[core.TURN]) & 3 if is_opponent else NO_OPPONENT
    owner = core.owner(state, roller) & 3
    return Rival(gap, order, threats.chase(state, owner), threats.shelter(state, owner))


@jitable
def line_behind(places: int, progress: int) -> int:
    """Those of a set of places that lie behind `progress`, as a line."""
    return (places & ((1 << progress) - 1)) << (threats.LINE - progress)


@jitable
def within(line: int, squares: int) -> int:
    """The nearest part of a line, with bit `squares - distance` for each pawn."""
    return line >> (threats.LINE - squares)


@jitable
def add_by_distance(out: Any, at: int, line: int, span: int, amount: float, fall: float) -> None:
    """Add to one of `span` items for each pawn that near: `amount`, less `fall` a square."""
    line = within(line, span)
    while line:
        distance = span + 1 - bit_length(line)
        out[at + ((distance - 1) & 31)] += amount - fall * distance
        line ^= 1 << (span - distance)

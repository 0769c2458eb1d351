"""Who could be captured: the measures that observations, players and the coach share."""

from ludo_env.engine import core
from ludo_env.engine.board import LAST, by_progress, by_square, seen_by
from ludo_env.engine.core import State
from ludo_env.support.jit import count_bits, shared


@shared
def shelter(state: State, seat: int) -> int:
    """The places, by progress, where a seat's pawns cannot be captured: safe, or in a block."""
    own_blocks = state[core.BLOCKED] & state[core.STACKED + seat]
    return by_progress(core.safe_squares(state) | own_blocks, seat)


@shared
def reach(state: State, seat: int) -> int:
    """The places, by progress, where an opponent could land with one roll, blocks aside."""
    squares = 0
    for gap in range(1, 4):
        other = (seat + gap) & 3
        places = state[core.PLACES + other]
        track = places & ((1 << (LAST + 2)) - 2)  # one step ahead already, as bit `progress + 1`
        three = track | (track << 1) | (track << 2)
        squares |= by_square(three | (three << 3) | (places & 1), other)
    return by_progress(squares, seat)


@shared
def in_danger(state: State, seat: int, progress: int) -> int:
    """1 where a pawn that stands at `progress` is unsheltered and within reach."""
    return (((reach(state, seat) & ~shelter(state, seat)) << 1) >> (progress + 1)) & 1


@shared
def runners(state: State, seat: int) -> int:
    """A seat's pawns as bit `progress + 6`. The yard is bit 0: a 6 away from the start square."""
    places = state[core.PLACES + seat]
    return ((places >> 1) << 6) | (places & 1)


@shared
def hitting_faces(state: State, other: int, seat: int, progress: int) -> int:
    """With how many faces `other` could land on a track pawn of `seat`, blocks aside."""
    place = seen_by(other, seat, progress)
    if place > LAST:
        return 0
    return count_bits((runners(state, other) >> place) & 63)

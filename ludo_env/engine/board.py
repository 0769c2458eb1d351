"""The board's numbers, and sets of track squares as the bits of one integer."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from ludo_env.errors import LudoError
from ludo_env.support.checks import brief, integer, one_of
from ludo_env.support.jit import jitable

COLORS = ("red", "blue", "green", "yellow")
TRACK = 52
YARD = -1
LAST = 50  # the progress of a pawn's last track square
HOME = 56
STAR = 8  # steps from a start square to its star

ALL_SQUARES = (1 << TRACK) - 1
OWN_TRACK = (1 << (LAST + 1)) - 1  # the squares that a seat's pawns visit, by progress
MARKED = sum(1 << (13 * seat + steps) for seat in range(4) for steps in (0, STAR))

NEIGHBOURS = ((0, 1), (1, 2), (2, 3), (0, 3))
SEATINGS = ((0, 2), (1, 3), *itertools.combinations(range(4), 3), (0, 1, 2, 3), *NEIGHBOURS)
DEFAULT_SEATS = {2: (0, 2), 3: (0, 1, 2), 4: (0, 1, 2, 3)}


@jitable
def by_progress(squares: int, seat: int) -> int:
    """Squares renumbered so that bit `p` is the seat's progress `p`."""
    return ((squares >> (13 * seat)) | (squares << (TRACK - 13 * seat))) & OWN_TRACK


@jitable
def by_square(places: int, seat: int) -> int:
    """The inverse of `by_progress`. Places off the track drop out."""
    places &= OWN_TRACK
    return ((places << (13 * seat)) | (places >> (TRACK - 13 * seat))) & ALL_SQUARES


@jitable
def square_of(seat: int, progress: int) -> int:
    """The set that holds a pawn's square; empty off the track."""
    return by_square((1 << (progress + 1)) >> 1, seat)


@jitable
def seen_by(other: int, seat: int, progress: int) -> int:
    """The progress at which `other` would stand on the track square of a pawn of `seat`."""
    place = progress + 13 * ((seat - other) & 3)
    return place - TRACK * (place >= TRACK)  # `% TRACK`, without a division or a branch


def seat_of(color: Any) -> int:
    """The seat for a colour's name or a number from 0 to 3."""
    if not isinstance(color, str):
        return integer(color, "a seat", 0, 3)
    if color.strip() in ("0", "1", "2", "3"):
        return int(color)
    if color.strip().lower() == "gold":
        return COLORS.index("yellow")
    return COLORS.index(one_of(color, "colour", COLORS))


def seating(players: int | Iterable[int | str]) -> tuple[int, ...]:
    """The seats in use, ascending, for a number of players or a list of their colours."""
    if isinstance(players, str) or not np.iterable(players):
        return DEFAULT_SEATS[integer(players, "players", 2, 4)]
    seats = tuple(sorted(seat_of(color) for color in players))
    if len(seats) < 2 or len(set(seats)) < len(seats):
        raise LudoError(f"a game needs two to four different seats, not {brief(players)}")
    return seats


def who_won(winners: tuple[int, ...]) -> str:
    names = " and ".join(COLORS[seat] for seat in winners)
    return f"{names} {'has' if len(winners) == 1 else 'have'} won"

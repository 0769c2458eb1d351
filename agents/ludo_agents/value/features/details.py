"""The features that version 3 adds: finer ones for each track pawn, and the seat's prospects."""

from typing import Any

from ludo_agents.value.features import layout
from ludo_agents.value.features.layout import STEP_WORTH, worth_of
from ludo_agents.value.features.prospects import add_prospects
from ludo_agents.value.features.pursuit import NO_OPPONENT, Rival, add_by_distance, line_behind
from ludo_env.engine import core, threats
from ludo_env.engine.board import LAST, YARD, by_progress, seen_by, square_of
from ludo_env.engine.core import State
from ludo_env.support.bits import bit_length
from ludo_env.support.jit import jitable, jitable_large

COLUMN_ENTRANCE = 1 << (LAST + 1)  # as a set of places


@jitable_large
def add_details(
    state: State, seat: int, rivals: tuple[Rival, ...], out: Any, at: int, stride: int
) -> None:
    """For a seat whose row begins `at`. Some items go to its opponents' rows."""
    at &= 4095
    stride &= 1023
    shelter = threats.shelter(state, seat)
    for pawn in range(4):
        progress = state[4 * seat + pawn]
        if YARD < progress <= LAST:
            sheltered = (shelter >> progress) & 1
            _add_place(state, seat, progress, shelter, out, at)
            _add_opponents(state, seat, rivals, progress, sheltered, out, at, stride)
    add_prospects(state, seat, out, at)


@jitable
def _add_place(state: State, seat: int, progress: int, shelter: int, out: Any, at: int) -> None:
    """What a pawn stands on, and how far its fellows and the next refuge are."""
    worth = worth_of(progress)
    square = square_of(seat, progress)
    sheltered = (shelter >> progress) & 1
    occupied = by_progress(state[core.OCCUPIED + seat], seat)
    followers = line_behind(occupied, progress)
    add_by_distance(out, at + layout.SPACING + 12 * sheltered, followers, 12, worth, 0.0)
    if square & state[core.BLOCKED] & state[core.STACKED + seat]:
        out[at + layout.BLOCK_AT + (progress & 63)] += 0.5
    if square & core.safe_squares(state):
        safe_square = 2 * progress // 13  # there are two in every 13 squares
        out[at + layout.SAFE_AT + (safe_square & 7)] += 1.0
    if not sheltered:
        refuges = (shelter | occupied | COLUMN_ENTRANCE) >> (progress + 1)
        steps = bit_length(refuges & -refuges)  # to the nearest
        band = min(steps, 7) - 1 + (steps > 12)
        out[at + layout.REFUGE + (band & 7)] += worth


@jitable
def _add_opponents(
    state: State,
    seat: int,
    rivals: tuple[Rival, ...],
    progress: int,
    sheltered: int,
    out: Any,
    at: int,
    stride: int,
) -> None:
    """Who shares a pawn's square, and who waits for it in shelter or in a yard."""
    worth = worth_of(progress)
    square = square_of(seat, progress)
    for _, their_order, chasing, their_shelter in rivals:
        place = seen_by(chasing.seat, seat, progress)  # the pawn's square, as their progress
        if place > LAST or their_order == NO_OPPONENT:
            continue
        theirs = stride * (their_order & 3)
        if square & state[core.OCCUPIED + chasing.seat]:
            out[at + layout.SHARING] += 0.5
            out[at + layout.SHARING_WORTH] += worth
            out[at + layout.SHARING_THEIR_WORTH] += worth_of(place)
        line = threats.pursuers(chasing, place, True)
        waiting = line & line_behind(their_shelter, place)
        add_by_distance(out, theirs + layout.WAITING, waiting, 12, worth_of(place), STEP_WORTH)
        if sheltered:
            continue
        add_by_distance(out, at + layout.PURSUED, line, 12, 1.0, 0.0)
        add_by_distance(out, at + layout.AMBUSHED, waiting, 12, worth, 0.0)
        if chasing.at_start and place <= 30:
            in_yard = 0
            for pawn in range(4):
                in_yard += state[4 * chasing.seat + pawn] == YARD
            out[at + layout.PAST_YARD + (min(place, 12) & 15)] += worth * (place <= 12)
            out[at + (layout.YARD_30 if place > 12 else layout.YARD_12)] += worth * in_yard * 0.5

"""What the network is told about a position: one row of numbers for each seat.

Row 0 is the seat about to roll; the others follow clockwise, and an empty seat's row is zero.
"""

import math
from typing import Any

import numpy as np

from ludo_agents.value.features import layout
from ludo_agents.value.features.contact import Rival, add_contact, add_details, rival
from ludo_agents.value.features.layout import WIDTHS
from ludo_agents.value.features.prospects import add_prospects
from ludo_env.arrays.states import States, rows_of
from ludo_env.engine import core, threats
from ludo_env.engine.board import HOME, LAST, YARD, by_progress
from ludo_env.engine.core import State
from ludo_env.engine.switches import FIRST_HOUSE_BIT, HOUSE_BITS
from ludo_env.support.bits import bit_length, count_bits
from ludo_env.support.checks import integer
from ludo_env.support.jit import Array, jitable, jitable_large, kernel

USUAL = 2  # the version that `features` gives. Users' stored models depend on its width.


@jitable
def _pawns(
    state: State, seat: int, rivals: tuple[Rival, ...], out: Any, at: int, stride: int
) -> None:
    """Add where a seat's pawns stand, and how freely they can move."""
    ahead = core.walls(state, seat)
    shelter = threats.shelter(state, seat)
    blocks = by_progress(state[core.BLOCKED] & state[core.STACKED + seat], seat)
    own = by_progress(state[core.OCCUPIED + seat], seat)
    rear, front = HOME, YARD
    room = spare = spare_steps = cover = 0
    for pawn in range(4):
        progress = state[4 * seat + pawn]
        out[at + layout.COUNTS + ((progress + 1) & 63)] += 1
        if progress == HOME:
            continue
        rear, front = min(rear, progress), max(front, progress)
        if progress == YARD:
            out[at + layout.YARD_SHUT] += (ahead & 1) * 0.5
            continue
        free = HOME - progress
        way = ahead >> (progress + 1)
        if way:
            free = bit_length(way & -way) - 1
            out[at + layout.HELD_6] += max(6 - free, 0) * 0.25
            out[at + layout.WALL + (min(free, 5) & 7)] += (free < 6) * 0.5
            out[at + layout.HELD_12] += (free < 12) * 0.5
            out[at + layout.HELD] += 0.5
            out[at + layout.HELD_PROGRESS] += (free < 12) * progress * (1 / LAST)
        sheltered = (shelter >> progress) & 1
        room = max(room, free)
        spare = max(spare, free * (1 - sheltered))
        spare_steps += free * (1 - sheltered)
        cover |= (own >> (progress + 1)) & threats.SIX_SQUARES
        if progress <= LAST:
            in_block = (blocks >> progress) & 1
            add_contact(state, seat, rivals, progress, sheltered, in_block, out, stride)
    left = (4 * HOME - core.total_progress(state, seat)) * (1 / 228)
    out[at + layout.WAY_DONE] = 2 * (1 - left)
    out[at + layout.ROOT_LEFT] = 2 * math.sqrt(left)
    out[at + layout.REAR] = (rear + 1) * (1 / 57)
    out[at + layout.FRONT] = (front + 1) * (1 / 57)
    out[at + layout.NONE_OUT] = 1.0 * (front == YARD)
    out[at + layout.CRAMPED] = (6 - min(room, 6)) * (1 / 6)
    out[at + layout.UNSHELTERING] = (6 - min(spare, 6)) * (1 / 6)
    out[at + layout.SPARE_STEPS] = min(spare_steps, 40) * (1 / 40)
    out[at + layout.COVER] = count_bits(cover) * 0.5


@jitable_large
def _details(
    state: State, seat: int, rivals: tuple[Rival, ...], out: Any, at: int, stride: int
) -> None:
    """Add the items of version 3."""
    shelter = threats.shelter(state, seat)
    for pawn in range(4):
        if YARD < state[4 * seat + pawn] <= LAST:
            add_details(state, seat, rivals, state[4 * seat + pawn], shelter, out, stride & 1023)
    add_prospects(state, seat, out, at & 4095)


@jitable_large
def describe(state: State, out: Any, stride: int, version: int) -> None:
    """Write the seats' rows, `stride` apart, in double precision so that both tiers round alike.

    An empty seat's row is left as it is.
    """
    stride &= 1023  # masks show the compiler that an index is not negative, which saves its checks
    for order in range(4):
        row = stride * order
        for item in range(stride * core.is_seated(state, (state[core.TURN] + order) & 3)):
            out[row + item] = 0.0
    fill_in(state, out, stride, version)


@jitable
def fill_in(state: State, out: Any, stride: int, version: int) -> None:
    """`describe`, into rows that are zero."""
    for order in range(4):
        seat = (state[core.TURN] + order) & 3
        if core.is_seated(state, seat):
            at = stride * order
            out[at + layout.ORDER + order] = 1.0
            for gap in range(1, 4):
                other = (seat + gap) & 3
                if core.is_seated(state, other):
                    lead = core.total_progress(state, other) - core.total_progress(state, seat)
                    in_yard = state[core.PLACES + other] & 1
                    out[at + layout.RIVAL_IN_YARD + gap - 1] = 1.0 * in_yard
                    out[at + layout.RIVAL_LEAD + gap - 1] = lead * (1 / 57)
                else:
                    out[at + layout.NEIGHBOURS + gap - 1] = 1.0
            for switch in range(4):
                out[at + layout.RULES + switch] = 1.0 * ((state[core.RULES] >> switch) & 1)
            house = state[core.RULES] >> FIRST_HOUSE_BIT
            for bit in range(HOUSE_BITS if version >= 2 else 0):
                out[at + layout.HOUSE + bit] = 1.0 * ((house >> bit) & 1)
            rivals = rival(state, seat, 1), rival(state, seat, 2), rival(state, seat, 3)
            _pawns(state, seat, rivals, out, at, stride)
            if version >= 3:
                _details(state, seat, rivals, out, at, stride)
    if state[core.SIXES]:
        out[layout.SIXES + state[core.SIXES] - 1] = 1.0


@kernel
def _describe_all(rows: Array, version: int, scratch: Array, out: Array) -> None:
    for index in range(len(rows)):
        state, width = rows[index], len(scratch) // 4
        describe(state, scratch, width, version)
        for order in range(4):
            own, described = out[index, order], scratch[order * width :]
            is_seated = core.is_seated(state, (state[core.TURN] + order) & 3)
            for item in range(width):
                own[item] = described[item] if is_seated else 0.0


def features(states: States, *, version: int = USUAL) -> Array:
    """Our networks' inputs: float32 of shape (rows, 4, width), with the seat to roll first.

    A version never changes. 1 is 192 wide, 2 appends 16 items for the house rules, and 3 is 381.
    """
    version = integer(version, "the version of the features", 1, max(WIDTHS))
    out = np.empty((len(rows_of(states)), 4, WIDTHS[version]), np.float32)
    _describe_all(rows_of(states), version, np.empty(4 * WIDTHS[version]), out)
    return out

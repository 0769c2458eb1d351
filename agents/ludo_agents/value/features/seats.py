"""What the network is told about a position: one row of numbers for each seat.

Row 0 is the seat about to roll; the others follow clockwise, and an empty seat's row is zero.
"""

import math
from typing import Any

import numpy as np

from ludo_agents.value.features import layout
from ludo_agents.value.features.contact import add_contact
from ludo_agents.value.features.details import add_details
from ludo_agents.value.features.layout import WIDTHS
from ludo_agents.value.features.pursuit import Rival, rival
from ludo_env.arrays.states import States, rows_of
from ludo_env.engine import core, threats
from ludo_env.engine.board import HOME, LAST, YARD, by_progress
from ludo_env.engine.core import State
from ludo_env.engine.switches import FIRST_HOUSE_BIT, HOUSE_BITS
from ludo_env.support.bits import bit_length, count_bits
from ludo_env.support.checks import integer
from ludo_env.support.jit import Array, jitable, jitable_large, kernel

USUAL = 2  # the version that `features` gives. Users' stored models depend on its width.
WAY = HOME - YARD  # the steps of one pawn, counting that out of the yard
MOST_SPARE_STEPS = 40  # more make no difference


@jitable
def _add_seats(state: State, seat: int, out: Any, at: int) -> None:
    """Which of the other seats are empty, and how the rest stand."""
    for gap in range(1, 4):
        other = (seat + gap) & 3
        if core.is_seated(state, other):
            lead = core.total_progress(state, other) - core.total_progress(state, seat)
            in_yard = state[core.PLACES + other] & 1
            out[at + layout.RIVAL_IN_YARD + gap - 1] = 1.0 * in_yard
            out[at + layout.RIVAL_LEAD + gap - 1] = lead * (1 / WAY)
        else:
            out[at + layout.NEIGHBOURS + gap - 1] = 1.0


@jitable
def _add_rules(state: State, out: Any, at: int, version: int) -> None:
    for switch in range(4):
        out[at + layout.RULES + switch] = 1.0 * ((state[core.RULES] >> switch) & 1)
    if version >= 2:
        house = state[core.RULES] >> FIRST_HOUSE_BIT
        for bit in range(HOUSE_BITS):
            out[at + layout.HOUSE + bit] = 1.0 * ((house >> bit) & 1)


@jitable
def _add_race(state: State, seat: int, rear: int, front: int, out: Any, at: int) -> None:
    """`rear` and `front` are the least and the most progress of the pawns that are not home."""
    share_left = (4 * HOME - core.total_progress(state, seat)) * (1 / (4 * WAY))
    out[at + layout.WAY_DONE] = 2 * (1 - share_left)
    out[at + layout.ROOT_LEFT] = 2 * math.sqrt(share_left)
    out[at + layout.REAR] = (rear + 1) * (1 / WAY)
    out[at + layout.FRONT] = (front + 1) * (1 / WAY)
    out[at + layout.NONE_OUT] = 1.0 * (front == YARD)


@jitable
def _add_held(out: Any, at: int, progress: int, free: int) -> None:
    """For a pawn with so many free steps before an opponent's block."""
    out[at + layout.HELD_6] += max(6 - free, 0) * 0.25
    out[at + layout.WALL + (min(free, 5) & 7)] += (free < 6) * 0.5
    out[at + layout.HELD_12] += (free < 12) * 0.5
    out[at + layout.HELD] += 0.5
    out[at + layout.HELD_PROGRESS] += (free < 12) * progress * (1 / LAST)


@jitable
def _add_pawns(
    state: State, seat: int, rivals: tuple[Rival, ...], out: Any, at: int, stride: int
) -> None:
    """Where a seat's pawns stand, how freely they can move, and who pursues them."""
    walls = core.walls(state, seat)
    shelter = threats.shelter(state, seat)
    blocks = by_progress(state[core.BLOCKED] & state[core.STACKED + seat], seat)
    occupied = by_progress(state[core.OCCUPIED + seat], seat)
    rear = HOME
    front = YARD
    most_free = 0  # steps that one pawn has before a block or home
    most_spare = all_spare = 0  # the same of the pawns that need not leave shelter for them
    cover = 0  # bit `distance - 1` where one pawn is that far behind another
    for pawn in range(4):
        progress = state[4 * seat + pawn]
        out[at + layout.COUNTS + ((progress + 1) & 63)] += 1
        if progress == HOME:
            continue
        rear = min(rear, progress)
        front = max(front, progress)
        if progress == YARD:
            out[at + layout.YARD_SHUT] += (walls & 1) * 0.5
            continue
        free = HOME - progress
        walls_ahead = walls >> (progress + 1)
        if walls_ahead:
            free = bit_length(walls_ahead & -walls_ahead) - 1  # up to the nearest
            _add_held(out, at, progress, free)
        sheltered = (shelter >> progress) & 1
        spare = free * (1 - sheltered)
        most_free = max(most_free, free)
        most_spare = max(most_spare, spare)
        all_spare += spare
        cover |= (occupied >> (progress + 1)) & threats.SIX_SQUARES
        if progress <= LAST:
            in_block = (blocks >> progress) & 1
            add_contact(state, seat, rivals, progress, sheltered, in_block, out, stride)
    _add_race(state, seat, rear, front, out, at)
    out[at + layout.CRAMPED] = (6 - min(most_free, 6)) * (1 / 6)
    out[at + layout.UNSHELTERING] = (6 - min(most_spare, 6)) * (1 / 6)
    out[at + layout.SPARE_STEPS] = min(all_spare, MOST_SPARE_STEPS) * (1 / MOST_SPARE_STEPS)
    out[at + layout.COVER] = count_bits(cover) * 0.5


@jitable
def fill_in(state: State, out: Any, stride: int, version: int) -> None:
    """`describe`, into rows that are zero."""
    for order in range(4):
        seat = (state[core.TURN] + order) & 3
        if core.is_seated(state, seat):
            at = stride * order
            out[at + layout.ORDER + order] = 1.0
            _add_seats(state, seat, out, at)
            _add_rules(state, out, at, version)
            rivals = rival(state, seat, 1), rival(state, seat, 2), rival(state, seat, 3)
            _add_pawns(state, seat, rivals, out, at, stride)
            if version >= 3:
                add_details(state, seat, rivals, out, at, stride)
    if state[core.SIXES]:
        out[layout.SIXES + state[core.SIXES] - 1] = 1.0


@jitable_large
def describe(state: State, out: Any, stride: int, version: int) -> None:
    """Write the seats' rows, `stride` apart. An empty seat's row is left as it is.

    `out` has double precision, so that interpreted and compiled code round alike.
    """
    stride &= 1023
    for order in range(4):
        if core.is_seated(state, (state[core.TURN] + order) & 3):
            at = stride * order
            for item in range(stride):
                out[at + item] = 0.0
    fill_in(state, out, stride, version)


@kernel
def _describe_all(states: Array, version: int, scratch: Array, out: Array) -> None:
    """`scratch` is (4 * width,), and `out` is (states, 4, width)."""
    width = len(scratch) // 4
    for index in range(len(states)):
        state = states[index]
        describe(state, scratch, width, version)
        for order in range(4):
            described = scratch[order * width :]
            row = out[index, order]
            is_seated = core.is_seated(state, (state[core.TURN] + order) & 3)
            for item in range(width):
                row[item] = described[item] if is_seated else 0.0


def features(states: States, *, version: int = USUAL) -> Array:
    """Our networks' inputs: float32 of shape (rows, 4, width), with the seat to roll first.

    A version never changes. 1 is 192 wide, 2 appends 16 items for the house rules, and 3 is 381.
    """
    version = integer(version, "the version of the features", 1, max(WIDTHS))
    out = np.empty((len(rows_of(states)), 4, WIDTHS[version]), np.float32)
    _describe_all(rows_of(states), version, np.empty(4 * WIDTHS[version]), out)
    return out

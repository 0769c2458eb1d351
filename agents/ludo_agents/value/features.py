"""What the network is told about a position: one row of numbers for each seat.

Row 0 is the seat about to roll; the others follow clockwise, and an empty seat's row is zero.
Stored weights depend on every item here. New items are appended under a new version, so that
older weights read a prefix.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ludo_env.engine import core, threats
from ludo_env.engine.board import HOME, LAST, YARD, by_progress, seen_by
from ludo_env.engine.core import State
from ludo_env.engine.switches import FIRST_HOUSE_BIT, HOUSE_BITS
from ludo_env.envs.states import States, rows_of
from ludo_env.support.bits import bit_length, count_bits
from ludo_env.support.checks import integer
from ludo_env.support.jit import Array, kernel, shared, shared_large

COUNTS = 0  # pawns at each progress, from the yard to home
ORDER = 58  # how many seats come before this one: one of four
NEIGHBOURS = 62  # which of the other three seats are empty
RULES = 65
SIXES = 69
RACE = 71  # share of the way done; root of the share left; the rear and the front pawn; none out
MOBILITY = 76  # faces that can be played; without leaving shelter; steps left for that; cover
HELD = 80  # pawns behind a block: within 6, within 12, anywhere; the yard shut; progress held
# Sums over the track pawns, each three times: plain, by progress, and by progress squared.
EXPOSED = 85
HIT_SOON = 88  # the chance to be captured before this seat rolls again
HIT_LATER = 91  # the same from those who roll after it, if it stays
CHASED = 94  # an exposed pawn's pursuers: 7-12 squares behind; 13-24; further
BESIEGED = 103  # a sheltered pawn's pursuers: 1-6 squares behind; 7-24
IN_BLOCK = 109
# Sums weighted by what the pawn at stake is worth.
RISK = 112  # the chance to be hit by each opponent
PREY = 115  # the chance to hit each opponent
STRIKE = 118  # the chance to hit before the victim can flee, weighted and plain
CHASING = 120  # exposed opponents 7-12 ahead; 13-24; further; sheltered ones 1-6 ahead; 7-24
HOLDING = 125  # opponents' pawns within 6 of this seat's blocks; further
SAFE = 127
RIVALS = 128  # for each opponent: whether it has a pawn in the yard; then its lead in the race
# By exact distance. These cut the loss against perfect play by half.
BEHIND = 134  # pursuers of exposed pawns, 1-24
BEHIND_SHELTERED = 158  # pursuers of sheltered pawns, 1-12
AHEAD = 170  # opponents that an exposed pawn may have to overtake, 1-12
WALL = 182  # free steps before a block, 0-5
WINDOW = 188  # near and far pursuers, by the track that is left for the chase
HOUSE = 192  # from version 2: the bits of the house rules
WIDTHS = {1: HOUSE, 2: HOUSE + HOUSE_BITS}  # of a row, by version
NEWEST = max(WIDTHS)


@shared
def _by_progress(out: Any, at: int, amount: float, share: float) -> None:
    out[at] += amount * 0.5
    out[at + 1] += amount * share
    out[at + 2] += amount * share * share


@shared
def _within(line: int, squares: int) -> int:
    """The nearest part of a line of pursuers, with bit `squares - distance` for each."""
    return line >> (threats.LINE - squares)


@shared
def _by_distance(out: Any, at: int, line: int, span: int, amount: float, fall: float) -> None:
    """Add to one of `span` items for each pursuer that near: `amount`, less `fall` a square."""
    line = _within(line, span)
    while line:
        distance = span + 1 - bit_length(line)
        out[at + ((distance - 1) & 31)] += amount - fall * distance
        line ^= 1 << (span - distance)


@shared
def _worth(progress: int) -> float:
    """Roughly what a pawn loses by a capture: its way, and the wait for a 6."""
    return (progress + 10) * (1 / 40)


class _Rival(NamedTuple):
    """What all pawns of one seat need to know of another seat."""

    gap: int
    order: int  # in which it rolls; -1 if it is no opponent
    chasing: threats.Chase
    unsheltered: int


@shared
def _rival(state: State, seat: int, gap: int) -> _Rival:
    roller = (seat + gap) & 3
    order = (roller - state[core.TURN]) & 3 if core.is_opponent(state, seat, roller) else -1
    other = core.owner(state, roller) & 3
    return _Rival(gap, order, threats.chase(state, other), ~threats.shelter(state, other))


@shared
def _contact(
    state: State,
    seat: int,
    rivals: tuple[_Rival, ...],
    progress: int,
    sheltered: int,
    blocks: int,
    out: Any,
    stride: int,
) -> None:
    """Add what one track pawn and its pursuers mean to each other, to their rows and its own."""
    order = (seat - state[core.TURN]) & 3
    at = stride * order
    share, worth = progress * (1 / LAST), _worth(progress)
    soon = later = 1.0  # chances not to be hit
    all_near = all_middle = all_far = all_rest = 0
    for gap, their_order, chasing, unsheltered in rivals:
        place = seen_by(chasing.seat, seat, progress)
        if place > LAST or their_order < 0:
            continue
        line, theirs = threats.pursuers(chasing, place, True), stride * (their_order & 3)
        rest = count_bits(line) - count_bits(_within(line, 24))
        all_rest += rest
        out[theirs + CHASING + 2] += rest * (1 - sheltered) * worth * 0.125
        if not _within(line, 24):
            continue
        close = count_bits(_within(line, 6))
        middle = count_bits(_within(line, 12)) - close
        far = count_bits(_within(line, 24)) - middle - close
        all_near += close
        all_middle += middle
        all_far += far
        window = min(LAST - place, LAST - progress, 16) * (1 / 16)
        out[at + WINDOW + sheltered] += window * worth * (close + middle) * 0.5
        out[at + WINDOW + 2 + sheltered] += window * worth * far * 0.25
        if sheltered:
            _by_distance(out, at + BEHIND_SHELTERED, line, 12, worth, 0.0)
        else:
            _by_distance(out, at + BEHIND, line, 24, worth, 0.0)
        exposed = line & ((unsheltered & ((1 << place) - 1)) << (threats.LINE - place))
        _by_distance(out, theirs + AHEAD, exposed, 12, _worth(place), 1 / 40)
        if sheltered:
            out[theirs + CHASING + 3] += close * worth * 0.5
            out[theirs + CHASING + 4] += (2 * middle + far) * worth * 0.125
            continue
        hit = threats.turn_hit_chance(state, line, (their_order != 0) | (state[core.SIXES] < 2))
        first = hit * (their_order < order)
        soon *= 1 - first
        later *= 1 - (hit - first)
        out[at + RISK + gap - 1] += 4 * hit * worth
        out[theirs + PREY + 3 - gap] += 4 * hit * worth
        out[theirs + STRIKE] += 4 * first * worth
        out[theirs + STRIKE + 1] += 4 * first
        out[theirs + CHASING] += middle * worth * 0.5
        out[theirs + CHASING + 1] += far * worth * 0.25
    if sheltered:
        _by_progress(out, at + BESIEGED, all_near * 0.5, share)
        _by_progress(out, at + BESIEGED + 3, (2 * all_middle + all_far) * 0.125, share)
        _by_progress(out, at + IN_BLOCK, blocks * 0.5, share)
        out[at + HOLDING] += blocks * all_near * 0.25
        out[at + HOLDING + 1] += blocks * (all_middle + all_far + all_rest) * 0.125
        out[at + SAFE] += (1 - blocks) * worth
    else:
        _by_progress(out, at + EXPOSED, 1.0, share)
        _by_progress(out, at + HIT_SOON, 6 * (1 - soon), share)
        _by_progress(out, at + HIT_LATER, 6 * (1 - later), share)
        _by_progress(out, at + CHASED, all_middle * 1.0, share)
        _by_progress(out, at + CHASED + 3, all_far * 0.5, share)
        _by_progress(out, at + CHASED + 6, all_rest * 0.25, share)


@shared
def _pawns(state: State, seat: int, out: Any, at: int, stride: int) -> None:
    """Add where a seat's pawns stand, and how freely they can move."""
    ahead = core.walls(state, seat)
    shelter = threats.shelter(state, seat)
    blocks = by_progress(state[core.BLOCKED] & state[core.STACKED + seat], seat)
    own = by_progress(state[core.OCCUPIED + seat], seat)
    rivals = _rival(state, seat, 1), _rival(state, seat, 2), _rival(state, seat, 3)
    rear, front = HOME, YARD
    room = spare = spare_steps = cover = 0
    for pawn in range(4):
        progress = state[4 * seat + pawn]
        out[at + COUNTS + ((progress + 1) & 63)] += 1
        if progress == HOME:
            continue
        rear, front = min(rear, progress), max(front, progress)
        if progress == YARD:
            out[at + HELD + 3] += (ahead & 1) * 0.5
            continue
        free = HOME - progress
        way = ahead >> (progress + 1)
        if way:
            free = bit_length(way & -way) - 1
            out[at + HELD] += max(6 - free, 0) * 0.25
            out[at + WALL + (min(free, 5) & 7)] += (free < 6) * 0.5
            out[at + HELD + 1] += (free < 12) * 0.5
            out[at + HELD + 2] += 0.5
            out[at + HELD + 4] += (free < 12) * progress * (1 / LAST)
        sheltered = (shelter >> progress) & 1
        room = max(room, free)
        spare = max(spare, free * (1 - sheltered))
        spare_steps += free * (1 - sheltered)
        cover |= (own >> (progress + 1)) & threats.SIX_SQUARES
        if progress <= LAST:
            _contact(
                state, seat, rivals, progress, sheltered, (blocks >> progress) & 1, out, stride
            )
    left = (4 * HOME - core.total_progress(state, seat)) * (1 / 228)
    out[at + RACE] = 2 * (1 - left)
    out[at + RACE + 1] = 2 * math.sqrt(left)
    out[at + RACE + 2] = (rear + 1) * (1 / 57)
    out[at + RACE + 3] = (front + 1) * (1 / 57)
    out[at + RACE + 4] = 1.0 * (front == YARD)
    out[at + MOBILITY] = (6 - min(room, 6)) * (1 / 6)
    out[at + MOBILITY + 1] = (6 - min(spare, 6)) * (1 / 6)
    out[at + MOBILITY + 2] = min(spare_steps, 40) * (1 / 40)
    out[at + MOBILITY + 3] = count_bits(cover) * 0.5


@shared_large
def describe(state: State, out: Any, stride: int) -> None:
    """Write the four rows, `stride` apart, in double precision so that both tiers round alike."""
    stride &= 1023  # masks show the compiler that an index is not negative, which saves its checks
    for item in range(4 * stride):
        out[item] = 0.0
    for order in range(4):
        seat = (state[core.TURN] + order) & 3
        if core.is_seated(state, seat):
            at = stride * order
            out[at + ORDER + order] = 1.0
            for gap in range(1, 4):
                other = (seat + gap) & 3
                if core.is_seated(state, other):
                    lead = core.total_progress(state, other) - core.total_progress(state, seat)
                    out[at + RIVALS + gap - 1] = 1.0 * (state[core.PLACES + other] & 1)
                    out[at + RIVALS + gap + 2] = lead * (1 / 57)
                else:
                    out[at + NEIGHBOURS + gap - 1] = 1.0
            for switch in range(4):
                out[at + RULES + switch] = 1.0 * ((state[core.RULES] >> switch) & 1)
            for bit in range(HOUSE_BITS if stride > HOUSE else 0):
                out[at + HOUSE + bit] = 1.0 * ((state[core.RULES] >> (FIRST_HOUSE_BIT + bit)) & 1)
            _pawns(state, seat, out, at, stride)
    if state[core.SIXES]:
        out[SIXES + state[core.SIXES] - 1] = 1.0


@kernel
def _describe_all(rows: Array, scratch: Array, out: Array) -> None:
    for index in range(len(rows)):
        describe(rows[index], scratch, len(scratch) // 4)
        own = out[index]
        for item in range(len(scratch)):
            own[item] = scratch[item]


def features(states: States, *, version: int = 2) -> Array:
    """Our networks' inputs: float32 of shape (rows, 4, width), with the seat to roll first.

    A version never changes. 1 is 192 wide, and 2 appends 16 items for the house rules.
    """
    width = WIDTHS[integer(version, "the version of the features", 1, NEWEST)]
    out = np.empty((len(rows_of(states)), 4 * width), np.float32)
    _describe_all(rows_of(states), np.empty(4 * width), out)
    return out.reshape(-1, 4, width)
